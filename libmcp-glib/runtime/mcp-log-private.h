/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

typedef enum
{
  MCP_LOG_FORMAT_TEXT,
  MCP_LOG_FORMAT_JSON,
  MCP_LOG_FORMAT_JOURNAL, /* text with the priority prefix that systemd reads, and no time */
} McpLogFormat;

typedef struct
{
  const char *key;
  const char *text; /* NULL for a number */
  double number;
} McpLogField;

/* Becomes the process's GLib log writer, so it is for programs only. Each message is then one
 * line on stderr, and logging never waits: when stderr is full, lines are dropped and counted.
 * A later call only changes the format. */
MCP_PRIVATE_API
void mcp_log_install (McpLogFormat format);

/* Writes one line, whatever G_MESSAGES_DEBUG says, from any thread. At G_LOG_LEVEL_INFO and below
 * it is cheap: nothing is allocated, and lines share their system calls. */
MCP_PRIVATE_API
void mcp_log_record (GLogLevelFlags level,
                     const char *domain,
                     const char *message,
                     const McpLogField *fields,
                     gsize n_fields);

/* Waits up to @seconds for stderr to take what is queued. exit() does this briefly by itself. */
MCP_PRIVATE_API
void mcp_log_flush (double seconds);

/* Keeps the C library's stderr stream from blocking, with glibc. */
void mcp_log_capture_stderr (void);
/* Points descriptor 1 at the log. */
gboolean mcp_log_capture_stdout (GError **error);
/* Does at once what becomes of text that is written there. */
void mcp_log_print (const char *text, gsize length);

G_END_DECLS
