/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/mcp-stats-private.h"

#include "runtime/mcp-log-private.h"
#include "server/mcp-members-private.h"
#include "server/mcp-request-private.h"

#include <math.h>

#define MS G_TIME_SPAN_MILLISECOND
#define SECOND G_TIME_SPAN_SECOND

/* How many tools that are gone keep their figures, in case they come back. */
#define MAX_DEPARTED 1000
#define MAX_LOGGED_ARGUMENTS 2000

const gint64 mcp_stats_bounds[MCP_STATS_N_COARSE] = {
  10,        100,        250,         500,         MS,          2500,         5 * MS,
  10 * MS,   25 * MS,    50 * MS,     100 * MS,    250 * MS,    500 * MS,     SECOND,
  2500 * MS, 5 * SECOND, 10 * SECOND, 30 * SECOND, 60 * SECOND, 600 * SECOND, G_MAXINT64,
};

void
mcp_stats_init (McpStats *self)
{
  self->tools = g_tree_new_full (mcp_compare_keys, NULL, g_free, g_rc_box_release);
  self->since = g_get_monotonic_time ();
}

void
mcp_stats_clear (McpStats *self)
{
  g_tree_unref (self->tools);
}

static void
forget_departed (McpServer *server)
{
  g_autoptr (GPtrArray) departed = g_ptr_array_new ();
  GTree *tools = server->stats.tools;

  MCP_MEMBERS_FOREACH (node, tools)
    if (!mcp_catalog_has (&server->catalog, MCP_SHELF_TOOLS, g_tree_node_key (node)))
      g_ptr_array_add (departed, g_tree_node_key (node));

  for (guint i = 0; i < departed->len; i++)
    g_tree_remove (tools, g_ptr_array_index (departed, i));
}

static McpToolStats *
stats_of (McpServer *server, McpEntry *entry)
{
  GTree *tools = server->stats.tools;
  McpToolStats *stats;

  if (G_LIKELY (entry->stats != NULL))
    return entry->stats;

  stats = g_tree_lookup (tools, entry->key);
  if (stats == NULL)
    {
      if ((guint) g_tree_nnodes (tools) >
          server->catalog.shelves[MCP_SHELF_TOOLS].entries->len + MAX_DEPARTED)
        forget_departed (server);

      stats = g_rc_box_new0 (McpToolStats);
      g_tree_insert (tools, g_strdup (entry->key), stats);
    }

  entry->stats = g_rc_box_acquire (stats);
  return stats;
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
update_alarm (McpServer *server, McpToolStats *self, const char *name)
{
  const McpServerPolicy *policy = &server->policy;
  double share = (double) self->recent_timeouts / (double) MIN (self->calls, MCP_STATS_WINDOW);

  if (self->alarmed
          ? share > policy->alarm_threshold / 2
          : self->recent_timeouts < policy->alarm_minimum || share <= policy->alarm_threshold)
    return;

  self->alarmed = !self->alarmed;
  mcp_server_emit_timeout_alarm (server, name, self->alarmed, share);
}

static void
count (McpRequest *request, McpToolStats *self, gint64 duration)
{
  const char *outcome = request->outcome;
  gboolean is_ok = g_str_equal (outcome, "ok") || g_str_equal (outcome, "input_required");
  gboolean timed_out = !is_ok && g_str_equal (outcome, "timeout");
  guint8 *slot = &self->timed_out[self->calls % MCP_STATS_WINDOW];
  guint coarse = 0;

  self->calls++;
  self->timeouts += timed_out ? 1 : 0;
  if (!is_ok && g_str_equal (outcome, "cancelled"))
    self->cancelled++;
  else if (!is_ok)
    self->errors++;

  while (duration > mcp_stats_bounds[coarse])
    coarse++;
  self->coarse[coarse]++;
  self->fine[fine_bucket (duration)]++;
  self->total += duration;
  self->longest = MAX (self->longest, duration);

  self->recent_timeouts += (timed_out ? 1 : 0) - *slot;
  *slot = timed_out ? 1 : 0;
  if (self->recent_timeouts > 0 || self->alarmed)
    update_alarm (request->server, self, request->name);
}

static void
log_call (McpRequest *request, gint64 start, gint64 duration, double limit)
{
  g_autofree char *arguments = NULL;
  const char *traceparent = mcp_json_get_string (request->meta, "traceparent");
  McpLogField fields[8] = {
    { "tool", request->name },
    { "outcome", request->outcome },
    { "start", NULL, mcp_span_to_seconds (start) },
    { "duration_seconds", NULL, mcp_span_to_seconds (duration) },
    { "timeout_seconds", NULL, limit },
  };
  gsize n_fields = 5;

  if (request->caller != NULL)
    fields[n_fields++] = (McpLogField){ "caller", request->caller };
  if (traceparent != NULL)
    fields[n_fields++] = (McpLogField){ "traceparent", traceparent };
  if (request->server->stats.log == MCP_CALL_LOG_WITH_ARGUMENTS && request->arguments != NULL)
    {
      g_autofree char *all = mcp_request_dup_arguments_text (request);

      arguments = g_utf8_make_valid (all, (gssize) MIN (strlen (all), MAX_LOGGED_ARGUMENTS));
      fields[n_fields++] = (McpLogField){ "arguments", arguments };
    }

  mcp_log_record (G_LOG_LEVEL_INFO, G_LOG_DOMAIN, "call", fields, n_fields);
}

void
mcp_stats_call_started (McpRequest *request)
{
  stats_of (request->server, request->entry)->in_flight++;
}

void
mcp_stats_call_ended (McpRequest *request)
{
  McpServer *server = request->server;
  gint64 now = g_get_monotonic_time ();
  gboolean observed = mcp_server_is_observed (server);
  McpEntry *entry = request->entry;
  gint64 duration;
  gint64 start;
  double limit;

  g_mutex_lock (&request->lock);
  duration = now - request->epoch;
  limit = request->timeout;
  g_mutex_unlock (&request->lock);

  /* A call that is refused early has not looked for its tool. */
  if (entry != NULL)
    entry->stats->in_flight--;
  else
    entry = mcp_catalog_lookup (&server->catalog, request->peer, MCP_SHELF_TOOLS, request->name);
  if (entry != NULL)
    count (request, stats_of (server, entry), duration);

  if (!observed && server->stats.log == MCP_CALL_LOG_NONE)
    return;

  start = g_get_real_time () - (now - request->received);
  if (server->stats.log != MCP_CALL_LOG_NONE)
    log_call (request, start, duration, limit);
  if (observed)
    mcp_server_emit_call_finished (server, request, request->outcome, start,
                                   mcp_span_to_seconds (duration), limit);
}

void
mcp_server_set_call_log (McpServer *self, McpCallLog log)
{
  self->stats.log = log;
}
