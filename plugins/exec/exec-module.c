/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "exec-module.h"

#include "exec-schemas.h"

#include <glib/gi18n-lib.h>

static void
exec_free (gpointer data)
{
  Exec *exec = data;

  g_clear_pointer (&exec->launcher, exec_launcher_free);
  g_clear_pointer (&exec->jobs, exec_jobs_free);
  g_free (exec);
}

const char *
exec_get_shell (Exec *exec)
{
  JsonNode *shell = json_object_get_member (exec->settings, "shell");

  if (json_node_get_value_type (shell) == G_TYPE_STRING)
    return json_node_get_string (shell);

  return json_node_get_boolean (shell) ? "/bin/sh" : NULL;
}

static gboolean
declares_background_tool (McpPlugin *plugin)
{
  GPtrArray *tools = mcp_plugin_get_declared_tools (plugin);

  for (guint i = 0; i < tools->len; i++)
    if (json_object_get_boolean_member (mcp_plugin_get_declaration (plugin, tools->pdata[i]),
                                        "background"))
      return TRUE;

  return FALSE;
}

static gboolean
load (McpPlugin *plugin, GError **error)
{
  GPtrArray *tools = mcp_plugin_get_declared_tools (plugin);
  g_auto (GStrv) allowed = mcp_plugin_dup_setting_strv (plugin, "allow");
  Exec *exec = g_new0 (Exec, 1);
  gboolean with_run_command, with_jobs;

  g_object_set_data_full (G_OBJECT (plugin), "exec", exec, exec_free);
  exec->plugin = plugin;
  exec->settings = mcp_plugin_get_settings (plugin);
  exec->launcher = exec_launcher_new (plugin, error);
  if (exec->launcher == NULL)
    return FALSE;

  for (gsize i = 0; allowed[i] != NULL; i++)
    {
      g_autoptr (GError) missing = NULL;

      if (!exec_launcher_check_program (exec->launcher, allowed[i], &missing))
        mcp_plugin_report_problem (plugin, missing->message);
    }

  with_run_command = allowed[0] != NULL || exec_get_shell (exec) != NULL;
  if (!with_run_command && tools->len == 0)
    mcp_plugin_report_problem (
        plugin, _ ("No command is allowed. Set “allow” or “shell”, or declare tools"));

  /* Not always, or two manifests that only declare tools would clash over read_job. */
  with_jobs = declares_background_tool (plugin) || json_object_get_boolean_member_with_default (
                                                       exec->settings, "jobs", with_run_command);
  exec->jobs = exec_jobs_new (plugin, with_jobs);

  if (with_run_command && !exec_add_run_command (exec, with_jobs, error))
    return FALSE;
  if (with_jobs && !exec_add_job_tools (exec, error))
    return FALSE;

  for (guint i = 0; i < tools->len; i++)
    if (!exec_add_declared_tool (exec, tools->pdata[i], error))
      return FALSE;

  return TRUE;
}

MCP_DEFINE_MODULE (load, SETTINGS_SCHEMA, TOOL_SCHEMA)
