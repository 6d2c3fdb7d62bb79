/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/* A queue of bytes that is contiguous, and linear in time however it is filled and emptied.
 * Embedded in its owner. All zeroes is an empty buffer. */
typedef struct
{
  char *memory;
  gsize capacity;
  gsize start;
  gsize length;
} McpBuffer;

MCP_PRIVATE_API
void mcp_buffer_make_room (McpBuffer *self, gsize room);
/* Gives back the memory that the content does not need. */
void mcp_buffer_trim (McpBuffer *self);
MCP_PRIVATE_API
void mcp_buffer_clear (McpBuffer *self);

static inline char *
mcp_buffer_peek (const McpBuffer *self)
{
  return self->memory + self->start;
}

/* Returns space for @room bytes after the content. Add what was used of it to the length. */
static inline char *
mcp_buffer_reserve (McpBuffer *self, gsize room)
{
  if (G_UNLIKELY (self->capacity - self->start - self->length < room))
    mcp_buffer_make_room (self, room);
  return mcp_buffer_peek (self) + self->length;
}

static inline void
mcp_buffer_append (McpBuffer *self, const char *data, gsize length)
{
  if (length == 0)
    return;
  memcpy (mcp_buffer_reserve (self, length), data, length);
  self->length += length;
}

/* The bytes stay where they are until the buffer next grows or is trimmed. */
static inline void
mcp_buffer_consume (McpBuffer *self, gsize length)
{
  self->length -= length;
  self->start = self->length > 0 ? self->start + length : 0;
}

G_END_DECLS
