/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <errno.h>
#include <gio/gfiledescriptorbased.h>
#include <signal.h>
#include <sys/socket.h>

#include "runtime/mcp-descriptor-private.h"
#include "transport/mcp-stream-io-private.h"

#define WIDE_PIPE (2 * MCP_STREAM_IO_CHUNK)
#define TROUBLE (G_IO_HUP | G_IO_ERR | G_IO_NVAL)

typedef enum
{
  SIDE_READY,
  SIDE_WAITING,  /* for the descriptor or for the asynchronous call */
  SIDE_FINISHED, /* the asynchronous call has left its result */
} SideState;

typedef struct
{
  SideState state;

  gboolean has_descriptor;
  McpDescriptor descriptor;
  GIOCondition wanted;

  GBytes *bytes;
  GError *error;
} Side;

/* Counted, because an asynchronous call keeps it alive. */
struct _McpStreamIO
{
  GIOStream *stream;
  GMainContext *context;
  McpWatch *watch; /* NULL once freed */
  GCancellable *cancellable;
  Side input;
  Side output;
};

static void
side_init (Side *side, gpointer stream, GIOCondition direction)
{
  side->has_descriptor = G_IS_FILE_DESCRIPTOR_BASED (stream);
  if (side->has_descriptor)
    mcp_descriptor_init (&side->descriptor, g_file_descriptor_based_get_fd (stream), direction);
}

static void
side_clear (Side *side)
{
  if (side->has_descriptor)
    mcp_descriptor_clear (&side->descriptor);
  g_clear_pointer (&side->bytes, g_bytes_unref);
  g_clear_error (&side->error);
}

/* A socket is one descriptor for both sides. */
static void
side_watch (McpStreamIO *self, Side *side, GIOCondition events)
{
  const Side *other = side == &self->input ? &self->output : &self->input;

  if (!side->has_descriptor || side->wanted == events)
    return;

  side->wanted = events;
  if (other->has_descriptor && other->descriptor.fd == side->descriptor.fd)
    events |= other->wanted;
  mcp_watch_set_fd (self->watch, side->descriptor.fd, events);
}

static GIOCondition
side_get_events (McpStreamIO *self, const Side *side)
{
  if (side->wanted == 0)
    return 0;

  return mcp_watch_get_events (self->watch, side->descriptor.fd) & (side->wanted | TROUBLE);
}

static gssize
fail_with_errno (GError **error)
{
  int code = errno;

  if (code == EAGAIN)
    return MCP_STREAM_IO_AGAIN;

  g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (code), g_strerror (code));
  return -1;
}

static void
stream_io_finalize (gpointer data)
{
  McpStreamIO *self = data;
  gboolean closes_at_once = self->input.has_descriptor && self->output.has_descriptor &&
                            !(G_IS_TCP_CONNECTION (self->stream) &&
                              g_tcp_connection_get_graceful_disconnect ((gpointer) self->stream));

  side_clear (&self->input);
  side_clear (&self->output);

  if (closes_at_once)
    g_io_stream_close (self->stream, NULL, NULL);
  else
    g_io_stream_close_async (self->stream, G_PRIORITY_DEFAULT, NULL, NULL, NULL);

  g_object_unref (self->stream);
  g_object_unref (self->cancellable);
  g_main_context_unref (self->context);
}

static void
stream_io_unref (McpStreamIO *self)
{
  g_rc_box_release_full (self, stream_io_finalize);
}

/* The end of an asynchronous call. */
static void
side_finish (McpStreamIO *self, Side *side)
{
  side->state = SIDE_FINISHED;
  if (self->watch != NULL)
    mcp_watch_wake (self->watch);
  stream_io_unref (self);
}

/* A stream that hides its descriptor may still write to a pipe. GSocket does the same. */
static void
ignore_sigpipe (void)
{
  struct sigaction action;

  if (sigaction (SIGPIPE, NULL, &action) == 0 && action.sa_handler == SIG_DFL)
    signal (SIGPIPE, SIG_IGN);
}

McpStreamIO *
mcp_stream_io_new (GIOStream *stream, McpWatch *watch)
{
  McpStreamIO *self = g_rc_box_new0 (McpStreamIO);

  self->stream = g_object_ref (stream);
  self->context = g_main_context_ref_thread_default ();
  self->watch = watch;
  self->cancellable = g_cancellable_new ();
  side_init (&self->input, g_io_stream_get_input_stream (stream), G_IO_IN);
  side_init (&self->output, g_io_stream_get_output_stream (stream), G_IO_OUT);

  if (self->output.has_descriptor)
    side_watch (self, &self->output, G_IO_HUP);
  else
    ignore_sigpipe ();

  return self;
}

void
mcp_stream_io_free (McpStreamIO *self)
{
  side_watch (self, &self->input, 0);
  side_watch (self, &self->output, 0);
  self->watch = NULL;
  g_cancellable_cancel (self->cancellable);
  stream_io_unref (self);
}

void
mcp_stream_io_widen (McpStreamIO *self)
{
  if (self->input.has_descriptor)
    mcp_descriptor_widen (&self->input.descriptor, WIDE_PIPE);
  if (self->output.has_descriptor)
    mcp_descriptor_widen (&self->output.descriptor, WIDE_PIPE);
}

gboolean
mcp_stream_io_input_is_file (McpStreamIO *self)
{
  if (self->input.has_descriptor)
    return self->input.descriptor.kind == MCP_DESCRIPTOR_FILE;
  return G_IS_FILE_INPUT_STREAM (g_io_stream_get_input_stream (self->stream));
}

/* The descriptor leaves the poll altogether, since a hang-up cannot be masked. */
void
mcp_stream_io_watch_input (McpStreamIO *self, gboolean watch)
{
  side_watch (self, &self->input, watch ? G_IO_IN : 0);
}

gboolean
mcp_stream_io_can_read (McpStreamIO *self, gboolean polled)
{
  if (self->input.has_descriptor)
    return polled && side_get_events (self, &self->input) != 0;
  return self->input.state != SIDE_WAITING;
}

gboolean
mcp_stream_io_has_read_ahead (McpStreamIO *self)
{
  return self->input.state == SIDE_FINISHED;
}

static void
on_read (GObject *stream, GAsyncResult *result, gpointer user_data)
{
  McpStreamIO *self = user_data;

  self->input.bytes =
      g_input_stream_read_bytes_finish (G_INPUT_STREAM (stream), result, &self->input.error);
  side_finish (self, &self->input);
}

/* Gives the size of what the asynchronous call moved, and copies it to @buffer if there is one. */
static gssize
side_take_result (Side *side, char *buffer, GError **error)
{
  g_autoptr (GBytes) bytes = NULL;
  gsize size;

  if (side->state != SIDE_FINISHED)
    return MCP_STREAM_IO_AGAIN;

  side->state = SIDE_READY;
  bytes = g_steal_pointer (&side->bytes);
  if (side->error != NULL)
    {
      g_propagate_error (error, g_steal_pointer (&side->error));
      return -1;
    }

  size = g_bytes_get_size (bytes);
  if (buffer != NULL && size > 0)
    memcpy (buffer, g_bytes_get_data (bytes, NULL), size);
  return size;
}

gssize
mcp_stream_io_read (McpStreamIO *self, char *buffer, GError **error)
{
  Side *side = &self->input;

  if (side->has_descriptor)
    {
      gssize count = mcp_descriptor_read (&side->descriptor, buffer, MCP_STREAM_IO_CHUNK);

      return count >= 0 ? count : fail_with_errno (error);
    }

  if (side->state == SIDE_READY)
    {
      side->state = SIDE_WAITING;
      g_main_context_push_thread_default (self->context);
      g_input_stream_read_bytes_async (g_io_stream_get_input_stream (self->stream),
                                       MCP_STREAM_IO_CHUNK, G_PRIORITY_DEFAULT, self->cancellable,
                                       on_read, g_rc_box_acquire (self));
      g_main_context_pop_thread_default (self->context);
    }

  return side_take_result (side, buffer, error);
}

gboolean
mcp_stream_io_can_write (McpStreamIO *self, gboolean polled)
{
  return self->output.state != SIDE_WAITING ||
         (polled && side_get_events (self, &self->output) != 0);
}

static void
on_flushed (GObject *stream, GAsyncResult *result, gpointer user_data)
{
  McpStreamIO *self = user_data;

  g_output_stream_flush_finish (G_OUTPUT_STREAM (stream), result, &self->output.error);
  side_finish (self, &self->output);
}

static void
on_written (GObject *object, GAsyncResult *result, gpointer user_data)
{
  GOutputStream *stream = G_OUTPUT_STREAM (object);
  McpStreamIO *self = user_data;

  /* Flushing takes a thread, so only for a stream that can hold something back. */
  if (g_output_stream_write_all_finish (stream, result, NULL, &self->output.error) &&
      G_OUTPUT_STREAM_GET_CLASS (stream)->flush != NULL)
    {
      g_output_stream_flush_async (stream, G_PRIORITY_DEFAULT, self->cancellable, on_flushed, self);
      return;
    }

  side_finish (self, &self->output);
}

static gssize
write_descriptor (McpStreamIO *self, const char *data, gsize length, GError **error)
{
  Side *side = &self->output;
  gssize count = mcp_descriptor_write (&side->descriptor, data, length);
  SideState state;

  if (count < 0)
    count = fail_with_errno (error);

  state = count == MCP_STREAM_IO_AGAIN ? SIDE_WAITING : SIDE_READY;
  if (side->wanted != 0)
    side_watch (self, side, state == SIDE_WAITING ? G_IO_OUT : G_IO_HUP);
  side->state = state;
  return count;
}

gssize
mcp_stream_io_write (McpStreamIO *self, const char *data, gsize length, GError **error)
{
  Side *side = &self->output;

  if (side->has_descriptor)
    return write_descriptor (self, data, length, error);

  if (side->state == SIDE_READY)
    {
      side->state = SIDE_WAITING;
      side->bytes = g_bytes_new (data, MIN (length, MCP_STREAM_IO_CHUNK));
      g_main_context_push_thread_default (self->context);
      g_output_stream_write_all_async (g_io_stream_get_output_stream (self->stream),
                                       g_bytes_get_data (side->bytes, NULL),
                                       g_bytes_get_size (side->bytes), G_PRIORITY_DEFAULT,
                                       self->cancellable, on_written, g_rc_box_acquire (self));
      g_main_context_pop_thread_default (self->context);
    }

  return side_take_result (side, NULL, error);
}

gboolean
mcp_stream_io_reader_is_gone (McpStreamIO *self)
{
  return (side_get_events (self, &self->output) & TROUBLE) != 0;
}

void
mcp_stream_io_unwatch_output (McpStreamIO *self)
{
  side_watch (self, &self->output, 0);
}

static void
on_output_closed (GObject *stream, GAsyncResult *result, gpointer user_data)
{
  g_output_stream_close_finish (G_OUTPUT_STREAM (stream), result, NULL);
  stream_io_unref (user_data);
}

void
mcp_stream_io_close_output (McpStreamIO *self)
{
  GOutputStream *stream = g_io_stream_get_output_stream (self->stream);
  Side *side = &self->output;

  side_watch (self, side, 0);

  if (!side->has_descriptor)
    {
      g_main_context_push_thread_default (self->context);
      g_output_stream_close_async (stream, G_PRIORITY_DEFAULT, self->cancellable, on_output_closed,
                                   g_rc_box_acquire (self));
      g_main_context_pop_thread_default (self->context);
    }
  else if (side->descriptor.kind == MCP_DESCRIPTOR_SOCKET)
    shutdown (side->descriptor.fd, SHUT_WR);
  else
    {
      mcp_descriptor_clear (&side->descriptor);
      g_output_stream_close (stream, NULL, NULL);
    }
}
