/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "plugin/manifest/mcp-manifest-private.h"

G_BEGIN_DECLS

/* A server that is this program again must not load the file that started it. These ask the file
 * system. */

/* Whether the arguments of the manifest's command say that it would. */
gboolean mcp_recursion_is_evident (McpManifest *manifest);
/* Tells that command through its environment not to, for when they do not show it. */
void mcp_recursion_mark_child (McpManifest *manifest);
/* Whether a process above us has left that mark for @path. */
gboolean mcp_recursion_is_marked (const char *path);

G_END_DECLS
