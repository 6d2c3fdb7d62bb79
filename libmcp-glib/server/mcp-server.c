/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/mcp-server-private.h"

#include "protocol/mcp-node-private.h"
#include "server/admission/mcp-rate-limiter-private.h"
#include "server/catalog/mcp-loading-private.h"
#include "server/mcp-peers-private.h"
#include "server/mcp-session-private.h"
#include "server/state/mcp-claim-private.h"
#include "server/state/mcp-task-private.h"
#include "server/stats/mcp-call-log-private.h"
#include "json/mcp-json-writer-private.h"

#define STORE_FLUSH_SECONDS 10.0
#define FLAGS (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS)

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

struct _McpServer
{
  GObject parent_instance;

  McpServices services;
  char *name;
  char *version;
  char *title;
  GString *icons; /* the items of an array */
  guint last_interceptor_id;
  McpStoreQueue *store;
  GHashTable *sessions; /* a set */
  McpCallLog call_log;
};

G_DEFINE_FINAL_TYPE (McpServer, mcp_server, G_TYPE_OBJECT)

enum
{
  PROP_NAME = 1,
  PROP_VERSION,
  PROP_TITLE,
  PROP_INSTRUCTIONS,
  PROP_SIGNING_KEY,
  PROP_STORE,
  PROP_POLICY, /* the first of many */
};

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

static void
update_info (McpServer *self)
{
  GString *info = g_string_truncate (self->services.info, 0);

  mcp_json_begin_object (info, NULL);
  mcp_json_add_string (info, "name", self->name ?: "");
  mcp_json_add_string (info, "version", self->version ?: "");
  mcp_json_add_string (info, "title", self->title);
  if (self->icons->len > 0)
    {
      mcp_json_begin_array (info, "icons");
      mcp_json_add_run (info, self->icons->str, -1);
      mcp_json_end_array (info);
    }
  mcp_json_end_object (info);
}

static char **
find_text (McpServer *self, guint prop_id)
{
  char **const texts[] = { [PROP_NAME] = &self->name,
                           [PROP_VERSION] = &self->version,
                           [PROP_TITLE] = &self->title,
                           [PROP_INSTRUCTIONS] = &self->services.instructions };

  return texts[prop_id];
}

static void
mcp_server_get_property (GObject *object, guint prop_id, GValue *value, GParamSpec *pspec)
{
  McpServer *self = MCP_SERVER (object);

  if (prop_id >= PROP_POLICY)
    mcp_policy_get (&self->services.policy, prop_id - PROP_POLICY, value);
  else if (prop_id == PROP_STORE)
    g_value_set_object (value, mcp_server_get_store (self));
  else
    g_value_set_string (value, *find_text (self, prop_id));
}

static void
restart_watchdog (McpServices *services)
{
  g_clear_pointer (&services->watchdog, mcp_watchdog_free);
  if (services->policy.watchdog_timeout > 0)
    services->watchdog = mcp_watchdog_new (services->context, services->policy.watchdog_timeout);
}

static void
mcp_server_set_property (GObject *object, guint prop_id, const GValue *value, GParamSpec *pspec)
{
  McpServer *self = MCP_SERVER (object);

  if (prop_id >= PROP_POLICY)
    {
      mcp_policy_set (&self->services.policy, prop_id - PROP_POLICY, value);
      if (prop_id - PROP_POLICY == G_STRUCT_OFFSET (McpServerPolicy, watchdog_timeout))
        restart_watchdog (&self->services);
    }
  else if (prop_id == PROP_STORE)
    {
      mcp_server_set_store (self, g_value_get_object (value));
    }
  else if (prop_id == PROP_SIGNING_KEY)
    {
      g_clear_pointer (&self->services.secret, g_bytes_unref);
      self->services.secret = g_value_dup_boxed (value);
    }
  else
    {
      g_free (*find_text (self, prop_id));
      *find_text (self, prop_id) = g_value_dup_string (value);
      update_info (self);
    }
}

static void
mcp_server_dispose (GObject *object)
{
  McpServices *services = &MCP_SERVER (object)->services;

  mcp_peers_end_all (services->peers);
  mcp_catalog_remove_all (services->catalog);
  g_clear_pointer (&services->interceptors, mcp_interceptors_unref);

  G_OBJECT_CLASS (mcp_server_parent_class)->dispose (object);
}

static void
mcp_server_finalize (GObject *object)
{
  McpServer *self = MCP_SERVER (object);
  McpServices *services = &self->services;

  mcp_peers_free (services->peers);
  mcp_catalog_free (services->catalog);
  mcp_loading_free (services->loading);
  mcp_subscriptions_free (services->subscriptions);
  mcp_tasks_free (services->tasks);
  mcp_stats_free (services->stats);
  mcp_rate_limiter_free (services->rate_limiter);
  mcp_store_queue_free (self->store);
  mcp_claims_free (services->claims);
  mcp_bulkhead_unref (services->bulkhead);
  mcp_services_clear (services);

  g_hash_table_unref (self->sessions);
  g_string_free (self->icons, TRUE);
  g_free (self->name);
  g_free (self->version);
  g_free (self->title);

  G_OBJECT_CLASS (mcp_server_parent_class)->finalize (object);
}

static void
install_text (GObjectClass *klass, guint prop_id, const char *name)
{
  g_object_class_install_property (
      klass, prop_id, g_param_spec_string (name, NULL, NULL, NULL, FLAGS | G_PARAM_CONSTRUCT));
}

static void
mcp_server_class_init (McpServerClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = mcp_server_get_property;
  object_class->set_property = mcp_server_set_property;
  object_class->dispose = mcp_server_dispose;
  object_class->finalize = mcp_server_finalize;

  /**
   * McpServer:name:
   *
   * The name that clients see.
   */
  install_text (object_class, PROP_NAME, "name");

  /**
   * McpServer:version:
   *
   * The version of the program.
   */
  install_text (object_class, PROP_VERSION, "version");

  /**
   * McpServer:title:
   *
   * A name for people to read.
   */
  install_text (object_class, PROP_TITLE, "title");

  /**
   * McpServer:instructions:
   *
   * What a model should know to use the server well.
   */
  install_text (object_class, PROP_INSTRUCTIONS, "instructions");

  /**
   * McpServer:signing-key:
   *
   * The secret that encrypts and signs the state between rounds of questions: 32 random bytes or
   * more. Replicas share one. By default each server makes up its own.
   */
  g_object_class_install_property (object_class, PROP_SIGNING_KEY,
                                   g_param_spec_boxed ("signing-key", NULL, NULL, G_TYPE_BYTES,
                                                       G_PARAM_WRITABLE | G_PARAM_STATIC_STRINGS));

  /**
   * McpServer:store:
   *
   * Where tasks and idempotency keys are kept, or `NULL` for memory.
   *
   * Since: 1.2
   */
  g_object_class_install_property (
      object_class, PROP_STORE,
      g_param_spec_object ("store", NULL, NULL, MCP_TYPE_STORE, FLAGS | G_PARAM_EXPLICIT_NOTIFY));

  mcp_policy_install_properties (object_class, PROP_POLICY);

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
   * McpServer::feature-added:
   * @self: the server
   * @feature: a tool, resource, prompt or method
   *
   * Emitted when a feature has been added for everyone.
   *
   * Since: 1.2
   */
  g_signal_new ("feature-added", MCP_TYPE_SERVER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 1, MCP_TYPE_FEATURE);

  /**
   * McpServer::feature-removed:
   * @self: the server
   * @feature: a tool, resource, prompt or method
   *
   * Emitted by [method@Server.remove].
   *
   * Since: 1.2
   */
  g_signal_new ("feature-removed", MCP_TYPE_SERVER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 1, MCP_TYPE_FEATURE);

  /**
   * McpServer::resource-updated:
   * @self: the server
   * @uri: the resource
   *
   * Emitted by [method@Server.notify_resource_updated].
   *
   * Since: 1.2
   */
  g_signal_new ("resource-updated", MCP_TYPE_SERVER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 1, G_TYPE_STRING);

  /**
   * McpServer::closed:
   *
   * Emitted by [method@Server.close].
   *
   * Since: 1.2
   */
  g_signal_new ("closed", MCP_TYPE_SERVER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);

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
  mcp_catalog_remove_peer (MCP_SERVER (self)->services.catalog, peer);
}

static void
on_peer_released (gpointer self)
{
  mcp_loading_wake (MCP_SERVER (self)->services.loading);
}

static void
on_subscribed (const char *uri, gboolean subscribed, gpointer self)
{
  g_signal_emit (self, signals[SIGNAL_SUBSCRIPTION_CHANGED], 0, uri, subscribed);
}

static gboolean
is_offered (const char *tool, gpointer self)
{
  return mcp_catalog_find_rival (MCP_SERVER (self)->services.catalog, NULL, MCP_TYPE_TOOL, tool) !=
         NULL;
}

static void
on_alarm (const char *tool, gboolean raised, double share, gpointer self)
{
  g_signal_emit (self, signals[SIGNAL_TIMEOUT_ALARM], 0, tool, raised, share);
}

static void
on_tool_call_ended (McpServer *self, McpRequest *request, const McpCallEnd *end)
{
  gboolean observed = g_signal_has_handler_pending (self, signals[SIGNAL_CALL_FINISHED], 0, FALSE);
  const McpInvocation *call = mcp_request_get_invocation (request);
  McpEntry *entry = mcp_request_get_entry (request);
  McpStats *stats = self->services.stats;
  gint64 start;

  /* A call that is refused early has not looked for its tool. */
  if (entry != NULL)
    mcp_entry_get_stats (entry, stats)->in_flight--;
  else
    entry =
        mcp_catalog_lookup (self->services.catalog, call->peer, MCP_FEATURE_KIND_TOOL, call->name);
  if (entry != NULL)
    mcp_stats_count (stats, mcp_entry_get_stats (entry, stats), call->name, end);

  if (!observed && self->call_log == MCP_CALL_LOG_NONE)
    return;

  start = g_get_real_time () - (g_get_monotonic_time () - call->received);
  if (self->call_log != MCP_CALL_LOG_NONE)
    mcp_call_log_write (call, end, start, self->call_log == MCP_CALL_LOG_WITH_ARGUMENTS);
  if (observed)
    g_signal_emit (self, signals[SIGNAL_CALL_FINISHED], 0, request, end->outcome, start,
                   mcp_span_to_seconds (end->duration), end->limit);
}

static void
mcp_server_init (McpServer *self)
{
  static const McpPeersFuncs peers_funcs = { on_peer_added, on_peer_ended, on_peer_released };
  static const McpStatsFuncs stats_funcs = { is_offered, on_alarm };
  McpServices *services = &self->services;

  mcp_services_init (services, self);
  self->icons = g_string_new (NULL);
  self->sessions = g_hash_table_new (NULL, NULL);
  self->store = mcp_store_queue_new (self, services->context, services->timers);

  services->tool_call_ended = on_tool_call_ended;
  services->bulkhead = mcp_bulkhead_new ("The server");
  mcp_bulkhead_set_max_concurrency (services->bulkhead, MCP_BULKHEAD_UNLIMITED);
  services->catalog = mcp_catalog_new ();
  services->claims = mcp_claims_new (self->store, services);
  services->loading = mcp_loading_new (services->timers);
  services->peers =
      mcp_peers_new (services->timers, &services->policy.input_timeout, &peers_funcs, self);
  services->rate_limiter = mcp_rate_limiter_new (&services->policy);
  services->stats = mcp_stats_new (&services->policy, &stats_funcs, self);
  services->subscriptions =
      mcp_subscriptions_new (services, services->catalog, on_subscribed, self);
  services->tasks = mcp_tasks_new (self->store, services);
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
 * mcp_server_get_name:
 * @self: a server
 *
 * Gets [property@Server:name].
 *
 * Returns: (nullable): the name
 *
 * Since: 1.2
 */
const char *
mcp_server_get_name (McpServer *self)
{
  g_return_val_if_fail (MCP_IS_SERVER (self), NULL);

  return self->name;
}

/**
 * mcp_server_get_version:
 * @self: a server
 *
 * Gets [property@Server:version].
 *
 * Returns: (nullable): the version
 *
 * Since: 1.2
 */
const char *
mcp_server_get_version (McpServer *self)
{
  g_return_val_if_fail (MCP_IS_SERVER (self), NULL);

  return self->version;
}

/**
 * mcp_server_get_title:
 * @self: a server
 *
 * Gets [property@Server:title].
 *
 * Returns: (nullable): the title
 *
 * Since: 1.2
 */
const char *
mcp_server_get_title (McpServer *self)
{
  g_return_val_if_fail (MCP_IS_SERVER (self), NULL);

  return self->title;
}

/**
 * mcp_server_get_instructions:
 * @self: a server
 *
 * Gets [property@Server:instructions].
 *
 * Returns: (nullable): the instructions
 *
 * Since: 1.2
 */
const char *
mcp_server_get_instructions (McpServer *self)
{
  g_return_val_if_fail (MCP_IS_SERVER (self), NULL);

  return self->services.instructions;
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

  mcp_json_begin_object (self->icons, NULL);
  mcp_json_add_string (self->icons, "src", uri);
  mcp_json_add_string (self->icons, "mimeType", mime_type);
  if (size != NULL)
    {
      mcp_json_begin_array (self->icons, "sizes");
      mcp_json_add_string (self->icons, NULL, size);
      mcp_json_end_array (self->icons);
    }
  mcp_json_end_object (self->icons);

  update_info (self);
}

guint
mcp_server_add_ranked_interceptor (McpServer *self,
                                   const char *rank,
                                   McpHandler interceptor,
                                   gpointer user_data,
                                   GDestroyNotify destroy)
{
  g_autoptr (McpInterceptors) old = self->services.interceptors;
  McpCallback callback = { interceptor, user_data, destroy };

  self->services.interceptors =
      mcp_interceptors_with (old, ++self->last_interceptor_id, rank, &callback);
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

  old = self->services.interceptors;
  self->services.interceptors = mcp_interceptors_without (old, id);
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
    json_object_set_member (self->services.extensions, id, mcp_node_copy (settings));
  else
    json_object_set_object_member (self->services.extensions, id, json_object_new ());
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
    {
      g_critical ("%s: the server has used its store already", G_STRFUNC);
      return;
    }

  mcp_tasks_watch_store (self->services.tasks, store);
  g_object_notify (G_OBJECT (self), "store");
}

static void
on_session_closed (McpSession *session, gpointer data)
{
  McpServer *self = data;

  g_hash_table_remove (self->sessions, session);
  if (g_hash_table_size (self->sessions) == 0)
    g_signal_emit (self, signals[SIGNAL_IDLE], 0);

  g_object_unref (session);
}

McpSession *
mcp_server_open_session (McpServer *self, McpReplySink *standalone)
{
  McpSession *session = mcp_session_new (&self->services, standalone, on_session_closed, self);

  g_hash_table_add (self->sessions, g_object_ref (session));

  return session;
}

/* Each call may close any number of sessions, so this works on a copy of the set. */
static void
foreach_session (McpServer *self, void (*func) (McpSession *session))
{
  g_autolist (McpSession) sessions = g_hash_table_get_keys (self->sessions);

  for (GList *link = sessions; link != NULL; link = link->next)
    g_object_ref (link->data);
  for (GList *link = sessions; link != NULL; link = link->next)
    func (link->data);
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
  g_signal_emit_by_name (self, "closed");
  mcp_tasks_interrupt_all (self->services.tasks);
  mcp_catalog_remove_all (self->services.catalog);
  g_clear_pointer (&self->services.interceptors, mcp_interceptors_unref);
  g_clear_pointer (&self->services.watchdog, mcp_watchdog_free);

  /* The process may exit next, and the results that it has are worth a short wait. */
  if (g_main_depth () == 0 && mcp_server_get_store (self) != NULL)
    mcp_store_queue_flush (self->store, STORE_FLUSH_SECONDS);
  g_object_unref (self);
}

/**
 * mcp_server_list_peers:
 * @self: a server
 *
 * Lists the clients, for code that starts later than they did. From then on,
 * [signal@Server::peer-added] tells of new ones.
 *
 * Returns: (transfer container) (element-type McpPeer): the peers, oldest first
 *
 * Since: 1.2
 */
GPtrArray *
mcp_server_list_peers (McpServer *self)
{
  g_return_val_if_fail (MCP_IS_SERVER (self), NULL);

  return mcp_peers_list (self->services.peers);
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

  return g_hash_table_size (self->sessions);
}

guint
mcp_server_get_n_tasks (McpServer *self)
{
  return mcp_tasks_get_n_running (self->services.tasks);
}

McpServices *
mcp_server_get_services (McpServer *self)
{
  return &self->services;
}

const McpServerPolicy *
mcp_server_get_policy (McpServer *self)
{
  return &self->services.policy;
}

GMainContext *
mcp_server_get_context (McpServer *self)
{
  return self->services.context;
}

McpTimerQueue *
mcp_server_get_timers (McpServer *self)
{
  return self->services.timers;
}

void
mcp_server_become_delegate (McpServer *self)
{
  self->services.is_delegate = TRUE;
}

void
mcp_server_set_call_log (McpServer *self, McpCallLog log)
{
  self->call_log = log;
}
