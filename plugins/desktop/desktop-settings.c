/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "desktop-module.h"

#include <stdlib.h>

static gboolean
may_write (Desktop *self, const char *id)
{
  return g_strv_contains ((const char *const *) self->writable_schemas, id);
}

static int
compare_names (const void *a, const void *b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

static GStrv
sort (GStrv names)
{
  qsort (names, g_strv_length (names), sizeof *names, compare_names);
  return names;
}

static void
add_matches (JsonArray *items, GStrv ids, const char *query, const char *suffix)
{
  for (gsize i = 0; ids[i] != NULL; i++)
    {
      g_autofree char *item = g_strconcat (ids[i], suffix, NULL);

      if (query == NULL || g_str_match_string (query, ids[i], FALSE))
        json_array_add_string_element (items, item);
    }
}

static gboolean
list_settings_schemas (McpRequest *request, gpointer user_data, GError **error)
{
  GSettingsSchemaSource *source = g_settings_schema_source_get_default ();
  const char *query = mcp_request_get_string (request, "query");
  JsonArray *items = json_array_new ();
  g_auto (GStrv) fixed = NULL;
  g_auto (GStrv) relocatable = NULL;

  if (source != NULL)
    {
      g_settings_schema_source_list_schemas (source, TRUE, &fixed, &relocatable);
      add_matches (items, sort (fixed), query, "");
      add_matches (items, sort (relocatable), query, ":PATH");
    }

  desktop_return_list (request, "schemas", items);
  return TRUE;
}

static JsonNode *
describe_values (GSettingsSchemaKey *key)
{
  g_autoptr (GVariant) range = g_settings_schema_key_get_range (key);
  g_autoptr (GVariant) hint = NULL;

  /* Each kind of range has the shape of the matching state hint. */
  g_variant_get (range, "(&sv)", NULL, &hint);
  return mcp_variant_type_to_schema (g_settings_schema_key_get_value_type (key), hint);
}

static JsonObject *
describe_key (Desktop *self, const char *id, GSettings *settings, const char *name)
{
  g_autoptr (GSettingsSchema) schema = desktop_dup_schema (settings);
  g_autoptr (GSettingsSchemaKey) key = g_settings_schema_get_key (schema, name);
  g_autoptr (GVariant) value = g_settings_get_value (settings, name);
  g_autoptr (GVariant) fallback = g_settings_get_default_value (settings, name);
  JsonObject *entry = json_object_new ();

  json_object_set_string_member (entry, "key", name);
  if (desktop_withholds (self, id, settings, name))
    {
      json_object_set_string_member (entry, "withheld", DESKTOP_WITHHELD);
    }
  else
    {
      json_object_set_member (entry, "value", mcp_variant_to_json (value));
      json_object_set_member (entry, "default", mcp_variant_to_json (fallback));
    }

  desktop_set_text (entry, "summary", g_settings_schema_key_get_summary (key));
  json_object_set_member (entry, "accepts", describe_values (key));
  json_object_set_boolean_member (entry, "writable",
                                  may_write (self, id) && g_settings_is_writable (settings, name));
  return entry;
}

static gboolean
get_settings (McpRequest *request, gpointer user_data, GError **error)
{
  const char *id = mcp_request_get_string (request, "schema");
  const char *wanted = mcp_request_get_string (request, "key");
  g_autoptr (GSettings) settings = desktop_open_settings (request, id, wanted, error);
  g_autoptr (GSettingsSchema) schema = NULL;
  g_auto (GStrv) names = NULL;
  JsonArray *entries;

  if (settings == NULL)
    return FALSE;

  schema = desktop_dup_schema (settings);
  names = sort (g_settings_schema_list_keys (schema));
  entries = json_array_new ();
  for (gsize i = 0; names[i] != NULL; i++)
    if (wanted == NULL || g_str_equal (wanted, names[i]))
      json_array_add_object_element (entries, describe_key (user_data, id, settings, names[i]));

  desktop_return_list (request, "keys", entries);
  return TRUE;
}

static GVariant *
convert (JsonNode *json, const GVariantType *type, GError **error)
{
  GVariant *value = mcp_variant_from_json (json, type, NULL);
  g_autoptr (JsonNode) unquoted = NULL;

  if (value != NULL)
    return value;

  /* The tool's schema gives "value" no type, and some hosts then send everything as a string. */
  if (json_node_get_value_type (json) == G_TYPE_STRING)
    unquoted = mcp_json_parse (json_node_get_string (json), -1, NULL);
  return mcp_variant_from_json (unquoted != NULL ? unquoted : json, type, error);
}

static GVariant *
read_value (McpRequest *request, GSettings *settings, const char *name, GError **error)
{
  g_autoptr (GSettingsSchema) schema = desktop_dup_schema (settings);
  g_autoptr (GSettingsSchemaKey) key = g_settings_schema_get_key (schema, name);
  JsonObject *arguments = json_node_get_object (mcp_request_get_arguments (request));
  g_autoptr (GVariant) value = convert (json_object_get_member (arguments, "value"),
                                        g_settings_schema_key_get_value_type (key), error);

  if (value == NULL)
    {
      g_prefix_error (error, "'value': ");
      return NULL;
    }

  if (!g_settings_schema_key_range_check (key, value))
    {
      g_autoptr (JsonNode) accepted = describe_values (key);
      g_autofree char *text = mcp_json_to_string (accepted, FALSE);

      g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                   "'value' is out of range: %s accepts %s", name, text);
      return NULL;
    }

  return g_steal_pointer (&value);
}

/* dconf never connects a second time, so after a lost bus another process has to write. */
static gboolean
write_from_child (McpRequest *request, const char *name, GVariant *value, GError **error)
{
  g_autofree char *text = g_variant_print (value, TRUE);
  g_auto (GStrv) environment = mcp_environ_new_for_session ();
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (
      G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_SILENCE);
  g_autoptr (GSubprocess) child = NULL;

  g_subprocess_launcher_set_environ (launcher, environment);
  child =
      g_subprocess_launcher_spawn (launcher, error, "gsettings", "set",
                                   mcp_request_get_string (request, "schema"), name, text, NULL);
  if (child == NULL)
    return FALSE;

  if (g_subprocess_wait (child, mcp_request_get_cancellable (request), error))
    return TRUE;

  g_subprocess_force_exit (child);
  return FALSE;
}

static gboolean
store (McpRequest *request, GSettings *settings, const char *name, GVariant *value, GError **error)
{
  g_autoptr (GVariant) stored = NULL;

  if (!g_settings_is_writable (settings, name))
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_DENIED, "The key %s is locked", name);
      return FALSE;
    }

  if (desktop_has_lost_bus ())
    {
      if (!write_from_child (request, name, value, error))
        return FALSE;
    }
  else if (g_settings_set_value (settings, name, value))
    {
      /* dconf shows a write at once, and takes it back if its service refuses. */
      g_settings_sync ();
    }

  stored = g_settings_get_value (settings, name);
  if (g_variant_equal (stored, value))
    return TRUE;

  g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED,
               "The key %s does not have the new value: it could not be saved, something changed "
               "it again, or this server lacks the session's XDG_RUNTIME_DIR",
               name);
  return FALSE;
}

static gboolean
set_setting (McpRequest *request, gpointer user_data, GError **error)
{
  const char *id = mcp_request_get_string (request, "schema");
  const char *name = mcp_request_get_string (request, "key");
  g_autoptr (GSettings) settings = NULL;
  g_autoptr (GVariant) value = NULL;
  g_autoptr (JsonNode) result = NULL;

  if (!may_write (user_data, id))
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_DENIED,
                   "The setting writable_schemas does not list “%.200s”", id);
      return FALSE;
    }

  settings = desktop_open_settings (request, id, name, error);
  value = settings != NULL ? read_value (request, settings, name, error) : NULL;
  if (value == NULL || !desktop_check_backend (request, error) ||
      !store (request, settings, name, value, error))
    return FALSE;

  result = json_node_new (JSON_NODE_OBJECT);
  json_node_take_object (result, describe_key (user_data, id, settings, name));
  mcp_request_return_structured (request, result);
  return TRUE;
}

#define SCHEMA_ARGUMENT                         \
  "'schema': {'type': 'string', 'description':" \
  "  'Such as org.gnome.desktop.interface; SCHEMA:/PATH/ if relocatable'}"

gboolean
desktop_add_settings (Desktop *self, GError **error)
{
  static const DesktopTool tools[] = {
    {
        "list_settings_schemas",
        "Lists the installed GSettings schemas, or those that match the words of a query.",
        "{'type': 'object', 'additionalProperties': false, 'properties': {"
        "  'query': {'type': 'string', 'maxLength': 200}}}",
        MCP_TOOL_HINTS_READ_ONLY | MCP_TOOL_HINTS_CLOSED_WORLD,
        list_settings_schemas,
    },
    {
        "get_settings",
        "Reads the keys of a GSettings schema, or one of them, with the values that each accepts.",
        "{'type': 'object', 'additionalProperties': false, 'required': ['schema'], 'properties': {"
        "  'key': {'type': 'string'}, " SCHEMA_ARGUMENT "}}",
        MCP_TOOL_HINTS_READ_ONLY | MCP_TOOL_HINTS_CLOSED_WORLD,
        get_settings,
    },
    {
        "set_setting",
        "Changes a GSettings key, in a schema that the user has made writable.",
        "{'type': 'object', 'additionalProperties': false, 'required': ['schema', 'key', 'value'],"
        " 'properties': {'key': {'type': 'string'},"
        "  'value': {'description': 'JSON that the key accepts'}, " SCHEMA_ARGUMENT "}}",
        MCP_TOOL_HINTS_IDEMPOTENT | MCP_TOOL_HINTS_CLOSED_WORLD,
        set_setting,
    },
  };

  return desktop_add_tool (self, &tools[0], error) && desktop_add_tool (self, &tools[1], error) &&
         (self->writable_schemas[0] == NULL || desktop_add_tool (self, &tools[2], error)) &&
         desktop_add_settings_resource (self, error);
}
