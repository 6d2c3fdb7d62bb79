/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/upstream/mcp-body-reader-private.h"
#include "http/upstream/mcp-exchange-private.h"
#include "runtime/mcp-error.h"

#define READ_SIZE 32768
#define MAX_INFORMATIONAL 16

/* One operation of libsoup is always pending, and its callback frees the exchange at the end. */
struct _McpExchange
{
  SoupMessage *message;
  GCancellable *cancellable;
  McpHostPolicy *policy;
  gsize max_bytes;
  const McpExchangeCallbacks *callbacks; /* NULL once abandoned */
  gpointer user_data;

  GError *interruption; /* why we cancelled */
  GError *refusal;      /* of the first address that the policy refused */
  gboolean address_allowed;
  guint n_informational;

  GInputStream *stream;
  McpBodyReader *reader;
  goffset n_received;
  guint8 *buffer;
};

static void read_next (McpExchange *self);

static void
finish (McpExchange *self, const GError *error)
{
  g_autoptr (GBytes) body = NULL;

  g_signal_handlers_disconnect_by_data (self->message, self);

  /* Even after a cancellation, the socket stays open until the stream is closed. */
  if (self->stream != NULL)
    g_input_stream_close (self->stream, NULL, NULL);
  g_clear_object (&self->stream);

  if (self->reader != NULL)
    body = mcp_body_reader_steal_bytes (self->reader);
  if (self->callbacks != NULL)
    self->callbacks->done (body, error, self->user_data);

  g_clear_pointer (&self->reader, mcp_body_reader_free);
  g_clear_pointer (&self->policy, mcp_host_policy_unref);
  g_clear_error (&self->interruption);
  g_clear_error (&self->refusal);
  g_object_unref (self->cancellable);
  g_object_unref (self->message);
  g_free (self->buffer);
  g_free (self);
}

static void
report (McpExchange *self, McpPhase phase)
{
  if (!g_cancellable_is_cancelled (self->cancellable))
    self->callbacks->progress (phase, self->user_data);
}

static void
on_writing (McpExchange *self)
{
  report (self, MCP_PHASE_WRITE);
}

static void
on_reading (McpExchange *self)
{
  report (self, MCP_PHASE_READ);
}

static void
interrupt (McpExchange *self, GQuark domain, int code, const char *message)
{
  if (self->interruption == NULL)
    self->interruption = g_error_new_literal (domain, code, message);
  g_cancellable_cancel (self->cancellable);
}

/* libsoup is about to repeat a GET, PUT or DELETE whose reused connection dropped. Whether that is
 * safe, and how often, is for the caller to say. */
static void
on_restarted (McpExchange *self)
{
  interrupt (self, G_IO_ERROR, G_IO_ERROR_CONNECTION_CLOSED, "Connection closed without a reply");
}

/* libsoup reads these for as long as they come, without returning to the main loop. */
static void
on_got_informational (McpExchange *self)
{
  if (++self->n_informational > MAX_INFORMATIONAL)
    interrupt (self, MCP_ERROR, MCP_ERROR_UPSTREAM_ERROR,
               "The server keeps sending interim responses.");
}

static void
on_got_headers (McpExchange *self)
{
  SoupMessageHeaders *headers = soup_message_get_response_headers (self->message);

  g_clear_pointer (&self->reader, mcp_body_reader_free);
  self->reader = mcp_body_reader_new (soup_message_headers_get_list (headers, "Content-Encoding"),
                                      self->max_bytes);

  /* libsoup would gather this body too, and then send the request again whatever its method. */
  if (soup_message_get_status (self->message) == SOUP_STATUS_MISDIRECTED_REQUEST)
    interrupt (self, MCP_ERROR, MCP_ERROR_UPSTREAM_ERROR, "The request reached the wrong server.");
}

static void
check_address (McpExchange *self, GSocketConnection *connection)
{
  g_autoptr (GSocketAddress) address = g_socket_connection_get_remote_address (connection, NULL);
  GInetSocketAddress *inet = G_INET_SOCKET_ADDRESS (address);

  if (mcp_host_policy_check_address (self->policy, g_inet_socket_address_get_address (inet),
                                     g_inet_socket_address_get_port (inet),
                                     self->refusal == NULL ? &self->refusal : NULL))
    {
      self->address_allowed = TRUE;
      return;
    }

  /* Cancelling would not stop the connect() that comes next. This does, and lets GIO go on to the
   * host's other addresses. */
  g_socket_close (g_socket_connection_get_socket (connection), NULL);
}

static void
on_network_event (McpExchange *self, GSocketClientEvent event, GIOStream *connection)
{
  if (event == G_SOCKET_CLIENT_CONNECTING && self->policy != NULL)
    check_address (self, G_SOCKET_CONNECTION (connection));
}

/* libsoup 3.2 reports a clean end if the connection closes between two chunks. The stream that
 * decodes them knows better: only after the last chunk does it answer another read without going
 * to the socket, which is where a cancellation is noticed. */
static gboolean
saw_last_chunk (McpExchange *self)
{
  g_autoptr (GCancellable) cancelled = g_cancellable_new ();
  GInputStream *decoder;

  if (!G_IS_FILTER_INPUT_STREAM (self->stream))
    return TRUE;

  decoder = g_filter_input_stream_get_base_stream (G_FILTER_INPUT_STREAM (self->stream));
  g_cancellable_cancel (cancelled);
  return g_input_stream_read (decoder, self->buffer, READ_SIZE, cancelled, NULL) == 0;
}

static gboolean
body_is_whole (McpExchange *self)
{
  SoupMessageHeaders *headers = soup_message_get_response_headers (self->message);
  guint status = soup_message_get_status (self->message);

  if (soup_message_get_method (self->message) == SOUP_METHOD_HEAD ||
      status == SOUP_STATUS_NO_CONTENT || status == SOUP_STATUS_NOT_MODIFIED)
    return TRUE;
  if (!mcp_body_reader_is_complete (self->reader))
    return FALSE;

  switch (soup_message_headers_get_encoding (headers))
    {
    case SOUP_ENCODING_CHUNKED:
      return saw_last_chunk (self);
    case SOUP_ENCODING_CONTENT_LENGTH:
      /* libsoup forgives a short body if the connection is not kept alive. */
      return self->n_received == soup_message_headers_get_content_length (headers);
    default:
      return TRUE;
    }
}

static void
on_read (GObject *source, GAsyncResult *result, gpointer user_data)
{
  McpExchange *self = user_data;
  g_autoptr (GError) error = NULL;
  gssize size = g_input_stream_read_finish (self->stream, result, &error);

  if (size > 0 && mcp_body_reader_feed (self->reader, self->buffer, size, &error))
    {
      self->n_received += size;
      read_next (self);
      return;
    }

  if (size == 0 && !body_is_whole (self))
    g_set_error_literal (&error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT,
                         "Connection terminated unexpectedly");
  finish (self, error);
}

static void
read_next (McpExchange *self)
{
  report (self, MCP_PHASE_READ);
  g_input_stream_read_async (self->stream, self->buffer, READ_SIZE, G_PRIORITY_DEFAULT,
                             self->cancellable, on_read, self);
}

static void
on_sent (GObject *source, GAsyncResult *result, gpointer user_data)
{
  McpExchange *self = user_data;
  g_autoptr (GError) error = NULL;

  self->stream = soup_session_send_finish (SOUP_SESSION (source), result, &error);
  if (self->stream == NULL)
    {
      if (self->interruption != NULL)
        finish (self, self->interruption);
      else
        finish (self, self->refusal != NULL && !self->address_allowed ? self->refusal : error);
      return;
    }

  /* Nobody needs the body of a redirect. */
  if (mcp_exchange_get_redirect (self->message) != NULL)
    {
      finish (self, NULL);
      return;
    }

  self->buffer = g_malloc (READ_SIZE);
  read_next (self);
}

McpExchange *
mcp_exchange_start (SoupSession *session,
                    SoupMessage *message,
                    McpHostPolicy *policy,
                    gsize max_bytes,
                    const McpExchangeCallbacks *callbacks,
                    gpointer user_data)
{
  McpExchange *self = g_new0 (McpExchange, 1);

  self->message = g_object_ref (message);
  self->cancellable = g_cancellable_new ();
  self->policy = policy != NULL ? mcp_host_policy_ref (policy) : NULL;
  self->max_bytes = max_bytes;
  self->callbacks = callbacks;
  self->user_data = user_data;

  /* IDEMPOTENT only lets a POST use an open connection; it does not get it sent again. */
  soup_message_add_flags (message, SOUP_MESSAGE_NO_REDIRECT | SOUP_MESSAGE_IDEMPOTENT);

  /* With these, libsoup would gather the body of a 401, and inflate any body, without bound. */
  soup_message_disable_feature (message, SOUP_TYPE_AUTH_MANAGER);
  soup_message_disable_feature (message, SOUP_TYPE_CONTENT_DECODER);

  g_signal_connect_swapped (message, "network-event", G_CALLBACK (on_network_event), self);
  g_signal_connect_swapped (message, "starting", G_CALLBACK (on_writing), self);
  g_signal_connect_swapped (message, "wrote-body-data", G_CALLBACK (on_writing), self);
  g_signal_connect_swapped (message, "wrote-body", G_CALLBACK (on_reading), self);
  g_signal_connect_swapped (message, "got-informational", G_CALLBACK (on_got_informational), self);
  g_signal_connect_swapped (message, "got-headers", G_CALLBACK (on_got_headers), self);
  g_signal_connect_swapped (message, "restarted", G_CALLBACK (on_restarted), self);

  soup_session_send_async (session, message, G_PRIORITY_DEFAULT, self->cancellable, on_sent, self);
  return self;
}

void
mcp_exchange_abandon (McpExchange *self)
{
  g_autoptr (GCancellable) cancellable = g_object_ref (self->cancellable);

  self->callbacks = NULL;
  g_cancellable_cancel (cancellable);
}

const char *
mcp_exchange_get_redirect (SoupMessage *message)
{
  switch (soup_message_get_status (message))
    {
    case SOUP_STATUS_MOVED_PERMANENTLY:
    case SOUP_STATUS_FOUND:
    case SOUP_STATUS_SEE_OTHER:
    case SOUP_STATUS_TEMPORARY_REDIRECT:
    case SOUP_STATUS_PERMANENT_REDIRECT:
      return soup_message_headers_get_one (soup_message_get_response_headers (message), "Location");
    default:
      return NULL;
    }
}
