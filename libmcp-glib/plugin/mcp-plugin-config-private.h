/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "plugin/mcp-module-private.h"
#include "protocol/mcp-tool.h"

G_BEGIN_DECLS

/* A manifest that its module has been found for and checked against: all of loading that can be
 * done on a worker. After that it is for one thread. */
typedef struct _McpPluginConfig McpPluginConfig;

/* Blocks. */
McpPluginConfig *mcp_plugin_config_new (McpManifest *manifest,
                                        const char *module_path,
                                        GError **error);
McpPluginConfig *mcp_plugin_config_ref (McpPluginConfig *self);
void mcp_plugin_config_unref (McpPluginConfig *self);

McpManifest *mcp_plugin_config_get_manifest (McpPluginConfig *self);
const McpModule *mcp_plugin_config_get_module (McpPluginConfig *self);
/* With the defaults of the module's schema. */
JsonObject *mcp_plugin_config_dup_settings (McpPluginConfig *self);
/* The declared tools, which no other plugin has had. */
GPtrArray *mcp_plugin_config_take_tools (McpPluginConfig *self);
/* The module's own keys of such a tool, or NULL for any other. */
JsonObject *mcp_plugin_config_get_declaration (McpTool *tool);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpPluginConfig, mcp_plugin_config_unref)

G_END_DECLS
