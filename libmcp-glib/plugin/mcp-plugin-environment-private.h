/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "plugin/mcp-path-set-private.h"

G_BEGIN_DECLS

/* What all plugins of one loader have in common. A plain record, which does not change once
 * there is a plugin. */
typedef struct
{
  char *module_directory;
  char *working_directory;
  char *state_directory; /* may be NULL */
  GStrv isolation_command;
  gboolean is_isolated; /* this process serves one plugin for its parent */
  McpPathSet *private_paths;
} McpPluginEnvironment;

McpPluginEnvironment *mcp_plugin_environment_new (void);
McpPluginEnvironment *mcp_plugin_environment_ref (McpPluginEnvironment *self);
void mcp_plugin_environment_unref (McpPluginEnvironment *self);

G_END_DECLS
