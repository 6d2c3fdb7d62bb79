/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "cli-arguments.h"
#include "cli-progress.h"
#include "cli-result.h"
#include "protocol/mcp-message-private.h"
#include "protocol/mcp-node-private.h"

/* No server takes a larger message by default. */
#define MAX_ARGUMENTS_SIZE (16 * 1024 * 1024)

static JsonNode *
load_arguments (const char *path, GError **error)
{
  g_autofree char *text =
      path != NULL ? mcp_cli_read_file (path, MAX_ARGUMENTS_SIZE, error) : g_strdup ("{}");
  g_autoptr (JsonNode) arguments = NULL;
  g_autoptr (GError) cause = NULL;

  if (text == NULL)
    return NULL;

  arguments = mcp_json_parse_full (text, -1, MCP_JSON_FLAGS_EXACT, &cause);
  if (mcp_json_node_get_object (arguments) != NULL)
    return g_steal_pointer (&arguments);

  mcp_cli_usage_error (error, "%s: %s", path,
                       cause != NULL ? cause->message : _ ("The arguments must be a JSON object"));
  return NULL;
}

/* A tool that is not listed may still exist, so only a server that fails us is an error. */
static gboolean
add_typed_pairs (McpCliConnection *connection,
                 const char *name,
                 const char *const *pairs,
                 JsonObject *arguments,
                 GError **error)
{
  g_autoptr (McpCall) call = mcp_call_new ();
  G_GNUC_UNUSED g_autoptr (McpCliProgress) progress = mcp_cli_progress_new (call, name);
  g_autoptr (GError) cause = NULL;
  g_autoptr (GPtrArray) tools = mcp_client_list (connection->client, MCP_LIST_KIND_TOOLS, call,
                                                 connection->cli->interrupted, &cause);
  JsonObject *schema = NULL;

  if (tools == NULL && cause->domain != MCP_PROTOCOL_ERROR)
    {
      g_propagate_error (error, g_steal_pointer (&cause));
      return FALSE;
    }

  for (guint i = 0; tools != NULL && i < tools->len; i++)
    if (g_str_equal (mcp_feature_get_name (tools->pdata[i]), name))
      schema = mcp_json_node_get_object (mcp_tool_get_input_schema (tools->pdata[i]));

  return mcp_cli_add_pairs (arguments, pairs, schema, error);
}

static McpResult *
call_tool (McpCliConnection *connection,
           const char *name,
           JsonNode *arguments,
           const char *idempotency_key,
           GError **error)
{
  g_autoptr (McpCall) call = mcp_call_new ();
  G_GNUC_UNUSED g_autoptr (McpCliProgress) progress = mcp_cli_progress_new (call, name);

  if (idempotency_key != NULL)
    {
      g_autoptr (JsonNode) meta = mcp_json_parse ("{}", -1, NULL);

      json_object_set_string_member (json_node_get_object (meta), MCP_META_IDEMPOTENCY_KEY,
                                     idempotency_key);
      mcp_call_set_meta (call, meta);
    }

  return mcp_client_call_tool (connection->client, name, arguments, call,
                               connection->cli->interrupted, error);
}

gboolean
mcp_cli_call (McpCli *cli, GError **error)
{
  g_autoptr (McpCliConnection) connection = mcp_cli_connection_new (cli);
  g_autofree char *path = NULL;
  g_autofree char *idempotency_key = NULL;
  gboolean raw = FALSE;
  const GOptionEntry entries[] = {
    { "arguments", 0, 0, G_OPTION_ARG_FILENAME, &path,
      N_ ("Read a JSON object of arguments (“-” is standard input)"), N_ ("FILE") },
    { "idempotency-key", 0, 0, G_OPTION_ARG_FILENAME, &idempotency_key,
      N_ ("Run at most once for this key, where the server can"), N_ ("KEY") },
    { "raw", 0, 0, G_OPTION_ARG_NONE, &raw, N_ ("Write text and data exactly, to a file or pipe"),
      NULL },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (JsonNode) arguments = NULL;
  g_autoptr (McpResult) result = NULL;
  const char *const *pairs;

  if (!mcp_cli_parse (cli, entries, 1, G_MAXUINT, error))
    return FALSE;

  pairs = (const char *const *) cli->operands + 1;
  if (!mcp_cli_check_pairs (pairs, error) || (arguments = load_arguments (path, error)) == NULL ||
      !mcp_cli_connection_open (connection, error))
    return FALSE;

  if (pairs[0] != NULL && !add_typed_pairs (connection, cli->operands[0], pairs,
                                            json_node_get_object (arguments), error))
    return FALSE;

  result = call_tool (connection, cli->operands[0], arguments, idempotency_key, error);
  if (result == NULL)
    return FALSE;

  mcp_cli_show_result (connection, result, raw ? MCP_CLI_SHOW_RAW : MCP_CLI_SHOW_TEXT);
  return TRUE;
}
