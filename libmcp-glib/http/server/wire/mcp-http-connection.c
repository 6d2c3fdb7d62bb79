/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/server/wire/mcp-http-connection-private.h"

#include "http/server/wire/mcp-tls-private.h"
#include "protocol/mcp-message-private.h"
#include "runtime/mcp-error.h"
#include "runtime/mcp-output-budget-private.h"
#include "json/mcp-json-private.h"

#include <sys/epoll.h>

/* More than a TLS record, so that no decrypted input stays where epoll cannot see it. */
#define READ_SIZE (64 * 1024)
#define WRITE_BUDGET (1024 * 1024)
#define KEPT_CAPACITY (16 * 1024)
/* A body earns a second beyond the timeout for each so many bytes. */
#define MIN_BODY_RATE (16 * 1024)
/* Between them, the large bodies of pending requests may hold this many of the largest. */
#define MAX_LARGE_BODIES 16
#define LINGER_SECONDS 5.0
/* While draining, a request that is already on its way is still served. */
#define DRAIN_IDLE_SECONDS 0.5
/* How long a new connection is given to send its first request before it can be evicted. */
#define FIRST_REQUEST_GRACE G_USEC_PER_SEC

#define CONTINUE_RESPONSE "HTTP/1.1 100 Continue\r\n\r\n"

typedef enum
{
  MCP_HTTP_PHASE_BEFORE_TLS,
  MCP_HTTP_PHASE_TLS_HANDSHAKE,
  MCP_HTTP_PHASE_IDLE,
  MCP_HTTP_PHASE_READING,
  MCP_HTTP_PHASE_HELD, /* after the head, until mcp_http_connection_proceed() or a response */
  MCP_HTTP_PHASE_SERVING,
  MCP_HTTP_PHASE_FLUSHING,  /* the response is complete */
  MCP_HTTP_PHASE_LINGERING, /* discarding input, so that a reset does not destroy the response */
  MCP_HTTP_PHASE_CLOSED,
} McpHttpPhase;

struct _McpHttpConnection
{
  McpHttpConnectionSet *set;
  const McpHttpConnectionOptions *options;
  McpHttpWatch *watch; /* NULL once it is closed */
  GSocketConnection *stream;
  GSocket *socket;
  McpTls *tls; /* or NULL */

  McpHttpPhase phase;
  gint64 phase_start;
  McpTimer timer;
  gboolean timed_out;
  gboolean input_ended;
  gboolean outlives_input; /* the end of input does not end the present request */
  gboolean was_used;

  McpBuffer input;
  McpHttpReader request;
  gboolean continue_owed;
  McpHttpGrant *grant; /* of this request; NULL if nobody was authenticated */

  McpBuffer output;
  McpOutputAccount *account; /* from the first large message on */
  GString *headers;          /* of the coming response */
  gboolean keep_alive;
  const McpHttpObserver *observer;
  gpointer observer_data;
};

static void
connection_finalize (gpointer data)
{
  McpHttpConnection *self = data;

  g_clear_pointer (&self->tls, mcp_tls_free);
  g_object_unref (self->stream);
  mcp_buffer_clear (&self->input);
  mcp_buffer_clear (&self->output);
  mcp_http_reader_clear (&self->request);
  g_string_free (self->headers, TRUE);
  g_clear_pointer (&self->grant, mcp_http_grant_unref);
}

static void
on_deadline (gpointer user_data)
{
  McpHttpConnection *self = user_data;

  self->timed_out = TRUE;
  mcp_http_watch_schedule (self->watch);
}

/* A reader that is evicted has had its time. */
static McpOutputAccount *
open_account (McpHttpConnection *self)
{
  return mcp_output_account_new (mcp_http_connection_set_get_context (self->set), on_deadline,
                                 self);
}

/* Negative for none. */
static double
get_time_allowed (McpHttpConnection *self, gint64 *since)
{
  const McpHttpConnectionOptions *options = self->options;

  *since = self->phase_start;
  switch (self->phase)
    {
    case MCP_HTTP_PHASE_BEFORE_TLS:
    case MCP_HTTP_PHASE_IDLE:
      if (!mcp_http_connection_set_is_draining (self->set))
        return options->idle_timeout;
      *since = g_get_monotonic_time ();
      return DRAIN_IDLE_SECONDS;
    case MCP_HTTP_PHASE_TLS_HANDSHAKE:
    case MCP_HTTP_PHASE_READING:
      return options->io_timeout + (double) self->request.body.length / MIN_BODY_RATE;
    case MCP_HTTP_PHASE_SERVING:
    case MCP_HTTP_PHASE_FLUSHING:
      *since = g_get_monotonic_time ();
      return self->output.length > 0 ? options->io_timeout : -1;
    case MCP_HTTP_PHASE_LINGERING:
      return mcp_http_connection_set_is_draining (self->set)
                 ? DRAIN_IDLE_SECONDS
                 : MIN (options->io_timeout, LINGER_SECONDS);
    default:
      return -1;
    }
}

static void
update_deadline (McpHttpConnection *self)
{
  gint64 since;
  double seconds = get_time_allowed (self, &since);

  if (seconds < 0)
    mcp_timer_stop (&self->timer);
  else
    mcp_timer_start (&self->timer, self->options->timers, since + mcp_seconds_to_span (seconds),
                     on_deadline, self);
}

static void
count_output (McpHttpConnection *self)
{
  if (self->account == NULL && self->output.length > KEPT_CAPACITY)
    self->account = open_account (self);
  if (self->account != NULL)
    mcp_output_account_update (self->account, self->output.length);
}

gboolean
mcp_http_connection_reserve (McpHttpConnection *self, gsize length, GError **error)
{
  if (length <= KEPT_CAPACITY)
    return TRUE;

  if (self->account == NULL)
    self->account = open_account (self);
  return mcp_output_account_reserve (self->account, length, error);
}

/* Has what was added to the output sent. */
static void
flush (McpHttpConnection *self)
{
  count_output (self);
  mcp_http_watch_schedule (self->watch);
}

static McpHttpWatchState
get_watch_state (McpHttpPhase phase)
{
  if (phase == MCP_HTTP_PHASE_TLS_HANDSHAKE)
    return MCP_HTTP_WATCH_COSTLY;

  return phase == MCP_HTTP_PHASE_IDLE || phase == MCP_HTTP_PHASE_BEFORE_TLS ? MCP_HTTP_WATCH_IDLE
                                                                            : MCP_HTTP_WATCH_BUSY;
}

static void
enter_phase (McpHttpConnection *self, McpHttpPhase phase)
{
  self->phase = phase;
  self->phase_start = g_get_monotonic_time ();
  if (phase != MCP_HTTP_PHASE_SERVING)
    mcp_http_watch_count_body (self->watch, 0);
  mcp_http_watch_set_state (self->watch, get_watch_state (phase));
  update_deadline (self);
}

static void
release_observer (McpHttpConnection *self)
{
  const McpHttpObserver *observer = g_steal_pointer (&self->observer);

  if (observer != NULL)
    observer->released (self->observer_data);
}

static void
close_connection (McpHttpConnection *self)
{
  if (self->phase == MCP_HTTP_PHASE_CLOSED)
    return;

  enter_phase (self, MCP_HTTP_PHASE_CLOSED);
  g_clear_pointer (&self->watch, mcp_http_watch_remove);
  g_clear_pointer (&self->account, mcp_output_account_free);

  g_socket_shutdown (self->socket, TRUE, TRUE, NULL);

  release_observer (self);
  g_rc_box_release_full (self, connection_finalize);
}

static void
shake_hands (McpHttpConnection *self)
{
  g_autoptr (GError) error = NULL;

  if (mcp_tls_handshake (self->tls, &error))
    enter_phase (self, MCP_HTTP_PHASE_IDLE);
  else if (!g_error_matches (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK))
    {
      g_debug ("TLS handshake failed: %s", error->message);
      self->input_ended = TRUE;
    }
}

static gboolean
is_responding (McpHttpConnection *self)
{
  return self->phase == MCP_HTTP_PHASE_SERVING || self->phase == MCP_HTTP_PHASE_FLUSHING;
}

static gboolean
has_room_for_input (McpHttpConnection *self)
{
  return self->input.length < READ_SIZE;
}

static void
receive (McpHttpConnection *self, guint32 events)
{
  g_autoptr (GError) error = NULL;
  char data[READ_SIZE];
  gssize count;

  if (!has_room_for_input (self))
    {
      self->input_ended |= (events & (EPOLLRDHUP | EPOLLHUP | EPOLLERR)) != 0;
      return;
    }

  if (self->tls != NULL && self->phase != MCP_HTTP_PHASE_LINGERING)
    count = mcp_tls_read (self->tls, data, sizeof data, &error);
  else
    count = g_socket_receive_with_blocking (self->socket, data, sizeof data, FALSE, NULL, &error);

  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK))
    return;

  self->input_ended |= count <= 0;
  self->outlives_input &= count >= 0;
  if (count > 0 && self->phase != MCP_HTTP_PHASE_LINGERING)
    mcp_buffer_append (&self->input, data, count);
}

static void
take_head (McpHttpConnection *self)
{
  McpHttpReader *request = &self->request;
  gboolean is_modern = request->version == SOUP_HTTP_1_1;

  self->keep_alive =
      is_modern && !soup_message_headers_header_contains (request->headers, "Connection", "close");
  self->continue_owed = is_modern && (soup_message_headers_get_expectations (request->headers) &
                                      SOUP_EXPECTATION_CONTINUE);
  self->options->head (self, self->options->user_data);
}

void
mcp_http_connection_proceed (McpHttpConnection *self)
{
  enter_phase (self, MCP_HTTP_PHASE_READING);
  mcp_http_watch_schedule (self->watch);
}

static void
refuse_and_close (McpHttpConnection *self, SoupStatus status, const char *problem)
{
  self->keep_alive = FALSE;
  mcp_http_refuse (self, status, "%s", problem);
}

static void
await_body (McpHttpConnection *self)
{
  McpHttpReader *request = &self->request;
  gsize counted = request->body.length > READ_SIZE ? request->body.length : 0;
  gsize all_bodies = mcp_http_watch_count_body (self->watch, counted);

  if (counted > 0 && all_bodies / MAX_LARGE_BODIES > *self->options->max_body)
    {
      self->keep_alive = FALSE;
      mcp_http_refuse (self, SOUP_STATUS_SERVICE_UNAVAILABLE,
                       "Pending requests are at their limit of %d times the largest message",
                       MAX_LARGE_BODIES);
      return;
    }

  if (self->continue_owed)
    mcp_buffer_append (&self->output, CONTINUE_RESPONSE, strlen (CONTINUE_RESPONSE));
  self->continue_owed = FALSE;
  update_deadline (self);
}

static void
read_request (McpHttpConnection *self)
{
  McpHttpReader *request = &self->request;

  while (self->phase == MCP_HTTP_PHASE_READING)
    {
      switch (mcp_http_reader_read (request, &self->input, *self->options->max_body))
        {
        case MCP_HTTP_READ_MORE:
          await_body (self);
          return;
        case MCP_HTTP_READ_HEAD:
          take_head (self);
          break;
        case MCP_HTTP_READ_DONE:
          enter_phase (self, MCP_HTTP_PHASE_SERVING);
          self->options->request (self, self->options->user_data);
          break;
        case MCP_HTTP_READ_ERROR:
          refuse_and_close (self, request->status, request->problem);
          break;
        default:
          g_assert_not_reached ();
        }
    }

  mcp_buffer_clear (&request->body);
}

/* FALSE if the client is gone. */
static gboolean
transmit (McpHttpConnection *self)
{
  g_autoptr (GError) error = NULL;
  gsize total = 0;

  while (self->output.length > 0 && total < WRITE_BUDGET && error == NULL)
    {
      const char *data = mcp_buffer_peek (&self->output);
      gsize length = MIN (self->output.length, WRITE_BUDGET);
      gssize count = self->tls != NULL ? mcp_tls_write (self->tls, data, length, &error)
                                       : g_socket_send_with_blocking (self->socket, data, length,
                                                                      FALSE, NULL, &error);

      mcp_buffer_consume (&self->output, MAX (count, 0));
      total += MAX (count, 0);
    }

  count_output (self);

  /* Only the client's reading earns it more time, not our writing. */
  if (total > 0 || !mcp_timer_is_running (&self->timer))
    update_deadline (self);
  if (self->output.length == 0 && self->output.capacity > KEPT_CAPACITY)
    mcp_buffer_clear (&self->output);

  return error == NULL || g_error_matches (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK);
}

static void
end_output (McpHttpConnection *self)
{
  if (self->tls != NULL)
    mcp_tls_end_output (self->tls);
  g_socket_shutdown (self->socket, FALSE, TRUE, NULL);
}

static void
finish_response (McpHttpConnection *self)
{
  mcp_http_reader_clear (&self->request);
  g_clear_pointer (&self->grant, mcp_http_grant_unref);
  self->was_used = TRUE;

  if (!self->keep_alive || (self->input.length == 0 && self->input.capacity > KEPT_CAPACITY))
    mcp_buffer_clear (&self->input);
  if (!self->keep_alive)
    end_output (self);
  else if (self->input.length > 0)
    mcp_http_watch_schedule (self->watch);

  enter_phase (self, self->keep_alive ? MCP_HTTP_PHASE_IDLE : MCP_HTTP_PHASE_LINGERING);
  release_observer (self);
}

/* A client that has closed its side still gets a response that is complete. */
static gboolean
is_over (McpHttpConnection *self)
{
  if (self->outlives_input &&
      (self->phase == MCP_HTTP_PHASE_SERVING || self->phase == MCP_HTTP_PHASE_HELD))
    return FALSE;

  return self->input_ended && self->phase != MCP_HTTP_PHASE_FLUSHING &&
         !(self->phase == MCP_HTTP_PHASE_IDLE && self->input.length > 0);
}

static guint32
get_interest (McpHttpConnection *self)
{
  guint32 events = self->output.length > 0 ? EPOLLOUT : 0;

  if (self->phase == MCP_HTTP_PHASE_TLS_HANDSHAKE)
    return mcp_tls_wants_to_write (self->tls) ? EPOLLOUT : EPOLLIN;
  if (self->input_ended)
    return events;
  return events | EPOLLRDHUP | (has_room_for_input (self) ? EPOLLIN : 0);
}

/* FALSE if the connection has to be closed. */
static gboolean
advance (McpHttpConnection *self, guint32 events)
{
  if (self->timed_out)
    {
      if (self->phase != MCP_HTTP_PHASE_READING || self->input_ended)
        return FALSE;
      self->timed_out = FALSE;
      refuse_and_close (self, SOUP_STATUS_REQUEST_TIMEOUT, "The request did not arrive in time");
    }

  /* The work of a handshake waits for the next event, which comes only while the turn lasts. */
  if (self->phase == MCP_HTTP_PHASE_BEFORE_TLS && events != 0)
    enter_phase (self, MCP_HTTP_PHASE_TLS_HANDSHAKE);
  else if (self->phase == MCP_HTTP_PHASE_TLS_HANDSHAKE)
    shake_hands (self);
  else if (events & ~EPOLLOUT)
    receive (self, events);

  if (self->phase == MCP_HTTP_PHASE_IDLE && self->input.length > 0)
    enter_phase (self, MCP_HTTP_PHASE_READING);
  if (self->phase == MCP_HTTP_PHASE_READING)
    read_request (self);

  if (self->phase == MCP_HTTP_PHASE_CLOSED || (self->output.length > 0 && !transmit (self)))
    return FALSE;

  if (is_responding (self) && self->output.length == 0)
    {
      if (self->phase == MCP_HTTP_PHASE_FLUSHING)
        finish_response (self);
      else if (self->observer != NULL)
        self->observer->flushed (self->observer_data);
    }

  return self->phase != MCP_HTTP_PHASE_CLOSED && !is_over (self);
}

static void
run (gpointer data, guint32 events)
{
  McpHttpConnection *self = g_rc_box_acquire (data);

  if (advance (self, events))
    mcp_http_watch_set_events (self->watch, get_interest (self));
  else
    close_connection (self);

  g_rc_box_release_full (self, connection_finalize);
}

static gboolean
can_be_spared (gpointer data)
{
  McpHttpConnection *self = data;

  return (self->was_used || g_get_monotonic_time () - self->phase_start > FIRST_REQUEST_GRACE) &&
         self->input.length == 0 && g_socket_get_available_bytes (self->socket) <= 0;
}

static void
expire (gpointer data)
{
  McpHttpConnection *self = data;

  self->timed_out = TRUE;
  self->input_ended = TRUE;
}

void
mcp_http_connection_open (McpHttpConnectionSet *set,
                          const McpHttpConnectionOptions *options,
                          GSocketConnection *socket,
                          GTlsCertificate *certificate)
{
  static const McpHttpWatchFuncs funcs = {
    .run = run,
    .can_be_spared = can_be_spared,
    .drain = (void (*) (gpointer)) update_deadline,
    .expire = expire,
    .close = (void (*) (gpointer)) close_connection,
  };
  int fd = g_socket_get_fd (g_socket_connection_get_socket (socket));
  g_autoptr (GError) error = NULL;
  McpTls *tls = certificate != NULL ? mcp_tls_new (fd, certificate, &error) : NULL;
  McpHttpConnection *self;

  if (error != NULL)
    {
      g_message ("Cannot use the certificate: %s", error->message);
      return;
    }

  self = g_rc_box_new0 (McpHttpConnection);
  self->set = set;
  self->options = options;
  self->stream = g_object_ref (socket);
  self->socket = g_socket_connection_get_socket (socket);
  self->tls = tls;
  self->headers = g_string_new (NULL);
  self->watch = mcp_http_watch_new (set, fd, &funcs, self);

  enter_phase (self, tls != NULL ? MCP_HTTP_PHASE_BEFORE_TLS : MCP_HTTP_PHASE_IDLE);
  mcp_http_watch_set_events (self->watch, get_interest (self));
}

/* The present request */

const char *
mcp_http_get_method (McpHttpConnection *connection)
{
  return connection->request.method;
}

const char *
mcp_http_get_path (McpHttpConnection *connection)
{
  return connection->request.path;
}

const char *
mcp_http_get_header (McpHttpConnection *connection, const char *name)
{
  return mcp_http_reader_get_header (&connection->request, name);
}

McpBuffer *
mcp_http_get_body (McpHttpConnection *connection)
{
  return &connection->request.body;
}

McpHttpGrant *
mcp_http_connection_get_grant (McpHttpConnection *self)
{
  return self->grant;
}

void
mcp_http_connection_take_grant (McpHttpConnection *self, McpHttpGrant *grant)
{
  self->grant = grant;
}

void
mcp_http_connection_set_outlives_input (McpHttpConnection *self, gboolean outlives_input)
{
  self->outlives_input = outlives_input;
}

void
mcp_http_connection_observe (McpHttpConnection *self,
                             const McpHttpObserver *observer,
                             gpointer user_data)
{
  self->observer = observer;
  self->observer_data = user_data;
}

void
mcp_http_connection_hold (McpHttpConnection *self)
{
  enter_phase (self, MCP_HTTP_PHASE_HELD);
}

/* Responding */

gboolean
mcp_http_connection_is_serving (McpHttpConnection *self)
{
  return self->phase == MCP_HTTP_PHASE_SERVING;
}

gsize
mcp_http_connection_get_backlog (McpHttpConnection *self)
{
  return self->output.length;
}

static void
append (McpHttpConnection *connection, const char *text)
{
  mcp_buffer_append (&connection->output, text, strlen (text));
}

void
mcp_http_response_add_header (McpHttpConnection *connection, const char *name, const char *value)
{
  mcp_json_append (connection->headers, name, strlen (name));
  MCP_JSON_APPEND (connection->headers, ": ");
  mcp_json_append (connection->headers, value, strlen (value));
  MCP_JSON_APPEND (connection->headers, "\r\n");
}

static void
write_head (McpHttpConnection *connection, SoupStatus status)
{
  const char *phrase = status == 431 ? "Headers Too Large" : soup_status_get_phrase (status);
  char line[80];

  /* After a refusal, a body that was not read would be taken for the next request. */
  if (mcp_http_connection_set_is_draining (connection->set) ||
      (connection->phase != MCP_HTTP_PHASE_SERVING &&
       mcp_http_reader_expects_body (&connection->request)))
    connection->keep_alive = FALSE;
  if (!connection->keep_alive)
    mcp_http_response_add_header (connection, "Connection", "close");
  if (status == SOUP_STATUS_SERVICE_UNAVAILABLE)
    mcp_http_response_add_header (connection, "Retry-After", "1");
  mcp_http_response_add_header (connection, "Date",
                                mcp_http_connection_set_get_date (connection->set));

  g_snprintf (line, sizeof line, "HTTP/1.1 %u %s\r\n", status, phrase);
  append (connection, line);
  append (connection, connection->headers->str);
  append (connection, "\r\n");
  g_string_truncate (connection->headers, 0);
}

static void
complete (McpHttpConnection *connection)
{
  enter_phase (connection, MCP_HTTP_PHASE_FLUSHING);
  flush (connection);
}

void
mcp_http_respond_text (McpHttpConnection *connection,
                       SoupStatus status,
                       const char *content_type,
                       const char *text,
                       gsize length)
{
  char digits[24];

  g_snprintf (digits, sizeof digits, "%" G_GSIZE_FORMAT, length);
  if (text != NULL)
    mcp_http_response_add_header (connection, "Content-Type", content_type);
  if (status != SOUP_STATUS_NO_CONTENT)
    mcp_http_response_add_header (connection, "Content-Length", digits);

  write_head (connection, status);
  if (g_strcmp0 (connection->request.method, "HEAD") != 0)
    mcp_buffer_append (&connection->output, text, length);
  complete (connection);
}

void
mcp_http_respond (McpHttpConnection *connection, SoupStatus status, const char *json, gsize length)
{
  mcp_http_respond_text (connection, status, "application/json", json, length);
}

static GString *
format_refusal (SoupStatus status, const char *message)
{
  GString *json = g_string_new (NULL);

  mcp_message_write_error (json, MCP_REVISION_LATEST, NULL,
                           status == SOUP_STATUS_SERVICE_UNAVAILABLE
                               ? MCP_PROTOCOL_ERROR_INTERNAL
                               : MCP_PROTOCOL_ERROR_INVALID_REQUEST,
                           message, NULL);
  return json;
}

void
mcp_http_refuse (McpHttpConnection *connection, SoupStatus status, const char *format, ...)
{
  g_autofree char *message = NULL;
  g_autoptr (GString) json = NULL;
  va_list args;

  va_start (args, format);
  message = g_strdup_vprintf (format, args);
  va_end (args);

  g_debug ("Refused a request with %u: %s", status, message);
  json = format_refusal (status, message);
  mcp_http_respond (connection, status, json->str, json->len);
}

char *
mcp_http_format_unavailable (const char *reason)
{
  g_autoptr (GString) json = format_refusal (SOUP_STATUS_SERVICE_UNAVAILABLE, reason);

  return g_strdup_printf ("HTTP/1.1 503 Service Unavailable\r\n"
                          "Content-Type: application/json\r\n"
                          "Content-Length: %" G_GSIZE_FORMAT "\r\n"
                          "Connection: close\r\n"
                          "Retry-After: 1\r\n"
                          "\r\n%s",
                          json->len, json->str);
}

/* For HTTP/1.0, which nginx speaks unless told otherwise, the connection's end ends the body. */
static gboolean
is_chunked (McpHttpConnection *connection)
{
  return connection->request.version != SOUP_HTTP_1_0;
}

void
mcp_http_response_begin_events (McpHttpConnection *connection)
{
  /* A client that closes once it has begun to get events is gone. */
  connection->outlives_input &= connection->input_ended;

  mcp_http_response_add_header (connection, "Content-Type", "text/event-stream");
  mcp_http_response_add_header (connection, "Cache-Control", "no-cache, no-transform");
  mcp_http_response_add_header (connection, "X-Accel-Buffering", "no");
  if (is_chunked (connection))
    mcp_http_response_add_header (connection, "Transfer-Encoding", "chunked");

  write_head (connection, SOUP_STATUS_OK);
  flush (connection);
}

void
mcp_http_response_write (McpHttpConnection *connection, const char *data, gsize length)
{
  char size[24];

  g_snprintf (size, sizeof size, "%" G_GSIZE_MODIFIER "x\r\n", length);
  if (is_chunked (connection))
    append (connection, size);
  mcp_buffer_append (&connection->output, data, length);
  if (is_chunked (connection))
    append (connection, "\r\n");

  flush (connection);
}

void
mcp_http_response_end (McpHttpConnection *connection)
{
  mcp_http_response_write (connection, NULL, 0);
  complete (connection);
}
