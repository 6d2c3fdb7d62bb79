/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The loop never blocks, and everything is bounded. */

#include "harness.h"

static gsize
get_peak (McpTestPeer *peer)
{
  return mcp_test_get_peak_memory (mcp_test_peer_get_pid (peer));
}

static void
assert_overloaded (JsonNode *reply, const char *limit)
{
  JsonNode *failure = mcp_assert_failure (reply, "overloaded");

  mcp_assert_json (failure, "retryable", "true");
  mcp_assert_json_contains (failure, "message", limit);
}

static void
test_queue_keeps_order (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision, "max-concurrency=1", "max-queued=13");
  gint64 running = mcp_test_peer_send_call (peer, "work_until_cancelled", NULL);

  for (int i = 0; i < 13; i++)
    mcp_test_peer_send_call (peer, "work", NULL);
  assert_overloaded (mcp_test_peer_call (peer, "work", NULL), "13");
  mcp_test_peer_ping (peer);
  mcp_test_peer_assert_quiet (peer);

  mcp_test_peer_cancel (peer, running);
  for (int i = 1; i <= 13; i++)
    g_assert_cmpint (mcp_test_json_int (mcp_test_peer_wait_next (peer), "id"), ==, running + i);

  harness_end (peer);
}

static void
test_deadline_in_queue (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision, "max-concurrency=1");
  gint64 running = mcp_test_peer_send_call (peer, "work_until_cancelled", NULL);

  harness_wait_count (peer, "started", 1);
  mcp_assert_json_includes (
      mcp_assert_failure (mcp_test_peer_call (peer, "stuck_briefly", NULL), "timeout"), "",
      "{'phase': 'queue', 'retryable': true}");
  mcp_test_peer_cancel (peer, running);
  harness_wait_count (peer, "started", 1);

  harness_end (peer);
}

static void
test_pending_limit (void)
{
  g_autoptr (McpTestPeer) peer = START (MCP_TEST_HANDSHAKE, "timeout=600");

  for (int i = 0; i < 20000; i++)
    mcp_test_peer_send_call (peer, "hold", NULL);
  assert_overloaded (mcp_test_peer_call (peer, "echo", "{'text': 'x'}"), "20000");

  /* Pings and cancellations still get through. */
  mcp_test_peer_ping (peer);
  for (int i = 0; i < 20000; i++)
    mcp_test_peer_cancel (peer, i + 2);
  harness_wait_count (peer, "cancelled", 20000);

  harness_end (peer);
}

static void
test_pending_bytes_are_bounded (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision, "max-message-size=10000");
  g_autofree char *text = g_strnfill (9000, 'x');
  gint64 last = 0;

  for (int i = 0; i < 100; i++)
    last = mcp_test_peer_send_call (peer, "hold", "{'text': '%s'}", text);
  assert_overloaded (mcp_test_peer_wait_response (peer, last), "bytes");

  for (gint64 id = 2; id < last; id++)
    mcp_test_peer_cancel (peer, id);
  mcp_assert_json_string (mcp_test_peer_call (peer, "echo", "{'text': 'room'}"), TEXT, "room");
  mcp_test_peer_finish (peer);
}

static void
test_file_is_paused_not_refused (const char *revision)
{
  McpTestSpawn options = {
    .argv = MCP_TEST_STRV (FIXTURE_SERVER, "max-pending=5"),
    .stdio = MCP_TEST_STDIO_FILE,
  };
  g_autoptr (McpTestPeer) peer = mcp_test_peer_spawn_full (revision, &options);

  mcp_test_peer_handshake (peer);
  for (int i = 0; i < 200; i++)
    mcp_test_peer_send_call (peer, "sleep", "{'ms': 1}");
  mcp_test_peer_finish (peer);

  for (int i = 0; i < 200; i++)
    mcp_assert_json_string (mcp_test_peer_take_response (peer, i + 2), TEXT, "awake");
}

static void
test_stuck_workers (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision, "max-concurrency=256", "drain-timeout=0.05");

  for (int i = 0; i < 200; i++)
    mcp_test_peer_send_call (peer, "stuck", NULL);
  harness_wait_count (peer, "started", 200);
  mcp_test_peer_ping (peer);
  mcp_assert_json_string (mcp_test_peer_call (peer, "work", NULL), TEXT, "worker");

  mcp_test_peer_finish (peer);
  for (int i = 0; i < 200; i++)
    mcp_assert_failure (mcp_test_peer_take_response (peer, i + 2), "shutdown");
}

/* A worker that outlives its deadline still counts. */
static void
test_threads_are_bounded (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision, "max-concurrency=4");
  guint before = mcp_test_count_threads (mcp_test_peer_get_pid (peer));

  for (int round = 0; round < 4; round++)
    {
      for (int i = 0; i < 9; i++)
        mcp_test_peer_send_call (peer, "stuck_briefly", NULL);
      for (int i = 0; i < 9; i++)
        mcp_assert_json (mcp_test_peer_wait_next (peer), "result.isError", "true");
    }

  /* GLib starts a helper or two of its own. */
  g_assert_cmpuint (mcp_test_count_threads (mcp_test_peer_get_pid (peer)), <=, before + 4 + 2);
  mcp_test_peer_ping (peer);
  mcp_test_peer_finish (peer);
}

static void
check_reader_that_pauses (const char *revision, const char *tool)
{
  g_autoptr (McpTestPeer) peer = START (revision, "max-backlog=1000000", "max-concurrency=1");
  gsize before = get_peak (peer);

  /* A few kilobytes of requests for 20 MB of answers. */
  mcp_test_peer_set_reading (peer, FALSE);
  for (int i = 0; i < 100; i++)
    mcp_test_peer_send_call (peer, tool, "{'bytes': 200000}");
  mcp_test_run_for (0.3);

  mcp_test_peer_set_reading (peer, TRUE);
  for (int i = 0; i < 100; i++)
    {
      JsonNode *reply = mcp_test_peer_wait_next (peer);

      g_assert_cmpint (mcp_test_json_int (reply, "id"), ==, i + 2);
      g_assert_cmpuint (strlen (mcp_test_json_string (reply, TEXT)), ==, 200000);
    }
  if (mcp_test_can_measure_memory ())
    g_assert_cmpuint (get_peak (peer), <, before + 10 * MIB);

  harness_end (peer);
}

static void
test_reader_that_pauses (const char *revision)
{
  check_reader_that_pauses (revision, "big");
  /* These have all been read, and queued, before the first answer. */
  check_reader_that_pauses (revision, "big_blocking");
}

static void
test_progress_is_not_hoarded (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision, "max-backlog=1000000");
  gsize before = get_peak (peer);
  gint64 id;

  mcp_test_peer_set_reading (peer, FALSE);
  id = mcp_test_peer_send_request (peer, "tools/call",
                                   "{'name': 'flood_progress', '_meta': {'progressToken': 1}}");
  mcp_test_peer_wait_stderr (peer, "flooded");
  if (mcp_test_can_measure_memory ())
    g_assert_cmpuint (get_peak (peer), <, before + 10 * MIB);

  mcp_test_peer_set_reading (peer, TRUE);
  mcp_assert_json_string (mcp_test_peer_wait_response (peer, id), TEXT, "awake");
  mcp_test_peer_finish (peer);
}

static void
test_full_stderr (const char *revision)
{
  McpTestSpawn options = { .argv = MCP_TEST_STRV (FIXTURE_SERVER), .stderr_unread = TRUE };
  g_autoptr (McpTestPeer) peer = mcp_test_peer_spawn_full (revision, &options);

  mcp_test_peer_handshake (peer);
  mcp_assert_json_string (mcp_test_peer_call (peer, "flood_stderr", NULL), TEXT, "done");
  mcp_assert_json_string (mcp_test_peer_call (peer, "noise", NULL), TEXT, "done");

  harness_end (peer);
}

static void
run_some_of_everything (McpTestPeer *peer)
{
  mcp_test_peer_call (peer, "work", NULL);
  mcp_test_peer_call (peer, "script", "{'script': 'true'}");
  mcp_test_peer_call (peer, "hold", "{'timeout': 0.001}");
  mcp_test_peer_cancel (peer, mcp_test_peer_send_call (peer, "work_until_cancelled", NULL));
  mcp_test_peer_call (peer, "release", NULL);
}

static void
test_descriptors_are_flat (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision);
  GPid pid = mcp_test_peer_get_pid (peer);
  guint before;

  run_some_of_everything (peer);
  before = mcp_test_count_fds (pid);
  for (int i = 0; i < 20; i++)
    run_some_of_everything (peer);
  mcp_test_assert_fds_at_most (pid, before);

  harness_end (peer);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  mcp_test_add_eras ("/server/limits/queue-keeps-order", test_queue_keeps_order);
  mcp_test_add_eras ("/server/limits/deadline-in-queue", test_deadline_in_queue);
  g_test_add_func ("/server/limits/pending-limit", test_pending_limit);
  mcp_test_add_eras ("/server/limits/pending-bytes-are-bounded", test_pending_bytes_are_bounded);
  mcp_test_add_eras ("/server/limits/file-is-paused-not-refused", test_file_is_paused_not_refused);
  mcp_test_add_eras ("/server/limits/stuck-workers", test_stuck_workers);
  mcp_test_add_eras ("/server/limits/threads-are-bounded", test_threads_are_bounded);
  mcp_test_add_eras ("/server/limits/reader-that-pauses", test_reader_that_pauses);
  mcp_test_add_eras ("/server/limits/progress-is-not-hoarded", test_progress_is_not_hoarded);
  mcp_test_add_eras ("/server/limits/full-stderr", test_full_stderr);
  mcp_test_add_eras ("/server/limits/descriptors-are-flat", test_descriptors_are_flat);

  return g_test_run ();
}
