/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/mcp-members-private.h"
#include "server/mcp-session-private.h"

#include <math.h>

/* Each caller has one number: the time at which its allowance is whole again. A call moves that
 * on by one interval, and is refused if it would then lie more than a burst ahead. */

static void
forget_rested (McpServer *server, gint64 now)
{
  g_autoptr (GPtrArray) rested = g_ptr_array_new ();

  MCP_MEMBERS_FOREACH (node, server->allowances)
    if (*(gint64 *) g_tree_node_value (node) <= now)
      g_ptr_array_add (rested, g_tree_node_key (node));

  for (guint i = 0; i < rested->len; i++)
    g_tree_remove (server->allowances, g_ptr_array_index (rested, i));
  server->n_allowances_kept = g_tree_nnodes (server->allowances);
}

/* With no identity, a stream is a caller. Anonymous HTTP clients could open any number of
 * sessions, so together they are one. */
static gint64 *
find_allowance (McpRequest *request)
{
  McpServer *server = request->server;
  const char *caller = request->caller != NULL ? request->caller : "";
  gint64 *whole_at;

  if (request->caller == NULL && request->root->origin->link != NULL)
    return &request->root->origin->allowance;

  whole_at = g_tree_lookup (server->allowances, caller);
  if (whole_at == NULL)
    {
      if (g_tree_nnodes (server->allowances) > 2 * server->n_allowances_kept + 100)
        forget_rested (server, request->received);

      whole_at = g_new0 (gint64, 1);
      g_tree_insert (server->allowances, g_strdup (caller), whole_at);
    }

  return whole_at;
}

gboolean
mcp_request_check_rate (McpRequest *self, GError **error)
{
  const McpServerPolicy *policy = &self->server->policy;
  double burst = policy->rate_burst > 0 ? policy->rate_burst : ceil (policy->rate_limit);
  gint64 interval = mcp_seconds_to_span (1 / policy->rate_limit);
  gint64 *whole_at = find_allowance (self);
  gint64 ahead = MAX (*whole_at - self->received, 0);
  gint64 excess = ahead - mcp_seconds_to_span ((burst - 1) * mcp_span_to_seconds (interval)) - 1;
  g_autoptr (JsonNode) wait = NULL;
  char rate[G_ASCII_DTOSTR_BUF_SIZE];
  char seconds[G_ASCII_DTOSTR_BUF_SIZE];

  if (excess <= 0)
    {
      *whole_at = self->received + ahead + interval;
      return TRUE;
    }

  wait = json_node_init_double (json_node_alloc (), ceil ((double) excess / 1e3) / 1e3);
  mcp_request_set_failure_detail (self, "retry_after_seconds", wait);
  g_set_error (error, MCP_ERROR, MCP_ERROR_OVERLOADED,
               "The caller is past its limit of %s calls a second (rate-limit). Wait %s s",
               g_ascii_formatd (rate, sizeof rate, "%g", policy->rate_limit),
               g_ascii_formatd (seconds, sizeof seconds, "%g", json_node_get_double (wait)));
  return FALSE;
}
