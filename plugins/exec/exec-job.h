/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "exec-spool.h"

G_BEGIN_DECLS

/* For a model, so without the decimal comma of a locale. The text lasts to the end of the block. */
#define EXEC_FORMAT_SECONDS(seconds) \
  g_ascii_formatd ((char[G_ASCII_DTOSTR_BUF_SIZE]){ 0 }, G_ASCII_DTOSTR_BUF_SIZE, "%g", seconds)

/* A command, in the foreground or not, with an id and a spool. Signals, both without arguments:
 * "output" after the spool has grown, and "finished" once no process of it is left. */
#define EXEC_TYPE_JOB (exec_job_get_type ())
G_DECLARE_FINAL_TYPE (ExecJob, exec_job, EXEC, JOB, GObject)

typedef enum
{
  EXEC_JOB_RUNNING,
  EXEC_JOB_EXITED,
  EXEC_JOB_STOPPED,
  EXEC_JOB_TIMED_OUT,
  EXEC_JOB_NOT_STARTED,
} ExecJobState;

typedef struct
{
  gsize spool_bytes;  /* 0 if the output is only counted */
  const char *prefix; /* of the plugin's tools */
  const char *label;  /* of the output's encoding, or NULL */
} ExecJobOptions;

/* Runs @command. */
ExecJob *exec_job_start (McpCommand *command, const ExecJobOptions *options);
void exec_job_stop (ExecJob *self);

const char *exec_job_get_id (ExecJob *self);
/* Under a prefix, a plain read_job would be another plugin's, and would not know the job. */
const char *exec_job_get_prefix (ExecJob *self);
const char *exec_job_get_label (ExecJob *self); /* nullable */
ExecJobState exec_job_get_state (ExecJob *self);
/* Why it did not exit by itself, or NULL. */
const GError *exec_job_get_error (ExecJob *self);
McpCommand *exec_job_get_command (ExecJob *self);
ExecSpool *exec_job_get_spool (ExecJob *self); /* nullable */
guint64 exec_job_get_output_size (ExecJob *self);
double exec_job_get_elapsed (ExecJob *self);
/* Seconds since it last wrote, or started. */
double exec_job_get_silence (ExecJob *self);

G_END_DECLS
