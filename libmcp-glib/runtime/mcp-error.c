/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "runtime/mcp-error.h"

G_DEFINE_ENUM_TYPE (McpError,
                    mcp_error,
                    G_DEFINE_ENUM_VALUE (MCP_ERROR_FAILED, "failed"),
                    G_DEFINE_ENUM_VALUE (MCP_ERROR_TIMEOUT, "timeout"),
                    G_DEFINE_ENUM_VALUE (MCP_ERROR_OVERLOADED, "overloaded"),
                    G_DEFINE_ENUM_VALUE (MCP_ERROR_SHUTDOWN, "shutdown"),
                    G_DEFINE_ENUM_VALUE (MCP_ERROR_INVALID_ARGUMENTS, "invalid-arguments"),
                    G_DEFINE_ENUM_VALUE (MCP_ERROR_DENIED, "denied"),
                    G_DEFINE_ENUM_VALUE (MCP_ERROR_NOT_FOUND, "not-found"),
                    G_DEFINE_ENUM_VALUE (MCP_ERROR_TOO_LARGE, "too-large"),
                    G_DEFINE_ENUM_VALUE (MCP_ERROR_UPSTREAM_ERROR, "upstream-error"),
                    G_DEFINE_ENUM_VALUE (MCP_ERROR_PLUGIN_CRASHED, "plugin-crashed"),
                    G_DEFINE_ENUM_VALUE (MCP_ERROR_INPUT_REQUIRED, "input-required"))

G_DEFINE_ENUM_TYPE (
    McpProtocolError,
    mcp_protocol_error,
    G_DEFINE_ENUM_VALUE (MCP_PROTOCOL_ERROR_PARSE, "parse"),
    G_DEFINE_ENUM_VALUE (MCP_PROTOCOL_ERROR_INVALID_REQUEST, "invalid-request"),
    G_DEFINE_ENUM_VALUE (MCP_PROTOCOL_ERROR_METHOD_NOT_FOUND, "method-not-found"),
    G_DEFINE_ENUM_VALUE (MCP_PROTOCOL_ERROR_INVALID_PARAMS, "invalid-params"),
    G_DEFINE_ENUM_VALUE (MCP_PROTOCOL_ERROR_INTERNAL, "internal"),
    G_DEFINE_ENUM_VALUE (MCP_PROTOCOL_ERROR_RESOURCE_NOT_FOUND, "resource-not-found"),
    G_DEFINE_ENUM_VALUE (MCP_PROTOCOL_ERROR_HEADER_MISMATCH, "header-mismatch"),
    G_DEFINE_ENUM_VALUE (MCP_PROTOCOL_ERROR_MISSING_CAPABILITY, "missing-capability"),
    G_DEFINE_ENUM_VALUE (MCP_PROTOCOL_ERROR_UNSUPPORTED_VERSION, "unsupported-version"))

/**
 * mcp_error_quark:
 *
 * Gets the domain of [error@Error].
 *
 * Returns: the domain
 */
GQuark
mcp_error_quark (void)
{
  return g_quark_from_static_string ("mcp-glib-error-quark");
}

/**
 * mcp_protocol_error_quark:
 *
 * Gets the domain of [error@ProtocolError].
 *
 * Returns: the domain
 */
GQuark
mcp_protocol_error_quark (void)
{
  return g_quark_from_static_string ("mcp-glib-protocol-error-quark");
}
