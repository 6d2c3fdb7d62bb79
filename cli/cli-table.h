/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "cli-terminal.h"

G_BEGIN_DECLS

/* Aligned columns on standard output. On a terminal, cells wrap to fit its width; elsewhere each
 * row is one line. */
typedef struct _McpCliTable McpCliTable;

/* Takes the headings. */
McpCliTable *mcp_cli_table_new (const char *heading, ...) G_GNUC_NULL_TERMINATED;
void mcp_cli_table_free (McpCliTable *self);

/* Adds the next cell, row by row. NULL is an empty one. */
void mcp_cli_table_add (McpCliTable *self, McpCliStyle style, const char *text);
void mcp_cli_table_print (McpCliTable *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpCliTable, mcp_cli_table_free)

G_END_DECLS
