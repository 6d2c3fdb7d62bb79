/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/mcp-request-private.h"

#include "protocol/mcp-feature-private.h"
#include "runtime/mcp-number-private.h"
#include "server/admission/mcp-bulkhead-private.h"
#include "server/admission/mcp-rate-limiter-private.h"
#include "server/mcp-peer-private.h"
#include "server/mcp-text-map-private.h"
#include "server/state/mcp-claim-private.h"
#include "json/mcp-json-writer-private.h"

#include <math.h>

/* Notifications are worth less than memory, so they are dropped when the main loop is behind. */
#define MAX_POSTED 1024
#define HEARTBEAT_INTERVAL (250 * G_TIME_SPAN_MILLISECOND)

/**
 * McpRequest:
 *
 * One call of a tool, resource, prompt or completer.
 *
 * A request is answered exactly once. The first call of a `return` method wins; if the deadline
 * passes, the client cancels or the server stops before that, the library ends the request and
 * fires its cancellable. Answers and progress that come later are dropped.
 *
 * Every method may be called from any thread.
 */

struct _McpRequest
{
  GObject parent_instance;

  /* Fixed by the time a handler runs. */
  McpInvocation call;
  McpRequest *parent;
  McpRequest *root; /* the client's own */
  McpRequest *head; /* the one that its first interceptor got, which has the deadline */
  guint position;   /* among the interceptors */
  gboolean intercepted;
  gboolean is_receipt;
  char *key_scope;

  /* Shared with the handler's threads. Only the server's context leaves ANSWERED. */
  GMutex lock;
  McpRequestState state;
  gboolean started; /* a handler has run, so the call may have had effects */
  gboolean interrupted;
  gint64 epoch;   /* when the clock started, moved on by the time spent asking */
  double timeout; /* seconds from the epoch */
  McpReply reply;
  GCancellable *cancellable;
  GTree *details; /* members of a failure */
  const char *missing_capability;
  double progress;
  gint64 last_heartbeat;
  guint n_posted; /* notifications in the context queue */
  McpRounds *rounds;
  McpTask *task;
  void (*describe) (McpTask *task, const char *message);
  McpSession *session;

  /* The server's context only. */
  const McpRequestOwner *owner_funcs;
  gpointer owner;
  GList link; /* in the list of its owner, or of its parent */
  GQueue children;
  gboolean is_passing_on;
  GQueue *queue; /* the one that it waits in */
  GList queue_link;
  McpTimer deadline;
  McpTimer wait;
  McpRequestFunc after_wait;
  McpCallback later;
  gboolean has_waited;
  McpEntry *entry;
  McpInterceptors *interceptors;
  McpTicket ticket;
  McpClaim *claim;
  McpAnswer *held; /* while the store takes the outcome */
  McpListener *listener;
  const char *outcome;  /* once it is done */
  GError *inner_error;  /* of the last child that failed, */
  GTree *inner_details; /* in case this fails with the same */
};

G_DEFINE_FINAL_TYPE (McpRequest, mcp_request, G_TYPE_OBJECT)

static void admit (McpRequest *self);

static void
mcp_request_finalize (GObject *object)
{
  McpRequest *self = MCP_REQUEST (object);

  mcp_reply_clear (&self->reply);
  g_clear_pointer (&self->claim, mcp_claim_free);
  g_clear_pointer (&self->rounds, mcp_rounds_free);
  g_clear_pointer (&self->details, g_tree_unref);
  g_clear_pointer (&self->inner_details, g_tree_unref);
  g_clear_error (&self->inner_error);
  g_clear_object (&self->task);
  g_clear_object (&self->cancellable);
  g_clear_object (&self->parent);
  g_free (self->key_scope);
  g_mutex_clear (&self->lock);
  mcp_invocation_clear (&self->call);

  G_OBJECT_CLASS (mcp_request_parent_class)->finalize (object);
}

static void
mcp_request_class_init (McpRequestClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = mcp_request_finalize;
}

static void
mcp_request_init (McpRequest *self)
{
  g_mutex_init (&self->lock);
  self->root = self->head = self;
  self->link.data = self;
  self->queue_link.data = self;
  self->call.log_level = MCP_LOG_LEVEL_NONE;
  self->progress = -INFINITY;
}

static McpRequest *
create (McpServices *services)
{
  McpRequest *self = g_object_new (MCP_TYPE_REQUEST, NULL);

  self->call.services = mcp_services_hold (services);
  self->call.received = self->epoch = g_get_monotonic_time ();
  self->timeout = services->policy.timeout;

  return self;
}

McpRequest *
mcp_request_new (McpServices *services,
                 McpSession *session,
                 McpJsonDocument *document,
                 const McpMessage *message,
                 McpReplySink *sink)
{
  McpRequest *self = create (services);

  self->session = g_object_ref (session);
  mcp_invocation_read (&self->call, document, message, sink);

  return self;
}

McpRequest *
mcp_request_new_receipt (McpRequest *request)
{
  const McpInvocation *call = &request->call;
  McpMessage message = { .id = call->id, .params = call->params };
  McpRequest *self =
      mcp_request_new (call->services, request->session, call->document, &message, call->sink);

  self->call.method = call->method;
  self->call.revision = self->call.reply_revision = call->revision;
  self->call.name = call->name;
  self->call.feature = g_object_ref (call->feature);
  self->task = g_object_ref (request->task);
  self->is_receipt = self->started = TRUE;

  return self;
}

static McpRequest *
create_child (McpRequest *parent, McpServices *services)
{
  McpRequest *self = create (services);

  self->parent = g_object_ref (parent);
  self->root = parent->root;
  mcp_invocation_copy_client (&self->call, &parent->call);

  return self;
}

McpRequest *
mcp_request_new_step (McpRequest *parent)
{
  McpRequest *self = create_child (parent, parent->call.services);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&parent->lock);

  mcp_invocation_copy_subject (&self->call, &parent->call);
  self->head = parent->head;
  self->position = parent->position + 1;
  self->key_scope = g_strdup (parent->key_scope);
  self->epoch = parent->epoch;
  self->timeout = parent->timeout;

  return self;
}

McpRequest *
mcp_request_new_inner (McpRequest *parent,
                       McpServices *services,
                       const McpMethod *method,
                       McpJsonDocument *params)
{
  McpRequest *self = create_child (parent, services);
  g_autoptr (GString) identity = g_string_new (method->name);
  g_autofree char *digest = NULL;
  g_autofree char *scope = NULL;

  self->call.method = method;
  self->call.document = params;
  self->call.params = mcp_json_document_get_root (params);
  self->call.id = method->subject != NULL ? mcp_json_get (self->call.params, method->subject)
                                          : self->call.params;
  self->call.name = mcp_json_as_string (self->call.id);
  self->call.depth++;

  /* An answer to a question holds only for the call that asked it. */
  mcp_json_write_canonical (identity, self->call.params);
  digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, identity->str, -1);
  scope = g_strdup_printf ("call-%.24s/", digest);
  self->key_scope = mcp_request_dup_scoped_key (parent, scope);

  return self;
}

void
mcp_request_join_parent (McpRequest *self)
{
  McpRequest *parent = self->parent;

  g_queue_push_tail_link (&parent->children, &self->link);
  if (self->head != self && mcp_request_get_state (parent) == MCP_REQUEST_RUNNING)
    {
      self->entry = mcp_entry_ref (parent->entry);
      self->interceptors = mcp_interceptors_ref (parent->interceptors);
    }
}

void
mcp_request_set_owner (McpRequest *self, const McpRequestOwner *funcs, gpointer owner)
{
  self->owner_funcs = funcs;
  self->owner = owner;
}

void
mcp_request_set_peer (McpRequest *self, McpPeer *peer)
{
  if (self->call.peer != NULL)
    mcp_peer_end_use (self->call.peer);
  g_set_object (&self->call.peer, peer);
  if (peer != NULL)
    mcp_peer_begin_use (peer);
}

McpInvocation *
mcp_request_get_invocation (McpRequest *self)
{
  return &self->call;
}

McpRequest *
mcp_request_get_parent (McpRequest *self)
{
  return self->parent;
}

McpRequest *
mcp_request_get_root (McpRequest *self)
{
  return self->root;
}

gboolean
mcp_request_is_intercepted (McpRequest *self)
{
  return self->intercepted;
}

gboolean
mcp_request_is_passing_on (McpRequest *self)
{
  return self->is_passing_on;
}

void
mcp_request_set_passing_on (McpRequest *self, gboolean passing_on)
{
  self->is_passing_on = passing_on;
}

GList *
mcp_request_get_link (McpRequest *self)
{
  return &self->link;
}

McpEntry *
mcp_request_get_entry (McpRequest *self)
{
  return self->entry;
}

McpSession *
mcp_request_get_session (McpRequest *self)
{
  return self->root->session;
}

/**
 * mcp_request_dup_session:
 * @self: a request
 *
 * Gets the session that the request came by. Over HTTP, a client that made no handshake has a new
 * session for each request.
 *
 * Returns: (transfer full) (nullable): the session, or `NULL` once the request has ended
 *
 * Since: 1.2
 */
McpSession *
mcp_request_dup_session (McpRequest *self)
{
  g_autoptr (GMutexLocker) locker = NULL;

  g_return_val_if_fail (MCP_IS_REQUEST (self), NULL);

  locker = g_mutex_locker_new (&self->root->lock);
  return self->root->session != NULL ? g_object_ref (self->root->session) : NULL;
}

static void
set_state (McpRequest *self, McpRequestState state)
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
mcp_request_post (McpRequest *self, McpRequestFunc func)
{
  mcp_context_queue_post (self->call.services->queue, (McpContextQueueFunc) func,
                          g_object_ref (self), g_object_unref);
}

McpTask *
mcp_request_adopt_task (McpRequest *self,
                        McpTask *task,
                        void (*describe) (McpTask *task, const char *message),
                        McpRequestFunc launch)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (self->task == NULL && self->state == MCP_REQUEST_RUNNING)
    {
      self->task = g_object_ref (task);
      self->describe = describe;
      self->timeout = self->call.services->policy.task_timeout;
      mcp_request_post (self, launch);
    }

  return self->task;
}

McpTask *
mcp_request_get_task (McpRequest *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->task;
}

void
mcp_request_set_listener (McpRequest *self, McpListener *listener)
{
  self->listener = listener;
  mcp_request_stop_clock (self);
}

McpListener *
mcp_request_get_listener (McpRequest *self)
{
  return self->listener;
}

/* The deadline */

double
mcp_request_get_timeout (McpRequest *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->timeout;
}

static gint64
get_deadline (McpRequest *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->epoch + mcp_seconds_to_span (self->timeout);
}

static void
on_deadline (gpointer data)
{
  McpRequest *self = data;
  g_autoptr (GError) error = NULL;

  /* A worker may have just moved it. */
  if (self->held == NULL && get_deadline (self) > g_get_monotonic_time ())
    {
      mcp_request_watch_deadline (self);
      return;
    }

  error = g_error_new (MCP_ERROR, MCP_ERROR_TIMEOUT,
                       g_atomic_int_get (&self->started)
                           ? "The call did not finish within %s s"
                           : "The call was still waiting for its turn after %s s",
                       MCP_FORMAT_NUMBER ("%g", mcp_request_get_timeout (self)));
  mcp_request_interrupt (self, error);
}

void
mcp_request_watch_deadline (McpRequest *self)
{
  McpRequestState state = mcp_request_get_state (self);

  /* While it asks, the timer holds the limit on that. A held answer is still under the deadline. */
  if (self->head == self && !self->has_waited && state != MCP_REQUEST_ASKING &&
      (state != MCP_REQUEST_DONE || self->held != NULL))
    mcp_timer_start (&self->deadline, self->call.services->timers, get_deadline (self), on_deadline,
                     self);
}

void
mcp_request_stop_clock (McpRequest *self)
{
  self->has_waited = TRUE;
  mcp_timer_stop (&self->deadline);
}

gboolean
mcp_request_has_waited (McpRequest *self)
{
  return self->has_waited;
}

/**
 * mcp_request_get_cancellable:
 * @self: a request
 *
 * Gets the cancellable to pass to everything that the handler waits for.
 *
 * It fires on the server's context when the client cancels or goes away, when the deadline passes
 * and when the server stops, but not when the handler answers. What a handler of
 * [signal@Gio.Cancellable::cancelled] passes to [method@Request.set_failure_detail] is part of
 * the failure.
 *
 * Returns: (transfer none): the cancellable
 */
GCancellable *
mcp_request_get_cancellable (McpRequest *self)
{
  g_autoptr (GMutexLocker) locker = NULL;

  g_return_val_if_fail (MCP_IS_REQUEST (self), NULL);

  locker = g_mutex_locker_new (&self->lock);
  if (self->cancellable == NULL)
    {
      self->cancellable = g_cancellable_new ();
      if (self->interrupted)
        g_cancellable_cancel (self->cancellable);
    }

  return self->cancellable;
}

/**
 * mcp_request_get_time_left:
 * @self: a request
 *
 * Gets the time until the deadline. Clamp inner waits to it, so that their errors can name the
 * phase that stalled.
 *
 * Returns: seconds, never negative
 */
double
mcp_request_get_time_left (McpRequest *self)
{
  gint64 deadline = G_MAXINT64;

  g_return_val_if_fail (MCP_IS_REQUEST (self), 0);

  for (McpRequest *each = self; each != NULL; each = each->head->parent)
    deadline = MIN (deadline, get_deadline (each->head));
  return mcp_span_to_seconds (MAX (deadline - g_get_monotonic_time (), 0));
}

/**
 * mcp_request_set_timeout:
 * @self: a request
 * @seconds: the new limit, counted from the start of the call
 *
 * Replaces the deadline, for a tool whose arguments say how long it may take.
 */
void
mcp_request_set_timeout (McpRequest *self, double seconds)
{
  g_return_if_fail (MCP_IS_REQUEST (self));
  g_return_if_fail (seconds > 0);

  g_mutex_lock (&self->lock);
  self->timeout = seconds;
  g_mutex_unlock (&self->lock);

  if (self->head != self)
    mcp_request_set_timeout (self->parent, seconds);
  else if (mcp_services_in_context (self->call.services))
    mcp_request_watch_deadline (self);
  else
    mcp_request_post (self, mcp_request_watch_deadline);
}

/* Waiting */

void
mcp_request_wait_in (McpRequest *self, GQueue *queue)
{
  self->queue = queue;
  g_queue_push_tail_link (queue, &self->queue_link);
}

static void
on_waited (gpointer data)
{
  g_autoptr (McpRequest) self = g_object_ref (data);

  mcp_request_stop_waiting (self);
  self->after_wait (self);
}

void
mcp_request_wait_until (McpRequest *self, gint64 time, McpRequestFunc func)
{
  self->after_wait = func;
  mcp_timer_start (&self->wait, self->call.services->timers, time, on_waited, self);
}

void
mcp_request_stop_waiting (McpRequest *self)
{
  mcp_timer_stop (&self->wait);
  if (self->queue != NULL)
    g_queue_unlink (g_steal_pointer (&self->queue), &self->queue_link);
}

/* The details of a failure */

void
mcp_request_take_detail (McpRequest *self, const char *key, char *json)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (self->details == NULL)
    self->details = mcp_text_map_new ();

  if (json != NULL)
    g_tree_replace (self->details, g_strdup (key), json);
  else
    g_tree_remove (self->details, key);
}

static void
set_seconds_detail (McpRequest *self, const char *key, double seconds)
{
  GString *text = g_string_new (NULL);

  mcp_json_write_double (text, seconds);
  mcp_request_take_detail (self, key, g_string_free (text, FALSE));
}

void
mcp_request_set_missing_capability (McpRequest *self, const char *capability)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->missing_capability = capability;
}

static gboolean
has_detail (McpRequest *self, const char *key)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->details != NULL && g_tree_lookup (self->details, key) != NULL;
}

static void
leave_details_to_parent (McpRequest *self, const GError *error)
{
  McpRequest *parent = self->parent;

  if (self->head == self && g_error_matches (error, MCP_ERROR, MCP_ERROR_TIMEOUT) &&
      mcp_request_get_state (parent) != MCP_REQUEST_DONE && !has_detail (self, "timeout_seconds"))
    set_seconds_detail (self, "timeout_seconds", mcp_request_get_timeout (self));

  g_clear_error (&parent->inner_error);
  g_clear_pointer (&parent->inner_details, g_tree_unref);
  parent->inner_error = g_error_copy (error);

  g_mutex_lock (&self->lock);
  parent->inner_details = g_steal_pointer (&self->details);
  g_mutex_unlock (&self->lock);
}

static void
adopt_inner_details (McpRequest *self, const GError *error)
{
  if (self->inner_details == NULL ||
      !g_error_matches (self->inner_error, error->domain, error->code) ||
      strstr (error->message, self->inner_error->message) == NULL)
    return;

  MCP_TREE_FOREACH (node, self->inner_details)
  {
    const char *key = g_tree_node_key (node);

    /* That an inner call can be repeated says nothing of the handler that made it. */
    if (!has_detail (self, key) && (self->intercepted || !g_str_equal (key, "retryable")))
      mcp_request_take_detail (self, key, g_strdup (g_tree_node_value (node)));
  }
}

static void
describe_failure (McpRequest *self, const GError *error, gboolean finished, McpAnswer *answer)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  McpCircumstances facts = {
    .call = &self->call,
    .details = self->details,
    .missing_capability = self->missing_capability,
    .elapsed = g_get_monotonic_time () - self->epoch,
    .timeout = self->timeout,
    .started = g_atomic_int_get (&self->started),
    .finished = finished,
    .is_task = self->call.sink == NULL && self->parent == NULL,
  };

  mcp_failure_init (&answer->failure, &facts, error);
  if (answer->failure.code == 0)
    mcp_failure_to_reply (&answer->failure, &self->call, &answer->reply);
  self->outcome = answer->failure.kind;
}

/* The one answer */

/* Returns whether the caller is the one to end the request, and so has to call retire(). */
static gboolean
conclude (McpRequest *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  gboolean first = self->state != MCP_REQUEST_DONE;

  self->state = MCP_REQUEST_DONE;

  return first;
}

static void
end_children (McpRequest *self, const GError *why)
{
  g_autolist (McpRequest) children = NULL;

  for (GList *link = self->children.tail; link != NULL; link = link->prev)
    children = g_list_prepend (children, g_object_ref (link->data));
  for (GList *link = children; link != NULL; link = link->next)
    mcp_request_interrupt (link->data, why);
}

static void
withdraw_questions (McpRequest *self)
{
  if (self->parent == NULL && mcp_request_has_rounds (self) && self->owner_funcs->withdraw != NULL)
    self->owner_funcs->withdraw (self->owner, self);
}

static void
report_end (McpRequest *self)
{
  McpServices *services = self->call.services;
  McpCallEnd end = { self->outcome };

  g_mutex_lock (&self->lock);
  end.duration = g_get_monotonic_time () - self->epoch;
  end.limit = self->timeout;
  g_mutex_unlock (&self->lock);

  services->tool_call_ended (services->server, self, &end);
}

static void
answer_clear (McpAnswer *answer)
{
  mcp_reply_clear (&answer->reply);
  mcp_failure_clear (&answer->failure);
}

/* Hands over @answer, if there is one, and lets go of all that belongs to the server's context. */
static void
retire (McpRequest *self, McpAnswer *answer)
{
  g_autoptr (McpSession) session = NULL;

  if (self->parent != NULL)
    g_queue_unlink (&self->parent->children, &self->link);
  if (self->parent != NULL && answer != NULL && answer->failure.cause != NULL)
    leave_details_to_parent (self, answer->failure.cause);

  if (answer != NULL)
    {
      self->owner_funcs->answer (self->owner, self, answer);
      answer_clear (answer);
    }

  if (self->call.method->kind == MCP_REQUEST_KIND_TOOL && self->call.name != NULL &&
      self->head == self && !self->is_receipt)
    report_end (self);
  if (self->call.peer != NULL && self->parent == NULL)
    mcp_peer_end_use (self->call.peer);

  mcp_timer_stop (&self->deadline);
  mcp_request_stop_waiting (self);
  mcp_callback_clear (&self->later);
  mcp_ticket_release (&self->ticket);
  if (self->claim != NULL)
    mcp_claim_abandon (self->claim);
  g_clear_pointer (&self->listener, mcp_listener_free);
  g_clear_pointer (&self->interceptors, mcp_interceptors_unref);
  if (!mcp_ticket_has_worker (&self->ticket))
    g_clear_pointer (&self->entry, mcp_entry_unref);

  self->owner_funcs->ended (self->owner, self);

  g_mutex_lock (&self->lock);
  session = g_steal_pointer (&self->session);
  g_mutex_unlock (&self->lock);

  g_object_unref (self);
}

/* An answer that the budget for unsent output has no room for becomes a failure that says so. */
static void
send_answer (McpRequest *self, McpAnswer *answer)
{
  g_autoptr (GError) error = NULL;

  if (self->call.sink != NULL && answer->reply.text != NULL &&
      !mcp_reply_sink_reserve (self->call.sink, answer->reply.text->len, &error))
    {
      answer_clear (answer);
      *answer = (McpAnswer){ 0 };
      describe_failure (self, error, self->started, answer);
    }

  retire (self, answer);
}

static void
release_answer (McpRequest *self)
{
  g_autofree McpAnswer *answer = g_steal_pointer (&self->held);

  if (answer != NULL)
    send_answer (self, answer);
}

/* Takes what @answer holds. It waits for the store, unless the request has run out of time or is a
 * task, whose answer goes to the store anyway. */
static void
end_with (McpRequest *self, McpAnswer *answer, McpEffect effect)
{
  gboolean is_task = self->call.sink == NULL && self->parent == NULL;

  if (self->claim != NULL && mcp_claim_settle (self->claim, effect, &answer->reply) &&
      !self->interrupted && !is_task)
    {
      self->held = g_memdup2 (answer, sizeof *answer);
      mcp_request_stop_waiting (self);
      mcp_ticket_release (&self->ticket);
    }
  else
    {
      send_answer (self, answer);
    }
}

static void
end_in_success (McpRequest *self, McpReply *reply)
{
  McpAnswer answer = { *reply };

  *reply = (McpReply){ NULL };
  self->outcome = answer.reply.result_type ?: answer.reply.is_error ? "error" : "ok";

  /* A question is not a result: the key is free for the round that answers it. */
  end_with (self, &answer, answer.reply.result_type != NULL ? MCP_EFFECT_NONE : MCP_EFFECT_KNOWN);
}

static void
end_in_failure (McpRequest *self, const GError *error)
{
  McpAnswer answer = { 0 };

  adopt_inner_details (self, error);
  describe_failure (self, error, FALSE, &answer);
  end_with (self, &answer, answer.failure.effect);
}

static void
end_unanswered (McpRequest *self, const McpReply *reply)
{
  McpEffect effect = self->started ? MCP_EFFECT_UNKNOWN : MCP_EFFECT_NONE;

  self->outcome = "cancelled";
  if (self->claim != NULL)
    mcp_claim_settle (self->claim, reply->text != NULL ? MCP_EFFECT_KNOWN : effect, reply);
  retire (self, NULL);
}

void
mcp_request_succeed (McpRequest *self, McpReply *reply)
{
  if (conclude (self))
    {
      end_children (self, NULL);
      end_in_success (self, reply);
    }

  mcp_reply_clear (reply);
}

void
mcp_request_succeed_with (McpRequest *self, const char *members)
{
  McpReply reply;

  mcp_reply_begin (&reply, &self->call);
  mcp_json_add_run (reply.text, members, -1);
  mcp_request_succeed (self, &reply);
}

void
mcp_request_fail (McpRequest *self, const GError *error)
{
  if (!conclude (self))
    return;

  end_children (self, NULL);
  withdraw_questions (self);
  end_in_failure (self, error);
}

static gboolean
is_question (const GError *error)
{
  return g_error_matches (error, MCP_ERROR, MCP_ERROR_INPUT_REQUIRED);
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
cut_off (McpRequest *self, const GError *why)
{
  GCancellable *cancellable;
  McpReply reply;

  g_mutex_lock (&self->lock);
  self->interrupted = TRUE;
  cancellable = self->cancellable;
  g_mutex_unlock (&self->lock);

  end_children (self, why);
  /* Handlers of the signal may still add details to the failure. */
  g_cancellable_cancel (cancellable);
  withdraw_questions (self);

  /* An answer that a worker gave in time beats the interruption. */
  take_posted_reply (self, &reply);
  if (why == NULL)
    end_unanswered (self, &reply);
  else if (reply.text != NULL)
    end_in_success (self, &reply);
  else
    end_in_failure (self, reply.error != NULL && !is_question (reply.error) ? reply.error : why);

  mcp_reply_clear (&reply);
}

void
mcp_request_interrupt (McpRequest *self, const GError *why)
{
  /* A store that is slow holds an answer no longer than the handler could have. */
  if (self->held != NULL && why != NULL)
    {
      release_answer (self);
    }
  else if (self->held != NULL)
    {
      g_autofree McpAnswer *answer = g_steal_pointer (&self->held);

      answer_clear (answer);
      end_unanswered (self, &answer->reply);
    }
  else if (conclude (self))
    {
      cut_off (self, why);
    }
}

/* Rounds of questions */

McpRounds *
mcp_request_get_rounds (McpRequest *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->root->lock);

  if (self->root->rounds == NULL)
    g_atomic_pointer_set (&self->root->rounds, mcp_rounds_new ());

  return self->root->rounds;
}

gboolean
mcp_request_has_rounds (McpRequest *self)
{
  return g_atomic_pointer_get (&self->root->rounds) != NULL;
}

char *
mcp_request_dup_scoped_key (McpRequest *self, const char *key)
{
  const char *scope = self->key_scope != NULL ? self->key_scope : "";

  if (self->intercepted)
    return g_strdup_printf ("%sinterceptor-%u/%s", scope, self->position, key);
  return g_strconcat (scope, key, NULL);
}

static void
end_round (McpRequest *request)
{
  g_autoptr (McpRequest) self = g_object_ref (request);
  gint64 taken = mcp_rounds_end (self->rounds);

  g_mutex_lock (&self->lock);
  self->epoch += taken;
  self->state = MCP_REQUEST_WAITING;
  g_mutex_unlock (&self->lock);

  mcp_request_watch_deadline (self);
  mcp_request_run (self);
}

static void
on_input_limit (gpointer data)
{
  McpRequest *self = data;
  g_autoptr (GError) error = g_error_new_literal (MCP_ERROR, MCP_ERROR_TIMEOUT,
                                                  "The client did not answer a question in time");

  mcp_request_take_detail (self, "phase", g_strdup ("\"input\""));
  set_seconds_detail (self, "timeout_seconds", self->call.services->policy.input_timeout);
  mcp_request_interrupt (self, error);
}

static gboolean
check_round (McpRequest *self, guint round, GError **error)
{
  guint max_rounds = self->call.services->policy.max_input_rounds;

  if (!mcp_invocation_can_ask (&self->call))
    g_set_error_literal (error, MCP_ERROR, MCP_ERROR_FAILED,
                         "A completer or custom method cannot ask questions");
  else if (round > max_rounds)
    g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED,
                 "The call asked for more than %u rounds of input (max-input-rounds)", max_rounds);
  else
    return TRUE;

  return FALSE;
}

static void
begin_round (McpRequest *request)
{
  g_autoptr (McpRequest) self = g_object_ref (request);
  McpServices *services = self->call.services;
  McpRounds *rounds = mcp_request_get_rounds (self);
  guint round = mcp_rounds_begin (rounds);
  gint64 now = g_get_monotonic_time ();
  g_autoptr (GError) error = NULL;

  set_state (self, MCP_REQUEST_ASKING);
  self->is_passing_on = FALSE;
  end_children (self, NULL);
  mcp_ticket_release (&self->ticket);
  mcp_request_stop_waiting (self);
  mcp_timer_start (&self->deadline, services->timers,
                   now + mcp_seconds_to_span (services->policy.input_timeout), on_input_limit,
                   self);

  if (!check_round (self, round, &error) || !self->owner_funcs->ask (self->owner, self, &error))
    mcp_request_fail (self, error);
  else if (mcp_request_get_state (self) == MCP_REQUEST_ASKING &&
           mcp_rounds_get_open (rounds)->len == 0)
    mcp_request_wait_until (self, now, end_round);
}

void
mcp_request_answer_question (McpRequest *self, const char *key, const McpJson *answer)
{
  if (mcp_request_get_state (self) != MCP_REQUEST_ASKING ||
      mcp_rounds_get_open (self->rounds)->len == 0)
    return;

  mcp_rounds_answer (self->rounds, key, answer);
  if (mcp_rounds_get_open (self->rounds)->len == 0)
    end_round (self);
}

/* Only the client's own request can ask, so the question travels up to that. */
static void
pass_question_up (McpRequest *self, const GError *error)
{
  McpAnswer answer = { 0 };

  if (!conclude (self))
    return;

  end_children (self, NULL);
  self->outcome = "input_required";
  if (self->claim != NULL)
    mcp_claim_settle (self->claim, MCP_EFFECT_NONE, &answer.reply);

  answer.failure.cause = g_error_copy (error);
  retire (self, &answer);
}

/* What a handler gives */

static void
deliver (McpRequest *self, McpReply *reply)
{
  if (reply->error == NULL)
    mcp_request_succeed (self, reply);
  else if (!is_question (reply->error))
    mcp_request_fail (self, reply->error);
  else if (self->parent != NULL)
    pass_question_up (self, reply->error);
  else
    begin_round (self);

  mcp_reply_clear (reply);
}

static void
deliver_posted (McpRequest *self)
{
  McpReply reply;

  if (take_posted_reply (self, &reply))
    deliver (self, &reply);
}

void
mcp_request_offer (McpRequest *self, McpReply *reply)
{
  gboolean direct = mcp_services_in_context (self->call.services);
  gboolean first;

  g_mutex_lock (&self->lock);
  first = self->state == MCP_REQUEST_RUNNING;
  /* The answer must not overtake what the request has in the context queue. */
  direct = direct && self->n_posted == 0 && self->task == NULL;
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

/**
 * mcp_request_return_error:
 * @self: a request
 * @error: why it failed
 *
 * Fails the request, as returning `FALSE` from its handler does.
 *
 * A tool call gets a result that a model can act on: the kind of failure, the message, the time
 * taken and whether a retry is safe. The kind comes from [error@Error], or from the matching code
 * of [error@Gio.IOErrorEnum]. An error in [error@ProtocolError] becomes a JSON-RPC error with that
 * code, as does any failure of a resource, prompt or completer.
 */
void
mcp_request_return_error (McpRequest *self, const GError *error)
{
  McpReply reply = { NULL };

  g_return_if_fail (MCP_IS_REQUEST (self));
  g_return_if_fail (error != NULL);

  reply.error = g_error_copy (error);
  mcp_request_offer (self, &reply);
}

/* Running the handler */

static gboolean
call_watched (McpRequest *self, const McpCallback *callback, GError **error)
{
  McpServices *services = self->call.services;
  const char *outer = mcp_watchdog_set_suspect (services->watchdog, self->call.name);
  gboolean succeeded = callback->handler (self, callback->user_data, error);

  if (services->watchdog != NULL)
    mcp_watchdog_set_suspect (services->watchdog, outer);

  return succeeded;
}

/* Calls @callback, and turns its failure into the answer. */
static void
invoke (McpRequest *self, const McpCallback *callback, gboolean on_worker)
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
  if (!on_worker && self->call.services->watchdog != NULL
          ? call_watched (self, callback, &error)
          : callback->handler (self, callback->user_data, &error))
    return;

  /* An exception in Python sets no error. */
  if (error == NULL)
    error =
        g_error_new_literal (MCP_ERROR, MCP_ERROR_FAILED, "The handler failed without saying why");
  mcp_request_return_error (self, error);
}

static const McpCallback *
get_handler (McpRequest *self)
{
  return self->call.method->kind == MCP_REQUEST_KIND_COMPLETION ? &self->entry->complete
                                                                : &self->entry->serve;
}

/* The handler may answer and remove its feature before it returns. */
static void
invoke_here (McpRequest *self, const McpCallback *callback)
{
  McpEntry *entry = mcp_entry_ref (self->entry);

  invoke (self, callback, FALSE);
  mcp_entry_unref (entry);
}

static void
start_handler (gpointer data)
{
  McpRequest *self = data;

  set_state (self, MCP_REQUEST_RUNNING);
  if (self->ticket.blocking)
    mcp_ticket_run_worker (&self->ticket);
  else
    invoke_here (self, get_handler (self));
}

static void
on_slot (gpointer data)
{
  McpRequest *self = data;

  if (self->claim == NULL || mcp_claim_record (self->claim))
    start_handler (self);
}

static gboolean
on_turn (gpointer data)
{
  McpRequest *self = data;

  return self->owner_funcs->stall != NULL && self->owner_funcs->stall (self->owner, self);
}

static void
work (gpointer data)
{
  invoke (data, get_handler (data), TRUE);
}

static void
on_worked (gpointer data)
{
  McpRequest *self = data;
  McpRequestState state = mcp_request_get_state (self);

  if (state != MCP_REQUEST_RUNNING && state != MCP_REQUEST_ANSWERED)
    mcp_ticket_release (&self->ticket);

  if (state == MCP_REQUEST_DONE && self->held == NULL)
    g_clear_pointer (&self->entry, mcp_entry_unref);
  else if (state == MCP_REQUEST_WAITING)
    admit (self);
}

static void
admit (McpRequest *self)
{
  static const McpTicketFuncs funcs = { on_turn, on_slot, work, on_worked };
  g_autoptr (GError) error = NULL;

  /* The worker of the last round has yet to return, and admits the request when it does. */
  if (mcp_ticket_has_worker (&self->ticket))
    return;

  self->ticket = (McpTicket){ &funcs, self, self->call.services, self->call.received,
                              self->call.feature->blocking };
  if (!mcp_bulkhead_admit (self->entry->bulkhead, &self->ticket, &error))
    mcp_request_fail (self, error);
}

void
mcp_request_requeue (McpRequest *self)
{
  mcp_request_stop_waiting (self);
  mcp_ticket_requeue (&self->ticket);
}

static void
on_claim (gpointer data, McpClaimEvent event)
{
  McpRequest *self = data;

  switch (event)
    {
    case MCP_CLAIM_GRANTED:
      admit (self);
      break;
    case MCP_CLAIM_RECORDED:
      start_handler (self);
      break;
    case MCP_CLAIM_LOST:
      mcp_ticket_release (&self->ticket);
      break;
    case MCP_CLAIM_STORED:
      release_answer (self);
    }
}

static void
on_claim_replayed (gpointer data, McpResult *result)
{
  McpRequest *self = data;
  McpReply reply;

  mcp_reply_begin (&reply, &self->call);
  mcp_reply_set_result (&reply, &self->call, result, FALSE);
  mcp_request_succeed (self, &reply);
}

static void
on_claim_refused (gpointer data, const GError *error, gboolean outcome_unknown)
{
  if (outcome_unknown)
    mcp_request_take_detail (data, "outcome", g_strdup ("\"unknown\""));
  mcp_request_fail (data, error);
}

void
mcp_request_run (McpRequest *self)
{
  static const McpClaimFuncs claim_funcs = { on_claim, on_claim_replayed, on_claim_refused };
  McpServices *services = self->call.services;

  if (self->head == self && self->interceptors == NULL && services->interceptors != NULL &&
      !g_atomic_int_get (&self->started) && self->claim == NULL)
    self->interceptors = mcp_interceptors_ref (services->interceptors);

  if (mcp_interceptors_get (self->interceptors, self->position) != NULL)
    {
      g_autoptr (McpInterceptors) held = mcp_interceptors_ref (self->interceptors);

      /* Other threads read this from the first run on. */
      if (!self->intercepted)
        self->intercepted = TRUE;
      set_state (self, MCP_REQUEST_RUNNING);
      invoke (self, mcp_interceptors_get (held, self->position), FALSE);
    }
  else if (self->call.idempotency_key != NULL && self->claim == NULL)
    {
      self->claim =
          mcp_claim_new (services->claims, &self->call, self->timeout, &claim_funcs, self);
    }
  else
    {
      admit (self);
    }
}

void
mcp_request_move (McpRequest *self, McpEntry *entry)
{
  McpEntry *last = self->entry;

  mcp_ticket_release (&self->ticket);
  set_state (self, MCP_REQUEST_WAITING);
  self->entry = mcp_entry_ref (entry);
  g_set_object (&self->call.feature, entry->feature);
  admit (self);
  mcp_entry_unref (last);
}

void
mcp_request_serve (McpRequest *self)
{
  g_autoptr (GError) error = NULL;

  if (!self->call.method->serve (self, &error))
    mcp_request_fail (self, error);
}

gboolean
mcp_request_check_rate (McpRequest *self, GError **error)
{
  McpServices *services = self->call.services;
  McpReplySink *sink = self->root->call.services == services ? self->root->call.sink : NULL;
  double wait;

  if (services->policy.rate_limit == 0)
    return TRUE;

  wait = mcp_rate_limiter_take (services->rate_limiter, self->call.caller,
                                sink != NULL ? sink->allowance : NULL, self->call.received);
  if (wait == 0)
    return TRUE;

  set_seconds_detail (self, "retry_after_seconds", wait);
  g_set_error (error, MCP_ERROR, MCP_ERROR_OVERLOADED,
               "The caller is past its limit of %s calls a second (rate-limit). Wait %s s",
               MCP_FORMAT_NUMBER ("%g", services->policy.rate_limit),
               MCP_FORMAT_NUMBER ("%g", wait));

  return FALSE;
}

gboolean
mcp_request_bind (McpRequest *self, McpEntry *entry, GError **error)
{
  McpFeature *feature = entry->feature;

  if (self->parent == NULL &&
      !mcp_reply_sink_check (self->call.sink, feature, self->call.params, error))
    return FALSE;

  if (self->parent != NULL && !mcp_scopes_cover (self->call.scopes, feature->scopes))
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_DENIED, "This needs a token with the scopes: %s",
                   feature->scopes);
      return FALSE;
    }

  self->entry = mcp_entry_ref (entry);
  self->call.feature = g_object_ref (feature);
  if (feature->timeout > 0)
    self->timeout = feature->timeout;
  else if (mcp_bulkhead_get_timeout (entry->bulkhead) > 0)
    self->timeout = mcp_bulkhead_get_timeout (entry->bulkhead);

  if (self->has_waited)
    {
      self->has_waited = FALSE;
      self->epoch = g_get_monotonic_time ();
      mcp_request_watch_deadline (self);
    }

  return TRUE;
}

typedef struct
{
  McpRequest *request;
  McpCallback callback;
  gint64 due;
} Appointment;

static void
keep_appointment (McpRequest *self)
{
  McpEntry *entry = mcp_entry_ref (self->entry);
  McpCallback callback = self->later;

  self->later = (McpCallback){ NULL };
  invoke (self, &callback, FALSE);
  mcp_callback_clear (&callback);
  mcp_entry_unref (entry);
}

static void
appointment_make (gpointer data)
{
  Appointment *appointment = data;
  McpRequest *self = appointment->request;
  McpCallback unused = appointment->callback;

  if (mcp_request_get_state (self) == MCP_REQUEST_RUNNING)
    {
      unused = self->later;
      self->later = appointment->callback;
      mcp_request_wait_until (self, appointment->due, keep_appointment);
    }

  mcp_callback_clear (&unused);
}

static void
appointment_free (gpointer data)
{
  g_object_unref (((Appointment *) data)->request);
  g_free (data);
}

/**
 * mcp_request_call_later:
 * @self: a request
 * @seconds: how long to wait
 * @handler: (scope notified) (closure user_data) (destroy destroy): continues the request
 * @user_data: data for @handler
 * @destroy: (nullable): frees @user_data
 *
 * Calls @handler on the server's context after a delay, unless the request ends first. A second
 * call replaces the first.
 *
 * Unlike timeout sources, any number of these leaves the main loop as fast as it was.
 */
void
mcp_request_call_later (McpRequest *self,
                        double seconds,
                        McpHandler handler,
                        gpointer user_data,
                        GDestroyNotify destroy)
{
  Appointment appointment = { self, { handler, user_data, destroy } };

  g_return_if_fail (MCP_IS_REQUEST (self));
  g_return_if_fail (handler != NULL);

  appointment.due = g_get_monotonic_time () + mcp_seconds_to_span (seconds);
  if (mcp_services_in_context (self->call.services))
    {
      appointment_make (&appointment);
    }
  else
    {
      g_object_ref (self);
      mcp_context_queue_post (self->call.services->queue, appointment_make,
                              g_memdup2 (&appointment, sizeof appointment), appointment_free);
    }
}

/* Notifications */

typedef struct
{
  McpRequest *request;
  char *method;
  char *params;
} Notification;

static void
send_notification (McpRequest *self, const char *method, const char *params)
{
  if (self->call.sink != NULL && !mcp_reply_sink_is_congested (self->call.sink))
    mcp_reply_sink_send_call (self->call.sink, NULL, method, params);
}

static void
notification_deliver (gpointer data)
{
  Notification *notification = data;
  McpRequest *self = notification->request;
  gboolean wanted;

  g_mutex_lock (&self->lock);
  self->n_posted--;
  wanted = self->state != MCP_REQUEST_DONE;
  g_mutex_unlock (&self->lock);

  if (wanted)
    send_notification (self, notification->method, notification->params);
}

static void
notification_free (gpointer data)
{
  Notification *notification = data;

  g_object_unref (notification->request);
  g_free (notification->method);
  g_free (notification->params);
  g_free (notification);
}

/* With the lock held, so that notifications from several threads keep their order. Takes @params.
 */
static void
emit_locked (McpRequest *self, const char *method, char *params)
{
  g_autofree char *text = params;

  if (self->n_posted == 0 && mcp_services_in_context (self->call.services))
    {
      send_notification (self, method, text);
    }
  else if (self->n_posted < MAX_POSTED)
    {
      Notification *notification = g_new (Notification, 1);

      *notification =
          (Notification){ g_object_ref (self), g_strdup (method), g_steal_pointer (&text) };
      self->n_posted++;
      mcp_context_queue_post (self->call.services->queue, notification_deliver, notification,
                              notification_free);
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
    self->describe (self->task, message);
  if (self->task != NULL || self->call.progress_token == NULL)
    return;

  params = g_string_new (NULL);
  mcp_json_begin_object (params, NULL);
  mcp_json_add_key (params, "progressToken");
  mcp_json_document_write_source (self->call.document, self->call.progress_token, params);
  mcp_json_add_double (params, "progress", progress);
  if (total > 0 && isfinite (total))
    mcp_json_add_double (params, "total", total);
  if (mcp_revision_has (self->call.revision, MCP_HAS_PROGRESS_MESSAGE))
    mcp_json_add_string (params, "message", message);
  mcp_json_end_object (params);

  emit_locked (self, "notifications/progress", g_string_free (params, FALSE));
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
  g_autoptr (GString) params = NULL;

  g_return_if_fail (MCP_IS_REQUEST (self));
  g_return_if_fail (level < MCP_LOG_LEVEL_NONE);
  g_return_if_fail (data != NULL);

  if (level < self->call.log_level)
    return;

  params = g_string_new (NULL);
  mcp_json_begin_object (params, NULL);
  mcp_json_add_string (params, "level", mcp_log_level_to_string (level));
  mcp_json_add_string (params, "logger", logger);
  mcp_json_add_node (params, "data", data);
  mcp_json_end_object (params);
  mcp_request_send_notification (self, "notifications/message", params->str);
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
