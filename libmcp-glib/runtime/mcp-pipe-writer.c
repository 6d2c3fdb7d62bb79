/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "runtime/mcp-pipe-writer-private.h"

#include "runtime/mcp-buffer-private.h"
#include "runtime/mcp-watch-private.h"

#include <errno.h>
#include <gio/gunixoutputstream.h>
#include <unistd.h>

struct _McpPipeWriter
{
  GOutputStream *pipe;
  int fd;
  McpWatch *watch;
  McpBuffer backlog;
  gboolean closing;
};

/* Returns FALSE if the reader is gone. */
static gboolean
write_backlog (McpPipeWriter *self)
{
  McpBuffer *backlog = &self->backlog;
  gssize count = 0;
  gboolean broken;

  if (backlog->length > 0)
    count = TEMP_FAILURE_RETRY (write (self->fd, mcp_buffer_peek (backlog), backlog->length));
  broken = count < 0 && errno != EAGAIN;

  mcp_buffer_consume (backlog, broken ? backlog->length : (gsize) MAX (count, 0));
  mcp_watch_set_fd (self->watch, self->fd, backlog->length > 0 ? G_IO_OUT : 0);
  if (backlog->length > 0)
    return TRUE;

  mcp_buffer_clear (backlog);
  self->closing |= broken;
  if (self->closing)
    g_output_stream_close (self->pipe, NULL, NULL);
  return !broken;
}

static void
on_writable (gpointer user_data)
{
  write_backlog (user_data);
}

McpPipeWriter *
mcp_pipe_writer_new (GOutputStream *pipe)
{
  McpPipeWriter *self = g_new0 (McpPipeWriter, 1);

  self->pipe = g_object_ref (pipe);
  self->fd = g_unix_output_stream_get_fd (G_UNIX_OUTPUT_STREAM (pipe));
  self->watch = mcp_watch_new (g_main_context_get_thread_default (), on_writable, self);
  return self;
}

void
mcp_pipe_writer_free (McpPipeWriter *self)
{
  mcp_watch_free (self->watch);
  mcp_buffer_clear (&self->backlog);
  g_object_unref (self->pipe);
  g_free (self);
}

gboolean
mcp_pipe_writer_write (McpPipeWriter *self, GBytes *bytes)
{
  if (self->closing)
    return FALSE;

  mcp_buffer_append (&self->backlog, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
  return write_backlog (self);
}

gsize
mcp_pipe_writer_get_backlog (McpPipeWriter *self)
{
  return self->backlog.length;
}

void
mcp_pipe_writer_close (McpPipeWriter *self)
{
  self->closing = TRUE;
  write_backlog (self);
}
