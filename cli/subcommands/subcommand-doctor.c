/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "cli-table.h"
#include "doctor/doctor.h"

static const struct
{
  const char *name;
  const char *text;
  McpCliStyle style;
} kinds[] = {
  [MCP_FINDING_OK] = { "ok", N_ ("ok"), MCP_CLI_STYLE_GOOD },
  [MCP_FINDING_WARNING] = { "warning", N_ ("warning"), MCP_CLI_STYLE_WARNING },
  [MCP_FINDING_PROBLEM] = { "problem", N_ ("PROBLEM"), MCP_CLI_STYLE_ERROR },
};

static void
print_table (GArray *findings)
{
  g_autoptr (McpCliTable) table = mcp_cli_table_new (_ ("CHECK"), _ ("RESULT"), _ ("DETAIL"), NULL);

  for (guint i = 0; i < findings->len; i++)
    {
      const McpFinding *finding = &g_array_index (findings, McpFinding, i);

      mcp_cli_table_add (table, MCP_CLI_STYLE_BOLD, finding->check);
      mcp_cli_table_add (table, kinds[finding->kind].style, _ (kinds[finding->kind].text));
      mcp_cli_table_add (table, MCP_CLI_STYLE_PLAIN, finding->detail);

      if (finding->remedy != NULL)
        {
          mcp_cli_table_add (table, MCP_CLI_STYLE_PLAIN, NULL);
          mcp_cli_table_add (table, MCP_CLI_STYLE_DIM, _ ("to mend"));
          mcp_cli_table_add (table, MCP_CLI_STYLE_DIM, finding->remedy);
        }
    }

  mcp_cli_table_print (table);
}

static void
print_json (GArray *findings)
{
  g_autoptr (JsonNode) json = mcp_json_parse ("{\"findings\": []}", -1, NULL);
  JsonArray *rows = json_object_get_array_member (json_node_get_object (json), "findings");

  for (guint i = 0; i < findings->len; i++)
    {
      const McpFinding *finding = &g_array_index (findings, McpFinding, i);
      JsonObject *row = json_object_new ();

      json_object_set_string_member (row, "check", finding->check);
      json_object_set_string_member (row, "result", kinds[finding->kind].name);
      json_object_set_string_member (row, "detail", finding->detail);
      if (finding->remedy != NULL)
        json_object_set_string_member (row, "remedy", finding->remedy);
      json_array_add_object_element (rows, row);
    }

  mcp_cli_print_json (json);
}

gboolean
mcp_cli_doctor (McpCli *cli, GError **error)
{
  gboolean as_json = FALSE;
  const GOptionEntry entries[] = {
    { "json", 0, 0, G_OPTION_ARG_NONE, &as_json, N_ ("Print the result as JSON"), NULL },
    G_OPTION_ENTRY_NULL,
  };
  g_auto (McpDoctor) doctor = { 0 };

  if (!mcp_cli_parse (cli, entries, 0, 0, error))
    return FALSE;

  if (mcp_cli_is_terminal (stderr))
    mcp_cli_set_status_line (_ ("Checking…"));

  mcp_doctor_init (&doctor, (const char *const *) cli->command);
  mcp_doctor_check_server (&doctor);
  mcp_doctor_check_hosts (&doctor);
  mcp_doctor_check_bus (&doctor);
  mcp_doctor_check_bindings (&doctor);

  for (guint i = 0; i < doctor.findings->len; i++)
    if (g_array_index (doctor.findings, McpFinding, i).kind == MCP_FINDING_PROBLEM)
      cli->status = MCP_CLI_STATUS_FAILED;

  if (as_json)
    print_json (doctor.findings);
  else
    print_table (doctor.findings);

  return TRUE;
}
