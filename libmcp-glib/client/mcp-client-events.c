/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

/* What the client does with all that its transport reports. */

#include "client/mcp-client-private.h"

#define REOPEN_SECONDS 1.0

typedef struct
{
  McpJsonDocument *document;
  McpMessage message;
  gint64 related_id;
} Incoming;

static McpOperation *
find_request (McpClient *self, gint64 id)
{
  return g_hash_table_lookup (self->requests, &id);
}

/* Some servers turn a number into a string before they echo it. */
static McpOperation *
find_by_value (McpClient *self, const McpJson *value)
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
find_only_request (McpClient *self)
{
  McpOperation *only = NULL;

  for (GList *l = self->operations.head; l != NULL; l = l->next)
    {
      McpOperation *operation = l->data;

      if (operation->request.id == 0 || operation->notified != NULL)
        continue;
      if (only != NULL)
        return NULL;
      only = operation;
    }

  /* After a probe that got no answer, this may well be that answer. */
  return self->opening.probe_unanswered ? NULL : only;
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
hand_over (McpClient *self, McpClientSignal signal, const Incoming *in)
{
  McpOperation *related = find_request (self, in->related_id);
  McpCall *call = related != NULL ? related->call : NULL;
  g_autofree char *params = NULL;
  g_autofree char *id = NULL;

  if (!mcp_client_has_handler (self, signal))
    return FALSE;

  params = dup_verbatim (in->document, in->message.params);
  id = dup_verbatim (in->document, in->message.id);
  if (signal == MCP_CLIENT_SIGNAL_JSON_REQUEST)
    mcp_client_emit (self, signal, call, id, in->message.method, params);
  else
    mcp_client_emit (self, signal, call, in->message.method, params);

  return TRUE;
}

/* Notifications */

static void
on_progress (McpClient *self, const Incoming *in)
{
  const McpJson *params = in->message.params;
  McpOperation *operation = find_by_value (self, mcp_json_get (params, "progressToken"));
  double progress;
  double total = 0;

  if (operation == NULL || !operation->wants_progress ||
      !mcp_json_as_double (mcp_json_get (params, "progress"), &progress) ||
      progress <= operation->request.progress)
    return;

  operation->request.progress = progress;
  mcp_operation_note_progress (operation);
  mcp_json_as_double (mcp_json_get (params, "total"), &total);
  if (operation->call != NULL)
    mcp_context_queue_post_signal (self->queue, operation->call,
                                   mcp_call_signals[MCP_CALL_SIGNAL_PROGRESS], progress, total,
                                   mcp_json_get_string (params, "message"));
}

static void
on_log_message (McpClient *self, const Incoming *in)
{
  const McpJson *params = in->message.params;
  const McpJson *value = mcp_json_get (params, "data");
  const char *logger = mcp_json_get_string (params, "logger");
  McpLogLevel level = mcp_log_level_from_string (mcp_json_get_string (params, "level"));
  g_autoptr (GPtrArray) related = NULL;
  g_autoptr (JsonNode) data = NULL;
  McpOperation *operation;

  if (level == MCP_LOG_LEVEL_NONE || value == NULL)
    return;

  data = mcp_json_to_node (value);
  related = mcp_client_dup_related (self, in->related_id);
  operation = related->len == 1 ? related->pdata[0] : NULL;

  if (operation != NULL && operation->call != NULL &&
      (level >= operation->log_level || operation->log_level == MCP_LOG_LEVEL_NONE))
    mcp_context_queue_post_signal (self->queue, operation->call,
                                   mcp_call_signals[MCP_CALL_SIGNAL_LOG_MESSAGE], level, logger,
                                   data);
  mcp_client_emit (self, MCP_CLIENT_SIGNAL_LOG_MESSAGE, level, logger, data);
}

static void
on_cancelled (McpClient *self, const Incoming *in)
{
  const McpJson *id = mcp_json_get (in->message.params, "requestId");
  McpOperation *stream = find_by_value (self, id);

  if (!mcp_client_is_stateless (self) &&
      mcp_client_has_handler (self, MCP_CLIENT_SIGNAL_JSON_REQUEST))
    hand_over (self, MCP_CLIENT_SIGNAL_JSON_NOTIFICATION, in);
  else if (!mcp_client_is_stateless (self))
    mcp_client_cancel_request (self, in->document, id);
  else if (stream != NULL && stream->notified != NULL)
    {
      mcp_operation_drop_request (stream, NULL);
      mcp_operation_succeed (stream, NULL, NULL);
    }
}

static void
on_stream_news (McpClient *self, const Incoming *in)
{
  const McpJson *meta = mcp_json_get (in->message.params, "_meta");
  McpOperation *found = in->related_id != 0
                            ? find_request (self, in->related_id)
                            : find_by_value (self, mcp_json_get (meta, MCP_META_SUBSCRIPTION_ID));

  if (found != NULL && found->notified != NULL)
    {
      g_autoptr (McpOperation) stream = mcp_operation_ref (found);

      stream->notified (stream, in->document, &in->message);
    }
}

static void
on_resource_updated (McpClient *self, const Incoming *in)
{
  const char *uri = mcp_json_get_string (in->message.params, "uri");

  if (uri != NULL)
    mcp_client_emit (self, MCP_CLIENT_SIGNAL_RESOURCE_UPDATED, uri);
}

static void
receive_notification (McpClient *self, const Incoming *in)
{
  static const struct
  {
    const char *method;
    void (*handle) (McpClient *self, const Incoming *in);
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
        mcp_client_announce_list (self, table[i].changed);
      return;
    }

  if (hand_over (self, MCP_CLIENT_SIGNAL_JSON_NOTIFICATION, in))
    return;

  if (in->message.params != NULL)
    params = mcp_json_to_node (in->message.params);
  mcp_client_emit (self, MCP_CLIENT_SIGNAL_NOTIFICATION, in->message.method, params);
}

/* Replies */

static void
receive_error (McpClient *self, const Incoming *in)
{
  g_autoptr (GError) error = mcp_error_new_from_peer (in->message.error);
  McpOperation *operation = find_by_value (self, in->message.id);

  /* On a stream, an error without an id may as well be about a notification. So it is only taken
   * for an answer where the server says that it could not read a message, or has seen no other. */
  if (operation == NULL && in->related_id != 0)
    operation = find_request (self, in->related_id);
  else if (in->message.id == NULL &&
           (self->state == MCP_CLIENT_OPENING || error->code == MCP_PROTOCOL_ERROR_PARSE))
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
receive_message (McpClient *self, McpJsonDocument *document, McpJson *value, gint64 related_id)
{
  Incoming in = { .document = document, .related_id = related_id };
  McpOperation *operation;

  if (self->close_error != NULL)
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
      if (mcp_client_is_stateless (self) || g_str_equal (in.message.method, "ping") ||
          !hand_over (self, MCP_CLIENT_SIGNAL_JSON_REQUEST, &in))
        mcp_client_serve_request (self, document, &in.message, related_id);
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

/* The events */

static void
on_received (gpointer client, McpJsonDocument *document, gint64 id)
{
  McpJson *root = mcp_json_document_get_root (document);

  if (root->kind != MCP_JSON_ARRAY)
    receive_message (client, document, root, id);
  else
    MCP_JSON_FOREACH (message, root)
      receive_message (client, document, message, id);
}

static void
on_failed (gpointer client, gint64 id, const GError *error, const McpJson *data)
{
  McpOperation *operation = id != 0 ? find_request (client, id) : find_only_request (client);

  if (operation != NULL)
    mcp_operation_receive_error (operation, error, data);
  else if (id == 0)
    g_message ("%s", error->message);
}

/* The operation gives the new handshake a deadline. */
static void
reopen (gpointer client)
{
  McpOperation *operation = mcp_operation_new (client, "initialize", NULL);

  operation->begin = mcp_client_await_opening;
  mcp_operation_start (operation);
}

static void
on_expired (gpointer client)
{
  McpClient *self = client;

  if (self->state != MCP_CLIENT_OPEN)
    return;

  self->state = MCP_CLIENT_IDLE;
  mcp_client_withdraw_requests (self, TRUE);

  /* A call would open the client at once. Without one, notifications still need a session. */
  mcp_timer_start (&self->opening.timer, self->timers,
                   g_get_monotonic_time () + mcp_seconds_to_span (REOPEN_SECONDS), reopen, self);
}

static void
on_returned (gpointer client, gint64 id)
{
  McpOperation *found = find_request (client, id);
  g_autoptr (McpOperation) operation = found != NULL ? mcp_operation_ref (found) : NULL;

  if (operation == NULL)
    return;

  mcp_operation_drop_request (operation, NULL);
  if (operation->request.returned)
    {
      mcp_operation_fail_new (operation, MCP_CLIENT_ERROR_UNREACHABLE,
                              "The server does not know the session that it has just begun");
      return;
    }

  operation->request.returned = TRUE;
  mcp_operation_resend (operation);
}

static void
on_held (gpointer client, gboolean held)
{
  McpClient *self = client;

  if (self->held == held)
    return;

  self->held = held;
  for (GList *l = self->operations.head; l != NULL; l = l->next)
    (held ? mcp_operation_hold : mcp_operation_release) (l->data);
}

static void
on_stderr_line (gpointer client, const char *line)
{
  McpClient *self = client;

  if (mcp_client_has_handler (self, MCP_CLIENT_SIGNAL_STDERR_LINE))
    mcp_client_emit (self, MCP_CLIENT_SIGNAL_STDERR_LINE, line);
}

static void
on_broken (gpointer client, const GError *error)
{
  if (!mcp_client_retry_opening (client))
    mcp_client_shut_down (client, error, TRUE);
}

const McpTransportEvents mcp_client_transport_events = {
  .received = on_received,
  .failed = on_failed,
  .expired = on_expired,
  .returned = on_returned,
  .held = on_held,
  .stderr_line = on_stderr_line,
  .broken = on_broken,
  .closed = mcp_client_on_closed,
};
