/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* The messages of one client, made by hand so that the driver is not what is measured. */
typedef struct
{
  gboolean stateless;
  guint next_id;
  GHashTable *pending; /* the ids of echo calls */
  GString *text;       /* starts with the id of a call, so that no two are the same */
} BenchCalls;

void bench_calls_init (BenchCalls *self, gboolean stateless);
void bench_calls_clear (BenchCalls *self);
void bench_calls_set_text_size (BenchCalls *self, gsize size);

/* Each message ends with a newline. */
void bench_calls_write_greeting (BenchCalls *self, GString *out);
void bench_calls_write_echo (BenchCalls *self, GString *out);
/* A call that outlasts the benchmark: any reply to it is wrong. */
void bench_calls_write_sleep (BenchCalls *self, GString *out);

gboolean bench_calls_check_greeting (const char *reply, gsize length, GError **error);
/* Fails unless it is the first reply to an echo call, and has that call's text. */
gboolean bench_calls_check_echo (BenchCalls *self, const char *reply, gsize length, GError **error);

/* Sets @error to quote the reply, and returns FALSE. */
gboolean bench_refuse (const char *reply, gsize length, GError **error);

G_END_DECLS
