/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "sql-tools.h"

/* Marking a tool as blocking is all it takes to have it run on the plugin's own threads. */
gboolean
sql_add_tool (McpPlugin *plugin,
              McpTool *tool,
              gboolean read_only,
              McpHandler handler,
              gpointer user_data,
              GError **error)
{
  mcp_feature_set_blocking (MCP_FEATURE (tool), TRUE);
  mcp_tool_set_exact_numbers (tool, TRUE);
  if (read_only)
    mcp_tool_set_hints (tool, mcp_tool_get_hints (tool) | MCP_TOOL_HINTS_READ_ONLY |
                                  MCP_TOOL_HINTS_CLOSED_WORLD);

  return mcp_plugin_add_tool (plugin, tool, handler, user_data, NULL, error);
}
