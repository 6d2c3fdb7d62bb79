/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib-http.h>

#include "http-secrets.h"

G_BEGIN_DECLS

/* The body of a response, in the form that suits its type. Any thread can call these, once the call
 * has ended. */

/* The body as UTF-8 without @secrets, or NULL if it is empty or not text. If it is JSON of at most
 * @max_json bytes, and can be held without a change, @json is set to its value. */
GString *http_reply_dup_text (McpUpstreamCall *call,
                              const HttpSecrets *secrets,
                              gsize max_json,
                              JsonNode **json);

/* An image, audio, or else a blob that @uri names. */
McpContent *http_reply_dup_content (McpUpstreamCall *call, const char *uri);

G_END_DECLS
