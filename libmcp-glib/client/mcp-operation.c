/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "client/mcp-operation-private.h"

#include "client/mcp-followed-task-private.h"
#include "client/mcp-round-private.h"
#include "protocol/mcp-question-private.h"
#include "runtime/mcp-number-private.h"

#include <math.h>

#define MAX_ROUNDS 100
#define MAX_QUESTIONS 256
/* Past this many questions the clock runs on, so that a server cannot stop it for ever. */
#define MAX_HOLDS 256
/* A round without questions means "come back later". */
#define RETRY_STEP_SECONDS 0.05

typedef enum
{
  MCP_OPERATION_NEW,
  MCP_OPERATION_WAITING, /* for the client to be open */
  MCP_OPERATION_RUNNING,
  MCP_OPERATION_ENDED,
} McpOperationState;

typedef struct
{
  McpTimer timer;
  gint64 start;
  double timeout; /* 0 for none */
  double stall_timeout;
  gboolean timeout_is_default;
  gint64 last_progress; /* 0 before the first request */
  guint holds;
  gint64 held_since;
  gint64 held_span;
  double exceeded; /* the limit that ended the operation */
} McpOperationClock;

struct _McpOperation
{
  McpConnection *connection; /* valid until the end */
  GList link;
  McpOperationState state;
  McpOperationClock clock;

  /* What it does. */
  const McpOperationKind *kind;
  gpointer data;
  GDestroyNotify data_destroy;
  char *method;
  char *name;
  GString *params; /* members */
  char *verbatim;  /* or all of them as text */
  gboolean unattended;
  gboolean detached;

  /* For whom. */
  GTask *task;
  gulong cancelled_id;
  McpCall *call;
  GString *meta; /* members */
  JsonNode *capabilities;
  McpLogLevel log_level;
  gboolean allow_task;
  gboolean wants_progress;

  /* The request of the moment. */
  struct
  {
    gint64 id; /* 0 unless a reply is due */
    const char *method;
    char *name;
    char *params;
    McpResultFunc on_result;
    McpRecoverFunc recover;
    double progress;
    gboolean returned;
  } request;

  /* A step that is put off. */
  McpTimer delay;
  McpOperationFunc next;

  double held_for; /* questions; one that may be about any of n calls counts as 1/n for each */
  guint rounds;
  guint retries;
  McpRound *round; /* the clock stands still while there is one */
  void (*round_done) (McpOperation *self, const char *members);
  McpFollowedTask *followed;

  gpointer value;
  GDestroyNotify value_destroy;
  GError *error;
  JsonNode *error_data;
  char *error_object; /* as the server wrote it, if it is verbatim */
};

McpOperation *
mcp_operation_new (McpConnection *connection,
                   const char *method,
                   const McpOperationKind *kind,
                   gpointer data)
{
  static const McpOperationKind plain = { 0 };
  const McpClientSettings *settings = mcp_connection_get_settings (connection);
  McpOperation *self = g_atomic_rc_box_new0 (McpOperation);

  self->connection = connection;
  self->link.data = self;
  self->kind = kind ?: &plain;
  self->data = data;
  self->method = g_strdup (method);
  self->params = g_string_new (NULL);
  self->meta = g_string_new (NULL);
  self->allow_task = self->kind->allows_task;
  self->log_level = MCP_LOG_LEVEL_NONE;
  self->clock.start = g_get_monotonic_time ();
  self->clock.timeout = settings->timeout;
  self->clock.timeout_is_default = !settings->timeout_is_set;
  return self;
}

McpOperation *
mcp_operation_new_for_task (McpConnection *connection,
                            const char *method,
                            const McpOperationKind *kind,
                            McpCall *call,
                            GTask *task)
{
  const McpClientSettings *settings = mcp_connection_get_settings (connection);
  McpOperation *self = mcp_operation_new (connection, method, kind, NULL);

  self->task = task;
  self->allow_task = TRUE;
  self->log_level = settings->log_level;
  self->clock.stall_timeout = settings->stall_timeout;

  if (call != NULL)
    {
      const McpCallSettings *own = mcp_call_get_settings (call);

      self->call = g_object_ref (call);
      self->allow_task = own->allow_task;
      if (own->timeout > 0)
        mcp_operation_set_timeout (self, own->timeout);
      if (own->stall_timeout > 0)
        self->clock.stall_timeout = own->stall_timeout;
      if (own->log_level != MCP_LOG_LEVEL_NONE)
        self->log_level = own->log_level;
      if (own->capabilities != NULL)
        self->capabilities = json_node_ref (own->capabilities);
      mcp_operation_add_meta (self, own->meta);
    }

  self->wants_progress =
      self->clock.stall_timeout > 0 || mcp_call_has_handler (call, MCP_CALL_SIGNAL_PROGRESS);
  return self;
}

McpOperation *
mcp_operation_new_beside (McpOperation *other,
                          const char *method,
                          const McpOperationKind *kind,
                          gpointer data)
{
  McpOperation *self = mcp_operation_new (other->connection, method, kind, data);

  g_string_assign (self->meta, other->meta->str);
  return self;
}

McpOperation *
mcp_operation_ref (McpOperation *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
mcp_operation_clear (gpointer data)
{
  McpOperation *self = data;

  if (self->data_destroy != NULL)
    self->data_destroy (self->data);
  if (self->value != NULL && self->value_destroy != NULL)
    self->value_destroy (self->value);

  g_free (self->method);
  g_free (self->verbatim);
  g_free (self->error_object);
  g_free (self->name);
  g_string_free (self->params, TRUE);
  g_string_free (self->meta, TRUE);
  g_free (self->request.name);
  g_free (self->request.params);
  g_clear_pointer (&self->capabilities, json_node_unref);
  g_clear_pointer (&self->error_data, json_node_unref);
  g_clear_error (&self->error);
  g_clear_object (&self->call);
  g_clear_object (&self->task);
}

void
mcp_operation_unref (McpOperation *self)
{
  g_atomic_rc_box_release_full (self, mcp_operation_clear);
}

GPtrArray *
mcp_operation_dup_all (McpConnection *connection)
{
  GPtrArray *operations = g_ptr_array_new_with_free_func ((GDestroyNotify) mcp_operation_unref);

  for (const GList *l = mcp_connection_get_operations (connection); l != NULL; l = l->next)
    g_ptr_array_add (operations, mcp_operation_ref (l->data));
  return operations;
}

McpConnection *
mcp_operation_get_connection (McpOperation *self)
{
  return self->connection;
}

const char *
mcp_operation_get_method (McpOperation *self)
{
  return self->method;
}

const char *
mcp_operation_get_name (McpOperation *self)
{
  return self->name;
}

McpCall *
mcp_operation_get_call (McpOperation *self)
{
  return self->call;
}

gpointer
mcp_operation_get_data (McpOperation *self)
{
  return self->data;
}

GString *
mcp_operation_get_params (McpOperation *self)
{
  return self->params;
}

void
mcp_operation_set_data (McpOperation *self, gpointer data, GDestroyNotify destroy)
{
  self->data = data;
  self->data_destroy = destroy;
}

void
mcp_operation_take_verbatim (McpOperation *self, char *params)
{
  self->verbatim = params;
  self->wants_progress = FALSE;
}

void
mcp_operation_set_unattended (McpOperation *self, gboolean unattended)
{
  self->unattended = unattended;
}

void
mcp_operation_set_name (McpOperation *self, const char *key, const char *name)
{
  self->name = g_strdup (name);
  if (key != NULL)
    mcp_json_add_string (self->params, key, name);
}

void
mcp_operation_add_node (McpOperation *self, const char *key, JsonNode *value)
{
  if (value != NULL && !JSON_NODE_HOLDS_NULL (value))
    mcp_json_add_node (self->params, key, value);
}

void
mcp_operation_add_meta (McpOperation *self, JsonNode *meta)
{
  static const char *const ours[] = {
    "progressToken",      MCP_META_PROTOCOL_VERSION, MCP_META_CLIENT_CAPABILITIES,
    MCP_META_CLIENT_INFO, MCP_META_LOG_LEVEL,        NULL,
  };
  JsonObjectIter iter;
  const char *key;
  JsonNode *value;

  if (meta == NULL || !JSON_NODE_HOLDS_OBJECT (meta))
    return;

  json_object_iter_init_ordered (&iter, json_node_get_object (meta));
  while (json_object_iter_next_ordered (&iter, &key, &value))
    if (!g_strv_contains (ours, key))
      mcp_json_add_node (self->meta, key, value);
}

static McpContextQueue *
get_queue (McpOperation *self)
{
  return mcp_connection_get_queue (self->connection);
}

static JsonNode *
get_capabilities (McpOperation *self)
{
  return self->capabilities ?: mcp_connection_get_settings (self->connection)->capabilities;
}

/* The clock */

static void on_time_up (gpointer user_data);

static double
get_elapsed (McpOperation *self)
{
  const McpOperationClock *clock = &self->clock;
  gint64 end = clock->holds > 0 ? clock->held_since : g_get_monotonic_time ();

  return mcp_span_to_seconds (end - clock->start - clock->held_span);
}

static gint64
get_deadline (const McpOperationClock *clock)
{
  if (clock->timeout <= 0)
    return G_MAXINT64;
  return clock->start + clock->held_span + mcp_seconds_to_span (clock->timeout);
}

static gint64
get_stall_deadline (const McpOperationClock *clock)
{
  if (clock->stall_timeout <= 0 || clock->last_progress == 0)
    return G_MAXINT64;
  return clock->last_progress + mcp_seconds_to_span (clock->stall_timeout);
}

static void
arm (McpOperation *self)
{
  McpOperationClock *clock = &self->clock;
  gint64 deadline = MIN (get_deadline (clock), get_stall_deadline (clock));

  if (clock->holds > 0 || deadline == G_MAXINT64 || self->state == MCP_OPERATION_NEW)
    mcp_timer_stop (&clock->timer);
  else
    mcp_timer_start (&clock->timer, mcp_connection_get_timers (self->connection), deadline,
                     on_time_up, self);
}

static void
on_time_up (gpointer user_data)
{
  McpOperation *self = user_data;
  McpOperationClock *clock = &self->clock;
  double elapsed = get_elapsed (self);
  g_autofree char *subject = self->name != NULL
                                 ? g_strdup_printf ("%s \"%s\"", self->method, self->name)
                                 : g_strdup (self->method);

  if (get_stall_deadline (clock) < get_deadline (clock))
    {
      clock->exceeded = clock->stall_timeout;
      mcp_operation_fail_new (self, MCP_CLIENT_ERROR_STALLED,
                              "%s stalled after %s s: no progress within the limit of %s s",
                              subject, MCP_FORMAT_NUMBER ("%.2f", elapsed),
                              MCP_FORMAT_NUMBER ("%g", clock->stall_timeout));
    }
  else
    {
      clock->exceeded = clock->timeout;
      mcp_operation_fail_new (
          self, MCP_CLIENT_ERROR_TIMEOUT, "%s timed out after %s s (limit %s s)%s", subject,
          MCP_FORMAT_NUMBER ("%.2f", elapsed), MCP_FORMAT_NUMBER ("%g", clock->timeout),
          self->state == MCP_OPERATION_WAITING ? ": the server has not answered the handshake"
                                               : "");
    }
}

void
mcp_operation_set_timeout (McpOperation *self, double seconds)
{
  self->clock.timeout = seconds;
  self->clock.timeout_is_default = FALSE;
  arm (self);
}

void
mcp_operation_note_progress (McpOperation *self)
{
  if (self->clock.stall_timeout <= 0)
    return;

  self->clock.last_progress = g_get_monotonic_time ();
  arm (self);
}

void
mcp_operation_hold (McpOperation *self)
{
  if (self->clock.holds++ == 0)
    self->clock.held_since = g_get_monotonic_time ();
  arm (self);
}

void
mcp_operation_release (McpOperation *self)
{
  McpOperationClock *clock = &self->clock;
  gint64 now = g_get_monotonic_time ();

  if (self->state == MCP_OPERATION_ENDED || --clock->holds > 0)
    return;

  clock->held_span += now - clock->held_since;
  if (clock->last_progress != 0)
    clock->last_progress = now;
  arm (self);
}

gboolean
mcp_operation_hold_for_question (McpOperation *self, guint n_calls)
{
  self->held_for += 1.0 / n_calls;
  if (self->held_for > MAX_HOLDS)
    return FALSE;

  mcp_operation_hold (self);
  return TRUE;
}

static gboolean
is_own_request (McpOperation *self)
{
  return self->request.method == self->method;
}

/* Sending */

static void
write_members_except (GString *out, JsonNode *object, const char *except)
{
  JsonObjectIter iter;
  const char *key;
  JsonNode *value;

  if (object == NULL || !JSON_NODE_HOLDS_OBJECT (object))
    return;

  json_object_iter_init_ordered (&iter, json_node_get_object (object));
  while (json_object_iter_next_ordered (&iter, &key, &value))
    if (!g_str_equal (key, except))
      mcp_json_add_node (out, key, value);
}

/* The tasks extension is ours to declare, since we are the ones to follow a task. */
static void
write_capabilities (McpOperation *self, GString *out)
{
  JsonNode *declared = get_capabilities (self);
  JsonNode *extensions = NULL;

  if (declared != NULL && JSON_NODE_HOLDS_OBJECT (declared))
    extensions = json_object_get_member (json_node_get_object (declared), "extensions");

  mcp_json_begin_object (out, NULL);
  write_members_except (out, declared, "extensions");
  if (extensions != NULL || self->allow_task)
    {
      mcp_json_begin_object (out, "extensions");
      write_members_except (out, extensions, MCP_EXTENSION_TASKS);
      if (self->allow_task)
        mcp_json_add_raw (out, MCP_EXTENSION_TASKS, "{}");
      mcp_json_end_object (out);
    }
  mcp_json_end_object (out);
}

static void
write_meta (McpOperation *self, GString *out)
{
  gboolean stateless = mcp_connection_is_stateless (self->connection);
  gboolean progress = self->wants_progress && is_own_request (self);

  if (!stateless && !progress && self->meta->len == 0)
    return;

  mcp_json_begin_object (out, "_meta");
  mcp_json_add_run (out, self->meta->str, -1);
  if (progress)
    mcp_json_add_int (out, "progressToken", self->request.id);

  if (stateless)
    {
      mcp_json_add_string (out, MCP_META_PROTOCOL_VERSION,
                           mcp_revision_to_string (mcp_connection_get_revision (self->connection)));
      if (self->log_level != MCP_LOG_LEVEL_NONE)
        mcp_json_add_string (out, MCP_META_LOG_LEVEL, mcp_log_level_to_string (self->log_level));
      mcp_json_add_key (out, MCP_META_CLIENT_INFO);
      mcp_connection_write_info (self->connection, out);
      mcp_json_add_key (out, MCP_META_CLIENT_CAPABILITIES);
      write_capabilities (self, out);
    }
  mcp_json_end_object (out);
}

static void
write_params (McpOperation *self, GString *out)
{
  if (self->verbatim != NULL && is_own_request (self))
    {
      mcp_json_add_raw (out, "params", self->verbatim);
      return;
    }

  mcp_json_begin_object (out, "params");
  if (is_own_request (self))
    mcp_json_add_run (out, self->params->str, (gssize) self->params->len);
  mcp_json_add_run (out, self->request.params, -1);
  write_meta (self, out);
  mcp_json_end_object (out);
}

static void
write_request (McpOperation *self, GString *out)
{
  mcp_json_begin_object (out, NULL);
  mcp_json_add_string (out, "jsonrpc", "2.0");
  mcp_json_add_int (out, "id", self->request.id);
  mcp_json_add_string (out, "method", self->request.method);
  write_params (self, out);
  mcp_json_end_object (out);
}

/* Makes the last request, or makes it once more. */
static void
resend (McpOperation *self)
{
  g_autoptr (GString) text = NULL;
  g_autoptr (GError) error = NULL;
  McpOutgoing message;

  /* Between two sessions. */
  if (mcp_connection_get_state (self->connection) != MCP_CONNECTION_OPEN && !self->kind->runs_early)
    {
      self->state = MCP_OPERATION_WAITING;
      mcp_connection_want (self->connection);
      return;
    }

  g_clear_pointer (&self->error_object, g_free);
  self->request.id = mcp_connection_next_id (self->connection);
  self->request.progress = -INFINITY;
  text = g_string_sized_new (self->params->len + 500);
  write_request (self, text);

  message = (McpOutgoing){
    .text = text->str,
    .length = text->len,
    .id = self->request.id,
    .method = self->request.method,
    .name = self->request.name,
    .unattended = self->unattended,
  };
  if (!mcp_connection_send_request (self->connection, &message, &self->request.id, self, &error))
    {
      self->request.id = 0;
      mcp_operation_fail (self, error, NULL);
    }
  else if (is_own_request (self) || self->clock.last_progress == 0)
    mcp_operation_note_progress (self);
}

void
mcp_operation_send_other (McpOperation *self,
                          const char *method,
                          const char *name,
                          const char *params,
                          McpResultFunc on_result,
                          McpRecoverFunc recover)
{
  g_autofree char *old_name = self->request.name;
  g_autofree char *old_params = self->request.params;

  g_assert (self->request.id == 0);

  self->request.method = method;
  self->request.name = g_strdup (name);
  self->request.params = g_strdup (params);
  self->request.on_result = on_result;
  self->request.recover = recover;
  self->request.returned = FALSE;
  resend (self);
}

void
mcp_operation_send (McpOperation *self, const char *extra)
{
  mcp_operation_send_other (self, self->method, self->name, extra,
                            self->kind->on_result ?: mcp_operation_accept, self->kind->recover);
}

/* Stops waiting for the reply, and tells the server so if there is a @reason. */
static void
drop_request (McpOperation *self, const char *reason)
{
  if (self->request.id == 0)
    return;

  /* The client may close right after a tasks/cancel, which must get through all the same. */
  mcp_connection_drop_request (self->connection, self->request.id,
                               g_str_equal (self->request.method, "tasks/cancel"),
                               self->kind->is_handshake ? NULL : reason);
  self->request.id = 0;
}

gboolean
mcp_operation_awaits_reply (McpOperation *self)
{
  return self->request.id != 0;
}

gboolean
mcp_operation_is_stream (McpOperation *self)
{
  return self->kind->notified != NULL;
}

/* Questions and tasks */

static void
end_round (McpOperation *self)
{
  if (self->round == NULL)
    return;

  g_clear_pointer (&self->round, mcp_round_free);
  mcp_operation_release (self);
}

static void
on_round_settled (McpInquiryOutcome outcome, const char *text, gpointer user_data)
{
  g_autoptr (McpOperation) self = mcp_operation_ref (user_data);

  if (outcome != MCP_INQUIRY_ANSWERED)
    {
      mcp_operation_fail_unanswered (self, outcome == MCP_INQUIRY_EXPIRED, text);
      return;
    }

  end_round (self);
  self->round_done (self, text);
}

void
mcp_operation_add_question (McpOperation *self,
                            const McpJson *request,
                            void (*done) (McpOperation *self, const char *members))
{
  const char *method = mcp_json_get_string (request, "method");
  g_autoptr (GError) error = NULL;
  g_autoptr (McpQuestion) question = NULL;

  if (self->state == MCP_OPERATION_ENDED)
    return;

  question = mcp_question_new_from_value (method != NULL ? method : "",
                                          mcp_json_get (request, "params"), &error);
  if (question == NULL || !mcp_question_check_mode (question, get_capabilities (self), &error))
    {
      mcp_operation_fail_new (self, MCP_CLIENT_ERROR_INVALID_REPLY,
                              "The server asked a malformed question: %s", error->message);
      return;
    }

  if (self->round == NULL)
    {
      self->round = mcp_round_new (self->connection, self->call, on_round_settled, self);
      self->round_done = done;
      self->rounds++;
      mcp_operation_hold (self);
    }

  if (self->rounds > MAX_ROUNDS || mcp_round_get_n_questions (self->round) >= MAX_QUESTIONS)
    mcp_operation_fail_new (self, MCP_CLIENT_ERROR_INVALID_REPLY,
                            "The server passed the limit of %d rounds of %d questions", MAX_ROUNDS,
                            MAX_QUESTIONS);
  else
    mcp_round_ask (self->round, request->key, question);
}

static char *
echo_state (const McpJson *state)
{
  GString *member = g_string_new (NULL);

  mcp_json_add_value (member, "requestState", state);

  return g_string_free (member, FALSE);
}

/* Handles an input_required result. */
static void
ask (McpOperation *self, const McpJson *result)
{
  const McpJson *requests = mcp_json_get (result, "inputRequests");
  const McpJson *state = mcp_json_get (result, "requestState");
  g_autofree char *echo = mcp_json_is (state, MCP_JSON_STRING) ? echo_state (state) : NULL;

  if (mcp_json_is (requests, MCP_JSON_OBJECT) && requests->length > 0)
    {
      MCP_JSON_FOREACH (request, requests)
        mcp_operation_add_question (self, request, mcp_operation_send);
      if (self->round != NULL)
        mcp_round_set_state (self->round, echo);
    }
  else if (echo != NULL)
    {
      g_free (self->request.params);
      self->request.params = g_steal_pointer (&echo);
      mcp_operation_delay (self, MIN (self->retries * RETRY_STEP_SECONDS, 1.0), resend);
      self->retries++;
    }
  else
    mcp_operation_fail_new (self, MCP_CLIENT_ERROR_INVALID_REPLY,
                            "The server wants input, but sent neither questions nor state");
}

void
mcp_operation_follow_task (McpOperation *self, const char *task_id, const McpJson *seed)
{
  self->followed = mcp_followed_task_new (task_id);
  self->allow_task = TRUE;
  if (self->clock.timeout_is_default)
    mcp_operation_set_timeout (self, MCP_CLIENT_DEFAULT_TASK_TIMEOUT);

  mcp_followed_task_start (self->followed, self, seed);
}

McpFollowedTask *
mcp_operation_get_followed_task (McpOperation *self)
{
  return self->followed;
}

/* Receiving */

gboolean
mcp_operation_can_ask (McpOperation *self)
{
  static const char *const methods[] = { "tools/call", "resources/read", "prompts/get", NULL };

  return is_own_request (self) && g_strv_contains (methods, self->method);
}

void
mcp_operation_receive_result (McpOperation *operation,
                              McpJsonDocument *document,
                              const McpJson *result)
{
  g_autoptr (McpOperation) self = mcp_operation_ref (operation);
  const char *type = mcp_json_get_string (result, "resultType");
  const char *task_id = mcp_json_get_string (result, "taskId");

  drop_request (self, NULL);

  if (result->kind != MCP_JSON_OBJECT)
    {
      g_autoptr (GError) error =
          g_error_new (MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_INVALID_REPLY,
                       "The server's result for %s is not an object", self->request.method);

      mcp_operation_receive_error (self, error, NULL);
    }
  else if (type == NULL || g_str_equal (type, "complete") ||
           !mcp_connection_is_stateless (self->connection))
    self->request.on_result (self, document, result);
  else if (self->verbatim != NULL && is_own_request (self) && !g_str_equal (type, "task"))
    self->request.on_result (self, document, result);
  else if (g_str_equal (type, "input_required") && mcp_operation_can_ask (self))
    ask (self, result);
  else if (g_str_equal (type, "task") && self->kind->is_raw)
    self->request.on_result (self, document, result);
  else if (g_str_equal (type, "task") && task_id != NULL &&
           g_str_equal (self->request.method, "tools/call"))
    mcp_operation_follow_task (self, task_id, result);
  else
    mcp_operation_fail_new (self, MCP_CLIENT_ERROR_INVALID_REPLY,
                            "The server answered %s with an unusable result of the type \"%.64s\"",
                            self->request.method, type);
}

void
mcp_operation_receive_error (McpOperation *operation, const GError *error, const McpJson *data)
{
  g_autoptr (McpOperation) self = mcp_operation_ref (operation);

  drop_request (self, NULL);
  if (self->request.recover == NULL || !self->request.recover (self, error, data))
    mcp_operation_fail (self, error, data);
}

void
mcp_operation_receive_task_result (McpOperation *self,
                                   McpJsonDocument *document,
                                   const McpJson *result)
{
  self->kind->on_result (self, document, result);
}

void
mcp_operation_receive_progress (McpOperation *self, const McpJson *params)
{
  double progress;
  double total = 0;

  if (!self->wants_progress || !mcp_json_as_double (mcp_json_get (params, "progress"), &progress) ||
      progress <= self->request.progress)
    return;

  self->request.progress = progress;
  mcp_operation_note_progress (self);
  mcp_json_as_double (mcp_json_get (params, "total"), &total);
  if (self->call != NULL)
    mcp_context_queue_post_signal (get_queue (self), self->call,
                                   mcp_call_signals[MCP_CALL_SIGNAL_PROGRESS], progress, total,
                                   mcp_json_get_string (params, "message"));
}

void
mcp_operation_receive_log (McpOperation *self,
                           McpLogLevel level,
                           const char *logger,
                           JsonNode *data)
{
  if (self->call != NULL && (level >= self->log_level || self->log_level == MCP_LOG_LEVEL_NONE))
    mcp_context_queue_post_signal (get_queue (self), self->call,
                                   mcp_call_signals[MCP_CALL_SIGNAL_LOG_MESSAGE], level, logger,
                                   data);
}

void
mcp_operation_receive_news (McpOperation *self,
                            McpJsonDocument *document,
                            const McpMessage *message)
{
  g_autoptr (McpOperation) held = mcp_operation_ref (self);

  self->kind->notified (held, document, message);
}

void
mcp_operation_receive_end (McpOperation *self)
{
  drop_request (self, NULL);
  mcp_operation_finish (self);
}

void
mcp_operation_take_back (McpOperation *operation)
{
  g_autoptr (McpOperation) self = mcp_operation_ref (operation);

  drop_request (self, NULL);
  if (self->request.returned)
    {
      mcp_operation_fail_new (self, MCP_CLIENT_ERROR_UNREACHABLE,
                              "The server does not know the session that it has just begun");
      return;
    }

  self->request.returned = TRUE;
  resend (self);
}

void
mcp_operation_keep_error (McpOperation *self, McpJsonDocument *document, const McpJson *error)
{
  GString *text;

  if (self->verbatim == NULL || !mcp_json_is (error, MCP_JSON_OBJECT))
    return;

  text = g_string_new (NULL);
  mcp_json_document_write_verbatim (document, error, text);
  g_free (self->error_object);
  self->error_object = g_string_free (text, FALSE);
}

GError *
mcp_error_new_from_peer (const McpJson *error)
{
  const char *message = mcp_json_get_string (error, "message");
  gint64 code;

  if (!mcp_json_as_integer (mcp_json_get (error, "code"), &code) || code != (int) code)
    code = MCP_PROTOCOL_ERROR_INTERNAL;
  if (message == NULL)
    message = mcp_json_as_string (error);

  return g_error_new_literal (MCP_PROTOCOL_ERROR, (int) code,
                              message != NULL ? message : "The server gave no reason");
}

/* Starting */

static void
begin (McpOperation *self)
{
  if (self->kind->begin != NULL)
    self->kind->begin (self);
  else
    mcp_operation_send (self, NULL);
}

static void
on_level_set (McpOperation *self, McpJsonDocument *document, const McpJson *result)
{
  mcp_connection_note_log_level (self->connection, self->log_level);
  begin (self);
}

static gboolean
on_level_refused (McpOperation *self, const GError *error, const McpJson *data)
{
  if (error->domain != MCP_PROTOCOL_ERROR)
    return FALSE;

  on_level_set (self, NULL, NULL);
  return TRUE;
}

static gboolean
send_log_level (McpOperation *self)
{
  g_autoptr (GString) params = NULL;

  if (!mcp_connection_lacks_log_level (self->connection, self->log_level))
    return FALSE;

  params = g_string_new (NULL);
  mcp_json_add_string (params, "level", mcp_log_level_to_string (self->log_level));
  mcp_operation_send_other (self, "logging/setLevel", NULL, params->str, on_level_set,
                            on_level_refused);
  return TRUE;
}

gboolean
mcp_operation_is_waiting (McpOperation *self)
{
  return self->state == MCP_OPERATION_WAITING;
}

void
mcp_operation_resume (McpOperation *self)
{
  self->state = MCP_OPERATION_RUNNING;

  if (self->request.method != NULL)
    resend (self);
  else if (!send_log_level (self))
    begin (self);
}

static void
cancel (gpointer data)
{
  g_autoptr (GError) error =
      g_error_new_literal (G_IO_ERROR, G_IO_ERROR_CANCELLED, "The call was cancelled");

  mcp_operation_fail (data, error, NULL);
}

/* Runs on the thread that cancels. */
static void
post_cancellation (GCancellable *cancellable, McpOperation *self)
{
  mcp_context_queue_post (get_queue (self), cancel, mcp_operation_ref (self),
                          (GDestroyNotify) mcp_operation_unref);
}

void
mcp_operation_start (McpOperation *operation)
{
  g_autoptr (McpOperation) self = operation;
  const GError *closed = mcp_connection_get_close_error (self->connection);
  GCancellable *cancellable = self->task != NULL ? g_task_get_cancellable (self->task) : NULL;

  self->state = MCP_OPERATION_WAITING;
  mcp_connection_add_operation (self->connection, &mcp_operation_ref (self)->link);

  if (closed != NULL)
    {
      mcp_operation_fail (self, closed, NULL);
      return;
    }
  if (g_cancellable_is_cancelled (cancellable))
    {
      cancel (self);
      return;
    }

  if (cancellable != NULL)
    self->cancelled_id =
        g_cancellable_connect (cancellable, G_CALLBACK (post_cancellation), self, NULL);
  if (mcp_connection_is_held (self->connection))
    mcp_operation_hold (self);
  arm (self);

  if (mcp_connection_get_state (self->connection) == MCP_CONNECTION_OPEN || self->kind->runs_early)
    mcp_operation_resume (self);
  else
    mcp_connection_want (self->connection);
}

static void
start_submitted (gpointer data)
{
  mcp_operation_start (mcp_operation_ref (data));
}

void
mcp_operation_submit (McpOperation *self)
{
  mcp_context_queue_post (get_queue (self), start_submitted, self,
                          (GDestroyNotify) mcp_operation_unref);
}

static void
on_delay_over (gpointer user_data)
{
  g_autoptr (McpOperation) self = mcp_operation_ref (user_data);

  self->next (self);
}

void
mcp_operation_delay (McpOperation *self, double seconds, McpOperationFunc next)
{
  self->next = next;
  mcp_connection_start_timer (self->connection, &self->delay, seconds, on_delay_over, self);
}

/* Ending */

static void
deliver (gpointer data)
{
  McpOperation *self = data;
  g_autoptr (GTask) task = g_steal_pointer (&self->task);

  if (self->call != NULL)
    mcp_call_set_outcome (self->call, get_elapsed (self), self->clock.exceeded, self->error_data);

  if (self->error_object != NULL)
    g_task_set_task_data (task, g_steal_pointer (&self->error_object), g_free);

  if (self->error != NULL)
    g_task_return_error (task, g_error_copy (self->error));
  else if (self->value != NULL)
    g_task_return_pointer (task, g_steal_pointer (&self->value), self->value_destroy);
  else
    g_task_return_boolean (task, TRUE);
}

static void
end (McpOperation *operation)
{
  g_autoptr (McpOperation) self = operation; /* the reference of the connection's list */
  gboolean was_waiting = self->state == MCP_OPERATION_WAITING;

  self->state = MCP_OPERATION_ENDED;
  mcp_connection_remove_operation (self->connection, &self->link);
  mcp_operation_hold (self);
  mcp_timer_stop (&self->delay);
  if (self->cancelled_id != 0)
    g_cancellable_disconnect (g_task_get_cancellable (self->task), self->cancelled_id);

  drop_request (self, self->error != NULL ? self->error->message : "No longer needed");
  end_round (self);
  g_clear_pointer (&self->followed, mcp_followed_task_leave);
  if (self->error != NULL)
    mcp_connection_operation_failed (self->connection);

  if (self->task != NULL)
    mcp_context_queue_post (get_queue (self), deliver, mcp_operation_ref (self),
                            (GDestroyNotify) mcp_operation_unref);
  if (self->kind->ended != NULL && !self->detached)
    self->kind->ended (self, self->error);
  if (was_waiting)
    mcp_connection_waiter_left (self->connection);
}

void
mcp_operation_succeed (McpOperation *self, gpointer value, GDestroyNotify destroy)
{
  if (self->state == MCP_OPERATION_ENDED)
    {
      if (value != NULL)
        destroy (value);
      return;
    }

  self->value = value;
  self->value_destroy = destroy;
  end (self);
}

void
mcp_operation_fail (McpOperation *self, const GError *error, const McpJson *data)
{
  if (self->state == MCP_OPERATION_ENDED)
    return;

  self->error = g_error_copy (error);
  self->error_data = data != NULL ? mcp_json_to_node (data) : NULL;
  end (self);
}

void
mcp_operation_fail_new (McpOperation *self, McpClientError code, const char *format, ...)
{
  g_autoptr (GError) error = NULL;
  va_list args;

  va_start (args, format);
  error = g_error_new_valist (MCP_CLIENT_ERROR, code, format, args);
  va_end (args);

  mcp_operation_fail (self, error, NULL);
}

void
mcp_operation_fail_unanswered (McpOperation *self, gboolean expired, const char *reason)
{
  if (expired && self->state != MCP_OPERATION_ENDED)
    self->clock.exceeded = mcp_connection_get_settings (self->connection)->input_timeout;
  mcp_operation_fail_new (self, MCP_CLIENT_ERROR_UNANSWERED, "The server asked a question, but %s",
                          reason);
}

gboolean
mcp_operation_has_failed (McpOperation *self)
{
  return self->error != NULL;
}

void
mcp_operation_detach (McpOperation **location)
{
  g_autoptr (McpOperation) self = g_steal_pointer (location);

  if (self == NULL)
    return;

  self->detached = TRUE;
  self->data = NULL;
}

void
mcp_operation_dismiss (McpOperation **location)
{
  g_autoptr (McpOperation) self = *location != NULL ? mcp_operation_ref (*location) : NULL;

  mcp_operation_detach (location);
  if (self != NULL)
    mcp_operation_finish (self);
}

void
mcp_operation_finish (McpOperation *self)
{
  mcp_operation_succeed (self, NULL, NULL);
}

void
mcp_operation_accept (McpOperation *self, McpJsonDocument *document, const McpJson *result)
{
  mcp_operation_succeed (self, NULL, NULL);
}
