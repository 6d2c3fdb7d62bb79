/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http/server/mcp-http-grant-private.h"
#include "http/server/wire/mcp-http-connection-set-private.h"
#include "http/server/wire/mcp-http-reader-private.h"
#include "runtime/mcp-timer-private.h"

G_BEGIN_DECLS

/* HTTP/1.1 connections, with libsoup's header parser but without SoupServer. As of 3.2 that reads
 * a body to its end before it can refuse it, misses a disconnect while a reply is pending, has no
 * timeouts, leaks the connections that clients close, and ends a chunked reply with a blocking
 * write on GIO's shared pool. */
typedef struct _McpHttpConnection McpHttpConnection;

/* What the connections of a server share. Its functions and those of observers are called only from
 * the set's own dispatch, or from mcp_http_connection_set_free(). So responding never calls back.
 */
typedef struct
{
  double idle_timeout;
  double io_timeout;
  const guint *max_body;
  McpTimerQueue *timers;

  /* The head has come. A response now spares reading the body. */
  void (*head) (McpHttpConnection *connection, gpointer user_data);
  /* The body has come. Respond, or set an observer and respond later. */
  void (*request) (McpHttpConnection *connection, gpointer user_data);
  gpointer user_data;
} McpHttpConnectionOptions;

typedef struct
{
  /* All that was written so far has gone out. */
  void (*flushed) (gpointer user_data);
  /* The response is out or the client is gone. The connection must not be used any more. */
  void (*released) (gpointer user_data);
} McpHttpObserver;

/* The connection belongs to @set until it is closed. @options is not copied, and
 * @certificate may be NULL. */
void mcp_http_connection_open (McpHttpConnectionSet *set,
                               const McpHttpConnectionOptions *options,
                               GSocketConnection *socket,
                               GTlsCertificate *certificate);

/* The present request */

const char *mcp_http_get_method (McpHttpConnection *connection);
const char *mcp_http_get_path (McpHttpConnection *connection);
const char *mcp_http_get_header (McpHttpConnection *connection, const char *name);
/* The caller may clear it. */
McpBuffer *mcp_http_get_body (McpHttpConnection *connection);
/* NULL if nobody was authenticated. */
McpHttpGrant *mcp_http_connection_get_grant (McpHttpConnection *self);
void mcp_http_connection_take_grant (McpHttpConnection *self, McpHttpGrant *grant);
/* Whether the request goes on after the end of the client's input. */
void mcp_http_connection_set_outlives_input (McpHttpConnection *self, gboolean outlives_input);
/* @observer may be NULL. */
void mcp_http_connection_observe (McpHttpConnection *self,
                                  const McpHttpObserver *observer,
                                  gpointer user_data);
/* After the head: leaves the body unread, until mcp_http_connection_proceed() or a response. */
void mcp_http_connection_hold (McpHttpConnection *self);
void mcp_http_connection_proceed (McpHttpConnection *self);

/* Its response */

/* Whether the request has been read, and its response is not complete. */
gboolean mcp_http_connection_is_serving (McpHttpConnection *self);
gsize mcp_http_connection_get_backlog (McpHttpConnection *self);
/* Whether the budget for unsent output has room for @length more bytes. */
gboolean mcp_http_connection_reserve (McpHttpConnection *self, gsize length, GError **error);

/* @value must hold no line break, as is true of any header of the request. */
void mcp_http_response_add_header (McpHttpConnection *connection,
                                   const char *name,
                                   const char *value);
/* A whole response. @json may be NULL. */
void mcp_http_respond (McpHttpConnection *connection,
                       SoupStatus status,
                       const char *json,
                       gsize length);
void mcp_http_respond_text (McpHttpConnection *connection,
                            SoupStatus status,
                            const char *content_type,
                            const char *text,
                            gsize length);
/* A whole response whose body is a JSON-RPC error without an id. */
void mcp_http_refuse (McpHttpConnection *connection, SoupStatus status, const char *format, ...)
    G_GNUC_PRINTF (3, 4);
/* The same as text, with status 503, for a socket that will not become a connection. */
char *mcp_http_format_unavailable (const char *reason);

void mcp_http_response_begin_events (McpHttpConnection *connection);
void mcp_http_response_write (McpHttpConnection *connection, const char *data, gsize length);
void mcp_http_response_end (McpHttpConnection *connection);

/* mcp-http-media-type.c */

gboolean mcp_http_accepts (McpHttpConnection *connection, const char *media_type);
gboolean mcp_http_has_content_type (McpHttpConnection *connection, const char *media_type);

G_END_DECLS
