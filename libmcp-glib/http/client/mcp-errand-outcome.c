/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

/* What the server's response means for an errand. */

#include "http/client/mcp-http-transport-private.h"

#include "http/upstream/mcp-url-private.h"

/* Attempts in a row to resume a call's stream that bring nothing new. */
#define MAX_SETBACKS 3
#define FIRST_RETRY_SECONDS 0.05
#define MAX_RETRY_SECONDS 30.0
/* A stream that lasted this long was not a failure, even if it was quiet. */
#define HEALTHY_SECONDS 1.0
#define OLD_ENDPOINT_SECONDS 10.0

static gboolean
is_reply_to (const McpJson *message, gint64 id)
{
  gint64 found;

  return mcp_json_get (message, "method") == NULL &&
         mcp_json_as_integer (mcp_json_get (message, "id"), &found) && found == id;
}

static void
deliver_document (McpErrand *self, McpJsonDocument *document)
{
  McpClientTransport *base = &self->transport->parent_instance;

  if (self->id != 0 && is_reply_to (mcp_json_document_get_root (document), self->id))
    self->has_reply = TRUE;
  base->events->received (base->client, document, self->id);
}

/* Ends the errand, and tells the client if it still waits. */
static void
fail (McpErrand *self, const GError *error, const McpJson *data)
{
  McpClientTransport *base = &self->transport->parent_instance;
  gint64 id = self->id;

  mcp_http_transport_remove (self->transport, self);
  if (id != 0)
    base->events->failed (base->client, id, error, data);
  else
    g_debug ("%s", error->message);
}

void
mcp_errand_deliver (McpErrand *self, const char *text, gsize length)
{
  McpClientTransport *base = &self->transport->parent_instance;
  g_autoptr (GError) cause = NULL;
  g_autoptr (GError) error = NULL;
  g_autoptr (McpJsonDocument) document =
      mcp_json_document_parse (text, length, MCP_JSON_FLAGS_NONE, 0, &cause);
  g_autoptr (GString) id = NULL;

  if (document != NULL)
    {
      deliver_document (self, document);
      return;
    }

  /* Servers also send events that are only there to keep the connection alive. */
  id = g_string_new (NULL);
  error = g_error_new (MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_INVALID_REPLY,
                       "The server's reply cannot be read: %s", cause->message);
  if (mcp_json_salvage_id (text, length, id))
    base->events->failed (base->client, g_ascii_strtoll (id->str, NULL, 10), error, NULL);
}

/* Responses that are not streams */

static McpJsonDocument *
parse_body (McpErrand *self, GError **error)
{
  return mcp_json_document_parse (self->fetch->body->str, self->fetch->body->len,
                                  MCP_JSON_FLAGS_NONE, 0, error);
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

static void
fail_with_status (McpErrand *self, McpJsonDocument *body)
{
  guint status = self->fetch->status;
  gboolean denied = status == SOUP_STATUS_UNAUTHORIZED || status == SOUP_STATUS_FORBIDDEN;
  const char *reason = mcp_json_get_string (get_error (body), "message");
  g_autofree char *origin = mcp_url_dup_origin (self->fetch->url);
  g_autofree char *text = g_strdup_printf ("{\"status\":%u}", status);
  g_autoptr (McpJsonDocument) data =
      mcp_json_document_parse (text, strlen (text), MCP_JSON_FLAGS_NONE, 0, NULL);
  g_autoptr (GError) error = g_error_new (
      MCP_CLIENT_ERROR, denied ? MCP_CLIENT_ERROR_UNAUTHORIZED : MCP_CLIENT_ERROR_REFUSED,
      "%s answered with HTTP %u (%s)%s%s", origin, status, soup_status_get_phrase (status),
      reason != NULL ? ": " : "", reason != NULL ? reason : "");

  fail (self, error, mcp_json_document_get_root (data));
}

static void
conclude_body (McpErrand *self)
{
  guint status = self->fetch->status;
  g_autoptr (GError) cause = NULL;
  g_autoptr (GError) error = NULL;
  g_autoptr (McpJsonDocument) body = parse_body (self, &cause);

  if (body != NULL && status != SOUP_STATUS_UNAUTHORIZED && status != SOUP_STATUS_FORBIDDEN)
    deliver_document (self, body);
  if (self->transport == NULL)
    return;

  if (self->id == 0)
    mcp_http_transport_remove (self->transport, self);
  else if (!SOUP_STATUS_IS_SUCCESSFUL (status))
    fail_with_status (self, body);
  else if (self->transport->post_url == NULL) /* else the reply comes on the one stream */
    {
      error = g_error_new (MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_INVALID_REPLY,
                           "The server answered with HTTP %u, but with no reply%s%s", status,
                           cause != NULL ? ": " : "", cause != NULL ? cause->message : "");
      fail (self, error, NULL);
    }
}

/* The specification says 404, but the official examples, and so many servers, say 400. */
static gboolean
session_is_unknown (McpErrand *self)
{
  guint status = self->fetch->status;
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
conclude_expired (McpErrand *self)
{
  McpHttpTransport *transport = self->transport;
  McpClientTransport *base = &transport->parent_instance;
  g_autoptr (GError) error = NULL;

  if (g_strcmp0 (self->session, transport->session) == 0)
    mcp_http_transport_expire (transport);
  if (self->transport == NULL)
    return;

  if (self->id != 0 && !self->was_streaming)
    {
      gint64 id = self->id;

      mcp_http_transport_remove (transport, self);
      base->events->returned (base->client, id);
      return;
    }

  error = g_error_new_literal (MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_DISCONNECTED,
                               "The server forgot the session before it replied");
  fail (self, error, NULL);
}

/* HTTP+SSE */

static gboolean
may_be_old_server (McpErrand *self)
{
  guint status = self->fetch->status;
  g_autoptr (McpJsonDocument) body = NULL;
  gint64 code;

  if (!self->is_initialize || self->was_streaming || self->transport->post_url != NULL ||
      (status != SOUP_STATUS_BAD_REQUEST && status != SOUP_STATUS_NOT_FOUND &&
       status != SOUP_STATUS_METHOD_NOT_ALLOWED))
    return FALSE;

  body = parse_body (self, NULL);
  code = get_error_code (body);
  return code != MCP_PROTOCOL_ERROR_UNSUPPORTED_VERSION &&
         code != MCP_PROTOCOL_ERROR_HEADER_MISMATCH && code != MCP_PROTOCOL_ERROR_METHOD_NOT_FOUND;
}

static void
on_no_old_endpoint (gpointer user_data)
{
  g_autoptr (McpErrand) self = g_rc_box_acquire (user_data);

  mcp_errand_conclude (self, NULL);
}

static void
try_old_transport (McpErrand *initialize)
{
  McpErrand *stream = mcp_errand_new (initialize->transport, MCP_ERRAND_OLD_SSE);

  initialize->transport->refused_initialize = initialize;
  mcp_errand_start (stream);
  mcp_errand_start_timer (stream, OLD_ENDPOINT_SECONDS, on_no_old_endpoint);
}

/* The session lives and dies with this stream. */
static void
conclude_old_stream (McpErrand *self, const GError *cause)
{
  McpHttpTransport *transport = self->transport;
  McpClientTransport *base = &transport->parent_instance;
  g_autoptr (GError) error = g_error_new_literal (MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_DISCONNECTED,
                                                  "The server ended its event stream");
  g_autoptr (GArray) ids = g_array_new (FALSE, FALSE, sizeof (gint64));

  if (transport->refused_initialize != NULL)
    {
      g_autoptr (McpErrand) initialize =
          g_rc_box_acquire (g_steal_pointer (&transport->refused_initialize));

      mcp_http_transport_remove (transport, self);
      if (cause != NULL)
        fail (initialize, cause, NULL);
      else
        conclude_body (initialize);
      return;
    }

  for (GList *l = transport->errands.head; l != NULL; l = l->next)
    if (((McpErrand *) l->data)->id != 0)
      g_array_append_val (ids, ((McpErrand *) l->data)->id);

  mcp_http_transport_expire (transport);
  for (guint i = 0; i < ids->len; i++)
    base->events->failed (base->client, g_array_index (ids, gint64, i),
                          cause != NULL ? cause : error, NULL);
}

/* Streams */

static void
note_stream (McpErrand *self)
{
  const McpEventReader *events = &self->fetch->events;
  gboolean lasted =
      self->fetch->is_stream &&
      mcp_span_to_seconds (g_get_monotonic_time () - self->started) >= HEALTHY_SECONDS;
  gboolean advanced =
      events->last_id != NULL && g_strcmp0 (events->last_id, self->last_event_id) != 0;

  self->setbacks =
      lasted || (advanced && self->kind == MCP_ERRAND_REQUEST && events->retry_seconds >= 0)
          ? 0
          : self->setbacks + 1;
  if (events->retry_seconds >= 0)
    self->retry_seconds = events->retry_seconds;
  if (advanced)
    {
      g_free (self->last_event_id);
      self->last_event_id = g_strdup (events->last_id);
    }
}

static void
resume_later (McpErrand *self)
{
  double back_off = MIN (FIRST_RETRY_SECONDS * (1 << MIN (self->setbacks, 16)), MAX_RETRY_SECONDS);

  mcp_errand_start_timer (self, MAX (self->retry_seconds, back_off),
                          (McpTimerFunc) mcp_errand_start);
  mcp_http_transport_open_gate (self->transport, self);
}

/* A conflict means that the server has yet to notice the end of our last stream. A login that
 * has expired is renewed by the next call. */
static gboolean
is_passing_trouble (McpErrand *self, const GError *error)
{
  guint status = self->fetch->status;

  if (error != NULL)
    return error->code != MCP_CLIENT_ERROR_UNAUTHORIZED || self->was_streaming;
  return self->fetch->is_stream || (self->was_streaming && (SOUP_STATUS_IS_SERVER_ERROR (status) ||
                                                            status == SOUP_STATUS_CONFLICT));
}

static void
conclude_listening (McpErrand *self, const GError *error)
{
  note_stream (self);

  if (error == NULL && self->was_streaming && session_is_unknown (self))
    conclude_expired (self);
  else if (is_passing_trouble (self, error))
    resume_later (self);
  else if (self->last_event_id != NULL)
    {
      /* The server no longer has what we missed. */
      g_clear_pointer (&self->last_event_id, g_free);
      resume_later (self);
    }
  else
    mcp_http_transport_remove (self->transport, self);
}

static void
conclude_reply_stream (McpErrand *self, const GError *cause)
{
  g_autoptr (GError) error = NULL;

  note_stream (self);

  if (cause != NULL && cause->code != MCP_CLIENT_ERROR_DISCONNECTED &&
      cause->code != MCP_CLIENT_ERROR_UNREACHABLE)
    fail (self, cause, NULL);
  else if (self->fetch->is_stream && self->last_event_id != NULL &&
           self->setbacks <= MAX_SETBACKS && mcp_revision_has (self->revision, MCP_HAS_HANDSHAKE))
    resume_later (self);
  else
    {
      error = g_error_new (MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_DISCONNECTED,
                           "The server's event stream ended with no reply%s%s",
                           cause != NULL ? ". " : "", cause != NULL ? cause->message : "");
      fail (self, error, NULL);
    }
}

void
mcp_errand_conclude (McpErrand *self, const GError *error)
{
  if (self->kind == MCP_ERRAND_LISTEN)
    conclude_listening (self, error);
  else if (self->kind == MCP_ERRAND_OLD_SSE)
    conclude_old_stream (self, error);
  else if (error == NULL && session_is_unknown (self))
    conclude_expired (self);
  else if (self->id == 0)
    mcp_http_transport_remove (self->transport, self);
  else if (self->was_streaming)
    conclude_reply_stream (self, error);
  else if (error != NULL)
    fail (self, error, NULL);
  else if (may_be_old_server (self))
    try_old_transport (self);
  else
    conclude_body (self);
}
