/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "client/mcp-chain.h"

G_BEGIN_DECLS

/* Of McpChainStep. */
GPtrArray *mcp_chain_get_steps (McpChain *self);

G_END_DECLS
