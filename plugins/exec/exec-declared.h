/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "exec-check.h"
#include "exec-runner.h"

G_BEGIN_DECLS

/* Offers a tool that the manifest declares, and notes its program in @check. */
gboolean exec_add_declared_tool (ExecRunner *runner,
                                 McpTool *tool,
                                 ExecCheck *check,
                                 GError **error);

G_END_DECLS
