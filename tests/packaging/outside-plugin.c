/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A plugin that is built against an installation or a subproject. */

#include <mcp-glib.h>

static gboolean
locate (McpRequest *request, gpointer user_data, GError **error)
{
  mcp_request_return_text (request, "outside");
  return TRUE;
}

static gboolean
load (McpPlugin *plugin, GError **error)
{
  g_autoptr (McpTool) tool = mcp_tool_new ("locate", "Says where it was built", NULL);

  return mcp_plugin_add_tool (plugin, tool, locate, NULL, NULL, error);
}

MCP_DEFINE_MODULE (load, NULL, NULL)
