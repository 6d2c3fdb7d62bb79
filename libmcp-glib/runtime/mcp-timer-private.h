/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/* Any number of deadlines on one GSource, because a main context pays for every attached source
 * in every iteration. To be used from the thread that runs the context. */
typedef struct _McpTimerQueue McpTimerQueue;

typedef void (*McpTimerFunc) (gpointer user_data);

/* Embedded in its owner. All zeroes is a stopped timer. */
typedef struct
{
  McpTimerQueue *queue;
  gint64 deadline;
  guint index;
  McpTimerFunc func;
  gpointer user_data;
} McpTimer;

MCP_PRIVATE_API
McpTimerQueue *mcp_timer_queue_new (GMainContext *context);
/* Stops the timers that still run. May be called from one of them. */
MCP_PRIVATE_API
void mcp_timer_queue_free (McpTimerQueue *self);

/* Calls @func once, at @deadline in monotonic time. A running timer is moved. */
MCP_PRIVATE_API
void mcp_timer_start (McpTimer *timer,
                      McpTimerQueue *queue,
                      gint64 deadline,
                      McpTimerFunc func,
                      gpointer user_data);
MCP_PRIVATE_API
void mcp_timer_stop (McpTimer *timer);

static inline gboolean
mcp_timer_is_running (const McpTimer *timer)
{
  return timer->queue != NULL;
}

/* Microseconds for @seconds, capped at a century so that adding a time cannot overflow. */
static inline gint64
mcp_seconds_to_span (double seconds)
{
  return seconds > 0 ? (gint64) (MIN (seconds, 3.2e9) * G_USEC_PER_SEC) : 0;
}

static inline double
mcp_span_to_seconds (gint64 span)
{
  return (double) span / G_USEC_PER_SEC;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpTimerQueue, mcp_timer_queue_free)

G_END_DECLS
