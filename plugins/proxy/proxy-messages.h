/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "proxy-relays.h"

G_BEGIN_DECLS

/* Passes on the notifications and requests that @client gets from its server, until it is closed.
 * @peer is the one client that they are for, or NULL if the server is shared. @relays has to last
 * until proxy_messages_stop(). */
typedef struct _ProxyMessages ProxyMessages;

ProxyMessages *proxy_messages_start (McpClient *client, McpPeer *peer, ProxyRelays *relays);
void proxy_messages_stop (ProxyMessages *self);

G_END_DECLS
