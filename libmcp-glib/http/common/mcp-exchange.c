/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/common/mcp-exchange-private.h"

#include "http/common/mcp-http-message-private.h"
#include "runtime/mcp-error.h"

#define READ_SIZE 32768
/* Compressed data can grow a thousandfold. */
#define ENCODED_READ_SIZE 4096
#define READS_PER_DISPATCH 2
#define MAX_INFORMATIONAL 16

/* Referenced by its owner and by the operation of libsoup that is pending. */
struct _McpExchange
{
  const McpExchangeCallbacks *callbacks; /* NULL once it is done or freed */
  gpointer user_data;
  GMainContext *context;
  GCancellable *cancellable;
  McpLease *lease;
  SoupMessage *message;

  GError *interruption; /* why we cancelled */
  guint n_informational;

  GInputStream *stream;
  McpContentDecoder *decoder;
  goffset n_received;
  char *buffer;
};

static void
exchange_finalize (gpointer data)
{
  McpExchange *self = data;

  g_clear_object (&self->stream);
  g_clear_object (&self->message);
  g_clear_pointer (&self->decoder, mcp_content_decoder_free);
  g_clear_error (&self->interruption);
  g_object_unref (self->cancellable);
  g_main_context_unref (self->context);
  g_free (self->buffer);
}

static void
exchange_unref (McpExchange *self)
{
  g_rc_box_release_full (self, exchange_finalize);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpExchange, exchange_unref)

static void
release_connection (McpExchange *self, gboolean reusable)
{
  if (self->message != NULL)
    g_signal_handlers_disconnect_by_data (self->message, self);
  if (!reusable)
    g_cancellable_cancel (self->cancellable);
  if (self->lease != NULL)
    mcp_lease_release (g_steal_pointer (&self->lease), reusable);
}

static void
finish (McpExchange *self, const GError *error, gboolean reusable)
{
  release_connection (self, reusable);

  /* The connection may have gone to another request, whose failure could end this one too. */
  if (self->callbacks != NULL)
    g_steal_pointer (&self->callbacks)->done (error, self->user_data);
}

static void
report (McpExchange *exchange, McpPhase phase)
{
  g_autoptr (McpExchange) self = g_rc_box_acquire (exchange);

  if (self->callbacks != NULL)
    self->callbacks->progress (phase, self->user_data);
}

/* The body */

/* libsoup 3.2 reports a clean end if the connection closes between two chunks. The stream that
 * decodes them knows better: only after the last chunk does it answer another read without going
 * to the socket, which is where a cancellation is noticed. */
static gboolean
saw_last_chunk (McpExchange *self)
{
  g_autoptr (GCancellable) cancelled = g_cancellable_new ();
  GInputStream *chunks;

  if (!G_IS_FILTER_INPUT_STREAM (self->stream))
    return TRUE;

  chunks = g_filter_input_stream_get_base_stream (G_FILTER_INPUT_STREAM (self->stream));
  g_cancellable_cancel (cancelled);
  return g_input_stream_read (chunks, self->buffer, READ_SIZE, cancelled, NULL) == 0;
}

static gboolean
body_is_whole (McpExchange *self)
{
  SoupMessageHeaders *headers = soup_message_get_response_headers (self->message);
  guint status = soup_message_get_status (self->message);

  if (soup_message_get_method (self->message) == SOUP_METHOD_HEAD ||
      status == SOUP_STATUS_NO_CONTENT || status == SOUP_STATUS_NOT_MODIFIED)
    return TRUE;
  if (self->decoder != NULL && !mcp_content_decoder_is_complete (self->decoder))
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
end_body (McpExchange *self)
{
  g_autoptr (GError) error = NULL;

  if (!body_is_whole (self))
    g_set_error_literal (&error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT,
                         "Connection terminated unexpectedly");

  finish (self, error,
          error == NULL && g_input_stream_close (self->stream, NULL, NULL) &&
              soup_message_is_keepalive (self->message));
}

static gboolean
pass_chunk (const char *data, gsize size, gpointer user_data, GError **error)
{
  McpExchange *self = user_data;

  return self->callbacks != NULL && self->callbacks->chunk (data, size, self->user_data, error);
}

/* Takes what a read gave. Returns whether to read on. */
static gboolean
take_read (McpExchange *self, gssize size, const GError *read_error)
{
  g_autoptr (GError) error = NULL;

  if (size < 0)
    finish (self, read_error, FALSE);
  else if (size == 0)
    end_body (self);
  else if (self->decoder != NULL ? mcp_content_decoder_feed (self->decoder, self->buffer, size,
                                                             pass_chunk, self, &error)
                                 : pass_chunk (self->buffer, size, self, &error))
    {
      self->n_received += size;
      report (self, MCP_PHASE_READ);
    }
  else
    finish (self, error, FALSE);

  return self->callbacks != NULL;
}

static void read_body (McpExchange *self);

static void
on_read (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (McpExchange) self = user_data;
  g_autoptr (GError) error = NULL;
  gssize size = g_input_stream_read_finish (self->stream, result, &error);

  if (self->callbacks != NULL && take_read (self, size, error))
    read_body (self);
}

/* A small body has usually come with its head, and is taken without a turn of the loop. */
static void
read_body (McpExchange *self)
{
  gsize size = self->decoder != NULL ? ENCODED_READ_SIZE : READ_SIZE;

  for (guint i = 0; i < READS_PER_DISPATCH; i++)
    {
      g_autoptr (GError) error = NULL;
      gssize count = g_pollable_input_stream_read_nonblocking (
          G_POLLABLE_INPUT_STREAM (self->stream), self->buffer, size, NULL, &error);

      if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK))
        break;
      if (!take_read (self, count, error))
        return;
    }

  g_main_context_push_thread_default (self->context);
  g_input_stream_read_async (self->stream, self->buffer, size, G_PRIORITY_DEFAULT,
                             self->cancellable, on_read, g_rc_box_acquire (self));
  g_main_context_pop_thread_default (self->context);
}

/* The request and the head of the response */

static void
on_writing (McpExchange *self)
{
  report (self, MCP_PHASE_WRITE);
}

static void
on_written (McpExchange *self)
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

static gboolean
is_misdirected (McpExchange *self)
{
  return soup_message_get_status (self->message) == SOUP_STATUS_MISDIRECTED_REQUEST;
}

/* libsoup would gather the body of a 421, and then send the request again whatever its method. */
static void
on_got_headers (McpExchange *self)
{
  if (is_misdirected (self))
    g_cancellable_cancel (self->cancellable);
}

static void
on_sent (GObject *session, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (McpExchange) self = user_data;
  g_autoptr (GError) error = NULL;

  self->stream = soup_session_send_finish (SOUP_SESSION (session), result, &error);
  if (self->callbacks == NULL)
    return;

  if (self->stream == NULL && !is_misdirected (self))
    {
      finish (self, self->interruption != NULL ? self->interruption : error, FALSE);
      return;
    }

  self->callbacks->head (self->message, self->user_data);
  report (self, MCP_PHASE_READ);

  /* Nobody needs the body of a redirect. */
  if (self->callbacks == NULL || is_misdirected (self) ||
      mcp_http_message_get_redirect (self->message) != NULL)
    {
      finish (self, NULL, FALSE);
      return;
    }

  self->decoder = mcp_content_decoder_new (soup_message_headers_get_list (
      soup_message_get_response_headers (self->message), "Content-Encoding"));
  self->buffer = g_malloc (READ_SIZE);
  read_body (self);
}

static void
send_message (McpExchange *self, SoupSession *session)
{
  SoupMessage *message = self->callbacks->build (self->user_data);

  self->message = message;

  /* IDEMPOTENT only lets a POST use an open connection; it does not get it sent again. */
  soup_message_add_flags (message, SOUP_MESSAGE_NO_REDIRECT | SOUP_MESSAGE_IDEMPOTENT);

  /* With these, libsoup would gather the body of a 401, and inflate any body, without bound. */
  soup_message_disable_feature (message, SOUP_TYPE_AUTH_MANAGER);
  soup_message_disable_feature (message, SOUP_TYPE_CONTENT_DECODER);

  g_signal_connect_swapped (message, "starting", G_CALLBACK (on_writing), self);
  g_signal_connect_swapped (message, "wrote-body-data", G_CALLBACK (on_writing), self);
  g_signal_connect_swapped (message, "wrote-body", G_CALLBACK (on_written), self);
  g_signal_connect_swapped (message, "got-informational", G_CALLBACK (on_got_informational), self);
  g_signal_connect_swapped (message, "got-headers", G_CALLBACK (on_got_headers), self);
  g_signal_connect_swapped (message, "restarted", G_CALLBACK (on_restarted), self);

  g_main_context_push_thread_default (self->context);
  soup_session_send_async (session, message, G_PRIORITY_DEFAULT, self->cancellable, on_sent,
                           g_rc_box_acquire (self));
  g_main_context_pop_thread_default (self->context);
}

static void
on_admitted (gpointer user_data)
{
  report (user_data, MCP_PHASE_CONNECT);
}

static void
on_connected (SoupSession *session, const GError *error, gpointer user_data)
{
  g_autoptr (McpExchange) self = g_rc_box_acquire (user_data);

  if (session != NULL)
    send_message (self, session);
  else
    finish (self, error, FALSE);
}

McpExchange *
mcp_exchange_new (McpConnectionPool *pool,
                  GUri *url,
                  McpHostPolicy *policy,
                  const McpExchangeCallbacks *callbacks,
                  gpointer user_data)
{
  static const McpLeaseCallbacks lease_callbacks = { on_admitted, on_connected };
  McpExchange *self = g_rc_box_new0 (McpExchange);

  self->callbacks = callbacks;
  self->user_data = user_data;
  self->context = g_main_context_ref (mcp_connection_pool_get_context (pool));
  self->cancellable = g_cancellable_new ();
  self->lease = mcp_lease_new (pool, url, policy, &lease_callbacks, self);
  return self;
}

void
mcp_exchange_start (McpExchange *self)
{
  mcp_lease_request (self->lease);
}

void
mcp_exchange_free (McpExchange *self)
{
  self->callbacks = NULL;
  if (self->lease != NULL)
    release_connection (self, FALSE);
  exchange_unref (self);
}
