/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* An upstream over HTTP: mcp-glib-server itself, on a port of the loopback interface. */

#include <signal.h>

#include "program-helpers.h"

#define TOKEN "a-token-that-only-this-test-knows"

static McpTestPeer *
start_upstream (const char *dir, guint16 port)
{
  g_autofree char *address = g_strdup_printf ("127.0.0.1:%u", port);
  const char *token = mcp_test_dir_write (dir, "token", TOKEN);
  McpTestPeer *upstream =
      mcp_test_peer_spawn (MCP_TEST_STATELESS, SERVER, "--http", address, "--token-file", token,
                           "--plugin", FIXTURE_MODULE, NULL);

  mcp_test_peer_wait_stderr (upstream, "Listening on");
  return upstream;
}

static void
stop_upstream (McpTestPeer *upstream, int signal_number)
{
  mcp_test_peer_signal (upstream, signal_number);
  mcp_test_peer_wait_exit (upstream);
}

static void
write_manifest (const char *dir, guint16 port, const char *token)
{
  mcp_test_dir_write_json (dir, "remote.json",
                           "{'url': 'http://127.0.0.1:%u/mcp', 'include': ['label', 'hold'],"
                           "'headers': {'Authorization': 'Bearer %s'}}",
                           port, token);
}

static void
test_outage (const char *revision)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  guint16 port = mcp_test_find_free_port ();
  g_autoptr (McpTestPeer) upstream = start_upstream (dir, port);
  g_autoptr (McpTestPeer) again = NULL;
  g_autoptr (McpTestPeer) peer = NULL;
  gint64 id;

  write_manifest (dir, port, TOKEN);
  peer = serve_dir (revision, dir);
  g_assert_cmpstr (call_text (peer, "label"), ==, "plain");

  id = mcp_test_peer_send_call (peer, "hold", "{}");
  mcp_test_peer_wait_stderr (upstream, "holding 1");
  stop_upstream (upstream, SIGKILL);
  mcp_assert_json (mcp_assert_failure (mcp_test_peer_wait_response (peer, id), "upstream_error"),
                   "retryable", "false");
  mcp_assert_json (mcp_assert_failure (mcp_test_peer_call (peer, "label", "{}"), "upstream_error"),
                   "retryable", "true");

  again = start_upstream (dir, port);
  g_assert_cmpstr (call_text (peer, "label"), ==, "plain");
  mcp_test_peer_finish (peer);
  stop_upstream (again, SIGTERM);
}

static void
test_comes_up_later (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  guint16 port = mcp_test_find_free_port ();
  g_autoptr (McpTestPeer) upstream = NULL;
  g_autoptr (McpTestPeer) peer = NULL;

  write_manifest (dir, port, TOKEN);
  peer = serve_dir (MCP_TEST_HANDSHAKE, dir);
  mcp_test_peer_wait_stderr (peer, "“remote” is not loaded");

  upstream = start_upstream (dir, port);
  wait_for_tools (peer, "label hold");
  mcp_test_peer_finish (peer);
  stop_upstream (upstream, SIGTERM);
}

static void
test_problems_keep_secrets (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  guint16 port = mcp_test_find_free_port ();
  g_autoptr (McpTestPeer) upstream = start_upstream (dir, port);
  g_autofree char *report = NULL;

  write_manifest (dir, port, "hunter2");
  mcp_test_dir_write_json (dir, "a.json", "{\n'url': 'ftp://127.0.0.1/?key=hunter2'}");
  mcp_test_dir_write_json (
      dir, "b.json", "{'url': 'http://127.0.0.1:%u/mcp', 'headers': {'A': 'hunter2\\n'}}", port);
  mcp_test_dir_write_json (dir, "c.json", "{'url': 'http://127.0.0.1:%u/x?key=hunter2'}", port);
  report = check_dir (dir, 1);

  mcp_assert_contains (report, "a.json:2:8: ");
  mcp_assert_contains (report, "401");
  mcp_assert_contains (report, "problems: 4");
  g_assert_null (strstr (report, "hunter2"));
  stop_upstream (upstream, SIGTERM);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  mcp_test_add_eras ("/url/outage", test_outage);
  g_test_add_func ("/url/comes-up-later", test_comes_up_later);
  g_test_add_func ("/url/problems-keep-secrets", test_problems_keep_secrets);

  return g_test_run ();
}
