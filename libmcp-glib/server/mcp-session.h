/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

#define MCP_TYPE_SESSION (mcp_session_get_type ())

MCP_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (McpSession, mcp_session, MCP, SESSION, GObject)

MCP_AVAILABLE_IN_ALL
void mcp_session_drain (McpSession *self);
MCP_AVAILABLE_IN_ALL
void mcp_session_close (McpSession *self);
MCP_AVAILABLE_IN_ALL
gboolean mcp_session_is_closed (McpSession *self);

G_END_DECLS
