/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* Drains a child's stderr on the thread-default context, and remembers how it ended. */
typedef struct _McpStderr McpStderr;

/* @line is valid UTF-8. An overlong line comes in pieces. */
typedef void (*McpStderrFunc) (const char *line, gpointer user_data);

McpStderr *mcp_stderr_new (GPollableInputStream *stream, McpStderrFunc func, gpointer user_data);
void mcp_stderr_free (McpStderr *self);

/* Reads what the pipe holds now, including a last line that has no newline. */
void mcp_stderr_read_remaining (McpStderr *self);
/* Closes the pipe. The tail stays. */
void mcp_stderr_stop (McpStderr *self);
char *mcp_stderr_dup_tail (McpStderr *self);

G_END_DECLS
