/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What a manifest tells a module: its settings and its declared tools. */

#include "config.h"

#include "plugin/mcp-plugin-private.h"

#include <glib/gi18n-lib.h>

#include "plugin/mcp-expand-private.h"
#include "protocol/mcp-tool-private.h"

static JsonObject *
to_object (const McpJson *value, McpJsonKeep keep)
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

static gboolean
declare_tool (McpPlugin *self, McpModule *module, const McpJson *declaration, GError **error)
{
  const McpJson *common_keys = mcp_manifest_schema_get_tool_keys ();
  McpManifestFile *file = self->manifest->file;
  McpJson *own = mcp_manifest_file_new_object (file, declaration);
  McpTool *tool;

  if (module->tool_schema == NULL)
    return mcp_manifest_file_fail (file, declaration, error,
                                   _ ("The module “%s” takes no declared tools"),
                                   self->manifest->module);

  MCP_JSON_FOREACH (member, declaration)
    if (mcp_json_get (common_keys, member->key) == NULL)
      mcp_manifest_file_set (file, own, member->key, member);

  if (!mcp_manifest_schema_check (module->tool_schema, file, own, common_keys, error))
    return FALSE;

  tool = create_tool (file, declaration, error);
  if (tool == NULL)
    return FALSE;

  g_ptr_array_add (self->declared_tools, tool);
  g_hash_table_insert (self->declarations, tool, to_object (own, MCP_JSON_KEEP_VALUE));
  return TRUE;
}

gboolean
mcp_plugin_configure (McpPlugin *self, McpModule *module, GError **error)
{
  McpManifest *manifest = self->manifest;

  if (!mcp_manifest_schema_check (module->settings_schema, manifest->file, manifest->settings, NULL,
                                  error))
    return FALSE;

  self->settings = to_object (manifest->settings, MCP_JSON_KEEP_NOTHING);

  MCP_JSON_FOREACH (declaration, mcp_json_get (manifest->root, "tools"))
    if (!declare_tool (self, module, declaration, error))
      return FALSE;

  return TRUE;
}

/**
 * mcp_plugin_get_settings:
 * @self: a plugin
 *
 * Gets the manifest's `settings`. They are expanded and valid under the module's schema, and its
 * defaults are filled in.
 *
 * Returns: (transfer none): the settings
 */
JsonObject *
mcp_plugin_get_settings (McpPlugin *self)
{
  g_return_val_if_fail (MCP_IS_PLUGIN (self), NULL);

  return self->settings;
}

/**
 * mcp_plugin_dup_setting_strv:
 * @self: a plugin
 * @key: a setting that is an array
 *
 * Gets the items of a setting as strings. One that is not a string is written as JSON.
 *
 * Returns: (transfer full) (array zero-terminated=1): the items; none if the setting is absent
 */
char **
mcp_plugin_dup_setting_strv (McpPlugin *self, const char *key)
{
  GPtrArray *items;

  g_return_val_if_fail (MCP_IS_PLUGIN (self), NULL);
  g_return_val_if_fail (key != NULL, NULL);

  items = g_ptr_array_new ();
  MCP_JSON_FOREACH (item, mcp_json_get (self->manifest->settings, key))
    {
      GString *text = g_string_new (mcp_json_as_string (item));

      if (!mcp_json_is (item, MCP_JSON_STRING))
        mcp_json_write (text, item);
      g_ptr_array_add (items, g_string_free (text, FALSE));
    }
  g_ptr_array_add (items, NULL);

  return (char **) g_ptr_array_free (items, FALSE);
}

/**
 * mcp_plugin_resolve_path:
 * @self: a plugin
 * @path: (type filename): a path from the manifest
 *
 * Makes @path absolute, starting at the folder of the manifest, or at the working directory if the
 * plugin has none.
 *
 * Returns: (transfer full) (type filename): the path
 */
char *
mcp_plugin_resolve_path (McpPlugin *self, const char *path)
{
  g_return_val_if_fail (MCP_IS_PLUGIN (self), NULL);
  g_return_val_if_fail (path != NULL, NULL);

  return g_canonicalize_filename (path, self->manifest->file->directory);
}

/**
 * mcp_plugin_expand:
 * @self: a plugin
 * @text: text from the manifest, never from a call
 * @error: return location for an error
 *
 * Expands `~`, `${VAR}` and `${VAR:-default}`. The settings are expanded already; the keys of a
 * declared tool are not.
 *
 * Returns: (transfer full): the text, or `NULL` if a variable is not set
 */
char *
mcp_plugin_expand (McpPlugin *self, const char *text, GError **error)
{
  g_return_val_if_fail (MCP_IS_PLUGIN (self), NULL);
  g_return_val_if_fail (text != NULL, NULL);

  return mcp_expand (text, NULL, error);
}

/**
 * mcp_plugin_get_declared_tools:
 * @self: a plugin
 *
 * Gets the manifest's `tools`, for the module to give each a handler with
 * [method@Plugin.add_tool].
 *
 * Returns: (transfer none) (element-type McpTool): the tools
 */
GPtrArray *
mcp_plugin_get_declared_tools (McpPlugin *self)
{
  g_return_val_if_fail (MCP_IS_PLUGIN (self), NULL);

  return self->declared_tools;
}

/**
 * mcp_plugin_get_declaration:
 * @self: a plugin
 * @tool: a tool
 *
 * Gets the module's own keys of a declared tool. They are valid under the module's tool schema,
 * and its defaults are filled in.
 *
 * Returns: (transfer none) (nullable): the keys, or `NULL` if the manifest did not declare @tool
 */
JsonObject *
mcp_plugin_get_declaration (McpPlugin *self, McpTool *tool)
{
  g_return_val_if_fail (MCP_IS_PLUGIN (self), NULL);
  g_return_val_if_fail (MCP_IS_TOOL (tool), NULL);

  return g_hash_table_lookup (self->declarations, tool);
}

/**
 * mcp_plugin_locate_error:
 * @self: a plugin
 * @tool: (nullable): a declared tool, or `NULL` for the settings
 * @key: (nullable): a key there
 * @error: the error to change, if one is set
 *
 * Puts the file, line and column of @key before the message of @error. If the manifest does not
 * have the key, it is the place of the tool or the settings.
 */
void
mcp_plugin_locate_error (McpPlugin *self, McpTool *tool, const char *key, GError **error)
{
  const McpJson *value = NULL;
  const McpJson *place;
  const char *path;

  g_return_if_fail (MCP_IS_PLUGIN (self));
  g_return_if_fail (tool == NULL || MCP_IS_TOOL (tool));

  path = self->manifest->file->path;
  if (error == NULL || *error == NULL || path == NULL || g_str_has_prefix ((*error)->message, path))
    return;

  place = self->manifest->settings;
  if (tool != NULL)
    place = mcp_json_get (mcp_json_get (self->manifest->root, "tools"),
                          mcp_feature_get_name (MCP_FEATURE (tool)));
  if (key != NULL)
    value = mcp_json_get (place, key);

  /* A default that the schema supplied has no place in the file. */
  if (value == NULL || value->offset <= place->offset)
    value = place ?: self->manifest->root;

  mcp_manifest_file_locate (self->manifest->file, value, error);
}

/**
 * mcp_plugin_wants_tool:
 * @self: a plugin
 * @name: the name of a tool, without the prefix
 *
 * Applies the manifest's `include` and `exclude`. [method@Plugin.add_tool] does that too; this is
 * for a module that wants to skip the work, or the problems, of a tool that is left out.
 *
 * Returns: whether the tool would be offered
 */
gboolean
mcp_plugin_wants_tool (McpPlugin *self, const char *name)
{
  g_return_val_if_fail (MCP_IS_PLUGIN (self), FALSE);
  g_return_val_if_fail (name != NULL, FALSE);

  return mcp_manifest_wants_tool (self->manifest, name);
}
