/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "protocol/mcp-tool.h"

G_BEGIN_DECLS

/**
 * McpPlaceholderFunc:
 * @name: the argument that fills the placeholder
 * @value: its value as text
 * @before: what precedes the placeholder in the string that is being built
 * @user_data: the data that was passed with the function
 * @error: return location for an error
 *
 * Encodes a value for the place where it goes, or refuses it.
 *
 * Returns: (transfer full) (nullable): the text to insert, or %NULL with @error set
 */
typedef char *(*McpPlaceholderFunc) (const char *name,
                                     const char *value,
                                     const char *before,
                                     gpointer user_data,
                                     GError **error);

MCP_AVAILABLE_IN_ALL
char **mcp_placeholders_split (McpTool *tool, const char *text);
MCP_AVAILABLE_IN_ALL
char **mcp_placeholders_fill (McpTool *tool,
                              const char *text,
                              JsonObject *arguments,
                              McpPlaceholderFunc encode,
                              gpointer user_data,
                              GError **error);
MCP_AVAILABLE_IN_ALL
JsonNode *mcp_placeholders_fill_json (McpTool *tool, JsonNode *pattern, JsonObject *arguments);

G_END_DECLS
