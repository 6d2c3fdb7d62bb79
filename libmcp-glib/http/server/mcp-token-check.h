/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

#define MCP_TYPE_TOKEN_CHECK (mcp_token_check_get_type ())

MCP_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (McpTokenCheck, mcp_token_check, MCP, TOKEN_CHECK, GObject)

/**
 * McpTokenVerifier:
 * @check: the token to verify
 * @user_data: (closure): the data that was given with the verifier
 * @error: return location for the failure
 *
 * Finds out what an OAuth access token stands for.
 *
 * Answer with one of the `return` methods of @check, at once or later and from any thread. To
 * answer later, keep a reference.
 *
 * Returns: `FALSE` to answer with @error, as [method@TokenCheck.return_error] does
 */
typedef gboolean (*McpTokenVerifier) (McpTokenCheck *check, gpointer user_data, GError **error);

MCP_AVAILABLE_IN_ALL
const char *mcp_token_check_get_token (McpTokenCheck *self);
MCP_AVAILABLE_IN_ALL
GCancellable *mcp_token_check_get_cancellable (McpTokenCheck *self);
MCP_AVAILABLE_IN_ALL
void mcp_token_check_return_claims (McpTokenCheck *self, JsonNode *claims);
MCP_AVAILABLE_IN_ALL
void mcp_token_check_return_error (McpTokenCheck *self, const GError *error);

G_END_DECLS
