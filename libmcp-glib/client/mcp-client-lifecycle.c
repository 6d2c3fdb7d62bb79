/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Opening, pinging and closing. */

#include "config.h"

#include "client/mcp-client-private.h"

static void
begin_closing (gpointer task)
{
  mcp_dispatcher_close (mcp_client_get_dispatcher (g_task_get_source_object (task)), task);
}

static void
send_ping (McpOperation *operation)
{
  const char *method = mcp_connection_is_stateless (mcp_operation_get_connection (operation))
                           ? "server/discover"
                           : "ping";

  mcp_operation_send_other (operation, method, NULL, NULL, mcp_operation_accept, NULL);
}

static const McpOperationKind opening = { .begin = mcp_operation_finish };
static const McpOperationKind pinging = { .begin = send_ping };

/**
 * mcp_client_open_async:
 * @self: a client
 * @call: (nullable): the settings and signals of this call
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async): called with the outcome
 * @user_data: data for @callback
 *
 * Starts or reaches the server, and agrees on a protocol revision.
 *
 * Any call does this by itself. Opening an open client does nothing.
 */
void
mcp_client_open_async (McpClient *self,
                       McpCall *call,
                       GCancellable *cancellable,
                       GAsyncReadyCallback callback,
                       gpointer user_data)
{
  g_return_if_fail (MCP_IS_CLIENT (self));
  g_return_if_fail (call == NULL || MCP_IS_CALL (call));

  mcp_operation_submit (mcp_client_new_operation (self, "open", &opening, call, cancellable,
                                                  callback, user_data, mcp_client_open_async));
}

/**
 * mcp_client_open_finish:
 * @self: a client
 * @result: the result given to the callback
 * @error: return location for an error
 *
 * Finishes [method@Client.open_async].
 *
 * Returns: whether the client is open
 */
gboolean
mcp_client_open_finish (McpClient *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), FALSE);
  g_return_val_if_fail (g_async_result_is_tagged (result, mcp_client_open_async), FALSE);

  return g_task_propagate_boolean (G_TASK (result), error);
}

/**
 * mcp_client_open:
 * @self: a client
 * @call: (nullable): the settings and signals of this call
 * @cancellable: (nullable): a cancellable
 * @error: return location for an error
 *
 * The blocking form of [method@Client.open_async].
 *
 * Returns: whether the client is open
 */
gboolean
mcp_client_open (McpClient *self, McpCall *call, GCancellable *cancellable, GError **error)
{
  g_auto (McpWaiter) waiter = { 0 };

  g_return_val_if_fail (MCP_IS_CLIENT (self), FALSE);
  g_return_val_if_fail (call == NULL || MCP_IS_CALL (call), FALSE);

  waiter = mcp_client_begin_waiting (self);
  mcp_client_open_async (self, call, cancellable, mcp_waiter_wake, &waiter);
  return mcp_client_open_finish (self, mcp_waiter_wait (&waiter), error);
}

/**
 * mcp_client_ping_async:
 * @self: a client
 * @call: (nullable): the settings and signals of this call
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async): called with the outcome
 * @user_data: data for @callback
 *
 * Checks that the server answers, with `ping` or `server/discover`.
 */
void
mcp_client_ping_async (McpClient *self,
                       McpCall *call,
                       GCancellable *cancellable,
                       GAsyncReadyCallback callback,
                       gpointer user_data)
{
  g_return_if_fail (MCP_IS_CLIENT (self));
  g_return_if_fail (call == NULL || MCP_IS_CALL (call));

  mcp_operation_submit (mcp_client_new_operation (self, "ping", &pinging, call, cancellable,
                                                  callback, user_data, mcp_client_ping_async));
}

/**
 * mcp_client_ping_finish:
 * @self: a client
 * @result: the result given to the callback
 * @error: return location for an error
 *
 * Finishes [method@Client.ping_async].
 *
 * Returns: whether it answered
 */
gboolean
mcp_client_ping_finish (McpClient *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), FALSE);
  g_return_val_if_fail (g_async_result_is_tagged (result, mcp_client_ping_async), FALSE);

  return g_task_propagate_boolean (G_TASK (result), error);
}

/**
 * mcp_client_ping:
 * @self: a client
 * @call: (nullable): the settings and signals of this call
 * @cancellable: (nullable): a cancellable
 * @error: return location for an error
 *
 * The blocking form of [method@Client.ping_async].
 *
 * Returns: whether it answered
 */
gboolean
mcp_client_ping (McpClient *self, McpCall *call, GCancellable *cancellable, GError **error)
{
  g_auto (McpWaiter) waiter = { 0 };

  g_return_val_if_fail (MCP_IS_CLIENT (self), FALSE);
  g_return_val_if_fail (call == NULL || MCP_IS_CALL (call), FALSE);

  waiter = mcp_client_begin_waiting (self);
  mcp_client_ping_async (self, call, cancellable, mcp_waiter_wake, &waiter);
  return mcp_client_ping_finish (self, mcp_waiter_wait (&waiter), error);
}

/**
 * mcp_client_close_async:
 * @self: a client
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async): called with the outcome
 * @user_data: data for @callback
 *
 * Closes the client, and waits until nothing of it is left.
 *
 * Calls that still run are cancelled and fail with %MCP_CLIENT_ERROR_CLOSED; tasks stay with the
 * server. A child gets the end of its input, after two seconds `SIGTERM`, and after two more
 * `SIGKILL`. Closing never fails, not even when the server is dead. Cancelling hastens it, as
 * [method@Client.abort] does.
 */
void
mcp_client_close_async (McpClient *self,
                        GCancellable *cancellable,
                        GAsyncReadyCallback callback,
                        gpointer user_data)
{
  GTask *task;

  g_return_if_fail (MCP_IS_CLIENT (self));

  task = mcp_call_task_new (self, cancellable, callback, user_data, mcp_client_close_async);
  if (cancellable != NULL)
    g_signal_connect_object (cancellable, "cancelled", G_CALLBACK (mcp_client_abort), self,
                             G_CONNECT_SWAPPED);
  if (g_cancellable_is_cancelled (cancellable))
    mcp_client_abort (self);
  mcp_context_queue_post (mcp_connection_get_queue (mcp_client_get_connection (self)),
                          begin_closing, task, g_object_unref);
}

/**
 * mcp_client_close_finish:
 * @self: a client
 * @result: the result given to the callback
 * @error: return location for an error
 *
 * Finishes [method@Client.close_async].
 *
 * Returns: %TRUE
 */
gboolean
mcp_client_close_finish (McpClient *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), FALSE);
  g_return_val_if_fail (g_async_result_is_tagged (result, mcp_client_close_async), FALSE);

  return g_task_propagate_boolean (G_TASK (result), error);
}

/**
 * mcp_client_close:
 * @self: a client
 * @cancellable: (nullable): a cancellable
 * @error: return location for an error
 *
 * The blocking form of [method@Client.close_async].
 *
 * Returns: %TRUE
 */
gboolean
mcp_client_close (McpClient *self, GCancellable *cancellable, GError **error)
{
  g_auto (McpWaiter) waiter = { 0 };

  g_return_val_if_fail (MCP_IS_CLIENT (self), FALSE);

  waiter = mcp_client_begin_waiting (self);
  mcp_client_close_async (self, cancellable, mcp_waiter_wake, &waiter);
  return mcp_client_close_finish (self, mcp_waiter_wait (&waiter), error);
}

/**
 * mcp_client_abort:
 * @self: a client
 *
 * Begins to close the client with no regard for the server, as for one that has stopped
 * responding: a child gets `SIGTERM` at once. [method@Client.close] can still wait for the end.
 */
void
mcp_client_abort (McpClient *self)
{
  g_return_if_fail (MCP_IS_CLIENT (self));

  mcp_context_queue_post (mcp_connection_get_queue (mcp_client_get_connection (self)),
                          (McpContextQueueFunc) mcp_dispatcher_abort,
                          mcp_client_get_dispatcher (self), NULL);
}
