/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "protocol/mcp-message-private.h"
#include "server/mcp-server.h"

G_BEGIN_DECLS

/* What a transport needs to carry a session. Everything here runs on the server's context. */

/* Where the messages go that a received message causes. A stream has one sink for everything;
 * HTTP has one for each POST. The transport embeds it in a structure of its own. */
typedef struct _McpReplySink McpReplySink;

typedef struct
{
  /* Takes one message, as JSON on one line, valid during the call. It must not call back into
   * the session. @code is that of an MCP_MESSAGE_ERROR. A batch's replies come as one result. */
  void (*send) (McpReplySink *sink, McpMessageKind kind, int code, const char *json, gsize length);
  /* Whether the peer is behind with reading. If so, progress and log messages are dropped, and
   * queued calls and change notifications wait for mcp_session_resume(). Optional. */
  gboolean (*is_congested) (McpReplySink *sink);
  /* The last hold is gone: every request was answered or cancelled. May free the sink. */
  void (*finished) (McpReplySink *sink);
  /* May refuse a request once its tool, resource or prompt is known, which can be after a wait for
   * loading. @params are as they came. Optional. */
  gboolean (*check) (McpReplySink *sink,
                     McpFeature *feature,
                     const McpJson *params,
                     GError **error);
} McpReplySinkFuncs;

struct _McpReplySink
{
  const McpReplySinkFuncs *funcs;
  guint holds;        /* starts at 1, for the transport; each pending request has one */
  const char *caller; /* who was authenticated, or NULL */
  const char *scopes; /* those of the caller's token; NULL allows everything */
};

static inline McpReplySink *
mcp_reply_sink_hold (McpReplySink *self)
{
  self->holds++;
  return self;
}

static inline void
mcp_reply_sink_release (McpReplySink *self)
{
  if (--self->holds == 0)
    self->funcs->finished (self);
}

static inline gboolean
mcp_reply_sink_is_congested (McpReplySink *self)
{
  return self->funcs->is_congested != NULL && self->funcs->is_congested (self);
}

static inline gboolean
mcp_reply_sink_check (McpReplySink *self,
                      McpFeature *feature,
                      const McpJson *params,
                      GError **error)
{
  return self->funcs->check == NULL || self->funcs->check (self, feature, params, error);
}

/* A session with no transport of its own. Request ids are its scope, so stateless HTTP uses one
 * for each POST. @standalone, if any, is held until it closes and takes what no request caused:
 * the change notifications of the handshake era. The server keeps the session until ::closed. */
MCP_PRIVATE_API
McpSession *mcp_session_new (McpServer *server, McpReplySink *standalone);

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

/* A sink is no longer congested. */
MCP_PRIVATE_API
void mcp_session_resume (McpSession *self);

/* The peer is gone: cancels what is pending without answering, and closes at once. By contrast
 * mcp_session_close() answers each with "shutdown", and mcp_session_drain() lets them finish. */
MCP_PRIVATE_API
void mcp_session_abort (McpSession *self);

/* What initialize agreed on, or MCP_REVISION_NONE. */
MCP_PRIVATE_API
McpRevision mcp_session_get_revision (McpSession *self);
MCP_PRIVATE_API
guint mcp_session_get_n_pending (McpSession *self);

G_END_DECLS
