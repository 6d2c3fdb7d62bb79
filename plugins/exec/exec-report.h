/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "exec-job.h"

G_BEGIN_DECLS

/* Every result says the same as text and as structured content: some hosts show only one. */

/* How a command ended, with the start and end of its output. It is not marked as an error. */
McpResult *exec_report_outcome (ExecJob *job);
/* The output so far, for the failure that @request is about to get. */
void exec_report_partial_output (ExecJob *job, McpRequest *request);

/* The id and state of a job. */
McpResult *exec_report_job (ExecJob *job);
/* The same, after @size bytes of input. */
McpResult *exec_report_input (ExecJob *job, gsize size, gboolean closed);
/* The same, with its output from @offset. */
McpResult *exec_report_page (ExecJob *job, guint64 offset, gsize max_bytes);

G_END_DECLS
