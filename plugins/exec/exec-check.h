/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "exec-launcher.h"

G_BEGIN_DECLS

/* Looks, while a plugin loads, whether its folder, its sandbox and its programs exist. */
typedef struct _ExecCheck ExecCheck;

ExecCheck *exec_check_new (McpPlugin *plugin, ExecLauncher *launcher);
void exec_check_free (ExecCheck *self);

/* @tool is the declared tool that runs it, or NULL. */
void exec_check_add_program (ExecCheck *self, const char *program, McpTool *tool);

/* Takes @self, and finishes the plugin's deferred load once a worker has looked. */
void exec_check_start (ExecCheck *self, Workers *workers);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ExecCheck, exec_check_free)

G_END_DECLS
