/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "runtime/mcp-buffer-private.h"

#define MIN_CAPACITY 4096

static void
compact (McpBuffer *self)
{
  if (self->start > 0)
    memmove (self->memory, mcp_buffer_peek (self), self->length);
  self->start = 0;
}

void
mcp_buffer_make_room (McpBuffer *self, gsize room)
{
  gsize needed;

  /* Moving is paid for by the bytes that were consumed, which keeps the total linear. */
  if (self->start >= self->length)
    compact (self);

  needed = self->start + self->length + room;
  if (needed > self->capacity)
    {
      self->capacity = MAX (MAX (needed, 2 * self->capacity), MIN_CAPACITY);
      self->memory = g_realloc (self->memory, self->capacity);
    }
}

void
mcp_buffer_trim (McpBuffer *self)
{
  compact (self);
  self->memory = g_realloc (self->memory, self->length);
  self->capacity = self->length;
}

void
mcp_buffer_clear (McpBuffer *self)
{
  g_free (self->memory);
  *self = (McpBuffer){ NULL };
}
