/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "plugin/loader/mcp-source-private.h"

G_BEGIN_DECLS

/* One look along the search path: the sources that were found, in the order of loading. It is made
 * on any thread, by functions that block, and does not change afterwards. */
typedef struct _McpScan McpScan;

/* The parts of a search path. */
typedef enum
{
  MCP_LOCATION_FILE,
  MCP_LOCATION_FOLDER,
  MCP_LOCATION_DEFAULT_FOLDER, /* may be absent; a file in it hides those of its name in later ones
                                */
  MCP_LOCATION_MODULE,         /* a shipped one, by name */
} McpLocationKind;

/* With an empty search path. */
McpScan *mcp_scan_new (McpPluginEnvironment *environment);
/* Looks at a search path that has one more location. @settings is JSON text for a module, or NULL.
 */
McpScan *mcp_scan_extend (McpScan *self,
                          McpLocationKind kind,
                          const char *path,
                          const char *settings);
/* Looks again, and reads only what has changed or, with @retry, has failed. */
McpScan *mcp_scan_repeat (McpScan *self, gboolean retry);
McpScan *mcp_scan_ref (McpScan *self);
void mcp_scan_unref (McpScan *self);

/* Names that stay with each source from one scan to the next, in order. */
GPtrArray *mcp_scan_get_keys (McpScan *self);
/* A source that has not changed is the same object as in the scan before. */
McpSource *mcp_scan_get_source (McpScan *self, const char *key);
/* Messages about locations that could not be read. */
GPtrArray *mcp_scan_get_problems (McpScan *self);
gboolean mcp_scan_equal (McpScan *self, McpScan *other);

/* The paths on which the result depends, each with whether it is a folder of plugins. */
GHashTable *mcp_scan_get_watched_paths (McpScan *self);
/* Whether a file of this name in such a folder would be read. */
gboolean mcp_scan_is_plugin_name (const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpScan, mcp_scan_unref)

G_END_DECLS
