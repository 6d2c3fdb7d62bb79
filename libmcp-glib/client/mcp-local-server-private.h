/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server/mcp-server.h"

G_BEGIN_DECLS

/* A new connection to a server in this process. May be called from any thread. */
GIOStream *mcp_local_server_connect (McpServer *server, GError **error);

G_END_DECLS
