/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "client/mcp-client-transport-private.h"
#include "http/client/mcp-http-request-private.h"

G_BEGIN_DECLS

/* One message or stream of a client, through all the HTTP requests that it takes: a stream that
 * breaks is resumed. */
typedef struct _McpHttpCall McpHttpCall;

typedef enum
{
  MCP_HTTP_CALL_REQUEST,      /* a POST whose reply the client waits for */
  MCP_HTTP_CALL_NOTIFICATION, /* a POST that only has to arrive */
  MCP_HTTP_CALL_LISTEN,       /* the GET for the messages of a session that belong to no request */
  MCP_HTTP_CALL_OLD_SSE,      /* the GET that carries all replies in the HTTP+SSE transport */
  MCP_HTTP_CALL_END_SESSION,  /* the DELETE */
} McpHttpCallKind;

typedef enum
{
  /* Nothing more is to be done. An error says why no reply came. */
  MCP_HTTP_OUTCOME_ENDED,
  /* The server does not know the session. Without an error, it has not read the message. */
  MCP_HTTP_OUTCOME_SESSION_UNKNOWN,
  /* The server refused initialize as one of the HTTP+SSE transport would. The call can be started
   * again, or ended with mcp_http_call_accept_refusal(). */
  MCP_HTTP_OUTCOME_MAYBE_OLD_SERVER,
} McpHttpOutcome;

/* The call may be freed from any of these but renewing(). */
typedef struct
{
  void (*renewing) (gboolean renewing, gpointer user_data);
  /* The server has taken the call, or has had time enough to. @session is one that it opened. */
  void (*taken) (McpHttpCall *call, const char *session, gpointer user_data);
  /* A message came. */
  void (*received) (McpHttpCall *call, McpJsonDocument *document, gpointer user_data);
  /* The reply to @id came, and is not JSON. */
  void (*unreadable) (gint64 id, const GError *error, gpointer user_data);
  /* An HTTP+SSE stream named where messages go. */
  void (*endpoint) (McpHttpCall *call, GUri *url, gpointer user_data);
  void (*ended) (McpHttpCall *call,
                 McpHttpOutcome outcome,
                 const GError *error,
                 const McpJson *data,
                 gpointer user_data);
} McpHttpCallCallbacks;

/* @session may be NULL. */
McpHttpCall *mcp_http_call_new (McpHttpCallKind kind,
                                McpRevision revision,
                                const char *session,
                                const McpHttpRequestOptions *options,
                                const McpHttpCallCallbacks *callbacks,
                                gpointer user_data);
void mcp_http_call_free (McpHttpCall *self);

/* What a POST carries. */
void mcp_http_call_set_message (McpHttpCall *self, const McpOutgoing *message);
/* @post_url is NULL except in the HTTP+SSE transport, where replies come on another stream. */
void mcp_http_call_start (McpHttpCall *self, GUri *post_url);
void mcp_http_call_accept_refusal (McpHttpCall *self);
/* The client no longer waits for the reply, so the id becomes 0. Returns whether the call goes on
 * for a short while: to arrive, or to leave a connection that can be used again. */
gboolean mcp_http_call_abandon (McpHttpCall *self, gboolean must_arrive);

McpHttpCallKind mcp_http_call_get_kind (McpHttpCall *self);
/* That of the request whose reply is awaited, or 0. */
gint64 mcp_http_call_get_id (McpHttpCall *self);
const char *mcp_http_call_get_session (McpHttpCall *self);
/* Whether later calls have to wait until the server has taken this one. */
gboolean mcp_http_call_goes_alone (McpHttpCall *self);

G_END_DECLS
