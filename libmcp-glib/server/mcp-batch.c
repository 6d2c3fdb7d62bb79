/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/mcp-session-private.h"

/* The replies to a batch are held until the last is there, so their number needs a limit. */
#define MAX_BATCH 1000

typedef struct
{
  McpOutlet outlet;
  McpOutlet *parent;
  GString *replies;
} Batch;

static void
batch_send (McpOutlet *outlet, McpMessageKind kind, int code, const char *json, gsize length)
{
  Batch *self = (Batch *) outlet;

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
batch_is_congested (McpOutlet *outlet)
{
  return mcp_outlet_is_congested (((Batch *) outlet)->parent);
}

static gboolean
batch_check (McpOutlet *outlet, McpFeature *feature, const McpJson *params, GError **error)
{
  return mcp_outlet_check (((Batch *) outlet)->parent, feature, params, error);
}

static void
batch_finished (McpOutlet *outlet)
{
  g_autofree Batch *self = (Batch *) outlet;
  g_autoptr (GString) replies = self->replies;

  if (replies->len > 0)
    {
      g_string_append_c (replies, ']');
      self->parent->funcs->send (self->parent, MCP_MESSAGE_RESULT, 0, replies->str, replies->len);
    }
  mcp_outlet_release (self->parent);
}

void
mcp_session_dispatch_batch (McpSession *self, McpJsonDocument *document, McpOutlet *outlet)
{
  static const McpOutletFuncs funcs = {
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
      mcp_outlet_send_error (outlet, self->server, self->revision, NULL,
                             MCP_PROTOCOL_ERROR_INVALID_REQUEST, problem, NULL);
      return;
    }

  batch = g_new (Batch, 1);
  *batch = (Batch){ *outlet, mcp_outlet_hold (outlet), g_string_new (NULL) };
  batch->outlet.funcs = &funcs;
  batch->outlet.holds = 1;

  MCP_JSON_FOREACH (message, messages)
    mcp_session_dispatch (self, document, message, &batch->outlet);
  mcp_outlet_release (&batch->outlet);
}
