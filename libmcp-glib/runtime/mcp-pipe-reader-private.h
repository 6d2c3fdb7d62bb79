/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/* Keeps a child's pipe empty, on the thread-default context. */
typedef struct _McpPipeReader McpPipeReader;

/* It must not free the reader. */
typedef void (*McpPipeReaderFunc) (const char *data, gsize length, gpointer user_data);

/* @pipe is a non-blocking GUnixInputStream. @func gets its bytes unchanged, and no piece but the
 * last ends inside a UTF-8 character. */
McpPipeReader *mcp_pipe_reader_new (GInputStream *pipe, McpPipeReaderFunc func, gpointer user_data);
/* For a log. @func gets each line that is not blank as NUL-terminated UTF-8, without the white
 * space at its end. A line of more than 4 KiB comes in pieces. */
McpPipeReader *mcp_pipe_reader_new_for_lines (GInputStream *pipe,
                                              McpPipeReaderFunc func,
                                              gpointer user_data);
void mcp_pipe_reader_free (McpPipeReader *self);

/* Delivers all that the pipe holds now, even half a line, and goes on reading. It does not wait for
 * the end of the pipe, which a daemon could keep open for ever. */
void mcp_pipe_reader_flush (McpPipeReader *self);

G_END_DECLS
