/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "mcp-test-module.h"

#include <signal.h>

#define BAD "\xef\xbf\xbd"

static McpTestPeer *
serve_shell (const char *revision)
{
  McpTestPeer *peer = mcp_test_peer_spawn (revision, SERVER, "--allow-shell", NULL);

  mcp_test_peer_handshake (peer);
  return peer;
}

/* @command is the inside of a JSON string. */
static JsonNode *
run (McpTestPeer *peer, const char *command)
{
  return mcp_test_peer_call (peer, "run_command", "{'command': \"%s\"}", command);
}

/* Returns once @command has written something. */
static gint64
start_and_await_output (McpTestPeer *peer, const char *command)
{
  gint64 id = mcp_test_peer_send_request (
      peer, "tools/call",
      "{'name': 'run_command', 'arguments': {'command': \"%s\"}, '_meta': {'progressToken': 'p'}}",
      command);

  mcp_assert_json_string (mcp_test_peer_wait_method (peer, "notifications/progress"),
                          "params.progressToken", "p");
  return id;
}

static void
test_result (gconstpointer revision)
{
  g_autoptr (McpTestPeer) peer = serve_shell (revision);
  JsonNode *reply;

  reply = mcp_test_peer_call (peer, "run_command",
                              "{'command': 'cat; pwd', 'stdin': 'in\\n', 'cwd': '/usr'}");
  mcp_assert_json (reply, "result.structuredContent",
                   "{'exit_code': 0, 'signal': null, 'stdout': 'in\\n/usr\\n', 'stderr': '',"
                   " 'truncated': false}");

  reply = run (peer, "echo out; echo err >&2; exit 3");
  mcp_assert_json_includes (reply, "result",
                            "{'isError': true, 'structuredContent': {'exit_code': 3}}");
  mcp_assert_json_string (reply, "result.content[0].text",
                          "Exit code 3.\n[stdout]\nout\n[stderr]\nerr\n");

  reply = run (peer, "kill -KILL $$");
  mcp_assert_json_includes (
      reply, "result", "{'isError': true, 'structuredContent': {'exit_code': null, 'signal': 9}}");
  mcp_assert_json_contains (reply, "result.content[0].text", "signal 9");

  mcp_test_peer_finish (peer);
}

static void
test_cat_does_not_read_the_protocol (void)
{
  g_autoptr (McpTestPeer) peer = serve_shell (MCP_TEST_HANDSHAKE);
  gint64 id = mcp_test_peer_send_call (peer, "run_command", "{'command': 'cat'}");

  for (guint i = 0; i < 20; i++)
    mcp_test_peer_send_request (peer, "ping", NULL);
  for (guint i = 1; i <= 20; i++)
    mcp_assert_json (mcp_test_peer_wait_response (peer, id + i), "result", "{}");

  mcp_assert_json_string (mcp_test_peer_wait_response (peer, id), STRUCTURED ("stdout"), "");
  mcp_test_peer_finish (peer);
}

static void
test_timeout_holds_the_output (void)
{
  g_autoptr (McpTestPeer) peer = serve_shell (MCP_TEST_HANDSHAKE);
  JsonNode *reply = mcp_test_peer_call (
      peer, "run_command", "{'command': 'echo hi; sleep 300 | cat', 'timeout_seconds': 1}");

  mcp_assert_json_includes (mcp_assert_failure (reply, "timeout"), "",
                            "{'stdout': 'hi\\n', 'timeout_seconds': 1, 'retryable': false}");
  mcp_test_assert_no_children (mcp_test_peer_get_pid (peer));
  mcp_test_peer_finish (peer);
}

static void
test_timeout_seconds (void)
{
  g_autoptr (McpTestPeer) peer =
      mcp_test_peer_spawn (MCP_TEST_STATELESS, SERVER, "--allow-shell", "--timeout", "0.1", NULL);
  JsonNode *reply;

  mcp_assert_failure (run (peer, "sleep 300"), "timeout");

  reply =
      mcp_test_peer_call (peer, "run_command", "{'command': 'sleep 0.3', 'timeout_seconds': 600}");
  mcp_assert_json (reply, STRUCTURED ("exit_code"), "0");

  reply = mcp_test_peer_call (peer, "run_command", "{'command': 'true', 'timeout_seconds': 601}");
  mcp_assert_json_contains (mcp_assert_failure (reply, "invalid_arguments"), "message", "600");
  mcp_test_peer_finish (peer);
}

static void
test_three_full_pipes (void)
{
  g_autoptr (McpTestPeer) peer = serve_shell (MCP_TEST_HANDSHAKE);
  g_autofree char *input = g_strnfill (10000000, 'x');
  JsonNode *reply = mcp_test_peer_call (peer, "run_command",
                                        "{'command': 'tee /dev/stderr', 'stdin': '%s'}", input);

  g_autofree char *cut =
      g_strdup_printf ("%.8192s\n[… 9967232 bytes left out …]\n%.24576s", input, input);

  mcp_assert_json_string (reply, STRUCTURED ("stdout"), cut);
  mcp_assert_json_string (reply, STRUCTURED ("stderr"), cut);
  mcp_assert_json_includes (
      reply, "result.structuredContent",
      "{'truncated': true, 'stdout_dropped_bytes': 9967232, 'stderr_dropped_bytes': 9967232}");
  mcp_assert_json_contains (reply, "result.content[0].text", "9967232 bytes");
  mcp_test_peer_finish (peer);
}

static void
test_flood_in_bounded_memory (void)
{
  g_autoptr (McpTestPeer) peer = serve_shell (MCP_TEST_HANDSHAKE);
  gint64 id = start_and_await_output (peer, "head -c 1000000000 /dev/zero");

  mcp_test_peer_ping (peer);
  mcp_assert_json (mcp_test_peer_wait_response (peer, id), STRUCTURED ("exit_code"), "0");

  if (mcp_test_can_measure_memory ())
    g_assert_cmpuint (mcp_test_get_peak_memory (mcp_test_peer_get_pid (peer)), <, 32 << 20);
  mcp_test_peer_finish (peer);
}

static void
test_binary_output (void)
{
  g_autoptr (McpTestPeer) peer = serve_shell (MCP_TEST_HANDSHAKE);

  mcp_assert_json_string (run (peer, "printf 'a\\\\0b\\\\377\\\\037c'"), STRUCTURED ("stdout"),
                          "a" BAD "b" BAD "\037c");
  mcp_test_peer_finish (peer);
}

static void
test_cancel_kills_the_stubborn (void)
{
  g_autoptr (McpTestPeer) peer = serve_shell (MCP_TEST_HANDSHAKE);
  gint64 id = start_and_await_output (peer, "trap '' TERM; echo ready; sleep 300");

  mcp_test_peer_cancel (peer, id);
  mcp_test_assert_no_children (mcp_test_peer_get_pid (peer));
  mcp_test_peer_ping (peer);
  mcp_test_peer_assert_quiet (peer);
  mcp_test_peer_finish (peer);
}

static void
test_server_is_signalled (gconstpointer data)
{
  g_autoptr (McpTestPeer) peer = serve_shell (MCP_TEST_HANDSHAKE);
  gint64 id = start_and_await_output (peer, "sleep 300 & trap '' TERM; echo ready; sleep 300");
  int number = GPOINTER_TO_INT (data);

  mcp_test_peer_signal (peer, number);
  if (number == SIGTERM)
    mcp_assert_json_string (mcp_assert_failure (mcp_test_peer_wait_response (peer, id), "shutdown"),
                            "stdout", "ready\n");

  mcp_test_peer_wait_exit (peer);
  mcp_test_peer_assert_no_process_left (peer);
}

static void
test_many_calls_leave_nothing (void)
{
  g_autoptr (McpTestPeer) peer = serve_shell (MCP_TEST_HANDSHAKE);
  GPid pid = mcp_test_peer_get_pid (peer);
  gint64 last = 0;
  guint fds;

  run (peer, "true");
  mcp_test_assert_no_children (pid);
  fds = mcp_test_count_fds (pid);

  for (guint i = 0; i < 200; i++)
    last = mcp_test_peer_send_call (peer, "run_command", "{'command': 'cat', 'stdin': 'x'}");
  for (guint i = 0; i < 200; i++)
    mcp_assert_json_string (mcp_test_peer_wait_response (peer, last - i), STRUCTURED ("stdout"),
                            "x");

  mcp_test_assert_no_children (pid);
  mcp_test_assert_fds_at_most (pid, fds);
  mcp_test_peer_finish (peer);
}

/* All of it is read at once, so each cancellation comes before its command's turn. */
static void
test_burst_does_not_hold_up_the_loop (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = mcp_test_peer_spawn_full (
      MCP_TEST_STATELESS, &(McpTestSpawn){ .argv = MCP_TEST_STRV (SERVER, "--allow-shell"),
                                           .cwd = dir,
                                           .stdio = MCP_TEST_STDIO_FILE });
  gint64 id;

  for (guint i = 0; i < 20; i++)
    mcp_test_peer_send_call (peer, "run_command", "{'command': ': > ran'}");
  id = mcp_test_peer_send_call (peer, "run_command", "{'command': 'sleep 0.1'}");
  for (gint64 earlier = 1; earlier < id; earlier++)
    mcp_test_peer_cancel (peer, earlier);

  mcp_test_peer_finish (peer);
  mcp_assert_json (mcp_test_peer_wait_response (peer, id), STRUCTURED ("exit_code"), "0");
  g_assert_null (mcp_test_dir_read (dir, "ran"));
}

static void
test_allow_list (void)
{
  static const char *const operators[] = {
    "echo a; id", "echo a | id", "echo a && id", "echo a > b",  "echo < b",          "echo a &",
    "echo `id`",  "echo $(id)",  "echo $HOME",   "echo a\\nid", "echo \\\"${X}\\\"",
  };
  g_autoptr (McpTestPeer) peer =
      mcp_test_peer_spawn (MCP_TEST_STATELESS, SERVER, "--allow-command", "echo", "--allow-command",
                           "no-such-program", NULL);

  mcp_assert_json_string (run (peer, "echo 'a;  $(b)' \\\"c|d$\\\" e\\\\&f *\\n"),
                          STRUCTURED ("stdout"), "a;  $(b) c|d$ e&f *\n");

  for (gsize i = 0; i < G_N_ELEMENTS (operators); i++)
    mcp_assert_json_contains (mcp_assert_failure (run (peer, operators[i]), "denied"), "message",
                              "no shell runs here");

  mcp_assert_json_contains (mcp_assert_failure (run (peer, "id"), "denied"), "message",
                            "echo, no-");
  mcp_assert_failure (run (peer, "./echo"), "denied");
  mcp_assert_failure (run (peer, "A=b echo"), "denied");
  mcp_assert_failure (run (peer, " "), "invalid_arguments");
  mcp_assert_failure (run (peer, "echo 'open"), "invalid_arguments");
  mcp_assert_json_contains (mcp_assert_failure (run (peer, "no-such-program"), "not_found"),
                            "message", "/usr/bin");
  mcp_test_peer_finish (peer);
}

static void
test_cwd_cannot_choose_the_program (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = NULL;
  JsonNode *reply;

  mcp_test_dir_write_script (dir, "bin/tool", "#!/bin/sh\necho listed\n");
  mcp_test_dir_write_script (dir, "other/bin/tool", "#!/bin/sh\necho planted\n");
  mcp_test_dir_write_script (dir, "other/echo", "#!/bin/sh\necho planted\n");
  peer =
      mcp_test_serve_manifest (MCP_TEST_STATELESS, dir, MCP_TEST_STRV ("PATH=.::/usr/bin:/bin"),
                               "{'module': 'exec', 'settings': {'allow': ['echo', 'bin/tool']}}");

  reply = mcp_test_peer_call (peer, "run_command", "{'command': 'echo real', 'cwd': 'other'}");
  mcp_assert_json_string (reply, STRUCTURED ("stdout"), "real\n");
  reply = mcp_test_peer_call (peer, "run_command", "{'command': 'bin/tool', 'cwd': 'other'}");
  mcp_assert_json_string (reply, STRUCTURED ("stdout"), "listed\n");

  reply = mcp_test_peer_call (peer, "run_command", "{'command': 'tool', 'cwd': 'missing'}");
  mcp_assert_json_contains (mcp_assert_failure (reply, "not_found"), "message",
                            "working directory");
  mcp_test_peer_finish (peer);
}

static void
test_small_environment (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = mcp_test_serve_manifest (
      MCP_TEST_STATELESS, dir, MCP_TEST_STRV ("SECRET=hidden", "GIVEN=shown", "HOME=/home/h"),
      "{'module': 'exec', 'settings': {'shell': true, 'env': {'PASSED': '${GIVEN}'}}}");

  mcp_assert_json_string (run (peer, "echo $SECRET,$GIVEN,$PASSED,$HOME"), STRUCTURED ("stdout"),
                          ",,shown,/home/h\n");
  mcp_test_peer_finish (peer);
}

static void
test_nothing_is_on_by_default (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer =
      mcp_test_serve_manifest (MCP_TEST_STATELESS, dir, NULL, "{'module': 'exec'}");

  mcp_assert_json (run (peer, "true"), "error.code", "-32602");
  mcp_test_peer_finish (peer);
  mcp_test_assert_manifest_problem (dir, "{'module': 'exec'}", "No command is allowed");
}

static void
test_example_session (void)
{
  g_autofree char *session = mcp_test_dir_read (SOURCE_ROOT, "examples/session.jsonl");
  g_autofree char *output = NULL;
  g_auto (GStrv) lines = NULL;

  g_assert_cmpint (
      mcp_test_run (MCP_TEST_STRV (SERVER, "--allow-shell"), NULL, session, &output, NULL), ==, 0);

  lines = g_strsplit (g_strchomp (output), "\n", -1);
  g_assert_cmpuint (g_strv_length (lines), ==, 5);
  mcp_assert_contains (output, "\"truncated\":true");
  mcp_assert_contains (output, "\"id\":\"ping\"");
  mcp_assert_contains (strstr (output, "\"id\":\"ping\""), "\"error\":\"timeout\"");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_data_func ("/exec/result/handshake", MCP_TEST_HANDSHAKE, test_result);
  g_test_add_data_func ("/exec/result/stateless", MCP_TEST_STATELESS, test_result);
  g_test_add_func ("/exec/cat-does-not-read-the-protocol", test_cat_does_not_read_the_protocol);
  g_test_add_func ("/exec/timeout-holds-the-output", test_timeout_holds_the_output);
  g_test_add_func ("/exec/timeout-seconds", test_timeout_seconds);
  g_test_add_func ("/exec/three-full-pipes", test_three_full_pipes);
  g_test_add_func ("/exec/flood-in-bounded-memory", test_flood_in_bounded_memory);
  g_test_add_func ("/exec/binary-output", test_binary_output);
  g_test_add_func ("/exec/cancel-kills-the-stubborn", test_cancel_kills_the_stubborn);
  g_test_add_data_func ("/exec/server-is-stopped", GINT_TO_POINTER (SIGTERM),
                        test_server_is_signalled);
  g_test_add_data_func ("/exec/server-is-killed", GINT_TO_POINTER (SIGKILL),
                        test_server_is_signalled);
  g_test_add_func ("/exec/many-calls-leave-nothing", test_many_calls_leave_nothing);
  g_test_add_func ("/exec/burst-does-not-hold-up-the-loop", test_burst_does_not_hold_up_the_loop);
  g_test_add_func ("/exec/allow-list", test_allow_list);
  g_test_add_func ("/exec/cwd-cannot-choose-the-program", test_cwd_cannot_choose_the_program);
  g_test_add_func ("/exec/small-environment", test_small_environment);
  g_test_add_func ("/exec/nothing-is-on-by-default", test_nothing_is_on_by_default);
  g_test_add_func ("/exec/example-session", test_example_session);

  return g_test_run ();
}
