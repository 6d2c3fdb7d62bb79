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

McpTestPeer *
harness_connect_peer (McpServer *server, const char *revision, McpSession **out_session)
{
  g_autoptr (GIOStream) stream = NULL;
  McpTestPeer *peer = mcp_test_peer_new_pair (revision, &stream);
  g_autoptr (McpSession) session = mcp_server_serve (server, stream);

  mcp_test_peer_handshake (peer);
  if (out_session != NULL)
    *out_session = g_steal_pointer (&session);

  return peer;
}

gboolean
harness_answer (McpRequest *request, gpointer user_data, GError **error)
{
  mcp_request_return_text (request, "here");

  return TRUE;
}

gboolean
harness_hold (McpRequest *request, gpointer held, GError **error)
{
  g_ptr_array_add (held, g_object_ref (request));

  return TRUE;
}

void
harness_add_tool (McpServer *server, const char *name, McpHandler handler, gpointer data)
{
  g_autoptr (McpTool) tool = mcp_tool_new (name, "For the tests", NULL);

  g_assert_true (mcp_server_add_tool (server, tool, handler, data, NULL, NULL));
}

JsonNode *
harness_accept_all (McpTestPeer *peer, const char *members, GString *asked)
{
  static const char yes[] = "{'action': 'accept', 'content': {}}";

  mcp_test_peer_send_request (peer, "tools/call", "{%s}", members);
  for (;;)
    {
      JsonNode *message = mcp_test_peer_wait_next (peer);
      JsonNode *questions = mcp_test_json_find (message, "result.inputRequests");
      JsonNode *question = message;
      const char *key = NULL;
      JsonObjectIter iter;

      if (questions == NULL && mcp_test_json_find (message, "method") == NULL)
        return message;

      if (questions != NULL)
        {
          json_object_iter_init (&iter, json_node_get_object (questions));
          g_assert_true (json_object_iter_next (&iter, &key, &question));
          mcp_test_peer_send_request (
              peer, "tools/call", "{%s, 'inputResponses': {'%s': %s}, 'requestState': '%s'}",
              members, key, yes, mcp_test_json_string (message, "result.requestState"));
        }
      else
        {
          mcp_test_peer_respond (peer, message, "%s", yes);
        }
      g_string_append_printf (asked, "%s\n", mcp_test_json_string (question, "params.message"));
    }
}
