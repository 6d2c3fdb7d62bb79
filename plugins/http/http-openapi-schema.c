/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

/* References are written out, because many hosts refuse a tool that has them. Where that would not
 * end, or would be too much for a model to read, a schema keeps only its type and description, and
 * the rest is left for the API itself to check. So are the keywords that are not listed here. */

#include "http-json.h"
#include "http-openapi-private.h"

#define MAX_DEPTH 12

typedef struct
{
  const HttpDocument *document;
  GPtrArray *ancestors; /* JsonObject */
  int *budget;
} Converter;

static JsonObject *convert (Converter *self, JsonNode *node, GError **error);

static void
copy_member (JsonObject *from, const char *key, JsonObject *to, const char *new_key)
{
  if (json_object_has_member (from, key))
    json_object_set_member (to, new_key, json_object_dup_member (from, key));
}

static void
copy_type (JsonObject *in, JsonObject *out)
{
  const char *type = http_json_get_string (in, "type");

  if (type != NULL && http_json_get_boolean (in, "nullable", FALSE))
    {
      JsonArray *types = json_array_new ();

      json_array_add_string_element (types, type);
      json_array_add_string_element (types, "null");
      json_object_set_array_member (out, "type", types);
    }
  else
    copy_member (in, "type", out, "type");

  if (g_strcmp0 (type, "array") == 0)
    json_object_set_object_member (out, "items", json_object_new ());
}

/* A default only goes into the text. As a keyword the server would fill it in, and an update would
 * then overwrite the fields that the model left out. */
static void
copy_description (JsonObject *in, JsonObject *out)
{
  g_autoptr (GString) text = g_string_new (http_json_get_string (in, "description"));
  JsonNode *fallback = http_json_get (in, "default");

  if (fallback != NULL)
    {
      g_autofree char *json = mcp_json_to_string (fallback, FALSE);

      g_string_append_printf (text, "%s(default: %s)", text->len > 0 ? " " : "", json);
    }

  if (text->len > 0)
    json_object_set_string_member (out, "description", text->str);
}

/* In OpenAPI 3.0 the exclusive keyword is a flag on the other. */
static void
copy_bound (JsonObject *in, JsonObject *out, const char *inclusive, const char *exclusive)
{
  JsonNode *flag = http_json_get (in, exclusive);

  if (flag != NULL && json_node_get_value_type (flag) != G_TYPE_BOOLEAN)
    copy_member (in, exclusive, out, exclusive);

  copy_member (in, inclusive, out,
               http_json_get_boolean (in, exclusive, FALSE) ? exclusive : inclusive);
}

static void
copy_assertions (JsonObject *in, JsonObject *out)
{
  static const char *const keywords[] = {
    "enum",       "const",    "format",   "pattern",     "minLength",     "maxLength",
    "multipleOf", "minItems", "maxItems", "uniqueItems", "minProperties", "maxProperties",
  };
  JsonArray *choices = http_json_get_array (in, "enum");

  for (gsize i = 0; i < G_N_ELEMENTS (keywords); i++)
    copy_member (in, keywords[i], out, keywords[i]);

  copy_bound (in, out, "minimum", "exclusiveMinimum");
  copy_bound (in, out, "maximum", "exclusiveMaximum");

  /* In YAML it is easy to write a number where a string is meant, and no value would then pass. */
  if (choices != NULL && g_strcmp0 (http_json_get_string (in, "type"), "string") == 0)
    {
      JsonArray *strings = json_array_new ();

      for (guint i = 0; i < http_json_count (choices); i++)
        {
          JsonNode *choice = json_array_get_element (choices, i);
          g_autofree char *text = JSON_NODE_HOLDS_NULL (choice) ? NULL : http_json_to_text (choice);

          json_array_add_string_element (strings, text);
        }
      json_object_set_array_member (out, "enum", strings);
    }
}

/* What only the server writes has no place in a request. */
static gboolean
is_read_only (Converter *self, JsonNode *property)
{
  return http_json_get_boolean (http_json_as_object (property), "readOnly", FALSE) ||
         http_json_get_boolean (http_document_resolve (self->document, property, NULL), "readOnly",
                                FALSE);
}

static gboolean
convert_properties (Converter *self, JsonObject *in, JsonObject *out, GError **error)
{
  JsonObject *properties = http_json_get_object (in, "properties");
  JsonArray *required = http_json_get_array (in, "required");
  g_autoptr (GList) names = http_json_list_keys (properties);
  g_autoptr (JsonObject) new_properties = json_object_new ();
  g_autoptr (JsonArray) new_required = json_array_new ();

  for (GList *l = names; l != NULL; l = l->next)
    {
      JsonNode *property = http_json_get (properties, l->data);
      JsonObject *schema;

      if (is_read_only (self, property))
        continue;
      if ((schema = convert (self, property, error)) == NULL)
        return FALSE;
      json_object_set_object_member (new_properties, l->data, schema);
    }

  for (guint i = 0; i < http_json_count (required); i++)
    {
      const char *name = http_json_as_string (json_array_get_element (required, i));

      if (name != NULL && !is_read_only (self, http_json_get (properties, name)))
        json_array_add_string_element (new_required, name);
    }

  if (properties != NULL)
    json_object_set_object_member (out, "properties", g_steal_pointer (&new_properties));
  if (http_json_count (new_required) > 0)
    json_object_set_array_member (out, "required", g_steal_pointer (&new_required));
  return TRUE;
}

static gboolean
convert_child (Converter *self, JsonObject *in, JsonObject *out, const char *key, GError **error)
{
  JsonObject *schema;

  if (http_json_get_object (in, key) == NULL)
    {
      if (!http_json_get_boolean (in, key, TRUE))
        json_object_set_boolean_member (out, key, FALSE);
      return TRUE;
    }

  schema = convert (self, http_json_get (in, key), error);
  if (schema != NULL)
    json_object_set_object_member (out, key, schema);
  return schema != NULL;
}

static gboolean
convert_list (Converter *self, JsonArray *list, JsonObject *out, const char *key, GError **error)
{
  g_autoptr (JsonArray) schemas = json_array_new ();

  for (guint i = 0; i < http_json_count (list); i++)
    {
      JsonObject *schema = convert (self, json_array_get_element (list, i), error);

      if (schema == NULL)
        return FALSE;
      json_array_add_object_element (schemas, schema);
    }

  if (http_json_count (schemas) > 0)
    json_object_set_array_member (out, key, g_steal_pointer (&schemas));
  return TRUE;
}

/* oneOf becomes anyOf, since branches that were told apart by what is left out now overlap. */
static gboolean
convert_children (Converter *self, JsonObject *in, JsonObject *out, GError **error)
{
  return convert_properties (self, in, out, error) &&
         (json_object_has_member (in, "patternProperties") ||
          convert_child (self, in, out, "additionalProperties", error)) &&
         convert_child (self, in, out, "items", error) &&
         convert_list (self, http_json_get_array (in, "prefixItems"), out, "prefixItems", error) &&
         convert_list (self, http_json_get_array (in, "allOf"), out, "allOf", error) &&
         convert_list (self, http_json_get_array (in, "anyOf"), out, "anyOf", error) &&
         convert_list (self, http_json_get_array (in, "oneOf"), out, "anyOf", error);
}

static JsonObject *
convert (Converter *self, JsonNode *node, GError **error)
{
  g_autoptr (JsonObject) out = json_object_new ();
  JsonObject *in;
  gboolean converted;

  if (http_json_as_object (node) == NULL)
    return g_steal_pointer (&out);
  if ((in = http_document_resolve (self->document, node, error)) == NULL)
    return NULL;

  copy_type (in, out);
  copy_description (in, out);
  copy_description (json_node_get_object (node), out);

  if (--*self->budget < 0 || self->ancestors->len >= MAX_DEPTH ||
      g_ptr_array_find (self->ancestors, in, NULL))
    return g_steal_pointer (&out);

  copy_assertions (in, out);

  g_ptr_array_add (self->ancestors, in);
  converted = convert_children (self, in, out, error);
  g_ptr_array_remove (self->ancestors, in);

  return converted ? g_steal_pointer (&out) : NULL;
}

JsonObject *
http_document_convert_schema (const HttpDocument *self, JsonNode *node, int *budget, GError **error)
{
  g_autoptr (GPtrArray) ancestors = g_ptr_array_new ();
  Converter converter = { self, ancestors, budget };

  return convert (&converter, node, error);
}
