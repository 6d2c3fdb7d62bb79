/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http/server/mcp-token-check.h"
#include "http/server/wire/mcp-http-connection-private.h"
#include "server/mcp-server.h"

G_BEGIN_DECLS

#define MCP_HTTP_METADATA_PATH "/.well-known/oauth-protected-resource"

/* The server as an OAuth protected resource: its metadata, its challenges, and the tokens that it
 * has verified. */
typedef struct _McpHttpOAuth McpHttpOAuth;

/* A request that had to wait for the verifier may go on. */
typedef void (*McpHttpAdmittedFunc) (McpHttpConnection *connection, gpointer user_data);

/* @rules have to outlive it, and may change. */
McpHttpOAuth *mcp_http_oauth_new (McpServer *server,
                                  const McpHttpTokenRules *rules,
                                  McpTokenVerifier verifier,
                                  gpointer verifier_data,
                                  GDestroyNotify destroy);
void mcp_http_oauth_free (McpHttpOAuth *self);

/* FALSE if it has responded, or holds the connection until the verifier has answered. */
gboolean mcp_http_oauth_check (McpHttpOAuth *self,
                               McpHttpConnection *connection,
                               const char *token,
                               McpHttpAdmittedFunc admitted,
                               gpointer user_data);
void mcp_http_oauth_respond_metadata (McpHttpOAuth *self, McpHttpConnection *connection);
/* Adds WWW-Authenticate. @self, @error and @more_scopes may be NULL. */
void mcp_http_add_challenge (McpHttpOAuth *self,
                             McpHttpConnection *connection,
                             const char *error,
                             const char *more_scopes);

G_END_DECLS
