/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http/server/mcp-http-stream-private.h"

G_BEGIN_DECLS

/* The sessions of the handshake era, which outlive their connections. Each lasts until its
 * McpSession closes, which an idle one is made to do. */
typedef struct _McpHttpSessions McpHttpSessions;

McpHttpSessions *mcp_http_sessions_new (const McpHttpSessionOptions *options,
                                        McpHttpStreams *streams,
                                        void (*ended) (gpointer user_data),
                                        gpointer user_data);
/* All must have closed. */
void mcp_http_sessions_free (McpHttpSessions *self);

gboolean mcp_http_sessions_is_empty (McpHttpSessions *self);
/* NULL at the limit. */
McpHttpStreamGroup *mcp_http_sessions_open (McpHttpSessions *self, const char *caller);
/* Counts as a use of the session. NULL also if it belongs to another caller. */
McpHttpStreamGroup *mcp_http_sessions_use (McpHttpSessions *self,
                                           const char *id,
                                           const char *caller);
/* Adds references to the McpSession of each. */
void mcp_http_sessions_collect (McpHttpSessions *self, GPtrArray *sessions);
void mcp_http_sessions_drop_listeners (McpHttpSessions *self);

G_END_DECLS
