/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server/mcp-request-private.h"

G_BEGIN_DECLS

typedef struct _McpStreamTransport McpStreamTransport;

typedef enum
{
  MCP_SESSION_OPEN,
  MCP_SESSION_DRAINING, /* pending requests finish, and new ones are refused */
  MCP_SESSION_FLUSHING, /* all are answered, and the peer has yet to read */
  MCP_SESSION_CLOSED,
} McpSessionState;

struct _McpSession
{
  GObject parent_instance;

  McpServer *server;
  GList server_link;
  McpSessionState state;
  McpReplySink *standalone;
  McpStreamTransport *link; /* NULL if the transport is not a stream */
  McpTimer drain_limit;
  guint n_receiving;

  GQueue pending;
  GQueue stalled; /* those whose turn came while the peer was behind with reading */
  gsize pending_bytes;
  gint64 allowance; /* its place under the rate limit */
  GTree *by_id;     /* of the requests that were not answered at once */

  /* What the handshake agreed on, and what came of it. */
  McpRevision revision;
  McpJsonDocument *handshake;
  McpJson *capabilities;
  McpJson *client_info;
  McpLogLevel log_level;
  McpListener *listener;
  GHashTable *questions; /* id of a request of ours → the McpRequest that asked */
  guint last_question_id;
};

void mcp_session_add_request (McpSession *self, McpRequest *request);
/* Makes a request that is still pending findable by its id. */
void mcp_session_index_request (McpSession *self, McpRequest *request);
/* Also releases the request's sink. */
void mcp_session_remove_request (McpSession *self, McpRequest *request);
McpRequest *mcp_session_find_request (McpSession *self, const McpJson *id);
/* Whether one more request would pass a limit. */
gboolean mcp_session_is_full (McpSession *self);
/* Moves on to flushing and closing, if a drain has nothing left to wait for. */
void mcp_session_settle (McpSession *self);

/* Answers text that is no message with @error, and with its id if that can be read. */
void mcp_session_refuse_text (McpSession *self,
                              const char *text,
                              gsize length,
                              const GError *error,
                              McpReplySink *sink);

/* In mcp-dispatch.c */
void mcp_session_dispatch (McpSession *self,
                           McpJsonDocument *document,
                           McpJson *value,
                           McpReplySink *sink);
/* mcp_session_close() for a loop that will not run again: what cannot be written at once is lost.
 */
void mcp_session_close_now (McpSession *self);

/* In mcp-batch.c */
void mcp_session_dispatch_batch (McpSession *self, McpJsonDocument *document, McpReplySink *sink);

/* In mcp-reply-sink.c. @id, @params and @data are JSON text, or NULL. */
void mcp_reply_sink_send_call (McpReplySink *self,
                               McpServer *server,
                               McpMessageKind kind,
                               const char *id,
                               const char *method,
                               const char *params);
void mcp_reply_sink_send_error (McpReplySink *self,
                                McpServer *server,
                                McpRevision revision,
                                const char *id,
                                int code,
                                const char *message,
                                const char *data);

/* In mcp-stream-transport.c */
void mcp_stream_transport_stop_input (McpStreamTransport *self);
/* Reads, or stops reading, as the session's load and the peer's backlog allow. */
void mcp_stream_transport_throttle (McpStreamTransport *self);
/* Returns whether there is nothing to flush. If there is, it aborts the session afterwards. */
gboolean mcp_stream_transport_flush (McpStreamTransport *self);
void mcp_stream_transport_write_now (McpStreamTransport *self);
/* From now on a peer that does not read is left behind. */
void mcp_stream_transport_hurry (McpStreamTransport *self);
void mcp_stream_transport_close (McpStreamTransport *self);

G_END_DECLS
