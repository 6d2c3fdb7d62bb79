/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Methods that the client has no function for. */

#include "config.h"

#include "client/mcp-client-private.h"

#include "client/mcp-listing-private.h"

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
  const char *name_key = get_name_key (mcp_operation_get_method (operation));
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
        mcp_json_add_node (mcp_operation_get_params (operation), key, value);
    }
}

static void
send_notification (McpOperation *operation)
{
  mcp_connection_send_notification (mcp_operation_get_connection (operation),
                                    mcp_operation_get_method (operation),
                                    mcp_operation_get_data (operation));
  mcp_operation_succeed (operation, NULL, NULL);
}

static const McpOperationKind requesting = { .on_result = on_result, .is_raw = TRUE };
static const McpOperationKind notifying = { .begin = send_notification };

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

  g_return_if_fail (MCP_IS_CLIENT (self));
  g_return_if_fail (method != NULL);
  g_return_if_fail (params == NULL || JSON_NODE_HOLDS_OBJECT (params));
  g_return_if_fail (call == NULL || MCP_IS_CALL (call));

  operation = mcp_client_new_operation (self, method, &requesting, call, cancellable, callback,
                                        user_data, mcp_client_request_async);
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

  waiter = mcp_client_begin_waiting (self);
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
  g_autofree char *text = NULL;

  g_return_if_fail (params == NULL || JSON_NODE_HOLDS_OBJECT (params));

  text = params != NULL ? mcp_json_to_string (params, FALSE) : NULL;
  mcp_client_notify_json (self, method, text);
}

/* As text */

/* In valid JSON a line break is only ever white space. */
static char *
dup_line (const char *json)
{
  char *line = g_strdup (json);

  return line != NULL && strpbrk (line, "\r\n") != NULL ? g_strdelimit (line, "\r\n", ' ') : line;
}

static void
on_json_result (McpOperation *operation, McpJsonDocument *document, const McpJson *result)
{
  GString *text = g_string_new (NULL);

  mcp_json_document_write_verbatim (document, result, text);
  mcp_operation_succeed (operation, g_string_free (text, FALSE), g_free);
}

static void
read_name (McpOperation *operation, const char *params)
{
  const char *key = get_name_key (mcp_operation_get_method (operation));
  g_autoptr (McpJsonDocument) document = NULL;

  if (key != NULL)
    document = mcp_json_document_parse (params, strlen (params), MCP_JSON_FLAGS_TRUSTED,
                                        MCP_JSON_MAX_DEPTH, NULL);
  if (document != NULL)
    mcp_operation_set_name (operation, NULL,
                            mcp_json_get_string (mcp_json_document_get_root (document), key));
}

static const McpOperationKind passing_on = { .on_result = on_json_result,
                                             .recover = mcp_listing_learn_headers };

/**
 * mcp_client_request_json_async:
 * @self: a client
 * @method: the method
 * @params: the text of a JSON object, with the `_meta` that the server's revision needs
 * @call: (nullable): the settings and signals of this call
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async): called with the outcome
 * @user_data: data for @callback
 *
 * Makes a request that is already written, such as that of another client.
 *
 * Nothing is added to @params. A task is followed to its end, but an `input_required` result is
 * returned like any other.
 *
 * Since: 1.2
 */
void
mcp_client_request_json_async (McpClient *self,
                               const char *method,
                               const char *params,
                               McpCall *call,
                               GCancellable *cancellable,
                               GAsyncReadyCallback callback,
                               gpointer user_data)
{
  McpOperation *operation;

  g_return_if_fail (MCP_IS_CLIENT (self));
  g_return_if_fail (method != NULL);
  g_return_if_fail (params != NULL);
  g_return_if_fail (call == NULL || MCP_IS_CALL (call));

  operation = mcp_client_new_operation (self, method, &passing_on, call, cancellable, callback,
                                        user_data, mcp_client_request_json_async);
  mcp_operation_take_verbatim (operation, dup_line (params));
  if (mcp_connection_is_connectionless (mcp_client_get_connection (self)))
    read_name (operation, params);
  mcp_operation_submit (operation);
}

/**
 * mcp_client_request_json_finish:
 * @self: a client
 * @result: the result given to the callback
 * @out_error_object: (out) (optional) (nullable) (transfer full): the text of the server's `error`,
 *   if it answered with one
 * @error: return location for an error
 *
 * Finishes [method@Client.request_json_async].
 *
 * Returns: (transfer full): the text of the result as it came, or %NULL on error
 *
 * Since: 1.2
 */
char *
mcp_client_request_json_finish (McpClient *self,
                                GAsyncResult *result,
                                char **out_error_object,
                                GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), NULL);
  g_return_val_if_fail (g_async_result_is_tagged (result, mcp_client_request_json_async), NULL);

  if (out_error_object != NULL)
    *out_error_object = g_strdup (g_task_get_task_data (G_TASK (result)));

  return g_task_propagate_pointer (G_TASK (result), error);
}

/**
 * mcp_client_notify_json:
 * @self: a client
 * @method: the method
 * @params: (nullable): the text of a JSON object
 *
 * Is [method@Client.send_notification] for one that is already written.
 *
 * Since: 1.2
 */
void
mcp_client_notify_json (McpClient *self, const char *method, const char *params)
{
  McpOperation *operation;

  g_return_if_fail (MCP_IS_CLIENT (self));
  g_return_if_fail (method != NULL);

  operation = mcp_operation_new (mcp_client_get_connection (self), method, &notifying, NULL);
  mcp_operation_set_data (operation, dup_line (params), g_free);
  mcp_operation_submit (operation);
}

static void
send_response (McpOperation *operation)
{
  mcp_connection_send_text (mcp_operation_get_connection (operation), NULL,
                            mcp_operation_get_params (operation));
  mcp_operation_succeed (operation, NULL, NULL);
}

static const McpOperationKind responding = { .begin = send_response, .runs_early = TRUE };

/**
 * mcp_client_respond_json:
 * @self: a client
 * @id: what [signal@Client::json-request] gave
 * @result: (nullable): the text of the `result`
 * @error_object: (nullable): or else that of the `error`
 *
 * Answers a request of the server.
 *
 * Since: 1.2
 */
void
mcp_client_respond_json (McpClient *self,
                         const char *id,
                         const char *result,
                         const char *error_object)
{
  g_autofree char *value = NULL;
  McpOperation *operation;

  g_return_if_fail (MCP_IS_CLIENT (self));
  g_return_if_fail (id != NULL);
  g_return_if_fail ((result == NULL) != (error_object == NULL));

  value = dup_line (result ?: error_object);
  operation = mcp_operation_new (mcp_client_get_connection (self), "response", &responding, NULL);
  mcp_message_write_response (mcp_operation_get_params (operation), id,
                              result != NULL ? "result" : "error", value);
  mcp_operation_submit (operation);
}
