/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "fixture.h"

static JsonNode *
edit (Fixture *f, const char *path, const char *old_text, const char *new_text)
{
  return mcp_test_peer_call (f->peer, "edit_file",
                             "{'path': '%s', 'edits': [{'old_text': '%s', 'new_text': '%s'}]}",
                             path, old_text, new_text);
}

static const char *
get_hunks (JsonNode *reply)
{
  return strstr (mcp_test_json_string (reply, STRUCTURED ("diff")), "@@");
}

static void
test_answer_is_a_diff (Fixture *f, gconstpointer settings)
{
  static const char edits[] = "[{'old_text': 'b', 'new_text': 'b\\nnew'},"
                              " {'old_text': 'new\\nc\\n', 'new_text': 'newer\\n'},"
                              " {'old_text': 'l', 'new_text': 'L', 'replace_all': true}]";
  static const char hunks[] = "@@ -1,6 +1,6 @@\n a\n b\n-c\n+newer\n d\n e\n f\n"
                              "@@ -9,4 +9,4 @@\n i\n j\n k\n-ll\n\\ No newline at end of file\n"
                              "+LL\n\\ No newline at end of file\n";
  const char *text = "a\nb\nc\nd\ne\nf\ng\nh\ni\nj\nk\nll";
  JsonNode *reply;

  mcp_test_dir_write (f->root, "text", text);

  reply = mcp_test_peer_call (f->peer, "edit_file",
                              "{'path': 'text', 'edits': %s, 'dry_run': true}", edits);
  g_assert_cmpstr (get_hunks (reply), ==, hunks);
  assert_holds (f->root, "text", text);

  reply = mcp_test_peer_call (f->peer, "edit_file", "{'path': 'text', 'edits': %s}", edits);
  g_assert_cmpstr (get_hunks (reply), ==, hunks);
  assert_holds (f->root, "text", "a\nb\nnewer\nd\ne\nf\ng\nh\ni\nj\nk\nLL");

  g_assert_cmpstr (get_hunks (edit (f, "note.txt", "one", "one\\nand")), ==,
                   "@@ -1,3 +1,4 @@\n one\n+and\n two\n three\n");
  mcp_assert_json (edit (f, "note.txt", "two", "two"), STRUCTURED ("written"), "false");
}

static void
test_all_or_none (Fixture *f, gconstpointer settings)
{
  const char *text = "int a;\nvoid run (void)\n{\n\treturn compute (a);\n}\nint b;\n";

  mcp_test_dir_write (f->root, "code", text);

  assert_refused (
      mcp_test_peer_call (f->peer, "edit_file",
                          "{'path': 'code', 'edits': [{'old_text': 'run', 'new_text': 'go'},"
                          " {'old_text': '{\\n  return compute(b);', 'new_text': ''}]}"),
      "invalid_arguments", "line 3:\n{\n\treturn compute (a);\n");
  assert_refused (edit (f, "code", "int ", "long "), "invalid_arguments", "at lines 1, 6.");
  assert_holds (f->root, "code", text);

  mcp_test_dir_write (f->root, "overlap", "aaa");
  assert_refused (edit (f, "overlap", "aa", "b"), "invalid_arguments", "more than once");
  mcp_assert_failure (edit (f, "missing/file", "a", "b"), "not_found");
  g_assert_false (exists (f->root, "missing"));
}

static void
test_line_ends_are_kept (Fixture *f, gconstpointer settings)
{
  static const char *const cases[][4] = {
    { "a\r\nb\r\nc", "a\\nb", "a\\nx\\ny", "a\r\nx\r\ny\r\nc" },
    { "a\r\nb\r\nc", "c", "c\\nd", "a\r\nb\r\nc\r\nd" },
    { "a\nb\nc\n", "a\\r\\nb", "x\\r\\ny", "x\ny\nc\n" },
    { "a\rb\r", "a\\nb", "x\\ny", "x\ry\r" },
    { "a\nb\r\nc\n", "a\\nb\\nc", "a\\nb\\nC\\nd", "a\nb\r\nC\nd\n" },
    { "é\xff"
      "é a",
      "a", "b",
      "é\xff"
      "é b" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      mcp_test_dir_write (f->root, "text", cases[i][0]);
      edit (f, "text", cases[i][1], cases[i][2]);
      assert_holds (f->root, "text", cases[i][3]);
    }
}

static GBytes *
read_bytes (Fixture *f, const char *name)
{
  g_autoptr (GFile) file = g_file_new_for_path (mcp_test_dir_path (f->root, name));

  return g_file_load_bytes (file, NULL, NULL, NULL);
}

static void
test_encoding_is_kept (Fixture *f, gconstpointer settings)
{
  static const char *const encodings[][2] = {
    { "UTF-8", "\ufeff" },
    { "UTF-16LE", "\ufeff" },
    { "UTF-16BE", "\ufeff" },
    { "WINDOWS-1252", "" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (encodings); i++)
    {
      g_autofree char *old =
          g_strconcat (encodings[i][1], "Le café coûte 5 € à l’hôtel.\r\n", NULL);
      g_autofree char *new =
          g_strconcat (encodings[i][1], "Le thé\r\ncoûte 5 € à l’hôtel.\r\n", NULL);
      g_autoptr (GBytes) edited = NULL;
      g_autoptr (GBytes) expected = NULL;

      write_encoded (f, "text", old, encodings[i][0]);
      write_encoded (f, "expected", new, encodings[i][0]);
      edit (f, "text", "café ", "thé\\n");

      edited = read_bytes (f, "text");
      expected = read_bytes (f, "expected");
      g_assert_true (g_bytes_equal (edited, expected));
    }

  assert_refused (edit (f, "text", "5", "→"), "invalid_arguments", "U+2192");
  write_encoded (f, "binary", "a", "UTF-16LE");
  assert_refused (edit (f, "binary", "a", "b"), "invalid_arguments", "not a text file");
}

static void
test_parallel_edits_all_apply (Fixture *f, gconstpointer settings)
{
  gint64 ids[8];

  mcp_test_dir_write (f->root, "text", "01234567");
  for (guint i = 0; i < G_N_ELEMENTS (ids); i++)
    ids[i] = mcp_test_peer_send_call (
        f->peer, "edit_file", "{'path': 'text', 'edits': [{'old_text': '%u', 'new_text': 'x'}]}",
        i);
  for (guint i = 0; i < G_N_ELEMENTS (ids); i++)
    mcp_test_peer_wait_response (f->peer, ids[i]);

  assert_holds (f->root, "text", "xxxxxxxx");
}

static void
test_growth_is_bounded (Fixture *f, gconstpointer settings)
{
  g_autofree char *many = g_strnfill (900, 'x');

  mcp_test_dir_write (f->root, "text", many);
  assert_refused (
      mcp_test_peer_call (f->peer, "edit_file",
                          "{'path': 'text', 'edits': [{'old_text': 'x', 'new_text': '%s',"
                          " 'replace_all': true}]}",
                          many),
      "too_large", "max_file_bytes");
  assert_holds (f->root, "text", many);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  ADD ("edit/diff", test_answer_is_a_diff, WRITABLE);
  ADD ("edit/all-or-none", test_all_or_none, WRITABLE);
  ADD ("edit/line-ends", test_line_ends_are_kept, WRITABLE);
  ADD ("edit/encoding", test_encoding_is_kept, WRITABLE);
  ADD ("edit/parallel", test_parallel_edits_all_apply, WRITABLE);
  ADD ("edit/growth", test_growth_is_bounded, WRITABLE ", 'max_file_bytes': 1000");

  return g_test_run ();
}
