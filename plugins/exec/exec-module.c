/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "exec-declared.h"
#include "exec-job-tools.h"
#include "exec-run-command.h"
#include "exec-schemas.h"
#include "text-encoding.h"

#include <glib/gi18n-lib.h>

/* The state of one manifest. It belongs to the plugin. */
typedef struct
{
  Workers *workers;
  ExecLauncher *launcher;
  ExecJobs *jobs;
  ExecRunner *runner;
} Exec;

static void
exec_free (gpointer data)
{
  Exec *exec = data;

  exec_runner_free (exec->runner);
  exec_jobs_free (exec->jobs);
  exec_launcher_free (exec->launcher);
  workers_free (exec->workers);
  g_free (exec);
}

static Exec *
exec_new (McpPlugin *plugin, gboolean with_jobs)
{
  Exec *exec = g_new0 (Exec, 1);

  exec->workers = workers_new ();
  exec->launcher = exec_launcher_new (plugin, exec->workers);
  exec->jobs = exec_jobs_new (plugin, with_jobs);
  exec->runner = exec_runner_new (plugin, exec->launcher, exec->jobs, exec->workers);
  g_object_set_data_full (G_OBJECT (plugin), "exec", exec, exec_free);
  return exec;
}

static gboolean
check_encoding (McpPlugin *plugin, GError **error)
{
  const char *label = mcp_json_object_get_string (mcp_plugin_get_settings (plugin), "encoding");
  g_autofree char *encoding = NULL;

  if (label == NULL || (encoding = text_encoding_for_label (label)) != NULL)
    return TRUE;

  g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS, _ ("“%s” is not a known encoding"),
               label);
  mcp_plugin_locate_error (plugin, NULL, "encoding", error);
  return FALSE;
}

/* Loading goes through the declared tools twice: to see what they need, and to add them. */
typedef struct
{
  McpPlugin *plugin;
  guint n_seen;
  gboolean has_background;
  gboolean has_interactive;

  Exec *exec;
  ExecCheck *check;
  guint n_added;
} Loader;

static void
loader_free (gpointer data)
{
  g_autofree Loader *self = data;

  g_clear_pointer (&self->check, exec_check_free);
  g_object_unref (self->plugin);
}

static void
look_at_tool (Loader *self, McpTool *tool)
{
  JsonObject *declaration = mcp_plugin_get_declaration (self->plugin, tool);

  self->has_background |= json_object_get_boolean_member (declaration, "background");
  self->has_interactive |= json_object_get_boolean_member (declaration, "interactive");
}

static gboolean
add_own_tools (Loader *self, GError **error)
{
  McpPlugin *plugin = self->plugin;
  g_auto (GStrv) allowed = mcp_plugin_dup_setting_strv (plugin, "allow");
  gboolean with_run_command = exec_wants_run_command (plugin);
  /* Not always, or two manifests that only declare tools would clash over read_job. */
  gboolean with_jobs =
      self->has_background ||
      mcp_json_object_get_boolean (mcp_plugin_get_settings (plugin), "jobs", with_run_command);
  gboolean with_write = with_run_command || self->has_interactive;

  self->exec = exec_new (plugin, with_jobs);
  self->check = exec_check_new (plugin, self->exec->launcher);

  if (!check_encoding (plugin, error))
    return FALSE;

  if (!with_run_command && self->n_seen == 0)
    mcp_plugin_report_problem (
        plugin, _ ("No command is allowed. Set “allow” or “shell”, or declare tools"));

  if (with_run_command && !exec_add_run_command (self->exec->runner, with_jobs, error))
    return FALSE;
  if (with_jobs && !exec_add_job_tools (plugin, self->exec->jobs, with_write, error))
    return FALSE;

  for (gsize i = 0; allowed[i] != NULL; i++)
    exec_check_add_program (self->check, allowed[i], NULL);

  return TRUE;
}

static gboolean
load_some (gpointer data)
{
  Loader *self = data;
  GPtrArray *tools = mcp_plugin_get_declared_tools (self->plugin);
  g_autoptr (GError) error = NULL;

  if (self->n_seen < tools->len)
    look_at_tool (self, tools->pdata[self->n_seen++]);
  else if (self->exec == NULL)
    add_own_tools (self, &error);
  else if (self->n_added < tools->len)
    exec_add_declared_tool (self->exec->runner, tools->pdata[self->n_added++], self->check, &error);
  else
    exec_check_start (g_steal_pointer (&self->check), self->exec->workers);

  if (error != NULL)
    mcp_plugin_finish_load (self->plugin, error);

  return error == NULL && (self->exec == NULL || self->check != NULL);
}

static gboolean
load (McpPlugin *plugin, GError **error)
{
  Loader *self = g_new0 (Loader, 1);

  self->plugin = g_object_ref (plugin);
  mcp_plugin_defer_load (plugin);
  mcp_run_in_turns (load_some, self, loader_free);
  return TRUE;
}

MCP_DEFINE_MODULE (load, SETTINGS_SCHEMA, TOOL_SCHEMA)
