/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "runtime/mcp-timer-private.h"

#include <poll.h>

G_BEGIN_DECLS

/* What a GSource would be for one connection, at no cost while the connection is idle. A main
 * context pays for every source and descriptor in every iteration, so all its watches share one
 * source and one epoll descriptor.
 *
 * A watch is used from the thread that runs its context. Its function may free any watch, and may
 * iterate the context: the other watches then go on, and this one waits. */
typedef struct _McpWatch McpWatch;

typedef void (*McpWatchFunc) (gpointer user_data);

/* A socket's peer has shut down its writing side. */
#define MCP_IO_RDHUP ((GIOCondition) POLLRDHUP)

/* @context is NULL for the global default one. */
McpWatch *mcp_watch_new (GMainContext *context, McpWatchFunc func, gpointer user_data);
void mcp_watch_free (McpWatch *self);

/* Calls the function for as long as @fd has one of @events, G_IO_HUP or G_IO_ERR. With 0, forgets
 * @fd, which has to happen before it is closed. A watch can have two descriptors. */
void mcp_watch_set_fd (McpWatch *self, int fd, GIOCondition events);
/* Within the function: what was found on @fd. */
GIOCondition mcp_watch_get_events (McpWatch *self, int fd);

/* Calls the function once more, before the context next sleeps. */
void mcp_watch_wake (McpWatch *self);

/* The timer queue that the watches of the context share. It lasts as long as @self. */
McpTimerQueue *mcp_watch_get_timers (McpWatch *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpWatch, mcp_watch_free)

G_END_DECLS
