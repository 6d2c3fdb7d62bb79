/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

/* The statement of a declared tool as literal, name, literal, ... A placeholder may not be inside
 * what one of @quotes ends. */
GStrv sql_text_split_declared (McpPlugin *plugin,
                               McpTool *tool,
                               const char *quotes,
                               GError **error);

/* The first @length bytes of @sql, with `name` for each "name". */
char *sql_text_quote_strictly (const char *sql, gsize length);

G_END_DECLS
