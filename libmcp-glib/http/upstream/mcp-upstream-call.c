/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <string.h>

#include "http/common/mcp-http-message-private.h"
#include "http/common/mcp-url-private.h"
#include "http/upstream/mcp-upstream-call-private.h"
#include "runtime/mcp-error.h"

#define DEFAULT_TIMEOUT 45.0
#define DEADLINE_MARGIN 0.1
#define MAX_TRACE_LENGTH 512
#define IDEMPOTENCY_KEY "Idempotency-Key"

/**
 * McpUpstreamCall:
 *
 * One request for [class@Upstream] to send and, afterwards, its outcome.
 *
 * A call is sent once. Errors never show the path, query or headers of the request, so those may
 * hold secrets. Once it has ended, any thread may read its outcome.
 */

struct _McpUpstreamCall
{
  GObject parent_instance;

  char *method;
  GUri *url;
  SoupMessageHeaders *headers;
  GBytes *body;
  double timeout;
  gboolean idempotent;
  gboolean stays_on_origin;
  McpRequest *request; /* nullable */
  const char *phase;   /* static; the last that the request was told */
  gboolean used;

  SoupMessageHeaders *sent_headers;
  guint status;
  GUri *response_url;
  SoupMessageHeaders *response_headers;
  GBytes *response_body;
  JsonNode *failure_details;
};

G_DEFINE_FINAL_TYPE (McpUpstreamCall, mcp_upstream_call, G_TYPE_OBJECT)

static void
mcp_upstream_call_finalize (GObject *object)
{
  McpUpstreamCall *self = MCP_UPSTREAM_CALL (object);

  mcp_upstream_call_set_response (self, NULL, NULL);
  g_clear_object (&self->request);
  g_clear_pointer (&self->method, g_free);
  g_clear_pointer (&self->url, g_uri_unref);
  g_clear_pointer (&self->headers, soup_message_headers_unref);
  g_clear_pointer (&self->sent_headers, soup_message_headers_unref);
  g_clear_pointer (&self->body, g_bytes_unref);
  g_clear_pointer (&self->failure_details, json_node_unref);

  G_OBJECT_CLASS (mcp_upstream_call_parent_class)->finalize (object);
}

static void
mcp_upstream_call_class_init (McpUpstreamCallClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = mcp_upstream_call_finalize;
}

static void
mcp_upstream_call_init (McpUpstreamCall *self)
{
  self->timeout = -1;
  self->headers = soup_message_headers_new (SOUP_MESSAGE_HEADERS_REQUEST);
}

/**
 * mcp_upstream_call_new:
 * @method: the HTTP method, such as `GET`
 * @url: an `http` or `https` URL without a user name
 * @error: return location for `MCP_ERROR_INVALID_ARGUMENTS`
 *
 * Creates a call. Characters that cannot stand in a URL are percent-encoded.
 *
 * Returns: (transfer full): the call, or `NULL` if the method or the URL is not valid
 */
McpUpstreamCall *
mcp_upstream_call_new (const char *method, const char *url, GError **error)
{
  static const char *const idempotent_methods[] = {
    "GET", "HEAD", "OPTIONS", "PUT", "DELETE", NULL
  };
  g_autoptr (McpUpstreamCall) self = NULL;

  g_return_val_if_fail (method != NULL, NULL);
  g_return_val_if_fail (url != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  if (!mcp_http_is_token (method) || g_ascii_strcasecmp (method, "CONNECT") == 0)
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                   "\"%s\" is not an HTTP method that can be sent.", method);
      return NULL;
    }

  self = g_object_new (MCP_TYPE_UPSTREAM_CALL, NULL);
  self->method = g_ascii_strup (method, -1);
  self->idempotent = mcp_http_name_is_one_of (method, idempotent_methods);
  self->url = mcp_url_parse (NULL, url, error);

  return self->url != NULL ? g_steal_pointer (&self) : NULL;
}

/**
 * mcp_upstream_call_set_header:
 * @self: a call
 * @name: the name of the header
 * @value: its value
 * @error: return location for `MCP_ERROR_INVALID_ARGUMENTS`
 *
 * Sets a request header, in place of any of the same name.
 *
 * No header but `Accept` and `Content-Type` follows a redirect to another origin.
 *
 * Returns: `FALSE` if the name is malformed or belongs to HTTP's own framing, or if the value has
 *   a control character such as a line break
 */
gboolean
mcp_upstream_call_set_header (McpUpstreamCall *self,
                              const char *name,
                              const char *value,
                              GError **error)
{
  g_return_val_if_fail (MCP_IS_UPSTREAM_CALL (self), FALSE);
  g_return_val_if_fail (name != NULL, FALSE);
  g_return_val_if_fail (value != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  return mcp_headers_set_checked (self->headers, name, value, error);
}

/**
 * mcp_upstream_call_set_body:
 * @self: a call
 * @body: (nullable): the request body
 *
 * Sets the request body. Give its type as the `Content-Type` header.
 */
void
mcp_upstream_call_set_body (McpUpstreamCall *self, GBytes *body)
{
  g_autoptr (GBytes) previous = NULL;

  g_return_if_fail (MCP_IS_UPSTREAM_CALL (self));

  previous = self->body;
  self->body = body != NULL ? g_bytes_ref (body) : NULL;
}

/**
 * mcp_upstream_call_set_timeout:
 * @self: a call
 * @seconds: the time allowed
 *
 * Sets the deadline of the whole call, with all of its retries and redirects. It counts from
 * [method@Upstream.send_async]. The default is the time that its request has left, or else 45 s.
 */
void
mcp_upstream_call_set_timeout (McpUpstreamCall *self, double seconds)
{
  g_return_if_fail (MCP_IS_UPSTREAM_CALL (self));
  g_return_if_fail (seconds >= 0);

  self->timeout = seconds;
}

/**
 * mcp_upstream_call_set_idempotent:
 * @self: a call
 * @idempotent: whether it is harmless if the server gets the request twice
 *
 * Says whether the request may be sent again after it may have reached the server. By default it
 * may for `GET`, `HEAD`, `OPTIONS`, `PUT` and `DELETE`.
 */
void
mcp_upstream_call_set_idempotent (McpUpstreamCall *self, gboolean idempotent)
{
  g_return_if_fail (MCP_IS_UPSTREAM_CALL (self));

  self->idempotent = !!idempotent;
}

/**
 * mcp_upstream_call_set_request:
 * @self: a call
 * @request: (nullable): the tool call that this is made for
 *
 * Makes the call a part of @request.
 *
 * The call then ends just before the deadline of @request, so that its error can name the phase
 * that stalled. The idempotency key of @request is sent as `Idempotency-Key`, and the `traceparent`
 * and `tracestate` of its `_meta` under those names, unless the call has such headers.
 * If the call fails, its details become those of @request, ready for
 * [method@McpGLib.Request.return_error].
 */
void
mcp_upstream_call_set_request (McpUpstreamCall *self, McpRequest *request)
{
  g_return_if_fail (MCP_IS_UPSTREAM_CALL (self));
  g_return_if_fail (request == NULL || MCP_IS_REQUEST (request));

  g_set_object (&self->request, request);
}

/**
 * mcp_upstream_call_get_status:
 * @self: a call
 *
 * Gets the HTTP status of the response.
 *
 * Returns: the status, or 0 if the call did not end with a response
 */
guint
mcp_upstream_call_get_status (McpUpstreamCall *self)
{
  g_return_val_if_fail (MCP_IS_UPSTREAM_CALL (self), 0);

  return self->status;
}

/**
 * mcp_upstream_call_get_url:
 * @self: a call
 *
 * Gets the URL that the response came from, after any redirects. A relative `Link` or `Location`
 * refers to it.
 *
 * Returns: (transfer none): the URL, which is the call's own if the status is 0
 *
 * Since: 1.2
 */
GUri *
mcp_upstream_call_get_url (McpUpstreamCall *self)
{
  g_return_val_if_fail (MCP_IS_UPSTREAM_CALL (self), NULL);

  return self->response_url != NULL ? self->response_url : self->url;
}

/**
 * mcp_upstream_call_get_request_headers:
 * @self: a call
 *
 * Gets the headers that were last sent to the call's own origin. They include the token that the
 * upstream added, if any, so that a tool can keep it out of its result.
 *
 * Returns: (transfer none) (nullable): the headers, or `NULL` if nothing was sent
 *
 * Since: 1.2
 */
SoupMessageHeaders *
mcp_upstream_call_get_request_headers (McpUpstreamCall *self)
{
  g_return_val_if_fail (MCP_IS_UPSTREAM_CALL (self), NULL);

  return self->sent_headers;
}

/**
 * mcp_upstream_call_get_response_headers:
 * @self: a call
 *
 * Gets the headers of the response.
 *
 * Returns: (transfer none) (nullable): the headers, or `NULL` if the status is 0
 */
SoupMessageHeaders *
mcp_upstream_call_get_response_headers (McpUpstreamCall *self)
{
  g_return_val_if_fail (MCP_IS_UPSTREAM_CALL (self), NULL);

  return self->response_headers;
}

/**
 * mcp_upstream_call_get_response_body:
 * @self: a call
 *
 * Gets the decompressed body of the response. It is whole if the call succeeded; with a status of
 * 400 or more it may be only the beginning.
 *
 * Returns: (transfer none) (nullable): the body, or `NULL` if the status is 0
 */
GBytes *
mcp_upstream_call_get_response_body (McpUpstreamCall *self)
{
  g_return_val_if_fail (MCP_IS_UPSTREAM_CALL (self), NULL);

  return self->response_body;
}

/**
 * mcp_upstream_call_get_failure_details:
 * @self: a call
 *
 * Gets what is known about the failure of the call, as the members of a tool's failure.
 *
 * | Member | Meaning |
 * | --- | --- |
 * | `retryable` | Whether another call could help, and is safe |
 * | `attempts` | How often the call was tried |
 * | `phase` | `pool`, `connect`, `write` or `read`, if a timeout or the network ended it |
 * | `timeout_seconds` | The limit that passed, if one did |
 * | `status` | The HTTP status, if that is the failure |
 * | `retry_after_seconds` | The wait that the server or the circuit breaker asks for, if any |
 *
 * Returns: (transfer none) (nullable): an object, or `NULL` unless the call failed in `MCP_ERROR`
 */
JsonNode *
mcp_upstream_call_get_failure_details (McpUpstreamCall *self)
{
  g_return_val_if_fail (MCP_IS_UPSTREAM_CALL (self), NULL);

  return self->failure_details;
}

static void
forward_idempotency_key (McpUpstreamCall *self)
{
  const char *key = mcp_request_get_idempotency_key (self->request);
  g_autofree char *escaped = NULL;

  if (key == NULL || soup_message_headers_get_one (self->headers, IDEMPOTENCY_KEY) != NULL)
    return;

  escaped = g_uri_escape_string (
      key, G_URI_RESERVED_CHARS_GENERIC_DELIMITERS G_URI_RESERVED_CHARS_SUBCOMPONENT_DELIMITERS,
      FALSE);
  soup_message_headers_replace (self->headers, IDEMPOTENCY_KEY, escaped);
}

/* A value that no header can hold is left out, since tracing must not fail a call. */
static void
forward_trace (McpUpstreamCall *self)
{
  static const char *const names[] = { "traceparent", "tracestate" };
  g_autoptr (JsonNode) meta = mcp_request_dup_meta (self->request);

  if (meta == NULL || !JSON_NODE_HOLDS_OBJECT (meta) ||
      soup_message_headers_get_one (self->headers, names[0]) != NULL)
    return;

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    {
      JsonNode *value = json_object_get_member (json_node_get_object (meta), names[i]);

      if (value == NULL || json_node_get_value_type (value) != G_TYPE_STRING ||
          strlen (json_node_get_string (value)) > MAX_TRACE_LENGTH ||
          !mcp_headers_set_checked (self->headers, names[i], json_node_get_string (value), NULL))
        return;
    }
}

void
mcp_upstream_call_stay_on_origin (McpUpstreamCall *self)
{
  self->stays_on_origin = TRUE;
}

gboolean
mcp_upstream_call_get_stays_on_origin (McpUpstreamCall *self)
{
  return self->stays_on_origin;
}

gboolean
mcp_upstream_call_get_idempotent (McpUpstreamCall *self)
{
  return self->idempotent;
}

GUri *
mcp_upstream_call_get_first_url (McpUpstreamCall *self)
{
  return self->url;
}

gboolean
mcp_upstream_call_can_begin (McpUpstreamCall *self)
{
  return self->url != NULL && !self->used;
}

double
mcp_upstream_call_begin (McpUpstreamCall *self)
{
  double limit;

  self->used = TRUE;
  if (self->request == NULL)
    return self->timeout >= 0 ? self->timeout : DEFAULT_TIMEOUT;

  forward_idempotency_key (self);
  forward_trace (self);

  limit = mcp_request_get_time_left (self->request);
  limit -= MIN (DEADLINE_MARGIN, limit / 10);
  return self->timeout >= 0 ? MIN (self->timeout, limit) : limit;
}

void
mcp_upstream_call_set_phase (McpUpstreamCall *self, const char *phase)
{
  g_autoptr (JsonNode) name = NULL;

  if (self->request == NULL || phase == self->phase)
    return;

  self->phase = phase;
  if (phase != NULL)
    name = json_node_init_string (json_node_alloc (), phase);
  mcp_request_set_failure_detail (self->request, "phase", name);
}

static void
pass_on_detail (JsonObject *details, const char *key, JsonNode *value, gpointer request)
{
  mcp_request_set_failure_detail (request, key, value);
}

void
mcp_upstream_call_set_failure_details (McpUpstreamCall *self, JsonNode *details)
{
  self->failure_details = details;
  mcp_upstream_call_set_phase (self, NULL);
  if (self->request != NULL)
    json_object_foreach_member (json_node_get_object (details), pass_on_detail, self->request);
}

SoupMessage *
mcp_upstream_call_build_message (McpUpstreamCall *self,
                                 GUri *url,
                                 gboolean as_get,
                                 gboolean trusted)
{
  static const char *const harmless[] = { "Accept", "Content-Type", NULL };
  SoupMessage *message = as_get ? mcp_http_message_new (SOUP_METHOD_GET, url, NULL)
                                : mcp_http_message_new (self->method, url, self->body);
  SoupMessageHeaders *headers = soup_message_get_request_headers (message);
  SoupMessageHeadersIter iter;
  const char *name;
  const char *value;

  soup_message_headers_replace (headers, "Accept-Encoding", "gzip");

  /* libsoup's own redirects drop Authorization alone, and pass on keys in any other header. */
  soup_message_headers_iter_init (&iter, self->headers);
  while (soup_message_headers_iter_next (&iter, &name, &value))
    if (trusted || mcp_http_name_is_one_of (name, harmless))
      soup_message_headers_replace (headers, name, value);

  if (as_get)
    soup_message_headers_remove (headers, "Content-Type");

  if (trusted)
    {
      g_clear_pointer (&self->sent_headers, soup_message_headers_unref);
      self->sent_headers = soup_message_headers_ref (headers);
    }

  return message;
}

void
mcp_upstream_call_set_response (McpUpstreamCall *self, SoupMessage *message, GBytes *body)
{
  self->status = 0;
  g_clear_pointer (&self->response_url, g_uri_unref);
  g_clear_pointer (&self->response_headers, soup_message_headers_unref);
  g_clear_pointer (&self->response_body, g_bytes_unref);

  if (message == NULL)
    return;

  self->status = soup_message_get_status (message);
  self->response_url = g_uri_ref (soup_message_get_uri (message));
  self->response_headers = soup_message_headers_ref (soup_message_get_response_headers (message));
  self->response_body = g_bytes_ref (body);
}
