/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "files-resources.h"
#include "files-schemas.h"
#include "files-tool.h"
#include "files-watcher.h"

#include <glib/gi18n-lib.h>

#define MAX_CONCURRENCY 8
#define TURN_POLL (50 * G_TIME_SPAN_MILLISECOND)

/* Belongs to its plugin. */
typedef struct
{
  FilesSettings settings;
  GStrv deny_rules;
  /* Holds one item, which a call takes while it changes files. Two edits of a file then both
   * apply, and nothing is moved between the check of a path and its use. */
  GAsyncQueue *turn;
} Module;

typedef struct
{
  Module *module;
  const FilesTool *tool;
} Binding;

static const FilesTool *const tools[] = {
  &files_read_tool, &files_list_tool, &files_search_tool,           &files_write_tool,
  &files_edit_tool, &files_move_tool, &files_create_directory_tool, &files_trash_tool,
};

static void
module_free (gpointer data)
{
  Module *self = data;

  g_strfreev (self->settings.roots);
  g_strfreev (self->settings.real_roots);
  g_clear_pointer (&self->settings.deny, files_deny_free);
  g_free (self->settings.ripgrep);
  workers_free (self->settings.workers);
  g_strfreev (self->deny_rules);
  g_async_queue_unref (self->turn);
  g_free (self);
}

static gboolean
changes_files (const FilesTool *tool)
{
  return !(tool->hints & MCP_TOOL_HINTS_READ_ONLY);
}

static gboolean
run_tool (McpRequest *request, gpointer user_data, GError **error)
{
  const Binding *binding = user_data;
  GCancellable *cancellable = mcp_request_get_cancellable (request);
  g_autoptr (FilesPolicy) policy = files_policy_new (&binding->module->settings);
  gboolean done;

  if (!changes_files (binding->tool))
    return binding->tool->handler (request, policy, error);

  while (g_async_queue_timeout_pop (binding->module->turn, TURN_POLL) == NULL)
    if (g_cancellable_set_error_if_cancelled (cancellable, error))
      return FALSE;

  done = !g_cancellable_set_error_if_cancelled (cancellable, error) &&
         binding->tool->handler (request, policy, error);
  g_async_queue_push (binding->module->turn, binding->module);
  return done;
}

static gboolean
add_tool (Module *self, const FilesTool *definition, GError **error)
{
  GStrv roots = self->settings.roots;
  g_autofree char *joined = g_strjoinv (", ", roots);
  g_autofree char *shown = g_filename_display_name (joined);
  g_autofree char *description =
      g_strdup_printf ("%s Paths must be inside %s; a relative one starts %s.",
                       definition->description, shown, roots[1] ? "at the first" : "there");
  g_autofree char *schema = g_strdelimit (g_strdup (definition->input_schema), "'", '"');
  g_autoptr (McpTool) tool = mcp_tool_new (definition->name, description, schema);
  Binding binding = { self, definition };

  mcp_tool_set_hints (tool, definition->hints | MCP_TOOL_HINTS_CLOSED_WORLD);
  mcp_feature_set_blocking (MCP_FEATURE (tool), TRUE);
  return mcp_plugin_add_tool (self->settings.plugin, tool, run_tool,
                              g_memdup2 (&binding, sizeof binding), g_free, error);
}

static gboolean
add_tools (Module *self, GError **error)
{
  McpPlugin *plugin = self->settings.plugin;
  gboolean writable =
      mcp_json_object_get_boolean (mcp_plugin_get_settings (plugin), "writable", FALSE);

  for (gsize i = 0; i < G_N_ELEMENTS (tools); i++)
    if ((writable || !changes_files (tools[i])) && !add_tool (self, tools[i], error))
      return FALSE;

  return TRUE;
}

static gboolean
resolve_roots (FilesSettings *settings, GError **error)
{
  for (guint i = 0; settings->roots[i] != NULL; i++)
    {
      settings->real_roots[i] = realpath (settings->roots[i], NULL);
      if (settings->real_roots[i] == NULL ||
          !g_file_test (settings->real_roots[i], G_FILE_TEST_IS_DIR))
        {
          g_set_error (error, MCP_ERROR, MCP_ERROR_NOT_FOUND, _ ("“%s” is not a folder"),
                       settings->roots[i]);
          return FALSE;
        }
    }

  return TRUE;
}

/* Rules are held against real paths, and the home folder may be a link. The manifest has its ~
 * replaced by now, so that is undone. */
static gboolean
compile_rules (Module *self, GError **error)
{
  const char *home = g_get_home_dir ();
  g_autofree char *real_home = realpath (home, NULL);

  for (GStrv rule = self->deny_rules; *rule != NULL; rule++)
    if (files_path_is_within (*rule, home) && !g_str_equal (home, "/") &&
        !g_str_equal (*rule, home))
      {
        g_autofree char *expanded = *rule;

        *rule = g_strconcat ("~", expanded + strlen (home), NULL);
      }

  self->settings.deny = files_deny_new ((const char *const *) self->deny_rules,
                                        real_home != NULL ? real_home : home, error);
  return self->settings.deny != NULL;
}

static void
load_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Module *self = data;
  GError *error = NULL;

  self->settings.ripgrep = g_find_program_in_path ("rg");
  if (compile_rules (self, &error) && resolve_roots (&self->settings, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
on_loaded (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (McpPlugin) plugin = user_data;
  g_autoptr (GError) error = NULL;
  Module *self = g_task_get_task_data (G_TASK (result));

  if (!g_task_propagate_boolean (G_TASK (result), &error))
    {
      mcp_plugin_locate_error (plugin, NULL, self->settings.deny != NULL ? "roots" : "deny",
                               &error);
      mcp_plugin_finish_load (plugin, error);
      return;
    }

  if (self->settings.ripgrep == NULL && mcp_plugin_wants_tool (plugin, files_search_tool.name))
    mcp_plugin_report_problem (plugin, _ ("search_files needs ripgrep, but “rg” is not in PATH"));

  /* Only now, because older subscriptions come with the resources. */
  files_watch (&self->settings);
  files_add_resources (&self->settings, &error);
  mcp_plugin_finish_load (plugin, error);
}

static gboolean
load (McpPlugin *plugin, GError **error)
{
  JsonObject *given = mcp_plugin_get_settings (plugin);
  Module *self = g_new0 (Module, 1);
  FilesSettings *settings = &self->settings;
  g_autoptr (GTask) task = NULL;

  g_object_set_data_full (G_OBJECT (plugin), "files", self, module_free);
  self->deny_rules = mcp_plugin_dup_setting_strv (plugin, "deny");
  self->turn = g_async_queue_new ();
  g_async_queue_push (self->turn, self);

  settings->plugin = plugin;
  settings->workers = workers_new ();
  settings->max_bytes = (gsize) mcp_json_object_get_int (given, "max_bytes", 0);
  settings->max_file_bytes = (gsize) mcp_json_object_get_int (given, "max_file_bytes", 0);
  settings->roots = mcp_plugin_dup_setting_strv (plugin, "roots");
  settings->real_roots = g_new0 (char *, g_strv_length (settings->roots) + 1);
  for (GStrv root = settings->roots; *root != NULL; root++)
    {
      g_autofree char *relative = *root;

      *root = mcp_plugin_resolve_path (plugin, relative);
    }

  mcp_plugin_set_max_concurrency (plugin, MAX_CONCURRENCY);
  if (!add_tools (self, error))
    return FALSE;

  /* A root may be on a mount that does not answer. */
  task = g_task_new (NULL, NULL, on_loaded, g_object_ref (plugin));
  g_task_set_task_data (task, self, NULL);
  mcp_plugin_defer_load (plugin);
  workers_run (settings->workers, task, load_in_thread);
  return TRUE;
}

MCP_DEFINE_MODULE (load, SETTINGS_SCHEMA, TOOL_SCHEMA)
