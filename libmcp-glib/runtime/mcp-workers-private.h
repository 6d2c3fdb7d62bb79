/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/* Threads of our own, since ten stuck jobs in GIO's shared pool would stall every name look-up.
 * Embedded in its owner. All zeroes is any number of threads, none of which has started. */
typedef struct
{
  struct _McpJobQueue *queue;
  guint max_threads;
} McpWorkers;

typedef void (*McpWorkFunc) (gpointer data);

/* Calls @work on a thread and then @done on @context, which is the same for all jobs. Holds
 * @holder until after that, which has to keep @self. If no thread can be started, the job waits for
 * the next that is free. */
void mcp_workers_run (McpWorkers *self,
                      GMainContext *context,
                      gpointer holder,
                      McpWorkFunc work,
                      McpWorkFunc done,
                      gpointer data);
void mcp_workers_clear (McpWorkers *self);

G_END_DECLS
