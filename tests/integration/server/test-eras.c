/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How a client opens, and what each era has. */

#include "harness.h"

#define VERSION "io.modelcontextprotocol/protocolVersion"
#define CAPABILITIES "io.modelcontextprotocol/clientCapabilities"
#define INITIALIZE \
  "{'protocolVersion': '%s', 'capabilities': {}, 'clientInfo': {'name': 't', 'version': '1'}}"

static void
test_opening (const char *revision)
{
  g_autoptr (McpTestPeer) peer = mcp_test_peer_spawn (revision, FIXTURE_SERVER, NULL);
  JsonNode *result = mcp_test_json_find (mcp_test_peer_handshake (peer), "result");
  gboolean stateless = mcp_test_is_stateless (revision);

  mcp_assert_json_string (result, stateless ? "supportedVersions[0]" : "protocolVersion", revision);
  mcp_assert_json_includes (result,
                            stateless ? "_meta[io.modelcontextprotocol/serverInfo]" : "serverInfo",
                            "{'name': 'fixture', 'version': '1.2.3'}");
  mcp_assert_json_includes (
      result, "capabilities",
      "{'tools': {'listChanged': true}, 'prompts': {'listChanged': true},"
      " 'resources': {'listChanged': true, 'subscribe': true}, 'logging': {}}");
  if (!g_str_equal (revision, "2024-11-05"))
    mcp_assert_json (result, "capabilities.completions", "{}");

  harness_end (peer);
}

static void
test_unknown_handshake_version (void)
{
  static const char *const versions[] = { "1999-01-01", MCP_TEST_STATELESS };

  for (gsize i = 0; i < G_N_ELEMENTS (versions); i++)
    {
      g_autoptr (McpTestPeer) peer = mcp_test_peer_spawn (MCP_TEST_HANDSHAKE, FIXTURE_SERVER, NULL);

      mcp_assert_json_string (mcp_test_peer_request (peer, "initialize", INITIALIZE, versions[i]),
                              "result.protocolVersion", MCP_TEST_HANDSHAKE);
      harness_end (peer);
    }
}

static void
test_before_initialize (void)
{
  g_autoptr (McpTestPeer) peer = mcp_test_peer_spawn (MCP_TEST_HANDSHAKE, FIXTURE_SERVER, NULL);

  mcp_assert_json (mcp_test_peer_request (peer, "ping", NULL), "result", "{}");
  assert_rpc_error (mcp_test_peer_request (peer, "initialize", "{}"), INVALID_PARAMS);
  mcp_test_peer_handshake (peer);

  harness_end (peer);
}

static void
test_stateless_needs_no_opening (void)
{
  g_autoptr (McpTestPeer) peer = mcp_test_peer_spawn (MCP_TEST_STATELESS, FIXTURE_SERVER, NULL);
  JsonNode *reply = mcp_test_peer_call (peer, "echo", "{'text': 'hi'}");

  mcp_assert_json_string (reply, "result.resultType", "complete");
  mcp_assert_json_string (reply, "result._meta[io.modelcontextprotocol/serverInfo].name",
                          "fixture");

  harness_end (peer);
}

static void
test_bad_meta (void)
{
  static const char *const params[] = {
    "{}",
    "{'_meta': {}}",
    "{'_meta': 3}",
    "{'_meta': {'" VERSION "': '" MCP_TEST_STATELESS "'}}",
    "{'_meta': {'" CAPABILITIES "': {}}}",
    "{'_meta': {'" VERSION "': 5, '" CAPABILITIES "': {}}}",
    "{'_meta': {'" VERSION "': '" MCP_TEST_STATELESS "', '" CAPABILITIES "': []}}",
  };
  g_autoptr (McpTestPeer) peer = START (MCP_TEST_STATELESS);
  JsonNode *reply;

  for (gsize i = 0; i < G_N_ELEMENTS (params); i++)
    {
      mcp_test_peer_send_line (peer, "{'jsonrpc':'2.0','id':50,'method':'tools/list','params':%s}",
                               params[i]);
      assert_rpc_error (mcp_test_peer_wait_response (peer, 50), INVALID_PARAMS);
    }

  reply = mcp_test_peer_request (peer, "tools/list", "{'_meta': {'" VERSION "': '1900-01-01'}}");
  mcp_test_assert_definition (MCP_TEST_STATELESS, "UnsupportedProtocolVersionError", reply);
  mcp_assert_json_string (reply, "error.data.requested", "1900-01-01");
  mcp_assert_json_string (reply, "error.data.supported[0]", MCP_TEST_STATELESS);

  harness_end (peer);
}

static void
test_methods_of_the_other_era (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision);
  const char *const *methods = mcp_test_is_stateless (revision)
                                   ? MCP_TEST_STRV ("unheard/of", "ping", "logging/setLevel",
                                                    "resources/subscribe", "resources/unsubscribe")
                                   : MCP_TEST_STRV ("unheard/of", "subscriptions/listen");

  for (gsize i = 0; methods[i] != NULL; i++)
    assert_rpc_error (mcp_test_peer_request (peer, methods[i], NULL), METHOD_NOT_FOUND);

  harness_end (peer);
}

static void
test_both_eras_on_one_stream (void)
{
  g_autoptr (McpTestPeer) peer = START ("2025-06-18");
  g_autofree char *line = harness_echo_line (MCP_TEST_STATELESS, "50", "new");

  mcp_test_peer_send_line (peer, "%s", line);
  mcp_assert_json_string (mcp_test_peer_wait_response (peer, 50), "result.resultType", "complete");
  mcp_assert_json (mcp_test_peer_call (peer, "echo", "{'text': 'old'}"), "result",
                   "{'content': [{'type': 'text', 'text': 'old'}]}");

  harness_end (peer);
}

static void
test_handler_sees_the_same (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START_ABLE (revision, "{'roots': {}}");
  JsonNode *reply = mcp_test_peer_request (
      peer, "tools/call", "{'name': 'describe', '_meta': {'example.com/trace': 7}}");
  double time_left = mcp_test_json_double (reply, "result.structuredContent.time_left");

  mcp_assert_json_includes (reply, "result.structuredContent",
                            "{'name': 'describe', 'meta': {'example.com/trace': 7},"
                            " 'capabilities': {'roots': {}}}");
  g_assert_cmpfloat (time_left, <=, 45);
  g_assert_cmpfloat (time_left, >, 45 - MCP_TEST_HUNG_SECONDS);

  harness_end (peer);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  mcp_test_add_revisions ("/server/eras/opening", test_opening);
  g_test_add_func ("/server/eras/unknown-handshake-version", test_unknown_handshake_version);
  g_test_add_func ("/server/eras/before-initialize", test_before_initialize);
  g_test_add_func ("/server/eras/stateless-needs-no-opening", test_stateless_needs_no_opening);
  g_test_add_func ("/server/eras/bad-meta", test_bad_meta);
  mcp_test_add_eras ("/server/eras/methods-of-the-other-era", test_methods_of_the_other_era);
  g_test_add_func ("/server/eras/both-on-one-stream", test_both_eras_on_one_stream);
  mcp_test_add_eras ("/server/eras/handler-sees-the-same", test_handler_sees_the_same);

  return g_test_run ();
}
