/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/mcp-batch-private.h"

#include "json/mcp-json-writer-private.h"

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
    mcp_json_add_run (self->replies, json, (gssize) length);
  else
    self->parent->funcs->send (self->parent, kind, code, json, length);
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

static gboolean
batch_reserve (McpReplySink *sink, gsize length, GError **error)
{
  Batch *self = (Batch *) sink;

  return mcp_reply_sink_reserve (self->parent, self->replies->len + length, error);
}

static void
batch_finished (McpReplySink *sink)
{
  g_autofree Batch *self = (Batch *) sink;
  g_autoptr (GString) replies = self->replies;

  mcp_json_end_array (replies);
  if (replies->len > strlen ("[]"))
    self->parent->funcs->send (self->parent, MCP_MESSAGE_RESULT, 0, replies->str, replies->len);

  mcp_reply_sink_release (self->parent);
}

McpReplySink *
mcp_batch_new (McpReplySink *parent)
{
  static const McpReplySinkFuncs funcs = { batch_send, batch_is_congested, batch_finished,
                                           batch_check, batch_reserve };
  Batch *self = g_new (Batch, 1);

  *self = (Batch){ *parent, mcp_reply_sink_hold (parent), g_string_new (NULL) };
  self->sink.funcs = &funcs;
  self->sink.holds = 1;
  mcp_json_begin_array (self->replies, NULL);

  return &self->sink;
}
