/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http/client/mcp-http-endpoint.h"
#include "http/common/mcp-http-authorizer-private.h"

G_BEGIN_DECLS

GUri *mcp_http_endpoint_get_uri (McpHttpEndpoint *self);
SoupMessageHeaders *mcp_http_endpoint_get_headers (McpHttpEndpoint *self);
McpHttpAuthorizer *mcp_http_endpoint_get_authorizer (McpHttpEndpoint *self);
void mcp_http_endpoint_set_authorizer (McpHttpEndpoint *self, McpHttpAuthorizer *authorizer);

G_END_DECLS
