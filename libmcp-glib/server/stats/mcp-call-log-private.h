/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server/mcp-invocation-private.h"

G_BEGIN_DECLS

/* Logs one line for a tool call, which began at @start in real time. */
void mcp_call_log_write (const McpInvocation *call,
                         const McpCallEnd *end,
                         gint64 start,
                         gboolean with_arguments);

G_END_DECLS
