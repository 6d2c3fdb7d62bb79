/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "client/mcp-client-private.h"
#include "runtime/mcp-random-private.h"

#define DEFAULT_POLL_SECONDS 1.0
#define MIN_POLL_SECONDS 0.02
#define MAX_POLL_SECONDS 300.0
/* A task outlives a connection, so polling rides out a restart of the server. */
#define MAX_FAILED_POLLS 5

struct _McpFollowedTask
{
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

static void poll_task (McpOperation *self);

static McpOperation *
new_helper (McpOperation *self, const char *method)
{
  McpOperation *helper = mcp_operation_new (self->client, method, mcp_operation_accept);

  helper->allow_task = TRUE;
  helper->data = self;
  g_string_assign (helper->meta, self->meta->str);
  return helper;
}

static void
on_update_ended (McpOperation *update, const GError *error)
{
  if (error != NULL)
    mcp_operation_fail (update->data, error, NULL);
}

static void
on_updated (McpOperation *update, McpJsonDocument *document, const McpJson *result)
{
  McpOperation *self = update->data;

  if (update->ended != NULL && self->request.id == 0)
    mcp_operation_delay (self, 0, poll_task);
  mcp_operation_succeed (update, NULL, NULL);
}

/* Lets the last update run out without regard to the task. */
static void
forget_update (McpFollowedTask *task)
{
  if (task->update != NULL)
    task->update->ended = NULL;
  g_clear_pointer (&task->update, mcp_operation_unref);
}

static void
send_answers (McpOperation *self, const char *members)
{
  McpOperation *update = new_helper (self, "tasks/update");

  mcp_operation_set_name (update, "taskId", self->followed->id);
  mcp_json_add_run (update->params, members, -1);
  update->on_result = on_updated;
  update->ended = on_update_ended;

  forget_update (self->followed);
  self->followed->update = mcp_operation_ref (update);
  mcp_operation_start (update);
}

static void
ask_new_questions (McpOperation *self, const McpJson *requests)
{
  if (!mcp_json_is (requests, MCP_JSON_OBJECT))
    return;

  MCP_JSON_FOREACH (request, requests)
    if (self->followed != NULL && g_hash_table_add (self->followed->asked, g_strdup (request->key)))
      mcp_operation_add_question (self, request, send_answers);
}

static void
announce_change (McpOperation *self, const char *status, const McpJson *state)
{
  McpFollowedTask *task = self->followed;
  const char *message = mcp_json_get_string (state, "statusMessage");
  const char *updated = mcp_json_get_string (state, "lastUpdatedAt");
  g_autofree char *snapshot =
      g_strjoin ("\n", status, updated != NULL ? updated : "", message, NULL);

  if (g_strcmp0 (snapshot, task->snapshot) == 0)
    return;

  g_free (task->snapshot);
  task->snapshot = g_steal_pointer (&snapshot);
  mcp_operation_note_progress (self);
  if (self->call != NULL)
    mcp_context_queue_post_signal (self->client->queue, self->call,
                                   mcp_call_signals[MCP_CALL_SIGNAL_TASK_CHANGED], task->id, status,
                                   message);
}

static void
finish (McpOperation *self, McpJsonDocument *document, const char *status, const McpJson *state)
{
  const McpJson *result = mcp_json_get (state, "result");
  const McpJson *failure = mcp_json_get (state, "error");
  const char *message = mcp_json_get_string (state, "statusMessage");
  g_autoptr (GError) error = NULL;

  self->followed->finished = TRUE;

  if (g_str_equal (status, "completed") && mcp_json_is (result, MCP_JSON_OBJECT))
    self->on_result (self, document, result);
  else if (g_str_equal (status, "failed"))
    {
      error = mcp_error_new_from_peer (failure != NULL ? failure
                                                       : mcp_json_get (state, "statusMessage"));
      mcp_operation_keep_error (self, document, failure);
      mcp_operation_fail (self, error, mcp_json_get (failure, "data"));
    }
  else if (g_str_equal (status, "cancelled"))
    mcp_operation_fail_new (self, MCP_CLIENT_ERROR_TASK_CANCELLED, "The task was cancelled%s%s",
                            message != NULL ? ": " : "", message != NULL ? message : "");
  else
    mcp_operation_fail_new (self, MCP_CLIENT_ERROR_INVALID_REPLY,
                            "The task has the status \"%.64s\" and no result", status);
}

static void
read_interval (McpFollowedTask *task, const McpJson *state)
{
  double milliseconds;

  if (mcp_json_as_double (mcp_json_get (state, "pollIntervalMs"), &milliseconds))
    task->interval = CLAMP (milliseconds / 1000, MIN_POLL_SECONDS, MAX_POLL_SECONDS);
}

static void
observe (McpOperation *self, McpJsonDocument *document, const McpJson *state)
{
  const char *status = mcp_json_get_string (state, "status");

  if (status == NULL)
    status = "";

  read_interval (self->followed, state);
  announce_change (self, status, state);

  if (g_str_equal (status, "input_required"))
    ask_new_questions (self, mcp_json_get (state, "inputRequests"));
  else if (!g_str_equal (status, "working"))
    finish (self, document, status, state);
}

static void
on_polled (McpOperation *self, McpJsonDocument *document, const McpJson *state)
{
  self->followed->failed_polls = 0;
  observe (self, document, state);
  if (self->followed != NULL)
    mcp_operation_delay (self, self->followed->interval, poll_task);
}

static gboolean
on_poll_failed (McpOperation *self, const GError *error, const McpJson *data)
{
  McpFollowedTask *task = self->followed;

  if (error->domain != MCP_CLIENT_ERROR || error->code == MCP_CLIENT_ERROR_UNAUTHORIZED ||
      error->code == MCP_CLIENT_ERROR_INVALID_REPLY || ++task->failed_polls > MAX_FAILED_POLLS)
    {
      /* Being out of touch with a task is no reason to cancel it. */
      task->finished = TRUE;
      return FALSE;
    }

  mcp_operation_delay (self, MAX (task->interval, 0.25 * (1 << task->failed_polls)), poll_task);
  return TRUE;
}

static void
poll_task (McpOperation *self)
{
  McpFollowedTask *task = self->followed;

  mcp_operation_send_other (self, "tasks/get", task->id, task->params, on_polled, on_poll_failed);
}

static void
on_notified (McpOperation *stream, McpJsonDocument *document, const McpMessage *message)
{
  g_autoptr (McpOperation) self = mcp_operation_ref (stream->data);

  /* Whatever happened before the subscription took hold is not announced. */
  if (!g_str_equal (message->method, "notifications/tasks"))
    {
      if (self->request.id == 0)
        mcp_operation_delay (self, 0, poll_task);
    }
  else if (g_strcmp0 (mcp_json_get_string (message->params, "taskId"), self->followed->id) == 0)
    observe (self, document, message->params);
}

static void
listen_for_changes (McpOperation *self)
{
  McpOperation *stream = new_helper (self, "subscriptions/listen");

  mcp_json_begin_object (stream->params, "notifications");
  mcp_json_begin_array (stream->params, "taskIds");
  mcp_json_add_string (stream->params, NULL, self->followed->id);
  mcp_json_end_array (stream->params);
  mcp_json_end_object (stream->params);
  stream->notified = on_notified;
  mcp_operation_set_timeout (stream, 0);

  self->followed->stream = mcp_operation_ref (stream);
  mcp_operation_start (stream);
}

void
mcp_operation_follow_task (McpOperation *self, const char *task_id, const McpJson *seed)
{
  McpFollowedTask *task = g_new0 (McpFollowedTask, 1);
  GString *params = g_string_new (NULL);
  const char *status = mcp_json_get_string (seed, "status");

  mcp_json_add_string (params, "taskId", task_id);
  task->id = g_strdup (task_id);
  task->params = g_string_free (params, FALSE);
  task->interval = DEFAULT_POLL_SECONDS;
  task->asked = g_hash_table_new_full (mcp_secret_hash, g_str_equal, g_free, NULL);
  self->followed = task;
  self->allow_task = TRUE;

  if (self->clock.timeout_is_default)
    mcp_operation_set_timeout (self, MCP_CLIENT_DEFAULT_TASK_TIMEOUT);
  read_interval (task, seed);
  if (status != NULL)
    announce_change (self, status, seed);

  listen_for_changes (self);
  poll_task (self);
}

void
mcp_operation_leave_task (McpOperation *self)
{
  McpFollowedTask *task = g_steal_pointer (&self->followed);

  if (task == NULL)
    return;

  /* Closing the client leaves a task running: a later client can wait for it. */
  if (!task->finished && self->client->close_error == NULL)
    {
      McpOperation *cancel = new_helper (self, "tasks/cancel");

      mcp_operation_set_name (cancel, "taskId", task->id);
      mcp_operation_start (cancel);
    }

  mcp_operation_dismiss (&task->stream);
  forget_update (task);
  g_hash_table_unref (task->asked);
  g_free (task->id);
  g_free (task->params);
  g_free (task->snapshot);
  g_free (task);
}
