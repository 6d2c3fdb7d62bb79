/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "protocol/mcp-feature.h"

G_BEGIN_DECLS

/**
 * McpToolHints:
 * @MCP_TOOL_HINTS_NONE: assume the worst
 * @MCP_TOOL_HINTS_READ_ONLY: the tool changes nothing
 * @MCP_TOOL_HINTS_IDEMPOTENT: a second call with the same arguments has no further effect
 * @MCP_TOOL_HINTS_NON_DESTRUCTIVE: the tool only adds; it never removes or overwrites
 * @MCP_TOOL_HINTS_CLOSED_WORLD: the tool does not reach outside systems, such as the web
 *
 * What a tool says about its effects. Hosts use the hints to decide when to ask the user, and a
 * server uses the first two to tell whether a failed call is safe to retry.
 */
typedef enum
{
  MCP_TOOL_HINTS_NONE = 0,
  MCP_TOOL_HINTS_READ_ONLY = 1 << 0,
  MCP_TOOL_HINTS_IDEMPOTENT = 1 << 1,
  MCP_TOOL_HINTS_NON_DESTRUCTIVE = 1 << 2,
  MCP_TOOL_HINTS_CLOSED_WORLD = 1 << 3,
} McpToolHints;

#define MCP_TYPE_TOOL_HINTS (mcp_tool_hints_get_type ())
#define MCP_TYPE_TOOL (mcp_tool_get_type ())

MCP_AVAILABLE_IN_ALL
_MCP_DECLARE_OPAQUE_TYPE (McpTool, mcp_tool, TOOL)

MCP_AVAILABLE_IN_ALL
GType mcp_tool_hints_get_type (void);
MCP_AVAILABLE_IN_ALL
McpTool *mcp_tool_new (const char *name, const char *description, const char *input_schema);
MCP_AVAILABLE_IN_ALL
McpTool *mcp_tool_new_from_json (JsonNode *definition, GError **error);
MCP_AVAILABLE_IN_ALL
JsonNode *mcp_tool_get_input_schema (McpTool *self);
MCP_AVAILABLE_IN_ALL
JsonNode *mcp_tool_get_output_schema (McpTool *self);
MCP_AVAILABLE_IN_ALL
void mcp_tool_set_output_schema (McpTool *self, const char *output_schema);
MCP_AVAILABLE_IN_ALL
McpToolHints mcp_tool_get_hints (McpTool *self);
MCP_AVAILABLE_IN_ALL
void mcp_tool_set_hints (McpTool *self, McpToolHints hints);
MCP_AVAILABLE_IN_ALL
gboolean mcp_tool_get_idempotency (McpTool *self);
MCP_AVAILABLE_IN_ALL
void mcp_tool_set_idempotency (McpTool *self, gboolean idempotency);
MCP_AVAILABLE_IN_ALL
gboolean mcp_tool_get_validate (McpTool *self);
MCP_AVAILABLE_IN_ALL
void mcp_tool_set_validate (McpTool *self, gboolean validate);
MCP_AVAILABLE_IN_1_2
gboolean mcp_tool_get_exact_numbers (McpTool *self);
MCP_AVAILABLE_IN_1_2
void mcp_tool_set_exact_numbers (McpTool *self, gboolean exact_numbers);

G_END_DECLS
