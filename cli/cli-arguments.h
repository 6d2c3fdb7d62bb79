/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "cli.h"

G_BEGIN_DECLS

/* The JSON types that a schema allows. */
typedef enum
{
  MCP_CLI_TYPES_UNKNOWN = 0,
  MCP_CLI_TYPES_STRING = 1 << 0,
  MCP_CLI_TYPES_INTEGER = 1 << 1,
  MCP_CLI_TYPES_NUMBER = 1 << 2,
  MCP_CLI_TYPES_BOOLEAN = 1 << 3,
  MCP_CLI_TYPES_ARRAY = 1 << 4,
  MCP_CLI_TYPES_OBJECT = 1 << 5,
  MCP_CLI_TYPES_NULL = 1 << 6,
} McpCliTypes;

/* @root is what a "$ref" in @schema points into. Both may be NULL. */
McpCliTypes mcp_cli_types_from_schema (JsonObject *root, JsonObject *schema);
/* Such as "integer|null"; "any" if they are unknown. */
char *mcp_cli_types_to_string (McpCliTypes types);
/* Whether the "required" of @schema has @name. */
gboolean mcp_cli_schema_requires (JsonObject *schema, const char *name);

/* Reads what a person typed as a value of one of @types. */
JsonNode *mcp_cli_parse_value (const char *text, McpCliTypes types, GError **error);

/* Checks that each of @pairs is KEY=VALUE or KEY:=JSON. It needs no server. */
gboolean mcp_cli_check_pairs (const char *const *pairs, GError **error);
/* Adds checked @pairs to @arguments, each with the type that @schema (nullable) gives it. */
gboolean mcp_cli_add_pairs (JsonObject *arguments,
                            const char *const *pairs,
                            JsonObject *schema,
                            GError **error);

G_END_DECLS
