/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "plugin/mcp-plugin-private.h"

G_BEGIN_DECLS

/* The plugins of one server that are not gone yet, in any version, and what concerns them all:
 * names that become free, subscriptions, and who is loading or has failed. */
typedef struct _McpPluginRegistry McpPluginRegistry;

typedef struct
{
  void (*problem) (gpointer user_data, const char *message);
  void (*loading_changed) (gpointer user_data);
} McpPluginRegistryEvents;

/* The owner keeps @server and @environment. */
McpPluginRegistry *mcp_plugin_registry_new (McpServer *server,
                                            McpPluginEnvironment *environment,
                                            const McpPluginRegistryEvents *events,
                                            gpointer user_data);
/* Plugins whose calls are pending live on by themselves. */
void mcp_plugin_registry_free (McpPluginRegistry *self);

McpServer *mcp_plugin_registry_get_server (McpPluginRegistry *self);
McpPluginEnvironment *mcp_plugin_registry_get_environment (McpPluginRegistry *self);
McpTimerQueue *mcp_plugin_registry_get_timers (McpPluginRegistry *self);

/* Plugins with the same @id share one concurrency limit, for as long as any of them is left. */
McpPlugin *mcp_plugin_registry_create_plugin (McpPluginRegistry *self,
                                              const char *id,
                                              McpPluginConfig *config,
                                              McpManifest *isolated);
gboolean mcp_plugin_registry_is_serving (McpPluginRegistry *self);
/* Soon, offers what a clash kept out and hands out subscriptions to new resources. */
void mcp_plugin_registry_schedule_review (McpPluginRegistry *self);

void mcp_plugin_registry_count_loading (McpPluginRegistry *self, int change);
gboolean mcp_plugin_registry_is_loading (McpPluginRegistry *self);

void mcp_plugin_registry_report_rejected (McpPluginRegistry *self,
                                          const char *name,
                                          gboolean has_previous,
                                          const GError *error);
/* Says whether @name is missing because it failed, for those who call a tool that is not there. The
 * caller keeps @name until it takes that back. */
void mcp_plugin_registry_set_failed (McpPluginRegistry *self, const char *name, gboolean failed);

/* Once all plugins are retired: returns from @task, which it takes over, when they are gone or have
 * had their time. */
void mcp_plugin_registry_wait_until_empty (McpPluginRegistry *self, GTask *task);

G_END_DECLS
