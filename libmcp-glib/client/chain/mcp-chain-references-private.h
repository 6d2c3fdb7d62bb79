/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "client/chain/mcp-chain-step-private.h"
#include "client/mcp-chain.h"

G_BEGIN_DECLS

/* Checks that the references of step @index (from 0), or of its compensation, name steps that
 * will have run. */
gboolean mcp_chain_check_references (GPtrArray *steps,
                                     guint index,
                                     gboolean compensation,
                                     GError **error);
/* The arguments of @action with the results in @report filled in. */
JsonNode *mcp_chain_expand (const McpChainAction *action, McpChainReport *report, GError **error);

G_END_DECLS
