/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/mcp-session-private.h"
#include "transport/mcp-channel-private.h"

/* Carries a session over a GIOStream, one message to a line. */

#define PATIENCE (2 * G_TIME_SPAN_SECOND)

struct _McpStreamTransport
{
  McpReplySink sink;
  McpSession *session; /* NULL once that has closed */
  McpChannel *channel;
  gboolean from_file;
  gboolean paused;
  gboolean was_congested;
  McpTimer patience;
  gsize last_backlog;
};

static void
link_send (McpReplySink *sink, McpMessageKind kind, int code, const char *json, gsize length)
{
  McpStreamTransport *self = (McpStreamTransport *) sink;

  if (self->session != NULL)
    mcp_channel_send (self->channel, json, length);
}

static gboolean
link_is_congested (McpReplySink *sink)
{
  McpStreamTransport *self = (McpStreamTransport *) sink;

  if (self->session == NULL ||
      mcp_channel_get_backlog (self->channel) < self->session->server->policy.max_backlog)
    return FALSE;

  self->was_congested = TRUE;
  return TRUE;
}

static void
link_finished (McpReplySink *sink)
{
  McpStreamTransport *self = (McpStreamTransport *) sink;

  mcp_channel_unref (self->channel);
  g_free (self);
}

/* A full session goes on reading and refuses calls, so that pings and cancellations get through.
 * A file has none of those to hurry, and would lose its calls for no reason. */
void
mcp_stream_transport_throttle (McpStreamTransport *self)
{
  gboolean paused =
      link_is_congested (&self->sink) || (self->from_file && mcp_session_is_full (self->session));

  if (paused != self->paused)
    mcp_channel_set_paused (self->channel, paused);
  self->paused = paused;
}

static void
on_line (const char *line, gsize length, gpointer user_data)
{
  McpStreamTransport *self = user_data;

  mcp_reply_sink_hold (&self->sink);
  mcp_session_receive_text (self->session, line, length, &self->sink);
  mcp_reply_sink_release (&self->sink);
}

static void
on_oversize (const char *head, gsize length, gpointer user_data)
{
  McpStreamTransport *self = user_data;
  g_autoptr (GError) error =
      g_error_new (MCP_ERROR, MCP_ERROR_TOO_LARGE,
                   "the message is larger than the limit of %u bytes (max-message-size)",
                   self->session->server->policy.max_message_size);

  mcp_session_refuse_text (self->session, head, length, error, &self->sink);
}

static void
on_input_ended (const GError *error, gpointer user_data)
{
  McpStreamTransport *self = user_data;

  if (error != NULL)
    g_debug ("Cannot read from the client: %s", error->message);
  mcp_session_drain (self->session);
}

static void
on_output_failed (const GError *error, gpointer user_data)
{
  McpStreamTransport *self = user_data;

  g_debug ("Cannot write to the client: %s", error->message);
  mcp_session_abort (self->session);
}

static void
on_flushed (gpointer user_data)
{
  McpStreamTransport *self = user_data;

  if (self->session->state == MCP_SESSION_FLUSHING)
    {
      mcp_session_abort (self->session);
    }
  else if (self->was_congested)
    {
      self->was_congested = FALSE;
      mcp_stream_transport_throttle (self);
      mcp_session_resume (self->session);
    }
}

void
mcp_stream_transport_stop_input (McpStreamTransport *self)
{
  mcp_channel_stop_input (self->channel);
}

gboolean
mcp_stream_transport_flush (McpStreamTransport *self)
{
  return mcp_channel_get_backlog (self->channel) == 0;
}

void
mcp_stream_transport_write_now (McpStreamTransport *self)
{
  mcp_channel_write_now (self->channel);
}

static void
check_reader (gpointer data)
{
  McpStreamTransport *self = data;
  gsize backlog = mcp_channel_get_backlog (self->channel);

  if (backlog == self->last_backlog)
    {
      mcp_session_abort (self->session);
      return;
    }

  self->last_backlog = backlog;
  mcp_timer_start (&self->patience, self->session->server->timers,
                   g_get_monotonic_time () + PATIENCE, check_reader, self);
}

/* The first look comes in the next iteration, when the last answers are in the backlog. */
void
mcp_stream_transport_hurry (McpStreamTransport *self)
{
  if (mcp_timer_is_running (&self->patience))
    return;

  self->last_backlog = G_MAXSIZE;
  mcp_timer_start (&self->patience, self->session->server->timers, g_get_monotonic_time (),
                   check_reader, self);
}

void
mcp_stream_transport_close (McpStreamTransport *self)
{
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
  static const McpReplySinkFuncs sink_funcs = { link_send, link_is_congested, link_finished };
  static const McpChannelCallbacks callbacks = {
    on_line, on_oversize, on_input_ended, on_output_failed, on_flushed,
  };
  McpStreamTransport *link;

  g_return_val_if_fail (MCP_IS_SERVER (self), NULL);
  g_return_val_if_fail (G_IS_IO_STREAM (stream), NULL);

  link = g_new0 (McpStreamTransport, 1);
  link->sink = (McpReplySink){ &sink_funcs, 1 };

  g_main_context_push_thread_default (self->context);
  link->channel = mcp_channel_new (stream, self->policy.max_message_size, &callbacks, link);
  g_main_context_pop_thread_default (self->context);

  link->from_file = mcp_channel_input_is_file (link->channel);
  link->session = mcp_session_new (self, &link->sink);
  link->session->link = link;
  return link->session;
}
