/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Getters for JSON that someone else wrote. Unlike json-glib's they never log and never convert:
 * NULL, an absent member and a value of another type all give NULL or the fallback. */

#include "config.h"

#include "json/mcp-json-node.h"

#include "json/mcp-json-private.h"

static gboolean
holds (JsonNode *node, GType type)
{
  return node != NULL && json_node_get_value_type (node) == type;
}

/**
 * mcp_json_node_get_string:
 * @node: (nullable): any value
 *
 * Gets the string in @node.
 *
 * Returns: (nullable): the string, or %NULL for anything else
 *
 * Since: 1.2
 */
const char *
mcp_json_node_get_string (JsonNode *node)
{
  return holds (node, G_TYPE_STRING) ? json_node_get_string (node) : NULL;
}

/**
 * mcp_json_node_get_object:
 * @node: (nullable): any value
 *
 * Gets the object in @node. An exact number is no object.
 *
 * Returns: (transfer none) (nullable): the object, or %NULL for anything else
 *
 * Since: 1.2
 */
JsonObject *
mcp_json_node_get_object (JsonNode *node)
{
  if (!holds (node, JSON_TYPE_OBJECT) || mcp_json_node_get_digits (node) != NULL)
    return NULL;

  return json_node_get_object (node);
}

/**
 * mcp_json_node_get_array:
 * @node: (nullable): any value
 *
 * Gets the array in @node.
 *
 * Returns: (transfer none) (nullable): the array, or %NULL for anything else
 *
 * Since: 1.2
 */
JsonArray *
mcp_json_node_get_array (JsonNode *node)
{
  return holds (node, JSON_TYPE_ARRAY) ? json_node_get_array (node) : NULL;
}

/**
 * mcp_json_node_get_boolean:
 * @node: (nullable): any value
 * @fallback: the result for anything else
 *
 * Gets the boolean in @node.
 *
 * Returns: the boolean, or @fallback
 *
 * Since: 1.2
 */
gboolean
mcp_json_node_get_boolean (JsonNode *node, gboolean fallback)
{
  return holds (node, G_TYPE_BOOLEAN) ? json_node_get_boolean (node) : fallback;
}

/**
 * mcp_json_node_is_number:
 * @node: (nullable): any value
 *
 * Tells whether @node is an integer, a double or an exact number (see
 * [flags@McpGLib.JsonFlags.EXACT]). [func@json_to_string] gives its digits.
 *
 * Returns: whether @node is a number
 *
 * Since: 1.2
 */
gboolean
mcp_json_node_is_number (JsonNode *node)
{
  return holds (node, G_TYPE_INT64) || holds (node, G_TYPE_DOUBLE) ||
         mcp_json_node_get_digits (node) != NULL;
}

/**
 * mcp_json_node_to_int:
 * @node: (nullable): any value
 * @integer: (out): return location for the integer
 *
 * Gets a whole number that fits in 64 bits, such as `5` or `5.0`. Nothing is rounded.
 *
 * Returns: whether @node is such a number
 *
 * Since: 1.2
 */
gboolean
mcp_json_node_to_int (JsonNode *node, gint64 *integer)
{
  g_autoptr (McpJsonDocument) document = NULL;

  g_return_val_if_fail (integer != NULL, FALSE);

  *integer = 0;
  if (holds (node, G_TYPE_INT64))
    {
      *integer = json_node_get_int (node);
      return TRUE;
    }
  if (!mcp_json_node_is_number (node))
    return FALSE;

  document = mcp_json_document_new_from_node (node);
  return mcp_json_as_integer (mcp_json_document_get_root (document), integer);
}

/**
 * mcp_json_node_get_double:
 * @node: (nullable): any value
 * @fallback: the result for anything else
 *
 * Gets the double that is nearest to a number.
 *
 * Returns: the double, or @fallback
 *
 * Since: 1.2
 */
double
mcp_json_node_get_double (JsonNode *node, double fallback)
{
  const char *digits = mcp_json_node_get_digits (node);

  if (digits != NULL)
    return g_ascii_strtod (digits, NULL);

  return mcp_json_node_is_number (node) ? json_node_get_double (node) : fallback;
}

/**
 * mcp_json_node_dup_text:
 * @node: (nullable): any value
 *
 * Gets a value as text for a command line, a URL or a message: a string as it is, and anything else
 * as JSON.
 *
 * Returns: (transfer full): the text
 *
 * Since: 1.2
 */
char *
mcp_json_node_dup_text (JsonNode *node)
{
  return holds (node, G_TYPE_STRING) ? json_node_dup_string (node)
                                     : mcp_json_to_string (node, FALSE);
}

/**
 * mcp_json_object_get:
 * @object: (nullable): an object
 * @key: the name of a member
 *
 * Gets a member.
 *
 * Returns: (transfer none) (nullable): the member, or %NULL if it is absent
 *
 * Since: 1.2
 */
JsonNode *
mcp_json_object_get (JsonObject *object, const char *key)
{
  g_return_val_if_fail (key != NULL, NULL);

  return object != NULL ? json_object_get_member (object, key) : NULL;
}

/**
 * mcp_json_object_get_string:
 * @object: (nullable): an object
 * @key: the name of a member
 *
 * Gets a member that is a string.
 *
 * Returns: (nullable): the string, or %NULL for anything else
 *
 * Since: 1.2
 */
const char *
mcp_json_object_get_string (JsonObject *object, const char *key)
{
  return mcp_json_node_get_string (mcp_json_object_get (object, key));
}

/**
 * mcp_json_object_get_object:
 * @object: (nullable): an object
 * @key: the name of a member
 *
 * Gets a member that is an object.
 *
 * Returns: (transfer none) (nullable): the object, or %NULL for anything else
 *
 * Since: 1.2
 */
JsonObject *
mcp_json_object_get_object (JsonObject *object, const char *key)
{
  return mcp_json_node_get_object (mcp_json_object_get (object, key));
}

/**
 * mcp_json_object_get_array:
 * @object: (nullable): an object
 * @key: the name of a member
 *
 * Gets a member that is an array.
 *
 * Returns: (transfer none) (nullable): the array, or %NULL for anything else
 *
 * Since: 1.2
 */
JsonArray *
mcp_json_object_get_array (JsonObject *object, const char *key)
{
  return mcp_json_node_get_array (mcp_json_object_get (object, key));
}

/**
 * mcp_json_object_get_boolean:
 * @object: (nullable): an object
 * @key: the name of a member
 * @fallback: the result for anything else
 *
 * Gets a member that is a boolean.
 *
 * Returns: the boolean, or @fallback
 *
 * Since: 1.2
 */
gboolean
mcp_json_object_get_boolean (JsonObject *object, const char *key, gboolean fallback)
{
  return mcp_json_node_get_boolean (mcp_json_object_get (object, key), fallback);
}

/**
 * mcp_json_object_get_int:
 * @object: (nullable): an object
 * @key: the name of a member
 * @fallback: the result for anything else
 *
 * Gets a member that is a whole number and fits in 64 bits.
 *
 * Returns: the integer, or @fallback
 *
 * Since: 1.2
 */
gint64
mcp_json_object_get_int (JsonObject *object, const char *key, gint64 fallback)
{
  gint64 integer;

  return mcp_json_node_to_int (mcp_json_object_get (object, key), &integer) ? integer : fallback;
}

/**
 * mcp_json_object_get_double:
 * @object: (nullable): an object
 * @key: the name of a member
 * @fallback: the result for anything else
 *
 * Gets the double that is nearest to a member that is a number.
 *
 * Returns: the double, or @fallback
 *
 * Since: 1.2
 */
double
mcp_json_object_get_double (JsonObject *object, const char *key, double fallback)
{
  return mcp_json_node_get_double (mcp_json_object_get (object, key), fallback);
}

/**
 * mcp_json_array_get_length:
 * @array: (nullable): an array
 *
 * Counts the items of an array.
 *
 * Returns: their number, which is 0 for %NULL
 *
 * Since: 1.2
 */
guint
mcp_json_array_get_length (JsonArray *array)
{
  return array != NULL ? json_array_get_length (array) : 0;
}
