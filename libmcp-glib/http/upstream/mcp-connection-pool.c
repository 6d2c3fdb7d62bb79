/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/upstream/mcp-connection-pool-private.h"
#include "http/upstream/mcp-url-private.h"

/* Shorter than the keep-alive time of common servers, so that we are the side that closes. */
#define IDLE_SECONDS 30

typedef struct _McpConnection
{
  char *origin;
  SoupSession *session;
} McpConnection;

static McpConnection *
connection_new (McpConnectionPool *pool, GUri *url)
{
  McpConnection *self = g_new0 (McpConnection, 1);

  /* Only the overall limit makes libsoup replace a dead idle connection, so it is the lower one. */
  self->origin = mcp_url_dup_origin (url);
  self->session = soup_session_new_with_options ("max-conns", 1, "max-conns-per-host", 2, "timeout",
                                                 0, "idle-timeout", IDLE_SECONDS, NULL);

  /* The system's proxy settings would apply to loopback too. */
  if (!pool->use_proxy || mcp_url_is_loopback (url))
    soup_session_set_proxy_resolver (self->session, NULL);
  if (pool->tls_database != NULL)
    soup_session_set_tls_database (self->session, pool->tls_database);

  return self;
}

static void
connection_free (gpointer data)
{
  McpConnection *self = data;

  g_object_unref (self->session);
  g_free (self->origin);
  g_free (self);
}

static int
compare_origin (gconstpointer connection, gconstpointer origin)
{
  return g_strcmp0 (((const McpConnection *) connection)->origin, origin);
}

static McpConnection *
take_connection (McpConnectionPool *self, GUri *url)
{
  g_autofree char *origin = mcp_url_dup_origin (url);
  GList *link = g_queue_find_custom (&self->idle, origin, compare_origin);

  self->n_busy++;

  if (link != NULL)
    {
      McpConnection *connection = link->data;

      g_queue_delete_link (&self->idle, link);
      return connection;
    }

  while (self->idle.length > 0 && self->idle.length + self->n_busy > self->max_connections)
    connection_free (g_queue_pop_tail (&self->idle));

  return connection_new (self, url);
}

/* A loop and not a recursion, since each holder may release from within its callback. */
static void
grant (McpConnectionPool *self)
{
  if (self->granting)
    return;

  self->granting = TRUE;
  while (self->waiting.length > 0 && self->n_busy < self->max_connections)
    {
      McpLease *lease = g_steal_pointer (&g_queue_pop_head_link (&self->waiting)->data);

      lease->connection = take_connection (self, lease->url);
      lease->func (lease->connection->session, lease->user_data);
    }
  self->granting = FALSE;
}

void
mcp_connection_pool_acquire (McpConnectionPool *self,
                             McpLease *lease,
                             GUri *url,
                             McpLeaseFunc func,
                             gpointer user_data)
{
  *lease = (McpLease){ .link.data = lease, .url = url, .func = func, .user_data = user_data };
  g_queue_push_tail_link (&self->waiting, &lease->link);
  grant (self);
}

void
mcp_connection_pool_release (McpConnectionPool *self, McpLease *lease, gboolean reusable)
{
  McpConnection *connection = g_steal_pointer (&lease->connection);

  if (g_steal_pointer (&lease->link.data) != NULL)
    g_queue_unlink (&self->waiting, &lease->link);
  if (connection == NULL)
    return;

  if (reusable)
    g_queue_push_head (&self->idle, connection);
  else
    connection_free (connection);

  self->n_busy--;
  grant (self);
}

void
mcp_connection_pool_close_idle (McpConnectionPool *self)
{
  g_queue_clear_full (&self->idle, connection_free);
}
