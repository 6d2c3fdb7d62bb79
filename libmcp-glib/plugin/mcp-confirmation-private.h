/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server/mcp-server.h"

G_BEGIN_DECLS

/* Has @server ask the user before each call of @tool. */
void mcp_confirmation_require (McpServer *server, McpTool *tool);

G_END_DECLS
