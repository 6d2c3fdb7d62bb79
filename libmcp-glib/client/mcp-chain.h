/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "client/mcp-client.h"

G_BEGIN_DECLS

#define MCP_TYPE_CHAIN (mcp_chain_get_type ())
#define MCP_TYPE_CHAIN_REPORT (mcp_chain_report_get_type ())

MCP_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (McpChain, mcp_chain, MCP, CHAIN, GObject)

MCP_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (McpChainReport, mcp_chain_report, MCP, CHAIN_REPORT, GObject)

MCP_AVAILABLE_IN_ALL
McpChain *mcp_chain_new (double budget);
MCP_AVAILABLE_IN_ALL
McpChain *mcp_chain_new_from_json (JsonNode *definition, GError **error);
MCP_AVAILABLE_IN_ALL
McpChain *mcp_chain_new_from_file (const char *path, GError **error);

MCP_AVAILABLE_IN_ALL
void mcp_chain_add_step (McpChain *self,
                         const char *id,
                         const char *tool,
                         JsonNode *arguments,
                         double timeout);
MCP_AVAILABLE_IN_ALL
void mcp_chain_add_compensation (McpChain *self, const char *tool, JsonNode *arguments);

MCP_AVAILABLE_IN_ALL
void mcp_chain_run_async (McpChain *self,
                          McpClient *client,
                          GCancellable *cancellable,
                          GAsyncReadyCallback callback,
                          gpointer user_data);
MCP_AVAILABLE_IN_ALL
McpChainReport *mcp_chain_run_finish (McpChain *self, GAsyncResult *result);
MCP_AVAILABLE_IN_ALL
McpChainReport *mcp_chain_run (McpChain *self, McpClient *client, GCancellable *cancellable);

MCP_AVAILABLE_IN_ALL
gboolean mcp_chain_report_check (McpChainReport *self, GError **error);
MCP_AVAILABLE_IN_ALL
McpResult *mcp_chain_report_get_result (McpChainReport *self, guint number);
MCP_AVAILABLE_IN_ALL
char *mcp_chain_report_to_string (McpChainReport *self);
MCP_AVAILABLE_IN_ALL
JsonNode *mcp_chain_report_to_json (McpChainReport *self);

G_END_DECLS
