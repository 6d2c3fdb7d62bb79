/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/mcp-peers-private.h"

#include "runtime/mcp-random-private.h"

/* A caller's peer ends after between one and two of these without a request. */
#define IDLE_SECONDS (30 * 60.0)

typedef struct
{
  GList link;
  McpPeers *owner;
  McpPeer *peer;
  GHashTable *table;
  gconstpointer key;
  McpTimer idle;
} Member;

struct _McpPeers
{
  McpTimerQueue *timers;
  const double *input_timeout;
  const McpPeersFuncs *funcs;
  gpointer user_data;

  GQueue members;
  GHashTable *by_session[2]; /* indexed by whether the peer is stateless */
  GHashTable *by_caller;     /* "" for none */
};

McpPeers *
mcp_peers_new (McpTimerQueue *timers,
               const double *input_timeout,
               const McpPeersFuncs *funcs,
               gpointer user_data)
{
  McpPeers *self = g_new (McpPeers, 1);

  *self = (McpPeers){
    .timers = timers,
    .input_timeout = input_timeout,
    .funcs = funcs,
    .user_data = user_data,
    .by_session = { g_hash_table_new (NULL, NULL), g_hash_table_new (NULL, NULL) },
    .by_caller = g_hash_table_new (mcp_secret_hash, g_str_equal),
  };
  return self;
}

void
mcp_peers_free (McpPeers *self)
{
  mcp_peers_end_all (self);
  g_hash_table_unref (self->by_session[FALSE]);
  g_hash_table_unref (self->by_session[TRUE]);
  g_hash_table_unref (self->by_caller);
  g_free (self);
}

static void
end_member (Member *member)
{
  McpPeers *self = member->owner;

  g_hash_table_remove (member->table, member->key);
  g_queue_unlink (&self->members, &member->link);
  mcp_timer_stop (&member->idle);

  mcp_peer_end (member->peer);
  self->funcs->ended (member->peer, self->user_data);
  g_object_unref (member->peer);
  g_free (member);
}

static void on_idle_check (gpointer data);

/* A client may take the whole input timeout to come back with its answers. */
static void
schedule_idle_check (Member *member)
{
  double seconds = MAX (IDLE_SECONDS, *member->owner->input_timeout);

  mcp_timer_start (&member->idle, member->owner->timers,
                   g_get_monotonic_time () + mcp_seconds_to_span (seconds), on_idle_check, member);
}

static void
on_idle_check (gpointer data)
{
  Member *member = data;

  if (mcp_peer_take_activity (member->peer))
    schedule_idle_check (member);
  else
    end_member (member);
}

static McpPeer *
lookup (GHashTable *table, gconstpointer key)
{
  Member *member = g_hash_table_lookup (table, key);

  return member != NULL ? member->peer : NULL;
}

McpPeer *
mcp_peers_lookup_session (McpPeers *self, gconstpointer session, gboolean stateless)
{
  return lookup (self->by_session[stateless], session);
}

McpPeer *
mcp_peers_lookup_caller (McpPeers *self, const char *caller)
{
  return lookup (self->by_caller, caller != NULL ? caller : "");
}

static void
end_by_key (GHashTable *table, gconstpointer key)
{
  Member *member = g_hash_table_lookup (table, key);

  if (member != NULL)
    end_member (member);
}

McpPeer *
mcp_peers_add (McpPeers *self, gconstpointer session, const McpPeerOptions *identity)
{
  Member *member = g_new0 (Member, 1);
  McpPeerOptions options = *identity;
  McpPeer *peer;

  options.timers = self->timers;
  options.input_timeout = self->input_timeout;
  options.released = self->funcs->released;
  options.user_data = self->user_data;
  peer = mcp_peer_new (&options);

  member->link.data = member;
  member->owner = self;
  member->peer = g_object_ref (peer);
  if (session != NULL)
    {
      member->table = self->by_session[mcp_revision_has (options.revision, MCP_HAS_STATELESS)];
      member->key = session;
    }
  else
    {
      member->table = self->by_caller;
      member->key = mcp_peer_get_caller (peer) ?: "";
      schedule_idle_check (member);
    }

  end_by_key (member->table, member->key);
  g_hash_table_insert (member->table, (gpointer) member->key, member);
  g_queue_push_tail_link (&self->members, &member->link);

  self->funcs->added (peer, self->user_data);
  return peer;
}

void
mcp_peers_end_session (McpPeers *self, gconstpointer session)
{
  end_by_key (self->by_session[FALSE], session);
  end_by_key (self->by_session[TRUE], session);
}

void
mcp_peers_end_all (McpPeers *self)
{
  while (self->members.head != NULL)
    end_member (self->members.head->data);
}

GPtrArray *
mcp_peers_list (McpPeers *self)
{
  GPtrArray *peers = g_ptr_array_new_full (self->members.length, g_object_unref);

  for (GList *link = self->members.head; link != NULL; link = link->next)
    g_ptr_array_add (peers, g_object_ref (((Member *) link->data)->peer));
  return peers;
}
