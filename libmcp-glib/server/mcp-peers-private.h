/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server/mcp-peer-private.h"

G_BEGIN_DECLS

/* The peers of a server, each under the session or the caller that it belongs to. */
typedef struct _McpPeers McpPeers;

typedef struct
{
  void (*added) (McpPeer *peer, gpointer user_data);
  void (*ended) (McpPeer *peer, gpointer user_data);
  void (*released) (gpointer user_data); /* a hold of one of them is over */
} McpPeersFuncs;

McpPeers *mcp_peers_new (McpTimerQueue *timers,
                         const double *input_timeout,
                         const McpPeersFuncs *funcs,
                         gpointer user_data);
void mcp_peers_free (McpPeers *self);

/* @session is only a key. A session has at most one peer of each era. */
McpPeer *mcp_peers_lookup_session (McpPeers *self, gconstpointer session, gboolean stateless);
McpPeer *mcp_peers_lookup_caller (McpPeers *self, const char *caller);
/* Makes a peer for @session or, if that is NULL, for the caller of @identity, and returns a new
 * reference. Only the first five fields of @identity count. */
McpPeer *mcp_peers_add (McpPeers *self, gconstpointer session, const McpPeerOptions *identity);

void mcp_peers_end_session (McpPeers *self, gconstpointer session);
void mcp_peers_end_all (McpPeers *self);
/* References, oldest first. */
GPtrArray *mcp_peers_list (McpPeers *self);

G_END_DECLS
