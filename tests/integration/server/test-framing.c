/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Lines, envelopes and ids. */

#include "harness.h"

static void
send_echo (McpTestPeer *peer,
           const char *revision,
           const char *id,
           const char *text,
           const char *end)
{
  g_autofree char *line = harness_echo_line (revision, id, text);

  mcp_test_peer_send_bytes (peer, line, -1);
  mcp_test_peer_send_bytes (peer, end, -1);
}

static void
check_all_answered (const char *revision, McpTestStdio stdio, int n_calls)
{
  McpTestSpawn options = { .argv = MCP_TEST_STRV (FIXTURE_SERVER), .stdio = stdio };
  g_autoptr (McpTestPeer) peer = mcp_test_peer_spawn_full (revision, &options);
  static const char *const tools[] = { "sleep", "echo", "work" };
  static const char *const texts[] = { "awake", "hi", "worker" };

  if (mcp_test_peer_handshake (peer) == NULL)
    g_assert_cmpint (stdio, ==, MCP_TEST_STDIO_FILE);
  for (int i = 0; i < n_calls; i++)
    mcp_test_peer_send_call (peer, tools[i % 3], "{'ms': 10, 'text': 'hi'}");
  mcp_test_peer_finish (peer);

  if (stdio == MCP_TEST_STDIO_FILE)
    g_assert_nonnull (mcp_test_peer_take_response (peer, 1));
  for (int i = 0; i < n_calls; i++)
    mcp_assert_json_string (mcp_test_peer_take_response (peer, i + 2), TEXT, texts[i % 3]);
  mcp_test_peer_assert_quiet (peer);
}

static void
test_end_of_input_loses_nothing (const char *revision)
{
  static const int counts[] = { 1, 2, 5, 10, 20, 1000 };

  for (McpTestStdio stdio = MCP_TEST_STDIO_PIPE; stdio <= MCP_TEST_STDIO_FILE; stdio++)
    for (gsize i = 0; i < G_N_ELEMENTS (counts); i++)
      check_all_answered (revision, stdio, counts[i]);
}

static void
test_untidy_lines (const char *revision)
{
  g_autoptr (McpTestPeer) peer = mcp_test_peer_spawn (revision, FIXTURE_SERVER, NULL);

  mcp_test_peer_send_bytes (peer, "\xef\xbb\xbf", -1);
  mcp_test_peer_handshake (peer);
  send_echo (peer, revision, "10", "crlf", "\r\n\n\r\n  \t\n");
  send_echo (peer, revision, "11", "no newline", "");
  mcp_test_peer_finish (peer);

  mcp_assert_json_string (mcp_test_peer_take_response (peer, 10), TEXT, "crlf");
  mcp_assert_json_string (mcp_test_peer_take_response (peer, 11), TEXT, "no newline");
  mcp_test_peer_assert_quiet (peer);
}

static void
test_split_at_any_byte (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision);
  g_autofree char *first = harness_echo_line (revision, "10", "before");
  g_autofree char *second = harness_echo_line (revision, "11", "é€😀\\n");
  g_autofree char *both = g_strconcat (first, "\r\n", second, "\r\n", NULL);

  /* The answer to the first shows that the server has read the start of the second. */
  for (gsize split = strlen (first) + 2; split < strlen (both); split++)
    {
      mcp_test_peer_send_bytes (peer, both, (gssize) split);
      mcp_test_peer_wait_response (peer, 10);
      mcp_test_peer_send_bytes (peer, both + split, -1);
      mcp_assert_json_string (mcp_test_peer_wait_response (peer, 11), TEXT, "é€😀\n");
    }

  harness_end (peer);
}

static void
test_bad_messages (const char *revision)
{
  static const struct
  {
    const char *line;
    int code;
    const char *id;
  } cases[] = {
    { "hello", -32700 },
    { "\xff\xfe", -32700 },
    { "{'jsonrpc':'2.0','id':70,'method':'tools/list'", -32700, "70" },
    { "{'jsonrpc':'2.0','id':'s','method':'tools/list'} {}", -32700, "'s'" },
    { "{'jsonrpc':'2.0','id':71,/* no */'method':'tools/list'}", -32700, "71" },
    { "{'id':72,'method':'tools/list'}", -32600, "72" },
    { "{'jsonrpc':'1.0','id':73,'method':'tools/list'}", -32600, "73" },
    { "{'jsonrpc':'2.0','id':74,'method':5}", -32600, "74" },
    { "{'jsonrpc':'2.0','id':75}", -32600, "75" },
    { "{'jsonrpc':'2.0','id':76,'method':'tools/list','params':3}", 0, "76" },
    { "{'jsonrpc':'2.0','id':null,'method':'tools/list'}", -32600 },
    { "{'jsonrpc':'2.0','id':{},'method':'tools/list'}", -32600 },
    { "{'jsonrpc':'2.0','id':true,'method':'tools/list'}", -32600 },
    { "3", -32600 },
    { "[]", -32600 },
  };
  g_autoptr (McpTestPeer) peer = START (revision);

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      JsonNode *reply;
      JsonNode *id;

      g_test_message ("Case %zu", i);
      mcp_test_peer_send_line (peer, "%s", cases[i].line);
      reply = mcp_test_peer_wait_next (peer);
      id = mcp_test_json_find (reply, "id");

      g_assert_cmpint (mcp_test_json_int (reply, "error.code"), <=, -32600);
      if (cases[i].code != 0)
        g_assert_cmpint (mcp_test_json_int (reply, "error.code"), ==, cases[i].code);
      if (cases[i].id != NULL)
        mcp_assert_json (reply, "id", cases[i].id);
      else
        g_assert_true (id == NULL || JSON_NODE_HOLDS_NULL (id));
    }

  harness_end (peer);
}

static void
test_only_requests_are_answered (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision);

  mcp_test_peer_notify (peer, "notifications/unheard-of", NULL);
  mcp_test_peer_notify (peer, "tools/call", "{'name': 'echo', 'arguments': {'text': 'x'}}");
  mcp_test_peer_notify (peer, "notifications/cancelled", NULL);
  mcp_test_peer_notify (peer, "notifications/cancelled", "{'requestId': []}");
  mcp_test_peer_cancel (peer, 999);
  mcp_test_peer_send_line (peer, "{'jsonrpc':'2.0','id':500,'result':{}}");
  mcp_test_peer_send_line (peer, "{'jsonrpc':'2.0','id':501,'error':{'code':1,'message':'x'}}");
  mcp_test_peer_send_line (peer, "{'jsonrpc':'2.0','id':null,'error':{'code':1,'message':'x'}}");
  mcp_test_peer_send_line (peer, "{'jsonrpc':'2.0','error':{'code':1,'message':'x'}}");

  harness_end (peer);
}

static void
test_ids_are_echoed_exactly (const char *revision)
{
  static const char *const ids[] = {
    "0", "-7", "9007199254740993", "18446744073709551616", "\"\"", "\"7\"", "\"\\u0061\\/é\"",
  };
  g_autoptr (McpTestPeer) peer = START (revision);

  for (gsize i = 0; i < G_N_ELEMENTS (ids); i++)
    {
      g_autofree char *member = g_strdup_printf ("\"id\":%s,", ids[i]);

      send_echo (peer, revision, ids[i], "x", "\n");
      mcp_assert_contains (mcp_test_peer_get_source (peer, mcp_test_peer_wait_next (peer)), member);
    }

  harness_end (peer);
}

static void
test_pending_id_is_refused (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision);

  g_assert_cmpint (mcp_test_peer_send_call (peer, "hold", NULL), ==, 2);
  send_echo (peer, revision, "2", "same id", "\n");
  assert_rpc_error (mcp_test_peer_wait_response (peer, 2), INVALID_REQUEST);

  send_echo (peer, revision, "\"2\"", "a string is another id", "\n");
  mcp_assert_json_string (mcp_test_peer_wait_next (peer), TEXT, "a string is another id");

  harness_wait_count (peer, "cancelled", 0);
  mcp_test_peer_call (peer, "release", NULL);
  mcp_assert_json_string (mcp_test_peer_wait_response (peer, 2), TEXT, "released");

  harness_end (peer);
}

static void
test_batch (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision);
  JsonNode *reply;
  gint64 sum = 0;

  mcp_test_peer_send_line (peer, "[{'jsonrpc':'2.0','id':10,'method':'tools/call',"
                                 "'params':{'name':'sleep','arguments':{'ms':10}}},"
                                 "{'jsonrpc':'2.0','method':'notifications/unheard-of'},"
                                 "{'jsonrpc':'2.0','id':200,'method':'ping'},"
                                 "{'jsonrpc':'2.0','id':3000,'method':'unheard-of'}]");
  reply = mcp_test_peer_wait_next (peer);

  if (!g_str_equal (revision, "2025-03-26"))
    {
      assert_rpc_error (reply, INVALID_REQUEST);
      harness_end (peer);
      return;
    }

  mcp_test_assert_definition (revision, "JSONRPCBatchResponse", reply);
  g_assert_cmpuint (mcp_test_json_length (reply, ""), ==, 3);
  for (guint i = 0; i < 3; i++)
    sum += mcp_test_json_int (json_array_get_element (json_node_get_array (reply), i), "id");
  g_assert_cmpint (sum, ==, 3210);

  /* One of notifications has no answer, and a cancelled call does not hold up the others. */
  mcp_test_peer_send_line (peer, "[{'jsonrpc':'2.0','method':'notifications/unheard-of'}]");
  mcp_test_peer_send_line (peer, "[{'jsonrpc':'2.0','id':11,'method':'tools/call',"
                                 "'params':{'name':'hold'}},"
                                 "{'jsonrpc':'2.0','id':12,'method':'ping'}]");
  mcp_test_peer_cancel (peer, 11);
  mcp_assert_json_includes (mcp_test_peer_wait_next (peer), "", "[{'id': 12}]");

  harness_end (peer);
}

static void
test_long_line (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision, "max-message-size=100000");
  gsize before = mcp_test_get_peak_memory (mcp_test_peer_get_pid (peer));
  g_autofree char *huge = g_strnfill (12 * MIB, 'x');
  JsonNode *reply;

  send_echo (peer, revision, "10", huge, "\n");
  reply = mcp_test_peer_wait_response (peer, 10);
  mcp_assert_json_contains (reply, "error.message", "100000");

  huge[90000] = '\0';
  mcp_assert_json_string (mcp_test_peer_call (peer, "echo", "{'text': '%s'}", huge), TEXT, huge);
  if (mcp_test_can_measure_memory ())
    g_assert_cmpuint (mcp_test_get_peak_memory (mcp_test_peer_get_pid (peer)), <, before + 4 * MIB);

  harness_end (peer);
}

static void
test_deep_message (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision);
  g_autofree char *open = g_strnfill (100000, '[');
  g_autofree char *close = g_strnfill (100000, ']');

  mcp_test_peer_send_line (
      peer, "{'jsonrpc':'2.0','id':10,'method':'tools/list','params':{'a':%s%s}}", open, close);
  mcp_assert_json_contains (mcp_test_peer_wait_response (peer, 10), "error.message", "128");

  harness_end (peer);
}

static void
test_stdout_is_protocol_only (const char *revision)
{
  McpTestSpawn options = {
    .argv = MCP_TEST_STRV (FIXTURE_SERVER),
    .env = MCP_TEST_STRV ("G_MESSAGES_DEBUG=all"),
  };
  g_autoptr (McpTestPeer) peer = mcp_test_peer_spawn_full (revision, &options);

  mcp_test_peer_handshake (peer);
  mcp_assert_json_string (mcp_test_peer_call (peer, "noise", NULL), TEXT, "done");
  harness_end (peer);

  mcp_assert_contains (mcp_test_peer_get_stderr (peer), "from printf");
  mcp_assert_contains (mcp_test_peer_get_stderr (peer), "from write");
  mcp_assert_contains (mcp_test_peer_get_stderr (peer), "from g_print");
  mcp_assert_contains (mcp_test_peer_get_stderr (peer), "from g_debug");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  mcp_test_add_eras ("/server/framing/end-of-input-loses-nothing", test_end_of_input_loses_nothing);
  mcp_test_add_eras ("/server/framing/untidy-lines", test_untidy_lines);
  mcp_test_add_eras ("/server/framing/split-at-any-byte", test_split_at_any_byte);
  mcp_test_add_revisions ("/server/framing/bad-messages", test_bad_messages);
  mcp_test_add_eras ("/server/framing/only-requests-are-answered", test_only_requests_are_answered);
  mcp_test_add_eras ("/server/framing/ids-are-echoed-exactly", test_ids_are_echoed_exactly);
  mcp_test_add_eras ("/server/framing/pending-id-is-refused", test_pending_id_is_refused);
  mcp_test_add_revisions ("/server/framing/batch", test_batch);
  mcp_test_add_eras ("/server/framing/long-line", test_long_line);
  mcp_test_add_eras ("/server/framing/deep-message", test_deep_message);
  mcp_test_add_eras ("/server/framing/stdout-is-protocol-only", test_stdout_is_protocol_only);

  return g_test_run ();
}
