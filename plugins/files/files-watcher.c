/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "files-module.h"

#include <glib/gi18n-lib.h>

typedef struct
{
  const Files *files;
  GHashTable *watches; /* subscribed URI → Watch */
} Watcher;

typedef struct
{
  McpServer *server;
  char *uri;
  char *real_path;
  GFileMonitor *monitor;
} Watch;

static void
watch_free (gpointer data)
{
  Watch *watch = data;

  g_signal_handlers_disconnect_by_data (watch->monitor, watch);
  g_file_monitor_cancel (watch->monitor);
  g_object_unref (watch->monitor);
  g_free (watch->real_path);
  g_free (watch->uri);
  g_free (watch);
}

static void
on_changed (GFileMonitor *monitor, GFile *file, GFile *other, GFileMonitorEvent event, Watch *watch)
{
  /* A folder's resource is its list of names, which a change inside a file leaves alone. */
  if (event == G_FILE_MONITOR_EVENT_CREATED || event == G_FILE_MONITOR_EVENT_DELETED ||
      (event == G_FILE_MONITOR_EVENT_CHANGED &&
       g_strcmp0 (g_file_peek_path (file), watch->real_path) == 0))
    mcp_server_notify_resource_updated (watch->server, watch->uri);
}

static void
on_subscription_changed (McpPlugin *plugin, const char *uri, gboolean subscribed, Watcher *self)
{
  g_autofree char *real_path = NULL;
  g_autoptr (GFile) file = NULL;
  g_autoptr (GError) error = NULL;
  GFileMonitor *monitor;
  Watch *watch;

  g_hash_table_remove (self->watches, uri);
  if (!subscribed)
    return;

  /* Even that a file changes is not ours to tell outside the roots. */
  real_path = files_resolve (self->files, uri, NULL, NULL);
  if (real_path == NULL)
    return;

  file = g_file_new_for_path (real_path);
  monitor = g_file_monitor (file, G_FILE_MONITOR_NONE, NULL, &error);
  if (monitor == NULL)
    {
      g_message (_ ("Cannot watch a subscribed file: %s"), error->message);
      return;
    }

  watch = g_new (Watch, 1);
  *watch = (Watch){ mcp_plugin_get_server (plugin), g_strdup (uri), g_steal_pointer (&real_path),
                    monitor };
  g_hash_table_insert (self->watches, watch->uri, watch);
  g_signal_connect (monitor, "changed", G_CALLBACK (on_changed), watch);
}

static void
on_unload (McpPlugin *plugin, Watcher *self)
{
  g_signal_handlers_disconnect_by_data (plugin, self);
  g_hash_table_unref (self->watches);
  g_free (self);
}

void
files_watch (McpPlugin *plugin, const Files *files)
{
  Watcher *self = g_new (Watcher, 1);

  self->files = files;
  self->watches = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, watch_free);

  g_signal_connect (plugin, "subscription-changed", G_CALLBACK (on_subscription_changed), self);
  g_signal_connect (plugin, "unload", G_CALLBACK (on_unload), self);
}
