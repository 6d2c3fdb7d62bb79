/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http-service.h"

G_BEGIN_DECLS

/* Adds @tool, whose calls fill @template, send the request and answer with the response. Takes
 * @template. */
gboolean http_route_add (McpPlugin *plugin,
                         HttpService *service,
                         McpTool *tool,
                         HttpTemplate *template,
                         GError **error);

G_END_DECLS
