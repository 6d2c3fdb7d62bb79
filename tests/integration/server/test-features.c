/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Resources, prompts, completion and logging. */

#include "harness.h"

#define LOG "notifications/message"

static JsonNode *
read_resource (McpTestPeer *peer, const char *uri)
{
  return mcp_test_peer_request (peer, "resources/read", "{'uri': '%s'}", uri);
}

static void
test_resource_lists (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision);
  JsonNode *listing = mcp_test_peer_request (peer, "resources/list", NULL);
  JsonNode *first = mcp_test_json_find (listing, "result.resources[0]");

  g_assert_cmpuint (mcp_test_json_length (listing, "result.resources"), ==, 5);
  mcp_assert_json_includes (first, "", "{'uri': 'test://text', 'mimeType': 'text/plain'}");
  g_assert_cmpint (mcp_test_json_find (first, "title") != NULL, ==,
                   strcmp (revision, "2025-06-18") >= 0);
  g_assert_cmpint (mcp_test_json_find (first, "icons") != NULL, ==,
                   strcmp (revision, "2025-11-25") >= 0);
  mcp_assert_json_includes (mcp_test_peer_request (peer, "resources/templates/list", NULL),
                            "result.resourceTemplates", "[{'uriTemplate': 'test://users/{name}'}]");

  harness_end (peer);
}

static void
test_reading (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision);

  mcp_assert_json (read_resource (peer, "test://text"), "result.contents",
                   "[{'uri': 'test://text', 'mimeType': 'text/plain', 'text': 'test://text'}]");
  mcp_assert_json (read_resource (peer, "test://blob"), "result.contents",
                   "[{'uri': 'test://blob', 'mimeType': 'image/png', 'blob': 'AAEC'}]");
  mcp_assert_json_includes (read_resource (peer, "test://users/a%20b"), "result.contents",
                            "[{'uri': 'test://users/a%20b', 'text': 'a b'}]");
  /* A resource comes before a template that matches it. */
  mcp_assert_json_string (read_resource (peer, "test://users/root"), "result.contents[0].text",
                          "test://users/root");

  harness_end (peer);
}

static void
test_read_errors (const char *revision)
{
  static const char *const missing[] = { "test://none", "test://users/nobody", "test://users/a/b" };
  g_autoptr (McpTestPeer) peer = START (revision);
  JsonNode *reply;

  for (gsize i = 0; i < G_N_ELEMENTS (missing); i++)
    {
      reply = read_resource (peer, missing[i]);
      mcp_assert_json (reply, "error.code", mcp_test_is_stateless (revision) ? "-32602" : "-32002");
      mcp_assert_json_string (reply, "error.data.uri", missing[i]);
    }

  reply = read_resource (peer, "test://users/broken");
  assert_rpc_error (reply, INTERNAL);
  mcp_assert_json_contains (reply, "error.message", "cannot read broken");

  reply = read_resource (peer, "test://slow");
  assert_rpc_error (reply, INTERNAL);
  mcp_assert_json_includes (reply, "error.data", "{'error': 'timeout', 'timeout_seconds': 0.05}");

  assert_rpc_error (mcp_test_peer_request (peer, "resources/read", "{}"), INVALID_PARAMS);

  harness_end (peer);
}

static void
test_cache_hints (void)
{
  g_autoptr (McpTestPeer) peer = START (MCP_TEST_STATELESS, "cache-ttl=2.5");
  g_autoptr (McpTestPeer) old = START (MCP_TEST_HANDSHAKE, "cache-ttl=2.5");

  mcp_assert_json (mcp_test_peer_request (peer, "tools/list", NULL), "result.ttlMs", "2500");
  mcp_assert_json_includes (read_resource (peer, "test://blob"), "result",
                            "{'ttlMs': 90000, 'cacheScope': 'public'}");
  mcp_assert_json_string (read_resource (peer, "test://text"), "result.cacheScope", "private");
  mcp_assert_json_absent (read_resource (old, "test://blob"), "result.ttlMs");

  harness_end (peer);
  harness_end (old);
}

static void
test_prompts (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision);

  mcp_assert_json_includes (
      mcp_test_peer_request (peer, "prompts/list", NULL), "result.prompts[0]",
      "{'name': 'greet', 'arguments': [{'name': 'name', 'required': true}, {'name': 'style'}]}");
  mcp_assert_json (mcp_test_peer_request (peer, "prompts/get",
                                          "{'name': 'greet', 'arguments': {'name': 'Ada'}}"),
                   "result.messages",
                   "[{'role': 'user', 'content': {'type': 'text', 'text': 'Greet Ada'}},"
                   " {'role': 'assistant', 'content': {'type': 'text', 'text': 'Hello'}}]");
  mcp_assert_json (mcp_test_peer_request (peer, "prompts/get", "{'name': 'plain'}"),
                   "result.messages",
                   "[{'role': 'user', 'content': {'type': 'text', 'text': 'plain'}}]");

  harness_end (peer);
}

static void
test_prompt_errors (const char *revision)
{
  static const char *const params[] = {
    "{}",
    "{'name': 'none'}",
    "{'name': 'greet'}",
    "{'name': 'greet', 'arguments': {'name': 3}}",
    "{'name': 'greet', 'arguments': []}",
  };
  g_autoptr (McpTestPeer) peer = START (revision);

  for (gsize i = 0; i < G_N_ELEMENTS (params); i++)
    assert_rpc_error (mcp_test_peer_request (peer, "prompts/get", "%s", params[i]), INVALID_PARAMS);
  assert_rpc_error (mcp_test_peer_request (peer, "prompts/get", "{'name': 'slow'}"), INTERNAL);

  harness_end (peer);
}

static JsonNode *
complete (McpTestPeer *peer, const char *ref, const char *typed)
{
  return mcp_test_peer_request (peer, "completion/complete",
                                "{'ref': {%s}, 'argument': {'name': 'name', 'value': '%s'},"
                                " 'context': {'arguments': {'style': 'warm'}}}",
                                ref, typed);
}

static void
test_completion (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision);
  JsonNode *reply;

  mcp_assert_json (complete (peer, "'type': 'ref/prompt', 'name': 'greet'", "A"),
                   "result.completion.values", "['name', 'A', 'warm']");
  mcp_assert_json (complete (peer, "'type': 'ref/prompt', 'name': 'plain'", "A"),
                   "result.completion.values", "[]");

  reply = complete (peer, "'type': 'ref/resource', 'uri': 'test://users/{name}'", "");
  g_assert_cmpuint (mcp_test_json_length (reply, "result.completion.values"), ==, 100);
  mcp_assert_json_includes (reply, "result.completion", "{'total': 150, 'hasMore': true}");

  assert_rpc_error (complete (peer, "'type': 'ref/prompt', 'name': 'none'", "A"), INVALID_PARAMS);
  assert_rpc_error (complete (peer, "'type': 'ref/other'", "A"), INVALID_PARAMS);
  assert_rpc_error (mcp_test_peer_request (peer, "completion/complete",
                                           "{'ref': {'type': 'ref/prompt', 'name': 'greet'}}"),
                    INVALID_PARAMS);

  harness_end (peer);
}

static void
assert_logs_from_alert (McpTestPeer *peer)
{
  mcp_assert_json (mcp_test_peer_take_method (peer, LOG), "params",
                   "{'level': 'alert', 'logger': 'fixture', 'data': {'level': 6}}");
  mcp_assert_json_string (mcp_test_peer_take_method (peer, LOG), "params.level", "emergency");
  mcp_test_peer_assert_quiet (peer);
}

static void
test_log_level_of_session (void)
{
  g_autoptr (McpTestPeer) peer = START (MCP_TEST_HANDSHAKE);

  mcp_assert_json (mcp_test_peer_request (peer, "logging/setLevel", "{'level': 'alert'}"), "result",
                   "{}");
  assert_rpc_error (mcp_test_peer_request (peer, "logging/setLevel", "{'level': 'none'}"),
                    INVALID_PARAMS);
  mcp_test_peer_call (peer, "log", NULL);
  assert_logs_from_alert (peer);

  harness_end (peer);
}

static void
test_log_level_of_request (void)
{
  g_autoptr (McpTestPeer) peer = START (MCP_TEST_STATELESS);

#define CALL_AT(level) "{'name': 'log', '_meta': {'io.modelcontextprotocol/logLevel': '" level "'}}"
  mcp_test_peer_request (peer, "tools/call", CALL_AT ("alert"));
  assert_logs_from_alert (peer);
  assert_rpc_error (mcp_test_peer_request (peer, "tools/call", CALL_AT ("loud")), INVALID_PARAMS);

  /* Nothing carries over to a request that does not ask. */
  mcp_test_peer_call (peer, "log", NULL);

  harness_end (peer);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  mcp_test_add_revisions ("/server/resources/lists", test_resource_lists);
  mcp_test_add_revisions ("/server/resources/reading", test_reading);
  mcp_test_add_eras ("/server/resources/errors", test_read_errors);
  g_test_add_func ("/server/resources/cache-hints", test_cache_hints);
  mcp_test_add_revisions ("/server/prompts/list-and-get", test_prompts);
  mcp_test_add_eras ("/server/prompts/errors", test_prompt_errors);
  mcp_test_add_eras ("/server/completion", test_completion);
  g_test_add_func ("/server/logging/level-of-session", test_log_level_of_session);
  g_test_add_func ("/server/logging/level-of-request", test_log_level_of_request);

  return g_test_run ();
}
