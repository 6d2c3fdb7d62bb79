/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "cli-connection.h"
#include "cli-table.h"
#include "protocol/mcp-node-private.h"
#include "runtime/mcp-timer-private.h"

#include <math.h>

#define STATS_TOOL "server_stats"
#define DEFAULT_INTERVAL 2.0

/* The upper bounds in seconds of the bars, the same for every tool. One more bar is unbounded. */
static const double bounds[] = { 0.0001, 0.001, 0.01, 0.1, 0.5, 1, 5, 10, 60 };

static double
get_number (JsonObject *object, const char *key)
{
  JsonNode *node = mcp_json_object_get (object, key);

  return node != NULL && JSON_NODE_HOLDS_VALUE (node) ? MAX (json_node_get_double (node), 0) : 0;
}

static char *
format_seconds (double seconds)
{
  static const struct
  {
    double size;
    const char *symbol;
  } units[] = { { 86400, "d" }, { 3600, "h" },  { 60, "min" },
                { 1, "s" },     { 1e-3, "ms" }, { 1e-6, "µs" } };
  gsize i = 0;

  while (i + 1 < G_N_ELEMENTS (units) && seconds < 0.9995 * units[i].size)
    i++;

  return g_strdup_printf ("%.*f%s", seconds < 9.95 * units[i].size, seconds / units[i].size,
                          units[i].symbol);
}

static char *
draw_histogram (JsonArray *buckets)
{
  static const char *const blocks[] = { "·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
  static const char plain[] = ".12345678";
  double counts[G_N_ELEMENTS (bounds) + 1] = { 0 };
  double tallest = 1;
  GString *bars = g_string_new (NULL);

  for (guint i = 0; buckets != NULL && i < json_array_get_length (buckets); i++)
    {
      JsonObject *bucket = mcp_json_node_get_object (json_array_get_element (buckets, i));
      gsize bar = 0;

      while (bar < G_N_ELEMENTS (bounds) && get_number (bucket, "up_to_seconds") > bounds[bar])
        bar++;

      counts[bar] += MIN (get_number (bucket, "calls"), 0x1p63);
      tallest = MAX (tallest, counts[bar]);
    }

  /* Rounded up, so that one slow call among a million still shows. */
  for (gsize bar = 0; bar < G_N_ELEMENTS (counts); bar++)
    {
      gsize height = (gsize) ceil (counts[bar] / tallest * (G_N_ELEMENTS (blocks) - 1));

      if (g_get_charset (NULL))
        g_string_append (bars, blocks[height]);
      else
        g_string_append_c (bars, plain[height]);
    }

  return g_string_free (bars, FALSE);
}

static void
add_row (McpCliTable *table, JsonObject *tool)
{
  static const struct
  {
    const char *key;
    McpCliStyle style; /* unless it is 0 */
  } counts[] = {
    { "calls", MCP_CLI_STYLE_PLAIN },
    { "errors", MCP_CLI_STYLE_WARNING },
    { "timeouts", MCP_CLI_STYLE_ERROR },
    { "in_flight", MCP_CLI_STYLE_PLAIN },
  };
  static const char *const percentiles[] = { "p50_seconds", "p95_seconds", "p99_seconds" };
  g_autofree char *histogram = draw_histogram (mcp_json_object_get_array (tool, "histogram"));

  mcp_cli_table_add (table, MCP_CLI_STYLE_BOLD, mcp_json_object_get_string (tool, "name"));

  for (gsize i = 0; i < G_N_ELEMENTS (counts); i++)
    {
      double count = get_number (tool, counts[i].key);
      g_autofree char *text = g_strdup_printf ("%.0f", count);

      mcp_cli_table_add (table, count > 0 ? counts[i].style : MCP_CLI_STYLE_DIM, text);
    }

  for (gsize i = 0; i < G_N_ELEMENTS (percentiles); i++)
    {
      g_autofree char *text = format_seconds (get_number (tool, percentiles[i]));

      mcp_cli_table_add (table, MCP_CLI_STYLE_PLAIN, get_number (tool, "calls") > 0 ? text : "-");
    }

  mcp_cli_table_add (table, MCP_CLI_STYLE_PLAIN, histogram);
}

static void
print_stats (JsonObject *stats)
{
  g_autoptr (McpCliTable) table =
      mcp_cli_table_new (_ ("TOOL"), _ ("CALLS"), _ ("ERRORS"), _ ("TIMEOUTS"), _ ("BUSY"), "P50",
                         "P95", "P99", _ ("DURATIONS"), NULL);
  g_autofree char *uptime = format_seconds (get_number (stats, "uptime_seconds"));
  JsonArray *tools = mcp_json_object_get_array (stats, "tools");
  gboolean any = FALSE;

  for (guint i = 0; i < json_array_get_length (tools); i++)
    {
      JsonObject *tool = mcp_json_node_get_object (json_array_get_element (tools, i));

      /* Those calls are our own. */
      if (g_strcmp0 (mcp_json_object_get_string (tool, "name"), STATS_TOOL) == 0)
        continue;

      add_row (table, tool);
      any = TRUE;
    }

  mcp_cli_print (stdout, _ ("Uptime: %s, sessions: %.0f, tasks: %.0f\n\n"), uptime,
                 get_number (stats, "sessions"), get_number (stats, "tasks"));

  if (!any)
    {
      mcp_cli_print_text (stdout, _ ("No tool has been called yet."));
      return;
    }

  mcp_cli_table_print (table);
  mcp_cli_print_styled (
      stdout, MCP_CLI_STYLE_DIM, "\n%s\n",
      _ ("The bars end at 0.1, 1, 10, 100 and 500 ms, at 1, 5, 10 and 60 s, and beyond."));
}

/* From the text, which every revision has. */
static JsonNode *
fetch (McpCliConnection *connection, GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_autoptr (McpResult) result = mcp_client_call_tool (connection->client, STATS_TOOL, NULL, NULL,
                                                       connection->cli->interrupted, &cause);
  g_autofree char *text = result != NULL ? mcp_result_dup_text (result) : NULL;
  g_autoptr (JsonNode) stats = text != NULL ? mcp_json_parse (text, -1, NULL) : NULL;

  if (mcp_json_object_get_array (mcp_json_node_get_object (stats), "tools") != NULL)
    return g_steal_pointer (&stats);

  if (cause != NULL && cause->domain != MCP_PROTOCOL_ERROR)
    g_propagate_error (error, g_steal_pointer (&cause));
  else
    g_set_error (error, MCP_CLI_ERROR, MCP_CLI_STATUS_FAILED,
                 _ ("The server gave no statistics: %s\nThey come from mcp-glib-server with "
                    "“--plugin diagnostics”."),
                 cause != NULL ? cause->message : text);

  return NULL;
}

static void
set_flag (gpointer flag)
{
  *(gboolean *) flag = TRUE;
}

/* Returns FALSE if it was interrupted. */
static gboolean
pause_for (McpCli *cli, double seconds)
{
  g_autoptr (McpTimerQueue) timers = mcp_timer_queue_new (NULL);
  McpTimer timer = { 0 };
  gboolean over = FALSE;

  mcp_timer_start (&timer, timers, g_get_monotonic_time () + mcp_seconds_to_span (seconds),
                   set_flag, &over);
  while (!over && !g_cancellable_is_cancelled (cli->interrupted))
    g_main_context_iteration (NULL, TRUE);
  mcp_timer_stop (&timer);

  return over;
}

gboolean
mcp_cli_stats (McpCli *cli, GError **error)
{
  g_autoptr (McpCliConnection) connection = mcp_cli_connection_new (cli);
  g_autofree char *interval_text = NULL;
  gboolean watch = FALSE;
  const GOptionEntry entries[] = {
    { "watch", 'w', 0, G_OPTION_ARG_NONE, &watch, N_ ("Keep showing the figures until Ctrl-C"),
      NULL },
    { "interval", 0, 0, G_OPTION_ARG_STRING, &interval_text,
      N_ ("Watch, and refresh every S seconds"), N_ ("S") },
    G_OPTION_ENTRY_NULL,
  };
  double interval = DEFAULT_INTERVAL;

  if (!mcp_cli_parse (cli, entries, 0, 0, error) ||
      !mcp_cli_parse_seconds ("--interval", interval_text, &interval, error) ||
      !mcp_cli_connection_open (connection, error))
    return FALSE;

  watch = watch || interval_text != NULL;

  do
    {
      g_autoptr (JsonNode) stats = fetch (connection, error);

      if (stats == NULL)
        return FALSE;

      /* From here on the server is idle or not ours, so a signal has nothing to clean up. */
      mcp_cli_release_signals ();

      if (watch && mcp_cli_is_terminal (stdout))
        mcp_cli_clear_screen ();

      if (connection->json)
        mcp_cli_print_json (stats);
      else
        print_stats (json_node_get_object (stats));
    }
  while (watch && mcp_cli_get_output_errno () == 0 && pause_for (cli, interval));

  return TRUE;
}
