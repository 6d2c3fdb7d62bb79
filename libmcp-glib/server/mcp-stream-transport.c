/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/mcp-session-private.h"
#include "transport/mcp-channel-private.h"

/* Carries a session over a GIOStream, one message to a line. */

#define PATIENCE (2 * G_TIME_SPAN_SECOND)

typedef struct
{
  McpReplySink sink;
  McpServices *services;
  McpSession *session; /* NULL once that has closed */
  McpChannel *channel;
  gboolean from_file;
  gboolean paused;
  gboolean was_congested;
  gint64 allowance;
  McpTimer patience;
  gsize last_backlog;
} StreamTransport;

static void
sink_send (McpReplySink *sink, McpMessageKind kind, int code, const char *json, gsize length)
{
  StreamTransport *self = (StreamTransport *) sink;

  if (self->session != NULL)
    mcp_channel_send (self->channel, json, length);
}

static gboolean
sink_is_congested (McpReplySink *sink)
{
  StreamTransport *self = (StreamTransport *) sink;

  if (self->session == NULL ||
      mcp_channel_get_backlog (self->channel) < self->services->policy.max_backlog)
    return FALSE;

  self->was_congested = TRUE;
  return TRUE;
}

static void
sink_finished (McpReplySink *sink)
{
  StreamTransport *self = (StreamTransport *) sink;

  mcp_channel_unref (self->channel);
  g_free (self);
}

static gboolean
sink_reserve (McpReplySink *sink, gsize length, GError **error)
{
  StreamTransport *self = (StreamTransport *) sink;

  return self->session == NULL || mcp_channel_reserve (self->channel, length, error);
}

/* A full session goes on reading and refuses calls, so that pings and cancellations get through.
 * A file has none of those to hurry, and would lose its calls for no reason. */
static void
throttle (gpointer data)
{
  StreamTransport *self = data;
  gboolean paused = sink_is_congested (&self->sink) ||
                    (self->from_file && !mcp_session_check_room (self->session, NULL));

  if (paused != self->paused)
    mcp_channel_set_paused (self->channel, paused);
  self->paused = paused;
}

static void
on_line (const char *line, gsize length, gpointer user_data)
{
  StreamTransport *self = user_data;

  mcp_reply_sink_hold (&self->sink);
  mcp_session_receive_text (self->session, line, length, &self->sink);
  mcp_reply_sink_release (&self->sink);
}

/* A cancellation must not pass the request that it is for. */
static gboolean
is_urgent (StreamTransport *self, const McpMessage *message)
{
  const McpJson *target = mcp_json_get (message->params, "requestId");

  if (message->kind == MCP_MESSAGE_REQUEST)
    return g_str_equal (message->method, "ping");

  return message->kind == MCP_MESSAGE_NOTIFICATION &&
         g_str_equal (message->method, "notifications/cancelled") &&
         mcp_session_find_request (self->session, target) != NULL;
}

static gboolean
on_overtake (const char *line, gsize length, gpointer user_data)
{
  StreamTransport *self = user_data;
  g_autoptr (McpJsonDocument) document = NULL;
  McpMessage message;

  if (memmem (line, length, "ping\"", 5) != NULL ||
      memmem (line, length, "cancelled\"", 10) != NULL)
    document = mcp_server_parse (self->services->server, line, length, NULL);
  if (document == NULL)
    return FALSE;

  mcp_message_read (&message, mcp_json_document_get_root (document));
  if (!is_urgent (self, &message))
    return FALSE;

  on_line (line, length, self);

  return TRUE;
}

static void
on_oversize (const char *head, gsize length, gpointer user_data)
{
  StreamTransport *self = user_data;
  g_autoptr (GError) error =
      g_error_new (MCP_ERROR, MCP_ERROR_TOO_LARGE,
                   "the message is larger than the limit of %u bytes (max-message-size)",
                   self->services->policy.max_message_size);

  mcp_session_refuse_text (self->session, head, length, error, &self->sink);
}

static void
on_input_ended (const GError *error, gpointer user_data)
{
  StreamTransport *self = user_data;

  if (error != NULL)
    g_debug ("Cannot read from the client: %s", error->message);
  mcp_session_drain (self->session);
}

static void
on_output_failed (const GError *error, gpointer user_data)
{
  StreamTransport *self = user_data;

  g_debug ("Cannot write to the client: %s", error->message);
  mcp_session_abort (self->session);
}

static void
on_flushed (gpointer user_data)
{
  StreamTransport *self = user_data;

  if (mcp_session_is_flushing (self->session))
    {
      mcp_session_abort (self->session);
    }
  else if (self->was_congested)
    {
      self->was_congested = FALSE;
      throttle (self);
      mcp_session_resume (self->session);
    }
}

static void
stop_input (gpointer data)
{
  mcp_channel_stop_input (((StreamTransport *) data)->channel);
}

static gboolean
flush (gpointer data)
{
  return mcp_channel_get_backlog (((StreamTransport *) data)->channel) == 0;
}

static void
write_now (gpointer data)
{
  mcp_channel_write_now (((StreamTransport *) data)->channel);
}

static void
check_reader (gpointer data)
{
  StreamTransport *self = data;
  gsize backlog = mcp_channel_get_backlog (self->channel);

  if (backlog == self->last_backlog)
    {
      mcp_session_abort (self->session);
      return;
    }

  self->last_backlog = backlog;
  mcp_timer_start (&self->patience, self->services->timers, g_get_monotonic_time () + PATIENCE,
                   check_reader, self);
}

/* The first look comes in the next iteration, when the last answers are in the backlog. */
static void
hurry (gpointer data)
{
  StreamTransport *self = data;

  if (mcp_timer_is_running (&self->patience))
    return;

  self->last_backlog = G_MAXSIZE;
  mcp_timer_start (&self->patience, self->services->timers, g_get_monotonic_time (), check_reader,
                   self);
}

static void
close_stream (gpointer data)
{
  StreamTransport *self = data;

  self->session = NULL;
  mcp_timer_stop (&self->patience);
  mcp_channel_close (self->channel);
  mcp_reply_sink_release (&self->sink);
}

/**
 * mcp_server_serve:
 * @self: a server
 * @stream: a connection to a client, which the session closes when it ends
 *
 * Serves a client that sends one message to a line, as on stdio, in any revision of the protocol.
 * The session runs as the server's main context is iterated.
 *
 * Returns: (transfer full): the session, which lives until it closes even if it is dropped
 */
McpSession *
mcp_server_serve (McpServer *self, GIOStream *stream)
{
  static const McpReplySinkFuncs sink_funcs = { sink_send, sink_is_congested, sink_finished, NULL,
                                                sink_reserve };
  static const McpSessionTransport funcs = { throttle, stop_input, flush,
                                             hurry,    write_now,  close_stream };
  static const McpChannelCallbacks callbacks = { on_line,          on_oversize, on_input_ended,
                                                 on_output_failed, on_flushed,  on_overtake };
  StreamTransport *transport;
  McpServices *services;

  g_return_val_if_fail (MCP_IS_SERVER (self), NULL);
  g_return_val_if_fail (G_IS_IO_STREAM (stream), NULL);

  services = mcp_server_get_services (self);
  transport = g_new0 (StreamTransport, 1);
  transport->sink = (McpReplySink){ &sink_funcs, 1, .allowance = &transport->allowance };
  transport->services = services;

  g_main_context_push_thread_default (services->context);
  transport->channel =
      mcp_channel_new (stream, services->policy.max_message_size, &callbacks, transport);
  g_main_context_pop_thread_default (services->context);

  transport->from_file = mcp_channel_input_is_file (transport->channel);
  transport->session = mcp_server_open_session (self, &transport->sink);
  mcp_session_set_transport (transport->session, &funcs, transport);

  return transport->session;
}
