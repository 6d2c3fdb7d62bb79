/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

/* The latest output of a command, both streams in the order of arrival, so that one offset pages
 * through all of it. */
typedef struct _ExecSpool ExecSpool;

typedef struct
{
  char *text[2];  /* valid UTF-8, by McpCommandStream */
  guint64 offset; /* later than was asked for if that part is gone */
  guint64 next_offset;
} ExecPage;

/* @label names the encoding of the output. If it is NULL, the output itself tells. */
ExecSpool *exec_spool_new (gsize capacity, const char *label);
void exec_spool_free (ExecSpool *self);

void exec_spool_append (ExecSpool *self, McpCommandStream stream, GBytes *bytes);

/* How much was ever appended, and how much of that is held. */
guint64 exec_spool_get_end (ExecSpool *self);
gsize exec_spool_get_size (ExecSpool *self);

/* At most @max_bytes of output, which must be 4 or more, ending between characters. */
void exec_spool_read (ExecSpool *self, guint64 offset, gsize max_bytes, ExecPage *page);
void exec_page_clear (ExecPage *page);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ExecPage, exec_page_clear)

G_END_DECLS
