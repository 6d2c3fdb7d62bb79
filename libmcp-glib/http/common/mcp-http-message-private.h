/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <libsoup/soup.h>

#include "mcp-version.h"

G_BEGIN_DECLS

/* A request that names this library as its sender. @body may be NULL. */
SoupMessage *mcp_http_message_new (const char *method, GUri *url, GBytes *body);

/* The Location of a response that redirects, else NULL. */
const char *mcp_http_message_get_redirect (SoupMessage *message);

/* Whether @text can be a method or the name of a header. */
gboolean mcp_http_is_token (const char *text);
/* Whether @token can follow "Bearer " in a header. */
gboolean mcp_http_is_bearer_token (const char *token);
/* Whether the NULL-terminated @names has @name, in any case. */
gboolean mcp_http_name_is_one_of (const char *name, const char *const *names);

/* The value of an Authorization header by which an OAuth client names itself. */
char *mcp_http_encode_client_secret (const char *client_id, const char *client_secret);

/* Sets a header that a user gave, unless it would break the request. */
gboolean mcp_headers_set_checked (SoupMessageHeaders *headers,
                                  const char *name,
                                  const char *value,
                                  GError **error);
/* Sets each header of @from, in place of any of the same name. */
void mcp_headers_merge (SoupMessageHeaders *headers, SoupMessageHeaders *from);

G_END_DECLS
