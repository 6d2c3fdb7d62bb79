/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "client/mcp-client-private.h"
#include "runtime/mcp-number-private.h"

#include <math.h>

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
  g_free (self->verbatim);
  g_free (self->error_object);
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
  mcp_json_add_string (self->params, key, name);
}

void
mcp_operation_add_node (McpOperation *self, const char *key, JsonNode *value)
{
  if (value != NULL && !JSON_NODE_HOLDS_NULL (value))
    mcp_json_add_node (self->params, key, value);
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
      mcp_json_add_node (self->meta, key, value);
}

/* The clock */

static void on_time_up (gpointer user_data);

static gint64
get_deadline (const McpOperationClock *clock)
{
  if (clock->timeout <= 0)
    return G_MAXINT64;
  return clock->start + clock->held_span + mcp_seconds_to_span (clock->timeout);
}

static gint64
get_stall_deadline (const McpOperationClock *clock)
{
  if (clock->stall_timeout <= 0 || clock->last_progress == 0)
    return G_MAXINT64;
  return clock->last_progress + mcp_seconds_to_span (clock->stall_timeout);
}

static void
arm (McpOperation *self)
{
  McpOperationClock *clock = &self->clock;
  gint64 deadline = MIN (get_deadline (clock), get_stall_deadline (clock));

  if (clock->holds > 0 || deadline == G_MAXINT64 || self->state == MCP_OPERATION_NEW)
    mcp_timer_stop (&clock->timer);
  else
    mcp_timer_start (&clock->timer, self->client->timers, deadline, on_time_up, self);
}

static void
on_time_up (gpointer user_data)
{
  McpOperation *self = user_data;
  McpOperationClock *clock = &self->clock;
  double elapsed = mcp_operation_get_elapsed (self);
  g_autofree char *subject = self->name != NULL
                                 ? g_strdup_printf ("%s \"%s\"", self->method, self->name)
                                 : g_strdup (self->method);

  if (get_stall_deadline (clock) < get_deadline (clock))
    {
      clock->exceeded = clock->stall_timeout;
      mcp_operation_fail_new (self, MCP_CLIENT_ERROR_STALLED,
                              "%s stalled after %s s: no progress within the limit of %s s",
                              subject, MCP_FORMAT_NUMBER ("%.2f", elapsed),
                              MCP_FORMAT_NUMBER ("%g", clock->stall_timeout));
    }
  else
    {
      clock->exceeded = clock->timeout;
      mcp_operation_fail_new (
          self, MCP_CLIENT_ERROR_TIMEOUT, "%s timed out after %s s (limit %s s)%s", subject,
          MCP_FORMAT_NUMBER ("%.2f", elapsed), MCP_FORMAT_NUMBER ("%g", clock->timeout),
          self->state == MCP_OPERATION_WAITING ? ": the server has not answered the handshake"
                                               : "");
    }
}

void
mcp_operation_start_clock (McpOperation *self)
{
  if (self->client->held)
    mcp_operation_hold (self);
  arm (self);
}

void
mcp_operation_set_timeout (McpOperation *self, double seconds)
{
  self->clock.timeout = seconds;
  self->clock.timeout_is_default = FALSE;
  arm (self);
}

void
mcp_operation_note_progress (McpOperation *self)
{
  if (self->clock.stall_timeout <= 0)
    return;

  self->clock.last_progress = g_get_monotonic_time ();
  arm (self);
}

void
mcp_operation_hold (McpOperation *self)
{
  if (self->clock.holds++ == 0)
    self->clock.held_since = g_get_monotonic_time ();
  arm (self);
}

void
mcp_operation_release (McpOperation *self)
{
  McpOperationClock *clock = &self->clock;
  gint64 now = g_get_monotonic_time ();

  if (self->state == MCP_OPERATION_ENDED || --clock->holds > 0)
    return;

  clock->held_span += now - clock->held_since;
  if (clock->last_progress != 0)
    clock->last_progress = now;
  arm (self);
}

double
mcp_operation_get_elapsed (McpOperation *self)
{
  const McpOperationClock *clock = &self->clock;
  gint64 end = clock->holds > 0 ? clock->held_since : g_get_monotonic_time ();

  return mcp_span_to_seconds (end - clock->start - clock->held_span);
}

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
      mcp_json_add_node (out, key, value);
}

/* The tasks extension is ours to declare, since we are the ones to follow a task. */
static void
write_capabilities (McpOperation *self, GString *out)
{
  JsonNode *declared = self->capabilities != NULL ? self->capabilities : self->client->capabilities;
  JsonNode *extensions = NULL;

  if (declared != NULL && JSON_NODE_HOLDS_OBJECT (declared))
    extensions = json_object_get_member (json_node_get_object (declared), "extensions");

  mcp_json_begin_object (out, NULL);
  write_members_except (out, declared, "extensions");
  if (extensions != NULL || self->allow_task)
    {
      mcp_json_begin_object (out, "extensions");
      write_members_except (out, extensions, MCP_EXTENSION_TASKS);
      if (self->allow_task)
        mcp_json_add_raw (out, MCP_EXTENSION_TASKS, "{}");
      mcp_json_end_object (out);
    }
  mcp_json_end_object (out);
}

static void
write_meta (McpOperation *self, GString *out)
{
  McpClient *client = self->client;
  gboolean stateless = mcp_client_is_stateless (client);
  gboolean progress = self->wants_progress && is_own_request (self);

  if (!stateless && !progress && self->meta->len == 0)
    return;

  mcp_json_begin_object (out, "_meta");
  mcp_json_add_run (out, self->meta->str, -1);
  if (progress)
    mcp_json_add_int (out, "progressToken", self->request.id);

  if (stateless)
    {
      mcp_json_add_string (out, MCP_META_PROTOCOL_VERSION,
                           mcp_revision_to_string (client->revision));
      if (self->log_level != MCP_LOG_LEVEL_NONE)
        mcp_json_add_string (out, MCP_META_LOG_LEVEL, mcp_log_level_to_string (self->log_level));
      mcp_json_add_key (out, MCP_META_CLIENT_INFO);
      mcp_client_write_info (client, out);
      mcp_json_add_key (out, MCP_META_CLIENT_CAPABILITIES);
      write_capabilities (self, out);
    }
  mcp_json_end_object (out);
}

static void
write_params (McpOperation *self, GString *out)
{
  if (self->verbatim != NULL && is_own_request (self))
    {
      mcp_json_add_raw (out, "params", self->verbatim);
      return;
    }

  mcp_json_begin_object (out, "params");
  if (is_own_request (self))
    mcp_json_add_run (out, self->params->str, (gssize) self->params->len);
  mcp_json_add_run (out, self->request.params, -1);
  write_meta (self, out);
  mcp_json_end_object (out);
}

static void
write_request (McpOperation *self, GString *out)
{
  mcp_json_begin_object (out, NULL);
  mcp_json_add_string (out, "jsonrpc", "2.0");
  mcp_json_add_int (out, "id", self->request.id);
  mcp_json_add_string (out, "method", self->request.method);
  write_params (self, out);
  mcp_json_end_object (out);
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
        client->open (client);
      return;
    }

  g_clear_pointer (&self->error_object, g_free);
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
  mcp_json_begin_object (params, NULL);
  mcp_json_add_int (params, "requestId", id);
  mcp_json_add_string (params, "reason", reason);
  mcp_json_end_object (params);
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
  else if (self->verbatim != NULL && is_own_request (self) && !g_str_equal (type, "task"))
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

void
mcp_operation_keep_error (McpOperation *self, McpJsonDocument *document, const McpJson *error)
{
  GString *text;

  if (self->verbatim == NULL || !mcp_json_is (error, MCP_JSON_OBJECT))
    return;

  text = g_string_new (NULL);
  mcp_json_document_write_verbatim (document, error, text);
  g_free (self->error_object);
  self->error_object = g_string_free (text, FALSE);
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
  mcp_json_add_string (params, "level", mcp_log_level_to_string (self->log_level));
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
  mcp_context_queue_post (self->client->queue, cancel, mcp_operation_ref (self),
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
    client->open (client);
}

static void
start_submitted (gpointer data)
{
  mcp_operation_start (mcp_operation_ref (data));
}

void
mcp_operation_submit (McpOperation *self)
{
  mcp_context_queue_post (self->client->queue, start_submitted, self,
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

  if (self->error_object != NULL)
    g_task_set_task_data (task, g_steal_pointer (&self->error_object), g_free);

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
    client->operation_failed (client);

  if (self->task != NULL)
    mcp_context_queue_post (client->queue, deliver, mcp_operation_ref (self),
                            (GDestroyNotify) mcp_operation_unref);
  if (self->ended != NULL)
    self->ended (self, self->error);
  if (was_waiting)
    client->waiter_left (client);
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
