/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server/mcp-policy-private.h"

G_BEGIN_DECLS

/* Holds each caller to McpServer:rate-limit. */
typedef struct _McpRateLimiter McpRateLimiter;

McpRateLimiter *mcp_rate_limiter_new (const McpServerPolicy *policy);
void mcp_rate_limiter_free (McpRateLimiter *self);
/* Counts a call and returns 0, or else the seconds to wait. With no @caller it counts against
 * @own_allowance, which starts at 0, and without that either against all such callers together. */
double mcp_rate_limiter_take (McpRateLimiter *self,
                              const char *caller,
                              gint64 *own_allowance,
                              gint64 now);

G_END_DECLS
