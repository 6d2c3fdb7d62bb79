/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "client/mcp-dispatcher-private.h"

#include "client/mcp-handshake-private.h"
#include "client/mcp-server-questions-private.h"

#define REOPEN_SECONDS 1.0

struct _McpDispatcher
{
  McpConnection *connection;
  McpHandshake *handshake;
  McpClientSubscriptions *subscriptions;
  McpServerQuestions *questions;

  McpTimer timer; /* ends the wait for subscriptions, or that before a new session */
  gboolean was_open;
  GPtrArray *close_tasks;
};

typedef struct
{
  McpJsonDocument *document;
  McpMessage message;
  gint64 related_id;
} Incoming;

/* Opening and closing */

static gboolean
is_in_state (McpDispatcher *self, McpConnectionState state)
{
  return mcp_connection_get_state (self->connection) == state;
}

static void
stop_opening (McpDispatcher *self)
{
  mcp_timer_stop (&self->timer);
  mcp_handshake_stop (self->handshake);
}

/* @error is NULL if the application asked for it. */
static void
shut_down (McpDispatcher *self, const GError *error, gboolean now)
{
  McpClientTransport *transport = mcp_connection_get_transport (self->connection);
  g_autoptr (GPtrArray) operations = NULL;

  if (is_in_state (self, MCP_CONNECTION_CLOSED) ||
      (is_in_state (self, MCP_CONNECTION_CLOSING) && !now))
    return;

  if (!is_in_state (self, MCP_CONNECTION_CLOSING))
    {
      mcp_connection_begin_closing (self->connection, error);
      stop_opening (self);
      mcp_server_questions_withdraw (self->questions, TRUE);
      operations = mcp_operation_dup_all (self->connection);
      for (guint i = 0; i < operations->len; i++)
        mcp_operation_fail (operations->pdata[i], mcp_connection_get_close_error (self->connection),
                            NULL);
      mcp_client_subscriptions_drop (self->subscriptions);

      mcp_connection_emit (self->connection, MCP_CLIENT_SIGNAL_CLOSED, error);
    }

  MCP_CLIENT_TRANSPORT_GET_CLASS (transport)->close (transport, now);
}

static void
finish_opening (gpointer dispatcher)
{
  McpDispatcher *self = dispatcher;
  g_autoptr (GPtrArray) operations = NULL;
  gboolean was_open = self->was_open;

  if (!is_in_state (self, MCP_CONNECTION_OPENING))
    return;

  stop_opening (self);
  mcp_connection_set_state (self->connection, MCP_CONNECTION_OPEN);
  self->was_open = TRUE;
  operations = mcp_operation_dup_all (self->connection);
  if (was_open)
    mcp_client_subscriptions_renew (self->subscriptions);

  for (guint i = 0; i < operations->len; i++)
    if (mcp_operation_is_waiting (operations->pdata[i]))
      mcp_operation_resume (operations->pdata[i]);
}

static void
fail_opening (McpDispatcher *self, const GError *error, const McpJson *data)
{
  g_autoptr (GPtrArray) operations = mcp_operation_dup_all (self->connection);

  mcp_connection_set_state (self->connection, MCP_CONNECTION_IDLE);
  for (guint i = 0; i < operations->len; i++)
    if (mcp_operation_is_waiting (operations->pdata[i]))
      mcp_operation_fail (operations->pdata[i], error, data);

  if (!mcp_connection_is_connectionless (self->connection))
    shut_down (self, error, FALSE);
}

/* No call may change a list before we would hear of it, so calls wait for the subscription too. */
static void
on_handshake_done (const GError *error, const McpJson *data, gpointer dispatcher)
{
  McpDispatcher *self = dispatcher;

  if (error != NULL)
    fail_opening (self, error, data);
  else if (mcp_client_subscriptions_watch (self->subscriptions))
    mcp_connection_start_timer (self->connection, &self->timer,
                                mcp_connection_get_settings (self->connection)->probe_timeout,
                                finish_opening, self);
  else
    finish_opening (self);
}

static void
on_wanted (gpointer dispatcher)
{
  McpDispatcher *self = dispatcher;

  mcp_timer_stop (&self->timer);
  mcp_connection_set_state (self->connection, MCP_CONNECTION_OPENING);
  mcp_handshake_begin (self->handshake, self->was_open);
}

/* A child that is slow to start gets there in the end, but an exchange that hangs never does: the
 * next call had better begin anew. */
static void
on_waiter_left (gpointer dispatcher)
{
  McpDispatcher *self = dispatcher;

  if (!is_in_state (self, MCP_CONNECTION_OPENING) || !mcp_handshake_is_running (self->handshake) ||
      !mcp_connection_is_connectionless (self->connection))
    return;

  for (const GList *l = mcp_connection_get_operations (self->connection); l != NULL; l = l->next)
    if (mcp_operation_is_waiting (l->data))
      return;

  mcp_connection_set_state (self->connection, MCP_CONNECTION_IDLE);
  stop_opening (self);
}

static void
on_operation_failed (gpointer dispatcher)
{
  McpDispatcher *self = dispatcher;

  mcp_server_questions_withdraw (self->questions, FALSE);
}

/* Finding the operation that a message is about */

static McpOperation *
find_request (McpDispatcher *self, gint64 id)
{
  return mcp_connection_find_request (self->connection, id);
}

/* The calls that a message of the server may be about, oldest first; @id is nonzero if the
 * transport knows. */
static GPtrArray *
dup_related (McpDispatcher *self, gint64 id)
{
  GPtrArray *related = g_ptr_array_new_with_free_func ((GDestroyNotify) mcp_operation_unref);
  McpOperation *known = find_request (self, id);

  if (known != NULL)
    g_ptr_array_add (related, mcp_operation_ref (known));

  for (const GList *l = mcp_connection_get_operations (self->connection); l != NULL && id == 0;
       l = l->next)
    if (mcp_operation_awaits_reply (l->data) && mcp_operation_can_ask (l->data))
      g_ptr_array_add (related, mcp_operation_ref (l->data));

  return related;
}

/* Some servers turn a number into a string before they echo it. */
static McpOperation *
find_by_value (McpDispatcher *self, const McpJson *value)
{
  const char *text = mcp_json_as_string (value);
  gint64 id;

  if (mcp_json_as_integer (value, &id) ||
      (text != NULL && g_ascii_string_to_signed (text, 10, 1, G_MAXINT64, &id, NULL)))
    return find_request (self, id);
  return NULL;
}

/* The one request that a reply without an id can be for, if there is only one. */
static McpOperation *
find_only_request (McpDispatcher *self)
{
  McpOperation *only = NULL;

  for (const GList *l = mcp_connection_get_operations (self->connection); l != NULL; l = l->next)
    {
      McpOperation *operation = l->data;

      if (!mcp_operation_awaits_reply (operation) || mcp_operation_is_stream (operation))
        continue;
      if (only != NULL)
        return NULL;
      only = operation;
    }

  /* After a probe that got no answer, this may well be that answer. */
  return mcp_handshake_has_lost_probe (self->handshake) ? NULL : only;
}

static char *
dup_verbatim (McpJsonDocument *document, const McpJson *value)
{
  GString *text = g_string_new (NULL);

  if (value != NULL)
    mcp_json_document_write_verbatim (document, value, text);

  return g_string_free (text, value == NULL);
}

/* Returns whether the application takes such messages as text. */
static gboolean
hand_over (McpDispatcher *self, McpClientSignal signal, const Incoming *in)
{
  McpOperation *related = find_request (self, in->related_id);
  McpCall *call = related != NULL ? mcp_operation_get_call (related) : NULL;
  g_autofree char *params = NULL;
  g_autofree char *id = NULL;

  if (!mcp_connection_has_handler (self->connection, signal))
    return FALSE;

  params = dup_verbatim (in->document, in->message.params);
  id = dup_verbatim (in->document, in->message.id);
  if (signal == MCP_CLIENT_SIGNAL_JSON_REQUEST)
    mcp_connection_emit (self->connection, signal, call, id, in->message.method, params);
  else
    mcp_connection_emit (self->connection, signal, call, in->message.method, params);

  return TRUE;
}

/* Notifications */

static void
on_progress (McpDispatcher *self, const Incoming *in)
{
  const McpJson *params = in->message.params;
  McpOperation *operation = find_by_value (self, mcp_json_get (params, "progressToken"));

  if (operation != NULL)
    mcp_operation_receive_progress (operation, params);
}

static void
on_log_message (McpDispatcher *self, const Incoming *in)
{
  const McpJson *params = in->message.params;
  const McpJson *value = mcp_json_get (params, "data");
  const char *logger = mcp_json_get_string (params, "logger");
  McpLogLevel level = mcp_log_level_from_string (mcp_json_get_string (params, "level"));
  g_autoptr (GPtrArray) related = NULL;
  g_autoptr (JsonNode) data = NULL;

  if (level == MCP_LOG_LEVEL_NONE || value == NULL)
    return;

  data = mcp_json_to_node (value);
  related = dup_related (self, in->related_id);
  if (related->len == 1)
    mcp_operation_receive_log (related->pdata[0], level, logger, data);
  mcp_connection_emit (self->connection, MCP_CLIENT_SIGNAL_LOG_MESSAGE, level, logger, data);
}

static void
on_cancelled (McpDispatcher *self, const Incoming *in)
{
  const McpJson *id = mcp_json_get (in->message.params, "requestId");
  McpOperation *stream = find_by_value (self, id);

  if (!mcp_connection_is_stateless (self->connection) &&
      mcp_connection_has_handler (self->connection, MCP_CLIENT_SIGNAL_JSON_REQUEST))
    hand_over (self, MCP_CLIENT_SIGNAL_JSON_NOTIFICATION, in);
  else if (!mcp_connection_is_stateless (self->connection))
    mcp_server_questions_cancel (self->questions, in->document, id);
  else if (stream != NULL && mcp_operation_is_stream (stream))
    mcp_operation_receive_end (stream);
}

static void
on_stream_news (McpDispatcher *self, const Incoming *in)
{
  const McpJson *meta = mcp_json_get (in->message.params, "_meta");
  McpOperation *found = in->related_id != 0
                            ? find_request (self, in->related_id)
                            : find_by_value (self, mcp_json_get (meta, MCP_META_SUBSCRIPTION_ID));

  if (found != NULL && mcp_operation_is_stream (found))
    mcp_operation_receive_news (found, in->document, &in->message);
}

static void
on_resource_updated (McpDispatcher *self, const Incoming *in)
{
  const char *uri = mcp_json_get_string (in->message.params, "uri");

  if (uri != NULL)
    mcp_connection_emit (self->connection, MCP_CLIENT_SIGNAL_RESOURCE_UPDATED, uri);
}

static void
receive_notification (McpDispatcher *self, const Incoming *in)
{
  static const struct
  {
    const char *method;
    void (*handle) (McpDispatcher *self, const Incoming *in);
    McpListKind changed; /* without a handler */
    gboolean is_news;    /* the client can do without it */
  } table[] = {
    { "notifications/progress", on_progress, .is_news = TRUE },
    { "notifications/message", on_log_message, .is_news = TRUE },
    { "notifications/cancelled", on_cancelled },
    { "notifications/tasks", on_stream_news },
    { "notifications/subscriptions/acknowledged", on_stream_news },
    { "notifications/resources/updated", on_resource_updated },
    { "notifications/tools/list_changed", NULL, MCP_LIST_KIND_TOOLS },
    { "notifications/resources/list_changed", NULL, MCP_LIST_KIND_RESOURCES },
    { "notifications/prompts/list_changed", NULL, MCP_LIST_KIND_PROMPTS },
  };
  g_autoptr (JsonNode) params = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (table); i++)
    {
      if (!g_str_equal (table[i].method, in->message.method))
        continue;

      if (table[i].is_news && hand_over (self, MCP_CLIENT_SIGNAL_JSON_NOTIFICATION, in))
        return;

      if (table[i].handle != NULL)
        table[i].handle (self, in);
      else
        mcp_connection_announce_list (self->connection, table[i].changed);
      return;
    }

  if (hand_over (self, MCP_CLIENT_SIGNAL_JSON_NOTIFICATION, in))
    return;

  if (in->message.params != NULL)
    params = mcp_json_to_node (in->message.params);
  mcp_connection_emit (self->connection, MCP_CLIENT_SIGNAL_NOTIFICATION, in->message.method,
                       params);
}

/* Requests and replies */

static void
receive_request (McpDispatcher *self, const Incoming *in)
{
  g_autoptr (GPtrArray) related = NULL;

  if (!mcp_connection_is_stateless (self->connection) &&
      !g_str_equal (in->message.method, "ping") &&
      hand_over (self, MCP_CLIENT_SIGNAL_JSON_REQUEST, in))
    return;

  related = dup_related (self, in->related_id);
  mcp_server_questions_serve (self->questions, in->document, &in->message, related);
}

static void
receive_error (McpDispatcher *self, const Incoming *in)
{
  g_autoptr (GError) error = mcp_error_new_from_peer (in->message.error);
  McpOperation *operation = find_by_value (self, in->message.id);

  /* On a stream, an error without an id may as well be about a notification. So it is only taken
   * for an answer where the server says that it could not read a message, or has seen no other. */
  if (operation == NULL && in->related_id != 0)
    operation = find_request (self, in->related_id);
  else if (in->message.id == NULL &&
           (is_in_state (self, MCP_CONNECTION_OPENING) || error->code == MCP_PROTOCOL_ERROR_PARSE))
    operation = find_only_request (self);

  if (operation == NULL)
    {
      g_debug ("Skipped an error that answers no request: %s", error->message);
      return;
    }

  mcp_operation_keep_error (operation, in->document, in->message.error);
  mcp_operation_receive_error (operation, error, mcp_json_get (in->message.error, "data"));
}

static void
receive_message (McpDispatcher *self, McpJsonDocument *document, McpJson *value, gint64 related_id)
{
  Incoming in = { .document = document, .related_id = related_id };
  McpOperation *operation;

  if (mcp_connection_get_close_error (self->connection) != NULL)
    return;

  mcp_message_read (&in.message, value);
  operation = find_by_value (self, in.message.id);

  switch (in.message.kind)
    {
    case MCP_MESSAGE_RESULT:
      if (operation != NULL)
        mcp_operation_receive_result (operation, document, in.message.result);
      break;
    case MCP_MESSAGE_ERROR:
      receive_error (self, &in);
      break;
    case MCP_MESSAGE_NOTIFICATION:
      receive_notification (self, &in);
      break;
    case MCP_MESSAGE_REQUEST:
      receive_request (self, &in);
      break;
    case MCP_MESSAGE_INVALID:
      /* A log in JSON may have an "id" too. */
      if (operation != NULL && mcp_json_get (value, "method") == NULL &&
          (mcp_json_get (value, "jsonrpc") != NULL || mcp_json_get (value, "result") != NULL))
        {
          g_autoptr (GError) error =
              g_error_new (MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_INVALID_REPLY,
                           "The server's reply is malformed: %s", in.message.problem);

          mcp_operation_receive_error (operation, error, NULL);
        }
      break;
    }
}

/* The transport's events */

static void
on_received (gpointer dispatcher, McpJsonDocument *document, gint64 id)
{
  McpJson *root = mcp_json_document_get_root (document);

  if (root->kind != MCP_JSON_ARRAY)
    receive_message (dispatcher, document, root, id);
  else
    MCP_JSON_FOREACH (message, root)
      receive_message (dispatcher, document, message, id);
}

static void
on_failed (gpointer dispatcher, gint64 id, const GError *error, const McpJson *data)
{
  McpOperation *operation =
      id != 0 ? find_request (dispatcher, id) : find_only_request (dispatcher);

  if (operation != NULL)
    mcp_operation_receive_error (operation, error, data);
  else if (id == 0)
    g_message ("%s", error->message);
}

/* The operation gives the new handshake a deadline. */
static void
reopen (gpointer dispatcher)
{
  static const McpOperationKind kind = { .begin = mcp_operation_finish };
  McpDispatcher *self = dispatcher;

  mcp_operation_start (mcp_operation_new (self->connection, "initialize", &kind, NULL));
}

static void
on_expired (gpointer dispatcher)
{
  McpDispatcher *self = dispatcher;

  if (!is_in_state (self, MCP_CONNECTION_OPEN))
    return;

  mcp_connection_set_state (self->connection, MCP_CONNECTION_IDLE);
  mcp_server_questions_withdraw (self->questions, TRUE);

  /* A call would open the connection at once. Without one, notifications still need a session. */
  mcp_connection_start_timer (self->connection, &self->timer, REOPEN_SECONDS, reopen, self);
}

static void
on_returned (gpointer dispatcher, gint64 id)
{
  McpOperation *operation = find_request (dispatcher, id);

  if (operation != NULL)
    mcp_operation_take_back (operation);
}

static void
on_held (gpointer dispatcher, gboolean held)
{
  McpDispatcher *self = dispatcher;

  if (mcp_connection_is_held (self->connection) == held)
    return;

  mcp_connection_set_held (self->connection, held);
  for (const GList *l = mcp_connection_get_operations (self->connection); l != NULL; l = l->next)
    (held ? mcp_operation_hold : mcp_operation_release) (l->data);
}

static void
on_stderr_line (gpointer dispatcher, const char *line)
{
  McpDispatcher *self = dispatcher;

  if (mcp_connection_has_handler (self->connection, MCP_CLIENT_SIGNAL_STDERR_LINE))
    mcp_connection_emit (self->connection, MCP_CLIENT_SIGNAL_STDERR_LINE, line);
}

static void
on_broken (gpointer dispatcher, const GError *error)
{
  McpDispatcher *self = dispatcher;

  if (!mcp_handshake_retry (self->handshake))
    shut_down (self, error, TRUE);
}

static void
return_closed (gpointer task)
{
  g_task_return_boolean (task, TRUE);
}

static void
on_closed (gpointer dispatcher)
{
  McpDispatcher *self = dispatcher;

  mcp_connection_set_state (self->connection, MCP_CONNECTION_CLOSED);
  while (self->close_tasks->len > 0)
    mcp_context_queue_post (mcp_connection_get_queue (self->connection), return_closed,
                            g_ptr_array_steal_index (self->close_tasks, 0), g_object_unref);
}

McpDispatcher *
mcp_dispatcher_new (McpConnection *connection, McpClientTransport *transport)
{
  static const McpTransportEvents transport_events = {
    .received = on_received,
    .failed = on_failed,
    .expired = on_expired,
    .returned = on_returned,
    .held = on_held,
    .stderr_line = on_stderr_line,
    .broken = on_broken,
    .closed = on_closed,
  };
  static const McpConnectionEvents connection_events = {
    .wanted = on_wanted,
    .operation_failed = on_operation_failed,
    .waiter_left = on_waiter_left,
  };
  McpDispatcher *self = g_new0 (McpDispatcher, 1);

  self->connection = connection;
  self->handshake = mcp_handshake_new (connection, on_handshake_done, self);
  self->subscriptions = mcp_client_subscriptions_new (connection, finish_opening, self);
  self->questions = mcp_server_questions_new (connection);
  self->close_tasks = g_ptr_array_new_with_free_func (g_object_unref);
  mcp_connection_attach (connection, transport, &transport_events, &connection_events, self);
  return self;
}

void
mcp_dispatcher_free (McpDispatcher *self)
{
  mcp_handshake_free (self->handshake);
  mcp_client_subscriptions_free (self->subscriptions);
  mcp_server_questions_free (self->questions);
  g_ptr_array_unref (self->close_tasks);
  g_free (self);
}

McpClientSubscriptions *
mcp_dispatcher_get_subscriptions (McpDispatcher *self)
{
  return self->subscriptions;
}

void
mcp_dispatcher_close (McpDispatcher *self, GTask *task)
{
  g_ptr_array_add (self->close_tasks, g_object_ref (task));
  shut_down (self, NULL, FALSE);
  if (is_in_state (self, MCP_CONNECTION_CLOSED))
    on_closed (self);
}

void
mcp_dispatcher_abort (McpDispatcher *self)
{
  shut_down (self, NULL, TRUE);
}
