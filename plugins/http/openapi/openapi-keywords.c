/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Real documents break the rules in small ways. A keyword with an impossible value is left out, so
 * that it costs a check and not the whole operation. */

#include "config.h"

#include "openapi-keywords.h"

#include "http-json.h"

#define MAX_DEFAULT_BYTES 200

static const char *const types[] = { "string", "integer", "number", "boolean", "array", "object" };

static void
convert_type (const OpenapiSchema *schema, gboolean nullable, JsonObject *out)
{
  g_autoptr (JsonArray) names = json_array_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (types); i++)
    if (openapi_schema_has_type (schema, types[i]))
      json_array_add_string_element (names, types[i]);

  if (openapi_schema_has_type (schema, "null") || (nullable && json_array_get_length (names) > 0))
    json_array_add_string_element (names, "null");

  if (json_array_get_length (names) == 1)
    json_object_set_member (out, "type", json_array_dup_element (names, 0));
  else if (json_array_get_length (names) > 1)
    json_object_set_array_member (out, "type", g_steal_pointer (&names));
}

/* A copy of a value that the schema gives. In YAML it is easy to write a number or a boolean where
 * a string is meant, and the other way round; no value would then pass. */
static JsonNode *
convert_value (const OpenapiSchema *schema, JsonNode *value)
{
  const char *text = openapi_document_get_text (schema->document, value);
  gboolean takes_text = openapi_schema_has_type (schema, "string");
  gboolean takes_other = openapi_schema_has_type (schema, "integer") ||
                         openapi_schema_has_type (schema, "number") ||
                         openapi_schema_has_type (schema, "boolean");
  g_autoptr (JsonNode) parsed = NULL;

  if (text != NULL && takes_text && !takes_other)
    return json_node_init_string (json_node_alloc (), text);
  if (text != NULL && takes_other && !takes_text)
    parsed = mcp_json_parse_full (text, -1, MCP_JSON_FLAGS_EXACT, NULL);

  return http_json_is_scalar (parsed) ? g_steal_pointer (&parsed) : json_node_copy (value);
}

static void
remark (GString *remarks, const char *label, const char *text)
{
  g_string_append_printf (remarks, "%s(%s: %s)", remarks->len > 0 ? " " : "", label, text);
}

static void
convert_choices (const OpenapiSchema *schema,
                 gboolean nullable,
                 guint max_choices,
                 JsonObject *out,
                 GString *remarks)
{
  JsonNode *constant = openapi_schema_get (schema, "const");
  JsonArray *choices = mcp_json_node_get_array (openapi_schema_get (schema, "enum"));
  guint count = mcp_json_array_get_length (choices);
  g_autoptr (JsonArray) converted = json_array_new ();
  g_autoptr (JsonNode) node = json_node_init_array (json_node_alloc (), converted);
  g_autofree char *text = NULL;

  if (constant != NULL)
    json_array_add_element (converted, convert_value (schema, constant));
  for (guint i = 0; constant == NULL && i < MIN (count, max_choices); i++)
    if (!json_array_get_null_element (choices, i))
      json_array_add_element (converted,
                              convert_value (schema, json_array_get_element (choices, i)));

  if (constant == NULL && count > max_choices)
    {
      text = mcp_json_to_string (node, FALSE);
      remark (remarks, "among others", text);
    }
  else if (constant != NULL && !nullable)
    json_object_set_member (out, "const", json_array_dup_element (converted, 0));
  else if (json_array_get_length (converted) > 0)
    {
      if (nullable)
        json_array_add_null_element (converted);
      json_object_set_member (out, "enum", g_steal_pointer (&node));
    }
}

/* The API's own engine may be Java's, Python's, Ruby's or Go's. They differ on \w, \A, \p, flags,
 * [[:alpha:]] and more, even where they can compile the same text. */
static gboolean
is_portable_pattern (const char *pattern)
{
  g_autoptr (JsonObject) object = json_object_new ();
  g_autoptr (JsonNode) definition = json_node_init_object (json_node_alloc (), object);
  g_autoptr (McpSchema) trial = NULL;

  if (pattern[0] == '/' || strstr (pattern, "[:") != NULL || strstr (pattern, "&&") != NULL ||
      strstr (pattern, "{,") != NULL || strstr (pattern, "[]") != NULL ||
      strstr (pattern, "[^]") != NULL)
    return FALSE;

  for (const char *p = pattern; *p != '\0'; p++)
    if (p[0] == '(' && p[1] == '?' && p[2] != ':')
      return FALSE;
    else if (p[0] == '\\' && p[1] != '\0' && g_ascii_isalnum (*++p) && strchr ("dnrt", *p) == NULL)
      return FALSE;

  json_object_set_string_member (object, "pattern", pattern);
  trial = mcp_schema_new (definition, NULL);
  return trial != NULL;
}

static void
copy_number (JsonNode *value, JsonObject *out, const char *keyword)
{
  if (mcp_json_node_is_number (value))
    json_object_set_member (out, keyword, json_node_copy (value));
}

/* Before OpenAPI 3.1 the exclusive keyword is a flag on the other, in the same part. */
static void
convert_bound (const OpenapiSchema *schema,
               const char *inclusive,
               const char *exclusive,
               JsonObject *out)
{
  for (guint i = 0; i < schema->parts->len; i++)
    {
      JsonObject *part = schema->parts->pdata[i];
      const char *keyword =
          mcp_json_object_get_boolean (part, exclusive, FALSE) ? exclusive : inclusive;

      if (json_object_has_member (out, inclusive) || json_object_has_member (out, exclusive))
        return;

      copy_number (json_object_get_member (part, exclusive), out, exclusive);
      copy_number (json_object_get_member (part, inclusive), out, keyword);
    }
}

static void
convert_limits (const OpenapiSchema *schema, JsonObject *out)
{
  static const char *const counts[] = { "minLength", "maxLength",     "minItems",
                                        "maxItems",  "minProperties", "maxProperties" };
  JsonNode *divisor = openapi_schema_get (schema, "multipleOf");
  gint64 count;

  for (gsize i = 0; i < G_N_ELEMENTS (counts); i++)
    if (mcp_json_node_to_int (openapi_schema_get (schema, counts[i]), &count) && count >= 0)
      json_object_set_int_member (out, counts[i], count);

  if (mcp_json_node_get_double (divisor, 0) > 0)
    copy_number (divisor, out, "multipleOf");
  if (openapi_schema_has_flag (schema, "uniqueItems") && openapi_schema_has_type (schema, "array"))
    json_object_set_boolean_member (out, "uniqueItems", TRUE);

  convert_bound (schema, "minimum", "exclusiveMinimum", out);
  convert_bound (schema, "maximum", "exclusiveMaximum", out);
}

void
openapi_keywords_convert (const OpenapiSchema *schema,
                          gboolean nullable,
                          guint max_choices,
                          JsonObject *out,
                          GString *remarks)
{
  static const char *const empty[] = { "null", "\"\"", "[]", "{}", NULL };
  const char *format = openapi_schema_get_text (schema, "format");
  const char *pattern = openapi_schema_get_text (schema, "pattern");
  JsonNode *fallback = openapi_schema_get (schema, "default");

  convert_type (schema, nullable, out);
  convert_choices (schema, nullable, max_choices, out, remarks);
  convert_limits (schema, out);

  if (format != NULL)
    json_object_set_string_member (out, "format", format);

  if (pattern != NULL && is_portable_pattern (pattern))
    json_object_set_string_member (out, "pattern", pattern);
  else if (pattern != NULL)
    remark (remarks, "pattern", pattern);

  /* As a keyword the server would fill it in, and an update would then overwrite the fields that
   * the model left out. */
  if (fallback != NULL)
    {
      g_autoptr (JsonNode) value = convert_value (schema, fallback);
      g_autofree char *text = mcp_json_to_string (value, FALSE);

      if (strlen (text) <= MAX_DEFAULT_BYTES && !g_strv_contains (empty, text))
        remark (remarks, "default", text);
    }
}
