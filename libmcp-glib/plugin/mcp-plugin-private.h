/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "plugin/mcp-plugin-config-private.h"
#include "plugin/mcp-plugin-environment-private.h"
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

typedef struct
{
  /* @message says which plugin it is about. */
  void (*problem) (gpointer user_data, const char *message);
  /* A name has become free, or there is a new resource. */
  void (*features_changed) (gpointer user_data);
  void (*loading_changed) (gpointer user_data, int change);
  void (*gone) (gpointer user_data, McpPlugin *plugin);
} McpPluginEvents;

/* @error is NULL on success. */
typedef void (*McpPluginLoadedFunc) (McpPlugin *plugin, const GError *error, gpointer user_data);

/* @isolated is the manifest that the command of @config runs, or NULL. The plugin's limits apply to
 * @bulkhead once it is published. */
McpPlugin *mcp_plugin_new (McpServer *server,
                           McpPluginEnvironment *environment,
                           McpPluginConfig *config,
                           McpManifest *isolated,
                           McpBulkhead *bulkhead);
/* @events may be NULL. */
void mcp_plugin_set_events (McpPlugin *self, const McpPluginEvents *events, gpointer user_data);
McpManifest *mcp_plugin_get_manifest (McpPlugin *self);
McpPluginState mcp_plugin_get_state (McpPlugin *self);

/* Calls @loaded once, perhaps before it returns, unless the plugin is retired first. */
void mcp_plugin_load (McpPlugin *self, McpPluginLoadedFunc loaded, gpointer user_data);
/* Each does a part of the work for the next two, and returns whether more is left. */
gboolean mcp_plugin_publish_some (McpPlugin *self);
gboolean mcp_plugin_withdraw_some (McpPlugin *self);
/* Once mcp_plugin_publish_some() is through, makes it serve. Later, it offers the features that a
 * name clash has kept out. */
void mcp_plugin_publish (McpPlugin *self);
/* Withdraws its features, and unloads it once their calls have ended. */
void mcp_plugin_retire (McpPlugin *self);
/* Tells the module of a change in the subscriptions, if @uri is one of its resources. */
void mcp_plugin_follow_subscription (McpPlugin *self, const char *uri, gboolean subscribed);

G_END_DECLS
