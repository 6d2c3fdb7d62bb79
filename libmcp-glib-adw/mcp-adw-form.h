/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <adwaita.h>
#include <mcp-glib.h>

G_BEGIN_DECLS

#define MCP_ADW_TYPE_FORM (mcp_adw_form_get_type ())

MCP_AVAILABLE_IN_1_2
G_DECLARE_FINAL_TYPE (McpAdwForm, mcp_adw_form, MCP_ADW, FORM, AdwBin)

MCP_AVAILABLE_IN_1_2
GtkWidget *mcp_adw_form_new (JsonNode *schema);
MCP_AVAILABLE_IN_1_2
gboolean mcp_adw_form_get_valid (McpAdwForm *self);
MCP_AVAILABLE_IN_1_2
JsonNode *mcp_adw_form_dup_value (McpAdwForm *self);

G_END_DECLS
