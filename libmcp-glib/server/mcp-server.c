/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/mcp-server-state-private.h"

#include "protocol/mcp-node-private.h"
#include "runtime/mcp-random-private.h"
#include "server/mcp-members-private.h"
#include "server/mcp-session-private.h"

/* A buffer that grew past this is not kept for the next message. */
#define MAX_SPARE_BUFFER (64 * 1024)
#define STORE_FLUSH_SECONDS 10.0

/**
 * McpServer:
 *
 * Offers tools, resources and prompts to any number of clients, in every revision of the protocol
 * at once.
 *
 * A server belongs to the thread-default main context of its creation. Its handlers and signals
 * run there, and its methods are to be called from there. It gives every call a deadline and
 * exactly one answer, and it keeps reading while handlers work.
 *
 * ```c
 * g_autoptr (McpServer) server = mcp_server_new ("example", "1.0");
 * g_autoptr (McpTool) tool = mcp_tool_new ("now", "The current time", NULL);
 *
 * if (!mcp_server_add_tool (server, tool, tell_time, NULL, NULL, &error) ||
 *     !mcp_server_run_stdio (server, &error))
 *   g_printerr ("%s\n", error->message);
 * ```
 */

G_DEFINE_FINAL_TYPE (McpServer, mcp_server, G_TYPE_OBJECT)

enum
{
  SIGNAL_SUBSCRIPTION_CHANGED,
  SIGNAL_CALL_FINISHED,
  SIGNAL_TIMEOUT_ALARM,
  SIGNAL_IDLE,
  SIGNAL_PEER_ADDED,
  SIGNAL_NOTIFICATION,
  N_SIGNALS,
};

static guint signals[N_SIGNALS];

void
mcp_server_update_info (McpServer *self)
{
  g_string_assign (self->info, "{");
  mcp_member_write_string (self->info, "name", self->name != NULL ? self->name : "");
  mcp_member_write_string (self->info, "version", self->version != NULL ? self->version : "");
  if (self->title != NULL)
    mcp_member_write_string (self->info, "title", self->title);
  if (self->icons->len > 0)
    g_string_append_printf (self->info, ",\"icons\":[%s]", self->icons->str);
  g_string_append_c (self->info, '}');
}

static void
mcp_server_dispose (GObject *object)
{
  mcp_peers_end_all (MCP_SERVER (object)->peers);
  mcp_catalog_empty (&MCP_SERVER (object)->catalog);
  g_clear_pointer (&MCP_SERVER (object)->interceptors, mcp_interceptors_unref);

  G_OBJECT_CLASS (mcp_server_parent_class)->dispose (object);
}

static void
mcp_server_finalize (GObject *object)
{
  McpServer *self = MCP_SERVER (object);

  mcp_peers_free (self->peers);
  json_object_unref (self->extensions);
  mcp_catalog_clear (&self->catalog);
  mcp_subscriptions_clear (&self->subscriptions);
  mcp_tasks_clear (&self->tasks);
  mcp_stats_clear (&self->stats);
  g_clear_pointer (&self->watchdog, mcp_watchdog_free);
  g_clear_pointer (&self->allowances, g_tree_unref);
  g_clear_pointer (&self->store, mcp_store_queue_free);
  g_clear_pointer (&self->claims, g_hash_table_unref);
  g_clear_pointer (&self->bulkhead, mcp_bulkhead_unref);
  g_clear_pointer (&self->context_queue, mcp_context_queue_free);
  g_clear_pointer (&self->timers, mcp_timer_queue_free);
  g_clear_pointer (&self->context, g_main_context_unref);
  g_clear_pointer (&self->signing_key, g_bytes_unref);
  g_free (self->name);
  g_free (self->version);
  g_free (self->title);
  g_free (self->instructions);
  g_string_free (self->icons, TRUE);
  g_string_free (self->info, TRUE);
  if (self->spare_buffer != NULL)
    g_string_free (self->spare_buffer, TRUE);

  G_OBJECT_CLASS (mcp_server_parent_class)->finalize (object);
}

static void
mcp_server_class_init (McpServerClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->dispose = mcp_server_dispose;
  object_class->finalize = mcp_server_finalize;
  mcp_server_install_properties (object_class);

  /**
   * McpServer::subscription-changed:
   * @self: the server
   * @uri: the URI of a resource
   * @subscribed: whether any client wants to hear of its changes
   *
   * Emitted when the first client subscribes to @uri and when the last one leaves, so that a
   * resource has to be watched only in between. @uri is as the client gave it, and may name
   * nothing.
   */
  signals[SIGNAL_SUBSCRIPTION_CHANGED] =
      g_signal_new ("subscription-changed", MCP_TYPE_SERVER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                    G_TYPE_NONE, 2, G_TYPE_STRING, G_TYPE_BOOLEAN);

  /**
   * McpServer::call-finished:
   * @self: the server
   * @request: the call, which has the tool's name, the caller and `traceparent` in its `_meta`
   * @outcome: `ok`; `error` for a handler's own error result; `input_required`; `cancelled`;
   *   `protocol_error`; or the kind of failure, such as `timeout`
   * @start: when it was received, in microseconds since 1970
   * @duration: the seconds that it took, less those spent waiting for a person
   * @limit: its deadline in seconds
   *
   * Emitted once for each tool call, after its answer.
   */
  signals[SIGNAL_CALL_FINISHED] =
      g_signal_new ("call-finished", MCP_TYPE_SERVER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                    G_TYPE_NONE, 5, MCP_TYPE_REQUEST, G_TYPE_STRING | G_SIGNAL_TYPE_STATIC_SCOPE,
                    G_TYPE_INT64, G_TYPE_DOUBLE, G_TYPE_DOUBLE);

  /**
   * McpServer::timeout-alarm:
   * @self: the server
   * @tool: the name of a tool
   * @raised: `TRUE` when it starts to time out too often, and `FALSE` when it has recovered
   * @share: the part of its last 500 calls that timed out, from 0 to 1
   *
   * Emitted when a tool's timeouts pass [property@Server:alarm-threshold] and
   * [property@Server:alarm-minimum], and once more when they have fallen to half the threshold.
   */
  signals[SIGNAL_TIMEOUT_ALARM] =
      g_signal_new ("timeout-alarm", MCP_TYPE_SERVER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                    G_TYPE_NONE, 3, G_TYPE_STRING, G_TYPE_BOOLEAN, G_TYPE_DOUBLE);

  /**
   * McpServer::peer-added:
   * @self: the server
   * @peer: a new client
   *
   * Emitted before the first request of @peer is served, so that a handler can still give it
   * features and instructions of its own.
   *
   * Since: 1.2
   */
  signals[SIGNAL_PEER_ADDED] = g_signal_new ("peer-added", MCP_TYPE_SERVER, G_SIGNAL_RUN_LAST, 0,
                                             NULL, NULL, NULL, G_TYPE_NONE, 1, MCP_TYPE_PEER);

  /**
   * McpServer::notification:
   * @self: the server
   * @peer: the client that sent it
   * @method: its method
   * @params: (nullable): its parameters, as the text of a JSON object
   *
   * Emitted for each notification that the server does not deal with itself: all but
   * `notifications/initialized` and `notifications/cancelled`.
   *
   * Since: 1.2
   */
  signals[SIGNAL_NOTIFICATION] =
      g_signal_new ("notification", MCP_TYPE_SERVER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                    G_TYPE_NONE, 3, MCP_TYPE_PEER, G_TYPE_STRING, G_TYPE_STRING);

  /**
   * McpServer::idle:
   *
   * Emitted when the last session has closed.
   */
  signals[SIGNAL_IDLE] = g_signal_new ("idle", MCP_TYPE_SERVER, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                       NULL, G_TYPE_NONE, 0);
}

static void
on_peer_added (McpPeer *peer, gpointer self)
{
  g_signal_emit (self, signals[SIGNAL_PEER_ADDED], 0, peer);
}

static void
on_peer_ended (McpPeer *peer, gpointer self)
{
  mcp_catalog_remove_peer (&MCP_SERVER (self)->catalog, peer);
}

static void
on_peer_released (gpointer self)
{
  mcp_catalog_wake (self);
}

static void
mcp_server_init (McpServer *self)
{
  static const McpPeersFuncs peers_funcs = { on_peer_added, on_peer_ended, on_peer_released };

  self->context = g_main_context_ref_thread_default ();
  self->creator = g_thread_self ();
  self->timers = mcp_timer_queue_new (self->context);
  self->context_queue = mcp_context_queue_new (self->context);
  self->icons = g_string_new (NULL);
  self->info = g_string_new (NULL);
  self->claims = g_hash_table_new (g_str_hash, g_str_equal);
  self->store = mcp_store_queue_new (self, self->context, self->timers);

  self->bulkhead = mcp_bulkhead_new ("The server");
  mcp_bulkhead_set_max_concurrency (self->bulkhead, MCP_BULKHEAD_UNLIMITED);

  self->peers = mcp_peers_new (self->timers, &self->policy.input_timeout, &peers_funcs, self);
  self->extensions = json_object_new ();
  mcp_catalog_init (&self->catalog);
  mcp_subscriptions_init (&self->subscriptions);
  mcp_tasks_init (&self->tasks);
  mcp_stats_init (&self->stats);
  self->allowances = mcp_members_new ();
}

/**
 * mcp_server_new:
 * @name: the name that clients see
 * @version: the version of the program
 *
 * Creates a server on the thread-default main context.
 *
 * Returns: (transfer full): a server that offers nothing yet
 */
McpServer *
mcp_server_new (const char *name, const char *version)
{
  g_return_val_if_fail (name != NULL, NULL);
  g_return_val_if_fail (version != NULL, NULL);

  return g_object_new (MCP_TYPE_SERVER, "name", name, "version", version, NULL);
}

/**
 * mcp_server_add_icon:
 * @self: a server
 * @uri: an `https:` or `data:` URI
 * @mime_type: (nullable): the type of the image
 * @size: (nullable): such as `48x48`, or `any` for a scalable image
 *
 * Adds an icon that clients can show for the server.
 */
void
mcp_server_add_icon (McpServer *self, const char *uri, const char *mime_type, const char *size)
{
  g_return_if_fail (MCP_IS_SERVER (self));
  g_return_if_fail (uri != NULL);

  g_string_append (self->icons, self->icons->len > 0 ? ",{" : "{");
  mcp_member_write_string (self->icons, "src", uri);
  if (mime_type != NULL)
    mcp_member_write_string (self->icons, "mimeType", mime_type);
  if (size != NULL)
    {
      mcp_member_write (self->icons, "sizes", "[");
      mcp_json_write_string (self->icons, size, -1);
      g_string_append_c (self->icons, ']');
    }
  g_string_append_c (self->icons, '}');
  mcp_server_update_info (self);
}

guint
mcp_server_add_ranked_interceptor (McpServer *self,
                                   const char *rank,
                                   McpHandler interceptor,
                                   gpointer user_data,
                                   GDestroyNotify destroy)
{
  g_autoptr (McpInterceptors) old = self->interceptors;
  McpCallback callback = { interceptor, user_data, destroy };

  self->interceptors = mcp_interceptors_with (old, ++self->last_interceptor_id, rank, &callback);
  return self->last_interceptor_id;
}

/**
 * mcp_server_add_interceptor:
 * @self: a server
 * @interceptor: (scope notified) (closure user_data) (destroy destroy): gets each request first
 * @user_data: data for @interceptor
 * @destroy: (nullable): frees @user_data once @interceptor is removed and its last request has
 *   ended
 *
 * Puts @interceptor before the handler of every tool, resource, prompt and completer, and after the
 * interceptors that were added earlier.
 *
 * It runs on the server's context, once the arguments are valid, and under the call's deadline. It
 * may do all that a handler may, at once or later: answer, fail or ask. To let the request
 * through, it calls [method@Request.proceed], or [method@Request.proceed_async] to change the
 * arguments or to see the result.
 *
 * Returns: an id for [method@Server.remove_interceptor]
 *
 * Since: 1.2
 */
guint
mcp_server_add_interceptor (McpServer *self,
                            McpHandler interceptor,
                            gpointer user_data,
                            GDestroyNotify destroy)
{
  g_return_val_if_fail (MCP_IS_SERVER (self), 0);
  g_return_val_if_fail (interceptor != NULL, 0);

  return mcp_server_add_ranked_interceptor (self, NULL, interceptor, user_data, destroy);
}

/**
 * mcp_server_remove_interceptor:
 * @self: a server
 * @id: what [method@Server.add_interceptor] returned
 *
 * Removes an interceptor, if @self still has it. Requests that have begun still pass through it.
 *
 * Since: 1.2
 */
void
mcp_server_remove_interceptor (McpServer *self, guint id)
{
  g_autoptr (McpInterceptors) old = NULL;

  g_return_if_fail (MCP_IS_SERVER (self));

  old = self->interceptors;
  self->interceptors = mcp_interceptors_without (old, id);
}

/* Each call may close any number of sessions, so this works on a copy of the list. */
static void
foreach_session (McpServer *self, void (*func) (McpSession *session))
{
  g_autoptr (GPtrArray) sessions = g_ptr_array_new_with_free_func (g_object_unref);

  for (GList *link = self->sessions.head; link != NULL; link = link->next)
    g_ptr_array_add (sessions, g_object_ref (link->data));
  for (guint i = 0; i < sessions->len; i++)
    func (g_ptr_array_index (sessions, i));
}

guint
mcp_server_get_n_tasks (McpServer *self)
{
  return g_hash_table_size (self->tasks.running);
}

void
mcp_server_drain (McpServer *self)
{
  foreach_session (self, mcp_session_drain);
}

/**
 * mcp_server_close:
 * @self: a server
 *
 * Closes every session as [method@Session.close] does, fails the tasks that still run, and removes
 * every feature and interceptor. That drops the handlers, and with them any references that they
 * hold to @self.
 *
 * Where no main loop runs, as at the end of a program, it iterates the server's context for up to
 * ten seconds, until a store of [method@Server.set_store] has taken every change.
 */
void
mcp_server_close (McpServer *self)
{
  g_return_if_fail (MCP_IS_SERVER (self));

  g_object_ref (self);
  foreach_session (self, mcp_session_close);
  mcp_tasks_interrupt_all (&self->tasks);
  mcp_catalog_empty (&self->catalog);
  g_clear_pointer (&self->interceptors, mcp_interceptors_unref);
  g_clear_pointer (&self->watchdog, mcp_watchdog_free);

  /* The process may exit next, and the results that it has are worth a short wait. */
  if (g_main_depth () == 0 && mcp_server_get_store (self) != NULL)
    mcp_store_queue_flush (self->store, STORE_FLUSH_SECONDS);
  g_object_unref (self);
}

/**
 * mcp_server_get_store:
 * @self: a server
 *
 * Gets what [method@Server.set_store] was given.
 *
 * Returns: (transfer none) (nullable): the store, or `NULL` if the server keeps its state in memory
 *
 * Since: 1.2
 */
McpStore *
mcp_server_get_store (McpServer *self)
{
  g_return_val_if_fail (MCP_IS_SERVER (self), NULL);

  return mcp_store_queue_get_store (self->store);
}

/**
 * mcp_server_set_store:
 * @self: a server that has not served a request yet
 * @store: (nullable): a store that no other server object uses, or `NULL` for memory
 *
 * Sets where the server keeps tasks and idempotency keys.
 *
 * Since: 1.2
 */
void
mcp_server_set_store (McpServer *self, McpStore *store)
{
  g_return_if_fail (MCP_IS_SERVER (self));
  g_return_if_fail (store == NULL || MCP_IS_STORE (store));

  if (!mcp_store_queue_set_store (self->store, store))
    g_critical ("%s: the server has used its store already", G_STRFUNC);
}

static void
do_nothing (gpointer data)
{
}

void
mcp_server_release (McpServer *self)
{
  if (g_thread_self () == self->creator || g_main_context_is_owner (self->context))
    g_object_unref (self);
  else
    mcp_context_queue_post (self->context_queue, do_nothing, self, g_object_unref);
}

void
mcp_server_add_session (McpServer *self, McpSession *session)
{
  g_object_ref (session);
  g_queue_push_tail_link (&self->sessions, &session->server_link);
}

void
mcp_server_remove_session (McpServer *self, McpSession *session)
{
  g_queue_unlink (&self->sessions, &session->server_link);
  if (self->sessions.length == 0)
    g_signal_emit (self, signals[SIGNAL_IDLE], 0);
  g_object_unref (session);
}

void
mcp_server_emit_notification (McpServer *self,
                              McpPeer *peer,
                              McpJsonDocument *document,
                              const McpMessage *message)
{
  g_autoptr (GString) params = g_string_new (NULL);

  if (message->params != NULL)
    mcp_json_document_write_verbatim (document, message->params, params);
  g_signal_emit (self, signals[SIGNAL_NOTIFICATION], 0, peer, message->method,
                 message->params != NULL ? params->str : NULL);
}

void
mcp_server_emit_subscription_changed (McpServer *self, const char *uri, gboolean subscribed)
{
  g_signal_emit (self, signals[SIGNAL_SUBSCRIPTION_CHANGED], 0, uri, subscribed);
}

gboolean
mcp_server_is_observed (McpServer *self)
{
  return g_signal_has_handler_pending (self, signals[SIGNAL_CALL_FINISHED], 0, FALSE);
}

void
mcp_server_emit_call_finished (McpServer *self,
                               McpRequest *request,
                               const char *outcome,
                               gint64 start,
                               double duration,
                               double limit)
{
  g_signal_emit (self, signals[SIGNAL_CALL_FINISHED], 0, request, outcome, start, duration, limit);
}

void
mcp_server_emit_timeout_alarm (McpServer *self, const char *tool, gboolean raised, double share)
{
  g_signal_emit (self, signals[SIGNAL_TIMEOUT_ALARM], 0, tool, raised, share);
}

/**
 * mcp_server_declare_extension:
 * @self: a server
 * @id: the identifier of an extension of the protocol, such as `example.com/search`
 * @settings: (nullable): an object, or `NULL` for an empty one
 *
 * Declares an extension under `extensions` in the server's capabilities. Its methods are each a
 * [class@CustomMethod]. Clients that have had the capabilities are not told.
 *
 * Since: 1.2
 */
void
mcp_server_declare_extension (McpServer *self, const char *id, JsonNode *settings)
{
  g_return_if_fail (MCP_IS_SERVER (self));
  g_return_if_fail (id != NULL);
  g_return_if_fail (settings == NULL || mcp_json_node_get_object (settings) != NULL);

  if (settings != NULL)
    json_object_set_member (self->extensions, id, mcp_node_copy (settings));
  else
    json_object_set_object_member (self->extensions, id, json_object_new ());
}

/**
 * mcp_server_list_peers:
 * @self: a server
 *
 * Lists the clients, for code that starts later than they did. From then on,
 * [signal@Server::peer-added] tells of new ones.
 *
 * Returns: (transfer full) (element-type McpPeer): the peers, oldest first
 *
 * Since: 1.2
 */
GPtrArray *
mcp_server_list_peers (McpServer *self)
{
  g_return_val_if_fail (MCP_IS_SERVER (self), NULL);

  return mcp_peers_list (self->peers);
}

/**
 * mcp_server_get_n_sessions:
 * @self: a server
 *
 * Counts the open sessions, including those whose client has yet to say anything.
 *
 * Returns: the number of sessions
 *
 * Since: 1.2
 */
guint
mcp_server_get_n_sessions (McpServer *self)
{
  g_return_val_if_fail (MCP_IS_SERVER (self), 0);

  return self->sessions.length;
}

const McpServerPolicy *
mcp_server_get_policy (McpServer *self)
{
  return &self->policy;
}

GMainContext *
mcp_server_get_context (McpServer *self)
{
  return self->context;
}

McpTimerQueue *
mcp_server_get_timers (McpServer *self)
{
  return self->timers;
}

void
mcp_server_become_delegate (McpServer *self)
{
  self->is_delegate = TRUE;
}

GBytes *
mcp_server_get_signing_key (McpServer *self)
{
  if (self->signing_key == NULL)
    {
      guint8 key[32];

      mcp_random_fill (key, sizeof key);
      self->signing_key = g_bytes_new (key, sizeof key);
    }

  return self->signing_key;
}

McpJsonDocument *
mcp_server_parse (McpServer *self, const char *text, gsize length, GError **error)
{
  return mcp_json_document_parse (text, length, MCP_JSON_FLAGS_NONE, self->policy.max_depth, error);
}

GString *
mcp_server_take_buffer (McpServer *self)
{
  return self->spare_buffer != NULL ? g_steal_pointer (&self->spare_buffer)
                                    : g_string_sized_new (1024);
}

void
mcp_server_return_buffer (McpServer *self, GString *buffer)
{
  if (self->spare_buffer == NULL && buffer->allocated_len <= MAX_SPARE_BUFFER)
    self->spare_buffer = g_string_truncate (buffer, 0);
  else
    g_string_free (buffer, TRUE);
}
