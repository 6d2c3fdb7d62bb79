/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/mcp-session-private.h"

#include "server/catalog/mcp-subscriptions-private.h"
#include "server/input/mcp-questions-private.h"
#include "server/mcp-peers-private.h"
#include "json/mcp-json-writer-private.h"

/* How many messages of the largest size a session's pending requests may add up to. */
#define MAX_PENDING_SIZE_FACTOR 16

/**
 * McpSession:
 *
 * One peer of a [class@Server], with its pending requests.
 *
 * When its input ends, a session answers every request that it has read and then closes. If the
 * peer stops reading, so does the session; if the peer goes away, the session cancels its
 * requests and closes at once. The server keeps it alive until then.
 */

typedef enum
{
  STATE_OPEN,
  STATE_DRAINING, /* pending requests finish, and new ones are refused */
  STATE_FLUSHING, /* all are answered, and the peer has yet to read */
  STATE_CLOSED,
} State;

struct _McpSession
{
  GObject parent_instance;

  McpServices *services;
  McpSessionFunc closed;
  gpointer user_data;
  State state;
  McpReplySink *standalone;
  const McpSessionTransport *transport_funcs;
  gpointer transport;
  McpTimer drain_limit;
  guint n_holds;

  GQueue pending;
  GQueue stalled;      /* those whose turn came while the peer was behind with reading */
  GTree *by_id;        /* of the requests that were not answered at once */
  gsize pending_bytes; /* likewise */

  McpHandshake handshake;
  McpQuestions *questions;
};

G_DEFINE_FINAL_TYPE (McpSession, mcp_session, G_TYPE_OBJECT)

enum
{
  SIGNAL_CLOSED,
  N_SIGNALS,
};

static guint signals[N_SIGNALS];

static void
mcp_session_finalize (GObject *object)
{
  McpSession *self = MCP_SESSION (object);

  g_clear_pointer (&self->by_id, g_tree_unref);
  g_clear_pointer (&self->questions, mcp_questions_free);
  g_clear_pointer (&self->handshake.document, mcp_json_document_unref);
  g_clear_pointer (&self->services, mcp_services_release);

  G_OBJECT_CLASS (mcp_session_parent_class)->finalize (object);
}

static void
mcp_session_class_init (McpSessionClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = mcp_session_finalize;

  /**
   * McpSession::closed:
   *
   * Emitted once, when the last answer has been written or the peer is gone.
   */
  signals[SIGNAL_CLOSED] = g_signal_new ("closed", MCP_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, NULL,
                                         NULL, NULL, G_TYPE_NONE, 0);
}

static void
mcp_session_init (McpSession *self)
{
  /* Until logging/setLevel says otherwise, the handshake era leaves the level to the server. */
  self->handshake.log_level = MCP_LOG_LEVEL_INFO;
}

McpSession *
mcp_session_new (McpServices *services,
                 McpReplySink *standalone,
                 McpSessionFunc closed,
                 gpointer user_data)
{
  McpSession *self = g_object_new (MCP_TYPE_SESSION, NULL);

  self->services = mcp_services_hold (services);
  self->standalone = standalone != NULL ? mcp_reply_sink_hold (standalone) : NULL;
  self->closed = closed;
  self->user_data = user_data;

  return self;
}

void
mcp_session_set_transport (McpSession *self, const McpSessionTransport *funcs, gpointer transport)
{
  self->transport_funcs = funcs;
  self->transport = transport;
}

McpServices *
mcp_session_get_services (McpSession *self)
{
  return self->services;
}

McpHandshake *
mcp_session_get_handshake (McpSession *self)
{
  return &self->handshake;
}

McpReplySink *
mcp_session_get_standalone (McpSession *self)
{
  return self->standalone;
}

McpRevision
mcp_session_get_revision (McpSession *self)
{
  return self->handshake.revision;
}

guint
mcp_session_get_n_pending (McpSession *self)
{
  return self->pending.length;
}

gboolean
mcp_session_is_open (McpSession *self)
{
  return self->state == STATE_OPEN;
}

gboolean
mcp_session_is_flushing (McpSession *self)
{
  return self->state == STATE_FLUSHING;
}

/**
 * mcp_session_is_closed:
 * @self: a session
 *
 * Checks whether [signal@Session::closed] was emitted.
 *
 * Returns: whether the session is over
 */
gboolean
mcp_session_is_closed (McpSession *self)
{
  g_return_val_if_fail (MCP_IS_SESSION (self), TRUE);

  return self->state == STATE_CLOSED;
}

gboolean
mcp_session_check_room (McpSession *self, GError **error)
{
  const McpServerPolicy *policy = &self->services->policy;

  if (self->pending.length >= policy->max_pending)
    g_set_error (error, MCP_ERROR, MCP_ERROR_OVERLOADED,
                 "The session is at its limit of %u pending requests (max-pending)",
                 policy->max_pending);
  else if (self->pending_bytes / MAX_PENDING_SIZE_FACTOR >= policy->max_message_size)
    g_set_error (error, MCP_ERROR, MCP_ERROR_OVERLOADED,
                 "The session's pending requests are at their limit of %" G_GSIZE_FORMAT " bytes",
                 self->pending_bytes);
  else
    return TRUE;

  return FALSE;
}

/* Moves on to flushing and closing, if a drain has nothing left to wait for. */
static void
settle (McpSession *self)
{
  if (self->transport != NULL)
    self->transport_funcs->throttle (self->transport);

  if (self->state != STATE_DRAINING || self->pending.length > 0 || self->n_holds > 0)
    return;

  self->state = STATE_FLUSHING;
  if (self->transport == NULL || self->transport_funcs->flush (self->transport))
    mcp_session_abort (self);
}

void
mcp_session_hold (McpSession *self)
{
  g_object_ref (self);
  self->n_holds++;
}

void
mcp_session_release (McpSession *self)
{
  self->n_holds--;
  settle (self);
  g_object_unref (self);
}

/* As the owner of its requests */

/* Integers too large for 64 bits are told apart by their digits. */
static int
compare_ids (gconstpointer a, gconstpointer b)
{
  const McpJson *left = a;
  const McpJson *right = b;

  if (left->kind != right->kind)
    return left->kind < right->kind ? -1 : 1;
  if (left->kind == MCP_JSON_INTEGER)
    return (left->integer > right->integer) - (left->integer < right->integer);
  if (left->length != right->length)
    return left->length < right->length ? -1 : 1;
  if (left->kind == MCP_JSON_STRING)
    return memcmp (left->string, right->string, left->length);
  return memcmp (left->source, right->source, left->length);
}

McpRequest *
mcp_session_find_request (McpSession *self, const McpJson *id)
{
  if (self->by_id == NULL || id == NULL || id->kind < MCP_JSON_INTEGER ||
      id->kind > MCP_JSON_STRING)
    return NULL;

  return g_tree_lookup (self->by_id, id);
}

static void
session_answer (gpointer owner, McpRequest *request, McpAnswer *answer)
{
  const McpInvocation *call = mcp_request_get_invocation (request);
  const McpFailure *failure = &answer->failure;
  McpReply *reply = &answer->reply;
  g_autofree char *id = NULL;

  if (reply->text != NULL)
    {
      mcp_reply_end_result (reply, call);
      mcp_json_end_object (reply->text);
      call->sink->funcs->send (call->sink, MCP_MESSAGE_RESULT, 0, reply->text->str,
                               reply->text->len);
      mcp_services_return_buffer (call->services, g_steal_pointer (&reply->text));
      return;
    }

  id = mcp_invocation_dup_id (call);
  mcp_reply_sink_send_error (call->sink, call->revision, id, failure->code, failure->message,
                             failure->json);
}

static void
remove_request (gpointer owner, McpRequest *request)
{
  McpSession *self = owner;
  McpInvocation *call = mcp_request_get_invocation (request);

  g_queue_unlink (&self->pending, mcp_request_get_link (request));
  if (mcp_session_find_request (self, call->id) == request)
    {
      g_tree_remove (self->by_id, call->id);
      self->pending_bytes -= call->size;
    }

  mcp_reply_sink_release (g_steal_pointer (&call->sink));
  if (self->n_holds == 0)
    settle (self);
}

/* The client answers with a new request, which carries the rounds so far. */
static void
ask_by_result (McpRequest *request)
{
  const McpInvocation *call = mcp_request_get_invocation (request);
  McpRounds *rounds = mcp_request_get_rounds (request);
  g_autofree char *questions = mcp_rounds_dup_input_requests (rounds, call->revision);
  g_autofree char *state = mcp_rounds_seal (rounds, call);
  McpReply reply;

  mcp_reply_begin (&reply, call);
  reply.result_type = "input_required";
  if (mcp_rounds_get_open (rounds)->len > 0)
    mcp_json_add_raw (reply.text, "inputRequests", questions);
  mcp_json_add_string (reply.text, "requestState", state);
  mcp_request_succeed (request, &reply);
}

static gboolean
session_ask (gpointer owner, McpRequest *request, GError **error)
{
  McpSession *self = owner;

  if (mcp_invocation_is_stateless (mcp_request_get_invocation (request)))
    {
      ask_by_result (request);
      return TRUE;
    }

  if (self->state != STATE_OPEN)
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_SHUTDOWN,
                           "The call has a question, but the session is ending");
      return FALSE;
    }

  if (self->questions == NULL)
    self->questions = mcp_questions_new ();
  mcp_questions_send (self->questions, request);

  return TRUE;
}

static void
session_withdraw (gpointer owner, McpRequest *request)
{
  McpSession *self = owner;

  if (self->questions != NULL)
    mcp_questions_withdraw (self->questions, request, self->state != STATE_CLOSED);
}

void
mcp_session_take_response (McpSession *self, const McpMessage *message)
{
  if (self->questions != NULL)
    mcp_questions_receive (self->questions, message);
}

/* Answers for a peer that is behind with reading would only pile up. Its calls step aside, in
 * order, and so hold up no other peer's. */
static gboolean
session_stall (gpointer owner, McpRequest *request)
{
  McpSession *self = owner;

  if (self->stalled.length == 0 &&
      !mcp_reply_sink_is_congested (mcp_request_get_invocation (request)->sink))
    return FALSE;

  mcp_request_wait_in (request, &self->stalled);

  return TRUE;
}

static McpRequest *
adopt (McpSession *self, McpRequest *request)
{
  static const McpRequestOwner funcs = { session_answer, remove_request, session_ask,
                                         session_withdraw, session_stall };

  mcp_request_set_owner (request, &funcs, self);
  g_queue_push_tail_link (&self->pending, mcp_request_get_link (request));

  return request;
}

McpRequest *
mcp_session_add_request (McpSession *self,
                         McpJsonDocument *document,
                         const McpMessage *message,
                         McpReplySink *sink)
{
  return adopt (self, mcp_request_new (self->services, self, document, message, sink));
}

void
mcp_session_keep_request (McpSession *self, McpRequest *request)
{
  const McpInvocation *call = mcp_request_get_invocation (request);

  if (call->sink == NULL)
    return;

  /* A tree, because the peer chooses the ids and could make them collide in a hash table. */
  if (self->by_id == NULL)
    self->by_id = g_tree_new (compare_ids);

  g_tree_insert (self->by_id, call->id, request);
  self->pending_bytes += call->size;
  mcp_request_watch_deadline (request);
}

McpRequest *
mcp_session_replace_request (McpSession *self, McpRequest *request)
{
  McpRequest *receipt = adopt (self, mcp_request_new_receipt (request));

  remove_request (self, request);
  mcp_session_keep_request (self, receipt);

  return receipt;
}

void
mcp_session_refuse_text (McpSession *self,
                         const char *text,
                         gsize length,
                         const GError *error,
                         McpReplySink *sink)
{
  g_autoptr (GString) id = g_string_new (NULL);
  gboolean is_syntax = g_error_matches (error, MCP_JSON_ERROR, MCP_JSON_ERROR_SYNTAX);
  g_autofree char *message =
      g_strconcat (is_syntax ? "Parse error: " : "Invalid request: ", error->message, NULL);

  mcp_reply_sink_send_error (
      sink, self->handshake.revision, mcp_json_salvage_id (text, length, id) ? id->str : NULL,
      is_syntax ? MCP_PROTOCOL_ERROR_PARSE : MCP_PROTOCOL_ERROR_INVALID_REQUEST, message, NULL);
  settle (self);
}

void
mcp_session_resume (McpSession *self)
{
  while (self->stalled.length > 0)
    mcp_request_requeue (g_queue_peek_tail (&self->stalled));
  mcp_subscriptions_schedule_flush (self->services->subscriptions);

  for (int stateless = FALSE; stateless <= TRUE; stateless++)
    {
      McpPeer *peer = mcp_peers_lookup_session (self->services->peers, self, stateless);

      if (peer != NULL)
        mcp_peer_flush (peer);
    }
}

/* Ending */

/* Ending one request can end others, so this works on a copy of the list. */
static GPtrArray *
list_pending (McpSession *self)
{
  GPtrArray *requests = g_ptr_array_new_full (self->pending.length, g_object_unref);

  for (GList *link = self->pending.head; link != NULL; link = link->next)
    g_ptr_array_add (requests, g_object_ref (link->data));
  return requests;
}

static void
interrupt_all (McpSession *self, const GError *why)
{
  g_autoptr (GPtrArray) requests = list_pending (self);

  for (guint i = 0; i < requests->len; i++)
    mcp_request_interrupt (g_ptr_array_index (requests, i), why);
}

void
mcp_session_abort (McpSession *self)
{
  g_autoptr (McpSession) held = NULL;

  if (self->state == STATE_CLOSED)
    return;

  held = g_object_ref (self);
  self->state = STATE_CLOSED;
  mcp_timer_stop (&self->drain_limit);
  if (self->pending.length > 0)
    interrupt_all (self, NULL);

  g_clear_pointer (&self->handshake.listener, mcp_listener_free);
  mcp_peers_end_session (self->services->peers, self);
  if (self->transport != NULL)
    self->transport_funcs->close (g_steal_pointer (&self->transport));
  g_clear_pointer (&self->standalone, mcp_reply_sink_release);

  g_signal_emit (held, signals[SIGNAL_CLOSED], 0);
  self->closed (self, self->user_data);
}

static void
stop_input (McpSession *self)
{
  self->n_holds++;
  if (self->transport != NULL)
    self->transport_funcs->stop_input (self->transport);
  self->n_holds--;
}

static void
end_stream (McpRequest *request)
{
  const McpInvocation *call = mcp_request_get_invocation (request);
  g_autofree char *id = mcp_invocation_dup_id (call);
  GString *meta = g_string_new (NULL);
  McpReply reply;

  mcp_listener_flush (mcp_request_get_listener (request));
  mcp_json_add_raw (meta, MCP_META_SUBSCRIPTION_ID, id);
  mcp_reply_begin (&reply, call);
  reply.meta = g_string_free (meta, FALSE);
  mcp_request_succeed (request, &reply);
}

/* Ends what would otherwise wait for a peer that will say no more. */
static void
end_waits_on_peer (McpSession *self)
{
  g_autoptr (GPtrArray) requests = list_pending (self);
  g_autoptr (GError) error =
      g_error_new_literal (MCP_ERROR, MCP_ERROR_SHUTDOWN,
                           "The session ended while a question was waiting for its answer");
  McpPeer *peer = mcp_peers_lookup_session (self->services->peers, self, FALSE);

  if (peer != NULL)
    mcp_peer_end_input (peer);

  for (guint i = 0; i < requests->len; i++)
    {
      McpRequest *request = g_ptr_array_index (requests, i);

      if (mcp_request_get_listener (request) != NULL)
        end_stream (request);
      else if (mcp_request_get_state (request) == MCP_REQUEST_ASKING)
        mcp_request_interrupt (request, error);
    }
}

static void
close_because (McpSession *session, const char *reason)
{
  g_autoptr (McpSession) self = g_object_ref (session);
  g_autoptr (GError) error = g_error_new_literal (MCP_ERROR, MCP_ERROR_SHUTDOWN, reason);

  if (self->state == STATE_OPEN)
    {
      self->state = STATE_DRAINING;
      stop_input (self);
    }
  if (self->transport != NULL)
    self->transport_funcs->hurry (self->transport);

  end_waits_on_peer (self);
  interrupt_all (self, error);
  settle (self);
}

static void
on_drain_limit (gpointer data)
{
  close_because (data, "The server stopped because the call outlasted its drain limit");
}

/**
 * mcp_session_drain:
 * @self: a session
 *
 * Stops reading, and closes once every request that was read is answered. Those that outlast
 * [property@Server:drain-timeout] are answered with `shutdown`.
 *
 * This is what the end of the input does.
 */
void
mcp_session_drain (McpSession *self)
{
  g_autoptr (McpSession) held = NULL;

  g_return_if_fail (MCP_IS_SESSION (self));

  if (self->state != STATE_OPEN)
    return;

  held = g_object_ref (self);
  stop_input (self);
  if (self->state == STATE_OPEN)
    {
      self->state = STATE_DRAINING;
      mcp_timer_start (&self->drain_limit, self->services->timers,
                       g_get_monotonic_time () +
                           mcp_seconds_to_span (self->services->policy.drain_timeout),
                       on_drain_limit, self);
      end_waits_on_peer (self);
    }
  settle (self);
}

/**
 * mcp_session_close:
 * @self: a session
 *
 * Cancels every pending request, answers each with `shutdown`, and closes once that is written.
 * A peer that reads nothing for two seconds is not waited for.
 */
void
mcp_session_close (McpSession *self)
{
  g_return_if_fail (MCP_IS_SESSION (self));

  close_because (self, "The server is stopping");
}

void
mcp_session_close_now (McpSession *self)
{
  g_autoptr (McpSession) held = g_object_ref (self);

  mcp_session_close (held);
  if (self->transport != NULL)
    self->transport_funcs->write_now (self->transport);
  mcp_session_abort (self);
}
