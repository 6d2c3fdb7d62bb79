/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/mcp-session-private.h"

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
  g_clear_pointer (&self->questions, g_hash_table_unref);
  g_clear_pointer (&self->handshake, mcp_json_document_unref);
  g_clear_pointer (&self->server, mcp_server_release);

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
  self->server_link.data = self;
  /* Until logging/setLevel says otherwise, the handshake era leaves the level to the server. */
  self->log_level = MCP_LOG_LEVEL_INFO;
}

McpSession *
mcp_session_new (McpServer *server, McpReplySink *standalone)
{
  McpSession *self = g_object_new (MCP_TYPE_SESSION, NULL);

  self->server = g_object_ref (server);
  self->standalone = standalone != NULL ? mcp_reply_sink_hold (standalone) : NULL;
  mcp_server_add_session (server, self);
  return self;
}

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

void
mcp_session_add_request (McpSession *self, McpRequest *request)
{
  request->session = self;
  request->origin = g_object_ref (self);
  g_queue_push_tail_link (&self->pending, &request->session_link);
}

void
mcp_session_index_request (McpSession *self, McpRequest *request)
{
  /* A tree, because the peer chooses the ids and could make them collide in a hash table. */
  if (self->by_id == NULL)
    self->by_id = g_tree_new (compare_ids);

  g_tree_insert (self->by_id, request->id, request);
  request->indexed = TRUE;
  self->pending_bytes += request->size;
}

void
mcp_session_remove_request (McpSession *self, McpRequest *request)
{
  McpReplySink *sink = g_steal_pointer (&request->sink);

  request->session = NULL;
  g_queue_unlink (&self->pending, &request->session_link);
  if (request->indexed)
    {
      g_tree_remove (self->by_id, request->id);
      request->indexed = FALSE;
      self->pending_bytes -= request->size;
    }

  mcp_reply_sink_release (sink);

  /* While a message is being received, the receiver settles the session. */
  if (self->n_receiving == 0)
    mcp_session_settle (self);
}

McpRequest *
mcp_session_find_request (McpSession *self, const McpJson *id)
{
  return self->by_id != NULL ? g_tree_lookup (self->by_id, id) : NULL;
}

gboolean
mcp_session_is_full (McpSession *self)
{
  const McpServerPolicy *policy = &self->server->policy;

  return self->pending.length >= policy->max_pending ||
         self->pending_bytes / MAX_PENDING_SIZE_FACTOR >= policy->max_message_size;
}

void
mcp_session_receive (McpSession *self, McpJsonDocument *document, McpReplySink *sink)
{
  McpJson *root = mcp_json_document_get_root (document);

  g_object_ref (self);
  self->n_receiving++;

  if (root->kind == MCP_JSON_ARRAY)
    mcp_session_dispatch_batch (self, document, sink);
  else
    mcp_session_dispatch (self, document, root, sink);

  self->n_receiving--;
  mcp_session_settle (self);
  g_object_unref (self);
}

void
mcp_session_receive_text (McpSession *self, const char *text, gsize length, McpReplySink *sink)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (McpJsonDocument) document = mcp_server_parse (self->server, text, length, &error);

  if (document != NULL)
    mcp_session_receive (self, document, sink);
  else
    mcp_session_refuse_text (self, text, length, error, sink);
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
      sink, self->server, self->revision, mcp_json_salvage_id (text, length, id) ? id->str : NULL,
      is_syntax ? MCP_PROTOCOL_ERROR_PARSE : MCP_PROTOCOL_ERROR_INVALID_REQUEST, message, NULL);
  mcp_session_settle (self);
}

void
mcp_session_resume (McpSession *self)
{
  while (self->stalled.length > 0)
    mcp_request_requeue (g_queue_peek_tail (&self->stalled));
  mcp_subscriptions_schedule_flush (self->server);

  for (int stateless = FALSE; stateless <= TRUE; stateless++)
    {
      McpPeer *peer = mcp_peers_lookup_session (self->server->peers, self, stateless);

      if (peer != NULL)
        mcp_peer_flush (peer);
    }
}

McpRevision
mcp_session_get_revision (McpSession *self)
{
  return self->revision;
}

guint
mcp_session_get_n_pending (McpSession *self)
{
  return self->pending.length;
}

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
  if (self->state == MCP_SESSION_CLOSED)
    return;

  g_object_ref (self);
  self->state = MCP_SESSION_CLOSED;
  mcp_timer_stop (&self->drain_limit);
  if (self->pending.length > 0)
    interrupt_all (self, NULL);

  g_clear_pointer (&self->listener, mcp_listener_free);
  mcp_peers_end_session (self->server->peers, self);
  g_clear_pointer (&self->link, mcp_stream_transport_close);
  g_clear_pointer (&self->standalone, mcp_reply_sink_release);

  g_signal_emit (self, signals[SIGNAL_CLOSED], 0);
  mcp_server_remove_session (self->server, self);
  g_object_unref (self);
}

void
mcp_session_settle (McpSession *self)
{
  if (self->link != NULL)
    mcp_stream_transport_throttle (self->link);

  if (self->state != MCP_SESSION_DRAINING || self->pending.length > 0 || self->n_receiving > 0)
    return;

  self->state = MCP_SESSION_FLUSHING;
  if (self->link == NULL || mcp_stream_transport_flush (self->link))
    mcp_session_abort (self);
}

static void
stop_input (McpSession *self)
{
  self->n_receiving++;
  if (self->link != NULL)
    mcp_stream_transport_stop_input (self->link);
  self->n_receiving--;
}

/* Ends what would otherwise wait for a peer that will say no more. */
static void
end_waits_on_peer (McpSession *self)
{
  g_autoptr (GPtrArray) requests = list_pending (self);
  g_autoptr (GError) error =
      g_error_new_literal (MCP_ERROR, MCP_ERROR_SHUTDOWN,
                           "The session ended while a question was waiting for its answer");
  McpPeer *peer = mcp_peers_lookup_session (self->server->peers, self, FALSE);

  if (peer != NULL)
    mcp_peer_end_input (peer);

  for (guint i = 0; i < requests->len; i++)
    {
      McpRequest *request = g_ptr_array_index (requests, i);

      if (request->listener != NULL)
        mcp_listener_end (request->listener);
      else if (mcp_request_get_state (request) == MCP_REQUEST_ASKING)
        mcp_request_interrupt (request, error);
    }
}

static void
close_because (McpSession *session, const char *reason)
{
  g_autoptr (McpSession) self = g_object_ref (session);
  g_autoptr (GError) error = g_error_new_literal (MCP_ERROR, MCP_ERROR_SHUTDOWN, reason);

  if (self->state == MCP_SESSION_OPEN)
    {
      self->state = MCP_SESSION_DRAINING;
      stop_input (self);
    }
  if (self->link != NULL)
    mcp_stream_transport_hurry (self->link);

  end_waits_on_peer (self);
  interrupt_all (self, error);
  mcp_session_settle (self);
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

  if (self->state != MCP_SESSION_OPEN)
    return;

  held = g_object_ref (self);
  stop_input (self);
  if (self->state == MCP_SESSION_OPEN)
    {
      self->state = MCP_SESSION_DRAINING;
      mcp_timer_start (&self->drain_limit, self->server->timers,
                       g_get_monotonic_time () +
                           mcp_seconds_to_span (self->server->policy.drain_timeout),
                       on_drain_limit, self);
      end_waits_on_peer (self);
    }
  mcp_session_settle (self);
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
  if (self->link != NULL)
    mcp_stream_transport_write_now (self->link);
  mcp_session_abort (self);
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

  return self->state == MCP_SESSION_CLOSED;
}
