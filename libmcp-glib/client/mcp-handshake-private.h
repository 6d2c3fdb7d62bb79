/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "client/mcp-connection-private.h"

G_BEGIN_DECLS

/* Finds out which revision the server of a connection speaks, and begins a session if that has one.
 */
typedef struct _McpHandshake McpHandshake;

/* Without @error, the connection now has its revision and its server. @data may be NULL. */
typedef void (*McpHandshakeFunc) (const GError *error, const McpJson *data, gpointer user_data);

McpHandshake *mcp_handshake_new (McpConnection *connection,
                                 McpHandshakeFunc func,
                                 gpointer user_data);
/* It must be stopped. */
void mcp_handshake_free (McpHandshake *self);

/* Starts the transport too, unless this only @renews the session. May call back at once. */
void mcp_handshake_begin (McpHandshake *self, gboolean renews);
/* Tries a fresh server without the probe, if that may have been what harmed this one. */
gboolean mcp_handshake_retry (McpHandshake *self);
void mcp_handshake_stop (McpHandshake *self);

gboolean mcp_handshake_is_running (McpHandshake *self);
/* Whether an answer to a probe that was given up may yet come. */
gboolean mcp_handshake_has_lost_probe (McpHandshake *self);

G_END_DECLS
