/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

/* How to start or reach the server that a plugin's settings describe. */
typedef struct _ProxyLauncher ProxyLauncher;

/* A sandbox has to look at files, so this may take a while. */
void proxy_launcher_new_async (McpPlugin *plugin, GAsyncReadyCallback callback, gpointer user_data);
ProxyLauncher *proxy_launcher_new_finish (GAsyncResult *result, GError **error);
void proxy_launcher_free (ProxyLauncher *self);

/* A client, not yet open, that speaks as @peer does, or for anyone if that is NULL. */
McpClient *proxy_launcher_create_client (ProxyLauncher *self, McpPeer *peer, GError **error);

G_END_DECLS
