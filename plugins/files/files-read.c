/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "files-module.h"

#define SCAN_SIZE 65536
#define SNIFF_SIZE 4096

typedef struct
{
  GString *data;
  gint64 offset;
  gboolean more;
  gboolean binary;
} Page;

static void
page_clear (Page *page)
{
  if (page->data != NULL)
    g_string_free (page->data, TRUE);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Page, page_clear)

GString *
files_read_range (int fd, const char *path, gint64 offset, gsize length, GError **error)
{
  g_autoptr (GString) data = g_string_sized_new (length);
  gssize done = 1;

  while (data->len < length && done > 0)
    {
      done = TEMP_FAILURE_RETRY (
          pread (fd, data->str + data->len, length - data->len, offset + (gint64) data->len));
      if (done < 0)
        {
          files_fail (path, error);
          return NULL;
        }

      g_string_set_size (data, data->len + done);
    }

  return g_steal_pointer (&data);
}

/* Moves *@offset to the start of @line, or to the end of the file. */
static gboolean
find_line (int fd,
           const char *path,
           gint64 line,
           GCancellable *cancellable,
           gint64 *offset,
           GError **error)
{
  for (*offset = 0; line > 1;)
    {
      g_autoptr (GString) chunk = files_read_range (fd, path, *offset, SCAN_SIZE, error);
      gsize used = 0;

      if (chunk == NULL || g_cancellable_set_error_if_cancelled (cancellable, error))
        return FALSE;
      if (chunk->len == 0)
        break;

      while (used < chunk->len && line > 1)
        line -= chunk->str[used++] == '\n';
      *offset += (gint64) used;
    }

  return TRUE;
}

static gboolean
is_inside_character (char byte)
{
  return (byte & 0xc0) == 0x80;
}

/* The largest length up to @length that does not split a character. data->str[length] is read. */
static gsize
round_down (const GString *data, gsize length)
{
  for (gsize back = 0; back < MIN (length, 4); back++)
    if (!is_inside_character (data->str[length - back]))
      return length - back;

  return length;
}

static gboolean
starts_as_text (int fd, const char *path)
{
  g_autoptr (GString) head = files_read_range (fd, path, 0, SNIFF_SIZE + 1, NULL);

  return head != NULL &&
         g_utf8_validate_len (head->str, round_down (head, MIN (head->len, SNIFF_SIZE)), NULL);
}

/* A page of text holds whole characters. Anything else is returned byte for byte. */
static gboolean
read_page (int fd, const char *path, gsize length, Page *page, GError **error)
{
  gsize start = 0;
  gsize end, text_end;

  page->data = files_read_range (fd, path, page->offset, length + 1, error);
  if (page->data == NULL)
    return FALSE;

  page->more = page->data->len > length;
  end = MIN (page->data->len, length);
  text_end = round_down (page->data, end);
  while (page->offset > 0 && start < MIN (text_end, 3) &&
         is_inside_character (page->data->str[start]))
    start++;

  page->binary = !starts_as_text (fd, path) ||
                 !g_utf8_validate_len (page->data->str + start, text_end - start, NULL);
  g_string_truncate (page->data, page->binary ? end : text_end);

  if (!page->binary)
    {
      g_string_erase (page->data, 0, (gssize) start);
      page->offset += (gint64) start;
    }

  return TRUE;
}

static void
limit_lines (Page *page, gint64 count)
{
  gsize length = 0;

  while (length < page->data->len && count > 0)
    count -= page->data->str[length++] == '\n';

  page->more |= length < page->data->len;
  g_string_truncate (page->data, length);
}

static void
answer (McpRequest *request, const char *path, gint64 size, const Page *page)
{
  g_autoptr (McpResult) result = mcp_result_new ();
  g_autoptr (JsonObject) object = json_object_new ();
  g_autoptr (JsonNode) node = json_node_init_object (json_node_alloc (), object);
  g_autoptr (McpContent) content =
      page->binary ? files_make_blob (path, page->data) : mcp_content_new_text (page->data->str);
  gint64 end = page->offset + (gint64) page->data->len;

  mcp_result_add (result, content);
  if (page->more)
    {
      g_autofree char *notice = g_strdup_printf (
          "[Truncated: bytes %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT
          ". For more, call again with offset %" G_GINT64_FORMAT ".]",
          page->offset, end, size, end);

      mcp_result_add_text (result, notice);
    }

  files_set_text (object, "path", path);
  json_object_set_int_member (object, "size", size);
  json_object_set_int_member (object, "offset", page->offset);
  json_object_set_boolean_member (object, "truncated", page->more);
  if (page->more)
    json_object_set_int_member (object, "next_offset", end);
  json_object_set_boolean_member (object, "binary", page->binary);
  if (!page->binary)
    json_object_set_string_member (object, "text", page->data->str);

  mcp_result_set_structured (result, node);
  mcp_request_return_result (request, result);
}

static gboolean
read_file (McpRequest *request, gpointer user_data, GError **error)
{
  const Files *files = user_data;
  guint64 length = mcp_request_get_int (request, "length", G_MAXINT64);
  gint64 start_line = mcp_request_get_int (request, "start_line", 1);
  g_auto (Page) page = { .offset = mcp_request_get_int (request, "offset", 0) };
  g_autoptr (FilesPlace) place = NULL;
  g_auto (FilesFd) fd = -1;
  struct stat info;

  if (start_line > 1 && page.offset > 0)
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                           "Give either 'offset' or 'start_line', not both.");
      return FALSE;
    }

  place = files_place_new (files, mcp_request_get_string (request, "path"), FILES_PLACE_EXISTING,
                           error);
  if (place == NULL || (fd = files_place_open_file (place, &info, error)) < 0)
    return FALSE;

  if (start_line > 1 && !find_line (fd, place->path, start_line,
                                    mcp_request_get_cancellable (request), &page.offset, error))
    return FALSE;

  if (!read_page (fd, place->path, MIN (length, files->max_bytes), &page, error))
    return FALSE;

  limit_lines (&page, mcp_request_get_int (request, "line_count", G_MAXINT64));
  answer (request, place->path, info.st_size, &page);
  return TRUE;
}

const FilesTool files_read_tool = {
  .name = "read_file",
  .description = "Reads a file, or a range of its lines or bytes. A long one comes in pages. What "
                 "is not UTF-8 text comes as a blob.",
  .input_schema =
      "{ \"type\": \"object\", \"required\": [\"path\"], \"additionalProperties\": false,"
      "  \"properties\": {"
      "    \"path\": { \"type\": \"string\" },"
      "    \"offset\": { \"type\": \"integer\", \"minimum\": 0, \"maximum\": 9007199254740991,"
      "      \"description\": \"The byte to start at\" },"
      "    \"length\": { \"type\": \"integer\", \"minimum\": 1,"
      "      \"description\": \"At most this many bytes\" },"
      "    \"start_line\": { \"type\": \"integer\", \"minimum\": 1, \"maximum\": 9007199254740991,"
      "      \"description\": \"The line to start at, counted from 1\" },"
      "    \"line_count\": { \"type\": \"integer\", \"minimum\": 1,"
      "      \"description\": \"At most this many lines\" } } }",
  .hints = MCP_TOOL_HINTS_READ_ONLY,
  .handler = read_file,
};
