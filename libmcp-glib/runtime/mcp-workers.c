/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "runtime/mcp-workers-private.h"

#include <gio/gio.h>

typedef struct
{
  McpWorkFunc work;
  McpWorkFunc done;
  gpointer data;
  gpointer holder;
} Job;

static void
run_job (gpointer data, gpointer user_data)
{
  g_autoptr (GTask) task = data;
  Job *job = g_task_get_task_data (task);

  job->work (job->data);
  g_task_return_boolean (task, TRUE);
}

static void
on_job_done (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Job *job = g_task_get_task_data (G_TASK (result));

  g_task_propagate_boolean (G_TASK (result), NULL);
  job->done (job->data);
  g_object_unref (job->holder);
}

gboolean
mcp_workers_run (McpWorkers *self,
                 GMainContext *context,
                 gpointer holder,
                 McpWorkFunc work,
                 McpWorkFunc done,
                 gpointer data,
                 GError **error)
{
  Job job = { work, done, data, g_object_ref (holder) };
  GTask *task;

  if (self->pool == NULL)
    self->pool = g_thread_pool_new (
        run_job, NULL, self->max_threads > 0 ? (int) self->max_threads : -1, FALSE, NULL);

  g_main_context_push_thread_default (context);
  task = g_task_new (NULL, NULL, on_job_done, NULL);
  g_main_context_pop_thread_default (context);
  g_task_set_source_tag (task, mcp_workers_run);
  g_task_set_task_data (task, g_memdup2 (&job, sizeof job), g_free);

  return g_thread_pool_push (self->pool, task, error);
}

void
mcp_workers_clear (McpWorkers *self)
{
  if (self->pool != NULL)
    g_thread_pool_free (g_steal_pointer (&self->pool), FALSE, FALSE);
}
