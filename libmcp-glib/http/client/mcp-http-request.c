/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/client/mcp-http-request-private.h"

#include "client/mcp-client-error.h"
#include "http/client/mcp-event-reader-private.h"
#include "http/client/mcp-http-endpoint-private.h"
#include "http/common/mcp-exchange-private.h"
#include "http/common/mcp-http-message-private.h"
#include "http/common/mcp-url-private.h"
#include "runtime/mcp-error.h"
#include "runtime/mcp-number-private.h"

#define MAX_REDIRECTS 5
#define MAX_RENEWALS 3

struct _McpHttpRequest
{
  McpHttpRequestOptions options;
  const McpHttpRequestCallbacks *callbacks; /* NULL once it has ended or is freed */
  gpointer user_data;
  const char *method;
  GUri *url;
  SoupMessageHeaders *headers;
  GBytes *content;

  McpExchange *exchange;
  gboolean sent;
  guint redirects;
  guint renewals;
  GCancellable *renewal; /* while one is under way */
  McpTimer timer;

  /* Of the response. */
  guint status;
  gboolean is_stream;
  GString *body;
  McpEventReader events;
};

static void start_exchange (McpHttpRequest *self);

static void
request_finalize (gpointer data)
{
  McpHttpRequest *self = data;

  g_clear_pointer (&self->content, g_bytes_unref);
  g_string_free (self->body, TRUE);
  mcp_event_reader_clear (&self->events);
  soup_message_headers_unref (self->headers);
  g_uri_unref (self->url);
}

static void
request_unref (McpHttpRequest *self)
{
  g_rc_box_release_full (self, request_finalize);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpHttpRequest, request_unref)

static void
end_renewal (McpHttpRequest *self)
{
  g_autoptr (GCancellable) renewal = g_steal_pointer (&self->renewal);

  mcp_timer_stop (&self->timer);
  if (renewal == NULL)
    return;

  g_cancellable_cancel (renewal);
  self->callbacks->renewing (FALSE, self->user_data);
}

static void
halt (McpHttpRequest *self)
{
  end_renewal (self);
  self->callbacks = NULL;
  g_clear_pointer (&self->exchange, mcp_exchange_free);
}

static void
end (McpHttpRequest *self, const GError *error)
{
  const McpHttpRequestCallbacks *callbacks = self->callbacks;

  halt (self);
  callbacks->ended (error, self->user_data);
}

G_GNUC_PRINTF (3, 4)
static void
fail (McpHttpRequest *self, McpClientError code, const char *format, ...)
{
  g_autoptr (GError) error = NULL;
  va_list args;

  va_start (args, format);
  error = g_error_new_valist (MCP_CLIENT_ERROR, code, format, args);
  va_end (args);

  end (self, error);
}

/* Credentials */

/* A header that the application set is not second-guessed. */
static McpHttpAuthorizer *
get_authorizer (McpHttpRequest *self)
{
  McpHttpEndpoint *endpoint = self->options.endpoint;

  if (soup_message_headers_get_one (mcp_http_endpoint_get_headers (endpoint), "Authorization") !=
      NULL)
    return NULL;
  return mcp_http_endpoint_get_authorizer (endpoint);
}

static void
on_renewed (GObject *authorizer, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (McpHttpRequest) self = user_data;
  g_autoptr (GError) error = NULL;
  gboolean renewed =
      mcp_http_authorizer_renew_finish (MCP_HTTP_AUTHORIZER (authorizer), result, &error);

  if (self->callbacks == NULL)
    return;

  end_renewal (self);
  if (renewed)
    start_exchange (self);
  else
    fail (self, MCP_CLIENT_ERROR_UNAUTHORIZED, "The server wants authorization (HTTP %u). %s",
          self->status, error->message);
}

static void
on_renewal_expired (gpointer user_data)
{
  McpHttpRequest *self = user_data;

  fail (self, MCP_CLIENT_ERROR_UNAUTHORIZED, "Authorization was not given within the limit of %s s",
        MCP_FORMAT_NUMBER ("%g", self->options.input_timeout));
}

static void
renew (McpHttpRequest *self, SoupMessage *refused)
{
  GMainContext *context = mcp_connection_pool_get_context (self->options.pool);

  self->renewal = g_cancellable_new ();
  self->callbacks->renewing (TRUE, self->user_data);
  mcp_timer_start (&self->timer, self->options.timers,
                   g_get_monotonic_time () + mcp_seconds_to_span (self->options.input_timeout),
                   on_renewal_expired, self);

  g_main_context_push_thread_default (context);
  mcp_http_authorizer_renew_async (mcp_http_endpoint_get_authorizer (self->options.endpoint),
                                   refused, self->options.may_ask, self->renewal, on_renewed,
                                   g_rc_box_acquire (self));
  g_main_context_pop_thread_default (context);
}

static void
renew_first (gpointer self)
{
  renew (self, NULL);
}

/* Ending a session is not worth asking anybody to log in. */
static gboolean
wants_renewal (McpHttpRequest *self)
{
  return (self->status == SOUP_STATUS_UNAUTHORIZED || self->status == SOUP_STATUS_FORBIDDEN) &&
         get_authorizer (self) != NULL && self->method != SOUP_METHOD_DELETE &&
         self->renewals < MAX_RENEWALS;
}

/* The exchange */

/* Only 307 and 308 say that the request has not been acted on, and is to be repeated as it is. */
static void
follow_redirect (McpHttpRequest *self, const char *location)
{
  g_autoptr (GUri) url = mcp_url_parse (self->url, location, NULL);
  g_autoptr (GUri) here = mcp_url_resolve_on_origin (self->url, location);
  g_autofree char *address =
      url != NULL ? mcp_url_describe_redirect (self->url, url) : g_strdup ("no valid URL");

  if (self->status != SOUP_STATUS_TEMPORARY_REDIRECT &&
      self->status != SOUP_STATUS_PERMANENT_REDIRECT)
    fail (self, MCP_CLIENT_ERROR_REFUSED, "The server answered with HTTP %u, and points to %s",
          self->status, address);
  else if (here == NULL)
    fail (self, MCP_CLIENT_ERROR_UNREACHABLE,
          "The server redirects to another origin, which is not followed: %s", address);
  else if (++self->redirects > MAX_REDIRECTS)
    fail (self, MCP_CLIENT_ERROR_UNREACHABLE, "The server redirects more than %d times",
          MAX_REDIRECTS);
  else
    {
      g_uri_unref (self->url);
      self->url = g_steal_pointer (&here);
      start_exchange (self);
    }
}

static void
on_progress (McpPhase phase, gpointer user_data)
{
  McpHttpRequest *self = user_data;

  self->sent |= phase >= MCP_PHASE_WRITE;
}

static SoupMessage *
build_message (gpointer user_data)
{
  McpHttpRequest *self = user_data;
  SoupMessage *message = mcp_http_message_new (self->method, self->url, self->content);
  SoupMessageHeaders *headers = soup_message_get_request_headers (message);

  mcp_headers_merge (headers, mcp_http_endpoint_get_headers (self->options.endpoint));
  mcp_headers_merge (headers, self->headers);
  if (self->content != NULL)
    soup_message_headers_replace (headers, "Content-Type", "application/json");
  if (get_authorizer (self) != NULL)
    mcp_http_authorizer_sign (get_authorizer (self), message);

  return message;
}

static void
on_head (SoupMessage *message, gpointer user_data)
{
  McpHttpRequest *self = user_data;
  SoupMessageHeaders *headers = soup_message_get_response_headers (message);
  const char *location = mcp_http_message_get_redirect (message);
  const char *type = soup_message_headers_get_content_type (headers, NULL);

  self->status = soup_message_get_status (message);

  if (location != NULL)
    follow_redirect (self, location);
  else if (wants_renewal (self))
    {
      self->renewals++;
      g_clear_pointer (&self->exchange, mcp_exchange_free);
      renew (self, message);
    }
  else
    {
      self->is_stream = SOUP_STATUS_IS_SUCCESSFUL (self->status) && type != NULL &&
                        g_ascii_strcasecmp (type, "text/event-stream") == 0;
      self->callbacks->answered (headers, self->user_data);
    }
}

static gboolean
on_event (const char *type, const char *data, gsize length, gpointer user_data)
{
  McpHttpRequest *self = user_data;

  self->callbacks->event (type, data, length, self->user_data);
  return self->callbacks != NULL;
}

static gboolean
on_chunk (const char *data, gsize size, gpointer user_data, GError **error)
{
  g_autoptr (McpHttpRequest) self = g_rc_box_acquire (user_data);
  gboolean fits;

  if (self->is_stream)
    fits = mcp_event_reader_feed (&self->events, data, size, on_event, self);
  else if ((fits = self->body->len + size <= self->options.max_size))
    g_string_append_len (self->body, data, (gssize) size);

  if (!fits)
    g_set_error (error, MCP_ERROR, MCP_ERROR_TOO_LARGE,
                 "The server's reply passes the limit of %" G_GSIZE_FORMAT " bytes",
                 self->options.max_size);
  return fits;
}

static void
on_done (const GError *error, gpointer user_data)
{
  McpHttpRequest *self = user_data;
  g_autofree char *origin = error != NULL ? mcp_url_dup_origin (self->url) : NULL;

  if (error == NULL)
    end (self, NULL);
  else if (error->domain == MCP_ERROR)
    fail (self, MCP_CLIENT_ERROR_INVALID_REPLY, "%s", error->message);
  else if (self->sent)
    fail (self, MCP_CLIENT_ERROR_DISCONNECTED, "The connection to %s broke: %s", origin,
          error->message);
  else
    fail (self, MCP_CLIENT_ERROR_UNREACHABLE, "%s cannot be reached: %s", origin, error->message);
}

static void
start_exchange (McpHttpRequest *self)
{
  static const McpExchangeCallbacks callbacks = { on_progress, build_message, on_head, on_chunk,
                                                  on_done };

  self->status = 0;
  self->sent = FALSE;

  g_clear_pointer (&self->exchange, mcp_exchange_free);
  self->exchange = mcp_exchange_new (self->options.pool, self->url, NULL, &callbacks, self);
  mcp_exchange_start (self->exchange);
}

McpHttpRequest *
mcp_http_request_start (const McpHttpRequestOptions *options,
                        const char *method,
                        GUri *url,
                        SoupMessageHeaders *headers,
                        GBytes *content,
                        const McpHttpRequestCallbacks *callbacks,
                        gpointer user_data)
{
  McpHttpRequest *self = g_rc_box_new0 (McpHttpRequest);

  self->options = *options;
  self->callbacks = callbacks;
  self->user_data = user_data;
  self->method = method;
  self->url = g_uri_ref (url);
  self->headers = headers;
  self->content = content != NULL ? g_bytes_ref (content) : NULL;
  self->body = g_string_new (NULL);
  mcp_event_reader_init (&self->events, options->max_size);

  /* A server that also serves strangers would never refuse us, and so never see a saved login. */
  if (get_authorizer (self) != NULL && mcp_http_authorizer_needs_renewal (get_authorizer (self)))
    mcp_timer_start (&self->timer, options->timers, 0, renew_first, self);
  else
    start_exchange (self);

  return self;
}

void
mcp_http_request_free (McpHttpRequest *self)
{
  if (self->callbacks != NULL)
    halt (self);
  request_unref (self);
}

GUri *
mcp_http_request_get_url (McpHttpRequest *self)
{
  return self->url;
}

guint
mcp_http_request_get_status (McpHttpRequest *self)
{
  return self->status;
}

gboolean
mcp_http_request_is_stream (McpHttpRequest *self)
{
  return self->is_stream;
}

const GString *
mcp_http_request_get_body (McpHttpRequest *self)
{
  return self->body;
}

const char *
mcp_http_request_get_last_event_id (McpHttpRequest *self)
{
  return self->events.last_id;
}

double
mcp_http_request_get_retry_seconds (McpHttpRequest *self)
{
  return self->events.retry_seconds;
}
