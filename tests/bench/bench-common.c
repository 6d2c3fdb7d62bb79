/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "bench-common.h"

#include <math.h>

double
bench_read_clock (clockid_t clock)
{
  struct timespec time;

  return clock_gettime (clock, &time) == 0 ? (double) time.tv_sec + (double) time.tv_nsec / 1e9
                                           : NAN;
}

double
bench_now (void)
{
  return bench_read_clock (CLOCK_MONOTONIC);
}

gboolean
bench_fail (GError **error, const char *message)
{
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_FAILED, message);

  return FALSE;
}

gboolean
bench_find_process (GSubprocess *process, GPid *pid, clockid_t *cpu_clock, GError **error)
{
  const char *identifier = g_subprocess_get_identifier (process);
  GPid found = identifier != NULL ? (GPid) g_ascii_strtoll (identifier, NULL, 10) : 0;

  if (found == 0 || clock_getcpuclockid (found, cpu_clock) != 0)
    return bench_fail (error, "it exited");

  if (pid != NULL)
    *pid = found;
  return TRUE;
}
