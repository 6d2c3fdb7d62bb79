/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

/* Turns what went wrong between us and a server into the failure that our client gets. */

/* @data is what the client library said about @error, or NULL. */
void proxy_failure_return (McpRequest *request,
                           McpPlugin *plugin,
                           const GError *error,
                           JsonNode *data);
/* For a request that the server never saw, because of @cause. */
void proxy_failure_return_unsent (McpRequest *request, McpPlugin *plugin, const GError *cause);
/* Says in the failure of @request, should it fail, that the server never saw it. */
void proxy_failure_mark_unsent (McpRequest *request);

G_END_DECLS
