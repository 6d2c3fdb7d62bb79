/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "protocol/mcp-feature.h"

G_BEGIN_DECLS

#define MCP_TYPE_PROMPT (mcp_prompt_get_type ())

MCP_AVAILABLE_IN_ALL
_MCP_DECLARE_OPAQUE_TYPE (McpPrompt, mcp_prompt, PROMPT)

MCP_AVAILABLE_IN_ALL
McpPrompt *mcp_prompt_new (const char *name, const char *description);
MCP_AVAILABLE_IN_ALL
McpPrompt *mcp_prompt_new_from_json (JsonNode *definition, GError **error);
MCP_AVAILABLE_IN_ALL
void mcp_prompt_add_argument (McpPrompt *self,
                              const char *name,
                              const char *description,
                              gboolean required);

G_END_DECLS
