/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "harness.h"

McpTestPeer *
harness_start (const char *revision, const char *capabilities, const char *const *argv)
{
  McpTestPeer *peer = mcp_test_peer_spawn_full (revision, &(McpTestSpawn){ .argv = argv });

  if (capabilities != NULL)
    mcp_test_peer_set_capabilities (peer, capabilities);
  mcp_test_peer_handshake (peer);

  return peer;
}

void
harness_end (McpTestPeer *peer)
{
  mcp_assert_json_string (mcp_test_peer_call (peer, "echo", "{'text': 'last'}"), TEXT, "last");
  mcp_test_peer_finish (peer);
  mcp_test_peer_assert_quiet (peer);
}

static gint64
get_count (McpTestPeer *peer, const char *which)
{
  JsonNode *reply = mcp_test_peer_call (peer, "count", NULL);
  g_autoptr (JsonNode) counts = mcp_test_json_parse (mcp_test_json_string (reply, TEXT));

  return mcp_test_json_int (counts, which);
}

void
harness_wait_count (McpTestPeer *peer, const char *which, gint64 expected)
{
  MCP_TEST_WAIT_UNTIL (get_count (peer, which) >= expected);
  g_assert_cmpint (get_count (peer, which), ==, expected);
}

char *
harness_echo_line (const char *revision, const char *id, const char *text)
{
  g_autofree char *line = g_strdup_printf (
      "{'jsonrpc':'2.0','id':%s,'method':'tools/call','params':{%s'name':'echo',"
      "'arguments':{'text':'%s'}}}",
      id,
      mcp_test_is_stateless (revision)
          ? "'_meta':{'io.modelcontextprotocol/protocolVersion':'" MCP_TEST_STATELESS "',"
            "'io.modelcontextprotocol/clientCapabilities':{}},"
          : "",
      text);

  return mcp_test_json_requote (line);
}
