/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "client/mcp-client-subscriptions-private.h"

G_BEGIN_DECLS

/* Opens and closes a connection, and takes all that its transport reports to where it belongs. */
typedef struct _McpDispatcher McpDispatcher;

/* Attaches @transport to @connection. */
McpDispatcher *mcp_dispatcher_new (McpConnection *connection, McpClientTransport *transport);
/* It must be aborted. */
void mcp_dispatcher_free (McpDispatcher *self);

McpClientSubscriptions *mcp_dispatcher_get_subscriptions (McpDispatcher *self);

/* @task returns TRUE once nothing is left. */
void mcp_dispatcher_close (McpDispatcher *self, GTask *task);
/* Closes with no regard for the server. */
void mcp_dispatcher_abort (McpDispatcher *self);

G_END_DECLS
