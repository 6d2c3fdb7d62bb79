/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "workers.h"

#define MAX_THREADS 4

struct _Workers
{
  GThreadPool *pool;
};

typedef struct
{
  GTask *task;
  GTaskThreadFunc func;
} Work;

static void
run (gpointer data, gpointer user_data)
{
  g_autofree Work *work = data;
  g_autoptr (GTask) task = work->task;

  if (!g_task_return_error_if_cancelled (task))
    work->func (task, g_task_get_source_object (task), g_task_get_task_data (task),
                g_task_get_cancellable (task));
}

Workers *
workers_new (void)
{
  Workers *self = g_new (Workers, 1);

  self->pool = g_thread_pool_new (run, NULL, MAX_THREADS, FALSE, NULL);
  return self;
}

void
workers_free (Workers *self)
{
  g_thread_pool_free (self->pool, FALSE, FALSE);
  g_free (self);
}

void
workers_run (Workers *self, GTask *task, GTaskThreadFunc func)
{
  Work work = { g_object_ref (task), func };

  g_thread_pool_push (self->pool, g_memdup2 (&work, sizeof work), NULL);
}
