/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* One answer for each call, by its deadline; cancellation and progress. */

#include "harness.h"

#define PROGRESS "notifications/progress"

static gint64
send_with_token (McpTestPeer *peer, const char *tool, const char *arguments)
{
  return mcp_test_peer_send_request (
      peer, "tools/call",
      "{'name': '%s', 'arguments': %s,"
      " '_meta': {'progressToken': 't', 'io.modelcontextprotocol/logLevel': 'debug'}}",
      tool, arguments);
}

static void
test_first_answer_wins (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision);

  mcp_assert_json_string (
      mcp_test_peer_wait_response (peer, send_with_token (peer, "thrice", "{}")), TEXT, "first");
  harness_end (peer);
}

static void
test_threads_race_to_answer (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision);

  for (int i = 0; i < 100; i++)
    {
      gint64 id = send_with_token (peer, "race", "{}");
      JsonNode *message = mcp_test_peer_wait_next (peer);

      if (mcp_test_json_find (message, "method") != NULL)
        message = mcp_test_peer_wait_next (peer);
      g_assert_cmpint (mcp_test_json_int (message, "id"), ==, id);
      mcp_assert_json_string (message, TEXT, "raced");
    }

  harness_end (peer);
}

static void
test_deadline (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision);
  JsonNode *reply =
      mcp_test_peer_wait_response (peer, send_with_token (peer, "hold_briefly", "{}"));
  JsonNode *failure = mcp_assert_failure (reply, "timeout");

  mcp_assert_json_includes (failure, "",
                            "{'tool': 'hold_briefly', 'phase': 'holding', 'timeout_seconds': 0.05,"
                            " 'retryable': false}");
  g_assert_cmpfloat (mcp_test_json_double (failure, "elapsed_seconds"), >=, 0.05);
  mcp_assert_json (reply, "result.structuredContent", mcp_test_json_string (reply, TEXT));

  /* The handler is told, and what it says too late is dropped. */
  harness_wait_count (peer, "cancelled", 1);
  mcp_test_peer_call (peer, "release", NULL);

  harness_end (peer);
}

static void
test_deadline_of_server_and_call (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision, "timeout=0.5");
  gint64 longer = mcp_test_peer_send_call (peer, "hold", "{'timeout': 600}");

  mcp_assert_json (mcp_assert_failure (mcp_test_peer_call (peer, "hold", NULL), "timeout"),
                   "timeout_seconds", "0.5");
  mcp_test_peer_call (peer, "release", NULL);
  mcp_assert_json_string (mcp_test_peer_wait_response (peer, longer), TEXT, "released");

  harness_end (peer);
}

static void
test_what_is_retryable (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision);
  JsonNode *reply;

  reply = mcp_test_peer_call (peer, "hold_read_only", "{'timeout': 0.01}");
  mcp_assert_json (mcp_assert_failure (reply, "timeout"), "retryable", "true");
  reply = mcp_test_peer_call (peer, "hold_idempotent", "{'timeout': 0.01}");
  mcp_assert_json (mcp_assert_failure (reply, "timeout"), "retryable", "true");

  /* A client would check it against the output schema and discard it. */
  reply = mcp_test_peer_call (peer, "hold_structured", "{'timeout': 0.01}");
  mcp_assert_json (mcp_assert_failure (reply, "timeout"), "retryable", "false");
  mcp_assert_json_absent (reply, "result.structuredContent");

  harness_end (peer);
}

static void
test_bad_handlers_are_answered (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision);

  mcp_assert_failure (mcp_test_peer_call (peer, "forget", NULL), "timeout");
  mcp_assert_failure (mcp_test_peer_call (peer, "stuck_briefly", NULL), "timeout");

  harness_end (peer);
}

static void
test_cancelled_call_is_silent (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision);
  gint64 held = send_with_token (peer, "hold", "{}");
  gint64 working = send_with_token (peer, "work_until_cancelled", "{}");
  gint64 asleep = send_with_token (peer, "sleep", "{'ms': 40000}");
  gint64 other = mcp_test_peer_send_call (peer, "hold", NULL);

  harness_wait_count (peer, "started", 3);
  mcp_test_peer_cancel (peer, held);
  mcp_test_peer_cancel (peer, held);
  mcp_test_peer_cancel (peer, working);
  mcp_test_peer_cancel (peer, asleep);
  harness_wait_count (peer, "cancelled", 2);

  mcp_test_peer_call (peer, "release", NULL);
  mcp_assert_json_string (mcp_test_peer_wait_response (peer, other), TEXT, "released");
  mcp_test_peer_cancel (peer, other);

  harness_end (peer);
}

static void
test_cancelled_in_queue_never_starts (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision, "max-concurrency=1");
  gint64 running = mcp_test_peer_send_call (peer, "work_until_cancelled", NULL);

  harness_wait_count (peer, "started", 1);
  mcp_test_peer_cancel (peer, mcp_test_peer_send_call (peer, "work_until_cancelled", NULL));
  mcp_test_peer_cancel (peer, running);
  mcp_assert_json_string (mcp_test_peer_call (peer, "work", NULL), TEXT, "worker");
  harness_wait_count (peer, "started", 1);

  harness_end (peer);
}

static void
test_progress (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision);
  gint64 silent = mcp_test_peer_send_call (peer, "progress", "{'values': [1, 2]}");
  JsonNode *first;

  mcp_test_peer_wait_response (peer,
                               send_with_token (peer, "progress", "{'values': [0, 0, -1, 2.5]}"));
  mcp_test_peer_wait_response (peer, silent);

  first = mcp_test_peer_take_method (peer, PROGRESS);
  mcp_assert_json_includes (first, "params", "{'progressToken': 't', 'progress': 0, 'total': 10}");
  if (!g_str_equal (revision, "2024-11-05"))
    mcp_assert_json_string (first, "params.message", "working");
  mcp_assert_json (mcp_test_peer_take_method (peer, PROGRESS), "params.progress", "2.5");

  harness_end (peer);
}

static void
test_progress_from_a_worker (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision);

  mcp_test_peer_send_request (peer, "tools/call",
                              "{'name': 'work', '_meta': {'progressToken': 9007199254740993}}");
  mcp_assert_json (mcp_test_peer_wait_next (peer), "params.progressToken", "9007199254740993");
  mcp_assert_json_string (mcp_test_peer_wait_next (peer), TEXT, "worker");

  harness_end (peer);
}

static void
test_heartbeats (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision);
  gint64 id = send_with_token (peer, "heartbeat", "{}");
  JsonNode *first = mcp_test_peer_wait_method (peer, PROGRESS);
  JsonNode *second = mcp_test_peer_wait_method (peer, PROGRESS);

  mcp_assert_json_string (second, "params.message", "still here");
  g_assert_cmpfloat (mcp_test_json_double (second, "params.progress"), >,
                     mcp_test_json_double (first, "params.progress"));

  mcp_test_peer_cancel (peer, id);
  mcp_test_peer_ping (peer);
  while (mcp_test_peer_take_method (peer, PROGRESS) != NULL)
    continue;

  harness_end (peer);
}

static void
test_heartbeats_do_not_move_the_deadline (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision, "timeout=0.2");

  mcp_assert_failure (mcp_test_peer_wait_response (peer, send_with_token (peer, "heartbeat", "{}")),
                      "timeout");
  mcp_test_peer_finish (peer);
}

/* The peer itself fails the test on a second answer. */
static void
test_random_mix (const char *revision)
{
  static const char *const tools[] = { "echo", "sleep", "work", "race", "forget", "fail_blocking" };
  g_autoptr (McpTestPeer) peer = START (revision, "max-concurrency=16");
  g_autoptr (GArray) wanted = g_array_new (FALSE, FALSE, sizeof (gint64));
  gint64 victim = 0;

  for (int i = 0; i < 1500; i++)
    {
      gint64 id =
          mcp_test_peer_send_call (peer, tools[g_test_rand_int_range (0, G_N_ELEMENTS (tools))],
                                   "{'text': 'x', 'ms': %d}", g_test_rand_int_range (0, 5));

      if (g_test_rand_int_range (0, 4) > 0)
        g_array_append_val (wanted, id);
      else
        {
          mcp_test_peer_cancel (peer, victim);
          victim = id;
        }
    }
  mcp_test_peer_finish (peer);

  for (guint i = 0; i < wanted->len; i++)
    mcp_assert_json_includes (mcp_test_peer_take_response (peer, g_array_index (wanted, gint64, i)),
                              "result", "{}");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  mcp_test_add_eras ("/server/calls/first-answer-wins", test_first_answer_wins);
  mcp_test_add_eras ("/server/calls/threads-race-to-answer", test_threads_race_to_answer);
  mcp_test_add_eras ("/server/calls/deadline", test_deadline);
  mcp_test_add_eras ("/server/calls/deadline-of-server-and-call", test_deadline_of_server_and_call);
  mcp_test_add_eras ("/server/calls/what-is-retryable", test_what_is_retryable);
  mcp_test_add_eras ("/server/calls/bad-handlers-are-answered", test_bad_handlers_are_answered);
  mcp_test_add_eras ("/server/calls/cancelled-call-is-silent", test_cancelled_call_is_silent);
  mcp_test_add_eras ("/server/calls/cancelled-in-queue-never-starts",
                     test_cancelled_in_queue_never_starts);
  mcp_test_add_revisions ("/server/calls/progress", test_progress);
  mcp_test_add_eras ("/server/calls/progress-from-a-worker", test_progress_from_a_worker);
  mcp_test_add_eras ("/server/calls/heartbeats", test_heartbeats);
  mcp_test_add_eras ("/server/calls/heartbeats-do-not-move-the-deadline",
                     test_heartbeats_do_not_move_the_deadline);
  mcp_test_add_eras ("/server/calls/random-mix", test_random_mix);

  return g_test_run ();
}
