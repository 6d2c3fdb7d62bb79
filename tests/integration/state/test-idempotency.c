/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "harness.h"

#include <signal.h>
#include <sqlite3.h>

#define RUN "result.structuredContent.run"

static gint64
send_work (McpTestPeer *peer, const char *dir, const char *key, const char *more)
{
  return mcp_test_peer_send_call (peer, "work", "{'idempotency_key': '%s', 'trace': '%s', %s}", key,
                                  trace_path (dir), more);
}

static JsonNode *
work (McpTestPeer *peer, const char *dir, const char *key, const char *more)
{
  return mcp_test_peer_wait_response (peer, send_work (peer, dir, key, more));
}

static void
assert_unknown (JsonNode *reply)
{
  mcp_assert_json_includes (mcp_assert_failure (reply, "failed"), "",
                            "{'outcome': 'unknown', 'retryable': false}");
}

static void
test_repeat_joins (const char *revision)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = START (revision, dir);
  gint64 first = send_work (peer, dir, "a", "'ms': 300");
  const char *run = mcp_test_json_string (work (peer, dir, "a", "'ms': 300.0"), RUN);

  mcp_assert_json_string (mcp_test_peer_wait_response (peer, first), RUN, run);
  mcp_assert_json_string (work (peer, dir, "a", "'ms': 300"), RUN, run);
  wait_trace (dir, "s");

  mcp_assert_json_contains (
      mcp_assert_failure (work (peer, dir, "a", "'ms': 1"), "invalid_arguments"), "message",
      "other arguments");
  mcp_assert_failure (work (peer, dir, "", "'ms': 1"), "invalid_arguments");
  g_assert_cmpstr (mcp_test_json_string (work (peer, dir, "b", "'ms': 300"), RUN), !=, run);
  wait_trace (dir, "ss");
  mcp_test_peer_finish (peer);
}

static void
test_key_in_meta (const char *revision)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = START (revision, dir);
  JsonNode *replies[2];

  for (int i = 0; i < 2; i++)
    replies[i] = mcp_test_peer_request (
        peer, "tools/call",
        "{'name': 'work_on_thread', '_meta': {'mcp-glib/idempotencyKey': 'a'}}");

  mcp_assert_json_string (replies[1], RUN, mcp_test_json_string (replies[0], RUN));
  mcp_test_peer_finish (peer);
}

static void
test_runs_once_among_processes (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (GPtrArray) peers =
      g_ptr_array_new_with_free_func ((GDestroyNotify) mcp_test_peer_free);
  g_autofree char *marks = g_strnfill (20, 's');

  for (int i = 0; i < 4; i++)
    g_ptr_array_add (peers, START (i % 2 ? MCP_TEST_STATELESS : MCP_TEST_HANDSHAKE, dir));

  for (int round = 0; round < 20; round++)
    {
      g_autofree char *key = g_strdup_printf ("key%d", round);
      const char *run = NULL;
      gint64 ids[4];

      for (guint i = 0; i < peers->len; i++)
        ids[i] = send_work (peers->pdata[i], dir, key, "'ms': 5");
      for (guint i = 0; i < peers->len; i++)
        {
          JsonNode *reply = mcp_test_peer_wait_response (peers->pdata[i], ids[i]);

          run = run != NULL ? run : mcp_test_json_string (reply, RUN);
          mcp_assert_json_string (reply, RUN, run);
        }
    }

  for (guint i = 0; i < peers->len; i++)
    mcp_test_peer_finish (peers->pdata[i]);
  wait_trace (dir, marks);
}

static void
test_after_a_crash (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) first = START (MCP_TEST_HANDSHAKE, dir);
  g_autoptr (McpTestPeer) second = NULL;
  const char *run = mcp_test_json_string (work (first, dir, "done", "'ms': 0"), RUN);

  send_work (first, dir, "cut", "'ms': " FOREVER_MS);
  wait_trace (dir, "ss");
  mcp_test_peer_signal (first, SIGKILL);
  mcp_test_peer_wait_exit (first);

  second = START (MCP_TEST_STATELESS, dir);
  mcp_assert_json_string (work (second, dir, "done", "'ms': 0"), RUN, run);
  assert_unknown (work (second, dir, "cut", "'ms': " FOREVER_MS));
  mcp_test_peer_finish (second);
  wait_trace (dir, "ss");
}

static void
test_answer_is_stored_before_it_is_sent (const char *revision)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) first = START (revision, dir);
  g_autoptr (McpTestPeer) second = NULL;
  const char *runs[100];
  char keys[G_N_ELEMENTS (runs)][8];
  gint64 ids[G_N_ELEMENTS (runs)];

  for (guint i = 0; i < G_N_ELEMENTS (runs); i++)
    {
      g_snprintf (keys[i], sizeof keys[i], "key%u", i);
      ids[i] = send_work (first, dir, keys[i], "'ms': 0");
    }
  for (guint i = 0; i < G_N_ELEMENTS (runs); i++)
    runs[i] = mcp_test_json_string (mcp_test_peer_wait_response (first, ids[i]), RUN);
  mcp_test_peer_signal (first, SIGKILL);
  mcp_test_peer_wait_exit (first);

  second = START (revision, dir);
  for (guint i = 0; i < G_N_ELEMENTS (runs); i++)
    mcp_assert_json_string (work (second, dir, keys[i], "'ms': 0"), RUN, runs[i]);
  mcp_test_peer_finish (second);
}

static void
test_slow_store_holds_no_answer_past_its_deadline (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = START (MCP_TEST_STATELESS, dir);
  gint64 id = send_work (peer, dir, "a", "'limit': 3, 'ms': 1000");
  sqlite3 *database;

  wait_trace (dir, "s");
  g_assert_cmpint (sqlite3_open (mcp_test_dir_path (dir, "state/state.db"), &database), ==,
                   SQLITE_OK);
  sqlite3_busy_timeout (database, MCP_TEST_HUNG_SECONDS * 1000);
  g_assert_cmpint (sqlite3_exec (database, "BEGIN IMMEDIATE", NULL, NULL, NULL), ==, SQLITE_OK);

  g_assert_nonnull (mcp_test_json_string (mcp_test_peer_wait_response (peer, id), RUN));
  sqlite3_close (database);
  mcp_test_peer_finish (peer);
}

static void
test_queued_call_runs_after_a_crash (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) first = START (MCP_TEST_STATELESS, dir, "--max-concurrency", "1");
  g_autoptr (McpTestPeer) second = NULL;

  send_work (first, dir, "running", "'ms': " FOREVER_MS);
  wait_trace (dir, "s");
  send_work (first, dir, "queued", "'ms': 0");
  /* This one has been through the store, and so has the one before it. */
  mcp_test_peer_request (first, "tools/call",
                         "{'name': 'echo', 'arguments': {'text': 'a'},"
                         " '_meta': {'mcp-glib/idempotencyKey': 'later'}}");
  mcp_test_peer_signal (first, SIGKILL);
  mcp_test_peer_wait_exit (first);

  second = START (MCP_TEST_STATELESS, dir);
  g_assert_nonnull (mcp_test_json_string (work (second, dir, "queued", "'ms': 0"), RUN));
  wait_trace (dir, "ss");
  mcp_test_peer_finish (second);
}

static void
test_key_is_taken_while_its_call_is_queued (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) busy = START (MCP_TEST_STATELESS, dir, "--max-concurrency", "1");
  g_autoptr (McpTestPeer) idle = START (MCP_TEST_STATELESS, dir);
  gint64 running = send_work (busy, dir, "running", "'ms': " FOREVER_MS);
  gint64 queued;
  const char *run;

  wait_trace (dir, "s");
  queued = send_work (busy, dir, "a", "'ms': 0");
  mcp_test_peer_request (busy, "tools/call",
                         "{'name': 'echo', 'arguments': {'text': 'a'},"
                         " '_meta': {'mcp-glib/idempotencyKey': 'later'}}");
  run = mcp_test_json_string (work (idle, dir, "a", "'ms': 0"), RUN);

  mcp_test_peer_cancel (busy, running);
  mcp_assert_json_string (mcp_test_peer_wait_response (busy, queued), RUN, run);
  g_assert_nonnull (mcp_test_json_string (work (busy, dir, "b", "'ms': 0"), RUN));
  wait_trace (dir, "sscs");
  mcp_test_peer_finish (busy);
  mcp_test_peer_finish (idle);
}

static void
test_after_being_cut_off (const char *revision)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = START (revision, dir);
  gint64 id;

  mcp_assert_json_includes (
      mcp_assert_failure (work (peer, dir, "a", "'limit': 0.1, 'ms': " FOREVER_MS), "timeout"), "",
      "{'retryable': false}");
  assert_unknown (work (peer, dir, "a", "'limit': 0.1, 'ms': " FOREVER_MS));

  id = send_work (peer, dir, "b", "'ms': " FOREVER_MS);
  wait_trace (dir, "scs");
  mcp_test_peer_cancel (peer, id);
  assert_unknown (work (peer, dir, "b", "'ms': " FOREVER_MS));

  mcp_test_peer_finish (peer);
  wait_trace (dir, "scsc");
}

static void
test_keeps_only_final_failures (const char *revision)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = START (revision, dir);

  for (int i = 0; i < 2; i++)
    mcp_assert_failure (work (peer, dir, "a", "'fail': 'denied'"), "denied");
  wait_trace (dir, "s");
  for (int i = 0; i < 2; i++)
    mcp_assert_failure (work (peer, dir, "b", "'fail': 'overloaded'"), "overloaded");
  wait_trace (dir, "sss");
  mcp_test_peer_finish (peer);
}

static void
test_question_is_no_result (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = START (MCP_TEST_STATELESS, dir);
  JsonNode *reply;

  mcp_assert_json_string (mcp_test_peer_call (peer, "work", "{'idempotency_key': 'a', 'ask': 1}"),
                          "result.resultType", "input_required");
  reply = mcp_test_peer_request (peer, "tools/call",
                                 "{'name': 'work', 'arguments': {'idempotency_key': 'a', 'ask': 1},"
                                 " 'inputResponses': {'q1': {'action': 'decline'}}}");
  mcp_assert_json_string (mcp_test_peer_call (peer, "work", "{'idempotency_key': 'a', 'ask': 1}"),
                          RUN, mcp_test_json_string (reply, RUN));
  mcp_test_peer_finish (peer);
}

static void
test_refuses_newer_state (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = START (MCP_TEST_STATELESS, dir);
  sqlite3 *database;

  g_assert_cmpint (sqlite3_open (mcp_test_dir_write (dir, "state/state.db", ""), &database), ==,
                   SQLITE_OK);
  g_assert_cmpint (sqlite3_exec (database, "PRAGMA user_version = 2", NULL, NULL, NULL), ==,
                   SQLITE_OK);
  sqlite3_close (database);

  mcp_assert_json_contains (mcp_assert_failure (work (peer, dir, "a", "'ms': 0"), "failed"),
                            "message", "newer version");
  g_assert_null (mcp_test_dir_read (dir, "trace"));
  mcp_test_peer_finish (peer);
}

static void
test_settles_once_the_store_is_back (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = START (MCP_TEST_STATELESS, dir);

  work (peer, dir, "a", "'ms': 0");
  alter_state (dir, "CREATE TRIGGER refuse BEFORE DELETE ON records"
                    " BEGIN SELECT raise (ABORT, 'no room'); END");
  mcp_assert_failure (work (peer, dir, "b", "'fail': 'overloaded'"), "overloaded");
  MCP_TEST_WAIT_UNTIL (strstr (mcp_test_peer_get_stderr (peer), "no room") != NULL);

  alter_state (dir, ALLOW_UPDATES);
  mcp_assert_failure (work (peer, dir, "b", "'fail': 'overloaded'"), "overloaded");
  mcp_test_peer_finish (peer);
}

static void
test_is_kept_while_its_call_runs (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) first = START (MCP_TEST_STATELESS, dir);
  g_autoptr (McpTestPeer) second = START (MCP_TEST_STATELESS, dir, "--timeout", "0.5");
  gint64 id = send_work (first, dir, "a", "'ms': " FOREVER_MS);

  wait_trace (dir, "s");
  alter_state (dir, TWO_DAYS_PASS);
  mcp_assert_json_includes (
      mcp_assert_failure (work (second, dir, "a", "'ms': " FOREVER_MS), "timeout"), "",
      "{'started': false}");

  mcp_test_peer_cancel (first, id);
  mcp_test_peer_finish (first);
  mcp_test_peer_finish (second);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  mcp_test_add_eras ("/idempotency/repeat-joins", test_repeat_joins);
  mcp_test_add_eras ("/idempotency/key-in-meta", test_key_in_meta);
  g_test_add_func ("/idempotency/runs-once-among-processes", test_runs_once_among_processes);
  g_test_add_func ("/idempotency/after-a-crash", test_after_a_crash);
  mcp_test_add_eras ("/idempotency/answer-is-stored-before-it-is-sent",
                     test_answer_is_stored_before_it_is_sent);
  g_test_add_func ("/idempotency/slow-store-holds-no-answer-past-its-deadline",
                   test_slow_store_holds_no_answer_past_its_deadline);
  g_test_add_func ("/idempotency/queued-call-runs-after-a-crash",
                   test_queued_call_runs_after_a_crash);
  g_test_add_func ("/idempotency/key-is-taken-while-its-call-is-queued",
                   test_key_is_taken_while_its_call_is_queued);
  mcp_test_add_eras ("/idempotency/after-being-cut-off", test_after_being_cut_off);
  mcp_test_add_eras ("/idempotency/keeps-only-final-failures", test_keeps_only_final_failures);
  g_test_add_func ("/idempotency/question-is-no-result", test_question_is_no_result);
  g_test_add_func ("/idempotency/settles-once-the-store-is-back",
                   test_settles_once_the_store_is_back);
  g_test_add_func ("/idempotency/is-kept-while-its-call-runs", test_is_kept_while_its_call_runs);
  g_test_add_func ("/idempotency/refuses-newer-state", test_refuses_newer_state);

  return g_test_run ();
}
