/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

/* A progress bar for one call, if standard error is a terminal. It appears with the first report
 * of progress or after half a second, and freeing it takes it away. */
typedef struct _McpCliProgress McpCliProgress;

McpCliProgress *mcp_cli_progress_new (McpCall *call, const char *label);
void mcp_cli_progress_free (McpCliProgress *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpCliProgress, mcp_cli_progress_free)

G_END_DECLS
