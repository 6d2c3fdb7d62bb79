/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "files-result.h"
#include "files-tool.h"
#include "text-encoding.h"

#include <fcntl.h>

#define SCAN_SIZE 65536
/* How much of a file says what its encoding is. */
#define HEAD_SIZE (4 << 20)
#define MAX_CHARACTER_SIZE 4
#define REPLACEMENT "\xef\xbf\xbd"

typedef struct
{
  int fd;
  const char *path;
  gint64 size;
  char *encoding; /* NULL for bytes that are not text */
  gsize mark_size;
  char line_end[MAX_CHARACTER_SIZE]; /* one code unit */
  gsize unit_size;
} File;

typedef struct
{
  gint64 offset;
  GString *data;
  GString *text; /* NULL for bytes that are not text */
  gboolean more;
} Page;

static void
file_clear (File *file)
{
  if (file->fd >= 0)
    close (file->fd);
  g_free (file->encoding);
}

static void
page_clear (Page *page)
{
  if (page->data != NULL)
    g_string_free (page->data, TRUE);
  if (page->text != NULL)
    g_string_free (page->text, TRUE);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (File, file_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Page, page_clear)

/* The kinds that models can see. A host fails the whole conversation on another. */
static const char *
find_image_type (const GString *head)
{
  static const struct
  {
    gsize offset;
    const char *signature;
    const char *type;
  } images[] = {
    { 0, "\x89PNG\r\n\x1a\n", "image/png" },
    { 0, "\xff\xd8\xff", "image/jpeg" },
    { 0, "GIF87a", "image/gif" },
    { 0, "GIF89a", "image/gif" },
    { 8, "WEBPVP8", "image/webp" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (images); i++)
    if (head->len > images[i].offset &&
        g_str_has_prefix (head->str + images[i].offset, images[i].signature))
      return images[i].type;

  return NULL;
}

static gboolean
answer_with_image (McpRequest *request,
                   const File *file,
                   const char *type,
                   gsize max_file_bytes,
                   GError **error)
{
  GString *data = files_read_whole (file->fd, file->path, max_file_bytes, error);
  g_autoptr (GBytes) bytes = data != NULL ? g_string_free_to_bytes (data) : NULL;
  g_autoptr (McpResult) result = mcp_result_new ();
  g_autoptr (McpContent) content = NULL;

  if (bytes == NULL)
    return FALSE;

  /* With no structured content, which some hosts would show the model instead. */
  content = mcp_content_new_image (bytes, type);
  mcp_result_add (result, content);
  mcp_request_return_result (request, result);
  return TRUE;
}

static gboolean
choose_encoding (File *file, const GString *head, const char *label, GError **error)
{
  gboolean as_bytes = g_strcmp0 (label, "base64") == 0;
  g_autofree char *known = label != NULL && !as_bytes ? text_encoding_for_label (label) : NULL;
  gboolean ends_with_return =
      memchr (head->str, '\n', head->len) == NULL && memchr (head->str, '\r', head->len) != NULL;

  if (label != NULL && !as_bytes && known == NULL)
    {
      g_set_error (
          error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
          "'%.40s' is not an encoding. Give one such as utf-16le or windows-1252, or none.", label);
      return FALSE;
    }

  file->encoding = as_bytes ? NULL : text_find_encoding (head->str, head->len, label);
  file->unit_size = file->encoding != NULL ? text_get_unit_size (file->encoding) : 1;
  if (file->encoding != NULL)
    file->mark_size = text_measure_mark (file->encoding, head->str, head->len);

  file->line_end[file->unit_size > 1 && g_str_has_suffix (file->encoding, "BE")
                     ? file->unit_size - 1
                     : 0] = ends_with_return ? '\r' : '\n';
  return TRUE;
}

/* The size of the first *@count lines of @data, or of all of it. *@count is reduced. */
static gsize
measure_lines (const File *file, const GString *data, gint64 *count)
{
  gsize size = 0;

  for (; *count > 0 && size + file->unit_size <= data->len; size += file->unit_size)
    *count -= memcmp (data->str + size, file->line_end, file->unit_size) == 0;

  return *count > 0 ? data->len : size;
}

/* Sets *@offset to the start of @line, or to the end of the file. */
static gboolean
find_line (const File *file, gint64 line, GCancellable *cancellable, gint64 *offset, GError **error)
{
  for (gint64 count = line - 1; count > 0;)
    {
      g_autoptr (GString) chunk =
          files_read_range (file->fd, file->path, *offset, SCAN_SIZE, error);

      if (chunk == NULL || g_cancellable_set_error_if_cancelled (cancellable, error))
        return FALSE;
      if (chunk->len == 0)
        break;

      *offset += (gint64) measure_lines (file, chunk, &count);
    }

  return TRUE;
}

static void
skip_to_character (const File *file, Page *page)
{
  gsize start = 0;

  while (g_strcmp0 (file->encoding, "UTF-8") == 0 && page->offset > (gint64) file->mark_size &&
         start < MIN (page->data->len, MAX_CHARACTER_SIZE - 1) &&
         (page->data->str[start] & 0xc0) == 0x80)
    start++;

  g_string_erase (page->data, 0, (gssize) start);
  page->offset += (gint64) start;
}

/* A page of text holds whole characters, and at least one. */
static gboolean
read_page (const File *file, gsize length, gint64 n_lines, Page *page, GError **error)
{
  gsize end;

  page->offset =
      MAX (page->offset - page->offset % (gint64) file->unit_size, (gint64) file->mark_size);
  page->data = files_read_range (file->fd, file->path, page->offset,
                                 length + (gsize) 2 * MAX_CHARACTER_SIZE, error);
  if (page->data == NULL)
    return FALSE;

  skip_to_character (file, page);
  end = measure_lines (file, page->data, &n_lines);
  end = MIN (end, length);

  if (file->encoding != NULL)
    {
      gsize used;

      page->text = g_string_sized_new (end);
      while ((used = text_append_decoded (page->text, file->encoding, page->data->str, end,
                                          end < page->data->len)) == 0 &&
             end < page->data->len)
        end++;
      end = used;
    }

  page->more = end < page->data->len;
  g_string_truncate (page->data, end);
  return TRUE;
}

static void
add_content (McpResult *result, const File *file, const Page *page)
{
  g_autofree char *uri = files_make_uri (file->path);
  g_autoptr (McpContent) content = page->text != NULL
                                       ? mcp_content_new_text (page->text->str)
                                       : files_make_blob (uri, file->path, page->data);

  mcp_result_add (result, content);
}

static void
answer (McpRequest *request, const File *file, const Page *page)
{
  g_autoptr (McpResult) result = mcp_result_new ();
  g_autoptr (JsonObject) object = json_object_new ();
  g_autoptr (JsonNode) node = json_node_init_object (json_node_alloc (), object);
  g_autoptr (GString) notice = g_string_new (NULL);
  gint64 end = page->offset + (gint64) page->data->len;
  gboolean lossy = page->text != NULL && strstr (page->text->str, REPLACEMENT) != NULL &&
                   !g_string_equal (page->text, page->data);

  files_set_text (object, "path", file->path);
  json_object_set_int_member (object, "size", file->size);
  json_object_set_int_member (object, "offset", page->offset);
  json_object_set_boolean_member (object, "truncated", page->more);
  json_object_set_boolean_member (object, "binary", page->text == NULL);

  if (page->more)
    {
      json_object_set_int_member (object, "next_offset", end);
      g_string_append_printf (notice,
                              "[Truncated: bytes %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT
                              " of %" G_GINT64_FORMAT
                              ". For more, call again with offset %" G_GINT64_FORMAT ".]\n",
                              page->offset, end, file->size, end);
    }
  if (lossy)
    {
      json_object_set_boolean_member (object, "lossy", TRUE);
      g_string_append_printf (
          notice, "[U+FFFD stands for bytes that are not %s. Try another 'encoding'.]\n",
          file->encoding);
    }
  if (page->text != NULL)
    {
      json_object_set_string_member (object, "encoding", file->encoding);
      json_object_set_string_member (object, "text", page->text->str);
      if (!g_str_equal (file->encoding, "UTF-8"))
        g_string_append_printf (notice, "[Decoded from %s.]\n", file->encoding);
    }

  add_content (result, file, page);
  if (notice->len > 0)
    mcp_result_add_text (result, g_string_truncate (notice, notice->len - 1)->str);

  mcp_result_set_structured (result, node);
  mcp_request_return_result (request, result);
}

static gboolean
wants_bytes (McpRequest *request)
{
  return mcp_request_has_argument (request, "offset") ||
         mcp_request_has_argument (request, "length") ||
         g_strcmp0 (mcp_request_get_string (request, "encoding"), "base64") == 0;
}

static gboolean
read_file (McpRequest *request, FilesPolicy *policy, GError **error)
{
  const FilesSettings *settings = files_policy_get_settings (policy);
  guint64 length = mcp_request_get_int (request, "length", G_MAXINT64);
  gint64 start_line = mcp_request_get_int (request, "start_line", 1);
  g_auto (Page) page = { .offset = mcp_request_get_int (request, "offset", 0) };
  g_auto (File) file = { .fd = -1 };
  g_autoptr (FilesEntry) entry = NULL;
  g_autoptr (GString) head = NULL;
  struct stat info;

  if (start_line > 1 && page.offset > 0)
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                           "Give either 'offset' or 'start_line', not both.");
      return FALSE;
    }

  entry =
      files_entry_new (policy, mcp_request_get_string (request, "path"), FILES_ENTRY_READ, error);
  if (entry == NULL || (file.fd = files_entry_open_file (entry, O_RDONLY, &info, error)) < 0)
    return FALSE;

  /* Files in /proc and /sys do not tell their size. */
  file.path = files_entry_get_path (entry);
  file.size = info.st_size;
  head = files_read_range (file.fd, file.path, 0, CLAMP (file.size, SCAN_SIZE, HEAD_SIZE), error);
  if (head == NULL ||
      !choose_encoding (&file, head, mcp_request_get_string (request, "encoding"), error))
    return FALSE;

  if (file.encoding == NULL && find_image_type (head) != NULL && !wants_bytes (request))
    return answer_with_image (request, &file, find_image_type (head), settings->max_file_bytes,
                              error);

  if (!find_line (&file, start_line, mcp_request_get_cancellable (request), &page.offset, error) ||
      !read_page (&file, MIN (length, settings->max_bytes),
                  mcp_request_get_int (request, "line_count", G_MAXINT64), &page, error))
    return FALSE;

  answer (request, &file, &page);
  return TRUE;
}

const FilesTool files_read_tool = {
  .name = "read_file",
  .description = "Reads a file, or a range of its lines or bytes. Text in any encoding comes in "
                 "pages; a PNG, JPEG, GIF or WebP as an image; anything else as a blob.",
  .input_schema =
      "{'type': 'object', 'required': ['path'], 'additionalProperties': false, 'properties': {"
      "  'path': {'type': 'string'},"
      "  'offset': {'type': 'integer', 'minimum': 0, 'maximum': 9007199254740991,"
      "    'description': 'The byte to start at'},"
      "  'length': {'type': 'integer', 'minimum': 1, 'description': 'At most this many bytes'},"
      "  'start_line': {'type': 'integer', 'minimum': 1, 'maximum': 9007199254740991,"
      "    'description': 'The line to start at, counted from 1'},"
      "  'line_count': {'type': 'integer', 'minimum': 1,"
      "    'description': 'At most this many lines'},"
      "  'encoding': {'type': 'string', 'description':"
      "    'Such as windows-1252, if it was detected wrongly; or base64 for the bytes'}}}",
  .hints = MCP_TOOL_HINTS_READ_ONLY,
  .handler = read_file,
};
