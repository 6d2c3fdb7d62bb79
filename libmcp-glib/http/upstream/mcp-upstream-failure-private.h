/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http/common/mcp-exchange-private.h"

G_BEGIN_DECLS

const char *mcp_phase_to_string (McpPhase phase);

/* Why one attempt failed, in the terms that retries, the circuit breaker and a model need. */
typedef struct
{
  GError *error;      /* in MCP_ERROR */
  const char *phase;  /* nullable */
  guint status;       /* or 0 */
  double timeout;     /* the limit that passed, or 0 */
  double retry_after; /* or 0 */
  gboolean transient; /* it may go away by itself */
  gboolean unhealthy; /* it counts against the origin */
} McpUpstreamFailure;

McpUpstreamFailure mcp_upstream_failure_for_timeout (const char *origin,
                                                     McpPhase phase,
                                                     double limit);
McpUpstreamFailure mcp_upstream_failure_for_deadline (const char *origin,
                                                      McpPhase phase,
                                                      double limit);
McpUpstreamFailure mcp_upstream_failure_for_error (const char *origin,
                                                   McpPhase phase,
                                                   const GError *error);
McpUpstreamFailure mcp_upstream_failure_for_status (const char *origin, SoupMessage *message);
McpUpstreamFailure mcp_upstream_failure_for_redirect (const char *origin,
                                                      guint status,
                                                      const char *fault);
McpUpstreamFailure mcp_upstream_failure_for_open_circuit (const char *origin, double wait);
McpUpstreamFailure mcp_upstream_failure_for_full_queue (guint limit);

JsonNode *mcp_upstream_failure_to_details (const McpUpstreamFailure *self,
                                           guint attempts,
                                           gboolean retryable);

G_END_DECLS
