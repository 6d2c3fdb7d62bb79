/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "cli-arguments.h"
#include "protocol/mcp-node-private.h"

/* Schemas come from the server, and their references may form cycles. */
#define MAX_SCHEMAS 256

/* In the order of the bits of McpCliTypes. */
static const char *const type_names[] = { "string", "integer", "number", "boolean",
                                          "array",  "object",  "null" };

static JsonObject *
resolve (JsonObject *root, const char *reference)
{
  g_auto (GStrv) keys = NULL;

  if (reference == NULL || !g_str_has_prefix (reference, "#/"))
    return NULL;

  keys = g_strsplit (reference + 2, "/", -1);
  for (gsize i = 0; keys[i] != NULL; i++)
    root = mcp_json_object_get_object (root, keys[i]);

  return root;
}

static void
add_alternative (GPtrArray *schemas, JsonObject *schema)
{
  if (schema != NULL && schemas->len < MAX_SCHEMAS)
    g_ptr_array_add (schemas, schema);
}

/* @schema and all that it refers to or combines. */
static GPtrArray *
list_alternatives (JsonObject *root, JsonObject *schema)
{
  static const char *const combinators[] = { "allOf", "anyOf", "oneOf" };
  GPtrArray *schemas = g_ptr_array_new ();

  add_alternative (schemas, schema);
  for (guint i = 0; i < schemas->len; i++)
    {
      add_alternative (schemas,
                       resolve (root, mcp_json_object_get_string (schemas->pdata[i], "$ref")));

      for (gsize c = 0; c < G_N_ELEMENTS (combinators); c++)
        {
          JsonArray *parts = mcp_json_object_get_array (schemas->pdata[i], combinators[c]);

          for (guint p = 0; parts != NULL && p < json_array_get_length (parts); p++)
            add_alternative (schemas, mcp_json_node_get_object (json_array_get_element (parts, p)));
        }
    }

  return schemas;
}

/* The first object at @keyword, or at @key inside that, in any alternative of @schema. */
static JsonObject *
find_subschema (JsonObject *root, JsonObject *schema, const char *keyword, const char *key)
{
  g_autoptr (GPtrArray) schemas = list_alternatives (root, schema);
  JsonObject *found = NULL;

  for (guint i = 0; found == NULL && i < schemas->len; i++)
    {
      found = mcp_json_object_get_object (schemas->pdata[i], keyword);
      if (key != NULL)
        found = mcp_json_object_get_object (found, key);
    }

  return found;
}

static McpCliTypes
type_from_name (JsonNode *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (type_names); i++)
    if (g_strcmp0 (mcp_json_node_get_string (name), type_names[i]) == 0)
      return 1 << i;

  return MCP_CLI_TYPES_UNKNOWN;
}

static McpCliTypes
type_of_value (JsonNode *value)
{
  if (value == NULL)
    return MCP_CLI_TYPES_UNKNOWN;

  if (mcp_json_node_is_number (value))
    {
      g_autofree char *digits = mcp_json_node_dup_text (value);

      return strpbrk (digits, ".eE") == NULL ? MCP_CLI_TYPES_INTEGER : MCP_CLI_TYPES_NUMBER;
    }

  switch (json_node_get_value_type (value))
    {
    case G_TYPE_STRING:
      return MCP_CLI_TYPES_STRING;
    case G_TYPE_BOOLEAN:
      return MCP_CLI_TYPES_BOOLEAN;
    default:
      if (JSON_NODE_HOLDS_NULL (value))
        return MCP_CLI_TYPES_NULL;
      return JSON_NODE_HOLDS_ARRAY (value) ? MCP_CLI_TYPES_ARRAY : MCP_CLI_TYPES_OBJECT;
    }
}

static McpCliTypes
types_of_items (JsonArray *array, McpCliTypes (*get_type) (JsonNode *))
{
  McpCliTypes types = MCP_CLI_TYPES_UNKNOWN;

  for (guint i = 0; array != NULL && i < json_array_get_length (array); i++)
    types |= get_type (json_array_get_element (array, i));

  return types;
}

McpCliTypes
mcp_cli_types_from_schema (JsonObject *root, JsonObject *schema)
{
  g_autoptr (GPtrArray) schemas = list_alternatives (root, schema);
  McpCliTypes types = MCP_CLI_TYPES_UNKNOWN;

  for (guint i = 0; i < schemas->len; i++)
    {
      JsonObject *alternative = schemas->pdata[i];

      types |= type_from_name (mcp_json_object_get (alternative, "type"));
      types |= types_of_items (mcp_json_object_get_array (alternative, "type"), type_from_name);
      types |= type_of_value (mcp_json_object_get (alternative, "const"));
      types |= types_of_items (mcp_json_object_get_array (alternative, "enum"), type_of_value);
    }

  return types;
}

char *
mcp_cli_types_to_string (McpCliTypes types)
{
  GString *text = g_string_new (types == MCP_CLI_TYPES_UNKNOWN ? "any" : "");

  for (gsize i = 0; i < G_N_ELEMENTS (type_names); i++)
    if (types & (1 << i))
      g_string_append_printf (text, "%s%s", text->len > 0 ? "|" : "", type_names[i]);

  return g_string_free (text, FALSE);
}

gboolean
mcp_cli_schema_requires (JsonObject *schema, const char *name)
{
  JsonArray *required = mcp_json_object_get_array (schema, "required");

  for (guint i = 0; required != NULL && i < json_array_get_length (required); i++)
    if (g_strcmp0 (mcp_json_node_get_string (json_array_get_element (required, i)), name) == 0)
      return TRUE;

  return FALSE;
}

JsonNode *
mcp_cli_parse_value (const char *text, McpCliTypes types, GError **error)
{
  g_autoptr (JsonNode) value = mcp_json_parse_full (text, -1, MCP_JSON_FLAGS_EXACT, NULL);
  McpCliTypes accepted = types != MCP_CLI_TYPES_UNKNOWN ? types : (McpCliTypes) ~0;
  g_autofree char *expected = NULL;

  if (accepted & MCP_CLI_TYPES_NUMBER)
    accepted |= MCP_CLI_TYPES_INTEGER;

  /* A string is what was typed: quotes stay, and so does "null" where it could be a string. */
  if (types & MCP_CLI_TYPES_STRING)
    accepted &= ~MCP_CLI_TYPES_NULL;
  if (type_of_value (value) & accepted & ~MCP_CLI_TYPES_STRING)
    return g_steal_pointer (&value);
  if (accepted & MCP_CLI_TYPES_STRING)
    return json_node_init_string (json_node_alloc (), text);

  expected = mcp_cli_types_to_string (types);
  mcp_cli_usage_error (error, _ ("Expected %s, not “%s”"), expected, text);
  return NULL;
}

gboolean
mcp_cli_check_pairs (const char *const *pairs, GError **error)
{
  for (; *pairs != NULL; pairs++)
    {
      const char *equals = strchr (*pairs, '=');
      g_autoptr (JsonNode) value = NULL;
      g_autoptr (GError) cause = NULL;

      if (!g_utf8_validate (*pairs, -1, NULL))
        return mcp_cli_usage_error (error, _ ("“%s” is not valid UTF-8"), *pairs);

      if (equals == NULL || equals == *pairs)
        return mcp_cli_usage_error (error, _ ("“%s” is not KEY=VALUE"), *pairs);

      if (equals[-1] == ':' &&
          (value = mcp_json_parse_full (equals + 1, -1, MCP_JSON_FLAGS_EXACT, &cause)) == NULL)
        return mcp_cli_usage_error (error, "%s: %s", *pairs, cause->message);
    }

  return TRUE;
}

/* For an array, a value that is not a JSON array is one item, and the key may be repeated. */
static gboolean
add_typed (JsonObject *arguments,
           const char *key,
           const char *text,
           JsonObject *root,
           GError **error)
{
  JsonObject *schema = find_subschema (root, root, "properties", key);
  McpCliTypes types;
  JsonNode *value;

  if (schema == NULL)
    schema = find_subschema (root, root, "additionalProperties", NULL);

  types = mcp_cli_types_from_schema (root, schema);
  if ((types & ~MCP_CLI_TYPES_NULL) != MCP_CLI_TYPES_ARRAY || text[0] == '[')
    {
      if (json_object_has_member (arguments, key))
        return mcp_cli_usage_error (error, _ ("It is given twice"));

      value = mcp_cli_parse_value (text, types, error);
      if (value != NULL)
        json_object_set_member (arguments, key, value);
      return value != NULL;
    }

  types = mcp_cli_types_from_schema (root, find_subschema (root, schema, "items", NULL));
  value = mcp_cli_parse_value (text, types, error);
  if (value == NULL)
    return FALSE;

  if (mcp_json_object_get_array (arguments, key) == NULL)
    json_object_set_array_member (arguments, key, json_array_new ());
  json_array_add_element (mcp_json_object_get_array (arguments, key), value);
  return TRUE;
}

gboolean
mcp_cli_add_pairs (JsonObject *arguments,
                   const char *const *pairs,
                   JsonObject *schema,
                   GError **error)
{
  for (; *pairs != NULL; pairs++)
    {
      const char *equals = strchr (*pairs, '=');
      gboolean is_json = equals[-1] == ':';
      g_autofree char *key = g_strndup (*pairs, equals - *pairs - is_json);

      if (is_json)
        {
          json_object_set_member (arguments, key,
                                  mcp_json_parse_full (equals + 1, -1, MCP_JSON_FLAGS_EXACT, NULL));
        }
      else if (!add_typed (arguments, key, equals + 1, schema, error))
        {
          g_prefix_error (error, "%s: ", key);
          return FALSE;
        }
    }

  return TRUE;
}
