/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "exec-job.h"

G_BEGIN_DECLS

/* The jobs of one plugin: limits them, expires them, and ends them when it is unloaded. */
typedef struct _ExecJobs ExecJobs;

/* Without @pageable, nothing is spooled or kept. */
ExecJobs *exec_jobs_new (McpPlugin *plugin, gboolean pageable);
void exec_jobs_free (ExecJobs *self);

/* Transfer none. Fails if too many background jobs are running. */
ExecJob *exec_jobs_start (ExecJobs *self,
                          McpCommand *command,
                          const char *caller,
                          gboolean background,
                          GError **error);

/* Transfer none. A job is only found by the caller who started it. */
ExecJob *exec_jobs_lookup (ExecJobs *self, const char *id, const char *caller, GError **error);

G_END_DECLS
