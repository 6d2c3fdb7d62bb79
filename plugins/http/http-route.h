/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http-service.h"

G_BEGIN_DECLS

/* Adds a tool that makes the request which @declaration describes, in the keys of
 * tool.schema.json. On failure @bad_key, if given, is the key at fault or NULL. */
gboolean http_route_add (McpPlugin *plugin,
                         HttpService *service,
                         McpTool *tool,
                         JsonObject *declaration,
                         const char **bad_key,
                         GError **error);

G_END_DECLS
