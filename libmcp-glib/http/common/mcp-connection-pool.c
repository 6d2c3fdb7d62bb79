/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/common/mcp-connection-pool-private.h"

#include "http/common/mcp-origin-connection-private.h"
#include "http/common/mcp-url-private.h"

/* GIO runs each TLS handshake on one of ten threads that the whole process shares, for as long as
 * the peer takes. So an origin opens one connection at a time, and one more at a time for each
 * success, up to this many. */
#define MAX_OPENING_PER_ORIGIN 6
/* A look-up cannot be interrupted, so it can outlive its lease. */
#define MAX_ABANDONED 64

struct _McpConnectionPool
{
  GMainContext *context;
  guint max_connections;
  GTlsDatabase *tls_database;

  GQueue idle;    /* McpOriginConnection, most recently used first */
  GQueue waiting; /* McpLease beyond the limit */
  GQueue held;    /* McpLease that was admitted, and waits for its turn to open a connection */
  guint n_admitted;
  guint n_abandoned;
  GHashTable *windows; /* origin → Window, while it has connections opening */
  gboolean dispatching;
  gboolean changed;
};

typedef struct
{
  guint size;
  guint used;
} Window;

struct _McpLease
{
  McpConnectionPool *pool;
  GList link;
  GQueue *queue; /* the one that @link is in, if any */
  GUri *url;
  char *origin;
  McpHostPolicy *policy;
  const McpLeaseCallbacks *callbacks;
  gpointer user_data;

  McpOriginConnection *connection;
  gboolean admitted;
  gboolean opening;
  gboolean released; /* while opening, so that only the end of that can free it */
};

McpConnectionPool *
mcp_connection_pool_new (guint max_connections)
{
  McpConnectionPool *self = g_rc_box_new0 (McpConnectionPool);

  self->context = g_main_context_ref_thread_default ();
  self->max_connections = max_connections;
  self->windows = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  return self;
}

static void
pool_finalize (gpointer data)
{
  McpConnectionPool *self = data;

  g_hash_table_unref (self->windows);
  g_clear_object (&self->tls_database);
  g_main_context_unref (self->context);
}

static void
pool_unref (McpConnectionPool *self)
{
  g_rc_box_release_full (self, pool_finalize);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpConnectionPool, pool_unref)

static void
close_idle (McpConnectionPool *self, guint n_kept)
{
  while (self->idle.length > n_kept)
    g_object_unref (g_queue_pop_tail (&self->idle));
}

void
mcp_connection_pool_free (McpConnectionPool *self)
{
  close_idle (self, 0);
  pool_unref (self);
}

GMainContext *
mcp_connection_pool_get_context (McpConnectionPool *self)
{
  return self->context;
}

guint
mcp_connection_pool_get_n_waiting (McpConnectionPool *self)
{
  return self->waiting.length;
}

guint
mcp_connection_pool_get_max_connections (McpConnectionPool *self)
{
  return self->max_connections;
}

void
mcp_connection_pool_set_max_connections (McpConnectionPool *self, guint max_connections)
{
  self->max_connections = max_connections;
}

GTlsDatabase *
mcp_connection_pool_get_tls_database (McpConnectionPool *self)
{
  return self->tls_database;
}

void
mcp_connection_pool_set_tls_database (McpConnectionPool *self, GTlsDatabase *database)
{
  if (g_set_object (&self->tls_database, database))
    close_idle (self, 0);
}

/* @queue is NULL for none. */
static void
move_lease (McpLease *lease, GQueue *queue)
{
  if (lease->queue != NULL)
    g_queue_unlink (lease->queue, &lease->link);
  if (queue != NULL)
    g_queue_push_tail_link (queue, &lease->link);
  lease->queue = queue;
}

void
mcp_connection_pool_clear (McpConnectionPool *self)
{
  close_idle (self, 0);
  while (self->waiting.length > 0)
    move_lease (g_queue_peek_head (&self->waiting), NULL);
  while (self->held.length > 0)
    move_lease (g_queue_peek_head (&self->held), NULL);
}

static void
lease_free (McpLease *self)
{
  g_clear_object (&self->connection);
  g_clear_pointer (&self->policy, mcp_host_policy_unref);
  g_uri_unref (self->url);
  g_free (self->origin);
  pool_unref (self->pool);
  g_free (self);
}

static void dispatch (McpConnectionPool *self);

static void
on_opened (GObject *source, GAsyncResult *result, gpointer user_data)
{
  McpLease *lease = user_data;
  g_autoptr (McpConnectionPool) self = g_rc_box_acquire (lease->pool);
  g_autofree char *origin = g_strdup (lease->origin);
  g_autoptr (GError) error = NULL;
  gboolean opened = mcp_origin_connection_open_finish (lease->connection, result, &error);
  Window *window = g_hash_table_lookup (self->windows, origin);

  window->used--;
  window->size = opened ? MIN (window->size + 1, MAX_OPENING_PER_ORIGIN) : 1;
  lease->opening = FALSE;

  if (lease->released)
    {
      self->n_abandoned--;
      lease_free (lease);
    }
  else
    lease->callbacks->connected (opened ? mcp_origin_connection_get_session (lease->connection)
                                        : NULL,
                                 error, lease->user_data);

  dispatch (self);
  if (window->used == 0)
    g_hash_table_remove (self->windows, origin);
}

static gboolean
take_turn (McpConnectionPool *self, const char *origin)
{
  Window *window = g_hash_table_lookup (self->windows, origin);

  if (self->n_abandoned >= MAX_ABANDONED + self->max_connections ||
      (window != NULL && window->used >= window->size))
    return FALSE;

  if (window == NULL)
    {
      window = g_new0 (Window, 1);
      window->size = 1;
      g_hash_table_insert (self->windows, g_strdup (origin), window);
    }

  window->used++;
  return TRUE;
}

static void
open_connection (McpConnectionPool *self, McpLease *lease)
{
  close_idle (self, self->max_connections - MIN (self->n_admitted, self->max_connections));

  g_main_context_push_thread_default (self->context);
  lease->opening = TRUE;
  lease->connection = mcp_origin_connection_new (lease->url, lease->policy, self->tls_database);
  mcp_origin_connection_open_async (lease->connection, on_opened, lease);
  g_main_context_pop_thread_default (self->context);
}

static McpOriginConnection *
take_idle (McpConnectionPool *self, McpLease *lease)
{
  for (GList *link = self->idle.head, *next; link != NULL; link = next)
    {
      McpOriginConnection *connection = link->data;

      next = link->next;
      if (!mcp_origin_connection_serves (connection, lease->origin, lease->policy))
        continue;

      g_queue_delete_link (&self->idle, link);
      if (!mcp_origin_connection_is_closed (connection))
        return connection;
      g_object_unref (connection);
    }

  return NULL;
}

static void
admit_next (McpConnectionPool *self)
{
  McpLease *lease = g_queue_peek_head (&self->waiting);

  self->n_admitted++;
  lease->admitted = TRUE;
  move_lease (lease, &self->held);
  lease->callbacks->admitted (lease->user_data);
}

/* Stops at the first callback, which may change the queue. */
static void
connect_held (McpConnectionPool *self)
{
  for (GList *link = self->held.head, *next; link != NULL; link = next)
    {
      McpLease *lease = link->data;

      next = link->next;
      if ((lease->connection = take_idle (self, lease)) != NULL)
        {
          move_lease (lease, NULL);
          self->changed = TRUE;
          lease->callbacks->connected (mcp_origin_connection_get_session (lease->connection), NULL,
                                       lease->user_data);
          return;
        }

      if (take_turn (self, lease->origin))
        {
          move_lease (lease, NULL);
          open_connection (self, lease);
        }
    }
}

/* A loop and not a recursion, since each holder may release from within its callback. */
static void
dispatch (McpConnectionPool *pool)
{
  g_autoptr (McpConnectionPool) self = g_rc_box_acquire (pool);

  self->changed = TRUE;
  if (self->dispatching)
    return;

  self->dispatching = TRUE;
  while (self->changed)
    {
      while (self->waiting.length > 0 && self->n_admitted < self->max_connections)
        admit_next (self);

      self->changed = FALSE;
      connect_held (self);
    }
  self->dispatching = FALSE;
}

McpLease *
mcp_lease_new (McpConnectionPool *pool,
               GUri *url,
               McpHostPolicy *policy,
               const McpLeaseCallbacks *callbacks,
               gpointer user_data)
{
  McpLease *self = g_new0 (McpLease, 1);

  self->pool = g_rc_box_acquire (pool);
  self->link.data = self;
  self->url = g_uri_ref (url);
  self->origin = mcp_url_dup_origin (url);
  self->policy = policy != NULL ? mcp_host_policy_ref (policy) : NULL;
  self->callbacks = callbacks;
  self->user_data = user_data;
  return self;
}

void
mcp_lease_request (McpLease *self)
{
  move_lease (self, &self->pool->waiting);
  dispatch (self->pool);
}

void
mcp_lease_release (McpLease *self, gboolean reusable)
{
  g_autoptr (McpConnectionPool) pool = g_rc_box_acquire (self->pool);

  move_lease (self, NULL);
  pool->n_admitted -= self->admitted;

  if (reusable)
    g_queue_push_head (&pool->idle, g_steal_pointer (&self->connection));
  else if (self->connection != NULL)
    mcp_origin_connection_hang_up (self->connection);

  if (self->opening)
    {
      self->released = TRUE;
      pool->n_abandoned++;
    }
  else
    lease_free (self);

  dispatch (pool);
}
