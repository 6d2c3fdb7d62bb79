/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

/* One client of ours, as far as the handshake goes: it waits for the server's instructions and
 * capabilities, and is given them. */
typedef struct _ProxyGuest ProxyGuest;

ProxyGuest *proxy_guest_new (McpPlugin *plugin, McpPeer *peer);
void proxy_guest_free (ProxyGuest *self);

/* Ends the wait, and tells what is known of @server, which may be NULL. */
void proxy_guest_introduce (ProxyGuest *self, McpHostServer *server, gboolean is_shared);

G_END_DECLS
