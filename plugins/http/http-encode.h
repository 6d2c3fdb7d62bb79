/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

/* Each of these fills the placeholders of @tool from @arguments, encoded for one part of a
 * request, so that a value stays a value. Errors are MCP_ERROR_INVALID_ARGUMENTS. */

char *http_encode_path (McpTool *tool, const char *pattern, JsonObject *arguments, GError **error);

/* Pairs joined by "&"; empty if there are none. @patterns is nullable. */
char *http_encode_query (McpTool *tool,
                         JsonObject *patterns,
                         JsonObject *arguments,
                         GError **error);

/* NULL without an error if the value is absent. */
char *http_encode_header (McpTool *tool,
                          const char *pattern,
                          JsonObject *arguments,
                          GError **error);

/* NULL if the value is absent. */
GBytes *http_encode_body (McpTool *tool,
                          JsonNode *pattern,
                          const char *content_type,
                          JsonObject *arguments);

G_END_DECLS
