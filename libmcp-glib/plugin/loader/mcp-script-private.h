/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "plugin/manifest/mcp-manifest-file-private.h"

G_BEGIN_DECLS

/* A script is a plugin with no manifest: a Python or JavaScript file that a child serves. */

#define MCP_PYTHON_SUFFIX ".mcp.py"
#define MCP_JAVASCRIPT_SUFFIX ".mcp.js"

gboolean mcp_is_script (const char *path);
/* Makes up its manifest. Blocks. */
McpManifestFile *mcp_script_read (const char *path, GError **error);

G_END_DECLS
