/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "proxy-aliases.h"
#include <mcp-glib.h>

G_BEGIN_DECLS

/* The requests that are being passed on to one server, and their way back. Reference counted. */
typedef struct _ProxyRelays ProxyRelays;

/* @idle is called whenever the last one has ended. */
ProxyRelays *proxy_relays_new (McpPlugin *plugin,
                               McpHostServer *server,
                               McpPeer *peer,
                               ProxyAliases *aliases,
                               void (*idle) (gpointer user_data),
                               gpointer user_data);
/* For the creator, who hears no more. */
void proxy_relays_free (ProxyRelays *self);

/* The work of an McpHandler. */
gboolean proxy_relays_serve (ProxyRelays *self, McpRequest *request, GError **error);

/* For those that came while the server was not ready. */
void proxy_relays_send_waiting (ProxyRelays *self);
void proxy_relays_fail_waiting (ProxyRelays *self, const GError *cause);
/* Gives up those that wait for a client's answer. */
void proxy_relays_drop_parked (ProxyRelays *self);

gboolean proxy_relays_is_idle (ProxyRelays *self);
/* Whether the client has a session of the handshake era, and the server to itself. */
gboolean proxy_relays_is_direct (ProxyRelays *self);

/* The request that a message about @call is for. With no @call, it is any that is pending, unless
 * their callers differ. May be NULL. */
McpRequest *proxy_relays_find_request (ProxyRelays *self, McpCall *call);
/* Returns whether the progress was that of a pending request. */
gboolean proxy_relays_pass_progress (ProxyRelays *self, const char *params);

G_END_DECLS
