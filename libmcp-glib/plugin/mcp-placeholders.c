/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "plugin/mcp-placeholders.h"

#include "runtime/mcp-error.h"
#include "json/mcp-json.h"

static JsonNode *
get_value (JsonObject *object, const char *name)
{
  JsonNode *value = object != NULL ? json_object_get_member (object, name) : NULL;

  return value != NULL && !JSON_NODE_HOLDS_NULL (value) ? value : NULL;
}

static JsonObject *
as_object (JsonNode *node)
{
  return node != NULL && JSON_NODE_HOLDS_OBJECT (node) ? json_node_get_object (node) : NULL;
}

static gboolean
is_string (JsonNode *node)
{
  return JSON_NODE_HOLDS_VALUE (node) && json_node_get_value_type (node) == G_TYPE_STRING;
}

/* The name of the placeholder at the start of @text, if there is one. */
static char *
read_name (const char *text, JsonObject *properties)
{
  g_autofree char *name = NULL;
  gsize length;

  if (*text != '{')
    return NULL;

  length = strcspn (text + 1, "{}");
  if (text[1 + length] != '}')
    return NULL;

  name = g_strndup (text + 1, length);
  return get_value (properties, name) != NULL ? g_steal_pointer (&name) : NULL;
}

/**
 * mcp_placeholders_split:
 * @tool: the tool whose input schema names the arguments
 * @text: text with placeholders
 *
 * Takes @text apart, for a module that binds values and does not insert them.
 *
 * `{name}` is a placeholder only if the schema has the property `name`. `{{` and `}}` are
 * literal braces.
 *
 * Returns: (transfer full) (array zero-terminated=1): literal text and names in turn. The first
 *   and the last are literal, and may be empty
 */
char **
mcp_placeholders_split (McpTool *tool, const char *text)
{
  g_autoptr (GStrvBuilder) parts = g_strv_builder_new ();
  g_autoptr (GString) literal = g_string_new (NULL);
  JsonObject *properties;

  g_return_val_if_fail (MCP_IS_TOOL (tool), NULL);
  g_return_val_if_fail (text != NULL, NULL);

  properties = as_object (get_value (as_object (mcp_tool_get_input_schema (tool)), "properties"));

  while (*text != '\0')
    {
      g_autofree char *name = read_name (text, properties);

      if (name != NULL)
        {
          g_strv_builder_add (parts, literal->str);
          g_strv_builder_add (parts, name);
          g_string_truncate (literal, 0);
          text += strlen (name) + strlen ("{}");
        }
      else
        {
          g_string_append_c (literal, *text);
          text += (*text == '{' || *text == '}') && text[1] == *text ? 2 : 1;
        }
    }

  g_strv_builder_add (parts, literal->str);
  return g_strv_builder_end (parts);
}

static gboolean
lacks_value (char **parts, JsonObject *arguments)
{
  for (; parts[1] != NULL; parts += 2)
    if (get_value (arguments, parts[1]) == NULL)
      return TRUE;

  return FALSE;
}

/* Builds one string, with @item, if that is given, in the place of an array. */
static char *
join (char **parts,
      JsonObject *arguments,
      JsonNode *item,
      McpPlaceholderFunc encode,
      gpointer user_data,
      GError **error)
{
  g_autoptr (GString) out = g_string_new (parts[0]);

  for (; parts[1] != NULL; parts += 2)
    {
      JsonNode *value = get_value (arguments, parts[1]);
      g_autofree char *encoded = NULL;
      g_autofree char *text = NULL;

      if (item != NULL && JSON_NODE_HOLDS_ARRAY (value))
        value = item;
      text = is_string (value) ? json_node_dup_string (value) : mcp_json_to_string (value, FALSE);

      if (encode != NULL && (encoded = encode (parts[1], text, out->str, user_data, error)) == NULL)
        return NULL;

      g_string_append (out, encoded != NULL ? encoded : text);
      g_string_append (out, parts[2]);
    }

  return g_string_free (g_steal_pointer (&out), FALSE);
}

static gboolean
find_array (char **parts, JsonObject *arguments, JsonArray **array, GError **error)
{
  const char *name = NULL;

  for (; parts[1] != NULL; parts += 2)
    {
      JsonNode *value = get_value (arguments, parts[1]);

      if (!JSON_NODE_HOLDS_ARRAY (value))
        continue;

      if (name != NULL && !g_str_equal (name, parts[1]))
        {
          g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                       "\"%s\" and \"%s\" fill the same text, so only one of them can be an array",
                       name, parts[1]);
          return FALSE;
        }

      name = parts[1];
      *array = json_node_get_array (value);
    }

  return TRUE;
}

/**
 * mcp_placeholders_fill:
 * @tool: the tool whose input schema names the arguments
 * @text: text with placeholders, as for [func@placeholders_split]
 * @arguments: (nullable): the arguments of a call
 * @encode: (scope call) (closure user_data) (nullable): encodes each value
 * @user_data: data for @encode
 * @error: return location for an error
 *
 * Fills the placeholders of one command-line argument, query value or the like.
 *
 * A value that is not a string is written as JSON. What a value holds is never read as a
 * placeholder.
 *
 * Returns: (transfer full) (array zero-terminated=1): no string if a value is absent or null,
 *   one for each item if a value is an array, and else one; or `NULL` on error
 */
char **
mcp_placeholders_fill (McpTool *tool,
                       const char *text,
                       JsonObject *arguments,
                       McpPlaceholderFunc encode,
                       gpointer user_data,
                       GError **error)
{
  g_autoptr (GStrvBuilder) filled = g_strv_builder_new ();
  g_auto (GStrv) parts = mcp_placeholders_split (tool, text);
  JsonArray *array = NULL;

  g_return_val_if_fail (parts != NULL, NULL);

  if (lacks_value (parts, arguments))
    return g_strv_builder_end (filled);

  if (!find_array (parts, arguments, &array, error))
    return NULL;

  for (guint i = 0; i < (array != NULL ? json_array_get_length (array) : 1); i++)
    {
      JsonNode *item = array != NULL ? json_array_get_element (array, i) : NULL;
      g_autofree char *joined = NULL;

      if (item != NULL && JSON_NODE_HOLDS_NULL (item))
        continue;

      joined = join (parts, arguments, item, encode, user_data, error);
      if (joined == NULL)
        return NULL;
      g_strv_builder_add (filled, joined);
    }

  return g_strv_builder_end (filled);
}

static JsonNode *
fill_string (McpTool *tool, const char *text, JsonObject *arguments)
{
  g_auto (GStrv) parts = mcp_placeholders_split (tool, text);
  g_autofree char *joined = NULL;

  if (g_strv_length (parts) == 3 && *parts[0] == '\0' && *parts[2] == '\0')
    {
      JsonNode *value = arguments != NULL ? json_object_get_member (arguments, parts[1]) : NULL;

      return value != NULL ? json_node_copy (value) : NULL;
    }

  if (lacks_value (parts, arguments))
    return NULL;

  joined = join (parts, arguments, NULL, NULL, NULL, NULL);
  return json_node_init_string (json_node_alloc (), joined);
}

static JsonNode *
fill_object (McpTool *tool, JsonObject *pattern, JsonObject *arguments)
{
  g_autoptr (JsonObject) object = json_object_new ();
  JsonObjectIter iter;
  const char *key;
  JsonNode *member;

  json_object_iter_init_ordered (&iter, pattern);
  while (json_object_iter_next_ordered (&iter, &key, &member))
    {
      JsonNode *filled = mcp_placeholders_fill_json (tool, member, arguments);

      if (filled != NULL)
        json_object_set_member (object, key, filled);
    }

  return json_node_init_object (json_node_alloc (), object);
}

static JsonNode *
fill_array (McpTool *tool, JsonArray *pattern, JsonObject *arguments)
{
  g_autoptr (JsonArray) array = json_array_new ();

  for (guint i = 0; i < json_array_get_length (pattern); i++)
    {
      JsonNode *filled =
          mcp_placeholders_fill_json (tool, json_array_get_element (pattern, i), arguments);

      if (filled != NULL)
        json_array_add_element (array, filled);
    }

  return json_node_init_array (json_node_alloc (), array);
}

/**
 * mcp_placeholders_fill_json:
 * @tool: the tool whose input schema names the arguments
 * @pattern: a value whose strings have placeholders, as for [func@placeholders_split]
 * @arguments: (nullable): the arguments of a call
 *
 * Fills the placeholders of a JSON value, such as the body of a request.
 *
 * A string that is one placeholder and nothing else becomes the value itself, whatever its type.
 * A member or item that needs an absent value is left out.
 *
 * Returns: (transfer full) (nullable): the value, or `NULL` if all of it was left out
 */
JsonNode *
mcp_placeholders_fill_json (McpTool *tool, JsonNode *pattern, JsonObject *arguments)
{
  g_return_val_if_fail (MCP_IS_TOOL (tool), NULL);
  g_return_val_if_fail (pattern != NULL, NULL);

  if (JSON_NODE_HOLDS_OBJECT (pattern))
    return fill_object (tool, json_node_get_object (pattern), arguments);
  if (JSON_NODE_HOLDS_ARRAY (pattern))
    return fill_array (tool, json_node_get_array (pattern), arguments);
  if (is_string (pattern))
    return fill_string (tool, json_node_get_string (pattern), arguments);

  return json_node_copy (pattern);
}
