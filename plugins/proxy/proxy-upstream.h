/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

/* One connection to the server, with the features that it offers to one client or to all.
 * Reference counted. */
typedef struct _ProxyUpstream ProxyUpstream;

typedef struct
{
  /* May refuse a start, or stop others to make room. */
  gboolean (*may_start) (ProxyUpstream *upstream, GError **error, gpointer user_data);
  /* The server's instructions and capabilities are known. */
  void (*introduced) (ProxyUpstream *upstream, gpointer user_data);
  /* Its lists are, or have all been offered. */
  void (*settled) (ProxyUpstream *upstream, gpointer user_data);
  /* A start has failed, or the connection was lost. */
  void (*failed) (ProxyUpstream *upstream, const GError *error, gpointer user_data);
  /* It is retired, and nothing is left of its server. Always from the main loop. */
  void (*ended) (ProxyUpstream *upstream, gpointer user_data);
} ProxyUpstreamFuncs;

/* @peer is the client that it is for, or NULL for all. The settings of @plugin are sound. */
ProxyUpstream *proxy_upstream_new (McpPlugin *plugin,
                                   McpPeer *peer,
                                   const ProxyUpstreamFuncs *funcs,
                                   gpointer user_data);
ProxyUpstream *proxy_upstream_ref (ProxyUpstream *self);
void proxy_upstream_unref (ProxyUpstream *self);

McpPeer *proxy_upstream_get_peer (ProxyUpstream *self);
McpHostServer *proxy_upstream_get_server (ProxyUpstream *self);
/* Whether it is adding the features of a long list. */
gboolean proxy_upstream_is_busy (ProxyUpstream *self);
/* Whether its server is open, or is being opened. */
gboolean proxy_upstream_is_connected (ProxyUpstream *self);
/* When its last call ended, if it could be stopped without harm to a session; else 0. */
gint64 proxy_upstream_get_idle_time (ProxyUpstream *self);

/* Offers its features, now and as they change. */
void proxy_upstream_publish (ProxyUpstream *self);

/* Starts its server or, if that is lazy, recalls its lists. */
void proxy_upstream_start (ProxyUpstream *self);
/* Withdraws its features, and stops for good once its calls have ended. */
void proxy_upstream_retire (ProxyUpstream *self);

/* A notification from its client. */
void proxy_upstream_notify (ProxyUpstream *self, const char *method, const char *params);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ProxyUpstream, proxy_upstream_unref)

G_END_DECLS
