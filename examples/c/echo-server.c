/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* An MCP server on stdio with two tools: one answers at once, the other later. */

#include <mcp-glib.h>

static gboolean
echo (McpRequest *request, gpointer user_data, GError **error)
{
  mcp_request_return_text (request, mcp_request_get_string (request, "text"));
  return TRUE;
}

static gboolean
wake_up (McpRequest *request, gpointer user_data, GError **error)
{
  mcp_request_return_text (request, "done");
  return TRUE;
}

/* Nothing here has to watch for a cancellation or the deadline: either one drops the wake-up. */
static gboolean
go_to_sleep (McpRequest *request, gpointer user_data, GError **error)
{
  double seconds = mcp_request_get_double (request, "ms", 0) / 1000;

  mcp_request_call_later (request, seconds, wake_up, NULL, NULL);
  return TRUE;
}

int
main (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (McpServer) server = mcp_server_new ("echo-server", "1.0");
  g_autoptr (McpTool) echo_tool =
      mcp_tool_new ("echo", "Returns the text that it is given",
                    "{\"type\": \"object\", \"required\": [\"text\"],"
                    " \"properties\": {\"text\": {\"type\": \"string\"}}}");
  g_autoptr (McpTool) sleep_tool =
      mcp_tool_new ("sleep", "Answers after a number of milliseconds",
                    "{\"type\": \"object\", \"required\": [\"ms\"],"
                    " \"properties\": {\"ms\": {\"type\": \"number\", \"minimum\": 0}}}");

  mcp_tool_set_hints (echo_tool, MCP_TOOL_HINTS_READ_ONLY);
  mcp_tool_set_hints (sleep_tool, MCP_TOOL_HINTS_READ_ONLY);

  if (!mcp_server_add_tool (server, echo_tool, echo, NULL, NULL, &error) ||
      !mcp_server_add_tool (server, sleep_tool, go_to_sleep, NULL, NULL, &error) ||
      !mcp_server_run_stdio (server, &error))
    {
      g_printerr ("echo-server: %s\n", error->message);
      return 1;
    }

  return 0;
}
