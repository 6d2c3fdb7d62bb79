/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <glib/gstdio.h>

#include "program-helpers.h"

static const char *
write_version (const char *dir, const char *name, const char *label, const char *load)
{
  return mcp_test_dir_write_json (dir, name,
                                  "{'module': 'fixture', 'include': ['label', 'hold', 'release'],"
                                  "'settings': {'label': '%s', 'load': '%s'}}",
                                  label, load);
}

static void
test_add_change_remove (const char *revision)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = serve_dir (revision, dir);
  const char *path;

  g_assert_cmpstr (list_tools (peer), ==, "");

  path = mcp_test_dir_write_json (dir, "a.json", "{'module': 'diagnostics', 'include': ['echo']}");
  wait_for_tools (peer, "echo");

  mcp_test_dir_write_json (dir, "a.json", "{'module': 'diagnostics', 'include': ['sleep']}");
  wait_for_tools (peer, "sleep");

  g_assert_cmpint (g_rename (path, mcp_test_dir_path (dir, "a.json.off")), ==, 0);
  wait_for_tools (peer, "");
  mcp_test_peer_finish (peer);
}

static void
test_pending_call_finishes (const char *revision)
{
  g_autoptr (McpTestDir) dir = plugin_dir_new ();
  g_autoptr (McpTestPeer) peer = NULL;
  gint64 id;

  write_version (dir, "a.json", "old", "now");
  peer = serve_dir (revision, dir);
  id = mcp_test_peer_send_call (peer, "hold", "{}");
  mcp_test_peer_wait_stderr (peer, "holding 1");

  write_version (dir, "a.json", "new", "later");
  mcp_test_peer_wait_method (peer, "notifications/tools/list_changed");
  g_assert_cmpstr (call_text (peer, "label"), ==, "new");
  g_assert_null (strstr (mcp_test_peer_get_stderr (peer), "unloaded old"));

  call_text (peer, "release");
  mcp_assert_json_string (mcp_test_peer_wait_response (peer, id), "result.content[0].text", "old");
  mcp_test_peer_wait_stderr (peer, "unloaded old");

  mcp_test_peer_finish (peer);
  mcp_test_peer_wait_stderr (peer, "unloaded new");
}

static void
test_broken_edit (void)
{
  static const char *const edits[] = {
    "{'module': ",
    "{'module': 'fixture', 'timeuot': 1}",
    "{'module': 'fixture', 'settings': {'load': 'fail'}}",
    "{'module': 'missing'}",
  };
  g_autoptr (McpTestDir) dir = plugin_dir_new ();
  g_autoptr (McpTestPeer) peer = NULL;

  write_version (dir, "a.json", "old", "now");
  peer = serve_dir (MCP_TEST_HANDSHAKE, dir);

  for (gsize i = 0; i < G_N_ELEMENTS (edits); i++)
    {
      mcp_test_dir_write_json (dir, "a.json", "%s", edits[i]);
      mcp_test_peer_wait_stderr (peer, "“a” keeps its previous version");
      g_assert_cmpstr (call_text (peer, "label"), ==, "old");
      mcp_test_peer_assert_quiet (peer);
    }

  write_version (dir, "a.json", "new", "now");
  mcp_test_peer_wait_method (peer, "notifications/tools/list_changed");
  g_assert_cmpstr (call_text (peer, "label"), ==, "new");
  mcp_test_peer_finish (peer);
}

static void
test_name_clash (void)
{
  g_autoptr (McpTestDir) dir = plugin_dir_new ();
  g_autoptr (McpTestPeer) peer = NULL;
  const char *first = write_version (dir, "a.json", "first", "now");

  write_version (dir, "b.json", "second", "now");
  peer = serve_dir (MCP_TEST_HANDSHAKE, dir);
  mcp_test_peer_wait_stderr (peer, "b.json: “label” is skipped");
  g_assert_cmpstr (call_text (peer, "label"), ==, "first");

  /* An edit does not lose the name, and a removal passes it on. */
  write_version (dir, "a.json", "edited", "now");
  mcp_test_peer_wait_stderr (peer, "unloaded first");
  g_assert_cmpstr (call_text (peer, "label"), ==, "edited");

  g_assert_cmpint (g_unlink (first), ==, 0);
  mcp_test_peer_wait_stderr (peer, "unloaded edited");
  wait_for_tools (peer, "label hold release");
  g_assert_cmpstr (call_text (peer, "label"), ==, "second");
  mcp_test_peer_finish (peer);
}

static void
test_directory_comes_later (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = serve_dir (MCP_TEST_HANDSHAKE, mcp_test_dir_path (dir, "plugins"));

  g_assert_cmpstr (list_tools (peer), ==, "");
  mcp_test_dir_write_json (dir, "plugins/a.json", "{'module': 'diagnostics', 'include': ['echo']}");
  wait_for_tools (peer, "echo");
  mcp_test_peer_finish (peer);
}

static void
test_module_comes_later (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = NULL;

  write_version (dir, "a.json", "late", "now");
  peer = serve_dir (MCP_TEST_HANDSHAKE, dir);
  mcp_test_peer_wait_stderr (peer, "There is no module “fixture”");

  copy_module (FIXTURE_MODULE, dir, "fixture.so");
  wait_for_tools (peer, "label hold release");
  mcp_test_peer_finish (peer);
}

static const char *
write_echo (const char *dir, const char *name, const char *prefix)
{
  return mcp_test_dir_write_json (
      dir, name, "{'module': 'diagnostics', 'include': ['echo'], 'prefix': '%s'}", prefix);
}

static void
test_file_and_link (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestDir) elsewhere = mcp_test_dir_new ();
  const char *file = write_echo (elsewhere, "file.json", "a_");
  const char *target = write_echo (elsewhere, "target.json", "b_");
  g_autoptr (McpTestPeer) peer = NULL;

  g_assert_cmpint (symlink (target, mcp_test_dir_path (dir, "link.json")), ==, 0);
  peer =
      mcp_test_peer_spawn (MCP_TEST_HANDSHAKE, SERVER, "--plugin", file, "--plugin-dir", dir, NULL);
  mcp_test_peer_handshake (peer);
  g_assert_cmpstr (list_tools (peer), ==, "a_echo b_echo");

  write_echo (elsewhere, "file.json", "c_");
  wait_for_tools (peer, "b_echo c_echo");
  write_echo (elsewhere, "target.json", "d_");
  wait_for_tools (peer, "c_echo d_echo");
  mcp_test_peer_finish (peer);
}

static void
test_subscription_outlives_version (const char *revision)
{
  g_autoptr (McpTestDir) dir = plugin_dir_new ();
  g_autoptr (McpTestPeer) peer = NULL;

  write_version (dir, "a.json", "old", "now");
  peer = serve_dir (revision, dir);
  subscribe (peer, revision, "test://a/people/ann");
  mcp_test_peer_wait_stderr (peer, "old watches test://a/people/ann");

  write_version (dir, "a.json", "new", "now");
  mcp_test_peer_wait_stderr (peer, "new watches test://a/people/ann");
  mcp_test_peer_finish (peer);
}

static void
test_listing_waits_for_loading (const char *revision)
{
  g_autoptr (McpTestDir) dir = plugin_dir_new ();
  g_autoptr (McpTestPeer) peer = NULL;
  gint64 id;

  write_version (dir, "a.json", "slow", "later");
  peer = serve_dir (revision, dir);

  id = mcp_test_peer_send_call (peer, "label", "{}");
  g_assert_cmpstr (list_tools (peer), ==, "label hold release");
  mcp_assert_json_string (mcp_test_peer_wait_response (peer, id), "result.content[0].text", "slow");
  mcp_test_peer_finish (peer);
}

static void
test_loading_is_given_up (void)
{
  g_autoptr (McpTestDir) dir = plugin_dir_new ();
  g_autoptr (McpTestPeer) peer = NULL;

  write_version (dir, "a.json", "stuck", "never");
  peer = serve_dir (MCP_TEST_HANDSHAKE, dir);
  mcp_test_peer_ping (peer);

  write_version (dir, "a.json", "mended", "now");
  mcp_test_peer_wait_stderr (peer, "unloaded stuck");
  g_assert_cmpstr (call_text (peer, "label"), ==, "mended");
  mcp_test_peer_finish (peer);
}

static void
test_rebuilt_module (void)
{
  g_autoptr (McpTestDir) dir = plugin_dir_new ();
  g_autoptr (McpTestPeer) peer = NULL;

  write_version (dir, "a.json", "old", "now");
  peer = serve_dir (MCP_TEST_HANDSHAKE, dir);
  g_assert_cmpstr (call_text (peer, "label"), ==, "old");

  copy_module (FIXTURE_MODULE, dir, "fixture.so");
  write_version (dir, "a.json", "new", "now");
  mcp_test_peer_wait_stderr (peer, "a restart of the server is needed");
  mcp_test_peer_wait_stderr (peer, "unloaded old");
  g_assert_cmpstr (call_text (peer, "label"), ==, "new");
  mcp_test_peer_finish (peer);
}

static void
test_isolated_follows (void)
{
  g_autoptr (McpTestDir) dir = plugin_dir_new ();
  g_autoptr (McpTestDir) elsewhere = mcp_test_dir_new ();
  const char *secret = mcp_test_dir_write (elsewhere, "token", "s");
  g_autoptr (McpTestPeer) peer = NULL;
  GPid pid;

  mcp_test_dir_write_json (dir, "a.json", "{'module': 'fixture', 'isolate': true}");
  peer = serve_dir (MCP_TEST_HANDSHAKE, dir);

  pid = mcp_test_json_int (mcp_test_peer_call (peer, "settings", "{}"),
                           "result.structuredContent.pid");
  copy_module (FIXTURE_MODULE, dir, "fixture.so");
  mcp_test_assert_process_ends (pid);

  pid = mcp_test_json_int (mcp_test_peer_call (peer, "settings", "{}"),
                           "result.structuredContent.pid");
  mcp_test_dir_write_json (
      dir, "b.json", "{'module': 'fixture', 'prefix': 'b_', 'settings': {'label': '${file:%s}'}}",
      secret);
  mcp_test_assert_process_ends (pid);
  mcp_assert_json_contains (mcp_test_peer_call (peer, "settings", "{}"),
                            "result.structuredContent.private", secret);
  mcp_test_peer_finish (peer);
}

static void
test_secret_file (void)
{
  g_autoptr (McpTestDir) dir = plugin_dir_new ();
  g_autoptr (McpTestPeer) peer = NULL;

  mcp_test_dir_write (dir, "keys/token",
                      "\xef\xbb\xbf"
                      "first ${HOME}\r\n");
  mcp_test_dir_write_json (
      dir, "a.json",
      "{'module': 'fixture', 'tools': {'t': {'reply': '${file:keys/token}/${file:none:-d}'}},"
      "'settings': {'label': '${file:${MCP_UNSET:-keys}/token}'}}");
  peer = serve_dir (MCP_TEST_HANDSHAKE, dir);
  g_assert_cmpstr (call_text (peer, "label"), ==, "first ${HOME}");
  g_assert_cmpstr (call_text (peer, "t"), ==, "first ${HOME}/d");

  mcp_test_dir_write (dir, "keys/token", "second\n");
  mcp_test_peer_wait_stderr (peer, "unloaded first");
  g_assert_cmpstr (call_text (peer, "label"), ==, "second");
  mcp_test_peer_finish (peer);
}

/* The second plugin lets the calls go, since a call to the first would wait in its queue. */
static void
test_limit_spans_versions (void)
{
  static const char manifest[] =
      "{'module': 'fixture', 'include': ['hold'], 'max_concurrency': 1, 'description': '%s'}";
  g_autoptr (McpTestDir) dir = plugin_dir_new ();
  g_autoptr (McpTestPeer) peer = NULL;
  gint64 ids[2];

  mcp_test_dir_write_json (dir, "a.json", manifest, "old");
  mcp_test_dir_write_json (dir, "b.json",
                           "{'module': 'fixture', 'include': ['release'], 'prefix': 'b_'}");
  peer = serve_dir (MCP_TEST_HANDSHAKE, dir);
  ids[0] = mcp_test_peer_send_call (peer, "hold", "{}");
  mcp_test_peer_wait_stderr (peer, "holding 1");

  mcp_test_dir_write_json (dir, "a.json", manifest, "new");
  mcp_test_peer_wait_stderr (peer, "Loaded “a”");
  ids[1] = mcp_test_peer_send_call (peer, "hold", "{}");
  g_assert_cmpstr (call_text (peer, "b_release"), ==, "1");
  mcp_test_peer_wait_response (peer, ids[0]);

  mcp_test_peer_wait_stderr (peer, "holding 1");
  g_assert_cmpstr (call_text (peer, "b_release"), ==, "1");
  mcp_test_peer_wait_response (peer, ids[1]);
  mcp_test_peer_finish (peer);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  mcp_test_add_eras ("/reload/add-change-remove", test_add_change_remove);
  mcp_test_add_eras ("/reload/pending-call-finishes", test_pending_call_finishes);
  g_test_add_func ("/reload/broken-edit-keeps-old-version", test_broken_edit);
  g_test_add_func ("/reload/name-clash", test_name_clash);
  g_test_add_func ("/reload/directory-comes-later", test_directory_comes_later);
  g_test_add_func ("/reload/module-comes-later", test_module_comes_later);
  g_test_add_func ("/reload/file-and-link-are-followed", test_file_and_link);
  mcp_test_add_eras ("/reload/subscription-outlives-version", test_subscription_outlives_version);
  mcp_test_add_eras ("/reload/listing-waits-for-loading", test_listing_waits_for_loading);
  g_test_add_func ("/reload/loading-is-given-up", test_loading_is_given_up);
  g_test_add_func ("/reload/rebuilt-module-needs-restart", test_rebuilt_module);
  g_test_add_func ("/reload/isolated-follows-code-and-private-paths", test_isolated_follows);
  g_test_add_func ("/reload/secret-file", test_secret_file);
  g_test_add_func ("/reload/limit-spans-versions", test_limit_spans_versions);

  return g_test_run ();
}
