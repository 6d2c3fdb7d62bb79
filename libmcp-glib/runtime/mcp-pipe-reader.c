/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "runtime/mcp-pipe-reader-private.h"

#include <errno.h>
#include <gio/gunixinputstream.h>
#include <glib-unix.h>
#include <sys/ioctl.h>

#define CHUNK_SIZE 65536
#define MAX_UNFINISHED 3

struct _McpPipeReader
{
  GInputStream *pipe;
  GSource *source;
  McpPipeReaderFunc func;
  gpointer user_data;
  int fd;
  char unfinished[MAX_UNFINISHED];
  gsize n_unfinished;
};

/* How many bytes at the end are the start of a character. */
static gsize
measure_unfinished (const char *data, gsize length)
{
  for (gsize back = 1; back <= MIN (length, MAX_UNFINISHED); back++)
    {
      const char *byte = data + length - back;

      if ((*byte & 0xc0) != 0x80)
        return g_utf8_next_char (byte) > data + length ? back : 0;
    }

  return 0;
}

/* Returns what read() did. */
static gssize
read_chunk (McpPipeReader *self)
{
  char buffer[MAX_UNFINISHED + CHUNK_SIZE];
  gssize n_read = TEMP_FAILURE_RETRY (read (self->fd, buffer + self->n_unfinished, CHUNK_SIZE));
  gsize length;

  if (n_read <= 0)
    return n_read;

  memcpy (buffer, self->unfinished, self->n_unfinished);
  length = self->n_unfinished + n_read;

  self->n_unfinished = measure_unfinished (buffer, length);
  length -= self->n_unfinished;
  memcpy (self->unfinished, buffer + length, self->n_unfinished);

  if (length > 0)
    self->func (buffer, length, self->user_data);
  return n_read;
}

/* One chunk for each iteration, so that a flood cannot starve the other sources. */
static gboolean
on_readable (int fd, GIOCondition condition, gpointer user_data)
{
  gssize n_read = read_chunk (user_data);

  return n_read > 0 || (n_read < 0 && errno == EAGAIN) ? G_SOURCE_CONTINUE : G_SOURCE_REMOVE;
}

McpPipeReader *
mcp_pipe_reader_new (GInputStream *pipe, McpPipeReaderFunc func, gpointer user_data)
{
  McpPipeReader *self = g_new0 (McpPipeReader, 1);

  self->pipe = g_object_ref (pipe);
  self->fd = g_unix_input_stream_get_fd (G_UNIX_INPUT_STREAM (pipe));
  self->func = func;
  self->user_data = user_data;

  self->source = g_unix_fd_source_new (self->fd, G_IO_IN);
  g_source_set_static_name (self->source, "[mcp-glib] command output");
  g_source_set_callback (self->source, G_SOURCE_FUNC (on_readable), self, NULL);
  g_source_attach (self->source, g_main_context_get_thread_default ());
  return self;
}

void
mcp_pipe_reader_free (McpPipeReader *self)
{
  g_source_destroy (self->source);
  g_source_unref (self->source);
  g_object_unref (self->pipe);
  g_free (self);
}

void
mcp_pipe_reader_finish (McpPipeReader *self)
{
  int available = 0;
  gssize n_read;

  g_source_destroy (self->source);

  ioctl (self->fd, FIONREAD, &available);
  while (available > 0 && (n_read = read_chunk (self)) > 0)
    available -= (int) n_read;

  if (self->n_unfinished > 0)
    self->func (self->unfinished, self->n_unfinished, self->user_data);
  self->n_unfinished = 0;
}
