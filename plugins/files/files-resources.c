/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "files-module.h"

#define FOLDER_TYPE "text/uri-list"
#define MAX_LISTED 10000

/* An apostrophe is escaped too, because a URI template cannot hold one. */
char *
files_make_uri (const char *path)
{
  g_autofree char *escaped = g_uri_escape_string (path, "/!$&()*+,:=@", FALSE);

  return g_strconcat ("file://", escaped, NULL);
}

static char *
guess_type (const char *path, const GString *data, const char *fallback)
{
  g_autofree char *type = g_content_type_guess (path, (const guchar *) data->str, data->len, NULL);

  return data->len == 0 || g_content_type_is_unknown (type) ? g_strdup (fallback)
                                                            : g_content_type_get_mime_type (type);
}

static McpContent *
make_blob (const char *uri, const char *path, const GString *data)
{
  g_autofree char *type = guess_type (path, data, "application/octet-stream");
  g_autoptr (GBytes) bytes = g_bytes_new (data->str, data->len);

  return mcp_content_new_blob_resource (uri, type, bytes);
}

McpContent *
files_make_blob (const char *path, const GString *data)
{
  g_autofree char *uri = files_make_uri (path);

  return make_blob (uri, path, data);
}

static McpContent *
read_whole (const Files *files, const FilesPlace *place, const char *uri, GError **error)
{
  struct stat info;
  g_auto (FilesFd) fd = files_place_open_file (place, &info, error);
  g_autoptr (GString) data = NULL;
  g_autofree char *type = NULL;

  if (fd < 0)
    return NULL;

  if ((guint64) info.st_size > files->max_file_bytes)
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_TOO_LARGE,
                   "'%s' is larger than %" G_GSIZE_FORMAT
                   " bytes (max_file_bytes). The read_file tool reads it in pages.",
                   place->path, files->max_file_bytes);
      return NULL;
    }

  data = files_read_range (fd, place->path, 0, info.st_size, error);
  if (data == NULL)
    return NULL;
  if (!g_utf8_validate_len (data->str, data->len, NULL))
    return make_blob (uri, place->path, data);

  type = guess_type (place->path, data, "text/plain");
  return mcp_content_new_text_resource (uri, type, data->str);
}

static McpContent *
list_folder (const FilesPlace *place, const char *uri, GCancellable *cancellable, GError **error)
{
  g_auto (FilesFd) folder = files_place_open_folder (place, error);
  g_autoptr (GString) list = g_string_new (NULL);
  g_auto (GStrv) names = NULL;

  if (folder < 0)
    return NULL;

  names = files_list_names (folder, place->path, NULL, MAX_LISTED + 1, cancellable, error);
  if (names == NULL)
    return NULL;

  for (guint i = 0; names[i] != NULL; i++)
    {
      g_autofree char *path = g_build_filename (place->path, names[i], NULL);
      g_autofree char *child = files_make_uri (path);

      g_string_append (list, i < MAX_LISTED ? child : "# Truncated; list_directory has the rest.");
      g_string_append (list, "\r\n");
    }

  return mcp_content_new_text_resource (uri, FOLDER_TYPE, list->str);
}

static gboolean
read_resource (McpRequest *request, gpointer user_data, GError **error)
{
  const char *uri = mcp_request_get_name (request);
  g_autoptr (FilesPlace) place = files_place_new (user_data, uri, FILES_PLACE_EXISTING, error);
  g_autoptr (McpResult) result = mcp_result_new ();
  g_autoptr (McpContent) content = NULL;
  struct stat info;

  if (place == NULL || !files_place_stat (place, &info, error))
    return FALSE;

  content = S_ISDIR (info.st_mode)
                ? list_folder (place, uri, mcp_request_get_cancellable (request), error)
                : read_whole (user_data, place, uri, error);
  if (content == NULL)
    return FALSE;

  mcp_result_add (result, content);
  mcp_result_set_cache (result, 0, FALSE);
  mcp_request_return_result (request, result);
  return TRUE;
}

static gboolean
add (McpPlugin *plugin, Files *files, McpResource *resource, const char *about, GError **error)
{
  mcp_feature_set_description (MCP_FEATURE (resource), about);
  mcp_feature_set_blocking (MCP_FEATURE (resource), TRUE);
  return mcp_plugin_add_resource (plugin, resource, read_resource, files, NULL, error);
}

/* A template for each root, so that several manifests can serve files side by side. */
gboolean
files_add_resources (McpPlugin *plugin, Files *files, GError **error)
{
  for (guint i = 0; files->roots[i] != NULL; i++)
    {
      g_autofree char *name = g_filename_display_basename (files->roots[i]);
      g_autofree char *uri = files_make_uri (files->roots[i]);
      g_autofree char *pattern =
          g_strconcat (uri, g_str_has_suffix (uri, "/") ? "" : "/", "{+path}", NULL);
      g_autoptr (McpResource) root = mcp_resource_new (uri, name, FOLDER_TYPE);
      g_autoptr (McpResource) below = mcp_resource_new_template (pattern, name, NULL);

      if (!add (plugin, files, root, "The URIs of what this folder holds", error) ||
          !add (plugin, files, below, "A file or folder inside this folder", error))
        return FALSE;
    }

  return TRUE;
}
