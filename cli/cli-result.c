/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "cli-result.h"
#include "cli-terminal.h"
#include "protocol/mcp-node-private.h"

#include <unistd.h>

static void
describe (McpContent *content, GBytes *data)
{
  g_autoptr (JsonNode) block = mcp_content_to_json (content);
  g_autoptr (GString) line =
      g_string_new (mcp_json_object_get_string (json_node_get_object (block), "type"));
  g_autofree char *size = data != NULL ? g_format_size (g_bytes_get_size (data)) : NULL;
  const char *details[] = { mcp_content_get_uri (content), mcp_content_get_mime_type (content),
                            size };
  const char *separator = ": ";

  for (gsize i = 0; i < G_N_ELEMENTS (details); i++)
    if (details[i] != NULL)
      {
        g_string_append_printf (line, "%s%s", separator, details[i]);
        separator = ", ";
      }

  mcp_cli_print_styled (stdout, MCP_CLI_STYLE_DIM, "[%s]\n", line->str);
}

static void
show_content (McpContent *content, McpCliShow show)
{
  const char *text = mcp_content_get_text (content);
  g_autoptr (GBytes) data = text == NULL ? mcp_content_dup_data (content) : NULL;

  if (isatty (STDOUT_FILENO))
    show = MCP_CLI_SHOW_TEXT;

  if (text != NULL && show == MCP_CLI_SHOW_RAW)
    mcp_cli_write_bytes (text, strlen (text));
  else if (text != NULL)
    mcp_cli_print_text (stdout, text);
  else if (data != NULL && (show == MCP_CLI_SHOW_RAW || show == MCP_CLI_SHOW_FILE))
    mcp_cli_write_bytes (g_bytes_get_data (data, NULL), g_bytes_get_size (data));
  else if (show != MCP_CLI_SHOW_RAW)
    describe (content, data);
}

/* Gives a person the gist of a failure in the form of mcp-glib's servers. */
static gboolean
show_failure (McpResult *result)
{
  GPtrArray *contents = mcp_result_get_contents (result);
  const char *text = contents->len > 0 ? mcp_content_get_text (contents->pdata[0]) : NULL;
  g_autoptr (JsonNode) node =
      text != NULL ? mcp_json_parse_full (text, -1, MCP_JSON_FLAGS_EXACT, NULL) : NULL;
  JsonObject *failure = mcp_json_node_get_object (node);
  const char *kind = mcp_json_object_get_string (failure, "error");
  const char *message = mcp_json_object_get_string (failure, "message");
  JsonObjectIter iter;
  const char *key;
  JsonNode *value;

  if (kind == NULL || message == NULL)
    return FALSE;

  mcp_cli_print_styled (stdout, MCP_CLI_STYLE_ERROR, "%s:", kind);
  mcp_cli_print (stdout, " %s\n", message);

  json_object_iter_init_ordered (&iter, failure);
  while (json_object_iter_next_ordered (&iter, &key, &value))
    if (!g_str_equal (key, "error") && !g_str_equal (key, "message"))
      {
        g_autofree char *json = mcp_json_to_string (value, FALSE);
        const char *string = mcp_json_node_get_string (value);

        mcp_cli_print_styled (stdout, MCP_CLI_STYLE_DIM, "  %s: ", key);
        mcp_cli_print_text (stdout, string != NULL ? string : json);
      }

  return TRUE;
}

/* The text that a server adds for hosts which ignore structured content is hard to read. */
static gboolean
is_only_structured (McpResult *result)
{
  GPtrArray *contents = mcp_result_get_contents (result);
  JsonNode *structured = mcp_result_get_structured (result);
  const char *text = contents->len == 1 ? mcp_content_get_text (contents->pdata[0]) : NULL;
  g_autoptr (JsonNode) twin =
      structured != NULL && text != NULL ? mcp_json_parse (text, -1, NULL) : NULL;

  if (twin != NULL && isatty (STDOUT_FILENO))
    return json_node_equal (twin, structured);

  return structured != NULL && contents->len == 0;
}

void
mcp_cli_show_result (McpCliConnection *connection, McpResult *result, McpCliShow show)
{
  GPtrArray *contents = mcp_result_get_contents (result);
  guint first = 0;

  mcp_cli_release_signals ();

  if (mcp_result_get_is_error (result))
    connection->cli->status = MCP_CLI_STATUS_FAILED;

  if (connection->json)
    {
      g_autofree char *text = mcp_result_dup_json_text (result);

      mcp_cli_print_json_text (text);
      return;
    }

  if (mcp_result_get_is_error (result) && isatty (STDOUT_FILENO) && show_failure (result))
    first = 1;
  else if (is_only_structured (result))
    {
      g_autofree char *text = mcp_result_dup_structured_text (result);

      mcp_cli_print_json_text (text);
      return;
    }

  for (guint i = first; i < contents->len; i++)
    {
      McpRole role = mcp_content_get_role (contents->pdata[i]);

      if (show == MCP_CLI_SHOW_MESSAGES &&
          (i == 0 || role != mcp_content_get_role (contents->pdata[i - 1])))
        mcp_cli_print_styled (stdout, MCP_CLI_STYLE_BOLD, "%s%s:\n", i > 0 ? "\n" : "",
                              role == MCP_ROLE_USER ? "user" : "assistant");

      show_content (contents->pdata[i], show);
    }
}
