/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/**
 * McpClientError:
 * @MCP_CLIENT_ERROR_UNREACHABLE: the server could not be started or reached; it has not seen the
 *   call
 * @MCP_CLIENT_ERROR_DISCONNECTED: the server died or the connection broke; the call may have run
 * @MCP_CLIENT_ERROR_CLOSED: the application closed the client
 * @MCP_CLIENT_ERROR_TIMEOUT: the deadline of the call passed
 * @MCP_CLIENT_ERROR_STALLED: the server reported no progress for the stall timeout
 * @MCP_CLIENT_ERROR_UNANSWERED: a question from the server was not answered, or not in time
 * @MCP_CLIENT_ERROR_INVALID_REPLY: the reply is malformed or passes a limit
 * @MCP_CLIENT_ERROR_UNSUPPORTED: the server lacks the protocol revision or the feature
 * @MCP_CLIENT_ERROR_TASK_CANCELLED: the call became a task, which someone else cancelled
 * @MCP_CLIENT_ERROR_UNAUTHORIZED: the server wants other credentials
 * @MCP_CLIENT_ERROR_REFUSED: an HTTP server answered with an error status and no MCP message
 *
 * Failures that a client finds by itself. An error that the server sent is in the domain of
 * [error@ProtocolError], so neither can be mistaken for the other.
 */
typedef enum
{
  MCP_CLIENT_ERROR_UNREACHABLE,
  MCP_CLIENT_ERROR_DISCONNECTED,
  MCP_CLIENT_ERROR_CLOSED,
  MCP_CLIENT_ERROR_TIMEOUT,
  MCP_CLIENT_ERROR_STALLED,
  MCP_CLIENT_ERROR_UNANSWERED,
  MCP_CLIENT_ERROR_INVALID_REPLY,
  MCP_CLIENT_ERROR_UNSUPPORTED,
  MCP_CLIENT_ERROR_TASK_CANCELLED,
  MCP_CLIENT_ERROR_UNAUTHORIZED,
  MCP_CLIENT_ERROR_REFUSED,
} McpClientError;

#define MCP_CLIENT_ERROR (mcp_client_error_quark ())
#define MCP_TYPE_CLIENT_ERROR (mcp_client_error_get_type ())

MCP_AVAILABLE_IN_ALL
GQuark mcp_client_error_quark (void);
MCP_AVAILABLE_IN_ALL
GType mcp_client_error_get_type (void);

G_END_DECLS
