/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Finds manifests and modules in the loader's directories and files, again after each change. */

#include "config.h"

#include "plugin/mcp-plugin-loader-private.h"

#include <glib/gi18n-lib.h>
#include <stdlib.h>

#include "plugin/mcp-module-private.h"
#include "plugin/mcp-source-private.h"
#include "plugin/mcp-trust-private.h"

#define MANIFEST_SUFFIX ".json"
/* An editor saves in several steps. */
#define SETTLE_SECONDS 0.1

typedef enum
{
  PLACE_FILE,
  PLACE_DIRECTORY,
  PLACE_SEARCH_DIRECTORY,
} PlaceKind;

struct _McpPlace
{
  PlaceKind kind;
  char *path;
  char *problem; /* so that it is reported once */
  GFileMonitor *monitor;
};

typedef struct
{
  McpPluginLoader *loader;
  GPtrArray *found;         /* McpSource, in the order of loading */
  GHashTable *sources;      /* the same, to replace the loader's */
  GHashTable *search_names; /* the files that search directories have supplied */
} Scan;

static void scan_places (McpPluginLoader *self);

static void
stop_monitor (GFileMonitor *monitor)
{
  g_file_monitor_cancel (monitor);
  g_object_unref (monitor);
}

void
mcp_place_free (McpPlace *place)
{
  g_clear_pointer (&place->monitor, stop_monitor);
  g_free (place->problem);
  g_free (place->path);
  g_free (place);
}

static gboolean
is_plugin_name (const char *name)
{
  return name[0] != '.' && !g_str_has_suffix (name, ".schema.json") &&
         (g_str_has_suffix (name, MANIFEST_SUFFIX) || g_str_has_suffix (name, MCP_MODULE_SUFFIX));
}

static void
on_settled (gpointer user_data)
{
  scan_places (user_data);
}

static void
on_changed (GFileMonitor *monitor,
            GFile *file,
            GFile *other_file,
            GFileMonitorEvent event,
            McpPluginLoader *self)
{
  GFile *watched = g_object_get_data (G_OBJECT (monitor), "watched");
  g_autofree char *name = g_file_get_basename (file);

  /* A log or a database may be in the same folder. Kubernetes swaps a link named ..data. */
  if (!g_file_equal (file, watched) && !is_plugin_name (name) && !g_str_has_prefix (name, ".."))
    return;

  if (self->watch)
    mcp_timer_start (&self->scan_timer, self->timers,
                     g_get_monotonic_time () + mcp_seconds_to_span (SETTLE_SECONDS), on_settled,
                     self);
}

static GFileMonitor *
start_monitor (McpPluginLoader *self, const char *path, gboolean is_directory)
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
  g_signal_connect_object (monitor, "changed", G_CALLBACK (on_changed), self, 0);
  return monitor;
}

void
mcp_plugin_loader_update_monitors (McpPluginLoader *self)
{
  if (!self->watch)
    mcp_timer_stop (&self->scan_timer);

  for (guint i = 0; i < self->places->len; i++)
    {
      McpPlace *place = g_ptr_array_index (self->places, i);

      if (!self->watch)
        g_clear_pointer (&place->monitor, stop_monitor);
      else if (place->monitor == NULL)
        place->monitor = start_monitor (self, place->path, place->kind != PLACE_FILE);
    }
}

static void
add_source (Scan *scan, const char *path, gboolean in_directory)
{
  g_autofree char *target = realpath (path, NULL);
  McpPluginLoader *self = scan->loader;
  g_autofree char *old_key = NULL;
  McpSource *source;

  mcp_path_set_add (self->private_paths, path);
  if (target == NULL || g_hash_table_contains (scan->sources, target) ||
      mcp_manifest_is_loaded_above (target))
    return;

  if (!g_hash_table_steal_extended (self->sources, target, (gpointer *) &old_key,
                                    (gpointer *) &source))
    {
      source = mcp_source_new (self, path);
      source->in_directory = in_directory;
      if (self->watch && g_file_test (path, G_FILE_TEST_IS_SYMLINK))
        source->monitor = start_monitor (self, target, FALSE);
    }
  else if (!g_file_test (source->path, G_FILE_TEST_EXISTS))
    {
      g_free (source->path);
      source->path = g_strdup (path);
    }

  mcp_source_read (source);
  if (source->module != NULL)
    mcp_module_add_candidates (source->module, source->path, self->private_paths);
  g_hash_table_insert (scan->sources, g_steal_pointer (&target), source);
  g_ptr_array_add (scan->found, source);
}

/* Whether a manifest speaks for the module at @path, even one that is broken or not enabled. */
static gboolean
has_manifest (Scan *scan, const char *path)
{
  for (guint i = 0; i < scan->found->len; i++)
    {
      McpSource *source = g_ptr_array_index (scan->found, i);
      g_autofree char *directory = g_path_get_dirname (source->path);
      g_autofree char *by_name = mcp_module_find_beside (source->name, directory);
      g_autofree char *by_key = NULL;

      if (source->module != NULL)
        by_key = mcp_module_find_beside (source->module, directory);

      if (!g_str_has_suffix (source->path, MCP_MODULE_SUFFIX) &&
          (g_strcmp0 (by_name, path) == 0 || g_strcmp0 (by_key, path) == 0))
        return TRUE;
    }

  return FALSE;
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

static gboolean
scan_directory (Scan *scan, McpPlace *place, GError **error)
{
  static const char *const suffixes[] = { MANIFEST_SUFFIX, MCP_MODULE_SUFFIX };
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  gboolean searched = place->kind == PLACE_SEARCH_DIRECTORY;
  g_autoptr (GDir) dir = NULL;
  const char *name;

  if (searched && !g_file_test (place->path, G_FILE_TEST_EXISTS))
    return TRUE;

  if (!mcp_trust_directory (place->path, error) ||
      (dir = g_dir_open (place->path, 0, error)) == NULL)
    return FALSE;

  while ((name = g_dir_read_name (dir)) != NULL)
    if (is_plugin_name (name) &&
        (!searched || g_hash_table_add (scan->search_names, g_strdup (name))))
      g_ptr_array_add (paths, g_build_filename (place->path, name, NULL));
  g_ptr_array_sort (paths, compare_names);

  for (gsize pass = 0; pass < G_N_ELEMENTS (suffixes); pass++)
    for (guint i = 0; i < paths->len; i++)
      {
        const char *path = g_ptr_array_index (paths, i);

        if (g_str_has_suffix (path, suffixes[pass]) && (pass == 0 || !has_manifest (scan, path)))
          add_source (scan, path, TRUE);
      }

  return TRUE;
}

static void
scan_place (Scan *scan, McpPlace *place)
{
  g_autofree char *problem = NULL;
  g_autoptr (GError) error = NULL;

  if (place->kind != PLACE_FILE)
    scan_directory (scan, place, &error);
  else if (g_file_test (place->path, G_FILE_TEST_EXISTS) || mcp_trust_file (place->path, &error))
    add_source (scan, place->path, FALSE);

  if (error != NULL)
    problem = g_strdup_printf (_ ("Not loaded: %s"), error->message);
  if (problem != NULL && g_strcmp0 (problem, place->problem) != 0)
    mcp_plugin_loader_report (scan->loader, problem);

  g_free (place->problem);
  place->problem = g_steal_pointer (&problem);
}

static void
scan_places (McpPluginLoader *self)
{
  g_autoptr (GHashTable) search_names =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GPtrArray) found = g_ptr_array_new ();
  Scan scan = { self, found, g_hash_table_new_similar (self->sources), search_names };

  for (guint i = 0; i < self->places->len; i++)
    scan_place (&scan, g_ptr_array_index (self->places, i));

  /* Those that are gone leave first, and free their names. */
  g_hash_table_unref (self->sources);
  self->sources = scan.sources;

  for (guint i = 0; i < found->len; i++)
    mcp_source_apply (g_ptr_array_index (found, i));
}

static void
add_place (McpPluginLoader *self, PlaceKind kind, const char *path)
{
  McpPlace *place = g_new0 (McpPlace, 1);

  place->kind = kind;
  place->path = g_canonicalize_filename (path, NULL);
  g_ptr_array_add (self->places, place);
  mcp_path_set_add (self->private_paths, place->path);

  mcp_plugin_loader_update_monitors (self);
  scan_places (self);
}

/**
 * mcp_plugin_loader_add_directory:
 * @self: a loader
 * @path: (type filename): a directory
 *
 * Loads each `NAME.json` in @path, in the order of their names, and each module there that no
 * manifest speaks for. What fails is told to [signal@PluginLoader::problem] and skipped.
 */
void
mcp_plugin_loader_add_directory (McpPluginLoader *self, const char *path)
{
  g_return_if_fail (MCP_IS_PLUGIN_LOADER (self));
  g_return_if_fail (path != NULL);

  add_place (self, PLACE_DIRECTORY, path);
}

/**
 * mcp_plugin_loader_add_file:
 * @self: a loader
 * @path: (type filename): a manifest, a host's configuration file or a module
 *
 * Loads one file. A failure is told to [signal@PluginLoader::problem].
 */
void
mcp_plugin_loader_add_file (McpPluginLoader *self, const char *path)
{
  g_return_if_fail (MCP_IS_PLUGIN_LOADER (self));
  g_return_if_fail (path != NULL);

  add_place (self, PLACE_FILE, path);
}

void
mcp_plugin_loader_add_search_directory (McpPluginLoader *self, const char *path)
{
  add_place (self, PLACE_SEARCH_DIRECTORY, path);
}
