/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/server/mcp-http-server-private.h"
#include "runtime/mcp-random-private.h"

static gboolean
is_busy (McpHttpSession *self)
{
  return mcp_session_get_n_pending (self->session) > 0 ||
         mcp_http_stream_is_connected (self->standalone);
}

static void
on_expiry (gpointer user_data)
{
  McpHttpSession *self = user_data;

  if (is_busy (self))
    mcp_http_session_touch (self);
  else
    mcp_session_abort (self->session);
}

void
mcp_http_session_touch (McpHttpSession *self)
{
  McpHttpServer *server = self->server;

  g_queue_unlink (&server->session_order, &self->order_link);
  g_queue_push_tail_link (&server->session_order, &self->order_link);
  mcp_timer_start (&self->expiry, mcp_server_get_timers (server->server),
                   g_get_monotonic_time () + mcp_seconds_to_span (server->session_timeout),
                   on_expiry, self);
}

static void
on_closed (McpSession *session, McpHttpSession *self)
{
  g_signal_handlers_disconnect_by_data (session, self);
  g_hash_table_remove (self->server->sessions, self->id);
  g_queue_unlink (&self->server->session_order, &self->order_link);
  mcp_timer_stop (&self->expiry);
  if (self->server->pool != NULL && self->server->pool->draining)
    mcp_http_pool_wake (self->server->pool);

  g_hash_table_unref (self->streams);
  g_object_unref (self->session);
  g_free (self->id);
  g_free (self->caller);
  g_free (self);
}

/* Many clients never end their session, and one that comes back just starts another. */
static gboolean
evict (McpHttpServer *server)
{
  for (GList *link = server->session_order.head; link != NULL; link = link->next)
    {
      McpHttpSession *oldest = link->data;

      if (!is_busy (oldest))
        {
          mcp_session_abort (oldest->session);
          return TRUE;
        }
    }

  return FALSE;
}

McpHttpSession *
mcp_http_session_new (McpHttpServer *server, const char *caller)
{
  McpHttpSession *self;

  if (server->session_order.length >= server->max_sessions && !evict (server))
    return NULL;

  self = g_new0 (McpHttpSession, 1);
  self->server = server;
  self->caller = g_strdup (caller);
  self->streams = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) mcp_http_stream_disown);
  self->order_link.data = self;
  self->id = mcp_random_token ();

  mcp_http_stream_init_session (self);
  g_signal_connect (self->session, "closed", G_CALLBACK (on_closed), self);

  g_hash_table_insert (server->sessions, self->id, self);
  g_queue_push_tail_link (&server->session_order, &self->order_link);
  mcp_http_session_touch (self);
  return self;
}

McpHttpSession *
mcp_http_session_find (McpHttpServer *server, const char *id, const char *caller)
{
  McpHttpSession *self = g_hash_table_lookup (server->sessions, id);

  return self != NULL && g_strcmp0 (self->caller, caller) == 0 ? self : NULL;
}
