/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "desktop-module.h"
#include "desktop-schemas.h"

#include <glib/gi18n-lib.h>

/* Each running call has a thread. */
#define MAX_CONCURRENCY 16

static const struct
{
  const char *name;
  gboolean (*add) (Desktop *self, GError **error);
} abilities[] = {
  { "notifications", desktop_add_notifications },
  { "applications", desktop_add_applications },
  { "settings", desktop_add_settings },
  { "media", desktop_add_media },
  { "search", desktop_add_search },
};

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

static void
desktop_free (gpointer data)
{
  Desktop *self = data;

  g_strfreev (self->writable_schemas);
  g_strfreev (self->uri_schemes);
  g_free (self);
}

static gboolean
load (McpPlugin *plugin, GError **error)
{
  g_auto (GStrv) allowed = mcp_plugin_dup_setting_strv (plugin, "allow");
  Desktop *self = g_new0 (Desktop, 1);

  self->plugin = plugin;
  self->writable_schemas = mcp_plugin_dup_setting_strv (plugin, "writable_schemas");
  self->uri_schemes = mcp_plugin_dup_setting_strv (plugin, "uri_schemes");
  self->reply_timeout =
      json_object_get_double_member (mcp_plugin_get_settings (plugin), "reply_timeout");
  g_object_set_data_full (G_OBJECT (plugin), "desktop", self, desktop_free);
  mcp_plugin_set_max_concurrency (plugin, MAX_CONCURRENCY);

  if (allowed[0] == NULL)
    mcp_plugin_report_problem (
        plugin, _ ("The desktop module has no tools until its setting “allow” lists some of "
                   "notifications, applications, settings, media and search"));

  for (gsize i = 0; i < G_N_ELEMENTS (abilities); i++)
    if (g_strv_contains ((const char *const *) allowed, abilities[i].name) &&
        !abilities[i].add (self, error))
      return FALSE;

  return TRUE;
}

MCP_DEFINE_MODULE (load, SETTINGS_SCHEMA, TOOL_SCHEMA)
