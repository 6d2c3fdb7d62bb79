/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "proxy-launcher.h"

G_BEGIN_DECLS

/* One connection to the server, with the features that it offers to one client or to all.
 * Reference counted. */
typedef struct _ProxyUpstream ProxyUpstream;

typedef struct
{
  /* May refuse a start, or stop others to make room. */
  gboolean (*may_start) (ProxyUpstream *upstream, GError **error, gpointer user_data);
  /* The server has opened, or with @is_listed has given its first lists. @record is for
   * ProxyMemory. */
  void (*opened) (ProxyUpstream *upstream,
                  JsonObject *record,
                  gboolean is_listed,
                  gpointer user_data);
  /* A start has failed. It is tried again unless the upstream is stopped. */
  void (*failed) (ProxyUpstream *upstream, const GError *error, gpointer user_data);
  /* It is retired, and nothing is left of its server. Always from the main loop. */
  void (*ended) (ProxyUpstream *upstream, gpointer user_data);
} ProxyUpstreamFuncs;

/* @peer is the client that it is for, or NULL for all. @launcher has to last until ended(). */
ProxyUpstream *proxy_upstream_new (McpPlugin *plugin,
                                   ProxyLauncher *launcher,
                                   McpPeer *peer,
                                   const ProxyUpstreamFuncs *funcs,
                                   gpointer user_data);
ProxyUpstream *proxy_upstream_ref (ProxyUpstream *self);
void proxy_upstream_unref (ProxyUpstream *self);

McpPeer *proxy_upstream_get_peer (ProxyUpstream *self);
/* Whether its server is open, or is being opened. */
gboolean proxy_upstream_is_connected (ProxyUpstream *self);
/* When its last call ended, if it could be stopped without harm to a session; else 0. */
gint64 proxy_upstream_get_idle_time (ProxyUpstream *self);

/* Takes the lists of a record, in place of a start. */
void proxy_upstream_restore (ProxyUpstream *self, JsonObject *record);
/* Offers its features, now and as they change. */
void proxy_upstream_publish (ProxyUpstream *self);

void proxy_upstream_start (ProxyUpstream *self);
/* Its features stay, and the next call starts it again. */
void proxy_upstream_stop (ProxyUpstream *self);
/* Withdraws its features, and stops for good once its calls have ended. */
void proxy_upstream_retire (ProxyUpstream *self);

/* A notification from its client. */
void proxy_upstream_notify (ProxyUpstream *self, const char *method, const char *params);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ProxyUpstream, proxy_upstream_unref)

G_END_DECLS
