/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "fixture.h"

static void
test_create_directory (Fixture *f, gconstpointer settings)
{
  mcp_assert_json (call_on (f, "create_directory", "a/b/"), STRUCTURED ("created"), "true");
  g_assert_true (g_file_test (mcp_test_dir_path (f->root, "a/b"), G_FILE_TEST_IS_DIR));
  mcp_assert_json (call_on (f, "create_directory", "a/b"), STRUCTURED ("created"), "false");
  assert_refused (call_on (f, "create_directory", "note.txt"), "failed", "exists");
  mcp_assert_failure (call_on (f, "create_directory", "../outside"), "denied");
}

static void
test_move_never_overwrites (Fixture *f, gconstpointer settings)
{
  mcp_test_dir_write (f->root, "folder/file", "kept");
  make_link (f, "dangling", "nowhere");

  assert_refused (move (f, "note.txt", "folder/file"), "invalid_arguments", "never overwritten");
  assert_refused (move (f, "note.txt", "folder"), "invalid_arguments", "never overwritten");
  assert_refused (move (f, "note.txt", "dangling"), "invalid_arguments", "never overwritten");
  assert_refused (move (f, "folder", "folder/in/side"), "invalid_arguments", "itself");
  mcp_assert_failure (move (f, "missing", "new/name"), "not_found");
  mcp_assert_failure (move (f, "note.txt", "../outside"), "denied");
  mcp_assert_failure (move (f, "../my root-private/key", "key"), "denied");
  mcp_assert_failure (move (f, "../second", "second"), "denied");
  g_assert_false (exists (f->root, "new"));

  move (f, "folder", "../second/deep/er");
  assert_holds (f->dir, "second/deep/er/file", "kept");
  g_assert_false (exists (f->root, "folder"));
}

static void
test_links_are_moved_themselves (Fixture *f, gconstpointer settings)
{
  make_link (f, "link", "../my root-private/key");

  move (f, "link", "renamed");
  mcp_assert_failure (call_on (f, "read_file", "renamed"), "denied");
  call_on (f, "trash_file", "renamed");
  g_assert_true (exists (f->dir, ".local/share/Trash/files/renamed"));
  assert_holds (f->dir, "my root-private/key", "secret");
}

static void
test_trash (Fixture *f, gconstpointer settings)
{
  g_autofree char *record = NULL;

  mcp_test_dir_write (f->root, "folder/file", "kept");
  call_on (f, "trash_file", "folder");

  g_assert_false (exists (f->root, "folder"));
  assert_holds (f->dir, ".local/share/Trash/files/folder/file", "kept");
  record = mcp_test_dir_read (f->dir, ".local/share/Trash/info/folder.trashinfo");
  mcp_assert_contains (record, "/my%20root/folder\n");

  mcp_assert_failure (call_on (f, "trash_file", "folder"), "not_found");
  mcp_assert_failure (call_on (f, "trash_file", "."), "denied");
}

static void
test_moving_evades_no_rule (Fixture *f, gconstpointer settings)
{
  mcp_test_dir_write (f->root, "project/.env", "secret");
  mcp_test_dir_write (f->root, "project/.git/config", "");
  mcp_test_dir_write (f->root, ".docker/config.json", "secret");
  mcp_test_dir_write (f->root, "draft/autostart/run.desktop", "");

  mcp_assert_failure (move (f, "project/.env", "plain"), "denied");
  mcp_assert_failure (move (f, "note.txt", "project/.git/hooks/pre-commit"), "denied");
  assert_refused (move (f, ".docker", "plain"), "denied", "config.json");
  assert_refused (move (f, "draft", ".config"), "denied", "autostart");
  mcp_assert_failure (call_on (f, "trash_file", "project"), "denied");

  move (f, "project", "renamed");
  assert_holds (f->root, "renamed/.env", "secret");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  ADD ("create-directory", test_create_directory, WRITABLE);
  ADD ("move/never-overwrites", test_move_never_overwrites, WRITABLE);
  ADD ("move/links", test_links_are_moved_themselves, WRITABLE);
  ADD ("move/rules", test_moving_evades_no_rule, WRITABLE);
  ADD ("trash", test_trash, WRITABLE);

  return g_test_run ();
}
