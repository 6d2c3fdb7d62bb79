/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "plugin/loader/mcp-source-private.h"

#include <glib/gi18n-lib.h>

#include "plugin/loader/mcp-isolation-private.h"
#include "plugin/loader/mcp-script-private.h"
#include "plugin/manifest/mcp-host-file-private.h"
#include "plugin/manifest/mcp-recursion-private.h"
#include "json/mcp-json-writer-private.h"

struct _McpSource
{
  char *name;
  char *module;
  McpFileStamps *stamps;
  gboolean is_retry;

  GError *error;
  GPtrArray *entries;
  GPtrArray *notices;

  /* For each server of a host's file, whether its name goes before those of its tools. That depends
   * on how many servers there are when it first appears, and stays when others come and go. */
  GHashTable *prefixed;
};

static void
entry_free (gpointer data)
{
  McpSourceEntry *entry = data;

  g_free (entry->name);
  g_clear_pointer (&entry->config, mcp_plugin_config_unref);
  g_clear_pointer (&entry->manifest, mcp_manifest_unref);
  g_clear_error (&entry->error);
  g_free (entry);
}

/* Takes @name. */
static McpSource *
create_source (char *name)
{
  McpSource *self = g_atomic_rc_box_new0 (McpSource);

  self->name = name;
  self->stamps = mcp_file_stamps_new ();
  self->entries = g_ptr_array_new_with_free_func (entry_free);
  self->notices = g_ptr_array_new_with_free_func (g_free);
  return self;
}

McpSource *
mcp_source_ref (McpSource *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
mcp_source_clear (gpointer data)
{
  McpSource *self = data;

  g_free (self->name);
  g_free (self->module);
  mcp_file_stamps_unref (self->stamps);
  g_clear_error (&self->error);
  g_ptr_array_unref (self->entries);
  g_ptr_array_unref (self->notices);
  g_clear_pointer (&self->prefixed, g_hash_table_unref);
}

void
mcp_source_unref (McpSource *self)
{
  g_atomic_rc_box_release_full (self, mcp_source_clear);
}

/* Whoever could create one of these files would have it loaded. */
static void
protect_module (McpPluginEnvironment *environment, McpManifest *manifest)
{
  g_autofree char *shipped =
      mcp_module_find_shipped (manifest->module, environment->module_directory);
  g_auto (GStrv) candidates = mcp_module_list_candidates (manifest->module, manifest->directory);

  for (char **path = candidates; shipped == NULL && *path != NULL; path++)
    mcp_path_set_add (environment->private_paths, *path);
}

static void
configure (McpSource *self, McpPluginEnvironment *environment, McpSourceEntry *entry)
{
  McpManifest *manifest = entry->manifest;
  g_autofree char *path = NULL;

  protect_module (environment, manifest);
  path = mcp_module_find (manifest, environment->module_directory, &entry->error);
  if (path == NULL)
    return;

  /* A child can be started again with new code, whereas this process cannot. */
  if (manifest->isolate && !environment->is_isolated)
    {
      if (!g_str_has_prefix (path, environment->module_directory))
        mcp_file_stamps_add (self->stamps, path);
      return;
    }

  entry->config = mcp_plugin_config_new (manifest, path, &entry->error);
  if (entry->config != NULL && mcp_plugin_config_get_module (entry->config)->is_outdated)
    g_ptr_array_add (
        self->notices,
        g_strdup_printf (_ ("%s has changed, but its old code goes on running; a restart of the "
                            "server is needed. With \"isolate\": true it would not be"),
                         path));
}

/* Takes over @manifest and @error, of which neither is there for a plugin that is not enabled. */
static McpSourceEntry *
add_entry (McpSource *self,
           McpPluginEnvironment *environment,
           const char *name,
           McpManifest *manifest,
           GError *error)
{
  McpSourceEntry *entry;

  if (manifest != NULL && mcp_recursion_is_evident (manifest))
    {
      g_ptr_array_add (self->notices,
                       g_strdup_printf (_ ("“%s” is skipped, because it would load %s again"), name,
                                        manifest->path));
      g_clear_pointer (&manifest, mcp_manifest_unref);
    }

  if (manifest == NULL && error == NULL)
    return NULL;

  entry = g_new (McpSourceEntry, 1);
  *entry = (McpSourceEntry){ .name = g_strdup (name), .manifest = manifest, .error = error };
  g_ptr_array_add (self->entries, entry);

  if (manifest != NULL)
    {
      mcp_recursion_mark_child (manifest);
      configure (self, environment, entry);
    }
  if (entry->error != NULL)
    g_clear_pointer (&entry->manifest, mcp_manifest_unref);
  return entry;
}

static void
add_manifest (McpSource *self,
              McpPluginEnvironment *environment,
              McpManifestFile *file,
              const char *directory)
{
  const McpManifestOrigin origin = { directory, self->stamps };
  McpJson *root = mcp_manifest_file_get_root (file);
  GError *error = NULL;
  McpManifest *manifest;

  self->module = g_strdup (mcp_json_get_string (root, "module"));
  manifest = mcp_manifest_new (file, self->name, root, &origin, &error);
  add_entry (self, environment, self->name, manifest, error);
}

static void
add_servers (McpSource *self,
             McpPluginEnvironment *environment,
             McpManifestFile *file,
             GHashTable *prefixed_before)
{
  const McpJson *servers = mcp_host_file_get_servers (file);

  self->prefixed = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  MCP_JSON_FOREACH (server, servers)
    {
      gpointer is_prefixed = GINT_TO_POINTER (servers->length > 1);
      GError *error = NULL;

      if (prefixed_before != NULL && g_hash_table_contains (prefixed_before, server->key))
        is_prefixed = g_hash_table_lookup (prefixed_before, server->key);
      g_hash_table_insert (self->prefixed, g_strdup (server->key), is_prefixed);

      if (mcp_host_file_excludes (file, server))
        {
          g_ptr_array_add (
              self->notices,
              g_strdup_printf (
                  _ ("“%s” is skipped, because “mcp.allowed” or “mcp.excluded” in %s says so"),
                  server->key, mcp_manifest_file_get_path (file)));
        }
      else if (!mcp_host_file_check_protection (file, server, &error))
        {
          add_entry (self, environment, server->key, NULL, error)->is_forbidden = TRUE;
        }
      else
        {
          McpManifest *manifest =
              mcp_host_file_create_manifest (file, server, is_prefixed != NULL,
                                             environment->working_directory, self->stamps, &error);

          add_entry (self, environment, server->key, manifest, error);
        }
    }
}

/* Makes up the manifest of a module that has none. */
static void
add_module (McpSource *self,
            McpPluginEnvironment *environment,
            const char *module,
            const char *settings,
            const char *directory)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (McpManifestFile) file = NULL;

  mcp_json_begin_object (text, NULL);
  mcp_json_add_string (text, "module", module);
  mcp_json_add_raw (text, "settings", settings);
  mcp_json_end_object (text);

  file = mcp_manifest_file_parse (NULL, text->str, &self->error);
  if (file != NULL)
    add_manifest (self, environment, file, directory);
}

static gboolean
is_api_document (const McpJson *root)
{
  return (mcp_json_get_string (root, "openapi") != NULL ||
          mcp_json_get (root, "swagger") != NULL) &&
         mcp_json_get (root, "module") == NULL;
}

static char *
name_after_file (const char *path)
{
  char *name = g_filename_display_basename (path);
  char *extension = mcp_is_script (name) ? g_strrstr (name, ".mcp.") : strrchr (name, '.');

  if (extension != NULL && extension != name)
    *extension = '\0';
  return name;
}

McpSource *
mcp_source_read (McpPluginEnvironment *environment,
                 const char *path,
                 gboolean is_in_folder,
                 McpSource *previous)
{
  McpSource *self = create_source (name_after_file (path));
  g_autofree char *directory = g_path_get_dirname (path);
  g_autoptr (McpManifestFile) file = NULL;

  mcp_file_stamps_add (self->stamps, path);
  self->is_retry = previous != NULL && !mcp_file_stamps_have_changed (previous->stamps);

  if (g_str_has_suffix (path, MCP_MODULE_SUFFIX))
    {
      add_module (self, environment, path, NULL, directory);
      return self;
    }

  file = mcp_is_script (path)       ? mcp_script_read (path, &self->error)
         : environment->is_isolated ? mcp_isolation_read (path, &self->error)
                                    : mcp_manifest_file_read (path, &self->error);
  if (file == NULL && previous != NULL)
    {
      self->module = g_strdup (previous->module);
      self->prefixed = previous->prefixed != NULL ? g_hash_table_ref (previous->prefixed) : NULL;
    }

  if (file == NULL || (is_in_folder && is_api_document (mcp_manifest_file_get_root (file))))
    return self;

  if (mcp_json_is (mcp_host_file_get_servers (file), MCP_JSON_OBJECT))
    add_servers (self, environment, file, previous != NULL ? previous->prefixed : NULL);
  else
    add_manifest (self, environment, file, directory);
  return self;
}

McpSource *
mcp_source_new_for_module (McpPluginEnvironment *environment,
                           const char *name,
                           const char *settings)
{
  McpSource *self = create_source (g_strdup (name));

  add_module (self, environment, name, settings, environment->working_directory);
  return self;
}

const char *
mcp_source_get_name (McpSource *self)
{
  return self->name;
}

const char *
mcp_source_get_module (McpSource *self)
{
  return self->module;
}

McpFileStamps *
mcp_source_get_stamps (McpSource *self)
{
  return self->stamps;
}

const GError *
mcp_source_get_error (McpSource *self)
{
  return self->error;
}

GPtrArray *
mcp_source_get_entries (McpSource *self)
{
  return self->entries;
}

GPtrArray *
mcp_source_get_notices (McpSource *self)
{
  return self->notices;
}

gboolean
mcp_source_is_retry (McpSource *self)
{
  return self->is_retry;
}

gboolean
mcp_source_has_failed_entry (McpSource *self)
{
  for (guint i = 0; i < self->entries->len; i++)
    if (((McpSourceEntry *) g_ptr_array_index (self->entries, i))->error != NULL)
      return TRUE;

  return FALSE;
}
