/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* A server under measurement: a child on stdio that has the tool echo {text}. */
typedef struct _BenchServer BenchServer;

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

double bench_now (void);

/* Returns once it has answered initialize or server/discover. */
BenchServer *bench_server_start (char **argv, gboolean stateless, GError **error);
void bench_server_stop (BenchServer *self);

/* Fails unless each call gets one answer with its own text. */
gboolean bench_server_run (BenchServer *self,
                           const BenchLoad *load,
                           BenchOutcome *outcome,
                           GError **error);
/* The most that was ever resident, in bytes. */
double bench_server_get_peak_memory (BenchServer *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (BenchServer, bench_server_stop)

G_END_DECLS
