/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/* Reads and writes any GIOStream without waiting, on behalf of a GSource. A side that has a
 * descriptor is polled by that source and used directly. Any other side runs GIO's asynchronous
 * calls, and a call here gives the result of the one that the last call started. */
typedef struct _McpLink McpLink;

#define MCP_LINK_AGAIN (-2)
#define MCP_LINK_CHUNK (64 * 1024)

/* @source has to be attached, and to outlive the link. */
McpLink *mcp_link_new (GIOStream *stream, GSource *source);
/* Closes the stream as well. */
void mcp_link_free (McpLink *self);

/* For long messages. If a pipe holds only one chunk, its two ends take turns, and each has to be
 * woken for every chunk. */
void mcp_link_widen (McpLink *self);

gboolean mcp_link_input_is_file (McpLink *self);
/* Whether input wakes the source. It does not at first. */
void mcp_link_watch_input (McpLink *self, gboolean watch);
/* Whether a read is worth trying. @polled: the source is past its poll in this iteration. */
gboolean mcp_link_can_read (McpLink *self, gboolean polled);
/* Whether bytes have left the stream that mcp_link_read() has not given out. */
gboolean mcp_link_has_read_ahead (McpLink *self);
/* @buffer holds MCP_LINK_CHUNK bytes. Returns a count, 0 at the end, -1 or MCP_LINK_AGAIN. */
gssize mcp_link_read (McpLink *self, char *buffer, GError **error);

gboolean mcp_link_can_write (McpLink *self, gboolean polled);
/* Returns a count, -1 or MCP_LINK_AGAIN. After the last, offer the same bytes or more. */
gssize mcp_link_write (McpLink *self, const char *data, gsize length, GError **error);
/* Whether the last poll found the reader of the output gone. */
gboolean mcp_link_reader_is_gone (McpLink *self);
void mcp_link_unwatch_output (McpLink *self);
void mcp_link_close_output (McpLink *self);

G_END_DECLS
