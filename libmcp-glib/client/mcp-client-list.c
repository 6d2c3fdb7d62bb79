/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The calls that list and complete. */

#include "config.h"

#include "client/mcp-client-private.h"

#include "client/mcp-listing-private.h"

static void
begin_listing (McpOperation *operation)
{
  McpClient *self =
      MCP_CLIENT (mcp_connection_get_emitter (mcp_operation_get_connection (operation)));

  mcp_client_subscriptions_watch (
      mcp_dispatcher_get_subscriptions (mcp_client_get_dispatcher (self)));
  mcp_listing_begin (operation);
}

static const McpOperationKind listing = { .begin = begin_listing };

static void
write_completion (GString *params,
                  McpListKind kind,
                  const char *name,
                  const char *argument,
                  const char *value,
                  JsonNode *other_arguments)
{
  mcp_json_begin_object (params, "ref");
  mcp_json_add_string (params, "type",
                       kind == MCP_LIST_KIND_PROMPTS ? "ref/prompt" : "ref/resource");
  mcp_json_add_string (params, kind == MCP_LIST_KIND_PROMPTS ? "name" : "uri", name);
  mcp_json_end_object (params);

  mcp_json_begin_object (params, "argument");
  mcp_json_add_string (params, "name", argument);
  mcp_json_add_string (params, "value", value);
  mcp_json_end_object (params);

  if (other_arguments != NULL)
    {
      mcp_json_begin_object (params, "context");
      mcp_json_add_node (params, "arguments", other_arguments);
      mcp_json_end_object (params);
    }
}

static void
on_completion (McpOperation *operation, McpJsonDocument *document, const McpJson *result)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  MCP_JSON_FOREACH (value, mcp_json_get (mcp_json_get (result, "completion"), "values"))
    if (mcp_json_as_string (value) != NULL)
      g_strv_builder_add (builder, value->string);

  mcp_operation_succeed (operation, g_strv_builder_end (builder), (GDestroyNotify) g_strfreev);
}

static const McpOperationKind completing = { .on_result = on_completion };

/**
 * mcp_client_list_async:
 * @self: a client
 * @kind: which list
 * @call: (nullable): the settings and signals of this call
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async): called with the outcome
 * @user_data: data for @callback
 *
 * Lists the tools, resources, templates or prompts of the server, across all pages.
 *
 * A malformed entry is logged and left out. A kind that the server does not offer gives an empty
 * list.
 */
void
mcp_client_list_async (McpClient *self,
                       McpListKind kind,
                       McpCall *call,
                       GCancellable *cancellable,
                       GAsyncReadyCallback callback,
                       gpointer user_data)
{
  McpOperation *operation;

  g_return_if_fail (MCP_IS_CLIENT (self));
  g_return_if_fail (kind <= MCP_LIST_KIND_PROMPTS);
  g_return_if_fail (call == NULL || MCP_IS_CALL (call));

  operation = mcp_client_new_operation (self, mcp_list_kind_get_method (kind), &listing, call,
                                        cancellable, callback, user_data, mcp_client_list_async);
  mcp_listing_attach (operation, kind);
  mcp_operation_submit (operation);
}

/**
 * mcp_client_list_finish:
 * @self: a client
 * @result: the result given to the callback
 * @error: return location for an error
 *
 * Finishes [method@Client.list_async].
 *
 * Returns: (transfer container) (element-type McpFeature): the entries, or %NULL on error
 */
GPtrArray *
mcp_client_list_finish (McpClient *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), NULL);
  g_return_val_if_fail (g_async_result_is_tagged (result, mcp_client_list_async), NULL);

  return g_task_propagate_pointer (G_TASK (result), error);
}

/**
 * mcp_client_list:
 * @self: a client
 * @kind: which list
 * @call: (nullable): the settings and signals of this call
 * @cancellable: (nullable): a cancellable
 * @error: return location for an error
 *
 * The blocking form of [method@Client.list_async].
 *
 * Returns: (transfer container) (element-type McpFeature): the entries, or %NULL on error
 */
GPtrArray *
mcp_client_list (McpClient *self,
                 McpListKind kind,
                 McpCall *call,
                 GCancellable *cancellable,
                 GError **error)
{
  g_auto (McpWaiter) waiter = { 0 };

  g_return_val_if_fail (MCP_IS_CLIENT (self), NULL);
  g_return_val_if_fail (kind <= MCP_LIST_KIND_PROMPTS, NULL);
  g_return_val_if_fail (call == NULL || MCP_IS_CALL (call), NULL);

  waiter = mcp_client_begin_waiting (self);
  mcp_client_list_async (self, kind, call, cancellable, mcp_waiter_wake, &waiter);
  return mcp_client_list_finish (self, mcp_waiter_wait (&waiter), error);
}

/**
 * mcp_client_complete_async:
 * @self: a client
 * @kind: %MCP_LIST_KIND_PROMPTS or %MCP_LIST_KIND_TEMPLATES
 * @name: the name of the prompt, or the URI template
 * @argument: the name of the argument
 * @value: what has been typed so far
 * @other_arguments: (nullable): an object with the arguments that are already filled in
 * @call: (nullable): the settings and signals of this call
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async): called with the outcome
 * @user_data: data for @callback
 *
 * Asks for values that complete an argument of a prompt or a variable of a template.
 */
void
mcp_client_complete_async (McpClient *self,
                           McpListKind kind,
                           const char *name,
                           const char *argument,
                           const char *value,
                           JsonNode *other_arguments,
                           McpCall *call,
                           GCancellable *cancellable,
                           GAsyncReadyCallback callback,
                           gpointer user_data)
{
  McpOperation *operation;

  g_return_if_fail (MCP_IS_CLIENT (self));
  g_return_if_fail (kind != MCP_LIST_KIND_TOOLS);
  g_return_if_fail (name != NULL && argument != NULL && value != NULL);
  g_return_if_fail (call == NULL || MCP_IS_CALL (call));

  operation = mcp_client_new_operation (self, "completion/complete", &completing, call, cancellable,
                                        callback, user_data, mcp_client_complete_async);
  write_completion (mcp_operation_get_params (operation), kind, name, argument, value,
                    other_arguments);
  mcp_operation_submit (operation);
}

/**
 * mcp_client_complete_finish:
 * @self: a client
 * @result: the result given to the callback
 * @error: return location for an error
 *
 * Finishes [method@Client.complete_async].
 *
 * Returns: (transfer full) (array zero-terminated=1): the values, or %NULL on error
 */
char **
mcp_client_complete_finish (McpClient *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), NULL);
  g_return_val_if_fail (g_async_result_is_tagged (result, mcp_client_complete_async), NULL);

  return g_task_propagate_pointer (G_TASK (result), error);
}

/**
 * mcp_client_complete:
 * @self: a client
 * @kind: %MCP_LIST_KIND_PROMPTS or %MCP_LIST_KIND_TEMPLATES
 * @name: the name of the prompt, or the URI template
 * @argument: the name of the argument
 * @value: what has been typed so far
 * @other_arguments: (nullable): an object with the arguments that are already filled in
 * @call: (nullable): the settings and signals of this call
 * @cancellable: (nullable): a cancellable
 * @error: return location for an error
 *
 * The blocking form of [method@Client.complete_async].
 *
 * Returns: (transfer full) (array zero-terminated=1): the values, or %NULL on error
 */
char **
mcp_client_complete (McpClient *self,
                     McpListKind kind,
                     const char *name,
                     const char *argument,
                     const char *value,
                     JsonNode *other_arguments,
                     McpCall *call,
                     GCancellable *cancellable,
                     GError **error)
{
  g_auto (McpWaiter) waiter = { 0 };

  g_return_val_if_fail (MCP_IS_CLIENT (self), NULL);
  g_return_val_if_fail (kind != MCP_LIST_KIND_TOOLS, NULL);
  g_return_val_if_fail (name != NULL && argument != NULL && value != NULL, NULL);
  g_return_val_if_fail (call == NULL || MCP_IS_CALL (call), NULL);

  waiter = mcp_client_begin_waiting (self);
  mcp_client_complete_async (self, kind, name, argument, value, other_arguments, call, cancellable,
                             mcp_waiter_wake, &waiter);
  return mcp_client_complete_finish (self, mcp_waiter_wait (&waiter), error);
}
