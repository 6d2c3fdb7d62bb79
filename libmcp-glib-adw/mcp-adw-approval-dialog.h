/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <adwaita.h>
#include <mcp-glib.h>

G_BEGIN_DECLS

#define MCP_ADW_TYPE_APPROVAL_DIALOG (mcp_adw_approval_dialog_get_type ())

MCP_AVAILABLE_IN_1_2
G_DECLARE_FINAL_TYPE (McpAdwApprovalDialog,
                      mcp_adw_approval_dialog,
                      MCP_ADW,
                      APPROVAL_DIALOG,
                      AdwMessageDialog)

MCP_AVAILABLE_IN_1_2
GtkWidget *mcp_adw_approval_dialog_new (GtkWindow *parent, McpApproval *approval);

G_END_DECLS
