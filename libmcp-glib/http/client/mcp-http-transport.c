/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

/* The client's side of Streamable HTTP: which errands there are, and in what order they go. */

#include "http/client/mcp-http-transport-private.h"

#define MAX_CALL_CONNECTIONS 256
#define MAX_CONTROL_CONNECTIONS 16
/* Calls end at their deadlines, but a server could ask for answers without end. */
#define MAX_NOTICES 4096
/* For a last notification and the end of the session. */
#define CLOSE_SECONDS 2.0
/* A stream that ends after its reply leaves a connection that can be used again. */
#define LINGER_SECONDS 1.0

G_DEFINE_FINAL_TYPE (McpHttpTransport, mcp_http_transport, MCP_TYPE_CLIENT_TRANSPORT)

static void proceed_closing (McpHttpTransport *self);

static void
start_errands (McpHttpTransport *self)
{
  while (self->gate == NULL && self->unstarted.length > 0)
    {
      McpErrand *errand = g_queue_pop_head (&self->unstarted);

      if (errand->goes_alone)
        self->gate = errand;
      mcp_errand_start (errand);
    }
}

static void
enqueue (McpHttpTransport *self, McpErrand *errand)
{
  g_queue_push_tail (&self->unstarted, errand);
  start_errands (self);
}

void
mcp_http_transport_open_gate (McpHttpTransport *self, McpErrand *errand)
{
  if (self->gate != errand)
    return;

  self->gate = NULL;
  start_errands (self);
}

static void
discard (McpHttpTransport *self, McpErrand *errand)
{
  if (errand->id != 0)
    g_hash_table_remove (self->requests, &errand->id);
  if (self->gate == errand)
    self->gate = NULL;
  if (self->refused_initialize == errand)
    self->refused_initialize = NULL;

  g_queue_remove (&self->unstarted, errand);
  g_queue_unlink (&self->errands, &errand->link);
  mcp_timer_stop (&errand->timer);
  g_clear_pointer (&errand->fetch, mcp_fetch_stop);
  errand->transport = NULL;
  mcp_errand_unref (errand);
}

static void
discard_kind (McpHttpTransport *self, McpErrandKind kind)
{
  for (GList *l = self->errands.head, *next; l != NULL; l = next)
    {
      next = l->next;
      if (((McpErrand *) l->data)->kind == kind)
        discard (self, l->data);
    }
}

void
mcp_http_transport_remove (McpHttpTransport *self, McpErrand *errand)
{
  discard (self, errand);
  start_errands (self);
  if (self->closing)
    proceed_closing (self);
}

static void
forget_session (McpHttpTransport *self)
{
  discard_kind (self, MCP_ERRAND_LISTEN);
  discard_kind (self, MCP_ERRAND_OLD_SSE);
  g_clear_pointer (&self->session, g_free);
  g_clear_pointer (&self->post_url, g_uri_unref);
  self->listening = FALSE;
  start_errands (self);
}

void
mcp_http_transport_expire (McpHttpTransport *self)
{
  McpClientTransport *base = &self->parent_instance;

  forget_session (self);
  base->events->expired (base->client);
}

static gboolean
mcp_http_transport_start (McpClientTransport *base, GError **error)
{
  return TRUE;
}

static gboolean
mcp_http_transport_send (McpClientTransport *base, const McpOutgoing *message, GError **error)
{
  McpHttpTransport *self = MCP_HTTP_TRANSPORT (base);
  gboolean is_initialize = g_strcmp0 (message->method, "initialize") == 0;
  McpErrand *errand;

  if (message->id == 0 && self->errands.length - g_hash_table_size (self->requests) >= MAX_NOTICES)
    {
      g_set_error (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_UNREACHABLE,
                   "%d messages already wait for the server", MAX_NOTICES);
      return FALSE;
    }

  if (is_initialize)
    forget_session (self);
  self->revision = message->revision;

  errand = mcp_errand_new (self, message->id != 0 ? MCP_ERRAND_REQUEST : MCP_ERRAND_NOTICE);
  errand->content = g_bytes_new (message->text, message->length);
  errand->id = message->id;
  errand->is_initialize = is_initialize;
  errand->unattended = message->unattended;
  errand->goes_alone = g_strcmp0 (message->method, "notifications/initialized") == 0;

  if (errand->id != 0)
    g_hash_table_insert (self->requests, &errand->id, errand);
  if (mcp_revision_has (message->revision, MCP_HAS_STATELESS))
    mcp_header_mirror_add (errand->headers, message);

  enqueue (self, errand);
  return TRUE;
}

static void
mcp_http_transport_abandon (McpClientTransport *base, gint64 id, gboolean must_arrive)
{
  McpHttpTransport *self = MCP_HTTP_TRANSPORT (base);
  McpErrand *errand = g_hash_table_lookup (self->requests, &id);

  if (errand == NULL)
    return;

  if (errand->has_reply || must_arrive)
    {
      g_hash_table_remove (self->requests, &id);
      errand->id = 0;
      if (!errand->has_reply)
        errand->kind = MCP_ERRAND_NOTICE;
      mcp_errand_limit (errand, errand->has_reply ? LINGER_SECONDS : CLOSE_SECONDS);
    }
  else
    mcp_http_transport_remove (self, errand);
}

static void
mcp_http_transport_listen (McpClientTransport *base)
{
  McpHttpTransport *self = MCP_HTTP_TRANSPORT (base);
  McpErrand *errand;

  if (self->listening || self->post_url != NULL)
    return;

  self->listening = TRUE;
  errand = mcp_errand_new (self, MCP_ERRAND_LISTEN);
  errand->goes_alone = TRUE;
  errand->unattended = TRUE;
  enqueue (self, errand);
}

/* Closing */

static void
drop_everything (McpHttpTransport *self)
{
  mcp_timer_stop (&self->close_timer);
  /* From the back, so that no errand gets the connection of one that goes before it. */
  while (self->errands.tail != NULL)
    discard (self, self->errands.tail->data);
  mcp_connection_pool_close_idle (&self->call_pool);
  mcp_connection_pool_close_idle (&self->control_pool);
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

static void
proceed_closing (McpHttpTransport *self)
{
  for (GList *l = self->errands.head; l != NULL; l = l->next)
    if (((McpErrand *) l->data)->kind != MCP_ERRAND_OLD_SSE)
      return;

  if (self->session == NULL)
    {
      finish_closing (self);
      return;
    }

  enqueue (self, mcp_errand_new (self, MCP_ERRAND_FAREWELL));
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
  discard_kind (self, MCP_ERRAND_REQUEST);
  discard_kind (self, MCP_ERRAND_LISTEN);
  start_errands (self);
  proceed_closing (self);
}

static void
mcp_http_transport_finalize (GObject *object)
{
  McpHttpTransport *self = MCP_HTTP_TRANSPORT (object);

  drop_everything (self);
  g_hash_table_unref (self->requests);
  g_free (self->session);
  g_clear_pointer (&self->post_url, g_uri_unref);
  g_clear_object (&self->call_pool.tls_database);
  g_clear_object (&self->fetching.endpoint);
  g_main_context_unref (self->fetching.context);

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
  self->fetching.transport = &self->parent_instance;
  self->fetching.context = g_main_context_ref_thread_default ();
  self->requests = g_hash_table_new (g_int64_hash, g_int64_equal);
}

McpClientTransport *
mcp_http_transport_new (McpHttpEndpoint *endpoint)
{
  McpHttpTransport *self = g_object_new (MCP_TYPE_HTTP_TRANSPORT, NULL);

  self->fetching.endpoint = g_object_ref (endpoint);
  self->call_pool.use_proxy = TRUE;
  g_set_object (&self->call_pool.tls_database, endpoint->tls_database);
  self->control_pool = self->call_pool;
  self->call_pool.max_connections = MAX_CALL_CONNECTIONS;
  self->control_pool.max_connections = MAX_CONTROL_CONNECTIONS;
  return &self->parent_instance;
}
