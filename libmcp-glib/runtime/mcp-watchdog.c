/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "runtime/mcp-watchdog-private.h"

#include <glib/gi18n-lib.h>

#include "runtime/mcp-timer-private.h"

#define LOOKS_PER_LIMIT 4

/* A source that is never ready. The context calls it before and after it sleeps, which tells the
 * thread what it needs without waking an idle loop. */
struct _McpWatchdog
{
  GSource source;
  GThread *thread;
  gint64 limit;

  GMutex lock;
  GCond stop;
  gboolean stopping;
  const char *suspect;
  guint phase; /* atomic: odd while the context is awake, and never the same twice */
};

static gboolean
mcp_watchdog_prepare (GSource *source, int *timeout)
{
  McpWatchdog *self = (McpWatchdog *) source;

  g_atomic_int_set (&self->phase, (self->phase | 1) + 1);
  *timeout = -1;
  return FALSE;
}

static gboolean
mcp_watchdog_check (GSource *source)
{
  McpWatchdog *self = (McpWatchdog *) source;

  g_atomic_int_set (&self->phase, self->phase | 1);
  return FALSE;
}

static void
report_stall (const char *suspect, gint64 span)
{
  double seconds = mcp_span_to_seconds (span);

  if (suspect != NULL)
    g_warning (
        "The main loop has been held for %.1f s by the handler of “%s”. No request is served "
        "meanwhile; a handler that waits has to be marked as blocking.",
        seconds, suspect);
  else
    g_warning ("The main loop has been held for %.1f s, outside any handler.", seconds);
}

/* Counts looks and not time, so that a process that was suspended is not taken for wedged. */
static gpointer
watch (gpointer data)
{
  McpWatchdog *self = data;
  gint64 interval = self->limit / LOOKS_PER_LIMIT;
  guint last_phase = 0;
  guint n_looks = 0;

  g_mutex_lock (&self->lock);
  while (!self->stopping)
    {
      g_autofree char *suspect = NULL;
      guint phase;

      if (g_cond_wait_until (&self->stop, &self->lock, g_get_monotonic_time () + interval))
        continue;

      phase = g_atomic_int_get (&self->phase);
      suspect = g_strdup (self->suspect);
      g_mutex_unlock (&self->lock);

      if (phase != last_phase && n_looks >= LOOKS_PER_LIMIT)
        g_message (_ ("The main loop runs again, after about %.1f s."),
                   mcp_span_to_seconds (n_looks * interval));

      n_looks = phase == last_phase && phase % 2 == 1 ? n_looks + 1 : 0;
      last_phase = phase;
      if (n_looks == LOOKS_PER_LIMIT)
        report_stall (suspect, self->limit);

      g_mutex_lock (&self->lock);
    }
  g_mutex_unlock (&self->lock);

  return NULL;
}

McpWatchdog *
mcp_watchdog_new (GMainContext *context, double seconds)
{
  static GSourceFuncs funcs = { mcp_watchdog_prepare, mcp_watchdog_check };
  McpWatchdog *self = (McpWatchdog *) g_source_new (&funcs, sizeof (McpWatchdog));

  self->limit = MAX (mcp_seconds_to_span (seconds), 10 * G_TIME_SPAN_MILLISECOND);
  g_mutex_init (&self->lock);
  g_cond_init (&self->stop);

  /* A context looks at no source that is less urgent than one that is ready. */
  g_source_set_priority (&self->source, G_MININT);
  g_source_set_static_name (&self->source, "[mcp-glib] watchdog");
  g_source_attach (&self->source, context);

  self->thread = g_thread_new ("mcp-watchdog", watch, self);
  return self;
}

void
mcp_watchdog_free (McpWatchdog *self)
{
  g_mutex_lock (&self->lock);
  self->stopping = TRUE;
  g_cond_signal (&self->stop);
  g_mutex_unlock (&self->lock);
  g_thread_join (self->thread);

  g_mutex_clear (&self->lock);
  g_cond_clear (&self->stop);
  g_source_destroy (&self->source);
  g_source_unref (&self->source);
}

const char *
mcp_watchdog_set_suspect (McpWatchdog *self, const char *name)
{
  const char *before;

  g_mutex_lock (&self->lock);
  before = self->suspect;
  self->suspect = name;
  g_mutex_unlock (&self->lock);
  return before;
}
