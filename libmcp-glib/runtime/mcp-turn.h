/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

MCP_AVAILABLE_IN_1_2
void mcp_run_in_turns (GSourceFunc step, gpointer data, GDestroyNotify destroy);

G_END_DECLS
