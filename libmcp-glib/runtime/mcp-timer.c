/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "runtime/mcp-timer-private.h"

#include "runtime/mcp-turn-private.h"

#include <time.h>

/* Waking up this late means that the process was stopped, or the loop was held. What a timer waits
 * for may have come in time and be lying in a descriptor, so the other sources go first: for enough
 * iterations to turn that into an answer, unless they use up this much processor time before. */
#define LATE (20 * G_TIME_SPAN_MILLISECOND)
#define CATCH_UP_ITERATIONS 32
#define CATCH_UP_CPU_TIME (20 * G_TIME_SPAN_MILLISECOND)

struct _McpTimerQueue
{
  GSource source;
  GPtrArray *heap;           /* McpTimer, earliest first */
  gint64 expected;           /* the time of the next dispatch, if nothing delays it */
  guint catch_up_iterations; /* that are left */
  gint64 catch_up_end;       /* in the processor time of the thread */
};

static inline McpTimer *
timer_at (McpTimerQueue *self, guint index)
{
  return g_ptr_array_index (self->heap, index);
}

static inline void
put (McpTimerQueue *self, guint index, McpTimer *timer)
{
  self->heap->pdata[index] = timer;
  timer->index = index;
}

/* Moves the gap at @index to where @timer belongs, and fills it. */
static void
settle (McpTimerQueue *self, guint index, McpTimer *timer)
{
  while (index > 0 && timer_at (self, (index - 1) / 2)->deadline > timer->deadline)
    {
      put (self, index, timer_at (self, (index - 1) / 2));
      index = (index - 1) / 2;
    }

  for (guint child = 2 * index + 1; child < self->heap->len; child = 2 * index + 1)
    {
      if (child + 1 < self->heap->len &&
          timer_at (self, child + 1)->deadline < timer_at (self, child)->deadline)
        child++;
      if (timer_at (self, child)->deadline >= timer->deadline)
        break;
      put (self, index, timer_at (self, child));
      index = child;
    }

  put (self, index, timer);
}

static void
wake_up_at (McpTimerQueue *self, gint64 time)
{
  self->expected = MAX (time, g_get_monotonic_time ());
  g_source_set_ready_time (&self->source, time);
}

static gint64
get_cpu_time (void)
{
  struct timespec time;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * G_USEC_PER_SEC + time.tv_nsec / 1000;
}

static gboolean
is_catching_up (McpTimerQueue *self, gint64 now)
{
  if (self->catch_up_iterations > 0)
    {
      self->catch_up_iterations =
          get_cpu_time () < self->catch_up_end ? self->catch_up_iterations - 1 : 0;
    }
  else if (now - self->expected > LATE)
    {
      self->catch_up_iterations = CATCH_UP_ITERATIONS;
      self->catch_up_end = get_cpu_time () + CATCH_UP_CPU_TIME;
    }

  return self->catch_up_iterations > 0;
}

static gboolean
mcp_timer_queue_dispatch (GSource *source, GSourceFunc callback, gpointer user_data)
{
  McpTimerQueue *self = (McpTimerQueue *) source;
  gint64 now = g_source_get_time (source);
  gint64 turn = mcp_turn_begin ();

  if (is_catching_up (self, now))
    return G_SOURCE_CONTINUE;

  /* Counted, so that a timer that restarts itself in the past cannot hold the loop. */
  for (guint budget = self->heap->len; budget > 0 && self->heap->len > 0; budget--)
    {
      McpTimer *timer = timer_at (self, 0);

      if (timer->deadline > now)
        break;
      mcp_timer_stop (timer);
      timer->func (timer->user_data);
      if (mcp_turn_is_over (turn))
        break;
    }

  if (!g_source_is_destroyed (source))
    wake_up_at (self, self->heap->len > 0 ? timer_at (self, 0)->deadline : -1);
  return G_SOURCE_CONTINUE;
}

static void
mcp_timer_queue_finalize (GSource *source)
{
  g_ptr_array_unref (((McpTimerQueue *) source)->heap);
}

McpTimerQueue *
mcp_timer_queue_new (GMainContext *context)
{
  static GSourceFuncs funcs = {
    .dispatch = mcp_timer_queue_dispatch,
    .finalize = mcp_timer_queue_finalize,
  };
  McpTimerQueue *self = (McpTimerQueue *) g_source_new (&funcs, sizeof (McpTimerQueue));

  self->heap = g_ptr_array_new ();
  g_source_set_static_name (&self->source, "[mcp-glib] deadlines");
  g_source_attach (&self->source, context);
  return self;
}

void
mcp_timer_queue_free (McpTimerQueue *self)
{
  for (guint i = 0; i < self->heap->len; i++)
    timer_at (self, i)->queue = NULL;
  g_ptr_array_set_size (self->heap, 0);

  g_source_destroy (&self->source);
  g_source_unref (&self->source);
}

void
mcp_timer_start (McpTimer *timer,
                 McpTimerQueue *queue,
                 gint64 deadline,
                 McpTimerFunc func,
                 gpointer user_data)
{
  gint64 wake_up = g_source_get_ready_time (&queue->source);

  mcp_timer_stop (timer);
  *timer = (McpTimer){ queue, MAX (deadline, 0), 0, func, user_data };
  g_ptr_array_add (queue->heap, timer);
  settle (queue, queue->heap->len - 1, timer);

  if (wake_up < 0 || timer->deadline < wake_up)
    wake_up_at (queue, timer->deadline);
}

/* Leaves the source's wake-up as it is: changing it costs a system call, and a wake-up that finds
 * nothing due is harmless. */
void
mcp_timer_stop (McpTimer *timer)
{
  McpTimerQueue *queue = g_steal_pointer (&timer->queue);
  McpTimer *last;

  if (queue == NULL)
    return;

  last = g_ptr_array_steal_index_fast (queue->heap, queue->heap->len - 1);
  if (last != timer)
    settle (queue, timer->index, last);
}
