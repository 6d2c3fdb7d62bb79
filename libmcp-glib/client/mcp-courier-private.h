/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* The one door between a client and its application. Calls come in through it from any thread;
 * signals and results go out through it, in order. So the application's code never runs in the
 * middle of the client's, and is free to do anything, even to make a blocking call. */
typedef struct _McpCourier McpCourier;

typedef void (*McpMailFunc) (gpointer data);

/* Delivers on the thread-default context. Holds a reference to @owner only during a delivery. */
McpCourier *mcp_courier_new (GObject *owner);
McpCourier *mcp_courier_ref (McpCourier *self);
void mcp_courier_unref (McpCourier *self);
/* Discards what is undelivered, and what is posted later. */
void mcp_courier_close (McpCourier *self);
GMainContext *mcp_courier_get_context (McpCourier *self);

/* These are thread-safe. */
void mcp_courier_post (McpCourier *self, McpMailFunc func, gpointer data, GDestroyNotify destroy);
/* For a signal with no return value. Copies the arguments. */
void mcp_courier_post_signal (McpCourier *self, gpointer instance, guint signal_id, ...);

/* Turns an asynchronous call into a blocking one:
 *
 *   g_auto (McpWaiter) waiter = mcp_waiter_begin (courier);
 *   thing_async (..., mcp_waiter_wake, &waiter);
 *   return thing_finish (mcp_waiter_wait (&waiter), error); */
typedef struct
{
  GMainContext *work;    /* where the courier delivers */
  GMainContext *context; /* where the result arrives: the same, unless another thread runs that */
  GAsyncResult *result;
} McpWaiter;

McpWaiter mcp_waiter_begin (McpCourier *courier);
void mcp_waiter_wake (GObject *source, GAsyncResult *result, gpointer waiter);
GAsyncResult *mcp_waiter_wait (McpWaiter *self);
void mcp_waiter_end (McpWaiter *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (McpWaiter, mcp_waiter_end)

G_END_DECLS
