/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/client/mcp-event-reader-private.h"

#include <string.h>

#define BOM "\xef\xbb\xbf"
/* Room for a field's name beside the largest message. */
#define FIELD_OVERHEAD 16

void
mcp_event_reader_init (McpEventReader *self, gsize max_size)
{
  *self = (McpEventReader){
    .retry_seconds = -1,
    .max_size = max_size,
    .line = g_string_new (NULL),
    .data = g_string_new (NULL),
  };
}

void
mcp_event_reader_clear (McpEventReader *self)
{
  g_string_free (self->line, TRUE);
  g_string_free (self->data, TRUE);
  g_free (self->last_id);
  g_free (self->type);
  g_free (self->id);
}

static gboolean
end_event (McpEventReader *self, McpEventFunc func, gpointer user_data)
{
  g_autofree char *type = g_steal_pointer (&self->type);
  gboolean go_on = TRUE;

  if (self->id != NULL)
    {
      g_free (self->last_id);
      self->last_id = g_steal_pointer (&self->id);
      if (self->last_id[0] == '\0')
        g_clear_pointer (&self->last_id, g_free);
    }

  if (self->data->len > 1)
    {
      g_string_truncate (self->data, self->data->len - 1);
      go_on = func (type != NULL && type[0] != '\0' ? type : "message", self->data->str,
                    self->data->len, user_data);
    }

  g_string_truncate (self->data, 0);
  return go_on;
}

static void
read_field (McpEventReader *self)
{
  char *name = self->line->str;
  char *end = name + self->line->len;
  char *value = memchr (name, ':', self->line->len);
  guint64 milliseconds;

  if (value == NULL)
    value = end;
  else
    *value++ = '\0';
  value += *value == ' ';

  if (g_str_equal (name, "data"))
    g_string_append_c (g_string_append_len (self->data, value, end - value), '\n');
  else if (g_str_equal (name, "event"))
    {
      g_free (self->type);
      self->type = g_strdup (value);
    }
  else if (g_str_equal (name, "id") && value + strlen (value) == end)
    {
      g_free (self->id);
      self->id = g_strdup (value);
    }
  else if (g_str_equal (name, "retry") &&
           g_ascii_string_to_unsigned (value, 10, 0, G_MAXUINT, &milliseconds, NULL))
    self->retry_seconds = (double) milliseconds / 1000;
}

static gboolean
end_line (McpEventReader *self, McpEventFunc func, gpointer user_data)
{
  if (!self->started && strncmp (self->line->str, BOM, strlen (BOM)) == 0)
    g_string_erase (self->line, 0, strlen (BOM));
  self->started = TRUE;

  if (self->line->len == 0)
    return end_event (self, func, user_data);

  read_field (self);
  g_string_truncate (self->line, 0);
  return TRUE;
}

gboolean
mcp_event_reader_feed (McpEventReader *self,
                       const char *chunk,
                       gsize length,
                       McpEventFunc func,
                       gpointer user_data)
{
  const char *end = chunk + length;

  while (chunk < end)
    {
      const char *stop;

      chunk += self->after_cr && *chunk == '\n';
      self->after_cr = FALSE;

      for (stop = chunk; stop < end && *stop != '\n' && *stop != '\r';)
        stop++;
      if (self->data->len + self->line->len + (stop - chunk) > self->max_size + FIELD_OVERHEAD)
        return FALSE;

      g_string_append_len (self->line, chunk, stop - chunk);
      if (stop == end)
        break;

      self->after_cr = *stop == '\r';
      chunk = stop + 1;
      if (!end_line (self, func, user_data))
        break;
    }

  return TRUE;
}
