/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "proxy-messages.h"

#include "proxy-util.h"

struct _ProxyMessages
{
  McpClient *client;
  McpPeer *peer;
  ProxyRelays *relays;
  GTree *forwards; /* the JSON of the server's id → Forward */
};

/* A request of the server, on its way to the client. */
typedef struct
{
  ProxyMessages *messages; /* NULL once the answer is not wanted */
  char *id;
  GCancellable *cancellable;
  McpRequest *request; /* whose clock stands still meanwhile, or NULL */
} Forward;

/* What a request had left when the first of its open questions came. */
typedef struct
{
  guint n_questions;
  double time_left;
} Pause;

static void
stop_clock (McpRequest *request)
{
  Pause *pause = g_object_get_data (G_OBJECT (request), "proxy-pause");

  if (pause == NULL)
    {
      pause = g_new0 (Pause, 1);
      g_object_set_data_full (G_OBJECT (request), "proxy-pause", pause, g_free);
    }

  if (pause->n_questions++ > 0)
    return;

  pause->time_left = mcp_request_get_time_left (request);
  mcp_request_set_timeout (request, PROXY_NO_TIMEOUT);
}

static void
start_clock (McpRequest *request)
{
  Pause *pause = g_object_get_data (G_OBJECT (request), "proxy-pause");
  double elapsed = PROXY_NO_TIMEOUT - mcp_request_get_time_left (request);

  if (--pause->n_questions == 0)
    mcp_request_set_timeout (request, elapsed + pause->time_left);
}

static void
refuse (ProxyMessages *self, const char *id, int code, const char *message)
{
  g_autoptr (JsonObject) object = json_object_new ();
  g_autofree char *text = NULL;

  json_object_set_int_member (object, "code", code);
  json_object_set_string_member (object, "message", message);
  text = proxy_object_to_string (object);
  mcp_client_respond_json (self->client, id, NULL, text);
}

static void
on_response (GObject *source, GAsyncResult *outcome, gpointer user_data)
{
  g_autofree Forward *forward = user_data;
  g_autofree char *id = forward->id;
  g_autoptr (GCancellable) cancellable = g_steal_pointer (&forward->cancellable);
  g_autoptr (McpRequest) request = forward->request;
  g_autofree char *error_object = NULL;
  g_autofree char *result = NULL;
  g_autoptr (GError) error = NULL;
  ProxyMessages *self = forward->messages;

  if (request != NULL)
    {
      result = mcp_request_send_request_finish (request, outcome, &error_object, &error);
      start_clock (request);
    }
  else
    {
      result = mcp_peer_send_request_finish (MCP_PEER (source), outcome, &error_object, &error);
    }

  if (self == NULL)
    return;

  g_tree_remove (self->forwards, id);
  if (result != NULL || error_object != NULL)
    mcp_client_respond_json (self->client, id, result, error_object);
  else
    refuse (self, id, MCP_PROTOCOL_ERROR_INTERNAL, error->message);
}

/* A client that names no mode of elicitation has forms. */
static gboolean
has_mode (JsonObject *declared, const char *params)
{
  g_autoptr (JsonObject) object = proxy_object_parse (params);
  const char *mode = mcp_json_object_get_string (object, "mode") ?: "form";

  return mcp_json_object_get (declared, mode) != NULL ||
         (g_str_equal (mode, "form") && mcp_json_object_get (declared, "url") == NULL);
}

static gboolean
can_answer (McpPeer *peer, const char *method, const char *params)
{
  static const char *const needs[][2] = { { "elicitation/create", "elicitation" },
                                          { "sampling/createMessage", "sampling" },
                                          { "roots/list", "roots" } };
  g_autoptr (JsonNode) capabilities = mcp_peer_dup_capabilities (peer);

  for (gsize i = 0; i < G_N_ELEMENTS (needs); i++)
    if (g_str_equal (method, needs[i][0]))
      return json_object_has_member (json_node_get_object (capabilities), needs[i][1]) &&
             (i > 0 || has_mode (mcp_json_object_get_object (json_node_get_object (capabilities),
                                                             needs[i][1]),
                                 params));

  return TRUE;
}

static void
on_request (ProxyMessages *self,
            McpCall *call,
            const char *id,
            const char *method,
            const char *params)
{
  McpRequest *request = proxy_relays_find_request (self->relays, call);
  Forward *forward;

  if (!can_answer (self->peer, method, params))
    {
      refuse (self, id, MCP_PROTOCOL_ERROR_METHOD_NOT_FOUND,
              "The client has not declared that capability");
      return;
    }

  if (g_tree_lookup (self->forwards, id) != NULL)
    {
      refuse (self, id, MCP_PROTOCOL_ERROR_INVALID_REQUEST, "That id is still in use");
      return;
    }

  forward = g_new (Forward, 1);
  *forward = (Forward){ self, g_strdup (id), g_cancellable_new () };
  g_tree_insert (self->forwards, g_strdup (id), forward);

  if (request == NULL)
    {
      mcp_peer_send_request_async (self->peer, method, params, forward->cancellable, on_response,
                                   forward);
      return;
    }

  forward->request = g_object_ref (request);
  stop_clock (request);
  mcp_request_send_request_async (request, method, params, forward->cancellable, on_response,
                                  forward);
}

static void
withdraw (gpointer data)
{
  Forward *forward = data;

  forward->messages = NULL;
  g_cancellable_cancel (forward->cancellable);
}

static void
on_cancelled (ProxyMessages *self, const char *params)
{
  g_autoptr (JsonObject) object = proxy_object_parse (params);
  JsonNode *id = mcp_json_object_get (object, "requestId");
  g_autofree char *text = id != NULL ? mcp_json_to_string (id, FALSE) : NULL;

  if (text != NULL)
    g_tree_remove (self->forwards, text);
}

/* The server's level may be another client's, or that of an earlier request. */
static gboolean
wants_log_message (McpRequest *request, const char *params)
{
  g_autoptr (GEnumClass) levels = g_type_class_ref (MCP_TYPE_LOG_LEVEL);
  g_autoptr (JsonObject) object = proxy_object_parse (params);
  GEnumValue *level =
      g_enum_get_value_by_nick (levels, mcp_json_object_get_string (object, "level") ?: "");

  return request != NULL && level != NULL &&
         level->value >= (int) mcp_request_get_log_level (request);
}

static void
on_notification (ProxyMessages *self, McpCall *call, const char *method, const char *params)
{
  gboolean is_progress = g_str_equal (method, "notifications/progress");
  McpRequest *request;

  if (g_str_equal (method, "notifications/cancelled"))
    {
      on_cancelled (self, params);
      return;
    }

  /* A task of 2025-11-25 reports progress after its request was answered. */
  if (is_progress &&
      (proxy_relays_pass_progress (self->relays, params) || !proxy_relays_is_direct (self->relays)))
    return;

  request = is_progress ? NULL : proxy_relays_find_request (self->relays, call);
  if (g_str_equal (method, "notifications/message") && !proxy_relays_is_direct (self->relays) &&
      !wants_log_message (request, params))
    return;

  if (request != NULL)
    mcp_request_send_notification (request, method, params);
  else if (self->peer != NULL)
    mcp_peer_send_notification (self->peer, method, params);
}

/* On a stream, a question does not say which call it is about. The client library's guess stands
 * unless it could put the question to the wrong person. */
static gboolean
on_stray_question (ProxyMessages *self, McpInquiry *inquiry)
{
  if (proxy_relays_find_request (self->relays, NULL) != NULL)
    return FALSE;

  mcp_inquiry_fail (inquiry, "The proxy cannot tell which of its clients to ask");

  return TRUE;
}

ProxyMessages *
proxy_messages_start (McpClient *client, McpPeer *peer, ProxyRelays *relays)
{
  ProxyMessages *self = g_new (ProxyMessages, 1);

  *self = (ProxyMessages){ g_object_ref (client), peer, relays, proxy_table_new (withdraw) };
  g_signal_connect_swapped (client, "json-notification", G_CALLBACK (on_notification), self);
  g_signal_connect_swapped (client, "question", G_CALLBACK (on_stray_question), self);
  if (proxy_relays_is_direct (self->relays))
    g_signal_connect_swapped (client, "json-request", G_CALLBACK (on_request), self);

  return self;
}

void
proxy_messages_stop (ProxyMessages *self)
{
  g_signal_handlers_disconnect_by_data (self->client, self);
  g_tree_unref (self->forwards);
  g_object_unref (self->client);
  g_free (self);
}
