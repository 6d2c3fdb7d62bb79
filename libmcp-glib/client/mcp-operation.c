/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "client/mcp-client-private.h"

McpOperation *
mcp_operation_new (McpClient *client, const char *method, McpResultFunc on_result)
{
  McpOperation *self = g_atomic_rc_box_new0 (McpOperation);

  self->client = client;
  self->link.data = self;
  self->method = g_strdup (method);
  self->params = g_string_new (NULL);
  self->meta = g_string_new (NULL);
  self->on_result = on_result;
  self->log_level = MCP_LOG_LEVEL_NONE;
  self->clock.start = g_get_monotonic_time ();
  self->clock.timeout = client->timeout;
  self->clock.timeout_is_default = !client->timeout_is_set;
  return self;
}

McpOperation *
mcp_operation_new_for_task (McpClient *client,
                            const char *method,
                            McpResultFunc on_result,
                            McpCall *call,
                            GTask *task)
{
  McpOperation *self = mcp_operation_new (client, method, on_result);

  self->task = task;
  self->allow_task = call == NULL || call->allow_task;
  self->log_level = client->log_level;
  self->clock.stall_timeout = client->stall_timeout;

  if (call != NULL)
    {
      self->call = g_object_ref (call);
      if (call->timeout > 0)
        mcp_operation_set_timeout (self, call->timeout);
      if (call->stall_timeout > 0)
        self->clock.stall_timeout = call->stall_timeout;
      if (call->log_level != MCP_LOG_LEVEL_NONE)
        self->log_level = call->log_level;
      if (call->capabilities != NULL)
        self->capabilities = json_node_ref (call->capabilities);
      mcp_operation_add_meta (self, call->meta);
    }

  self->wants_progress =
      self->clock.stall_timeout > 0 || mcp_call_has_handler (call, MCP_CALL_SIGNAL_PROGRESS);
  return self;
}

McpOperation *
mcp_operation_ref (McpOperation *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
mcp_operation_clear (gpointer data)
{
  McpOperation *self = data;

  if (self->data_destroy != NULL)
    self->data_destroy (self->data);
  if (self->value != NULL && self->value_destroy != NULL)
    self->value_destroy (self->value);

  g_free (self->method);
  g_free (self->name);
  g_string_free (self->params, TRUE);
  g_string_free (self->meta, TRUE);
  g_free (self->request.name);
  g_free (self->request.params);
  g_clear_pointer (&self->capabilities, json_node_unref);
  g_clear_pointer (&self->error_data, json_node_unref);
  g_clear_error (&self->error);
  g_clear_object (&self->call);
  g_clear_object (&self->task);
}

void
mcp_operation_unref (McpOperation *self)
{
  g_atomic_rc_box_release_full (self, mcp_operation_clear);
}

void
mcp_operation_set_name (McpOperation *self, const char *key, const char *name)
{
  self->name = g_strdup (name);
  mcp_members_add_string (self->params, key, name);
}

void
mcp_operation_add_node (McpOperation *self, const char *key, JsonNode *value)
{
  if (value != NULL && !JSON_NODE_HOLDS_NULL (value))
    mcp_members_add_node (self->params, key, value);
}

void
mcp_operation_add_meta (McpOperation *self, JsonNode *meta)
{
  static const char *const ours[] = {
    "progressToken",      MCP_META_PROTOCOL_VERSION, MCP_META_CLIENT_CAPABILITIES,
    MCP_META_CLIENT_INFO, MCP_META_LOG_LEVEL,        NULL,
  };
  JsonObjectIter iter;
  const char *key;
  JsonNode *value;

  if (meta == NULL || !JSON_NODE_HOLDS_OBJECT (meta))
    return;

  json_object_iter_init_ordered (&iter, json_node_get_object (meta));
  while (json_object_iter_next_ordered (&iter, &key, &value))
    if (!g_strv_contains (ours, key))
      mcp_members_add_node (self->meta, key, value);
}

/* Starting */

static void
begin (McpOperation *self)
{
  if (self->begin != NULL)
    self->begin (self);
  else
    mcp_operation_send (self, NULL);
}

static void
on_level_set (McpOperation *self, McpJsonDocument *document, const McpJson *result)
{
  self->client->session_log_level = MIN (self->client->session_log_level, self->log_level);
  begin (self);
}

static gboolean
on_level_refused (McpOperation *self, const GError *error, const McpJson *data)
{
  if (error->domain != MCP_PROTOCOL_ERROR)
    return FALSE;

  on_level_set (self, NULL, NULL);
  return TRUE;
}

/* In the handshake era the level is the session's, so it only ever gets more verbose. */
static gboolean
send_log_level (McpOperation *self)
{
  McpClient *client = self->client;
  g_autoptr (GString) params = NULL;

  if (mcp_client_is_stateless (client) || self->log_level >= client->session_log_level ||
      !mcp_client_server_has (client, "logging", NULL))
    return FALSE;

  params = g_string_new (NULL);
  mcp_members_add_string (params, "level", mcp_log_level_to_string (self->log_level));
  mcp_operation_send_other (self, "logging/setLevel", NULL, params->str, on_level_set,
                            on_level_refused);
  return TRUE;
}

void
mcp_operation_resume (McpOperation *self)
{
  self->state = MCP_OPERATION_RUNNING;

  if (self->request.method != NULL)
    mcp_operation_resend (self);
  else if (!send_log_level (self))
    begin (self);
}

static void
cancel (gpointer data)
{
  g_autoptr (GError) error =
      g_error_new_literal (G_IO_ERROR, G_IO_ERROR_CANCELLED, "The call was cancelled");

  mcp_operation_fail (data, error, NULL);
}

/* Runs on the thread that cancels. */
static void
post_cancellation (GCancellable *cancellable, McpOperation *self)
{
  mcp_courier_post (self->client->courier, cancel, mcp_operation_ref (self),
                    (GDestroyNotify) mcp_operation_unref);
}

void
mcp_operation_start (McpOperation *operation)
{
  g_autoptr (McpOperation) self = operation;
  McpClient *client = self->client;
  GCancellable *cancellable = self->task != NULL ? g_task_get_cancellable (self->task) : NULL;

  self->state = MCP_OPERATION_WAITING;
  g_queue_push_tail_link (&client->operations, &mcp_operation_ref (self)->link);

  if (client->close_error != NULL)
    {
      mcp_operation_fail (self, client->close_error, NULL);
      return;
    }
  if (g_cancellable_is_cancelled (cancellable))
    {
      cancel (self);
      return;
    }

  if (cancellable != NULL)
    self->cancelled_id =
        g_cancellable_connect (cancellable, G_CALLBACK (post_cancellation), self, NULL);
  mcp_operation_start_clock (self);

  if (client->state == MCP_CLIENT_OPEN || self->runs_early)
    mcp_operation_resume (self);
  else if (client->state == MCP_CLIENT_IDLE)
    mcp_client_begin_opening (client);
}

static void
start_submitted (gpointer data)
{
  mcp_operation_start (mcp_operation_ref (data));
}

void
mcp_operation_submit (McpOperation *self)
{
  mcp_courier_post (self->client->courier, start_submitted, self,
                    (GDestroyNotify) mcp_operation_unref);
}

static void
on_delay_over (gpointer user_data)
{
  g_autoptr (McpOperation) self = mcp_operation_ref (user_data);

  self->next (self);
}

void
mcp_operation_delay (McpOperation *self, double seconds, McpOperationFunc next)
{
  self->next = next;
  mcp_timer_start (&self->delay, self->client->timers,
                   g_get_monotonic_time () + mcp_seconds_to_span (seconds), on_delay_over, self);
}

/* Ending */

static void
deliver (gpointer data)
{
  McpOperation *self = data;
  g_autoptr (GTask) task = g_steal_pointer (&self->task);

  if (self->call != NULL)
    mcp_call_set_outcome (self->call, mcp_operation_get_elapsed (self), self->clock.exceeded,
                          self->error_data);

  if (self->error != NULL)
    g_task_return_error (task, g_error_copy (self->error));
  else if (self->value != NULL)
    g_task_return_pointer (task, g_steal_pointer (&self->value), self->value_destroy);
  else
    g_task_return_boolean (task, TRUE);
}

static void
end (McpOperation *operation)
{
  g_autoptr (McpOperation) self = operation; /* the reference of the client's list */
  McpClient *client = self->client;
  gboolean was_waiting = self->state == MCP_OPERATION_WAITING;

  self->state = MCP_OPERATION_ENDED;
  g_queue_unlink (&client->operations, &self->link);
  mcp_operation_hold (self);
  mcp_timer_stop (&self->delay);
  if (self->cancelled_id != 0)
    g_cancellable_disconnect (g_task_get_cancellable (self->task), self->cancelled_id);

  mcp_operation_drop_request (self,
                              self->error != NULL ? self->error->message : "No longer needed");
  mcp_operation_end_round (self);
  mcp_operation_leave_task (self);
  if (self->error != NULL)
    mcp_client_withdraw_requests (client, FALSE);

  if (self->task != NULL)
    mcp_courier_post (client->courier, deliver, mcp_operation_ref (self),
                      (GDestroyNotify) mcp_operation_unref);
  if (self->ended != NULL)
    self->ended (self, self->error);
  if (was_waiting)
    mcp_client_reconsider_opening (client);
}

void
mcp_operation_succeed (McpOperation *self, gpointer value, GDestroyNotify destroy)
{
  if (self->state == MCP_OPERATION_ENDED)
    {
      if (value != NULL)
        destroy (value);
      return;
    }

  self->value = value;
  self->value_destroy = destroy;
  end (self);
}

void
mcp_operation_fail (McpOperation *self, const GError *error, const McpJson *data)
{
  if (self->state == MCP_OPERATION_ENDED)
    return;

  self->error = g_error_copy (error);
  self->error_data = data != NULL ? mcp_json_to_node (data) : NULL;
  end (self);
}

void
mcp_operation_fail_new (McpOperation *self, McpClientError code, const char *format, ...)
{
  g_autoptr (GError) error = NULL;
  va_list args;

  va_start (args, format);
  error = g_error_new_valist (MCP_CLIENT_ERROR, code, format, args);
  va_end (args);

  mcp_operation_fail (self, error, NULL);
}

void
mcp_operation_dismiss (McpOperation **location)
{
  g_autoptr (McpOperation) self = g_steal_pointer (location);

  if (self == NULL)
    return;

  self->ended = NULL;
  mcp_operation_succeed (self, NULL, NULL);
}

void
mcp_operation_accept (McpOperation *self, McpJsonDocument *document, const McpJson *result)
{
  mcp_operation_succeed (self, NULL, NULL);
}
