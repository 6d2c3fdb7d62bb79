/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The example's echo tool, for what the example does not do: HTTP, and many other tools. */

#include <mcp-glib-http.h>

static gboolean
echo (McpRequest *request, gpointer user_data, GError **error)
{
  mcp_request_return_text (request, mcp_request_get_string (request, "text"));
  return TRUE;
}

static gboolean
add_tools (McpServer *server, int n_tools, GError **error)
{
  for (int i = 0; i < n_tools; i++)
    {
      g_autofree char *name = i == n_tools / 2 ? g_strdup ("echo") : g_strdup_printf ("echo_%d", i);
      g_autoptr (McpTool) tool =
          mcp_tool_new (name, "Returns the text that it is given",
                        "{\"type\": \"object\", \"required\": [\"text\"],"
                        " \"properties\": {\"text\": {\"type\": \"string\"}}}");

      if (!mcp_server_add_tool (server, tool, echo, NULL, NULL, error))
        return FALSE;
    }

  return TRUE;
}

static gboolean
run_http (McpServer *server, const char *port, GError **error)
{
  g_autoptr (McpHttpServer) http = mcp_http_server_new (server);

  if (!mcp_http_server_listen (http, port, error))
    return FALSE;

  mcp_http_server_run (http);
  return TRUE;
}

int
main (int argc, char **argv)
{
  g_autofree char *port = NULL;
  int n_tools = 1;
  const GOptionEntry entries[] = {
    { "http", 0, 0, G_OPTION_ARG_STRING, &port, "Serve HTTP", "PORT" },
    { "tools", 0, 0, G_OPTION_ARG_INT, &n_tools, "How many tools there are (1)", "N" },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  g_autoptr (McpServer) server = mcp_server_new ("echo-server", "1.0");
  g_autoptr (GError) error = NULL;

  g_option_context_add_main_entries (context, entries, NULL);
  if (!g_option_context_parse (context, &argc, &argv, &error) ||
      !add_tools (server, n_tools, &error) ||
      !(port != NULL ? run_http (server, port, &error) : mcp_server_run_stdio (server, &error)))
    {
      g_printerr ("echo-server: %s\n", error->message);
      return 1;
    }

  return 0;
}
