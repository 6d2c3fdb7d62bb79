/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server/mcp-server.h"

G_BEGIN_DECLS

#define MCP_TYPE_PLUGIN (mcp_plugin_get_type ())

MCP_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (McpPlugin, mcp_plugin, MCP, PLUGIN, GObject)

MCP_AVAILABLE_IN_ALL
const char *mcp_plugin_get_name (McpPlugin *self);
MCP_AVAILABLE_IN_1_2
const char *mcp_plugin_get_prefix (McpPlugin *self);
MCP_AVAILABLE_IN_ALL
McpServer *mcp_plugin_get_server (McpPlugin *self);
MCP_AVAILABLE_IN_ALL
double mcp_plugin_get_timeout (McpPlugin *self);
MCP_AVAILABLE_IN_1_2
const char *mcp_plugin_get_state_directory (McpPlugin *self);
MCP_AVAILABLE_IN_1_2
gboolean mcp_plugin_is_isolating (McpPlugin *self);
MCP_AVAILABLE_IN_1_2
double mcp_plugin_get_isolated_timeout (McpPlugin *self, const char *exposed_name);
MCP_AVAILABLE_IN_ALL
void mcp_plugin_set_max_concurrency (McpPlugin *self, guint max_concurrency);

MCP_AVAILABLE_IN_ALL
JsonObject *mcp_plugin_get_settings (McpPlugin *self);
MCP_AVAILABLE_IN_ALL
char **mcp_plugin_dup_setting_strv (McpPlugin *self, const char *key);
MCP_AVAILABLE_IN_ALL
char *mcp_plugin_resolve_path (McpPlugin *self, const char *path);
MCP_AVAILABLE_IN_1_2
char **mcp_plugin_dup_private_paths (McpPlugin *self);
MCP_AVAILABLE_IN_ALL
char *mcp_plugin_expand (McpPlugin *self, const char *text, GError **error);

MCP_AVAILABLE_IN_ALL
GPtrArray *mcp_plugin_get_declared_tools (McpPlugin *self);
MCP_AVAILABLE_IN_ALL
JsonObject *mcp_plugin_get_declaration (McpPlugin *self, McpTool *tool);

MCP_AVAILABLE_IN_ALL
void mcp_plugin_locate_error (McpPlugin *self, McpTool *tool, const char *key, GError **error);
MCP_AVAILABLE_IN_ALL
void mcp_plugin_report_problem (McpPlugin *self, const char *message);

MCP_AVAILABLE_IN_ALL
void mcp_plugin_defer_load (McpPlugin *self);
MCP_AVAILABLE_IN_1_2
void mcp_plugin_set_listings_held (McpPlugin *self, gboolean held);
MCP_AVAILABLE_IN_ALL
void mcp_plugin_finish_load (McpPlugin *self, const GError *error);
MCP_AVAILABLE_IN_ALL
void mcp_plugin_defer_unload (McpPlugin *self);
MCP_AVAILABLE_IN_ALL
void mcp_plugin_finish_unload (McpPlugin *self);

MCP_AVAILABLE_IN_ALL
gboolean mcp_plugin_wants_tool (McpPlugin *self, const char *name);

MCP_AVAILABLE_IN_1_2
void mcp_plugin_include_tool (McpPlugin *self, const char *name);
MCP_AVAILABLE_IN_1_2
gboolean mcp_plugin_add_feature (McpPlugin *self,
                                 McpFeature *feature,
                                 McpPeer *peer,
                                 McpHandler handler,
                                 gpointer user_data,
                                 GDestroyNotify destroy,
                                 GError **error);
MCP_AVAILABLE_IN_ALL
gboolean mcp_plugin_add_tool (McpPlugin *self,
                              McpTool *tool,
                              McpHandler handler,
                              gpointer user_data,
                              GDestroyNotify destroy,
                              GError **error);
MCP_AVAILABLE_IN_ALL
gboolean mcp_plugin_add_resource (McpPlugin *self,
                                  McpResource *resource,
                                  McpHandler handler,
                                  gpointer user_data,
                                  GDestroyNotify destroy,
                                  GError **error);
MCP_AVAILABLE_IN_ALL
gboolean mcp_plugin_add_prompt (McpPlugin *self,
                                McpPrompt *prompt,
                                McpHandler handler,
                                gpointer user_data,
                                GDestroyNotify destroy,
                                GError **error);
MCP_AVAILABLE_IN_ALL
void mcp_plugin_set_completer (McpPlugin *self,
                               McpFeature *feature,
                               McpHandler handler,
                               gpointer user_data,
                               GDestroyNotify destroy);
MCP_AVAILABLE_IN_ALL
gboolean mcp_plugin_remove (McpPlugin *self, McpFeature *feature);

G_END_DECLS
