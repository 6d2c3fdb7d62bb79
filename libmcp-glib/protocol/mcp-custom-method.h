/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "protocol/mcp-feature.h"

G_BEGIN_DECLS

#define MCP_TYPE_CUSTOM_METHOD (mcp_custom_method_get_type ())

MCP_AVAILABLE_IN_1_2
_MCP_DECLARE_OPAQUE_TYPE (McpCustomMethod, mcp_custom_method, CUSTOM_METHOD)

MCP_AVAILABLE_IN_1_2
McpCustomMethod *mcp_custom_method_new (const char *name);

G_END_DECLS
