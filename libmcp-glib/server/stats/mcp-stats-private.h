/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server/mcp-services-private.h"

G_BEGIN_DECLS

/* What the calls of one tool have done, in fixed memory. Kept by name, so a reload loses nothing.
 */

/* Eight buckets to each doubling, from a microsecond to 38 hours, put a percentile within 7%. */
#define MCP_STATS_FINE_BITS 3
#define MCP_STATS_N_FINE (35 << MCP_STATS_FINE_BITS)
#define MCP_STATS_N_COARSE 21
#define MCP_STATS_WINDOW 500

/* The upper bounds in microseconds of the buckets that are shown. The last is unbounded. */
extern const gint64 mcp_stats_bounds[MCP_STATS_N_COARSE];

typedef struct
{
  guint64 calls; /* that have ended */
  guint64 errors;
  guint64 timeouts;
  guint64 cancelled;
  guint64 in_flight;

  gint64 total;
  gint64 longest;
  guint64 fine[MCP_STATS_N_FINE];
  guint64 coarse[MCP_STATS_N_COARSE];

  guint8 timed_out[MCP_STATS_WINDOW]; /* of the latest calls, as a ring */
  guint recent_timeouts;
  gboolean alarmed;
} McpToolStats;

/* The figures of all tools. */
typedef struct _McpStats McpStats;

typedef struct
{
  /* Whether the server still offers the tool. */
  gboolean (*is_offered) (const char *tool, gpointer user_data);
  void (*alarm) (const char *tool, gboolean raised, double share, gpointer user_data);
} McpStatsFuncs;

McpStats *mcp_stats_new (const McpServerPolicy *policy,
                         const McpStatsFuncs *funcs,
                         gpointer user_data);
void mcp_stats_free (McpStats *self);
/* The figures of @tool, as a reference to a GRcBox. */
McpToolStats *mcp_stats_acquire (McpStats *self, const char *tool);
void mcp_stats_count (McpStats *self,
                      McpToolStats *figures,
                      const char *tool,
                      const McpCallEnd *end);
/* Name → McpToolStats. */
GTree *mcp_stats_get_tools (McpStats *self);
gint64 mcp_stats_get_uptime (McpStats *self);

/* In microseconds. @fraction is 0.95 for p95. */
gint64 mcp_tool_stats_get_percentile (const McpToolStats *self, double fraction);

G_END_DECLS
