/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

/* The "argv" of a declared tool, after its program: words with placeholders, groups of words, and
 * conditions. */

/* Reports what the author should know through the plugin. Fails if @argv cannot be used. */
gboolean exec_argv_check (McpPlugin *plugin, McpTool *tool, JsonArray *argv, GError **error);

/* Adds the words for a call to @words, or refuses the call. */
gboolean exec_argv_fill (McpTool *tool,
                         JsonArray *argv,
                         JsonObject *arguments,
                         GStrvBuilder *words,
                         GError **error);

/* Fills a text, such as stdin. Unlike mcp_placeholders_fill(), it refuses to drop a value that the
 * caller gave because another is absent. */
GStrv exec_argv_fill_text (McpTool *tool, const char *text, JsonObject *arguments, GError **error);

G_END_DECLS
