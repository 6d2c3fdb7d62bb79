/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "host/mcp-host-tool.h"

G_BEGIN_DECLS

McpHostTool *mcp_host_tool_new (McpHostServer *server, McpTool *tool);
/* A digest of all that a user has seen of it. */
char *mcp_host_tool_dup_fingerprint (McpHostTool *self);

G_END_DECLS
