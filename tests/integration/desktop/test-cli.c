/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "session.h"

#include <signal.h>

#define APP "org.example.Test"

static void
assert_run (const char *const *argv, int status, const char *output)
{
  g_autofree char *out = NULL;
  g_autofree char *err = NULL;

  g_assert_cmpint (mcp_test_run (argv, NULL, NULL, &out, &err), ==, status);
  mcp_assert_contains (status == 0 ? out : err, output);
}

static Service *
start_app (void)
{
  return service_start (APP, MCP_TEST_STRV (FIXTURE_APP, APP, "early"), NULL);
}

static void
test_list_and_call (void)
{
  session_add_service_file ("org.example.One", "'" FIXTURE_APP "' org.example.One late");
  session_add_service_file ("org.example.Two", "'" FIXTURE_APP "' org.example.Two late");

  assert_run (MCP_TEST_STRV (CLI, "list", "--app", "org.example.One"), 0, "Sets the view");
  assert_run (MCP_TEST_STRV (CLI, "call", "view", "value=grid", "--app", "org.example.Two"), 0,
              "grid");
  MCP_TEST_WAIT_UNTIL (!session_has_name ("org.example.One") &&
                       !session_has_name ("org.example.Two"));
}

static void
test_exit_statuses (void)
{
  g_autoptr (Service) app = start_app ();

  assert_run (MCP_TEST_STRV (CLI, "list", "--app", "test"), 2, "application ID");
  assert_run (MCP_TEST_STRV (CLI, "list", "--app", APP, "--", "true"), 2, "only one");
  assert_run (MCP_TEST_STRV (CLI, "register", "cursor", "--app", APP, "--", "true"), 2, "only one");
  assert_run (MCP_TEST_STRV (CLI, "connect", "--app", "org.example.Absent"), 3, "is not running");

  kill (app->pid, SIGSTOP);
  assert_run (MCP_TEST_STRV (CLI, "list", "--timeout", "0.3", "--app", APP), 4, "within 0.3 s");
}

/* Runs what the host's file says, without the bus in its environment, as a host does. */
static void
test_register_and_connect (const char *revision)
{
  g_autoptr (Service) app = start_app ();
  g_autoptr (McpTestPeer) peer = NULL;
  g_autoptr (JsonNode) config = NULL;
  g_autofree char *text = NULL;
  const char *program;

  assert_run (MCP_TEST_STRV (CLI, "register", "cursor", "--app", APP), 0, "org-example-Test");
  text = mcp_test_dir_read (session_get_home (), ".cursor/mcp.json");
  config = mcp_test_json_parse (text);
  mcp_assert_json (config, "mcpServers.org-example-Test.args", "['connect', '--app', '" APP "']");
  program = mcp_test_json_string (config, "mcpServers.org-example-Test.command");

  peer = mcp_test_peer_spawn_full (
      revision, &(McpTestSpawn){ .argv = MCP_TEST_STRV (program, "connect", "--app", APP),
                                 .env = MCP_TEST_STRV ("DBUS_SESSION_BUS_ADDRESS") });
  mcp_test_peer_handshake (peer);
  mcp_assert_json (mcp_test_peer_call (peer, "view", "{'value': 'grid'}"),
                   "result.structuredContent.state", "'grid'");
  mcp_test_peer_finish (peer);
  mcp_test_assert_process_ends (app->pid);
}

static void
test_crash_fails_calls (void)
{
  g_autoptr (Service) app = start_app ();
  g_autoptr (McpTestPeer) peer =
      mcp_test_peer_spawn (MCP_TEST_HANDSHAKE, CLI, "connect", "--app", APP, NULL);
  gint64 pending;

  mcp_test_peer_handshake (peer);
  pending = mcp_test_peer_send_call (peer, "hang", NULL);
  mcp_test_peer_ping (peer);

  g_subprocess_force_exit (app->process);
  g_assert_nonnull (mcp_test_json_find (mcp_test_peer_wait_response (peer, pending), "error"));
  g_assert_cmpint (mcp_test_peer_wait_exit (peer), ==, 3);
}

static void
test_mute_bus (void)
{
  g_autofree char *variable = NULL;
  g_autoptr (GSocket) bus = session_add_mute_bus (&variable);
  g_autofree char *err = NULL;

  g_assert_cmpint (mcp_test_run (MCP_TEST_STRV (CLI, "list", "--timeout", "0.3", "--app", APP),
                                 MCP_TEST_STRV (variable), NULL, NULL, &err),
                   ==, 4);
  mcp_assert_contains (err, "The session bus did not answer");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/app/list-and-call", test_list_and_call);
  g_test_add_func ("/app/exit-statuses", test_exit_statuses);
  mcp_test_add_eras ("/app/register-and-connect", test_register_and_connect);
  g_test_add_func ("/app/crash-fails-calls", test_crash_fails_calls);
  g_test_add_func ("/app/mute-bus", test_mute_bus);

  return session_run_tests ();
}
