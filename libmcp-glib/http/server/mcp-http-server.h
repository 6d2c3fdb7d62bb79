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

MCP_AVAILABLE_IN_1_2
void mcp_http_server_set_token (McpHttpServer *self, const char *value);
MCP_AVAILABLE_IN_1_2
gboolean mcp_http_server_get_allow_anonymous (McpHttpServer *self);
MCP_AVAILABLE_IN_1_2
void mcp_http_server_set_allow_anonymous (McpHttpServer *self, gboolean value);
MCP_AVAILABLE_IN_1_2
const char *mcp_http_server_get_issuer (McpHttpServer *self);
MCP_AVAILABLE_IN_1_2
void mcp_http_server_set_issuer (McpHttpServer *self, const char *value);
MCP_AVAILABLE_IN_1_2
const char *mcp_http_server_get_resource (McpHttpServer *self);
MCP_AVAILABLE_IN_1_2
void mcp_http_server_set_resource (McpHttpServer *self, const char *value);
MCP_AVAILABLE_IN_1_2
const char *mcp_http_server_get_audience (McpHttpServer *self);
MCP_AVAILABLE_IN_1_2
void mcp_http_server_set_audience (McpHttpServer *self, const char *value);
MCP_AVAILABLE_IN_1_2
const char *mcp_http_server_get_scopes (McpHttpServer *self);
MCP_AVAILABLE_IN_1_2
void mcp_http_server_set_scopes (McpHttpServer *self, const char *value);
MCP_AVAILABLE_IN_1_2
const char *mcp_http_server_get_scope_claim (McpHttpServer *self);
MCP_AVAILABLE_IN_1_2
void mcp_http_server_set_scope_claim (McpHttpServer *self, const char *value);
MCP_AVAILABLE_IN_1_2
const char *const *mcp_http_server_get_allowed_hosts (McpHttpServer *self);
MCP_AVAILABLE_IN_1_2
void mcp_http_server_set_allowed_hosts (McpHttpServer *self, const char *const *value);
MCP_AVAILABLE_IN_1_2
const char *const *mcp_http_server_get_allowed_origins (McpHttpServer *self);
MCP_AVAILABLE_IN_1_2
void mcp_http_server_set_allowed_origins (McpHttpServer *self, const char *const *value);
MCP_AVAILABLE_IN_1_2
GTlsCertificate *mcp_http_server_get_tls_certificate (McpHttpServer *self);
MCP_AVAILABLE_IN_1_2
void mcp_http_server_set_tls_certificate (McpHttpServer *self, GTlsCertificate *value);
MCP_AVAILABLE_IN_1_2
guint mcp_http_server_get_max_connections (McpHttpServer *self);
MCP_AVAILABLE_IN_1_2
void mcp_http_server_set_max_connections (McpHttpServer *self, guint value);
MCP_AVAILABLE_IN_1_2
guint mcp_http_server_get_max_sessions (McpHttpServer *self);
MCP_AVAILABLE_IN_1_2
void mcp_http_server_set_max_sessions (McpHttpServer *self, guint value);
MCP_AVAILABLE_IN_1_2
double mcp_http_server_get_idle_timeout (McpHttpServer *self);
MCP_AVAILABLE_IN_1_2
void mcp_http_server_set_idle_timeout (McpHttpServer *self, double value);
MCP_AVAILABLE_IN_1_2
double mcp_http_server_get_io_timeout (McpHttpServer *self);
MCP_AVAILABLE_IN_1_2
void mcp_http_server_set_io_timeout (McpHttpServer *self, double value);
MCP_AVAILABLE_IN_1_2
double mcp_http_server_get_session_timeout (McpHttpServer *self);
MCP_AVAILABLE_IN_1_2
void mcp_http_server_set_session_timeout (McpHttpServer *self, double value);
MCP_AVAILABLE_IN_1_2
double mcp_http_server_get_keep_alive_interval (McpHttpServer *self);
MCP_AVAILABLE_IN_1_2
void mcp_http_server_set_keep_alive_interval (McpHttpServer *self, double value);

G_END_DECLS
