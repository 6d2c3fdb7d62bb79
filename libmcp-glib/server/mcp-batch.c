/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/mcp-session-private.h"

/* The replies to a batch are held until the last is there, so their number needs a limit. */
#define MAX_BATCH 1000

typedef struct
{
  McpReplySink sink;
  McpReplySink *parent;
  GString *replies;
} Batch;

static void
batch_send (McpReplySink *sink, McpMessageKind kind, int code, const char *json, gsize length)
{
  Batch *self = (Batch *) sink;

  if (kind == MCP_MESSAGE_RESULT || kind == MCP_MESSAGE_ERROR)
    {
      g_string_append_c (self->replies, self->replies->len == 0 ? '[' : ',');
      mcp_json_append (self->replies, json, length);
    }
  else
    {
      self->parent->funcs->send (self->parent, kind, code, json, length);
    }
}

static gboolean
batch_is_congested (McpReplySink *sink)
{
  return mcp_reply_sink_is_congested (((Batch *) sink)->parent);
}

static gboolean
batch_check (McpReplySink *sink, McpFeature *feature, const McpJson *params, GError **error)
{
  return mcp_reply_sink_check (((Batch *) sink)->parent, feature, params, error);
}

static void
batch_finished (McpReplySink *sink)
{
  g_autofree Batch *self = (Batch *) sink;
  g_autoptr (GString) replies = self->replies;

  if (replies->len > 0)
    {
      g_string_append_c (replies, ']');
      self->parent->funcs->send (self->parent, MCP_MESSAGE_RESULT, 0, replies->str, replies->len);
    }
  mcp_reply_sink_release (self->parent);
}

void
mcp_session_dispatch_batch (McpSession *self, McpJsonDocument *document, McpReplySink *sink)
{
  static const McpReplySinkFuncs funcs = {
    batch_send,
    batch_is_congested,
    batch_finished,
    batch_check,
  };
  const McpJson *messages = mcp_json_document_get_root (document);
  const char *problem = NULL;
  Batch *batch;

  if (!mcp_revision_has (self->revision, MCP_HAS_BATCHES))
    problem = "Invalid request: only protocol revision 2025-03-26 has batches";
  else if (messages->length == 0 || messages->length > MAX_BATCH)
    problem = "Invalid request: a batch holds from 1 to " G_STRINGIFY (MAX_BATCH) " messages";

  if (problem != NULL)
    {
      mcp_reply_sink_send_error (sink, self->server, self->revision, NULL,
                                 MCP_PROTOCOL_ERROR_INVALID_REQUEST, problem, NULL);
      return;
    }

  batch = g_new (Batch, 1);
  *batch = (Batch){ *sink, mcp_reply_sink_hold (sink), g_string_new (NULL) };
  batch->sink.funcs = &funcs;
  batch->sink.holds = 1;

  MCP_JSON_FOREACH (message, messages)
    mcp_session_dispatch (self, document, message, &batch->sink);
  mcp_reply_sink_release (&batch->sink);
}
