/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/common/mcp-http-authorizer-private.h"

G_DEFINE_INTERFACE (McpHttpAuthorizer, mcp_http_authorizer, G_TYPE_OBJECT)

static void
mcp_http_authorizer_default_init (McpHttpAuthorizerInterface *iface)
{
}

gboolean
mcp_http_authorizer_needs_renewal (McpHttpAuthorizer *self)
{
  McpHttpAuthorizerInterface *iface = MCP_HTTP_AUTHORIZER_GET_IFACE (self);

  return iface->needs_renewal != NULL && iface->needs_renewal (self);
}

void
mcp_http_authorizer_sign (McpHttpAuthorizer *self, SoupMessage *message)
{
  MCP_HTTP_AUTHORIZER_GET_IFACE (self)->sign (self, message);
}

void
mcp_http_authorizer_renew_async (McpHttpAuthorizer *self,
                                 SoupMessage *refused,
                                 gboolean may_ask,
                                 GCancellable *cancellable,
                                 GAsyncReadyCallback callback,
                                 gpointer user_data)
{
  McpHttpAuthorizerInterface *iface = MCP_HTTP_AUTHORIZER_GET_IFACE (self);

  iface->renew_async (self, refused, may_ask, cancellable, callback, user_data);
}

gboolean
mcp_http_authorizer_renew_finish (McpHttpAuthorizer *self, GAsyncResult *result, GError **error)
{
  return MCP_HTTP_AUTHORIZER_GET_IFACE (self)->renew_finish (self, result, error);
}
