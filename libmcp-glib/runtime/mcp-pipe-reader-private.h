/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/* Keeps a child's pipe empty, on the thread-default context. */
typedef struct _McpPipeReader McpPipeReader;

/* No piece but the last ends inside a UTF-8 character. It must not free the drain. */
typedef void (*McpPipeReaderFunc) (const char *data, gsize length, gpointer user_data);

/* @pipe is a non-blocking GUnixInputStream. */
McpPipeReader *mcp_pipe_reader_new (GInputStream *pipe, McpPipeReaderFunc func, gpointer user_data);
void mcp_pipe_reader_free (McpPipeReader *self);

/* Delivers what the pipe holds now, and stops. It does not wait for the end of the pipe, which a
 * daemon could keep open for ever. */
void mcp_pipe_reader_finish (McpPipeReader *self);

G_END_DECLS
