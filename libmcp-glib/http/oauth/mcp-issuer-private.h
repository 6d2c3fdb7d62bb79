/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http/oauth/mcp-oauth-http-private.h"

G_BEGIN_DECLS

/* The authorization server of one MCP server, as the metadata of both describe it. */
typedef struct _McpIssuer McpIssuer;

/* Blocks. @metadata_url is the one that a challenge named. @wanted is the only issuer to accept,
 * and @known one to prefer. Each of the three may be NULL. @http has to outlive the issuer. */
McpIssuer *mcp_issuer_discover (McpOAuthHttp *http,
                                GUri *server,
                                const char *metadata_url,
                                const char *wanted,
                                const char *known,
                                GError **error);
void mcp_issuer_free (McpIssuer *self);

McpOAuthHttp *mcp_issuer_get_http (McpIssuer *self);
McpOAuthReply *mcp_issuer_get_metadata (McpIssuer *self);
/* How the MCP server is named in requests for a token. */
const char *mcp_issuer_get_resource (McpIssuer *self);
/* The scopes that the MCP server lists, or NULL. */
const McpJson *mcp_issuer_get_resource_scopes (McpIssuer *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpIssuer, mcp_issuer_free)

G_END_DECLS
