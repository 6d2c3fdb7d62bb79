/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http/client/mcp-http-authorizer-private.h"
#include "http/client/mcp-http-endpoint.h"

G_BEGIN_DECLS

struct _McpHttpEndpoint
{
  GObject parent_instance;

  GUri *url;
  SoupMessageHeaders *headers;
  GTlsDatabase *tls_database;
  McpHttpAuthorizer *authorizer;
};

void mcp_http_endpoint_set_authorizer (McpHttpEndpoint *self, McpHttpAuthorizer *authorizer);

G_END_DECLS
