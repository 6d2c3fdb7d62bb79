/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "desktop/mcp-variant-private.h"

#include "json/mcp-json.h"

static JsonObject *describe (const GVariantType *type, GVariant *hint);

static const struct
{
  const char *type;
  const char *schema;
} fixed_schemas[] = {
  { "b", "{\"type\": \"boolean\"}" },
  { "d", "{\"type\": \"number\"}" },
  { "s", "{\"type\": \"string\"}" },
  { "o", "{\"type\": \"string\", \"pattern\": \"^/([A-Za-z0-9_]+(/[A-Za-z0-9_]+)*)?$\"}" },
  { "g", "{\"type\": \"string\", \"description\": \"A D-Bus signature\"}" },
  { "t", "{\"type\": [\"integer\", \"string\"], \"minimum\": 0, \"pattern\": \"^[0-9]{1,20}$\"}" },
  { "ay", "{\"type\": \"string\", \"contentEncoding\": \"base64\"}" },
  { "v", "{\"description\": \"Any value. To choose its GVariant type, write "
         "{\\\"@type\\\": \\\"u\\\", \\\"@value\\\": 5}\"}" },
};

static JsonObject *
new_schema (const char *json_type)
{
  JsonObject *schema = json_object_new ();

  json_object_set_string_member (schema, "type", json_type);
  return schema;
}

static JsonObject *
describe_integer (const McpIntegerType *type)
{
  JsonObject *schema = new_schema ("integer");

  /* Clients that read numbers as doubles would round the limits of 64 bits. */
  if (type->maximum <= G_MAXUINT32)
    {
      json_object_set_int_member (schema, "minimum", type->minimum);
      json_object_set_int_member (schema, "maximum", (gint64) type->maximum);
    }

  return schema;
}

static JsonObject *
describe_tuple (const GVariantType *type)
{
  JsonObject *schema = new_schema ("array");
  g_autoptr (JsonArray) items = json_array_new ();

  for (const GVariantType *item = g_variant_type_first (type); item != NULL;
       item = g_variant_type_next (item))
    json_array_add_object_element (items, describe (item, NULL));

  if (json_array_get_length (items) > 0)
    json_object_set_array_member (schema, "prefixItems", json_array_ref (items));
  /* It says nothing, but some hosts refuse an array without it. */
  json_object_set_object_member (schema, "items", json_object_new ());
  json_object_set_int_member (schema, "minItems", json_array_get_length (items));
  json_object_set_int_member (schema, "maxItems", json_array_get_length (items));
  return schema;
}

static JsonObject *
describe_dictionary (const GVariantType *entry)
{
  JsonObject *schema = new_schema ("object");

  if (mcp_integer_type_find (g_variant_type_key (entry)) != NULL)
    {
      JsonObject *names = json_object_new ();

      json_object_set_string_member (names, "pattern", "^-?[0-9]+$");
      json_object_set_object_member (schema, "propertyNames", names);
    }

  json_object_set_object_member (schema, "additionalProperties",
                                 describe (g_variant_type_value (entry), NULL));
  return schema;
}

static JsonObject *
describe_maybe (const GVariantType *element, GVariant *hint)
{
  g_autoptr (GVariantType) wrapped = g_variant_type_new_tuple (&element, 1);
  JsonObject *schema = json_object_new ();
  JsonArray *choices = json_array_new ();

  json_array_add_object_element (choices, g_variant_type_is_maybe (element)
                                              ? describe_tuple (wrapped)
                                              : describe (element, hint));
  json_array_add_object_element (choices, new_schema ("null"));
  json_object_set_array_member (schema, "anyOf", choices);
  return schema;
}

/* @hint is for what is inside. */
static JsonObject *
describe_type (const GVariantType *type, GVariant *hint)
{
  const McpIntegerType *integer = mcp_integer_type_find (type);
  JsonObject *schema;

  for (gsize i = 0; i < G_N_ELEMENTS (fixed_schemas); i++)
    if (g_variant_type_equal (type, fixed_schemas[i].type))
      {
        g_autoptr (JsonNode) parsed = mcp_json_parse (fixed_schemas[i].schema, -1, NULL);

        return json_node_dup_object (parsed);
      }

  if (integer != NULL)
    return describe_integer (integer);
  if (g_variant_type_is_maybe (type))
    return describe_maybe (g_variant_type_element (type), hint);
  if (!g_variant_type_is_array (type))
    return describe_tuple (type);
  if (g_variant_type_is_dict_entry (g_variant_type_element (type)))
    return describe_dictionary (g_variant_type_element (type));

  schema = new_schema ("array");
  json_object_set_object_member (schema, "items", describe (g_variant_type_element (type), hint));
  return schema;
}

static gboolean
is_choice (GVariant *hint, const GVariantType *type)
{
  /* An empty array only says that there is no list. */
  return hint != NULL && g_variant_is_of_type (hint, G_VARIANT_TYPE_ARRAY) &&
         g_variant_type_equal (g_variant_type_element (g_variant_get_type (hint)), type) &&
         g_variant_n_children (hint) > 0;
}

static gboolean
is_range (GVariant *hint, const GVariantType *type)
{
  g_autoptr (GVariantType) pair =
      g_variant_type_new_tuple ((const GVariantType *[]){ type, type }, 2);

  return hint != NULL && g_variant_is_of_type (hint, pair) &&
         (mcp_integer_type_find (type) != NULL ||
          g_variant_type_equal (type, G_VARIANT_TYPE_DOUBLE));
}

static JsonNode *
convert_child (GVariant *container, gsize index)
{
  g_autoptr (GVariant) child = g_variant_get_child_value (container, index);

  return mcp_variant_to_json (child);
}

static void
set_limit (JsonObject *schema, const char *keyword, GVariant *range, gsize index)
{
  g_autoptr (JsonNode) limit = convert_child (range, index);

  if (json_node_get_value_type (limit) == G_TYPE_STRING)
    json_object_set_int_member (schema, keyword, G_MAXINT64);
  else if (!JSON_NODE_HOLDS_NULL (limit))
    json_object_set_member (schema, keyword, g_steal_pointer (&limit));
}

static JsonObject *
describe (const GVariantType *type, GVariant *hint)
{
  JsonObject *schema;

  if (is_range (hint, type))
    {
      schema = new_schema (mcp_integer_type_find (type) != NULL ? "integer" : "number");
      set_limit (schema, "minimum", hint, 0);
      set_limit (schema, "maximum", hint, 1);
    }
  else if (is_choice (hint, type))
    {
      JsonArray *choices = json_array_new ();

      for (gsize i = 0; i < g_variant_n_children (hint); i++)
        json_array_add_element (choices, convert_child (hint, i));

      schema = describe_type (type, NULL);
      json_object_set_array_member (schema, "enum", choices);
    }
  else
    {
      schema = describe_type (type, hint);
    }

  return schema;
}

/**
 * mcp_variant_type_to_schema:
 * @type: a definite type
 * @hint: (nullable): the values that are allowed
 *
 * Describes the JSON that stands for the values of @type; see [func@variant_to_json].
 *
 * @hint is as in [method@Gio.Action.get_state_hint]: an array of the values to choose from, or a
 * pair of the least and the greatest number. For an array or a maybe, it can also be about the
 * elements. A hint of any other type is ignored.
 *
 * Returns: (transfer full): a JSON Schema, which is an object
 */
JsonNode *
mcp_variant_type_to_schema (const GVariantType *type, GVariant *hint)
{
  g_autoptr (JsonObject) schema = NULL;

  g_return_val_if_fail (type != NULL && g_variant_type_is_definite (type), NULL);

  schema = describe (type, hint);
  return json_node_init_object (json_node_alloc (), schema);
}
