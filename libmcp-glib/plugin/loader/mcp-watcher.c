/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "plugin/loader/mcp-watcher-private.h"

#include <glib/gi18n-lib.h>

#include "runtime/mcp-context-queue-private.h"
#include "runtime/mcp-timer-private.h"

/* An editor saves in several steps. */
#define SETTLE_SECONDS 0.1

/* The owner and the thread each have a reference. */
struct _McpWatcher
{
  McpContextQueue *results;
  McpWatcherFunc func;
  gpointer user_data;
  GMainContext *context;
  int stopped; /* atomic */

  /* The rest belongs to the thread. */
  McpScan *scan;
  GHashTable *monitors; /* by path; NULL where there can be none */
  McpTimerQueue *timers;
  McpTimer settle_timer;
};

typedef struct
{
  McpScan *scan;
  McpWatcherFunc func;
  gpointer user_data;
} Result;

static void rescan (McpWatcher *self, gboolean after_change);

static void
mcp_watcher_clear (gpointer data)
{
  McpWatcher *self = data;

  mcp_scan_unref (self->scan);
  mcp_context_queue_unref (self->results);
  g_main_context_unref (self->context);
}

static void
deliver (gpointer data)
{
  Result *result = data;

  result->func (result->scan, result->user_data);
}

static void
result_free (gpointer data)
{
  mcp_scan_unref (((Result *) data)->scan);
  g_free (data);
}

static void
on_settled (gpointer self)
{
  rescan (self, TRUE);
}

static void
on_changed (GFileMonitor *monitor,
            GFile *file,
            GFile *other_file,
            GFileMonitorEvent event,
            McpWatcher *self)
{
  GFile *watched = g_object_get_data (G_OBJECT (monitor), "watched");
  g_autofree char *name = g_file_get_basename (file);

  /* A log or a database may be in the same folder. Kubernetes swaps a link named ..data. */
  if (g_file_equal (file, watched) || mcp_scan_is_plugin_name (name) ||
      g_str_has_prefix (name, ".."))
    mcp_timer_start (&self->settle_timer, self->timers,
                     g_get_monotonic_time () + mcp_seconds_to_span (SETTLE_SECONDS), on_settled,
                     self);
}

static GFileMonitor *
start_monitor (McpWatcher *self, const char *path, gboolean is_directory)
{
  /* The default VFS may be GVfs, which would connect to the session bus. */
  g_autoptr (GFile) file = g_vfs_get_file_for_path (g_vfs_get_local (), path);
  g_autoptr (GError) error = NULL;
  GFileMonitor *monitor;

  if (is_directory)
    monitor = g_file_monitor_directory (file, G_FILE_MONITOR_NONE, NULL, &error);
  else
    monitor = g_file_monitor_file (file, G_FILE_MONITOR_NONE, NULL, &error);

  if (monitor == NULL)
    {
      g_message (_ ("Changes to %s will need a restart: %s"), path, error->message);
      return NULL;
    }

  g_object_set_data_full (G_OBJECT (monitor), "watched", g_steal_pointer (&file), g_object_unref);
  g_signal_connect (monitor, "changed", G_CALLBACK (on_changed), self);
  return monitor;
}

static void
stop_monitor (gpointer monitor)
{
  if (monitor == NULL)
    return;

  g_file_monitor_cancel (monitor);
  g_object_unref (monitor);
}

static gboolean
is_unwanted (gpointer path, gpointer monitor, gpointer wanted)
{
  return !g_hash_table_contains (wanted, path);
}

/* Returns whether there is a new monitor. */
static gboolean
update_monitors (McpWatcher *self)
{
  GHashTable *wanted = mcp_scan_get_watched_paths (self->scan);
  gboolean added = FALSE;
  GHashTableIter iter;
  gpointer path, is_folder;

  g_hash_table_foreach_remove (self->monitors, is_unwanted, wanted);

  g_hash_table_iter_init (&iter, wanted);
  while (g_hash_table_iter_next (&iter, &path, &is_folder))
    if (!g_hash_table_contains (self->monitors, path))
      added |= g_hash_table_insert (self->monitors, g_strdup (path),
                                    start_monitor (self, path, is_folder != NULL));

  return added;
}

static void
rescan (McpWatcher *self, gboolean after_change)
{
  /* A file may have changed between its reading and the start of its monitor. */
  for (; after_change || update_monitors (self); after_change = FALSE)
    {
      g_autoptr (McpScan) previous = self->scan;

      self->scan = mcp_scan_repeat (previous, after_change);
      if (after_change || !mcp_scan_equal (self->scan, previous))
        {
          Result result = { mcp_scan_ref (self->scan), self->func, self->user_data };

          mcp_context_queue_post (self->results, deliver, g_memdup2 (&result, sizeof result),
                                  result_free);
        }
    }
}

static gpointer
run (gpointer data)
{
  McpWatcher *self = data;

  g_main_context_push_thread_default (self->context);
  self->timers = mcp_timer_queue_new (self->context);
  self->monitors = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, stop_monitor);

  rescan (self, FALSE);
  while (!g_atomic_int_get (&self->stopped))
    g_main_context_iteration (self->context, TRUE);

  g_hash_table_unref (self->monitors);
  mcp_timer_queue_free (self->timers);
  g_main_context_pop_thread_default (self->context);
  g_atomic_rc_box_release_full (self, mcp_watcher_clear);
  return NULL;
}

McpWatcher *
mcp_watcher_new (McpScan *scan, GMainContext *context, McpWatcherFunc func, gpointer user_data)
{
  McpWatcher *self = g_atomic_rc_box_new0 (McpWatcher);
  g_autoptr (GThread) thread = NULL;
  g_autoptr (GError) error = NULL;

  self->results = mcp_context_queue_ref (mcp_context_queue_new (context));
  self->func = func;
  self->user_data = user_data;
  self->context = g_main_context_new ();
  self->scan = mcp_scan_ref (scan);

  thread = g_thread_try_new ("mcp-watcher", run, g_atomic_rc_box_acquire (self), &error);
  if (thread == NULL)
    {
      g_message (_ ("Changes to plugins will need a restart: %s"), error->message);
      g_atomic_rc_box_release (self);
    }

  return self;
}

void
mcp_watcher_free (McpWatcher *self)
{
  mcp_context_queue_free (self->results);
  g_atomic_int_set (&self->stopped, TRUE);
  g_main_context_wakeup (self->context);
  g_atomic_rc_box_release_full (self, mcp_watcher_clear);
}
