/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "exec-check.h"

#include <glib/gi18n-lib.h>

/* After that the plugin serves unchecked, since a dead folder in PATH need not stop every call. */
#define PATIENCE_SECONDS 3

/* All that the worker touches. */
typedef struct
{
  char *cwd;
  char *path;
  McpSandbox *sandbox;
  GHashTable *programs; /* name → whether it was found */

  gboolean cwd_exists;
  GError *sandbox_error;
} Findings;

typedef struct
{
  char *program;
  McpTool *tool;
} Use;

struct _ExecCheck
{
  McpPlugin *plugin; /* NULL once its load has finished */
  Findings *findings;
  GArray *uses;
  GSource *patience;
};

static void
findings_free (gpointer data)
{
  Findings *findings = data;

  g_free (findings->cwd);
  g_free (findings->path);
  g_clear_pointer (&findings->sandbox, mcp_sandbox_unref);
  g_hash_table_unref (findings->programs);
  g_clear_error (&findings->sandbox_error);
  g_free (findings);
}

static void
use_clear (gpointer data)
{
  Use *use = data;

  g_free (use->program);
  g_clear_object (&use->tool);
}

/* A relative path depends on the call, so it passes. */
static gboolean
program_exists (const char *program, const char *path)
{
  g_autofree char *found = NULL;

  if (strchr (program, '/') != NULL)
    return !g_path_is_absolute (program) || g_file_test (program, G_FILE_TEST_IS_EXECUTABLE);

  found = mcp_find_program (program, path);
  return found != NULL;
}

static void
look_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Findings *findings = data;
  GHashTableIter iter;
  gpointer program;

  findings->cwd_exists = g_file_test (findings->cwd, G_FILE_TEST_IS_DIR);
  if (findings->sandbox != NULL)
    mcp_sandbox_check (findings->sandbox, &findings->sandbox_error);

  g_hash_table_iter_init (&iter, findings->programs);
  while (g_hash_table_iter_next (&iter, &program, NULL))
    g_hash_table_iter_replace (&iter, GINT_TO_POINTER (program_exists (program, findings->path)));

  g_task_return_boolean (task, TRUE);
}

/* The tool is still offered, since its program can be installed while the server runs. */
static void
report_missing_program (ExecCheck *self, const Use *use)
{
  g_autoptr (GError) problem = NULL;

  if (strchr (use->program, '/') == NULL)
    g_set_error (&problem, MCP_ERROR, MCP_ERROR_NOT_FOUND,
                 _ ("The program “%s” is not in PATH (%s)"), use->program, self->findings->path);
  else
    g_set_error (&problem, MCP_ERROR, MCP_ERROR_NOT_FOUND, _ ("%s is missing or not executable"),
                 use->program);

  if (use->tool != NULL)
    mcp_plugin_locate_error (self->plugin, use->tool, "argv", &problem);
  mcp_plugin_report_problem (self->plugin, problem->message);
}

static gboolean
report_findings (ExecCheck *self, GError **error)
{
  Findings *findings = self->findings;

  if (!findings->cwd_exists)
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_NOT_FOUND, _ ("“%s” is not a folder"),
                   findings->cwd);
      mcp_plugin_locate_error (self->plugin, NULL, "cwd", error);
      return FALSE;
    }

  if (g_error_matches (findings->sandbox_error, MCP_ERROR, MCP_ERROR_NOT_FOUND))
    {
      g_propagate_error (error, g_steal_pointer (&findings->sandbox_error));
      mcp_plugin_locate_error (self->plugin, NULL, "sandbox", error);
      return FALSE;
    }

  if (findings->sandbox_error != NULL)
    mcp_plugin_report_problem (self->plugin, findings->sandbox_error->message);

  for (guint i = 0; i < self->uses->len; i++)
    {
      const Use *use = &g_array_index (self->uses, Use, i);

      if (g_hash_table_lookup (findings->programs, use->program) == NULL)
        report_missing_program (self, use);
    }

  return TRUE;
}

static void
on_looked (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (ExecCheck) self = user_data;
  g_autoptr (GError) error = NULL;

  if (self->plugin == NULL)
    return;

  report_findings (self, &error);
  mcp_plugin_finish_load (self->plugin, error);
}

static gboolean
on_patience_over (gpointer user_data)
{
  ExecCheck *self = user_data;
  g_autoptr (McpPlugin) plugin = g_steal_pointer (&self->plugin);

  mcp_plugin_report_problem (plugin, _ ("The working directory, a folder of PATH or a path of the "
                                        "sandbox does not answer. Is a network mount down?"));
  mcp_plugin_finish_load (plugin, NULL);
  return G_SOURCE_REMOVE;
}

ExecCheck *
exec_check_new (McpPlugin *plugin, ExecLauncher *launcher)
{
  McpSandbox *sandbox = exec_launcher_get_sandbox (launcher);
  ExecCheck *self = g_new0 (ExecCheck, 1);

  self->plugin = g_object_ref (plugin);
  self->uses = g_array_new (FALSE, FALSE, sizeof (Use));
  g_array_set_clear_func (self->uses, use_clear);

  self->findings = g_new0 (Findings, 1);
  self->findings->cwd = g_strdup (exec_launcher_get_cwd (launcher));
  self->findings->path = g_strdup (exec_launcher_get_path (launcher));
  self->findings->sandbox = sandbox != NULL ? mcp_sandbox_ref (sandbox) : NULL;
  self->findings->programs = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return self;
}

void
exec_check_free (ExecCheck *self)
{
  /* Once it is started, the findings are the task's. */
  if (self->patience != NULL)
    g_source_destroy (self->patience);
  else
    findings_free (self->findings);

  g_clear_pointer (&self->patience, g_source_unref);
  g_array_unref (self->uses);
  g_clear_object (&self->plugin);
  g_free (self);
}

void
exec_check_add_program (ExecCheck *self, const char *program, McpTool *tool)
{
  Use use = { g_strdup (program), tool != NULL ? g_object_ref (tool) : NULL };

  g_array_append_val (self->uses, use);
  g_hash_table_insert (self->findings->programs, g_strdup (program), NULL);
}

void
exec_check_start (ExecCheck *self, Workers *workers)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, on_looked, self);

  self->patience = g_timeout_source_new (PATIENCE_SECONDS * 1000);
  g_source_set_callback (self->patience, on_patience_over, self, NULL);
  g_source_attach (self->patience, g_main_context_get_thread_default ());

  g_task_set_task_data (task, self->findings, findings_free);
  workers_run (workers, task, look_in_thread);
}
