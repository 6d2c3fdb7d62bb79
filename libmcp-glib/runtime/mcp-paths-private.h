/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

typedef enum
{
  MCP_PATH_MODULES,      /* the shipped modules */
  MCP_PATH_PLUGINS,      /* the manifests that are loaded by default */
  MCP_PATH_SERVER_PARTS, /* what mcp-glib-server opens on demand */
  MCP_PATH_LOCALES,
  MCP_PATH_GUARD,   /* the program that starts children */
  MCP_PATH_KEYRING, /* the module that loads libsecret */
  MCP_PATH_HTTP_LIBRARY,
  MCP_PATH_LIBRARIES,
  MCP_PATH_TYPELIBS,
  MCP_PATH_PYTHON, /* where the override is */
  MCP_PATH_GJS,    /* likewise */
} McpPath;

/* Where a directory or file of ours is now. That follows the library into a build tree, or to
 * wherever the installation was moved. */
MCP_PRIVATE_API
char *mcp_path_find (McpPath path);

/* Replaces a leading "~/", as a shell would. Hosts start their servers without one. */
MCP_PRIVATE_API
char *mcp_path_expand_home (const char *path);

G_END_DECLS
