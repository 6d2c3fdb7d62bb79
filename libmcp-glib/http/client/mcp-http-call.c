/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/client/mcp-http-call-private.h"

#include "http/client/mcp-headers-writer-private.h"
#include "http/client/mcp-http-endpoint-private.h"
#include "http/common/mcp-http-message-private.h"
#include "http/common/mcp-url-private.h"
#include "runtime/mcp-back-off.h"
#include "json/mcp-json-writer-private.h"

#define NOTIFICATION_SECONDS 30.0
/* For a message that is still to arrive when nobody waits for it any more. */
#define ARRIVAL_SECONDS 2.0
/* A stream that ends after its reply leaves a connection that can be used again. */
#define LINGER_SECONDS 1.0
/* Some servers, and proxies, hold back the headers of a stream until it has an event. */
#define LISTEN_HEADERS_SECONDS 1.0
#define OLD_ENDPOINT_SECONDS 10.0

/* Attempts in a row to resume a call's stream that bring nothing new. */
#define MAX_SETBACKS 3
#define FIRST_RETRY_SECONDS 0.05
#define MAX_RETRY_SECONDS 30.0
/* A stream that lasted this long was not a failure, even if it was quiet. */
#define HEALTHY_SECONDS 1.0

struct _McpHttpCall
{
  McpHttpRequestOptions options;
  const McpHttpCallCallbacks *callbacks; /* NULL once it is freed */
  gpointer user_data;

  McpHttpCallKind kind;
  McpRevision revision;
  char *session;
  gint64 id;
  SoupMessageHeaders *headers;
  GBytes *content;
  GUri *post_url;
  gboolean is_initialize;
  gboolean goes_alone;

  McpHttpRequest *request;
  McpTimer timer;
  gint64 started;
  gboolean was_streaming;
  gboolean has_reply;
  char *last_event_id;
  double retry_seconds; /* negative unless the server named it */
  guint setbacks;
};

static void send_request (gpointer user_data);

McpHttpCall *
mcp_http_call_new (McpHttpCallKind kind,
                   McpRevision revision,
                   const char *session,
                   const McpHttpRequestOptions *options,
                   const McpHttpCallCallbacks *callbacks,
                   gpointer user_data)
{
  McpHttpCall *self = g_rc_box_new0 (McpHttpCall);

  self->options = *options;
  self->options.may_ask = kind != MCP_HTTP_CALL_LISTEN;
  self->callbacks = callbacks;
  self->user_data = user_data;
  self->kind = kind;
  self->revision = revision;
  self->session = g_strdup (session);
  self->headers = soup_message_headers_new (SOUP_MESSAGE_HEADERS_REQUEST);
  self->goes_alone = kind == MCP_HTTP_CALL_LISTEN;
  self->retry_seconds = -1;
  return self;
}

static void
call_finalize (gpointer data)
{
  McpHttpCall *self = data;

  soup_message_headers_unref (self->headers);
  g_clear_pointer (&self->content, g_bytes_unref);
  g_clear_pointer (&self->post_url, g_uri_unref);
  g_free (self->session);
  g_free (self->last_event_id);
}

static void
call_unref (McpHttpCall *self)
{
  g_rc_box_release_full (self, call_finalize);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpHttpCall, call_unref)

void
mcp_http_call_free (McpHttpCall *self)
{
  mcp_timer_stop (&self->timer);
  g_clear_pointer (&self->request, mcp_http_request_free);
  self->callbacks = NULL;
  call_unref (self);
}

void
mcp_http_call_set_message (McpHttpCall *self, const McpOutgoing *message)
{
  self->content = g_bytes_new (message->text, message->length);
  self->id = message->id;
  self->is_initialize = g_strcmp0 (message->method, "initialize") == 0;
  self->goes_alone = g_strcmp0 (message->method, "notifications/initialized") == 0;
  self->options.may_ask = !message->unattended;

  if (mcp_revision_has (message->revision, MCP_HAS_STATELESS))
    mcp_headers_write (self->headers, message);
}

McpHttpCallKind
mcp_http_call_get_kind (McpHttpCall *self)
{
  return self->kind;
}

gint64
mcp_http_call_get_id (McpHttpCall *self)
{
  return self->id;
}

const char *
mcp_http_call_get_session (McpHttpCall *self)
{
  return self->session;
}

gboolean
mcp_http_call_goes_alone (McpHttpCall *self)
{
  return self->goes_alone;
}

static void
start_timer (McpHttpCall *self, double seconds, McpTimerFunc func)
{
  mcp_timer_start (&self->timer, self->options.timers,
                   g_get_monotonic_time () + mcp_seconds_to_span (seconds), func, self);
}

static void
end (McpHttpCall *self, McpHttpOutcome outcome, const GError *error)
{
  self->callbacks->ended (self, outcome, error, NULL, self->user_data);
}

G_GNUC_PRINTF (4, 5)
static void
fail (McpHttpCall *self, McpHttpOutcome outcome, McpClientError code, const char *format, ...)
{
  g_autoptr (GError) error = NULL;
  va_list args;

  va_start (args, format);
  error = g_error_new_valist (MCP_CLIENT_ERROR, code, format, args);
  va_end (args);

  end (self, outcome, error);
}

static void
on_time_up (gpointer self)
{
  end (self, MCP_HTTP_OUTCOME_ENDED, NULL);
}

static void
report_taken (gpointer user_data)
{
  McpHttpCall *self = user_data;

  self->callbacks->taken (self, NULL, self->user_data);
}

gboolean
mcp_http_call_abandon (McpHttpCall *self, gboolean must_arrive)
{
  self->id = 0;
  if (!self->has_reply)
    self->kind = MCP_HTTP_CALL_NOTIFICATION;

  start_timer (self, self->has_reply ? LINGER_SECONDS : ARRIVAL_SECONDS, on_time_up);
  return self->has_reply || must_arrive;
}

/* Messages */

static void
deliver (McpHttpCall *self, McpJsonDocument *document)
{
  const McpJson *message = mcp_json_document_get_root (document);
  gint64 id;

  self->has_reply |= self->id != 0 && mcp_json_get (message, "method") == NULL &&
                     mcp_json_as_integer (mcp_json_get (message, "id"), &id) && id == self->id;
  self->callbacks->received (self, document, self->user_data);
}

static void
deliver_event (McpHttpCall *self, const char *text, gsize length)
{
  g_autoptr (GError) cause = NULL;
  g_autoptr (GError) error = NULL;
  g_autoptr (McpJsonDocument) document =
      mcp_json_document_parse (text, length, MCP_JSON_FLAGS_NONE, 0, &cause);
  g_autoptr (GString) id = NULL;

  if (document != NULL)
    {
      deliver (self, document);
      return;
    }

  /* Servers also send events that are only there to keep the connection alive. */
  id = g_string_new (NULL);
  error = g_error_new (MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_INVALID_REPLY,
                       "The server's reply cannot be read: %s", cause->message);
  if (mcp_json_salvage_id (text, length, id))
    self->callbacks->unreadable (g_ascii_strtoll (id->str, NULL, 10), error, self->user_data);
}

/* Responses that are not streams */

static McpJsonDocument *
parse_body (McpHttpCall *self, GError **error)
{
  const GString *body = mcp_http_request_get_body (self->request);

  return mcp_json_document_parse (body->str, body->len, MCP_JSON_FLAGS_NONE, 0, error);
}

static const McpJson *
get_error (McpJsonDocument *body)
{
  return body != NULL ? mcp_json_get (mcp_json_document_get_root (body), "error") : NULL;
}

static gint64
get_error_code (McpJsonDocument *body)
{
  gint64 code = 0;

  mcp_json_as_integer (mcp_json_get (get_error (body), "code"), &code);
  return code;
}

static gboolean
is_denial (guint status)
{
  return status == SOUP_STATUS_UNAUTHORIZED || status == SOUP_STATUS_FORBIDDEN;
}

/* @cause is NULL, or has the message in place of one about the status. */
static void
fail_with_status (McpHttpCall *self, McpJsonDocument *body, const GError *cause)
{
  guint status = mcp_http_request_get_status (self->request);
  const char *reason = mcp_json_get_string (get_error (body), "message");
  g_autofree char *origin = mcp_url_dup_origin (mcp_http_request_get_url (self->request));
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (McpJsonDocument) data = NULL;
  g_autoptr (GError) error = g_error_new (
      MCP_CLIENT_ERROR,
      is_denial (status) ? MCP_CLIENT_ERROR_UNAUTHORIZED : MCP_CLIENT_ERROR_REFUSED,
      "%s answered with HTTP %u (%s)%s%s", origin, status, soup_status_get_phrase (status),
      reason != NULL ? ": " : "", reason != NULL ? reason : "");

  mcp_json_begin_object (text, NULL);
  mcp_json_add_int (text, "status", status);
  mcp_json_end_object (text);
  data = mcp_json_document_parse (text->str, text->len, MCP_JSON_FLAGS_NONE, 0, NULL);

  self->callbacks->ended (self, MCP_HTTP_OUTCOME_ENDED, cause != NULL ? cause : error,
                          mcp_json_document_get_root (data), self->user_data);
}

static void
conclude_body (McpHttpCall *call)
{
  g_autoptr (McpHttpCall) self = g_rc_box_acquire (call);
  guint status = mcp_http_request_get_status (self->request);
  g_autoptr (GError) cause = NULL;
  g_autoptr (McpJsonDocument) body = parse_body (self, &cause);

  if (body != NULL && !is_denial (status))
    deliver (self, body);
  if (self->callbacks == NULL)
    return;

  if (self->id == 0)
    end (self, MCP_HTTP_OUTCOME_ENDED, NULL);
  else if (!SOUP_STATUS_IS_SUCCESSFUL (status))
    fail_with_status (self, body, NULL);
  else if (self->post_url == NULL) /* else the reply comes on the one stream */
    fail (self, MCP_HTTP_OUTCOME_ENDED, MCP_CLIENT_ERROR_INVALID_REPLY,
          "The server answered with HTTP %u, but with no reply%s%s", status,
          cause != NULL ? ": " : "", cause != NULL ? cause->message : "");
}

void
mcp_http_call_accept_refusal (McpHttpCall *self)
{
  conclude_body (self);
}

/* The specification says 404, but the official examples, and so many servers, say 400. */
static gboolean
session_is_unknown (McpHttpCall *self)
{
  guint status = mcp_http_request_get_status (self->request);
  g_autoptr (McpJsonDocument) body = NULL;
  const char *message;

  if (self->session == NULL || self->is_initialize ||
      (status != SOUP_STATUS_BAD_REQUEST && status != SOUP_STATUS_NOT_FOUND))
    return FALSE;

  body = parse_body (self, NULL);
  if (status == SOUP_STATUS_NOT_FOUND)
    return get_error_code (body) != MCP_PROTOCOL_ERROR_METHOD_NOT_FOUND;

  message = mcp_json_get_string (get_error (body), "message");
  return message != NULL && g_regex_match_simple ("\\b(no valid|invalid|unknown) session id\\b",
                                                  message, G_REGEX_CASELESS, 0);
}

static void
conclude_unknown_session (McpHttpCall *self)
{
  if (self->was_streaming)
    fail (self, MCP_HTTP_OUTCOME_SESSION_UNKNOWN, MCP_CLIENT_ERROR_DISCONNECTED,
          "The server forgot the session before it replied");
  else
    end (self, MCP_HTTP_OUTCOME_SESSION_UNKNOWN, NULL);
}

static gboolean
may_be_old_server (McpHttpCall *self)
{
  guint status = mcp_http_request_get_status (self->request);
  g_autoptr (McpJsonDocument) body = NULL;
  gint64 code;

  if (!self->is_initialize || self->post_url != NULL ||
      (status != SOUP_STATUS_BAD_REQUEST && status != SOUP_STATUS_NOT_FOUND &&
       status != SOUP_STATUS_METHOD_NOT_ALLOWED))
    return FALSE;

  body = parse_body (self, NULL);
  code = get_error_code (body);
  return code != MCP_PROTOCOL_ERROR_UNSUPPORTED_VERSION &&
         code != MCP_PROTOCOL_ERROR_HEADER_MISMATCH && code != MCP_PROTOCOL_ERROR_METHOD_NOT_FOUND;
}

/* Streams */

static void
note_stream (McpHttpCall *self)
{
  const char *last_id = mcp_http_request_get_last_event_id (self->request);
  double retry_seconds = mcp_http_request_get_retry_seconds (self->request);
  gboolean lasted =
      mcp_http_request_is_stream (self->request) &&
      mcp_span_to_seconds (g_get_monotonic_time () - self->started) >= HEALTHY_SECONDS;
  gboolean advanced = last_id != NULL && g_strcmp0 (last_id, self->last_event_id) != 0;

  if (lasted || (advanced && self->kind == MCP_HTTP_CALL_REQUEST && retry_seconds >= 0))
    self->setbacks = 0;
  else
    self->setbacks++;

  if (retry_seconds >= 0)
    self->retry_seconds = retry_seconds;
  if (advanced)
    {
      g_free (self->last_event_id);
      self->last_event_id = g_strdup (last_id);
    }
}

static void
resume_later (McpHttpCall *self)
{
  double back_off = mcp_back_off (self->setbacks, FIRST_RETRY_SECONDS, MAX_RETRY_SECONDS);

  start_timer (self, MAX (self->retry_seconds, back_off), send_request);
  report_taken (self);
}

/* A conflict means that the server has yet to notice the end of our last stream. A login that
 * has expired is renewed by the next call. */
static gboolean
is_passing_trouble (McpHttpCall *self, const GError *error)
{
  guint status = mcp_http_request_get_status (self->request);

  if (error != NULL)
    return self->was_streaming || (error->code != MCP_CLIENT_ERROR_UNAUTHORIZED &&
                                   error->code != MCP_CLIENT_ERROR_REFUSED);
  return mcp_http_request_is_stream (self->request) ||
         (self->was_streaming &&
          (SOUP_STATUS_IS_SERVER_ERROR (status) || status == SOUP_STATUS_CONFLICT));
}

static void
conclude_listening (McpHttpCall *self, const GError *error)
{
  note_stream (self);

  if (error == NULL && self->was_streaming && session_is_unknown (self))
    conclude_unknown_session (self);
  else if (is_passing_trouble (self, error))
    resume_later (self);
  else if (self->last_event_id != NULL)
    {
      /* The server no longer has what we missed. */
      g_clear_pointer (&self->last_event_id, g_free);
      resume_later (self);
    }
  else
    end (self, MCP_HTTP_OUTCOME_ENDED, NULL);
}

static void
conclude_reply_stream (McpHttpCall *self, const GError *cause)
{
  note_stream (self);

  if (cause != NULL && cause->code != MCP_CLIENT_ERROR_DISCONNECTED &&
      cause->code != MCP_CLIENT_ERROR_UNREACHABLE)
    end (self, MCP_HTTP_OUTCOME_ENDED, cause);
  else if (mcp_http_request_is_stream (self->request) && self->last_event_id != NULL &&
           self->setbacks <= MAX_SETBACKS && mcp_revision_has (self->revision, MCP_HAS_HANDSHAKE))
    resume_later (self);
  else
    fail (self, MCP_HTTP_OUTCOME_ENDED, MCP_CLIENT_ERROR_DISCONNECTED,
          "The server's event stream ended with no reply%s%s", cause != NULL ? ". " : "",
          cause != NULL ? cause->message : "");
}

/* The HTTP+SSE transport begins by naming where messages go. */
static void
take_endpoint (McpHttpCall *self, const char *reference)
{
  g_autoptr (GUri) url =
      mcp_url_resolve_on_origin (mcp_http_request_get_url (self->request), reference);

  mcp_timer_stop (&self->timer);
  if (url != NULL)
    self->callbacks->endpoint (self, url, self->user_data);
  else
    fail (self, MCP_HTTP_OUTCOME_ENDED, MCP_CLIENT_ERROR_UNREACHABLE,
          "The server wants messages sent to another origin, which is not done");
}

/* The request */

static gboolean
is_header_safe (const char *text)
{
  for (const char *p = text; *p != '\0'; p++)
    if (g_ascii_iscntrl (*p))
      return FALSE;
  return text[0] != '\0';
}

static void
on_renewing (gboolean renewing, gpointer user_data)
{
  McpHttpCall *self = user_data;

  self->callbacks->renewing (renewing, self->user_data);
}

static void
on_answered (SoupMessageHeaders *headers, gpointer user_data)
{
  McpHttpCall *self = user_data;
  const char *session = soup_message_headers_get_one (headers, "Mcp-Session-Id");
  gboolean opened = self->is_initialize && self->session == NULL && session != NULL &&
                    is_header_safe (session) &&
                    SOUP_STATUS_IS_SUCCESSFUL (mcp_http_request_get_status (self->request));

  self->was_streaming |= mcp_http_request_is_stream (self->request);
  if (opened)
    self->session = g_strdup (session);
  self->callbacks->taken (self, opened ? session : NULL, self->user_data);
}

static void
on_event (const char *type, const char *data, gsize length, gpointer user_data)
{
  McpHttpCall *self = user_data;

  if (g_str_equal (type, "message"))
    deliver_event (self, data, length);
  else if (g_str_equal (type, "endpoint") && self->kind == MCP_HTTP_CALL_OLD_SSE)
    take_endpoint (self, data);
}

static void
on_ended (const GError *error, gpointer user_data)
{
  McpHttpCall *self = user_data;

  if (self->kind == MCP_HTTP_CALL_LISTEN)
    conclude_listening (self, error);
  else if (error == NULL && session_is_unknown (self))
    conclude_unknown_session (self);
  else if (self->id != 0 && self->was_streaming)
    conclude_reply_stream (self, error);
  else if (g_error_matches (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_REFUSED))
    fail_with_status (self, NULL, error);
  else if (self->id == 0 || error != NULL)
    end (self, MCP_HTTP_OUTCOME_ENDED, error);
  else if (may_be_old_server (self))
    end (self, MCP_HTTP_OUTCOME_MAYBE_OLD_SERVER, NULL);
  else
    conclude_body (self);
}

static const char *
choose_method (McpHttpCall *self)
{
  if (self->kind == MCP_HTTP_CALL_END_SESSION)
    return SOUP_METHOD_DELETE;

  /* A request that has reached the server is resumed, and never sent again. */
  return self->content != NULL && !self->was_streaming ? SOUP_METHOD_POST : SOUP_METHOD_GET;
}

static SoupMessageHeaders *
build_headers (McpHttpCall *self, const char *method)
{
  SoupMessageHeaders *headers = soup_message_headers_new (SOUP_MESSAGE_HEADERS_REQUEST);

  mcp_headers_merge (headers, self->headers);
  soup_message_headers_append (headers, "Accept",
                               method == SOUP_METHOD_GET ? "text/event-stream"
                                                         : "application/json, text/event-stream");
  if (self->session != NULL)
    soup_message_headers_append (headers, "Mcp-Session-Id", self->session);
  if (self->last_event_id != NULL && is_header_safe (self->last_event_id))
    soup_message_headers_append (headers, "Last-Event-ID", self->last_event_id);

  /* Nothing is agreed before the answer to initialize. */
  if (!self->is_initialize && self->kind != MCP_HTTP_CALL_OLD_SSE)
    soup_message_headers_append (headers, "MCP-Protocol-Version",
                                 mcp_revision_to_string (self->revision));
  return headers;
}

static void
send_request (gpointer user_data)
{
  static const McpHttpRequestCallbacks callbacks = { on_renewing, on_answered, on_event, on_ended };
  McpHttpCall *self = user_data;
  const char *method = choose_method (self);
  gboolean is_post = method == SOUP_METHOD_POST;
  GUri *url = is_post && self->post_url != NULL
                  ? self->post_url
                  : mcp_http_endpoint_get_uri (self->options.endpoint);

  g_clear_pointer (&self->request, mcp_http_request_free);
  self->started = g_get_monotonic_time ();
  self->request = mcp_http_request_start (&self->options, method, url, build_headers (self, method),
                                          is_post ? self->content : NULL, &callbacks, self);

  if (self->kind == MCP_HTTP_CALL_NOTIFICATION)
    start_timer (self, NOTIFICATION_SECONDS, on_time_up);
  else if (self->kind == MCP_HTTP_CALL_LISTEN)
    start_timer (self, LISTEN_HEADERS_SECONDS, report_taken);
  else if (self->kind == MCP_HTTP_CALL_OLD_SSE)
    start_timer (self, OLD_ENDPOINT_SECONDS, on_time_up);
}

void
mcp_http_call_start (McpHttpCall *self, GUri *post_url)
{
  g_clear_pointer (&self->post_url, g_uri_unref);
  self->post_url = post_url != NULL ? g_uri_ref (post_url) : NULL;
  send_request (self);
}
