/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "files-result.h"
#include "files-tool.h"

#include <fcntl.h>

/* What an entry takes as JSON, besides its name. */
#define ENTRY_OVERHEAD 40

/* A link is not followed: even its target's size is not ours to tell. */
static void
add_entry (int folder, const char *name, JsonArray *entries, GString *text)
{
  JsonObject *entry = json_object_new ();
  struct stat info = { 0 };
  const char *type = "other";

  fstatat (folder, name, &info, AT_SYMLINK_NOFOLLOW);
  if (S_ISREG (info.st_mode))
    type = "file";
  else if (S_ISDIR (info.st_mode))
    type = "directory";
  else if (S_ISLNK (info.st_mode))
    type = "symlink";

  files_set_text (entry, "name", name);
  json_object_set_string_member (entry, "type", type);
  json_array_add_object_element (entries, entry);

  if (S_ISREG (info.st_mode))
    {
      json_object_set_int_member (entry, "size", info.st_size);
      g_string_append_printf (text, "%s (%" G_GINT64_FORMAT " bytes)\n", name,
                              (gint64) info.st_size);
    }
  else if (S_ISDIR (info.st_mode))
    g_string_append_printf (text, "%s/\n", name);
  else
    g_string_append_printf (text, "%s (%s)\n", name, type);
}

static void
answer (McpRequest *request,
        const char *path,
        int folder,
        GStrv names,
        guint limit,
        gsize max_bytes)
{
  g_autoptr (JsonObject) object = json_object_new ();
  g_autoptr (GString) text = g_string_new (NULL);
  JsonArray *entries = json_array_new ();
  guint count = 0;

  for (gsize size = 0; names[count] != NULL && count < limit && size < max_bytes; count++)
    {
      add_entry (folder, names[count], entries, text);
      size += strlen (names[count]) + ENTRY_OVERHEAD;
    }

  files_set_text (object, "path", path);
  json_object_set_boolean_member (object, "truncated", names[count] != NULL);

  /* The cursor is a name, so files that come and go do not shift the pages. */
  if (names[count] != NULL)
    {
      g_autofree char *cursor = g_uri_escape_string (names[count - 1], NULL, FALSE);

      json_object_set_string_member (object, "next_cursor", cursor);
      g_string_append_printf (text, "[Truncated. For more, call again with cursor \"%s\".]",
                              cursor);
    }

  json_object_set_array_member (object, "entries", entries);
  files_answer (request, count > 0 ? text->str : "[No entries.]", object);
}

static gboolean
list_directory (McpRequest *request, FilesPolicy *policy, GError **error)
{
  gsize max_bytes = files_policy_get_settings (policy)->max_bytes;
  const char *cursor = mcp_request_get_string (request, "cursor");
  g_autofree char *after = g_uri_unescape_string (cursor, NULL);
  guint64 wanted = mcp_request_get_int (request, "limit", G_MAXINT64);
  guint limit = (guint) MIN (wanted, max_bytes / ENTRY_OVERHEAD + 1);
  g_autoptr (FilesEntry) entry = NULL;
  g_auto (FilesFd) folder = -1;
  g_auto (GStrv) names = NULL;

  if (cursor != NULL && after == NULL)
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                           "'cursor' is not the next_cursor of a listing.");
      return FALSE;
    }

  entry =
      files_entry_new (policy, mcp_request_get_string (request, "path"), FILES_ENTRY_READ, error);
  if (entry == NULL || (folder = files_entry_open_folder (entry, error)) < 0)
    return FALSE;

  names = files_list_names (folder, files_entry_get_path (entry), after, limit + 1,
                            mcp_request_get_cancellable (request), error);
  if (names == NULL)
    return FALSE;

  answer (request, files_entry_get_path (entry), folder, names, limit, max_bytes);
  return TRUE;
}

const FilesTool files_list_tool = {
  .name = "list_directory",
  .description = "Lists a folder, sorted by name and in pages.",
  .input_schema =
      "{'type': 'object', 'additionalProperties': false, 'properties': {"
      "  'path': {'type': 'string', 'default': '.'},"
      "  'cursor': {'type': 'string', 'description': 'The next_cursor of the last page'},"
      "  'limit': {'type': 'integer', 'minimum': 1, 'description': 'At most this many entries'}}}",
  .hints = MCP_TOOL_HINTS_READ_ONLY,
  .handler = list_directory,
};
