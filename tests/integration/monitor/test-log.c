/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What mcp-glib-server says on stderr about its calls. */

#include "mcp-test.h"

#include <mcp-glib.h>

#define START(revision, ...)                                                         \
  start (mcp_test_peer_spawn (revision, SERVER, "--plugin", WORK_MODULE, "--plugin", \
                              "diagnostics", ##__VA_ARGS__, NULL))
#define TRACEPARENT "00-0123456789abcdef0123456789abcdef-0123456789abcdef-01"

static McpTestPeer *
start (McpTestPeer *peer)
{
  mcp_test_peer_handshake (peer);
  return peer;
}

/* The lines of a JSON log whose message contains @part. */
static GPtrArray *
find_lines (McpTestPeer *peer, const char *part)
{
  g_auto (GStrv) lines = g_strsplit (mcp_test_peer_get_stderr (peer), "\n", -1);
  GPtrArray *found = g_ptr_array_new_with_free_func ((GDestroyNotify) json_node_unref);

  for (char **line = lines; **line != '\0'; line++)
    {
      g_autoptr (JsonNode) entry = mcp_json_parse (*line, -1, NULL);

      g_assert_nonnull (entry);
      if (strstr (mcp_test_json_string (entry, "message"), part) != NULL)
        g_ptr_array_add (found, g_steal_pointer (&entry));
    }

  return found;
}

static void
test_one_line_for_each_call (const char *revision)
{
  double before = (double) g_get_real_time () / G_USEC_PER_SEC;
  g_autoptr (McpTestPeer) peer = START (revision, "--log-format", "json");
  g_autoptr (GPtrArray) calls = NULL;

  mcp_test_peer_request (
      peer, "tools/call",
      "{'name': 'echo', 'arguments': {'text': 'hunter2'}, '_meta': {'traceparent': '" TRACEPARENT
      "'}}");
  mcp_test_peer_call (peer, "work", "{'limit': 0.1, 'ms': 600000}");
  mcp_test_peer_cancel (peer, mcp_test_peer_send_call (peer, "sleep", "{'ms': 600000}"));
  mcp_test_peer_call (peer, "no\nsuch", NULL);
  mcp_test_peer_finish (peer);

  calls = find_lines (peer, "call");
  g_assert_cmpuint (calls->len, ==, 4);
  mcp_assert_json_includes (
      calls->pdata[0], "",
      "{'tool': 'echo', 'outcome': 'ok', 'timeout_seconds': 45, 'traceparent': '" TRACEPARENT "'}");
  g_assert_cmpfloat_with_epsilon (mcp_test_json_double (calls->pdata[0], "start"), before + 29, 30);
  mcp_assert_json_includes (calls->pdata[1], "", "{'outcome': 'timeout', 'timeout_seconds': 0.1}");
  g_assert_cmpfloat (mcp_test_json_double (calls->pdata[1], "duration_seconds"), >=, 0.1);
  mcp_assert_json_string (calls->pdata[2], "outcome", "cancelled");
  mcp_assert_json_includes (calls->pdata[3], "",
                            "{'tool': 'no\\nsuch', 'outcome': 'protocol_error'}");
  g_assert_null (strstr (mcp_test_peer_get_stderr (peer), "hunter2"));
}

static void
test_flags (void)
{
  g_autoptr (McpTestPeer) loud = START (MCP_TEST_STATELESS, "--log-arguments");
  g_autoptr (McpTestPeer) quiet = START (MCP_TEST_STATELESS, "--no-call-log");

  mcp_test_peer_call (loud, "echo", "{'text': 'hello'}");
  mcp_test_peer_call (quiet, "echo", "{'text': 'hello'}");
  mcp_test_peer_wait_stderr (loud, "tool=echo outcome=ok");
  mcp_test_peer_wait_stderr (loud, "hello");
  mcp_test_peer_finish (loud);
  mcp_test_peer_finish (quiet);
  g_assert_null (strstr (mcp_test_peer_get_stderr (quiet), "outcome"));
}

static void
test_alarm (void)
{
  g_autoptr (McpTestPeer) peer =
      START (MCP_TEST_STATELESS, "--log-format", "json", "--no-call-log");
  g_autoptr (GPtrArray) lines = NULL;

  for (int i = 0; i < 520; i++)
    mcp_test_peer_call (peer, "work", i < 8 ? "{'limit': 0.001, 'ms': 600000}" : "{}");
  mcp_test_peer_finish (peer);

  lines = find_lines (peer, "A tool");
  g_assert_cmpuint (lines->len, ==, 2);
  mcp_assert_json_includes (lines->pdata[0], "",
                            "{'level': 'warning', 'tool': 'work', 'timeout_share': 1}");
  mcp_assert_json_contains (lines->pdata[1], "message", "recovered");
}

static void
test_watchdog (void)
{
  g_autoptr (McpTestPeer) peer = START (MCP_TEST_STATELESS, "--watchdog-timeout", "0.3");

  mcp_test_peer_call (peer, "work_on_thread", "{'hold_ms': 800}");
  mcp_test_peer_send_call (peer, "work", "{'hold_ms': 2000}");
  mcp_test_peer_wait_stderr (peer, "by the handler of “work”");
  mcp_test_peer_wait_stderr (peer, "runs again");
  mcp_test_peer_finish (peer);
  g_assert_null (strstr (mcp_test_peer_get_stderr (peer), "“work_on_thread”"));
}

static void
test_rate_limit_lifts (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision, "--rate-limit", "2", "--rate-burst", "1");
  JsonNode *reply = NULL;

  MCP_TEST_WAIT_UNTIL (mcp_test_json_find (reply = mcp_test_peer_call (peer, "work", NULL),
                                           "result.isError") != NULL);
  mcp_test_peer_ping (peer);
  mcp_test_run_for (
      mcp_test_json_double (mcp_assert_failure (reply, "overloaded"), "retry_after_seconds"));
  mcp_assert_json_absent (mcp_test_peer_call (peer, "work", NULL), "result.isError");
  mcp_test_peer_finish (peer);
}

static void
test_server_stats (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision, "--drain-timeout", "0");

  mcp_test_peer_call (peer, "echo", "{'text': ''}");
  mcp_test_peer_call (peer, "echo", "{}");
  mcp_test_peer_send_call (peer, "sleep", "{'ms': 600000}");
  mcp_test_peer_cancel (peer, mcp_test_peer_send_call (peer, "work", "{'ms': 600000}"));
  mcp_test_peer_call (peer, "work", "{'limit': 0.01, 'ms': 600000}");

  mcp_assert_json_includes (
      mcp_test_peer_call (peer, "server_stats", NULL), "result.structuredContent",
      "{'sessions': 1, 'tools': [{'name': 'echo', 'calls': 2, 'errors': 1},"
      " {'name': 'server_stats', 'in_flight': 1}, {'name': 'sleep', 'calls': 0, 'in_flight': 1},"
      " {'name': 'work', 'calls': 2, 'errors': 1, 'timeouts': 1, 'cancelled': 1, 'in_flight': "
      "0}]}");
  mcp_test_peer_finish (peer);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  mcp_test_add_eras ("/monitor/one-line-for-each-call", test_one_line_for_each_call);
  g_test_add_func ("/monitor/flags", test_flags);
  g_test_add_func ("/monitor/alarm", test_alarm);
  g_test_add_func ("/monitor/watchdog", test_watchdog);
  mcp_test_add_eras ("/monitor/rate-limit-lifts", test_rate_limit_lifts);
  mcp_test_add_eras ("/monitor/server-stats", test_server_stats);

  return g_test_run ();
}
