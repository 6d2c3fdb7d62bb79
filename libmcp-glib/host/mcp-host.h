/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "host/mcp-approval.h"

G_BEGIN_DECLS

#define MCP_TYPE_HOST (mcp_host_get_type ())

MCP_AVAILABLE_IN_1_2
G_DECLARE_FINAL_TYPE (McpHost, mcp_host, MCP, HOST, GObject)

MCP_AVAILABLE_IN_1_2
McpHost *mcp_host_new (const char *state_directory);
MCP_AVAILABLE_IN_1_2
gboolean mcp_host_add_server (McpHost *self, McpHostServer *server, GError **error);
MCP_AVAILABLE_IN_1_2
void mcp_host_remove_server (McpHost *self, McpHostServer *server);
MCP_AVAILABLE_IN_1_2
gboolean mcp_host_add_file (McpHost *self, const char *path, GError **error);
MCP_AVAILABLE_IN_1_2
McpHostServer *mcp_host_lookup_server (McpHost *self, const char *name);
MCP_AVAILABLE_IN_1_2
GListModel *mcp_host_get_tools (McpHost *self);
MCP_AVAILABLE_IN_1_2
McpHostTool *mcp_host_lookup_tool (McpHost *self, const char *name);
MCP_AVAILABLE_IN_1_2
void mcp_host_accept_questions (McpHost *self, McpQuestionKind kind);
MCP_AVAILABLE_IN_1_2
McpPermission mcp_host_get_default_permission (McpHost *self);
MCP_AVAILABLE_IN_1_2
void mcp_host_set_default_permission (McpHost *self, McpPermission value);
MCP_AVAILABLE_IN_1_2
McpPermission mcp_host_get_permission (McpHost *self, McpHostServer *server, McpHostTool *tool);
MCP_AVAILABLE_IN_1_2
void mcp_host_set_permission (McpHost *self,
                              McpHostServer *server,
                              McpHostTool *tool,
                              McpPermission permission);
MCP_AVAILABLE_IN_1_2
void mcp_host_wait_async (McpHost *self,
                          double timeout,
                          GCancellable *cancellable,
                          GAsyncReadyCallback callback,
                          gpointer user_data);
MCP_AVAILABLE_IN_1_2
int mcp_host_wait_finish (McpHost *self, GAsyncResult *result, GError **error);
MCP_AVAILABLE_IN_1_2
void mcp_host_close_async (McpHost *self,
                           GCancellable *cancellable,
                           GAsyncReadyCallback callback,
                           gpointer user_data);
MCP_AVAILABLE_IN_1_2
gboolean mcp_host_close_finish (McpHost *self, GAsyncResult *result, GError **error);
MCP_AVAILABLE_IN_1_2
void mcp_host_call_tool_async (McpHost *self,
                               const char *name,
                               JsonNode *arguments,
                               McpCall *call,
                               GCancellable *cancellable,
                               GAsyncReadyCallback callback,
                               gpointer user_data);
MCP_AVAILABLE_IN_1_2
McpResult *mcp_host_call_tool_finish (McpHost *self, GAsyncResult *result, GError **error);

G_END_DECLS
