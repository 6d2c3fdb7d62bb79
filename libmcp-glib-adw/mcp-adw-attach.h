/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <adwaita.h>
#include <mcp-glib.h>

G_BEGIN_DECLS

MCP_AVAILABLE_IN_1_2
void mcp_adw_attach (McpHost *host, GtkWindow *window);

G_END_DECLS
