/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Children that start late, die or hang, and isolated modules that do. */

#include <glib/gstdio.h>
#include <signal.h>

#include "program-helpers.h"

static void
write_old_server (const char *dir, const char *more)
{
  mcp_test_dir_write_json (dir, "old.json", "{'command': '%s', %s}", OLD_SERVER, more);
}

static GPid
get_old_pid (McpTestPeer *peer)
{
  return mcp_test_json_int (mcp_test_peer_call (peer, "info", "{}"),
                            "result.structuredContent.value.pid");
}

static guint
count_in_log (McpTestPeer *peer, const char *text)
{
  g_auto (GStrv) parts = g_strsplit (mcp_test_peer_get_stderr (peer), text, -1);

  return g_strv_length (parts) - 1;
}

static void
test_death (const char *revision)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = NULL;
  JsonNode *failure;
  gint64 pending;
  GPid pid;

  write_old_server (dir, "");
  peer = serve_dir (revision, dir);
  pid = get_old_pid (peer);
  while (mcp_test_peer_take_method (peer, "notifications/tools/list_changed") != NULL)
    ;

  pending = mcp_test_peer_send_call (peer, "hang", "{}");
  failure = mcp_assert_failure (mcp_test_peer_call (peer, "die", "{}"), "plugin_crashed");
  mcp_assert_json_contains (failure, "message", "SIGKILL");
  mcp_assert_json_contains (failure, "message", "last words");
  mcp_assert_json (failure, "retryable", "false");
  mcp_assert_failure (mcp_test_peer_wait_response (peer, pending), "plugin_crashed");

  /* This one waits for the restart, which changes no list and repeats no call. */
  g_assert_cmpint (get_old_pid (peer), !=, pid);
  mcp_test_peer_finish (peer);
  mcp_test_peer_wait_stderr (peer, "Restarting “old”");
  g_assert_null (mcp_test_peer_take_method (peer, "notifications/tools/list_changed"));
  g_assert_cmpuint (count_in_log (peer, "old: called hang"), ==, 1);
}

static void
test_back_off (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = NULL;
  const char *broken;
  JsonNode *failure;
  GPid pid;

  write_old_server (dir, "");
  peer = serve_dir (MCP_TEST_HANDSHAKE, dir);
  pid = get_old_pid (peer);

  broken = mcp_test_dir_write (dir, "broken", "");
  kill (pid, SIGKILL);
  mcp_test_peer_wait_stderr (peer, "in 0.1 s");

  failure = mcp_assert_failure (mcp_test_peer_call (peer, "info", "{}"), "plugin_crashed");
  mcp_assert_json_contains (failure, "message", "cannot start");
  mcp_assert_json (failure, "retryable", "true");
  mcp_test_peer_wait_stderr (peer, "in 0.2 s");
  mcp_test_peer_wait_stderr (peer, "in 0.4 s");

  g_unlink (broken);
  while (mcp_test_json_find (mcp_test_peer_call (peer, "info", "{}"), "result.isError") != NULL)
    ;
  mcp_test_peer_finish (peer);
}

static void
test_first_start_is_tried_again (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  const char *broken = mcp_test_dir_write (dir, "broken", "");
  g_autoptr (McpTestPeer) peer = NULL;
  g_autofree char *report = NULL;

  write_old_server (dir, "'include': ['info']");
  mcp_test_dir_write_json (dir, "absent.json", "{\n'command': 'no-such-program'}");
  report = check_dir (dir, 1);
  mcp_assert_contains (report, "cannot start");
  mcp_assert_contains (report, "absent.json:2:12: ");
  mcp_assert_contains (report, "PATH");

  peer = serve_dir (MCP_TEST_HANDSHAKE, dir);
  g_assert_cmpstr (list_tools (peer), ==, "");
  g_unlink (broken);
  wait_for_tools (peer, "info");
  mcp_test_peer_finish (peer);
}

static void
test_freeze (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = NULL;
  gint64 frozen, later;
  GPid pid;

  write_old_server (dir, "'settings': {'ping_timeout': 0.2}");
  peer = serve_dir (MCP_TEST_HANDSHAKE, dir);
  pid = get_old_pid (peer);

  frozen = mcp_test_peer_send_call (peer, "freeze", "{}");
  mcp_test_peer_wait_stderr (peer, "called freeze");
  later = mcp_test_peer_send_call (peer, "info", "{}");
  mcp_test_peer_cancel (peer, frozen);

  mcp_assert_json_contains (
      mcp_assert_failure (mcp_test_peer_wait_response (peer, later), "plugin_crashed"), "message",
      "stopped responding");
  g_assert_cmpint (get_old_pid (peer), !=, pid);
  g_assert_false (mcp_test_process_is_running (pid));
  mcp_test_peer_finish (peer);
}

/* A server that does one thing at a time is not killed for a later call that is given up. */
static void
test_busy_is_not_frozen (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = NULL;
  gint64 busy, later;
  GPid pid;

  write_old_server (dir, "'settings': {'ping_timeout': 0.05}");
  peer = serve_dir (MCP_TEST_HANDSHAKE, dir);
  pid = get_old_pid (peer);

  kill (pid, SIGSTOP);
  busy = mcp_test_peer_send_call (peer, "info", "{}");
  mcp_test_peer_ping (peer);
  later = mcp_test_peer_send_call (peer, "hang", "{}");
  mcp_test_peer_cancel (peer, later);
  mcp_test_run_for (0.4);
  kill (pid, SIGCONT);

  mcp_assert_json_absent (mcp_test_peer_wait_response (peer, busy), "result.isError");
  mcp_test_peer_finish (peer);
}

static void
test_mute_at_start (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  const char *mute = mcp_test_dir_write (dir, "mute", "");
  g_autoptr (McpTestPeer) peer = NULL;

  write_old_server (dir, "'include': ['info']");
  mcp_test_dir_write_json (dir, "a.json", "{'module': 'diagnostics', 'include': ['echo']}");
  peer = serve_dir (MCP_TEST_HANDSHAKE, dir);

  g_assert_cmpstr (list_tools (peer), ==, "echo");
  g_unlink (mute);
  wait_for_tools (peer, "echo info");
  mcp_test_peer_finish (peer);
}

static void
test_start_timeout (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autofree char *report = NULL;

  mcp_test_dir_write (dir, "mute", "");
  write_old_server (dir, "'settings': {'start_timeout': 0.2}");
  report = check_dir (dir, 1);
  mcp_assert_contains (report, "timed out");
}

static void
test_nothing_survives_sigkill (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = NULL;

  write_old_server (dir, "");
  peer = serve_dir (MCP_TEST_HANDSHAKE, dir);
  mcp_test_peer_send_call (peer, "freeze", "{}");
  mcp_test_peer_wait_stderr (peer, "called freeze");

  mcp_test_peer_signal (peer, SIGKILL);
  mcp_test_peer_assert_no_process_left (peer);
}

static McpTestPeer *
serve_isolated (const char *dir, const char *more)
{
  McpTestPeer *peer;

  mcp_test_dir_write_json (dir, "a.json",
                           "{'module': 'fixture', 'isolate': true, 'prefix': 'a_',"
                           "'settings': {'label': 'inside'}, %s}",
                           more);
  mcp_test_dir_write_json (dir, "b.json", "{'module': 'fixture', 'prefix': 'b_'}");
  peer = serve_dir (MCP_TEST_STATELESS, dir);
  g_assert_cmpstr (call_text (peer, "a_label"), ==, "inside");
  return peer;
}

static GPid
get_isolated_pid (McpTestPeer *peer)
{
  return mcp_test_json_int (mcp_test_peer_call (peer, "a_settings", "{}"),
                            "result.structuredContent.pid");
}

static void
test_isolated_crash (void)
{
  g_autoptr (McpTestDir) dir = plugin_dir_new ();
  g_autoptr (McpTestPeer) peer = serve_isolated (dir, "");
  gint64 other = mcp_test_peer_send_call (peer, "b_hold", "{}");

  /* A restart must not read this. */
  mcp_test_dir_write (dir, "a.json", "{");
  mcp_test_peer_wait_stderr (peer, "keeps its previous version");

  mcp_assert_json_contains (
      mcp_assert_failure (mcp_test_peer_call (peer, "a_crash", "{}"), "plugin_crashed"), "message",
      "SIGSEGV");
  g_assert_cmpstr (call_text (peer, "a_label"), ==, "inside");

  call_text (peer, "b_release");
  mcp_assert_json_absent (mcp_test_peer_wait_response (peer, other), "result.isError");
  mcp_test_peer_finish (peer);
}

static void
test_isolated_hang (gconstpointer tool)
{
  g_autoptr (McpTestDir) dir = plugin_dir_new ();
  g_autoptr (McpTestPeer) peer = serve_isolated (dir, "'timeout': 2");
  GPid pid = get_isolated_pid (peer);
  gint64 id = mcp_test_peer_send_call (peer, tool, "{}");

  g_assert_cmpstr (call_text (peer, "b_label"), ==, "plain");
  mcp_assert_json_includes (mcp_assert_failure (mcp_test_peer_wait_response (peer, id), "timeout"),
                            "", "{'timeout_seconds': 2}");

  mcp_test_assert_process_ends (pid);
  mcp_test_peer_wait_stderr (peer, "Restarting “a”");
  g_assert_cmpint (get_isolated_pid (peer), !=, pid);
  mcp_test_peer_finish (peer);
}

static void
test_isolated_keeps_its_deadlines (void)
{
  g_autoptr (McpTestDir) dir = plugin_dir_new ();
  g_autoptr (McpTestPeer) peer =
      serve_isolated (dir, "'timeout': 1, 'tools': {'t': {'reply': 'never', 'timeout': 0.05}}");
  GPid pid = get_isolated_pid (peer);

  mcp_assert_json_includes (mcp_assert_failure (mcp_test_peer_call (peer, "a_t", "{}"), "timeout"),
                            "", "{'tool': 'a_t', 'timeout_seconds': 0.05}");
  mcp_assert_json_string (mcp_test_peer_call (peer, "a_take_longer", "{'seconds': 2.2}"),
                          "result.content[0].text", "inside");
  g_assert_cmpint (get_isolated_pid (peer), ==, pid);
  mcp_test_peer_finish (peer);
  mcp_test_peer_wait_stderr (peer, "timeout_seconds=0.");
}

static void
test_isolated_inherits_flags (void)
{
  g_autoptr (McpTestDir) dir = plugin_dir_new ();
  g_autofree char *flag = g_strconcat ("--state-dir=", dir, "/state", NULL);
  g_autoptr (McpTestPeer) peer = NULL;

  mcp_test_dir_write_json (dir, "a.json", "{'module': 'fixture', 'isolate': true}");
  peer = mcp_test_peer_spawn (MCP_TEST_STATELESS, SERVER, "--plugin-dir", dir, "--timeout=0.5",
                              flag, NULL);

  mcp_assert_json (mcp_assert_failure (mcp_test_peer_call (peer, "hold", "{}"), "timeout"),
                   "timeout_seconds", "0.5");
  /* Tasks and keys are the parent's alone. */
  g_assert_cmpuint (mcp_test_count_processes (flag), ==, 1);
  mcp_test_peer_finish (peer);
}

static void
test_isolated_problem (void)
{
  g_autoptr (McpTestDir) dir = plugin_dir_new ();
  g_autofree char *report = NULL;

  mcp_test_dir_write_json (dir, "a.json",
                           "{'module': 'fixture', 'isolate': true, 'settings': {\n'lable': ''}}");
  report = check_dir (dir, 1);
  mcp_assert_contains (report, "a.json:2:1: Unknown key “lable”");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  mcp_test_add_eras ("/supervision/death", test_death);
  g_test_add_func ("/supervision/back-off", test_back_off);
  g_test_add_func ("/supervision/first-start-is-tried-again", test_first_start_is_tried_again);
  g_test_add_func ("/supervision/frozen-child-is-killed", test_freeze);
  g_test_add_func ("/supervision/busy-is-not-frozen", test_busy_is_not_frozen);
  g_test_add_func ("/supervision/mute-at-start", test_mute_at_start);
  g_test_add_func ("/supervision/start-timeout", test_start_timeout);
  g_test_add_func ("/supervision/nothing-survives-sigkill", test_nothing_survives_sigkill);
  g_test_add_func ("/isolate/crash", test_isolated_crash);
  g_test_add_data_func ("/isolate/stuck-main-loop", "a_spin", test_isolated_hang);
  g_test_add_data_func ("/isolate/stuck-worker", "a_stick", test_isolated_hang);
  g_test_add_func ("/isolate/keeps-its-deadlines", test_isolated_keeps_its_deadlines);
  g_test_add_func ("/isolate/inherits-flags", test_isolated_inherits_flags);
  g_test_add_func ("/isolate/problem-is-reported", test_isolated_problem);

  return g_test_run ();
}
