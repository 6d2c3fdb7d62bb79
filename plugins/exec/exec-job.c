/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "exec-job.h"

struct _ExecJob
{
  GObject parent_instance;

  char *id;
  char *prefix;
  char *label;
  McpCommand *command;
  GCancellable *stop;
  ExecSpool *spool;
  guint64 output_size;
  GTimer *elapsed;
  GTimer *silence;
  ExecJobState state;
  GError *error;
};

enum
{
  SIGNAL_OUTPUT,
  SIGNAL_FINISHED,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (ExecJob, exec_job, G_TYPE_OBJECT)

static void
exec_job_finalize (GObject *object)
{
  ExecJob *self = EXEC_JOB (object);

  g_free (self->id);
  g_free (self->prefix);
  g_free (self->label);
  g_clear_object (&self->command);
  g_clear_object (&self->stop);
  g_clear_pointer (&self->spool, exec_spool_free);
  g_timer_destroy (self->elapsed);
  g_timer_destroy (self->silence);
  g_clear_error (&self->error);

  G_OBJECT_CLASS (exec_job_parent_class)->finalize (object);
}

static void
exec_job_class_init (ExecJobClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = exec_job_finalize;

  signals[SIGNAL_OUTPUT] = g_signal_new ("output", EXEC_TYPE_JOB, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                         NULL, G_TYPE_NONE, 0);
  signals[SIGNAL_FINISHED] = g_signal_new ("finished", EXEC_TYPE_JOB, G_SIGNAL_RUN_LAST, 0, NULL,
                                           NULL, NULL, G_TYPE_NONE, 0);
}

static void
exec_job_init (ExecJob *self)
{
  self->id = mcp_random_token ();
  self->stop = g_cancellable_new ();
  self->elapsed = g_timer_new ();
  self->silence = g_timer_new ();
}

static void
on_output (McpCommand *command, McpCommandStream stream, GBytes *bytes, gpointer user_data)
{
  ExecJob *self = user_data;

  self->output_size += g_bytes_get_size (bytes);
  if (self->spool != NULL)
    exec_spool_append (self->spool, stream, bytes);

  g_timer_start (self->silence);
  g_signal_emit (self, signals[SIGNAL_OUTPUT], 0);
}

static void
on_finished (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (ExecJob) self = user_data;

  if (mcp_command_run_finish (self->command, result, &self->error))
    self->state = EXEC_JOB_EXITED;
  else if (g_error_matches (self->error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    self->state = EXEC_JOB_STOPPED;
  else if (g_error_matches (self->error, MCP_ERROR, MCP_ERROR_TIMEOUT))
    self->state = EXEC_JOB_TIMED_OUT;
  else
    self->state = EXEC_JOB_NOT_STARTED;

  g_timer_stop (self->elapsed);
  g_signal_emit (self, signals[SIGNAL_FINISHED], 0);
}

ExecJob *
exec_job_start (McpCommand *command, const ExecJobOptions *options)
{
  ExecJob *self = g_object_new (EXEC_TYPE_JOB, NULL);

  self->command = g_object_ref (command);
  self->prefix = g_strdup (options->prefix);
  self->label = g_strdup (options->label);
  if (options->spool_bytes > 0)
    self->spool = exec_spool_new (options->spool_bytes, options->label);

  g_signal_connect_object (command, "output", G_CALLBACK (on_output), self, G_CONNECT_DEFAULT);
  mcp_command_run_async (command, self->stop, on_finished, g_object_ref (self));
  return self;
}

void
exec_job_stop (ExecJob *self)
{
  g_cancellable_cancel (self->stop);
}

const char *
exec_job_get_id (ExecJob *self)
{
  return self->id;
}

const char *
exec_job_get_prefix (ExecJob *self)
{
  return self->prefix;
}

const char *
exec_job_get_label (ExecJob *self)
{
  return self->label;
}

ExecJobState
exec_job_get_state (ExecJob *self)
{
  return self->state;
}

const GError *
exec_job_get_error (ExecJob *self)
{
  return self->error;
}

McpCommand *
exec_job_get_command (ExecJob *self)
{
  return self->command;
}

ExecSpool *
exec_job_get_spool (ExecJob *self)
{
  return self->spool;
}

guint64
exec_job_get_output_size (ExecJob *self)
{
  return self->output_size;
}

double
exec_job_get_elapsed (ExecJob *self)
{
  return g_timer_elapsed (self->elapsed, NULL);
}

double
exec_job_get_silence (ExecJob *self)
{
  return g_timer_elapsed (self->silence, NULL);
}
