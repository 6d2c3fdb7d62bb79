/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "exec-jobs.h"

G_BEGIN_DECLS

/* Offers read_job, stop_job and, if some job can take input, write_job. */
gboolean exec_add_job_tools (McpPlugin *plugin,
                             ExecJobs *jobs,
                             gboolean with_write,
                             GError **error);

G_END_DECLS
