/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http/server/wire/mcp-http-connection-private.h"
#include "protocol/mcp-message-private.h"
#include "protocol/mcp-tool.h"

G_BEGIN_DECLS

#define MCP_HTTP_SESSION_HEADER "Mcp-Session-Id"
#define MCP_HTTP_VERSION_HEADER "MCP-Protocol-Version"

/* In the stateless era, headers repeat parts of the body for gateways. These compare the two. */
gboolean mcp_http_check_mcp_headers (McpHttpConnection *connection,
                                     const McpMessage *message,
                                     GError **error);
gboolean mcp_http_check_param_headers (McpHttpConnection *connection,
                                       McpTool *tool,
                                       const McpJson *arguments,
                                       GError **error);

G_END_DECLS
