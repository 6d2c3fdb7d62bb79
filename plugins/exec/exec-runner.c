/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "exec-runner.h"

#include "exec-json.h"
#include "exec-report.h"

struct _ExecRunner
{
  McpPlugin *plugin;
  JsonObject *settings;
  ExecLauncher *launcher;
  ExecJobs *jobs;
  Workers *workers;
};

/* A request that waits for its job: to finish or, in the background, to start. */
typedef struct
{
  ExecRunner *runner;
  McpRequest *request;
  GBytes *input;
  double timeout;
  JsonArray *ok_exit_codes;
  gboolean background;
  gboolean interactive;
  ExecJson *json;
  char *timeout_advice;

  ExecJob *job;
  gulong cancelled_id;
} Run;

static void
run_free (Run *run)
{
  g_autoptr (McpPlugin) plugin = run->runner->plugin;

  if (run->job != NULL)
    {
      g_cancellable_disconnect (mcp_request_get_cancellable (run->request), run->cancelled_id);
      g_signal_handlers_disconnect_by_data (exec_job_get_command (run->job), run);
      g_signal_handlers_disconnect_by_data (run->job, run);
      g_object_unref (run->job);
    }

  g_clear_pointer (&run->input, g_bytes_unref);
  g_clear_pointer (&run->json, exec_json_free);
  g_free (run->timeout_advice);
  g_object_unref (run->request);
  g_free (run);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Run, run_free)

ExecRunner *
exec_runner_new (McpPlugin *plugin, ExecLauncher *launcher, ExecJobs *jobs, Workers *workers)
{
  ExecRunner self = { plugin, mcp_plugin_get_settings (plugin), launcher, jobs, workers };

  return g_memdup2 (&self, sizeof self);
}

void
exec_runner_free (ExecRunner *self)
{
  g_free (self);
}

McpPlugin *
exec_runner_get_plugin (ExecRunner *self)
{
  return self->plugin;
}

/* The server answers as soon as this returns, without waiting for the processes to end. */
static void
on_cancelled (GCancellable *cancellable, gpointer user_data)
{
  Run *run = user_data;

  if (run->timeout_advice != NULL && mcp_request_get_time_left (run->request) == 0)
    {
      g_autoptr (JsonNode) advice = json_node_init_string (json_node_alloc (), run->timeout_advice);

      mcp_request_set_failure_detail (run->request, "advice", advice);
    }

  exec_report_partial_output (run->job, run->request);
  exec_job_stop (run->job);
}

/* Only output counts as headway, so that a client can still tell a stalled command. */
static void
on_output (McpCommand *command, McpCommandStream stream, GBytes *bytes, gpointer user_data)
{
  Run *run = user_data;
  g_autofree char *message = g_strdup_printf ("%" G_GUINT64_FORMAT " bytes of output",
                                              exec_job_get_output_size (run->job));

  if (run->json != NULL && stream == MCP_COMMAND_STREAM_STDOUT)
    exec_json_append (run->json, bytes);
  mcp_request_heartbeat (run->request, message);
}

static void
on_started_in_background (McpCommand *command, gpointer user_data)
{
  g_autoptr (Run) run = user_data;
  g_autoptr (McpResult) result = exec_report_job (run->job);

  mcp_request_return_result (run->request, result);
}

static gboolean
has_succeeded (Run *run)
{
  int exit_code = mcp_command_get_exit_code (exec_job_get_command (run->job));

  for (guint i = 0; i < json_array_get_length (run->ok_exit_codes); i++)
    if (json_array_get_int_element (run->ok_exit_codes, i) == exit_code)
      return TRUE;

  return FALSE;
}

static void
on_finished (ExecJob *job, gpointer user_data)
{
  g_autoptr (Run) run = user_data;
  g_autoptr (McpResult) result = NULL;

  if (exec_job_get_error (job) != NULL)
    {
      mcp_request_return_error (run->request, exec_job_get_error (job));
      return;
    }

  result = exec_report_outcome (job);
  mcp_result_set_is_error (result, !has_succeeded (run));

  if (run->json != NULL)
    exec_json_answer (g_steal_pointer (&run->json), run->request, result, run->runner->workers);
  else
    mcp_request_return_result (run->request, result);
}

/* Quick commands are spared the polling. For a client without tasks nothing changes. */
static gboolean
become_task (McpRequest *request, gpointer user_data, GError **error)
{
  double timeout = *(double *) user_data;

  /* A task has a long deadline of its own, but a limit that was asked for still holds. */
  if (mcp_request_start_task (request, NULL) != NULL && timeout > 0)
    mcp_request_set_timeout (request, timeout);

  return TRUE;
}

static gboolean
start_job (Run *run, McpCommand *command, GError **error)
{
  JsonObject *settings = run->runner->settings;
  ExecJob *job;

  mcp_command_set_input (command, run->input);
  mcp_command_set_interactive (command, run->interactive);
  if (run->background)
    mcp_command_set_timeout (
        command,
        run->timeout > 0 ? run->timeout : json_object_get_double_member (settings, "job_timeout"));

  job = exec_jobs_start (run->runner->jobs, command, mcp_request_get_caller (run->request),
                         run->background, error);
  if (job == NULL)
    return FALSE;

  run->job = g_object_ref (job);
  g_signal_connect (job, "finished", G_CALLBACK (on_finished), run);
  run->cancelled_id = g_cancellable_connect (mcp_request_get_cancellable (run->request),
                                             G_CALLBACK (on_cancelled), run, NULL);

  /* A job that cannot start gets no id, but its error. */
  if (run->background)
    {
      g_signal_connect (command, "started", G_CALLBACK (on_started_in_background), run);
      return TRUE;
    }

  g_signal_connect (command, "output", G_CALLBACK (on_output), run);
  mcp_request_call_later (run->request, json_object_get_double_member (settings, "task_after"),
                          become_task, g_memdup2 (&run->timeout, sizeof run->timeout), g_free);
  return TRUE;
}

static void
on_prepared (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Run *run = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (McpCommand) command =
      exec_launcher_prepare_finish (run->runner->launcher, result, &error);

  if (command == NULL || !start_job (run, command, &error))
    {
      mcp_request_return_error (run->request, error);
      run_free (run);
    }
}

void
exec_runner_run (ExecRunner *self, McpRequest *request, const ExecCall *call)
{
  Run *run = g_new0 (Run, 1);

  g_object_ref (self->plugin);
  run->runner = self;
  run->request = g_object_ref (request);
  run->input = call->input != NULL ? g_bytes_new (call->input, strlen (call->input)) : NULL;
  run->timeout = call->timeout;
  run->ok_exit_codes =
      call->ok_exit_codes ?: json_object_get_array_member (self->settings, "ok_exit_codes");
  run->background = call->background;
  run->interactive = call->interactive;
  run->json = call->json ? exec_json_new (self->settings) : NULL;
  run->timeout_advice = g_strdup (call->timeout_advice);

  if (!call->background && call->timeout > 0)
    mcp_request_set_timeout (request, call->timeout);

  exec_launcher_prepare_async (self->launcher, call->argv, call->cwd,
                               mcp_request_get_cancellable (request), on_prepared, run);
}
