/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/**
 * McpError:
 * @MCP_ERROR_FAILED: anything that no other code describes
 * @MCP_ERROR_TIMEOUT: a deadline passed
 * @MCP_ERROR_OVERLOADED: a queue or rate limit was reached, and the work never started
 * @MCP_ERROR_SHUTDOWN: the server is stopping
 * @MCP_ERROR_INVALID_ARGUMENTS: the caller has to change the arguments
 * @MCP_ERROR_DENIED: policy forbids the operation
 * @MCP_ERROR_NOT_FOUND: what the arguments name does not exist
 * @MCP_ERROR_TOO_LARGE: a size limit was passed
 * @MCP_ERROR_UPSTREAM_ERROR: a service behind the tool failed
 * @MCP_ERROR_PLUGIN_CRASHED: the process that served the call died
 * @MCP_ERROR_INPUT_REQUIRED: a question has no answer yet; the handler runs again once it has
 *
 * Why a call failed. The nickname, with underscores, is the `error` member of the failure that
 * the model sees.
 */
typedef enum
{
  MCP_ERROR_FAILED,
  MCP_ERROR_TIMEOUT,
  MCP_ERROR_OVERLOADED,
  MCP_ERROR_SHUTDOWN,
  MCP_ERROR_INVALID_ARGUMENTS,
  MCP_ERROR_DENIED,
  MCP_ERROR_NOT_FOUND,
  MCP_ERROR_TOO_LARGE,
  MCP_ERROR_UPSTREAM_ERROR,
  MCP_ERROR_PLUGIN_CRASHED,
  MCP_ERROR_INPUT_REQUIRED,
} McpError;

/**
 * McpProtocolError:
 * @MCP_PROTOCOL_ERROR_PARSE: the message is not JSON
 * @MCP_PROTOCOL_ERROR_INVALID_REQUEST: the message is not a valid request
 * @MCP_PROTOCOL_ERROR_METHOD_NOT_FOUND: the peer does not have the method
 * @MCP_PROTOCOL_ERROR_INVALID_PARAMS: the parameters are malformed or name something unknown
 * @MCP_PROTOCOL_ERROR_INTERNAL: the peer failed
 * @MCP_PROTOCOL_ERROR_RESOURCE_NOT_FOUND: no resource has that URI
 * @MCP_PROTOCOL_ERROR_HEADER_MISMATCH: the HTTP headers contradict the body
 * @MCP_PROTOCOL_ERROR_MISSING_CAPABILITY: the client lacks a capability that the call needs
 * @MCP_PROTOCOL_ERROR_UNSUPPORTED_VERSION: the peers share no protocol revision
 *
 * JSON-RPC errors. The code of the error is the code on the wire, so an error from a peer can
 * have a code that is not listed here.
 */
typedef enum
{
  MCP_PROTOCOL_ERROR_PARSE = -32700,
  MCP_PROTOCOL_ERROR_INVALID_REQUEST = -32600,
  MCP_PROTOCOL_ERROR_METHOD_NOT_FOUND = -32601,
  MCP_PROTOCOL_ERROR_INVALID_PARAMS = -32602,
  MCP_PROTOCOL_ERROR_INTERNAL = -32603,
  MCP_PROTOCOL_ERROR_RESOURCE_NOT_FOUND = -32002,
  MCP_PROTOCOL_ERROR_HEADER_MISMATCH = -32020,
  MCP_PROTOCOL_ERROR_MISSING_CAPABILITY = -32021,
  MCP_PROTOCOL_ERROR_UNSUPPORTED_VERSION = -32022,
} McpProtocolError;

#define MCP_ERROR (mcp_error_quark ())
#define MCP_TYPE_ERROR (mcp_error_get_type ())
#define MCP_PROTOCOL_ERROR (mcp_protocol_error_quark ())
#define MCP_TYPE_PROTOCOL_ERROR (mcp_protocol_error_get_type ())

MCP_AVAILABLE_IN_ALL
GQuark mcp_error_quark (void);
MCP_AVAILABLE_IN_ALL
GType mcp_error_get_type (void);
MCP_AVAILABLE_IN_ALL
GQuark mcp_protocol_error_quark (void);
MCP_AVAILABLE_IN_ALL
GType mcp_protocol_error_get_type (void);

G_END_DECLS
