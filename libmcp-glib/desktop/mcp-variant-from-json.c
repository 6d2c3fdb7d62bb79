/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "desktop/mcp-variant-private.h"

#include "protocol/mcp-node-private.h"
#include "runtime/mcp-error.h"
#include "json/mcp-json.h"

#include <math.h>

/* Types may nest 128 deep, and so may values, but GVariant empties what passes 128 in all. */
#define MAX_DEPTH 64
/* A larger double may be the rounded form of another integer. */
#define MAX_EXACT_DOUBLE 9007199254740991.0

#define TYPE_KEY "@type"
#define VALUE_KEY "@value"

/* The functions here return floating references. */
typedef struct
{
  GString *path;
  guint depth;
  GError **error;
} Reader;

static GVariant *read_value (Reader *self, JsonNode *json, const GVariantType *type);

G_GNUC_PRINTF (2, 3)
static GVariant *
expected (Reader *self, const char *format, ...)
{
  g_autofree char *what = NULL;
  va_list arguments;

  va_start (arguments, format);
  what = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_set_error (self->error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS, "expected %s%s%s", what,
               self->path->len > 0 ? " at " : "", self->path->str);
  return NULL;
}

static gboolean
holds (JsonNode *json, GType type)
{
  return json_node_get_value_type (json) == type;
}

static gboolean
get_signed (JsonNode *json, gint64 *number)
{
  double real;

  if (holds (json, G_TYPE_INT64))
    {
      *number = json_node_get_int (json);
      return TRUE;
    }

  real = holds (json, G_TYPE_DOUBLE) ? json_node_get_double (json) : NAN;
  if (real != trunc (real) || fabs (real) > MAX_EXACT_DOUBLE)
    return FALSE;

  *number = (gint64) real;
  return TRUE;
}

static GVariant *
read_integer (Reader *self, JsonNode *json, const McpIntegerType *type)
{
  gboolean is_uint64 = type->class == G_VARIANT_CLASS_UINT64;
  const char *digits = mcp_json_node_get_string (json);
  guint64 large;
  gint64 number;

  if (is_uint64 && digits != NULL &&
      g_ascii_string_to_unsigned (digits, 10, 0, G_MAXUINT64, &large, NULL))
    return g_variant_new_uint64 (large);

  if (!get_signed (json, &number) || number < type->minimum ||
      (number > 0 && (guint64) number > type->maximum))
    return expected (self, "an integer from %" G_GINT64_FORMAT " to %" G_GUINT64_FORMAT "%s",
                     type->minimum, type->maximum, is_uint64 ? " (from 2^63, as a string)" : "");

  /* Every narrower type is passed as an int. */
  if (is_uint64 || type->class == G_VARIANT_CLASS_INT64)
    return g_variant_new (is_uint64 ? "t" : "x", number);
  return g_variant_new ((char[]){ (char) type->class, '\0' }, (int) number);
}

static GVariant *
read_double (Reader *self, JsonNode *json)
{
  if ((!holds (json, G_TYPE_DOUBLE) && !holds (json, G_TYPE_INT64)) ||
      !isfinite (json_node_get_double (json)))
    return expected (self, "a finite number");

  return g_variant_new_double (json_node_get_double (json));
}

static GVariant *
read_text (Reader *self, const char *text, GVariantClass class)
{
  if (text == NULL || !g_utf8_validate (text, -1, NULL))
    return expected (self, "a string");

  if (class == G_VARIANT_CLASS_OBJECT_PATH)
    return g_variant_is_object_path (text) ? g_variant_new_object_path (text)
                                           : expected (self, "a D-Bus object path");
  if (class == G_VARIANT_CLASS_SIGNATURE)
    return g_variant_is_signature (text) ? g_variant_new_signature (text)
                                         : expected (self, "a D-Bus signature");
  return g_variant_new_string (text);
}

static GVariant *
read_bytes (Reader *self, const char *text)
{
  gsize length = 0;
  g_autofree guchar *bytes = text != NULL ? g_base64_decode (text, &length) : NULL;
  g_autofree char *again = g_base64_encode (bytes, length);

  /* The decoder skips what it does not understand. */
  if (g_strcmp0 (text, again) != 0)
    return expected (self, "bytes as a string in Base64");

  return g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, bytes, length, 1);
}

static gboolean
add (GVariantBuilder *builder, GVariant *child)
{
  if (child != NULL)
    g_variant_builder_add_value (builder, child);
  return child != NULL;
}

/* An array, a tuple or an entry. */
static GVariant *
read_items (Reader *self, JsonNode *json, const GVariantType *type)
{
  g_auto (GVariantBuilder) builder = G_VARIANT_BUILDER_INIT (type);
  gboolean is_array = g_variant_type_is_array (type);
  JsonArray *items = JSON_NODE_HOLDS_ARRAY (json) ? json_node_get_array (json) : NULL;
  const GVariantType *item_type =
      is_array ? g_variant_type_element (type) : g_variant_type_first (type);
  gsize path_length = self->path->len;

  if (items == NULL)
    return expected (self, "an array");
  if (!is_array && json_array_get_length (items) != g_variant_type_n_items (type))
    return expected (self, "an array of length %" G_GSIZE_FORMAT, g_variant_type_n_items (type));

  for (guint i = 0; i < json_array_get_length (items); i++)
    {
      g_string_append_printf (self->path, "[%u]", i);
      if (!add (&builder, read_value (self, json_array_get_element (items, i), item_type)))
        return NULL;
      g_string_truncate (self->path, path_length);

      if (!is_array)
        item_type = g_variant_type_next (item_type);
    }

  return g_variant_builder_end (&builder);
}

static GVariant *
read_key (Reader *self, const char *name, const GVariantType *type)
{
  g_autoptr (JsonNode) json = NULL;

  if (!mcp_variant_type_is_text (type) && !g_variant_type_equal (type, G_VARIANT_TYPE_UINT64))
    json = mcp_json_parse (name, -1, NULL);
  if (json == NULL)
    json = json_node_init_string (json_node_alloc (), name);

  return read_value (self, json, type);
}

static GVariant *
read_dictionary (Reader *self, JsonNode *json, const GVariantType *type)
{
  g_auto (GVariantBuilder) builder = G_VARIANT_BUILDER_INIT (type);
  const GVariantType *entry = g_variant_type_element (type);
  gsize path_length = self->path->len;
  JsonObjectIter iter;
  const char *name;
  JsonNode *member;

  if (!JSON_NODE_HOLDS_OBJECT (json))
    return expected (self, "an object");

  json_object_iter_init_ordered (&iter, json_node_get_object (json));
  while (json_object_iter_next_ordered (&iter, &name, &member))
    {
      g_variant_builder_open (&builder, entry);

      g_string_append_printf (self->path, "[key \"%.60s\"]", name);
      if (!add (&builder, read_key (self, name, g_variant_type_key (entry))))
        return NULL;
      g_string_truncate (self->path, path_length);

      g_string_append_printf (self->path, "[\"%.60s\"]", name);
      if (!add (&builder, read_value (self, member, g_variant_type_value (entry))))
        return NULL;
      g_string_truncate (self->path, path_length);

      g_variant_builder_close (&builder);
    }

  return g_variant_builder_end (&builder);
}

static GVariant *
read_maybe (Reader *self, JsonNode *json, const GVariantType *element)
{
  GVariant *child;

  if (JSON_NODE_HOLDS_NULL (json))
    return g_variant_new_maybe (element, NULL);

  if (g_variant_type_is_maybe (element))
    {
      if (!JSON_NODE_HOLDS_ARRAY (json) || json_array_get_length (json_node_get_array (json)) != 1)
        return expected (self, "null or an array of length 1");
      json = json_array_get_element (json_node_get_array (json), 0);
    }

  child = read_value (self, json, element);
  return child != NULL ? g_variant_new_maybe (element, child) : NULL;
}

static const char *
infer_type (JsonNode *json)
{
  if (JSON_NODE_HOLDS_OBJECT (json))
    return "a{sv}";

  if (JSON_NODE_HOLDS_ARRAY (json))
    {
      JsonArray *items = json_node_get_array (json);

      for (guint i = 0; i < json_array_get_length (items); i++)
        if (!holds (json_array_get_element (items, i), G_TYPE_STRING))
          return "av";
      return "as";
    }

  if (holds (json, G_TYPE_INT64))
    return json_node_get_int (json) == (gint32) json_node_get_int (json) ? "i" : "x";
  if (holds (json, G_TYPE_DOUBLE))
    return "d";
  if (holds (json, G_TYPE_BOOLEAN))
    return "b";
  return holds (json, G_TYPE_STRING) ? "s" : "mv";
}

static GVariant *
read_variant (Reader *self, JsonNode *json)
{
  JsonObject *object = mcp_json_node_get_object (json);
  const char *type = infer_type (json);
  GVariant *child;

  if (mcp_json_object_get (object, TYPE_KEY) != NULL &&
      mcp_json_object_get (object, VALUE_KEY) != NULL && json_object_get_size (object) == 2)
    {
      type = mcp_json_object_get_string (object, TYPE_KEY);
      json = mcp_json_object_get (object, VALUE_KEY);
      if (type == NULL || strlen (type) > MAX_DEPTH || !g_variant_type_string_is_valid (type) ||
          !g_variant_type_is_definite (G_VARIANT_TYPE (type)))
        return expected (self, "a definite GVariant type of up to %d characters in \"%s\"",
                         MAX_DEPTH, TYPE_KEY);
    }

  child = read_value (self, json, G_VARIANT_TYPE (type));
  return child != NULL ? g_variant_new_variant (child) : NULL;
}

static GVariant *
read_container (Reader *self, JsonNode *json, const GVariantType *type)
{
  if (g_variant_type_is_variant (type))
    return read_variant (self, json);
  if (g_variant_type_is_maybe (type))
    return read_maybe (self, json, g_variant_type_element (type));
  if (g_variant_type_equal (type, G_VARIANT_TYPE_BYTESTRING))
    return read_bytes (self, mcp_json_node_get_string (json));
  if (g_variant_type_is_subtype_of (type, G_VARIANT_TYPE_DICTIONARY))
    return read_dictionary (self, json, type);
  return read_items (self, json, type);
}

static GVariant *
read_value (Reader *self, JsonNode *json, const GVariantType *type)
{
  const McpIntegerType *integer = mcp_integer_type_find (type);
  guint levels = g_variant_type_is_subtype_of (type, G_VARIANT_TYPE_DICTIONARY) ? 2 : 1;
  GVariant *value;

  if (integer != NULL)
    return read_integer (self, json, integer);
  if (mcp_variant_type_is_text (type))
    return read_text (self, mcp_json_node_get_string (json), mcp_variant_type_classify (type));
  if (g_variant_type_equal (type, G_VARIANT_TYPE_DOUBLE))
    return read_double (self, json);
  if (g_variant_type_equal (type, G_VARIANT_TYPE_BOOLEAN))
    return holds (json, G_TYPE_BOOLEAN) ? g_variant_new_boolean (json_node_get_boolean (json))
                                        : expected (self, "true or false");

  if (self->depth + levels >= MAX_DEPTH)
    return expected (self, "fewer than %d nested containers", MAX_DEPTH);

  self->depth += levels;
  value = read_container (self, json, type);
  self->depth -= levels;
  return value;
}

/**
 * mcp_variant_from_json:
 * @json: the JSON, as [func@variant_to_json] describes it
 * @type: a definite type
 * @error: return location for an error
 *
 * Converts JSON to a value of @type. What does not fit, such as an integer out of range, gives
 * [error@Error.INVALID_ARGUMENTS] with its place.
 *
 * Inside a `v`, the type follows from the JSON: `b`, `i` (`x` if it has to be), `d`, `s`, `as`,
 * `av`, `a{sv}`, or an empty `mv` for `null`. Any other is written out, as in
 * `{"@type": "u", "@value": 5}`.
 *
 * Returns: (transfer full): a value that is not floating, or %NULL on error
 */
GVariant *
mcp_variant_from_json (JsonNode *json, const GVariantType *type, GError **error)
{
  g_autoptr (GString) path = g_string_new (NULL);
  GVariant *value;

  g_return_val_if_fail (json != NULL, NULL);
  g_return_val_if_fail (type != NULL && g_variant_type_is_definite (type), NULL);

  value = read_value (&(Reader){ path, 0, error }, json, type);
  return value != NULL ? g_variant_ref_sink (value) : NULL;
}
