/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "client/mcp-client.h"

G_BEGIN_DECLS

/* What the core needs of the HTTP library, which it loads only when a URL is used. */
typedef struct
{
  McpClient *(*new_client) (const char *url, JsonObject *headers, GError **error);
  /* Has the user log in, in the default browser, and completes @task with a boolean. */
  void (*log_in) (const char *url, GTask *task);
} McpHttpSupport;

#define MCP_HTTP_SUPPORT_SYMBOL "mcp_http_get_support"

const McpHttpSupport *mcp_http_support_load (GError **error);

G_END_DECLS
