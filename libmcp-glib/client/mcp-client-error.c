/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "client/mcp-client-error.h"

G_DEFINE_ENUM_TYPE (McpClientError,
                    mcp_client_error,
                    G_DEFINE_ENUM_VALUE (MCP_CLIENT_ERROR_UNREACHABLE, "unreachable"),
                    G_DEFINE_ENUM_VALUE (MCP_CLIENT_ERROR_DISCONNECTED, "disconnected"),
                    G_DEFINE_ENUM_VALUE (MCP_CLIENT_ERROR_CLOSED, "closed"),
                    G_DEFINE_ENUM_VALUE (MCP_CLIENT_ERROR_TIMEOUT, "timeout"),
                    G_DEFINE_ENUM_VALUE (MCP_CLIENT_ERROR_STALLED, "stalled"),
                    G_DEFINE_ENUM_VALUE (MCP_CLIENT_ERROR_UNANSWERED, "unanswered"),
                    G_DEFINE_ENUM_VALUE (MCP_CLIENT_ERROR_INVALID_REPLY, "invalid-reply"),
                    G_DEFINE_ENUM_VALUE (MCP_CLIENT_ERROR_UNSUPPORTED, "unsupported"),
                    G_DEFINE_ENUM_VALUE (MCP_CLIENT_ERROR_TASK_CANCELLED, "task-cancelled"),
                    G_DEFINE_ENUM_VALUE (MCP_CLIENT_ERROR_UNAUTHORIZED, "unauthorized"),
                    G_DEFINE_ENUM_VALUE (MCP_CLIENT_ERROR_REFUSED, "refused"))

/**
 * mcp_client_error_quark:
 *
 * Gets the domain of [error@ClientError].
 *
 * Returns: the domain
 */
GQuark
mcp_client_error_quark (void)
{
  return g_quark_from_static_string ("mcp-glib-client-error-quark");
}
