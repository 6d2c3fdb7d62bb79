/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <sys/epoll.h>
#include <sys/socket.h>

#include "http/server/wire/mcp-http-connection-private.h"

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

#define CONTINUE_RESPONSE "HTTP/1.1 100 Continue\r\n\r\n"

McpHttpConnection *
mcp_http_connection_ref (McpHttpConnection *self)
{
  return g_rc_box_acquire (self);
}

static void
connection_finalize (gpointer data)
{
  McpHttpConnection *self = data;

  g_clear_object (&self->stream);
  g_object_unref (self->socket);
  mcp_buffer_clear (&self->input);
  mcp_buffer_clear (&self->output);
  mcp_http_reader_clear (&self->request);
  g_string_free (self->headers, TRUE);
  g_clear_pointer (&self->grant, mcp_http_grant_unref);
}

void
mcp_http_connection_unref (McpHttpConnection *self)
{
  g_rc_box_release_full (self, connection_finalize);
}

static void
on_deadline (gpointer user_data)
{
  McpHttpConnection *self = user_data;

  self->timed_out = TRUE;
  mcp_http_connection_set_schedule (self->set, self);
}

/* A reader that is evicted has had its time. */
static McpOutputAccount *
open_account (McpHttpConnection *self)
{
  return mcp_output_account_new (g_source_get_context (&self->set->source), on_deadline, self);
}

/* Negative for none. */
static double
get_time_allowed (McpHttpConnection *self, gint64 *since)
{
  const McpHttpLimits *limits = self->set->limits;

  *since = self->phase_start;
  switch (self->phase)
    {
    case MCP_HTTP_PHASE_BEFORE_TLS:
    case MCP_HTTP_PHASE_IDLE:
      if (!self->set->draining)
        return limits->idle_timeout;
      *since = g_get_monotonic_time ();
      return DRAIN_IDLE_SECONDS;
    case MCP_HTTP_PHASE_TLS_HANDSHAKE:
    case MCP_HTTP_PHASE_READING:
      return limits->io_timeout + (double) self->request.body.length / MIN_BODY_RATE;
    case MCP_HTTP_PHASE_SERVING:
    case MCP_HTTP_PHASE_FLUSHING:
      *since = g_get_monotonic_time ();
      return self->output.length > 0 ? limits->io_timeout : -1;
    case MCP_HTTP_PHASE_LINGERING:
      return self->set->draining ? DRAIN_IDLE_SECONDS : MIN (limits->io_timeout, LINGER_SECONDS);
    default:
      return -1;
    }
}

void
mcp_http_connection_update_deadline (McpHttpConnection *self)
{
  gint64 since;
  double seconds = get_time_allowed (self, &since);

  if (seconds < 0)
    mcp_timer_stop (&self->timer);
  else
    mcp_timer_start (&self->timer, self->set->timers, since + mcp_seconds_to_span (seconds),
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

void
mcp_http_connection_flush (McpHttpConnection *self)
{
  count_output (self);
  mcp_http_connection_set_schedule (self->set, self);
}

static void
count_body (McpHttpConnection *self, gsize bytes)
{
  self->set->body_bytes += bytes - self->counted_bytes;
  self->counted_bytes = bytes;
}

void
mcp_http_connection_enter_phase (McpHttpConnection *self, McpHttpPhase phase)
{
  self->phase = phase;
  self->phase_start = g_get_monotonic_time ();
  if (phase != MCP_HTTP_PHASE_SERVING)
    count_body (self, 0);
  mcp_http_connection_set_mark_idle (
      self->set, self, phase == MCP_HTTP_PHASE_IDLE || phase == MCP_HTTP_PHASE_BEFORE_TLS);
  mcp_http_connection_update_deadline (self);
}

static void
release_observer (McpHttpConnection *self)
{
  const McpHttpObserver *observer = g_steal_pointer (&self->observer);

  if (observer != NULL)
    observer->released (self->observer_data);
}

void
mcp_http_connection_close (McpHttpConnection *self)
{
  if (self->phase == MCP_HTTP_PHASE_CLOSED)
    return;

  mcp_http_connection_enter_phase (self, MCP_HTTP_PHASE_CLOSED);
  mcp_http_connection_set_remove (self->set, self);
  g_clear_pointer (&self->account, mcp_output_account_free);

  /* Ends a handshake, and keeps TLS from waiting to say goodbye when its stream is dropped. */
  shutdown (self->fd, SHUT_RDWR);

  release_observer (self);
  mcp_http_connection_unref (self);
}

static void
on_handshake (GObject *stream, GAsyncResult *result, gpointer user_data)
{
  McpHttpConnection *self = user_data;
  g_autoptr (GError) error = NULL;

  if (!g_tls_connection_handshake_finish (G_TLS_CONNECTION (stream), result, &error))
    g_debug ("TLS handshake failed: %s", error->message);

  if (self->phase != MCP_HTTP_PHASE_CLOSED)
    {
      self->input_ended |= error != NULL;
      mcp_http_connection_enter_phase (self, MCP_HTTP_PHASE_IDLE);
      mcp_http_connection_set_schedule (self->set, self);
    }

  mcp_http_connection_unref (self);
}

/* A handshake occupies one of GIO's threads, so it starts only when the client has spoken. */
static void
start_handshake (McpHttpConnection *self)
{
  mcp_http_connection_enter_phase (self, MCP_HTTP_PHASE_TLS_HANDSHAKE);
  g_tls_connection_handshake_async (G_TLS_CONNECTION (self->stream), G_PRIORITY_DEFAULT, NULL,
                                    on_handshake, mcp_http_connection_ref (self));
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
  GIOStream *stream =
      self->phase == MCP_HTTP_PHASE_LINGERING ? G_IO_STREAM (self->socket) : self->stream;
  g_autoptr (GError) error = NULL;
  char data[READ_SIZE];
  gssize count;

  if (!has_room_for_input (self))
    {
      self->input_ended |= (events & (EPOLLRDHUP | EPOLLHUP | EPOLLERR)) != 0;
      return;
    }

  count = g_pollable_input_stream_read_nonblocking (
      G_POLLABLE_INPUT_STREAM (g_io_stream_get_input_stream (stream)), data, sizeof data, NULL,
      &error);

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
  self->set->funcs->head (self, self->set->owner);
}

void
mcp_http_connection_proceed (McpHttpConnection *self)
{
  mcp_http_connection_enter_phase (self, MCP_HTTP_PHASE_READING);
  mcp_http_connection_set_schedule (self->set, self);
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

  count_body (self, request->body.length > READ_SIZE ? request->body.length : 0);
  if (self->counted_bytes > 0 &&
      self->set->body_bytes / MAX_LARGE_BODIES > *self->set->limits->max_body)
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
  mcp_http_connection_update_deadline (self);
}

static void
read_request (McpHttpConnection *self)
{
  McpHttpReader *request = &self->request;

  while (self->phase == MCP_HTTP_PHASE_READING)
    {
      switch (mcp_http_reader_read (request, &self->input, *self->set->limits->max_body))
        {
        case MCP_HTTP_READ_MORE:
          await_body (self);
          return;
        case MCP_HTTP_READ_HEAD:
          take_head (self);
          break;
        case MCP_HTTP_READ_DONE:
          mcp_http_connection_enter_phase (self, MCP_HTTP_PHASE_SERVING);
          self->set->funcs->request (self, self->set->owner);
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
  GPollableOutputStream *stream =
      G_POLLABLE_OUTPUT_STREAM (g_io_stream_get_output_stream (self->stream));
  g_autoptr (GError) error = NULL;
  gsize total = 0;

  while (self->output.length > 0 && total < WRITE_BUDGET && error == NULL)
    {
      gssize count = g_pollable_output_stream_write_nonblocking (
          stream, mcp_buffer_peek (&self->output), MIN (self->output.length, WRITE_BUDGET), NULL,
          &error);

      mcp_buffer_consume (&self->output, MAX (count, 0));
      total += MAX (count, 0);
    }

  count_output (self);

  /* Only the client's reading earns it more time, not our writing. */
  if (total > 0 || !mcp_timer_is_running (&self->timer))
    mcp_http_connection_update_deadline (self);
  if (self->output.length == 0 && self->output.capacity > KEPT_CAPACITY)
    mcp_buffer_clear (&self->output);

  return error == NULL || g_error_matches (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK);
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
    shutdown (self->fd, SHUT_WR);
  else if (self->input.length > 0)
    mcp_http_connection_set_schedule (self->set, self);

  mcp_http_connection_enter_phase (self, self->keep_alive ? MCP_HTTP_PHASE_IDLE
                                                          : MCP_HTTP_PHASE_LINGERING);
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

  if (self->phase == MCP_HTTP_PHASE_TLS_HANDSHAKE || self->input_ended)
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

  if (self->phase == MCP_HTTP_PHASE_BEFORE_TLS && events != 0)
    start_handshake (self);
  else if (events & ~EPOLLOUT)
    receive (self, events);

  if (self->phase == MCP_HTTP_PHASE_IDLE && self->input.length > 0)
    mcp_http_connection_enter_phase (self, MCP_HTTP_PHASE_READING);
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

void
mcp_http_connection_run (McpHttpConnection *self, guint32 events)
{
  if (self->phase != MCP_HTTP_PHASE_CLOSED && advance (self, events))
    mcp_http_connection_set_watch (self->set, self, get_interest (self));
  else
    mcp_http_connection_close (self);
}

void
mcp_http_connection_open (McpHttpConnectionSet *set,
                          GSocketConnection *socket,
                          GTlsCertificate *certificate)
{
  g_autoptr (GError) error = NULL;
  GIOStream *stream = certificate != NULL
                          ? g_tls_server_connection_new (G_IO_STREAM (socket), certificate, &error)
                          : g_object_ref (G_IO_STREAM (socket));
  McpHttpConnection *self;

  if (stream == NULL)
    {
      g_message ("%s", error->message);
      return;
    }

  self = g_rc_box_new0 (McpHttpConnection);
  self->set = set;
  self->socket = g_object_ref (socket);
  self->stream = stream;
  self->fd = g_socket_get_fd (g_socket_connection_get_socket (socket));
  self->headers = g_string_new (NULL);
  self->all_link.data = self;
  g_queue_push_tail_link (&set->all, &self->all_link);

  mcp_http_connection_enter_phase (self, certificate != NULL ? MCP_HTTP_PHASE_BEFORE_TLS
                                                             : MCP_HTTP_PHASE_IDLE);
  mcp_http_connection_set_watch (set, self, get_interest (self));
}
