/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http/client/mcp-http-endpoint.h"

G_BEGIN_DECLS

#define MCP_TYPE_OAUTH (mcp_oauth_get_type ())

MCP_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (McpOAuth, mcp_oauth, MCP, OAUTH, GObject)

MCP_AVAILABLE_IN_ALL
McpOAuth *mcp_http_endpoint_enable_oauth (McpHttpEndpoint *self, gboolean use_logins);

MCP_AVAILABLE_IN_ALL
gboolean mcp_oauth_complete (McpOAuth *self, const char *redirect);

MCP_AVAILABLE_IN_ALL
void mcp_oauth_login_async (McpOAuth *self,
                            GCancellable *cancellable,
                            GAsyncReadyCallback callback,
                            gpointer user_data);
MCP_AVAILABLE_IN_ALL
gboolean mcp_oauth_login_finish (McpOAuth *self, GAsyncResult *result, GError **error);
MCP_AVAILABLE_IN_ALL
gboolean mcp_oauth_logout (McpOAuth *self, GCancellable *cancellable, GError **error);

G_END_DECLS
