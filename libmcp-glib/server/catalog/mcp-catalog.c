/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/catalog/mcp-catalog-private.h"

#include "protocol/mcp-feature-private.h"
#include "protocol/mcp-resource-private.h"
#include "runtime/mcp-random-private.h"

typedef struct
{
  GHashTable *by_key;
  GPtrArray *entries; /* by serial */
} FeatureList;

struct _McpCatalog
{
  FeatureList lists[MCP_N_FEATURE_KINDS];
  GHashTable *by_feature;
  guint64 last_serial;
};

McpCatalog *
mcp_catalog_new (void)
{
  McpCatalog *self = g_new0 (McpCatalog, 1);

  self->by_feature = g_hash_table_new (NULL, NULL);
  for (guint i = 0; i < MCP_N_FEATURE_KINDS; i++)
    {
      self->lists[i].by_key = g_hash_table_new (mcp_secret_hash, g_str_equal);
      self->lists[i].entries = g_ptr_array_new ();
    }

  return self;
}

void
mcp_catalog_free (McpCatalog *self)
{
  mcp_catalog_remove_all (self);

  g_hash_table_unref (self->by_feature);
  for (guint i = 0; i < MCP_N_FEATURE_KINDS; i++)
    {
      g_hash_table_unref (self->lists[i].by_key);
      g_ptr_array_unref (self->lists[i].entries);
    }
  g_free (self);
}

GPtrArray *
mcp_catalog_get_entries (McpCatalog *self, McpFeatureKind kind)
{
  return self->lists[kind].entries;
}

McpEntry *
mcp_catalog_find_feature (McpCatalog *self, McpFeature *feature)
{
  return g_hash_table_lookup (self->by_feature, feature);
}

guint
mcp_catalog_find_after (McpCatalog *self, McpFeatureKind kind, guint64 serial)
{
  GPtrArray *entries = self->lists[kind].entries;
  guint low = 0;
  guint high = entries->len;

  while (low < high)
    {
      guint middle = low + (high - low) / 2;
      const McpEntry *entry = g_ptr_array_index (entries, middle);

      if (entry->serial <= serial)
        low = middle + 1;
      else
        high = middle;
    }

  return low;
}

static void
unlink_namesake (FeatureList *list, McpEntry *entry)
{
  McpEntry *first = g_hash_table_lookup (list->by_key, entry->key);
  McpEntry **link = &first;

  while (*link != entry)
    link = &(*link)->namesake;
  *link = entry->namesake;

  if (first != NULL)
    g_hash_table_replace (list->by_key, first->key, first);
  else
    g_hash_table_remove (list->by_key, entry->key);
}

/* Drops the entry last, because its destroy notification may change the catalog. */
void
mcp_catalog_remove (McpCatalog *self, McpEntry *entry)
{
  FeatureList *list = &self->lists[entry->kind];

  g_hash_table_remove (self->by_feature, entry->feature);
  unlink_namesake (list, entry);
  g_ptr_array_remove_index (list->entries,
                            mcp_catalog_find_after (self, entry->kind, entry->serial - 1));
  mcp_entry_unref (entry);
}

void
mcp_catalog_remove_all (McpCatalog *self)
{
  for (guint i = 0; i < MCP_N_FEATURE_KINDS; i++)
    {
      GPtrArray *entries = self->lists[i].entries;

      while (entries->len > 0)
        mcp_catalog_remove (self, g_ptr_array_index (entries, entries->len - 1));
    }
}

void
mcp_catalog_remove_peer (McpCatalog *self, McpPeer *peer)
{
  for (guint i = 0; i < MCP_N_FEATURE_KINDS; i++)
    {
      GPtrArray *entries = self->lists[i].entries;

      for (guint j = entries->len; j > 0; j = MIN (j - 1, entries->len))
        if (((McpEntry *) g_ptr_array_index (entries, j - 1))->peer == peer)
          mcp_catalog_remove (self, g_ptr_array_index (entries, j - 1));
    }
}

McpEntry *
mcp_catalog_lookup (McpCatalog *self, McpPeer *peer, McpFeatureKind kind, const char *key)
{
  McpEntry *entry = g_hash_table_lookup (self->lists[kind].by_key, key);

  while (entry != NULL && !mcp_entry_is_for (entry, peer))
    entry = entry->namesake;
  return entry;
}

McpEntry *
mcp_catalog_find_resource (McpCatalog *self, McpPeer *peer, const char *uri, JsonObject **variables)
{
  GPtrArray *templates = self->lists[MCP_FEATURE_KIND_TEMPLATE].entries;
  McpEntry *entry = mcp_catalog_lookup (self, peer, MCP_FEATURE_KIND_RESOURCE, uri);

  for (guint i = 0; entry == NULL && i < templates->len; i++)
    {
      McpEntry *candidate = g_ptr_array_index (templates, i);

      if (mcp_entry_is_for (candidate, peer))
        *variables = mcp_resource_match (MCP_RESOURCE (candidate->feature), uri);
      if (*variables != NULL)
        entry = candidate;
    }

  return entry;
}

McpEntry *
mcp_catalog_find_method (McpCatalog *self,
                         McpPeer *peer,
                         const char *scopes,
                         const char *name,
                         guint64 after)
{
  GPtrArray *entries = self->lists[MCP_FEATURE_KIND_METHOD].entries;
  McpEntry *denied = NULL;

  for (guint i = mcp_catalog_find_after (self, MCP_FEATURE_KIND_METHOD, after); i < entries->len;
       i++)
    {
      McpEntry *entry = g_ptr_array_index (entries, i);

      if (!mcp_entry_is_for (entry, peer) || !g_pattern_match_simple (entry->key, name))
        continue;
      if (mcp_scopes_cover (scopes, mcp_feature_get_scopes (entry->feature)))
        return entry;

      /* One that has this very name tells the client which scopes it lacks. */
      if (after == 0 && denied == NULL && g_str_equal (entry->key, name))
        denied = entry;
    }

  return denied;
}

/* What is for everyone clashes with what any peer has. Methods never clash. */
static McpEntry *
find_rival (McpCatalog *self, McpPeer *peer, McpFeatureKind kind, const char *key)
{
  if (kind == MCP_FEATURE_KIND_METHOD)
    return NULL;
  return peer != NULL ? mcp_catalog_lookup (self, peer, kind, key)
                      : g_hash_table_lookup (self->lists[kind].by_key, key);
}

static McpFeatureKind
kind_of_type (GType type)
{
  if (type == MCP_TYPE_TOOL)
    return MCP_FEATURE_KIND_TOOL;
  if (type == MCP_TYPE_CUSTOM_METHOD)
    return MCP_FEATURE_KIND_METHOD;
  return type == MCP_TYPE_PROMPT ? MCP_FEATURE_KIND_PROMPT : MCP_FEATURE_KIND_RESOURCE;
}

McpEntry *
mcp_catalog_find_rival (McpCatalog *self, McpPeer *peer, GType type, const char *key)
{
  McpEntry *entry = find_rival (self, peer, kind_of_type (type), key);

  if (entry == NULL && type == MCP_TYPE_RESOURCE)
    entry = find_rival (self, peer, MCP_FEATURE_KIND_TEMPLATE, key);
  return entry;
}

static gboolean
check_free (McpCatalog *self,
            McpPeer *peer,
            McpFeatureKind kind,
            McpFeature *feature,
            const char *key,
            GError **error)
{
  static const char *const nouns[] = { "tool", "resource", "resource template", "prompt",
                                       "method" };

  if (find_rival (self, peer, kind, key) == NULL &&
      !g_hash_table_contains (self->by_feature, feature))
    return TRUE;

  g_set_error (error, G_IO_ERROR, G_IO_ERROR_EXISTS, "The server already has the %s “%s”",
               nouns[kind], key);
  return FALSE;
}

McpEntry *
mcp_catalog_add (McpCatalog *self,
                 McpFeature *feature,
                 McpPeer *peer,
                 const char *exposed_name,
                 GError **error)
{
  McpFeatureKind kind = kind_of_type (G_OBJECT_TYPE (feature));
  const char *key = exposed_name;
  McpEntry *entry;

  if (key == NULL || kind == MCP_FEATURE_KIND_RESOURCE)
    key = mcp_feature_get_key (feature);
  if (kind == MCP_FEATURE_KIND_RESOURCE && mcp_resource_is_template (MCP_RESOURCE (feature)))
    kind = MCP_FEATURE_KIND_TEMPLATE;

  if (!check_free (self, peer, kind, feature, key, error))
    return NULL;

  entry = g_rc_box_new0 (McpEntry);
  entry->feature = g_object_ref (feature);
  entry->peer = peer != NULL ? g_object_ref (peer) : NULL;
  entry->namesake = g_hash_table_lookup (self->lists[kind].by_key, key);
  entry->key = g_strdup (key);
  entry->kind = kind;
  entry->serial = ++self->last_serial;

  g_hash_table_insert (self->by_feature, feature, entry);
  g_hash_table_replace (self->lists[kind].by_key, entry->key, entry);
  g_ptr_array_add (self->lists[kind].entries, entry);

  return entry;
}
