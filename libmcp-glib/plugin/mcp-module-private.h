/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "plugin/mcp-manifest-private.h"
#include "plugin/mcp-manifest-schema-private.h"
#include "plugin/mcp-module.h"
#include "plugin/mcp-path-set-private.h"

G_BEGIN_DECLS

#define MCP_MODULE_SUFFIX ".so"

/* What a loaded module says about itself. The code stays in the process for good. */
typedef struct
{
  McpModuleLoadFunc load;
  McpManifestSchema *settings_schema;
  McpManifestSchema *tool_schema; /* NULL if tools cannot be declared */
} McpModule;

/* The file that "module": @name means in @directory, or NULL. */
char *mcp_module_find_beside (const char *name, const char *directory);
/* Adds the files beside @manifest_path that "module": @name would load if they were there. */
void mcp_module_add_candidates (const char *name, const char *manifest_path, McpPathSet *paths);
/* The file of the module that @manifest names. */
char *mcp_module_find (McpManifest *manifest, const char *shipped_directory, GError **error);

McpModule *mcp_module_open (const char *path, GError **error);
void mcp_module_free (McpModule *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpModule, mcp_module_free)

G_END_DECLS
