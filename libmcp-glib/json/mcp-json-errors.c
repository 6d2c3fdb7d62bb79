/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The error domains of this folder. */

#include "config.h"

#include "json/mcp-json.h"
#include "json/mcp-schema.h"

G_DEFINE_ENUM_TYPE (McpJsonError,
                    mcp_json_error,
                    G_DEFINE_ENUM_VALUE (MCP_JSON_ERROR_SYNTAX, "syntax"),
                    G_DEFINE_ENUM_VALUE (MCP_JSON_ERROR_TOO_DEEP, "too-deep"),
                    G_DEFINE_ENUM_VALUE (MCP_JSON_ERROR_TOO_COMPLEX, "too-complex"),
                    G_DEFINE_ENUM_VALUE (MCP_JSON_ERROR_NUL, "nul"),
                    G_DEFINE_ENUM_VALUE (MCP_JSON_ERROR_INEXACT, "inexact"))

G_DEFINE_ENUM_TYPE (McpSchemaError,
                    mcp_schema_error,
                    G_DEFINE_ENUM_VALUE (MCP_SCHEMA_ERROR_INVALID_SCHEMA, "invalid-schema"),
                    G_DEFINE_ENUM_VALUE (MCP_SCHEMA_ERROR_UNSUPPORTED, "unsupported"),
                    G_DEFINE_ENUM_VALUE (MCP_SCHEMA_ERROR_MISMATCH, "mismatch"),
                    G_DEFINE_ENUM_VALUE (MCP_SCHEMA_ERROR_TOO_COMPLEX, "too-complex"))

/**
 * mcp_json_error_quark:
 *
 * Gets the domain of [error@JsonError].
 *
 * Returns: the domain
 */
GQuark
mcp_json_error_quark (void)
{
  return g_quark_from_static_string ("mcp-glib-json-error-quark");
}

/**
 * mcp_schema_error_quark:
 *
 * Gets the domain of [error@SchemaError].
 *
 * Returns: the domain
 */
GQuark
mcp_schema_error_quark (void)
{
  return g_quark_from_static_string ("mcp-glib-schema-error-quark");
}
