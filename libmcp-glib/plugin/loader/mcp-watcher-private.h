/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "plugin/loader/mcp-scan-private.h"

G_BEGIN_DECLS

/* Repeats a scan after each change to its files. Even setting up a monitor can hang on a network
 * mount, so all of it happens on a thread that nobody ever waits for. */
typedef struct _McpWatcher McpWatcher;

typedef void (*McpWatcherFunc) (McpScan *scan, gpointer user_data);

/* Calls @func on @context, with each new scan. */
McpWatcher *mcp_watcher_new (McpScan *scan,
                             GMainContext *context,
                             McpWatcherFunc func,
                             gpointer user_data);
/* On that context. @func is not called again. */
void mcp_watcher_free (McpWatcher *self);

G_END_DECLS
