/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "fixture.h"

#include <errno.h>
#include <sys/xattr.h>

static void
test_ranges (Fixture *f, gconstpointer settings)
{
  static const char *const cases[][2] = {
    { "'offset': 0", "{'text': 'one\\ntwo\\nthree\\n', 'size': 14, 'truncated': false}" },
    { "'offset': 4, 'length': 3", "{'text': 'two', 'next_offset': 7}" },
    { "'start_line': 2, 'line_count': 1", "{'text': 'two\\n', 'offset': 4, 'next_offset': 8}" },
    { "'start_line': 3, 'line_count': 1", "{'text': 'three\\n', 'truncated': false}" },
    { "'start_line': 99", "{'text': '', 'truncated': false}" },
    { "'offset': 99", "{'text': '', 'truncated': false}" },
    { "'offset': 1, 'start_line': 2", "{'error': 'invalid_arguments'}" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    mcp_assert_json_includes (
        mcp_test_peer_call (f->peer, "read_file", "{'path': 'note.txt', %s}", cases[i][0]),
        "result.structuredContent", cases[i][1]);

  mcp_assert_failure (call_on (f, "read_file", "missing"), "not_found");
  mcp_assert_failure (call_on (f, "read_file", "note.txt/below"), "not_found");
  mcp_assert_failure (call_on (f, "read_file", ""), "invalid_arguments");
}

static void
assert_pages_join_up (Fixture *f, const char *data, gsize length, gboolean binary)
{
  g_autoptr (GString) joined = g_string_new (NULL);
  JsonNode *page;

  g_assert_true (
      g_file_set_contents (mcp_test_dir_path (f->root, "paged"), data, (gssize) length, NULL));

  do
    {
      page = mcp_test_peer_call (f->peer, "read_file", "{'path': 'paged', 'offset': %zu}",
                                 joined->len);

      if (binary)
        {
          gsize size;
          g_autofree guchar *bytes = g_base64_decode (
              mcp_test_json_string (page, "result.content[0].resource.blob"), &size);

          g_string_append_len (joined, (const char *) bytes, (gssize) size);
        }
      else
        g_string_append (joined, mcp_test_json_string (page, "result.content[0].text"));
    }
  while (mcp_test_json_find (page, STRUCTURED ("next_offset")) != NULL);

  g_assert_cmpmem (joined->str, joined->len, data, length);
}

static void
test_pages_join_up (Fixture *f, gconstpointer settings)
{
  g_autoptr (GString) text = g_string_new (NULL);
  char bytes[256];

  for (guint i = 0; i < 256; i++)
    {
      g_string_append_printf (text, "€𝄞%u", i);
      bytes[i] = (char) i;
    }

  assert_pages_join_up (f, text->str, text->len, FALSE);
  assert_pages_join_up (f, bytes, sizeof bytes, TRUE);
}

static void
test_listing (Fixture *f, gconstpointer settings)
{
  const char *cursor = "";
  guint seen = 0;

  for (guint i = 0; i < 50; i++)
    {
      g_autofree char *name = g_strdup_printf ("many/%02u \xff%%", 49 - i);

      mcp_test_dir_write (f->root, name, "");
    }
  make_link (f, "link", "note.txt");

  mcp_assert_json (mcp_test_peer_call (f->peer, "list_directory", "{}"), STRUCTURED ("entries"),
                   "[{'name': 'link', 'type': 'symlink'}, {'name': 'many', 'type': 'directory'},"
                   " {'name': 'note.txt', 'type': 'file', 'size': 14}]");

  while (cursor != NULL)
    {
      JsonNode *page = mcp_test_peer_call (f->peer, "list_directory",
                                           "{'path': 'many', 'limit': 7, 'cursor': '%s'}", cursor);
      JsonNode *next = mcp_test_json_find (page, STRUCTURED ("next_cursor"));
      g_autofree char *first = g_strdup_printf ("%02u ", seen);

      mcp_assert_json_contains (page, STRUCTURED ("entries[0].name"), first);
      seen += mcp_test_json_length (page, STRUCTURED ("entries"));
      cursor = next != NULL ? json_node_get_string (next) : NULL;
    }

  g_assert_cmpuint (seen, ==, 50);
}

static void
test_write (Fixture *f, gconstpointer settings)
{
  const char *path = mcp_test_dir_path (f->root, "note.txt");
  g_autoptr (GMappedFile) reader = g_mapped_file_new (path, FALSE, NULL);
  const char *binary = "{'path': 'new/deep/file', 'encoding': 'base64', 'content': '/w=='}";
  struct stat info;

  g_assert_no_errno (chmod (path, 0750));
  mcp_assert_json_includes (write_text (f, "note.txt", "€"), "result.structuredContent",
                            "{'size': 3, 'created': false}");
  assert_holds (f->root, "note.txt", "€");
  g_assert_no_errno (stat (path, &info));
  g_assert_cmpuint (info.st_mode & 0777, ==, 0750);
  /* Whoever had it open still sees all of the old text. */
  g_assert_cmpmem (g_mapped_file_get_contents (reader), 14, "one\ntwo\nthree\n", 14);

  mcp_assert_json (mcp_test_peer_call (f->peer, "write_file", "%s", binary), STRUCTURED ("created"),
                   "true");
  assert_holds (f->root, "new/deep/file", "\xff");

  mcp_assert_failure (write_text (f, "new", ""), "invalid_arguments");
  mcp_assert_failure (
      mcp_test_peer_call (f->peer, "write_file",
                          "{'path': 'bad', 'encoding': 'base64', 'content': '/w=!'}"),
      "invalid_arguments");
  g_assert_cmpuint (
      mcp_test_json_length (call_on (f, "list_directory", "."), STRUCTURED ("entries")), ==, 2);
}

static void
test_write_keeps_hard_links (Fixture *f, gconstpointer settings)
{
  static const char *const texts[] = { "short", "longer than it ever was", "" };

  g_assert_no_errno (
      link (mcp_test_dir_path (f->root, "note.txt"), mcp_test_dir_path (f->root, "twin")));

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    {
      write_text (f, "note.txt", texts[i]);
      assert_holds (f->root, "twin", texts[i]);
    }
}

static void
test_write_keeps_extended_attributes (Fixture *f, gconstpointer settings)
{
  const char *path = mcp_test_dir_path (f->root, "note.txt");
  char value[16] = "";

  if (setxattr (path, "user.tag", "red", 3, 0) < 0)
    {
      g_test_skip_printf ("No extended attributes here: %s", g_strerror (errno));
      return;
    }

  write_text (f, "note.txt", "new");
  assert_holds (f->root, "note.txt", "new");
  g_assert_no_errno ((int) getxattr (path, "user.tag", value, sizeof value));
  g_assert_cmpstr (value, ==, "red");
}

static void
test_tilde_is_home (Fixture *f, gconstpointer settings)
{
  write_text (f, "~/my root/todo", "milk");
  assert_holds (f->root, "todo", "milk");
  mcp_assert_failure (write_text (f, "~/todo", "milk"), "denied");
  g_assert_false (exists (f->root, "~"));

  write_text (f, "~$lock.docx", "x");
  assert_holds (f->root, "~$lock.docx", "x");
}

static void
test_equivalent_names_are_one_file (Fixture *f, gconstpointer settings)
{
  const char *stored = "Cafe\u0301/Re\u0301sume\u0301.txt";

  mcp_test_dir_write (f->root, stored, "old");
  mcp_test_dir_write (f->root, "Cafe\u0301/caf\xe9", "latin");

  mcp_assert_json_string (call_on (f, "read_file", "Café/Résumé.txt"), STRUCTURED ("text"), "old");
  mcp_assert_json_string (call_on (f, "read_file", "Café/caf\ufffd"), STRUCTURED ("text"), "latin");
  mcp_assert_json (write_text (f, "Café/Résumé.txt", "new"), STRUCTURED ("created"), "false");
  assert_holds (f->root, stored, "new");
  g_assert_false (exists (f->root, "Café"));
  assert_finds (f, "'pattern': 'R?sumé.*'", "/Cafe\u0301/Re\u0301sume\u0301.txt\n");
}

static void
test_look_alikes_are_named (Fixture *f, gconstpointer settings)
{
  mcp_test_dir_write (f->root, "Shot 1\u202fPM.txt", "picture");

  assert_refused (call_on (f, "read_file", "Shot 1 PM.txt"), "not_found", "1\\u202FPM");
  assert_refused (write_text (f, "Shot 1 PM.txt", ""), "invalid_arguments", "1\u202fPM");
  g_assert_false (exists (f->root, "Shot 1 PM.txt"));
  move (f, "Shot 1\u202fPM.txt", "Shot 1 PM.txt");
  assert_holds (f->root, "Shot 1 PM.txt", "picture");

  /* Case tells files apart, and nothing is told of what lies outside. */
  assert_refused (call_on (f, "read_file", "Note.txt"), "not_found", "/note.txt");
  mcp_assert_json (write_text (f, "Note.txt", ""), STRUCTURED ("created"), "true");
  assert_refused (call_on (f, "read_file", "../my root-private/KEY"), "denied", "outside");
}

static void
test_sample (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autofree char *notes = g_strconcat ("NOTES=", dir, NULL);
  g_autoptr (McpTestPeer) peer = mcp_test_serve_sample ("notes.json", MCP_TEST_STRV (notes));
  g_autofree char *written = NULL;

  mcp_test_peer_call (peer, "write_file", "{'path': 'todo', 'content': 'milk'}");
  written = mcp_test_dir_read (dir, "todo");
  g_assert_cmpstr (written, ==, "milk");
  mcp_test_peer_finish (peer);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  ADD ("ranges", test_ranges, "'writable': false");
  ADD ("pages-join-up", test_pages_join_up, "'max_bytes': 37");
  ADD ("listing", test_listing, "'writable': false");
  ADD ("write", test_write, "'writable': true");
  ADD ("write/hard-links", test_write_keeps_hard_links, WRITABLE);
  ADD ("write/extended-attributes", test_write_keeps_extended_attributes, WRITABLE);
  ADD ("names/tilde", test_tilde_is_home, WRITABLE);
  ADD ("names/equivalent", test_equivalent_names_are_one_file, WRITABLE);
  ADD ("names/look-alikes", test_look_alikes_are_named, WRITABLE);
  g_test_add_func ("/files/sample", test_sample);

  return g_test_run ();
}
