/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "plugin/mcp-path-set-private.h"
#include "plugin/mcp-plugin-loader.h"
#include "plugin/mcp-plugin.h"
#include "runtime/mcp-timer-private.h"

G_BEGIN_DECLS

/* The loader finds sources (files) in its places. A source has a slot for each plugin that it
 * describes, and a slot has the McpPlugin that serves and the one that is to replace it. */
struct _McpPluginLoader
{
  GObject parent_instance;

  McpServer *server;
  McpTimerQueue *timers;
  char *module_directory;
  GStrv isolation_command;
  McpPathSet *private_paths;
  gboolean watch;
  gboolean isolated;

  GPtrArray *places;
  GHashTable *sources;      /* by real path */
  GPtrArray *fixed_sources; /* those that are not read from a place */
  GPtrArray *plugins;       /* all that are not gone yet */
  guint n_loading;

  McpTimer scan_timer;
  McpTimer review_timer;
  McpTimer close_timer;
  GTask *close_task;
};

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

/* For plugins, slots and sources. */

void mcp_plugin_loader_report (McpPluginLoader *self, const char *message);
void mcp_plugin_loader_report_rejected (McpPluginLoader *self,
                                        const char *name,
                                        gboolean has_previous,
                                        const GError *error);
void mcp_plugin_loader_forget (McpPluginLoader *self, McpPlugin *plugin);
void mcp_plugin_loader_count_loading (McpPluginLoader *self, int change);
/* Soon, offers what a clash kept out and hands out subscriptions to new resources. */
void mcp_plugin_loader_schedule_review (McpPluginLoader *self);

/* The places: mcp-plugin-places.c. */

typedef struct _McpPlace McpPlace;

void mcp_place_free (McpPlace *place);
/* Starts or stops the monitors, as McpPluginLoader:watch says. */
void mcp_plugin_loader_update_monitors (McpPluginLoader *self);

G_END_DECLS
