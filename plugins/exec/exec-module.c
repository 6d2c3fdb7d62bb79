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

  /* While it loads. */
  ExecCheck *check;
  guint n_declared; /* tools that were added */
} Exec;

static void
exec_free (gpointer data)
{
  Exec *exec = data;

  g_clear_pointer (&exec->check, exec_check_free);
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
any_tool_sets (McpPlugin *plugin, const char *key)
{
  GPtrArray *tools = mcp_plugin_get_declared_tools (plugin);

  for (guint i = 0; i < tools->len; i++)
    if (json_object_get_boolean_member (mcp_plugin_get_declaration (plugin, tools->pdata[i]), key))
      return TRUE;

  return FALSE;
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

static gboolean
add_next_tool (gpointer plugin)
{
  Exec *exec = g_object_get_data (plugin, "exec");
  GPtrArray *tools = mcp_plugin_get_declared_tools (plugin);
  g_autoptr (GError) error = NULL;

  if (exec->n_declared == tools->len)
    {
      exec_check_start (g_steal_pointer (&exec->check), exec->workers);
      return G_SOURCE_REMOVE;
    }

  if (exec_add_declared_tool (exec->runner, tools->pdata[exec->n_declared++], exec->check, &error))
    return G_SOURCE_CONTINUE;

  g_clear_pointer (&exec->check, exec_check_free);
  mcp_plugin_finish_load (plugin, error);
  return G_SOURCE_REMOVE;
}

static gboolean
load (McpPlugin *plugin, GError **error)
{
  GPtrArray *tools = mcp_plugin_get_declared_tools (plugin);
  g_auto (GStrv) allowed = mcp_plugin_dup_setting_strv (plugin, "allow");
  gboolean with_run_command = exec_wants_run_command (plugin);
  /* Not always, or two manifests that only declare tools would clash over read_job. */
  gboolean with_jobs =
      any_tool_sets (plugin, "background") ||
      mcp_json_object_get_boolean (mcp_plugin_get_settings (plugin), "jobs", with_run_command);
  gboolean with_write = with_run_command || any_tool_sets (plugin, "interactive");
  Exec *exec = exec_new (plugin, with_jobs);
  g_autoptr (ExecCheck) check = exec_check_new (plugin, exec->launcher);

  if (!check_encoding (plugin, error))
    return FALSE;

  if (!with_run_command && tools->len == 0)
    mcp_plugin_report_problem (
        plugin, _ ("No command is allowed. Set “allow” or “shell”, or declare tools"));

  if (with_run_command && !exec_add_run_command (exec->runner, with_jobs, error))
    return FALSE;
  if (with_jobs && !exec_add_job_tools (plugin, exec->jobs, with_write, error))
    return FALSE;

  for (gsize i = 0; allowed[i] != NULL; i++)
    exec_check_add_program (check, allowed[i], NULL);

  exec->check = g_steal_pointer (&check);
  mcp_plugin_defer_load (plugin);
  mcp_run_in_turns (add_next_tool, g_object_ref (plugin), g_object_unref);
  return TRUE;
}

MCP_DEFINE_MODULE (load, SETTINGS_SCHEMA, TOOL_SCHEMA)
