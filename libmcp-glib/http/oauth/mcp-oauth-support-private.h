/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "client/mcp-http-support-private.h"

G_BEGIN_DECLS

/* The core library finds this by name. */
MCP_PRIVATE_API
const McpHttpSupport *mcp_http_get_support (void);

G_END_DECLS
