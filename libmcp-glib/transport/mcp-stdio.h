/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gio/gio.h>

#include "mcp-version.h"

G_BEGIN_DECLS

MCP_AVAILABLE_IN_ALL
GIOStream *mcp_stdio_claim (GError **error);

G_END_DECLS
