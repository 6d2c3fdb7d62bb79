/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "bench-common.h"

G_BEGIN_DECLS

/* A server under measurement: a child on stdio that has the tool echo {text}. */
typedef struct _BenchServer BenchServer;

/* Returns once it has answered initialize or server/discover. */
BenchServer *bench_server_start (char **argv, gboolean stateless, GError **error);
void bench_server_stop (BenchServer *self);

/* Fails unless each call gets one answer with its own text. */
gboolean bench_server_run (BenchServer *self,
                           const BenchLoad *load,
                           BenchOutcome *outcome,
                           GError **error);
/* Leaves calls of the tool sleep {ms} pending. They go out ahead of the next run. */
void bench_server_add_sleepers (BenchServer *self, guint count);
/* The most that was ever resident, in bytes. */
double bench_server_get_peak_memory (BenchServer *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (BenchServer, bench_server_stop)

G_END_DECLS
