/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gio/gio.h>

#include "mcp-version.h"

G_BEGIN_DECLS

MCP_AVAILABLE_IN_ALL
GIOStream *mcp_stdio_claim (GError **error);
MCP_AVAILABLE_IN_1_2
void mcp_stdio_print (const char *text, gsize length);

G_END_DECLS
