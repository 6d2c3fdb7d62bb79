/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "fixture.h"

#define TEXT "Prix\r\nLe café coûte 5 € à l’hôtel, et le thé est déjà prêt.\r\nFin\r\n"

static const char *const encodings[][2] = {
  { "UTF-8", "\ufeff" TEXT },
  { "UTF-16LE", "\ufeff" TEXT },
  { "UTF-16BE", "\ufeff" TEXT },
  { "WINDOWS-1252", TEXT },
};

static void
test_pages_are_decoded (Fixture *f, gconstpointer settings)
{
  for (gsize i = 0; i < G_N_ELEMENTS (encodings); i++)
    {
      g_autoptr (GString) joined = g_string_new (NULL);
      gint64 offset = 0;

      write_encoded (f, "text", encodings[i][1], encodings[i][0]);

      while (offset >= 0)
        {
          JsonNode *page = mcp_test_peer_call (
              f->peer, "read_file", "{'path': 'text', 'length': 1, 'offset': %" G_GINT64_FORMAT "}",
              offset);
          JsonNode *next = mcp_test_json_find (page, STRUCTURED ("next_offset"));

          mcp_assert_json_string (page, STRUCTURED ("encoding"), encodings[i][0]);
          g_string_append (joined, mcp_test_json_string (page, STRUCTURED ("text")));
          offset = next != NULL ? json_node_get_int (next) : -1;
        }

      g_assert_cmpstr (joined->str, ==, TEXT);
    }
}

static void
test_lines_are_found (Fixture *f, gconstpointer settings)
{
  g_autofree char *uri = g_filename_to_uri (mcp_test_dir_path (f->root, "text"), NULL, NULL);
  const char *match = "/text:2: Le café coûte 5 € à l’hôtel, et le thé est déjà prêt.\n";

  for (gsize i = 0; i < G_N_ELEMENTS (encodings); i++)
    {
      write_encoded (f, "text", encodings[i][1], encodings[i][0]);

      mcp_assert_json_string (
          mcp_test_peer_call (f->peer, "read_file",
                              "{'path': 'text', 'start_line': 3, 'line_count': 1}"),
          STRUCTURED ("text"), "Fin\r\n");
      mcp_assert_json_string (
          mcp_test_peer_request (f->peer, "resources/read", "{'uri': '%s'}", uri),
          "result.contents[0].text", TEXT);
      assert_finds (f, "'query': 'Le caf'", match);
      assert_finds (f, "'query': 'CAFÉ', 'ignore_case': true", match);
      assert_finds (f, "'query': 'co\\\\wte', 'regex': true", match);
      assert_finds (f, "'query': '^Prix$', 'regex': true", "/text:1: Prix\n");
    }
}

static JsonNode *
read_as (Fixture *f, const char *path, const char *encoding)
{
  return mcp_test_peer_call (f->peer, "read_file", "{'path': '%s', 'encoding': '%s'}", path,
                             encoding);
}

static void
test_encoding_can_be_named (Fixture *f, gconstpointer settings)
{
  write_encoded (f, "unmarked", "hé", "UTF-16LE");
  mcp_test_dir_write (f->root, "damaged",
                      "é\xff"
                      "é");

  mcp_assert_json (call_on (f, "read_file", "unmarked"), STRUCTURED ("binary"), "true");
  mcp_assert_json_string (read_as (f, "unmarked", "utf-16"), STRUCTURED ("text"), "hé");
  mcp_assert_json_includes (call_on (f, "read_file", "damaged"), "result.structuredContent",
                            "{'text': 'é\\ufffdé', 'lossy': true}");
  mcp_assert_json_string (read_as (f, "damaged", "base64"), "result.content[0].resource.blob",
                          "w6n/w6k=");
  assert_refused (read_as (f, "damaged", "klingon"), "invalid_arguments", "not an encoding");
}

static void
test_image_is_whole (Fixture *f, gconstpointer settings)
{
  g_autofree char *png = NULL;
  g_autofree char *base64 = NULL;
  JsonNode *reply;
  gsize size;

  g_assert_true (g_file_get_contents (SOURCE_ROOT "/docs/images/notes.png", &png, &size, NULL));
  g_assert_true (
      g_file_set_contents (mcp_test_dir_path (f->root, "picture"), png, (gssize) size, NULL));
  base64 = g_base64_encode ((const guchar *) png, size);

  reply = call_on (f, "read_file", "picture");
  mcp_assert_json_includes (reply, "result.content[0]",
                            "{'type': 'image', 'mimeType': 'image/png'}");
  mcp_assert_json_string (reply, "result.content[0].data", base64);

  g_assert_no_errno (truncate (mcp_test_dir_path (f->root, "picture"), 9 << 20));
  assert_refused (call_on (f, "read_file", "picture"), "too_large", "max_file_bytes");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  ADD ("text/pages", test_pages_are_decoded, WRITABLE);
  ADD ("text/lines", test_lines_are_found, WRITABLE);
  ADD ("text/named-encoding", test_encoding_can_be_named, WRITABLE);
  ADD ("text/image", test_image_is_whole, "'max_bytes': 100");

  return g_test_run ();
}
