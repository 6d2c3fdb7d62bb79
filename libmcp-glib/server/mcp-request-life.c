/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/mcp-failure-private.h"
#include "server/mcp-idempotency-private.h"
#include "server/mcp-request-private.h"
#include "server/mcp-rounds-private.h"
#include "server/mcp-session-private.h"

/* The way of a request from its message to its one answer. */

struct _McpHeldAnswer
{
  McpReply reply;
  McpFailure failure; /* if the reply has no text */
};

McpRequest *
mcp_request_new (McpSession *session,
                 McpJsonDocument *document,
                 const McpMessage *message,
                 McpReplySink *sink)
{
  McpRequest *self = g_object_new (MCP_TYPE_REQUEST, NULL);
  const McpJson *root = mcp_json_document_get_root (document);

  self->server = g_object_ref (session->server);
  self->scopes = g_strdup (sink->scopes);
  self->document = mcp_json_document_ref (document);
  self->size =
      mcp_json_document_get_size (document) / (root->kind == MCP_JSON_ARRAY ? root->length : 1);
  self->id = message->id;
  self->params = message->params;
  self->meta = mcp_json_get (message->params, "_meta");
  self->caller = g_strdup (sink->caller);
  self->received = self->epoch = g_get_monotonic_time ();
  self->timeout = self->server->policy.timeout;
  self->sink = mcp_reply_sink_hold (sink);

  mcp_session_add_request (session, self);
  return self;
}

void
mcp_request_set_peer (McpRequest *self, McpPeer *peer)
{
  if (self->peer != NULL)
    mcp_peer_end_use (self->peer);
  g_set_object (&self->peer, peer);
  if (peer != NULL)
    mcp_peer_begin_use (peer);
}

void
mcp_request_set_state (McpRequest *self, McpRequestState state)
{
  g_mutex_lock (&self->lock);
  self->state = state;
  g_mutex_unlock (&self->lock);
}

McpRequestState
mcp_request_get_state (McpRequest *self)
{
  McpRequestState state;

  g_mutex_lock (&self->lock);
  state = self->state;
  g_mutex_unlock (&self->lock);
  return state;
}

void
mcp_request_join_queue (McpRequest *self, GQueue *queue)
{
  self->queue = queue;
  g_queue_push_tail_link (queue, &self->queue_link);
}

void
mcp_request_leave_queue (McpRequest *self)
{
  if (self->queue != NULL)
    g_queue_unlink (g_steal_pointer (&self->queue), &self->queue_link);
}

void
mcp_request_post (McpRequest *self, McpContextQueueFunc func)
{
  mcp_context_queue_post (self->server->context_queue, func, g_object_ref (self), g_object_unref);
}

void
mcp_request_send (McpRequest *self,
                  McpMessageKind kind,
                  const char *id,
                  const char *method,
                  const char *params)
{
  mcp_reply_sink_send_call (self->sink, self->server, kind, id, method, params);
}

void
mcp_request_serve (McpRequest *self)
{
  g_autoptr (GError) error = NULL;

  if (!self->method->serve (self, &error))
    mcp_request_fail (self, error);
}

/* Returns whether the caller is the one to end the request, and so has to call retire(). */
static gboolean
conclude (McpRequest *self)
{
  gboolean first;

  g_mutex_lock (&self->lock);
  first = self->state != MCP_REQUEST_DONE;
  self->state = MCP_REQUEST_DONE;
  g_mutex_unlock (&self->lock);
  return first;
}

/* Lets go of everything that belongs to the server's context. */
static void
retire (McpRequest *self)
{
  g_autoptr (McpSession) origin = NULL;

  /* What only hands out a task's id has no entry, and is not the call. */
  if (self->method->kind == MCP_REQUEST_KIND_TOOL && self->name != NULL && self->call == self &&
      (self->entry != NULL || self->task == NULL))
    mcp_stats_call_ended (self);

  if (self->peer != NULL && self->parent == NULL)
    mcp_peer_end_use (self->peer);

  mcp_timer_stop (&self->deadline);
  mcp_timer_stop (&self->retry);
  mcp_callback_clear (&self->later);
  mcp_request_leave_queue (self);
  mcp_request_release_slot (self);
  g_clear_pointer (&self->listener, mcp_listener_free);
  g_clear_pointer (&self->interceptors, mcp_interceptors_unref);
  if (!self->has_worker)
    g_clear_pointer (&self->entry, mcp_entry_unref);

  if (self->session != NULL)
    mcp_session_remove_request (self->session, self);

  g_mutex_lock (&self->lock);
  origin = g_steal_pointer (&self->origin);
  g_mutex_unlock (&self->lock);
  g_object_unref (self);
}

static void
send_result (McpRequest *self, McpReply *reply)
{
  if (self->parent != NULL)
    {
      mcp_request_report_to_parent (self, self->error == NULL ? reply : NULL);
      mcp_reply_clear (reply);
      return;
    }

  mcp_reply_end_result (reply, self);

  if (self->sink != NULL)
    {
      MCP_JSON_APPEND (reply->text, "}");
      self->sink->funcs->send (self->sink, MCP_MESSAGE_RESULT, 0, reply->text->str,
                               reply->text->len);
    }
  else
    {
      mcp_task_complete (self->task, reply->text->str + reply->result_offset);
    }

  mcp_server_return_buffer (self->server, g_steal_pointer (&reply->text));
  mcp_reply_clear (reply);
}

static void
send_error (McpRequest *self, const McpFailure *failure)
{
  g_autoptr (GString) id = NULL;

  if (self->parent != NULL)
    {
      mcp_request_report_to_parent (self, NULL);
      return;
    }
  if (self->sink == NULL)
    {
      mcp_task_fail (self->task, failure->code, failure->message, failure->json);
      return;
    }

  id = g_string_new (NULL);
  mcp_json_document_write_source (self->document, self->id, id);
  mcp_reply_sink_send_error (self->sink, self->server, self->revision, id->str, failure->code,
                             failure->message, failure->json);
}

static void
send_and_retire (McpRequest *self, McpHeldAnswer *answer)
{
  if (answer->reply.text != NULL)
    send_result (self, &answer->reply);
  else
    send_error (self, &answer->failure);

  mcp_failure_clear (&answer->failure);
  retire (self);
}

/* Takes what @answer holds. It waits for the store, unless the request has run out of time or is a
 * task, whose answer goes to the store anyway. */
static void
end_with (McpRequest *self, McpHeldAnswer *answer, McpEffect effect)
{
  gboolean is_task = self->sink == NULL && self->parent == NULL;

  if (self->claim != NULL && mcp_idempotency_settle (self, effect, &answer->reply) &&
      !self->interrupted && !is_task)
    {
      self->held = g_memdup2 (answer, sizeof *answer);
      mcp_timer_stop (&self->retry);
      mcp_request_leave_queue (self);
      mcp_request_release_slot (self);
    }
  else
    {
      send_and_retire (self, answer);
    }
}

void
mcp_request_release_answer (McpRequest *self)
{
  g_autofree McpHeldAnswer *answer = g_steal_pointer (&self->held);

  if (answer != NULL)
    send_and_retire (self, answer);
}

static void
send_success (McpRequest *self, McpReply *reply)
{
  McpHeldAnswer answer = { *reply };

  *reply = (McpReply){ NULL };
  if (answer.reply.result_type != NULL)
    self->outcome = answer.reply.result_type;
  else
    self->outcome = answer.reply.is_error ? "error" : "ok";

  /* A question is not a result: the key is free for the round that answers it. */
  end_with (self, &answer, answer.reply.result_type != NULL ? MCP_EFFECT_NONE : MCP_EFFECT_KNOWN);
}

static void
send_failure (McpRequest *self, const GError *error)
{
  McpHeldAnswer answer = { 0 };

  if (self->parent != NULL)
    self->error = g_error_copy (error);
  mcp_request_adopt_details (self, error);
  mcp_failure_init (&answer.failure, self, error);
  self->outcome = answer.failure.kind;
  if (answer.failure.code == 0)
    mcp_failure_to_reply (&answer.failure, self, &answer.reply);

  end_with (self, &answer, answer.failure.effect);
}

void
mcp_request_succeed (McpRequest *self, McpReply *reply)
{
  if (!conclude (self))
    {
      mcp_reply_clear (reply);
      return;
    }

  mcp_request_end_children (self, NULL);
  send_success (self, reply);
}

void
mcp_request_succeed_with (McpRequest *self, const char *members)
{
  McpReply reply;

  mcp_reply_begin (&reply, self, mcp_server_take_buffer (self->server));
  g_string_append (reply.text, members);
  mcp_request_succeed (self, &reply);
}

void
mcp_request_fail (McpRequest *self, const GError *error)
{
  if (!conclude (self))
    return;

  mcp_request_end_children (self, NULL);
  mcp_rounds_withdraw (self);
  send_failure (self, error);
}

static gboolean
is_question (const GError *error)
{
  return g_error_matches (error, MCP_ERROR, MCP_ERROR_INPUT_REQUIRED);
}

/* Only the client's own request can ask, so the question travels up to that. */
static void
pass_question_up (McpRequest *self, const GError *error)
{
  if (!conclude (self))
    return;

  mcp_request_end_children (self, NULL);
  self->outcome = "input_required";
  self->error = g_error_copy (error);
  if (self->claim != NULL)
    mcp_idempotency_settle (self, MCP_EFFECT_NONE, &(McpReply){ NULL });
  mcp_request_report_to_parent (self, NULL);
  retire (self);
}

static void
deliver (McpRequest *self, McpReply *reply)
{
  if (reply->error == NULL)
    mcp_request_succeed (self, reply);
  else if (is_question (reply->error) && self->parent != NULL)
    pass_question_up (self, reply->error);
  else if (is_question (reply->error))
    mcp_rounds_begin (self);
  else
    mcp_request_fail (self, reply->error);

  mcp_reply_clear (reply);
}

static gboolean
take_posted_reply (McpRequest *self, McpReply *reply)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  *reply = self->reply;
  self->reply = (McpReply){ NULL };
  return reply->text != NULL || reply->error != NULL;
}

static void
deliver_posted (gpointer data)
{
  McpReply reply;

  if (take_posted_reply (data, &reply))
    deliver (data, &reply);
}

void
mcp_request_offer (McpRequest *self, McpReply *reply)
{
  gboolean direct = mcp_request_in_context (self);
  gboolean first;

  g_mutex_lock (&self->lock);
  first = self->state == MCP_REQUEST_RUNNING;
  /* The answer must not overtake what the request has in the context queue. */
  direct = direct && self->n_posted_notes == 0 && self->task == NULL;
  if (first)
    {
      self->state = MCP_REQUEST_ANSWERED;
      if (!direct)
        self->reply = *reply;
    }
  g_mutex_unlock (&self->lock);

  if (!first)
    mcp_reply_clear (reply);
  else if (direct)
    deliver (self, reply);
  else
    mcp_request_post (self, deliver_posted);
}

static gboolean
call_watched (McpRequest *self, const McpCallback *callback, GError **error)
{
  McpServer *server = self->server;
  const char *outer = mcp_watchdog_set_suspect (server->watchdog, self->name);
  gboolean succeeded = callback->handler (self, callback->user_data, error);

  if (server->watchdog != NULL)
    mcp_watchdog_set_suspect (server->watchdog, outer);
  return succeeded;
}

void
mcp_request_invoke (McpRequest *self, const McpCallback *callback, gboolean on_worker)
{
  g_autoptr (GError) error = NULL;
  gboolean wanted;

  g_mutex_lock (&self->lock);
  wanted = self->state == MCP_REQUEST_RUNNING;
  /* Once the request has ended, the context reads this without the lock. */
  for (McpRequest *each = self; wanted && !self->intercepted && each != NULL; each = each->parent)
    g_atomic_int_set (&each->started, TRUE);
  g_mutex_unlock (&self->lock);

  if (!wanted)
    return;
  if (!on_worker && self->server->watchdog != NULL
          ? call_watched (self, callback, &error)
          : callback->handler (self, callback->user_data, &error))
    return;

  /* An exception in Python sets no error. */
  if (error == NULL)
    error =
        g_error_new_literal (MCP_ERROR, MCP_ERROR_FAILED, "The handler failed without saying why");
  mcp_request_return_error (self, error);
}

static void
drop (McpRequest *self, const McpReply *reply)
{
  McpEffect effect = self->started ? MCP_EFFECT_UNKNOWN : MCP_EFFECT_NONE;

  self->outcome = "cancelled";
  if (self->claim != NULL)
    mcp_idempotency_settle (self, reply->text != NULL ? MCP_EFFECT_KNOWN : effect, reply);
  if (self->parent != NULL)
    mcp_request_report_to_parent (self, NULL);
  else if (self->sink == NULL)
    mcp_task_forget (self->task);
  retire (self);
}

static void
drop_held_answer (McpRequest *self)
{
  g_autofree McpHeldAnswer *answer = g_steal_pointer (&self->held);

  mcp_reply_clear (&answer->reply);
  mcp_failure_clear (&answer->failure);
  drop (self, &answer->reply);
}

static void
cut_off (McpRequest *self, const GError *why)
{
  GCancellable *cancellable;
  McpReply reply;

  g_mutex_lock (&self->lock);
  self->interrupted = TRUE;
  cancellable = self->cancellable;
  g_mutex_unlock (&self->lock);

  mcp_request_end_children (self, why);

  /* Handlers of the signal may still add details to the failure. */
  g_cancellable_cancel (cancellable);
  mcp_rounds_withdraw (self);

  /* An answer that a worker gave in time beats the interruption. */
  take_posted_reply (self, &reply);
  if (why == NULL)
    drop (self, &reply);
  else if (reply.text != NULL)
    send_success (self, &reply);
  else if (reply.error != NULL && !is_question (reply.error))
    send_failure (self, reply.error);
  else
    send_failure (self, why);

  mcp_reply_clear (&reply);
}

void
mcp_request_interrupt (McpRequest *self, const GError *why)
{
  /* A store that is slow holds an answer no longer than the handler could have. */
  if (self->held != NULL && why == NULL)
    drop_held_answer (self);
  else if (self->held != NULL)
    mcp_request_release_answer (self);
  else if (conclude (self))
    cut_off (self, why);
}
