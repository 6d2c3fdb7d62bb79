/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "fixture.h"

#define SUBSCRIPTION "'_meta': {'io.modelcontextprotocol/subscriptionId': %" G_GINT64_FORMAT "}"
#define TOOL(name) "{'name': '" name "', 'inputSchema': {'type': 'object'}}"

static JsonNode *
start_listing (Fixture *f, McpListKind kind, const char *method, GAsyncResult **result)
{
  mcp_client_list_async (f->client, kind, NULL, NULL, mcp_test_store_result, result);
  return mcp_test_peer_wait_method (f->server, method);
}

static void
assert_names (Fixture *f, GAsyncResult **result, const char *expected)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) items =
      mcp_client_list_finish (f->client, mcp_test_wait_result (result), &error);
  g_autoptr (GString) names = g_string_new (NULL);

  g_assert_no_error (error);
  for (guint i = 0; i < items->len; i++)
    g_string_append (names, mcp_feature_get_name (items->pdata[i]));
  g_assert_cmpstr (names->str, ==, expected);
  g_clear_object (result);
}

static void
test_pages (const char *revision)
{
  g_autoptr (Fixture) f = fixture_new_open (revision);
  g_autoptr (GAsyncResult) result = NULL;
  JsonNode *request = start_listing (f, MCP_LIST_KIND_TOOLS, "tools/list", &result);

  fixture_reply (f, request, "'tools': [" TOOL ("a") ", 7], 'nextCursor': ''");
  request = mcp_test_peer_wait_method (f->server, "tools/list");
  mcp_assert_json_string (request, "params.cursor", "");
  fixture_reply (f, request,
                 "'tools': [{'name': 'b', 'inputSchema': {'type': 'object', '$ref': "
                 "'#/nowhere'}}], 'nextCursor': 'x'");
  fixture_reply (f, mcp_test_peer_wait_method (f->server, "tools/list"),
                 "'tools': [" TOOL ("c") "]");
  assert_names (f, &result, "abc");
}

static void
test_pages_that_repeat (void)
{
  g_autoptr (Fixture) f = fixture_new_open (MCP_TEST_HANDSHAKE);
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;
  const char *page = "'tools': [" TOOL ("a") "], 'nextCursor': ''";

  fixture_reply (f, start_listing (f, MCP_LIST_KIND_TOOLS, "tools/list", &result), page);
  fixture_reply (f, mcp_test_peer_wait_method (f->server, "tools/list"), page);
  assert_names (f, &result, "a");

  page = "'tools': [], 'nextCursor': 'again'";
  fixture_reply (f, start_listing (f, MCP_LIST_KIND_TOOLS, "tools/list", &result), page);
  fixture_reply (f, mcp_test_peer_wait_method (f->server, "tools/list"), page);
  g_assert_null (mcp_client_list_finish (f->client, mcp_test_wait_result (&result), &error));
  g_assert_error (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_INVALID_REPLY);
}

static void
list_work (Fixture *f, const char *output_schema)
{
  g_autofree char *page = g_strdup_printf (
      "'tools': [{'name': 'work', 'inputSchema': {'type': 'object'}, 'outputSchema': %s}]",
      output_schema);
  GAsyncResult *result = NULL;

  fixture_reply (f, start_listing (f, MCP_LIST_KIND_TOOLS, "tools/list", &result), page);
  assert_names (f, &result, "work");
}

/* @problem is NULL for a result that is passed on. */
static void
assert_outcome (Fixture *f, const char *members, const char *problem)
{
  g_autofree char *reply =
      g_strconcat ("'content': [{'type': 'text', 'text': 'ran'}]", members, NULL);
  g_autoptr (McpCall) call = mcp_call_new ();
  g_autoptr (GAsyncResult) result = NULL;

  fixture_reply (f, fixture_call (f, call, NULL, &result), reply);
  if (problem == NULL)
    {
      fixture_assert_text (f, &result, "ran");
      return;
    }

  mcp_assert_contains (
      fixture_assert_error (f, &result, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_INVALID_REPLY), problem);
  mcp_assert_json_string (mcp_call_get_error_data (call), "content[0].text", "ran");
}

static void
test_output_schema (const char *revision)
{
  g_autoptr (Fixture) f = fixture_new_open (revision);

  list_work (f, "{'type': 'object', 'required': ['count']}");
  assert_outcome (f, ", 'structuredContent': {'count': 1}", NULL);
  assert_outcome (f, ", 'structuredContent': {}", "count");
  assert_outcome (f, "", "no structured content");
  assert_outcome (f, ", 'isError': true", NULL);

  g_object_set (f->client, "validate-results", FALSE, NULL);
  assert_outcome (f, "", NULL);
  g_object_set (f->client, "validate-results", TRUE, NULL);

  mcp_test_peer_notify (f->server, "notifications/tools/list_changed", "{}");
  assert_outcome (f, "", NULL);

  /* In Python, é is a letter. */
  list_work (f, "{'type': 'object', 'properties': {'name': {'pattern': '^\\\\w+$'}}}");
  assert_outcome (f, ", 'structuredContent': {'name': 'José'}", NULL);
  assert_outcome (f, ", 'structuredContent': {'name': 'a b'}", "name");

  list_work (f, "{'type': 'object', '$ref': '#/nowhere'}");
  assert_outcome (f, "", NULL);
}

static void
test_other_lists (const char *revision)
{
  g_autoptr (Fixture) f = fixture_new_open (revision);
  g_autoptr (GAsyncResult) result = NULL;

  fixture_reply (f, start_listing (f, MCP_LIST_KIND_RESOURCES, "resources/list", &result),
                 "'resources': [{'name': 'r', 'uri': 'x://r'}]");
  assert_names (f, &result, "r");
  fixture_reply (f, start_listing (f, MCP_LIST_KIND_TEMPLATES, "resources/templates/list", &result),
                 "'resourceTemplates': [{'name': 't', 'uriTemplate': 'x://{t}'}]");
  assert_names (f, &result, "t");
  mcp_test_peer_respond_error (
      f->server, start_listing (f, MCP_LIST_KIND_PROMPTS, "prompts/list", &result), -32601, "No");
  assert_names (f, &result, "");
}

static void
test_read_prompt_complete_request (const char *revision)
{
  g_autoptr (Fixture) f = fixture_new_open (revision);
  g_autoptr (JsonNode) arguments = mcp_test_json_parse ("{'a': 'b'}");
  GAsyncResult *results[4] = { NULL };
  g_autoptr (McpResult) resource = NULL;
  g_autoptr (McpResult) prompt = NULL;
  g_autoptr (JsonNode) raw = NULL;
  g_auto (GStrv) values = NULL;
  JsonNode *request;

  mcp_client_read_resource_async (f->client, "x://r", NULL, NULL, mcp_test_store_result,
                                  &results[0]);
  request = mcp_test_peer_wait_method (f->server, "resources/read");
  mcp_assert_json_string (request, "params.uri", "x://r");
  fixture_reply (f, request, "'contents': [{'uri': 'x://r', 'text': 'hi'}]");
  resource = mcp_client_read_resource_finish (f->client, mcp_test_wait_result (&results[0]), NULL);
  g_assert_cmpuint (mcp_result_get_contents (resource)->len, ==, 1);

  mcp_client_get_prompt_async (f->client, "p", arguments, NULL, NULL, mcp_test_store_result,
                               &results[1]);
  request = mcp_test_peer_wait_method (f->server, "prompts/get");
  mcp_assert_json_includes (request, "params", "{'name': 'p', 'arguments': {'a': 'b'}}");
  fixture_reply (f, request, "'description': 'd', 'messages': []");
  prompt = mcp_client_get_prompt_finish (f->client, mcp_test_wait_result (&results[1]), NULL);
  g_assert_cmpstr (mcp_result_get_description (prompt), ==, "d");

  mcp_client_complete_async (f->client, MCP_LIST_KIND_TEMPLATES, "x://{t}", "t", "p", arguments,
                             NULL, NULL, mcp_test_store_result, &results[2]);
  request = mcp_test_peer_wait_method (f->server, "completion/complete");
  mcp_assert_json (request, "params.ref", "{'type': 'ref/resource', 'uri': 'x://{t}'}");
  mcp_assert_json (request, "params.context", "{'arguments': {'a': 'b'}}");
  fixture_reply (f, request, "'completion': {'values': ['pa', 'pb']}");
  values = mcp_client_complete_finish (f->client, mcp_test_wait_result (&results[2]), NULL);
  g_assert_cmpstrv (values, MCP_TEST_STRV ("pa", "pb"));

  mcp_client_request_async (f->client, "x/y", arguments, NULL, NULL, mcp_test_store_result,
                            &results[3]);
  request = mcp_test_peer_wait_method (f->server, "x/y");
  mcp_assert_json_string (request, "params.a", "b");
  fixture_reply (f, request, "'z': 1");
  raw = mcp_client_request_finish (f->client, mcp_test_wait_result (&results[3]), NULL);
  mcp_assert_json (raw, "z", "1");

  mcp_client_send_notification (f->client, "x/z", arguments);
  mcp_assert_json (mcp_test_peer_wait_method (f->server, "x/z"), "params", "{'a': 'b'}");

  for (gsize i = 0; i < G_N_ELEMENTS (results); i++)
    g_object_unref (results[i]);
}

static void
record_kind (McpClient *client, McpListKind kind, GString *log)
{
  g_string_append_printf (log, "%d", kind);
}

static void
record_text (McpClient *client, const char *text, GString *log)
{
  g_string_append (log, text);
}

static JsonNode *
acknowledge (Fixture *f, const char *agreed)
{
  JsonNode *request = mcp_test_peer_wait_method (f->server, "subscriptions/listen");

  mcp_test_peer_notify (f->server, "notifications/subscriptions/acknowledged",
                        "{" SUBSCRIPTION ", 'notifications': %s}",
                        mcp_test_json_int (request, "id"), agreed);
  return request;
}

static void
test_list_changes (const char *revision)
{
  g_autoptr (Fixture) f = fixture_new (revision);
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GString) log = g_string_new (NULL);
  JsonNode *listen = NULL;

  g_signal_connect (f->client, "list-changed", G_CALLBACK (record_kind), log);
  mcp_client_open_async (f->client, NULL, NULL, mcp_test_store_result, &result);
  fixture_greet (f, "{'tools': {'listChanged': true}}");
  if (f->stateless)
    listen = acknowledge (f, "{'toolsListChanged': true}");
  mcp_test_wait_result (&result);

  mcp_test_peer_notify (f->server, "notifications/prompts/list_changed", NULL);
  MCP_TEST_WAIT_UNTIL (g_str_equal (log->str, "3"));
  if (listen == NULL)
    return;

  /* A stream that ends is opened again, and what was missed is assumed to have happened. */
  mcp_assert_json (listen, "params.notifications.toolsListChanged", "true");
  fixture_reply (f, listen, "");
  acknowledge (f, "{'toolsListChanged': true}");
  MCP_TEST_WAIT_UNTIL (g_str_equal (log->str, "30"));
}

static void
test_subscribe (const char *revision)
{
  g_autoptr (Fixture) f = fixture_new_open (revision);
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GString) log = g_string_new (NULL);
  JsonNode *listen = NULL;

  g_signal_connect (f->client, "resource-updated", G_CALLBACK (record_text), log);
  mcp_client_subscribe_async (f->client, "x://r", NULL, NULL, mcp_test_store_result, &result);
  if (f->stateless)
    listen = acknowledge (f, "{'resourceSubscriptions': ['x://r']}");
  else
    fixture_reply (f, mcp_test_peer_wait_method (f->server, "resources/subscribe"), "");
  g_assert_true (mcp_client_subscribe_finish (f->client, mcp_test_wait_result (&result), NULL));

  mcp_test_peer_notify (f->server, "notifications/resources/updated", "{'uri': 'x://r'}");
  MCP_TEST_WAIT_UNTIL (g_str_equal (log->str, "x://r"));

  mcp_client_unsubscribe (f->client, "x://r");
  if (f->stateless)
    fixture_assert_cancelled (f, listen);
  else
    mcp_assert_json_string (mcp_test_peer_wait_method (f->server, "resources/unsubscribe"),
                            "params.uri", "x://r");
}

static void
test_subscription_declined (void)
{
  g_autoptr (Fixture) f = fixture_new_open (MCP_TEST_STATELESS);
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;

  mcp_client_subscribe_async (f->client, "x://r", NULL, NULL, mcp_test_store_result, &result);
  fixture_assert_cancelled (f, acknowledge (f, "{}"));
  g_assert_false (mcp_client_subscribe_finish (f->client, mcp_test_wait_result (&result), &error));
  g_assert_error (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_UNSUPPORTED);
}

static void
record_log (GObject *source, McpLogLevel level, const char *logger, JsonNode *data, GString *log)
{
  g_string_append_printf (log, "%s %d %s %s;", G_OBJECT_TYPE_NAME (source), level, logger,
                          json_node_get_string (data));
}

static void
test_logging (const char *revision)
{
  g_autoptr (Fixture) f = fixture_new (revision);
  g_autoptr (McpCall) call = mcp_call_new ();
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GString) log = g_string_new (NULL);
  JsonNode *request;

  mcp_call_set_log_level (call, MCP_LOG_LEVEL_INFO);
  g_signal_connect (call, "log-message", G_CALLBACK (record_log), log);
  g_signal_connect (f->client, "log-message", G_CALLBACK (record_log), log);
  mcp_client_call_tool_async (f->client, "work", NULL, call, NULL, mcp_test_store_result, &result);
  fixture_greet (f, "{'logging': {}}");

  if (!f->stateless)
    {
      request = mcp_test_peer_wait_method (f->server, "logging/setLevel");
      mcp_assert_json_string (request, "params.level", "info");
      fixture_reply (f, request, "");
    }
  request = mcp_test_peer_wait_method (f->server, "tools/call");
  if (f->stateless)
    mcp_assert_json_string (request, "params._meta[io.modelcontextprotocol/logLevel]", "info");

  mcp_test_peer_notify (f->server, "notifications/message",
                        "{'level': 'warning', 'logger': 'db', 'data': 'slow'}");
  fixture_reply_text (f, request, "done");
  fixture_assert_text (f, &result, "done");
  g_assert_cmpstr (log->str, ==, "McpCall 3 db slow;McpClient 3 db slow;");
}

static void
test_server_requests (void)
{
  g_autoptr (Fixture) f = fixture_new_open (MCP_TEST_HANDSHAKE);

  mcp_assert_json (mcp_test_peer_request (f->server, "ping", NULL), "result", "{}");
  mcp_assert_json (mcp_test_peer_request (f->server, "x/y", NULL), "error.code", "-32601");
  mcp_assert_json (mcp_test_peer_request (f->server, "roots/list", NULL), "error.code", "-32601");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  mcp_test_add_eras ("/client/features/pages", test_pages);
  g_test_add_func ("/client/features/pages-that-repeat", test_pages_that_repeat);
  mcp_test_add_eras ("/client/features/output-schema", test_output_schema);
  mcp_test_add_eras ("/client/features/other-lists", test_other_lists);
  mcp_test_add_eras ("/client/features/read-prompt-complete-request",
                     test_read_prompt_complete_request);
  mcp_test_add_eras ("/client/features/list-changes", test_list_changes);
  mcp_test_add_eras ("/client/features/subscribe", test_subscribe);
  g_test_add_func ("/client/features/subscription-declined", test_subscription_declined);
  mcp_test_add_eras ("/client/features/logging", test_logging);
  g_test_add_func ("/client/features/server-requests", test_server_requests);

  return g_test_run ();
}
