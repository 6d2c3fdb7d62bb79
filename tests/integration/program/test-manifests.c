/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <glib/gstdio.h>
#include <sys/stat.h>

#include "program-helpers.h"

typedef struct
{
  const char *name;
  const char *manifest;
  const char *problem; /* what follows the path */
} Fault;

static const Fault faults[] = {
  { "syntax", "{\n  'module': 'fixture'\n  'timeout': 5\n}", ":3:3: " },
  { "empty", "", ":1:1: " },
  { "not-an-object", "\n[]", ":2:1: A manifest must be a JSON object" },
  { "nothing-named", "{}", ":1:1: One of “module”" },
  { "two-kinds", "{'module': 'fixture',\n'url': 'x'}", ":2:8: “module” and “url” exclude" },
  { "stray-args", "{'module': 'fixture',\n'args': []}", ":2:9: “args” goes with “command”" },
  { "misspelt", "{\n  'modlue': 'fixture'}", ":2:3: Unknown key “modlue”; did you mean “module”?" },
  { "camel-case", "{'maxConcurrency': 2}",
    ":1:2: Unknown key “maxConcurrency”; did you mean “max_c" },
  { "far-off", "{'zzz': 2}", ":1:2: Unknown key “zzz”; the keys here are " },
  { "wrong-type", "{'module': 'fixture',\n'timeout': 'soon'}", ":2:12: " },
  { "negative", "{'module': 'fixture',\n'max_concurrency': 0}", ":2:20: " },
  { "nul", "{'module': 'fix\\u0000ture'}", ":1:1: “module” holds the character U+0000" },
  { "no-module", "{'module':\n'diagnostic'}",
    ":2:1: There is no module “diagnostic”; did you mean “diagnostics”?" },
  { "setting-key", "{'module': 'fixture', 'settings': {\n'max_row': 1}}",
    ":2:1: Unknown key “max_row”; did you mean “max_rows”?" },
  { "nested-key", "{'module': 'fixture', 'settings': {'limits': {\n'reed': 1}}}",
    ":2:1: Unknown key “reed”; did you mean “read”?" },
  { "setting-type", "{'module': 'fixture', 'settings': {\n'max_rows': 'x'}}", ":2:13: " },
  { "no-settings", "{'module': 'diagnostics', 'settings': {\n'a': 1}}", ":2:1: Unknown key “a”" },
  { "unset", "{'module': 'fixture', 'settings': {\n'label': '${MCP_UNSET}'}}",
    ":2:10: The variable MCP_UNSET is not set" },
  { "open-reference", "{'module': 'fixture', 'settings': {\n'label': '${A'}}",
    ":2:10: “${” needs" },
  { "module-says", "{'module': 'fixture', 'settings': {\n'load': 'fail'}}", ":2:9: Told to fail" },
  { "tool-key", "{'module': 'fixture', 'tools': {'t': {\n'replay': ''}}}",
    ":2:1: Unknown key “replay”; did you mean “reply”?" },
  { "common-tool-key", "{'module': 'fixture', 'tools': {'t': {\n'input_schema': {}}}}",
    ":2:1: Unknown key “input_schema”; did you mean “inputSchema”?" },
  { "hint", "{'module': 'fixture', 'tools': {'t': {'annotations': {\n'readonly': true}}}}",
    ":2:1: Unknown key “readonly”; did you mean “readOnlyHint”?" },
  { "tool-incomplete", "{'module': 'fixture', 'tools': {\n't': {}}}", ":2:6: " },
  { "tool-schema",
    "{'module': 'fixture', 'tools': {\n't': {'reply': '', 'inputSchema': "
    "{'type': 'object', 'properties': {'a': {'$ref': '#/nowhere'}}}}}}",
    ":2:6: " },
  { "tool-unset", "{'module': 'fixture', 'tools': {'t': {\n'reply': '${MCP_UNSET}'}}}",
    ":2:10: The variable MCP_UNSET" },
  { "no-secret", "{'module': 'fixture', 'settings': {\n'label': '${file:absent}'}}",
    ":2:10: There is no file " },
  { "too-many-digits", "{'module': 'fixture', 'settings':\n{'max_rows': 9223372036854775809}}",
    ":2:1: " },
  { "latin-1", "{'module': 'fixture',\n'description': 'caf\xe9'}",
    ":2: This line is not text in UTF-8" },
  { "no-tools", "{'module': 'diagnostics', 'tools': {\n't': {}}}",
    ":2:6: The module “diagnostics” takes no declared tools" },
};

static void
test_fault (gconstpointer data)
{
  const Fault *fault = data;
  g_autoptr (McpTestDir) dir = plugin_dir_new ();
  const char *path = mcp_test_dir_write_json (dir, "bad.json", "%s", fault->manifest);
  g_autofree char *expected = g_strconcat (path, fault->problem, NULL);
  g_autofree char *report = NULL;

  mcp_test_dir_write_json (dir, "good.json",
                           "{'module': 'diagnostics', 'prefix': 'good_', 'include': ['echo']}");
  report = check_dir (dir, 1);

  mcp_assert_contains (report, expected);
  mcp_assert_contains (report, "good_echo");
  mcp_assert_contains (report, "Tools: 1, warnings: 0, problems: 1");
}

static void
test_relaxed_syntax (void)
{
  const char *text = "\xef\xbb\xbf// why\r\n{ /* what */ \"module\": \"diagnostics\",\r\n"
                     "\"include\": [\"echo\",], \"timeout\": null, }\r\n";
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autofree char *report = NULL;
  g_autofree char *wide = NULL;
  gsize length;

  mcp_test_dir_write (dir, "a.json", text);
  report = check_dir (dir, 0);
  mcp_assert_contains (report, "Tools: 1,");

  mcp_test_dir_write (dir, "a.json", "// why\r{ \"module\": \"diagnostics\" }\r");
  g_free (check_dir (dir, 0));

  wide = g_convert (text, -1, "UTF-16LE", "UTF-8", NULL, &length, NULL);
  g_assert_true (g_file_set_contents (mcp_test_dir_path (dir, "a.json"), wide, length, NULL));
  g_free (report);
  report = check_dir (dir, 0);
  mcp_assert_contains (report, "Tools: 1,");
}

static void
test_expansion (void)
{
  g_autoptr (McpTestDir) dir = plugin_dir_new ();
  g_autoptr (McpTestPeer) peer = NULL;
  JsonNode *reply;

  mcp_test_dir_write_json (
      dir, "a.json",
      "{'module': 'fixture', 'settings': {'max_rows': '${ROWS}', 'paths': ["
      "'~', '~/x', 'a~', '~b', '${WORD}!', '${EMPTY:-d}', '${EMPTY}', '$WORD',"
      "'${MCP_UNSET:-${WORD}/y}', '${MCP_UNSET:-~/z}', '$${WORD}', '${TRICK}']}}");
  peer = mcp_test_peer_spawn_full (
      MCP_TEST_STATELESS,
      &(McpTestSpawn){ .argv = MCP_TEST_STRV (SERVER, "--plugin-dir", dir),
                       .env = MCP_TEST_STRV ("HOME=/home/me", "ROWS=7", "WORD=w",
                                             "EMPTY=", "TRICK=\"${WORD}") });

  reply = mcp_test_peer_call (peer, "settings", "{}");
  mcp_assert_json (reply, "result.structuredContent.settings",
                   "{'label': 'plain', 'load': 'now', 'max_rows': 7, 'paths': ['/home/me',"
                   "'/home/me/x', 'a~', '~b', 'w!', 'd', '', '$WORD', 'w/y', '/home/me/z',"
                   "'${WORD}', \"\\\"${WORD}\"]}");
  mcp_assert_json_string (reply, "result.structuredContent.resolved",
                          mcp_test_dir_path (dir, "file"));
  mcp_test_peer_finish (peer);
}

static void
test_secret_stays_out_of_errors (void)
{
  g_autoptr (McpTestDir) dir = plugin_dir_new ();
  g_autofree char *report = NULL;

  mcp_test_dir_write_json (dir, "a.json",
                           "{'module': 'fixture', 'settings': {'max_rows': '${S}'}}");
  mcp_test_dir_write_json (dir, "b.json", "{'module': 'fixture', 'settings': {'load': 'x${S}'}}");
  g_assert_cmpint (mcp_test_run (MCP_TEST_STRV (SERVER, "--check", "--plugin-dir", dir),
                                 MCP_TEST_STRV ("S=hunter2"), NULL, &report, NULL),
                   ==, 1);

  mcp_assert_contains (report, "problems: 2");
  g_assert_null (strstr (report, "hunter2"));
}

static void
test_declared_tools (const char *revision)
{
  g_autoptr (McpTestDir) dir = plugin_dir_new ();
  g_autoptr (McpTestPeer) peer = NULL;
  JsonNode *reply;

  mcp_test_dir_write_json (
      dir, "a.json",
      "{'module': 'fixture', 'include': ['hello', 'slow'], 'tools': {"
      "'hello': {'description': 'Greets', 'annotations': {'readOnlyHint': true},"
      "  'idempotency': true, 'reply': 'Hello, {who}', 'inputSchema': {'type': 'object',"
      "  'properties': {'who': {'type': 'string', 'default': 'you'}}}},"
      "'slow': {'reply': 'never', 'timeout': 0.05}}}");
  peer = serve_dir (revision, dir);

  reply = mcp_test_peer_request (peer, "tools/list", "{}");
  mcp_assert_json_includes (reply, "result.tools[0]",
                            "{'name': 'hello', 'description': 'Greets', 'annotations':"
                            "{'readOnlyHint': true}, 'inputSchema': {'properties':"
                            "{'idempotency_key': {'type': 'string'}}}}");
  mcp_assert_json_absent (reply, "result.tools[0].reply");
  mcp_assert_json_absent (reply, "result.tools[1].timeout");
  mcp_assert_json (reply, "result.tools[1].inputSchema", "{'type': 'object', 'properties': {}}");

  g_assert_cmpstr (call_text (peer, "hello"), ==, "Hello, you");
  mcp_assert_json (mcp_assert_failure (mcp_test_peer_call (peer, "slow", "{}"), "timeout"),
                   "timeout_seconds", "0.05");
  mcp_test_peer_finish (peer);
}

static void
test_prefix_and_filters (void)
{
  g_autoptr (McpTestDir) dir = plugin_dir_new ();
  g_autoptr (McpTestPeer) peer = NULL;

  mcp_test_dir_write_json (dir, "a.json",
                           "{'module': 'fixture', 'prefix': 'a_', 'include': ['s*', 'a_label'],"
                           "'exclude': ['sp?n', 'stick']}");
  mcp_test_dir_write_json (dir, "b.json", "{'module': 'diagnostics', 'exclude': ['s*']}");
  mcp_test_dir_write_json (dir, "c.json", "{'module': 'missing', 'enabled': false}");
  peer = serve_dir (MCP_TEST_HANDSHAKE, dir);

  g_assert_cmpstr (list_tools (peer), ==, "a_label a_settings echo");
  g_assert_cmpstr (call_text (peer, "a_label"), ==, "plain");
  mcp_assert_json (mcp_test_peer_call (peer, "a_spin", "{}"), "error.code", "-32602");
  mcp_assert_json_string (mcp_test_peer_request (peer, "prompts/list", "{}"),
                          "result.prompts[0].name", "a_greet");
  mcp_test_peer_finish (peer);
  g_assert_null (strstr (mcp_test_peer_get_stderr (peer), "missing"));
}

static void
test_bulkheads (void)
{
  g_autoptr (McpTestDir) dir = plugin_dir_new ();
  g_autoptr (McpTestPeer) peer = NULL;
  gint64 first, second;

  mcp_test_dir_write_json (dir, "a.json",
                           "{'module': 'fixture', 'prefix': 'a_', 'max_concurrency': 1}");
  mcp_test_dir_write_json (dir, "b.json", "{'module': 'fixture', 'prefix': 'b_'}");
  mcp_test_dir_write_json (dir, "c.json", "{'module': 'diagnostics', 'timeout': 0.05}");
  peer = serve_dir (MCP_TEST_HANDSHAKE, dir);

  first = mcp_test_peer_send_call (peer, "a_hold", "{}");
  second = mcp_test_peer_send_call (peer, "a_hold", "{}");
  g_assert_cmpstr (call_text (peer, "b_release"), ==, "1");
  mcp_test_peer_wait_response (peer, first);
  mcp_test_peer_wait_stderr (peer, "holding 1");
  mcp_test_peer_wait_stderr (peer, "holding 1");
  g_assert_cmpstr (call_text (peer, "b_release"), ==, "1");
  mcp_test_peer_wait_response (peer, second);

  mcp_assert_failure (mcp_test_peer_call (peer, "sleep", "{'ms': 60000}"), "timeout");
  mcp_test_peer_finish (peer);
}

static void
test_module_without_manifest (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autofree char *alone = NULL;
  g_autofree char *named = NULL;

  copy_module (FIXTURE_MODULE, dir, "libmine.so");
  mcp_test_dir_write_json (dir, "api.json", "{'openapi': '3.1.0', 'servers': []}");
  mcp_test_dir_write (dir, ".#a.json", "an editor's lock");
  mcp_test_dir_write (dir, "a.json~", "an editor's backup");
  alone = check_dir (dir, 0);
  mcp_assert_contains (alone, "\n  label ");

  mcp_test_dir_write_json (dir, "other.json", "{'module': 'mine', 'include': ['hold']}");
  named = check_dir (dir, 0);
  mcp_assert_contains (named, "Tools: 1,");
}

static void
test_faulty_modules (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autofree char *report = NULL;

  copy_module (BUILD_DIR "/other-abi.so", dir, "a.so");
  copy_module (BUILD_DIR "/no-entry-point.so", dir, "b.so");
  copy_module (BUILD_DIR "/unresolved.so", dir, "c.so");
  mcp_test_dir_write (dir, "d.so", "not a library");
  g_assert_cmpint (mkfifo (mcp_test_dir_path (dir, "e.json"), 0600), ==, 0);
  mcp_test_dir_write_json (dir, "f.json", "{'module': 'diagnostics', 'include': ['echo']}");
  report = check_dir (dir, 1);

  mcp_assert_contains (report, "a.so was built for module ABI 999");
  mcp_assert_contains (report, "b.so lacks the symbol mcp_module_query");
  mcp_assert_contains (report, "function_that_nobody_defines");
  mcp_assert_contains (report, "“d” is not loaded");
  mcp_assert_contains (report, "e.json is not a regular file");
  mcp_assert_contains (report, "Tools: 1, warnings: 0, problems: 5");
}

static void
assert_refused (const char *dir, const char *path, int mode)
{
  g_autofree char *expected = g_strconcat (path, " is world-writable", NULL);
  g_autofree char *report = NULL;

  g_assert_cmpint (g_chmod (path, mode), ==, 0);
  report = check_dir (dir, 1);
  mcp_assert_contains (report, expected);
  mcp_assert_contains (report, "Tools: 0,");
  g_assert_cmpint (g_chmod (path, mode & 0755), ==, 0);
}

static void
test_world_writable (void)
{
  g_autoptr (McpTestDir) dir = plugin_dir_new ();
  g_autoptr (McpTestDir) elsewhere = mcp_test_dir_new ();
  const char *target = mcp_test_dir_write_json (elsewhere, "a.json", "{'module': 'fixture'}");

  g_assert_cmpint (symlink (target, mcp_test_dir_path (dir, "a.json")), ==, 0);
  g_free (check_dir (dir, 0));

  assert_refused (dir, dir, 0777);
  assert_refused (dir, dir, 01777);
  assert_refused (dir, elsewhere, 0777);
  assert_refused (dir, mcp_test_dir_path (dir, "a.json"), 0666);
  assert_refused (dir, mcp_test_dir_path (dir, "fixture.so"), 0666);
}

static void
test_private_paths (gconstpointer isolate)
{
  static const char *const expected[] = {
    "a.json",
    "fixture.so",
    "libfixture.so",
    "later",
    "elsewhere/b.json",
    "state",
    "key",
    "config/mcp-glib/plugins",
    "xdg-state/mcp-glib",
  };
  g_autoptr (McpTestDir) dir = plugin_dir_new ();
  g_autofree char *config = g_strconcat ("XDG_CONFIG_HOME=", dir, "/config", NULL);
  g_autofree char *state = g_strconcat ("XDG_STATE_HOME=", dir, "/xdg-state", NULL);
  g_autoptr (McpTestPeer) peer = NULL;
  g_auto (GStrv) paths = NULL;

  mcp_test_dir_write_json (dir, "a.json", "{'module': 'fixture', 'isolate': %s}",
                           (const char *) isolate);
  mcp_test_dir_write_json (dir, "elsewhere/b.json", "{'module': 'diagnostics'}");
  mcp_test_dir_write (dir, "later/notes.txt", "");
  g_assert_no_errno (symlink ("../elsewhere/b.json", mcp_test_dir_path (dir, "later/b.json")));
  mcp_test_dir_write (dir, "key", "0123456789abcdef0123456789abcdef");
  peer = mcp_test_peer_spawn_full (
      MCP_TEST_STATELESS,
      &(McpTestSpawn){ .argv = MCP_TEST_STRV (SERVER, "--plugin", mcp_test_dir_path (dir, "a.json"),
                                              "--plugin-dir", mcp_test_dir_path (dir, "later"),
                                              "--state-dir", mcp_test_dir_path (dir, "state"),
                                              "--signing-key-file", mcp_test_dir_path (dir, "key")),
                       .env = MCP_TEST_STRV (config, state) });

  paths = g_strsplit (mcp_test_json_string (mcp_test_peer_call (peer, "settings", "{}"),
                                            "result.structuredContent.private"),
                      "\n", -1);
  for (gsize i = 0; i < G_N_ELEMENTS (expected); i++)
    if (!g_strv_contains ((const char *const *) paths, mcp_test_dir_path (dir, expected[i])))
      g_test_fail_printf ("%s is not private", expected[i]);
  g_assert_false (g_strv_contains ((const char *const *) paths, dir));
  mcp_test_peer_finish (peer);
}

static void
test_shipped_name_is_not_shadowed (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autofree char *ambiguous = NULL;
  g_autofree char *by_path = NULL;

  copy_module (FIXTURE_MODULE, dir, "diagnostics.so");
  mcp_test_dir_write_json (dir, "a.json", "{'module': 'diagnostics'}");
  ambiguous = check_dir (dir, 1);
  mcp_assert_contains (ambiguous, "is both a shipped module and");
  mcp_assert_contains (ambiguous, "Tools: 0,");

  mcp_test_dir_write_json (dir, "a.json", "{'module': './diagnostics.so'}");
  by_path = check_dir (dir, 0);
  mcp_assert_contains (by_path, "\n  label ");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (faults); i++)
    {
      g_autofree char *path = g_strconcat ("/manifests/fault/", faults[i].name, NULL);

      g_test_add_data_func (path, &faults[i], test_fault);
    }

  g_test_add_func ("/manifests/relaxed-syntax", test_relaxed_syntax);
  g_test_add_func ("/manifests/expansion", test_expansion);
  g_test_add_func ("/manifests/secret-stays-out-of-errors", test_secret_stays_out_of_errors);
  mcp_test_add_eras ("/manifests/declared-tools", test_declared_tools);
  g_test_add_func ("/manifests/prefix-and-filters", test_prefix_and_filters);
  g_test_add_func ("/manifests/bulkheads", test_bulkheads);
  g_test_add_func ("/manifests/module-without-manifest", test_module_without_manifest);
  g_test_add_func ("/manifests/faulty-modules-are-skipped", test_faulty_modules);
  g_test_add_data_func ("/manifests/private-paths/in-process", "false", test_private_paths);
  g_test_add_data_func ("/manifests/private-paths/isolated", "true", test_private_paths);
  g_test_add_func ("/manifests/shipped-name-is-not-shadowed", test_shipped_name_is_not_shadowed);
  g_test_add_func ("/manifests/world-writable-is-skipped", test_world_writable);

  return g_test_run ();
}
