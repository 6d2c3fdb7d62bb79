/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "runtime/mcp-watch-private.h"

G_BEGIN_DECLS

/* Reads and writes any GIOStream without waiting, and wakes a watch when it is worth trying again.
 * A side that has a descriptor is used directly. Any other side runs GIO's asynchronous calls, and
 * a call here gives the result of the one that the last call started. */
typedef struct _McpStreamIO McpStreamIO;

#define MCP_STREAM_IO_AGAIN (-2)
#define MCP_STREAM_IO_CHUNK (64 * 1024)

/* @watch is on the thread-default context, and has to outlive the result. */
McpStreamIO *mcp_stream_io_new (GIOStream *stream, McpWatch *watch);
/* Closes the stream as well. */
void mcp_stream_io_free (McpStreamIO *self);

/* For long messages. If a pipe holds only one chunk, its two ends take turns, and each has to be
 * woken for every chunk. */
void mcp_stream_io_widen (McpStreamIO *self);

gboolean mcp_stream_io_input_is_file (McpStreamIO *self);
/* Whether input wakes the watch. It does not at first. */
void mcp_stream_io_watch_input (McpStreamIO *self, gboolean watch);
/* Whether a read is worth trying. @polled: what the watch has found counts too. */
gboolean mcp_stream_io_can_read (McpStreamIO *self, gboolean polled);
/* Whether bytes have left the stream that mcp_stream_io_read() has not given out. */
gboolean mcp_stream_io_has_read_ahead (McpStreamIO *self);
/* @buffer holds one chunk. Returns a count, 0 at the end, -1 or MCP_STREAM_IO_AGAIN. */
gssize mcp_stream_io_read (McpStreamIO *self, char *buffer, GError **error);

gboolean mcp_stream_io_can_write (McpStreamIO *self, gboolean polled);
/* Returns a count, -1 or MCP_STREAM_IO_AGAIN. After the last, offer the same bytes or more. */
gssize mcp_stream_io_write (McpStreamIO *self, const char *data, gsize length, GError **error);
/* Whether the watch has found the reader of the output gone. */
gboolean mcp_stream_io_reader_is_gone (McpStreamIO *self);
void mcp_stream_io_unwatch_output (McpStreamIO *self);
void mcp_stream_io_close_output (McpStreamIO *self);

G_END_DECLS
