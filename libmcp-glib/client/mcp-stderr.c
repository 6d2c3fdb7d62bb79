/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "client/mcp-stderr-private.h"

#include <string.h>

#define MAX_LINE 4096
#define TAIL_LINES 10
#define TAIL_BYTES 4096
/* Enough for the largest pipe, and an end if a descendant keeps writing. */
#define MAX_FINAL_READS 64

struct _McpStderr
{
  GPollableInputStream *stream;
  GSource *source;
  McpStderrFunc func;
  gpointer user_data;
  GString *line;
  GQueue tail;
  gsize tail_bytes;
};

static void
end_line (McpStderr *self)
{
  char *line = g_strchomp (g_utf8_make_valid (self->line->str, (gssize) self->line->len));

  g_string_truncate (self->line, 0);
  if (line[0] == '\0')
    {
      g_free (line);
      return;
    }

  g_queue_push_tail (&self->tail, line);
  self->tail_bytes += strlen (line);
  while (self->tail.length > TAIL_LINES || (self->tail.length > 1 && self->tail_bytes > TAIL_BYTES))
    {
      g_autofree char *oldest = g_queue_pop_head (&self->tail);

      self->tail_bytes -= strlen (oldest);
    }

  self->func (line, self->user_data);
}

/* Returns whether there may be more to read at once. */
static gboolean
read_chunk (McpStderr *self)
{
  g_autoptr (GError) error = NULL;
  char chunk[16384];
  gssize length;

  if (self->stream == NULL)
    return FALSE;

  length =
      g_pollable_input_stream_read_nonblocking (self->stream, chunk, sizeof chunk, NULL, &error);
  for (gssize i = 0; i < length; i++)
    {
      gboolean inside_character = (chunk[i] & 0xc0) == 0x80 && self->line->len < MAX_LINE + 3;

      if (chunk[i] == '\n' || (self->line->len >= MAX_LINE && !inside_character))
        end_line (self);
      if (chunk[i] != '\n')
        g_string_append_c (self->line, chunk[i]);
    }

  if (length <= 0 && !g_error_matches (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK))
    {
      end_line (self);
      mcp_stderr_stop (self);
    }

  return length > 0;
}

static gboolean
on_readable (GObject *stream, gpointer user_data)
{
  read_chunk (user_data);
  return G_SOURCE_CONTINUE;
}

McpStderr *
mcp_stderr_new (GPollableInputStream *stream, McpStderrFunc func, gpointer user_data)
{
  McpStderr *self = g_new0 (McpStderr, 1);

  self->stream = g_object_ref (stream);
  self->func = func;
  self->user_data = user_data;
  self->line = g_string_new (NULL);
  self->source = g_pollable_input_stream_create_source (stream, NULL);
  g_source_set_callback (self->source, G_SOURCE_FUNC (on_readable), self, NULL);
  g_source_attach (self->source, g_main_context_get_thread_default ());
  return self;
}

void
mcp_stderr_free (McpStderr *self)
{
  mcp_stderr_stop (self);
  g_string_free (self->line, TRUE);
  g_queue_clear_full (&self->tail, g_free);
  g_free (self);
}

void
mcp_stderr_read_remaining (McpStderr *self)
{
  for (guint i = 0; i < MAX_FINAL_READS; i++)
    if (!read_chunk (self))
      break;
  end_line (self);
}

void
mcp_stderr_stop (McpStderr *self)
{
  if (self->stream == NULL)
    return;

  g_source_destroy (self->source);
  g_clear_pointer (&self->source, g_source_unref);
  g_input_stream_close (G_INPUT_STREAM (self->stream), NULL, NULL);
  g_clear_object (&self->stream);
}

char *
mcp_stderr_dup_tail (McpStderr *self)
{
  GString *tail = g_string_new (NULL);

  for (GList *l = self->tail.head; l != NULL; l = l->next)
    g_string_append_printf (tail, "%s%s", l->prev != NULL ? "\n" : "", (char *) l->data);
  return g_string_free (tail, FALSE);
}
