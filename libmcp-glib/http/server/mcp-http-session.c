/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/server/mcp-http-endpoint-private.h"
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
  McpHttpEndpoint *endpoint = self->endpoint;

  g_queue_unlink (&endpoint->session_order, &self->order_link);
  g_queue_push_tail_link (&endpoint->session_order, &self->order_link);
  mcp_timer_start (&self->expiry, mcp_server_get_timers (endpoint->server),
                   g_get_monotonic_time () + mcp_seconds_to_span (endpoint->session_timeout),
                   on_expiry, self);
}

static void
on_closed (McpSession *session, McpHttpSession *self)
{
  g_signal_handlers_disconnect_by_data (session, self);
  g_hash_table_remove (self->endpoint->sessions, self->id);
  g_queue_unlink (&self->endpoint->session_order, &self->order_link);
  mcp_timer_stop (&self->expiry);
  self->endpoint->session_ended (self->endpoint->user_data);

  g_hash_table_unref (self->streams);
  g_object_unref (self->session);
  g_free (self->id);
  g_free (self->caller);
  g_free (self);
}

/* Many clients never end their session, and one that comes back just starts another. */
static gboolean
evict (McpHttpEndpoint *endpoint)
{
  for (GList *link = endpoint->session_order.head; link != NULL; link = link->next)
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
mcp_http_session_new (McpHttpEndpoint *endpoint, const char *caller)
{
  McpHttpSession *self;

  if (endpoint->session_order.length >= endpoint->max_sessions && !evict (endpoint))
    return NULL;

  self = g_new0 (McpHttpSession, 1);
  self->endpoint = endpoint;
  self->caller = g_strdup (caller);
  self->streams = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) mcp_http_stream_disown);
  self->order_link.data = self;
  self->id = mcp_random_token ();

  mcp_http_stream_init_session (self);
  g_signal_connect (self->session, "closed", G_CALLBACK (on_closed), self);

  g_hash_table_insert (endpoint->sessions, self->id, self);
  g_queue_push_tail_link (&endpoint->session_order, &self->order_link);
  mcp_http_session_touch (self);
  return self;
}

McpHttpSession *
mcp_http_session_find (McpHttpEndpoint *endpoint, const char *id, const char *caller)
{
  McpHttpSession *self = g_hash_table_lookup (endpoint->sessions, id);

  return self != NULL && g_strcmp0 (self->caller, caller) == 0 ? self : NULL;
}
