/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/mcp-peer-private.h"

#include "runtime/mcp-error.h"
#include "server/mcp-text-map-private.h"

/* Of notifications for a client that does not read. Later ones are dropped. */
#define MAX_UNSENT_BYTES (1024 * 1024)
#define MAX_OPEN_REQUESTS 1024
#define ID_PREFIX "server-"

/**
 * McpPeer:
 *
 * One client of a [class@Server], for as long as the server can tell it from the others.
 *
 * A peer is one session that began with `initialize`, or one stateless client on a stream. Over
 * HTTP all stateless requests of one caller are one peer, and so are all those without a caller.
 * Such a peer ends after half an hour without a request.
 *
 * Use it to keep state for each client, to offer features or instructions to one client alone, and
 * to send messages that no request caused. [signal@Server::peer-added] announces each peer before
 * its first request is served.
 *
 * Its methods are for the main context of the server.
 *
 * Since: 1.2
 */

typedef struct
{
  guint id;
  char *instructions;
  JsonNode *capabilities;
} Introduction;

typedef struct
{
  McpMessageKind kind;
  GString *text;
} Unsent;

/* A request of ours that the client has yet to answer. It is the data of its task. */
typedef struct
{
  McpPeer *peer;
  GTask *task;
  char *id;
  McpTimer limit;
  GSource *cancellation;
  char *error_object;
} OpenRequest;

struct _McpPeer
{
  GObject parent_instance;

  McpRevision revision;
  char *caller;
  JsonNode *capabilities;
  JsonNode *client_info;
  gboolean has_session;
  McpLogLevel log_level;

  McpReplySink *sink;
  McpTimerQueue *timers; /* NULL once it has ended */
  const double *input_timeout;
  void (*released) (gpointer user_data);
  gpointer user_data;

  guint n_uses;
  gboolean was_used;
  guint holds[MCP_PEER_HOLD_FEATURES + 1];
  GTree *introductions; /* by title */
  guint last_introduction;
  GTree *subscriptions; /* URI → the number of its listeners */

  gboolean greeted;
  gboolean heard;
  gboolean listed;
  gboolean input_ended;
  GQueue unsent;
  gsize unsent_bytes;
  GTree *requests; /* id → OpenRequest */
  guint last_request;
};

G_DEFINE_ENUM_TYPE (McpPeerHold,
                    mcp_peer_hold,
                    G_DEFINE_ENUM_VALUE (MCP_PEER_HOLD_INTRODUCTION, "introduction"),
                    G_DEFINE_ENUM_VALUE (MCP_PEER_HOLD_FEATURES, "features"))

G_DEFINE_FINAL_TYPE (McpPeer, mcp_peer, G_TYPE_OBJECT)

enum
{
  PROP_LOG_LEVEL = 1,
  N_PROPS
};

enum
{
  SIGNAL_ENDED,
  SIGNAL_LISTING,
  SIGNAL_SUBSCRIPTION_CHANGED,
  N_SIGNALS
};

static GParamSpec *properties[N_PROPS];
static guint signals[N_SIGNALS];

static void
introduction_free (gpointer data)
{
  Introduction *introduction = data;

  g_free (introduction->instructions);
  g_clear_pointer (&introduction->capabilities, json_node_unref);
  g_free (introduction);
}

static void
unsent_free (gpointer data)
{
  g_string_free (((Unsent *) data)->text, TRUE);
  g_free (data);
}

static void
mcp_peer_get_property (GObject *object, guint prop_id, GValue *value, GParamSpec *pspec)
{
  if (prop_id == PROP_LOG_LEVEL)
    g_value_set_enum (value, MCP_PEER (object)->log_level);
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, prop_id, pspec);
}

static void
mcp_peer_finalize (GObject *object)
{
  McpPeer *self = MCP_PEER (object);

  g_free (self->caller);
  g_clear_pointer (&self->capabilities, json_node_unref);
  g_clear_pointer (&self->client_info, json_node_unref);
  g_tree_unref (self->introductions);
  g_tree_unref (self->subscriptions);
  g_tree_unref (self->requests);

  G_OBJECT_CLASS (mcp_peer_parent_class)->finalize (object);
}

static void
mcp_peer_class_init (McpPeerClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = mcp_peer_get_property;
  object_class->finalize = mcp_peer_finalize;

  /**
   * McpPeer:log-level:
   *
   * The level that the client chose with `logging/setLevel`, or [enum@McpGLib.LogLevel.NONE]
   * before it has. A stateless client chooses one in each request instead.
   *
   * Since: 1.2
   */
  properties[PROP_LOG_LEVEL] =
      g_param_spec_enum ("log-level", NULL, NULL, MCP_TYPE_LOG_LEVEL, MCP_LOG_LEVEL_NONE,
                         G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_properties (object_class, N_PROPS, properties);

  /**
   * McpPeer::ended:
   *
   * Emitted once, when the client is gone. Its own features are then removed. A task that it
   * started may still run.
   *
   * Since: 1.2
   */
  signals[SIGNAL_ENDED] =
      g_signal_new ("ended", MCP_TYPE_PEER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);

  /**
   * McpPeer::listing:
   * @self: the peer
   * @method: such as `tools/list`
   *
   * Emitted when the client asks for the first page of a list. A handler may bring the features up
   * to date, under [method@Peer.hold] if that takes time.
   *
   * Since: 1.2
   */
  signals[SIGNAL_LISTING] = g_signal_new ("listing", MCP_TYPE_PEER, G_SIGNAL_RUN_LAST, 0, NULL,
                                          NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);

  /**
   * McpPeer::subscription-changed:
   * @self: the peer
   * @uri: the URI of a resource
   * @subscribed: whether the client wants to hear of its changes
   *
   * Like [signal@Server::subscription-changed], for this client alone.
   *
   * Since: 1.2
   */
  signals[SIGNAL_SUBSCRIPTION_CHANGED] =
      g_signal_new ("subscription-changed", MCP_TYPE_PEER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                    G_TYPE_NONE, 2, G_TYPE_STRING, G_TYPE_BOOLEAN);
}

static void
mcp_peer_init (McpPeer *self)
{
  self->log_level = MCP_LOG_LEVEL_NONE;
  self->introductions = g_tree_new_full (mcp_compare_keys, NULL, g_free, introduction_free);
  self->subscriptions = g_tree_new_full (mcp_compare_keys, NULL, g_free, NULL);
  self->requests = g_tree_new_full (mcp_compare_keys, NULL, NULL, NULL);
}

McpPeer *
mcp_peer_new (const McpPeerOptions *options)
{
  McpPeer *self = g_object_new (MCP_TYPE_PEER, NULL);
  const McpJson empty = { .kind = MCP_JSON_OBJECT };

  self->revision = options->revision;
  self->caller = g_strdup (options->caller);
  self->capabilities = mcp_json_to_node (
      mcp_json_is (options->capabilities, MCP_JSON_OBJECT) ? options->capabilities : &empty);
  if (mcp_json_is (options->client_info, MCP_JSON_OBJECT))
    self->client_info = mcp_json_to_node (options->client_info);

  self->has_session = options->sink != NULL;
  self->sink = self->has_session ? mcp_reply_sink_hold (options->sink) : NULL;
  self->timers = options->timers;
  self->input_timeout = options->input_timeout;
  self->released = options->released;
  self->user_data = options->user_data;
  self->greeted = self->heard = mcp_revision_has (self->revision, MCP_HAS_STATELESS);
  return self;
}

void
mcp_peer_end (McpPeer *self)
{
  if (mcp_peer_has_ended (self))
    return;

  g_clear_pointer (&self->sink, mcp_reply_sink_release);
  g_queue_clear_full (&self->unsent, unsent_free);
  mcp_peer_end_input (self);
  self->timers = NULL;
  g_signal_emit (self, signals[SIGNAL_ENDED], 0);
}

gboolean
mcp_peer_has_ended (McpPeer *self)
{
  return self->timers == NULL;
}

void
mcp_peer_begin_use (McpPeer *self)
{
  self->n_uses++;
}

void
mcp_peer_end_use (McpPeer *self)
{
  self->n_uses--;
  self->was_used = TRUE;
}

gboolean
mcp_peer_take_activity (McpPeer *self)
{
  gboolean is_active = self->was_used || self->n_uses > 0;

  self->was_used = FALSE;
  return is_active;
}

/**
 * mcp_peer_get_protocol_version:
 * @self: a peer
 *
 * Gets the revision of the protocol that the client speaks.
 *
 * Returns: the revision, such as `2025-11-25`
 *
 * Since: 1.2
 */
const char *
mcp_peer_get_protocol_version (McpPeer *self)
{
  g_return_val_if_fail (MCP_IS_PEER (self), NULL);

  return mcp_revision_to_string (self->revision);
}

/**
 * mcp_peer_get_caller:
 * @self: a peer
 *
 * Gets the identity that the transport verified.
 *
 * Returns: (nullable): the identity, or `NULL` on a transport that does not authenticate
 *
 * Since: 1.2
 */
const char *
mcp_peer_get_caller (McpPeer *self)
{
  g_return_val_if_fail (MCP_IS_PEER (self), NULL);

  return self->caller;
}

/**
 * mcp_peer_has_session:
 * @self: a peer
 *
 * Checks whether the peer ends with a session. Only stateless clients over HTTP have none, and
 * nothing can be sent to them outside a request.
 *
 * Returns: whether it has a session
 *
 * Since: 1.2
 */
gboolean
mcp_peer_has_session (McpPeer *self)
{
  g_return_val_if_fail (MCP_IS_PEER (self), FALSE);

  return self->has_session;
}

static JsonNode *
copy_node (JsonNode *node)
{
  g_autoptr (McpJsonDocument) document = mcp_json_document_new_from_node (node);

  return mcp_json_to_node (mcp_json_document_get_root (document));
}

/**
 * mcp_peer_dup_capabilities:
 * @self: a peer
 *
 * Gets the capabilities that the client declared in its first request. A stateless client may
 * declare others later: see [method@Request.dup_client_capabilities].
 *
 * Returns: (transfer full): an object
 *
 * Since: 1.2
 */
JsonNode *
mcp_peer_dup_capabilities (McpPeer *self)
{
  g_return_val_if_fail (MCP_IS_PEER (self), NULL);

  return copy_node (self->capabilities);
}

/**
 * mcp_peer_dup_client_info:
 * @self: a peer
 *
 * Gets the object with the `name` and `version` that the client gave for itself.
 *
 * Returns: (transfer full) (nullable): the object
 *
 * Since: 1.2
 */
JsonNode *
mcp_peer_dup_client_info (McpPeer *self)
{
  g_return_val_if_fail (MCP_IS_PEER (self), NULL);

  return self->client_info != NULL ? copy_node (self->client_info) : NULL;
}

/**
 * mcp_peer_get_log_level:
 * @self: a peer
 *
 * Gets [property@Peer:log-level].
 *
 * Returns: the level
 *
 * Since: 1.2
 */
McpLogLevel
mcp_peer_get_log_level (McpPeer *self)
{
  g_return_val_if_fail (MCP_IS_PEER (self), MCP_LOG_LEVEL_NONE);

  return self->log_level;
}

void
mcp_peer_set_log_level (McpPeer *self, McpLogLevel level)
{
  self->log_level = level;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_LOG_LEVEL]);
}

void
mcp_peer_note_listed (McpPeer *self)
{
  self->listed = TRUE;
}

gboolean
mcp_peer_has_listed (McpPeer *self)
{
  return self->listed;
}

void
mcp_peer_emit_listing (McpPeer *self, const char *method)
{
  g_signal_emit (self, signals[SIGNAL_LISTING], 0, method);
}

void
mcp_peer_count_subscription (McpPeer *self, const char *uri, int change)
{
  int before = GPOINTER_TO_INT (g_tree_lookup (self->subscriptions, uri));
  int after = before + change;

  if (after > 0)
    g_tree_insert (self->subscriptions, g_strdup (uri), GINT_TO_POINTER (after));
  else
    g_tree_remove (self->subscriptions, uri);

  if (before == 0 || after == 0)
    g_signal_emit (self, signals[SIGNAL_SUBSCRIPTION_CHANGED], 0, uri, after > 0);
}

/**
 * mcp_peer_dup_subscribed_uris:
 * @self: a peer
 *
 * Lists the URIs that the client is subscribed to.
 *
 * Returns: (transfer full) (array zero-terminated=1): the URIs
 *
 * Since: 1.2
 */
char **
mcp_peer_dup_subscribed_uris (McpPeer *self)
{
  g_autoptr (GStrvBuilder) uris = NULL;

  g_return_val_if_fail (MCP_IS_PEER (self), NULL);

  uris = g_strv_builder_new ();
  MCP_TREE_FOREACH (node, self->subscriptions)
  g_strv_builder_add (uris, g_tree_node_key (node));
  return g_strv_builder_end (uris);
}

/**
 * mcp_peer_hold:
 * @self: a peer
 * @what: what is to wait
 *
 * Keeps requests of this client waiting until the matching [method@Peer.release], while what they
 * need is on its way. Calls nest.
 *
 * Since: 1.2
 */
void
mcp_peer_hold (McpPeer *self, McpPeerHold what)
{
  g_return_if_fail (MCP_IS_PEER (self));
  g_return_if_fail (what <= MCP_PEER_HOLD_FEATURES);

  self->holds[what]++;
}

/**
 * mcp_peer_release:
 * @self: a peer
 * @what: what was waiting
 *
 * Ends one [method@Peer.hold].
 *
 * Since: 1.2
 */
void
mcp_peer_release (McpPeer *self, McpPeerHold what)
{
  g_return_if_fail (MCP_IS_PEER (self));
  g_return_if_fail (what <= MCP_PEER_HOLD_FEATURES && self->holds[what] > 0);

  if (--self->holds[what] == 0 && !mcp_peer_has_ended (self))
    self->released (self->user_data);
}

gboolean
mcp_peer_is_held (McpPeer *self, McpPeerHold what)
{
  return self->holds[what] > 0;
}

/* Introductions */

/**
 * mcp_peer_add_introduction:
 * @self: a peer
 * @title: whose introduction it is; it replaces an earlier one with this title
 * @instructions: (nullable): advice to a model
 * @capabilities: (nullable): an object of server capabilities
 *
 * Adds to what `initialize` and `server/discover` tell this client. The instructions follow
 * [property@Server:instructions], under @title as a heading unless they are the only ones. The
 * capabilities are merged into the server's, which win where both have a value.
 *
 * Returns: an id for [method@Peer.remove_introduction], never 0
 *
 * Since: 1.2
 */
guint
mcp_peer_add_introduction (McpPeer *self,
                           const char *title,
                           const char *instructions,
                           JsonNode *capabilities)
{
  Introduction *introduction;

  g_return_val_if_fail (MCP_IS_PEER (self), 0);
  g_return_val_if_fail (title != NULL, 0);
  g_return_val_if_fail (capabilities == NULL || JSON_NODE_HOLDS_OBJECT (capabilities), 0);

  introduction = g_new (Introduction, 1);
  introduction->id = ++self->last_introduction;
  introduction->instructions = g_strdup (instructions);
  introduction->capabilities = capabilities != NULL ? copy_node (capabilities) : NULL;
  g_tree_replace (self->introductions, g_strdup (title), introduction);
  return introduction->id;
}

/**
 * mcp_peer_remove_introduction:
 * @self: a peer
 * @id: from [method@Peer.add_introduction]
 *
 * Takes an introduction back, unless another has replaced it.
 *
 * Since: 1.2
 */
void
mcp_peer_remove_introduction (McpPeer *self, guint id)
{
  g_return_if_fail (MCP_IS_PEER (self));

  MCP_TREE_FOREACH (node, self->introductions)
  if (((Introduction *) g_tree_node_value (node))->id == id)
    {
      g_tree_remove (self->introductions, g_tree_node_key (node));
      return;
    }
}

static void
merge_member (JsonObject *source, const char *key, JsonNode *value, gpointer target)
{
  JsonNode *present = json_object_get_member (target, key);

  if (present == NULL)
    json_object_set_member (target, key, copy_node (value));
  else if (mcp_json_node_get_object (present) != NULL && mcp_json_node_get_object (value) != NULL)
    json_object_foreach_member (json_node_get_object (value), merge_member,
                                json_node_get_object (present));
}

gboolean
mcp_peer_introduce (McpPeer *self, GString *instructions, JsonObject *capabilities)
{
  guint n_parts = instructions->len > 0 ? 1 : 0;

  MCP_TREE_FOREACH (node, self->introductions)
  n_parts += ((Introduction *) g_tree_node_value (node))->instructions != NULL ? 1 : 0;

  MCP_TREE_FOREACH (node, self->introductions)
  {
    const Introduction *introduction = g_tree_node_value (node);

    if (introduction->capabilities != NULL)
      json_object_foreach_member (json_node_get_object (introduction->capabilities), merge_member,
                                  capabilities);
    if (introduction->instructions == NULL)
      continue;

    if (n_parts > 1)
      g_string_append_printf (instructions, "%s# %s\n\n", instructions->len > 0 ? "\n\n" : "",
                              (const char *) g_tree_node_key (node));
    g_string_append (instructions, introduction->instructions);
  }

  return g_tree_nnodes (self->introductions) > 0;
}

/* Sending */

static gboolean
is_open (McpPeer *self)
{
  return self->sink != NULL && self->greeted && self->heard;
}

static void
flush (McpPeer *self, gboolean despite_congestion)
{
  while (is_open (self) && self->unsent.length > 0 &&
         (despite_congestion || !mcp_reply_sink_is_congested (self->sink)))
    {
      Unsent *message = g_queue_pop_head (&self->unsent);

      self->unsent_bytes -= message->text->len;
      self->sink->funcs->send (self->sink, message->kind, 0, message->text->str,
                               message->text->len);
      unsent_free (message);
    }
}

void
mcp_peer_flush (McpPeer *self)
{
  flush (self, FALSE);
}

void
mcp_peer_note_greeted (McpPeer *self)
{
  self->greeted = TRUE;
  flush (self, TRUE);
}

void
mcp_peer_note_heard (McpPeer *self)
{
  if (self->heard)
    return;

  self->heard = TRUE;
  flush (self, TRUE);
}

gboolean
mcp_peer_is_greeted (McpPeer *self)
{
  return self->greeted;
}

/* @id and @params are JSON text, or NULL. */
static void
send_call (McpPeer *self,
           McpReplySink *sink,
           const char *id,
           const char *method,
           const char *params)
{
  Unsent message = { id != NULL ? MCP_MESSAGE_REQUEST : MCP_MESSAGE_NOTIFICATION };

  if (self->sink == NULL || (id == NULL && self->unsent_bytes > MAX_UNSENT_BYTES))
    return;

  message.text = g_string_new (NULL);
  mcp_message_write_call (message.text, id, method, params);

  if (sink != NULL && is_open (self))
    {
      sink->funcs->send (sink, message.kind, 0, message.text->str, message.text->len);
      g_string_free (message.text, TRUE);
      return;
    }

  g_queue_push_tail (&self->unsent, g_memdup2 (&message, sizeof message));
  self->unsent_bytes += message.text->len;
  /* The number of requests has a limit of its own. */
  flush (self, id != NULL);
}

gboolean
mcp_peer_check_params (const char *params, char **out_line)
{
  g_autoptr (McpJsonDocument) document = NULL;

  *out_line = NULL;
  if (params == NULL)
    return TRUE;

  document = mcp_json_document_parse_own (params);
  if (document == NULL || mcp_json_document_get_root (document)->kind != MCP_JSON_OBJECT)
    return FALSE;

  *out_line = g_strdelimit (g_strdup (params), "\r\n", ' ');
  return TRUE;
}

/**
 * mcp_peer_send_notification:
 * @self: a peer
 * @method: the method
 * @params: (nullable): the text of a JSON object
 *
 * Sends a notification that belongs to no request. It is dropped if the peer has no session, or is
 * more than 1 MiB behind with reading. See also [method@Request.send_notification].
 *
 * Since: 1.2
 */
void
mcp_peer_send_notification (McpPeer *self, const char *method, const char *params)
{
  g_autofree char *line = NULL;
  gboolean params_are_an_object = mcp_peer_check_params (params, &line);

  g_return_if_fail (MCP_IS_PEER (self));
  g_return_if_fail (method != NULL);
  g_return_if_fail (params_are_an_object);

  send_call (self, NULL, NULL, method, line);
}

/* Requests to the client */

static void
open_request_free (gpointer data)
{
  OpenRequest *request = data;

  g_free (request->id);
  g_free (request->error_object);
  g_free (request);
}

static GTask *
close_request (OpenRequest *request)
{
  g_tree_remove (request->peer->requests, request->id);
  mcp_timer_stop (&request->limit);
  if (request->cancellation != NULL)
    g_source_destroy (request->cancellation);
  g_clear_pointer (&request->cancellation, g_source_unref);
  return g_steal_pointer (&request->task);
}

static void
withdraw (OpenRequest *request, GQuark domain, int code, const char *why)
{
  g_autofree char *params = g_strdup_printf ("{\"requestId\":\"%s\"}", request->id);
  g_autoptr (GTask) task = close_request (request);

  send_call (request->peer, NULL, NULL, "notifications/cancelled", params);
  g_task_return_new_error (task, domain, code, "%s", why);
}

static void
on_input_limit (gpointer request)
{
  withdraw (request, MCP_ERROR, MCP_ERROR_TIMEOUT, "The client did not answer in time");
}

static gboolean
on_cancelled (GCancellable *cancellable, gpointer request)
{
  withdraw (request, G_IO_ERROR, G_IO_ERROR_CANCELLED, "The request was cancelled");
  return G_SOURCE_REMOVE;
}

void
mcp_peer_end_input (McpPeer *self)
{
  GTreeNode *node;

  self->input_ended = TRUE;
  while ((node = g_tree_node_first (self->requests)) != NULL)
    withdraw (g_tree_node_value (node), MCP_ERROR, MCP_ERROR_SHUTDOWN,
              "The session ended while a question was waiting for its answer");
}

static gboolean
check_can_request (McpPeer *self, GError **error)
{
  if (!mcp_revision_has (self->revision, MCP_HAS_HANDSHAKE) || !self->has_session)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                         "A stateless client takes no requests");
  else if (self->input_ended)
    g_set_error_literal (error, MCP_ERROR, MCP_ERROR_SHUTDOWN, "The session is ending");
  else if (g_tree_nnodes (self->requests) >= MAX_OPEN_REQUESTS)
    g_set_error (error, MCP_ERROR, MCP_ERROR_OVERLOADED,
                 "The client has yet to answer the limit of %d requests", MAX_OPEN_REQUESTS);
  else
    return TRUE;

  return FALSE;
}

void
mcp_peer_send_request_on (McpPeer *self,
                          McpReplySink *sink,
                          const char *method,
                          const char *params,
                          GTask *task)
{
  GCancellable *cancellable = g_task_get_cancellable (task);
  g_autofree char *line = NULL;
  g_autofree char *id = NULL;
  GError *error = NULL;
  OpenRequest *request;

  if (!mcp_peer_check_params (params, &line))
    mcp_invalid_params (&error, "The parameters must be a JSON object");
  if (error != NULL || !check_can_request (self, &error))
    {
      g_task_return_error (task, error);
      g_object_unref (task);
      return;
    }

  request = g_new0 (OpenRequest, 1);
  request->peer = self;
  request->task = task;
  request->id = g_strdup_printf (ID_PREFIX "%u", ++self->last_request);
  g_task_set_task_data (task, request, open_request_free);
  g_tree_insert (self->requests, request->id, request);

  mcp_timer_start (&request->limit, self->timers,
                   g_get_monotonic_time () + mcp_seconds_to_span (*self->input_timeout),
                   on_input_limit, request);
  if (cancellable != NULL)
    {
      request->cancellation = g_cancellable_source_new (cancellable);
      g_source_set_callback (request->cancellation, G_SOURCE_FUNC (on_cancelled), request, NULL);
      g_source_attach (request->cancellation, g_task_get_context (task));
    }

  id = g_strdup_printf ("\"%s\"", request->id);
  send_call (self, sink, id, method, line);
}

gboolean
mcp_peer_take_response (McpPeer *self, McpJsonDocument *document, const McpMessage *message)
{
  const char *id = mcp_json_as_string (message->id);
  OpenRequest *request = id != NULL ? g_tree_lookup (self->requests, id) : NULL;
  gint64 code = MCP_PROTOCOL_ERROR_INTERNAL;
  g_autoptr (GTask) task = NULL;
  GString *text;

  if (request == NULL)
    return FALSE;

  task = close_request (request);
  text = g_string_new (NULL);

  if (message->kind == MCP_MESSAGE_RESULT)
    {
      mcp_json_document_write_verbatim (document, message->result, text);
      g_task_return_pointer (task, g_string_free (text, FALSE), g_free);
      return TRUE;
    }

  mcp_json_document_write_verbatim (document, message->error, text);
  request->error_object = g_string_free (text, FALSE);
  mcp_json_as_integer (mcp_json_get (message->error, "code"), &code);
  g_task_return_new_error (task, MCP_PROTOCOL_ERROR, (int) code, "%s",
                           mcp_json_get_string (message->error, "message")
                               ?: "The client gave no reason");
  return TRUE;
}

char *
mcp_peer_propagate_response (GTask *task, char **out_error_object, GError **error)
{
  const OpenRequest *request = g_task_get_task_data (task);

  if (out_error_object != NULL)
    *out_error_object = request != NULL ? g_strdup (request->error_object) : NULL;
  return g_task_propagate_pointer (task, error);
}

/**
 * mcp_peer_send_request_async:
 * @self: a peer
 * @method: the method
 * @params: (nullable): the text of a JSON object
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async): called with the outcome
 * @user_data: data for @callback
 *
 * Sends any request to a client of the handshake era, which has [property@Server:input-timeout] to
 * answer. A handler that has a question uses [method@Request.ask], which works in both eras.
 *
 * Since: 1.2
 */
void
mcp_peer_send_request_async (McpPeer *self,
                             const char *method,
                             const char *params,
                             GCancellable *cancellable,
                             GAsyncReadyCallback callback,
                             gpointer user_data)
{
  GTask *task;

  g_return_if_fail (MCP_IS_PEER (self));
  g_return_if_fail (method != NULL);

  task = g_task_new (self, cancellable, callback, user_data);
  g_task_set_source_tag (task, mcp_peer_send_request_async);
  mcp_peer_send_request_on (self, NULL, method, params, task);
}

/**
 * mcp_peer_send_request_finish:
 * @self: a peer
 * @result: the result given to the callback
 * @out_error_object: (out) (optional) (nullable) (transfer full): the text of the client's
 *   `error`, if it answered with one
 * @error: return location for an error
 *
 * Finishes [method@Peer.send_request_async].
 *
 * Returns: (transfer full): the text of the result as it came, or `NULL` on error
 *
 * Since: 1.2
 */
char *
mcp_peer_send_request_finish (McpPeer *self,
                              GAsyncResult *result,
                              char **out_error_object,
                              GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), NULL);

  return mcp_peer_propagate_response (G_TASK (result), out_error_object, error);
}
