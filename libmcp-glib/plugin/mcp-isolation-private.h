/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "plugin/mcp-manifest-private.h"
#include "plugin/mcp-path-set-private.h"
#include "server/mcp-server.h"

G_BEGIN_DECLS

/* "isolate": true serves a manifest from a second mcp-glib-server, behind the proxy module. */

/* In the parent: the manifest of that proxy. @command starts the server. */
McpManifest *mcp_isolation_wrap (McpManifest *manifest,
                                 const char *const *command,
                                 McpPathSet *private_paths,
                                 GError **error);

/* In the child: adds the parent's private paths. */
void mcp_isolation_inherit_paths (McpPathSet *private_paths);

/* In the child: the manifest at @path as the parent read it. */
McpManifestFile *mcp_isolation_read (const char *path, GError **error);

/* In the child, on a worker: runs @handler, and ends the process if it ignores a cancellation. */
gboolean mcp_isolation_run_blocking (McpServer *server,
                                     McpRequest *request,
                                     McpHandler handler,
                                     gpointer user_data,
                                     GError **error);

G_END_DECLS
