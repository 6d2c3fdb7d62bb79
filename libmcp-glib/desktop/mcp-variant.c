/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "desktop/mcp-variant-private.h"

#include "json/mcp-json.h"

#include <math.h>

static const McpIntegerType integer_types[] = {
  { G_VARIANT_CLASS_BYTE, 0, G_MAXUINT8 },    { G_VARIANT_CLASS_INT16, G_MININT16, G_MAXINT16 },
  { G_VARIANT_CLASS_UINT16, 0, G_MAXUINT16 }, { G_VARIANT_CLASS_INT32, G_MININT32, G_MAXINT32 },
  { G_VARIANT_CLASS_UINT32, 0, G_MAXUINT32 }, { G_VARIANT_CLASS_INT64, G_MININT64, G_MAXINT64 },
  { G_VARIANT_CLASS_UINT64, 0, G_MAXUINT64 }, { G_VARIANT_CLASS_HANDLE, G_MININT32, G_MAXINT32 },
};

const McpIntegerType *
mcp_integer_type_find (const GVariantType *type)
{
  for (gsize i = 0; i < G_N_ELEMENTS (integer_types); i++)
    if (integer_types[i].class == mcp_variant_type_classify (type))
      return &integer_types[i];

  return NULL;
}

static JsonNode *
from_integer (gint64 number)
{
  return json_node_init_int (json_node_alloc (), number);
}

static JsonNode *
from_string (const char *text)
{
  return json_node_init_string (json_node_alloc (), text);
}

static JsonNode *
from_uint64 (guint64 number)
{
  char digits[24];

  if (number <= G_MAXINT64)
    return from_integer ((gint64) number);

  g_snprintf (digits, sizeof digits, "%" G_GUINT64_FORMAT, number);
  return from_string (digits);
}

static JsonNode *
from_double (double number)
{
  return isfinite (number) ? json_node_init_double (json_node_alloc (), number)
                           : json_node_new (JSON_NODE_NULL);
}

static JsonNode *
from_bytes (GVariant *value)
{
  gsize length;
  const guchar *bytes = g_variant_get_fixed_array (value, &length, 1);
  g_autofree char *encoded = g_base64_encode (bytes, length);

  return from_string (encoded);
}

static JsonNode *
from_child (GVariant *container, gsize index)
{
  g_autoptr (GVariant) child = g_variant_get_child_value (container, index);

  return mcp_variant_to_json (child);
}

static JsonNode *
from_children (GVariant *container)
{
  gsize n_children = g_variant_n_children (container);
  g_autoptr (JsonArray) array = json_array_sized_new (n_children);

  for (gsize i = 0; i < n_children; i++)
    json_array_add_element (array, from_child (container, i));

  return json_node_init_array (json_node_alloc (), array);
}

static JsonNode *
from_dictionary (GVariant *dictionary)
{
  g_autoptr (JsonObject) object = json_object_new ();
  gsize n_entries = g_variant_n_children (dictionary);

  for (gsize i = 0; i < n_entries; i++)
    {
      g_autoptr (GVariant) entry = g_variant_get_child_value (dictionary, i);
      g_autoptr (JsonNode) key = from_child (entry, 0);
      g_autofree char *name = json_node_get_value_type (key) == G_TYPE_STRING
                                  ? json_node_dup_string (key)
                                  : mcp_json_to_string (key, FALSE);

      json_object_set_member (object, name, from_child (entry, 1));
    }

  return json_node_init_object (json_node_alloc (), object);
}

static JsonNode *
from_array (GVariant *value)
{
  if (g_variant_is_of_type (value, G_VARIANT_TYPE_BYTESTRING))
    return from_bytes (value);
  if (g_variant_is_of_type (value, G_VARIANT_TYPE_DICTIONARY))
    return from_dictionary (value);
  return from_children (value);
}

static JsonNode *
from_maybe (GVariant *value)
{
  if (g_variant_n_children (value) == 0)
    return json_node_new (JSON_NODE_NULL);

  /* The brackets tell “just nothing” from “nothing”. */
  if (g_variant_type_is_maybe (g_variant_type_element (g_variant_get_type (value))))
    return from_children (value);
  return from_child (value, 0);
}

/**
 * mcp_variant_to_json:
 * @value: any value
 *
 * Converts a value to JSON.
 *
 * | Type | JSON |
 * | --- | --- |
 * | `b` | a boolean |
 * | `y`, `n`, `q`, `i`, `u`, `x`, `t`, `h` | an integer; from 2⁶³, a string of digits |
 * | `d` | a number; `null` if it is not finite |
 * | `s`, `o`, `g` | a string |
 * | `ay` | a string in Base64 |
 * | a dictionary | an object; a key that is no string is written as JSON text |
 * | another array, a tuple, an entry | an array |
 * | a maybe | `null` or the value, which is in an array if it is a maybe too |
 * | `v` | the value inside |
 *
 * [func@variant_from_json] gives back the same value, except for numbers that are not finite and
 * for the types inside a `v`.
 *
 * Returns: (transfer full): the JSON
 */
JsonNode *
mcp_variant_to_json (GVariant *value)
{
  g_return_val_if_fail (value != NULL, NULL);

  switch (g_variant_classify (value))
    {
    case G_VARIANT_CLASS_BOOLEAN:
      return json_node_init_boolean (json_node_alloc (), g_variant_get_boolean (value));
    case G_VARIANT_CLASS_BYTE:
      return from_integer (g_variant_get_byte (value));
    case G_VARIANT_CLASS_INT16:
      return from_integer (g_variant_get_int16 (value));
    case G_VARIANT_CLASS_UINT16:
      return from_integer (g_variant_get_uint16 (value));
    case G_VARIANT_CLASS_INT32:
      return from_integer (g_variant_get_int32 (value));
    case G_VARIANT_CLASS_UINT32:
      return from_integer (g_variant_get_uint32 (value));
    case G_VARIANT_CLASS_INT64:
      return from_integer (g_variant_get_int64 (value));
    case G_VARIANT_CLASS_UINT64:
      return from_uint64 (g_variant_get_uint64 (value));
    case G_VARIANT_CLASS_HANDLE:
      return from_integer (g_variant_get_handle (value));
    case G_VARIANT_CLASS_DOUBLE:
      return from_double (g_variant_get_double (value));
    case G_VARIANT_CLASS_STRING:
    case G_VARIANT_CLASS_OBJECT_PATH:
    case G_VARIANT_CLASS_SIGNATURE:
      return from_string (g_variant_get_string (value, NULL));
    case G_VARIANT_CLASS_VARIANT:
      return from_child (value, 0);
    case G_VARIANT_CLASS_MAYBE:
      return from_maybe (value);
    case G_VARIANT_CLASS_ARRAY:
      return from_array (value);
    case G_VARIANT_CLASS_TUPLE:
    case G_VARIANT_CLASS_DICT_ENTRY:
      return from_children (value);
    }

  g_return_val_if_reached (NULL);
}
