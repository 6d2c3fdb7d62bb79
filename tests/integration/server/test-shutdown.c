/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Every way in which a server on stdio ends. */

#include "harness.h"

#include <signal.h>

static void
assert_shutdown (McpTestPeer *peer, gint64 id, gboolean started)
{
  JsonNode *failure = mcp_assert_failure (mcp_test_peer_wait_response (peer, id), "shutdown");

  mcp_assert_json (failure, "started", started ? "true" : "false");
  mcp_assert_json (failure, "retryable", started ? "false" : "true");
}

static void
test_drain_waits (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision);
  gint64 asleep = mcp_test_peer_send_call (peer, "sleep", "{'ms': 200}");
  gint64 late = mcp_test_peer_send_call (peer, "hold_briefly", NULL);

  mcp_test_peer_finish (peer);
  mcp_assert_json_string (mcp_test_peer_take_response (peer, asleep), TEXT, "awake");
  mcp_assert_failure (mcp_test_peer_take_response (peer, late), "timeout");
}

static void
test_drain_flushes_for_a_slow_reader (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision);
  gint64 id;

  mcp_test_peer_set_reading (peer, FALSE);
  id = mcp_test_peer_send_call (peer, "big", "{'bytes': %d}", 3 * MIB);
  mcp_test_peer_close_input (peer);
  mcp_test_run_for (0.2);
  mcp_test_peer_set_reading (peer, TRUE);

  g_assert_cmpuint (strlen (mcp_test_json_string (mcp_test_peer_wait_response (peer, id), TEXT)),
                    ==, 3 * MIB);
  mcp_test_peer_finish (peer);
}

static void
test_drain_limit (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision, "drain-timeout=0.1", "max-concurrency=1");
  gint64 running = mcp_test_peer_send_call (peer, "stuck", NULL);
  gint64 queued = mcp_test_peer_send_call (peer, "stuck", NULL);

  harness_wait_count (peer, "started", 1);
  mcp_test_peer_finish (peer);
  assert_shutdown (peer, running, TRUE);
  assert_shutdown (peer, queued, FALSE);
  mcp_test_peer_assert_quiet (peer);
}

static void
test_drain_limit_covers_a_reader_that_never_reads (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision, "drain-timeout=0.1");

  mcp_test_peer_set_reading (peer, FALSE);
  mcp_test_peer_send_call (peer, "big", "{'bytes': %d}", MIB / 2);
  mcp_test_peer_close_input (peer);
  g_assert_cmpint (mcp_test_peer_wait_exit (peer), >=, 0);
}

static void
test_signals (const char *revision)
{
  static const int signals[] = { SIGTERM, SIGINT };

  for (gsize i = 0; i < G_N_ELEMENTS (signals); i++)
    for (gboolean draining = FALSE; draining <= TRUE; draining++)
      {
        g_autoptr (McpTestPeer) peer = START (revision, "max-concurrency=1");
        gint64 running = mcp_test_peer_send_call (peer, "stuck", NULL);
        gint64 queued = mcp_test_peer_send_call (peer, "stuck", NULL);

        harness_wait_count (peer, "started", 1);
        if (draining)
          mcp_test_peer_close_input (peer);
        mcp_test_peer_signal (peer, signals[i]);

        assert_shutdown (peer, running, TRUE);
        assert_shutdown (peer, queued, FALSE);
        g_assert_cmpint (mcp_test_peer_wait_exit (peer), ==, 0);
        mcp_test_peer_assert_quiet (peer);
      }
}

static void
test_signal_with_a_reader_that_never_reads (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision);

  mcp_test_peer_set_reading (peer, FALSE);
  mcp_test_peer_send_call (peer, "big", "{'bytes': %d}", MIB / 2);
  mcp_test_peer_send_call (peer, "noise", NULL);
  mcp_test_peer_wait_stderr (peer, "from write");
  mcp_test_peer_signal (peer, SIGTERM);
  g_assert_cmpint (mcp_test_peer_wait_exit (peer), >=, 0);
}

/* With nothing to write, and long before any deadline. */
static void
test_reader_is_gone (const char *revision)
{
  for (McpTestStdio stdio = MCP_TEST_STDIO_PIPE; stdio <= MCP_TEST_STDIO_SOCKET; stdio++)
    {
      McpTestSpawn options = { .argv = MCP_TEST_STRV (FIXTURE_SERVER), .stdio = stdio };
      g_autoptr (McpTestPeer) peer = mcp_test_peer_spawn_full (revision, &options);

      mcp_test_peer_handshake (peer);
      mcp_test_peer_send_call (peer, "hold", NULL);
      harness_wait_count (peer, "started", 1);
      mcp_test_peer_close_output (peer);
      g_assert_cmpint (mcp_test_peer_wait_exit (peer), >=, 0);
    }
}

static void
test_no_process_is_left (void)
{
  static const int signals[] = { SIGTERM, SIGKILL };

  for (gsize i = 0; i < G_N_ELEMENTS (signals); i++)
    {
      g_autoptr (McpTestPeer) peer = START (MCP_TEST_STATELESS);
      g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
      const char *ready = mcp_test_dir_path (dir, "ready");

      mcp_test_peer_send_call (peer, "script", "{'script': 'sleep 100 | (: >%s; cat)'}", ready);
      MCP_TEST_WAIT_UNTIL (g_file_test (ready, G_FILE_TEST_EXISTS));
      mcp_test_peer_signal (peer, signals[i]);
      mcp_test_peer_assert_no_process_left (peer);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  mcp_test_add_eras ("/server/shutdown/drain-waits", test_drain_waits);
  mcp_test_add_eras ("/server/shutdown/drain-flushes-for-a-slow-reader",
                     test_drain_flushes_for_a_slow_reader);
  mcp_test_add_eras ("/server/shutdown/drain-limit", test_drain_limit);
  mcp_test_add_eras ("/server/shutdown/drain-limit-covers-a-reader-that-never-reads",
                     test_drain_limit_covers_a_reader_that_never_reads);
  mcp_test_add_eras ("/server/shutdown/signals", test_signals);
  mcp_test_add_eras ("/server/shutdown/signal-with-a-reader-that-never-reads",
                     test_signal_with_a_reader_that_never_reads);
  mcp_test_add_eras ("/server/shutdown/reader-is-gone", test_reader_is_gone);
  g_test_add_func ("/server/shutdown/no-process-is-left", test_no_process_is_left);

  return g_test_run ();
}
