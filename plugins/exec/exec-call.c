/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "exec-module.h"
#include "exec-report.h"

/* A request whose command is about to be started. */
typedef struct
{
  McpRequest *request;
  McpCommand *command;
  char *reader;
  double timeout;
  gboolean background;
} Turn;

/* A request that waits for its job. It lasts as long as the job runs. */
typedef struct
{
  McpRequest *request;
  ExecJob *job;
  gulong cancelled_id;
} Call;

/* The server answers as soon as this returns, without waiting for the processes to end. */
static void
on_cancelled (GCancellable *cancellable, gpointer user_data)
{
  Call *call = user_data;

  exec_report_partial_output (call->job, call->request);
  exec_job_stop (call->job);
}

/* Only output counts as headway, so that a client can still tell a stalled command. */
static void
on_output (ExecJob *job, gpointer user_data)
{
  Call *call = user_data;
  g_autofree char *message =
      g_strdup_printf ("%" G_GUINT64_FORMAT " bytes of output", exec_job_get_output_size (job));

  mcp_request_heartbeat (call->request, message);
}

static void
on_finished (ExecJob *job, gpointer user_data)
{
  Call *call = user_data;

  g_signal_handlers_disconnect_by_data (job, call);
  g_cancellable_disconnect (mcp_request_get_cancellable (call->request), call->cancelled_id);

  if (exec_job_get_error (job) != NULL)
    mcp_request_return_error (call->request, exec_job_get_error (job));
  else
    {
      g_autoptr (McpResult) result = exec_report_outcome (job);

      mcp_request_return_result (call->request, result);
    }

  g_object_unref (call->request);
  g_free (call);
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

static void
answer_when_finished (McpRequest *request, ExecJob *job)
{
  Call *call = g_new0 (Call, 1);

  call->request = g_object_ref (request);
  call->job = job;
  g_signal_connect (job, "output", G_CALLBACK (on_output), call);
  g_signal_connect (job, "finished", G_CALLBACK (on_finished), call);
  call->cancelled_id = g_cancellable_connect (mcp_request_get_cancellable (request),
                                              G_CALLBACK (on_cancelled), call, NULL);
}

static gboolean
launch (Exec *exec, const Turn *turn, GError **error)
{
  McpRequest *request = turn->request;
  ExecJob *job;

  if (g_cancellable_set_error_if_cancelled (mcp_request_get_cancellable (request), error))
    return FALSE;

  job = exec_jobs_start (exec->jobs, turn->command, mcp_request_get_caller (request),
                         turn->background, error);
  if (job == NULL)
    return FALSE;

  exec_job_set_reader (job, turn->reader);

  /* A job that could not start gets no id: its error is on the way. */
  if (turn->background && mcp_command_is_running (turn->command))
    {
      g_autoptr (McpResult) result = exec_report_job (job);

      mcp_request_return_result (request, result);
      return TRUE;
    }

  answer_when_finished (request, job);
  mcp_request_call_later (request, json_object_get_double_member (exec->settings, "task_after"),
                          become_task, g_memdup2 (&turn->timeout, sizeof turn->timeout), g_free);
  return TRUE;
}

/* A spawn holds up the loop for a moment. With one for each iteration, a ping that follows a burst
 * of calls does not wait for all of them. */
static gboolean
launch_next (gpointer user_data)
{
  Exec *exec = user_data;
  g_autofree Turn *turn = g_queue_pop_head (&exec->turns);
  gboolean more = !g_queue_is_empty (&exec->turns);
  g_autoptr (GError) error = NULL;

  if (!launch (exec, turn, &error))
    mcp_request_return_error (turn->request, error);

  g_free (turn->reader);
  g_object_unref (turn->command);
  g_object_unref (turn->request);
  return more;
}

static void
release_plugin (gpointer exec)
{
  g_object_unref (((Exec *) exec)->plugin);
}

/* Under a prefix, a plain read_job would be another plugin's, and would not know the job. */
static char *
name_reader (McpRequest *request, const char *tool)
{
  const char *called = mcp_request_get_name (request);

  return g_strdup_printf ("%.*sread_job", (int) (strlen (called) - strlen (tool)), called);
}

gboolean
exec_call_start (Exec *exec, McpRequest *request, const ExecCall *call, GError **error)
{
  McpCommand *command;
  Turn turn;

  command = exec_launcher_prepare (exec->launcher, call->argv, call->cwd, call->input, error);
  if (command == NULL)
    return FALSE;

  if (call->background)
    g_object_set (command, "timeout",
                  call->timeout > 0 ? call->timeout
                                    : json_object_get_double_member (exec->settings, "job_timeout"),
                  NULL);
  else if (call->timeout > 0)
    mcp_request_set_timeout (request, call->timeout);

  if (g_queue_is_empty (&exec->turns))
    {
      g_autoptr (GSource) source = g_idle_source_new ();

      /* At idle priority, one command that floods its output would keep the others from starting.
       */
      g_source_set_priority (source, G_PRIORITY_DEFAULT);
      g_object_ref (exec->plugin);
      g_source_set_callback (source, launch_next, exec, release_plugin);
      g_source_attach (source, g_main_context_get_thread_default ());
    }

  turn = (Turn){ g_object_ref (request), command, name_reader (request, call->tool), call->timeout,
                 call->background };
  g_queue_push_tail (&exec->turns, g_memdup2 (&turn, sizeof turn));
  return TRUE;
}
