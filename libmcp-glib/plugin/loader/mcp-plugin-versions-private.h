/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "plugin/loader/mcp-plugin-registry-private.h"
#include "plugin/loader/mcp-source-private.h"

G_BEGIN_DECLS

/* The successive versions of one plugin. A version serves until the next has loaded. */
typedef struct _McpPluginVersions McpPluginVersions;

McpPluginVersions *mcp_plugin_versions_new (McpPluginRegistry *registry,
                                            const char *source_key,
                                            const char *name);
void mcp_plugin_versions_free (McpPluginVersions *self);

/* Loads the next version, or reports why there is none; with @is_retry, only if that is news. */
void mcp_plugin_versions_update (McpPluginVersions *self,
                                 const McpSourceEntry *entry,
                                 gboolean is_retry);
/* After a change elsewhere: loads the last version again if that failed, or is isolated and does
 * not know of all private paths. */
void mcp_plugin_versions_refresh (McpPluginVersions *self);

G_END_DECLS
