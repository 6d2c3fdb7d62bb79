/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib-object.h>

G_BEGIN_DECLS

/* All connections on one epoll descriptor, so that idle ones cost the main loop nothing. */
typedef struct _McpHttpConnectionSet McpHttpConnectionSet;
/* The place of one connection in a set. */
typedef struct _McpHttpWatch McpHttpWatch;

typedef struct
{
  /* @events are those of epoll, or 0 if it was scheduled. */
  void (*run) (gpointer data, guint32 events);
  /* For an idle one: whether it may be closed to make room. */
  gboolean (*can_be_spared) (gpointer data);
  /* For an idle one: the set has begun to drain. */
  void (*drain) (gpointer data);
  /* Has it close when it is run next. */
  void (*expire) (gpointer data);
  /* Has to remove the watch. */
  void (*close) (gpointer data);
} McpHttpWatchFuncs;

typedef enum
{
  MCP_HTTP_WATCH_BUSY,
  MCP_HTTP_WATCH_IDLE,
  MCP_HTTP_WATCH_COSTLY, /* it is run only while the turn lasts */
} McpHttpWatchState;

/* @owner is held during each dispatch, and given to @emptied when a set that drains has no
 * connection left. */
McpHttpConnectionSet *mcp_http_connection_set_new (GObject *owner,
                                                   void (*emptied) (gpointer owner),
                                                   GError **error);
void mcp_http_connection_set_free (McpHttpConnectionSet *self);

GMainContext *mcp_http_connection_set_get_context (McpHttpConnectionSet *self);
/* For the Date header. */
const char *mcp_http_connection_set_get_date (McpHttpConnectionSet *self);
/* Closes the connection that has been idle longest, if one can be spared. */
gboolean mcp_http_connection_set_evict (McpHttpConnectionSet *self);
/* From now on, each connection closes after its next response or a short wait for a request. */
void mcp_http_connection_set_drain (McpHttpConnectionSet *self);
gboolean mcp_http_connection_set_is_draining (McpHttpConnectionSet *self);
/* Has a set that drains look again at whether it is empty. */
void mcp_http_connection_set_wake (McpHttpConnectionSet *self);
/* Closes every connection at the next dispatch. */
void mcp_http_connection_set_expire (McpHttpConnectionSet *self);

McpHttpWatch *mcp_http_watch_new (McpHttpConnectionSet *set,
                                  int fd,
                                  const McpHttpWatchFuncs *funcs,
                                  gpointer data);
void mcp_http_watch_remove (McpHttpWatch *self);
void mcp_http_watch_set_events (McpHttpWatch *self, guint32 events);
void mcp_http_watch_set_state (McpHttpWatch *self, McpHttpWatchState state);
/* For work that no descriptor will announce. */
void mcp_http_watch_schedule (McpHttpWatch *self);
/* Says how large a request body it holds. Returns the sum for its set. */
gsize mcp_http_watch_count_body (McpHttpWatch *self, gsize bytes);

G_END_DECLS
