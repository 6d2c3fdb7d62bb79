/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gio/gio.h>
#include <time.h>

G_BEGIN_DECLS

#define BENCH_HUNG_MS 20000

typedef struct
{
  guint in_flight;
  gsize text_size; /* at least 16 */
  guint max_calls;
  double max_seconds;
  GArray *latencies; /* if set, gets the seconds of each call; needs an in_flight of 1 */
} BenchLoad;

typedef struct
{
  guint calls;
  double seconds;
  double cpu_seconds; /* of the server, in all its threads */
} BenchOutcome;

double bench_read_clock (clockid_t clock);
double bench_now (void);

/* Sets @error and returns FALSE. */
gboolean bench_fail (GError **error, const char *message);
/* Fails if it has exited. @pid may be NULL. */
gboolean bench_find_process (GSubprocess *process, GPid *pid, clockid_t *cpu_clock, GError **error);

G_END_DECLS
