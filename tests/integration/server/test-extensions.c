/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Custom methods and notifications, and requests that are passed on as text. */

#include "harness.h"

/* No reader and writer would give this back as it is. */
#define AWKWARD "{\"z\": 9223372036854775809 ,\"a\":[1.10,1E2,-0],\"s\":\"\\u00e9\\/\"}"

static void
add (McpServer *server, gpointer feature, McpHandler handler, gconstpointer data)
{
  g_assert_true (
      mcp_server_add_feature (server, feature, NULL, handler, (gpointer) data, NULL, NULL));
  g_object_unref (feature);
}

static gboolean
describe (McpRequest *request, gpointer who, GError **error)
{
  g_autofree char *json = NULL;

  if (g_strcmp0 (mcp_request_get_string (request, "not"), who) == 0 &&
      mcp_request_pass_on (request))
    return TRUE;

  json = g_strdup_printf ("{\"who\": \"%s\", \"method\": \"%s\"}", (char *) who,
                          mcp_request_get_method (request));
  mcp_request_send_notification (request, "example/working", "{\n\"on\": 1.0}");
  mcp_request_return_structured_text (request, json);
  return TRUE;
}

static void
test_methods (const char *revision)
{
  g_autoptr (McpServer) server = mcp_server_new ("test", "1");
  g_autoptr (McpTestPeer) peer = NULL;
  JsonNode *reply;

  add (server, mcp_custom_method_new ("example/*"), describe, "first");
  add (server, mcp_custom_method_new ("example/b"), describe, "second");
  add (server, mcp_custom_method_new ("text"), harness_answer, NULL);
  peer = harness_connect_peer (server, revision, NULL);

  mcp_assert_json_includes (mcp_test_peer_request (peer, "example/a", NULL), "result",
                            "{'who': 'first', 'method': 'example/a'}");
  reply = mcp_test_peer_take_method (peer, "example/working");
  mcp_assert_contains (mcp_test_peer_get_source (peer, reply), "{ \"on\": 1.0}");

  mcp_assert_json_string (mcp_test_peer_request (peer, "example/b", "{'not': 'first'}"),
                          "result.who", "second");
  mcp_assert_json_string (mcp_test_peer_request (peer, "example/a", "{'not': 'first'}"),
                          "result.who", "first");
  assert_rpc_error (mcp_test_peer_request (peer, "other", NULL), METHOD_NOT_FOUND);
  mcp_assert_json_contains (mcp_test_peer_request (peer, "text", NULL), "error.message", "object");
  mcp_test_peer_finish (peer);
}

static void
test_deadline (const char *revision)
{
  g_autoptr (McpServer) server = mcp_server_new ("test", "1");
  g_autoptr (GPtrArray) held = g_ptr_array_new_with_free_func (g_object_unref);
  McpCustomMethod *method = mcp_custom_method_new ("example/hang");
  g_autoptr (McpTestPeer) peer = NULL;

  mcp_feature_set_timeout (MCP_FEATURE (method), 0.01);
  add (server, method, harness_hold, held);
  peer = harness_connect_peer (server, revision, NULL);

  mcp_assert_json_includes (mcp_test_peer_request (peer, "example/hang", NULL), "error.data",
                            "{'error': 'timeout', 'retryable': false}");
  mcp_test_peer_finish (peer);
}

static void
on_notification (McpServer *server, McpPeer *peer, const char *method, const char *params)
{
  mcp_peer_send_notification (peer, "example/heard", params);
}

static void
test_declaration_and_notifications (const char *revision)
{
  g_autoptr (McpServer) server = mcp_server_new ("test", "1");
  g_autoptr (JsonNode) settings = mcp_json_parse ("{\"level\": 2}", -1, NULL);
  g_autoptr (GIOStream) stream = NULL;
  g_autoptr (McpTestPeer) peer = mcp_test_peer_new_pair (revision, &stream);

  mcp_server_declare_extension (server, "a/plain", NULL);
  mcp_server_declare_extension (server, "a/tuned", settings);
  g_signal_connect (server, "notification", G_CALLBACK (on_notification), NULL);
  g_object_unref (mcp_server_serve (server, stream));

  mcp_assert_json_includes (mcp_test_peer_handshake (peer), "result.capabilities.extensions",
                            "{'a/plain': {}, 'a/tuned': {'level': 2}}");
  mcp_test_peer_notify (peer, "example/say", "{'n': 1}");
  mcp_assert_json (mcp_test_peer_wait_next (peer), "params.n", "1");
  mcp_test_peer_finish (peer);
}

static gboolean
keep_params (McpRequest *request, gpointer params, GError **error)
{
  g_autofree char *same = mcp_request_dup_params_text (request, NULL, NULL);
  g_autofree char *old = mcp_request_dup_params_text (request, MCP_TEST_HANDSHAKE, NULL);
  g_autofree char *new = mcp_request_dup_params_text (request, MCP_TEST_STATELESS, NULL);

  g_string_printf (params, "%s\n%s\n%s", same, old, new);
  mcp_request_return_json (request, "{\"content\":[],\n\"structuredContent\":" AWKWARD "}",
                           MCP_TEST_HANDSHAKE);
  return TRUE;
}

static void
test_text_is_kept (const char *revision)
{
  g_autoptr (McpServer) server = mcp_server_new ("test", "1");
  g_autoptr (GString) params = g_string_new (NULL);
  McpTool *tool = mcp_tool_new (
      "t", NULL, "{\"required\": [\"absent\"], \"properties\": {\"d\": {\"default\": 1}}}");
  g_autoptr (McpTestPeer) peer = NULL;
  g_autofree char *line = NULL;
  g_auto (GStrv) texts = NULL;

  mcp_feature_set_origin (MCP_FEATURE (tool), MCP_TEST_HANDSHAKE);
  add (server, tool, keep_params, params);
  peer = harness_connect_peer (server, revision, NULL);

  line = g_strdup_printf (
      "{\"jsonrpc\":\"2.0\",\"id\":77,\"method\":\"tools/call\",\"params\":{\"name\":\"other\","
      "\"name\":\"t\",\"arguments\":%s,\"_meta\":{\"mcp-glib/caller\":\"x\",\"n\":1.0%s}}}\n",
      AWKWARD,
      mcp_test_is_stateless (revision)
          ? ",\"io.modelcontextprotocol/protocolVersion\":\"" MCP_TEST_STATELESS "\","
            "\"io.modelcontextprotocol/clientCapabilities\":{}"
          : "");
  mcp_test_peer_send_bytes (peer, line, -1);
  mcp_assert_contains (mcp_test_peer_get_source (peer, mcp_test_peer_wait_response (peer, 77)),
                       "\"structuredContent\":" AWKWARD);

  texts = g_strsplit (params->str, "\n", -1);
  g_assert_cmpstr (texts[1], ==,
                   "{\"name\":\"t\",\"arguments\":" AWKWARD ",\"_meta\":{\"n\":1.0}}");
  mcp_assert_contains (texts[2], "protocolVersion\":\"" MCP_TEST_STATELESS "\"");
  g_assert_cmpstr (texts[0], ==, texts[mcp_test_is_stateless (revision) ? 2 : 1]);
  mcp_test_peer_finish (peer);
}

static gboolean
fail_as_told (McpRequest *request, gpointer error_object, GError **error)
{
  mcp_request_return_json_error (request, error_object, MCP_TEST_HANDSHAKE);
  return TRUE;
}

static void
test_errors_are_kept (const char *revision)
{
  g_autoptr (McpServer) server = mcp_server_new ("test", "1");
  g_autoptr (McpTestPeer) peer = NULL;

  add (server, mcp_tool_new ("t", NULL, NULL), fail_as_told,
       "{\"code\": -32000, \"message\": \"No\", \"data\": [1]}");
  add (server, mcp_custom_method_new ("resources/read"), fail_as_told,
       "{\"code\": -32002, \"message\": \"Not here\"}");
  peer = harness_connect_peer (server, revision, NULL);

  mcp_assert_json (mcp_test_peer_call (peer, "t", "{}"), "error",
                   "{'code': -32000, 'message': 'No', 'data': [1]}");
  mcp_assert_json (mcp_test_peer_request (peer, "resources/read", "{'uri': 'a://unlisted'}"),
                   "error",
                   mcp_test_is_stateless (revision) ? "{'code': -32602, 'message': 'Not here'}"
                                                    : "{'code': -32002, 'message': 'Not here'}");
  mcp_test_peer_finish (peer);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  mcp_test_add_eras ("/extensions/methods", test_methods);
  mcp_test_add_eras ("/extensions/deadline", test_deadline);
  mcp_test_add_eras ("/extensions/declaration-and-notifications",
                     test_declaration_and_notifications);
  mcp_test_add_eras ("/extensions/text-is-kept", test_text_is_kept);
  mcp_test_add_eras ("/extensions/errors-are-kept", test_errors_are_kept);

  return g_test_run ();
}
