/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The calls about tools, tasks, resources and prompts. */

#include "config.h"

#include "client/mcp-client-private.h"

#include "client/mcp-listing-private.h"
#include "client/mcp-outputs-private.h"
#include "protocol/mcp-result-private.h"

static void
on_result (McpOperation *operation, McpJsonDocument *document, const McpJson *value)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (McpResult) result = mcp_result_new_from_value (document, value, &error);
  McpConnection *connection = mcp_operation_get_connection (operation);

  if (result == NULL)
    mcp_operation_fail_new (operation, MCP_CLIENT_ERROR_INVALID_REPLY,
                            "The server's result is malformed: %s", error->message);
  else if (mcp_connection_get_settings (connection)->validate_results &&
           g_str_equal (mcp_operation_get_method (operation), "tools/call") &&
           !mcp_outputs_check (mcp_connection_get_outputs (connection),
                               mcp_operation_get_name (operation), result, &error))
    mcp_operation_fail (operation, error, value);
  else
    mcp_operation_succeed (operation, g_steal_pointer (&result), g_object_unref);
}

static void
apply_tool_timeout (McpOperation *operation)
{
  const McpClientSettings *settings =
      mcp_connection_get_settings (mcp_operation_get_connection (operation));
  McpCall *call = mcp_operation_get_call (operation);
  const double *timeout =
      g_hash_table_lookup (settings->tool_timeouts, mcp_operation_get_name (operation));

  if (timeout != NULL && (call == NULL || mcp_call_get_settings (call)->timeout <= 0))
    mcp_operation_set_timeout (operation, *timeout);
}

static void
begin_following (McpOperation *operation)
{
  if (mcp_connection_is_stateless (mcp_operation_get_connection (operation)))
    mcp_operation_follow_task (operation, mcp_operation_get_name (operation), NULL);
  else
    mcp_operation_fail_new (operation, MCP_CLIENT_ERROR_UNSUPPORTED,
                            "The server's protocol revision has no tasks extension");
}

static McpClientSubscriptions *
get_subscriptions (McpClient *self)
{
  return mcp_dispatcher_get_subscriptions (mcp_client_get_dispatcher (self));
}

static const McpOperationKind calling = { .on_result = on_result,
                                          .recover = mcp_listing_learn_headers };
static const McpOperationKind following = { .begin = begin_following, .on_result = on_result };
static const McpOperationKind fetching = { .on_result = on_result };

/**
 * mcp_client_call_tool_async:
 * @self: a client
 * @name: the name of the tool
 * @arguments: (nullable): an object
 * @call: (nullable): the settings and signals of this call
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async): called with the outcome
 * @user_data: data for @callback
 *
 * Calls a tool.
 *
 * Rounds of questions and a task that the server makes of the call are part of it. A timeout or a
 * cancellation is passed on to the server, and leaves the client usable. A tool that fails gives a
 * result, for which [method@Result.get_is_error] is true.
 */
void
mcp_client_call_tool_async (McpClient *self,
                            const char *name,
                            JsonNode *arguments,
                            McpCall *call,
                            GCancellable *cancellable,
                            GAsyncReadyCallback callback,
                            gpointer user_data)
{
  McpOperation *operation;

  g_return_if_fail (MCP_IS_CLIENT (self));
  g_return_if_fail (name != NULL);
  g_return_if_fail (arguments == NULL || JSON_NODE_HOLDS_OBJECT (arguments));
  g_return_if_fail (call == NULL || MCP_IS_CALL (call));

  operation = mcp_client_new_operation (self, "tools/call", &calling, call, cancellable, callback,
                                        user_data, mcp_client_call_tool_async);
  mcp_operation_set_name (operation, "name", name);
  if (arguments != NULL)
    mcp_operation_add_node (operation, "arguments", arguments);
  else
    mcp_json_add_raw (mcp_operation_get_params (operation), "arguments", "{}");
  apply_tool_timeout (operation);
  mcp_operation_submit (operation);
}

/**
 * mcp_client_call_tool_finish:
 * @self: a client
 * @result: the result given to the callback
 * @error: return location for an error
 *
 * Finishes [method@Client.call_tool_async].
 *
 * Returns: (transfer full): the result, or %NULL on error
 */
McpResult *
mcp_client_call_tool_finish (McpClient *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), NULL);
  g_return_val_if_fail (g_async_result_is_tagged (result, mcp_client_call_tool_async), NULL);

  return g_task_propagate_pointer (G_TASK (result), error);
}

/**
 * mcp_client_call_tool:
 * @self: a client
 * @name: the name of the tool
 * @arguments: (nullable): an object
 * @call: (nullable): the settings and signals of this call
 * @cancellable: (nullable): a cancellable
 * @error: return location for an error
 *
 * The blocking form of [method@Client.call_tool_async].
 *
 * Returns: (transfer full): the result, or %NULL on error
 */
McpResult *
mcp_client_call_tool (McpClient *self,
                      const char *name,
                      JsonNode *arguments,
                      McpCall *call,
                      GCancellable *cancellable,
                      GError **error)
{
  g_auto (McpWaiter) waiter = { 0 };

  g_return_val_if_fail (MCP_IS_CLIENT (self), NULL);
  g_return_val_if_fail (name != NULL, NULL);
  g_return_val_if_fail (arguments == NULL || JSON_NODE_HOLDS_OBJECT (arguments), NULL);
  g_return_val_if_fail (call == NULL || MCP_IS_CALL (call), NULL);

  waiter = mcp_client_begin_waiting (self);
  mcp_client_call_tool_async (self, name, arguments, call, cancellable, mcp_waiter_wake, &waiter);
  return mcp_client_call_tool_finish (self, mcp_waiter_wait (&waiter), error);
}

/**
 * mcp_client_wait_task_async:
 * @self: a client
 * @task_id: what [signal@Call::task-changed] gave
 * @call: (nullable): the settings and signals of this call
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async): called with the outcome
 * @user_data: data for @callback
 *
 * Follows a task that an earlier call began, perhaps in another process, to its end.
 *
 * A timeout or a cancellation cancels the task.
 */
void
mcp_client_wait_task_async (McpClient *self,
                            const char *task_id,
                            McpCall *call,
                            GCancellable *cancellable,
                            GAsyncReadyCallback callback,
                            gpointer user_data)
{
  McpOperation *operation;

  g_return_if_fail (MCP_IS_CLIENT (self));
  g_return_if_fail (task_id != NULL);
  g_return_if_fail (call == NULL || MCP_IS_CALL (call));

  operation = mcp_client_new_operation (self, "tasks/get", &following, call, cancellable, callback,
                                        user_data, mcp_client_wait_task_async);
  mcp_operation_set_name (operation, "taskId", task_id);
  mcp_operation_submit (operation);
}

/**
 * mcp_client_wait_task_finish:
 * @self: a client
 * @result: the result given to the callback
 * @error: return location for an error
 *
 * Finishes [method@Client.wait_task_async].
 *
 * Returns: (transfer full): the result, or %NULL on error
 */
McpResult *
mcp_client_wait_task_finish (McpClient *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), NULL);
  g_return_val_if_fail (g_async_result_is_tagged (result, mcp_client_wait_task_async), NULL);

  return g_task_propagate_pointer (G_TASK (result), error);
}

/**
 * mcp_client_wait_task:
 * @self: a client
 * @task_id: what [signal@Call::task-changed] gave
 * @call: (nullable): the settings and signals of this call
 * @cancellable: (nullable): a cancellable
 * @error: return location for an error
 *
 * The blocking form of [method@Client.wait_task_async].
 *
 * Returns: (transfer full): the result, or %NULL on error
 */
McpResult *
mcp_client_wait_task (McpClient *self,
                      const char *task_id,
                      McpCall *call,
                      GCancellable *cancellable,
                      GError **error)
{
  g_auto (McpWaiter) waiter = { 0 };

  g_return_val_if_fail (MCP_IS_CLIENT (self), NULL);
  g_return_val_if_fail (task_id != NULL, NULL);
  g_return_val_if_fail (call == NULL || MCP_IS_CALL (call), NULL);

  waiter = mcp_client_begin_waiting (self);
  mcp_client_wait_task_async (self, task_id, call, cancellable, mcp_waiter_wake, &waiter);
  return mcp_client_wait_task_finish (self, mcp_waiter_wait (&waiter), error);
}

/**
 * mcp_client_read_resource_async:
 * @self: a client
 * @uri: the URI of the resource
 * @call: (nullable): the settings and signals of this call
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async): called with the outcome
 * @user_data: data for @callback
 *
 * Reads a resource.
 */
void
mcp_client_read_resource_async (McpClient *self,
                                const char *uri,
                                McpCall *call,
                                GCancellable *cancellable,
                                GAsyncReadyCallback callback,
                                gpointer user_data)
{
  McpOperation *operation;

  g_return_if_fail (MCP_IS_CLIENT (self));
  g_return_if_fail (uri != NULL);
  g_return_if_fail (call == NULL || MCP_IS_CALL (call));

  operation = mcp_client_new_operation (self, "resources/read", &fetching, call, cancellable,
                                        callback, user_data, mcp_client_read_resource_async);
  mcp_operation_set_name (operation, "uri", uri);
  mcp_operation_submit (operation);
}

/**
 * mcp_client_read_resource_finish:
 * @self: a client
 * @result: the result given to the callback
 * @error: return location for an error
 *
 * Finishes [method@Client.read_resource_async].
 *
 * Returns: (transfer full): the result, or %NULL on error
 */
McpResult *
mcp_client_read_resource_finish (McpClient *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), NULL);
  g_return_val_if_fail (g_async_result_is_tagged (result, mcp_client_read_resource_async), NULL);

  return g_task_propagate_pointer (G_TASK (result), error);
}

/**
 * mcp_client_read_resource:
 * @self: a client
 * @uri: the URI of the resource
 * @call: (nullable): the settings and signals of this call
 * @cancellable: (nullable): a cancellable
 * @error: return location for an error
 *
 * The blocking form of [method@Client.read_resource_async].
 *
 * Returns: (transfer full): the result, or %NULL on error
 */
McpResult *
mcp_client_read_resource (McpClient *self,
                          const char *uri,
                          McpCall *call,
                          GCancellable *cancellable,
                          GError **error)
{
  g_auto (McpWaiter) waiter = { 0 };

  g_return_val_if_fail (MCP_IS_CLIENT (self), NULL);
  g_return_val_if_fail (uri != NULL, NULL);
  g_return_val_if_fail (call == NULL || MCP_IS_CALL (call), NULL);

  waiter = mcp_client_begin_waiting (self);
  mcp_client_read_resource_async (self, uri, call, cancellable, mcp_waiter_wake, &waiter);
  return mcp_client_read_resource_finish (self, mcp_waiter_wait (&waiter), error);
}

/**
 * mcp_client_get_prompt_async:
 * @self: a client
 * @name: the name of the prompt
 * @arguments: (nullable): an object of strings
 * @call: (nullable): the settings and signals of this call
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async): called with the outcome
 * @user_data: data for @callback
 *
 * Gets the messages of a prompt.
 */
void
mcp_client_get_prompt_async (McpClient *self,
                             const char *name,
                             JsonNode *arguments,
                             McpCall *call,
                             GCancellable *cancellable,
                             GAsyncReadyCallback callback,
                             gpointer user_data)
{
  McpOperation *operation;

  g_return_if_fail (MCP_IS_CLIENT (self));
  g_return_if_fail (name != NULL);
  g_return_if_fail (arguments == NULL || JSON_NODE_HOLDS_OBJECT (arguments));
  g_return_if_fail (call == NULL || MCP_IS_CALL (call));

  operation = mcp_client_new_operation (self, "prompts/get", &fetching, call, cancellable, callback,
                                        user_data, mcp_client_get_prompt_async);
  mcp_operation_set_name (operation, "name", name);
  mcp_operation_add_node (operation, "arguments", arguments);
  mcp_operation_submit (operation);
}

/**
 * mcp_client_get_prompt_finish:
 * @self: a client
 * @result: the result given to the callback
 * @error: return location for an error
 *
 * Finishes [method@Client.get_prompt_async].
 *
 * Returns: (transfer full): the result, or %NULL on error
 */
McpResult *
mcp_client_get_prompt_finish (McpClient *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), NULL);
  g_return_val_if_fail (g_async_result_is_tagged (result, mcp_client_get_prompt_async), NULL);

  return g_task_propagate_pointer (G_TASK (result), error);
}

/**
 * mcp_client_get_prompt:
 * @self: a client
 * @name: the name of the prompt
 * @arguments: (nullable): an object of strings
 * @call: (nullable): the settings and signals of this call
 * @cancellable: (nullable): a cancellable
 * @error: return location for an error
 *
 * The blocking form of [method@Client.get_prompt_async].
 *
 * Returns: (transfer full): the result, or %NULL on error
 */
McpResult *
mcp_client_get_prompt (McpClient *self,
                       const char *name,
                       JsonNode *arguments,
                       McpCall *call,
                       GCancellable *cancellable,
                       GError **error)
{
  g_auto (McpWaiter) waiter = { 0 };

  g_return_val_if_fail (MCP_IS_CLIENT (self), NULL);
  g_return_val_if_fail (name != NULL, NULL);
  g_return_val_if_fail (arguments == NULL || JSON_NODE_HOLDS_OBJECT (arguments), NULL);
  g_return_val_if_fail (call == NULL || MCP_IS_CALL (call), NULL);

  waiter = mcp_client_begin_waiting (self);
  mcp_client_get_prompt_async (self, name, arguments, call, cancellable, mcp_waiter_wake, &waiter);
  return mcp_client_get_prompt_finish (self, mcp_waiter_wait (&waiter), error);
}

/**
 * mcp_client_subscribe_async:
 * @self: a client
 * @uri: the URI of the resource
 * @call: (nullable): the settings and signals of this call
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async): called with the outcome
 * @user_data: data for @callback
 *
 * Asks for [signal@Client::resource-updated] whenever a resource changes.
 *
 * The client renews the subscription if the server ends it or forgets the session.
 */
void
mcp_client_subscribe_async (McpClient *self,
                            const char *uri,
                            McpCall *call,
                            GCancellable *cancellable,
                            GAsyncReadyCallback callback,
                            gpointer user_data)
{
  McpOperation *operation;

  g_return_if_fail (MCP_IS_CLIENT (self));
  g_return_if_fail (uri != NULL);
  g_return_if_fail (call == NULL || MCP_IS_CALL (call));

  operation =
      mcp_client_new_operation (self, "resources/subscribe", &mcp_client_subscribing, call,
                                cancellable, callback, user_data, mcp_client_subscribe_async);
  mcp_operation_set_name (operation, "uri", uri);
  mcp_operation_set_data (operation, get_subscriptions (self), NULL);
  mcp_operation_submit (operation);
}

/**
 * mcp_client_subscribe_finish:
 * @self: a client
 * @result: the result given to the callback
 * @error: return location for an error
 *
 * Finishes [method@Client.subscribe_async].
 *
 * Returns: whether the server agreed
 */
gboolean
mcp_client_subscribe_finish (McpClient *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), FALSE);
  g_return_val_if_fail (g_async_result_is_tagged (result, mcp_client_subscribe_async), FALSE);

  return g_task_propagate_boolean (G_TASK (result), error);
}

/**
 * mcp_client_subscribe:
 * @self: a client
 * @uri: the URI of the resource
 * @call: (nullable): the settings and signals of this call
 * @cancellable: (nullable): a cancellable
 * @error: return location for an error
 *
 * The blocking form of [method@Client.subscribe_async].
 *
 * Returns: whether the server agreed
 */
gboolean
mcp_client_subscribe (McpClient *self,
                      const char *uri,
                      McpCall *call,
                      GCancellable *cancellable,
                      GError **error)
{
  g_auto (McpWaiter) waiter = { 0 };

  g_return_val_if_fail (MCP_IS_CLIENT (self), FALSE);
  g_return_val_if_fail (uri != NULL, FALSE);
  g_return_val_if_fail (call == NULL || MCP_IS_CALL (call), FALSE);

  waiter = mcp_client_begin_waiting (self);
  mcp_client_subscribe_async (self, uri, call, cancellable, mcp_waiter_wake, &waiter);
  return mcp_client_subscribe_finish (self, mcp_waiter_wait (&waiter), error);
}

/**
 * mcp_client_unsubscribe:
 * @self: a client
 * @uri: the URI of a resource
 *
 * Ends the subscription to a resource, however often it was made.
 */
void
mcp_client_unsubscribe (McpClient *self, const char *uri)
{
  McpOperation *operation;

  g_return_if_fail (MCP_IS_CLIENT (self));
  g_return_if_fail (uri != NULL);

  operation = mcp_operation_new (mcp_client_get_connection (self), "resources/unsubscribe",
                                 &mcp_client_unsubscribing, get_subscriptions (self));
  mcp_operation_set_name (operation, "uri", uri);
  mcp_operation_submit (operation);
}
