/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http/server/mcp-http-oauth-private.h"

G_BEGIN_DECLS

#define MCP_HTTP_PATH "/mcp"

/* Who may reach the endpoint. */
typedef struct
{
  McpServer *server;
  char *host; /* that the server listens on, as it was given */
  gboolean is_loopback;
  gboolean is_stopping;
  GStrv allowed_hosts;
  GStrv allowed_origins;

  gboolean allow_anonymous;
  char *token;
  McpHttpTokenRules rules;
  McpHttpOAuth *oauth; /* nullable */
} McpHttpAccess;

/* Refuses what is wrong in a request's head, serves the paths beside the endpoint, and notes the
 * caller. */
void mcp_http_access_check (McpHttpAccess *self, McpHttpConnection *connection);
void mcp_http_access_clear (McpHttpAccess *self);

G_END_DECLS
