/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "cli-connection.h"
#include "cli-progress.h"
#include "cli-table.h"
#include "protocol/mcp-node-private.h"

/* --json has the whole of each result. */
#define MAX_RESULT_COLUMNS 200

static const struct
{
  const char *status;
  const char *text;
  McpCliStyle style;
} statuses[] = {
  { "ok", N_ ("ok"), MCP_CLI_STYLE_GOOD },
  { "failed", N_ ("failed"), MCP_CLI_STYLE_ERROR },
  { "timeout", N_ ("timed out"), MCP_CLI_STYLE_ERROR },
  { "cancelled", N_ ("cancelled"), MCP_CLI_STYLE_WARNING },
  { "not_run", N_ ("not run"), MCP_CLI_STYLE_DIM },
};

static void
on_step_started (McpChain *chain, guint number, const char *tool, McpCall *call, gpointer user_data)
{
  McpCliProgress **progress = user_data;
  g_autofree char *label = g_strdup_printf ("%u. %s", number, tool);

  g_clear_pointer (progress, mcp_cli_progress_free);
  *progress = mcp_cli_progress_new (call, label);
}

static char *
summarize_result (JsonNode *json)
{
  g_autoptr (McpResult) result = json != NULL ? mcp_result_new_from_json (json, NULL) : NULL;
  g_autofree char *text = result != NULL ? mcp_result_dup_text (result) : g_strdup ("");
  g_autofree char *line = mcp_cli_escape_line (text);
  const char *end = mcp_cli_fit (line, MAX_RESULT_COLUMNS);

  return g_strdup_printf ("%.*s%s", (int) (end - line), line, *end != '\0' ? "…" : "");
}

static void
add_rows (McpCliTable *table, JsonArray *outcomes, gboolean undoing)
{
  for (guint i = 0; i < json_array_get_length (outcomes); i++)
    {
      JsonObject *outcome = json_array_get_object_element (outcomes, i);
      int number = (int) json_object_get_int_member (outcome, "step");
      JsonNode *elapsed = mcp_json_object_get (outcome, "elapsed_seconds");
      const char *message = mcp_json_object_get_string (outcome, "message");
      g_autofree char *step = g_strdup_printf (undoing ? _ ("undo %d") : "%d", number);
      g_autofree char *time =
          elapsed != NULL ? g_strdup_printf (_ ("%.2f s"), json_node_get_double (elapsed)) : NULL;
      g_autofree char *result = summarize_result (mcp_json_object_get (outcome, "result"));
      gsize s = 0;

      while (s + 1 < G_N_ELEMENTS (statuses) &&
             !g_str_equal (statuses[s].status, mcp_json_object_get_string (outcome, "status")))
        s++;

      mcp_cli_table_add (table, MCP_CLI_STYLE_PLAIN, step);
      mcp_cli_table_add (table, MCP_CLI_STYLE_BOLD, mcp_json_object_get_string (outcome, "tool"));
      mcp_cli_table_add (table, statuses[s].style, _ (statuses[s].text));
      mcp_cli_table_add (table, MCP_CLI_STYLE_PLAIN, time);
      mcp_cli_table_add (table, MCP_CLI_STYLE_PLAIN, message != NULL ? message : result);
    }
}

static void
print_report (JsonObject *report)
{
  g_autoptr (McpCliTable) table =
      mcp_cli_table_new (_ ("STEP"), _ ("TOOL"), _ ("STATUS"), _ ("TIME"), _ ("RESULT"), NULL);

  add_rows (table, mcp_json_object_get_array (report, "steps"), FALSE);
  add_rows (table, mcp_json_object_get_array (report, "compensations"), TRUE);
  mcp_cli_table_print (table);
  mcp_cli_print (stdout, "\n%s\n", mcp_json_object_get_string (report, "summary"));
}

gboolean
mcp_cli_chain (McpCli *cli, GError **error)
{
  g_autoptr (McpCliConnection) connection = mcp_cli_connection_new (cli);
  g_autofree char *budget_text = NULL;
  const GOptionEntry entries[] = {
    { "budget", 0, 0, G_OPTION_ARG_STRING, &budget_text,
      N_ ("Allow all steps together S seconds, whatever the file says"), N_ ("S") },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (McpChain) chain = NULL;
  g_autoptr (McpChainReport) report = NULL;
  g_autoptr (JsonNode) json = NULL;
  g_autoptr (GError) cause = NULL;
  McpCliProgress *progress = NULL;
  double budget = 0;

  if (!mcp_cli_parse (cli, entries, 1, 1, error) ||
      !mcp_cli_parse_seconds ("--budget", budget_text, &budget, error))
    return FALSE;

  chain = mcp_chain_new_from_file (cli->operands[0], &cause);
  if (chain == NULL)
    return mcp_cli_blame_usage (error, cause);

  if (budget > 0)
    g_object_set (chain, "budget", budget, NULL);

  if (!mcp_cli_connection_open (connection, error))
    return FALSE;

  g_signal_connect (chain, "step-started", G_CALLBACK (on_step_started), &progress);
  report = mcp_chain_run (chain, connection->client, cli->interrupted);
  g_clear_pointer (&progress, mcp_cli_progress_free);

  if (!mcp_chain_report_check (report, &cause))
    cli->status = mcp_cli_status_for_error (cause);

  json = mcp_chain_report_to_json (report);
  mcp_cli_release_signals ();
  if (connection->json)
    mcp_cli_print_json (json);
  else
    print_report (json_node_get_object (json));

  return TRUE;
}
