/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/mcp-store-private.h"

#include "runtime/mcp-error.h"

/**
 * McpStore:
 *
 * Where a server keeps what outlasts a request: tasks and idempotency keys.
 *
 * A store is a map from keys to records, with compare-and-swap. To keep them somewhere of your own,
 * derive from this class and pass an instance to [method@Server.set_store].
 *
 * The server calls [vfunc@Store.read] and [vfunc@Store.swap] on its main context, so they must not
 * block. It has at most one operation under way for each key, but many for different keys, which a
 * store does well to commit together.
 *
 * Since: 1.2
 */

typedef struct
{
  gboolean shared;
} McpStorePrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (McpStore, mcp_store, G_TYPE_OBJECT)

enum
{
  PROP_SHARED = 1,
  N_PROPS,
};

static GParamSpec *properties[N_PROPS];

static void
mcp_store_get_property (GObject *object, guint prop_id, GValue *value, GParamSpec *pspec)
{
  if (prop_id == PROP_SHARED)
    g_value_set_boolean (value, mcp_store_get_shared (MCP_STORE (object)));
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, prop_id, pspec);
}

static void
mcp_store_set_property (GObject *object, guint prop_id, const GValue *value, GParamSpec *pspec)
{
  if (prop_id == PROP_SHARED)
    mcp_store_set_shared (MCP_STORE (object), g_value_get_boolean (value));
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, prop_id, pspec);
}

static void
mcp_store_class_init (McpStoreClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = mcp_store_get_property;
  object_class->set_property = mcp_store_set_property;

  /**
   * McpStore:shared:
   *
   * Whether other servers change the records too. A server then looks four times a second at the
   * tasks that it runs or that its clients follow.
   *
   * Since: 1.2
   */
  properties[PROP_SHARED] =
      g_param_spec_boolean ("shared", NULL, NULL, FALSE,
                            G_PARAM_READWRITE | G_PARAM_EXPLICIT_NOTIFY | G_PARAM_STATIC_STRINGS);

  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
mcp_store_init (McpStore *self)
{
}

/**
 * mcp_store_get_shared:
 * @self: a store
 *
 * Gets [property@Store:shared].
 *
 * Returns: whether other servers change the records too
 *
 * Since: 1.2
 */
gboolean
mcp_store_get_shared (McpStore *self)
{
  McpStorePrivate *priv = mcp_store_get_instance_private (self);

  g_return_val_if_fail (MCP_IS_STORE (self), FALSE);

  return priv->shared;
}

/**
 * mcp_store_set_shared:
 * @self: a store
 * @shared: whether other servers change the records too
 *
 * Sets [property@Store:shared].
 *
 * Since: 1.2
 */
void
mcp_store_set_shared (McpStore *self, gboolean shared)
{
  McpStorePrivate *priv = mcp_store_get_instance_private (self);

  g_return_if_fail (MCP_IS_STORE (self));

  if (priv->shared == !!shared)
    return;

  priv->shared = !!shared;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_SHARED]);
}

static void
start (McpStore *self,
       gboolean (*vfunc) (McpStore *self, McpStoreOperation *operation, GError **error),
       const char *key,
       const McpRecord *record,
       GTask *task)
{
  g_autoptr (McpStoreOperation) operation = mcp_store_operation_new (key, record, task);
  g_autoptr (GError) error = NULL;

  if (vfunc != NULL && vfunc (self, operation, &error))
    return;

  /* An exception in Python sets no error. */
  if (error == NULL)
    error = g_error_new (MCP_ERROR, MCP_ERROR_FAILED, "The store %s failed without saying why",
                         G_OBJECT_TYPE_NAME (self));
  mcp_store_operation_return_error (operation, error);
}

/* A task does not refer to the store, whose own thread could be left with the last reference. */
void
mcp_store_read_async (McpStore *self,
                      const char *key,
                      GAsyncReadyCallback callback,
                      gpointer user_data)
{
  start (self, MCP_STORE_GET_CLASS (self)->read, key, NULL,
         g_task_new (NULL, NULL, callback, user_data));
}

McpRecord *
mcp_store_read_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

void
mcp_store_swap_async (McpStore *self,
                      const char *key,
                      const McpRecord *record,
                      GAsyncReadyCallback callback,
                      gpointer user_data)
{
  start (self, MCP_STORE_GET_CLASS (self)->swap, key, record,
         g_task_new (NULL, NULL, callback, user_data));
}

gboolean
mcp_store_swap_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}
