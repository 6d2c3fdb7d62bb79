/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "files-module.h"

#include "files-schemas.h"

#include <glib/gi18n-lib.h>

#define MAX_CONCURRENCY 8

void
files_answer (McpRequest *request, const char *text, JsonObject *structured)
{
  g_autoptr (JsonNode) node = json_node_init_object (json_node_alloc (), structured);
  g_autoptr (McpResult) result = mcp_result_new ();
  g_autofree char *valid = g_utf8_make_valid (text, -1);

  mcp_result_add_text (result, valid);
  mcp_result_set_structured (result, node);
  mcp_request_return_result (request, result);
}

void
files_set_text (JsonObject *object, const char *key, const char *bytes)
{
  g_autofree char *valid = g_utf8_make_valid (bytes, -1);

  json_object_set_string_member (object, key, valid);
}

static void
files_free (gpointer data)
{
  Files *files = data;

  g_strfreev (files->roots);
  g_strfreev (files->real_roots);
  g_free (files);
}

static gboolean
load_roots (McpPlugin *plugin, Files *files, GError **error)
{
  g_auto (GStrv) given = mcp_plugin_dup_setting_strv (plugin, "roots");

  files->roots = g_new0 (char *, g_strv_length (given) + 1);
  files->real_roots = g_new0 (char *, g_strv_length (given) + 1);

  for (guint i = 0; given[i] != NULL; i++)
    {
      files->roots[i] = mcp_plugin_resolve_path (plugin, given[i]);
      files->real_roots[i] = realpath (files->roots[i], NULL);

      if (files->real_roots[i] == NULL || !g_file_test (files->real_roots[i], G_FILE_TEST_IS_DIR))
        {
          g_set_error (error, MCP_ERROR, MCP_ERROR_NOT_FOUND, _ ("“%s” is not a folder"),
                       files->roots[i]);
          mcp_plugin_locate_error (plugin, NULL, "roots", error);
          return FALSE;
        }
    }

  return TRUE;
}

static gboolean
add_tool (McpPlugin *plugin, Files *files, const FilesTool *definition, GError **error)
{
  g_autofree char *joined = g_strjoinv (", ", files->roots);
  g_autofree char *roots = g_filename_display_name (joined);
  g_autofree char *description =
      g_strdup_printf ("%s Paths must be inside %s; a relative one starts %s.",
                       definition->description, roots, files->roots[1] ? "at the first" : "there");
  g_autoptr (McpTool) tool = mcp_tool_new (definition->name, description, definition->input_schema);

  mcp_tool_set_hints (tool, definition->hints | MCP_TOOL_HINTS_CLOSED_WORLD);
  mcp_feature_set_blocking (MCP_FEATURE (tool), TRUE);
  return mcp_plugin_add_tool (plugin, tool, definition->handler, files, NULL, error);
}

static gboolean
load (McpPlugin *plugin, GError **error)
{
  JsonObject *settings = mcp_plugin_get_settings (plugin);
  Files *files = g_new0 (Files, 1);

  g_object_set_data_full (G_OBJECT (plugin), "files", files, files_free);
  files->max_bytes = (gsize) json_object_get_int_member (settings, "max_bytes");
  files->max_file_bytes = (gsize) json_object_get_int_member (settings, "max_file_bytes");
  mcp_plugin_set_max_concurrency (plugin, MAX_CONCURRENCY);

  if (!load_roots (plugin, files, error) || !add_tool (plugin, files, &files_read_tool, error) ||
      !add_tool (plugin, files, &files_list_tool, error) ||
      !add_tool (plugin, files, &files_search_tool, error) ||
      !files_add_resources (plugin, files, error))
    return FALSE;

  if (json_object_get_boolean_member (settings, "writable") &&
      !add_tool (plugin, files, &files_write_tool, error))
    return FALSE;

  files_watch (plugin, files);
  return TRUE;
}

MCP_DEFINE_MODULE (load, SETTINGS_SCHEMA, TOOL_SCHEMA)
