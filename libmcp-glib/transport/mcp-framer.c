/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "transport/mcp-framer-private.h"

#define BOM "\xef\xbb\xbf"

/* FALSE while too few bytes have come to tell. */
static gboolean
skip_bom (McpFramer *self)
{
  McpBuffer *buffer = &self->buffer;

  if (memcmp (mcp_buffer_peek (buffer), BOM, MIN (buffer->length, strlen (BOM))) == 0)
    {
      if (buffer->length < strlen (BOM))
        return FALSE;
      mcp_buffer_consume (buffer, strlen (BOM));
    }

  self->state = MCP_FRAMER_IN_LINE;
  return TRUE;
}

McpFrame
mcp_framer_next (McpFramer *self, const char **text, gsize *length)
{
  McpBuffer *buffer = &self->buffer;

  if (self->state == MCP_FRAMER_AT_START && (buffer->length == 0 || !skip_bom (self)))
    return MCP_FRAME_NONE;

  while (buffer->length > self->searched)
    {
      char *line = mcp_buffer_peek (buffer);
      char *newline = memchr (line + self->searched, '\n', buffer->length - self->searched);
      gsize size = newline != NULL ? (gsize) (newline - line) : buffer->length;
      gsize taken = size + (newline != NULL);
      gboolean skipping = self->state == MCP_FRAMER_SKIPPING;

      if (size > 0 && line[size - 1] == '\r')
        size--;

      if (newline == NULL && !skipping && size <= self->max_line)
        {
          self->searched = buffer->length;
          break;
        }

      mcp_buffer_consume (buffer, taken);
      self->previewed -= MIN (self->previewed, taken);
      self->searched = 0;
      self->state = newline != NULL ? MCP_FRAMER_IN_LINE : MCP_FRAMER_SKIPPING;
      if (skipping)
        continue;

      *text = line;
      *length = MIN (size, self->max_line);
      line[*length] = '\0';

      if (size > self->max_line)
        return MCP_FRAME_OVERSIZE;
      if (G_LIKELY (line[0] == '{') || strspn (line, " \t\r") < size)
        return MCP_FRAME_LINE;
    }

  return MCP_FRAME_NONE;
}

char *
mcp_framer_preview (McpFramer *self, gsize max_length, gsize *length)
{
  McpBuffer *buffer = &self->buffer;

  while (self->state == MCP_FRAMER_IN_LINE && self->previewed < buffer->length)
    {
      char *line = mcp_buffer_peek (buffer) + self->previewed;
      const char *newline = memchr (line, '\n', buffer->length - self->previewed);

      if (newline == NULL)
        break;

      *length = newline - line;
      self->previewed += *length + 1;
      if (*length > 0 && *length <= MIN (max_length, self->max_line))
        return line;
    }

  return NULL;
}
