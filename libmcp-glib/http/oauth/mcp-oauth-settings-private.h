/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/* The properties of McpOAuth that are strings, as indices of an array. Each may be NULL. */
typedef enum
{
  MCP_OAUTH_CLIENT_NAME,
  MCP_OAUTH_REDIRECT_URI,
  MCP_OAUTH_CLIENT_METADATA_URL,
  MCP_OAUTH_CLIENT_ID,
  MCP_OAUTH_CLIENT_SECRET,
  MCP_OAUTH_ISSUER,
  MCP_OAUTH_SCOPE,
  MCP_OAUTH_N_SETTINGS,
} McpOAuthSetting;

G_END_DECLS
