/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/server/mcp-http-sessions-private.h"

struct _McpHttpSessions
{
  const McpHttpSessionOptions *options;
  McpHttpStreams *streams;
  void (*ended) (gpointer user_data);
  gpointer user_data;

  GHashTable *by_id;
  GQueue order; /* least recently used first */
};

typedef struct
{
  McpHttpSessions *all;
  McpHttpStreamGroup *group;
  McpSession *session;
  char *caller;
  GList link;
  McpTimer expiry;
} Entry;

static void touch (gpointer data);

McpHttpSessions *
mcp_http_sessions_new (const McpHttpSessionOptions *options,
                       McpHttpStreams *streams,
                       void (*ended) (gpointer user_data),
                       gpointer user_data)
{
  McpHttpSessions *self = g_new0 (McpHttpSessions, 1);

  self->options = options;
  self->streams = streams;
  self->ended = ended;
  self->user_data = user_data;
  self->by_id = g_hash_table_new (g_str_hash, g_str_equal);
  return self;
}

void
mcp_http_sessions_free (McpHttpSessions *self)
{
  g_hash_table_unref (self->by_id);
  g_free (self);
}

gboolean
mcp_http_sessions_is_empty (McpHttpSessions *self)
{
  return self->order.length == 0;
}

static gboolean
is_busy (Entry *entry)
{
  return mcp_session_get_n_pending (entry->session) > 0 ||
         mcp_http_stream_group_has_listener (entry->group);
}

static void
on_expiry (gpointer user_data)
{
  Entry *entry = user_data;

  if (is_busy (entry))
    touch (entry);
  else
    mcp_session_abort (entry->session);
}

static void
touch (gpointer data)
{
  Entry *entry = data;
  McpHttpSessions *self = entry->all;

  g_queue_unlink (&self->order, &entry->link);
  g_queue_push_tail_link (&self->order, &entry->link);
  mcp_timer_start (&entry->expiry, mcp_server_get_timers (self->options->server),
                   g_get_monotonic_time () + mcp_seconds_to_span (self->options->session_timeout),
                   on_expiry, entry);
}

static void
on_closed (McpSession *session, Entry *entry)
{
  McpHttpSessions *self = entry->all;

  g_signal_handlers_disconnect_by_data (session, entry);
  g_hash_table_remove (self->by_id, mcp_http_stream_group_get_id (entry->group));
  g_queue_unlink (&self->order, &entry->link);
  mcp_timer_stop (&entry->expiry);
  self->ended (self->user_data);

  mcp_http_stream_group_free (entry->group);
  g_free (entry->caller);
  g_free (entry);
}

/* Many clients never end their session, and one that comes back just starts another. */
static gboolean
evict (McpHttpSessions *self)
{
  for (GList *link = self->order.head; link != NULL; link = link->next)
    {
      Entry *oldest = link->data;

      if (!is_busy (oldest))
        {
          mcp_session_abort (oldest->session);
          return TRUE;
        }
    }

  return FALSE;
}

McpHttpStreamGroup *
mcp_http_sessions_open (McpHttpSessions *self, const char *caller)
{
  Entry *entry;

  if (self->order.length >= self->options->max_sessions && !evict (self))
    return NULL;

  entry = g_new0 (Entry, 1);
  entry->all = self;
  entry->caller = g_strdup (caller);
  entry->link.data = entry;
  entry->group = mcp_http_stream_group_new (self->streams, caller, touch, entry);
  entry->session = mcp_http_stream_group_get_session (entry->group);
  g_signal_connect (entry->session, "closed", G_CALLBACK (on_closed), entry);

  g_hash_table_insert (self->by_id, (char *) mcp_http_stream_group_get_id (entry->group), entry);
  g_queue_push_tail_link (&self->order, &entry->link);
  touch (entry);
  return entry->group;
}

McpHttpStreamGroup *
mcp_http_sessions_use (McpHttpSessions *self, const char *id, const char *caller)
{
  Entry *entry = g_hash_table_lookup (self->by_id, id);

  if (entry == NULL || g_strcmp0 (entry->caller, caller) != 0)
    return NULL;

  touch (entry);
  return entry->group;
}

void
mcp_http_sessions_collect (McpHttpSessions *self, GPtrArray *sessions)
{
  for (GList *link = self->order.head; link != NULL; link = link->next)
    g_ptr_array_add (sessions, g_object_ref (((Entry *) link->data)->session));
}

void
mcp_http_sessions_drop_listeners (McpHttpSessions *self)
{
  GHashTableIter iter;
  Entry *entry;

  /* This reorders the queue, but leaves the table alone. */
  g_hash_table_iter_init (&iter, self->by_id);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &entry))
    mcp_http_stream_group_drop_listener (entry->group);
}
