/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

/* The client's side of Streamable HTTP: the session, and the order in which calls go. */

#include "http/client/mcp-http-call-private.h"
#include "http/client/mcp-http-endpoint-private.h"

#define MAX_CALL_CONNECTIONS 256
#define MAX_CONTROL_CONNECTIONS 16
/* Requests end at their deadlines, but a server could ask for answers without end. */
#define MAX_NOTIFICATIONS 4096
/* For a last notification and the end of the session. */
#define CLOSE_SECONDS 2.0

G_DECLARE_FINAL_TYPE (McpHttpTransport, mcp_http_transport, MCP, HTTP_TRANSPORT, McpClientTransport)

struct _McpHttpTransport
{
  McpClientTransport parent_instance;

  McpHttpEndpoint *endpoint;
  /* Two pools, so that an answer or a cancellation never waits behind the calls that need it. */
  McpConnectionPool *call_pool;
  McpConnectionPool *control_pool;
  guint n_renewals;

  GHashTable *calls;    /* the set of all McpHttpCall */
  GHashTable *requests; /* id → McpHttpCall */
  GQueue unstarted;
  McpHttpCall *gate; /* the call that goes alone */

  McpRevision revision;
  char *session;
  gboolean listening;
  McpHttpCall *refused_initialize; /* while HTTP+SSE is tried */
  GUri *post_url;                  /* only with HTTP+SSE */

  gboolean closing;
  McpTimer close_timer;
};

G_DEFINE_FINAL_TYPE (McpHttpTransport, mcp_http_transport, MCP_TYPE_CLIENT_TRANSPORT)

static McpHttpCall *add_call (McpHttpTransport *self, McpHttpCallKind kind);
static void proceed_closing (McpHttpTransport *self);

/* The queue */

static void
start_calls (McpHttpTransport *self)
{
  while (self->gate == NULL && self->unstarted.length > 0)
    {
      McpHttpCall *call = g_queue_pop_head (&self->unstarted);

      if (mcp_http_call_goes_alone (call))
        self->gate = call;
      mcp_http_call_start (call, self->post_url);
    }
}

static void
enqueue (McpHttpTransport *self, McpHttpCall *call)
{
  g_queue_push_tail (&self->unstarted, call);
  start_calls (self);
}

static void
discard (McpHttpTransport *self, McpHttpCall *call)
{
  gint64 id = mcp_http_call_get_id (call);

  if (self->gate == call)
    self->gate = NULL;
  if (self->refused_initialize == call)
    self->refused_initialize = NULL;

  g_hash_table_remove (self->requests, &id);
  g_hash_table_remove (self->calls, call);
  g_queue_remove (&self->unstarted, call);
  mcp_http_call_free (call);
}

static void
discard_kind (McpHttpTransport *self, McpHttpCallKind kind)
{
  g_autoptr (GList) calls = g_hash_table_get_keys (self->calls);

  for (GList *l = calls; l != NULL; l = l->next)
    if (mcp_http_call_get_kind (l->data) == kind)
      discard (self, l->data);
}

static void
remove_call (McpHttpTransport *self, McpHttpCall *call)
{
  discard (self, call);
  start_calls (self);
  if (self->closing)
    proceed_closing (self);
}

/* The session */

static void
forget_session (McpHttpTransport *self)
{
  discard_kind (self, MCP_HTTP_CALL_LISTEN);
  discard_kind (self, MCP_HTTP_CALL_OLD_SSE);
  g_clear_pointer (&self->session, g_free);
  g_clear_pointer (&self->post_url, g_uri_unref);
  self->listening = FALSE;
  start_calls (self);
}

static void
expire_session (McpHttpTransport *self)
{
  McpClientTransport *base = &self->parent_instance;

  forget_session (self);
  base->events->expired (base->client);
}

/* What calls report */

static void
on_renewing (gboolean renewing, gpointer user_data)
{
  McpHttpTransport *self = user_data;
  McpClientTransport *base = user_data;

  self->n_renewals += renewing ? 1 : -1;
  base->events->held (base->client, self->n_renewals > 0);
}

static void
on_taken (McpHttpCall *call, const char *session, gpointer user_data)
{
  McpHttpTransport *self = user_data;

  if (self->session == NULL)
    self->session = g_strdup (session);
  if (self->gate == call)
    self->gate = NULL;
  start_calls (self);
}

static void
on_received (McpHttpCall *call, McpJsonDocument *document, gpointer user_data)
{
  McpClientTransport *base = user_data;

  base->events->received (base->client, document, mcp_http_call_get_id (call));
}

static void
on_unreadable (gint64 id, const GError *error, gpointer user_data)
{
  McpClientTransport *base = user_data;

  base->events->failed (base->client, id, error, NULL);
}

static void
on_endpoint (McpHttpCall *call, GUri *url, gpointer user_data)
{
  McpHttpTransport *self = user_data;

  if (self->refused_initialize == NULL)
    return;

  self->post_url = g_uri_ref (url);
  mcp_http_call_start (g_steal_pointer (&self->refused_initialize), url);
}

/* Ends a call, and tells the client if it still waits. */
static void
end_call (McpHttpTransport *self, McpHttpCall *call, const GError *error, const McpJson *data)
{
  McpClientTransport *base = &self->parent_instance;
  gint64 id = mcp_http_call_get_id (call);

  remove_call (self, call);
  if (id != 0)
    base->events->failed (base->client, id, error, data);
  else if (error != NULL)
    g_debug ("%s", error->message);
}

static void
end_in_unknown_session (McpHttpTransport *self, McpHttpCall *call, const GError *error)
{
  McpClientTransport *base = &self->parent_instance;
  gint64 id = mcp_http_call_get_id (call);
  gboolean was_current = g_strcmp0 (mcp_http_call_get_session (call), self->session) == 0;

  discard (self, call);
  if (was_current)
    expire_session (self);
  start_calls (self);

  if (self->closing)
    proceed_closing (self);
  else if (id != 0 && error != NULL)
    base->events->failed (base->client, id, error, NULL);
  else if (id != 0)
    base->events->returned (base->client, id);
}

/* A session of the HTTP+SSE transport lives and dies with its stream. */
static void
end_old_stream (McpHttpTransport *self, McpHttpCall *stream, const GError *cause)
{
  McpClientTransport *base = &self->parent_instance;
  McpHttpCall *initialize = g_steal_pointer (&self->refused_initialize);
  g_autoptr (GError) error = g_error_new_literal (MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_DISCONNECTED,
                                                  "The server ended its event stream");
  g_autoptr (GArray) ids = g_array_new (FALSE, FALSE, sizeof (gint64));
  GHashTableIter iter;
  gpointer id;

  if (initialize != NULL)
    {
      discard (self, stream);
      if (cause != NULL && cause->code != MCP_CLIENT_ERROR_REFUSED)
        end_call (self, initialize, cause, NULL);
      else
        mcp_http_call_accept_refusal (initialize);
      return;
    }

  g_hash_table_iter_init (&iter, self->requests);
  while (g_hash_table_iter_next (&iter, &id, NULL))
    g_array_append_vals (ids, id, 1);

  expire_session (self);
  for (guint i = 0; i < ids->len; i++)
    base->events->failed (base->client, g_array_index (ids, gint64, i),
                          cause != NULL ? cause : error, NULL);
}

static void
on_ended (McpHttpCall *call,
          McpHttpOutcome outcome,
          const GError *error,
          const McpJson *data,
          gpointer user_data)
{
  g_autoptr (McpHttpTransport) self = g_object_ref (user_data);

  if (mcp_http_call_get_kind (call) == MCP_HTTP_CALL_OLD_SSE)
    end_old_stream (self, call, error);
  else if (outcome == MCP_HTTP_OUTCOME_SESSION_UNKNOWN)
    end_in_unknown_session (self, call, error);
  else if (outcome == MCP_HTTP_OUTCOME_MAYBE_OLD_SERVER)
    {
      self->refused_initialize = call;
      mcp_http_call_start (add_call (self, MCP_HTTP_CALL_OLD_SSE), NULL);
    }
  else
    end_call (self, call, error, data);
}

static McpHttpCall *
add_call (McpHttpTransport *self, McpHttpCallKind kind)
{
  static const McpHttpCallCallbacks callbacks = { on_renewing,   on_taken,    on_received,
                                                  on_unreadable, on_endpoint, on_ended };
  McpClientTransport *base = &self->parent_instance;
  const McpHttpRequestOptions options = {
    .endpoint = self->endpoint,
    .pool = kind == MCP_HTTP_CALL_REQUEST ? self->call_pool : self->control_pool,
    .timers = base->timers,
    .max_size = base->max_message_size,
    .input_timeout = base->input_timeout,
  };
  McpHttpCall *call =
      mcp_http_call_new (kind, self->revision, self->session, &options, &callbacks, self);

  g_hash_table_add (self->calls, call);
  return call;
}

/* What the client asks */

static gboolean
mcp_http_transport_start (McpClientTransport *base, GError **error)
{
  return TRUE;
}

static gboolean
mcp_http_transport_send (McpClientTransport *base, const McpOutgoing *message, GError **error)
{
  McpHttpTransport *self = MCP_HTTP_TRANSPORT (base);
  McpHttpCall *call;

  if (message->id == 0 &&
      g_hash_table_size (self->calls) - g_hash_table_size (self->requests) >= MAX_NOTIFICATIONS)
    {
      g_set_error (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_UNREACHABLE,
                   "%d messages already wait for the server", MAX_NOTIFICATIONS);
      return FALSE;
    }

  if (g_strcmp0 (message->method, "initialize") == 0)
    forget_session (self);
  self->revision = message->revision;

  call = add_call (self, message->id != 0 ? MCP_HTTP_CALL_REQUEST : MCP_HTTP_CALL_NOTIFICATION);
  mcp_http_call_set_message (call, message);
  if (message->id != 0)
    g_hash_table_insert (self->requests, g_memdup2 (&message->id, sizeof message->id), call);

  enqueue (self, call);
  return TRUE;
}

static void
mcp_http_transport_abandon (McpClientTransport *base, gint64 id, gboolean must_arrive)
{
  McpHttpTransport *self = MCP_HTTP_TRANSPORT (base);
  McpHttpCall *call = g_hash_table_lookup (self->requests, &id);

  if (g_hash_table_remove (self->requests, &id) && !mcp_http_call_abandon (call, must_arrive))
    remove_call (self, call);
}

static void
mcp_http_transport_listen (McpClientTransport *base)
{
  McpHttpTransport *self = MCP_HTTP_TRANSPORT (base);

  if (self->listening || self->post_url != NULL)
    return;

  self->listening = TRUE;
  enqueue (self, add_call (self, MCP_HTTP_CALL_LISTEN));
}

/* Closing */

static void
drop_everything (McpHttpTransport *self)
{
  g_autoptr (GList) calls = g_hash_table_get_keys (self->calls);

  /* The pools first, so that no call gets the connection of one that goes before it. */
  mcp_timer_stop (&self->close_timer);
  mcp_connection_pool_clear (self->call_pool);
  mcp_connection_pool_clear (self->control_pool);
  for (GList *l = calls; l != NULL; l = l->next)
    discard (self, l->data);
}

static void
finish_closing (gpointer user_data)
{
  McpHttpTransport *self = user_data;
  McpClientTransport *base = &self->parent_instance;

  self->closing = FALSE;
  drop_everything (self);
  base->events->closed (base->client);
}

static gboolean
delays_closing (gpointer call, gpointer value, gpointer user_data)
{
  return mcp_http_call_get_kind (call) != MCP_HTTP_CALL_OLD_SSE;
}

static void
proceed_closing (McpHttpTransport *self)
{
  if (g_hash_table_find (self->calls, delays_closing, NULL) != NULL)
    return;

  if (self->session == NULL)
    {
      finish_closing (self);
      return;
    }

  enqueue (self, add_call (self, MCP_HTTP_CALL_END_SESSION));
  g_clear_pointer (&self->session, g_free);
}

static void
mcp_http_transport_close (McpClientTransport *base, gboolean now)
{
  McpHttpTransport *self = MCP_HTTP_TRANSPORT (base);

  if (now)
    {
      finish_closing (self);
      return;
    }

  self->closing = TRUE;
  mcp_timer_start (&self->close_timer, base->timers,
                   g_get_monotonic_time () + mcp_seconds_to_span (CLOSE_SECONDS), finish_closing,
                   self);
  discard_kind (self, MCP_HTTP_CALL_REQUEST);
  discard_kind (self, MCP_HTTP_CALL_LISTEN);
  start_calls (self);
  proceed_closing (self);
}

static void
mcp_http_transport_finalize (GObject *object)
{
  McpHttpTransport *self = MCP_HTTP_TRANSPORT (object);

  drop_everything (self);
  mcp_connection_pool_free (self->call_pool);
  mcp_connection_pool_free (self->control_pool);
  g_hash_table_unref (self->calls);
  g_hash_table_unref (self->requests);
  g_free (self->session);
  g_clear_pointer (&self->post_url, g_uri_unref);
  g_clear_object (&self->endpoint);

  G_OBJECT_CLASS (mcp_http_transport_parent_class)->finalize (object);
}

static void
mcp_http_transport_class_init (McpHttpTransportClass *klass)
{
  McpClientTransportClass *transport_class = &klass->parent_class;

  G_OBJECT_CLASS (klass)->finalize = mcp_http_transport_finalize;
  transport_class->connectionless = TRUE;
  transport_class->start = mcp_http_transport_start;
  transport_class->send = mcp_http_transport_send;
  transport_class->abandon = mcp_http_transport_abandon;
  transport_class->listen = mcp_http_transport_listen;
  transport_class->close = mcp_http_transport_close;
}

static void
mcp_http_transport_init (McpHttpTransport *self)
{
  self->call_pool = mcp_connection_pool_new (MAX_CALL_CONNECTIONS);
  self->control_pool = mcp_connection_pool_new (MAX_CONTROL_CONNECTIONS);
  self->calls = g_hash_table_new (NULL, NULL);
  self->requests = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
}

/**
 * mcp_http_endpoint_create_client:
 * @self: an endpoint
 *
 * Creates a client for the server. Nothing is sent until it opens.
 *
 * A failure to reach the server fails the calls of the moment, and the next call tries again.
 *
 * Returns: (transfer full): the client
 */
McpClient *
mcp_http_endpoint_create_client (McpHttpEndpoint *self)
{
  McpHttpTransport *transport;

  g_return_val_if_fail (MCP_IS_HTTP_ENDPOINT (self), NULL);
  g_return_val_if_fail (mcp_http_endpoint_get_uri (self) != NULL, NULL);

  transport = g_object_new (mcp_http_transport_get_type (), NULL);
  transport->endpoint = g_object_ref (self);
  mcp_connection_pool_set_tls_database (transport->call_pool,
                                        mcp_http_endpoint_get_tls_database (self));
  mcp_connection_pool_set_tls_database (transport->control_pool,
                                        mcp_http_endpoint_get_tls_database (self));
  return mcp_client_new_for_transport (&transport->parent_instance);
}
