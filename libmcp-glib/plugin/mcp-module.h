/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "plugin/mcp-plugin.h"

G_BEGIN_DECLS

/**
 * MCP_MODULE_ABI:
 *
 * The version of the interface between the loader and a module. Later releases keep loading
 * modules of this version. One that was built for a later version is reported and skipped.
 */
#define MCP_MODULE_ABI 1

/**
 * McpModuleLoadFunc:
 * @plugin: the plugin to fill
 * @error: return location for an error
 *
 * Sets up one plugin, once for each manifest that names the module and again after each edit.
 * It runs on the server's main context and must not block: see [method@Plugin.defer_load].
 *
 * Returns: %FALSE if the plugin cannot serve; what it added is then dropped
 */
typedef gboolean (*McpModuleLoadFunc) (McpPlugin *plugin, GError **error);

/**
 * MCP_DEFINE_MODULE:
 * @load: the [callback@ModuleLoadFunc] of the module
 * @settings_schema: (nullable): the JSON Schema of `settings` as text, or %NULL if it has none
 * @tool_schema: (nullable): the JSON Schema of the module's own keys in a declared tool, or %NULL
 *   if a manifest cannot declare tools
 *
 * Defines `mcp_module_query()`, the one symbol that a module exports.
 */
#define MCP_DEFINE_MODULE(load, settings_schema, tool_schema)                                    \
  G_BEGIN_DECLS                                                                                  \
  __attribute__ ((visibility ("default"))) guint mcp_module_query (                              \
      guint abi, McpModuleLoadFunc *out_load, const char **out_settings, const char **out_tool); \
  G_END_DECLS                                                                                    \
                                                                                                 \
  guint mcp_module_query (guint abi, McpModuleLoadFunc *out_load, const char **out_settings,     \
                          const char **out_tool)                                                 \
  {                                                                                              \
    if (abi == MCP_MODULE_ABI)                                                                   \
      {                                                                                          \
        *out_load = (load);                                                                      \
        *out_settings = (settings_schema);                                                       \
        *out_tool = (tool_schema);                                                               \
      }                                                                                          \
                                                                                                 \
    return MCP_MODULE_ABI;                                                                       \
  }

G_END_DECLS
