/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* mcp-glib-server as monitors and service managers see it. The test plays the manager. */

#include <gio/gunixsocketaddress.h>

#include "program.h"
#include "transport/mcp-acceptor-private.h"

#define AUTHORIZATION "Authorization: Bearer s3cret\r\n"

static guint
get (RawClient *client, const char *path, const char *headers)
{
  g_autofree char *text =
      g_strdup_printf ("GET %s HTTP/1.1\r\nHost: localhost\r\n%s\r\n", path, headers);
  guint status;

  raw_send (client, text);
  status = raw_wait_status (client);
  raw_wait_end (client);
  return status;
}

static void
test_monitoring (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_auto (Server) server =
      server_start (MCP_TEST_STRV ("--token-file", mcp_test_dir_write (dir, "token", "s3cret")));
  g_autoptr (RawClient) client = raw_connect (server.port);
  const char *promtool = mcp_test_find_tool ("promtool");

  g_assert_cmpuint (get (client, "/healthz", ""), ==, 200);
  g_assert_cmpuint (get (client, "/metrics", ""), ==, 401);

  raw_call (client, AUTHORIZATION, 1, "echo", "{'text': 'hi'}");
  raw_wait_json (client, 200);
  g_assert_cmpuint (get (client, "/metrics", AUTHORIZATION), ==, 200);
  mcp_assert_contains (raw_get_body (client), "tool=\"echo\"");

  if (promtool != NULL)
    g_assert_cmpint (mcp_test_run (MCP_TEST_STRV (promtool, "check", "metrics"), NULL,
                                   raw_get_body (client), NULL, NULL),
                     ==, 0);

  /* Begun before the drain, so that the connection is not closed as idle. */
  raw_send (client, "GET /healthz HTTP/1.1\r\n");
  mcp_test_peer_signal (server.process, SIGTERM);
  mcp_test_peer_wait_stderr (server.process, "Stopping");
  raw_send (client, "Host: localhost\r\n\r\n");
  g_assert_cmpuint (raw_wait_status (client), ==, 503);
  g_assert_cmpint (mcp_test_peer_wait_exit (server.process), ==, 0);
}

static void
wait_for_notice (GSocket *notices, const char *state)
{
  char text[100] = "";

  MCP_TEST_WAIT_UNTIL (g_socket_receive (notices, text, sizeof text - 1, NULL, NULL) > 0 &&
                       g_str_has_prefix (text, state));
}

static GSubprocess *
activate (GSocket *tcp, GSocket *local, const char *notice_path)
{
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_NONE);

  g_subprocess_launcher_take_fd (launcher, dup (g_socket_get_fd (tcp)), 3);
  g_subprocess_launcher_take_fd (launcher, dup (g_socket_get_fd (local)), 4);
  g_subprocess_launcher_setenv (launcher, "LISTEN_FDS", "2", TRUE);
  g_subprocess_launcher_setenv (launcher, "NOTIFY_SOCKET", notice_path, TRUE);
  g_subprocess_launcher_setenv (launcher, "WATCHDOG_USEC", "300000", TRUE);
  return g_subprocess_launcher_spawn (
      launcher, NULL, "sh", "-c", "LISTEN_PID=$$ exec \"$0\" --plugin diagnostics", SERVER, NULL);
}

static void
test_activation (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  const char *notice_path = mcp_test_dir_path (dir, "notify");
  g_autoptr (GSocketAddress) notice_address = g_unix_socket_address_new (notice_path);
  g_autoptr (GSocket) notices =
      g_socket_new (G_SOCKET_FAMILY_UNIX, G_SOCKET_TYPE_DATAGRAM, 0, NULL);
  g_autoptr (GSocketAddress) any_port = g_inet_socket_address_new_from_string ("127.0.0.1", 0);
  g_autoptr (GSocket) tcp = mcp_socket_listen (any_port, NULL);
  g_autoptr (GSocket) local = mcp_socket_listen_unix (mcp_test_dir_path (dir, "socket"), NULL);
  g_autoptr (GSocketAddress) tcp_address = g_socket_get_local_address (tcp, NULL);
  g_autoptr (GSocketAddress) local_address = g_socket_get_local_address (local, NULL);
  g_autoptr (GSocketClient) dialler = g_socket_client_new ();

  g_assert_true (g_socket_bind (notices, notice_address, FALSE, NULL));
  g_socket_set_blocking (notices, FALSE);

  /* The clients connect while no server runs: before the first, and between the two. */
  for (guint round = 0; round < 2; round++)
    {
      g_autoptr (RawClient) client =
          raw_connect (g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (tcp_address)));
      g_autoptr (GSocketConnection) connection =
          g_socket_client_connect (dialler, G_SOCKET_CONNECTABLE (local_address), NULL, NULL);
      g_autoptr (McpTestPeer) peer =
          mcp_test_peer_new (MCP_TEST_HANDSHAKE, G_IO_STREAM (connection));
      g_autoptr (GSubprocess) process = NULL;

      raw_call (client, "", 1, "echo", "{'text': 'hi'}");
      process = activate (tcp, local, notice_path);
      wait_for_notice (notices, "READY=1");
      wait_for_notice (notices, "WATCHDOG=1");
      raw_wait_json (client, 200);
      mcp_test_peer_handshake (peer);
      wait_for_notice (notices, "WATCHDOG=1");

      g_subprocess_send_signal (process, SIGTERM);
      wait_for_notice (notices, "STOPPING=1");
      MCP_TEST_WAIT_UNTIL (g_subprocess_get_identifier (process) == NULL);
      g_assert_true (g_subprocess_wait_check (process, NULL, NULL));
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/service/health-and-metrics", test_monitoring);
  g_test_add_func ("/service/activation-readiness-and-watchdog", test_activation);

  return g_test_run ();
}
