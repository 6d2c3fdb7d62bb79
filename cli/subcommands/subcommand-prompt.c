/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "cli-arguments.h"
#include "cli-progress.h"
#include "cli-result.h"

/* The arguments of a prompt are all strings. */
#define SCHEMA "{\"additionalProperties\": {\"type\": \"string\"}}"

gboolean
mcp_cli_prompt (McpCli *cli, GError **error)
{
  g_autoptr (McpCliConnection) connection = mcp_cli_connection_new (cli);
  g_autoptr (JsonNode) schema = mcp_json_parse (SCHEMA, -1, NULL);
  g_autoptr (JsonNode) arguments = mcp_json_parse ("{}", -1, NULL);
  g_autoptr (McpCall) call = mcp_call_new ();
  g_autoptr (McpResult) result = NULL;
  const char *const *pairs;
  McpCliProgress *progress;

  if (!mcp_cli_parse (cli, NULL, 1, G_MAXUINT, error))
    return FALSE;

  pairs = (const char *const *) cli->operands + 1;
  if (!mcp_cli_check_pairs (pairs, error) ||
      !mcp_cli_add_pairs (json_node_get_object (arguments), pairs, json_node_get_object (schema),
                          error) ||
      !mcp_cli_connection_open (connection, error))
    return FALSE;

  progress = mcp_cli_progress_new (call, cli->operands[0]);
  result = mcp_client_get_prompt (connection->client, cli->operands[0], arguments, call,
                                  cli->interrupted, error);
  mcp_cli_progress_free (progress);
  if (result == NULL)
    return FALSE;

  mcp_cli_show_result (connection, result, MCP_CLI_SHOW_MESSAGES);
  return TRUE;
}
