/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/* The process's way to stderr: a bounded queue, written without waiting by whoever adds to it,
 * and by a thread when stderr is slow. Every function is thread-safe. */

typedef enum
{
  MCP_LOG_URGENCY_BATCHED, /* a line that can wait a moment for others */
  MCP_LOG_URGENCY_PROMPT,  /* a line that a crash must not take with it */
  MCP_LOG_URGENCY_RAW,     /* as prompt, but any piece of text */
  MCP_LOG_URGENCY_FATAL,   /* a line that is never dropped */
} McpLogUrgency;

typedef struct
{
  /* Appends the line that reports a loss. Must not log. */
  void (*describe_loss) (GString *line, guint64 n_lines);
  /* Takes what was written to descriptor 1. */
  void (*printed) (const char *text, gsize length);
} McpLogSinkHooks;

/* Comes before the rest. Only the first call counts. */
void mcp_log_sink_start (const McpLogSinkHooks *hooks);
void mcp_log_sink_write (const char *text, gsize length, McpLogUrgency urgency);
gboolean mcp_log_sink_capture_stdout (GError **error);
void mcp_log_sink_flush (double seconds);

G_END_DECLS
