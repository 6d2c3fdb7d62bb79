/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/mcp-task-private.h"

#include "runtime/mcp-random-private.h"
#include "server/mcp-members-private.h"
#include "server/mcp-rounds-private.h"
#include "server/mcp-session-private.h"

/* How often a store that other processes share is looked at. */
#define POLL_INTERVAL (250 * G_TIME_SPAN_MILLISECOND)
#define MAX_BACKLOG_TO_POLL 1000

/**
 * McpTask:
 *
 * A tool call that outlives its reply.
 *
 * After [method@Request.start_task] the client has the task's id, with which it polls for the
 * result, answers questions and cancels, from any session. The handler carries on with its
 * [class@Request] as before.
 */

struct _McpTask
{
  GObject parent_instance;

  McpServer *server;
  McpRequest *request;    /* while it runs; the server's context only */
  gboolean is_describing; /* likewise */
  char *id;
  char *key;
  char *next_message; /* atomic; as JSON, until it is handed to the store */
};

G_DEFINE_FINAL_TYPE (McpTask, mcp_task, G_TYPE_OBJECT)

static void schedule_poll (McpServer *server);

static void
mcp_task_finalize (GObject *object)
{
  McpTask *self = MCP_TASK (object);

  g_clear_pointer (&self->server, mcp_server_release);
  g_free (self->id);
  g_free (self->key);
  g_free (self->next_message);

  G_OBJECT_CLASS (mcp_task_parent_class)->finalize (object);
}

static void
mcp_task_class_init (McpTaskClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = mcp_task_finalize;
}

static void
mcp_task_init (McpTask *self)
{
  self->id = mcp_random_token ();
}

char *
mcp_task_make_key (const char *caller, const char *id)
{
  return mcp_store_make_key ("task", caller, "id", id);
}

static void
change (McpTask *self, McpTaskChange what, const char *text)
{
  mcp_task_record_change (self->server, self->key, what, text, NULL, NULL);
}

void
mcp_task_forget (McpTask *self)
{
  self->request = NULL;
  g_hash_table_remove (self->server->tasks.running, self->key);
  g_atomic_int_add (&self->server->tasks.n_started, -1);
}

/* Nobody can answer a question that the store did not take. */
static void
on_asked (const char *members, const GError *error, McpRequest *request)
{
  if (error != NULL)
    mcp_request_interrupt (request, error);
}

void
mcp_task_ask (McpTask *self, const char *questions)
{
  mcp_task_record_change (self->server, self->key, MCP_TASK_CHANGE_ASK, questions, on_asked,
                          self->request);
}

void
mcp_task_complete (McpTask *self, const char *result)
{
  change (self, MCP_TASK_CHANGE_COMPLETE, result);
  mcp_task_forget (self);
}

void
mcp_task_fail (McpTask *self, int code, const char *message, const char *data)
{
  g_autoptr (GString) error = g_string_new ("{\"code\":");

  mcp_json_write_integer (error, code);
  mcp_member_write_string (error, "message", message);
  if (data != NULL)
    mcp_member_write (error, "data", data);
  MCP_JSON_APPEND (error, "}");

  change (self, MCP_TASK_CHANGE_FAIL, error->str);
  mcp_task_forget (self);
}

/* The handler did not wait for the store, so however passing the cause, a retry is not safe. */
static void
fail_to_create (McpRequest *receipt, const GError *cause)
{
  g_autoptr (GError) error =
      g_error_new (MCP_ERROR, MCP_ERROR_FAILED,
                   "The task could not be stored, so its call was cancelled. It had started and "
                   "may have had effects; check before retrying. %s",
                   cause->message);

  mcp_request_fail (receipt, error);
}

/* @receipt has taken the task's place in the session, to give the client the id. */
static void
on_created (const char *members, const GError *error, McpRequest *receipt)
{
  McpTask *self = receipt->task;
  McpReply reply;

  if (error != NULL)
    {
      fail_to_create (receipt, error);
      if (self->request != NULL)
        mcp_request_interrupt (self->request, NULL);
    }
  else if (mcp_request_get_state (receipt) == MCP_REQUEST_DONE)
    {
      change (self, MCP_TASK_CHANGE_CANCEL, NULL);
    }
  else
    {
      mcp_reply_begin (&reply, receipt, mcp_server_take_buffer (self->server));
      reply.result_type = "task";
      g_string_append (reply.text, members);
      mcp_request_succeed (receipt, &reply);
    }
}

static McpRequest *
leave_session (McpRequest *request)
{
  McpSession *session = request->session;
  McpMessage message = { .id = request->id, .params = request->params };
  McpRequest *receipt = mcp_request_new (session, request->document, &message, request->sink);

  receipt->method = request->method;
  receipt->revision = request->revision;
  receipt->name = request->name;
  receipt->feature = g_object_ref (request->feature);
  receipt->task = g_object_ref (request->task);
  receipt->started = TRUE;

  mcp_session_remove_request (session, request);
  mcp_session_index_request (session, receipt);
  mcp_request_watch_deadline (receipt);
  return receipt;
}

/* A session ends when its client can send no more or the server is stopping. Nobody could fetch a
 * task's result then, while a drain waits for a call that stays inline. */
static gboolean
is_ending (McpRequest *request)
{
  return request->session->state != MCP_SESSION_OPEN;
}

static void
launch (gpointer data)
{
  McpRequest *request = data;
  McpTask *self = request->task;
  McpTasks *tasks = &self->server->tasks;
  g_autofree char *id = g_strdup_printf ("\"%s\"", self->id);

  if (mcp_request_get_state (request) == MCP_REQUEST_DONE || is_ending (request))
    {
      g_atomic_int_add (&tasks->n_started, -1);
      return;
    }

  self->request = request;
  g_hash_table_insert (tasks->running, self->key, self);
  mcp_task_record_change (self->server, self->key, MCP_TASK_CHANGE_CREATE, id, on_created,
                          leave_session (request));
  mcp_request_watch_deadline (request);
  schedule_poll (self->server);
}

gboolean
mcp_request_check_tasks (McpRequest *self, GError **error)
{
  if (mcp_revision_has (self->revision, MCP_HAS_STATELESS) &&
      mcp_json_get (mcp_json_get (self->capabilities, "extensions"), MCP_EXTENSION_TASKS) != NULL)
    return TRUE;

  g_mutex_lock (&self->lock);
  self->missing_capability = "{\"extensions\":{\"" MCP_EXTENSION_TASKS "\":{}}}";
  g_mutex_unlock (&self->lock);

  g_set_error_literal (error, MCP_PROTOCOL_ERROR, MCP_PROTOCOL_ERROR_MISSING_CAPABILITY,
                       "This needs a client with the extension " MCP_EXTENSION_TASKS);
  return FALSE;
}

/* Only the client's own request can become a task. Those inside it get as long. */
static McpTask *
start_outer_task (McpRequest *self, GError **error)
{
  McpTask *task = NULL;

  if (mcp_request_get_state (self) != MCP_REQUEST_RUNNING)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CANCELLED, "The call has ended");
  else if (self->parent->method->kind != MCP_REQUEST_KIND_TOOL)
    g_set_error_literal (error, MCP_ERROR, MCP_ERROR_FAILED, "Only a tool call can become a task");
  else
    task = mcp_request_start_task (self->parent, error);

  if (task != NULL && self->call == self)
    mcp_request_set_timeout (self, self->server->policy.task_timeout);
  return task;
}

/**
 * mcp_request_start_task:
 * @self: a tool call
 * @error: return location for an error
 *
 * Turns the call into a task: the client gets an id at once and fetches the answer later. The
 * deadline becomes [property@Server:task-timeout]. Calling this again, as a handler does after a
 * round of questions, gives the same task.
 *
 * For a client without tasks this fails with [error@McpGLib.ProtocolError.MISSING_CAPABILITY].
 * Ignore the error to serve that client inline, or fail with it to insist on tasks. It also fails
 * at the limit on tasks. Once the client's input has ended or the server drains, the call stays
 * inline, and this may fail with [error@McpGLib.Error.SHUTDOWN].
 *
 * Returns: (transfer none): the task
 */
McpTask *
mcp_request_start_task (McpRequest *self, GError **error)
{
  g_autoptr (GMutexLocker) locker = NULL;
  McpServer *server;

  g_return_val_if_fail (MCP_IS_REQUEST (self), NULL);
  g_return_val_if_fail (self->method->kind == MCP_REQUEST_KIND_TOOL, NULL);

  if (self->parent != NULL)
    return start_outer_task (self, error);
  if (!mcp_request_check_tasks (self, error))
    return NULL;

  server = self->server;
  locker = g_mutex_locker_new (&self->lock);
  if (self->task != NULL)
    return self->task;

  if (self->state != MCP_REQUEST_RUNNING)
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CANCELLED, "The call has ended");
      return NULL;
    }

  /* A worker may not look at the session, and leaves this to launch(). */
  if (mcp_request_in_context (self) && is_ending (self))
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_SHUTDOWN,
                           "The connection is ending, so a task could not be followed up");
      return NULL;
    }

  if ((guint) g_atomic_int_add (&server->tasks.n_started, 1) >= server->policy.max_tasks)
    {
      g_atomic_int_add (&server->tasks.n_started, -1);
      g_set_error (error, MCP_ERROR, MCP_ERROR_OVERLOADED,
                   "The server is running its limit of %u tasks (max-tasks)",
                   server->policy.max_tasks);
      return NULL;
    }

  self->task = g_object_new (MCP_TYPE_TASK, NULL);
  self->task->server = g_object_ref (server);
  self->task->key = mcp_task_make_key (self->caller, self->task->id);
  self->timeout = server->policy.task_timeout;

  /* From here on the request's answer takes the same way, and so comes second. */
  mcp_request_post (self, launch);
  return self->task;
}

/**
 * mcp_task_get_id:
 * @self: a task
 *
 * Gets the id by which the client knows the task.
 *
 * Returns: the id
 */
const char *
mcp_task_get_id (McpTask *self)
{
  g_return_val_if_fail (MCP_IS_TASK (self), NULL);

  return self->id;
}

static void on_described (const char *members, const GError *error, McpRequest *request);

/* One write at a time, with the latest message, however fast they come. */
static void
store_message (gpointer data)
{
  McpTask *self = data;
  g_autofree char *message = NULL;

  if (self->is_describing || self->request == NULL)
    return;

  message = g_atomic_pointer_exchange (&self->next_message, NULL);
  self->is_describing = message != NULL;
  if (message != NULL)
    mcp_task_record_change (self->server, self->key, MCP_TASK_CHANGE_DESCRIBE, message,
                            on_described, self->request);
}

static void
on_described (const char *members, const GError *error, McpRequest *request)
{
  request->task->is_describing = FALSE;
  store_message (request->task);
}

/**
 * mcp_task_set_status_message:
 * @self: a task
 * @message: what the task is doing
 *
 * Sets what a client sees when it polls. May be called from any thread.
 */
void
mcp_task_set_status_message (McpTask *self, const char *message)
{
  g_autofree char *replaced = NULL;
  GString *text;

  g_return_if_fail (MCP_IS_TASK (self));
  g_return_if_fail (message != NULL);

  text = g_string_new (NULL);
  mcp_json_write_string (text, message, -1);
  replaced = g_atomic_pointer_exchange (&self->next_message, g_string_free (text, FALSE));
  if (replaced == NULL)
    mcp_context_queue_post (self->server->context_queue, store_message, g_object_ref (self),
                            g_object_unref);
}

void
mcp_tasks_init (McpTasks *self)
{
  self->running = g_hash_table_new (g_str_hash, g_str_equal);
}

void
mcp_tasks_clear (McpTasks *self)
{
  mcp_timer_stop (&self->poll);
  g_hash_table_unref (self->running);
}

void
mcp_tasks_interrupt_all (McpTasks *self)
{
  g_autoptr (GError) error = g_error_new_literal (MCP_ERROR, MCP_ERROR_SHUTDOWN,
                                                  "The server stopped while the task was running");

  while (g_hash_table_size (self->running) > 0)
    {
      GHashTableIter iter;
      gpointer task;

      g_hash_table_iter_init (&iter, self->running);
      g_hash_table_iter_next (&iter, NULL, &task);
      g_hash_table_iter_remove (&iter);
      mcp_request_interrupt (MCP_TASK (task)->request, error);
    }
}

void
mcp_tasks_observe (McpServer *server,
                   const char *key,
                   const char *members,
                   const char *answers,
                   gboolean ended)
{
  McpTask *task = g_hash_table_lookup (server->tasks.running, key);
  g_autoptr (McpJsonDocument) document = NULL;

  mcp_subscriptions_task_seen (server, key, members, ended);
  if (task == NULL)
    return;

  if (answers != NULL)
    document = mcp_json_document_parse_own (answers);

  if (ended)
    mcp_request_interrupt (task->request, NULL);
  else if (document != NULL)
    mcp_rounds_take_answers (task->request, mcp_json_document_get_root (document));
}

void
mcp_tasks_refresh (McpServer *server, const char *key)
{
  mcp_task_record_change (server, key, MCP_TASK_CHANGE_NONE, NULL, NULL, NULL);
  schedule_poll (server);
}

static void
poll_store (gpointer data)
{
  McpServer *server = data;
  g_autoptr (GHashTable) keys = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  GHashTableIter iter;
  gpointer key;

  /* A store that is behind is not given more to do. */
  if (mcp_store_queue_get_length (server->store) > MAX_BACKLOG_TO_POLL)
    {
      schedule_poll (server);
      return;
    }

  mcp_subscriptions_collect_tasks (server, keys);
  g_hash_table_iter_init (&iter, server->tasks.running);
  while (g_hash_table_iter_next (&iter, &key, NULL))
    g_hash_table_add (keys, g_strdup (key));

  g_hash_table_iter_init (&iter, keys);
  while (g_hash_table_iter_next (&iter, &key, NULL))
    mcp_tasks_refresh (server, key);
}

static void
schedule_poll (McpServer *server)
{
  if (mcp_store_queue_is_shared (server->store) && !mcp_timer_is_running (&server->tasks.poll))
    mcp_timer_start (&server->tasks.poll, server->timers, g_get_monotonic_time () + POLL_INTERVAL,
                     poll_store, server);
}
