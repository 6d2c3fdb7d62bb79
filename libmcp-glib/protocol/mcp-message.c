/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "protocol/mcp-message-private.h"

#include <string.h>

#include "runtime/mcp-error.h"
#include "json/mcp-json-writer-private.h"

static const char *
read_call (McpMessage *self, const McpJson *method, const McpJson *id, McpJson *params)
{
  if (!mcp_json_is (method, MCP_JSON_STRING) || method->has_nul)
    return "\"method\" must be a string";
  if (id != NULL && self->id == NULL)
    return "\"id\" must be a string or a number";
  if (params != NULL && params->kind != MCP_JSON_OBJECT && params->kind != MCP_JSON_NULL)
    return "\"params\" must be an object";

  self->kind = id != NULL ? MCP_MESSAGE_REQUEST : MCP_MESSAGE_NOTIFICATION;
  self->method = method->string;
  self->params = mcp_json_is (params, MCP_JSON_OBJECT) ? params : NULL;
  return NULL;
}

void
mcp_message_read (McpMessage *self, McpJson *value)
{
  McpJson *id = mcp_json_get (value, "id");
  McpJson *method = mcp_json_get (value, "method");
  const char *version = mcp_json_get_string (value, "jsonrpc");

  *self = (McpMessage){ MCP_MESSAGE_INVALID };
  if (mcp_json_is (id, MCP_JSON_INTEGER) || mcp_json_is (id, MCP_JSON_STRING) ||
      mcp_json_is (id, MCP_JSON_DOUBLE))
    self->id = id;

  if (value->kind != MCP_JSON_OBJECT)
    self->problem = "a message must be an object";
  else if (version == NULL || strcmp (version, "2.0") != 0)
    self->problem = "\"jsonrpc\" must be \"2.0\"";
  else if (method != NULL)
    self->problem = read_call (self, method, id, mcp_json_get (value, "params"));
  else
    {
      self->result = mcp_json_get (value, "result");
      self->error = mcp_json_get (value, "error");

      /* Some peers send the member that does not apply as null. */
      if (self->error != NULL && self->error->kind != MCP_JSON_NULL)
        self->kind = MCP_MESSAGE_ERROR;
      else if (self->result != NULL)
        self->kind = MCP_MESSAGE_RESULT;
      else
        self->problem = "a message needs \"method\", \"result\" or \"error\"";
    }
}

void
mcp_message_write_error (GString *out,
                         McpRevision revision,
                         const char *id,
                         int code,
                         const char *message,
                         const char *data)
{
  if (id == NULL && mcp_revision_has (revision, MCP_HAS_NULL_ID))
    id = "null";

  mcp_json_begin_object (out, NULL);
  mcp_json_add_raw (out, "jsonrpc", "\"2.0\"");
  mcp_json_add_raw (out, "id", id);
  mcp_json_begin_object (out, "error");
  mcp_json_add_int (out, "code", code);
  mcp_json_add_string (out, "message", message);
  mcp_json_add_raw (out, "data", data);
  mcp_json_end_object (out);
  mcp_json_end_object (out);
}

void
mcp_message_write_call (GString *out, const char *id, const char *method, const char *params)
{
  mcp_json_begin_object (out, NULL);
  mcp_json_add_raw (out, "jsonrpc", "\"2.0\"");
  mcp_json_add_raw (out, "id", id);
  mcp_json_add_string (out, "method", method);
  mcp_json_add_raw (out, "params", params);
  mcp_json_end_object (out);
}

gboolean
mcp_invalid_params (GError **error, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_propagate_error (error, g_error_new_valist (MCP_PROTOCOL_ERROR,
                                                MCP_PROTOCOL_ERROR_INVALID_PARAMS, format, args));
  va_end (args);
  return FALSE;
}

void
mcp_message_write_response (GString *out, const char *id, const char *member, const char *value)
{
  mcp_json_begin_object (out, NULL);
  mcp_json_add_string (out, "jsonrpc", "2.0");
  mcp_json_add_raw (out, "id", id);
  mcp_json_add_raw (out, member, value);
  mcp_json_end_object (out);
}
