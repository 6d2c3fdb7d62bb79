/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "files-result.h"
#include "files-store.h"
#include "files-tool.h"

#define BASE64_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

/* g_base64_decode() would skip what it does not know, and write a damaged file. */
static GBytes *
decode_content (McpRequest *request, GError **error)
{
  const char *content = mcp_request_get_string (request, "content");
  gsize length = strlen (content);
  guchar *data;

  if (g_strcmp0 (mcp_request_get_string (request, "encoding"), "base64") != 0)
    return g_bytes_new_static (content, length);

  if (length % 4 != 0 || !g_str_has_prefix ("==", content + strspn (content, BASE64_DIGITS)))
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                           "'content' is not base64 with padding and without line breaks.");
      return NULL;
    }

  data = g_base64_decode (content, &length);
  return g_bytes_new_take (data, length);
}

static gboolean
write_file (McpRequest *request, FilesPolicy *policy, GError **error)
{
  GCancellable *cancellable = mcp_request_get_cancellable (request);
  g_autoptr (GBytes) content = decode_content (request, error);
  g_autoptr (JsonObject) object = json_object_new ();
  g_autoptr (FilesEntry) entry = NULL;
  g_autofree char *text = NULL;
  struct stat info;
  gboolean created;

  if (content == NULL)
    return FALSE;

  entry =
      files_entry_new (policy, mcp_request_get_string (request, "path"), FILES_ENTRY_WRITE, error);
  if (entry == NULL || !files_entry_prepare (entry, NULL, &info, error))
    return FALSE;

  created = info.st_mode == 0;
  if (created ? !files_store_new (entry, content, cancellable, error)
              : !files_store_replace (entry, content, NULL, cancellable, error))
    return FALSE;

  files_set_text (object, "path", files_entry_get_path (entry));
  json_object_set_int_member (object, "size", (gint64) g_bytes_get_size (content));
  json_object_set_boolean_member (object, "created", created);
  text = g_strdup_printf ("%s %s with %" G_GSIZE_FORMAT " bytes.", created ? "Created" : "Replaced",
                          files_entry_get_path (entry), g_bytes_get_size (content));
  files_answer (request, text, object);
  return TRUE;
}

const FilesTool files_write_tool = {
  .name = "write_file",
  .description = "Creates a file, with its folders, or replaces all of one. Text is written as "
                 "UTF-8; to change a part and keep the encoding, use edit_file.",
  .input_schema =
      "{'type': 'object', 'required': ['path', 'content'], 'additionalProperties': false,"
      " 'properties': {"
      "  'path': {'type': 'string'},"
      "  'content': {'type': 'string'},"
      "  'encoding': {'type': 'string', 'enum': ['text', 'base64']}}}",
  .hints = MCP_TOOL_HINTS_IDEMPOTENT,
  .handler = write_file,
};
