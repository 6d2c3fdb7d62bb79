/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gio/gio.h>

#include "mcp-version.h"

G_BEGIN_DECLS

#define MCP_TYPE_COMPLETION (mcp_completion_get_type ())

MCP_AVAILABLE_IN_1_2
G_DECLARE_FINAL_TYPE (McpCompletion, mcp_completion, MCP, COMPLETION, GCancellable)

G_END_DECLS
