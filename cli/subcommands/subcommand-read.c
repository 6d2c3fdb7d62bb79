/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "cli-progress.h"
#include "cli-result.h"

gboolean
mcp_cli_read (McpCli *cli, GError **error)
{
  g_autoptr (McpCliConnection) connection = mcp_cli_connection_new (cli);
  gboolean raw = FALSE;
  const GOptionEntry entries[] = {
    { "raw", 0, 0, G_OPTION_ARG_NONE, &raw, N_ ("Write text and data exactly, to a file or pipe"),
      NULL },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (McpCall) call = mcp_call_new ();
  g_autoptr (McpResult) result = NULL;
  McpCliProgress *progress;

  if (!mcp_cli_parse (cli, entries, 1, 1, error) || !mcp_cli_connection_open (connection, error))
    return FALSE;

  progress = mcp_cli_progress_new (call, cli->operands[0]);
  result = mcp_client_read_resource (connection->client, cli->operands[0], call, cli->interrupted,
                                     error);
  mcp_cli_progress_free (progress);
  if (result == NULL)
    return FALSE;

  mcp_cli_show_result (connection, result, raw ? MCP_CLI_SHOW_RAW : MCP_CLI_SHOW_FILE);
  return TRUE;
}
