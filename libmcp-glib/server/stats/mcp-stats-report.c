/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/mcp-text-map-private.h"
#include "server/stats/mcp-stats-private.h"
#include "json/mcp-json-writer-private.h"

/* The statistics as JSON, and in Prometheus's text format. */

static GTree *
get_tools (McpServer *server)
{
  return mcp_stats_get_tools (mcp_server_get_services (server)->stats);
}

static void
write_count (GString *out, const char *key, guint64 count)
{
  mcp_json_add_int (out, key, (gint64) count);
}

static void
write_seconds (GString *out, const char *key, gint64 span)
{
  mcp_json_add_double (out, key, mcp_span_to_seconds (span));
}

static void
write_tool (GString *out, const char *name, const McpToolStats *stats)
{
  mcp_json_begin_object (out, NULL);
  mcp_json_add_string (out, "name", name);
  write_count (out, "calls", stats->calls);
  write_count (out, "errors", stats->errors);
  write_count (out, "timeouts", stats->timeouts);
  write_count (out, "cancelled", stats->cancelled);
  write_count (out, "in_flight", stats->in_flight);
  write_seconds (out, "p50_seconds", mcp_tool_stats_get_percentile (stats, 0.50));
  write_seconds (out, "p95_seconds", mcp_tool_stats_get_percentile (stats, 0.95));
  write_seconds (out, "p99_seconds", mcp_tool_stats_get_percentile (stats, 0.99));
  write_seconds (out, "max_seconds", stats->longest);
  write_seconds (out, "total_seconds", stats->total);

  mcp_json_begin_array (out, "histogram");
  for (guint i = 0; i < MCP_STATS_N_COARSE; i++)
    if (stats->coarse[i] > 0)
      {
        mcp_json_begin_object (out, NULL);
        write_seconds (out, "up_to_seconds",
                       i + 1 < MCP_STATS_N_COARSE ? mcp_stats_bounds[i] : stats->longest);
        write_count (out, "calls", stats->coarse[i]);
        mcp_json_end_object (out);
      }
  mcp_json_end_array (out);
  mcp_json_end_object (out);
}

/**
 * mcp_server_dup_stats:
 * @self: a server
 *
 * Reports what the server has done since it was created.
 *
 * The object has `uptime_seconds`, `sessions`, `tasks` and `tools`. That lists, by name, each tool
 * that was called: `name`; `calls` that have ended, of which `errors` failed (`timeouts` among
 * them) and `cancelled` got no answer; `in_flight`; `p50_seconds`, `p95_seconds` and `p99_seconds`,
 * which are within 7%; `max_seconds`; `total_seconds`; and a `histogram` of the buckets that are
 * not empty, each with `up_to_seconds` and `calls`.
 *
 * Returns: (transfer full): an object
 */
JsonNode *
mcp_server_dup_stats (McpServer *self)
{
  g_autoptr (McpJsonDocument) document = NULL;
  g_autoptr (GString) out = NULL;

  g_return_val_if_fail (MCP_IS_SERVER (self), NULL);

  out = g_string_new (NULL);
  mcp_json_begin_object (out, NULL);
  write_seconds (out, "uptime_seconds",
                 mcp_stats_get_uptime (mcp_server_get_services (self)->stats));
  write_count (out, "sessions", mcp_server_get_n_sessions (self));
  write_count (out, "tasks", mcp_server_get_n_tasks (self));
  mcp_json_begin_array (out, "tools");
  MCP_TREE_FOREACH (node, get_tools (self))
  write_tool (out, g_tree_node_key (node), g_tree_node_value (node));
  mcp_json_end_array (out);
  mcp_json_end_object (out);

  document = mcp_json_document_parse_own (out->str);
  return mcp_json_to_node (mcp_json_document_get_root (document));
}

static void
write_family (GString *out, const char *name, const char *type, const char *help)
{
  g_string_append_printf (out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

/* Leaves the braces open, for another label. */
static void
begin_sample (GString *out, const char *name, const char *tool)
{
  g_string_append_printf (out, "%s{tool=\"", name);
  for (const char *c = tool; *c != '\0'; c++)
    {
      if (*c == '\\' || *c == '"' || *c == '\n')
        g_string_append_c (out, '\\');
      g_string_append_c (out, *c == '\n' ? 'n' : *c);
    }
  g_string_append_c (out, '"');
}

static void
end_sample (GString *out, double value)
{
  g_string_append (out, "} ");
  mcp_json_write_double (out, value);
  g_string_append (out, "\n");
}

static void
write_histogram (GString *out, const char *tool, const McpToolStats *stats)
{
  guint64 so_far = 0;

  for (guint i = 0; i < MCP_STATS_N_COARSE; i++)
    {
      so_far += stats->coarse[i];
      begin_sample (out, "mcp_tool_duration_seconds_bucket", tool);
      g_string_append (out, ",le=\"");
      if (i + 1 < MCP_STATS_N_COARSE)
        mcp_json_write_double (out, mcp_span_to_seconds (mcp_stats_bounds[i]));
      else
        g_string_append (out, "+Inf");
      g_string_append (out, "\"");
      end_sample (out, (double) so_far);
    }

  begin_sample (out, "mcp_tool_duration_seconds_sum", tool);
  end_sample (out, mcp_span_to_seconds (stats->total));
  begin_sample (out, "mcp_tool_duration_seconds_count", tool);
  end_sample (out, (double) stats->calls);
}

void
mcp_server_write_metrics (McpServer *self, GString *out)
{
  static const struct
  {
    const char *name;
    const char *type;
    const char *help;
    goffset field;
  } families[] = {
    { "mcp_tool_calls_total", "counter", "Calls that have ended.",
      G_STRUCT_OFFSET (McpToolStats, calls) },
    { "mcp_tool_errors_total", "counter", "Calls that failed, timeouts included.",
      G_STRUCT_OFFSET (McpToolStats, errors) },
    { "mcp_tool_timeouts_total", "counter", "Calls that ran out of time.",
      G_STRUCT_OFFSET (McpToolStats, timeouts) },
    { "mcp_tool_cancellations_total", "counter", "Calls that their client gave up.",
      G_STRUCT_OFFSET (McpToolStats, cancelled) },
    { "mcp_tool_calls_in_flight", "gauge", "Calls that run or wait.",
      G_STRUCT_OFFSET (McpToolStats, in_flight) },
  };

  for (guint i = 0; i < G_N_ELEMENTS (families); i++)
    {
      write_family (out, families[i].name, families[i].type, families[i].help);
      MCP_TREE_FOREACH (node, get_tools (self))
      {
        begin_sample (out, families[i].name, g_tree_node_key (node));
        end_sample (
            out, (double) G_STRUCT_MEMBER (guint64, g_tree_node_value (node), families[i].field));
      }
    }

  write_family (out, "mcp_tool_duration_seconds", "histogram",
                "How long calls took, less the time spent waiting for a person.");
  MCP_TREE_FOREACH (node, get_tools (self))
  write_histogram (out, g_tree_node_key (node), g_tree_node_value (node));

  write_family (out, "mcp_sessions", "gauge", "Open sessions.");
  g_string_append_printf (out, "mcp_sessions %u\n", mcp_server_get_n_sessions (self));
  write_family (out, "mcp_tasks", "gauge", "Tasks that run in this process.");
  g_string_append_printf (out, "mcp_tasks %u\n", mcp_server_get_n_tasks (self));
}
