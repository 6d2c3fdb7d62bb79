/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "client/mcp-connection-private.h"

#include "client/mcp-outputs-private.h"
#include "protocol/mcp-feature-private.h"
#include "runtime/mcp-random-private.h"
#include "json/mcp-json-writer-private.h"

#define MAX_HEADER_TOOLS 200000

struct _McpConnection
{
  const McpClientSettings *settings;
  GObject *emitter;
  const guint *signals;
  const McpConnectionEvents *events;
  gpointer user_data;

  McpContextQueue *queue;
  McpTimerQueue *timers;
  McpClientTransport *transport;
  McpConnectionState state;
  GError *close_error;
  gboolean held;

  McpRevision revision;
  JsonNode *server;
  McpLogLevel log_level;
  GHashTable *header_tools; /* name → McpTool */
  GHashTable *outputs;

  GQueue operations;
  GHashTable *requests; /* id → McpOperation */
  gint64 last_id;
};

McpConnection *
mcp_connection_new (GObject *emitter, const guint *signals, const McpClientSettings *settings)
{
  McpConnection *self = g_new0 (McpConnection, 1);

  self->settings = settings;
  self->emitter = emitter;
  self->signals = signals;
  self->queue = mcp_context_queue_new_for_owner (emitter);
  self->timers = mcp_timer_queue_new (mcp_context_queue_get_context (self->queue));
  self->header_tools = g_hash_table_new_full (mcp_secret_hash, g_str_equal, g_free, g_object_unref);
  self->outputs = mcp_outputs_new ();
  self->requests = g_hash_table_new (g_int64_hash, g_int64_equal);
  return self;
}

void
mcp_connection_free (McpConnection *self)
{
  mcp_context_queue_free (self->queue);
  g_clear_object (&self->transport);
  mcp_timer_queue_free (self->timers);
  g_hash_table_unref (self->header_tools);
  g_hash_table_unref (self->outputs);
  g_hash_table_unref (self->requests);
  g_clear_pointer (&self->server, json_node_unref);
  g_clear_error (&self->close_error);
  g_free (self);
}

void
mcp_connection_attach (McpConnection *self,
                       McpClientTransport *transport,
                       const McpTransportEvents *transport_events,
                       const McpConnectionEvents *events,
                       gpointer user_data)
{
  self->transport = transport;
  self->events = events;
  self->user_data = user_data;
  transport->events = transport_events;
  transport->client = user_data;
  transport->timers = self->timers;
}

const McpClientSettings *
mcp_connection_get_settings (McpConnection *self)
{
  return self->settings;
}

McpContextQueue *
mcp_connection_get_queue (McpConnection *self)
{
  return self->queue;
}

McpTimerQueue *
mcp_connection_get_timers (McpConnection *self)
{
  return self->timers;
}

McpClientTransport *
mcp_connection_get_transport (McpConnection *self)
{
  return self->transport;
}

gboolean
mcp_connection_is_connectionless (McpConnection *self)
{
  return MCP_CLIENT_TRANSPORT_GET_CLASS (self->transport)->connectionless;
}

void
mcp_connection_start_timer (McpConnection *self,
                            McpTimer *timer,
                            double seconds,
                            McpTimerFunc func,
                            gpointer user_data)
{
  mcp_timer_start (timer, self->timers, g_get_monotonic_time () + mcp_seconds_to_span (seconds),
                   func, user_data);
}

/* Its life */

McpConnectionState
mcp_connection_get_state (McpConnection *self)
{
  return self->state;
}

void
mcp_connection_set_state (McpConnection *self, McpConnectionState state)
{
  self->state = state;
}

void
mcp_connection_want (McpConnection *self)
{
  if (self->state == MCP_CONNECTION_IDLE)
    self->events->wanted (self->user_data);
}

void
mcp_connection_begin_closing (McpConnection *self, const GError *error)
{
  self->state = MCP_CONNECTION_CLOSING;
  self->close_error =
      error != NULL
          ? g_error_copy (error)
          : g_error_new_literal (MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_CLOSED, "The client is closed");
}

const GError *
mcp_connection_get_close_error (McpConnection *self)
{
  return self->close_error;
}

gboolean
mcp_connection_is_held (McpConnection *self)
{
  return self->held;
}

void
mcp_connection_set_held (McpConnection *self, gboolean held)
{
  self->held = held;
}

/* The server */

McpRevision
mcp_connection_get_revision (McpConnection *self)
{
  return self->revision;
}

void
mcp_connection_set_revision (McpConnection *self, McpRevision revision)
{
  self->revision = revision;
}

gboolean
mcp_connection_is_stateless (McpConnection *self)
{
  return mcp_revision_has (self->revision, MCP_HAS_STATELESS);
}

JsonNode *
mcp_connection_get_server (McpConnection *self)
{
  return self->server;
}

void
mcp_connection_set_server (McpConnection *self, const McpJson *result)
{
  g_clear_pointer (&self->server, json_node_unref);
  self->server = mcp_json_to_node (result);
  self->log_level = MCP_LOG_LEVEL_NONE;
}

gboolean
mcp_connection_server_has (McpConnection *self, const char *capability, const char *flag)
{
  JsonObject *all =
      mcp_json_object_get_object (mcp_json_node_get_object (self->server), "capabilities");
  JsonObject *declared = mcp_json_object_get_object (all, capability);

  return flag != NULL ? mcp_json_object_get_boolean (declared, flag, FALSE) : declared != NULL;
}

gboolean
mcp_connection_lacks_log_level (McpConnection *self, McpLogLevel level)
{
  return !mcp_connection_is_stateless (self) && level < self->log_level &&
         mcp_connection_server_has (self, "logging", NULL);
}

void
mcp_connection_note_log_level (McpConnection *self, McpLogLevel level)
{
  self->log_level = MIN (self->log_level, level);
}

void
mcp_connection_set_header_tool (McpConnection *self, const char *name, const McpJson *definition)
{
  if (definition == NULL)
    g_hash_table_remove (self->header_tools, name);
  else if (g_hash_table_size (self->header_tools) < MAX_HEADER_TOOLS)
    g_hash_table_insert (self->header_tools, g_strdup (name),
                         mcp_feature_new_from_value (MCP_TYPE_TOOL, definition, NULL));
}

GHashTable *
mcp_connection_get_outputs (McpConnection *self)
{
  return self->outputs;
}

void
mcp_connection_set_outputs (McpConnection *self, GHashTable *outputs)
{
  g_hash_table_unref (self->outputs);
  self->outputs = g_hash_table_ref (outputs);
}

/* Operations, and their requests */

void
mcp_connection_add_operation (McpConnection *self, GList *link)
{
  g_queue_push_tail_link (&self->operations, link);
}

void
mcp_connection_remove_operation (McpConnection *self, GList *link)
{
  g_queue_unlink (&self->operations, link);
}

void
mcp_connection_operation_failed (McpConnection *self)
{
  self->events->operation_failed (self->user_data);
}

void
mcp_connection_waiter_left (McpConnection *self)
{
  self->events->waiter_left (self->user_data);
}

const GList *
mcp_connection_get_operations (McpConnection *self)
{
  return self->operations.head;
}

gint64
mcp_connection_next_id (McpConnection *self)
{
  return ++self->last_id;
}

gboolean
mcp_connection_send_request (McpConnection *self,
                             McpOutgoing *message,
                             gint64 *id,
                             McpOperation *operation,
                             GError **error)
{
  message->revision = self->revision;
  if (message->name != NULL && g_str_equal (message->method, "tools/call"))
    message->tool = g_hash_table_lookup (self->header_tools, message->name);

  if (!MCP_CLIENT_TRANSPORT_GET_CLASS (self->transport)->send (self->transport, message, error))
    return FALSE;

  g_hash_table_insert (self->requests, id, operation);
  return TRUE;
}

McpOperation *
mcp_connection_find_request (McpConnection *self, gint64 id)
{
  return g_hash_table_lookup (self->requests, &id);
}

void
mcp_connection_drop_request (McpConnection *self,
                             gint64 id,
                             gboolean must_arrive,
                             const char *reason)
{
  McpClientTransportClass *transport = MCP_CLIENT_TRANSPORT_GET_CLASS (self->transport);
  g_autoptr (GString) params = NULL;

  g_hash_table_remove (self->requests, &id);
  if (transport->abandon != NULL)
    transport->abandon (self->transport, id, must_arrive);

  /* In stateless HTTP, hanging up was the cancellation. */
  if (reason == NULL || must_arrive ||
      (transport->connectionless && mcp_connection_is_stateless (self)))
    return;

  params = g_string_new (NULL);
  mcp_json_begin_object (params, NULL);
  mcp_json_add_int (params, "requestId", id);
  mcp_json_add_string (params, "reason", reason);
  mcp_json_end_object (params);
  mcp_connection_send_notification (self, "notifications/cancelled", params->str);
}

void
mcp_connection_write_info (McpConnection *self, GString *out)
{
  mcp_json_begin_object (out, NULL);
  mcp_json_add_string (out, "name", self->settings->name != NULL ? self->settings->name : "");
  mcp_json_add_string (out, "version",
                       self->settings->version != NULL ? self->settings->version : "");
  mcp_json_end_object (out);
}

void
mcp_connection_send_text (McpConnection *self, const char *method, const GString *text)
{
  McpOutgoing message = { text->str, text->len, self->revision, .method = method };
  g_autoptr (GError) error = NULL;

  /* Between two sessions there is nobody to tell. */
  if (self->state == MCP_CONNECTION_IDLE)
    return;

  if (!MCP_CLIENT_TRANSPORT_GET_CLASS (self->transport)->send (self->transport, &message, &error))
    g_debug ("Dropped %s: %s", method != NULL ? method : "a response", error->message);
}

void
mcp_connection_send_notification (McpConnection *self, const char *method, const char *params)
{
  g_autoptr (GString) text = g_string_new (NULL);

  mcp_message_write_call (text, NULL, method, params);
  mcp_connection_send_text (self, method, text);
}

/* The application */

GObject *
mcp_connection_get_emitter (McpConnection *self)
{
  return self->emitter;
}

guint
mcp_connection_get_signal (McpConnection *self, McpClientSignal signal)
{
  return self->signals[signal];
}

gboolean
mcp_connection_has_handler (McpConnection *self, McpClientSignal signal)
{
  return g_signal_has_handler_pending (self->emitter, self->signals[signal], 0, TRUE);
}

void
mcp_connection_announce_list (McpConnection *self, McpListKind kind)
{
  if (kind == MCP_LIST_KIND_TOOLS)
    g_hash_table_remove_all (self->outputs);
  mcp_connection_emit (self, MCP_CLIENT_SIGNAL_LIST_CHANGED, kind);
}
