/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

/* Making the HTTP requests of an errand. */

#include "http/client/mcp-http-transport-private.h"

#include "http/upstream/mcp-url-private.h"

#define NOTICE_SECONDS 30.0
/* Some servers, and proxies, hold back the headers of a stream until it has an event. */
#define LISTEN_GATE_SECONDS 1.0

McpErrand *
mcp_errand_new (McpHttpTransport *transport, McpErrandKind kind)
{
  McpErrand *self = g_rc_box_new0 (McpErrand);

  self->transport = transport;
  self->kind = kind;
  self->link.data = self;
  self->revision = transport->revision;
  self->session = g_strdup (transport->session);
  self->headers = soup_message_headers_new (SOUP_MESSAGE_HEADERS_REQUEST);
  self->retry_seconds = -1;
  g_queue_push_tail_link (&transport->errands, &self->link);
  return self;
}

static void
errand_clear (gpointer data)
{
  McpErrand *self = data;

  soup_message_headers_unref (self->headers);
  g_clear_pointer (&self->content, g_bytes_unref);
  g_free (self->session);
  g_free (self->last_event_id);
}

void
mcp_errand_unref (McpErrand *self)
{
  g_rc_box_release_full (self, errand_clear);
}

void
mcp_errand_start_timer (McpErrand *self, double seconds, McpTimerFunc func)
{
  mcp_timer_start (&self->timer, self->transport->parent_instance.timers,
                   g_get_monotonic_time () + mcp_seconds_to_span (seconds), func, self);
}

static void
on_time_up (gpointer user_data)
{
  McpErrand *self = user_data;

  mcp_http_transport_remove (self->transport, self);
}

void
mcp_errand_limit (McpErrand *self, double seconds)
{
  mcp_errand_start_timer (self, seconds, on_time_up);
}

static void
open_gate (gpointer user_data)
{
  McpErrand *self = user_data;

  mcp_http_transport_open_gate (self->transport, self);
}

static gboolean
is_header_safe (const char *text)
{
  for (const char *p = text; *p != '\0'; p++)
    if (g_ascii_iscntrl (*p))
      return FALSE;
  return text[0] != '\0';
}

static void
on_answered (gpointer user_data)
{
  McpErrand *self = user_data;
  McpFetch *fetch = self->fetch;
  const char *session = soup_message_headers_get_one (
      soup_message_get_response_headers (fetch->message), "Mcp-Session-Id");

  self->was_streaming |= fetch->is_stream;

  if (self->is_initialize && SOUP_STATUS_IS_SUCCESSFUL (fetch->status) && session != NULL &&
      is_header_safe (session) && self->transport->session == NULL)
    {
      self->transport->session = g_strdup (session);
      self->session = g_strdup (session);
    }

  open_gate (self);
}

/* The HTTP+SSE transport begins by naming where messages go. */
static void
on_old_endpoint (McpErrand *self, const char *reference)
{
  McpHttpTransport *transport = self->transport;
  McpErrand *initialize = transport->refused_initialize;

  if (initialize == NULL)
    return;

  transport->post_url = mcp_url_resolve_on_origin (self->fetch->url, reference);
  if (transport->post_url == NULL)
    {
      g_autoptr (GError) error = g_error_new_literal (
          MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_UNREACHABLE,
          "The server wants messages sent to another origin, which is not done");

      mcp_errand_conclude (self, error);
      return;
    }

  mcp_timer_stop (&self->timer);
  transport->refused_initialize = NULL;
  mcp_errand_start (initialize);
}

static void
on_event (const char *type, const char *data, gsize length, gpointer user_data)
{
  g_autoptr (McpErrand) self = g_rc_box_acquire (user_data);

  if (g_str_equal (type, "message"))
    mcp_errand_deliver (self, data, length);
  else if (g_str_equal (type, "endpoint") && self->kind == MCP_ERRAND_OLD_SSE)
    on_old_endpoint (self, data);
}

static void
on_ended (const GError *error, gpointer user_data)
{
  g_autoptr (McpErrand) self = g_rc_box_acquire (user_data);

  mcp_errand_conclude (self, error);
}

static const char *
choose_method (McpErrand *self)
{
  if (self->kind == MCP_ERRAND_FAREWELL)
    return SOUP_METHOD_DELETE;

  /* A request that has reached the server is resumed, and never sent again. */
  return self->content != NULL && !self->was_streaming ? SOUP_METHOD_POST : SOUP_METHOD_GET;
}

static void
copy_header (const char *name, const char *value, gpointer headers)
{
  soup_message_headers_append (headers, name, value);
}

static SoupMessageHeaders *
build_headers (McpErrand *self, const char *method)
{
  SoupMessageHeaders *headers = soup_message_headers_new (SOUP_MESSAGE_HEADERS_REQUEST);

  soup_message_headers_foreach (self->headers, copy_header, headers);
  copy_header ("Accept",
               method == SOUP_METHOD_GET ? "text/event-stream"
                                         : "application/json, text/event-stream",
               headers);
  if (self->session != NULL)
    copy_header ("Mcp-Session-Id", self->session, headers);
  if (self->last_event_id != NULL && is_header_safe (self->last_event_id))
    copy_header ("Last-Event-ID", self->last_event_id, headers);

  /* Nothing is agreed before the answer to initialize. */
  if (!self->is_initialize && self->kind != MCP_ERRAND_OLD_SSE)
    copy_header ("MCP-Protocol-Version", mcp_revision_to_string (self->revision), headers);
  return headers;
}

void
mcp_errand_start (McpErrand *self)
{
  static const McpFetchCallbacks callbacks = { on_answered, on_event, on_ended };
  McpHttpTransport *transport = self->transport;
  const char *method = choose_method (self);
  gboolean is_post = method == SOUP_METHOD_POST;

  g_clear_pointer (&self->fetch, mcp_fetch_stop);
  self->started = g_get_monotonic_time ();
  self->fetch = mcp_fetch_start (
      &transport->fetching,
      self->kind == MCP_ERRAND_REQUEST ? &transport->call_pool : &transport->control_pool, method,
      is_post && transport->post_url != NULL ? transport->post_url
                                             : transport->fetching.endpoint->url,
      build_headers (self, method), is_post ? self->content : NULL, &callbacks, self);
  self->fetch->may_ask = !self->unattended;

  if (self->kind == MCP_ERRAND_NOTICE)
    mcp_errand_limit (self, NOTICE_SECONDS);
  else if (self->kind == MCP_ERRAND_LISTEN)
    mcp_errand_start_timer (self, LISTEN_GATE_SECONDS, open_gate);
}
