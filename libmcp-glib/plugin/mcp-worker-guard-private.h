/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server/mcp-server.h"

G_BEGIN_DECLS

/* On a worker of an isolated plugin: runs @handler, and ends the process if that ignores a
 * cancellation. */
gboolean mcp_worker_guard_run (McpServer *server,
                               McpRequest *request,
                               McpHandler handler,
                               gpointer user_data,
                               GError **error);

G_END_DECLS
