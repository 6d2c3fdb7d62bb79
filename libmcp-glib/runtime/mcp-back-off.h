/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

MCP_AVAILABLE_IN_1_2
double mcp_back_off (guint n_retries, double first, double longest);

G_END_DECLS
