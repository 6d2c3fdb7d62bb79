/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "host/mcp-approval.h"

G_BEGIN_DECLS

/* MCP_PERMISSION_ASK says that there was no answer. */
typedef void (*McpDecidedFunc) (McpPermission decision, gboolean remember, gpointer user_data);

/* @decided is called exactly once. @cancellable may be NULL. */
McpApproval *mcp_approval_new (McpHostTool *tool,
                               JsonNode *arguments,
                               GCancellable *cancellable,
                               McpDecidedFunc decided,
                               gpointer user_data);
void mcp_approval_withdraw (McpApproval *self);

G_END_DECLS
