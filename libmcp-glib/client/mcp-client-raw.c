/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Methods that the client has no function for. */

#include "config.h"

#include "client/mcp-client-private.h"

static void
on_result (McpOperation *operation, McpJsonDocument *document, const McpJson *result)
{
  mcp_operation_succeed (operation, mcp_json_to_node (result), (GDestroyNotify) json_node_unref);
}

/* The parameter that HTTP mirrors in Mcp-Name, or NULL. */
static const char *
get_name_key (const char *method)
{
  static const char *const keys[][2] = {
    { "tools/call", "name" },  { "prompts/get", "name" },    { "resources/read", "uri" },
    { "tasks/get", "taskId" }, { "tasks/update", "taskId" }, { "tasks/cancel", "taskId" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++)
    if (g_str_equal (keys[i][0], method))
      return keys[i][1];
  return NULL;
}

static void
add_params (McpOperation *operation, JsonNode *params)
{
  const char *name_key = get_name_key (operation->method);
  JsonObjectIter iter;
  const char *key;
  JsonNode *value;

  if (params == NULL)
    return;

  json_object_iter_init_ordered (&iter, json_node_get_object (params));
  while (json_object_iter_next_ordered (&iter, &key, &value))
    {
      if (g_str_equal (key, "_meta"))
        mcp_operation_add_meta (operation, value);
      else if (g_strcmp0 (key, name_key) == 0 && json_node_get_value_type (value) == G_TYPE_STRING)
        mcp_operation_set_name (operation, key, json_node_get_string (value));
      else
        mcp_members_add_node (operation->params, key, value);
    }
}

static void
send_notification (McpOperation *operation)
{
  mcp_client_send_notice (operation->client, operation->method, operation->data);
  mcp_operation_succeed (operation, NULL, NULL);
}

/**
 * mcp_client_request_async:
 * @self: a client
 * @method: the method
 * @params: (nullable): an object
 * @call: (nullable): the settings and signals of this call
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async): called with the outcome
 * @user_data: data for @callback
 *
 * Makes a request with any method.
 *
 * The client adds the `_meta` that the revision needs, and handles rounds of questions. It does not
 * follow a task: that is returned as it came, for [method@Client.wait_task] or further requests.
 */
void
mcp_client_request_async (McpClient *self,
                          const char *method,
                          JsonNode *params,
                          McpCall *call,
                          GCancellable *cancellable,
                          GAsyncReadyCallback callback,
                          gpointer user_data)
{
  McpOperation *operation;
  GTask *task;

  g_return_if_fail (MCP_IS_CLIENT (self));
  g_return_if_fail (method != NULL);
  g_return_if_fail (params == NULL || JSON_NODE_HOLDS_OBJECT (params));
  g_return_if_fail (call == NULL || MCP_IS_CALL (call));

  task = mcp_client_new_task (self, cancellable, callback, user_data, mcp_client_request_async);
  operation = mcp_operation_new_for_task (self, method, on_result, call, task);
  operation->is_raw = TRUE;
  add_params (operation, params);
  mcp_operation_submit (operation);
}

/**
 * mcp_client_request_finish:
 * @self: a client
 * @result: the result given to the callback
 * @error: return location for an error
 *
 * Finishes [method@Client.request_async].
 *
 * Returns: (transfer full): the result, or %NULL on error
 */
JsonNode *
mcp_client_request_finish (McpClient *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), NULL);
  g_return_val_if_fail (g_async_result_is_tagged (result, mcp_client_request_async), NULL);

  return g_task_propagate_pointer (G_TASK (result), error);
}

/**
 * mcp_client_request:
 * @self: a client
 * @method: the method
 * @params: (nullable): an object
 * @call: (nullable): the settings and signals of this call
 * @cancellable: (nullable): a cancellable
 * @error: return location for an error
 *
 * The blocking form of [method@Client.request_async].
 *
 * Returns: (transfer full): the result, or %NULL on error
 */
JsonNode *
mcp_client_request (McpClient *self,
                    const char *method,
                    JsonNode *params,
                    McpCall *call,
                    GCancellable *cancellable,
                    GError **error)
{
  g_auto (McpWaiter) waiter = { 0 };

  g_return_val_if_fail (MCP_IS_CLIENT (self), NULL);
  g_return_val_if_fail (method != NULL, NULL);
  g_return_val_if_fail (params == NULL || JSON_NODE_HOLDS_OBJECT (params), NULL);
  g_return_val_if_fail (call == NULL || MCP_IS_CALL (call), NULL);

  waiter = mcp_waiter_begin (self->courier);
  mcp_client_request_async (self, method, params, call, cancellable, mcp_waiter_wake, &waiter);
  return mcp_client_request_finish (self, mcp_waiter_wait (&waiter), error);
}

/**
 * mcp_client_send_notification:
 * @self: a client
 * @method: the method, such as `notifications/roots/list_changed`
 * @params: (nullable): an object
 *
 * Sends a notification once the client is open. Nothing tells whether it arrived.
 */
void
mcp_client_send_notification (McpClient *self, const char *method, JsonNode *params)
{
  McpOperation *operation;

  g_return_if_fail (MCP_IS_CLIENT (self));
  g_return_if_fail (method != NULL);
  g_return_if_fail (params == NULL || JSON_NODE_HOLDS_OBJECT (params));

  operation = mcp_operation_new (self, method, NULL);
  operation->begin = send_notification;
  operation->data = params != NULL ? mcp_json_to_string (params, FALSE) : NULL;
  operation->data_destroy = g_free;
  mcp_operation_submit (operation);
}
