/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/state/mcp-store-private.h"

#include "runtime/mcp-error.h"

#include <string.h>

#define MAX_BYTES ((gsize) 256 * 1024 * 1024)
/* What a record costs besides its key and value. */
#define OVERHEAD 128
/* More than one, so that dropping expired records outpaces adding new ones. */
#define PURGES_PER_READ 8

#define MCP_TYPE_MEMORY_STORE (mcp_memory_store_get_type ())

G_DECLARE_FINAL_TYPE (McpMemoryStore, mcp_memory_store, MCP, MEMORY_STORE, McpStore)

typedef struct
{
  char *key;
  McpRecord record;
  GList ended_link; /* in use if nobody holds it */
} Entry;

struct _McpMemoryStore
{
  McpStore parent_instance;

  GHashTable *entries;
  GQueue ended; /* in the order of ending, which is also that of expiring */
  gsize size;
};

G_DEFINE_FINAL_TYPE (McpMemoryStore, mcp_memory_store, MCP_TYPE_STORE)

static void
entry_free (gpointer data)
{
  Entry *entry = data;

  g_free (entry->record.value);
  g_free (entry->key);
  g_free (entry);
}

static gsize
measure (const char *key, const char *value)
{
  return value != NULL ? OVERHEAD + strlen (key) + strlen (value) : 0;
}

static gboolean
has_expired (const Entry *entry)
{
  return entry->record.holder == MCP_HOLDER_NOBODY && entry->record.expires <= g_get_real_time ();
}

static void
remove_entry (McpMemoryStore *self, Entry *entry)
{
  if (entry->record.holder == MCP_HOLDER_NOBODY)
    g_queue_unlink (&self->ended, &entry->ended_link);
  self->size -= measure (entry->key, entry->record.value);
  g_hash_table_remove (self->entries, entry->key);
}

static void
add_entry (McpMemoryStore *self, McpStoreOperation *operation)
{
  Entry *entry = g_new0 (Entry, 1);

  entry->key = g_strdup (mcp_store_operation_get_key (operation));
  entry->record.value = g_strdup (mcp_store_operation_get_value (operation));
  entry->record.expires = mcp_store_operation_get_expiry (operation);
  entry->record.holder = mcp_store_operation_get_holder (operation);
  entry->ended_link.data = entry;

  if (entry->record.holder == MCP_HOLDER_NOBODY)
    g_queue_push_tail_link (&self->ended, &entry->ended_link);
  self->size += measure (entry->key, entry->record.value);
  g_hash_table_insert (self->entries, entry->key, entry);
}

static void
purge (McpMemoryStore *self)
{
  for (guint i = 0; i < PURGES_PER_READ; i++)
    {
      Entry *oldest = g_queue_peek_head (&self->ended);

      if (oldest == NULL || !has_expired (oldest))
        return;
      remove_entry (self, oldest);
    }
}

static gboolean
mcp_memory_store_read (McpStore *store, McpStoreOperation *operation, GError **error)
{
  McpMemoryStore *self = MCP_MEMORY_STORE (store);
  const Entry *entry;

  purge (self);
  entry = g_hash_table_lookup (self->entries, mcp_store_operation_get_key (operation));

  if (entry == NULL || has_expired (entry))
    mcp_store_operation_return_absent (operation);
  else
    mcp_store_operation_return_record (operation, entry->record.value, entry->record.expires,
                                       entry->record.holder, 1);
  return TRUE;
}

/* One server has the store to itself, so no swap can lose a race. */
static gboolean
mcp_memory_store_swap (McpStore *store, McpStoreOperation *operation, GError **error)
{
  McpMemoryStore *self = MCP_MEMORY_STORE (store);
  const char *key = mcp_store_operation_get_key (operation);
  const char *value = mcp_store_operation_get_value (operation);
  Entry *old = g_hash_table_lookup (self->entries, key);
  gsize size =
      self->size + measure (key, value) - (old != NULL ? measure (key, old->record.value) : 0);
  /* Work that has started can always record that it ended, if not how. */
  gsize limit = mcp_store_operation_get_version (operation) == 0 ? MAX_BYTES / 2 : MAX_BYTES;

  if (size > limit && size > self->size)
    {
      /* Waiting helps new work, but would only delay the end of what has started. */
      g_set_error (error, MCP_ERROR, limit < MAX_BYTES ? MCP_ERROR_OVERLOADED : MCP_ERROR_FAILED,
                   "Tasks and idempotency keys fill the %" G_GSIZE_FORMAT " MiB that they may take",
                   limit >> 20);
      return FALSE;
    }

  if (old != NULL)
    remove_entry (self, old);
  if (value != NULL)
    add_entry (self, operation);

  mcp_store_operation_return_swapped (operation, TRUE);
  return TRUE;
}

static void
mcp_memory_store_finalize (GObject *object)
{
  g_hash_table_unref (MCP_MEMORY_STORE (object)->entries);

  G_OBJECT_CLASS (mcp_memory_store_parent_class)->finalize (object);
}

static void
mcp_memory_store_class_init (McpMemoryStoreClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = mcp_memory_store_finalize;
  MCP_STORE_CLASS (klass)->read = mcp_memory_store_read;
  MCP_STORE_CLASS (klass)->swap = mcp_memory_store_swap;
}

static void
mcp_memory_store_init (McpMemoryStore *self)
{
  self->entries = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, entry_free);
}

McpStore *
mcp_memory_store_new (void)
{
  return g_object_new (MCP_TYPE_MEMORY_STORE, NULL);
}
