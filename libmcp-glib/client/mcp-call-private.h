/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "client/mcp-call.h"

G_BEGIN_DECLS

/* The values of its properties. */
typedef struct
{
  double timeout;
  double stall_timeout;
  McpLogLevel log_level;
  JsonNode *meta;
  JsonNode *capabilities;
  gboolean allow_task;
} McpCallSettings;

typedef enum
{
  MCP_CALL_SIGNAL_PROGRESS,
  MCP_CALL_SIGNAL_LOG_MESSAGE,
  MCP_CALL_SIGNAL_TASK_CHANGED,
  MCP_CALL_SIGNAL_QUESTION,
  MCP_CALL_N_SIGNALS,
} McpCallSignal;

extern guint mcp_call_signals[MCP_CALL_N_SIGNALS];

const McpCallSettings *mcp_call_get_settings (McpCall *self);
/* @self may be NULL. */
gboolean mcp_call_has_handler (McpCall *self, McpCallSignal signal);
void mcp_call_set_outcome (McpCall *self, double elapsed, double limit, JsonNode *error_data);

G_END_DECLS
