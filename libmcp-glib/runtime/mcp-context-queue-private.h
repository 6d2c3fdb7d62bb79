/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/* Calls that any thread hands to a main context. They run in order, with that context as the
 * thread's default, and never from within the function that posts them. */
typedef struct _McpContextQueue McpContextQueue;

typedef void (*McpContextQueueFunc) (gpointer data);

/* @context is NULL for the global default one. */
MCP_PRIVATE_API
McpContextQueue *mcp_context_queue_new (GMainContext *context);
/* For calls into an application, on the thread-default context. A call may iterate that context,
 * and the later ones then run within it. The queue holds @owner only while it runs calls, and runs
 * none once @owner is gone. */
McpContextQueue *mcp_context_queue_new_for_owner (GObject *owner);

McpContextQueue *mcp_context_queue_ref (McpContextQueue *self);
void mcp_context_queue_unref (McpContextQueue *self);
/* For the creator: drops the calls that have not run, and those that are posted later, destroying
 * their data. Then gives up one reference. */
MCP_PRIVATE_API
void mcp_context_queue_free (McpContextQueue *self);

GMainContext *mcp_context_queue_get_context (McpContextQueue *self);

MCP_PRIVATE_API
void mcp_context_queue_post (McpContextQueue *self,
                             McpContextQueueFunc func,
                             gpointer data,
                             GDestroyNotify destroy);
/* For a signal with no return value and at most four parameters, which are copied. */
void mcp_context_queue_post_signal (McpContextQueue *self, gpointer instance, guint signal_id, ...);

G_END_DECLS
