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
  mcp_test_peer_finish (peer);
}

static void
test_read_only_by_default (Fixture *f, gconstpointer settings)
{
  mcp_assert_json (write_text (f, "note.txt", "x"), "error.code", "-32602");
  mcp_test_assert_manifest_problem (
      f->dir, "{'module': 'files', 'settings': {'roots': ['missing']}}", "not a folder");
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
  g_test_add_func ("/files/device-is-refused", test_device_is_refused);

  return g_test_run ();
}
