/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server/mcp-server.h"

G_BEGIN_DECLS

/* A store in @directory, which is made and opened on first use. Any number of processes on one
 * machine may share it. */
McpStore *sqlite_store_new (const char *directory);

G_END_DECLS
