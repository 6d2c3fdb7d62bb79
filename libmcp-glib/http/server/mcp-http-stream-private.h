/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http/server/mcp-http-headers-private.h"
#include "http/server/mcp-http-oauth-private.h"
#include "server/mcp-server-private.h"
#include "server/mcp-session-private.h"

G_BEGIN_DECLS

/* A stream is the sink of one POST, or of what no request caused. It becomes a JSON response or an
 * event stream, and in the handshake era it can move to another connection. */

/* All streams of a server. */
typedef struct _McpHttpStreams McpHttpStreams;
/* Those of one session of the handshake era. */
typedef struct _McpHttpStreamGroup McpHttpStreamGroup;

/* McpHttpServer writes these, and its parts only read. */
typedef struct
{
  McpServer *server;
  McpHttpOAuth *oauth; /* nullable */
  double session_timeout;
  double keep_alive_interval;
  guint max_sessions;
} McpHttpSessionOptions;

typedef enum
{
  MCP_HTTP_STREAM_NONE = 0,
  MCP_HTTP_STREAM_EXPECTS_ANSWER = 1 << 0,
  MCP_HTTP_STREAM_OPENS_SESSION = 1 << 1,
  MCP_HTTP_STREAM_ENDLESS = 1 << 2, /* of notifications, so it ends when its token does */
} McpHttpStreamFlags;

McpHttpStreams *mcp_http_streams_new (const McpHttpSessionOptions *options);
void mcp_http_streams_free (McpHttpStreams *self);
/* From now on each stateless request drains, and no group can be listened to. */
void mcp_http_streams_stop (McpHttpStreams *self);
/* Adds references to the McpSession of each stateless request. */
void mcp_http_streams_collect_sessions (McpHttpStreams *self, GPtrArray *sessions);
/* Serves @document, in @group or else in a session of its own. */
void mcp_http_streams_serve (McpHttpStreams *self,
                             McpHttpStreamGroup *group,
                             McpHttpConnection *connection,
                             McpJsonDocument *document,
                             McpHttpStreamFlags flags);

/* Opens an McpSession too. @released is called whenever one of the streams loses its connection. */
McpHttpStreamGroup *mcp_http_stream_group_new (McpHttpStreams *streams,
                                               const char *caller,
                                               void (*released) (gpointer user_data),
                                               gpointer user_data);
void mcp_http_stream_group_free (McpHttpStreamGroup *self);
/* The value of Mcp-Session-Id. */
const char *mcp_http_stream_group_get_id (McpHttpStreamGroup *self);
McpSession *mcp_http_stream_group_get_session (McpHttpStreamGroup *self);
/* Answers a GET. @last_event_id may be NULL. */
void mcp_http_stream_group_resume (McpHttpStreamGroup *self,
                                   McpHttpConnection *connection,
                                   const char *last_event_id);
/* Whether a GET waits for what no request caused. */
gboolean mcp_http_stream_group_has_listener (McpHttpStreamGroup *self);
/* Ends the response to that GET, if there is one, but not its stream. */
void mcp_http_stream_group_drop_listener (McpHttpStreamGroup *self);

G_END_DECLS
