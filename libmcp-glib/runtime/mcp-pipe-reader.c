/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "runtime/mcp-pipe-reader-private.h"

#include "runtime/mcp-watch-private.h"

#include <errno.h>
#include <gio/gunixinputstream.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define CHUNK_SIZE 65536
/* Also the size of a read, since every line of it costs a call. */
#define MAX_LINE 4096
#define MAX_UNFINISHED 3

struct _McpPipeReader
{
  GInputStream *pipe;
  int fd;
  McpWatch *watch;
  McpPipeReaderFunc func;
  gpointer user_data;
  GString *line; /* NULL unless it delivers lines */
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

static void
deliver_line (McpPipeReader *self, gsize length)
{
  g_autofree char *text = g_strchomp (g_utf8_make_valid (self->line->str, (gssize) length));

  g_string_erase (self->line, 0, (gssize) length);
  if (*text != '\0')
    self->func (text, strlen (text), self->user_data);
}

static void
deliver_lines (McpPipeReader *self, const char *data, const char *end)
{
  while (data < end)
    {
      const char *newline = memchr (data, '\n', end - data);
      const char *next = newline != NULL ? newline + 1 : end;

      g_string_append_len (self->line, data, next - data);
      while (self->line->len > MAX_LINE)
        deliver_line (self, MAX_LINE - measure_unfinished (self->line->str, MAX_LINE));
      if (newline != NULL)
        deliver_line (self, self->line->len);
      data = next;
    }
}

static void
deliver_characters (McpPipeReader *self, const char *data, gsize length)
{
  self->n_unfinished = measure_unfinished (data, length);
  length -= self->n_unfinished;
  memcpy (self->unfinished, data + length, self->n_unfinished);

  if (length > 0)
    self->func (data, length, self->user_data);
}

/* Returns what read() did. */
static gssize
read_chunk (McpPipeReader *self)
{
  char buffer[MAX_UNFINISHED + CHUNK_SIZE];
  gsize size = self->line != NULL ? MAX_LINE : CHUNK_SIZE;
  gssize n_read = TEMP_FAILURE_RETRY (read (self->fd, buffer + self->n_unfinished, size));

  if (n_read <= 0)
    return n_read;

  memcpy (buffer, self->unfinished, self->n_unfinished);
  if (self->line != NULL)
    deliver_lines (self, buffer, buffer + n_read);
  else
    deliver_characters (self, buffer, self->n_unfinished + n_read);
  return n_read;
}

static void
deliver_rest (McpPipeReader *self)
{
  gsize length = self->n_unfinished;

  self->n_unfinished = 0;
  if (self->line != NULL)
    deliver_line (self, self->line->len);
  else if (length > 0)
    self->func (self->unfinished, length, self->user_data);
}

/* One chunk for each iteration, so that a flood cannot starve the other sources. */
static void
on_readable (gpointer user_data)
{
  McpPipeReader *self = user_data;
  gssize n_read = read_chunk (self);

  if (n_read == 0 || (n_read < 0 && errno != EAGAIN))
    {
      mcp_watch_set_fd (self->watch, self->fd, 0);
      deliver_rest (self);
    }
}

McpPipeReader *
mcp_pipe_reader_new (GInputStream *pipe, McpPipeReaderFunc func, gpointer user_data)
{
  McpPipeReader *self = g_new0 (McpPipeReader, 1);

  self->pipe = g_object_ref (pipe);
  self->fd = g_unix_input_stream_get_fd (G_UNIX_INPUT_STREAM (pipe));
  self->func = func;
  self->user_data = user_data;
  self->watch = mcp_watch_new (g_main_context_get_thread_default (), on_readable, self);
  mcp_watch_set_fd (self->watch, self->fd, G_IO_IN);
  return self;
}

McpPipeReader *
mcp_pipe_reader_new_for_lines (GInputStream *pipe, McpPipeReaderFunc func, gpointer user_data)
{
  McpPipeReader *self = mcp_pipe_reader_new (pipe, func, user_data);

  self->line = g_string_new (NULL);
  return self;
}

void
mcp_pipe_reader_free (McpPipeReader *self)
{
  mcp_watch_free (self->watch);
  if (self->line != NULL)
    g_string_free (self->line, TRUE);
  g_object_unref (self->pipe);
  g_free (self);
}

void
mcp_pipe_reader_flush (McpPipeReader *self)
{
  int available = 0;
  gssize n_read;

  ioctl (self->fd, FIONREAD, &available);
  while (available > 0 && (n_read = read_chunk (self)) > 0)
    available -= (int) n_read;

  deliver_rest (self);
}
