/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "cli-arguments.h"
#include "cli-table.h"
#include "probe/probe-checks.h"
#include "protocol/mcp-node-private.h"

#define DEFAULT_TIMEOUT 10.0

static const struct
{
  const char *name;
  const char *text;
  McpCliStyle style;
} verdicts[] = {
  [MCP_PROBE_PASSED] = { "passed", N_ ("ok"), MCP_CLI_STYLE_GOOD },
  [MCP_PROBE_FAULT] = { "fault", N_ ("FAULT"), MCP_CLI_STYLE_ERROR },
  [MCP_PROBE_SKIPPED] = { "skipped", N_ ("skipped"), MCP_CLI_STYLE_DIM },
};

typedef struct
{
  McpCliTable *table;
  JsonArray *json;
  guint counts[G_N_ELEMENTS (verdicts)];
} Report;

static gboolean
type_arguments (McpProbe *probe, McpClient *client, const char *const *pairs, GError **error)
{
  g_autoptr (GPtrArray) tools =
      mcp_client_list (client, MCP_LIST_KIND_TOOLS, NULL, probe->cancellable, error);

  if (tools == NULL)
    return FALSE;

  for (guint i = 0; i < tools->len; i++)
    if (g_str_equal (mcp_feature_get_name (tools->pdata[i]), probe->tool))
      return mcp_cli_add_pairs (
          json_node_get_object (probe->arguments), pairs,
          mcp_json_node_get_object (mcp_tool_get_input_schema (tools->pdata[i])), error);

  return mcp_cli_usage_error (error, _ ("The server has no tool “%s”"), probe->tool);
}

/* An ordinary client finds out which revision the server speaks, and the types of the arguments. */
static gboolean
meet_server (McpProbe *probe, const char *version, const char *const *pairs, GError **error)
{
  g_autoptr (McpClient) client = mcp_client_new_for_command (probe->argv, NULL, NULL);
  gboolean met;

  mcp_client_set_timeout (client, probe->timeout);
  if (version != NULL)
    g_object_set (client, "protocol-version", version, NULL);

  met = mcp_client_open (client, NULL, probe->cancellable, error) &&
        (probe->tool == NULL || type_arguments (probe, client, pairs, error));
  if (met)
    probe->revision = mcp_revision_from_string (mcp_client_get_protocol_version (client));

  mcp_client_close (client, NULL, NULL);
  return met;
}

static void
add_row (Report *report, const McpProbeCheck *check, McpProbeVerdict verdict, const char *detail)
{
  JsonObject *row = json_object_new ();

  report->counts[verdict]++;

  mcp_cli_table_add (report->table, MCP_CLI_STYLE_BOLD, _ (check->title));
  mcp_cli_table_add (report->table, verdicts[verdict].style, _ (verdicts[verdict].text));
  mcp_cli_table_add (report->table, MCP_CLI_STYLE_PLAIN, detail);

  json_object_set_string_member (row, "check", check->name);
  json_object_set_string_member (row, "verdict", verdicts[verdict].name);
  json_object_set_string_member (row, "detail", detail);
  json_array_add_object_element (report->json, row);
}

static gboolean
run_checks (McpProbe *probe, Report *report, GError **error)
{
  g_autoptr (McpProbeRun) run = NULL;
  gsize n_checks;
  const McpProbeCheck *checks = mcp_probe_get_checks (&n_checks);

  for (const McpProbeCheck *check = checks; check < checks + n_checks; check++)
    {
      g_autoptr (GString) detail = g_string_new (NULL);
      McpProbeVerdict verdict;

      if (check->needs_tool && probe->tool == NULL)
        {
          add_row (report, check, MCP_PROBE_SKIPPED, _ ("Name a tool that takes a second or two"));
          continue;
        }

      if (mcp_cli_is_terminal (stderr))
        {
          g_autofree char *status = g_strdup_printf ("%d/%d  %s…", (int) (check - checks) + 1,
                                                     (int) n_checks, _ (check->title));

          mcp_cli_set_status_line (status);
        }

      if (!check->continues)
        {
          g_clear_pointer (&run, mcp_probe_run_free);
          run = mcp_probe_run_new (probe, error);
          if (run == NULL)
            return FALSE;
        }

      verdict = check->check (run, detail);
      if (g_cancellable_set_error_if_cancelled (probe->cancellable, error))
        return FALSE;

      add_row (report, check, verdict, detail->str);
    }

  return TRUE;
}

static void
print_report (McpProbe *probe, Report *report, gboolean as_json)
{
  const char *version = mcp_revision_to_string (probe->revision);
  g_autoptr (JsonNode) json = mcp_json_parse ("{}", -1, NULL);

  if (as_json)
    {
      json_object_set_string_member (json_node_get_object (json), "protocolVersion", version);
      json_object_set_int_member (json_node_get_object (json), "faults",
                                  report->counts[MCP_PROBE_FAULT]);
      json_object_set_array_member (json_node_get_object (json), "checks",
                                    json_array_ref (report->json));
      mcp_cli_print_json (json);
      return;
    }

  mcp_cli_table_print (report->table);
  mcp_cli_print (stdout, _ ("\nRevision %s: %u passed, %u failed, %u skipped\n"), version,
                 report->counts[MCP_PROBE_PASSED], report->counts[MCP_PROBE_FAULT],
                 report->counts[MCP_PROBE_SKIPPED]);
}

gboolean
mcp_cli_probe (McpCli *cli, GError **error)
{
  g_autofree char *timeout_text = NULL;
  g_autofree char *version = NULL;
  gboolean as_json = FALSE;
  const GOptionEntry entries[] = {
    { "json", 0, 0, G_OPTION_ARG_NONE, &as_json, N_ ("Print the result as JSON"), NULL },
    { "timeout", 0, 0, G_OPTION_ARG_STRING, &timeout_text,
      N_ ("Take S seconds without an answer for a hang"), N_ ("S") },
    { "protocol-version", 0, 0, G_OPTION_ARG_STRING, &version,
      N_ ("Speak this revision of the protocol"), N_ ("DATE") },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (JsonNode) arguments = mcp_json_parse ("{}", -1, NULL);
  g_autoptr (McpCliTable) table = mcp_cli_table_new (_ ("CHECK"), _ ("RESULT"), _ ("DETAIL"), NULL);
  g_autoptr (JsonArray) rows = json_array_new ();
  Report report = { table, rows };
  McpProbe probe = { .argv = (const char *const *) cli->command,
                     .timeout = DEFAULT_TIMEOUT,
                     .cancellable = cli->interrupted,
                     .arguments = arguments };
  const char *const *pairs;
  gboolean finished;

  g_option_context_set_description (cli->options,
                                    _ ("TOOL is called up to three times, and no other tool at "
                                       "all. Choose a harmless call that takes a second or two."));
  if (!mcp_cli_parse (cli, entries, 0, G_MAXUINT, error))
    return FALSE;

  probe.tool = cli->operands[0];
  pairs = (const char *const *) cli->operands + (probe.tool != NULL);

  if (!mcp_cli_check_pairs (pairs, error) || !mcp_cli_check_revision (version, error) ||
      !mcp_cli_parse_seconds ("--timeout", timeout_text, &probe.timeout, error))
    return FALSE;

  if (cli->command == NULL)
    return mcp_cli_usage_error (error, _ ("Name a server: “-- COMMAND [ARG…]”"));

  mcp_cli_catch_signals (cli);
  finished = meet_server (&probe, version, pairs, error) && run_checks (&probe, &report, error);
  mcp_cli_release_signals ();
  mcp_cli_set_status_line (NULL);
  g_free (probe.noise);

  if (finished)
    print_report (&probe, &report, as_json);
  if (report.counts[MCP_PROBE_FAULT] > 0)
    cli->status = MCP_CLI_STATUS_FAILED;

  return finished;
}
