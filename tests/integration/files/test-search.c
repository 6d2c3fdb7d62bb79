/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "fixture.h"

static void
test_search (Fixture *f, gconstpointer settings)
{
  g_autofree char *large = g_strnfill (1001, 'x');

  mcp_test_dir_write (f->root, "src/a.c", "x\r\nÉté (two)\r\n");
  mcp_test_dir_write (f->root, "src/deep/b.c", "\xff two\né");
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
                "[No matches.]\n[Not searched, as binary, unreadable or too large: 1.]\n");
}

static void
test_search_pages (Fixture *f, gconstpointer settings)
{
  assert_finds (f, "'query': 'e'",
                "/note.txt:1: one\n[Truncated. For more, call again with offset 1.]\n");
  assert_finds (f, "'query': 'e', 'offset': 1", "/note.txt:3: three\n");
}

static void
test_globs (Fixture *f, gconstpointer settings)
{
  static const char *const unsupported[] = {
    "*.{ts,js", "[a-", "!*.ts", "*.@(ts|js)", "*.+(ts|js)", "file{1..3}", "/src/*.ts", "a}*",
  };

  mcp_test_dir_write (f->root, "a.js", "hit");
  mcp_test_dir_write (f->root, "src/[id].TSX", "hit");
  mcp_test_dir_write (f->root, "src/b.ts", "hit");
  mcp_test_dir_write (f->root, "src-2/{{name}}/c (1).py", "hit");

  assert_finds (f, "'pattern': '*.{ts,js}'", "/a.js\n/src/b.ts\n");
  assert_finds (f, "'pattern': '*.{ts,js}', 'query': 'hit'", "/a.js:1: hit\n/src/b.ts:1: hit\n");
  assert_finds (f, "'pattern': '{src/*.t{s,sx},*.md}', 'ignore_case': true, 'query': 'hit'",
                "/src/[id].TSX:1: hit\n/src/b.ts:1: hit\n");
  assert_finds (f, "'pattern': './*.{js}'", "/a.js\n");
  assert_finds (f, "'pattern': '[id].TSX', 'query': 'hit'", "/src/[id].TSX:1: hit\n");
  assert_finds (f, "'pattern': '{{name}}/*(1).py'", "[No matches.]\n");
  assert_finds (f, "'pattern': '*/{{name}}/*(1).py'", "/src-2/{{name}}/c (1).py\n");
  assert_finds (f, "'pattern': 'src'", "/src\n/src-2\n");

  for (gsize i = 0; i < G_N_ELEMENTS (unsupported); i++)
    mcp_assert_failure (
        mcp_test_peer_call (f->peer, "search_files", "{'pattern': '%s'}", unsupported[i]),
        "invalid_arguments");
}

static void
test_regex (Fixture *f, gconstpointer settings)
{
  mcp_test_dir_write (f->root, "a", "--flag\r\n\r\nsize = 12\r\n");
  mcp_test_dir_write (f->root, "b", "no end");
  mcp_test_dir_write (f->root, "c\nd", "Größe = 7");

  assert_finds (f, "'query': '^\\\\w+ = \\\\d+$', 'regex': true",
                "/a:3: size = 12\n/c\nd:1: Größe = 7\n");
  assert_finds (f, "'query': '^$|end', 'regex': true", "/a:2: \n/b:1: no end\n");
  assert_finds (f, "'query': '--flag'", "/a:1: --flag\n");
  assert_refused (mcp_test_peer_call (f->peer, "search_files", "{'query': 'a(b', 'regex': true}"),
                  "invalid_arguments", "unclosed group");
  assert_refused (mcp_test_peer_call (f->peer, "search_files", "{'query': 'one\\ntwo'}"),
                  "invalid_arguments", "one line");
}

static void
test_ignore_rules (Fixture *f, gconstpointer settings)
{
  mcp_test_dir_write (f->root, ".gitignore", "node_modules/\n*.log\n!keep.log\n");
  mcp_test_dir_write (f->root, ".github/ci.yml", "hit");
  mcp_test_dir_write (f->root, "node_modules/x/a.js", "hit");
  mcp_test_dir_write (f->root, "src/dist/b.js", "hit");
  mcp_test_dir_write (f->root, "src/keep.log", "hit");
  mcp_test_dir_write (f->root, "src/old.log", "hit");

  assert_finds (f, "'query': 'hit'",
                "/.github/ci.yml:1: hit\n/src/dist/b.js:1: hit\n/src/keep.log:1: hit\n");
  assert_finds (f, "'query': 'hit', 'pattern': '*.log', 'path': 'src'", "/src/keep.log:1: hit\n");
  assert_finds (f, "'pattern': 'a.js'",
                "[No matches.]\n[What .gitignore names was left out; see 'no_ignore'.]\n");
  assert_finds (f, "'pattern': 'a.js', 'no_ignore': true", "/node_modules/x/a.js\n");
  assert_finds (f, "'pattern': 'a.js', 'path': 'node_modules'", "/node_modules/x/a.js\n");
  assert_finds (f, "'query': 'hit', 'exclude': ['dist', '*.{yml,yaml}']", "/src/keep.log:1: hit\n");
  assert_finds (f, "'query': 'hit', 'exclude': ['src/**', './dist']", "/.github/ci.yml:1: hit\n");
}

static void
test_binary_files_are_counted (Fixture *f, gconstpointer settings)
{
  write_encoded (f, "unmarked", "two", "UTF-16LE");
  assert_finds (f, "'query': 'two'",
                "/note.txt:2: two\n[Not searched, as binary, unreadable or too large: 1.]\n");
}

static void
test_pages_cover_many_files (Fixture *f, gconstpointer settings)
{
  g_autofree char *filler = g_strnfill (100000, 'x');
  g_autofree char *text = g_strconcat ("first\n", filler, " needle é", filler, NULL);
  gint64 offset = 0;
  JsonNode *page;

  for (guint i = 0; i < 20; i++)
    {
      g_autofree char *name = g_strdup_printf ("many/%02u", i);

      mcp_test_dir_write (f->root, name, text);
    }

  do
    {
      page = mcp_test_peer_call (f->peer, "search_files",
                                 "{'query': 'needle', 'offset': %" G_GINT64_FORMAT "}", offset);

      for (guint i = 0; i < mcp_test_json_length (page, STRUCTURED ("matches")); i++, offset++)
        {
          g_autofree char *where = g_strdup_printf (STRUCTURED ("matches[%u]"), i);
          g_autofree char *name = g_strdup_printf ("/many/%02u", (guint) offset);
          JsonNode *match = mcp_test_json_find (page, where);

          mcp_assert_json_contains (match, "path", name);
          mcp_assert_json_contains (match, "text", "x needle éx");
          mcp_assert_json (match, "line", "2");
        }
    }
  while (mcp_test_json_find (page, STRUCTURED ("next_offset")) != NULL);

  g_assert_cmpint (offset, ==, 20);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  ADD ("search/basics", test_search, "'max_file_bytes': 1000");
  ADD ("search/pages", test_search_pages, "'max_bytes': 10");
  ADD ("search/many-pages", test_pages_cover_many_files, "'max_bytes': 3000");
  ADD ("search/globs", test_globs, WRITABLE);
  ADD ("search/regex", test_regex, WRITABLE);
  ADD ("search/ignore-rules", test_ignore_rules, WRITABLE);
  ADD ("search/binary", test_binary_files_are_counted, WRITABLE);

  return g_test_run ();
}
