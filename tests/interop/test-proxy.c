/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Servers on the official SDKs behind mcp-glib-server. */

#include "config.h"

#include "program-helpers.h"

#define N_CALLS 20

/* Sends the calls, ends the input at once, and counts the results. */
static guint
count_results (McpTestPeer *peer)
{
  gint64 ids[N_CALLS];
  guint count = 0;

  for (guint i = 0; i < N_CALLS; i++)
    ids[i] = mcp_test_peer_send_call (peer, "work", "{'seconds': 1}");
  mcp_test_peer_finish (peer);

  for (guint i = 0; i < N_CALLS; i++)
    {
      JsonNode *reply = mcp_test_peer_take_response (peer, ids[i]);

      count +=
          reply != NULL && mcp_test_json_find (reply, "result.structuredContent.result") != NULL;
    }

  return count;
}

/* The interpreter may take longer to start than a listing waits. */
static McpTestPeer *
serve_when_loaded (const char *revision, const char *dir, const char *capabilities)
{
  McpTestPeer *peer = mcp_test_peer_spawn (revision, SERVER, "--plugin-dir", dir, NULL);

  mcp_test_peer_set_capabilities (peer, capabilities);
  mcp_test_peer_handshake (peer);
  mcp_test_peer_listen (peer, "{'toolsListChanged': true}");
  while (*list_tools (peer) == '\0')
    mcp_test_peer_wait_method (peer, "notifications/tools/list_changed");

  return peer;
}

static void
test_no_reply_is_lost (void)
{
  const char *python = mcp_test_find_tool ("python");
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) direct = NULL;
  g_autoptr (McpTestPeer) proxied = NULL;

  if (python == NULL)
    return;

  direct = mcp_test_peer_spawn (MCP_TEST_HANDSHAKE, python, SCRIPT_DIR "/slow_server.py", NULL);
  mcp_test_peer_handshake (direct);
  g_assert_cmpuint (count_results (direct), <, N_CALLS);

  mcp_test_dir_write_json (dir, "slow.json", "{'command': '%s', 'args': ['%s/slow_server.py']}",
                           python, SCRIPT_DIR);
  proxied = serve_when_loaded (MCP_TEST_HANDSHAKE, dir, "{}");
  g_assert_cmpuint (count_results (proxied), ==, N_CALLS);
}

static void
assert_greets (McpTestPeer *peer)
{
  gint64 id = mcp_test_peer_send_call (peer, "greet", "{}");

  mcp_test_peer_respond (peer, mcp_test_peer_wait_method (peer, "elicitation/create"),
                         "{'action': 'accept', 'content': {'name': 'Ann'}}");
  mcp_assert_json_string (mcp_test_peer_wait_response (peer, id), "result.content[0].text",
                          "Hello, Ann");
}

static void
test_question_and_death (void)
{
  const char *python = mcp_test_find_tool ("python");
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = NULL;

  if (python == NULL)
    return;

  mcp_test_dir_write_json (dir, "py.json", "{'command': '%s', 'args': ['%s/server.py']}", python,
                           SCRIPT_DIR);
  peer = serve_when_loaded (MCP_TEST_HANDSHAKE, dir, "{'elicitation': {}}");

  assert_greets (peer);
  mcp_assert_failure (mcp_test_peer_call (peer, "die", "{}"), "plugin_crashed");
  mcp_assert_json_string (mcp_test_peer_call (peer, "echo", "{'text': 'back'}"),
                          "result.content[0].text", "back");
  mcp_test_peer_finish (peer);
}

#ifdef HAVE_HTTP
static void
assert_serves_url (const char *revision,
                   const char *tool,
                   const char *script,
                   const char *transport)
{
  const char *interpreter = mcp_test_find_tool (tool);
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) upstream = NULL;
  g_autoptr (McpTestPeer) peer = NULL;
  g_autofree char *url = NULL;

  if (interpreter == NULL)
    return;

  /* It prints its URL, which is no message. */
  upstream = mcp_test_peer_spawn (revision, "sh", "-c", "exec \"$@\" >\"$0\"",
                                  mcp_test_dir_write (dir, "url", ""), interpreter, script,
                                  transport, NULL);
  MCP_TEST_WAIT_UNTIL (
      (g_free (url), url = mcp_test_dir_read (dir, "url"), g_str_has_suffix (url, "\n")));

  /* Over HTTP, the TypeScript server can ask only a stateless client. */
  mcp_test_dir_write_json (
      dir, "remote.json", "{'url': '%s', 'settings': {%s}}", g_strchomp (url),
      g_str_equal (tool, "node") ? "'protocol_version': '" MCP_TEST_STATELESS "'" : "");
  peer = serve_when_loaded (revision, dir, "{'elicitation': {}}");
  mcp_assert_json_string (mcp_test_peer_call (peer, "echo", "{'text': 'there'}"),
                          "result.content[0].text", "there");

  if (mcp_test_is_stateless (revision))
    mcp_assert_json_string (mcp_test_peer_call (peer, "greet", "{}"), "result.resultType",
                            "input_required");
  else
    assert_greets (peer);

  mcp_assert_failure (mcp_test_peer_call (peer, "die", "{}"), "upstream_error");
  mcp_test_peer_finish (peer);
}

static void
test_typescript_url (const char *revision)
{
  assert_serves_url (revision, "node", SCRIPT_DIR "/server.mjs", "http");
}

static void
test_python_url (void)
{
  assert_serves_url (MCP_TEST_HANDSHAKE, "python", SCRIPT_DIR "/server.py", "http");
}

static void
test_python_sse (void)
{
  assert_serves_url (MCP_TEST_STATELESS, "python", SCRIPT_DIR "/server.py", "sse");
}
#endif

static void
test_everything (const char *revision)
{
  const char *program = mcp_test_find_tool ("server-everything");
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = NULL;
  JsonNode *reply;

  if (program == NULL)
    return;

  mcp_test_dir_write_json (dir, "host.json", "{'mcpServers': {'all': {'command': '%s'}}}", program);
  peer = serve_when_loaded (revision, dir, "{}");

  mcp_assert_json_contains (mcp_test_peer_call (peer, "get-sum", "{'a': 2, 'b': 3}"),
                            "result.content[0].text", "5");
  mcp_assert_json_string (mcp_test_peer_call (peer, "get-tiny-image", "{}"),
                          "result.content[1].type", "image");

  mcp_test_peer_request (peer, "tools/call",
                         "{'name': 'trigger-long-running-operation', 'arguments': {'duration': 0.1,"
                         "'steps': 2}, '_meta': {'progressToken': 7}}");
  mcp_assert_json (mcp_test_peer_wait_method (peer, "notifications/progress"), "params.progress",
                   "1");

  reply = mcp_test_peer_request (peer, "resources/list", "{}");
  reply = mcp_test_peer_request (peer, "resources/read", "{'uri': '%s'}",
                                 mcp_test_json_string (reply, "result.resources[0].uri"));
  g_assert_cmpuint (mcp_test_json_length (reply, "result.contents"), ==, 1);

  reply = mcp_test_peer_request (peer, "completion/complete",
                                 "{'ref': {'type': 'ref/prompt', 'name': 'completable-prompt'},"
                                 "'argument': {'name': 'department', 'value': 'E'}}");
  mcp_assert_json (reply, "result.completion.values", "['Engineering']");
  mcp_test_peer_finish (peer);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/proxy/python/no-reply-is-lost", test_no_reply_is_lost);
  g_test_add_func ("/proxy/python/question-and-death", test_question_and_death);
  mcp_test_add_eras ("/proxy/server-everything", test_everything);
#ifdef HAVE_HTTP
  mcp_test_add_eras ("/proxy/typescript/url", test_typescript_url);
  g_test_add_func ("/proxy/python/url", test_python_url);
  g_test_add_func ("/proxy/python/sse", test_python_sse);
#endif

  return g_test_run ();
}
