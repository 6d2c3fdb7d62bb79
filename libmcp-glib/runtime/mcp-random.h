/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

MCP_AVAILABLE_IN_1_2
char *mcp_random_token (void);

G_END_DECLS
