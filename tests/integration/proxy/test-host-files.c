/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A host's own configuration file as a manifest. */

#include "program-helpers.h"

#define DIAGNOSTICS "'command': '" SERVER "', 'args': ['--plugin', 'diagnostics']"

static McpTestPeer *
serve_file (const char *path)
{
  McpTestPeer *peer = mcp_test_peer_spawn (MCP_TEST_HANDSHAKE, SERVER, "--plugin", path, NULL);

  mcp_test_peer_handshake (peer);
  return peer;
}

static void
test_several_servers (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = serve_file (mcp_test_dir_write_json (
      dir, "claude.json",
      "{'theme': 'dark', 'exclude': ['server_stats'], 'mcpServers': {"
      "'my one': {'type': 'stdio', 'timeout': 0.001, 'autoApprove': [], 'env': null, " DIAGNOSTICS
      "},"
      "'two': {'excludeTools': ['sleep'], " DIAGNOSTICS "},"
      "'off': {'disabled': true, 'command': '${MCP_UNSET}'},"
      "'unset': {\n'command': '${MCP_UNSET}'},"
      "'empty': {}}}"));
  g_auto (GStrv) tools = g_strsplit (list_tools (peer), " ", -1);

  g_assert_cmpuint (g_strv_length (tools), ==, 3);
  g_assert_true (g_strv_contains ((const char *const *) tools, "two_echo"));
  mcp_assert_json_string (mcp_test_peer_call (peer, "my_one_sleep", "{'ms': 20}"),
                          "result.content[0].text", "Slept 20 ms");

  mcp_test_peer_finish (peer);
  mcp_test_peer_wait_stderr (peer, "claude.json:2:12: The variable MCP_UNSET");
  mcp_test_peer_wait_stderr (peer, "“empty” needs a “command” or a “url”");
  g_assert_null (strstr (mcp_test_peer_get_stderr (peer), "“off”"));
}

static void
test_editor_variables (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = serve_file (
      mcp_test_dir_write_json (dir, ".vscode/mcp.json",
                               "{'inputs': [], 'servers': {'only': {'command': '" OLD_SERVER
                               "', 'cwd': '${workspaceFolder}',"
                               "'env': {'WORD': '${env:PATH}'}}}}"));
  JsonNode *reply = mcp_test_peer_call (peer, "info", "{}");

  mcp_assert_json_string (reply, "result.structuredContent.value.cwd", dir);
  mcp_assert_json_string (reply, "result.structuredContent.value.word", g_getenv ("PATH"));
  mcp_test_peer_finish (peer);
}

static void
test_own_entry_is_skipped (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = serve_file (mcp_test_dir_write_json (
      dir, "host.json",
      "{'include': ['echo'], 'mcpServers': {"
      "'plain': {'command': '" SERVER "', 'args': ['--plugin', 'host.json']},"
      "'hidden': {'command': 'sh', 'args': ['-c', 'exec " SERVER " --plugin host.json']},"
      "'other': {" DIAGNOSTICS "}}}"));

  g_assert_cmpstr (list_tools (peer), ==, "other_echo");
  mcp_test_peer_wait_stderr (peer, "“plain” is skipped");
  mcp_test_peer_finish (peer);
}

static const char *
write_two_servers (const char *dir, const char *word)
{
  return mcp_test_dir_write_json (dir, "host.json",
                                  "{'include': ['info'], 'mcpServers': {"
                                  "'a': {'command': '" OLD_SERVER "'},"
                                  "'b': {'command': '" OLD_SERVER "', 'env': {'WORD': '%s'}}}}",
                                  word);
}

static GPid
get_pid (McpTestPeer *peer, const char *tool)
{
  return mcp_test_json_int (mcp_test_peer_call (peer, tool, "{}"),
                            "result.structuredContent.value.pid");
}

static void
test_edit_restarts_only_what_changed (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = serve_file (write_two_servers (dir, "old"));
  GPid a = get_pid (peer, "a_info");
  GPid b = get_pid (peer, "b_info");

  write_two_servers (dir, "new");
  mcp_test_assert_process_ends (b);

  mcp_assert_json_string (mcp_test_peer_call (peer, "b_info", "{}"),
                          "result.structuredContent.value.word", "new");
  g_assert_cmpint (get_pid (peer, "a_info"), ==, a);
  mcp_test_peer_finish (peer);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/host-files/several-servers", test_several_servers);
  g_test_add_func ("/host-files/editor-variables", test_editor_variables);
  g_test_add_func ("/host-files/own-entry-is-skipped", test_own_entry_is_skipped);
  g_test_add_func ("/host-files/edit-restarts-only-what-changed",
                   test_edit_restarts_only_what_changed);

  return g_test_run ();
}
