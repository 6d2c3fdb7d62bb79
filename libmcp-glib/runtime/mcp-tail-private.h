/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/* The end of a stream of any length, and a little of its start, in bounded memory. */
typedef struct _McpTail McpTail;

McpTail *mcp_tail_new (guint max_lines, gsize max_bytes);
void mcp_tail_free (McpTail *self);

void mcp_tail_append (McpTail *self, const char *data, gsize length);

/* Valid UTF-8 within both limits; NUL and invalid bytes become U+FFFD. The counts, which may be
 * NULL, are of the bytes and line ends of the stream that came before it. */
char *mcp_tail_dup_text (McpTail *self, guint64 *dropped_bytes, guint64 *dropped_lines);

/* The bytes as they came: all of them if they are within the limits, with an empty @head. Otherwise
 * @head has up to a quarter of the limits, the result has the rest, and the counts are of what lies
 * between. */
GBytes *mcp_tail_dup_excerpt (McpTail *self,
                              GBytes **head,
                              guint64 *dropped_bytes,
                              guint64 *dropped_lines);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpTail, mcp_tail_free)

G_END_DECLS
