/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "exec-jobs.h"
#include "exec-launcher.h"

G_BEGIN_DECLS

/* The state of one manifest. It belongs to the plugin. */
typedef struct
{
  McpPlugin *plugin;
  JsonObject *settings;
  ExecLauncher *launcher;
  ExecJobs *jobs;
  GQueue turns; /* calls that wait for their spawn */
} Exec;

typedef struct
{
  const char *tool; /* its name without the manifest's prefix */
  const char *const *argv;
  const char *cwd;   /* nullable */
  const char *input; /* nullable */
  double timeout;    /* 0 for the default of a call, task or job */
  gboolean background;
} ExecCall;

/* Runs the command of a call and answers @request, as an McpHandler does. */
gboolean exec_call_start (Exec *exec, McpRequest *request, const ExecCall *call, GError **error);

gboolean exec_add_run_command (Exec *exec, gboolean with_jobs, GError **error);
gboolean exec_add_job_tools (Exec *exec, GError **error);
gboolean exec_add_declared_tool (Exec *exec, McpTool *tool, GError **error);

/* The shell of run_command, or NULL if it has none. */
const char *exec_get_shell (Exec *exec);

G_END_DECLS
