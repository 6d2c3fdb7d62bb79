/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "plugin/mcp-plugin-environment-private.h"

McpPluginEnvironment *
mcp_plugin_environment_new (void)
{
  McpPluginEnvironment *self = g_atomic_rc_box_new0 (McpPluginEnvironment);

  self->working_directory = g_get_current_dir ();
  self->private_paths = mcp_path_set_new ();
  return self;
}

McpPluginEnvironment *
mcp_plugin_environment_ref (McpPluginEnvironment *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
mcp_plugin_environment_clear (gpointer data)
{
  McpPluginEnvironment *self = data;

  g_free (self->module_directory);
  g_free (self->working_directory);
  g_free (self->state_directory);
  g_strfreev (self->isolation_command);
  mcp_path_set_unref (self->private_paths);
}

void
mcp_plugin_environment_unref (McpPluginEnvironment *self)
{
  g_atomic_rc_box_release_full (self, mcp_plugin_environment_clear);
}
