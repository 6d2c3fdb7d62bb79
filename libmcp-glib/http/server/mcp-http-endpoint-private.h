/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http/server/mcp-http-connection-private.h"
#include "http/server/mcp-http-server.h"
#include "server/mcp-server-private.h"
#include "server/mcp-session-private.h"
#include "transport/mcp-acceptor-private.h"

G_BEGIN_DECLS

/* A request travels: acceptor → connection → access (on its head) → endpoint → session, and its
 * answers come back through a stream. */

#define MCP_HTTP_PATH "/mcp"
#define MCP_HTTP_METADATA_PATH "/.well-known/oauth-protected-resource"
#define MCP_HTTP_SESSION_HEADER "Mcp-Session-Id"
#define MCP_HTTP_VERSION_HEADER "MCP-Protocol-Version"

typedef struct _McpHttpSession McpHttpSession;
typedef struct _McpHttpStream McpHttpStream;

typedef enum
{
  MCP_HTTP_SERVER_NEW,
  MCP_HTTP_SERVER_LISTENING,
  MCP_HTTP_SERVER_DRAINING,
  MCP_HTTP_SERVER_CLOSING, /* the last answers are going out */
  MCP_HTTP_SERVER_CLOSED,
} McpHttpServerState;

struct _McpHttpServer
{
  GObject parent_instance;

  McpServer *server;
  McpHttpServerState state;
  McpTimer stop_timer;

  char *token;
  gboolean allow_anonymous;
  GStrv allowed_hosts;
  GStrv allowed_origins;
  GTlsCertificate *certificate;
  McpHttpLimits limits;
  double session_timeout;
  double keep_alive_interval;
  guint max_connections;
  guint max_sessions;

  char *resource;
  char *issuer;
  char *scopes;
  McpTokenVerifier verifier;
  gpointer verifier_data;
  GDestroyNotify verifier_destroy;
  GHashTable *grants; /* the digest of a token → McpHttpGrant */

  char *host; /* as it was given */
  char *url;
  gboolean is_loopback;
  gboolean owns_socket; /* nobody else will accept on it */
  McpAcceptor *acceptor;
  McpHttpPool *pool;

  GHashTable *exchanges; /* the McpSession of each stateless request */
  GHashTable *sessions;  /* id → McpHttpSession */
  GQueue session_order;  /* least recently used first */
  GQueue ended_streams;  /* kept for resumption, oldest first */
  gsize ended_bytes;
};

/* mcp-http-server-run.c: listening and stopping. */

void mcp_http_server_tear_down (McpHttpServer *self);

/* mcp-http-access.c: refuses what is wrong in a request's head, and notes the caller. */

void mcp_http_check_access (McpHttpServer *server, McpHttpConnection *connection);
/* The checks that follow authentication. */
void mcp_http_check_request (McpHttpServer *server, McpHttpConnection *connection);
gboolean mcp_http_is_loopback (const char *host);
gboolean mcp_http_accepts (McpHttpConnection *connection, const char *media_type);

/* mcp-http-oauth.c: the server as an OAuth protected resource. */

/* FALSE if it has responded, or holds the connection until the verifier has answered. */
gboolean mcp_http_oauth_check (McpHttpServer *server,
                               McpHttpConnection *connection,
                               const char *token);
const char *mcp_http_oauth_get_resource (McpHttpServer *server);
void mcp_http_oauth_respond_metadata (McpHttpServer *server, McpHttpConnection *connection);
void mcp_http_oauth_clear (McpHttpServer *self);
/* Adds WWW-Authenticate. @error and @more_scopes may be NULL. */
void mcp_http_add_challenge (McpHttpServer *server,
                             McpHttpConnection *connection,
                             const char *error,
                             const char *more_scopes);
gboolean mcp_http_check_secure_url (const char *url, GError **error);

/* mcp-http-route.c: serves a whole request in the way of its era. */

void mcp_http_route (McpHttpServer *server, McpHttpConnection *connection);

/* mcp-http-mirror.c: the headers that mirror the body in the stateless era. */

gboolean mcp_http_check_mirrored_arguments (McpHttpConnection *connection,
                                            McpTool *tool,
                                            const McpJson *arguments,
                                            GError **error);
gboolean mcp_http_check_mirrors (McpHttpConnection *connection,
                                 const McpMessage *message,
                                 GError **error);

/* mcp-http-session.c: a session of the handshake era, which outlives its connections. */

struct _McpHttpSession
{
  McpHttpServer *server;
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
McpHttpSession *mcp_http_session_new (McpHttpServer *server, const char *caller);
/* NULL also if it belongs to another caller. */
McpHttpSession *mcp_http_session_find (McpHttpServer *server, const char *id, const char *caller);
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
void mcp_http_stream_serve (McpHttpServer *server,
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
