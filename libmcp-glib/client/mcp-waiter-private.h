/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "runtime/mcp-context-queue-private.h"

#include <gio/gio.h>

G_BEGIN_DECLS

/* Turns an asynchronous call into a blocking one:
 *
 *   g_auto (McpWaiter) waiter = mcp_waiter_begin (queue);
 *   thing_async (..., mcp_waiter_wake, &waiter);
 *   return thing_finish (mcp_waiter_wait (&waiter), error); */
typedef struct
{
  GMainContext *work;    /* where the queue runs its calls */
  GMainContext *context; /* where the result arrives: the same, unless another thread runs that */
  GAsyncResult *result;
} McpWaiter;

McpWaiter mcp_waiter_begin (McpContextQueue *queue);
void mcp_waiter_wake (GObject *source, GAsyncResult *result, gpointer waiter);
GAsyncResult *mcp_waiter_wait (McpWaiter *self);
void mcp_waiter_end (McpWaiter *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (McpWaiter, mcp_waiter_end)

G_END_DECLS
