/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "files-resources.h"

#include "files-entry.h"
#include "files-result.h"
#include "text-encoding.h"

#include <fcntl.h>

#define FOLDER_TYPE "text/uri-list"
#define MAX_LISTED 10000

static McpContent *
read_file (FilesEntry *entry, const char *uri, gsize max_file_bytes, GError **error)
{
  const char *path = files_entry_get_path (entry);
  struct stat info;
  g_auto (FilesFd) fd = files_entry_open_file (entry, O_RDONLY, &info, error);
  g_autoptr (GString) data = fd >= 0 ? files_read_whole (fd, path, max_file_bytes, error) : NULL;
  g_autoptr (GString) text = NULL;
  g_autofree char *encoding = NULL;
  g_autofree char *type = NULL;
  gsize mark;

  if (data == NULL)
    return NULL;

  encoding = text_find_encoding (data->str, data->len, NULL);
  if (encoding == NULL)
    return files_make_blob (uri, path, data);

  text = g_string_sized_new (data->len);
  mark = text_measure_mark (encoding, data->str, data->len);
  text_append_decoded (text, encoding, data->str + mark, data->len - mark, FALSE);
  type = files_guess_type (path, text, "text/plain");
  return mcp_content_new_text_resource (uri, type, text->str);
}

static McpContent *
list_folder (FilesEntry *entry, const char *uri, GCancellable *cancellable, GError **error)
{
  const char *path = files_entry_get_path (entry);
  g_auto (FilesFd) folder = files_entry_open_folder (entry, error);
  g_autoptr (GString) list = g_string_new (NULL);
  g_auto (GStrv) names = NULL;

  if (folder < 0)
    return NULL;

  names = files_list_names (folder, path, NULL, MAX_LISTED + 1, cancellable, error);
  if (names == NULL)
    return NULL;

  for (guint i = 0; names[i] != NULL; i++)
    {
      g_autofree char *child = g_build_filename (path, names[i], NULL);
      g_autofree char *child_uri = files_make_uri (child);

      g_string_append (list,
                       i < MAX_LISTED ? child_uri : "# Truncated; list_directory has the rest.");
      g_string_append (list, "\r\n");
    }

  return mcp_content_new_text_resource (uri, FOLDER_TYPE, list->str);
}

static gboolean
read_resource (McpRequest *request, gpointer user_data, GError **error)
{
  const FilesSettings *settings = user_data;
  const char *uri = mcp_request_get_name (request);
  g_autoptr (FilesPolicy) policy = files_policy_new (settings);
  g_autoptr (FilesEntry) entry = files_entry_new (policy, uri, FILES_ENTRY_READ, error);
  g_autoptr (McpResult) result = mcp_result_new ();
  g_autoptr (McpContent) content = NULL;
  struct stat info;

  if (entry == NULL || !files_entry_find (entry, &info, error))
    return FALSE;

  content = S_ISDIR (info.st_mode)
                ? list_folder (entry, uri, mcp_request_get_cancellable (request), error)
                : read_file (entry, uri, settings->max_file_bytes, error);
  if (content == NULL)
    return FALSE;

  mcp_result_add (result, content);
  mcp_result_set_cache (result, 0, FALSE);
  mcp_request_return_result (request, result);
  return TRUE;
}

static gboolean
add (FilesSettings *settings, McpResource *resource, const char *about, GError **error)
{
  mcp_feature_set_description (MCP_FEATURE (resource), about);
  mcp_feature_set_blocking (MCP_FEATURE (resource), TRUE);
  return mcp_plugin_add_resource (settings->plugin, resource, read_resource, settings, NULL, error);
}

/* A template for each root, so that several manifests can serve files side by side. */
gboolean
files_add_resources (FilesSettings *settings, GError **error)
{
  for (guint i = 0; settings->roots[i] != NULL; i++)
    {
      g_autofree char *name = g_filename_display_basename (settings->roots[i]);
      g_autofree char *uri = files_make_uri (settings->roots[i]);
      g_autofree char *pattern =
          g_strconcat (uri, g_str_has_suffix (uri, "/") ? "" : "/", "{+path}", NULL);
      g_autoptr (McpResource) root = mcp_resource_new (uri, name, FOLDER_TYPE);
      g_autoptr (McpResource) below = mcp_resource_new_template (pattern, name, NULL);

      if (!add (settings, root, "The URIs of what this folder holds", error) ||
          !add (settings, below, "A file or folder inside this folder", error))
        return FALSE;
    }

  return TRUE;
}
