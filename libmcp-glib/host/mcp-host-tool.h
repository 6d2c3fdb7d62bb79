/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "host/mcp-host-server.h"
#include "protocol/mcp-tool.h"

G_BEGIN_DECLS

#define MCP_TYPE_HOST_TOOL (mcp_host_tool_get_type ())

MCP_AVAILABLE_IN_1_2
G_DECLARE_FINAL_TYPE (McpHostTool, mcp_host_tool, MCP, HOST_TOOL, GObject)

MCP_AVAILABLE_IN_1_2
const char *mcp_host_tool_get_name (McpHostTool *self);
MCP_AVAILABLE_IN_1_2
McpHostServer *mcp_host_tool_get_server (McpHostTool *self);
MCP_AVAILABLE_IN_1_2
McpTool *mcp_host_tool_get_tool (McpHostTool *self);

G_END_DECLS
