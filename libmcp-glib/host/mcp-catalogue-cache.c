/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

/* Each audience has a file, named by its digest:
 *
 *   {"version": 1, "settings": DIGEST, "protocolVersion": …, "capabilities": …, "instructions": …,
 *    "tools": […], "resources": […], "resourceTemplates": […], "prompts": […]} */

#include "host/mcp-catalogue-cache-private.h"

#include <glib/gstdio.h>

#include "protocol/mcp-feature-private.h"
#include "runtime/mcp-turn.h"
#include "runtime/mcp-workers-private.h"

#define FORMAT_VERSION 1
#define MAX_FILES 64
#define MAX_FILE_SIZE (16 * 1024 * 1024)

struct _McpCatalogueCache
{
  char *folder;
  char *settings;
  GStrv paths;
  gboolean with_lists;
  const McpCatalogueCacheEvents *events;
  gpointer owner;
  McpWorkers workers;

  gboolean is_recalling;
  McpRemoteCatalogue recalled; /* the worker's, meanwhile */

  const McpRemoteCatalogue *source;
  GString *text;        /* NULL unless it is saving */
  gboolean is_outdated; /* the source has changed since the text was begun */
  McpListKind kind;     /* how far the text is */
  guint position;
};

static McpJsonDocument *
parse (const char *text, gsize length)
{
  return mcp_json_document_parse (text, length, MCP_JSON_FLAGS_NONE, 0, NULL);
}

static gint64
get_version (McpJsonDocument *document)
{
  gint64 version = 0;

  if (document != NULL)
    mcp_json_as_integer (mcp_json_get (mcp_json_document_get_root (document), "version"), &version);
  return version;
}

static void
run (McpCatalogueCache *self, McpWorkFunc work, McpWorkFunc done)
{
  mcp_workers_run (&self->workers, g_main_context_get_thread_default (), self->owner, work, done,
                   self);
}

/* Recalling */

static GPtrArray *
read_list (const McpJson *root, McpListKind kind)
{
  const McpJson *definitions = mcp_json_get (root, mcp_list_kind_get_member (kind));
  GPtrArray *features;

  if (!mcp_json_is (definitions, MCP_JSON_ARRAY))
    return NULL;

  features = g_ptr_array_new_with_free_func (g_object_unref);
  MCP_JSON_FOREACH (definition, definitions)
    {
      McpFeature *feature =
          mcp_feature_new_from_value (mcp_list_kind_get_feature_type (kind), definition, NULL);

      if (feature != NULL)
        g_ptr_array_add (features, feature);
    }

  return features;
}

static gboolean
read_file (McpCatalogueCache *self, const char *path)
{
  g_autoptr (McpJsonDocument) document = NULL;
  g_autofree char *text = NULL;
  const McpJson *root;
  gsize length;

  if (g_file_get_contents (path, &text, &length, NULL))
    document = parse (text, length);
  if (get_version (document) != FORMAT_VERSION)
    return FALSE;

  root = mcp_json_document_get_root (document);
  if (g_strcmp0 (mcp_json_get_string (root, "settings"), self->settings) != 0 ||
      mcp_revision_from_string (mcp_json_get_string (root, "protocolVersion")) == MCP_REVISION_NONE)
    return FALSE;

  self->recalled.protocol_version = g_strdup (mcp_json_get_string (root, "protocolVersion"));
  self->recalled.instructions = g_strdup (mcp_json_get_string (root, "instructions"));
  if (mcp_json_is (mcp_json_get (root, "capabilities"), MCP_JSON_OBJECT))
    self->recalled.capabilities = mcp_json_to_node (mcp_json_get (root, "capabilities"));
  for (McpListKind kind = 0; self->with_lists && kind < MCP_N_LIST_KINDS; kind++)
    self->recalled.lists[kind] = read_list (root, kind);

  return TRUE;
}

static void
recall_in_thread (gpointer data)
{
  McpCatalogueCache *self = data;

  for (char **path = self->paths; *path != NULL; path++)
    if (read_file (self, *path))
      return;
}

static void
on_recalled (gpointer data)
{
  McpCatalogueCache *self = data;

  self->is_recalling = FALSE;
  self->events->recalled (self->owner, &self->recalled);
  mcp_remote_catalogue_clear (&self->recalled);
}

McpCatalogueCache *
mcp_catalogue_cache_new (const char *folder,
                         const char *settings,
                         const char *const *audiences,
                         gboolean with_lists,
                         const McpCatalogueCacheEvents *events,
                         gpointer owner)
{
  McpCatalogueCache *self = g_new (McpCatalogueCache, 1);
  GStrv paths = g_new0 (char *, g_strv_length ((char **) audiences) + 1);

  for (gsize i = 0; audiences[i] != NULL; i++)
    {
      g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, audiences[i], -1);

      paths[i] = g_strdup_printf ("%s/%.32s.json", folder, digest);
    }

  *self = (McpCatalogueCache){
    g_strdup (folder), g_strdup (settings), paths, with_lists, events, owner
  };
  self->is_recalling = TRUE;
  run (self, recall_in_thread, on_recalled);
  return self;
}

void
mcp_catalogue_cache_free (McpCatalogueCache *self)
{
  mcp_workers_clear (&self->workers);
  g_strfreev (self->paths);
  g_free (self->settings);
  g_free (self->folder);
  g_free (self);
}

gboolean
mcp_catalogue_cache_is_recalling (McpCatalogueCache *self)
{
  return self->is_recalling;
}

/* Saving */

static void
make_room (const char *folder)
{
  g_autoptr (GDir) entries = g_dir_open (folder, 0, NULL);
  g_autofree char *oldest = NULL;
  gint64 earliest = G_MAXINT64;
  guint n_files = 0;
  const char *name;

  while (entries != NULL && (name = g_dir_read_name (entries)) != NULL)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);
      GStatBuf status;

      n_files++;
      if (g_stat (path, &status) == 0 && status.st_mtime < earliest)
        {
          earliest = status.st_mtime;
          g_free (oldest);
          oldest = g_steal_pointer (&path);
        }
    }

  if (n_files >= MAX_FILES && oldest != NULL)
    g_unlink (oldest);
}

static void
save_in_thread (gpointer data)
{
  McpCatalogueCache *self = data;
  g_autoptr (McpJsonDocument) previous = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *text = NULL;
  gsize length;

  if (g_file_get_contents (self->paths[0], &text, &length, NULL))
    previous = parse (text, length);
  else
    make_room (self->folder);

  /* What a later release wrote is left alone. */
  if (get_version (previous) > FORMAT_VERSION || g_strcmp0 (text, self->text->str) == 0 ||
      self->text->len > MAX_FILE_SIZE)
    return;

  /* If this fails, the write says why. */
  g_mkdir_with_parents (self->folder, 0700);
  if (!g_file_set_contents_full (self->paths[0], self->text->str, (gssize) self->text->len,
                                 G_FILE_SET_CONTENTS_CONSISTENT, 0600, &error))
    g_debug ("%s", error->message);
}

static void
on_saved (gpointer data)
{
  McpCatalogueCache *self = data;

  g_string_free (g_steal_pointer (&self->text), TRUE);
  if (self->is_outdated)
    mcp_catalogue_cache_save (self, self->source);
  else
    self->events->saved (self->owner);
}

static void
begin_text (McpCatalogueCache *self)
{
  self->is_outdated = FALSE;
  self->kind = self->with_lists ? 0 : MCP_N_LIST_KINDS;
  self->position = 0;

  g_string_truncate (self->text, 0);
  mcp_json_begin_object (self->text, NULL);
  mcp_json_add_int (self->text, "version", FORMAT_VERSION);
  mcp_json_add_string (self->text, "settings", self->settings);
  mcp_json_add_string (self->text, "protocolVersion", self->source->protocol_version);
  if (self->source->capabilities != NULL)
    mcp_json_add_node (self->text, "capabilities", self->source->capabilities);
  if (self->source->instructions != NULL)
    mcp_json_add_string (self->text, "instructions", self->source->instructions);
}

static void
write_next_feature (McpCatalogueCache *self)
{
  GPtrArray *features = self->source->lists[self->kind];

  if (features != NULL && self->position == 0)
    mcp_json_begin_array (self->text, mcp_list_kind_get_member (self->kind));

  if (features != NULL && self->position < features->len)
    {
      mcp_json_add_key (self->text, NULL);
      mcp_feature_write (features->pdata[self->position++], NULL, MCP_REVISION_LATEST, self->text);
      return;
    }

  if (features != NULL)
    mcp_json_end_array (self->text);
  self->kind++;
  self->position = 0;
}

/* The features belong to this thread, so it has to make the text. */
static gboolean
write_some (gpointer data)
{
  McpCatalogueCache *self = data;

  if (self->is_outdated)
    begin_text (self);

  if (self->kind < MCP_N_LIST_KINDS)
    {
      write_next_feature (self);
      return G_SOURCE_CONTINUE;
    }

  mcp_json_end_object (self->text);
  run (self, save_in_thread, on_saved);
  return G_SOURCE_REMOVE;
}

static void
release_owner (gpointer data)
{
  g_object_unref (((McpCatalogueCache *) data)->owner);
}

void
mcp_catalogue_cache_save (McpCatalogueCache *self, const McpRemoteCatalogue *catalogue)
{
  self->source = catalogue;
  self->is_outdated = TRUE;
  if (self->text != NULL)
    return;

  self->text = g_string_new (NULL);
  g_object_ref (self->owner);
  mcp_run_in_turns (write_some, self, release_owner);
}

gboolean
mcp_catalogue_cache_is_saving (McpCatalogueCache *self)
{
  return self->text != NULL;
}
