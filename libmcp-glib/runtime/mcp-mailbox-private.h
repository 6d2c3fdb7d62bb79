/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/* Calls that any thread hands to a main context. They run in order, on one GSource. */
typedef struct _McpMailbox McpMailbox;

typedef void (*McpMailboxFunc) (gpointer data);

McpMailbox *mcp_mailbox_new (GMainContext *context);
/* Calls that have not run are dropped, and their data is destroyed. */
void mcp_mailbox_free (McpMailbox *self);
void mcp_mailbox_post (McpMailbox *self,
                       McpMailboxFunc func,
                       gpointer data,
                       GDestroyNotify destroy);

G_END_DECLS
