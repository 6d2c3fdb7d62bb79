/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <adwaita.h>
#include <mcp-glib.h>

G_BEGIN_DECLS

#define MCP_ADW_TYPE_QUESTION_DIALOG (mcp_adw_question_dialog_get_type ())

MCP_AVAILABLE_IN_1_2
G_DECLARE_FINAL_TYPE (McpAdwQuestionDialog,
                      mcp_adw_question_dialog,
                      MCP_ADW,
                      QUESTION_DIALOG,
                      AdwMessageDialog)

MCP_AVAILABLE_IN_1_2
GtkWidget *mcp_adw_question_dialog_new (GtkWindow *parent,
                                        const char *server_name,
                                        McpInquiry *inquiry);

G_END_DECLS
