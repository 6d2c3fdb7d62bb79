/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "client/mcp-client-subscriptions-private.h"

#include "runtime/mcp-back-off.h"
#include "runtime/mcp-random-private.h"

#define MIN_RETRY_SECONDS 0.5
#define MAX_RETRY_SECONDS 30.0

typedef struct
{
  McpClientSubscriptions *set;
  char *uri; /* NULL for the lists */
  McpOperation *stream;
  gboolean confirmed; /* the server has agreed, at some time */
  GPtrArray *waiters; /* calls that wait for that */
  McpTimer retry;
  guint n_retries;
  gint64 started;
} Subscription;

struct _McpClientSubscriptions
{
  McpConnection *connection;
  void (*settled) (gpointer user_data);
  gpointer user_data;

  Subscription *to_lists;
  GHashTable *by_uri;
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

McpClientSubscriptions *
mcp_client_subscriptions_new (McpConnection *connection,
                              void (*settled) (gpointer user_data),
                              gpointer user_data)
{
  McpClientSubscriptions *self = g_new0 (McpClientSubscriptions, 1);

  self->connection = connection;
  self->settled = settled;
  self->user_data = user_data;
  self->by_uri = g_hash_table_new (mcp_secret_hash, g_str_equal);
  return self;
}

void
mcp_client_subscriptions_free (McpClientSubscriptions *self)
{
  g_hash_table_unref (self->by_uri);
  g_free (self);
}

/* The subscription that an operation of the application is about, or NULL. */
static Subscription *
find (McpOperation *operation)
{
  McpClientSubscriptions *set = mcp_operation_get_data (operation);

  return g_hash_table_lookup (set->by_uri, mcp_operation_get_name (operation));
}

static Subscription *
subscription_new (McpClientSubscriptions *set, const char *uri)
{
  Subscription *self = g_new0 (Subscription, 1);

  self->set = set;
  self->uri = g_strdup (uri);
  self->waiters = g_ptr_array_new ();
  if (uri != NULL)
    g_hash_table_insert (set->by_uri, self->uri, self);
  else
    set->to_lists = self;
  return self;
}

static void
answer_waiters (Subscription *self, const GError *error)
{
  while (self->waiters->len > 0)
    {
      McpOperation *waiter = g_ptr_array_steal_index (self->waiters, 0);

      if (error != NULL)
        mcp_operation_fail (waiter, error, NULL);
      else
        mcp_operation_finish (waiter);
    }
}

static void
subscription_free (Subscription *self)
{
  if (self->uri != NULL)
    g_hash_table_remove (self->set->by_uri, self->uri);
  else
    self->set->to_lists = NULL;

  answer_waiters (self, NULL);
  mcp_timer_stop (&self->retry);
  mcp_operation_dismiss (&self->stream);
  g_ptr_array_unref (self->waiters);
  g_free (self->uri);
  g_free (self);
}

static void
announce_lists (McpConnection *connection)
{
  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    if (mcp_connection_server_has (connection, lists[i].capability, NULL))
      mcp_connection_announce_list (connection, lists[i].kind);
}

/* The stateless era */

static void
on_acknowledged (McpOperation *stream, McpJsonDocument *document, const McpMessage *message)
{
  Subscription *self = mcp_operation_get_data (stream);
  McpClientSubscriptions *set = self->set;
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
    mcp_connection_emit (set->connection, MCP_CLIENT_SIGNAL_RESOURCE_UPDATED, self->uri);
  else if (self->n_retries > 0)
    announce_lists (set->connection);

  self->confirmed = TRUE;
  answer_waiters (self, NULL);
  set->settled (set->user_data);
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
  Subscription *self = mcp_operation_get_data (stream);
  McpClientSubscriptions *set = self->set;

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
      if (mcp_span_to_seconds (g_get_monotonic_time () - self->started) > MAX_RETRY_SECONDS)
        self->n_retries = 0;
      mcp_connection_start_timer (
          set->connection, &self->retry,
          mcp_back_off (self->n_retries++, MIN_RETRY_SECONDS, MAX_RETRY_SECONDS), open_stream,
          self);
    }

  set->settled (set->user_data);
}

static void
open_stream (gpointer data)
{
  static const McpOperationKind kind = {
    .notified = on_acknowledged,
    .ended = on_stream_ended,
    .runs_early = TRUE,
  };
  Subscription *self = data;
  McpOperation *stream =
      mcp_operation_new (self->set->connection, "subscriptions/listen", &kind, self);
  GString *params = mcp_operation_get_params (stream);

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

  mcp_operation_set_unattended (stream, self->waiters->len == 0);
  mcp_operation_set_timeout (stream, 0);

  self->started = g_get_monotonic_time ();
  self->stream = mcp_operation_ref (stream);
  mcp_operation_start (stream);
}

/* One that was answered is no longer among the waiters. */
static void
on_waiter_ended (McpOperation *waiter, const GError *error)
{
  Subscription *self = find (waiter);

  if (self != NULL && g_ptr_array_remove (self->waiters, waiter) && self->waiters->len == 0)
    subscription_free (self);
}

static void
subscribe_by_listening (McpOperation *operation)
{
  Subscription *self = find (operation);

  if (self != NULL && self->confirmed)
    {
      mcp_operation_finish (operation);
      return;
    }

  if (self == NULL)
    self =
        subscription_new (mcp_operation_get_data (operation), mcp_operation_get_name (operation));

  g_ptr_array_add (self->waiters, operation);
  if (self->stream == NULL)
    open_stream (self);
}

/* The handshake era */

static void
listen_to_session (McpClientSubscriptions *self)
{
  McpClientTransport *transport = mcp_connection_get_transport (self->connection);
  McpClientTransportClass *klass = MCP_CLIENT_TRANSPORT_GET_CLASS (transport);

  if (klass->listen != NULL)
    klass->listen (transport);
}

static void
on_subscribed (McpOperation *operation, McpJsonDocument *document, const McpJson *result)
{
  if (find (operation) == NULL)
    subscription_new (mcp_operation_get_data (operation), mcp_operation_get_name (operation));
  mcp_operation_finish (operation);
}

void
mcp_client_subscriptions_renew (McpClientSubscriptions *self)
{
  g_autoptr (GList) uris = g_hash_table_get_keys (self->by_uri);

  for (GList *l = uris; l != NULL; l = l->next)
    {
      McpOperation *renewal =
          mcp_operation_new (self->connection, "resources/subscribe", NULL, NULL);

      mcp_operation_set_name (renewal, "uri", l->data);
      mcp_operation_start (renewal);
      mcp_connection_emit (self->connection, MCP_CLIENT_SIGNAL_RESOURCE_UPDATED, l->data);
    }

  announce_lists (self->connection);
}

/* Both */

static gboolean
expects_messages (McpClientSubscriptions *self)
{
  return mcp_connection_get_settings (self->connection)->capabilities != NULL ||
         g_hash_table_size (self->by_uri) > 0 ||
         mcp_connection_has_handler (self->connection, MCP_CLIENT_SIGNAL_LIST_CHANGED) ||
         mcp_connection_has_handler (self->connection, MCP_CLIENT_SIGNAL_LOG_MESSAGE) ||
         mcp_connection_has_handler (self->connection, MCP_CLIENT_SIGNAL_NOTIFICATION);
}

gboolean
mcp_client_subscriptions_watch (McpClientSubscriptions *self)
{
  gboolean offered = FALSE;

  if (!mcp_connection_is_stateless (self->connection))
    {
      if (expects_messages (self))
        listen_to_session (self);
      return FALSE;
    }

  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    offered |= mcp_connection_server_has (self->connection, lists[i].capability, "listChanged");
  if (!offered || self->to_lists != NULL ||
      !mcp_connection_has_handler (self->connection, MCP_CLIENT_SIGNAL_LIST_CHANGED))
    return FALSE;

  open_stream (subscription_new (self, NULL));
  return mcp_connection_get_state (self->connection) == MCP_CONNECTION_OPENING;
}

void
mcp_client_subscriptions_drop (McpClientSubscriptions *self)
{
  g_autoptr (GList) subscriptions = g_hash_table_get_values (self->by_uri);

  for (GList *l = subscriptions; l != NULL; l = l->next)
    subscription_free (l->data);
  if (self->to_lists != NULL)
    subscription_free (self->to_lists);
}

static void
begin_subscribing (McpOperation *operation)
{
  if (mcp_connection_is_stateless (mcp_operation_get_connection (operation)))
    {
      subscribe_by_listening (operation);
      return;
    }

  listen_to_session (mcp_operation_get_data (operation));
  mcp_operation_send (operation, NULL);
}

static void
begin_unsubscribing (McpOperation *operation)
{
  Subscription *self = find (operation);

  if (self != NULL)
    subscription_free (self);

  if (mcp_connection_is_stateless (mcp_operation_get_connection (operation)))
    mcp_operation_finish (operation);
  else
    mcp_operation_send (operation, NULL);
}

const McpOperationKind mcp_client_subscribing = {
  .begin = begin_subscribing,
  .on_result = on_subscribed,
  .ended = on_waiter_ended,
};

const McpOperationKind mcp_client_unsubscribing = { .begin = begin_unsubscribing };
