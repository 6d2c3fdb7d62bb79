/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

/* A URI names one resource. When a server lists one that another plugin has, it is offered under an
 * alias: the plugin's name and a plus sign before the URI, as in notes+file:///todo.txt. This
 * chooses the aliases of one server, and translates its URIs. Reference counted. */
typedef struct _ProxyAliases ProxyAliases;

/* @peer is whom the resources are for, or NULL for everyone. */
ProxyAliases *proxy_aliases_new (McpPlugin *plugin, McpPeer *peer);
ProxyAliases *proxy_aliases_ref (ProxyAliases *self);
void proxy_aliases_unref (ProxyAliases *self);

/* Marks @resource as the server's own, which never makes one of its others need an alias. */
void proxy_aliases_claim (ProxyAliases *self, McpResource *resource);
/* What to offer the resource or template @uri as. One that had an alias keeps it. */
char *proxy_aliases_choose (ProxyAliases *self, const char *uri);
/* Whether the client's @uri is the server's own, or nobody's. */
gboolean proxy_aliases_may_have (ProxyAliases *self, const char *uri);

/* The server's name for the client's @uri. */
const char *proxy_aliases_import (ProxyAliases *self, const char *uri);
/* The client's name for the server's @uri. */
char *proxy_aliases_export (ProxyAliases *self, const char *uri);
/* The JSON object @text with the client's names for its URIs, or NULL if that changes nothing. */
char *proxy_aliases_export_text (ProxyAliases *self, const char *text);

G_END_DECLS
