/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A module with the entry point that MCP_DEFINE_MODULE gave it in 1.0. */

#include <mcp-glib.h>

typedef gboolean (*Load) (McpPlugin *plugin, GError **error);

guint mcp_module_query (guint abi,
                        Load *out_load,
                        const char **out_settings,
                        const char **out_tool);

static gboolean
greet (McpRequest *request, gpointer user_data, GError **error)
{
  mcp_request_return_text (request, "Hello");
  return TRUE;
}

static gboolean
load (McpPlugin *plugin, GError **error)
{
  const char *name = json_object_get_string_member (mcp_plugin_get_settings (plugin), "name");
  g_autoptr (McpTool) tool = mcp_tool_new (name, "Greets", NULL);

  return mcp_plugin_add_tool (plugin, tool, greet, NULL, NULL, error);
}

guint
mcp_module_query (guint abi, Load *out_load, const char **out_settings, const char **out_tool)
{
  if (abi == 1)
    {
      *out_load = load;
      *out_settings =
          "{\"properties\": {\"name\": {\"type\": \"string\", \"default\": \"greet\"}}}";
      *out_tool = NULL;
    }

  return 1;
}
