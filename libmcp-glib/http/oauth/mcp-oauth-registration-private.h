/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http/oauth/mcp-credentials-private.h"
#include "http/oauth/mcp-issuer-private.h"
#include "http/oauth/mcp-oauth-settings-private.h"

G_BEGIN_DECLS

/* Who the client is to the authorization server. @settings are indexed by McpOAuthSetting. */

/* Makes @credentials those of @issuer, with the client that was configured. */
gboolean mcp_oauth_bind_client (McpIssuer *issuer,
                                char *const *settings,
                                McpCredentials *credentials,
                                GError **error);
/* Gets a client id that can be used with the redirect URI and the scope of @credentials. With
 * @anew, a client that registered itself before does so again. Blocks. */
gboolean mcp_oauth_register_client (McpIssuer *issuer,
                                    char *const *settings,
                                    McpCredentials *credentials,
                                    gboolean anew,
                                    GError **error);

G_END_DECLS
