/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "workers.h"

#include <mcp-glib.h>

G_BEGIN_DECLS

/* What every command of a plugin has in common: directory, environment, limits and sandbox. It
 * touches the file system only on the plugin's workers. */
typedef struct _ExecLauncher ExecLauncher;

ExecLauncher *exec_launcher_new (McpPlugin *plugin, Workers *workers);
void exec_launcher_free (ExecLauncher *self);

const char *exec_launcher_get_cwd (ExecLauncher *self);
/* The PATH of its commands. */
const char *exec_launcher_get_path (ExecLauncher *self);
McpSandbox *exec_launcher_get_sandbox (ExecLauncher *self); /* nullable */

/* @cwd is relative to the plugin's, and may be NULL. */
void exec_launcher_prepare_async (ExecLauncher *self,
                                  const char *const *argv,
                                  const char *cwd,
                                  GCancellable *cancellable,
                                  GAsyncReadyCallback callback,
                                  gpointer user_data);
McpCommand *exec_launcher_prepare_finish (ExecLauncher *self, GAsyncResult *result, GError **error);

G_END_DECLS
