/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/state/mcp-task-private.h"

#include "runtime/mcp-random-private.h"
#include "server/mcp-session-private.h"
#include "server/mcp-text-map-private.h"
#include "json/mcp-json-writer-private.h"

#define MAX_BACKLOG_TO_POLL 1000

struct _McpTasks
{
  McpTaskRecords records;
  McpServices *services;
  McpStore *watched;
  GHashTable *running; /* store key → McpTask */
  int n_started;       /* atomic; also counts those that are not in the table yet */
  int store_is_away;   /* atomic */
  McpTimer poll;
};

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

  McpServices *services;
  McpRequest *request;    /* while it runs; the server's context only */
  gboolean is_describing; /* likewise */
  char *id;
  char *key;
  char *next_message; /* atomic; as JSON, until it is handed to the store */
};

G_DEFINE_FINAL_TYPE (McpTask, mcp_task, G_TYPE_OBJECT)

static void schedule_poll (McpTasks *self);

static void
mcp_task_finalize (GObject *object)
{
  McpTask *self = MCP_TASK (object);

  g_clear_pointer (&self->services, mcp_services_release);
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
change (McpTask *self,
        McpTaskChange what,
        const char *text,
        McpTaskRecordFunc func,
        gpointer object)
{
  mcp_task_record_change (&self->services->tasks->records, self->key, what, text, func, object);
}

/* As the owner of its request */

static void
task_answer (gpointer owner, McpRequest *request, McpAnswer *answer)
{
  const McpFailure *failure = &answer->failure;
  g_autofree char *error = NULL;

  if (answer->reply.text != NULL)
    {
      mcp_reply_end_result (&answer->reply, mcp_request_get_invocation (request));
      change (owner, MCP_TASK_CHANGE_COMPLETE,
              answer->reply.text->str + answer->reply.result_offset, NULL, NULL);
      return;
    }

  error = mcp_task_record_make_error (failure->code, failure->message, failure->json);
  change (owner, MCP_TASK_CHANGE_FAIL, error, NULL, NULL);
}

static void
task_ended (gpointer owner, McpRequest *request)
{
  McpTask *self = owner;

  self->request = NULL;
  g_hash_table_remove (self->services->tasks->running, self->key);
  g_atomic_int_add (&self->services->tasks->n_started, -1);
}

/* Nobody can answer a question that the store did not take. */
static void
on_asked (const char *members, const GError *error, gpointer request)
{
  if (error != NULL)
    mcp_request_interrupt (request, error);
}

static gboolean
task_ask (gpointer owner, McpRequest *request, GError **error)
{
  McpRounds *rounds = mcp_request_get_rounds (request);
  g_autofree char *questions =
      mcp_rounds_dup_input_requests (rounds, mcp_request_get_invocation (request)->revision);

  if (mcp_rounds_get_open (rounds)->len > 0)
    change (owner, MCP_TASK_CHANGE_ASK, questions, on_asked, request);

  return TRUE;
}

/* Starting */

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
on_created (const char *members, const GError *error, gpointer receipt)
{
  McpTask *self = mcp_request_get_task (receipt);
  McpReply reply;

  if (error != NULL)
    {
      fail_to_create (receipt, error);
      if (self->request != NULL)
        mcp_request_interrupt (self->request, NULL);
    }
  else if (mcp_request_get_state (receipt) == MCP_REQUEST_DONE)
    {
      change (self, MCP_TASK_CHANGE_CANCEL, NULL, NULL, NULL);
    }
  else
    {
      mcp_reply_begin (&reply, mcp_request_get_invocation (receipt));
      reply.result_type = "task";
      mcp_json_add_run (reply.text, members, -1);
      mcp_request_succeed (receipt, &reply);
    }
}

/* A session ends when its client can send no more or the server is stopping. Nobody could fetch a
 * task's result then, while a drain waits for a call that stays inline. */
static gboolean
is_ending (McpRequest *request)
{
  return !mcp_session_is_open (mcp_request_get_session (request));
}

static void
launch (McpRequest *request)
{
  static const McpRequestOwner funcs = { task_answer, task_ended, task_ask };
  McpTask *self = mcp_request_get_task (request);
  McpTasks *tasks = self->services->tasks;
  g_autofree char *id = g_strdup_printf ("\"%s\"", self->id);
  McpRequest *receipt;

  if (mcp_request_get_state (request) == MCP_REQUEST_DONE || is_ending (request))
    {
      g_atomic_int_add (&tasks->n_started, -1);
      return;
    }

  self->request = request;
  g_hash_table_insert (tasks->running, self->key, self);
  receipt = mcp_session_replace_request (mcp_request_get_session (request), request);
  mcp_request_set_owner (request, &funcs, self);
  change (self, MCP_TASK_CHANGE_CREATE, id, on_created, receipt);
  mcp_request_watch_deadline (request);
  schedule_poll (tasks);
}

gboolean
mcp_request_check_tasks (McpRequest *self, GError **error)
{
  const McpInvocation *call = mcp_request_get_invocation (self);

  if (mcp_invocation_is_stateless (call) &&
      mcp_json_get (mcp_json_get (call->capabilities, "extensions"), MCP_EXTENSION_TASKS) != NULL)
    return TRUE;

  mcp_request_set_missing_capability (self, "{\"extensions\":{\"" MCP_EXTENSION_TASKS "\":{}}}");
  g_set_error_literal (error, MCP_PROTOCOL_ERROR, MCP_PROTOCOL_ERROR_MISSING_CAPABILITY,
                       "This needs a client with the extension " MCP_EXTENSION_TASKS);

  return FALSE;
}

static gboolean
check_running (McpRequest *request, GError **error)
{
  if (mcp_request_get_state (request) == MCP_REQUEST_RUNNING)
    return TRUE;

  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CANCELLED, "The call has ended");

  return FALSE;
}

/* Only the client's own request can become a task. Those inside it get as long. */
static McpTask *
start_outer_task (McpRequest *self, GError **error)
{
  McpRequest *parent = mcp_request_get_parent (self);
  McpTask *task;

  if (!check_running (self, error))
    return NULL;

  if (mcp_request_get_invocation (parent)->method->kind != MCP_REQUEST_KIND_TOOL)
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_FAILED,
                           "Only a tool call can become a task");
      return NULL;
    }

  task = mcp_request_start_task (parent, error);
  if (task != NULL &&
      mcp_request_get_invocation (self)->depth > mcp_request_get_invocation (parent)->depth)
    mcp_request_set_timeout (self,
                             mcp_request_get_invocation (self)->services->policy.task_timeout);

  return task;
}

static gboolean
take_place (McpTasks *self, McpRequest *request, GError **error)
{
  guint max_tasks = self->services->policy.max_tasks;

  /* A worker may not look at the session, and leaves this to launch(). */
  if (mcp_services_in_context (self->services) && is_ending (request))
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_SHUTDOWN,
                           "The connection is ending, so a task could not be followed up");
      return FALSE;
    }

  if (g_atomic_int_get (&self->store_is_away))
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_OVERLOADED,
                           "The store for tasks cannot be reached");
      return FALSE;
    }

  if ((guint) g_atomic_int_add (&self->n_started, 1) < max_tasks)
    return TRUE;

  g_atomic_int_add (&self->n_started, -1);
  g_set_error (error, MCP_ERROR, MCP_ERROR_OVERLOADED,
               "The server is running its limit of %u tasks (max-tasks)", max_tasks);

  return FALSE;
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
 * at the limit on tasks, and while the store is away. Once the client's input has ended or the
 * server drains, the call stays inline, and this may fail with [error@McpGLib.Error.SHUTDOWN].
 *
 * Returns: (transfer none): the task
 */
McpTask *
mcp_request_start_task (McpRequest *self, GError **error)
{
  g_autoptr (McpTask) task = NULL;
  const McpInvocation *call;
  McpTask *adopted;

  g_return_val_if_fail (MCP_IS_REQUEST (self), NULL);
  g_return_val_if_fail (mcp_request_get_invocation (self)->method->kind == MCP_REQUEST_KIND_TOOL,
                        NULL);

  if (mcp_request_get_parent (self) != NULL)
    return start_outer_task (self, error);
  if (mcp_request_get_task (self) != NULL)
    return mcp_request_get_task (self);

  call = mcp_request_get_invocation (self);
  if (!mcp_request_check_tasks (self, error) || !check_running (self, error) ||
      !take_place (call->services->tasks, self, error))
    return NULL;

  task = g_object_new (MCP_TYPE_TASK, NULL);
  task->services = mcp_services_hold (call->services);
  task->key = mcp_task_make_key (call->caller, task->id);

  /* From here on the request's answer is posted too, and so comes second. */
  adopted = mcp_request_adopt_task (self, task, mcp_task_set_status_message, launch);
  if (adopted != task)
    g_atomic_int_add (&call->services->tasks->n_started, -1);
  if (adopted == NULL)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CANCELLED, "The call has ended");

  return adopted;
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

static void on_described (const char *members, const GError *error, gpointer data);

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
    change (self, MCP_TASK_CHANGE_DESCRIBE, message, on_described, self);
}

static void
on_described (const char *members, const GError *error, gpointer data)
{
  MCP_TASK (data)->is_describing = FALSE;
  store_message (data);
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
    mcp_context_queue_post (self->services->queue, store_message, g_object_ref (self),
                            g_object_unref);
}

/* All of a server */

static void
on_seen (const char *key, const char *members, const char *answers, gboolean ended, gpointer data)
{
  McpTasks *self = data;
  McpTask *task = g_hash_table_lookup (self->running, key);
  g_autoptr (McpJsonDocument) document = NULL;
  g_autoptr (McpRequest) request = NULL;

  mcp_subscriptions_task_seen (self->services->subscriptions, key, members, ended);
  if (task == NULL)
    return;

  request = g_object_ref (task->request);
  if (ended)
    mcp_request_interrupt (request, NULL);
  else if (answers != NULL)
    document = mcp_json_document_parse_own (answers);

  MCP_JSON_FOREACH (answer, document != NULL ? mcp_json_document_get_root (document) : NULL)
    mcp_request_answer_question (request, answer->key, answer);
}

McpTasks *
mcp_tasks_new (McpStoreQueue *store, McpServices *services)
{
  McpTasks *self = g_new0 (McpTasks, 1);

  self->records = (McpTaskRecords){ store, &services->policy, on_seen, self };
  self->services = services;
  self->running = g_hash_table_new (g_str_hash, g_str_equal);

  return self;
}

void
mcp_tasks_free (McpTasks *self)
{
  mcp_tasks_watch_store (self, NULL);
  mcp_timer_stop (&self->poll);
  g_hash_table_unref (self->running);
  g_free (self);
}

const McpTaskRecords *
mcp_tasks_get_records (McpTasks *self)
{
  return &self->records;
}

guint
mcp_tasks_get_n_running (McpTasks *self)
{
  return g_hash_table_size (self->running);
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
mcp_tasks_refresh (McpTasks *self, const char *key)
{
  mcp_task_record_change (&self->records, key, MCP_TASK_CHANGE_NONE, NULL, NULL, NULL);
  schedule_poll (self);
}

static void
poll_store (gpointer data)
{
  McpTasks *self = data;
  g_autoptr (GHashTable) keys = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  GHashTableIter iter;
  gpointer key;

  /* A store that is behind is not given more to do. */
  if (mcp_store_queue_get_length (self->records.store) > MAX_BACKLOG_TO_POLL)
    {
      schedule_poll (self);
      return;
    }

  mcp_subscriptions_collect_tasks (self->services->subscriptions, keys);
  g_hash_table_iter_init (&iter, self->running);
  while (g_hash_table_iter_next (&iter, &key, NULL))
    g_hash_table_add (keys, g_strdup (key));

  g_hash_table_iter_init (&iter, keys);
  while (g_hash_table_iter_next (&iter, &key, NULL))
    mcp_tasks_refresh (self, key);
}

static void
schedule_poll (McpTasks *self)
{
  if (self->watched == NULL || !mcp_store_get_shared (self->watched) || self->store_is_away ||
      mcp_timer_is_running (&self->poll))
    return;

  mcp_timer_start (&self->poll, self->services->timers,
                   g_get_monotonic_time () +
                       mcp_seconds_to_span (mcp_store_get_poll_interval (self->watched)),
                   poll_store, self);
}

static void
on_store_changed (McpTasks *self, const char *key)
{
  if (g_hash_table_contains (self->running, key) ||
      mcp_subscriptions_has_task (self->services->subscriptions, key))
    mcp_tasks_refresh (self, key);
}

/* What changed while the store was away was not told. */
static void
on_store_available (McpTasks *self)
{
  g_atomic_int_set (&self->store_is_away, !mcp_store_get_available (self->watched));
  if (self->store_is_away)
    mcp_timer_stop (&self->poll);
  else
    poll_store (self);
}

void
mcp_tasks_watch_store (McpTasks *self, McpStore *store)
{
  if (self->watched != NULL)
    g_signal_handlers_disconnect_by_data (self->watched, self);

  g_set_object (&self->watched, store);
  g_atomic_int_set (&self->store_is_away, store != NULL && !mcp_store_get_available (store));
  if (store == NULL)
    return;

  g_signal_connect_swapped (store, "changed", G_CALLBACK (on_store_changed), self);
  g_signal_connect_swapped (store, "notify::available", G_CALLBACK (on_store_available), self);
}
