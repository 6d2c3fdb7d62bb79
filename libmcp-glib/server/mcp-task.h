/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

#define MCP_TYPE_TASK (mcp_task_get_type ())

MCP_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (McpTask, mcp_task, MCP, TASK, GObject)

MCP_AVAILABLE_IN_ALL
const char *mcp_task_get_id (McpTask *self);
MCP_AVAILABLE_IN_ALL
void mcp_task_set_status_message (McpTask *self, const char *message);

G_END_DECLS
