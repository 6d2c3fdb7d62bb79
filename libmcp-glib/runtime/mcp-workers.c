/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

/* Waking a thread costs more than a short job does, and threads that run Python take turns in any
 * case. So one thread works through the jobs for as long as it keeps up. When a tick finds that it
 * does not, each job that waits gets a thread. */

#include "runtime/mcp-workers-private.h"

#include <glib/gi18n-lib.h>

#include "runtime/mcp-context-queue-private.h"

#define TICK G_TIME_SPAN_MILLISECOND
/* Jobs are short if this many are taken in a tick. */
#define MIN_TAKEN 8

typedef struct _McpJobQueue
{
  GSource tick;
  GMainContext *context;
  GThreadPool *pool;
  McpContextQueue *done;

  GMutex lock;
  GQueue jobs;
  guint n_runners;
  guint n_taken; /* since the tick was set */
} McpJobQueue;

typedef struct
{
  GList link;
  McpWorkFunc work;
  McpWorkFunc done;
  gpointer holder;
} Job;

static void
finish_job (gpointer data)
{
  g_autofree Job *job = data;

  job->done (job->link.data);
  g_object_unref (job->holder);
}

/* The runner ends if there is none. */
static Job *
take_job (McpJobQueue *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  Job *job = (Job *) g_queue_pop_head_link (&self->jobs);

  if (job != NULL)
    self->n_taken++;
  else
    self->n_runners--;

  return job;
}

static void
run_jobs (gpointer data, gpointer user_data)
{
  McpJobQueue *self = data;
  GMainContext *context = self->context;
  Job *job;

  while ((job = take_job (self)) != NULL)
    {
      job->work (job->link.data);
      mcp_context_queue_post (self->done, finish_job, job, NULL);
    }

  g_source_unref (&self->tick);
  g_main_context_unref (context);
}

/* With the lock. */
static void
add_runner (McpJobQueue *self)
{
  g_autoptr (GError) error = NULL;

  self->n_runners++;
  g_main_context_ref (self->context);
  if (!g_thread_pool_push (self->pool, g_source_ref (&self->tick), &error))
    g_message (_ ("Cannot start a thread: %s"), error->message);
}

static gboolean
on_tick (GSource *source, GSourceFunc callback, gpointer user_data)
{
  McpJobQueue *self = (McpJobQueue *) source;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  gboolean keeps_up = self->n_taken >= MIN_TAKEN;

  /* At the limit of threads, the runners of earlier ticks are still waiting for one. */
  for (guint i = g_thread_pool_unprocessed (self->pool); !keeps_up && i < self->jobs.length; i++)
    add_runner (self);

  self->n_taken = 0;
  g_source_set_ready_time (source,
                           keeps_up && self->jobs.length > 0 ? g_get_monotonic_time () + TICK : -1);
  return G_SOURCE_CONTINUE;
}

static void
job_queue_finalize (GSource *source)
{
  McpJobQueue *self = (McpJobQueue *) source;

  mcp_context_queue_unref (self->done);
  g_mutex_clear (&self->lock);
}

static McpJobQueue *
job_queue_new (GMainContext *context, guint max_threads)
{
  static GSourceFuncs funcs = { .dispatch = on_tick, .finalize = job_queue_finalize };
  McpJobQueue *self = (McpJobQueue *) g_source_new (&funcs, sizeof (McpJobQueue));

  self->done = mcp_context_queue_ref (mcp_context_queue_new (context));
  self->context = mcp_context_queue_get_context (self->done);
  self->pool =
      g_thread_pool_new (run_jobs, NULL, max_threads > 0 ? (int) max_threads : -1, FALSE, NULL);
  g_mutex_init (&self->lock);
  g_source_set_static_name (&self->tick, "[mcp-glib] workers");
  g_source_attach (&self->tick, self->context);
  return self;
}

void
mcp_workers_run (McpWorkers *workers,
                 GMainContext *context,
                 gpointer holder,
                 McpWorkFunc work,
                 McpWorkFunc done,
                 gpointer data)
{
  g_autoptr (GMutexLocker) locker = NULL;
  Job *job = g_new (Job, 1);
  McpJobQueue *self;

  if (workers->queue == NULL)
    workers->queue = job_queue_new (context, workers->max_threads);

  self = workers->queue;
  *job = (Job){ { .data = data }, work, done, g_object_ref (holder) };

  locker = g_mutex_locker_new (&self->lock);
  g_queue_push_tail_link (&self->jobs, &job->link);
  if (self->n_runners == 0)
    add_runner (self);
  else if (g_source_get_ready_time (&self->tick) < 0)
    {
      self->n_taken = 0;
      g_source_set_ready_time (&self->tick, g_get_monotonic_time () + TICK);
    }
}

void
mcp_workers_clear (McpWorkers *workers)
{
  McpJobQueue *self = g_steal_pointer (&workers->queue);
  g_autoptr (GMainContext) context = NULL;

  if (self == NULL)
    return;

  context = g_main_context_ref (self->context);
  g_thread_pool_free (self->pool, FALSE, FALSE);
  mcp_context_queue_free (self->done);
  g_source_destroy (&self->tick);
  g_source_unref (&self->tick);
}
