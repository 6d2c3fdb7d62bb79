/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "plugin/loader/mcp-scan-private.h"

#include <glib/gi18n-lib.h>
#include <stdlib.h>

#include "plugin/loader/mcp-script-private.h"
#include "plugin/manifest/mcp-recursion-private.h"
#include "plugin/manifest/mcp-trust-private.h"

#define MANIFEST_SUFFIX ".json"

typedef struct
{
  McpLocationKind kind;
  char *path;
  char *settings;
} Location;

struct _McpScan
{
  McpPluginEnvironment *environment;
  GPtrArray *search_path; /* of Location */

  GPtrArray *keys;
  GHashTable *sources;
  GPtrArray *problems;
  GHashTable *watched_paths;
};

/* A scan in progress. */
typedef struct
{
  McpScan *scan;
  McpScan *previous;
  gboolean retry;
  GHashTable *default_names; /* the files that default folders have supplied */
  GHashTable *named_modules; /* the files that manifests speak for */
} Walk;

static void
location_clear (gpointer data)
{
  Location *location = data;

  g_free (location->path);
  g_free (location->settings);
}

static void
location_unref (gpointer location)
{
  g_atomic_rc_box_release_full (location, location_clear);
}

static GHashTable *
new_string_table (GDestroyNotify free_value)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_value);
}

McpScan *
mcp_scan_new (McpPluginEnvironment *environment)
{
  McpScan *self = g_atomic_rc_box_new0 (McpScan);

  self->environment = mcp_plugin_environment_ref (environment);
  self->search_path = g_ptr_array_new_with_free_func (location_unref);
  self->keys = g_ptr_array_new_with_free_func (g_free);
  self->sources = new_string_table ((GDestroyNotify) mcp_source_unref);
  self->problems = g_ptr_array_new_with_free_func (g_free);
  self->watched_paths = new_string_table (NULL);
  return self;
}

McpScan *
mcp_scan_ref (McpScan *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
mcp_scan_clear (gpointer data)
{
  McpScan *self = data;

  g_hash_table_unref (self->watched_paths);
  g_ptr_array_unref (self->problems);
  g_hash_table_unref (self->sources);
  g_ptr_array_unref (self->keys);
  g_ptr_array_unref (self->search_path);
  mcp_plugin_environment_unref (self->environment);
}

void
mcp_scan_unref (McpScan *self)
{
  g_atomic_rc_box_release_full (self, mcp_scan_clear);
}

gboolean
mcp_scan_is_plugin_name (const char *name)
{
  return name[0] != '.' && !g_str_has_suffix (name, ".schema.json") &&
         (g_str_has_suffix (name, MANIFEST_SUFFIX) || mcp_is_script (name) ||
          g_str_has_suffix (name, MCP_MODULE_SUFFIX));
}

/* Takes over @source. */
static void
add_source (McpScan *self, const char *key, McpSource *source)
{
  g_ptr_array_add (self->keys, g_strdup (key));
  g_hash_table_insert (self->sources, g_strdup (key), source);
}

static void
watch_file (McpScan *self, const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *name = g_path_get_basename (path);
  gboolean is_covered =
      g_hash_table_lookup (self->watched_paths, folder) != NULL && mcp_scan_is_plugin_name (name);

  if (!is_covered && !g_hash_table_contains (self->watched_paths, path))
    g_hash_table_insert (self->watched_paths, g_strdup (path), GINT_TO_POINTER (FALSE));
}

/* What a source was made from is private, and is watched. */
static void
note_inputs (McpScan *self, McpSource *source)
{
  g_autofree const char **paths = mcp_file_stamps_list_paths (mcp_source_get_stamps (source));

  for (const char **path = paths; *path != NULL; path++)
    {
      g_autofree char *target =
          g_file_test (*path, G_FILE_TEST_IS_SYMLINK) ? realpath (*path, NULL) : NULL;

      mcp_path_set_add (self->environment->private_paths, *path);
      watch_file (self, *path);
      if (target != NULL)
        watch_file (self, target);
    }
}

/* A manifest speaks for the module that it names and for the one of its own name, even if it is
 * broken or not enabled. */
static void
note_modules (Walk *walk, const char *path, McpSource *source)
{
  const char *names[] = { mcp_source_get_name (source), mcp_source_get_module (source) };
  g_autofree char *folder = g_path_get_dirname (path);

  for (gsize i = 0; i < G_N_ELEMENTS (names) && names[i] != NULL; i++)
    {
      g_auto (GStrv) candidates = mcp_module_list_candidates (names[i], folder);

      for (char **candidate = candidates; *candidate != NULL; candidate++)
        g_hash_table_add (walk->named_modules, g_strdup (*candidate));
    }
}

static gboolean
is_current (Walk *walk, McpSource *source)
{
  return source != NULL && !(walk->retry && mcp_source_has_failed_entry (source)) &&
         !mcp_file_stamps_have_changed (mcp_source_get_stamps (source));
}

/* The key is the real path, so that a file is loaded once, however it is reached. */
static void
visit_file (Walk *walk, const char *path, gboolean is_in_folder)
{
  McpScan *self = walk->scan;
  g_autofree char *target = realpath (path, NULL);
  McpSource *source;

  mcp_path_set_add (self->environment->private_paths, path);
  /* An isolated child has the text, and serves it even if the file has gone meanwhile. */
  if (target == NULL && self->environment->is_isolated)
    target = g_strdup (path);
  if (target == NULL || g_hash_table_contains (self->sources, target) ||
      mcp_recursion_is_marked (target))
    return;

  source = mcp_scan_get_source (walk->previous, target);
  source = is_current (walk, source)
               ? mcp_source_ref (source)
               : mcp_source_read (self->environment, path, is_in_folder, source);
  add_source (self, target, source);
  note_inputs (self, source);
  if (!g_str_has_suffix (path, MCP_MODULE_SUFFIX))
    note_modules (walk, path, source);
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

static gboolean
visit_folder (Walk *walk, const Location *location, GError **error)
{
  static const char *const suffixes[] = { MANIFEST_SUFFIX, MCP_MODULE_SUFFIX, MCP_PYTHON_SUFFIX,
                                          MCP_JAVASCRIPT_SUFFIX };
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  gboolean is_default = location->kind == MCP_LOCATION_DEFAULT_FOLDER;
  g_autoptr (GDir) dir = NULL;
  const char *name;

  if (is_default && !g_file_test (location->path, G_FILE_TEST_EXISTS))
    return TRUE;

  if (!mcp_trust_directory (location->path, error) ||
      (dir = g_dir_open (location->path, 0, error)) == NULL)
    return FALSE;

  while ((name = g_dir_read_name (dir)) != NULL)
    if (mcp_scan_is_plugin_name (name) &&
        (!is_default || g_hash_table_add (walk->default_names, g_strdup (name))))
      g_ptr_array_add (paths, g_build_filename (location->path, name, NULL));
  g_ptr_array_sort (paths, compare_names);

  for (gsize pass = 0; pass < G_N_ELEMENTS (suffixes); pass++)
    for (guint i = 0; i < paths->len; i++)
      {
        const char *path = g_ptr_array_index (paths, i);

        if (g_str_has_suffix (path, suffixes[pass]) &&
            !g_hash_table_contains (walk->named_modules, path))
          visit_file (walk, path, TRUE);
      }

  return TRUE;
}

static void
visit_module (Walk *walk, const Location *location, guint position)
{
  g_autofree char *key = g_strdup_printf ("%u", position);
  McpSource *source = mcp_scan_get_source (walk->previous, key);

  add_source (walk->scan, key,
              source != NULL ? mcp_source_ref (source)
                             : mcp_source_new_for_module (walk->scan->environment, location->path,
                                                          location->settings));
}

static void
visit (Walk *walk, Location *location)
{
  McpScan *self = walk->scan;
  g_autoptr (GError) error = NULL;

  g_ptr_array_add (self->search_path, g_atomic_rc_box_acquire (location));
  if (location->kind == MCP_LOCATION_MODULE)
    {
      visit_module (walk, location, self->search_path->len);
      return;
    }

  mcp_path_set_add (self->environment->private_paths, location->path);
  g_hash_table_insert (self->watched_paths, g_strdup (location->path),
                       GINT_TO_POINTER (location->kind != MCP_LOCATION_FILE));

  if (location->kind != MCP_LOCATION_FILE)
    visit_folder (walk, location, &error);
  else if (self->environment->is_isolated || g_file_test (location->path, G_FILE_TEST_EXISTS) ||
           mcp_trust_file (location->path, &error))
    visit_file (walk, location->path, FALSE);

  if (error != NULL)
    g_ptr_array_add (self->problems, g_strdup_printf (_ ("Not loaded: %s"), error->message));
}

static McpScan *
walk_search_path (McpScan *previous, Location *added, gboolean retry)
{
  g_autoptr (GHashTable) default_names = new_string_table (NULL);
  g_autoptr (GHashTable) named_modules = new_string_table (NULL);
  Walk walk = { mcp_scan_new (previous->environment), previous, retry, default_names,
                named_modules };

  for (guint i = 0; i < previous->search_path->len; i++)
    visit (&walk, g_ptr_array_index (previous->search_path, i));
  if (added != NULL)
    visit (&walk, added);

  return walk.scan;
}

McpScan *
mcp_scan_extend (McpScan *self, McpLocationKind kind, const char *path, const char *settings)
{
  Location *location = g_atomic_rc_box_new0 (Location);
  McpScan *scan;

  location->kind = kind;
  location->path =
      kind == MCP_LOCATION_MODULE ? g_strdup (path) : g_canonicalize_filename (path, NULL);
  location->settings = g_strdup (settings);

  scan = walk_search_path (self, location, FALSE);
  location_unref (location);
  return scan;
}

McpScan *
mcp_scan_repeat (McpScan *self, gboolean retry)
{
  return walk_search_path (self, NULL, retry);
}

GPtrArray *
mcp_scan_get_keys (McpScan *self)
{
  return self->keys;
}

McpSource *
mcp_scan_get_source (McpScan *self, const char *key)
{
  return g_hash_table_lookup (self->sources, key);
}

GPtrArray *
mcp_scan_get_problems (McpScan *self)
{
  return self->problems;
}

gboolean
mcp_scan_equal (McpScan *self, McpScan *other)
{
  if (self->keys->len != other->keys->len || self->problems->len != other->problems->len)
    return FALSE;

  for (guint i = 0; i < self->keys->len; i++)
    if (mcp_scan_get_source (self, self->keys->pdata[i]) !=
        mcp_scan_get_source (other, self->keys->pdata[i]))
      return FALSE;

  return TRUE;
}

GHashTable *
mcp_scan_get_watched_paths (McpScan *self)
{
  return self->watched_paths;
}
