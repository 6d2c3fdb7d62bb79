/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server/mcp-server.h"

G_BEGIN_DECLS

#define MCP_TYPE_PLUGIN_LOADER (mcp_plugin_loader_get_type ())

MCP_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (McpPluginLoader, mcp_plugin_loader, MCP, PLUGIN_LOADER, GObject)

MCP_AVAILABLE_IN_ALL
McpPluginLoader *mcp_plugin_loader_new (McpServer *server);

MCP_AVAILABLE_IN_ALL
void mcp_plugin_loader_add_directory (McpPluginLoader *self, const char *path);
MCP_AVAILABLE_IN_ALL
void mcp_plugin_loader_add_file (McpPluginLoader *self, const char *path);
MCP_AVAILABLE_IN_ALL
void mcp_plugin_loader_add_module (McpPluginLoader *self, const char *name, JsonNode *settings);

MCP_AVAILABLE_IN_1_2
void mcp_plugin_loader_add_private_path (McpPluginLoader *self, const char *path);
MCP_AVAILABLE_IN_1_2
const char *mcp_plugin_loader_get_state_directory (McpPluginLoader *self);
MCP_AVAILABLE_IN_1_2
void mcp_plugin_loader_set_state_directory (McpPluginLoader *self, const char *path);
MCP_AVAILABLE_IN_1_2
gboolean mcp_plugin_loader_get_watch (McpPluginLoader *self);
MCP_AVAILABLE_IN_1_2
void mcp_plugin_loader_set_watch (McpPluginLoader *self, gboolean watch);
MCP_AVAILABLE_IN_ALL
gboolean mcp_plugin_loader_get_loading (McpPluginLoader *self);

MCP_AVAILABLE_IN_ALL
void mcp_plugin_loader_close_async (McpPluginLoader *self,
                                    GCancellable *cancellable,
                                    GAsyncReadyCallback callback,
                                    gpointer user_data);
MCP_AVAILABLE_IN_ALL
gboolean mcp_plugin_loader_close_finish (McpPluginLoader *self,
                                         GAsyncResult *result,
                                         GError **error);

G_END_DECLS
