/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http/server/mcp-http-grant-private.h"
#include "http/server/wire/mcp-http-reader-private.h"
#include "runtime/mcp-output-budget-private.h"
#include "runtime/mcp-timer-private.h"

G_BEGIN_DECLS

/* HTTP/1.1 connections, with libsoup's header parser but without SoupServer. As of 3.2 that reads
 * a body to its end before it can refuse it, misses a disconnect while a reply is pending, has no
 * timeouts, leaks the connections that clients close, and ends a chunked reply with a blocking
 * write on GIO's shared pool. */
typedef struct _McpHttpConnectionSet McpHttpConnectionSet;
typedef struct _McpHttpConnection McpHttpConnection;

typedef struct
{
  double idle_timeout;
  double io_timeout;
  const guint *max_body;
} McpHttpLimits;

/* These and the observers' functions are called only from the set's own dispatch, or from
 * mcp_http_connection_set_free(). So responding never calls back. */
typedef struct
{
  /* The head has come. A response now spares reading the body. */
  void (*head) (McpHttpConnection *connection, gpointer owner);
  /* The body has come. Respond, or set an observer and respond later. */
  void (*request) (McpHttpConnection *connection, gpointer owner);
  /* A set that drains has no connection left. */
  void (*emptied) (gpointer owner);
} McpHttpConnectionSetFuncs;

typedef struct
{
  /* All that was written so far has gone out. */
  void (*flushed) (gpointer user_data);
  /* The response is out or the client is gone. The connection must not be used any more. */
  void (*released) (gpointer user_data);
} McpHttpObserver;

/* All connections on one epoll descriptor, so that idle ones cost the main loop nothing. */
struct _McpHttpConnectionSet
{
  GSource source;
  int epoll_fd;
  GObject *owner;
  const McpHttpConnectionSetFuncs *funcs;
  const McpHttpLimits *limits;
  McpTimerQueue *timers;

  GQueue all;
  GQueue idle;      /* longest first */
  GQueue scheduled; /* with work that no descriptor will announce */
  gsize body_bytes; /* of the large requests that are being read or served */
  gboolean draining;

  char date[40]; /* the Date header, made once a second */
  gint64 date_second;
};

typedef enum
{
  MCP_HTTP_PHASE_BEFORE_TLS,
  MCP_HTTP_PHASE_TLS_HANDSHAKE,
  MCP_HTTP_PHASE_IDLE,
  MCP_HTTP_PHASE_READING,
  MCP_HTTP_PHASE_HELD, /* after the head, until mcp_http_connection_proceed() or a response */
  MCP_HTTP_PHASE_SERVING,
  MCP_HTTP_PHASE_FLUSHING,  /* the response is complete */
  MCP_HTTP_PHASE_LINGERING, /* discarding input, so that a reset does not destroy the response */
  MCP_HTTP_PHASE_CLOSED,
} McpHttpPhase;

struct _McpHttpConnection
{
  McpHttpConnectionSet *set;
  GList all_link;
  GList idle_link;
  GList scheduled_link; /* the data of these two is NULL while they are in no queue */

  GSocketConnection *socket;
  GIOStream *stream; /* the socket, or TLS over it */
  int fd;
  guint32 watched;

  McpHttpPhase phase;
  gint64 phase_start;
  McpTimer timer;
  gboolean timed_out;
  gboolean input_ended;
  gboolean outlives_input; /* the end of input does not end the present request */
  gboolean was_used;

  McpBuffer input;
  McpHttpReader request;
  gsize counted_bytes; /* its part of the set's body_bytes */
  gboolean continue_owed;
  McpHttpGrant *grant; /* of this request; NULL if nobody was authenticated */

  McpBuffer output;
  McpOutputAccount *account; /* from the first large message on */
  GString *headers;          /* of the coming response */
  gboolean keep_alive;
  const McpHttpObserver *observer;
  gpointer observer_data;
};

/* mcp-http-connection-set.c */

McpHttpConnectionSet *mcp_http_connection_set_new (GObject *owner,
                                                   const McpHttpConnectionSetFuncs *funcs,
                                                   const McpHttpLimits *limits,
                                                   McpTimerQueue *timers,
                                                   GError **error);
void mcp_http_connection_set_free (McpHttpConnectionSet *self);
/* Closes the connection that has been idle longest, if one can be spared. */
gboolean mcp_http_connection_set_evict (McpHttpConnectionSet *self);
/* From now on, each connection closes after its next response or a short wait for a request. */
void mcp_http_connection_set_drain (McpHttpConnectionSet *self);
/* Has a set that drains look again at whether it is empty. */
void mcp_http_connection_set_wake (McpHttpConnectionSet *self);
/* Closes every connection at the next dispatch. */
void mcp_http_connection_set_expire (McpHttpConnectionSet *self);
void mcp_http_connection_set_schedule (McpHttpConnectionSet *self, McpHttpConnection *connection);
void mcp_http_connection_set_watch (McpHttpConnectionSet *self,
                                    McpHttpConnection *connection,
                                    guint32 events);
void mcp_http_connection_set_mark_idle (McpHttpConnectionSet *self,
                                        McpHttpConnection *connection,
                                        gboolean idle);
void mcp_http_connection_set_remove (McpHttpConnectionSet *self, McpHttpConnection *connection);

/* mcp-http-connection.c. A connection belongs to its set until it is closed. */

void mcp_http_connection_open (McpHttpConnectionSet *set,
                               GSocketConnection *socket,
                               GTlsCertificate *certificate);
McpHttpConnection *mcp_http_connection_ref (McpHttpConnection *self);
void mcp_http_connection_unref (McpHttpConnection *self);
void mcp_http_connection_run (McpHttpConnection *self, guint32 events);
void mcp_http_connection_enter_phase (McpHttpConnection *self, McpHttpPhase phase);
void mcp_http_connection_proceed (McpHttpConnection *self);
void mcp_http_connection_update_deadline (McpHttpConnection *self);
/* Whether the budget for unsent output has room for @length more bytes. */
gboolean mcp_http_connection_reserve (McpHttpConnection *self, gsize length, GError **error);
/* Has what was added to the output sent. */
void mcp_http_connection_flush (McpHttpConnection *self);
void mcp_http_connection_close (McpHttpConnection *self);

/* mcp-http-media-type.c */

gboolean mcp_http_accepts (McpHttpConnection *connection, const char *media_type);
gboolean mcp_http_has_content_type (McpHttpConnection *connection, const char *media_type);

/* mcp-http-response.c */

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

static inline const char *
mcp_http_get_header (McpHttpConnection *connection, const char *name)
{
  return mcp_http_reader_get_header (&connection->request, name);
}

G_END_DECLS
