/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "cli-arguments.h"
#include "cli-connection.h"
#include "cli-progress.h"
#include "cli-table.h"
#include "protocol/mcp-node-private.h"

typedef struct
{
  McpListKind kind;
  const char *word;       /* on the command line */
  const char *member;     /* of the result */
  const char *capability; /* of a server that has this list */
  const char *headings[2];
  char *(*describe) (JsonObject *definition); /* the second column */
} List;

static void
append_argument (GString *text, const char *name, const char *type, gboolean required)
{
  g_string_append_printf (text, required ? "%s=%s " : "[%s=%s] ", name, type);
}

static char *
describe_tool (JsonObject *definition)
{
  JsonObject *schema = mcp_json_object_get_object (definition, "inputSchema");
  JsonObject *properties = mcp_json_object_get_object (schema, "properties");
  g_autoptr (GList) names = properties != NULL ? json_object_get_members (properties) : NULL;
  GString *text = g_string_new (NULL);

  for (const GList *l = names; l != NULL; l = l->next)
    {
      g_autofree char *type = mcp_cli_types_to_string (
          mcp_cli_types_from_schema (schema, mcp_json_object_get_object (properties, l->data)));

      append_argument (text, l->data, type, mcp_cli_schema_requires (schema, l->data));
    }

  return g_string_free (text, FALSE);
}

static char *
describe_resource (JsonObject *definition)
{
  return g_strdup (mcp_json_object_get_string (definition, "mimeType"));
}

static char *
describe_prompt (JsonObject *definition)
{
  JsonArray *arguments = mcp_json_object_get_array (definition, "arguments");
  GString *text = g_string_new (NULL);

  for (guint i = 0; arguments != NULL && i < json_array_get_length (arguments); i++)
    {
      JsonObject *argument = json_array_get_object_element (arguments, i);

      append_argument (text, mcp_json_object_get_string (argument, "name"), "string",
                       mcp_object_has_boolean (argument, "required", TRUE));
    }

  return g_string_free (text, FALSE);
}

static const List lists[] = {
  { MCP_LIST_KIND_TOOLS,
    "tools",
    "tools",
    "tools",
    { N_ ("TOOL"), N_ ("ARGUMENTS") },
    describe_tool },
  { MCP_LIST_KIND_RESOURCES,
    "resources",
    "resources",
    "resources",
    { N_ ("RESOURCE"), N_ ("TYPE") },
    describe_resource },
  { MCP_LIST_KIND_TEMPLATES,
    "templates",
    "resourceTemplates",
    "resources",
    { N_ ("TEMPLATE"), N_ ("TYPE") },
    describe_resource },
  { MCP_LIST_KIND_PROMPTS,
    "prompts",
    "prompts",
    "prompts",
    { N_ ("PROMPT"), N_ ("ARGUMENTS") },
    describe_prompt },
};

static const char *
get_first_string (JsonObject *object, const char *const *keys)
{
  const char *string = NULL;

  for (; string == NULL && *keys != NULL; keys++)
    string = mcp_json_object_get_string (object, *keys);

  return string;
}

static void
print_list (const List *list, JsonArray *definitions)
{
  static const char *const keys[] = { "uriTemplate", "uri", "name", NULL };
  static const char *const descriptions[] = { "description", "title", NULL };
  g_autoptr (McpCliTable) table =
      mcp_cli_table_new (_ (list->headings[0]), _ (list->headings[1]), _ ("DESCRIPTION"), NULL);

  for (guint i = 0; i < json_array_get_length (definitions); i++)
    {
      JsonObject *definition = json_array_get_object_element (definitions, i);
      g_autofree char *detail = list->describe (definition);

      mcp_cli_table_add (table, MCP_CLI_STYLE_BOLD, get_first_string (definition, keys));
      mcp_cli_table_add (table, MCP_CLI_STYLE_PLAIN, detail);
      mcp_cli_table_add (table, MCP_CLI_STYLE_PLAIN, get_first_string (definition, descriptions));
    }

  mcp_cli_table_print (table);
}

static void
print_lists (JsonObject *found)
{
  gboolean any = FALSE;

  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    {
      JsonArray *definitions = mcp_json_object_get_array (found, lists[i].member);

      if (definitions == NULL || json_array_get_length (definitions) == 0)
        continue;

      mcp_cli_print (stdout, "%s", any ? "\n" : "");
      print_list (&lists[i], definitions);
      any = TRUE;
    }

  if (!any)
    mcp_cli_print_text (stderr, _ ("The server lists nothing."));
}

/* A server that has no such list has an empty one. */
static gboolean
fetch (McpCliConnection *connection, const List *list, JsonObject *found, GError **error)
{
  g_autoptr (McpCall) call = mcp_call_new ();
  G_GNUC_UNUSED g_autoptr (McpCliProgress) progress = mcp_cli_progress_new (call, list->word);
  g_autoptr (GError) cause = NULL;
  g_autoptr (GPtrArray) features =
      mcp_client_list (connection->client, list->kind, call, connection->cli->interrupted, &cause);
  JsonArray *definitions;

  if (features == NULL &&
      !g_error_matches (cause, MCP_PROTOCOL_ERROR, MCP_PROTOCOL_ERROR_METHOD_NOT_FOUND))
    {
      g_propagate_error (error, g_steal_pointer (&cause));
      return FALSE;
    }

  definitions = json_array_new ();
  for (guint i = 0; features != NULL && i < features->len; i++)
    json_array_add_element (definitions, mcp_feature_to_json (features->pdata[i]));

  json_object_set_array_member (found, list->member, definitions);
  return TRUE;
}

static gboolean
is_offered (McpClient *client, const List *list)
{
  return mcp_json_object_get (
             mcp_json_node_get_object (mcp_client_get_server_capabilities (client)),
             list->capability) != NULL;
}

gboolean
mcp_cli_list (McpCli *cli, GError **error)
{
  g_autoptr (McpCliConnection) connection = mcp_cli_connection_new (cli);
  g_autoptr (JsonObject) found = json_object_new ();
  g_autoptr (JsonNode) json = json_node_init_object (json_node_alloc (), found);
  const List *only = NULL;

  if (!mcp_cli_parse (cli, NULL, 0, 1, error))
    return FALSE;

  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    if (g_strcmp0 (cli->operands[0], lists[i].word) == 0)
      only = &lists[i];

  if (cli->operands[0] != NULL && only == NULL)
    return mcp_cli_usage_error (error, _ ("“%s” is not tools, resources, templates or prompts"),
                                cli->operands[0]);

  if (!mcp_cli_connection_open (connection, error) ||
      !fetch (connection, only != NULL ? only : &lists[0], found, error))
    return FALSE;

  for (gsize i = 1; only == NULL && i < G_N_ELEMENTS (lists); i++)
    if (is_offered (connection->client, &lists[i]) && !fetch (connection, &lists[i], found, error))
      return FALSE;

  mcp_cli_release_signals ();
  if (connection->json)
    mcp_cli_print_json (json);
  else
    print_lists (found);

  return TRUE;
}
