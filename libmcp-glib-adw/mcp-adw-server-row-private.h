/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <adwaita.h>
#include <mcp-glib.h>

G_BEGIN_DECLS

#define MCP_ADW_TYPE_SERVER_ROW (mcp_adw_server_row_get_type ())

/* One server of a host: its state, its switch and, below, its permission and its last error. */
G_DECLARE_FINAL_TYPE (McpAdwServerRow, mcp_adw_server_row, MCP_ADW, SERVER_ROW, AdwExpanderRow)

/* A GtkListBoxCreateWidgetFunc. */
GtkWidget *mcp_adw_server_row_new (gpointer server, gpointer host);

G_END_DECLS
