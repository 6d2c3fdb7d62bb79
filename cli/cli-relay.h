/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "cli-http.h"

G_BEGIN_DECLS

/* Serves the server at a URL on stdio, under its own name, until the end of input. Lines cannot
 * just be passed on, since HTTP has sessions and mirrored headers; the proxy module does the work,
 * and so the two sides need not speak the same revision. */
gboolean mcp_cli_relay (McpCliHttp *http, double timeout, double drain_timeout, GError **error);

G_END_DECLS
