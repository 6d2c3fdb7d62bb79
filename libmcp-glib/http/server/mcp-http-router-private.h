/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http/server/mcp-http-stream-private.h"

G_BEGIN_DECLS

/* What is behind /mcp. It gives each request to a session, whose answers come back through a
 * stream. */
typedef struct _McpHttpRouter McpHttpRouter;

/* @options is not copied. */
McpHttpRouter *mcp_http_router_new (const McpHttpSessionOptions *options,
                                    void (*session_ended) (gpointer user_data),
                                    gpointer user_data);
void mcp_http_router_free (McpHttpRouter *self);
/* Those of the handshake era. */
gboolean mcp_http_router_has_sessions (McpHttpRouter *self);
/* Looks at a request whose head has come. */
void mcp_http_router_expect (McpHttpConnection *connection);
/* Serves a whole request in the way of its era. */
void mcp_http_router_serve (McpHttpRouter *self, McpHttpConnection *connection);
/* Each does to every session what the method of McpSession with that name does. */
void mcp_http_router_drain (McpHttpRouter *self);
void mcp_http_router_close (McpHttpRouter *self);
void mcp_http_router_abort (McpHttpRouter *self);

G_END_DECLS
