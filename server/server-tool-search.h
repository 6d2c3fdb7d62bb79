/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

/* Has @server list search_tools and call_tool in place of its other tools. */
void tool_search_enable (McpServer *server);

G_END_DECLS
