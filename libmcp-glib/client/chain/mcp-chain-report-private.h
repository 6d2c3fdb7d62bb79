/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "client/mcp-chain.h"

G_BEGIN_DECLS

typedef enum
{
  MCP_CHAIN_NOT_RUN,
  MCP_CHAIN_OK,
  MCP_CHAIN_FAILED,
  MCP_CHAIN_TIMED_OUT,
  MCP_CHAIN_CANCELLED,
} McpChainStatus;

/* How one call went. */
typedef struct
{
  McpChainStatus status; /* which the report works out */
  double elapsed;
  double timeout;
  McpResult *result;
  GError *error;
} McpChainOutcome;

/* It keeps the @steps that there are now. */
McpChainReport *mcp_chain_report_new (GPtrArray *steps, double budget);
GPtrArray *mcp_chain_report_get_steps (McpChainReport *self);
guint mcp_chain_report_get_n_completed (McpChainReport *self);
gboolean mcp_chain_report_has_failed (McpChainReport *self);
/* Takes what @outcome holds, and leaves it empty. It is that of step @index (from 0), or once a
 * step has failed, of its compensation. */
void mcp_chain_report_record (McpChainReport *self, guint index, McpChainOutcome *outcome);

G_END_DECLS
