/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "cli-bridge.h"
#include "protocol/mcp-message-private.h"
#include "runtime/mcp-timer-private.h"
#include "transport/mcp-channel-private.h"

/* The limit on messages is the server's to set, so this only bounds our memory. */
#define MAX_LINE (256 * 1024 * 1024)
#define MAX_BACKLOG (1024 * 1024)

typedef enum
{
  PHASE_OPEN,
  PHASE_DRAINING, /* the host has sent its last message */
  PHASE_FLUSHING, /* the server has */
  PHASE_DONE,
} Phase;

typedef struct
{
  McpChannel *host;
  McpChannel *server;
  GHashTable *pending; /* the ids of unanswered requests, as JSON */
  McpTimerQueue *timers;
  McpTimer timer;
  double drain_timeout;
  Phase phase;
  GError *error;
} Bridge;

static char *
id_to_text (const McpJson *id)
{
  GString *text = g_string_new (NULL);

  mcp_json_write (text, id);
  return g_string_free (text, FALSE);
}

static void
track_message (Bridge *self, McpJson *value, gboolean from_host)
{
  g_autofree char *settled = NULL;
  McpMessage message;

  mcp_message_read (&message, value);

  if (from_host && message.kind == MCP_MESSAGE_REQUEST)
    g_hash_table_add (self->pending, id_to_text (message.id));
  else if (message.kind == MCP_MESSAGE_NOTIFICATION &&
           g_str_equal (message.method, "notifications/cancelled"))
    settled = id_to_text (mcp_json_get (message.params, "requestId"));
  else if (!from_host && (message.kind == MCP_MESSAGE_RESULT || message.kind == MCP_MESSAGE_ERROR))
    settled = id_to_text (message.id);

  if (settled != NULL)
    g_hash_table_remove (self->pending, settled);
}

static void
pass_on (Bridge *self, McpChannel *from, McpChannel *to, const char *line, gsize length)
{
  g_autoptr (McpJsonDocument) document =
      mcp_json_document_parse (line, length, MCP_JSON_FLAGS_NONE, MCP_JSON_MAX_DEPTH, NULL);
  McpJson *root = document != NULL ? mcp_json_document_get_root (document) : NULL;

  if (mcp_json_is (root, MCP_JSON_ARRAY))
    {
      MCP_JSON_FOREACH (item, root)
        track_message (self, item, from == self->host);
    }
  else if (root != NULL)
    {
      track_message (self, root, from == self->host);
    }
  else if (from == self->server)
    {
      g_autoptr (GString) id = g_string_new (NULL);

      /* A reply with more values than we read still settles its request. */
      if (mcp_json_salvage_id (line, length, id))
        g_hash_table_remove (self->pending, id->str);
    }

  mcp_channel_send (to, line, length);
  if (mcp_channel_get_backlog (to) > MAX_BACKLOG)
    mcp_channel_set_paused (from, TRUE);
}

static void
give_up (gpointer user_data)
{
  ((Bridge *) user_data)->phase = PHASE_DONE;
}

static void
start_timer (Bridge *self, McpTimerFunc func)
{
  mcp_timer_start (&self->timer, self->timers,
                   g_get_monotonic_time () + mcp_seconds_to_span (self->drain_timeout), func, self);
}

/* Takes @error, which is NULL after a clean end. */
static void
end_server (Bridge *self, GError *error)
{
  g_autoptr (GString) reply = g_string_new (NULL);
  GHashTableIter iter;
  gpointer id;

  self->error = error;
  mcp_channel_close (self->server);
  mcp_channel_stop_input (self->host);

  g_hash_table_iter_init (&iter, self->pending);
  while (g_hash_table_iter_next (&iter, &id, NULL))
    {
      g_string_truncate (reply, 0);
      mcp_message_write_error (
          reply, MCP_REVISION_LATEST, id, MCP_PROTOCOL_ERROR_INTERNAL,
          "The connection to the server ended before the answer. The request may have run.", NULL);
      mcp_channel_send (self->host, reply->str, reply->len);
    }

  self->phase = mcp_channel_get_backlog (self->host) > 0 ? PHASE_FLUSHING : PHASE_DONE;
  start_timer (self, give_up);
}

static void
on_drain_timeout (gpointer user_data)
{
  Bridge *self = user_data;

  end_server (self, g_error_new (MCP_CLI_ERROR, MCP_CLI_STATUS_TIMEOUT,
                                 _ ("The server did not finish within %g s of the end of input"),
                                 self->drain_timeout));
}

static void
on_host_line (const char *line, gsize length, gpointer user_data)
{
  Bridge *self = user_data;

  pass_on (self, self->host, self->server, line, length);
}

static void
on_host_ended (const GError *error, gpointer user_data)
{
  Bridge *self = user_data;

  self->phase = PHASE_DRAINING;
  mcp_channel_close_output (self->server);
  start_timer (self, on_drain_timeout);
}

static void
on_host_gone (const GError *error, gpointer user_data)
{
  give_up (user_data);
}

static void
on_host_flushed (gpointer user_data)
{
  Bridge *self = user_data;

  if (self->phase == PHASE_FLUSHING)
    self->phase = PHASE_DONE;
  else
    mcp_channel_set_paused (self->server, FALSE);
}

static void
on_server_line (const char *line, gsize length, gpointer user_data)
{
  Bridge *self = user_data;

  pass_on (self, self->server, self->host, line, length);
}

static void
on_server_oversize (const char *head, gsize length, gpointer user_data)
{
  end_server (user_data,
              g_error_new (MCP_CLI_ERROR, MCP_CLI_STATUS_FAILED,
                           _ ("The server sent a message of more than %d bytes"), MAX_LINE));
}

static void
on_server_ended (const GError *error, gpointer user_data)
{
  Bridge *self = user_data;

  if (self->phase == PHASE_DRAINING && g_hash_table_size (self->pending) == 0)
    end_server (self, NULL);
  else
    end_server (self, g_error_new_literal (MCP_CLI_ERROR, MCP_CLI_STATUS_UNREACHABLE,
                                           _ ("The server closed the connection")));
}

static void
on_server_flushed (gpointer user_data)
{
  mcp_channel_set_paused (((Bridge *) user_data)->host, FALSE);
}

gboolean
mcp_cli_bridge (GIOStream *host, GIOStream *server, double drain_timeout, GError **error)
{
  /* The server answers the head of a line that is too long as it does any broken one. */
  static const McpChannelCallbacks host_callbacks = {
    .line = on_host_line,
    .oversize = on_host_line,
    .input_ended = on_host_ended,
    .output_failed = on_host_gone,
    .flushed = on_host_flushed,
  };
  static const McpChannelCallbacks server_callbacks = {
    .line = on_server_line,
    .oversize = on_server_oversize,
    .input_ended = on_server_ended,
    .flushed = on_server_flushed,
  };
  Bridge self = { .drain_timeout = drain_timeout };
  g_autoptr (GHashTable) pending = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (McpTimerQueue) timers = mcp_timer_queue_new (NULL);

  self.pending = pending;
  self.timers = timers;
  self.host = mcp_channel_new (host, MAX_LINE, &host_callbacks, &self);
  self.server = mcp_channel_new (server, MAX_LINE, &server_callbacks, &self);

  while (self.phase != PHASE_DONE)
    g_main_context_iteration (NULL, TRUE);

  mcp_timer_stop (&self.timer);
  mcp_channel_unref (self.server);
  mcp_channel_unref (self.host);

  if (self.error != NULL)
    g_propagate_error (error, self.error);

  return self.error == NULL;
}
