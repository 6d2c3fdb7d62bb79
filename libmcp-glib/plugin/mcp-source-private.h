/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "plugin/mcp-manifest-file-private.h"
#include "plugin/mcp-plugin-loader.h"

G_BEGIN_DECLS

/* A manifest, a host's file or a lone module, and the plugins that come from it. */
typedef struct
{
  McpPluginLoader *loader;
  char *name;
  char *path;   /* NULL for a shipped module */
  char *stamp;  /* changes with the file */
  char *module; /* what its "module" said when it could last be read, or NULL */
  gboolean in_directory;
  gboolean is_other_json; /* such as an OpenAPI document beside a manifest */
  GFileMonitor *monitor;  /* of a symbolic link's target */
  GHashTable *slots;      /* by name */

  /* Read, but not yet applied. */
  McpManifestFile *file;
  GError *error;
} McpSource;

McpSource *mcp_source_new (McpPluginLoader *loader, const char *path);
McpSource *mcp_source_new_for_module (McpPluginLoader *loader,
                                      const char *name,
                                      JsonNode *settings);
void mcp_source_free (McpSource *self);

/* Reads the file if it has changed. */
void mcp_source_read (McpSource *self);
/* Takes @file, or @error if that is NULL, as what was read. */
void mcp_source_take (McpSource *self, McpManifestFile *file, GError *error);
/* Loads, reloads and unloads plugins to match what was read. */
void mcp_source_apply (McpSource *self);

G_END_DECLS
