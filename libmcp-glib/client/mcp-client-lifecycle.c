/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Opening, pinging and closing. */

#include "config.h"

#include "client/mcp-client-private.h"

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
  MCP_JSON_APPEND (out, "{");
  mcp_members_add_string (out, "name", self->name != NULL ? self->name : "");
  mcp_members_add_string (out, "version", self->version != NULL ? self->version : "");
  mcp_members_close (out);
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

void
mcp_client_await_opening (McpOperation *operation)
{
  mcp_operation_succeed (operation, NULL, NULL);
}

static void
return_closed (gpointer task)
{
  g_task_return_boolean (task, TRUE);
}

void
mcp_client_on_closed (gpointer client)
{
  McpClient *self = client;

  self->state = MCP_CLIENT_CLOSED;
  while (self->close_tasks->len > 0)
    mcp_courier_post (self->courier, return_closed, g_ptr_array_steal_index (self->close_tasks, 0),
                      g_object_unref);
}

void
mcp_client_shut_down (McpClient *self, const GError *error, gboolean now)
{
  g_autoptr (GPtrArray) operations = NULL;

  if (self->state == MCP_CLIENT_CLOSED || (self->state == MCP_CLIENT_CLOSING && !now))
    return;

  if (self->state != MCP_CLIENT_CLOSING)
    {
      self->state = MCP_CLIENT_CLOSING;
      self->close_error = error != NULL
                              ? g_error_copy (error)
                              : g_error_new_literal (MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_CLOSED,
                                                     "The client is closed");

      mcp_client_stop_opening (self);
      mcp_client_withdraw_requests (self, TRUE);
      operations = mcp_client_dup_operations (self);
      for (guint i = 0; i < operations->len; i++)
        mcp_operation_fail (operations->pdata[i], self->close_error, NULL);
      mcp_client_drop_subscriptions (self);

      mcp_client_emit (self, MCP_CLIENT_SIGNAL_CLOSED, error);
    }

  MCP_CLIENT_TRANSPORT_GET_CLASS (self->transport)->close (self->transport, now);
}

static void
abort_now (gpointer client)
{
  mcp_client_shut_down (client, NULL, TRUE);
}

static void
begin_closing (gpointer task)
{
  McpClient *self = g_task_get_source_object (task);

  g_ptr_array_add (self->close_tasks, g_object_ref (task));
  mcp_client_shut_down (self, NULL, FALSE);
  if (self->state == MCP_CLIENT_CLOSED)
    mcp_client_on_closed (self);
}

static void
send_ping (McpOperation *operation)
{
  const char *method = mcp_client_is_stateless (operation->client) ? "server/discover" : "ping";

  mcp_operation_send_other (operation, method, NULL, NULL, mcp_operation_accept, NULL);
}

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
  McpOperation *operation;
  GTask *task;

  g_return_if_fail (MCP_IS_CLIENT (self));
  g_return_if_fail (call == NULL || MCP_IS_CALL (call));

  task = mcp_client_new_task (self, cancellable, callback, user_data, mcp_client_open_async);
  operation = mcp_operation_new_for_task (self, "open", NULL, call, task);
  operation->begin = mcp_client_await_opening;
  mcp_operation_submit (operation);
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

  waiter = mcp_waiter_begin (self->courier);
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
  McpOperation *operation;
  GTask *task;

  g_return_if_fail (MCP_IS_CLIENT (self));
  g_return_if_fail (call == NULL || MCP_IS_CALL (call));

  task = mcp_client_new_task (self, cancellable, callback, user_data, mcp_client_ping_async);
  operation = mcp_operation_new_for_task (self, "ping", NULL, call, task);
  operation->begin = send_ping;
  mcp_operation_submit (operation);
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

  waiter = mcp_waiter_begin (self->courier);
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

  task = mcp_client_new_task (self, cancellable, callback, user_data, mcp_client_close_async);
  if (cancellable != NULL)
    g_signal_connect_object (cancellable, "cancelled", G_CALLBACK (mcp_client_abort), self,
                             G_CONNECT_SWAPPED);
  if (g_cancellable_is_cancelled (cancellable))
    mcp_client_abort (self);
  mcp_courier_post (self->courier, begin_closing, task, g_object_unref);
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

  waiter = mcp_waiter_begin (self->courier);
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

  mcp_courier_post (self->courier, abort_now, self, NULL);
}
