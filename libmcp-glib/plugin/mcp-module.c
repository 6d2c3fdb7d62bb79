/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "plugin/mcp-module-private.h"

#include <glib/gi18n-lib.h>
#include <gmodule.h>

#include "plugin/manifest/mcp-trust-private.h"
#include "runtime/mcp-error.h"

#define ENTRY_POINT "mcp_module_query"
#define NO_SETTINGS "{\"additionalProperties\": false}"

typedef guint (*QueryFunc) (guint abi,
                            McpModuleLoadFunc *out_load,
                            const char **out_settings,
                            const char **out_tool);

static gboolean
is_path (const char *name)
{
  return strchr (name, G_DIR_SEPARATOR) != NULL || g_str_has_suffix (name, MCP_MODULE_SUFFIX);
}

static char *
name_file (const char *directory, const char *before, const char *name, const char *after)
{
  g_autofree char *file_name = g_strconcat (before, name, after, NULL);

  return g_canonicalize_filename (file_name, directory);
}

char **
mcp_module_list_candidates (const char *name, const char *directory)
{
  gboolean has_suffix = g_str_has_suffix (name, MCP_MODULE_SUFFIX);
  char **paths = g_new0 (char *, 3);

  paths[0] = name_file (directory, "", name, has_suffix ? "" : MCP_MODULE_SUFFIX);
  if (!is_path (name))
    paths[1] = name_file (directory, "lib", name, MCP_MODULE_SUFFIX);
  return paths;
}

static char *
find_beside (const char *name, const char *directory)
{
  g_auto (GStrv) candidates = mcp_module_list_candidates (name, directory);

  for (char **path = candidates; *path != NULL; path++)
    if (g_file_test (*path, G_FILE_TEST_EXISTS))
      return g_strdup (*path);

  return NULL;
}

char *
mcp_module_find_shipped (const char *name, const char *shipped_directory)
{
  g_autofree char *path = name_file (shipped_directory, "", name, MCP_MODULE_SUFFIX);

  return !is_path (name) && g_file_test (path, G_FILE_TEST_EXISTS) ? g_steal_pointer (&path) : NULL;
}

static char *
find_nearest (const char *name, const char *directory)
{
  g_autoptr (GDir) dir = g_dir_open (directory, 0, NULL);
  guint distance = G_MAXUINT;
  char *nearest = NULL;
  const char *entry;

  while (dir != NULL && (entry = g_dir_read_name (dir)) != NULL)
    {
      g_autofree char *candidate = NULL;

      if (!g_str_has_suffix (entry, MCP_MODULE_SUFFIX))
        continue;

      candidate = g_strndup (entry, strlen (entry) - strlen (MCP_MODULE_SUFFIX));
      if (mcp_is_nearer (name, candidate, &distance))
        {
          g_free (nearest);
          nearest = g_steal_pointer (&candidate);
        }
    }

  return nearest;
}

char *
mcp_module_find (McpManifest *manifest, const char *shipped_directory, GError **error)
{
  const McpJson *named = mcp_json_get (manifest->root, "module");
  const McpJson *place = named != NULL ? named : manifest->root;
  McpManifestFile *file = manifest->file;
  const char *name = manifest->module;
  g_autofree char *shipped = mcp_module_find_shipped (name, shipped_directory);
  g_autofree char *beside = NULL;
  g_autofree char *nearest = NULL;

  /* A bare name without a manifest must not pick up a file in the working directory. */
  if (named != NULL && (manifest->path != NULL || is_path (name)))
    beside = find_beside (name, manifest->directory);

  /* The manifest may be in a project, where tools can create files. */
  if (beside != NULL && shipped != NULL && !g_str_equal (beside, shipped))
    {
      mcp_manifest_file_fail (
          file, place, error,
          _ ("“%s” is both a shipped module and %s; name that file by its path, or remove it"),
          name, beside);
      return NULL;
    }

  if (beside != NULL || shipped != NULL)
    return g_strdup (beside ?: shipped);

  nearest = is_path (name) ? NULL : find_nearest (name, shipped_directory);
  if (nearest != NULL)
    mcp_manifest_file_fail (file, place, error, _ ("There is no module “%s”; did you mean “%s”?"),
                            name, nearest);
  else if (is_path (name))
    mcp_manifest_file_fail (file, place, error, _ ("There is no module “%s”"), name);
  else
    mcp_manifest_file_fail (file, place, error,
                            _ ("There is no module “%s” beside the manifest or in %s"), name,
                            shipped_directory);

  return NULL;
}

static gboolean
query_library (GModule *library,
               McpModuleLoadFunc *load,
               const char **settings_schema,
               const char **tool_schema,
               GError **error)
{
  QueryFunc query;
  guint abi;

  if (!g_module_symbol (library, ENTRY_POINT, (gpointer *) &query))
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED,
                   _ ("%s lacks the symbol %s, which MCP_DEFINE_MODULE defines"),
                   g_module_name (library), ENTRY_POINT);
      return FALSE;
    }

  abi = query (MCP_MODULE_ABI, load, settings_schema, tool_schema);
  if (abi != MCP_MODULE_ABI)
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED,
                   _ ("%s was built for module ABI %u, and this is ABI %u; build it again"),
                   g_module_name (library), abi, MCP_MODULE_ABI);
      return FALSE;
    }

  return TRUE;
}

/* The system goes on giving us the code that it has for a path. Nor could new code be loaded beside
 * it, since both would register the same types. */
static gboolean
is_outdated (const char *path)
{
  static GMutex mutex;
  static GHashTable *opened;
  g_autoptr (McpFileStamps) now = mcp_file_stamps_new ();
  McpFileStamps *first;

  mcp_file_stamps_add (now, path);

  g_mutex_lock (&mutex);
  if (opened == NULL)
    opened = g_hash_table_new (g_str_hash, g_str_equal);
  first = g_hash_table_lookup (opened, path);
  if (first == NULL)
    g_hash_table_insert (opened, g_strdup (path), g_steal_pointer (&now));
  g_mutex_unlock (&mutex);

  return first != NULL && mcp_file_stamps_have_changed (first);
}

McpModule *
mcp_module_open (const char *path, GError **error)
{
  g_autoptr (McpModule) self = g_new0 (McpModule, 1);
  const char *settings_schema = NULL;
  const char *tool_schema = NULL;
  GModule *library;

  if (!mcp_trust_file (path, error))
    return NULL;

  /* Bound at once, so that a missing symbol fails here and not in the middle of a call. */
  library = g_module_open_full (path, G_MODULE_BIND_LOCAL, error);
  if (library == NULL)
    return NULL;

  if (!query_library (library, &self->load, &settings_schema, &tool_schema, error))
    {
      g_module_close (library);
      return NULL;
    }

  /* The types and threads that it is about to make cannot be taken back. */
  g_module_make_resident (library);
  self->is_outdated = is_outdated (path);

  self->settings_schema = mcp_manifest_schema_new (settings_schema ?: NO_SETTINGS, error);
  if (self->settings_schema != NULL && tool_schema != NULL)
    self->tool_schema = mcp_manifest_schema_new (tool_schema, error);

  if (self->settings_schema == NULL || (tool_schema != NULL && self->tool_schema == NULL))
    {
      g_prefix_error (error, _ ("%s has a faulty schema: "), path);
      return NULL;
    }

  return g_steal_pointer (&self);
}

void
mcp_module_free (McpModule *self)
{
  g_clear_pointer (&self->settings_schema, mcp_manifest_schema_free);
  g_clear_pointer (&self->tool_schema, mcp_manifest_schema_free);
  g_free (self);
}
