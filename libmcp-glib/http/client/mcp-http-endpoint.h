/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "client/mcp-client.h"

G_BEGIN_DECLS

#define MCP_TYPE_HTTP_ENDPOINT (mcp_http_endpoint_get_type ())

MCP_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (McpHttpEndpoint, mcp_http_endpoint, MCP, HTTP_ENDPOINT, GObject)

MCP_AVAILABLE_IN_ALL
McpHttpEndpoint *mcp_http_endpoint_new (const char *url, GError **error);
MCP_AVAILABLE_IN_ALL
gboolean mcp_http_endpoint_set_header (McpHttpEndpoint *self,
                                       const char *name,
                                       const char *value,
                                       GError **error);
MCP_AVAILABLE_IN_1_2
GTlsDatabase *mcp_http_endpoint_get_tls_database (McpHttpEndpoint *self);
MCP_AVAILABLE_IN_1_2
void mcp_http_endpoint_set_tls_database (McpHttpEndpoint *self, GTlsDatabase *database);
MCP_AVAILABLE_IN_ALL
McpClient *mcp_http_endpoint_create_client (McpHttpEndpoint *self);

G_END_DECLS
