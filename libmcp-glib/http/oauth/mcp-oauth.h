/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http/client/mcp-http-endpoint.h"

G_BEGIN_DECLS

#define MCP_TYPE_OAUTH (mcp_oauth_get_type ())

MCP_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (McpOAuth, mcp_oauth, MCP, OAUTH, GObject)

MCP_AVAILABLE_IN_ALL
McpOAuth *mcp_http_endpoint_enable_oauth (McpHttpEndpoint *self, gboolean use_logins);

MCP_AVAILABLE_IN_1_2
const char *mcp_oauth_get_client_name (McpOAuth *self);
MCP_AVAILABLE_IN_1_2
void mcp_oauth_set_client_name (McpOAuth *self, const char *name);
MCP_AVAILABLE_IN_1_2
const char *mcp_oauth_get_redirect_uri (McpOAuth *self);
MCP_AVAILABLE_IN_1_2
void mcp_oauth_set_redirect_uri (McpOAuth *self, const char *uri);
MCP_AVAILABLE_IN_1_2
const char *mcp_oauth_get_client_metadata_url (McpOAuth *self);
MCP_AVAILABLE_IN_1_2
void mcp_oauth_set_client_metadata_url (McpOAuth *self, const char *url);
MCP_AVAILABLE_IN_1_2
const char *mcp_oauth_get_client_id (McpOAuth *self);
MCP_AVAILABLE_IN_1_2
void mcp_oauth_set_client_id (McpOAuth *self, const char *id);
MCP_AVAILABLE_IN_1_2
void mcp_oauth_set_client_secret (McpOAuth *self, const char *secret);
MCP_AVAILABLE_IN_1_2
const char *mcp_oauth_get_issuer (McpOAuth *self);
MCP_AVAILABLE_IN_1_2
void mcp_oauth_set_issuer (McpOAuth *self, const char *url);
MCP_AVAILABLE_IN_1_2
const char *mcp_oauth_get_scopes (McpOAuth *self);
MCP_AVAILABLE_IN_1_2
void mcp_oauth_set_scopes (McpOAuth *self, const char *scopes);
MCP_AVAILABLE_IN_1_2
gboolean mcp_oauth_get_client_credentials (McpOAuth *self);
MCP_AVAILABLE_IN_1_2
void mcp_oauth_set_client_credentials (McpOAuth *self, gboolean acts_for_itself);
MCP_AVAILABLE_IN_1_2
void mcp_oauth_set_credentials (McpOAuth *self, const char *text);
MCP_AVAILABLE_IN_1_2
char *mcp_oauth_dup_credentials (McpOAuth *self);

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
MCP_AVAILABLE_IN_1_2
gboolean mcp_oauth_listen_for_redirect (McpOAuth *self, guint16 port, GError **error);

G_END_DECLS
