/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http-encode.h"

#include "http-json.h"

static void
append_escaped (GString *out, JsonNode *value)
{
  g_autofree char *text = http_json_to_text (value);

  g_string_append_uri_escaped (out, text, NULL, FALSE);
}

/* The items of an array, or the keys and values of an object, with @separator between them. */
static void
append_joined (GString *out, JsonNode *value, const char *separator)
{
  JsonArray *array = http_json_as_array (value);
  JsonObject *object = http_json_as_object (value);
  g_autoptr (GList) keys = http_json_list_keys (object);

  if (array == NULL && object == NULL)
    append_escaped (out, value);

  for (guint i = 0; i < http_json_count (array); i++)
    {
      g_string_append (out, i > 0 ? separator : "");
      append_escaped (out, json_array_get_element (array, i));
    }

  for (GList *l = keys; l != NULL; l = l->next)
    {
      g_string_append (out, l != keys ? separator : "");
      g_string_append_uri_escaped (out, l->data, NULL, FALSE);
      g_string_append (out, separator);
      append_escaped (out, http_json_get (object, l->data));
    }
}

/* No escape keeps "." and ".." from being read as steps through the path. */
static gboolean
has_dot_segment (const char *path)
{
  g_autofree char *bare = g_strndup (path, strcspn (path, "?"));
  g_auto (GStrv) segments = g_strsplit (bare, "/", -1);

  return g_strv_contains ((const char *const *) segments, ".") ||
         g_strv_contains ((const char *const *) segments, "..");
}

char *
http_encode_path (McpTool *tool, const char *pattern, JsonObject *arguments, GError **error)
{
  g_auto (GStrv) parts = mcp_placeholders_split (tool, pattern);
  g_autoptr (GString) path = g_string_new (parts[0]);

  for (char **part = parts + 1; *part != NULL; part += 2)
    {
      JsonNode *value = http_json_get (arguments, part[0]);
      gsize start = path->len;
      gboolean empty;

      if (value != NULL && !JSON_NODE_HOLDS_NULL (value))
        append_joined (path, value, ",");
      empty = path->len == start;
      g_string_append (path, part[1]);

      if (empty || (part[2] == NULL && has_dot_segment (path->str)))
        {
          g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                       "An argument that goes into the URL's path, such as \"%s\", cannot be "
                       "absent, empty, \".\" or \"..\".",
                       part[0]);
          return NULL;
        }
    }

  return g_string_free (g_steal_pointer (&path), FALSE);
}

static void
begin_pair (GString *out, const char *name)
{
  if (out->len > 0)
    g_string_append_c (out, '&');
  g_string_append_uri_escaped (out, name, NULL, FALSE);
  g_string_append_c (out, '=');
}

static void
append_pair (GString *out, const char *name, const char *value)
{
  begin_pair (out, name);
  g_string_append_uri_escaped (out, value, NULL, FALSE);
}

/* A pair for each item, and name[key] for each member. Without a @name, just the key. */
static void
append_exploded (GString *out, const char *name, JsonNode *value)
{
  JsonArray *array = http_json_as_array (value);
  JsonObject *object = http_json_as_object (value);
  g_autoptr (GList) keys = http_json_list_keys (object);

  if (JSON_NODE_HOLDS_VALUE (value))
    {
      begin_pair (out, name);
      append_escaped (out, value);
    }

  for (guint i = 0; i < http_json_count (array); i++)
    {
      JsonNode *item = json_array_get_element (array, i);
      g_autofree char *indexed = g_strdup_printf ("%s[%u]", name, i);

      append_exploded (out, JSON_NODE_HOLDS_VALUE (item) ? name : indexed, item);
    }

  for (GList *l = keys; l != NULL; l = l->next)
    {
      const char *key = l->data;
      g_autofree char *nested =
          name != NULL ? g_strdup_printf ("%s[%s]", name, key) : g_strdup (key);

      append_exploded (out, nested, http_json_get (object, key));
    }
}

/* The styles are those of OpenAPI's query parameters, and "json". */
static void
append_styled (GString *out, const char *name, JsonObject *pattern, JsonObject *arguments)
{
  JsonNode *value = http_json_get (arguments, http_json_get_string (pattern, "argument"));
  const char *style = json_object_get_string_member_with_default (pattern, "style", "form");
  gboolean is_form = g_str_equal (style, "form");

  if (value == NULL || JSON_NODE_HOLDS_NULL (value))
    return;

  if (g_str_equal (style, "json"))
    {
      g_autofree char *text = mcp_json_to_string (value, FALSE);

      append_pair (out, name, text);
    }
  else if (g_str_equal (style, "deepObject") || http_json_get_boolean (pattern, "explode", is_form))
    append_exploded (out, is_form && JSON_NODE_HOLDS_OBJECT (value) ? NULL : name, value);
  else
    {
      begin_pair (out, name);
      append_joined (out, value,
                     is_form                                ? ","
                     : g_str_equal (style, "pipeDelimited") ? "|"
                                                            : "%20");
    }
}

char *
http_encode_query (McpTool *tool, JsonObject *patterns, JsonObject *arguments, GError **error)
{
  g_autoptr (GList) names = http_json_list_keys (patterns);
  g_autoptr (GString) query = g_string_new (NULL);

  for (GList *l = names; l != NULL; l = l->next)
    {
      JsonNode *pattern = http_json_get (patterns, l->data);
      g_autofree char *text = NULL;
      g_auto (GStrv) values = NULL;

      if (JSON_NODE_HOLDS_OBJECT (pattern))
        {
          append_styled (query, l->data, json_node_get_object (pattern), arguments);
          continue;
        }

      text = http_json_to_text (pattern);
      values = mcp_placeholders_fill (tool, text, arguments, NULL, NULL, error);
      if (values == NULL)
        return NULL;
      for (char **value = values; *value != NULL; value++)
        append_pair (query, l->data, *value);
    }

  return g_string_free (g_steal_pointer (&query), FALSE);
}

/* A header has no escapes; McpUpstreamCall refuses a value that would leave its line. */
char *
http_encode_header (McpTool *tool, const char *pattern, JsonObject *arguments, GError **error)
{
  g_auto (GStrv) values = mcp_placeholders_fill (tool, pattern, arguments, NULL, NULL, error);

  return values != NULL && values[0] != NULL ? g_strjoinv (",", values) : NULL;
}

GBytes *
http_encode_body (McpTool *tool, JsonNode *pattern, const char *content_type, JsonObject *arguments)
{
  g_autoptr (JsonNode) value = mcp_placeholders_fill_json (tool, pattern, arguments);
  char *text;

  if (value == NULL)
    return NULL;

  if (http_media_type_is_form (content_type) && JSON_NODE_HOLDS_OBJECT (value))
    {
      GString *form = g_string_new (NULL);

      append_exploded (form, NULL, value);
      return g_string_free_to_bytes (form);
    }

  text = http_media_type_is_json (content_type) ? mcp_json_to_string (value, FALSE)
                                                : http_json_to_text (value);
  return g_bytes_new_take (text, strlen (text));
}
