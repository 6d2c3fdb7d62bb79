/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "plugin/manifest/mcp-manifest-private.h"
#include "plugin/manifest/mcp-manifest-schema-private.h"
#include "plugin/mcp-module.h"

G_BEGIN_DECLS

#define MCP_MODULE_SUFFIX ".so"

/* What a loaded module says about itself. The code stays in the process for good. */
typedef struct
{
  McpModuleLoadFunc load;
  McpManifestSchema *settings_schema;
  McpManifestSchema *tool_schema; /* NULL if tools cannot be declared */
  gboolean is_outdated;           /* its file has changed since this process first opened it */
} McpModule;

/* The files that "module": @name can mean in @directory, whether or not they exist. */
char **mcp_module_list_candidates (const char *name, const char *directory);
/* The file of the shipped module @name, or NULL. */
char *mcp_module_find_shipped (const char *name, const char *shipped_directory);
/* The file of the module that @manifest names. */
char *mcp_module_find (McpManifest *manifest, const char *shipped_directory, GError **error);
/* May be called on any thread. */
McpModule *mcp_module_open (const char *path, GError **error);
void mcp_module_free (McpModule *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpModule, mcp_module_free)

G_END_DECLS
