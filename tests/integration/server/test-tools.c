/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Listing tools, their arguments, and their results. */

#include "harness.h"

#define STRUCTURED "result.structuredContent"

static JsonNode *
find_tool (JsonNode *listing, const char *name)
{
  JsonArray *tools = json_node_get_array (mcp_test_json_find (listing, "result.tools"));

  for (guint i = 0; i < json_array_get_length (tools); i++)
    if (g_str_equal (mcp_test_json_string (json_array_get_element (tools, i), "name"), name))
      return json_array_get_element (tools, i);

  return NULL;
}

static void
test_listing (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision);
  JsonNode *listing = mcp_test_peer_request (peer, "tools/list", NULL);

  mcp_assert_json (find_tool (listing, "no_arguments"), "inputSchema",
                   "{'type': 'object', 'properties': {}}");
  mcp_assert_json (find_tool (listing, "odd.schema/served unchanged"), "inputSchema",
                   "{'type': 'object', 'anyOf': [{'required': ['a']}, {'required': ['b']}],"
                   " 'properties': {'a': {'$ref': '#/$defs/list'}},"
                   " '$defs': {'list': {'type': 'array'}}}");
  if (strcmp (revision, "2025-03-26") >= 0)
    mcp_assert_json (find_tool (listing, "echo"), "annotations.readOnlyHint", "true");
  if (strcmp (revision, "2025-06-18") >= 0)
    mcp_assert_json (find_tool (listing, "structured"), "outputSchema.required", "['sum']");
  else
    mcp_assert_json_absent (find_tool (listing, "structured"), "outputSchema");
  if (!mcp_test_is_stateless (revision))
    mcp_assert_json_absent (listing, "result.ttlMs");

  harness_end (peer);
}

/* Returns the page after @page, or NULL, and adds the names in @page. */
static JsonNode *
turn_page (McpTestPeer *peer, JsonNode *page, GHashTable *names)
{
  JsonArray *tools = json_node_get_array (mcp_test_json_find (page, "result.tools"));

  g_assert_cmpuint (json_array_get_length (tools), <=, 7);
  for (guint i = 0; i < json_array_get_length (tools); i++)
    g_assert_true (g_hash_table_add (
        names, (char *) mcp_test_json_string (json_array_get_element (tools, i), "name")));

  if (mcp_test_json_find (page, "result.nextCursor") == NULL)
    return NULL;

  return mcp_test_peer_request (peer, "tools/list", "{'cursor': '%s'}",
                                mcp_test_json_string (page, "result.nextCursor"));
}

static void
test_pages (const char *revision)
{
  g_autoptr (McpTestPeer) whole = START (revision);
  g_autoptr (McpTestPeer) peer = START (revision, "page-size=7");
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);
  JsonNode *page = mcp_test_peer_request (peer, "tools/list", NULL);

  /* A tool that goes away between pages does not make the client miss another. */
  mcp_test_peer_call (peer, "remove", "{'name': '%s'}",
                      mcp_test_json_string (page, "result.tools[1].name"));
  while (page != NULL)
    page = turn_page (peer, page, names);
  g_assert_cmpuint (
      g_hash_table_size (names), ==,
      mcp_test_json_length (mcp_test_peer_request (whole, "tools/list", NULL), "result.tools"));

  assert_rpc_error (mcp_test_peer_request (peer, "tools/list", "{'cursor': 'nonsense'}"),
                    INVALID_PARAMS);
  assert_rpc_error (mcp_test_peer_request (peer, "tools/list", "{'cursor': 3}"), INVALID_PARAMS);
  mcp_test_peer_finish (peer);
  harness_end (whole);
}

static void
test_malformed_calls (const char *revision)
{
  static const char *const params[] = {
    "{}",
    "{'name': 3}",
    "{'name': 'unheard_of'}",
    "{'name': 'echo', 'arguments': [1]}",
  };
  g_autoptr (McpTestPeer) peer = START (revision);

  for (gsize i = 0; i < G_N_ELEMENTS (params); i++)
    assert_rpc_error (mcp_test_peer_request (peer, "tools/call", "%s", params[i]), INVALID_PARAMS);
  mcp_assert_json_contains (mcp_test_peer_call (peer, "unheard_of", NULL), "error.message",
                            "unheard_of");

  harness_end (peer);
}

static void
assert_invalid (JsonNode *reply, const char *field)
{
  JsonNode *failure = mcp_assert_failure (reply, "invalid_arguments");

  mcp_assert_json_contains (failure, "message", field);
  mcp_assert_json (failure, "retryable", "false");
}

static void
test_no_arguments (const char *revision)
{
  static const char *const forms[] = { "", ", 'arguments': null", ", 'arguments': {}" };
  g_autoptr (McpTestPeer) peer = START (revision);

  for (gsize i = 0; i < G_N_ELEMENTS (forms); i++)
    {
      assert_invalid (mcp_test_peer_request (peer, "tools/call", "{'name': 'echo'%s}", forms[i]),
                      "text");
      mcp_assert_json (
          mcp_test_peer_request (peer, "tools/call", "{'name': 'reflect'%s}", forms[i]), STRUCTURED,
          "{'count': 10}");
      mcp_assert_json (
          mcp_test_peer_request (peer, "tools/call", "{'name': 'no_arguments'%s}", forms[i]),
          STRUCTURED, "{}");
    }

  harness_end (peer);
}

static void
test_conversion (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision);
  g_autoptr (McpTestPeer) strict = START (revision, "coerce-arguments=0");

  mcp_assert_json (
      mcp_test_peer_call (peer, "reflect",
                          "{'integer': '5', 'boolean': 'true', 'array': '[1]', 'string': '007'}"),
      STRUCTURED, "{'integer': 5, 'boolean': true, 'array': [1], 'string': '007', 'count': 10}");
  assert_invalid (mcp_test_peer_call (peer, "reflect", "{'integer': '5x'}"), "integer");
  assert_invalid (mcp_test_peer_call (peer, "reflect", "{'nested': {'depth': 4}}"), "depth");
  assert_invalid (mcp_test_peer_call (peer, "odd.schema/served unchanged", "{'a': {}}"), "a");
  assert_invalid (mcp_test_peer_call (strict, "reflect", "{'count': '5'}"), "count");

  harness_end (peer);
  harness_end (strict);
}

static void
test_odd_strings (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision);
  g_autofree char *nul = harness_echo_line (revision, "50", "a\\u0000b");
  g_autofree char *twice = harness_echo_line (revision, "51", "first','text':'last");

  mcp_test_peer_send_line (peer, "%s", nul);
  assert_invalid (mcp_test_peer_wait_response (peer, 50), "text");
  mcp_test_peer_send_line (peer, "%s", twice);
  assert_invalid (mcp_test_peer_wait_response (peer, 51), "text is given twice");
  mcp_assert_json_string (mcp_test_peer_call (peer, "bad_utf8", NULL), TEXT, "a\uFFFD\x1f\nb");

  harness_end (peer);
}

static void
test_typed_getters (void)
{
  static const char *const cases[][2] = {
    { "{}", "{'has': 0, 'string': 'none', 'int': -1, 'double': -1, 'boolean': 0}" },
    { "{'value': 'x'}", "{'has': 1, 'string': 'x', 'int': -1, 'double': -1, 'boolean': 0}" },
    { "{'value': 2}", "{'has': 1, 'string': 'none', 'int': 2, 'double': 2, 'boolean': 0}" },
    { "{'value': 2.5}", "{'has': 1, 'string': 'none', 'int': -1, 'double': 2.5, 'boolean': 0}" },
    { "{'value': true}", "{'has': 1, 'string': 'none', 'int': -1, 'double': -1, 'boolean': 1}" },
    { "{'value': [{}]}", "{'has': 1, 'string': 'none', 'int': -1, 'double': -1, 'boolean': 0}" },
  };
  g_autoptr (McpTestPeer) peer = START (MCP_TEST_STATELESS);

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    mcp_assert_json (mcp_test_peer_call (peer, "typed", "%s", cases[i][0]), STRUCTURED,
                     cases[i][1]);

  harness_end (peer);
}

/* The peer checks that an old revision gets no type that it lacks. */
static void
test_content_types (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision);
  JsonNode *content =
      mcp_test_json_find (mcp_test_peer_call (peer, "content", NULL), "result.content");

  mcp_assert_json_includes (content, "",
                            "[{'type': 'text', 'text': 'plain'},"
                            " {'type': 'image', 'data': 'AAEC', 'mimeType': 'image/png'}, {}, {},"
                            " {'type': 'resource', 'resource': {'text': 'inside'}},"
                            " {'type': 'resource', 'resource': {'blob': 'AAEC'}}]");
  if (strcmp (revision, "2025-03-26") >= 0)
    mcp_assert_json_includes (content, "[2]", "{'type': 'audio', 'data': 'AAEC'}");
  if (strcmp (revision, "2025-06-18") >= 0)
    mcp_assert_json_includes (content, "[3]", "{'type': 'resource_link', 'uri': 'test://text'}");
  else
    mcp_assert_json_contains (content, "[3].text", "test://text");

  harness_end (peer);
}

static void
test_structured_output (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision);
  JsonNode *reply = mcp_test_peer_call (peer, "structured", "{'sum': 3}");

  mcp_assert_json_string (reply, TEXT, "{\"sum\":3}");
  if (strcmp (revision, "2025-06-18") >= 0)
    mcp_assert_json (reply, STRUCTURED, "{'sum': 3}");
  else
    mcp_assert_json_absent (reply, STRUCTURED);

  reply = mcp_test_peer_call (peer, "structured", "{'sum': '3'}");
  mcp_assert_json_contains (mcp_assert_failure (reply, "failed"), "message", "sum");
  mcp_assert_json_absent (reply, STRUCTURED);

  harness_end (peer);
}

static void
test_handler_errors (const char *revision)
{
  static const char *const kinds[] = {
    [MCP_ERROR_FAILED] = "failed",
    [MCP_ERROR_TIMEOUT] = "timeout",
    [MCP_ERROR_OVERLOADED] = "overloaded",
    [MCP_ERROR_SHUTDOWN] = "shutdown",
    [MCP_ERROR_INVALID_ARGUMENTS] = "invalid_arguments",
    [MCP_ERROR_DENIED] = "denied",
    [MCP_ERROR_NOT_FOUND] = "not_found",
    [MCP_ERROR_TOO_LARGE] = "too_large",
    [MCP_ERROR_UPSTREAM_ERROR] = "upstream_error",
    [MCP_ERROR_PLUGIN_CRASHED] = "plugin_crashed",
  };
  static const char *const tools[] = { "fail", "fail_blocking" };
  g_autoptr (McpTestPeer) peer = START (revision);

  for (gsize t = 0; t < G_N_ELEMENTS (tools); t++)
    {
      for (gsize code = 0; code < G_N_ELEMENTS (kinds); code++)
        {
          JsonNode *reply = mcp_test_peer_call (peer, tools[t], "{'code': %zu}", code);
          JsonNode *failure = mcp_assert_failure (reply, kinds[code]);

          mcp_assert_json_string (failure, "tool", tools[t]);
          mcp_assert_json_contains (failure, "message", "it broke");
          g_assert_cmpfloat (mcp_test_json_double (failure, "elapsed_seconds"), >=, 0);
          mcp_assert_json (reply, STRUCTURED, mcp_test_json_string (reply, TEXT));
        }

      mcp_assert_failure (mcp_test_peer_call (peer, tools[t], "{'silently': true}"), "failed");
      mcp_assert_failure (mcp_test_peer_call (peer, tools[t], "{'foreign': true, 'code': 1}"),
                          "failed");
      mcp_assert_json (mcp_test_peer_call (peer, tools[t], "{'code': -32602}"), "error",
                       "{'code': -32602, 'message': 'it broke'}");
    }

  /* The specification has retired this range. */
  assert_rpc_error (mcp_test_peer_call (peer, "fail", "{'code': -32001}"), INTERNAL);
  mcp_assert_json_includes (mcp_test_peer_call (peer, "own_error", NULL), "result",
                            "{'isError': true, 'content': [{'text': 'my own words'}]}");

  harness_end (peer);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  mcp_test_add_revisions ("/server/tools/listing", test_listing);
  mcp_test_add_eras ("/server/tools/pages", test_pages);
  mcp_test_add_eras ("/server/tools/malformed-calls", test_malformed_calls);
  mcp_test_add_eras ("/server/tools/no-arguments", test_no_arguments);
  mcp_test_add_eras ("/server/tools/conversion", test_conversion);
  mcp_test_add_eras ("/server/tools/odd-strings", test_odd_strings);
  g_test_add_func ("/server/tools/typed-getters", test_typed_getters);
  mcp_test_add_revisions ("/server/tools/content-types", test_content_types);
  mcp_test_add_revisions ("/server/tools/structured-output", test_structured_output);
  mcp_test_add_eras ("/server/tools/handler-errors", test_handler_errors);

  return g_test_run ();
}
