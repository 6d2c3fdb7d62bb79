/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

/* Servers that already run: --socket, --url and the bridge to them. */

#include "cli-test.h"

#include <signal.h>

typedef struct
{
  McpTestDir *dir;
  McpTestPeer *process;
  const char *option;
  const char *address;
} Server;

static Server *
server_new_on_socket (void)
{
  Server *self = g_new0 (Server, 1);

  self->dir = mcp_test_dir_new ();
  self->option = "--socket";
  self->address = mcp_test_dir_path (self->dir, "socket");
  self->process = mcp_test_peer_spawn (MCP_TEST_STATELESS, SERVER, "--plugin", "diagnostics",
                                       "--socket", self->address, NULL);
  mcp_test_peer_wait_stderr (self->process, self->address);

  return self;
}

static void
server_free (Server *self)
{
  mcp_test_peer_free (self->process);
  mcp_test_dir_free (self->dir);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Server, server_free)

static void
test_call_on_socket (void)
{
  g_autoptr (Server) server = server_new_on_socket ();
  g_autofree char *too_long = g_strnfill (200, 'x');

  g_assert_cmpstr (cli_run (0, "call", "echo", "text=5", "--socket", server->address)->out, ==,
                   "5\n");
  mcp_assert_contains (cli_run (2, "list", "--socket", too_long)->err, "too long");
  mcp_assert_contains (cli_run (2, "connect", "--", SERVER)->err, "directly");
}

static void
assert_bridge_drains (Server *server, const char *revision)
{
  g_autoptr (McpTestPeer) peer =
      mcp_test_peer_spawn (revision, CLI, "connect", server->option, server->address, NULL);
  g_autofree char *large = g_strnfill (500000, 'x');
  gint64 ids[20];

  mcp_test_peer_handshake (peer);
  for (gsize i = 0; i < G_N_ELEMENTS (ids); i++)
    ids[i] = i % 2 ? mcp_test_peer_send_call (peer, "sleep", "{'ms': 100}")
                   : mcp_test_peer_send_call (peer, "echo", "{'text': '%s'}", large);
  mcp_test_peer_finish (peer);

  for (gsize i = 0; i < G_N_ELEMENTS (ids); i++)
    {
      JsonNode *response = mcp_test_peer_take_response (peer, ids[i]);

      mcp_assert_json_contains (response, "result.content[0].text", i % 2 ? "" : large);
      mcp_assert_json_absent (response, "result.isError");
    }
}

static void
test_socket_bridge_drains (const char *revision)
{
  g_autoptr (Server) server = server_new_on_socket ();

  assert_bridge_drains (server, revision);
}

static void
test_socket_bridge_loses_server (void)
{
  g_autoptr (Server) server = server_new_on_socket ();
  g_autoptr (McpTestPeer) peer =
      mcp_test_peer_spawn (MCP_TEST_HANDSHAKE, CLI, "connect", "--socket", server->address, NULL);
  gint64 pending;

  mcp_test_peer_handshake (peer);
  mcp_test_peer_cancel (peer, mcp_test_peer_send_call (peer, "sleep", "{'ms': 40000}"));
  pending = mcp_test_peer_send_call (peer, "sleep", "{'ms': 40000}");
  mcp_test_peer_ping (peer);
  mcp_test_peer_signal (server->process, SIGKILL);

  mcp_assert_json_contains (mcp_test_peer_wait_response (peer, pending), "error.message",
                            "may have run");
  g_assert_cmpint (mcp_test_peer_wait_exit (peer), ==, 3);
  mcp_test_peer_assert_quiet (peer);
}

static void
test_socket_bridge_drain_timeout (void)
{
  g_autoptr (Server) server = server_new_on_socket ();
  g_autoptr (McpTestPeer) peer =
      mcp_test_peer_spawn (MCP_TEST_STATELESS, CLI, "connect", "--socket", server->address,
                           "--drain-timeout", "0.2", NULL);
  gint64 pending = mcp_test_peer_send_call (peer, "sleep", "{'ms': 40000}");

  mcp_test_peer_close_input (peer);
  mcp_assert_json (mcp_test_peer_wait_response (peer, pending), "error.code", "-32603");
  g_assert_cmpint (mcp_test_peer_wait_exit (peer), ==, 4);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/socket/call", test_call_on_socket);
  mcp_test_add_eras ("/socket/bridge-drains", test_socket_bridge_drains);
  g_test_add_func ("/socket/bridge-loses-server", test_socket_bridge_loses_server);
  g_test_add_func ("/socket/bridge-drain-timeout", test_socket_bridge_drain_timeout);

  return g_test_run ();
}
