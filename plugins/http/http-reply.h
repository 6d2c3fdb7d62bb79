/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib-http.h>

#include "http-secrets.h"

G_BEGIN_DECLS

/* The response of @call in the form that suits its type. @uri names a binary body. */
McpResult *http_reply_to_result (McpUpstreamCall *call, const char *uri, HttpSecrets *secrets);

/* The beginning of the response as text, or NULL if there is none. */
char *http_reply_dup_excerpt (McpUpstreamCall *call, HttpSecrets *secrets);

G_END_DECLS
