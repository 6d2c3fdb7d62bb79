/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http-template.h"

G_BEGIN_DECLS

/* The headers of a response that a model needs, such as Link, without @secrets: names to values.
 * @patterns (GPatternSpec) are for names in lower case. */
JsonObject *http_headers_select (SoupMessageHeaders *headers,
                                 GPtrArray *patterns,
                                 const HttpSecrets *secrets);

/* Appends a line for each of @selected to @note. If they link to a next page, it also says which
 * arguments of @tool lead there from the request to @url. */
void http_headers_describe (JsonObject *selected,
                            const HttpTemplate *template,
                            McpTool *tool,
                            const char *url,
                            GString *note);

G_END_DECLS
