/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <mcp-glib.h>

#define ECHO_SCHEMA                                                    \
  "{\"type\": \"object\", \"required\": [\"text\"], \"properties\": {" \
  "\"text\": {\"type\": \"string\", \"description\": \"The text to return\"}}}"

#define SLEEP_SCHEMA                                                 \
  "{\"type\": \"object\", \"required\": [\"ms\"], \"properties\": {" \
  "\"ms\": {\"type\": \"number\", \"minimum\": 0, \"description\": \"Milliseconds to wait\"}}}"

static gboolean
echo (McpRequest *request, gpointer user_data, GError **error)
{
  mcp_request_return_text (request, mcp_request_get_string (request, "text"));
  return TRUE;
}

static gboolean
wake (McpRequest *request, gpointer user_data, GError **error)
{
  char ms[G_ASCII_DTOSTR_BUF_SIZE];
  g_autofree char *text = NULL;

  g_ascii_formatd (ms, sizeof ms, "%.15g", mcp_request_get_double (request, "ms", 0));
  text = g_strconcat ("Slept ", ms, " ms", NULL);
  mcp_request_return_text (request, text);
  return TRUE;
}

static gboolean
start_sleep (McpRequest *request, gpointer user_data, GError **error)
{
  mcp_request_call_later (request, mcp_request_get_double (request, "ms", 0) / 1000, wake, NULL,
                          NULL);
  return TRUE;
}

static gboolean
report_stats (McpRequest *request, gpointer plugin, GError **error)
{
  g_autoptr (JsonNode) stats = mcp_server_dup_stats (mcp_plugin_get_server (plugin));

  mcp_request_return_structured (request, stats);
  return TRUE;
}

static const struct
{
  const char *name;
  const char *description;
  const char *schema;
  McpHandler handler;
} tools[] = {
  { "echo", "Returns the text that it is given", ECHO_SCHEMA, echo },
  { "sleep", "Waits for a time, then answers", SLEEP_SCHEMA, start_sleep },
  { "server_stats", "Reports calls, errors, timeouts and durations for each tool of this server",
    NULL, report_stats },
};

static gboolean
load (McpPlugin *plugin, GError **error)
{
  /* A sleeping call holds nothing but a place in the timer queue. */
  mcp_plugin_set_max_concurrency (plugin, 0);

  for (gsize i = 0; i < G_N_ELEMENTS (tools); i++)
    {
      g_autoptr (McpTool) tool =
          mcp_tool_new (tools[i].name, tools[i].description, tools[i].schema);

      mcp_tool_set_hints (tool, MCP_TOOL_HINTS_READ_ONLY | MCP_TOOL_HINTS_CLOSED_WORLD);
      if (!mcp_plugin_add_tool (plugin, tool, tools[i].handler, plugin, NULL, error))
        return FALSE;
    }

  return TRUE;
}

MCP_DEFINE_MODULE (load, NULL, NULL)
