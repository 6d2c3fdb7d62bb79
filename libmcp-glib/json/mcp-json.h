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
 * @MCP_JSON_ERROR_INEXACT: the value cannot be held without a change. Since: 1.2
 *
 * Why JSON text was refused.
 */
typedef enum
{
  MCP_JSON_ERROR_SYNTAX,
  MCP_JSON_ERROR_TOO_DEEP,
  MCP_JSON_ERROR_TOO_COMPLEX,
  MCP_JSON_ERROR_NUL,
  MCP_JSON_ERROR_INEXACT,
} McpJsonError;

/**
 * McpJsonFlags:
 * @MCP_JSON_FLAGS_NONE: read as [func@json_parse] does
 * @MCP_JSON_FLAGS_RELAXED: accept what people write in files: comments, trailing commas, a byte
 *   order mark and, even with `EXACT`, a key that is given twice
 * @MCP_JSON_FLAGS_TRUSTED: the text is not a peer's, so it may have any number of values
 * @MCP_JSON_FLAGS_EXACT: change nothing. A number that a [struct@Json.Node] would not give back as
 *   it was written, such as `1.10` or `9223372036854775809`, becomes an *exact number*: a node
 *   that can be copied and put in containers, and that this library writes with the same digits.
 *   Read it with [func@json_node_is_number] and the other getters of this library; json-glib takes
 *   it for an object. A key that is given twice and half a surrogate pair are errors
 *
 * How to read JSON text.
 *
 * Since: 1.2
 */
typedef enum
{
  MCP_JSON_FLAGS_NONE = 0,
  MCP_JSON_FLAGS_RELAXED = 1 << 0,
  MCP_JSON_FLAGS_TRUSTED = 1 << 1,
  MCP_JSON_FLAGS_EXACT = 1 << 2,
} McpJsonFlags;

#define MCP_JSON_ERROR (mcp_json_error_quark ())
#define MCP_TYPE_JSON_ERROR (mcp_json_error_get_type ())
#define MCP_TYPE_JSON_FLAGS (mcp_json_flags_get_type ())

MCP_AVAILABLE_IN_ALL
GQuark mcp_json_error_quark (void);
MCP_AVAILABLE_IN_ALL
GType mcp_json_error_get_type (void);
MCP_AVAILABLE_IN_1_2
GType mcp_json_flags_get_type (void);
MCP_AVAILABLE_IN_ALL
JsonNode *mcp_json_parse (const char *text, gssize length, GError **error);
MCP_AVAILABLE_IN_1_2
JsonNode *mcp_json_parse_full (const char *text, gssize length, McpJsonFlags flags, GError **error);
MCP_AVAILABLE_IN_ALL
char *mcp_json_to_string (JsonNode *node, gboolean pretty);

G_END_DECLS
