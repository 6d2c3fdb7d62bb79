/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/state/mcp-store-private.h"

#include "runtime/mcp-error.h"

/**
 * McpStoreOperation:
 *
 * One read or swap that a server asks of its [class@Store].
 *
 * The store answers it at once or later, from any thread. Only the first answer counts, and an
 * operation that is dropped without one fails.
 *
 * Since: 1.2
 */

struct _McpStoreOperation
{
  GObject parent_instance;

  char *key;
  McpRecord record;
  gboolean is_swap;
  GTask *task; /* atomic; NULL once it is answered */
};

G_DEFINE_FINAL_TYPE (McpStoreOperation, mcp_store_operation, G_TYPE_OBJECT)

G_DEFINE_ENUM_TYPE (McpHolder,
                    mcp_holder,
                    G_DEFINE_ENUM_VALUE (MCP_HOLDER_NOBODY, "nobody"),
                    G_DEFINE_ENUM_VALUE (MCP_HOLDER_SELF, "self"),
                    G_DEFINE_ENUM_VALUE (MCP_HOLDER_OTHER, "other"),
                    G_DEFINE_ENUM_VALUE (MCP_HOLDER_DEAD, "dead"))

void
mcp_record_free (McpRecord *self)
{
  g_free (self->value);
  g_free (self);
}

static GTask *
take_task (McpStoreOperation *self)
{
  return g_atomic_pointer_exchange (&self->task, NULL);
}

static void
mcp_store_operation_finalize (GObject *object)
{
  McpStoreOperation *self = MCP_STORE_OPERATION (object);
  g_autoptr (GTask) task = take_task (self);

  if (task != NULL)
    g_task_return_new_error (task, MCP_ERROR, MCP_ERROR_FAILED, "The store gave no answer");

  g_free (self->key);
  g_free (self->record.value);

  G_OBJECT_CLASS (mcp_store_operation_parent_class)->finalize (object);
}

static void
mcp_store_operation_class_init (McpStoreOperationClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = mcp_store_operation_finalize;
}

static void
mcp_store_operation_init (McpStoreOperation *self)
{
}

McpStoreOperation *
mcp_store_operation_new (const char *key, const McpRecord *record, GTask *task)
{
  McpStoreOperation *self = g_object_new (MCP_TYPE_STORE_OPERATION, NULL);

  self->key = g_strdup (key);
  self->task = task;
  self->is_swap = record != NULL;
  if (record != NULL)
    {
      self->record = *record;
      self->record.value = g_strdup (record->value);
    }

  return self;
}

/**
 * mcp_store_operation_get_key:
 * @self: an operation
 *
 * Gets the key of the record. It is ASCII, and at most 100 bytes long.
 *
 * Returns: the key
 *
 * Since: 1.2
 */
const char *
mcp_store_operation_get_key (McpStoreOperation *self)
{
  g_return_val_if_fail (MCP_IS_STORE_OPERATION (self), NULL);

  return self->key;
}

/**
 * mcp_store_operation_get_value:
 * @self: a swap
 *
 * Gets the text to store.
 *
 * Returns: (nullable): the value, or `NULL` to delete the record
 *
 * Since: 1.2
 */
const char *
mcp_store_operation_get_value (McpStoreOperation *self)
{
  g_return_val_if_fail (MCP_IS_STORE_OPERATION (self), NULL);

  return self->record.value;
}

/**
 * mcp_store_operation_get_expiry:
 * @self: a swap
 *
 * Gets when the record expires, unless a server that still runs holds it.
 *
 * Returns: microseconds since 1970
 *
 * Since: 1.2
 */
gint64
mcp_store_operation_get_expiry (McpStoreOperation *self)
{
  g_return_val_if_fail (MCP_IS_STORE_OPERATION (self), 0);

  return self->record.expires;
}

/**
 * mcp_store_operation_get_holder:
 * @self: a swap
 *
 * Gets who holds the record from now on. With [enum@McpGLib.Holder.OTHER] and
 * [enum@McpGLib.Holder.DEAD] it keeps the holder that it has.
 *
 * Returns: the holder
 *
 * Since: 1.2
 */
McpHolder
mcp_store_operation_get_holder (McpStoreOperation *self)
{
  g_return_val_if_fail (MCP_IS_STORE_OPERATION (self), MCP_HOLDER_NOBODY);

  return self->record.holder;
}

/**
 * mcp_store_operation_get_version:
 * @self: a swap
 *
 * Gets the version that the record must still have for the swap to take place.
 *
 * Returns: what the last read gave, or 0 if there must be no record
 *
 * Since: 1.2
 */
gint64
mcp_store_operation_get_version (McpStoreOperation *self)
{
  g_return_val_if_fail (MCP_IS_STORE_OPERATION (self), 0);

  return self->record.version;
}

static void
return_record (McpStoreOperation *self, const McpRecord *record)
{
  g_autoptr (GTask) task = take_task (self);
  McpRecord *copy;

  if (task == NULL)
    return;

  copy = g_memdup2 (record, sizeof *record);
  copy->value = g_strdup (record->value);
  g_task_return_pointer (task, copy, (GDestroyNotify) mcp_record_free);
}

/**
 * mcp_store_operation_return_record:
 * @self: a read
 * @value: the text that was stored
 * @expiry: the expiry that was stored
 * @holder: who holds the record, as the server that asks sees it
 * @version: any number but 0 that changes with each write
 *
 * Answers a read with the record.
 *
 * Since: 1.2
 */
void
mcp_store_operation_return_record (McpStoreOperation *self,
                                   const char *value,
                                   gint64 expiry,
                                   McpHolder holder,
                                   gint64 version)
{
  g_return_if_fail (MCP_IS_STORE_OPERATION (self) && !self->is_swap);
  g_return_if_fail (value != NULL);
  g_return_if_fail (version != 0);

  return_record (self, &(McpRecord){ (char *) value, expiry, holder, version });
}

/**
 * mcp_store_operation_return_absent:
 * @self: a read
 *
 * Answers a read of a key that has no record, or one that has expired.
 *
 * Since: 1.2
 */
void
mcp_store_operation_return_absent (McpStoreOperation *self)
{
  g_return_if_fail (MCP_IS_STORE_OPERATION (self) && !self->is_swap);

  return_record (self, &(McpRecord){ NULL });
}

/**
 * mcp_store_operation_return_swapped:
 * @self: a swap
 * @swapped: `TRUE` if the change is stored for good, or `FALSE` if the record had another version
 *
 * Answers a swap.
 *
 * Since: 1.2
 */
void
mcp_store_operation_return_swapped (McpStoreOperation *self, gboolean swapped)
{
  g_autoptr (GTask) task = NULL;

  g_return_if_fail (MCP_IS_STORE_OPERATION (self) && self->is_swap);

  task = take_task (self);
  if (task != NULL)
    g_task_return_boolean (task, swapped);
}

/**
 * mcp_store_operation_return_error:
 * @self: an operation
 * @error: the cause, which the client gets to read
 *
 * Fails the operation. [error@McpGLib.Error.OVERLOADED] tells the client that it may try again.
 *
 * Since: 1.2
 */
void
mcp_store_operation_return_error (McpStoreOperation *self, const GError *error)
{
  g_autoptr (GTask) task = NULL;

  g_return_if_fail (MCP_IS_STORE_OPERATION (self));
  g_return_if_fail (error != NULL);

  task = take_task (self);
  if (task != NULL)
    g_task_return_error (task, g_error_copy (error));
}
