/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "files-diff.h"
#include "files-result.h"
#include "files-store.h"
#include "files-tool.h"
#include "text-encoding.h"

#include <fcntl.h>

/* A file as text, and how to turn that into bytes again. */
typedef struct
{
  const char *path;
  GBytes *bytes;
  char *encoding;
  gsize mark_size;
  GString *text;
} Document;

static void
document_clear (Document *self)
{
  g_clear_pointer (&self->bytes, g_bytes_unref);
  g_free (self->encoding);
  if (self->text != NULL)
    g_string_free (self->text, TRUE);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Document, document_clear)

static gboolean
is_utf8 (const Document *self)
{
  return g_str_equal (self->encoding, "UTF-8");
}

static GBytes *
document_encode (const Document *self, const char *text, GError **error)
{
  gsize used = 0, size = strlen (text);
  g_autofree char *converted = NULL;
  GString *bytes;

  if (!is_utf8 (self) &&
      (converted = g_convert (text, -1, self->encoding, "UTF-8", &used, &size, NULL)) == NULL)
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                   "'%s' is in %s, which cannot hold U+%04X. Nothing was changed; write_file would "
                   "save it as UTF-8.",
                   self->path, self->encoding, g_utf8_get_char (text + used));
      return NULL;
    }

  bytes = g_string_new_len (g_bytes_get_data (self->bytes, NULL), (gssize) self->mark_size);
  g_string_append_len (bytes, converted != NULL ? converted : text, (gssize) size);
  return g_string_free_to_bytes (bytes);
}

/* UTF-8 is edited as it is, so even its bad bytes are kept. */
static gboolean
document_decode (Document *self, GError **error)
{
  gsize size;
  const char *data = g_bytes_get_data (self->bytes, &size);
  g_autoptr (GBytes) again = NULL;

  self->encoding = text_find_encoding (data, size, NULL);
  if (self->encoding == NULL)
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS, "'%s' is not a text file.",
                   self->path);
      return FALSE;
    }

  self->mark_size = text_measure_mark (self->encoding, data, size);
  data += self->mark_size;
  size -= self->mark_size;
  self->text = g_string_sized_new (size);
  if (is_utf8 (self))
    g_string_append_len (self->text, data, (gssize) size);
  else
    text_append_decoded (self->text, self->encoding, data, size, FALSE);

  again = document_encode (self, self->text->str, NULL);
  if (again != NULL && g_bytes_equal (again, self->bytes))
    return TRUE;

  g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
               "'%s' has bytes that would not survive being read and written as %s, so it was left "
               "alone.",
               self->path, self->encoding);
  return FALSE;
}

static gboolean
document_load (Document *self, FilesEntry *entry, gsize max_file_bytes, GError **error)
{
  struct stat info;
  g_auto (FilesFd) fd = files_entry_open_file (entry, O_RDONLY, &info, error);
  GString *data;

  self->path = files_entry_get_path (entry);
  if (fd < 0 || (data = files_read_whole (fd, self->path, max_file_bytes, error)) == NULL)
    return FALSE;

  self->bytes = g_string_free_to_bytes (data);
  return document_decode (self, error);
}

static gboolean
apply_edits (McpRequest *request, FilesBuffer *buffer, gsize max_size, GError **error)
{
  JsonObject *arguments = mcp_json_node_get_object (mcp_request_get_arguments (request));
  JsonArray *edits = mcp_json_object_get_array (arguments, "edits");

  for (guint i = 0; i < mcp_json_array_get_length (edits); i++)
    {
      JsonObject *edit = json_array_get_object_element (edits, i);

      if (g_cancellable_set_error_if_cancelled (mcp_request_get_cancellable (request), error))
        return FALSE;

      if (!files_buffer_replace (buffer, mcp_json_object_get_string (edit, "old_text"),
                                 mcp_json_object_get_string (edit, "new_text"),
                                 mcp_json_object_get_boolean (edit, "replace_all", FALSE), max_size,
                                 error))
        {
          g_prefix_error (error, "Nothing was changed. In edits[%u], ", i);
          return FALSE;
        }
    }

  return TRUE;
}

static void
answer (McpRequest *request, const Document *document, FilesBuffer *buffer, gsize max_bytes)
{
  g_autoptr (JsonObject) object = json_object_new ();
  g_autoptr (GString) diff = files_diff_new (document->text->str, buffer, max_bytes);
  g_autofree char *header = g_strdup_printf ("--- %1$s\n+++ %1$s\n", document->path);
  gboolean dry_run = mcp_request_get_boolean (request, "dry_run", FALSE);
  gboolean truncated = diff->len > max_bytes;
  gboolean changed = diff->len > 0;

  g_string_truncate (diff, max_bytes);
  g_string_prepend (diff, changed ? header : "");
  files_set_text (object, "path", document->path);
  json_object_set_boolean_member (object, "written", changed && !dry_run);
  json_object_set_boolean_member (object, "truncated", truncated);
  files_set_text (object, "diff", diff->str);

  if (truncated)
    g_string_append (diff, "\n[The diff is truncated, but not the edit.]\n");
  if (!changed)
    g_string_append (diff, "[The edits leave the file as it is.]\n");
  else if (dry_run)
    g_string_append (diff, "[A dry run: nothing was written.]\n");

  files_answer (request, diff->str, object);
}

static gboolean
edit_file (McpRequest *request, FilesPolicy *policy, GError **error)
{
  const FilesSettings *settings = files_policy_get_settings (policy);
  g_autoptr (FilesEntry) entry =
      files_entry_new (policy, mcp_request_get_string (request, "path"), FILES_ENTRY_WRITE, error);
  g_auto (Document) document = { NULL };
  g_autoptr (FilesBuffer) buffer = NULL;
  g_autoptr (GBytes) content = NULL;

  if (entry == NULL || !document_load (&document, entry, settings->max_file_bytes, error))
    return FALSE;

  buffer = files_buffer_new (document.text->str);
  if (!apply_edits (request, buffer, document.text->len + settings->max_file_bytes, error) ||
      (content = document_encode (&document, files_buffer_get_text (buffer), error)) == NULL)
    return FALSE;

  if (!mcp_request_get_boolean (request, "dry_run", FALSE) &&
      !g_bytes_equal (content, document.bytes) &&
      !files_store_replace (entry, content, document.bytes, mcp_request_get_cancellable (request),
                            error))
    return FALSE;

  answer (request, &document, buffer, settings->max_bytes);
  return TRUE;
}

const FilesTool files_edit_tool = {
  .name = "edit_file",
  .description = "Replaces pieces of a text file, and answers with a diff. The edits apply in "
                 "order, all or none. The encoding and the line ends are kept.",
  .input_schema =
      "{'type': 'object', 'required': ['path', 'edits'], 'additionalProperties': false,"
      " 'properties': {"
      "  'path': {'type': 'string'},"
      "  'edits': {'type': 'array', 'minItems': 1, 'maxItems': 1000, 'items': {"
      "    'type': 'object', 'required': ['old_text', 'new_text'], 'additionalProperties': false,"
      "    'properties': {"
      "      'old_text': {'type': 'string', 'minLength': 1,"
      "        'description': 'Exact text, with enough around it to be there only once'},"
      "      'new_text': {'type': 'string'},"
      "      'replace_all': {'type': 'boolean', 'description': 'Replace every occurrence'}}}},"
      "  'dry_run': {'type': 'boolean', 'description': 'Only show the diff'}}}",
  .handler = edit_file,
};
