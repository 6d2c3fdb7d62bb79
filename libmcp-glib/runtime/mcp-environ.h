/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

MCP_AVAILABLE_IN_1_2
char **mcp_environ_new_minimal (void);
MCP_AVAILABLE_IN_1_2
char **mcp_environ_new_for_session (void);

G_END_DECLS
