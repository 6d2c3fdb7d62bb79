/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What a server has for one client alone. */

#include "harness.h"

/* Answers with the names of the tools that its client has. */
static gboolean
name_tools (McpRequest *request, gpointer server, GError **error)
{
  g_autoptr (GPtrArray) tools = mcp_server_list_features (server, MCP_TYPE_TOOL, request);
  g_autoptr (GString) names = g_string_new (NULL);

  for (guint i = 0; i < tools->len; i++)
    g_string_append_printf (names, "%s ", mcp_server_get_feature_name (server, tools->pdata[i]));
  mcp_request_return_text (request, names->str);
  return TRUE;
}

static gboolean
offer (McpServer *server, McpPeer *peer, const char *name)
{
  g_autoptr (McpTool) tool = mcp_tool_new (name, NULL, NULL);

  return mcp_server_add_feature (server, MCP_FEATURE (tool), peer, name_tools, server, NULL, NULL);
}

static void
test_own_features (const char *revision)
{
  g_autoptr (McpServer) server = mcp_server_new ("test", "1");
  g_autoptr (McpTestPeer) ann = harness_connect_peer (server, revision, NULL);
  g_autoptr (McpTestPeer) bo = harness_connect_peer (server, revision, NULL);
  g_autoptr (GPtrArray) peers = mcp_server_list_peers (server);

  g_assert_cmpuint (peers->len, ==, 2);
  g_assert_true (offer (server, NULL, "common"));
  g_assert_true (offer (server, peers->pdata[0], "both"));
  g_assert_true (offer (server, peers->pdata[1], "both"));
  g_assert_false (offer (server, peers->pdata[1], "common"));
  g_assert_false (offer (server, NULL, "both"));
  g_assert_null (mcp_server_lookup_tool (server, "both"));

  mcp_test_peer_listen (ann, "{'toolsListChanged': true}");
  mcp_test_peer_listen (bo, "{'toolsListChanged': true}");
  mcp_test_peer_ping (bo);
  while (mcp_test_peer_take_method (bo, "notifications/tools/list_changed") != NULL)
    ;

  g_assert_true (offer (server, peers->pdata[0], "secret"));
  mcp_test_peer_wait_method (ann, "notifications/tools/list_changed");
  mcp_assert_json_string (mcp_test_peer_call (ann, "both", "{}"), TEXT, "common both secret ");
  mcp_assert_json_string (mcp_test_peer_call (bo, "both", "{}"), TEXT, "common both ");
  assert_rpc_error (mcp_test_peer_call (bo, "secret", "{}"), INVALID_PARAMS);
  g_assert_cmpuint (
      mcp_test_json_length (mcp_test_peer_request (bo, "tools/list", NULL), "result.tools"), ==, 2);
  g_assert_null (mcp_test_peer_take_method (bo, "notifications/tools/list_changed"));

  mcp_test_peer_finish (ann);
  g_assert_true (offer (server, NULL, "secret"));
  mcp_assert_json_string (mcp_test_peer_call (bo, "both", "{}"), TEXT, "common both secret ");
  mcp_test_peer_finish (bo);
}

static void
hold_everything (McpServer *server, McpPeer *peer, McpPeer **out_peer)
{
  mcp_peer_hold (peer, MCP_PEER_HOLD_INTRODUCTION);
  mcp_peer_hold (peer, MCP_PEER_HOLD_FEATURES);
  *out_peer = peer;
}

static void
test_holds (void)
{
  g_autoptr (McpServer) server = mcp_server_new ("test", "1");
  g_autoptr (JsonNode) capabilities =
      mcp_json_parse ("{\"tools\": {\"listChanged\": false}, \"experimental\": {}}", -1, NULL);
  g_autoptr (GIOStream) stream = NULL;
  g_autoptr (McpTestPeer) client = mcp_test_peer_new_pair (MCP_TEST_STATELESS, &stream);
  McpPeer *peer = NULL;
  gint64 discovery, call;

  g_object_set (server, "instructions", "Ours.", NULL);
  g_signal_connect (server, "peer-added", G_CALLBACK (hold_everything), &peer);
  g_object_unref (mcp_server_serve (server, stream));

  discovery = mcp_test_peer_send_request (client, "server/discover", NULL);
  call = mcp_test_peer_send_call (client, "late", "{}");
  MCP_TEST_WAIT_UNTIL (peer != NULL);

  mcp_peer_remove_introduction (peer, mcp_peer_add_introduction (peer, "a", "Gone.", NULL));
  mcp_peer_add_introduction (peer, "b", "Theirs.", capabilities);
  mcp_peer_release (peer, MCP_PEER_HOLD_INTRODUCTION);
  mcp_assert_json_includes (
      mcp_test_peer_wait_response (client, discovery), "result",
      "{'instructions': 'Ours.\\n\\n# b\\n\\nTheirs.', 'cacheScope': 'private',"
      "'capabilities': {'tools': {'listChanged': true}, 'experimental': {}}}");

  offer (server, peer, "late");
  mcp_assert_json_string (mcp_test_peer_wait_response (client, call), TEXT, "late ");
  mcp_test_peer_finish (client);
}

static void
note_response (GObject *peer, GAsyncResult *result, gpointer trace)
{
  g_autofree char *error_object = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *text =
      mcp_peer_send_request_finish (MCP_PEER (peer), result, &error_object, &error);

  g_string_append_printf (trace, "%s\n", text ?: error_object ?: error->message);
}

static void
ask_thrice (McpServer *server, McpPeer *peer, gpointer trace)
{
  for (guint i = 0; i < 3; i++)
    mcp_peer_send_request_async (peer, "roots/list", NULL, NULL, note_response, trace);
}

static void
test_requests (void)
{
  g_autoptr (McpServer) server = mcp_server_new ("test", "1");
  g_autoptr (GString) trace = g_string_new (NULL);
  g_autoptr (GIOStream) stream = NULL;
  g_autoptr (McpTestPeer) client = mcp_test_peer_new_pair (MCP_TEST_HANDSHAKE, &stream);

  g_signal_connect (server, "peer-added", G_CALLBACK (ask_thrice), trace);
  g_object_unref (mcp_server_serve (server, stream));

  mcp_test_peer_request (client, "initialize",
                         "{'protocolVersion': '%s', 'capabilities': {'roots': {}},"
                         "'clientInfo': {'name': 't', 'version': '1'}}",
                         MCP_TEST_HANDSHAKE);
  mcp_test_peer_assert_quiet (client);
  mcp_test_peer_notify (client, "notifications/initialized", NULL);

  mcp_test_peer_respond (client, mcp_test_peer_wait_method (client, "roots/list"), "{'roots':[]}");
  mcp_test_peer_respond_error (client, mcp_test_peer_wait_method (client, "roots/list"), 7, "No");
  mcp_test_peer_finish (client);

  MCP_TEST_WAIT_UNTIL (strstr (trace->str, "The session ended") != NULL);
  g_assert_true (g_str_has_prefix (trace->str, "{\"roots\":[]}\n{\"code\":"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  mcp_test_add_eras ("/peers/own-features", test_own_features);
  g_test_add_func ("/peers/holds", test_holds);
  g_test_add_func ("/peers/requests", test_requests);

  return g_test_run ();
}
