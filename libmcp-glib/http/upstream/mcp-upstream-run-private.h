/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http/common/mcp-exchange-private.h"
#include "http/common/mcp-http-authorizer-private.h"
#include "http/upstream/mcp-breaker-private.h"
#include "http/upstream/mcp-upstream-call.h"
#include "runtime/mcp-timer-private.h"

G_BEGIN_DECLS

/* The settings and the resources with which calls are run. */
typedef struct
{
  double timeouts[MCP_N_PHASES];
  guint retries;
  guint max_bytes;
  McpHostPolicy *host_policy;     /* for every hop; NULL allows any host */
  McpHostPolicy *redirect_policy; /* without that, for the hops to other origins */
  McpHttpAuthorizer *authorizer;  /* nullable */

  McpTimerQueue *timers;
  McpConnectionPool *pool;
  McpBreaker *breaker;
} McpRunOptions;

/* Takes @call through the queue, its redirects and its retries, and completes @task, whose source
 * object keeps @options alive. */
void mcp_upstream_run (const McpRunOptions *options, McpUpstreamCall *call, GTask *task);

G_END_DECLS
