/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "client/mcp-operation-private.h"

G_BEGIN_DECLS

/* Hearing of changes. In the stateless era each subscription is a subscriptions/listen request,
 * made again whenever it ends. In the handshake era it is part of the session. */
typedef struct _McpClientSubscriptions McpClientSubscriptions;

/* The operations of the public functions. Their name is the URI, and their data the subscriptions.
 */
extern const McpOperationKind mcp_client_subscribing;
extern const McpOperationKind mcp_client_unsubscribing;

/* @settled is called whenever the server has acknowledged or ended a stream. */
McpClientSubscriptions *mcp_client_subscriptions_new (McpConnection *connection,
                                                      void (*settled) (gpointer user_data),
                                                      gpointer user_data);
/* All must be dropped. */
void mcp_client_subscriptions_free (McpClientSubscriptions *self);

/* Asks for the notifications that the application has handlers for. Returns TRUE if the connection
 * is opening, and that has yet to be settled. */
gboolean mcp_client_subscriptions_watch (McpClientSubscriptions *self);
/* After a new handshake. */
void mcp_client_subscriptions_renew (McpClientSubscriptions *self);
void mcp_client_subscriptions_drop (McpClientSubscriptions *self);

G_END_DECLS
