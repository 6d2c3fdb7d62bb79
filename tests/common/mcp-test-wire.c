/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "mcp-test-private.h"

#include <gio/gunixoutputstream.h>
#include <glib-unix.h>

static void
clear_source (GSource **source)
{
  if (*source != NULL)
    g_source_destroy (*source);
  g_clear_pointer (source, g_source_unref);
}

static GSource *
attach (GSource *source, GPollableSourceFunc func, McpTestWire *self)
{
  g_source_set_callback (source, G_SOURCE_FUNC (func), self, NULL);
  g_source_attach (source, g_main_context_get_thread_default ());

  return source;
}

McpTestWire *
mcp_test_wire_new (void (*on_received) (gpointer user_data), gpointer user_data)
{
  McpTestWire *self = g_new0 (McpTestWire, 1);

  self->received = g_string_new (NULL);
  self->unsent = g_string_new (NULL);
  self->on_received = on_received;
  self->user_data = user_data;

  return self;
}

void
mcp_test_wire_free (McpTestWire *self)
{
  clear_source (&self->read_source);
  clear_source (&self->write_source);
  g_clear_object (&self->input);
  g_clear_object (&self->output);
  g_string_free (self->received, TRUE);
  g_string_free (self->unsent, TRUE);
  g_free (self);
}

void
mcp_test_wire_connect (McpTestWire *self, GInputStream *input, GOutputStream *output)
{
  g_set_object (&self->input, input);
  g_set_object (&self->output, output);

  /* Or a write that is larger than the pipe would block. */
  if (G_IS_UNIX_OUTPUT_STREAM (output))
    g_unix_set_fd_nonblocking (g_unix_output_stream_get_fd (G_UNIX_OUTPUT_STREAM (output)), TRUE,
                               NULL);

  mcp_test_wire_set_reading (self, TRUE);
}

/* TRUE if there may be more. Any error is the end: a socket closed with data unread is reset. */
static gboolean
read_once (McpTestWire *self)
{
  g_autoptr (GError) error = NULL;
  char buffer[65536];
  gssize length = g_pollable_input_stream_read_nonblocking (G_POLLABLE_INPUT_STREAM (self->input),
                                                            buffer, sizeof buffer, NULL, &error);

  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK))
    return FALSE;

  if (length > 0)
    g_string_append_len (self->received, buffer, length);
  else
    {
      self->input_ended = TRUE;
      clear_source (&self->read_source);
    }

  if (self->on_received != NULL)
    self->on_received (self->user_data);

  return length > 0;
}

static gboolean
on_readable (GObject *stream, gpointer user_data)
{
  read_once (user_data);

  return G_SOURCE_CONTINUE;
}

void
mcp_test_wire_set_reading (McpTestWire *self, gboolean reading)
{
  clear_source (&self->read_source);

  if (reading && self->input != NULL && !self->input_ended)
    self->read_source =
        attach (g_pollable_input_stream_create_source (G_POLLABLE_INPUT_STREAM (self->input), NULL),
                on_readable, self);
}

void
mcp_test_wire_drain (McpTestWire *self)
{
  while (self->read_source != NULL && read_once (self))
    continue;
}

/* TRUE if some is left. What the other side can no longer take is dropped. */
static gboolean
write_all_possible (McpTestWire *self)
{
  while (self->n_written < self->unsent->len)
    {
      g_autoptr (GError) error = NULL;
      gssize length = g_pollable_output_stream_write_nonblocking (
          G_POLLABLE_OUTPUT_STREAM (self->output), self->unsent->str + self->n_written,
          self->unsent->len - self->n_written, NULL, &error);

      if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK))
        return TRUE;
      if (length < 0)
        break;
      self->n_written += length;
    }

  g_string_truncate (self->unsent, 0);
  self->n_written = 0;
  clear_source (&self->write_source);

  if (self->closing && self->socket != NULL)
    g_socket_shutdown (self->socket, FALSE, TRUE, NULL);
  else if (self->closing)
    g_output_stream_close (self->output, NULL, NULL);

  return FALSE;
}

static gboolean
on_writable (GObject *stream, gpointer user_data)
{
  return write_all_possible (user_data);
}

static void
flush (McpTestWire *self)
{
  if (self->output != NULL && self->write_source == NULL && write_all_possible (self))
    self->write_source = attach (
        g_pollable_output_stream_create_source (G_POLLABLE_OUTPUT_STREAM (self->output), NULL),
        on_writable, self);
}

void
mcp_test_wire_send (McpTestWire *self, const char *data, gsize length)
{
  g_assert_false (self->closing);

  g_string_append_len (self->unsent, data, (gssize) length);
  flush (self);
}

void
mcp_test_wire_end_sending (McpTestWire *self)
{
  if (self->closing)
    return;

  self->closing = TRUE;
  flush (self);
}

void
mcp_test_wire_end_reading (McpTestWire *self)
{
  clear_source (&self->read_source);
  self->input_ended = TRUE;

  /* Only a full hang-up can be seen from the other end of a socket without writing. */
  if (self->socket != NULL)
    g_socket_shutdown (self->socket, TRUE, TRUE, NULL);
  else
    g_input_stream_close (self->input, NULL, NULL);
}
