/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/* Threads of our own, since ten stuck jobs in GIO's shared pool would stall every name look-up.
 * Embedded in its owner. All zeroes is any number of threads, none of which has started. */
typedef struct
{
  GThreadPool *pool;
  guint max_threads;
} McpWorkers;

typedef void (*McpWorkFunc) (gpointer data);

/* Calls @work on a thread and then @done on @context, and holds @holder until after that. On
 * failure the job is still queued, for the next thread that is free. */
gboolean mcp_workers_run (McpWorkers *self,
                          GMainContext *context,
                          gpointer holder,
                          McpWorkFunc work,
                          McpWorkFunc done,
                          gpointer data,
                          GError **error);
void mcp_workers_clear (McpWorkers *self);

G_END_DECLS
