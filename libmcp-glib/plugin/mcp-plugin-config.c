/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "plugin/mcp-plugin-config-private.h"

#include <glib/gi18n-lib.h>

#include "protocol/mcp-tool-private.h"

struct _McpPluginConfig
{
  McpManifest *manifest;
  McpModule *module;
  GPtrArray *tools; /* until they are taken */
};

static G_DEFINE_QUARK (mcp_plugin_declaration, declaration)

    static JsonObject *to_object (const McpJson *value, McpJsonKeep keep)
{
  g_autoptr (JsonNode) node = mcp_json_to_node_full (value, keep);

  return json_node_dup_object (node);
}

static McpTool *
create_tool (McpManifestFile *file, const McpJson *declaration, GError **error)
{
  McpJson *definition = mcp_manifest_file_new_object (file, declaration);
  const McpJson name = {
    .kind = MCP_JSON_STRING,
    .string = declaration->key,
    .length = declaration->key_length,
  };
  g_autoptr (McpTool) tool = NULL;
  double timeout = 0;

  mcp_manifest_file_set (file, definition, "name", &name);
  MCP_JSON_FOREACH (key, mcp_manifest_schema_get_tool_keys ())
    if (!g_str_equal (key->key, "timeout") && !g_str_equal (key->key, "idempotency"))
      mcp_manifest_file_set (file, definition, key->key, mcp_json_get (declaration, key->key));

  tool = mcp_feature_new_from_value (MCP_TYPE_TOOL, definition, error);
  if (tool == NULL)
    {
      mcp_manifest_file_locate (file, declaration, error);
      return NULL;
    }

  mcp_json_as_double (mcp_json_get (declaration, "timeout"), &timeout);
  mcp_feature_set_timeout (MCP_FEATURE (tool), timeout);
  mcp_tool_set_idempotency (tool, mcp_json_get_boolean (declaration, "idempotency"));

  return g_steal_pointer (&tool);
}

static McpTool *
declare_tool (McpPluginConfig *self, const McpJson *declaration, GError **error)
{
  const McpJson *common_keys = mcp_manifest_schema_get_tool_keys ();
  McpManifestFile *file = self->manifest->file;
  McpJson *own = mcp_manifest_file_new_object (file, declaration);
  McpTool *tool;

  if (self->module->tool_schema == NULL)
    {
      mcp_manifest_file_fail (file, declaration, error,
                              _ ("The module “%s” takes no declared tools"),
                              self->manifest->module);
      return NULL;
    }

  MCP_JSON_FOREACH (member, declaration)
    if (mcp_json_get (common_keys, member->key) == NULL)
      mcp_manifest_file_set (file, own, member->key, member);

  if (!mcp_manifest_schema_check (self->module->tool_schema, file, own, common_keys, error))
    return NULL;

  tool = create_tool (file, declaration, error);
  if (tool != NULL)
    g_object_set_qdata_full (G_OBJECT (tool), declaration_quark (),
                             to_object (own, MCP_JSON_KEEP_VALUE),
                             (GDestroyNotify) json_object_unref);
  return tool;
}

static GPtrArray *
declare_tools (McpPluginConfig *self, GError **error)
{
  g_autoptr (GPtrArray) tools = g_ptr_array_new_with_free_func (g_object_unref);

  MCP_JSON_FOREACH (declaration, mcp_json_get (self->manifest->root, "tools"))
    {
      McpTool *tool = declare_tool (self, declaration, error);

      if (tool == NULL)
        return NULL;
      g_ptr_array_add (tools, tool);
    }

  return g_steal_pointer (&tools);
}

/* A module reads its settings as 64-bit integers and doubles. */
static gboolean
check_settings (McpPluginConfig *self, GError **error)
{
  McpManifest *manifest = self->manifest;

  if (!mcp_manifest_schema_check (self->module->settings_schema, manifest->file, manifest->settings,
                                  NULL, error))
    return FALSE;

  if (mcp_json_refuse_flaws (mcp_manifest_file_get_document (manifest->file), manifest->settings,
                             MCP_JSON_FLAW_BEYOND_DOUBLE | MCP_JSON_FLAW_BEYOND_INTEGER, error))
    return TRUE;

  mcp_manifest_file_locate (manifest->file, manifest->settings, error);
  return FALSE;
}

McpPluginConfig *
mcp_plugin_config_new (McpManifest *manifest, const char *module_path, GError **error)
{
  g_autoptr (McpPluginConfig) self = g_atomic_rc_box_new0 (McpPluginConfig);

  self->manifest = mcp_manifest_ref (manifest);
  self->module = mcp_module_open (module_path, error);
  if (self->module != NULL && check_settings (self, error))
    self->tools = declare_tools (self, error);

  if (self->tools != NULL)
    return g_steal_pointer (&self);

  mcp_manifest_attribute_error (manifest, error);
  return NULL;
}

McpPluginConfig *
mcp_plugin_config_ref (McpPluginConfig *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
mcp_plugin_config_clear (gpointer data)
{
  McpPluginConfig *self = data;

  g_clear_pointer (&self->tools, g_ptr_array_unref);
  g_clear_pointer (&self->module, mcp_module_free);
  mcp_manifest_unref (self->manifest);
}

void
mcp_plugin_config_unref (McpPluginConfig *self)
{
  g_atomic_rc_box_release_full (self, mcp_plugin_config_clear);
}

McpManifest *
mcp_plugin_config_get_manifest (McpPluginConfig *self)
{
  return self->manifest;
}

const McpModule *
mcp_plugin_config_get_module (McpPluginConfig *self)
{
  return self->module;
}

JsonObject *
mcp_plugin_config_dup_settings (McpPluginConfig *self)
{
  return to_object (self->manifest->settings, MCP_JSON_KEEP_NOTHING);
}

GPtrArray *
mcp_plugin_config_take_tools (McpPluginConfig *self)
{
  /* A module changes its tools, so a second attempt to load needs new ones. */
  return self->tools != NULL ? g_steal_pointer (&self->tools) : declare_tools (self, NULL);
}

JsonObject *
mcp_plugin_config_get_declaration (McpTool *tool)
{
  return g_object_get_qdata (G_OBJECT (tool), declaration_quark ());
}
