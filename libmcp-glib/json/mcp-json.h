/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

#include <json-glib/json-glib.h>

G_BEGIN_DECLS

/**
 * McpJsonError:
 * @MCP_JSON_ERROR_SYNTAX: the text is not one JSON value in UTF-8
 * @MCP_JSON_ERROR_TOO_DEEP: arrays and objects are nested past the limit
 * @MCP_JSON_ERROR_TOO_COMPLEX: the value would take too much memory or time to build
 * @MCP_JSON_ERROR_NUL: a string holds U+0000, which a [struct@Json.Node] cannot
 *
 * Why JSON text was refused.
 */
typedef enum
{
  MCP_JSON_ERROR_SYNTAX,
  MCP_JSON_ERROR_TOO_DEEP,
  MCP_JSON_ERROR_TOO_COMPLEX,
  MCP_JSON_ERROR_NUL,
} McpJsonError;

#define MCP_JSON_ERROR (mcp_json_error_quark ())
#define MCP_TYPE_JSON_ERROR (mcp_json_error_get_type ())

MCP_AVAILABLE_IN_ALL
GQuark mcp_json_error_quark (void);
MCP_AVAILABLE_IN_ALL
GType mcp_json_error_get_type (void);
MCP_AVAILABLE_IN_ALL
JsonNode *mcp_json_parse (const char *text, gssize length, GError **error);
MCP_AVAILABLE_IN_ALL
char *mcp_json_to_string (JsonNode *node, gboolean pretty);

G_END_DECLS
