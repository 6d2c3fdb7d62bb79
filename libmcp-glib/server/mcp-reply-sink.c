/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/mcp-reply-sink-private.h"

void
mcp_reply_sink_send_call (McpReplySink *self,
                          const char *id,
                          const char *method,
                          const char *params)
{
  g_autoptr (GString) text = g_string_sized_new (256);

  mcp_message_write_call (text, id, method, params);
  self->funcs->send (self, id != NULL ? MCP_MESSAGE_REQUEST : MCP_MESSAGE_NOTIFICATION, 0,
                     text->str, text->len);
}

void
mcp_reply_sink_send_error (McpReplySink *self,
                           McpRevision revision,
                           const char *id,
                           int code,
                           const char *message,
                           const char *data)
{
  g_autoptr (GString) text = g_string_sized_new (256);

  mcp_message_write_error (text, revision, id, code, message, data);
  self->funcs->send (self, MCP_MESSAGE_ERROR, code, text->str, text->len);
}
