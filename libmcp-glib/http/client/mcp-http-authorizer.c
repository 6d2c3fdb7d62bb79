/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/client/mcp-http-authorizer-private.h"

G_DEFINE_INTERFACE (McpHttpAuthorizer, mcp_http_authorizer, G_TYPE_OBJECT)

static void
mcp_http_authorizer_default_init (McpHttpAuthorizerInterface *iface)
{
}
