/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

/* A server with one of everything that the command line shows, on stdio. */

#include <mcp-glib.h>
#include <signal.h>

#define HOSTILE "a\033[31m\302\233b\342\200\256c\rd"

static gboolean
show_arguments (McpRequest *request, gpointer user_data, GError **error)
{
  mcp_request_return_structured (request, mcp_request_get_arguments (request));
  return TRUE;
}

static gboolean
return_text (McpRequest *request, gpointer text, GError **error)
{
  mcp_request_return_text (request, text);
  return TRUE;
}

static gboolean
return_image (McpRequest *request, gpointer user_data, GError **error)
{
  g_autoptr (GBytes) data = g_bytes_new_static ("\211PNG\033", 5);
  g_autoptr (McpContent) image = mcp_content_new_image (data, "image/png");
  g_autoptr (McpResult) result = mcp_result_new ();

  mcp_result_add (result, image);
  mcp_request_return_result (request, result);
  return TRUE;
}

static gboolean
refuse (McpRequest *request, gpointer user_data, GError **error)
{
  g_set_error_literal (error, MCP_ERROR, MCP_ERROR_DENIED, "Not today " HOSTILE);
  return FALSE;
}

static gboolean
die (McpRequest *request, gpointer user_data, GError **error)
{
  G_GNUC_UNUSED gssize written =
      write (STDERR_FILENO, "last words " HOSTILE "\n", sizeof "last words " HOSTILE);

  raise (SIGKILL);
  return TRUE;
}

static void
on_cancelled (GCancellable *cancellable, gpointer user_data)
{
  g_printerr ("the call was cancelled\n");
}

static gboolean
hang (McpRequest *request, gpointer user_data, GError **error)
{
  g_signal_connect (mcp_request_get_cancellable (request), "cancelled", G_CALLBACK (on_cancelled),
                    NULL);
  mcp_request_report_progress (request, 1, 4, "grinding " HOSTILE);
  return TRUE;
}

/* Asks the question that its arguments spell out, and returns the answer. */
static gboolean
ask (McpRequest *request, gpointer user_data, GError **error)
{
  JsonObject *arguments = json_node_get_object (mcp_request_get_arguments (request));
  g_autoptr (McpQuestion) question =
      mcp_question_new_from_json (mcp_request_get_string (request, "method"),
                                  json_object_get_member (arguments, "params"), error);
  g_autoptr (JsonNode) answer =
      question != NULL ? mcp_request_ask (request, "q", question, error) : NULL;
  g_autofree char *text = answer != NULL ? mcp_json_to_string (answer, FALSE) : NULL;

  if (text != NULL)
    mcp_request_return_text (request, text);
  return text != NULL;
}

static gboolean
greet (McpRequest *request, gpointer user_data, GError **error)
{
  g_autoptr (McpResult) result = mcp_result_new ();
  g_autoptr (McpContent) reply = mcp_content_new_text ("Hello");

  mcp_result_add_text (result, mcp_request_get_string (request, "who"));
  mcp_content_set_role (reply, MCP_ROLE_ASSISTANT);
  mcp_result_add (result, reply);
  mcp_request_return_result (request, result);
  return TRUE;
}

int
main (void)
{
  static const struct
  {
    const char *name;
    const char *description;
    const char *schema;
    McpHandler handler;
  } tools[] = {
    { "show",
      "Returns its arguments, after the server has checked them against a schema that has one "
      "property of each type",
      "{\"$defs\": {\"id\": {\"type\": \"integer\"}}, \"properties\": {"
      "\"text\": {\"type\": \"string\"}, \"count\": {\"$ref\": \"#/$defs/id\"},"
      "\"ratio\": {\"type\": \"number\"}, \"flag\": {\"type\": \"boolean\"},"
      "\"maybe\": {\"anyOf\": [{\"type\": \"string\"}, {\"type\": \"null\"}]},"
      "\"tags\": {\"type\": \"array\", \"items\": {\"type\": \"string\"}},"
      "\"options\": {\"type\": \"object\"}}}",
      show_arguments },
    { "hostile", HOSTILE, NULL, return_text },
    { "image", "Returns an image", NULL, return_image },
    { "refuse", "Fails", NULL, refuse },
    { "die", "Kills the server", NULL, die },
    { "hang", "Reports progress and never ends", NULL, hang },
    { "ask", "Asks a question", NULL, ask },
  };
  g_autoptr (McpServer) server = mcp_server_new ("fixture", "1");
  g_autoptr (McpResource) text = mcp_resource_new ("test://text", "text", "text/plain");
  g_autoptr (McpResource) images = mcp_resource_new_template ("test://images/{id}", "images", NULL);
  g_autoptr (McpPrompt) prompt = mcp_prompt_new ("greet", "Says hello");

  /* Or it would mend what the command line got wrong. */
  g_object_set (server, "coerce-arguments", FALSE, "page-size", 3, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (tools); i++)
    {
      g_autoptr (McpTool) tool =
          mcp_tool_new (tools[i].name, tools[i].description, tools[i].schema);

      mcp_server_add_tool (server, tool, tools[i].handler, (gpointer) HOSTILE, NULL, NULL);
    }

  mcp_prompt_add_argument (prompt, "who", NULL, TRUE);
  mcp_server_add_prompt (server, prompt, greet, NULL, NULL, NULL);
  mcp_server_add_resource (server, text, return_text, (gpointer) HOSTILE, NULL, NULL);
  mcp_server_add_resource (server, images, return_image, NULL, NULL, NULL);

  return mcp_server_run_stdio (server, NULL) ? 0 : 1;
}
