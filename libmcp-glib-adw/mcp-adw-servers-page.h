/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <adwaita.h>
#include <mcp-glib.h>

G_BEGIN_DECLS

#define MCP_ADW_TYPE_SERVERS_PAGE (mcp_adw_servers_page_get_type ())

MCP_AVAILABLE_IN_1_2
G_DECLARE_FINAL_TYPE (McpAdwServersPage,
                      mcp_adw_servers_page,
                      MCP_ADW,
                      SERVERS_PAGE,
                      AdwPreferencesPage)

MCP_AVAILABLE_IN_1_2
GtkWidget *mcp_adw_servers_page_new (McpHost *host);

G_END_DECLS
