/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "bench-common.h"

G_BEGIN_DECLS

/* A server under measurement on stateless HTTP: a child that takes --http PORT, and answers the
 * tool echo {text} at /mcp on loopback with plain JSON. */
typedef struct _BenchHttp BenchHttp;

/* Returns once it accepts connections. */
BenchHttp *bench_http_start (char **argv, GError **error);
void bench_http_stop (BenchHttp *self);

/* As bench_server_run(), with a connection for each call in flight, and without latencies. */
gboolean bench_http_run (BenchHttp *self,
                         const BenchLoad *load,
                         BenchOutcome *outcome,
                         GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (BenchHttp, bench_http_stop)

G_END_DECLS
