/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "plugin/mcp-plugin-loader.h"

G_BEGIN_DECLS

/* Problems that no handler takes are logged in this domain, by which mcp-glib tells them from the
 * rest of a server's log. */
#define MCP_PLUGIN_LOG_DOMAIN "Mcp-Plugins"

/* While the loader is frozen, what is added is read but not yet loaded, so that each plugin knows
 * all private paths from its start. */
MCP_PRIVATE_API
void mcp_plugin_loader_set_frozen (McpPluginLoader *self, gboolean frozen);

/* A directory that may be absent. A file in it hides those of its name in later ones. */
MCP_PRIVATE_API
void mcp_plugin_loader_add_search_directory (McpPluginLoader *self, const char *path);
/* Makes this process the child for a manifest with "isolate". */
MCP_PRIVATE_API
void mcp_plugin_loader_add_isolated (McpPluginLoader *self, const char *path);

/* Whether no manifest or module has been found, not even a broken one. */
MCP_PRIVATE_API
gboolean mcp_plugin_loader_is_empty (McpPluginLoader *self);
/* Whether any plugin has loaded. */
MCP_PRIVATE_API
gboolean mcp_plugin_loader_is_serving (McpPluginLoader *self);
/* Whether every source, broken or not, means just the shipped module @name. */
MCP_PRIVATE_API
gboolean mcp_plugin_loader_uses_only (McpPluginLoader *self, const char *name);

G_END_DECLS
