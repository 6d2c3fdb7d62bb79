/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "fixture.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

static void
test_ways_out_are_denied (Fixture *f, gconstpointer settings)
{
  const char *key = mcp_test_dir_path (f->dir, "my root-private/key");
  g_autofree char *uri = g_strdup_printf ("file://%s/my%%20root/%%2e%%2e/plugin.json", f->dir);
  const char *paths[] = {
    "..",         "../my root-private/key",
    "../missing", "a/../../plugin.json",
    key,          uri,
    "absolute",   "folder",
    "folder/key", "folder/new/file",
    "dangling",   "loop",
  };

  make_link (f, "absolute", key);
  make_link (f, "folder", "../my root-private");
  make_link (f, "dangling", "../my root-private/new");
  make_link (f, "loop", "loop");

  for (gsize i = 0; i < G_N_ELEMENTS (paths); i++)
    {
      mcp_assert_failure (call_on (f, "read_file", paths[i]), "denied");
      mcp_assert_failure (call_on (f, "list_directory", paths[i]), "denied");
      mcp_assert_failure (call_on (f, "search_files", paths[i]), "denied");
      mcp_assert_failure (write_text (f, paths[i], "changed"), "denied");
    }

  mcp_assert_json (mcp_test_peer_call (f->peer, "search_files", "{'query': 'secret'}"),
                   STRUCTURED ("matches"), "[]");
  assert_holds (f->dir, "my root-private/key", "secret");
  g_assert_false (
      g_file_test (mcp_test_dir_path (f->dir, "my root-private/new"), G_FILE_TEST_EXISTS));
}

static void
test_links_inside_are_followed (Fixture *f, gconstpointer settings)
{
  make_link (f, "across", mcp_test_dir_path (f->dir, "second/other"));

  mcp_assert_json_string (call_on (f, "read_file", "across"), STRUCTURED ("text"), "other");
  mcp_assert_json_string (call_on (f, "read_file", "../second/other"), STRUCTURED ("text"),
                          "other");

  write_text (f, "across", "new");
  assert_holds (f->dir, "second/other", "new");
}

typedef struct
{
  const char *first;
  const char *second;
  int stop;
} Swap;

static gpointer
swap_in_thread (gpointer data)
{
  Swap *swap = data;

  while (!g_atomic_int_get (&swap->stop))
    {
      g_assert_no_errno (
          renameat2 (AT_FDCWD, swap->first, AT_FDCWD, swap->second, RENAME_EXCHANGE));
      g_usleep (20);
    }

  return NULL;
}

static void
test_link_swapped_in (Fixture *f, gconstpointer settings)
{
  Swap swap = { mcp_test_dir_path (f->root, "folder"), mcp_test_dir_path (f->root, "link") };
  guint successes = 0;
  GThread *thread;

  mcp_test_dir_write (f->root, "folder/key", "public");
  make_link (f, "link", "../my root-private");
  thread = g_thread_new ("swap", swap_in_thread, &swap);

  for (guint i = 0; i < 1000; i++)
    {
      JsonNode *text =
          mcp_test_json_find (call_on (f, "read_file", "folder/key"), STRUCTURED ("text"));

      if (text != NULL)
        mcp_assert_json_string (text, "", "public");
      successes += text != NULL;
    }

  g_atomic_int_set (&swap.stop, TRUE);
  g_thread_join (thread);
  g_assert_cmpuint (successes, >, 0);
}

static void
test_fifo_is_refused (Fixture *f, gconstpointer settings)
{
  g_assert_no_errno (mkfifo (mcp_test_dir_path (f->root, "fifo"), 0600));

  mcp_assert_json_contains (mcp_assert_failure (call_on (f, "read_file", "fifo"), "denied"),
                            "message", "FIFO");
  mcp_assert_failure (write_text (f, "fifo", "x"), "denied");
  mcp_assert_failure (call_on (f, "list_directory", "fifo"), "invalid_arguments");
  mcp_assert_json (mcp_test_peer_call (f->peer, "search_files", "{'query': 'x'}"),
                   STRUCTURED ("matches"), "[]");
}

static void
test_device_is_refused (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = mcp_test_serve_manifest (
      MCP_TEST_STATELESS, dir, NULL, "{'module': 'files', 'settings': {'roots': ['/']}}");
  JsonNode *reply = mcp_test_peer_call (peer, "read_file", "{'path': '/dev/zero'}");

  mcp_assert_json_contains (mcp_assert_failure (reply, "denied"), "message", "not a regular file");
  assert_refused (mcp_test_peer_call (peer, "read_file", "{'path': '/proc/self/environ'}"),
                  "denied", "process");
  mcp_test_peer_finish (peer);
}

static void
test_read_only_by_default (Fixture *f, gconstpointer settings)
{
  mcp_assert_json (write_text (f, "note.txt", "x"), "error.code", "-32602");
  mcp_test_assert_manifest_problem (
      f->dir, "{'module': 'files', 'settings': {'roots': ['missing']}}", "not a folder");
}

static void
assert_unreachable (Fixture *f, const char *path)
{
  g_autofree char *absolute = g_canonicalize_filename (path, f->root);
  g_autofree char *uri = g_filename_to_uri (absolute, NULL, NULL);

  mcp_assert_failure (call_on (f, "read_file", path), "denied");
  mcp_assert_failure (call_on (f, "search_files", path), "denied");
  mcp_assert_failure (write_text (f, path, "changed"), "denied");
  mcp_assert_failure (
      mcp_test_peer_call (f->peer, "edit_file",
                          "{'path': '%s', 'edits': [{'old_text': 'x', 'new_text': ''}]}", path),
      "denied");
  mcp_assert_json_absent (mcp_test_peer_request (f->peer, "resources/read", "{'uri': '%s'}", uri),
                          "result");
}

/* The root is the home folder, and holds all that the server has. */
static void
set_up_home (Fixture *f, gconstpointer data)
{
  g_autofree char *home = NULL;

  f->dir = mcp_test_dir_new ();
  f->root = f->dir;
  home = g_strconcat ("HOME=", f->dir, NULL);
  mcp_test_dir_write_json (f->dir, "setup/mcp/files.json",
                           "{'module': 'files', 'settings': {'roots': ['~', 'data'], %s}}",
                           (const char *) data);
  mcp_test_dir_write (f->dir, "setup/mcp/data/note", "mine");
  mcp_test_dir_write_json (f->dir, "linked.json", "{'module': 'diagnostics'}");
  make_link (f, "setup/mcp/linked.json", "../../linked.json");

  f->peer = mcp_test_peer_spawn_full (
      MCP_TEST_STATELESS,
      &(McpTestSpawn){
          .argv = MCP_TEST_STRV (SERVER, "--plugin-dir", mcp_test_dir_path (f->dir, "setup/mcp"),
                                 "--state-dir", mcp_test_dir_path (f->dir, "later/state")),
          .env = MCP_TEST_STRV (home),
      });
  mcp_test_peer_request (f->peer, "tools/list", NULL);
}

static void
test_own_files_are_unreachable (Fixture *f, gconstpointer settings)
{
  static const char *const paths[] = {
    "setup/mcp/files.json", "setup/mcp/shell.json",
    "setup/mcp/new/x.json", "linked.json",
    "later/state/state.db", "soft",
    "folder/shell.json",    "hard",
  };

  make_link (f, "soft", "setup/mcp/files.json");
  make_link (f, "folder", "setup/mcp");
  g_assert_no_errno (link (mcp_test_dir_path (f->dir, "setup/mcp/files.json"),
                           mcp_test_dir_path (f->dir, "hard")));
  mcp_test_dir_write (f->dir, "draft/state/state.db", "");

  for (gsize i = 0; i < G_N_ELEMENTS (paths); i++)
    assert_unreachable (f, paths[i]);

  mcp_assert_failure (call_on (f, "list_directory", "setup/mcp"), "denied");
  mcp_assert_failure (call_on (f, "create_directory", "setup/mcp/new"), "denied");
  mcp_assert_failure (call_on (f, "trash_file", "setup"), "denied");
  mcp_assert_failure (move (f, "setup", "exposed"), "denied");
  mcp_assert_failure (move (f, "draft", "later"), "denied");
  assert_finds (f, "'query': 'module'", "[No matches.]\n");
  g_assert_false (exists (f->dir, "setup/mcp/new"));

  /* A folder that the user named is the user's. */
  mcp_assert_json_string (call_on (f, "read_file", "setup/mcp/data/note"), STRUCTURED ("text"),
                          "mine");
}

static void
test_default_rules (Fixture *f, gconstpointer settings)
{
  static const char *const secrets[] = {
    "app/.env", "app/.ENV.local", ".ssh/config", ".aws/credentials", "app/tls/server.key", ".netrc",
  };
  static const char *const programs[] = {
    "app/.git/hooks/pre-commit", "app/.git/config", ".bashrc", ".config/fish/config.fish", "bin/ls",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (secrets); i++)
    {
      mcp_test_dir_write (f->root, secrets[i], "x secret");
      assert_unreachable (f, secrets[i]);
    }

  for (gsize i = 0; i < G_N_ELEMENTS (programs); i++)
    {
      mcp_test_dir_write (f->root, programs[i], "old");
      assert_refused (write_text (f, programs[i], "new"), "denied", "'deny'");
      mcp_assert_json_string (call_on (f, "read_file", programs[i]), STRUCTURED ("text"), "old");
    }

  make_link (f, "innocent", "app/.env");
  assert_unreachable (f, "innocent");
  assert_finds (f, "'query': 'secret'", "[No matches.]\n");

  mcp_assert_failure (write_text (f, "new/.git/hooks/pre-commit", ""), "denied");
  g_assert_false (exists (f->root, "new"));
  mcp_assert_json (write_text (f, "app/.env.example", ""), STRUCTURED ("created"), "true");
  mcp_assert_json (write_text (f, "app/.gitignore", ""), STRUCTURED ("created"), "true");
}

static void
test_rules_replace_the_default (Fixture *f, gconstpointer settings)
{
  mcp_test_dir_write (f->root, "diary/today", "x");
  mcp_test_dir_write (f->root, "a/diary/today", "x");
  mcp_test_dir_write (f->root, "a/b.secret", "x");

  assert_unreachable (f, "diary/today");
  assert_unreachable (f, "a/b.secret");
  mcp_assert_json_string (call_on (f, "read_file", "a/diary/today"), STRUCTURED ("text"), "x");
  mcp_assert_failure (write_text (f, "a/diary/today", ""), "denied");
  mcp_assert_json (write_text (f, ".env", ""), STRUCTURED ("created"), "true");

  mcp_test_assert_manifest_problem (
      f->dir, "{'module': 'files', 'settings': {'roots': ['.'], 'deny': ['{a']}}", "brace");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  ADD ("ways-out-are-denied", test_ways_out_are_denied, "'writable': true");
  ADD ("links-inside-are-followed", test_links_inside_are_followed, "'writable': true");
  ADD ("link-swapped-in", test_link_swapped_in, "'writable': false");
  ADD ("fifo-is-refused", test_fifo_is_refused, "'writable': true");
  ADD ("read-only-by-default", test_read_only_by_default, "'max_bytes': 100");
#define ADD_HOME(name, func, settings) \
  g_test_add ("/files/" name, Fixture, settings, set_up_home, func, tear_down)
  ADD_HOME ("own-files-are-unreachable", test_own_files_are_unreachable, WRITABLE ", 'deny': []");
  ADD_HOME ("deny/default", test_default_rules, WRITABLE);
  ADD_HOME ("deny/replaced", test_rules_replace_the_default,
            WRITABLE ", 'deny': ['~/diary', '*.secret', 'write:a/diary']");
  g_test_add_func ("/files/device-is-refused", test_device_is_refused);

  return g_test_run ();
}
