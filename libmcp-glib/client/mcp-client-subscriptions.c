/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Hearing of changes. In the stateless era each subscription is a subscriptions/listen request,
 * made again whenever it ends. In the handshake era it is part of the session. */

#include "config.h"

#include "client/mcp-client-private.h"
#include "runtime/mcp-back-off.h"

#define MIN_RETRY_SECONDS 0.5
#define MAX_RETRY_SECONDS 30.0

struct _McpSubscription
{
  McpClient *client;
  char *uri; /* NULL for the lists */
  McpOperation *stream;
  gboolean confirmed; /* the server has agreed, at some time */
  GPtrArray *waiters; /* calls that wait for that */
  McpTimer retry;
  guint n_retries;
  gint64 started;
};

static const struct
{
  McpListKind kind;
  const char *capability;
  const char *filter;
} lists[] = {
  { MCP_LIST_KIND_TOOLS, "tools", "toolsListChanged" },
  { MCP_LIST_KIND_RESOURCES, "resources", "resourcesListChanged" },
  { MCP_LIST_KIND_PROMPTS, "prompts", "promptsListChanged" },
};

static void open_stream (gpointer data);

static McpSubscription *
subscription_new (McpClient *client, const char *uri)
{
  McpSubscription *self = g_new0 (McpSubscription, 1);

  self->client = client;
  self->uri = g_strdup (uri);
  self->waiters = g_ptr_array_new ();
  if (uri != NULL)
    g_hash_table_insert (client->subscriptions, self->uri, self);
  else
    client->list_subscription = self;
  return self;
}

static void
answer_waiters (McpSubscription *self, const GError *error)
{
  while (self->waiters->len > 0)
    {
      McpOperation *waiter = g_ptr_array_steal_index (self->waiters, 0);

      waiter->ended = NULL;
      if (error != NULL)
        mcp_operation_fail (waiter, error, NULL);
      else
        mcp_operation_succeed (waiter, NULL, NULL);
    }
}

static void
subscription_free (McpSubscription *self)
{
  if (self->uri != NULL)
    g_hash_table_remove (self->client->subscriptions, self->uri);
  else
    self->client->list_subscription = NULL;

  answer_waiters (self, NULL);
  mcp_timer_stop (&self->retry);
  mcp_operation_dismiss (&self->stream);
  g_ptr_array_unref (self->waiters);
  g_free (self->uri);
  g_free (self);
}

void
mcp_client_announce_list (McpClient *self, McpListKind kind)
{
  if (kind == MCP_LIST_KIND_TOOLS)
    g_hash_table_remove_all (self->outputs);
  mcp_client_emit (self, MCP_CLIENT_SIGNAL_LIST_CHANGED, kind);
}

static void
announce_lists (McpClient *client)
{
  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    if (mcp_client_server_has (client, lists[i].capability, NULL))
      mcp_client_announce_list (client, lists[i].kind);
}

/* The stateless era */

static void
on_acknowledged (McpOperation *stream, McpJsonDocument *document, const McpMessage *message)
{
  McpSubscription *self = stream->data;
  const McpJson *agreed = mcp_json_get (message->params, "notifications");

  if (g_str_equal (message->method, "notifications/tasks"))
    return;

  if (self->uri != NULL && mcp_json_first (mcp_json_get (agreed, "resourceSubscriptions")) == NULL)
    {
      mcp_operation_fail_new (stream, MCP_CLIENT_ERROR_UNSUPPORTED,
                              "The server does not report updates of %s", self->uri);
      return;
    }

  /* Something may have changed while we were not listening. */
  if (self->n_retries > 0 && self->uri != NULL)
    mcp_client_emit (self->client, MCP_CLIENT_SIGNAL_RESOURCE_UPDATED, self->uri);
  else if (self->n_retries > 0)
    announce_lists (self->client);

  self->confirmed = TRUE;
  answer_waiters (self, NULL);
  mcp_client_finish_opening (self->client);
}

static gboolean
is_refusal (const GError *error)
{
  return error != NULL &&
         (error->domain == MCP_PROTOCOL_ERROR || error->code == MCP_CLIENT_ERROR_UNSUPPORTED);
}

static void
on_stream_ended (McpOperation *stream, const GError *error)
{
  McpSubscription *self = stream->data;
  McpClient *client = self->client;
  gint64 now = g_get_monotonic_time ();

  g_clear_pointer (&self->stream, mcp_operation_unref);

  if (self->uri != NULL && !self->confirmed)
    {
      g_autoptr (GError) early =
          g_error_new_literal (MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_UNSUPPORTED,
                               "The server ended the subscription before it began");

      answer_waiters (self, error != NULL ? error : early);
      subscription_free (self);
    }
  else if (self->confirmed || !is_refusal (error))
    {
      if (mcp_span_to_seconds (now - self->started) > MAX_RETRY_SECONDS)
        self->n_retries = 0;
      mcp_timer_start (&self->retry, client->timers,
                       now + mcp_seconds_to_span (mcp_back_off (
                                 self->n_retries++, MIN_RETRY_SECONDS, MAX_RETRY_SECONDS)),
                       open_stream, self);
    }

  mcp_client_finish_opening (client);
}

static void
open_stream (gpointer data)
{
  McpSubscription *self = data;
  McpOperation *stream =
      mcp_operation_new (self->client, "subscriptions/listen", mcp_operation_accept);
  GString *params = stream->params;

  mcp_json_begin_object (params, "notifications");
  if (self->uri != NULL)
    {
      mcp_json_begin_array (params, "resourceSubscriptions");
      mcp_json_add_string (params, NULL, self->uri);
      mcp_json_end_array (params);
    }
  else
    {
      for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
        mcp_json_add_boolean (params, lists[i].filter, TRUE);
    }
  mcp_json_end_object (params);

  stream->data = self;
  stream->notified = on_acknowledged;
  stream->ended = on_stream_ended;
  stream->runs_early = TRUE;
  stream->unattended = self->waiters->len == 0;
  mcp_operation_set_timeout (stream, 0);

  self->started = g_get_monotonic_time ();
  self->stream = mcp_operation_ref (stream);
  mcp_operation_start (stream);
}

static void
on_waiter_gave_up (McpOperation *waiter, const GError *error)
{
  McpSubscription *self = waiter->data;

  g_ptr_array_remove (self->waiters, waiter);
  if (self->waiters->len == 0)
    subscription_free (self);
}

static void
subscribe_by_listening (McpOperation *operation)
{
  McpSubscription *self = g_hash_table_lookup (operation->client->subscriptions, operation->name);

  if (self != NULL && self->confirmed)
    {
      mcp_operation_succeed (operation, NULL, NULL);
      return;
    }

  if (self == NULL)
    self = subscription_new (operation->client, operation->name);

  operation->data = self;
  operation->ended = on_waiter_gave_up;
  g_ptr_array_add (self->waiters, operation);
  if (self->stream == NULL)
    open_stream (self);
}

/* The handshake era */

static void
listen_to_session (McpClient *self)
{
  McpClientTransportClass *transport = MCP_CLIENT_TRANSPORT_GET_CLASS (self->transport);

  if (transport->listen != NULL)
    transport->listen (self->transport);
}

static void
on_subscribed (McpOperation *operation, McpJsonDocument *document, const McpJson *result)
{
  if (!g_hash_table_contains (operation->client->subscriptions, operation->name))
    subscription_new (operation->client, operation->name);
  mcp_operation_succeed (operation, NULL, NULL);
}

void
mcp_client_renew_subscriptions (McpClient *self)
{
  g_autoptr (GList) uris = g_hash_table_get_keys (self->subscriptions);

  for (GList *l = uris; l != NULL; l = l->next)
    {
      McpOperation *renewal = mcp_operation_new (self, "resources/subscribe", mcp_operation_accept);

      mcp_operation_set_name (renewal, "uri", l->data);
      mcp_operation_start (renewal);
      mcp_client_emit (self, MCP_CLIENT_SIGNAL_RESOURCE_UPDATED, l->data);
    }

  announce_lists (self);
}

/* Both */

static gboolean
expects_messages (McpClient *self)
{
  return self->capabilities != NULL || g_hash_table_size (self->subscriptions) > 0 ||
         mcp_client_has_handler (self, MCP_CLIENT_SIGNAL_LIST_CHANGED) ||
         mcp_client_has_handler (self, MCP_CLIENT_SIGNAL_LOG_MESSAGE) ||
         mcp_client_has_handler (self, MCP_CLIENT_SIGNAL_NOTIFICATION);
}

gboolean
mcp_client_watch (McpClient *self)
{
  gboolean offered = FALSE;

  if (!mcp_client_is_stateless (self))
    {
      if (expects_messages (self))
        listen_to_session (self);
      return FALSE;
    }

  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    offered |= mcp_client_server_has (self, lists[i].capability, "listChanged");
  if (!offered || self->list_subscription != NULL ||
      !mcp_client_has_handler (self, MCP_CLIENT_SIGNAL_LIST_CHANGED))
    return FALSE;

  open_stream (subscription_new (self, NULL));
  return self->state == MCP_CLIENT_OPENING;
}

void
mcp_client_drop_subscriptions (McpClient *self)
{
  g_autoptr (GList) subscriptions = g_hash_table_get_values (self->subscriptions);

  for (GList *l = subscriptions; l != NULL; l = l->next)
    subscription_free (l->data);
  if (self->list_subscription != NULL)
    subscription_free (self->list_subscription);
}

static void
begin_subscribing (McpOperation *operation)
{
  if (mcp_client_is_stateless (operation->client))
    {
      subscribe_by_listening (operation);
      return;
    }

  listen_to_session (operation->client);
  mcp_operation_send (operation, NULL);
}

static void
begin_unsubscribing (McpOperation *operation)
{
  McpSubscription *self = g_hash_table_lookup (operation->client->subscriptions, operation->name);

  if (self != NULL)
    subscription_free (self);

  if (mcp_client_is_stateless (operation->client))
    mcp_operation_succeed (operation, NULL, NULL);
  else
    mcp_operation_send (operation, NULL);
}

void
mcp_client_prepare_subscribing (McpOperation *operation)
{
  operation->begin = begin_subscribing;
  operation->on_result = on_subscribed;
}

void
mcp_client_prepare_unsubscribing (McpOperation *operation)
{
  operation->begin = begin_unsubscribing;
  operation->on_result = mcp_operation_accept;
}
