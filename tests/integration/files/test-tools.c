/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "fixture.h"

#include <sys/stat.h>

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

/* @expected has the root left out of each path. */
static void
assert_finds (Fixture *f, const char *arguments, const char *expected)
{
  JsonNode *reply = mcp_test_peer_call (f->peer, "search_files", "{%s}", arguments);
  g_autoptr (GString) text = g_string_new (mcp_test_json_string (reply, "result.content[0].text"));

  g_string_replace (text, f->root, "", 0);
  g_assert_cmpstr (text->str, ==, expected);
}

static void
test_search (Fixture *f, gconstpointer settings)
{
  g_autofree char *large = g_strnfill (1001, 'x');

  mcp_test_dir_write (f->root, "src/a.c", "x\r\nÉté (two)\r\n");
  mcp_test_dir_write (f->root, "src/deep/b.c", "\xff two");
  mcp_test_dir_write (f->root, ".git/c.c", "two");
  make_link (f, "src/again", "..");

  assert_finds (f, "'pattern': '*.c'", "/src/a.c\n/src/deep/b.c\n");
  assert_finds (f, "'pattern': 'src/*.c'", "/src/a.c\n");
  assert_finds (f, "'pattern': '**/src/**/*.c'", "/src/a.c\n/src/deep/b.c\n");
  assert_finds (f, "'pattern': 'NOTE', 'ignore_case': true", "/note.txt\n");
  assert_finds (f, "'query': 'two'",
                "/note.txt:2: two\n/src/a.c:2: Été (two)\n/src/deep/b.c:1: \xef\xbf\xbd two\n");
  assert_finds (f, "'query': 'éTÉ (', 'ignore_case': true, 'path': 'src/a.c'",
                "/src/a.c:2: Été (two)\n");
  assert_finds (f, "'query': 't.o'", "[No matches.]\n");

  mcp_test_dir_write (f->root, "large", large);
  assert_finds (f, "'query': 'xx'",
                "[No matches.]\n[Not searched, as unreadable, too large or too deep: 1.]\n");
}

static void
test_search_pages (Fixture *f, gconstpointer settings)
{
  assert_finds (f, "'query': 'e'",
                "/note.txt:1: one\n[Truncated. For more, call again with offset 1.]\n");
  assert_finds (f, "'query': 'e', 'offset': 1", "/note.txt:3: three\n");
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
  ADD ("search", test_search, "'max_file_bytes': 1000");
  ADD ("search-pages", test_search_pages, "'max_bytes': 10");
  ADD ("write", test_write, "'writable': true");
  g_test_add_func ("/files/sample", test_sample);

  return g_test_run ();
}
