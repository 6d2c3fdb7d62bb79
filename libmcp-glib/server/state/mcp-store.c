/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/state/mcp-store-private.h"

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
  double poll_interval;
  gboolean available; /* atomic */
} McpStorePrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (McpStore, mcp_store, G_TYPE_OBJECT)

enum
{
  PROP_SHARED = 1,
  PROP_POLL_INTERVAL,
  PROP_AVAILABLE,
  N_PROPS,
};

enum
{
  SIGNAL_CHANGED,
  N_SIGNALS,
};

#define FLAGS (G_PARAM_READWRITE | G_PARAM_EXPLICIT_NOTIFY | G_PARAM_STATIC_STRINGS)
#define DEFAULT_POLL_INTERVAL 0.25

static GParamSpec *properties[N_PROPS];
static guint signals[N_SIGNALS];

static void
mcp_store_get_property (GObject *object, guint prop_id, GValue *value, GParamSpec *pspec)
{
  McpStore *self = MCP_STORE (object);

  switch (prop_id)
    {
    case PROP_SHARED:
      g_value_set_boolean (value, mcp_store_get_shared (self));
      break;
    case PROP_POLL_INTERVAL:
      g_value_set_double (value, mcp_store_get_poll_interval (self));
      break;
    case PROP_AVAILABLE:
      g_value_set_boolean (value, mcp_store_get_available (self));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, prop_id, pspec);
    }
}

static void
mcp_store_set_property (GObject *object, guint prop_id, const GValue *value, GParamSpec *pspec)
{
  McpStore *self = MCP_STORE (object);

  switch (prop_id)
    {
    case PROP_SHARED:
      mcp_store_set_shared (self, g_value_get_boolean (value));
      break;
    case PROP_POLL_INTERVAL:
      mcp_store_set_poll_interval (self, g_value_get_double (value));
      break;
    case PROP_AVAILABLE:
      mcp_store_set_available (self, g_value_get_boolean (value));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, prop_id, pspec);
    }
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
   * Whether other servers change the records too.
   *
   * Since: 1.2
   */
  properties[PROP_SHARED] = g_param_spec_boolean ("shared", NULL, NULL, FALSE, FLAGS);

  /**
   * McpStore:poll-interval:
   *
   * After how many seconds a server looks again at the tasks that it runs or that its clients
   * follow, if the store is shared. A store that emits [signal@Store::changed] can raise it.
   *
   * Since: 1.2
   */
  properties[PROP_POLL_INTERVAL] =
      g_param_spec_double ("poll-interval", NULL, NULL, 0.01, 3600, DEFAULT_POLL_INTERVAL, FLAGS);

  /**
   * McpStore:available:
   *
   * `FALSE` while the store knows that it can take no change. The server then starts no task, so
   * that the call is safe to retry.
   *
   * Since: 1.2
   */
  properties[PROP_AVAILABLE] = g_param_spec_boolean ("available", NULL, NULL, TRUE, FLAGS);

  g_object_class_install_properties (object_class, N_PROPS, properties);

  /**
   * McpStore::changed:
   * @self: the store
   * @key: the key of the record
   *
   * Tells that another server has changed a record.
   *
   * Since: 1.2
   */
  signals[SIGNAL_CHANGED] =
      g_signal_new ("changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                    G_TYPE_NONE, 1, G_TYPE_STRING | G_SIGNAL_TYPE_STATIC_SCOPE);
}

static void
mcp_store_init (McpStore *self)
{
  McpStorePrivate *priv = mcp_store_get_instance_private (self);

  priv->poll_interval = DEFAULT_POLL_INTERVAL;
  priv->available = TRUE;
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

/**
 * mcp_store_get_poll_interval:
 * @self: a store
 *
 * Gets [property@Store:poll-interval].
 *
 * Returns: seconds
 *
 * Since: 1.2
 */
double
mcp_store_get_poll_interval (McpStore *self)
{
  McpStorePrivate *priv = mcp_store_get_instance_private (self);

  g_return_val_if_fail (MCP_IS_STORE (self), DEFAULT_POLL_INTERVAL);

  return priv->poll_interval;
}

/**
 * mcp_store_set_poll_interval:
 * @self: a store
 * @seconds: the interval
 *
 * Sets [property@Store:poll-interval].
 *
 * Since: 1.2
 */
void
mcp_store_set_poll_interval (McpStore *self, double seconds)
{
  McpStorePrivate *priv = mcp_store_get_instance_private (self);

  g_return_if_fail (MCP_IS_STORE (self));
  g_return_if_fail (seconds > 0);

  if (priv->poll_interval == seconds)
    return;

  priv->poll_interval = seconds;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_POLL_INTERVAL]);
}

/**
 * mcp_store_get_available:
 * @self: a store
 *
 * Gets [property@Store:available]. May be called from any thread.
 *
 * Returns: whether the store can take changes, as far as it knows
 *
 * Since: 1.2
 */
gboolean
mcp_store_get_available (McpStore *self)
{
  McpStorePrivate *priv = mcp_store_get_instance_private (self);

  g_return_val_if_fail (MCP_IS_STORE (self), FALSE);

  return g_atomic_int_get (&priv->available);
}

/**
 * mcp_store_set_available:
 * @self: a store
 * @available: whether the store can take changes
 *
 * Sets [property@Store:available], on the server's main context.
 *
 * Since: 1.2
 */
void
mcp_store_set_available (McpStore *self, gboolean available)
{
  McpStorePrivate *priv = mcp_store_get_instance_private (self);

  g_return_if_fail (MCP_IS_STORE (self));

  if (g_atomic_int_exchange (&priv->available, !!available) != !!available)
    g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_AVAILABLE]);
}

/**
 * mcp_store_emit_changed:
 * @self: a store
 * @key: the key of the record that another server has changed
 *
 * Emits [signal@Store::changed], on the server's main context.
 *
 * Since: 1.2
 */
void
mcp_store_emit_changed (McpStore *self, const char *key)
{
  g_return_if_fail (MCP_IS_STORE (self));
  g_return_if_fail (key != NULL);

  g_signal_emit (self, signals[SIGNAL_CHANGED], 0, key);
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
