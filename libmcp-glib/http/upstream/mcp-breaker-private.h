/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/* A circuit breaker for each origin. Times are monotonic microseconds. */
typedef struct _McpBreaker McpBreaker;

typedef enum
{
  MCP_BREAKER_CLOSED,
  MCP_BREAKER_PROBE,
  MCP_BREAKER_OPEN,
} McpBreakerVerdict;

McpBreaker *mcp_breaker_new (void);
void mcp_breaker_free (McpBreaker *self);

/* @threshold failures in a row open a circuit, or with 0 nothing does. @recovery_time lies between
 * its probes. */
void mcp_breaker_configure (McpBreaker *self, guint threshold, gint64 recovery_time);

/* An open circuit admits one probe for each recovery time, so a probe that is cancelled needs no
 * report. */
McpBreakerVerdict mcp_breaker_admit (McpBreaker *self, const char *origin, gint64 now);

/* When the next probe is due, or 0 if the circuit is closed. */
gint64 mcp_breaker_get_probe_time (McpBreaker *self, const char *origin);

void mcp_breaker_record_success (McpBreaker *self, const char *origin);
void mcp_breaker_record_failure (McpBreaker *self, const char *origin, gint64 now);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpBreaker, mcp_breaker_free)

G_END_DECLS
