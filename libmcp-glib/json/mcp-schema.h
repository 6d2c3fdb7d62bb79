/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

#include <json-glib/json-glib.h>

G_BEGIN_DECLS

/**
 * McpSchemaError:
 * @MCP_SCHEMA_ERROR_INVALID_SCHEMA: the schema breaks the rules of its dialect
 * @MCP_SCHEMA_ERROR_UNSUPPORTED: the schema needs another document or an unknown dialect
 * @MCP_SCHEMA_ERROR_MISMATCH: the value does not satisfy the schema
 * @MCP_SCHEMA_ERROR_TOO_COMPLEX: a limit on work or depth was reached before the answer
 *
 * Why a schema, or a value checked against one, was refused.
 */
typedef enum
{
  MCP_SCHEMA_ERROR_INVALID_SCHEMA,
  MCP_SCHEMA_ERROR_UNSUPPORTED,
  MCP_SCHEMA_ERROR_MISMATCH,
  MCP_SCHEMA_ERROR_TOO_COMPLEX,
} McpSchemaError;

#define MCP_SCHEMA_ERROR (mcp_schema_error_quark ())
#define MCP_TYPE_SCHEMA_ERROR (mcp_schema_error_get_type ())
#define MCP_TYPE_SCHEMA (mcp_schema_get_type ())

MCP_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (McpSchema, mcp_schema, MCP, SCHEMA, GObject)

MCP_AVAILABLE_IN_ALL
GQuark mcp_schema_error_quark (void);
MCP_AVAILABLE_IN_ALL
GType mcp_schema_error_get_type (void);
MCP_AVAILABLE_IN_ALL
McpSchema *mcp_schema_new (JsonNode *definition, GError **error);
MCP_AVAILABLE_IN_ALL
gboolean mcp_schema_validate (McpSchema *self, JsonNode *value, GError **error);

G_END_DECLS
