/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "exec-jobs.h"
#include "exec-launcher.h"

G_BEGIN_DECLS

/* Runs the commands of one plugin's calls, and answers them. It lasts as long as the plugin. */
typedef struct _ExecRunner ExecRunner;

typedef struct
{
  const char *const *argv;
  const char *cwd;          /* nullable */
  const char *input;        /* nullable */
  double timeout;           /* 0 for the default of a call, task or job */
  JsonArray *ok_exit_codes; /* NULL for those of the settings */
  gboolean background;
  gboolean interactive;       /* stdin stays open for write_job */
  gboolean json;              /* stdout is the structured content */
  const char *timeout_advice; /* nullable */
} ExecCall;

ExecRunner *exec_runner_new (McpPlugin *plugin,
                             ExecLauncher *launcher,
                             ExecJobs *jobs,
                             Workers *workers);
void exec_runner_free (ExecRunner *self);

McpPlugin *exec_runner_get_plugin (ExecRunner *self);

/* Answers @request later. */
void exec_runner_run (ExecRunner *self, McpRequest *request, const ExecCall *call);

G_END_DECLS
