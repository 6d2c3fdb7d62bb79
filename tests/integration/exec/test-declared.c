/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "mcp-test-module.h"

static const char manifest[] =
    "{'module': 'exec', 'tools': {"
    "  'show': {'description': 'Shows its arguments', 'inputSchema': {'type': 'object',"
    "      'properties': {'text': {'type': 'string'}, 'count': {'type': 'integer', 'default': 10},"
    "        'named': {'type': 'string'}, 'paths': {'type': 'array', 'items': {'type': "
    "'string'}}}},"
    "    'argv': ['./show', '{count}', '{text}', '--named={named}', '{other}', '--', '{paths}']},"
    "  'shout': {'description': 'Capitals', 'argv': ['tr', 'a-z', 'A-Z'], 'stdin': '{text}!',"
    "    'inputSchema': {'type': 'object', 'properties': {'text': {'type': 'string'}}}},"
    "  'where': {'description': 'Its folder', 'argv': ['pwd'], 'cwd': '/usr'},"
    "  'slow': {'description': 'Hangs', 'argv': ['sleep', '300'], 'timeout': 0.2,"
    "    'annotations': {'readOnlyHint': true}}}}";

static McpTestPeer *
serve (const char *dir)
{
  mcp_test_dir_write_script (dir, "show", "#!/bin/sh\nprintf '<%s>' \"$@\"\n");
  return mcp_test_serve_manifest (MCP_TEST_STATELESS, dir, NULL, manifest);
}

static void
assert_prints (McpTestPeer *peer, const char *tool, const char *arguments, const char *expected)
{
  mcp_assert_json_string (mcp_test_peer_call (peer, tool, "%s", arguments), STRUCTURED ("stdout"),
                          expected);
}

static void
test_values_are_single_arguments (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = serve (dir);
  JsonNode *reply;

  assert_prints (peer, "show", "{}", "<10><{other}><-->");
  assert_prints (peer, "show", "{'text': '; rm x', 'count': 2, 'named': '-$(id) {text}'}",
                 "<2><; rm x><--named=-$(id) {text}><{other}><-->");
  assert_prints (peer, "show", "{'text': '', 'paths': ['--output=x', 'a b']}",
                 "<10><><{other}><--><--output=x><a b>");

  reply = mcp_test_peer_call (peer, "show", "{'text': '--output=x'}");
  mcp_assert_json_contains (mcp_assert_failure (reply, "invalid_arguments"), "message", "'text'");
  mcp_test_peer_finish (peer);
}

static void
test_other_keys (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = serve (dir);

  g_assert_cmpuint (
      mcp_test_json_length (mcp_test_peer_request (peer, "tools/list", NULL), "result.tools"), ==,
      4);
  assert_prints (peer, "shout", "{'text': '-hi'}", "-HI!");
  assert_prints (peer, "where", "{}", "/usr\n");
  mcp_assert_json_includes (mcp_assert_failure (mcp_test_peer_call (peer, "slow", "{}"), "timeout"),
                            "", "{'timeout_seconds': 0.2, 'retryable': true}");
  mcp_test_peer_finish (peer);
}

static void
test_unsafe_declarations (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();

  mcp_test_assert_manifest_problem (
      dir,
      "{'module': 'exec', 'tools': {'t': {'description': 'd', 'argv': ['{x}'],"
      " 'inputSchema': {'type': 'object', 'properties': {'x': {'type': 'string'}}}}}}",
      "fixed name");
  mcp_test_assert_manifest_problem (
      dir,
      "{'module': 'exec', 'tools': {'t': {'description': 'd', 'argv': ['sh', '-ec', 'echo {x}'],"
      " 'inputSchema': {'type': 'object', 'properties': {'x': {'type': 'string'}}}}}}",
      "shell script");
  mcp_test_assert_manifest_problem (dir, "{'module': 'exec', 'settings': {'cwd': 'missing'}}",
                                    "not a folder");
}

/* This git says what it was given. */
static void
test_sample (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autofree char *path = g_strconcat ("PATH=", dir, NULL);
  g_autofree char *repository = g_strconcat ("REPOSITORY=", dir, NULL);
  g_autoptr (McpTestPeer) peer = NULL;

  mcp_test_dir_write_script (dir, "git", "#!/bin/sh\necho \"$@\"\n");
  peer = mcp_test_serve_sample ("git.json", MCP_TEST_STRV (path, repository));

  mcp_assert_json_string (mcp_test_peer_call (peer, "git_log", "{'path': '-p'}"),
                          STRUCTURED ("stdout"), "log --oneline -n 10 -- -p\n");
  mcp_assert_json_string (mcp_test_peer_call (peer, "git_show", "{'commit': 'HEAD'}"),
                          STRUCTURED ("stdout"), "show HEAD --\n");
  mcp_test_peer_finish (peer);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/exec/declared/values-are-single-arguments", test_values_are_single_arguments);
  g_test_add_func ("/exec/declared/other-keys", test_other_keys);
  g_test_add_func ("/exec/declared/unsafe", test_unsafe_declarations);
  g_test_add_func ("/exec/declared/sample", test_sample);

  return g_test_run ();
}
