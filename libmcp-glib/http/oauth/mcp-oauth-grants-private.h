/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http/oauth/mcp-credentials-private.h"
#include "http/oauth/mcp-issuer-private.h"

G_BEGIN_DECLS

/* The three ways to a token. Each blocks, and leaves the new tokens in @credentials. */

/* After a refusal, as opposed to a failure, both tokens are gone from @credentials. */
gboolean mcp_oauth_grant_by_refresh (McpIssuer *issuer,
                                     McpCredentials *credentials,
                                     GError **error);
gboolean mcp_oauth_grant_to_client (McpIssuer *issuer, McpCredentials *credentials, GError **error);

/* Has the user decide at @url, and returns where the browser was redirected with @state. */
typedef char *(*McpBrowseFunc) (const char *url,
                                const char *state,
                                gpointer user_data,
                                GError **error);

/* Whether the user may be sent to @issuer at all. */
gboolean mcp_oauth_check_user_grant (McpIssuer *issuer, GError **error);
gboolean mcp_oauth_grant_by_user (McpIssuer *issuer,
                                  McpCredentials *credentials,
                                  const char *redirect_uri,
                                  McpBrowseFunc browse,
                                  gpointer user_data,
                                  GError **error);
gboolean mcp_oauth_redirect_has_state (const char *redirect, const char *state);

G_END_DECLS
