/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/* A thread that logs when a main context has not come round for too long, and when it does again.
 */
typedef struct _McpWatchdog McpWatchdog;

McpWatchdog *mcp_watchdog_new (GMainContext *context, double seconds);
void mcp_watchdog_free (McpWatchdog *self);

/* Names what the context runs now, or with NULL, nothing that has a name. @name has to stay valid
 * until the next call. Returns the name before. */
const char *mcp_watchdog_set_suspect (McpWatchdog *self, const char *name);

G_END_DECLS
