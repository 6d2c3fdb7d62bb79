/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/mcp-session-private.h"

void
mcp_reply_sink_send_call (McpReplySink *self,
                          McpServer *server,
                          McpMessageKind kind,
                          const char *id,
                          const char *method,
                          const char *params)
{
  GString *text = mcp_server_take_buffer (server);

  mcp_message_write_call (text, id, method, params);
  self->funcs->send (self, kind, 0, text->str, text->len);
  mcp_server_return_buffer (server, text);
}

void
mcp_reply_sink_send_error (McpReplySink *self,
                           McpServer *server,
                           McpRevision revision,
                           const char *id,
                           int code,
                           const char *message,
                           const char *data)
{
  GString *text = mcp_server_take_buffer (server);

  mcp_message_write_error (text, revision, id, code, message, data);
  self->funcs->send (self, MCP_MESSAGE_ERROR, code, text->str, text->len);
  mcp_server_return_buffer (server, text);
}
