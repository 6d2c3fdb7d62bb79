/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server/mcp-request-private.h"

G_BEGIN_DECLS

/* What a session needs of a transport that reads and writes by itself. */
typedef struct
{
  /* Reads, or stops reading, as the session's load and the peer's backlog allow. */
  void (*throttle) (gpointer transport);
  void (*stop_input) (gpointer transport);
  /* Returns whether there is nothing to flush. If there is, it aborts the session afterwards. */
  gboolean (*flush) (gpointer transport);
  /* From now on a peer that does not read is left behind. */
  void (*hurry) (gpointer transport);
  void (*write_now) (gpointer transport);
  void (*close) (gpointer transport);
} McpSessionTransport;

typedef void (*McpSessionFunc) (McpSession *session, gpointer user_data);

/* What initialize agreed on, and what came of it. */
typedef struct
{
  McpRevision revision; /* MCP_REVISION_NONE before it */
  McpJsonDocument *document;
  McpJson *capabilities;
  McpJson *client_info;
  McpLogLevel log_level;
  McpListener *listener;
} McpHandshake;

/* For the server. @closed is called after ::closed. */
McpSession *mcp_session_new (McpServices *services,
                             McpReplySink *standalone,
                             McpSessionFunc closed,
                             gpointer user_data);

/* For a transport. */

/* A session with no transport of its own. Request ids are its scope, so stateless HTTP uses one
 * for each POST. @standalone, if any, is held until it closes and takes what no request caused:
 * the change notifications of the handshake era. The server keeps the session until ::closed. */
MCP_PRIVATE_API
McpSession *mcp_server_open_session (McpServer *self, McpReplySink *standalone);
void mcp_session_set_transport (McpSession *self,
                                const McpSessionTransport *funcs,
                                gpointer transport);

/* Parses a message within the server's limits, for a transport that has to look at it first. */
MCP_PRIVATE_API
McpJsonDocument *mcp_server_parse (McpServer *self, const char *text, gsize length, GError **error);

/* Serves one message or batch. Answers may reach @sink before this returns. */
MCP_PRIVATE_API
void mcp_session_receive (McpSession *self, McpJsonDocument *document, McpReplySink *sink);
/* The same for unparsed text; what is not JSON gets its error. */
MCP_PRIVATE_API
void mcp_session_receive_text (McpSession *self,
                               const char *text,
                               gsize length,
                               McpReplySink *sink);
/* Answers text that is no message with @error, and with its id if that can be read. */
void mcp_session_refuse_text (McpSession *self,
                              const char *text,
                              gsize length,
                              const GError *error,
                              McpReplySink *sink);

/* A sink is no longer congested. */
MCP_PRIVATE_API
void mcp_session_resume (McpSession *self);

/* The peer is gone: cancels what is pending without answering, and closes at once. By contrast
 * mcp_session_close() answers each with "shutdown", and mcp_session_drain() lets them finish. */
MCP_PRIVATE_API
void mcp_session_abort (McpSession *self);
/* mcp_session_close() for a loop that will not run again: what cannot be written at once is lost.
 */
void mcp_session_close_now (McpSession *self);

MCP_PRIVATE_API
McpRevision mcp_session_get_revision (McpSession *self);
MCP_PRIVATE_API
guint mcp_session_get_n_pending (McpSession *self);
gboolean mcp_session_is_open (McpSession *self);
/* Whether every request is answered, and the peer has yet to read. */
gboolean mcp_session_is_flushing (McpSession *self);
/* Fails if one more request would pass a limit. */
gboolean mcp_session_check_room (McpSession *self, GError **error);

/* For dispatch and the methods. */

McpServices *mcp_session_get_services (McpSession *self);
McpHandshake *mcp_session_get_handshake (McpSession *self);
McpReplySink *mcp_session_get_standalone (McpSession *self);

/* The session does not close between these two, which nest. */
void mcp_session_hold (McpSession *self);
void mcp_session_release (McpSession *self);

McpRequest *mcp_session_add_request (McpSession *self,
                                     McpJsonDocument *document,
                                     const McpMessage *message,
                                     McpReplySink *sink);
/* For one that may not have been answered at once: makes it findable, and arms its deadline. */
void mcp_session_keep_request (McpSession *self, McpRequest *request);
McpRequest *mcp_session_find_request (McpSession *self, const McpJson *id);
/* Lets go of a request that has become a task, and returns the receipt that takes its place. */
McpRequest *mcp_session_replace_request (McpSession *self, McpRequest *request);
/* A response to a question of ours. */
void mcp_session_take_response (McpSession *self, const McpMessage *message);

G_END_DECLS
