/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "host/mcp-host-tool.h"

G_BEGIN_DECLS

/**
 * McpPermission:
 * @MCP_PERMISSION_ASK: the user decides each time
 * @MCP_PERMISSION_ALLOW: calls go ahead
 * @MCP_PERMISSION_DENY: calls are refused
 *
 * What happens when a tool is called.
 *
 * Since: 1.2
 */
typedef enum
{
  MCP_PERMISSION_ASK,
  MCP_PERMISSION_ALLOW,
  MCP_PERMISSION_DENY,
} McpPermission;

#define MCP_TYPE_PERMISSION (mcp_permission_get_type ())

MCP_AVAILABLE_IN_1_2
GType mcp_permission_get_type (void);

#define MCP_TYPE_APPROVAL (mcp_approval_get_type ())

MCP_AVAILABLE_IN_1_2
G_DECLARE_FINAL_TYPE (McpApproval, mcp_approval, MCP, APPROVAL, GObject)

MCP_AVAILABLE_IN_1_2
McpHostTool *mcp_approval_get_tool (McpApproval *self);
MCP_AVAILABLE_IN_1_2
JsonNode *mcp_approval_get_arguments (McpApproval *self);
MCP_AVAILABLE_IN_1_2
GCancellable *mcp_approval_get_cancellable (McpApproval *self);
MCP_AVAILABLE_IN_1_2
char *mcp_approval_dup_arguments_text (McpApproval *self);
MCP_AVAILABLE_IN_1_2
void mcp_approval_allow (McpApproval *self, gboolean remember);
MCP_AVAILABLE_IN_1_2
void mcp_approval_deny (McpApproval *self, gboolean remember);

G_END_DECLS
