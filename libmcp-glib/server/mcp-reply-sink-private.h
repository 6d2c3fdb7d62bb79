/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "protocol/mcp-message-private.h"
#include "server/mcp-server.h"

G_BEGIN_DECLS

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
  /* Whether the budget for unsent output has room for an answer of @length bytes. If not, the
   * request fails with @error instead. Optional. */
  gboolean (*reserve) (McpReplySink *sink, gsize length, GError **error);
} McpReplySinkFuncs;

struct _McpReplySink
{
  const McpReplySinkFuncs *funcs;
  guint holds;        /* starts at 1, for the transport; each pending request has one */
  const char *caller; /* who was authenticated, or NULL */
  const char *scopes; /* those of the caller's token; NULL allows everything */
  gint64 *allowance;  /* its place under the rate limit, if it stands for one client */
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

static inline gboolean
mcp_reply_sink_reserve (McpReplySink *self, gsize length, GError **error)
{
  return self->funcs->reserve == NULL || self->funcs->reserve (self, length, error);
}

/* @id, @params and @data are JSON text, or NULL. With no @id, a call is a notification. */
void mcp_reply_sink_send_call (McpReplySink *self,
                               const char *id,
                               const char *method,
                               const char *params);
void mcp_reply_sink_send_error (McpReplySink *self,
                                McpRevision revision,
                                const char *id,
                                int code,
                                const char *message,
                                const char *data);

G_END_DECLS
