/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

/* Answers a server's questions: roots from a list, and the rest, if there is a terminal, by asking
 * the person at it. */
typedef struct _McpCliAsker McpCliAsker;

/* @roots are paths, or NULL. */
McpCliAsker *mcp_cli_asker_new (McpClient *client, const char *const *roots);
/* Abandons the questions that are open. */
void mcp_cli_asker_free (McpCliAsker *self);

G_END_DECLS
