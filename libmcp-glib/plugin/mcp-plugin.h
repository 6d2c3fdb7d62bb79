/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server/mcp-server.h"

G_BEGIN_DECLS

#define MCP_TYPE_PLUGIN (mcp_plugin_get_type ())

/* One loaded manifest. A module may serve several at once, and during a reload the old and the
 * new one overlap, so it keeps its state on the plugin (g_object_set_data_full) and not in
 * globals. The loader keeps the plugin alive until its last call has ended. Main context only,
 * except for the getters and mcp_plugin_resolve_path().
 *
 * Signal: void unload (McpPlugin *), once, after its features were withdrawn and its pending
 * calls have ended; also after a failed load. Stop jobs, monitors and children there.
 */
MCP_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (McpPlugin, mcp_plugin, MCP, PLUGIN, GObject)

MCP_AVAILABLE_IN_ALL
const char *mcp_plugin_get_name (McpPlugin *self);
MCP_AVAILABLE_IN_ALL
McpServer *mcp_plugin_get_server (McpPlugin *self);
/* The default deadline of its calls: the manifest's, else the server's. */
MCP_AVAILABLE_IN_ALL
double mcp_plugin_get_timeout (McpPlugin *self);
/* The module's own limit on running calls, 0 for none. The manifest overrides it. */
MCP_AVAILABLE_IN_ALL
void mcp_plugin_set_max_concurrency (McpPlugin *self, guint max_concurrency);

/* Never NULL. Expanded, valid under the module's schema, with its defaults filled in. */
MCP_AVAILABLE_IN_ALL
JsonObject *mcp_plugin_get_settings (McpPlugin *self);
/* A setting that is an array of strings; empty if it is absent. */
MCP_AVAILABLE_IN_ALL
char **mcp_plugin_dup_setting_strv (McpPlugin *self, const char *key);
/* The folder of the manifest, or the working directory if there is none. */
MCP_AVAILABLE_IN_ALL
const char *mcp_plugin_get_directory (McpPlugin *self);
MCP_AVAILABLE_IN_ALL
char *mcp_plugin_resolve_path (McpPlugin *self, const char *path);
/* ~ and ${VAR}, for the keys of a declared tool, which come unexpanded. */
MCP_AVAILABLE_IN_ALL
char *mcp_plugin_expand (McpPlugin *self, const char *text, GError **error);

/* The McpTools under "tools" (transfer none), ready for mcp_plugin_add_tool(). */
MCP_AVAILABLE_IN_ALL
GPtrArray *mcp_plugin_get_declared_tools (McpPlugin *self);
/* The module's own keys of one, valid under the module's tool schema, defaults filled in. */
MCP_AVAILABLE_IN_ALL
JsonObject *mcp_plugin_get_declaration (McpPlugin *self, McpTool *tool);

/* Prefixes *@error with the file, line and column of @key (nullable) in the declaration of
 * @tool, or in the settings if @tool is NULL. */
MCP_AVAILABLE_IN_ALL
void mcp_plugin_locate_error (McpPlugin *self, McpTool *tool, const char *key, GError **error);
/* A fault that the plugin survives. It is logged, and makes --check fail. */
MCP_AVAILABLE_IN_ALL
void mcp_plugin_report_problem (McpPlugin *self, const char *message);

/* Called in the load function: loading goes on until mcp_plugin_finish_load(). */
MCP_AVAILABLE_IN_ALL
void mcp_plugin_defer_load (McpPlugin *self);
MCP_AVAILABLE_IN_ALL
void mcp_plugin_finish_load (McpPlugin *self, const GError *error);
/* Called from "unload": a stopping server waits, a few seconds at most, for the finish. */
MCP_AVAILABLE_IN_ALL
void mcp_plugin_defer_unload (McpPlugin *self);
MCP_AVAILABLE_IN_ALL
void mcp_plugin_finish_unload (McpPlugin *self);

/* Whether "include" and "exclude" let a tool of that name through. */
MCP_AVAILABLE_IN_ALL
gboolean mcp_plugin_wants_tool (McpPlugin *self, const char *name);

/* At any time. Names are the module's own: the plugin applies the prefix and the filters. Adding
 * a name again replaces it. FALSE only for a bad definition; @destroy is called in any case. */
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
