/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http-json.h"

JsonNode *
http_json_get (JsonObject *object, const char *key)
{
  return object != NULL ? json_object_get_member (object, key) : NULL;
}

JsonObject *
http_json_as_object (JsonNode *node)
{
  return node != NULL && JSON_NODE_HOLDS_OBJECT (node) ? json_node_get_object (node) : NULL;
}

JsonArray *
http_json_as_array (JsonNode *node)
{
  return node != NULL && JSON_NODE_HOLDS_ARRAY (node) ? json_node_get_array (node) : NULL;
}

const char *
http_json_as_string (JsonNode *node)
{
  if (node == NULL || json_node_get_value_type (node) != G_TYPE_STRING)
    return NULL;

  return json_node_get_string (node);
}

JsonObject *
http_json_get_object (JsonObject *object, const char *key)
{
  return http_json_as_object (http_json_get (object, key));
}

JsonArray *
http_json_get_array (JsonObject *object, const char *key)
{
  return http_json_as_array (http_json_get (object, key));
}

const char *
http_json_get_string (JsonObject *object, const char *key)
{
  return http_json_as_string (http_json_get (object, key));
}

gboolean
http_json_get_boolean (JsonObject *object, const char *key, gboolean fallback)
{
  JsonNode *node = http_json_get (object, key);

  if (node == NULL || json_node_get_value_type (node) != G_TYPE_BOOLEAN)
    return fallback;

  return json_node_get_boolean (node);
}

guint
http_json_count (JsonArray *array)
{
  return array != NULL ? json_array_get_length (array) : 0;
}

GList *
http_json_list_keys (JsonObject *object)
{
  return object != NULL ? json_object_get_members (object) : NULL;
}

JsonObject *
http_json_copy_object (JsonObject *object)
{
  g_autoptr (GList) keys = http_json_list_keys (object);
  JsonObject *copy = json_object_new ();

  for (GList *l = keys; l != NULL; l = l->next)
    {
      JsonObject *child = http_json_get_object (object, l->data);

      if (child != NULL)
        json_object_set_object_member (copy, l->data, http_json_copy_object (child));
      else
        json_object_set_member (copy, l->data, json_object_dup_member (object, l->data));
    }

  return copy;
}

char *
http_json_to_text (JsonNode *node)
{
  const char *string = http_json_as_string (node);

  return string != NULL ? g_strdup (string) : mcp_json_to_string (node, FALSE);
}

static char *
strip_parameters (const char *type)
{
  return g_strstrip (g_ascii_strdown (type, strcspn (type, ";")));
}

gboolean
http_media_type_is_json (const char *type)
{
  g_autofree char *bare = strip_parameters (type);

  return g_str_has_suffix (bare, "/json") || g_str_has_suffix (bare, "+json");
}

gboolean
http_media_type_is_form (const char *type)
{
  g_autofree char *bare = strip_parameters (type);

  return g_str_equal (bare, "application/x-www-form-urlencoded");
}
