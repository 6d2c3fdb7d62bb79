/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/* Calls that any thread hands to a main context. They run in order, on one GSource. */
typedef struct _McpContextQueue McpContextQueue;

typedef void (*McpContextQueueFunc) (gpointer data);

McpContextQueue *mcp_context_queue_new (GMainContext *context);
/* Calls that have not run are dropped, and their data is destroyed. */
void mcp_context_queue_free (McpContextQueue *self);
void mcp_context_queue_post (McpContextQueue *self,
                             McpContextQueueFunc func,
                             gpointer data,
                             GDestroyNotify destroy);

G_END_DECLS
