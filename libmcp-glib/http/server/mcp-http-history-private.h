/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/* The latest events of a stream, as text. They are numbered from 1. All zeroes is empty. */
typedef struct
{
  GQueue events; /* GString */
  gsize size;
  guint64 last;
} McpHttpHistory;

/* Takes the event that is numbered one past the last. */
static inline void
mcp_http_history_push (McpHttpHistory *self, GString *event)
{
  g_queue_push_tail (&self->events, event);
  self->size += event->allocated_len;
  self->last++;
}

/* Forgets the oldest events until those that are left fit @size or number @n_kept. */
static inline void
mcp_http_history_trim (McpHttpHistory *self, gsize size, guint n_kept)
{
  while (self->size > size && self->events.length > n_kept)
    {
      GString *event = g_queue_pop_head (&self->events);

      self->size -= event->allocated_len;
      g_string_free (event, TRUE);
    }
}

/* The link of the first event that is still known after the one numbered @number. */
static inline GList *
mcp_http_history_after (McpHttpHistory *self, guint64 number)
{
  guint n_missed = MIN (self->last - number, self->events.length);

  return g_queue_peek_nth_link (&self->events, self->events.length - n_missed);
}

G_END_DECLS
