/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "openapi-schema.h"

#include "http-json.h"

/* Further ones are left out, which leaves more for the API itself to check. */
#define MAX_PARTS 128

static JsonArray *
get_any_branches (JsonObject *part)
{
  return mcp_json_object_get_array (part, "oneOf") ?: mcp_json_object_get_array (part, "anyOf");
}

/* OpenAPI 3.1 spells "nullable" as a choice between a schema and null. Returns that schema. */
static JsonObject *
get_nullable_branch (JsonObject *part)
{
  JsonArray *branches = get_any_branches (part);

  for (guint i = 0; mcp_json_array_get_length (branches) == 2 && i < 2; i++)
    {
      JsonObject *branch = mcp_json_node_get_object (json_array_get_element (branches, i));

      if (g_strcmp0 (mcp_json_object_get_string (branch, "type"), "null") == 0)
        return mcp_json_node_get_object (json_array_get_element (branches, 1 - i));
    }

  return NULL;
}

JsonArray *
openapi_schema_part_get_branches (JsonObject *part)
{
  return get_nullable_branch (part) == NULL ? get_any_branches (part) : NULL;
}

static gboolean
add_part (OpenapiSchema *self, JsonObject *part, GError **error)
{
  JsonArray *all = mcp_json_object_get_array (part, "allOf");

  if (part == NULL || self->parts->len >= MAX_PARTS || g_ptr_array_find (self->parts, part, NULL))
    return TRUE;

  g_ptr_array_add (self->parts, part);

  if (mcp_json_object_get_string (part, "$ref") != NULL)
    {
      JsonObject *target = openapi_document_follow (self->document, part, error);

      if (target == NULL || !add_part (self, target, error))
        return FALSE;
    }

  for (guint i = 0; i < MIN (mcp_json_array_get_length (all), MAX_PARTS); i++)
    if (!add_part (self, mcp_json_node_get_object (json_array_get_element (all, i)), error))
      return FALSE;

  return add_part (self, get_nullable_branch (part), error);
}

OpenapiSchema *
openapi_schema_new (OpenapiDocument *document, JsonNode *node, GError **error)
{
  g_autoptr (OpenapiSchema) self = g_new0 (OpenapiSchema, 1);

  self->document = document;
  self->parts = g_ptr_array_new ();
  return add_part (self, mcp_json_node_get_object (node), error) ? g_steal_pointer (&self) : NULL;
}

/* From what each part has under @keyword, and there under @name if that is given. */
static OpenapiSchema *
new_descendant (const OpenapiSchema *self, const char *keyword, const char *name, GError **error)
{
  g_autoptr (OpenapiSchema) descendant = openapi_schema_new (self->document, NULL, NULL);

  for (guint i = 0; i < self->parts->len; i++)
    {
      JsonObject *child = mcp_json_object_get_object (self->parts->pdata[i], keyword);

      if (!add_part (descendant, name != NULL ? mcp_json_object_get_object (child, name) : child,
                     error))
        return NULL;
    }

  return g_steal_pointer (&descendant);
}

OpenapiSchema *
openapi_schema_new_child (const OpenapiSchema *self, const char *keyword, GError **error)
{
  return new_descendant (self, keyword, NULL, error);
}

OpenapiSchema *
openapi_schema_new_property (const OpenapiSchema *self, const char *name, GError **error)
{
  return new_descendant (self, "properties", name, error);
}

void
openapi_schema_free (OpenapiSchema *self)
{
  g_ptr_array_unref (self->parts);
  g_free (self);
}

JsonNode *
openapi_schema_get (const OpenapiSchema *self, const char *keyword)
{
  JsonNode *value = NULL;

  for (guint i = 0; value == NULL && i < self->parts->len; i++)
    value = json_object_get_member (self->parts->pdata[i], keyword);

  return value;
}

const char *
openapi_schema_get_text (const OpenapiSchema *self, const char *keyword)
{
  return openapi_document_get_text (self->document, openapi_schema_get (self, keyword));
}

gboolean
openapi_schema_has_flag (const OpenapiSchema *self, const char *keyword)
{
  for (guint i = 0; i < self->parts->len; i++)
    if (mcp_json_object_get_boolean (self->parts->pdata[i], keyword, FALSE))
      return TRUE;

  return FALSE;
}

gboolean
openapi_schema_has_type (const OpenapiSchema *self, const char *type)
{
  JsonNode *value = openapi_schema_get (self, "type");
  JsonArray *several = mcp_json_node_get_array (value);

  /* YAML's [string, null] has a null in place of its name. */
  for (guint i = 0; i < mcp_json_array_get_length (several); i++)
    if (g_str_equal (mcp_json_node_get_string (json_array_get_element (several, i)) ?: "null",
                     type))
      return TRUE;

  return g_strcmp0 (mcp_json_node_get_string (value), type) == 0;
}

gboolean
openapi_schema_allows_null (const OpenapiSchema *self)
{
  JsonArray *choices = mcp_json_node_get_array (openapi_schema_get (self, "enum"));

  for (guint i = 0; i < mcp_json_array_get_length (choices); i++)
    if (json_array_get_null_element (choices, i))
      return TRUE;

  for (guint i = 0; i < self->parts->len; i++)
    if (get_nullable_branch (self->parts->pdata[i]) != NULL)
      return TRUE;

  return openapi_schema_has_flag (self, "nullable") ||
         openapi_schema_has_flag (self, "x-nullable") || openapi_schema_has_type (self, "null");
}

gboolean
openapi_schema_is_binary (const OpenapiSchema *self)
{
  return g_strcmp0 (openapi_schema_get_text (self, "format"), "binary") == 0 ||
         openapi_schema_has_type (self, "file") ||
         (openapi_schema_get (self, "contentMediaType") != NULL &&
          openapi_schema_get (self, "contentEncoding") == NULL);
}

static void
add_once (GPtrArray *names, GHashTable *seen, const char *name)
{
  if (name != NULL && g_hash_table_add (seen, (gpointer) name))
    g_ptr_array_add (names, (gpointer) name);
}

GPtrArray *
openapi_schema_list_properties (const OpenapiSchema *self)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  GPtrArray *names = g_ptr_array_new ();

  for (guint i = 0; i < self->parts->len; i++)
    {
      g_autoptr (GList) keys =
          http_json_list_keys (mcp_json_object_get_object (self->parts->pdata[i], "properties"));

      for (GList *l = keys; l != NULL; l = l->next)
        add_once (names, seen, l->data);
    }

  return names;
}

GPtrArray *
openapi_schema_list_required (const OpenapiSchema *self)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  GPtrArray *names = g_ptr_array_new ();

  for (guint i = 0; i < self->parts->len; i++)
    {
      JsonArray *required = mcp_json_object_get_array (self->parts->pdata[i], "required");

      for (guint k = 0; k < mcp_json_array_get_length (required); k++)
        add_once (names, seen,
                  openapi_document_get_text (self->document, json_array_get_element (required, k)));
    }

  return names;
}
