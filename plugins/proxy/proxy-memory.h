/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

/* What a server said about itself when it last ran, kept in a file.
 *
 * It holds a *record* for each era and audience: an object with "protocolVersion", "capabilities"
 * and perhaps "instructions" and "lists". The lists reach the file only for a lazy server. */
typedef struct _ProxyMemory ProxyMemory;

/* The audience of a record that was made with no client's capabilities or roots. */
#define PROXY_AUDIENCE_ANYONE "anyone"

/* Calls @settled, from the main loop, whenever the file has been read or written. */
ProxyMemory *proxy_memory_new (McpPlugin *plugin, void (*settled) (gpointer), gpointer user_data);
/* Only once it is not busy. */
void proxy_memory_free (ProxyMemory *self);
gboolean proxy_memory_is_busy (ProxyMemory *self);

/* The best record for the introduction, or NULL. */
JsonObject *proxy_memory_find (ProxyMemory *self, gboolean stateless, const char *audience);
/* The best record with lists that @audience may see, or NULL. */
JsonObject *proxy_memory_find_lists (ProxyMemory *self, gboolean stateless, const char *audience);
void proxy_memory_keep (ProxyMemory *self,
                        gboolean stateless,
                        const char *audience,
                        JsonObject *record);

G_END_DECLS
