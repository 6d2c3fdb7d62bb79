/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "protocol/mcp-feature-private.h"
#include "protocol/mcp-prompt.h"

G_BEGIN_DECLS

/* Fails with MCP_PROTOCOL_ERROR_INVALID_PARAMS unless every required argument is there and every
 * value is a string. @arguments may be NULL. */
gboolean mcp_prompt_check_arguments (McpPrompt *self, const McpJson *arguments, GError **error);

G_END_DECLS
