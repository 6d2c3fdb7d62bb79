/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "plugin/mcp-source-private.h"

#include <glib/gi18n-lib.h>
#include <sys/stat.h>

#include "plugin/mcp-module-private.h"
#include "plugin/mcp-plugin-loader-private.h"
#include "plugin/mcp-slot-private.h"

static GHashTable *
new_slot_table (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) mcp_slot_free);
}

static McpSource *
create_source (McpPluginLoader *loader, char *name)
{
  McpSource *self = g_new0 (McpSource, 1);

  self->loader = loader;
  self->name = name;
  self->slots = new_slot_table ();
  return self;
}

McpSource *
mcp_source_new (McpPluginLoader *loader, const char *path)
{
  McpSource *self = create_source (loader, g_filename_display_basename (path));
  char *extension = strrchr (self->name, '.');

  if (extension != NULL && extension != self->name)
    *extension = '\0';
  self->path = g_strdup (path);
  return self;
}

void
mcp_source_take (McpSource *self, McpManifestFile *file, GError *error)
{
  const McpJson *root;

  self->file = file;
  self->error = error;
  if (file == NULL)
    return;

  root = mcp_json_document_get_root (file->document);
  g_clear_pointer (&self->module, g_free);
  if (mcp_manifest_get_servers (file) == NULL)
    self->module = g_strdup (mcp_json_get_string (root, "module"));
  self->is_other_json =
      self->in_directory &&
      (mcp_json_get_string (root, "openapi") != NULL || mcp_json_get (root, "swagger") != NULL) &&
      self->module == NULL;
}

/* Makes up the manifest of a module that has none. */
static void
take_module (McpSource *self, const char *module, JsonNode *settings)
{
  g_autoptr (GString) text = g_string_new ("{\"module\":");
  McpManifestFile *file;
  GError *error = NULL;

  mcp_json_write_string (text, module, -1);
  if (settings != NULL)
    {
      g_string_append (text, ",\"settings\":");
      mcp_json_write_node (text, settings);
    }
  g_string_append_c (text, '}');

  file = mcp_manifest_file_parse (NULL, text->str, &error);
  if (file != NULL && self->path != NULL)
    {
      g_free (file->directory);
      file->directory = g_path_get_dirname (self->path);
    }

  mcp_source_take (self, file, error);
}

McpSource *
mcp_source_new_for_module (McpPluginLoader *loader, const char *name, JsonNode *settings)
{
  McpSource *self = create_source (loader, g_strdup (name));

  take_module (self, name, settings);
  return self;
}

void
mcp_source_free (McpSource *self)
{
  if (self->monitor != NULL)
    g_file_monitor_cancel (self->monitor);

  g_clear_object (&self->monitor);
  g_clear_pointer (&self->slots, g_hash_table_unref);
  g_clear_pointer (&self->file, mcp_manifest_file_unref);
  g_clear_error (&self->error);
  g_free (self->module);
  g_free (self->stamp);
  g_free (self->path);
  g_free (self->name);
  g_free (self);
}

/* The time of the last status change also covers chmod. */
static char *
make_stamp (const char *path)
{
  struct stat status;

  if (stat (path, &status) != 0)
    return NULL;

  return g_strdup_printf ("%" G_GUINT64_FORMAT " %" G_GINT64_FORMAT " %" G_GINT64_FORMAT ".%ld",
                          (guint64) status.st_ino, (gint64) status.st_size,
                          (gint64) status.st_ctim.tv_sec, (long) status.st_ctim.tv_nsec);
}

void
mcp_source_read (McpSource *self)
{
  g_autofree char *stamp = make_stamp (self->path);
  McpManifestFile *file;
  GError *error = NULL;

  if (stamp == NULL || g_strcmp0 (stamp, self->stamp) == 0)
    return;

  g_free (self->stamp);
  self->stamp = g_steal_pointer (&stamp);

  if (g_str_has_suffix (self->path, MCP_MODULE_SUFFIX))
    {
      take_module (self, self->path, NULL);
    }
  else
    {
      file = mcp_manifest_file_read (self->path, &error);
      mcp_source_take (self, file, error);
    }
}

/* What the file now says about one plugin. */
typedef struct
{
  const char *name;
  McpManifest *manifest;
  GError *error;
} Entry;

static void
entry_clear (gpointer data)
{
  Entry *entry = data;

  g_clear_pointer (&entry->manifest, mcp_manifest_unref);
  g_clear_error (&entry->error);
}

static void
add_entry (GArray *entries, Entry *entry)
{
  if (entry->manifest != NULL && mcp_manifest_would_loop (entry->manifest))
    {
      g_message (_ ("“%s” is skipped, because it would load %s again"), entry->name,
                 entry->manifest->file->path);
      g_clear_pointer (&entry->manifest, mcp_manifest_unref);
    }

  if (entry->manifest != NULL)
    mcp_manifest_mark_child (entry->manifest);
  if (entry->manifest != NULL || entry->error != NULL)
    g_array_append_vals (entries, entry, 1);
}

static GArray *
list_entries (McpSource *self, McpManifestFile *file)
{
  GArray *entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  const McpJson *servers = mcp_manifest_get_servers (file);

  g_array_set_clear_func (entries, entry_clear);
  if (self->is_other_json)
    return entries;

  if (!mcp_json_is (servers, MCP_JSON_OBJECT))
    {
      Entry entry = { self->name };

      entry.manifest = mcp_manifest_new (
          file, self->name, mcp_json_document_get_root (file->document), NULL, &entry.error);
      add_entry (entries, &entry);
      return entries;
    }

  MCP_JSON_FOREACH (server, servers)
    {
      Entry entry = { server->key };

      entry.manifest = mcp_manifest_new_for_server (file, server, &entry.error);
      add_entry (entries, &entry);
    }

  return entries;
}

static void
apply_entries (McpSource *self, GArray *entries)
{
  GHashTable *slots = new_slot_table ();

  for (guint i = 0; i < entries->len; i++)
    {
      const char *name = g_array_index (entries, Entry, i).name;
      gpointer key;
      gpointer slot;

      if (g_hash_table_steal_extended (self->slots, name, &key, &slot))
        g_hash_table_insert (slots, key, slot);
      else
        g_hash_table_insert (slots, g_strdup (name), mcp_slot_new (self->loader, name));
    }

  /* Those that are gone leave first, and free their names. */
  g_hash_table_unref (self->slots);
  self->slots = slots;

  for (guint i = 0; i < entries->len; i++)
    {
      Entry *entry = &g_array_index (entries, Entry, i);
      McpSlot *slot = g_hash_table_lookup (slots, entry->name);

      if (entry->manifest != NULL)
        mcp_slot_load (slot, entry->manifest);
      else
        mcp_slot_reject (slot, entry->error);
    }
}

static void
report_unreadable (McpSource *self, const GError *error)
{
  mcp_plugin_loader_report_rejected (self->loader, self->name, g_hash_table_size (self->slots) > 0,
                                     error);
}

static void
retry_slot (gpointer name, gpointer slot, gpointer user_data)
{
  mcp_slot_retry (slot);
}

void
mcp_source_apply (McpSource *self)
{
  g_autoptr (McpManifestFile) file = g_steal_pointer (&self->file);
  g_autoptr (GError) error = g_steal_pointer (&self->error);

  if (file != NULL)
    {
      g_autoptr (GArray) entries = list_entries (self, file);

      apply_entries (self, entries);
    }
  else if (error != NULL)
    {
      report_unreadable (self, error);
    }
  else
    {
      g_hash_table_foreach (self->slots, retry_slot, NULL);
    }
}
