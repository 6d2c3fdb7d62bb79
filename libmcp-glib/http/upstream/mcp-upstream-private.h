/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http/upstream/mcp-breaker-private.h"
#include "http/upstream/mcp-connection-pool-private.h"
#include "http/upstream/mcp-exchange-private.h"
#include "http/upstream/mcp-upstream.h"
#include "runtime/mcp-timer-private.h"

G_BEGIN_DECLS

struct _McpUpstream
{
  GObject parent_instance;

  double timeouts[MCP_N_PHASES];
  guint retries;
  guint max_bytes;
  McpHostPolicy *policy; /* NULL allows any host */

  McpTimerQueue *timers;
  McpConnectionPool pool;
  McpBreaker breaker;
};

/* Takes @call through the queue, its redirects and its retries, and completes @task, whose source
 * object is the upstream. */
void mcp_upstream_run (GTask *task, McpUpstreamCall *call);

G_END_DECLS
