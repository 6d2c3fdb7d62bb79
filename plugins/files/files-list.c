/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "files-module.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>

/* What an entry takes as JSON, besides its name. */
#define ENTRY_OVERHEAD 40

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DIR, closedir)

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

static void
keep_first (GPtrArray *names, guint limit)
{
  g_ptr_array_sort (names, compare_names);
  g_ptr_array_set_size (names, (int) MIN (names->len, limit));
}

GStrv
files_list_names (int folder,
                  const char *path,
                  const char *after,
                  guint limit,
                  GCancellable *cancellable,
                  GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  g_auto (FilesFd) fd = openat (folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  g_autoptr (DIR) dir = fd >= 0 ? fdopendir (fd) : NULL;
  struct dirent *entry;

  if (dir == NULL)
    {
      files_fail (path, error);
      return NULL;
    }

  fd = -1;

  for (errno = 0; (entry = readdir (dir)) != NULL; errno = 0)
    {
      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return NULL;
      if (g_str_equal (entry->d_name, ".") || g_str_equal (entry->d_name, "..") ||
          g_strcmp0 (entry->d_name, after) <= 0)
        continue;

      g_ptr_array_add (names, g_strdup (entry->d_name));
      if (names->len / 2 > limit)
        keep_first (names, limit);
    }

  if (errno != 0)
    {
      files_fail (path, error);
      return NULL;
    }

  keep_first (names, limit);
  g_ptr_array_add (names, NULL);
  return (GStrv) g_ptr_array_free (g_steal_pointer (&names), FALSE);
}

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
        const Files *files,
        const char *path,
        int folder,
        GStrv names,
        guint limit)
{
  g_autoptr (JsonObject) object = json_object_new ();
  g_autoptr (GString) text = g_string_new (NULL);
  JsonArray *entries = json_array_new ();
  guint count = 0;

  for (gsize size = 0; names[count] != NULL && count < limit && size < files->max_bytes; count++)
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
list_directory (McpRequest *request, gpointer user_data, GError **error)
{
  const Files *files = user_data;
  const char *cursor = mcp_request_get_string (request, "cursor");
  g_autofree char *after = g_uri_unescape_string (cursor, NULL);
  guint64 wanted = mcp_request_get_int (request, "limit", G_MAXINT64);
  guint limit = (guint) MIN (wanted, files->max_bytes / ENTRY_OVERHEAD + 1);
  g_autoptr (FilesPlace) place = NULL;
  g_auto (FilesFd) folder = -1;
  g_auto (GStrv) names = NULL;

  if (cursor != NULL && after == NULL)
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                           "'cursor' is not the next_cursor of a listing.");
      return FALSE;
    }

  place = files_place_new (files, mcp_request_get_string (request, "path"), FILES_PLACE_EXISTING,
                           error);
  if (place == NULL || (folder = files_place_open_folder (place, error)) < 0)
    return FALSE;

  names = files_list_names (folder, place->path, after, limit + 1,
                            mcp_request_get_cancellable (request), error);
  if (names == NULL)
    return FALSE;

  answer (request, files, place->path, folder, names, limit);
  return TRUE;
}

const FilesTool files_list_tool = {
  .name = "list_directory",
  .description = "Lists a folder, sorted by name and in pages.",
  .input_schema =
      "{ \"type\": \"object\", \"additionalProperties\": false, \"properties\": {"
      "    \"path\": { \"type\": \"string\", \"default\": \".\" },"
      "    \"cursor\": { \"type\": \"string\", \"description\": \"The last page's next_cursor\" },"
      "    \"limit\": { \"type\": \"integer\", \"minimum\": 1,"
      "      \"description\": \"At most this many entries\" } } }",
  .hints = MCP_TOOL_HINTS_READ_ONLY,
  .handler = list_directory,
};
