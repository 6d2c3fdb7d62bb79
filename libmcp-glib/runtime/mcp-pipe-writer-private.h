/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/* Feeds a child's pipe as fast as it is read, on the thread-default context. */
typedef struct _McpPipeWriter McpPipeWriter;

/* @pipe is a non-blocking GUnixOutputStream. */
McpPipeWriter *mcp_pipe_writer_new (GOutputStream *pipe);
void mcp_pipe_writer_free (McpPipeWriter *self);

/* Fails if the pipe was closed, at either end. */
gboolean mcp_pipe_writer_write (McpPipeWriter *self, GBytes *bytes);
/* How many bytes are not in the pipe yet. */
gsize mcp_pipe_writer_get_backlog (McpPipeWriter *self);
/* Gives the reader end of file after the backlog. */
void mcp_pipe_writer_close (McpPipeWriter *self);

G_END_DECLS
