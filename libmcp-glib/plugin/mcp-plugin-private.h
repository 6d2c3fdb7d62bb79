/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "plugin/mcp-manifest-private.h"
#include "plugin/mcp-module-private.h"
#include "plugin/mcp-path-set-private.h"
#include "plugin/mcp-plugin-loader.h"
#include "plugin/mcp-plugin.h"
#include "server/mcp-server-private.h"

G_BEGIN_DECLS

typedef enum
{
  MCP_PLUGIN_LOADING, /* its features are collected, but not offered yet */
  MCP_PLUGIN_SERVING,
  MCP_PLUGIN_DRAINING,  /* its features are withdrawn; calls may be pending */
  MCP_PLUGIN_UNLOADING, /* the module was told, and has deferred its end */
  MCP_PLUGIN_GONE,
} McpPluginState;

/* @error is NULL on success. */
typedef void (*McpPluginLoadedFunc) (McpPlugin *plugin, const GError *error, gpointer user_data);

struct _McpPlugin
{
  GObject parent_instance;

  McpPluginState state;
  McpPluginLoader *loader; /* unowned; NULL once that is gone */
  McpServer *server;
  McpManifest *manifest;
  McpBulkhead *bulkhead;
  McpPathSet *private_paths;
  gboolean isolated; /* the process serves nothing else */

  McpPluginLoadedFunc loaded; /* NULL once it was called */
  gpointer loaded_data;
  gboolean deferred; /* the module will finish the load or unload later */

  JsonObject *settings;
  GPtrArray *declared_tools;
  GHashTable *declarations; /* McpTool → JsonObject */

  GQueue bindings; /* its features, in the order of adding */
  GHashTable *bindings_by_id;
  guint n_in_server; /* bindings that the server still holds */
  GHashTable *subscriptions;
};

McpPlugin *mcp_plugin_new (McpPluginLoader *loader, McpServer *server, McpManifest *manifest);

/* Calls @loaded once, perhaps before it returns, unless the plugin is retired first. */
void mcp_plugin_load (McpPlugin *self,
                      const char *module_directory,
                      McpPluginLoadedFunc loaded,
                      gpointer user_data);
/* Offers its features; later, those that a name clash has kept out. */
void mcp_plugin_publish (McpPlugin *self);
/* Withdraws its features, and unloads it once their calls have ended. */
void mcp_plugin_retire (McpPlugin *self);

/* Tells the module of a change in the subscriptions, if @uri is one of its resources. */
void mcp_plugin_follow_subscription (McpPlugin *self, const char *uri, gboolean subscribed);

/* Between the plugin's own files. */

gboolean mcp_plugin_configure (McpPlugin *self, McpModule *module, GError **error);
gboolean mcp_plugin_has_resource (McpPlugin *self, const char *uri);
void mcp_plugin_remove_all (McpPlugin *self);
void mcp_plugin_unload_if_drained (McpPlugin *self);

G_END_DECLS
