/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/admission/mcp-rate-limiter-private.h"

#include "runtime/mcp-timer-private.h"
#include "server/mcp-text-map-private.h"

#include <math.h>

/* Each caller has one number: the time at which its allowance is whole again. A call moves that
 * on by one interval, and is refused if it would then lie more than a burst ahead. */

struct _McpRateLimiter
{
  const McpServerPolicy *policy;
  GTree *allowances; /* caller → gint64 */
  int n_allowances_kept;
};

McpRateLimiter *
mcp_rate_limiter_new (const McpServerPolicy *policy)
{
  McpRateLimiter *self = g_new0 (McpRateLimiter, 1);

  self->policy = policy;
  self->allowances = g_tree_new_full (mcp_compare_keys, NULL, g_free, g_free);
  return self;
}

void
mcp_rate_limiter_free (McpRateLimiter *self)
{
  g_tree_unref (self->allowances);
  g_free (self);
}

static void
forget_rested (McpRateLimiter *self, gint64 now)
{
  g_autoptr (GPtrArray) rested = g_ptr_array_new ();

  MCP_TREE_FOREACH (node, self->allowances)
  if (*(gint64 *) g_tree_node_value (node) <= now)
    g_ptr_array_add (rested, g_tree_node_key (node));

  for (guint i = 0; i < rested->len; i++)
    g_tree_remove (self->allowances, g_ptr_array_index (rested, i));
  self->n_allowances_kept = g_tree_nnodes (self->allowances);
}

static gint64 *
find_allowance (McpRateLimiter *self, const char *caller, gint64 now)
{
  gint64 *whole_at = g_tree_lookup (self->allowances, caller);

  if (whole_at == NULL)
    {
      if (g_tree_nnodes (self->allowances) > 2 * self->n_allowances_kept + 100)
        forget_rested (self, now);

      whole_at = g_new0 (gint64, 1);
      g_tree_insert (self->allowances, g_strdup (caller), whole_at);
    }

  return whole_at;
}

double
mcp_rate_limiter_take (McpRateLimiter *self, const char *caller, gint64 *own_allowance, gint64 now)
{
  const McpServerPolicy *policy = self->policy;
  double burst = policy->rate_burst > 0 ? policy->rate_burst : ceil (policy->rate_limit);
  gint64 interval = mcp_seconds_to_span (1 / policy->rate_limit);
  gint64 *whole_at = caller == NULL && own_allowance != NULL
                         ? own_allowance
                         : find_allowance (self, caller ?: "", now);
  gint64 ahead = MAX (*whole_at - now, 0);
  gint64 excess = ahead - mcp_seconds_to_span ((burst - 1) * mcp_span_to_seconds (interval)) - 1;

  if (excess > 0)
    return ceil ((double) excess / 1e3) / 1e3;

  *whole_at = now + ahead + interval;
  return 0;
}
