/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "client/mcp-client-private.h"

#include <math.h>

static gboolean
is_own_request (McpOperation *self)
{
  return self->request.method == self->method;
}

/* Sending */

static void
write_members_except (GString *out, JsonNode *object, const char *except)
{
  JsonObjectIter iter;
  const char *key;
  JsonNode *value;

  if (object == NULL || !JSON_NODE_HOLDS_OBJECT (object))
    return;

  json_object_iter_init_ordered (&iter, json_node_get_object (object));
  while (json_object_iter_next_ordered (&iter, &key, &value))
    if (!g_str_equal (key, except))
      mcp_members_add_node (out, key, value);
}

/* The tasks extension is ours to declare, since we are the ones to follow a task. */
static void
write_capabilities (McpOperation *self, GString *out)
{
  JsonNode *declared = self->capabilities != NULL ? self->capabilities : self->client->capabilities;
  JsonNode *extensions = NULL;

  if (declared != NULL && JSON_NODE_HOLDS_OBJECT (declared))
    extensions = json_object_get_member (json_node_get_object (declared), "extensions");

  MCP_JSON_APPEND (out, "{");
  write_members_except (out, declared, "extensions");
  if (extensions != NULL || self->allow_task)
    {
      MCP_JSON_APPEND (out, "\"extensions\":{");
      write_members_except (out, extensions, MCP_EXTENSION_TASKS);
      if (self->allow_task)
        MCP_JSON_APPEND (out, "\"" MCP_EXTENSION_TASKS "\":{}");
      mcp_members_close (out);
    }
  mcp_members_close (out);
}

static void
write_meta (McpOperation *self, GString *out)
{
  McpClient *client = self->client;
  gboolean stateless = mcp_client_is_stateless (client);
  gboolean progress = self->wants_progress && is_own_request (self);

  if (!stateless && !progress && self->meta->len == 0)
    return;

  MCP_JSON_APPEND (out, "\"_meta\":{");
  mcp_json_append (out, self->meta->str, self->meta->len);
  if (progress)
    g_string_append_printf (out, "\"progressToken\":%" G_GINT64_FORMAT ",", self->request.id);

  if (stateless)
    {
      mcp_members_add_string (out, MCP_META_PROTOCOL_VERSION,
                              mcp_revision_to_string (client->revision));
      if (self->log_level != MCP_LOG_LEVEL_NONE)
        mcp_members_add_string (out, MCP_META_LOG_LEVEL, mcp_log_level_to_string (self->log_level));
      MCP_JSON_APPEND (out, "\"" MCP_META_CLIENT_INFO "\":");
      mcp_client_write_info (client, out);
      MCP_JSON_APPEND (out, ",\"" MCP_META_CLIENT_CAPABILITIES "\":");
      write_capabilities (self, out);
    }
  mcp_members_close (out);
}

static void
write_request (McpOperation *self, GString *out)
{
  MCP_JSON_APPEND (out, "{\"jsonrpc\":\"2.0\",\"id\":");
  mcp_json_write_integer (out, self->request.id);
  MCP_JSON_APPEND (out, ",");
  mcp_members_add_string (out, "method", self->request.method);
  MCP_JSON_APPEND (out, "\"params\":{");
  if (is_own_request (self))
    mcp_json_append (out, self->params->str, self->params->len);
  if (self->request.params != NULL)
    g_string_append (out, self->request.params);
  write_meta (self, out);
  mcp_members_close (out);
  MCP_JSON_APPEND (out, "}");
}

void
mcp_operation_resend (McpOperation *self)
{
  McpClient *client = self->client;
  g_autoptr (GString) text = NULL;
  g_autoptr (GError) error = NULL;
  McpOutgoing message;

  /* Between two sessions. */
  if (client->state != MCP_CLIENT_OPEN && !self->runs_early)
    {
      self->state = MCP_OPERATION_WAITING;
      if (client->state == MCP_CLIENT_IDLE)
        mcp_client_begin_opening (client);
      return;
    }

  self->request.id = ++client->last_id;
  self->request.progress = -INFINITY;
  text = g_string_sized_new (self->params->len + 500);
  write_request (self, text);

  message = (McpOutgoing){
    .text = text->str,
    .length = text->len,
    .revision = client->revision,
    .id = self->request.id,
    .method = self->request.method,
    .name = self->request.name,
    .unattended = self->unattended,
  };
  if (message.name != NULL && g_str_equal (message.method, "tools/call"))
    message.tool = g_hash_table_lookup (client->header_tools, message.name);

  if (!MCP_CLIENT_TRANSPORT_GET_CLASS (client->transport)
           ->send (client->transport, &message, &error))
    {
      self->request.id = 0;
      mcp_operation_fail (self, error, NULL);
      return;
    }

  g_hash_table_insert (client->requests, &self->request.id, self);
  if (is_own_request (self) || self->clock.last_progress == 0)
    mcp_operation_note_progress (self);
}

void
mcp_operation_send_other (McpOperation *self,
                          const char *method,
                          const char *name,
                          const char *params,
                          McpResultFunc on_result,
                          McpRecoverFunc recover)
{
  g_autofree char *old_name = self->request.name;
  g_autofree char *old_params = self->request.params;

  g_assert (self->request.id == 0);

  self->request.method = method;
  self->request.name = g_strdup (name);
  self->request.params = g_strdup (params);
  self->request.on_result = on_result;
  self->request.recover = recover;
  self->request.returned = FALSE;
  mcp_operation_resend (self);
}

void
mcp_operation_send (McpOperation *self, const char *extra)
{
  mcp_operation_send_other (self, self->method, self->name, extra, self->on_result, self->recover);
}

void
mcp_operation_drop_request (McpOperation *self, const char *reason)
{
  McpClient *client = self->client;
  McpClientTransportClass *transport;
  g_autoptr (GString) params = NULL;
  gint64 id = self->request.id;
  gboolean must_arrive;

  if (id == 0)
    return;

  g_hash_table_remove (client->requests, &id);
  self->request.id = 0;

  /* The client may close right after this request, which must get through all the same. */
  must_arrive = g_str_equal (self->request.method, "tasks/cancel");

  transport = MCP_CLIENT_TRANSPORT_GET_CLASS (client->transport);
  if (transport->abandon != NULL)
    transport->abandon (client->transport, id, must_arrive);

  /* In stateless HTTP, hanging up was the cancellation. */
  if (reason == NULL || must_arrive || self->is_handshake ||
      (transport->connectionless && mcp_client_is_stateless (client)))
    return;

  params = g_string_new (NULL);
  g_string_printf (params, "{\"requestId\":%" G_GINT64_FORMAT ",", id);
  mcp_members_add_string (params, "reason", reason);
  mcp_members_close (params);
  mcp_client_send_notice (client, "notifications/cancelled", params->str);
}

/* Receiving */

gboolean
mcp_operation_can_ask (McpOperation *self)
{
  static const char *const methods[] = { "tools/call", "resources/read", "prompts/get", NULL };

  return is_own_request (self) && g_strv_contains (methods, self->method);
}

void
mcp_operation_receive_result (McpOperation *operation,
                              McpJsonDocument *document,
                              const McpJson *result)
{
  g_autoptr (McpOperation) self = mcp_operation_ref (operation);
  const char *type = mcp_json_get_string (result, "resultType");
  const char *task_id = mcp_json_get_string (result, "taskId");

  mcp_operation_drop_request (self, NULL);

  if (result->kind != MCP_JSON_OBJECT)
    {
      g_autoptr (GError) error =
          g_error_new (MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_INVALID_REPLY,
                       "The server's result for %s is not an object", self->request.method);

      mcp_operation_receive_error (self, error, NULL);
    }
  else if (type == NULL || g_str_equal (type, "complete") ||
           !mcp_client_is_stateless (self->client))
    self->request.on_result (self, document, result);
  else if (g_str_equal (type, "input_required") && mcp_operation_can_ask (self))
    mcp_operation_ask (self, result);
  else if (g_str_equal (type, "task") && self->is_raw)
    self->request.on_result (self, document, result);
  else if (g_str_equal (type, "task") && task_id != NULL &&
           g_str_equal (self->request.method, "tools/call"))
    mcp_operation_follow_task (self, task_id, result);
  else
    mcp_operation_fail_new (self, MCP_CLIENT_ERROR_INVALID_REPLY,
                            "The server answered %s with an unusable result of the type \"%.64s\"",
                            self->request.method, type);
}

void
mcp_operation_receive_error (McpOperation *operation, const GError *error, const McpJson *data)
{
  g_autoptr (McpOperation) self = mcp_operation_ref (operation);

  mcp_operation_drop_request (self, NULL);
  if (self->request.recover == NULL || !self->request.recover (self, error, data))
    mcp_operation_fail (self, error, data);
}

GError *
mcp_error_new_from_peer (const McpJson *error)
{
  const char *message = mcp_json_get_string (error, "message");
  gint64 code;

  if (!mcp_json_as_integer (mcp_json_get (error, "code"), &code) || code != (int) code)
    code = MCP_PROTOCOL_ERROR_INTERNAL;
  if (message == NULL)
    message = mcp_json_as_string (error);

  return g_error_new_literal (MCP_PROTOCOL_ERROR, (int) code,
                              message != NULL ? message : "The server gave no reason");
}
