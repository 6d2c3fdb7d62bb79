/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "proxy-relays.h"

#include "proxy-deadline.h"
#include "proxy-failure.h"
#include "proxy-params.h"
#include "proxy-questions.h"
#include "proxy-rounds.h"
#include "proxy-util.h"

/* A client of the stateless era may never come back. The oldest make room before McpClient, which
 * takes 1,024 open questions, would refuse a new one. */
#define MAX_PARKED 1000

#define SAVED_ID "proxy-call"
#define RELAY_KEY "proxy-relay"

struct _ProxyRelays
{
  McpPlugin *plugin;
  McpHostServer *server;
  McpPeer *peer; /* NULL if the server is shared */
  ProxyAliases *aliases;
  void (*idle) (gpointer user_data);
  gpointer user_data;

  /* Each Relay is in one of these, oldest first. */
  GQueue waiting; /* for a start */
  GQueue sent;
  GQueue parked; /* for the client's answer to a question */

  GError *loss;  /* why the last connection ended, or NULL */
  GTree *tokens; /* the JSON of a progress token → Relay */
};

/* One request to the server. It can outlive the request that began it: in the stateless era each
 * round of questions brings a new one. Reference counted; its queue holds one reference. */
typedef struct
{
  GList link;
  GQueue *queue; /* NULL once it has ended */
  ProxyRelays *all;

  McpRequest *request;
  gulong cancelled_handler;
  double limit; /* for a server with its own deadlines, the one that it should have; else 0 */

  McpCall *call;
  GCancellable *cancellable; /* NULL if that of the request will do */
  char *protocol_version;
  gint64 begin_time;
  gint64 sent_time;    /* that, or when its last question was answered */
  char *token;         /* as the server knows it */
  JsonNode *own_token; /* the client's, if another client has the same */

  ProxyQuestions *questions;
  char *id; /* names it in the state of a round */
  gint64 parked_time;

  /* The outcome, which waits here while the relay is parked. */
  char *result;
  char *error_object;
  GError *error;
} Relay;

ProxyRelays *
proxy_relays_new (McpPlugin *plugin,
                  McpHostServer *server,
                  McpPeer *peer,
                  ProxyAliases *aliases,
                  void (*idle) (gpointer user_data),
                  gpointer user_data)
{
  ProxyRelays *self = g_rc_box_new (ProxyRelays);

  *self = (ProxyRelays){
    g_object_ref (plugin), g_object_ref (server), peer, proxy_aliases_ref (aliases), idle, user_data
  };
  self->tokens = proxy_table_new (NULL);

  return self;
}

static void
relays_clear (gpointer data)
{
  ProxyRelays *self = data;

  g_clear_error (&self->loss);
  g_tree_unref (self->tokens);
  proxy_aliases_unref (self->aliases);
  g_object_unref (self->server);
  g_object_unref (self->plugin);
}

void
proxy_relays_free (ProxyRelays *self)
{
  self->idle = NULL;
  g_rc_box_release_full (self, relays_clear);
}

gboolean
proxy_relays_is_idle (ProxyRelays *self)
{
  return self->waiting.length + self->sent.length + self->parked.length == 0;
}

gboolean
proxy_relays_is_direct (ProxyRelays *self)
{
  return self->peer != NULL && !proxy_is_stateless (mcp_peer_get_protocol_version (self->peer));
}

static void relay_adopt (Relay *self, McpRequest *request);

static void
relay_clear (gpointer data)
{
  Relay *self = data;

  relay_adopt (self, NULL);
  if (self->call != NULL)
    {
      g_signal_handlers_disconnect_by_data (self->call, self);
      g_object_set_data (G_OBJECT (self->call), RELAY_KEY, NULL);
    }

  g_clear_object (&self->call);
  g_clear_object (&self->cancellable);
  g_clear_pointer (&self->own_token, json_node_unref);
  g_clear_pointer (&self->questions, proxy_questions_free);
  g_clear_error (&self->error);
  g_free (self->protocol_version);
  g_free (self->token);
  g_free (self->id);
  g_free (self->result);
  g_free (self->error_object);
  g_rc_box_release_full (self->all, relays_clear);
}

static Relay *
relay_ref (Relay *self)
{
  return g_rc_box_acquire (self);
}

static void
relay_unref (gpointer self)
{
  g_rc_box_release_full (self, relay_clear);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Relay, relay_unref)

/* With no @queue, it ends. */
static void
relay_move (Relay *self, GQueue *queue)
{
  ProxyRelays *all = self->all;
  GQueue *old = self->queue;

  if (old != NULL)
    g_queue_unlink (old, &self->link);

  self->queue = queue;
  if (queue != NULL)
    g_queue_push_tail_link (queue, &relay_ref (self)->link);
  if (old == NULL)
    return;

  if (queue == NULL && self->token != NULL)
    g_tree_remove (all->tokens, self->token);
  if (all->idle != NULL && proxy_relays_is_idle (all))
    all->idle (all->user_data);
  relay_unref (self);
}

static void
relay_abandon (Relay *self)
{
  g_cancellable_cancel (self->cancellable);
  relay_move (self, NULL);
}

static void
on_request_cancelled (Relay *relay)
{
  g_autoptr (Relay) self = relay_ref (relay);

  if (self->queue == &self->all->waiting)
    proxy_failure_mark_unsent (self->request);
  relay_abandon (self);
}

static void
relay_adopt (Relay *self, McpRequest *request)
{
  if (self->cancelled_handler != 0)
    g_clear_signal_handler (&self->cancelled_handler, mcp_request_get_cancellable (self->request));

  g_set_object (&self->request, request);
  if (request != NULL && self->cancellable != NULL)
    self->cancelled_handler =
        g_signal_connect_swapped (mcp_request_get_cancellable (request), "cancelled",
                                  G_CALLBACK (on_request_cancelled), self);
}

/* For one that waits, or that may be parked and so outlive its request. */
static void
relay_detach (Relay *self)
{
  if (self->cancellable != NULL)
    return;

  self->cancellable = g_cancellable_new ();
  relay_adopt (self, self->request);
}

static void
delegate_deadline (Relay *self)
{
  McpPlugin *plugin = self->all->plugin;

  if (!mcp_plugin_is_isolating (plugin))
    return;

  self->limit = mcp_plugin_get_isolated_timeout (plugin, mcp_request_get_name (self->request));
  proxy_deadline_delegate (self->request, self->all->server, self->limit, self->sent_time);
}

/* The way back */

static void
return_result (Relay *self)
{
  g_autofree char *exported = proxy_aliases_export_text (self->all->aliases, self->result);
  g_autoptr (JsonObject) result = NULL;

  if (proxy_is_stateless (self->protocol_version) &&
      strstr (self->result, "input_required") != NULL)
    result = proxy_object_parse (self->result);

  if (g_strcmp0 (mcp_json_object_get_string (result, "resultType"), "input_required") == 0)
    proxy_rounds_ask (self->request, result, self->protocol_version);
  else
    mcp_request_return_json (self->request, exported ?: self->result, self->protocol_version);
}

/* These are about the exchange with the server, and our client could do nothing about them. */
static gboolean
is_about_the_exchange (const GError *error)
{
  return error->code == MCP_PROTOCOL_ERROR_PARSE ||
         error->code == MCP_PROTOCOL_ERROR_HEADER_MISMATCH ||
         error->code == MCP_PROTOCOL_ERROR_UNSUPPORTED_VERSION;
}

/* What no server has listed goes to each in turn, until one knows it. */
static gboolean
try_next_server (Relay *self)
{
  const char *method = mcp_request_get_method (self->request);

  return MCP_IS_CUSTOM_METHOD (mcp_request_get_feature (self->request)) &&
         (self->error->code == MCP_PROTOCOL_ERROR_METHOD_NOT_FOUND ||
          g_str_equal (method, "resources/read") || g_str_has_prefix (method, "tasks/")) &&
         mcp_request_pass_on (self->request);
}

static void
return_failure (Relay *self)
{
  ProxyRelays *all = self->all;
  const GError *loss = all->loss;
  gboolean is_answer = self->error->domain == MCP_PROTOCOL_ERROR;

  if (is_answer && self->error_object != NULL && !is_about_the_exchange (self->error))
    {
      if (!try_next_server (self))
        mcp_request_return_json_error (self->request, self->error_object, self->protocol_version);
    }
  else if (g_error_matches (self->error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_CLOSED) && loss != NULL)
    {
      proxy_failure_return (self->request, all->plugin, loss, NULL);
    }
  else
    {
      /* The client library's own data is the HTTP status. */
      proxy_failure_return (self->request, all->plugin, self->error,
                            is_answer ? NULL : mcp_call_get_error_data (self->call));
    }
}

static void
relay_conclude (Relay *relay)
{
  g_autoptr (Relay) self = relay_ref (relay);

  relay_move (self, NULL);
  if (self->limit > 0)
    proxy_deadline_take_back (self->request, self->limit, self->sent_time);

  if (self->result != NULL)
    return_result (self);
  else
    return_failure (self);
}

static void
on_answered (GObject *client, GAsyncResult *outcome, gpointer user_data)
{
  g_autoptr (Relay) self = user_data;

  self->result = mcp_client_request_json_finish (MCP_CLIENT (client), outcome, &self->error_object,
                                                 &self->error);
  mcp_host_server_end_call (self->all->server, self->begin_time, self->error);
  if (self->cancellable == NULL &&
      g_cancellable_is_cancelled (mcp_request_get_cancellable (self->request)))
    relay_move (self, NULL);
  else if (self->queue == &self->all->sent)
    relay_conclude (self);
}

static void
on_task_changed (Relay *self, const char *id, const char *status, const char *message)
{
  McpTask *task = NULL;

  if (self->queue == &self->all->sent)
    task = mcp_request_start_task (self->request, NULL);
  if (task != NULL && message != NULL)
    mcp_task_set_status_message (task, message);
}

McpRequest *
proxy_relays_find_request (ProxyRelays *self, McpCall *call)
{
  GQueue *queues[] = { &self->sent, &self->parked };
  McpRequest *first = NULL;

  if (call != NULL)
    {
      Relay *relay = g_object_get_data (G_OBJECT (call), RELAY_KEY);

      return relay != NULL && relay->queue != NULL ? relay->request : NULL;
    }

  for (gsize i = 0; i < G_N_ELEMENTS (queues); i++)
    for (GList *link = queues[i]->head; link != NULL; link = link->next)
      {
        Relay *relay = link->data;

        if (relay->result != NULL || relay->error != NULL)
          continue;
        if (first == NULL)
          first = relay->request;
        else if (mcp_request_get_peer (first) != mcp_request_get_peer (relay->request))
          return NULL;
      }

  return first;
}

gboolean
proxy_relays_pass_progress (ProxyRelays *self, const char *params)
{
  g_autoptr (JsonObject) object = proxy_object_parse (params);
  JsonNode *token = mcp_json_object_get (object, "progressToken");
  g_autofree char *key = token != NULL ? mcp_json_to_string (token, FALSE) : NULL;
  Relay *relay = key != NULL ? g_tree_lookup (self->tokens, key) : NULL;
  g_autofree char *rewritten = NULL;

  if (relay == NULL)
    return FALSE;

  if (relay->own_token != NULL)
    {
      json_object_set_member (object, "progressToken", json_node_copy (relay->own_token));
      params = rewritten = proxy_object_to_string (object);
    }

  mcp_request_send_notification (relay->request, "notifications/progress", params);

  return TRUE;
}

/* Questions, while the call stays pending at the server */

void
proxy_relays_drop_parked (ProxyRelays *self)
{
  while (self->parked.head != NULL)
    relay_abandon (self->parked.head->data);
}

static void
park (Relay *self)
{
  g_autoptr (JsonNode) id = json_node_init_string (json_node_alloc (), self->id);
  double patience = mcp_server_get_input_timeout (mcp_plugin_get_server (self->all->plugin));
  GQueue *parked = &self->all->parked;
  Relay *oldest;

  self->parked_time = g_get_monotonic_time ();
  while ((oldest = g_queue_peek_head (parked)) != NULL &&
         (parked->length >= MAX_PARKED ||
          self->parked_time - oldest->parked_time > patience * G_USEC_PER_SEC))
    relay_abandon (oldest);

  mcp_request_save (self->request, SAVED_ID, id);
  relay_move (self, parked);
}

static gboolean
ask_all (McpRequest *request, gpointer user_data, GError **error)
{
  Relay *self = user_data;

  if (!proxy_questions_settle (self->questions, request, error))
    {
      park (self);
      return FALSE;
    }

  delegate_deadline (self);

  return TRUE;
}

static gboolean
on_question (Relay *self, McpInquiry *inquiry)
{
  if (self->queue == NULL)
    return FALSE;

  if (self->questions == NULL)
    {
      self->id = mcp_random_token ();
      self->questions = proxy_questions_new ();
    }

  proxy_questions_add (self->questions, inquiry);

  /* Not at once, so that questions that came together are asked together. */
  if (self->queue == &self->all->sent)
    mcp_request_call_later (self->request, 0, ask_all, relay_ref (self), relay_unref);

  return TRUE;
}

static gboolean
resume (ProxyRelays *all, McpRequest *request, const char *id, GError **error)
{
  g_autoptr (Relay) self = NULL;

  for (GList *link = all->parked.tail; link != NULL && self == NULL; link = link->prev)
    if (g_strcmp0 (((Relay *) link->data)->id, id) == 0)
      self = relay_ref (link->data);

  /* Starting it again could do its first part twice. */
  if (self == NULL)
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_FAILED,
                           "The call that asked is no longer pending: it was answered before, it "
                           "expired, or the plugin was restarted. It was not run again");
      return FALSE;
    }

  relay_adopt (self, request);
  if (self->result != NULL || self->error != NULL)
    {
      relay_conclude (self);
      return TRUE;
    }

  self->sent_time = g_get_monotonic_time ();
  relay_move (self, &all->sent);

  return ask_all (request, self, error);
}

/* The way there */

/* Returns the token to send in place of the client's, or NULL. */
static char *
register_token (Relay *self)
{
  g_autoptr (JsonNode) token = mcp_request_dup_progress_token (self->request);
  char *substitute = NULL;

  if (token == NULL)
    return NULL;

  self->token = mcp_json_to_string (token, FALSE);
  if (g_tree_lookup (self->all->tokens, self->token) != NULL)
    {
      substitute = mcp_random_token ();
      self->own_token = json_node_copy (token);
      g_free (self->token);
      self->token = g_strdup_printf ("\"%s\"", substitute);
    }

  g_tree_insert (self->all->tokens, g_strdup (self->token), self);

  return substitute;
}

static McpCall *
create_call (Relay *self)
{
  McpPeer *peer = mcp_request_get_peer (self->request);
  McpCall *call = mcp_call_new ();
  gboolean may_ask = !proxy_relays_is_direct (self->all);

  /* The request's deadline ends the call, by way of its cancellable. */
  mcp_call_set_timeout (call, PROXY_NO_TIMEOUT);
  if (proxy_is_stateless (self->protocol_version))
    {
      g_autoptr (JsonNode) capabilities = mcp_request_dup_client_capabilities (self->request);

      /* Its questions come as results, except those of a task, which is an extension. */
      may_ask = mcp_json_object_get (mcp_json_node_get_object (capabilities), "extensions") != NULL;
      if (may_ask)
        mcp_call_set_capabilities (call, capabilities);
    }
  if (proxy_is_stateless (mcp_peer_get_protocol_version (peer)))
    mcp_call_set_log_level (call, mcp_request_get_log_level (self->request));

  g_object_set_data (G_OBJECT (call), RELAY_KEY, self);

  /* Handlers are a quarter of the cost of a call. */
  if (may_ask)
    {
      relay_detach (self);
      g_signal_connect_swapped (call, "task-changed", G_CALLBACK (on_task_changed), self);
      g_signal_connect_swapped (call, "question", G_CALLBACK (on_question), self);
    }

  return call;
}

static void
relay_send (Relay *relay)
{
  g_autoptr (Relay) self = relay_ref (relay);
  ProxyRelays *all = self->all;
  McpClient *client = mcp_host_server_get_client (all->server);
  g_autofree char *token = register_token (self);
  g_autofree char *params = NULL;
  g_autoptr (GError) error = NULL;

  relay_move (self, &all->sent);
  self->protocol_version = g_strdup (mcp_client_get_protocol_version (client));
  params = proxy_params_write (self->request, all->plugin, all->aliases, self->protocol_version,
                               token, &error);
  if (params == NULL)
    {
      relay_move (self, NULL);
      mcp_request_return_error (self->request, error);
      return;
    }

  self->call = create_call (self);
  self->begin_time = self->sent_time = mcp_host_server_begin_call (all->server);
  delegate_deadline (self);
  mcp_client_request_json_async (client, mcp_request_get_method (self->request), params, self->call,
                                 self->cancellable ?: mcp_request_get_cancellable (self->request),
                                 on_answered, relay_ref (self));
}

gboolean
proxy_relays_serve (ProxyRelays *self, McpRequest *request, GError **error)
{
  g_autoptr (JsonNode) id = mcp_request_dup_saved (request, SAVED_ID);
  g_autoptr (Relay) relay = NULL;
  g_autoptr (GError) cause = NULL;

  if (id != NULL)
    return resume (self, request, json_node_get_string (id), error);

  if (!mcp_host_server_wake (self->server, &cause))
    {
      proxy_failure_return_unsent (request, self->plugin, cause);
      return TRUE;
    }

  relay = g_rc_box_new0 (Relay);
  relay->link.data = relay;
  relay->all = g_rc_box_acquire (self);
  relay_adopt (relay, request);

  if (mcp_host_server_get_client (self->server) != NULL)
    {
      relay_send (relay);
    }
  else
    {
      relay_detach (relay);
      relay_move (relay, &self->waiting);
    }

  return TRUE;
}

void
proxy_relays_send_waiting (ProxyRelays *self)
{
  while (self->waiting.head != NULL && mcp_host_server_get_client (self->server) != NULL)
    relay_send (self->waiting.head->data);
}

void
proxy_relays_fail_waiting (ProxyRelays *self, const GError *cause)
{
  g_clear_error (&self->loss);
  self->loss = g_error_copy (cause);

  /* Each answer may let a queued call in, which then waits for the next start. */
  for (guint n = self->waiting.length; n > 0 && self->waiting.head != NULL; n--)
    {
      g_autoptr (Relay) relay = relay_ref (self->waiting.head->data);

      relay_move (relay, NULL);
      proxy_failure_return_unsent (relay->request, self->plugin, cause);
    }
}
