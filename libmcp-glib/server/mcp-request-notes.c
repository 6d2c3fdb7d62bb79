/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/mcp-members-private.h"
#include "server/mcp-request-private.h"

#include <math.h>

/* Progress and log messages. They are worth less than memory, so they are dropped when the peer
 * or the main loop is behind. */

#define MAX_POSTED_NOTES 1024
#define HEARTBEAT_INTERVAL (250 * G_TIME_SPAN_MILLISECOND)

typedef struct
{
  McpRequest *request;
  char *method;
  char *params;
} Note;

static void
send_note (McpRequest *self, const char *method, const char *params)
{
  if (self->sink != NULL && !mcp_reply_sink_is_congested (self->sink))
    mcp_request_send (self, MCP_MESSAGE_NOTIFICATION, NULL, method, params);
}

static void
note_deliver (gpointer data)
{
  Note *note = data;
  McpRequest *self = note->request;
  gboolean wanted;

  g_mutex_lock (&self->lock);
  self->n_posted_notes--;
  wanted = self->state != MCP_REQUEST_DONE;
  g_mutex_unlock (&self->lock);

  if (wanted)
    send_note (self, note->method, note->params);
}

static void
note_free (gpointer data)
{
  Note *note = data;

  g_object_unref (note->request);
  g_free (note->method);
  g_free (note->params);
  g_free (note);
}

/* With the lock held, so that notes from several threads keep their order. Takes @params. */
static void
emit_locked (McpRequest *self, const char *method, char *params)
{
  g_autofree char *text = params;

  if (self->n_posted_notes == 0 && mcp_request_in_context (self))
    {
      send_note (self, method, text);
    }
  else if (self->n_posted_notes < MAX_POSTED_NOTES)
    {
      Note *note = g_new (Note, 1);

      *note = (Note){ g_object_ref (self), g_strdup (method), g_steal_pointer (&text) };
      self->n_posted_notes++;
      mcp_context_queue_post (self->server->context_queue, note_deliver, note, note_free);
    }
}

/* The client's own request speaks for those inside it, while they run. */
static McpRequest *
find_speaker (McpRequest *self)
{
  return self->parent == NULL || mcp_request_get_state (self) == MCP_REQUEST_RUNNING ? self->root
                                                                                     : NULL;
}

static void
report_locked (McpRequest *self, double progress, double total, const char *message)
{
  GString *params;

  if (self->state != MCP_REQUEST_RUNNING || !isfinite (progress) || progress <= self->progress)
    return;
  self->progress = progress;

  if (self->task != NULL && message != NULL)
    mcp_task_set_status_message (self->task, message);
  if (self->task != NULL || self->progress_token == NULL)
    return;

  params = g_string_new ("{\"progressToken\":");
  mcp_json_document_write_source (self->document, self->progress_token, params);
  mcp_member_write (params, "progress", "");
  mcp_json_write_double (params, progress);
  if (total > 0 && isfinite (total))
    {
      mcp_member_write (params, "total", "");
      mcp_json_write_double (params, total);
    }
  if (message != NULL && mcp_revision_has (self->revision, MCP_HAS_PROGRESS_MESSAGE))
    mcp_member_write_string (params, "message", message);

  emit_locked (self, "notifications/progress",
               g_string_free (g_string_append_c (params, '}'), FALSE));
}

/**
 * mcp_request_report_progress:
 * @self: a request
 * @progress: how much is done
 * @total: how much there is to do, or 0 if that is not known
 * @message: (nullable): what is happening
 *
 * Reports progress, if the client asked for it and @progress is more than was reported before.
 * It does not move the deadline. For a task, @message becomes the status message.
 */
void
mcp_request_report_progress (McpRequest *self, double progress, double total, const char *message)
{
  g_return_if_fail (MCP_IS_REQUEST (self));

  self = find_speaker (self);
  if (self == NULL)
    return;

  g_mutex_lock (&self->lock);
  report_locked (self, progress, total, message);
  g_mutex_unlock (&self->lock);
}

/**
 * mcp_request_heartbeat:
 * @self: a request
 * @message: (nullable): what is happening
 *
 * Tells the client that the call makes headway, for work that has no measure of progress. Call it
 * as often as something happens: at most four a second are sent, each one more than the last.
 */
void
mcp_request_heartbeat (McpRequest *self, const char *message)
{
  gint64 now = g_get_monotonic_time ();

  g_return_if_fail (MCP_IS_REQUEST (self));

  self = find_speaker (self);
  if (self == NULL)
    return;

  g_mutex_lock (&self->lock);
  if (self->last_heartbeat == 0 || now - self->last_heartbeat >= HEARTBEAT_INTERVAL)
    {
      self->last_heartbeat = now;
      report_locked (self, MAX (self->progress, 0) + 1, 0, message);
    }
  g_mutex_unlock (&self->lock);
}

/**
 * mcp_request_get_log_level:
 * @self: a request
 *
 * Gets the least severe level of the log messages that the client wants.
 *
 * Returns: the level, or [enum@McpGLib.LogLevel.NONE]
 */
McpLogLevel
mcp_request_get_log_level (McpRequest *self)
{
  g_return_val_if_fail (MCP_IS_REQUEST (self), MCP_LOG_LEVEL_NONE);

  return self->log_level;
}

/**
 * mcp_request_log:
 * @self: a request
 * @level: the severity
 * @logger: (nullable): the part of the server that speaks
 * @data: the message: a string, or any other value
 *
 * Sends a log message to the client, if it asked for that level.
 */
void
mcp_request_log (McpRequest *self, McpLogLevel level, const char *logger, JsonNode *data)
{
  g_autoptr (GMutexLocker) locker = NULL;
  GString *params;

  g_return_if_fail (MCP_IS_REQUEST (self));
  g_return_if_fail (level < MCP_LOG_LEVEL_NONE);
  g_return_if_fail (data != NULL);

  self = find_speaker (self);
  if (self == NULL)
    return;

  locker = g_mutex_locker_new (&self->lock);
  if (level < self->log_level || self->state != MCP_REQUEST_RUNNING)
    return;

  params = g_string_new ("{");
  mcp_member_write_string (params, "level", mcp_log_level_to_string (level));
  if (logger != NULL)
    mcp_member_write_string (params, "logger", logger);
  mcp_member_write (params, "data", "");
  mcp_json_write_node (params, data);

  emit_locked (self, "notifications/message",
               g_string_free (g_string_append_c (params, '}'), FALSE));
}

/**
 * mcp_request_send_notification:
 * @self: a request
 * @method: the method
 * @params: (nullable): the text of a JSON object
 *
 * Sends any notification about the request, ahead of its answer. Like progress, it is dropped if
 * the client is behind with reading, or the request has become a task.
 *
 * Since: 1.2
 */
void
mcp_request_send_notification (McpRequest *self, const char *method, const char *params)
{
  g_autofree char *line = NULL;
  gboolean params_are_an_object = mcp_peer_check_params (params, &line);

  g_return_if_fail (MCP_IS_REQUEST (self));
  g_return_if_fail (method != NULL);
  g_return_if_fail (params_are_an_object);

  self = find_speaker (self);
  if (self == NULL)
    return;

  g_mutex_lock (&self->lock);
  if (self->state == MCP_REQUEST_RUNNING)
    emit_locked (self, method, g_steal_pointer (&line));
  g_mutex_unlock (&self->lock);
}
