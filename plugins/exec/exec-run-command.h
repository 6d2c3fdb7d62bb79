/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "exec-runner.h"

G_BEGIN_DECLS

/* Whether the settings allow any command. */
gboolean exec_wants_run_command (McpPlugin *plugin);
gboolean exec_add_run_command (ExecRunner *runner, gboolean with_jobs, GError **error);

G_END_DECLS
