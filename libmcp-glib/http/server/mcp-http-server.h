/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http/server/mcp-token-check.h"
#include "server/mcp-server.h"

G_BEGIN_DECLS

#define MCP_TYPE_HTTP_SERVER (mcp_http_server_get_type ())

MCP_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (McpHttpServer, mcp_http_server, MCP, HTTP_SERVER, GObject)

MCP_AVAILABLE_IN_ALL
McpHttpServer *mcp_http_server_new (McpServer *server);
MCP_AVAILABLE_IN_ALL
void mcp_http_server_set_verifier (McpHttpServer *self,
                                   McpTokenVerifier verifier,
                                   gpointer user_data,
                                   GDestroyNotify destroy);
MCP_AVAILABLE_IN_ALL
gboolean mcp_http_server_use_token_introspection (McpHttpServer *self,
                                                  const char *url,
                                                  const char *client_id,
                                                  const char *client_secret,
                                                  GError **error);
MCP_AVAILABLE_IN_ALL
gboolean mcp_http_server_listen (McpHttpServer *self, const char *address, GError **error);
MCP_AVAILABLE_IN_ALL
gboolean mcp_http_server_listen_socket (McpHttpServer *self, GSocket *socket, GError **error);
MCP_AVAILABLE_IN_ALL
const char *mcp_http_server_get_url (McpHttpServer *self);
MCP_AVAILABLE_IN_ALL
void mcp_http_server_run (McpHttpServer *self);
MCP_AVAILABLE_IN_ALL
void mcp_http_server_drain (McpHttpServer *self);
MCP_AVAILABLE_IN_ALL
void mcp_http_server_close (McpHttpServer *self);

G_END_DECLS
