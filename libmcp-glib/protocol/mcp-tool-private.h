/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "protocol/mcp-feature-private.h"
#include "protocol/mcp-tool-headers-private.h"
#include "protocol/mcp-tool.h"
#include "json/mcp-schema.h"

G_BEGIN_DECLS

/* The argument that McpTool:idempotency adds. */
#define MCP_TOOL_IDEMPOTENCY_ARGUMENT "idempotency_key"

/* NULL until the tool is prepared, and when McpTool:validate is off. */
McpSchema *mcp_tool_get_input_validator (McpTool *self);
McpSchema *mcp_tool_get_output_validator (McpTool *self);

/* How to build nodes for the handler of @feature, which may be NULL. */
McpJsonKeep mcp_feature_get_keep (McpFeature *feature);

/* Makes @arguments, in @document, what the handler is to get, or fails in MCP_ERROR. Any thread
 * may call this for a prepared tool, if no other uses the document meanwhile. */
gboolean mcp_tool_check_arguments (McpTool *self,
                                   McpJsonDocument *document,
                                   McpJson *arguments,
                                   gboolean coerce,
                                   GError **error);
/* The same, but fails with G_IO_ERROR_WOULD_BLOCK, and has changed nothing, if the check is too
 * slow for a main loop. */
gboolean mcp_tool_try_arguments (McpTool *self,
                                 McpJsonDocument *document,
                                 McpJson *arguments,
                                 gboolean coerce,
                                 GError **error);

/* The annotations need no mcp_feature_prepare(). A tool that fails the check has no headers. */
gboolean mcp_tool_check_headers (McpTool *self, GError **error);
MCP_PRIVATE_API
const McpToolHeader *mcp_tool_get_headers (McpTool *self, guint *n_headers);

/* Translated sentences on what some hosts refuse in the definition; empty if there is nothing.
 * @exposed_name is the name that clients see, or NULL for the tool's own. */
MCP_PRIVATE_API
GStrv mcp_tool_lint (McpTool *self, const char *exposed_name);

G_END_DECLS
