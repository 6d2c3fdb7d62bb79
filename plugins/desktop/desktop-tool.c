/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "desktop-module.h"

gboolean
desktop_add_tool (Desktop *self, const DesktopTool *definition, GError **error)
{
  g_autofree char *schema = g_strdelimit (g_strdup (definition->schema), "'", '"');
  g_autoptr (McpTool) tool = mcp_tool_new (definition->name, definition->description, schema);

  mcp_tool_set_hints (tool, definition->hints);
  mcp_feature_set_blocking (MCP_FEATURE (tool), TRUE);
  return mcp_plugin_add_tool (self->plugin, tool, definition->handler, self, NULL, error);
}

void
desktop_return_list (McpRequest *request, const char *key, JsonArray *items)
{
  g_autoptr (JsonObject) object = json_object_new ();
  g_autoptr (JsonNode) result = json_node_init_object (json_node_alloc (), object);

  json_object_set_array_member (object, key, items);
  mcp_request_return_structured (request, result);
}

void
desktop_set_text (JsonObject *object, const char *key, const char *text)
{
  if (text != NULL && *text != '\0')
    json_object_set_string_member (object, key, text);
}
