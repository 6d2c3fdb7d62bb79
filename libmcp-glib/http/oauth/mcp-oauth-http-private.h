/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http/oauth/mcp-oauth-reply-private.h"
#include "http/upstream/mcp-upstream.h"

G_BEGIN_DECLS

/* The requests to an authorization server, none of which follows a redirect to another origin. */

/* @tls_database may be NULL. */
McpUpstream *mcp_oauth_upstream_new (GTlsDatabase *tls_database);
/* @url is valid. @type and @body are NULL for a GET. */
McpUpstreamCall *mcp_oauth_call_new (const char *url, const char *type, const char *body);
/* Fails only if no whole response came. */
McpOAuthReply *mcp_oauth_call_finish (McpUpstreamCall *call,
                                      McpUpstream *upstream,
                                      GAsyncResult *result,
                                      GError **error);

/* Adds a field to a form or a query, unless @value is NULL. */
void mcp_form_add (GString *form, const char *name, const char *value);

/* The blocking requests of one login to @server. Servers choose their URLs, so each is checked
 * first. It is used on one thread, whose default main context is its own. */
typedef struct _McpOAuthHttp McpOAuthHttp;

McpOAuthHttp *mcp_oauth_http_new (GUri *server,
                                  GTlsDatabase *tls_database,
                                  GCancellable *cancellable);
void mcp_oauth_http_free (McpOAuthHttp *self);

/* Whether a URL that a server named may be used. @url may be NULL. */
gboolean mcp_oauth_http_check_url (McpOAuthHttp *self, const char *url, GError **error);
/* As mcp_oauth_call_new(), but NULL if @url may not be used. */
McpUpstreamCall *mcp_oauth_http_new_call (McpOAuthHttp *self,
                                          const char *url,
                                          const char *type,
                                          const char *body,
                                          GError **error);
/* Unless @interruptible, a cancellation has no effect once the request is under way. */
McpOAuthReply *mcp_oauth_http_send (McpOAuthHttp *self,
                                    McpUpstreamCall *call,
                                    gboolean interruptible,
                                    GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpOAuthHttp, mcp_oauth_http_free)

G_END_DECLS
