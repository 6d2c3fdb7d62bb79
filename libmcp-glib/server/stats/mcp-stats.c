/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/stats/mcp-stats-private.h"

#include "server/mcp-text-map-private.h"

#include <math.h>

#define MS G_TIME_SPAN_MILLISECOND
#define SECOND G_TIME_SPAN_SECOND

/* How many tools that are gone keep their figures, in case they come back. */
#define MAX_DEPARTED 1000

const gint64 mcp_stats_bounds[MCP_STATS_N_COARSE] = {
  10,        100,        250,         500,         MS,          2500,         5 * MS,
  10 * MS,   25 * MS,    50 * MS,     100 * MS,    250 * MS,    500 * MS,     SECOND,
  2500 * MS, 5 * SECOND, 10 * SECOND, 30 * SECOND, 60 * SECOND, 600 * SECOND, G_MAXINT64,
};

struct _McpStats
{
  const McpServerPolicy *policy;
  const McpStatsFuncs *funcs;
  gpointer user_data;

  GTree *tools;
  int n_tools_kept;
  gint64 since;
};

McpStats *
mcp_stats_new (const McpServerPolicy *policy, const McpStatsFuncs *funcs, gpointer user_data)
{
  McpStats *self = g_new (McpStats, 1);

  *self = (McpStats){ policy, funcs, user_data };
  self->tools = g_tree_new_full (mcp_compare_keys, NULL, g_free, g_rc_box_release);
  self->since = g_get_monotonic_time ();
  return self;
}

void
mcp_stats_free (McpStats *self)
{
  g_tree_unref (self->tools);
  g_free (self);
}

GTree *
mcp_stats_get_tools (McpStats *self)
{
  return self->tools;
}

gint64
mcp_stats_get_uptime (McpStats *self)
{
  return g_get_monotonic_time () - self->since;
}

static void
forget_departed (McpStats *self)
{
  g_autoptr (GPtrArray) departed = g_ptr_array_new ();

  MCP_TREE_FOREACH (node, self->tools)
  if (!self->funcs->is_offered (g_tree_node_key (node), self->user_data))
    g_ptr_array_add (departed, g_tree_node_key (node));

  for (guint i = 0; i < departed->len; i++)
    g_tree_remove (self->tools, g_ptr_array_index (departed, i));
  self->n_tools_kept = g_tree_nnodes (self->tools);
}

McpToolStats *
mcp_stats_acquire (McpStats *self, const char *tool)
{
  McpToolStats *figures = g_tree_lookup (self->tools, tool);

  if (figures == NULL)
    {
      if (g_tree_nnodes (self->tools) > self->n_tools_kept + MAX_DEPARTED)
        forget_departed (self);

      figures = g_rc_box_new0 (McpToolStats);
      g_tree_insert (self->tools, g_strdup (tool), figures);
    }

  return g_rc_box_acquire (figures);
}

/* The leading bit picks the doubling, and the bits after it the bucket within that. */
static guint
fine_bucket (gint64 duration)
{
  guint shift = MAX (g_bit_storage ((gulong) MIN (duration, G_MAXLONG)), MCP_STATS_FINE_BITS + 1) -
                (MCP_STATS_FINE_BITS + 1);

  return MIN ((shift << MCP_STATS_FINE_BITS) + (guint) (duration >> shift), MCP_STATS_N_FINE - 1);
}

static gint64
fine_bucket_middle (guint bucket)
{
  guint shift = MAX (bucket >> MCP_STATS_FINE_BITS, 1) - 1;
  gint64 low = (gint64) (bucket - (shift << MCP_STATS_FINE_BITS)) << shift;

  return low + ((gint64) 1 << shift) / 2;
}

gint64
mcp_tool_stats_get_percentile (const McpToolStats *self, double fraction)
{
  guint64 rank = (guint64) ceil ((double) self->calls * fraction);
  guint64 seen = 0;

  for (guint i = 0; i < MCP_STATS_N_FINE; i++)
    {
      seen += self->fine[i];
      if (seen >= rank)
        return MIN (fine_bucket_middle (i), self->longest);
    }

  return self->longest;
}

/* Recovery is at half the threshold, so that a tool near it does not flap. */
static void
update_alarm (McpStats *self, McpToolStats *figures, const char *name)
{
  const McpServerPolicy *policy = self->policy;
  double share =
      (double) figures->recent_timeouts / (double) MIN (figures->calls, MCP_STATS_WINDOW);

  if (figures->alarmed
          ? share > policy->alarm_threshold / 2
          : figures->recent_timeouts < policy->alarm_minimum || share <= policy->alarm_threshold)
    return;

  figures->alarmed = !figures->alarmed;
  self->funcs->alarm (name, figures->alarmed, share, self->user_data);
}

void
mcp_stats_count (McpStats *self, McpToolStats *figures, const char *tool, const McpCallEnd *end)
{
  const char *outcome = end->outcome;
  gint64 duration = end->duration;
  gboolean is_ok = g_str_equal (outcome, "ok") || g_str_equal (outcome, "input_required");
  gboolean timed_out = !is_ok && g_str_equal (outcome, "timeout");
  guint8 *slot = &figures->timed_out[figures->calls % MCP_STATS_WINDOW];
  guint coarse = 0;

  figures->calls++;
  figures->timeouts += timed_out ? 1 : 0;
  if (!is_ok && g_str_equal (outcome, "cancelled"))
    figures->cancelled++;
  else if (!is_ok)
    figures->errors++;

  while (duration > mcp_stats_bounds[coarse])
    coarse++;
  figures->coarse[coarse]++;
  figures->fine[fine_bucket (duration)]++;
  figures->total += duration;
  figures->longest = MAX (figures->longest, duration);

  figures->recent_timeouts += (timed_out ? 1 : 0) - *slot;
  *slot = timed_out ? 1 : 0;
  if (figures->recent_timeouts > 0 || figures->alarmed)
    update_alarm (self, figures, tool);
}
