/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "client/mcp-followed-task-private.h"

#include "runtime/mcp-random-private.h"

#define DEFAULT_POLL_SECONDS 1.0
#define MIN_POLL_SECONDS 0.02
#define MAX_POLL_SECONDS 300.0
/* A task outlives a connection, so polling rides out a restart of the server. */
#define MAX_FAILED_POLLS 5

struct _McpFollowedTask
{
  McpOperation *operation; /* which frees this when it ends */
  char *id;
  char *params;   /* the member that names it */
  char *snapshot; /* what was last seen, to notice a change */
  double interval;
  guint failed_polls;
  gboolean finished;
  GHashTable *asked;    /* the keys of its questions */
  McpOperation *stream; /* for notifications, which only make the end known sooner */
  McpOperation *update;
};

static void poll_task (McpOperation *operation);

static void
poll_soon (McpFollowedTask *self)
{
  if (!mcp_operation_awaits_reply (self->operation))
    mcp_operation_delay (self->operation, 0, poll_task);
}

static void
on_update_ended (McpOperation *update, const GError *error)
{
  McpFollowedTask *self = mcp_operation_get_data (update);

  if (error != NULL)
    mcp_operation_fail (self->operation, error, NULL);
  else
    poll_soon (self);
}

static void
send_answers (McpOperation *operation, const char *members)
{
  static const McpOperationKind kind = { .ended = on_update_ended, .allows_task = TRUE };
  McpFollowedTask *self = mcp_operation_get_followed_task (operation);
  McpOperation *update = mcp_operation_new_beside (operation, "tasks/update", &kind, self);

  mcp_operation_set_name (update, "taskId", self->id);
  mcp_json_add_run (mcp_operation_get_params (update), members, -1);

  mcp_operation_detach (&self->update);
  self->update = mcp_operation_ref (update);
  mcp_operation_start (update);
}

/* A malformed question ends the operation, and the task with it. */
static void
ask_new_questions (McpOperation *operation, const McpJson *requests)
{
  if (!mcp_json_is (requests, MCP_JSON_OBJECT))
    return;

  MCP_JSON_FOREACH (request, requests)
    {
      McpFollowedTask *self = mcp_operation_get_followed_task (operation);

      if (self != NULL && g_hash_table_add (self->asked, g_strdup (request->key)))
        mcp_operation_add_question (operation, request, send_answers);
    }
}

static void
announce_change (McpFollowedTask *self, const char *status, const McpJson *state)
{
  McpCall *call = mcp_operation_get_call (self->operation);
  const char *message = mcp_json_get_string (state, "statusMessage");
  const char *updated = mcp_json_get_string (state, "lastUpdatedAt");
  g_autofree char *snapshot =
      g_strjoin ("\n", status, updated != NULL ? updated : "", message, NULL);

  if (g_strcmp0 (snapshot, self->snapshot) == 0)
    return;

  g_free (self->snapshot);
  self->snapshot = g_steal_pointer (&snapshot);
  mcp_operation_note_progress (self->operation);
  if (call != NULL)
    mcp_context_queue_post_signal (
        mcp_connection_get_queue (mcp_operation_get_connection (self->operation)), call,
        mcp_call_signals[MCP_CALL_SIGNAL_TASK_CHANGED], self->id, status, message);
}

static void
finish (McpFollowedTask *self, McpJsonDocument *document, const char *status, const McpJson *state)
{
  const McpJson *result = mcp_json_get (state, "result");
  const McpJson *failure = mcp_json_get (state, "error");
  const char *message = mcp_json_get_string (state, "statusMessage");
  g_autoptr (GError) error = NULL;

  self->finished = TRUE;

  if (g_str_equal (status, "completed") && mcp_json_is (result, MCP_JSON_OBJECT))
    mcp_operation_receive_task_result (self->operation, document, result);
  else if (g_str_equal (status, "failed"))
    {
      error = mcp_error_new_from_peer (failure != NULL ? failure
                                                       : mcp_json_get (state, "statusMessage"));
      mcp_operation_keep_error (self->operation, document, failure);
      mcp_operation_fail (self->operation, error, mcp_json_get (failure, "data"));
    }
  else if (g_str_equal (status, "cancelled"))
    mcp_operation_fail_new (self->operation, MCP_CLIENT_ERROR_TASK_CANCELLED,
                            "The task was cancelled%s%s", message != NULL ? ": " : "",
                            message != NULL ? message : "");
  else
    mcp_operation_fail_new (self->operation, MCP_CLIENT_ERROR_INVALID_REPLY,
                            "The task has the status \"%.64s\" and no result", status);
}

static void
read_interval (McpFollowedTask *self, const McpJson *state)
{
  double milliseconds;

  if (mcp_json_as_double (mcp_json_get (state, "pollIntervalMs"), &milliseconds))
    self->interval = CLAMP (milliseconds / 1000, MIN_POLL_SECONDS, MAX_POLL_SECONDS);
}

static void
observe (McpFollowedTask *self, McpJsonDocument *document, const McpJson *state)
{
  const char *status = mcp_json_get_string (state, "status") ?: "";

  read_interval (self, state);
  announce_change (self, status, state);

  if (g_str_equal (status, "input_required"))
    ask_new_questions (self->operation, mcp_json_get (state, "inputRequests"));
  else if (!g_str_equal (status, "working"))
    finish (self, document, status, state);
}

static void
on_polled (McpOperation *operation, McpJsonDocument *document, const McpJson *state)
{
  McpFollowedTask *self = mcp_operation_get_followed_task (operation);

  self->failed_polls = 0;
  observe (self, document, state);
  if (mcp_operation_get_followed_task (operation) != NULL)
    mcp_operation_delay (operation, self->interval, poll_task);
}

static gboolean
on_poll_failed (McpOperation *operation, const GError *error, const McpJson *data)
{
  McpFollowedTask *self = mcp_operation_get_followed_task (operation);

  if (error->domain != MCP_CLIENT_ERROR || error->code == MCP_CLIENT_ERROR_UNAUTHORIZED ||
      error->code == MCP_CLIENT_ERROR_INVALID_REPLY || ++self->failed_polls > MAX_FAILED_POLLS)
    {
      /* Being out of touch with a task is no reason to cancel it. */
      self->finished = TRUE;
      return FALSE;
    }

  mcp_operation_delay (operation, MAX (self->interval, 0.25 * (1 << self->failed_polls)),
                       poll_task);
  return TRUE;
}

static void
poll_task (McpOperation *operation)
{
  McpFollowedTask *self = mcp_operation_get_followed_task (operation);

  mcp_operation_send_other (operation, "tasks/get", self->id, self->params, on_polled,
                            on_poll_failed);
}

static void
on_notified (McpOperation *stream, McpJsonDocument *document, const McpMessage *message)
{
  McpFollowedTask *self = mcp_operation_get_data (stream);
  G_GNUC_UNUSED g_autoptr (McpOperation) held = mcp_operation_ref (self->operation);

  /* Whatever happened before the subscription took hold is not announced. */
  if (!g_str_equal (message->method, "notifications/tasks"))
    poll_soon (self);
  else if (g_strcmp0 (mcp_json_get_string (message->params, "taskId"), self->id) == 0)
    observe (self, document, message->params);
}

static void
listen_for_changes (McpFollowedTask *self)
{
  static const McpOperationKind kind = { .notified = on_notified, .allows_task = TRUE };
  McpOperation *stream =
      mcp_operation_new_beside (self->operation, "subscriptions/listen", &kind, self);
  GString *params = mcp_operation_get_params (stream);

  mcp_json_begin_object (params, "notifications");
  mcp_json_begin_array (params, "taskIds");
  mcp_json_add_string (params, NULL, self->id);
  mcp_json_end_array (params);
  mcp_json_end_object (params);
  mcp_operation_set_timeout (stream, 0);

  self->stream = mcp_operation_ref (stream);
  mcp_operation_start (stream);
}

McpFollowedTask *
mcp_followed_task_new (const char *task_id)
{
  McpFollowedTask *self = g_new0 (McpFollowedTask, 1);
  GString *params = g_string_new (NULL);

  mcp_json_add_string (params, "taskId", task_id);
  self->id = g_strdup (task_id);
  self->params = g_string_free (params, FALSE);
  self->interval = DEFAULT_POLL_SECONDS;
  self->asked = g_hash_table_new_full (mcp_secret_hash, g_str_equal, g_free, NULL);
  return self;
}

void
mcp_followed_task_start (McpFollowedTask *self, McpOperation *operation, const McpJson *seed)
{
  const char *status = mcp_json_get_string (seed, "status");

  self->operation = operation;
  read_interval (self, seed);
  if (status != NULL)
    announce_change (self, status, seed);

  listen_for_changes (self);
  poll_task (operation);
}

void
mcp_followed_task_leave (McpFollowedTask *self)
{
  static const McpOperationKind kind = { .allows_task = TRUE };

  /* Closing the client leaves a task running: a later client can wait for it. */
  if (!self->finished &&
      mcp_connection_get_close_error (mcp_operation_get_connection (self->operation)) == NULL)
    {
      McpOperation *cancel =
          mcp_operation_new_beside (self->operation, "tasks/cancel", &kind, NULL);

      mcp_operation_set_name (cancel, "taskId", self->id);
      mcp_operation_start (cancel);
    }

  mcp_operation_dismiss (&self->stream);
  mcp_operation_detach (&self->update);
  g_hash_table_unref (self->asked);
  g_free (self->id);
  g_free (self->params);
  g_free (self->snapshot);
  g_free (self);
}
