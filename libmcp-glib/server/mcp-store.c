/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/mcp-store-private.h"

#include "runtime/mcp-error.h"

#include <string.h>

#define MAX_BYTES ((gsize) 256 * 1024 * 1024)
/* What a record costs besides its key and value. */
#define OVERHEAD 128
#define PURGE_INTERVAL (10 * G_TIME_SPAN_SECOND)

G_DEFINE_ABSTRACT_TYPE (McpStore, mcp_store, G_TYPE_OBJECT)

static void
mcp_store_class_init (McpStoreClass *klass)
{
}

static void
mcp_store_init (McpStore *self)
{
}

#define MCP_TYPE_MEMORY_STORE (mcp_memory_store_get_type ())

G_DECLARE_FINAL_TYPE (McpMemoryStore, mcp_memory_store, MCP, MEMORY_STORE, McpStore)

struct _McpMemoryStore
{
  McpStore parent_instance;

  GHashTable *records;
  gsize size;
  gint64 next_purge;
};

G_DEFINE_FINAL_TYPE (McpMemoryStore, mcp_memory_store, MCP_TYPE_STORE)

static void
record_free (gpointer data)
{
  g_free (((McpRecord *) data)->value);
  g_free (data);
}

static gsize
record_size (const char *key, const McpRecord *record)
{
  return record != NULL && record->value != NULL ? OVERHEAD + strlen (key) + strlen (record->value)
                                                 : 0;
}

static gboolean
has_expired (const McpRecord *record, gint64 now)
{
  return record->expires <= now && record->holder == MCP_HOLDER_NOBODY;
}

static void
purge (McpMemoryStore *self)
{
  gint64 now = g_get_real_time ();
  GHashTableIter iter;
  gpointer key;
  gpointer record;

  if (now < self->next_purge)
    return;
  self->next_purge = now + PURGE_INTERVAL;

  g_hash_table_iter_init (&iter, self->records);
  while (g_hash_table_iter_next (&iter, &key, &record))
    if (has_expired (record, now))
      {
        self->size -= record_size (key, record);
        g_hash_table_iter_remove (&iter);
      }
}

static gboolean
mcp_memory_store_get (McpStore *store, const char *key, McpRecord *record, GError **error)
{
  McpMemoryStore *self = MCP_MEMORY_STORE (store);
  const McpRecord *found;

  purge (self);
  found = g_hash_table_lookup (self->records, key);

  *record = (McpRecord){ NULL };
  if (found != NULL && !has_expired (found, g_get_real_time ()))
    *record = (McpRecord){ g_strdup (found->value), found->expires, found->holder, 1 };
  return TRUE;
}

/* One thread has the store to itself, so no swap can lose a race. */
static gboolean
mcp_memory_store_swap (McpStore *store,
                       const char *key,
                       const McpRecord *record,
                       gboolean *swapped,
                       GError **error)
{
  McpMemoryStore *self = MCP_MEMORY_STORE (store);
  gsize size = self->size - record_size (key, g_hash_table_lookup (self->records, key)) +
               record_size (key, record);
  /* Work that has started can always record that it ended, if not how. */
  gsize limit = record->version == 0 ? MAX_BYTES / 2 : MAX_BYTES;
  McpRecord *copy;

  if (size > limit && size > self->size)
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_OVERLOADED,
                   "Tasks and idempotency keys fill the %" G_GSIZE_FORMAT " MiB that they may take",
                   limit >> 20);
      return FALSE;
    }

  self->size = size;
  *swapped = TRUE;

  if (record->value == NULL)
    {
      g_hash_table_remove (self->records, key);
      return TRUE;
    }

  copy = g_memdup2 (record, sizeof *record);
  copy->value = g_strdup (record->value);
  g_hash_table_replace (self->records, g_strdup (key), copy);
  return TRUE;
}

static void
mcp_memory_store_finalize (GObject *object)
{
  g_hash_table_unref (MCP_MEMORY_STORE (object)->records);

  G_OBJECT_CLASS (mcp_memory_store_parent_class)->finalize (object);
}

static void
mcp_memory_store_class_init (McpMemoryStoreClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = mcp_memory_store_finalize;
  MCP_STORE_CLASS (klass)->get = mcp_memory_store_get;
  MCP_STORE_CLASS (klass)->swap = mcp_memory_store_swap;
}

static void
mcp_memory_store_init (McpMemoryStore *self)
{
  self->records = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, record_free);
}

McpStore *
mcp_memory_store_new (void)
{
  return g_object_new (MCP_TYPE_MEMORY_STORE, NULL);
}
