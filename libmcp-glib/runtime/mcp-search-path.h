/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

MCP_AVAILABLE_IN_1_2
char *mcp_clean_search_path (const char *path);
MCP_AVAILABLE_IN_1_2
char *mcp_find_program (const char *name, const char *path);

G_END_DECLS
