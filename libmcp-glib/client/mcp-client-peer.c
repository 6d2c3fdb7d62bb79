/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the client knows of its server. */

#include "config.h"

#include "client/mcp-client-private.h"

#include "client/mcp-client-stream-transport-private.h"

static JsonNode *
get_server (McpClient *self)
{
  return mcp_connection_get_server (mcp_client_get_connection (self));
}

/* NULL if it is of another kind. */
static McpClientStreamTransport *
get_stream_transport (McpClient *self)
{
  McpClientTransport *transport = mcp_connection_get_transport (mcp_client_get_connection (self));

  return MCP_IS_CLIENT_STREAM_TRANSPORT (transport) ? MCP_CLIENT_STREAM_TRANSPORT (transport)
                                                    : NULL;
}

/* @object may be NULL, or not an object. */
static JsonNode *
get_member (JsonNode *object, const char *key)
{
  return mcp_json_object_get (mcp_json_node_get_object (object), key);
}

static JsonNode *
get_object (JsonNode *object, const char *key)
{
  JsonNode *member = get_member (object, key);

  return member != NULL && JSON_NODE_HOLDS_OBJECT (member) ? member : NULL;
}

/**
 * mcp_client_get_server_info:
 * @self: a client
 *
 * Gets the object with the `name` and `version` that the server gave for itself.
 *
 * Returns: (transfer none) (nullable): the object, once the client has opened
 */
JsonNode *
mcp_client_get_server_info (McpClient *self)
{
  JsonNode *info;

  g_return_val_if_fail (MCP_IS_CLIENT (self), NULL);

  info = get_object (get_object (get_server (self), "_meta"), MCP_META_SERVER_INFO);
  return info != NULL ? info : get_object (get_server (self), "serverInfo");
}

/**
 * mcp_client_get_server_capabilities:
 * @self: a client
 *
 * Gets the `ServerCapabilities` object.
 *
 * Returns: (transfer none) (nullable): the object, once the client has opened
 */
JsonNode *
mcp_client_get_server_capabilities (McpClient *self)
{
  g_return_val_if_fail (MCP_IS_CLIENT (self), NULL);

  return get_object (get_server (self), "capabilities");
}

/**
 * mcp_client_get_instructions:
 * @self: a client
 *
 * Gets the server's advice to a model on how to use it.
 *
 * Returns: (nullable): the text, if there is any and the client has opened
 */
const char *
mcp_client_get_instructions (McpClient *self)
{
  JsonNode *text;

  g_return_val_if_fail (MCP_IS_CLIENT (self), NULL);

  text = get_member (get_server (self), "instructions");
  return text != NULL ? json_node_get_string (text) : NULL;
}

/**
 * mcp_client_get_exit:
 * @self: a client
 * @exit_code: (out) (optional): the exit status, or -1 if a signal killed the child
 * @signal_number: (out) (optional): that signal, or 0
 *
 * Gets how the child ended.
 *
 * Returns: %FALSE if it still runs, or there is none
 */
gboolean
mcp_client_get_exit (McpClient *self, int *exit_code, int *signal_number)
{
  McpChild *child = NULL;

  g_return_val_if_fail (MCP_IS_CLIENT (self), FALSE);

  if (get_stream_transport (self) != NULL)
    child = mcp_client_stream_transport_get_child (get_stream_transport (self));

  if (exit_code != NULL)
    *exit_code = child != NULL ? mcp_child_get_exit_code (child) : -1;
  if (signal_number != NULL)
    *signal_number = child != NULL ? mcp_child_get_signal (child) : 0;
  return child != NULL && mcp_child_has_exited (child);
}

/**
 * mcp_client_dup_stderr_tail:
 * @self: a client
 *
 * Gets the last lines, up to ten, that the child wrote to its stderr.
 *
 * Returns: (transfer full) (nullable): the lines, or %NULL if there is no child
 */
char *
mcp_client_dup_stderr_tail (McpClient *self)
{
  g_return_val_if_fail (MCP_IS_CLIENT (self), NULL);

  if (get_stream_transport (self) == NULL)
    return NULL;
  return mcp_client_stream_transport_dup_stderr_tail (get_stream_transport (self));
}
