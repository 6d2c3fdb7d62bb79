/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <json-glib/json-glib.h>

#include "protocol/mcp-log-level.h"

G_BEGIN_DECLS

#define MCP_TYPE_CALL (mcp_call_get_type ())

MCP_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (McpCall, mcp_call, MCP, CALL, GObject)

MCP_AVAILABLE_IN_ALL
McpCall *mcp_call_new (void);

MCP_AVAILABLE_IN_ALL
void mcp_call_set_timeout (McpCall *self, double seconds);
MCP_AVAILABLE_IN_ALL
void mcp_call_set_stall_timeout (McpCall *self, double seconds);
MCP_AVAILABLE_IN_ALL
void mcp_call_set_log_level (McpCall *self, McpLogLevel level);
MCP_AVAILABLE_IN_ALL
void mcp_call_set_meta (McpCall *self, JsonNode *meta);
MCP_AVAILABLE_IN_ALL
void mcp_call_set_capabilities (McpCall *self, JsonNode *capabilities);
MCP_AVAILABLE_IN_ALL
void mcp_call_set_allow_task (McpCall *self, gboolean allow_task);

MCP_AVAILABLE_IN_ALL
double mcp_call_get_elapsed (McpCall *self);
MCP_AVAILABLE_IN_ALL
double mcp_call_get_limit (McpCall *self);
MCP_AVAILABLE_IN_ALL
JsonNode *mcp_call_get_error_data (McpCall *self);

G_END_DECLS
