/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "plugin/mcp-plugin-config-private.h"
#include "plugin/mcp-plugin-environment-private.h"

G_BEGIN_DECLS

/* "isolate": true serves a manifest from a second mcp-glib-server, behind the proxy module. */

/* In the parent: what loads that proxy. It reads no file but the shipped module. */
McpPluginConfig *mcp_isolation_wrap (McpManifest *manifest,
                                     McpPluginEnvironment *environment,
                                     GError **error);

/* In the child: takes over the parent's private paths. */
void mcp_isolation_enter (McpPluginEnvironment *environment);
/* In the child: the manifest at @path as the parent read it. */
McpManifestFile *mcp_isolation_read (const char *path, GError **error);

G_END_DECLS
