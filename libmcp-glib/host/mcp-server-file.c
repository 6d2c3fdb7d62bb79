/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "host/mcp-server-file-private.h"

#include <glib/gi18n-lib.h>

#include "host/mcp-host-server-private.h"
#include "plugin/manifest/mcp-host-file-private.h"

/* An editor saves in several steps. */
#define SETTLE_MILLISECONDS 200

struct _McpServerFile
{
  char *path;
  const McpServerFileEvents *events;
  gpointer user_data;

  GHashTable *servers; /* by name */
  GFileMonitor *monitor;
  GSource *timer;
  GCancellable *reading;
};

typedef struct
{
  char *name;
  McpTarget *target;
} Entry;

static void
entry_clear (gpointer data)
{
  Entry *entry = data;

  g_free (entry->name);
  g_clear_pointer (&entry->target, mcp_target_free);
}

/* NULL if it is disabled. A faulty one is a server that has failed, so that the user sees it. */
static McpTarget *
read_target (McpManifestFile *file, const McpJson *server)
{
  g_autoptr (McpFileStamps) stamps = mcp_file_stamps_new ();
  g_autofree char *working_directory = g_get_current_dir ();
  g_autoptr (McpManifest) manifest = NULL;
  McpTarget faulty = { NULL };

  if (mcp_host_file_excludes (file, server))
    return NULL;

  if (mcp_host_file_check_protection (file, server, &faulty.error))
    manifest = mcp_host_file_create_manifest (file, server, TRUE, working_directory, stamps,
                                              &faulty.error);

  if (manifest != NULL)
    return mcp_target_new_for_manifest (manifest);
  return faulty.error != NULL ? g_memdup2 (&faulty, sizeof faulty) : NULL;
}

static GArray *
read_entries (const char *path, GError **error)
{
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  g_autoptr (McpManifestFile) file = NULL;

  g_array_set_clear_func (entries, entry_clear);
  if (!g_file_test (path, G_FILE_TEST_EXISTS))
    return g_steal_pointer (&entries);

  file = mcp_manifest_file_read (path, error);
  if (file == NULL)
    return NULL;

  if (!mcp_json_is (mcp_host_file_get_servers (file), MCP_JSON_OBJECT))
    {
      mcp_manifest_file_fail (file, mcp_manifest_file_get_root (file), error,
                              _ ("The file needs the object “mcpServers” or “servers”"));
      return NULL;
    }

  MCP_JSON_FOREACH (server, mcp_host_file_get_servers (file))
    {
      McpTarget *target = read_target (file, server);

      if (target != NULL)
        g_array_append_vals (entries, &(Entry){ g_strdup (server->key), target }, 1);
    }

  return g_steal_pointer (&entries);
}

static gboolean
has_same_entry (GArray *entries, McpHostServer *server)
{
  for (guint i = 0; i < entries->len; i++)
    {
      const Entry *entry = &g_array_index (entries, Entry, i);

      if (g_str_equal (entry->name, mcp_host_server_get_name (server)))
        return mcp_target_equal (entry->target, mcp_host_server_get_target (server));
    }

  return FALSE;
}

/* A server whose entry means the same goes on running. */
static void
apply (McpServerFile *self, GArray *entries)
{
  g_autoptr (GHashTable) disabled = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  GHashTableIter iter;
  gpointer server;

  g_hash_table_iter_init (&iter, self->servers);
  while (g_hash_table_iter_next (&iter, NULL, &server))
    if (!has_same_entry (entries, server))
      {
        if (!mcp_host_server_get_enabled (server))
          g_hash_table_add (disabled, g_strdup (mcp_host_server_get_name (server)));
        self->events->remove (self->user_data, server);
        g_hash_table_iter_remove (&iter);
      }

  for (guint i = 0; i < entries->len; i++)
    {
      Entry *entry = &g_array_index (entries, Entry, i);
      g_autoptr (McpHostServer) added = NULL;

      if (g_hash_table_contains (self->servers, entry->name))
        continue;

      added = mcp_host_server_new_for_target (entry->name, g_steal_pointer (&entry->target));
      mcp_host_server_set_enabled (added, !g_hash_table_contains (disabled, entry->name));
      if (self->events->add (self->user_data, added))
        g_hash_table_insert (self->servers, g_strdup (entry->name), g_object_ref (added));
    }
}

static void
read_in_thread (GTask *task, gpointer source, gpointer path, GCancellable *cancellable)
{
  GError *error = NULL;
  GArray *entries = read_entries (path, &error);

  if (entries != NULL)
    g_task_return_pointer (task, entries, (GDestroyNotify) g_array_unref);
  else
    g_task_return_error (task, error);
}

static void
on_read (GObject *source, GAsyncResult *result, gpointer user_data)
{
  McpServerFile *self = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (GArray) entries = g_task_propagate_pointer (G_TASK (result), &error);

  if (entries != NULL)
    apply (self, entries);
  else if (!g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    self->events->problem (self->user_data, error->message);
}

static void
stop_reading (McpServerFile *self)
{
  g_cancellable_cancel (self->reading);
  g_clear_object (&self->reading);
  if (self->timer != NULL)
    g_source_destroy (self->timer);
  g_clear_pointer (&self->timer, g_source_unref);
}

static gboolean
on_settled (gpointer user_data)
{
  McpServerFile *self = user_data;
  g_autoptr (GTask) task = NULL;

  self->reading = g_cancellable_new ();
  task = g_task_new (NULL, self->reading, on_read, self);
  g_task_set_source_tag (task, on_settled);
  g_task_set_task_data (task, g_strdup (self->path), g_free);
  g_task_run_in_thread (task, read_in_thread);
  return G_SOURCE_REMOVE;
}

static void
on_changed (McpServerFile *self)
{
  stop_reading (self);
  self->timer = g_timeout_source_new (SETTLE_MILLISECONDS);
  g_source_set_callback (self->timer, on_settled, self, NULL);
  g_source_attach (self->timer, g_main_context_get_thread_default ());
}

McpServerFile *
mcp_server_file_new (const char *path,
                     const McpServerFileEvents *events,
                     gpointer user_data,
                     GError **error)
{
  g_autofree char *absolute = g_canonicalize_filename (path, NULL);
  g_autofree char *target = realpath (absolute, NULL);
  g_autoptr (GFile) file = g_file_new_for_path (target ?: absolute);
  g_autoptr (GFileMonitor) monitor = g_file_monitor_file (file, G_FILE_MONITOR_NONE, NULL, error);
  g_autoptr (GArray) entries = monitor != NULL ? read_entries (absolute, error) : NULL;
  McpServerFile *self;

  if (entries == NULL)
    return NULL;

  self = g_new (McpServerFile, 1);
  *self = (McpServerFile){ g_steal_pointer (&absolute), events, user_data };
  self->servers = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);
  self->monitor = g_steal_pointer (&monitor);
  g_signal_connect_swapped (self->monitor, "changed", G_CALLBACK (on_changed), self);
  apply (self, entries);
  return self;
}

void
mcp_server_file_free (McpServerFile *self)
{
  stop_reading (self);
  g_signal_handlers_disconnect_by_data (self->monitor, self);
  g_file_monitor_cancel (self->monitor);
  g_object_unref (self->monitor);
  g_hash_table_unref (self->servers);
  g_free (self->path);
  g_free (self);
}
