/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http/upstream/mcp-upstream.h"

G_BEGIN_DECLS

MCP_AVAILABLE_IN_1_2
gboolean mcp_upstream_use_client_credentials (McpUpstream *self,
                                              const char *token_url,
                                              const char *client_id,
                                              const char *client_secret,
                                              const char *scopes,
                                              const char *audience,
                                              GError **error);

G_END_DECLS
