/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

/* What every command of a plugin has in common: directory, environment, limits and sandbox. */
typedef struct _ExecLauncher ExecLauncher;

ExecLauncher *exec_launcher_new (McpPlugin *plugin, GError **error);
void exec_launcher_free (ExecLauncher *self);

/* Whether a command could find @program now. A relative path depends on the call, so it passes. */
gboolean exec_launcher_check_program (ExecLauncher *self, const char *program, GError **error);

/* @cwd, which is relative to the plugin's, and @input may be NULL. */
McpCommand *exec_launcher_prepare (ExecLauncher *self,
                                   const char *const *argv,
                                   const char *cwd,
                                   const char *input,
                                   GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ExecLauncher, exec_launcher_free)

G_END_DECLS
