/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Passes one request on to the upstream, and its progress and outcome back. */

#include "config.h"

#include "proxy-relay.h"

#define TASKS_EXTENSION "io.modelcontextprotocol/tasks"
#define CALLER "mcp-glib/caller"
#define IDEMPOTENCY_KEY "mcp-glib/idempotencyKey"

Route *
route_new (Proxy *proxy, McpListKind kind, const char *key)
{
  Route *self = g_rc_box_new (Route);

  *self = (Route){ proxy_ref (proxy), kind, g_strdup (key) };
  return self;
}

static void
route_clear (gpointer data)
{
  Route *self = data;

  proxy_unref (self->proxy);
  g_free (self->key);
}

Route *
route_ref (Route *self)
{
  return g_rc_box_acquire (self);
}

void
route_unref (gpointer self)
{
  g_rc_box_release_full (self, route_clear);
}

static void
relay_clear (gpointer data)
{
  Relay *self = data;

  relay_adopt (self, NULL);
  if (self->call != NULL)
    g_signal_handlers_disconnect_by_data (self->call, self);

  g_clear_object (&self->call);
  g_clear_object (&self->cancellable);
  g_clear_object (&self->result);
  g_clear_error (&self->error);
  g_clear_pointer (&self->questions, g_ptr_array_unref);
  g_clear_pointer (&self->keys, g_hash_table_unref);
  g_free (self->id);
  route_unref (self->route);
}

Relay *
relay_ref (Relay *self)
{
  return g_rc_box_acquire (self);
}

void
relay_unref (gpointer self)
{
  g_rc_box_release_full (self, relay_clear);
}

void
relay_move (Relay *self, GQueue *queue)
{
  GQueue *old = self->queue;

  if (old != NULL)
    g_queue_unlink (old, &self->link);

  self->queue = queue;
  if (queue != NULL)
    g_queue_push_tail_link (queue, &relay_ref (self)->link);

  if (old != NULL)
    relay_unref (self);
}

void
relay_abandon (Relay *self)
{
  g_cancellable_cancel (self->cancellable);
  relay_move (self, NULL);
}

static void
on_request_cancelled (Relay *self)
{
  g_autoptr (Relay) guard = relay_ref (self);
  Proxy *proxy = guard->route->proxy;
  gboolean was_sent = self->queue == &proxy->sent;

  if (self->queue == &proxy->waiting)
    relay_mark_unsent (self->request);

  relay_abandon (self);
  if (was_sent)
    supervisor_suspect (proxy, self->sent_time);
}

void
relay_adopt (Relay *self, McpRequest *request)
{
  if (self->request != NULL)
    g_signal_handler_disconnect (mcp_request_get_cancellable (self->request),
                                 self->cancelled_handler);

  g_set_object (&self->request, request);
  if (request != NULL)
    self->cancelled_handler =
        g_signal_connect_swapped (mcp_request_get_cancellable (request), "cancelled",
                                  G_CALLBACK (on_request_cancelled), self);
}

void
relay_conclude (Relay *self)
{
  g_autoptr (Relay) guard = relay_ref (self);

  relay_move (guard, NULL);
  relay_restore_deadline (self);

  if (self->result != NULL)
    mcp_request_return_result (self->request, self->result);
  else
    relay_return_failure (self);
}

static void
on_answered (GObject *object, GAsyncResult *outcome, gpointer user_data)
{
  g_autoptr (Relay) self = user_data;
  McpClient *client = MCP_CLIENT (object);
  Proxy *proxy = self->route->proxy;

  if (self->route->kind == MCP_LIST_KIND_TOOLS)
    self->result = mcp_client_call_tool_finish (client, outcome, &self->error);
  else if (self->route->kind == MCP_LIST_KIND_PROMPTS)
    self->result = mcp_client_get_prompt_finish (client, outcome, &self->error);
  else
    self->result = mcp_client_read_resource_finish (client, outcome, &self->error);

  /* It works, so the next death is not part of a series. */
  if (self->result != NULL)
    proxy->back_off = 0;

  if (self->queue == &proxy->sent)
    relay_conclude (self);
}

static void
on_completed (GObject *client, GAsyncResult *outcome, gpointer user_data)
{
  g_autoptr (Relay) self = user_data;
  g_auto (GStrv) values = mcp_client_complete_finish (MCP_CLIENT (client), outcome, &self->error);

  if (self->queue == NULL)
    return;

  if (values == NULL &&
      !g_error_matches (self->error, MCP_PROTOCOL_ERROR, MCP_PROTOCOL_ERROR_METHOD_NOT_FOUND))
    {
      relay_conclude (self);
      return;
    }

  relay_move (self, NULL);
  mcp_request_return_completions (self->request, values != NULL ? (const char *const *) values
                                                                : (const char *const[]){ NULL });
}

static void
on_progress (Relay *self, double progress, double total, const char *message)
{
  mcp_request_report_progress (self->request, progress, total, message);
}

static void
on_log_message (Relay *self, McpLogLevel level, const char *logger, JsonNode *data)
{
  self->route->proxy->log_delivered = TRUE;
  mcp_request_log (self->request, level, logger, data);
}

static void
on_task_changed (Relay *self, const char *id, const char *status, const char *message)
{
  McpTask *task = NULL;

  if (self->queue == &self->route->proxy->sent)
    task = mcp_request_start_task (self->request, NULL);
  if (task != NULL && message != NULL)
    mcp_task_set_status_message (task, message);
}

/* Removes the member if @text is NULL. */
static void
replace_text (JsonObject *object, const char *key, const char *text)
{
  if (text != NULL)
    json_object_set_string_member (object, key, text);
  else if (json_object_has_member (object, key))
    json_object_remove_member (object, key);
}

/* An isolated module learns what it would in our process, and its server claims no key. Any other
 * server that shares our store would find the key taken. */
static JsonNode *
create_meta (Relay *self)
{
  gboolean is_ours = self->route->proxy->is_isolated;
  JsonNode *meta = mcp_request_dup_meta (self->request);

  replace_text (json_node_get_object (meta), CALLER,
                is_ours ? mcp_request_get_caller (self->request) : NULL);
  replace_text (json_node_get_object (meta), IDEMPOTENCY_KEY,
                is_ours ? mcp_request_get_idempotency_key (self->request) : NULL);
  return meta;
}

static McpCall *
create_call (Relay *self)
{
  g_autoptr (JsonNode) capabilities = mcp_request_dup_client_capabilities (self->request);
  g_autoptr (JsonNode) meta = create_meta (self);
  McpCall *call = mcp_call_new ();

  mcp_call_set_timeout (call, NO_TIMEOUT);
  mcp_call_set_meta (call, meta);
  mcp_call_set_capabilities (call, capabilities);
  mcp_call_set_log_level (call, mcp_request_get_log_level (self->request));
  mcp_call_set_allow_task (
      call, get_member (get_member (capabilities, "extensions"), TASKS_EXTENSION) != NULL);

  if (get_member (meta, "progressToken") != NULL)
    g_signal_connect_swapped (call, "progress", G_CALLBACK (on_progress), self);
  g_signal_connect_swapped (call, "log-message", G_CALLBACK (on_log_message), self);
  g_signal_connect_swapped (call, "task-changed", G_CALLBACK (on_task_changed), self);
  g_signal_connect_swapped (call, "question", G_CALLBACK (relay_take_question), self);

  return call;
}

static void
send_upstream (Relay *self)
{
  Route *route = self->route;
  McpClient *client = route->proxy->client;
  JsonNode *arguments = mcp_request_get_arguments (self->request);
  const char *typed = NULL;
  const char *completed = mcp_request_get_completion_argument (self->request, &typed);

  relay_move (self, &route->proxy->sent);
  self->call = create_call (self);
  self->sent_time = g_get_monotonic_time ();

  if (completed != NULL)
    mcp_client_complete_async (client, route->kind, route->key, completed, typed, arguments,
                               self->call, self->cancellable, on_completed, relay_ref (self));
  else if (route->kind == MCP_LIST_KIND_TOOLS)
    mcp_client_call_tool_async (client, route->key, arguments, self->call, self->cancellable,
                                on_answered, relay_ref (self));
  else if (route->kind == MCP_LIST_KIND_PROMPTS)
    mcp_client_get_prompt_async (client, route->key, arguments, self->call, self->cancellable,
                                 on_answered, relay_ref (self));
  else
    mcp_client_read_resource_async (client, mcp_request_get_name (self->request), self->call,
                                    self->cancellable, on_answered, relay_ref (self));
}

static void
refuse (Relay *self)
{
  self->error = g_error_new (MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_UNREACHABLE,
                             "The server is down and will be restarted. %s",
                             self->route->proxy->last_failure);
  relay_conclude (self);
}

gboolean
relay_serve (McpRequest *request, gpointer user_data, GError **error)
{
  Route *route = user_data;
  Proxy *proxy = route->proxy;
  g_autoptr (Relay) self = NULL;

  if (relay_is_later_round (request))
    return relay_resume (proxy, request, error);

  self = g_rc_box_new0 (Relay);
  self->link.data = self;
  self->route = route_ref (route);
  self->cancellable = g_cancellable_new ();
  relay_adopt (self, request);
  relay_watch_deadline (self);

  if (proxy->state == PROXY_READY)
    send_upstream (self);
  else if (supervisor_restarts_soon (proxy))
    relay_move (self, &proxy->waiting);
  else
    refuse (self);

  return TRUE;
}

void
relay_send_waiting (Proxy *proxy)
{
  while (proxy->waiting.head != NULL)
    send_upstream (proxy->waiting.head->data);
}

void
relay_fail_waiting (Proxy *proxy)
{
  /* Each answer may let a queued call in, which then waits for the next start. */
  for (guint n = proxy->waiting.length; n > 0 && proxy->waiting.head != NULL; n--)
    refuse (proxy->waiting.head->data);
}

Relay *
relay_guess (Proxy *proxy)
{
  GQueue *queues[] = { &proxy->sent, &proxy->parked };
  Relay *first = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (queues); i++)
    for (GList *link = queues[i]->head; link != NULL; link = link->next)
      {
        Relay *relay = link->data;

        if (relay->result != NULL || relay->error != NULL)
          continue;

        if (first == NULL)
          first = relay;
        else if (g_strcmp0 (mcp_request_get_caller (first->request),
                            mcp_request_get_caller (relay->request)) != 0)
          return NULL;
      }

  return first;
}
