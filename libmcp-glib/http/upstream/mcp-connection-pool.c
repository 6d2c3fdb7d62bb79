/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/upstream/mcp-connection-pool-private.h"
#include "http/upstream/mcp-url-private.h"

/* Shorter than the keep-alive time of common servers, so that we are the side that closes. */
#define IDLE_SECONDS 30
#define FIRST_HANDSHAKES 4

typedef struct _McpConnection
{
  char *origin;
  SoupSession *session;
} McpConnection;

static GQuark
socket_quark (void)
{
  return g_quark_from_static_string ("mcp-connection-socket");
}

static void
on_network_event (SoupSession *session, GSocketClientEvent event, GIOStream *stream)
{
  static const char *const http1[] = { "http/1.1", NULL };

  if (event == G_SOCKET_CLIENT_CONNECTED)
    g_object_set_qdata_full (
        G_OBJECT (session), socket_quark (),
        g_object_ref (g_socket_connection_get_socket (G_SOCKET_CONNECTION (stream))),
        g_object_unref);

  /* A connection carries one request at a time, so HTTP/2 has nothing to offer, and our checks are
   * those of HTTP/1. soup_message_set_force_http1() needs libsoup 3.4. */
  if (event == G_SOCKET_CLIENT_TLS_HANDSHAKING)
    g_tls_connection_set_advertised_protocols (G_TLS_CONNECTION (stream), http1);
}

static void
on_request_queued (SoupSession *session, SoupMessage *message)
{
  g_signal_connect_object (message, "network-event", G_CALLBACK (on_network_event), session,
                           G_CONNECT_SWAPPED);
}

static McpConnection *
connection_new (McpConnectionPool *pool, GUri *url)
{
  McpConnection *self = g_new0 (McpConnection, 1);

  /* Only the overall limit makes libsoup replace a dead idle connection, so it is the lower one. */
  self->origin = mcp_url_dup_origin (url);
  self->session = soup_session_new_with_options ("max-conns", 1, "max-conns-per-host", 2, "timeout",
                                                 0, "idle-timeout", IDLE_SECONDS, NULL);

  g_signal_connect (self->session, "request-queued", G_CALLBACK (on_request_queued), NULL);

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

/* A loop and not a recursion, since each holder may release from within its callback. */
static void
grant (McpConnectionPool *self)
{
  if (self->granting)
    return;

  self->granting = TRUE;
  while (self->waiting.length > 0 && self->n_busy < self->max_connections)
    {
      McpLease *lease = g_queue_peek_head (&self->waiting);

      move_lease (lease, NULL);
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
  move_lease (lease, &self->waiting);
  grant (self);
}

GSocket *
mcp_lease_get_socket (McpLease *lease)
{
  if (lease->connection == NULL)
    return NULL;
  return g_object_get_qdata (G_OBJECT (lease->connection->session), socket_quark ());
}

/* An idle socket is readable only if the server has closed it. */
static gboolean
needs_handshake (McpLease *lease)
{
  GSocket *socket = mcp_lease_get_socket (lease);

  return g_str_has_prefix (lease->connection->origin, "https:") &&
         (socket == NULL || g_socket_is_closed (socket) ||
          g_socket_condition_check (socket, G_IO_IN) != 0);
}

static int
compare_lease_origin (gconstpointer lease, gconstpointer origin)
{
  return compare_origin (((const McpLease *) lease)->connection, origin);
}

static gboolean
has_free_turn (McpConnectionPool *self, const char *origin)
{
  guint count = 0;

  for (GList *l = self->handshaking.head; l != NULL; l = l->next)
    count += compare_lease_origin (l->data, origin) == 0;
  return count < FIRST_HANDSHAKES;
}

static void
give_turn (McpConnectionPool *self, const char *origin)
{
  GList *link = g_queue_find_custom (&self->held, origin, compare_lease_origin);
  McpLease *lease = link != NULL ? link->data : NULL;

  if (lease == NULL)
    return;

  move_lease (lease, &self->handshaking);
  lease->func (lease->connection->session, lease->user_data);
}

void
mcp_connection_pool_await_turn (McpConnectionPool *self, McpLease *lease, McpLeaseFunc func)
{
  if (!needs_handshake (lease))
    {
      func (lease->connection->session, lease->user_data);
      return;
    }

  lease->func = func;
  move_lease (lease, &self->held);
  if (has_free_turn (self, lease->connection->origin))
    give_turn (self, lease->connection->origin);
}

void
mcp_connection_pool_end_turn (McpConnectionPool *self, McpLease *lease)
{
  if (lease->queue != &self->handshaking)
    return;

  /* Two for one, so that a burst of calls to a healthy origin takes few round trips. */
  move_lease (lease, NULL);
  give_turn (self, lease->connection->origin);
  give_turn (self, lease->connection->origin);
}

void
mcp_connection_pool_release (McpConnectionPool *self, McpLease *lease, gboolean reusable)
{
  McpConnection *connection = g_steal_pointer (&lease->connection);

  move_lease (lease, NULL);
  if (connection == NULL)
    return;

  if (self->held.length > 0 && has_free_turn (self, connection->origin))
    give_turn (self, connection->origin);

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
