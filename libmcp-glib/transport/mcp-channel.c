/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <errno.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "transport/mcp-channel-private.h"
#include "transport/mcp-framer-private.h"
#include "transport/mcp-stream-io-private.h"

/* One dispatch reads one chunk and writes this much, so that other sources get their turn. */
#define WRITE_BUDGET (1024 * 1024)
/* More than a pipe or a socket holds, yet an end if something keeps writing. */
#define REMAINING_BUDGET (4 * 1024 * 1024)
/* Buffers beyond this size are given back after a quiet spell. */
#define KEPT_CAPACITY (4 * MCP_STREAM_IO_CHUNK)
#define QUIET_SPELL G_USEC_PER_SEC

typedef enum
{
  INPUT_OPEN,
  INPUT_ENDING,   /* the stream has ended, and lines may be left */
  INPUT_STOPPING, /* the same, but it was the owner's wish */
  INPUT_DONE,
} InputState;

typedef enum
{
  OUTPUT_OPEN,
  OUTPUT_CLOSING,
  OUTPUT_DONE,
} OutputState;

typedef struct
{
  GSource source;
  McpChannel *channel;
} ChannelSource;

struct _McpChannel
{
  McpChannelCallbacks callbacks;
  gpointer user_data;
  GSource *source;
  McpStreamIO *link; /* NULL once closed */

  InputState input;
  McpFramer framer;
  GError *input_error;
  gboolean paused;
  gboolean undelivered;   /* a pause came before the end of what was read */
  gboolean delivering;    /* a callback holds a pointer into the framer */
  gboolean read_to_empty; /* mcp_channel_read_remaining() is at work */

  OutputState output;
  McpBuffer backlog;

  gboolean trim_scheduled;
  gint64 last_large; /* when a buffer last held more than KEPT_CAPACITY */
};

static void
set_input_state (McpChannel *self, InputState state)
{
  self->input = state;
  mcp_stream_io_watch_input (self->link, state == INPUT_OPEN && !self->paused);
}

static inline void
note_size (McpChannel *self, const McpBuffer *buffer)
{
  if (G_LIKELY (buffer->length <= KEPT_CAPACITY))
    return;

  if (self->last_large == 0)
    mcp_stream_io_widen (self->link);
  self->last_large = g_source_get_time (self->source);
}

/* Returns the number of bytes that came. */
static gsize
read_chunk (McpChannel *self)
{
  McpBuffer *buffer = &self->framer.buffer;
  char *room = mcp_buffer_reserve (buffer, MCP_STREAM_IO_CHUNK);
  gssize count = mcp_stream_io_read (self->link, room, &self->input_error);

  if (count == MCP_STREAM_IO_AGAIN)
    return 0;

  /* The last message needs no newline, but one that an error cut short is not a message. */
  if (count == 0)
    mcp_buffer_append (buffer, "\n", 1);
  if (count <= 0)
    {
      set_input_state (self, INPUT_ENDING);
      return 0;
    }

  buffer->length += count;
  note_size (self, buffer);
  return count;
}

/* FALSE if a pause or a close came first. */
static gboolean
deliver_lines (McpChannel *self)
{
  while (self->link != NULL &&
         (!self->paused || self->read_to_empty || self->input == INPUT_STOPPING))
    {
      const char *text;
      gsize length;
      McpFrame frame = mcp_framer_next (&self->framer, &text, &length);

      if (frame == MCP_FRAME_LINE && self->callbacks.line != NULL)
        self->callbacks.line (text, length, self->user_data);
      else if (frame == MCP_FRAME_OVERSIZE && self->callbacks.oversize != NULL)
        self->callbacks.oversize (text, length, self->user_data);
      else if (frame == MCP_FRAME_NONE)
        return TRUE;
    }

  return FALSE;
}

static void
deliver (McpChannel *self)
{
  gsize total = 0;

  self->delivering = TRUE;
  while (!(self->undelivered = !deliver_lines (self)))
    {
      gsize count;

      if (self->input == INPUT_STOPPING && mcp_stream_io_has_read_ahead (self->link))
        {
          read_chunk (self);
          self->input = INPUT_STOPPING;
          continue;
        }

      if (!self->read_to_empty || self->input != INPUT_OPEN || total >= REMAINING_BUDGET)
        break;
      count = read_chunk (self);
      if (count == 0 && self->input == INPUT_OPEN)
        break;
      total += count;
    }
  self->delivering = FALSE;
  self->read_to_empty = FALSE;

  if (!self->undelivered && self->input != INPUT_OPEN)
    {
      gboolean ended = self->input == INPUT_ENDING;

      self->input = INPUT_DONE;
      mcp_buffer_clear (&self->framer.buffer);
      if (ended && self->callbacks.input_ended != NULL)
        self->callbacks.input_ended (self->input_error, self->user_data);
    }
}

static void
fail_output (McpChannel *self, const GError *error)
{
  self->output = OUTPUT_DONE;
  mcp_buffer_clear (&self->backlog);
  mcp_stream_io_unwatch_output (self->link);

  if (self->callbacks.output_failed != NULL)
    self->callbacks.output_failed (error, self->user_data);
}

static gboolean
write_backlog (McpChannel *self, GError **error)
{
  McpBuffer *backlog = &self->backlog;

  note_size (self, backlog);
  for (gsize budget = WRITE_BUDGET; budget > 0 && backlog->length > 0;)
    {
      gssize count = mcp_stream_io_write (self->link, mcp_buffer_peek (backlog),
                                          MIN (backlog->length, budget), error);

      if (count < 0)
        return count == MCP_STREAM_IO_AGAIN;
      mcp_buffer_consume (backlog, count);
      budget -= count;
    }

  return TRUE;
}

static void
finish_output (McpChannel *self)
{
  self->output = OUTPUT_DONE;
  mcp_stream_io_close_output (self->link);
}

static void
flush (McpChannel *self)
{
  g_autoptr (GError) error = NULL;

  if (!write_backlog (self, &error))
    fail_output (self, error);
  else if (self->backlog.length == 0)
    {
      if (self->output == OUTPUT_CLOSING)
        finish_output (self);
      if (self->callbacks.flushed != NULL)
        self->callbacks.flushed (self->user_data);
    }
}

static void
trim_when_quiet (McpChannel *self)
{
  gint64 now, due;

  if (G_LIKELY (MAX (self->framer.buffer.capacity, self->backlog.capacity) <= KEPT_CAPACITY &&
                !self->trim_scheduled))
    return;

  now = g_source_get_time (self->source);
  if (self->trim_scheduled && now < g_source_get_ready_time (self->source))
    return;

  /* A buffer that is still full belongs to a stalled peer, whose next move brings us back. */
  due = self->last_large + QUIET_SPELL;
  if (MAX (self->framer.buffer.length, self->backlog.length) > KEPT_CAPACITY)
    due = -1;
  else if (due <= now)
    {
      mcp_buffer_trim (&self->framer.buffer);
      mcp_buffer_trim (&self->backlog);
#ifdef __GLIBC__
      /* Once it has seen large blocks, the allocator keeps them for itself. */
      malloc_trim (0);
#endif
      self->last_large = now;
      due = -1;
    }

  if (self->trim_scheduled || due >= 0)
    g_source_set_ready_time (self->source, due);
  self->trim_scheduled = due >= 0;
}

static gboolean
wants_input (McpChannel *self, gboolean polled)
{
  return self->input != INPUT_DONE && !self->paused && !self->delivering &&
         (self->undelivered || mcp_stream_io_can_read (self->link, polled));
}

static gboolean
wants_output (McpChannel *self, gboolean polled)
{
  return self->backlog.length > 0 && mcp_stream_io_can_write (self->link, polled);
}

static gboolean
channel_source_check (GSource *source)
{
  McpChannel *self = ((ChannelSource *) source)->channel;

  /* GLib looks at the descriptors by itself. */
  return wants_input (self, FALSE) || wants_output (self, FALSE);
}

static gboolean
channel_source_prepare (GSource *source, int *timeout)
{
  *timeout = -1;
  return channel_source_check (source);
}

static gboolean
channel_source_dispatch (GSource *source, GSourceFunc callback, gpointer user_data)
{
  g_autoptr (McpChannel) self = mcp_channel_ref (((ChannelSource *) source)->channel);
  gboolean had_input = wants_input (self, TRUE);

  if (had_input)
    {
      if (!self->undelivered)
        read_chunk (self);
      deliver (self);
    }

  if (self->link != NULL && wants_output (self, TRUE))
    flush (self);

  /* What a peer sent before it left is delivered first. */
  if (self->link != NULL && !had_input && mcp_stream_io_reader_is_gone (self->link))
    {
      g_autoptr (GError) error =
          g_error_new_literal (G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE, g_strerror (EPIPE));

      fail_output (self, error);
    }

  if (self->link != NULL && !self->delivering)
    trim_when_quiet (self);

  return G_SOURCE_CONTINUE;
}

McpChannel *
mcp_channel_new (GIOStream *stream,
                 gsize max_line,
                 const McpChannelCallbacks *callbacks,
                 gpointer user_data)
{
  static GSourceFuncs funcs = {
    .prepare = channel_source_prepare,
    .check = channel_source_check,
    .dispatch = channel_source_dispatch,
  };
  McpChannel *self;

  g_return_val_if_fail (G_IS_IO_STREAM (stream), NULL);
  g_return_val_if_fail (callbacks != NULL, NULL);

  self = g_atomic_rc_box_new0 (McpChannel);
  self->callbacks = *callbacks;
  self->user_data = user_data;
  self->framer.max_line = max_line;

  self->source = g_source_new (&funcs, sizeof (ChannelSource));
  ((ChannelSource *) self->source)->channel = self;
  g_source_set_static_name (self->source, "[mcp-glib] channel");
  g_source_attach (self->source, g_main_context_get_thread_default ());

  self->link = mcp_stream_io_new (stream, self->source);
  set_input_state (self, INPUT_OPEN);
  return self;
}

McpChannel *
mcp_channel_ref (McpChannel *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
channel_finalize (gpointer data)
{
  McpChannel *self = data;

  mcp_channel_close (self);
  mcp_buffer_clear (&self->framer.buffer);
  g_clear_error (&self->input_error);
  g_source_unref (self->source);
}

void
mcp_channel_unref (McpChannel *self)
{
  g_atomic_rc_box_release_full (self, channel_finalize);
}

void
mcp_channel_send (McpChannel *self, const char *message, gsize length)
{
  char *room;

  if (self->output != OUTPUT_OPEN)
    return;

  room = mcp_buffer_reserve (&self->backlog, length + 1);
  memcpy (room, message, length);
  room[length] = '\n';
  self->backlog.length += length + 1;
}

void
mcp_channel_write_now (McpChannel *self)
{
  if (self->link != NULL && wants_output (self, FALSE))
    write_backlog (self, NULL);
}

gsize
mcp_channel_get_backlog (McpChannel *self)
{
  return self->backlog.length;
}

void
mcp_channel_set_paused (McpChannel *self, gboolean paused)
{
  self->paused = paused;
  if (self->link != NULL)
    set_input_state (self, self->input);
}

gboolean
mcp_channel_input_is_file (McpChannel *self)
{
  return self->link != NULL && mcp_stream_io_input_is_file (self->link);
}

static void
deliver_now (McpChannel *self)
{
  if (self->delivering)
    return;

  mcp_channel_ref (self);
  deliver (self);
  mcp_channel_unref (self);
}

void
mcp_channel_stop_input (McpChannel *self)
{
  if (self->input == INPUT_DONE)
    return;

  set_input_state (self, INPUT_STOPPING);
  deliver_now (self);
}

void
mcp_channel_read_remaining (McpChannel *self)
{
  if (self->input == INPUT_DONE)
    return;

  self->read_to_empty = TRUE;
  deliver_now (self);
}

void
mcp_channel_close_output (McpChannel *self)
{
  if (self->output != OUTPUT_OPEN)
    return;

  self->output = OUTPUT_CLOSING;
  if (self->backlog.length == 0)
    finish_output (self);
}

void
mcp_channel_close (McpChannel *self)
{
  if (self->link == NULL)
    return;

  write_backlog (self, NULL);
  mcp_buffer_clear (&self->backlog);
  self->input = INPUT_DONE;
  self->output = OUTPUT_DONE;

  g_clear_pointer (&self->link, mcp_stream_io_free);
  g_source_destroy (self->source);
}
