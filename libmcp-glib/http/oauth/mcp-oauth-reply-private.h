/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http/upstream/mcp-upstream-call.h"
#include "json/mcp-json-private.h"

G_BEGIN_DECLS

/* Sets MCP_CLIENT_ERROR_UNAUTHORIZED and returns FALSE. */
gboolean mcp_oauth_fail (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* What an authorization server answered, with any status. */
typedef struct _McpOAuthReply McpOAuthReply;

/* @call has a response. */
McpOAuthReply *mcp_oauth_reply_new (McpUpstreamCall *call);
void mcp_oauth_reply_free (McpOAuthReply *self);

guint mcp_oauth_reply_get_status (McpOAuthReply *self);
/* A member of its JSON. @self may be NULL. */
const McpJson *mcp_oauth_reply_get (McpOAuthReply *self, const char *key);
const char *mcp_oauth_reply_get_string (McpOAuthReply *self, const char *key);
gboolean mcp_oauth_reply_is_true (McpOAuthReply *self, const char *key);
gboolean mcp_oauth_reply_lists (McpOAuthReply *self, const char *key, const char *value);

/* Fails with what the server said about its refusal to @action. */
gboolean mcp_oauth_reply_fail (McpOAuthReply *self, const char *action, GError **error);

/* These are for the reply of a token endpoint. */

const char *mcp_oauth_reply_get_token (McpOAuthReply *self, GError **error);
/* Whether asking again cannot help, as opposed to a success or an outage. */
gboolean mcp_oauth_reply_is_refusal (McpOAuthReply *self);
/* Whether the server may want the client's secret in another place. */
gboolean mcp_oauth_reply_doubts_client (McpOAuthReply *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpOAuthReply, mcp_oauth_reply_free)

G_END_DECLS
