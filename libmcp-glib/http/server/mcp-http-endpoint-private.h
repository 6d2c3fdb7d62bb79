/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http/server/mcp-http-headers-private.h"
#include "http/server/mcp-http-oauth-private.h"
#include "server/mcp-server-private.h"
#include "server/mcp-session-private.h"

G_BEGIN_DECLS

typedef struct _McpHttpSession McpHttpSession;
typedef struct _McpHttpStream McpHttpStream;

typedef enum
{
  MCP_HTTP_ENDPOINT_OPEN,
  MCP_HTTP_ENDPOINT_DRAINING,
  MCP_HTTP_ENDPOINT_CLOSED,
} McpHttpEndpointState;

/* What is behind /mcp. It gives each request to a session, whose answers come back through a
 * stream. */
typedef struct
{
  McpServer *server;
  McpHttpOAuth *oauth; /* nullable */
  double session_timeout;
  double keep_alive_interval;
  guint max_sessions;
  void (*session_ended) (gpointer user_data);
  gpointer user_data;

  McpHttpEndpointState state;
  GHashTable *exchanges; /* the McpSession of each stateless request */
  GHashTable *sessions;  /* id → McpHttpSession */
  GQueue session_order;  /* least recently used first */
  GQueue ended_streams;  /* kept for resumption, oldest first */
  gsize ended_bytes;
} McpHttpEndpoint;

void mcp_http_endpoint_init (McpHttpEndpoint *self,
                             void (*session_ended) (gpointer),
                             gpointer user_data);
void mcp_http_endpoint_clear (McpHttpEndpoint *self);
/* Looks at a request whose head has come. */
void mcp_http_endpoint_expect (McpHttpConnection *connection);
/* Serves a whole request in the way of its era. */
void mcp_http_endpoint_serve (McpHttpEndpoint *self, McpHttpConnection *connection);
/* Each does to every session what the method of McpSession with that name does. */
void mcp_http_endpoint_drain (McpHttpEndpoint *self);
void mcp_http_endpoint_close (McpHttpEndpoint *self);
void mcp_http_endpoint_abort (McpHttpEndpoint *self);

/* mcp-http-session.c: a session of the handshake era, which outlives its connections. */

struct _McpHttpSession
{
  McpHttpEndpoint *endpoint;
  McpSession *session;
  char *id;
  char *caller;
  McpHttpStream *standalone;
  GHashTable *streams; /* number → McpHttpStream that can be resumed */
  guint n_streams;
  GList order_link;
  McpTimer expiry;
};

/* NULL at the limit. The server owns it until its McpSession closes. */
McpHttpSession *mcp_http_session_new (McpHttpEndpoint *endpoint, const char *caller);
/* NULL also if it belongs to another caller. */
McpHttpSession *mcp_http_session_find (McpHttpEndpoint *endpoint,
                                       const char *id,
                                       const char *caller);
void mcp_http_session_touch (McpHttpSession *self);

/* mcp-http-stream.c: the sink of one POST, or of what no request caused. It becomes a JSON
 * response or an event stream, and in the handshake era it can move to another connection. */

typedef enum
{
  MCP_HTTP_STREAM_NONE = 0,
  MCP_HTTP_STREAM_EXPECTS_ANSWER = 1 << 0,
  MCP_HTTP_STREAM_OPENS_SESSION = 1 << 1,
  MCP_HTTP_STREAM_ENDLESS = 1 << 2, /* of notifications, so it ends when its token does */
} McpHttpStreamFlags;

/* Serves @document, in @owner or else in a session of its own. */
void mcp_http_stream_serve (McpHttpEndpoint *endpoint,
                            McpHttpSession *owner,
                            McpHttpConnection *connection,
                            McpJsonDocument *document,
                            McpHttpStreamFlags flags);
/* Creates the stream and the McpSession of @owner. */
void mcp_http_stream_init_session (McpHttpSession *owner);
/* Answers a GET. @last_event_id may be NULL. */
void mcp_http_stream_resume (McpHttpSession *owner,
                             McpHttpConnection *connection,
                             const char *last_event_id);
gboolean mcp_http_stream_is_connected (McpHttpStream *self);
/* Ends the response, if there is one, but not the stream. */
void mcp_http_stream_disconnect (McpHttpStream *self);
/* The session no longer knows the stream. Drops the session's reference. */
void mcp_http_stream_disown (McpHttpStream *self);

G_END_DECLS
