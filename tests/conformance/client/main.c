/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The client fixture for the official conformance runner. It is never told which revision a
 * scenario speaks, and finds that out as it would with any server. */

#include "browser.h"

/* Does what a scenario expects of the client. @context is what the runner passes, or NULL. */
typedef gboolean (*ScenarioFunc) (McpClient *client, JsonObject *context, GError **error);

static gboolean
call (McpClient *client, const char *tool, JsonNode *arguments, GError **error)
{
  g_autoptr (McpResult) result = mcp_client_call_tool (client, tool, arguments, NULL, NULL, error);

  return result != NULL;
}

static gboolean
list_tools (McpClient *client, JsonObject *context, GError **error)
{
  g_autoptr (GPtrArray) tools = mcp_client_list (client, MCP_LIST_KIND_TOOLS, NULL, NULL, error);

  return tools != NULL;
}

static gboolean
only_open (McpClient *client, JsonObject *context, GError **error)
{
  return mcp_client_open (client, NULL, NULL, error);
}

static gboolean
call_every_tool (McpClient *client, JsonObject *context, GError **error)
{
  g_autoptr (GPtrArray) tools = mcp_client_list (client, MCP_LIST_KIND_TOOLS, NULL, NULL, error);
  g_autoptr (JsonNode) arguments =
      mcp_json_parse ("{\"a\": 2, \"b\": 3, \"region\": \"west\"}", -1, NULL);

  for (guint i = 0; tools != NULL && i < tools->len; i++)
    if (!call (client, mcp_feature_get_name (tools->pdata[i]), arguments, error))
      return FALSE;

  return tools != NULL;
}

static gboolean
use_every_entry (McpClient *client, McpListKind kind, GError **error)
{
  g_autoptr (GPtrArray) entries = mcp_client_list (client, kind, NULL, NULL, error);

  for (guint i = 0; entries != NULL && i < entries->len; i++)
    {
      gpointer entry = entries->pdata[i];
      g_autoptr (McpResult) result = NULL;

      if (kind == MCP_LIST_KIND_RESOURCES)
        result = mcp_client_read_resource (client, mcp_resource_get_uri (entry), NULL, NULL, error);
      else
        result =
            mcp_client_get_prompt (client, mcp_feature_get_name (entry), NULL, NULL, NULL, error);
      if (result == NULL)
        return FALSE;
    }

  return entries != NULL;
}

static gboolean
use_everything (McpClient *client, JsonObject *context, GError **error)
{
  return call_every_tool (client, context, error) &&
         use_every_entry (client, MCP_LIST_KIND_RESOURCES, error) &&
         use_every_entry (client, MCP_LIST_KIND_PROMPTS, error);
}

static gboolean
make_given_calls (McpClient *client, JsonObject *context, GError **error)
{
  JsonArray *calls = json_object_get_array_member (context, "toolCalls");

  if (!list_tools (client, context, error))
    return FALSE;

  for (guint i = 0; i < json_array_get_length (calls); i++)
    {
      JsonObject *given = json_array_get_object_element (calls, i);

      if (!call (client, json_object_get_string_member (given, "name"),
                 json_object_get_member (given, "arguments"), error))
        return FALSE;
    }

  return TRUE;
}

static gboolean
echo_schema (McpClient *client, JsonObject *context, GError **error)
{
  g_autoptr (GPtrArray) tools = mcp_client_list (client, MCP_LIST_KIND_TOOLS, NULL, NULL, error);
  g_autoptr (JsonObject) members = json_object_new ();
  g_autoptr (JsonNode) arguments = json_node_init_object (json_node_alloc (), members);

  if (tools == NULL)
    return FALSE;

  for (guint i = 0; i < tools->len; i++)
    if (g_str_equal (mcp_feature_get_name (tools->pdata[i]), "json_schema_2020_12_tool"))
      json_object_set_member (members, "schema",
                              json_node_copy (mcp_tool_get_input_schema (tools->pdata[i])));

  return call (client, "json_schema_echo", arguments, error);
}

static gboolean
accept_defaults (McpClient *client, McpInquiry *inquiry, gpointer user_data)
{
  mcp_inquiry_accept (inquiry, NULL);
  return TRUE;
}

static gboolean
answer_with_defaults (McpClient *client, JsonObject *context, GError **error)
{
  mcp_client_accept_questions (client, MCP_QUESTION_KIND_FORM);
  g_signal_connect (client, "question", G_CALLBACK (accept_defaults), NULL);
  return call_every_tool (client, context, error);
}

/* The call in between shows that the state of one call does not leak into another. */
static gboolean
confirm (McpClient *client, McpInquiry *inquiry, gpointer user_data)
{
  g_autoptr (JsonNode) content = mcp_json_parse ("{\"confirmed\": true}", -1, NULL);
  g_autoptr (GError) error = NULL;

  if (call (client, "test_mrtr_unrelated", NULL, &error))
    mcp_inquiry_accept (inquiry, content);
  else
    mcp_inquiry_fail (inquiry, error->message);
  return TRUE;
}

static gboolean
answer_rounds (McpClient *client, JsonObject *context, GError **error)
{
  mcp_client_accept_questions (client, MCP_QUESTION_KIND_FORM);
  g_signal_connect (client, "question", G_CALLBACK (confirm), NULL);
  return call_every_tool (client, context, error);
}

static gboolean
declare_capabilities (McpClient *client, JsonObject *context, GError **error)
{
  mcp_client_accept_questions (client, MCP_QUESTION_KIND_FORM);
  mcp_client_accept_questions (client, MCP_QUESTION_KIND_SAMPLING);
  mcp_client_accept_questions (client, MCP_QUESTION_KIND_ROOTS);
  return list_tools (client, context, error);
}

static ScenarioFunc
find_scenario (const char *name)
{
  static const struct
  {
    const char *name;
    ScenarioFunc func;
  } scenarios[] = {
    { "elicitation-sep1034-client-defaults", answer_with_defaults },
    { "http-custom-headers", make_given_calls },
    { "http-invalid-tool-headers", call_every_tool },
    { "http-standard-headers", use_everything },
    { "initialize", only_open },
    { "json-schema-2020-12-preservation", echo_schema },
    { "json-schema-ref-no-deref", list_tools },
    { "request-metadata", declare_capabilities },
    { "sep-2322-client-request-state", answer_rounds },
    { "sse-retry", call_every_tool },
    { "tools_call", call_every_tool },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (scenarios); i++)
    if (g_strcmp0 (scenarios[i].name, name) == 0)
      return scenarios[i].func;
  return name != NULL && g_str_has_prefix (name, "auth/") ? call_every_tool : NULL;
}

static gboolean
run (const char *name, const char *url, GError **error)
{
  const char *context_text = g_getenv ("MCP_CONFORMANCE_CONTEXT");
  g_autoptr (JsonNode) context = NULL;
  g_autoptr (McpHttpEndpoint) endpoint = mcp_http_endpoint_new (url, error);
  g_autoptr (McpClient) client = NULL;
  JsonObject *members;
  gboolean done;

  if (endpoint == NULL ||
      (context_text != NULL && (context = mcp_json_parse (context_text, -1, error)) == NULL))
    return FALSE;

  members = context != NULL ? json_node_get_object (context) : NULL;
  set_up_oauth (endpoint, name, members);
  client = mcp_http_endpoint_create_client (endpoint);
  done = find_scenario (name) (client, members, error);
  mcp_client_close (client, NULL, NULL);
  return done;
}

int
main (int argc, char **argv)
{
  const char *scenario = g_getenv ("MCP_CONFORMANCE_SCENARIO");
  g_autoptr (GError) error = NULL;

  if (argc != 2 || find_scenario (scenario) == NULL)
    {
      g_printerr ("Usage: MCP_CONFORMANCE_SCENARIO=NAME %s URL, with a scenario that it knows\n",
                  argv[0]);
      return 2;
    }

  if (!run (scenario, argv[1], &error))
    {
      g_printerr ("%s\n", error->message);
      return 1;
    }

  return 0;
}
