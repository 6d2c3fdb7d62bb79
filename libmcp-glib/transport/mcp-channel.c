/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <errno.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "runtime/mcp-output-budget-private.h"
#include "runtime/mcp-turn-private.h"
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
/* An empty backlog beyond this size is given back at once. */
#define HUGE_CAPACITY (4 * 1024 * 1024)

/* A single late turn may only mean that the process was preempted. */
#define LATE_TURNS_BEFORE_OVERTAKING 2
#define MAX_READ_AHEAD (1024 * 1024)
#define MAX_OVERTAKING_LINE 2048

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

struct _McpChannel
{
  McpChannelCallbacks callbacks;
  gpointer user_data;

  /* NULL once closed. */
  McpWatch *watch;
  McpStreamIO *io;
  McpOutputAccount *account;

  gboolean dispatching;

  InputState input;
  McpFramer framer;
  GError *input_error;
  gboolean paused;
  gboolean undelivered;   /* a pause, or the end of a turn, came before the end of what was read */
  guint late_turns;       /* in a row, that ended so */
  gboolean delivering;    /* a callback holds a pointer into the framer */
  gboolean read_to_empty; /* mcp_channel_read_remaining() is at work */

  OutputState output;
  McpBuffer backlog;

  gboolean widened;
  McpTimer trim;
};

static gboolean
wants_input (McpChannel *self, gboolean polled)
{
  return self->input != INPUT_DONE && !self->paused && !self->delivering &&
         (self->undelivered || mcp_stream_io_can_read (self->io, polled));
}

static gboolean
wants_output (McpChannel *self, gboolean polled)
{
  return self->backlog.length > 0 && mcp_stream_io_can_write (self->io, polled);
}

/* For work that no descriptor will announce. */
static void
wake_if_needed (McpChannel *self)
{
  if (self->io != NULL && !self->dispatching &&
      (wants_input (self, FALSE) || wants_output (self, FALSE)))
    mcp_watch_wake (self->watch);
}

static void
set_input_state (McpChannel *self, InputState state)
{
  self->input = state;
  mcp_stream_io_watch_input (self->io, state == INPUT_OPEN && !self->paused);
}

/* A buffer that is still full belongs to a stalled peer, whose next move brings us back. */
static void
trim_buffers (gpointer user_data)
{
  McpChannel *self = user_data;

  if (self->delivering || MAX (self->framer.buffer.length, self->backlog.length) > KEPT_CAPACITY)
    return;

  mcp_buffer_trim (&self->framer.buffer);
  mcp_buffer_trim (&self->backlog);
#ifdef __GLIBC__
  /* Once it has seen large blocks, the allocator keeps them for itself. */
  malloc_trim (0);
#endif
}

static void
trim_later (McpChannel *self)
{
  mcp_timer_start (&self->trim, mcp_watch_get_timers (self->watch),
                   g_get_monotonic_time () + QUIET_SPELL, trim_buffers, self);
}

static inline void
note_size (McpChannel *self, const McpBuffer *buffer)
{
  if (G_LIKELY (buffer->length <= KEPT_CAPACITY))
    return;

  if (!self->widened)
    mcp_stream_io_widen (self->io);
  self->widened = TRUE;
  trim_later (self);
}

/* Returns the number of bytes that came. */
static gsize
read_chunk (McpChannel *self)
{
  McpBuffer *buffer = &self->framer.buffer;
  char *room = mcp_buffer_reserve (buffer, MCP_STREAM_IO_CHUNK);
  gssize count = mcp_stream_io_read (self->io, room, &self->input_error);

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

static gboolean
must_deliver_all (McpChannel *self)
{
  return self->read_to_empty || self->input == INPUT_STOPPING;
}

/* FALSE if a pause, a close or the end of the turn came first. */
static gboolean
deliver_lines (McpChannel *self)
{
  gint64 turn = mcp_turn_begin ();

  while (self->io != NULL && (!self->paused || must_deliver_all (self)))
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

      if (self->framer.buffer.length > 0 && mcp_turn_is_over (turn) && !must_deliver_all (self))
        break;
    }

  return FALSE;
}

static void
let_lines_overtake (McpChannel *self)
{
  gsize length;
  char *line;

  if (self->input == INPUT_OPEN && self->framer.buffer.length < MAX_READ_AHEAD &&
      mcp_stream_io_can_read (self->io, TRUE))
    read_chunk (self);

  self->delivering = TRUE;
  while (self->io != NULL &&
         (line = mcp_framer_preview (&self->framer, MAX_OVERTAKING_LINE, &length)) != NULL)
    {
      line[length] = '\0';
      if (self->callbacks.overtake (line, length, self->user_data))
        memset (line, ' ', length);
      line[length] = '\n';
    }
  self->delivering = FALSE;
}

static void
deliver (McpChannel *self)
{
  gsize total = 0;

  self->delivering = TRUE;
  while (!(self->undelivered = !deliver_lines (self)))
    {
      gsize count;

      if (self->input == INPUT_STOPPING && mcp_stream_io_has_read_ahead (self->io))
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
  self->late_turns = self->undelivered && !self->paused ? self->late_turns + 1 : 0;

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
  mcp_output_account_update (self->account, 0);
  mcp_stream_io_unwatch_output (self->io);

  if (self->callbacks.output_failed != NULL)
    self->callbacks.output_failed (error, self->user_data);
}

static void
on_evicted (gpointer user_data)
{
  g_autoptr (McpChannel) self = mcp_channel_ref (user_data);
  g_autoptr (GError) error = g_error_new_literal (
      G_IO_ERROR, G_IO_ERROR_NO_SPACE, "It did not read, and others needed the room (max-unsent)");

  if (self->output != OUTPUT_DONE)
    fail_output (self, error);
}

static gboolean
write_backlog (McpChannel *self, GError **error)
{
  McpBuffer *backlog = &self->backlog;
  gssize count = 0;

  note_size (self, backlog);
  for (gsize budget = WRITE_BUDGET; budget > 0 && backlog->length > 0; budget -= count)
    {
      count = mcp_stream_io_write (self->io, mcp_buffer_peek (backlog),
                                   MIN (backlog->length, budget), error);
      if (count < 0)
        break;
      mcp_buffer_consume (backlog, count);
    }

  /* The budget counts bytes, so a reader must not be able to hold much more memory than that. */
  if (backlog->capacity > (backlog->length > 0 ? KEPT_CAPACITY : HUGE_CAPACITY) &&
      backlog->length < backlog->capacity / 4 && (count < 0 || backlog->length == 0))
    mcp_buffer_trim (backlog);

  mcp_output_account_update (self->account, backlog->length);
  return count >= 0 || count == MCP_STREAM_IO_AGAIN;
}

static void
finish_output (McpChannel *self)
{
  self->output = OUTPUT_DONE;
  mcp_stream_io_close_output (self->io);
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
on_wake (gpointer user_data)
{
  g_autoptr (McpChannel) self = mcp_channel_ref (user_data);
  gboolean had_input = wants_input (self, TRUE);

  self->dispatching = TRUE;

  if (had_input)
    {
      if (!self->undelivered)
        read_chunk (self);
      deliver (self);

      if (self->io != NULL && self->callbacks.overtake != NULL &&
          self->late_turns >= LATE_TURNS_BEFORE_OVERTAKING)
        let_lines_overtake (self);
    }

  if (self->io != NULL && wants_output (self, TRUE))
    flush (self);

  /* What a peer sent before it left is delivered first. */
  if (self->io != NULL && !had_input && mcp_stream_io_reader_is_gone (self->io))
    {
      g_autoptr (GError) error =
          g_error_new_literal (G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE, g_strerror (EPIPE));

      fail_output (self, error);
    }

  if (self->io != NULL && !mcp_timer_is_running (&self->trim) &&
      MAX (self->framer.buffer.capacity, self->backlog.capacity) > KEPT_CAPACITY)
    trim_later (self);

  self->dispatching = FALSE;
  wake_if_needed (self);
}

McpChannel *
mcp_channel_new (GIOStream *stream,
                 gsize max_line,
                 const McpChannelCallbacks *callbacks,
                 gpointer user_data)
{
  GMainContext *context = g_main_context_get_thread_default ();
  McpChannel *self;

  g_return_val_if_fail (G_IS_IO_STREAM (stream), NULL);
  g_return_val_if_fail (callbacks != NULL, NULL);

  self = g_atomic_rc_box_new0 (McpChannel);
  self->callbacks = *callbacks;
  self->user_data = user_data;
  self->framer.max_line = max_line;
  self->watch = mcp_watch_new (context, on_wake, self);
  self->io = mcp_stream_io_new (stream, self->watch);
  self->account = mcp_output_account_new (context, on_evicted, self);

  set_input_state (self, INPUT_OPEN);
  wake_if_needed (self);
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
}

void
mcp_channel_unref (McpChannel *self)
{
  g_atomic_rc_box_release_full (self, channel_finalize);
}

gboolean
mcp_channel_reserve (McpChannel *self, gsize length, GError **error)
{
  return self->output != OUTPUT_OPEN || mcp_output_account_reserve (self->account, length, error);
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

  if (self->backlog.length > KEPT_CAPACITY)
    mcp_output_account_update (self->account, self->backlog.length);
  wake_if_needed (self);
}

void
mcp_channel_write_now (McpChannel *self)
{
  if (self->io != NULL && wants_output (self, FALSE))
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
  if (self->io != NULL)
    set_input_state (self, self->input);
  wake_if_needed (self);
}

gboolean
mcp_channel_input_is_file (McpChannel *self)
{
  return self->io != NULL && mcp_stream_io_input_is_file (self->io);
}

static void
deliver_now (McpChannel *self)
{
  if (self->delivering)
    return;

  mcp_channel_ref (self);
  deliver (self);
  wake_if_needed (self);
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
  if (self->io == NULL)
    return;

  write_backlog (self, NULL);
  mcp_buffer_clear (&self->backlog);
  self->input = INPUT_DONE;
  self->output = OUTPUT_DONE;

  g_clear_pointer (&self->io, mcp_stream_io_free);
  mcp_timer_stop (&self->trim);
  g_clear_pointer (&self->watch, mcp_watch_free);
  g_clear_pointer (&self->account, mcp_output_account_free);
}
