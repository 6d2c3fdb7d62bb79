/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "client/mcp-client-private.h"

/* What every part of a client needs, and which needs none of them. */

GPtrArray *
mcp_client_dup_operations (McpClient *self)
{
  GPtrArray *operations =
      g_ptr_array_new_full (self->operations.length, (GDestroyNotify) mcp_operation_unref);

  for (GList *l = self->operations.head; l != NULL; l = l->next)
    g_ptr_array_add (operations, mcp_operation_ref (l->data));
  return operations;
}

void
mcp_client_write_info (McpClient *self, GString *out)
{
  mcp_json_begin_object (out, NULL);
  mcp_json_add_string (out, "name", self->name != NULL ? self->name : "");
  mcp_json_add_string (out, "version", self->version != NULL ? self->version : "");
  mcp_json_end_object (out);
}

void
mcp_client_send_text (McpClient *self, const char *method, const GString *text)
{
  McpOutgoing message = { text->str, text->len, self->revision, .method = method };
  g_autoptr (GError) error = NULL;

  /* Between two sessions there is nobody to tell. */
  if (self->state == MCP_CLIENT_IDLE)
    return;

  if (!MCP_CLIENT_TRANSPORT_GET_CLASS (self->transport)->send (self->transport, &message, &error))
    g_debug ("Dropped %s: %s", method != NULL ? method : "a response", error->message);
}

void
mcp_client_send_notice (McpClient *self, const char *method, const char *params)
{
  g_autoptr (GString) text = g_string_new (NULL);

  mcp_message_write_call (text, NULL, method, params);
  mcp_client_send_text (self, method, text);
}

gboolean
mcp_client_server_has (McpClient *self, const char *capability, const char *flag)
{
  JsonObject *all =
      mcp_json_object_get_object (mcp_json_node_get_object (self->server), "capabilities");
  JsonObject *declared = mcp_json_object_get_object (all, capability);

  return flag != NULL ? mcp_json_object_get_boolean (declared, flag, FALSE) : declared != NULL;
}
