/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/client/mcp-fetch-private.h"

#include "http/upstream/mcp-url-private.h"

#include <sys/socket.h>

#include "runtime/mcp-number-private.h"

#define READ_SIZE (64 * 1024)
#define MAX_REDIRECTS 5
#define MAX_RENEWALS 3

static void acquire (McpFetch *self);
static void read_next (McpFetch *self);

static void
fetch_clear (gpointer data)
{
  McpFetch *self = data;

  g_clear_object (&self->stream);
  g_clear_object (&self->message);
  g_clear_object (&self->cancellable);
  g_clear_pointer (&self->content, g_bytes_unref);
  g_string_free (self->body, TRUE);
  mcp_event_reader_clear (&self->events);
  soup_message_headers_unref (self->headers);
  g_uri_unref (self->url);
}

static void
fetch_unref (McpFetch *self)
{
  g_rc_box_release_full (self, fetch_clear);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpFetch, fetch_unref)

static void
set_renewing (McpFetch *self, gboolean renewing)
{
  McpClientTransport *transport = self->context->transport;

  if (self->renewing == renewing)
    return;

  self->renewing = renewing;
  self->context->renewals += renewing ? 1 : -1;
  transport->events->held (transport->client, self->context->renewals > 0);
}

/* libsoup would close the socket only some iterations later, and a blocking caller makes none. */
static void
release_connection (McpFetch *self, gboolean reusable)
{
  GSocket *socket = mcp_lease_get_socket (&self->lease);

  if (socket != NULL && !reusable && !g_socket_is_closed (socket))
    shutdown (g_socket_get_fd (socket), SHUT_RDWR);
  if (self->message != NULL)
    g_signal_handlers_disconnect_by_data (self->message, self);

  mcp_connection_pool_release (self->pool, &self->lease, reusable);
}

static void
halt (McpFetch *self)
{
  self->callbacks = NULL;
  mcp_timer_stop (&self->timer);
  set_renewing (self, FALSE);
  g_cancellable_cancel (self->cancellable);
  release_connection (self, FALSE);
}

static void
end (McpFetch *self, const GError *error)
{
  const McpFetchCallbacks *callbacks = self->callbacks;

  halt (self);
  callbacks->ended (error, self->user_data);
}

G_GNUC_PRINTF (3, 4)
static void
fail (McpFetch *self, McpClientError code, const char *format, ...)
{
  g_autoptr (GError) error = NULL;
  va_list args;

  va_start (args, format);
  error = g_error_new_valist (MCP_CLIENT_ERROR, code, format, args);
  va_end (args);

  end (self, error);
}

static void
fail_in_transit (McpFetch *self, const GError *cause)
{
  g_autofree char *origin = mcp_url_dup_origin (self->url);

  if (self->sent)
    fail (self, MCP_CLIENT_ERROR_DISCONNECTED, "The connection to %s broke: %s", origin,
          cause->message);
  else
    fail (self, MCP_CLIENT_ERROR_UNREACHABLE, "%s cannot be reached: %s", origin, cause->message);
}

/* The body */

static gboolean
on_event (const char *type, const char *data, gsize length, gpointer user_data)
{
  McpFetch *self = user_data;

  self->callbacks->event (type, data, length, self->user_data);
  return self->callbacks != NULL;
}

static gboolean
take_chunk (McpFetch *self, const char *data, gsize size)
{
  if (self->is_stream)
    return mcp_event_reader_feed (&self->events, data, size, on_event, self);
  if (self->body->len + size > self->context->transport->max_message_size)
    return FALSE;

  g_string_append_len (self->body, data, (gssize) size);
  return TRUE;
}

static void
on_read (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (McpFetch) self = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) chunk =
      g_input_stream_read_bytes_finish (G_INPUT_STREAM (source), result, &error);

  if (self->callbacks == NULL)
    return;

  if (chunk == NULL)
    fail_in_transit (self, error);
  else if (g_bytes_get_size (chunk) == 0)
    {
      release_connection (self, g_input_stream_close (self->stream, NULL, NULL));
      end (self, NULL);
    }
  else if (!take_chunk (self, g_bytes_get_data (chunk, NULL), g_bytes_get_size (chunk)))
    fail (self, MCP_CLIENT_ERROR_INVALID_REPLY,
          "The server's reply passes the limit of %" G_GSIZE_FORMAT " bytes",
          self->context->transport->max_message_size);
  else if (self->callbacks != NULL)
    read_next (self);
}

static void
read_next (McpFetch *self)
{
  GMainContext *context = self->context->context;

  g_main_context_push_thread_default (context);
  g_input_stream_read_bytes_async (self->stream, READ_SIZE, G_PRIORITY_DEFAULT, self->cancellable,
                                   on_read, g_rc_box_acquire (self));
  g_main_context_pop_thread_default (context);
}

/* Going round again */

/* A header that the application set is not second-guessed. */
static McpHttpAuthorizer *
get_authorizer (McpFetch *self)
{
  McpHttpEndpoint *endpoint = self->context->endpoint;

  return soup_message_headers_get_one (endpoint->headers, "Authorization") == NULL
             ? endpoint->authorizer
             : NULL;
}

static void
drop_response (McpFetch *self)
{
  release_connection (self, FALSE);
  g_clear_object (&self->stream);
}

/* Only these two say that the request has not been acted on, and is to be repeated as it is. */
static gboolean
follow_redirect (McpFetch *self)
{
  const char *location =
      soup_message_headers_get_one (soup_message_get_response_headers (self->message), "Location");
  g_autoptr (GUri) url = NULL;

  if (location == NULL || (self->status != SOUP_STATUS_TEMPORARY_REDIRECT &&
                           self->status != SOUP_STATUS_PERMANENT_REDIRECT))
    return FALSE;

  url = mcp_url_resolve_on_origin (self->url, location);
  if (url == NULL || ++self->redirects > MAX_REDIRECTS)
    {
      fail (self, MCP_CLIENT_ERROR_UNREACHABLE,
            url == NULL ? "The server redirects to another origin, which is not followed"
                        : "The server redirects more than " G_STRINGIFY (MAX_REDIRECTS) " times");
      return TRUE;
    }

  drop_response (self);
  g_uri_unref (self->url);
  self->url = g_steal_pointer (&url);
  acquire (self);
  return TRUE;
}

static void
on_renewed (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (McpFetch) self = user_data;
  McpHttpAuthorizer *authorizer = MCP_HTTP_AUTHORIZER (source);
  g_autoptr (GError) error = NULL;
  gboolean renewed =
      MCP_HTTP_AUTHORIZER_GET_IFACE (authorizer)->renew_finish (authorizer, result, &error);

  if (self->callbacks == NULL)
    return;

  mcp_timer_stop (&self->timer);
  set_renewing (self, FALSE);
  if (renewed)
    acquire (self);
  else
    fail (self, MCP_CLIENT_ERROR_UNAUTHORIZED, "The server wants authorization (HTTP %u). %s",
          self->status, error->message);
}

static void
on_renewal_expired (gpointer user_data)
{
  g_autoptr (McpFetch) self = g_rc_box_acquire (user_data);

  fail (self, MCP_CLIENT_ERROR_UNAUTHORIZED, "Authorization was not given within the limit of %s s",
        MCP_FORMAT_NUMBER ("%g", self->context->transport->input_timeout));
}

static void
begin_renewal (gpointer user_data)
{
  McpFetch *self = user_data;
  McpHttpAuthorizer *authorizer = self->context->endpoint->authorizer;
  McpClientTransport *transport = self->context->transport;

  set_renewing (self, TRUE);
  mcp_timer_start (&self->timer, transport->timers,
                   g_get_monotonic_time () + mcp_seconds_to_span (transport->input_timeout),
                   on_renewal_expired, self);

  g_main_context_push_thread_default (self->context->context);
  MCP_HTTP_AUTHORIZER_GET_IFACE (authorizer)
      ->renew_async (authorizer, self->message, self->may_ask, self->cancellable, on_renewed,
                     g_rc_box_acquire (self));
  g_main_context_pop_thread_default (self->context->context);
}

static gboolean
renew_credentials (McpFetch *self)
{
  /* Ending a session is not worth asking anybody to log in. */
  if (get_authorizer (self) == NULL || self->method == SOUP_METHOD_DELETE ||
      (self->status != SOUP_STATUS_UNAUTHORIZED && self->status != SOUP_STATUS_FORBIDDEN) ||
      ++self->renewals > MAX_RENEWALS)
    return FALSE;

  drop_response (self);
  begin_renewal (self);
  return TRUE;
}

/* A server that also serves strangers would never refuse us, and so never see the login. */
static gboolean
has_unread_credentials (McpFetch *self)
{
  McpHttpAuthorizer *authorizer = get_authorizer (self);

  return authorizer != NULL && MCP_HTTP_AUTHORIZER_GET_IFACE (authorizer)->has_unread != NULL &&
         MCP_HTTP_AUTHORIZER_GET_IFACE (authorizer)->has_unread (authorizer);
}

/* The request */

static void
on_sent (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (McpFetch) self = user_data;
  g_autoptr (GError) error = NULL;
  const char *type;

  self->stream = soup_session_send_finish (SOUP_SESSION (source), result, &error);
  if (self->callbacks == NULL)
    return;
  if (self->stream == NULL)
    {
      fail_in_transit (self, error);
      return;
    }

  self->status = soup_message_get_status (self->message);
  if (follow_redirect (self) || renew_credentials (self))
    return;

  type = soup_message_headers_get_content_type (soup_message_get_response_headers (self->message),
                                                NULL);
  self->is_stream = SOUP_STATUS_IS_SUCCESSFUL (self->status) && type != NULL &&
                    g_ascii_strcasecmp (type, "text/event-stream") == 0;
  self->callbacks->answered (self->user_data);
  if (self->callbacks != NULL)
    read_next (self);
}

static void
on_starting (McpFetch *self)
{
  self->sent = TRUE;
  mcp_connection_pool_end_turn (self->pool, &self->lease);
}

static void
copy_header (const char *name, const char *value, gpointer headers)
{
  soup_message_headers_replace (headers, name, value);
}

static SoupMessage *
build_message (McpFetch *self)
{
  McpHttpEndpoint *endpoint = self->context->endpoint;
  SoupMessage *message = soup_message_new_from_uri (self->method, self->url);
  SoupMessageHeaders *headers = soup_message_get_request_headers (message);

  soup_message_headers_replace (headers, "User-Agent", "mcp-glib/" PACKAGE_VERSION);
  soup_message_headers_foreach (endpoint->headers, copy_header, headers);
  soup_message_headers_foreach (self->headers, copy_header, headers);
  if (self->content != NULL)
    soup_message_set_request_body_from_bytes (message, "application/json", self->content);
  if (get_authorizer (self) != NULL)
    MCP_HTTP_AUTHORIZER_GET_IFACE (endpoint->authorizer)->sign (endpoint->authorizer, message);

  /* IDEMPOTENT only lets a POST use an open connection; it does not get it sent again. */
  soup_message_add_flags (message, SOUP_MESSAGE_NO_REDIRECT | SOUP_MESSAGE_IDEMPOTENT);
  /* With these, libsoup would gather the body of a 401, and inflate any body, without bound. */
  soup_message_disable_feature (message, SOUP_TYPE_AUTH_MANAGER);
  soup_message_disable_feature (message, SOUP_TYPE_CONTENT_DECODER);
  return message;
}

static void
on_turn (SoupSession *session, gpointer user_data)
{
  McpFetch *self = user_data;

  g_clear_object (&self->message);
  self->message = build_message (self);
  g_signal_connect_swapped (self->message, "starting", G_CALLBACK (on_starting), self);

  g_main_context_push_thread_default (self->context->context);
  soup_session_send_async (session, self->message, G_PRIORITY_DEFAULT, self->cancellable, on_sent,
                           g_rc_box_acquire (self));
  g_main_context_pop_thread_default (self->context->context);
}

static void
on_leased (SoupSession *session, gpointer user_data)
{
  McpFetch *self = user_data;

  mcp_connection_pool_await_turn (self->pool, &self->lease, on_turn);
}

static void
acquire (McpFetch *self)
{
  self->status = 0;
  self->sent = FALSE;

  g_main_context_push_thread_default (self->context->context);
  mcp_connection_pool_acquire (self->pool, &self->lease, self->url, on_leased, self);
  g_main_context_pop_thread_default (self->context->context);
}

McpFetch *
mcp_fetch_start (McpFetchContext *context,
                 McpConnectionPool *pool,
                 const char *method,
                 GUri *url,
                 SoupMessageHeaders *headers,
                 GBytes *content,
                 const McpFetchCallbacks *callbacks,
                 gpointer user_data)
{
  McpFetch *self = g_rc_box_new0 (McpFetch);

  self->body = g_string_new (NULL);
  mcp_event_reader_init (&self->events, context->transport->max_message_size);
  self->context = context;
  self->pool = pool;
  self->callbacks = callbacks;
  self->user_data = user_data;
  self->method = method;
  self->url = g_uri_ref (url);
  self->headers = headers;
  self->content = content != NULL ? g_bytes_ref (content) : NULL;
  self->cancellable = g_cancellable_new ();

  if (has_unread_credentials (self))
    mcp_timer_start (&self->timer, context->transport->timers, 0, begin_renewal, self);
  else
    acquire (self);
  return self;
}

void
mcp_fetch_stop (McpFetch *self)
{
  if (self->callbacks != NULL)
    halt (self);
  fetch_unref (self);
}
