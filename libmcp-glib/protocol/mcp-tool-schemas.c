/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

/* What the protocol, its old revisions and hosts demand of a tool's schemas. */

#include "protocol/mcp-tool-schemas-private.h"

#include "protocol/mcp-node-private.h"

#include <glib/gi18n-lib.h>

static const char *const combinators[] = { "allOf", "anyOf", "oneOf" };

/* The keyword by which @schema combines others, or NULL. */
static const char *
find_combinator (JsonObject *schema)
{
  for (gsize i = 0; i < G_N_ELEMENTS (combinators); i++)
    if (mcp_json_object_get (schema, combinators[i]) != NULL)
      return combinators[i];

  return NULL;
}

static gboolean
has_type (JsonObject *schema, const char *type)
{
  return g_strcmp0 (mcp_json_object_get_string (schema, "type"), type) == 0;
}

static void
add_key_argument (JsonObject *schema, const char *name)
{
  JsonObject *properties = mcp_object_ensure_object (schema, "properties");
  JsonObject *argument;

  if (json_object_has_member (properties, name))
    return;

  argument = mcp_object_ensure_object (properties, name);
  mcp_object_set_string (argument, "type", "string");
  mcp_object_set_string (argument, "description",
                         "A unique key for this operation. Repeating the call with the same key "
                         "returns the first result and does not run the operation again.");
}

gboolean
mcp_tool_schemas_complete (JsonObject *schema, const char *key_argument, GError **error)
{
  if (!json_object_has_member (schema, "type"))
    mcp_object_set_string (schema, "type", "object");
  else if (!has_type (schema, "object"))
    return mcp_set_invalid_data (error, "The \"type\" of inputSchema must be \"object\"");

  if (json_object_has_member (schema, "properties") &&
      mcp_json_object_get_object (schema, "properties") == NULL)
    return mcp_set_invalid_data (error, "The \"properties\" of inputSchema must be an object");

  /* Some model APIs refuse a schema that has no "properties", even for no arguments. */
  if (find_combinator (schema) == NULL && !json_object_has_member (schema, "$ref"))
    mcp_object_ensure_object (schema, "properties");

  if (key_argument != NULL)
    add_key_argument (schema, key_argument);

  return TRUE;
}

/* true is {} and false is {"not": {}}. */
static void
spell_out_boolean_properties (JsonObject *schema)
{
  JsonObject *properties = mcp_json_object_get_object (schema, "properties");
  g_autoptr (GList) names = properties != NULL ? json_object_get_members (properties) : NULL;

  for (const GList *l = names; l != NULL; l = l->next)
    {
      JsonNode *property = json_object_get_member (properties, l->data);
      g_autoptr (JsonObject) spelt = NULL;

      if (json_node_get_value_type (property) != G_TYPE_BOOLEAN)
        continue;

      spelt = json_object_new ();
      if (!json_node_get_boolean (property))
        mcp_object_ensure_object (spelt, "not");
      json_object_set_object_member (properties, l->data, g_steal_pointer (&spelt));
    }
}

static gboolean
has_boolean_property (JsonObject *schema)
{
  JsonObject *properties = mcp_json_object_get_object (schema, "properties");
  JsonObjectIter iter;
  JsonNode *property;

  if (properties == NULL)
    return FALSE;

  json_object_iter_init (&iter, properties);
  while (json_object_iter_next (&iter, NULL, &property))
    if (json_node_get_value_type (property) == G_TYPE_BOOLEAN)
      return TRUE;

  return FALSE;
}

gboolean
mcp_tool_schemas_fit_handshake (JsonObject *definition)
{
  JsonObject *output = mcp_json_object_get_object (definition, "outputSchema");

  return (output == NULL || has_type (output, "object")) && !has_boolean_property (output) &&
         !has_boolean_property (mcp_json_object_get_object (definition, "inputSchema"));
}

void
mcp_tool_schemas_degrade (JsonObject *definition, McpRevision revision)
{
  if (!mcp_revision_has (revision, MCP_HAS_STRUCTURED_CONTENT) ||
      (!mcp_revision_has (revision, MCP_HAS_ANY_STRUCTURED_CONTENT) &&
       !has_type (mcp_json_object_get_object (definition, "outputSchema"), "object")))
    json_object_remove_member (definition, "outputSchema");

  if (!mcp_revision_has (revision, MCP_HAS_BOOLEAN_SCHEMAS))
    {
      spell_out_boolean_properties (mcp_json_object_get_object (definition, "inputSchema"));
      spell_out_boolean_properties (mcp_json_object_get_object (definition, "outputSchema"));
    }
}

static gboolean
visit_subschemas (JsonNode *node,
                  McpSchemaVisitor visitor,
                  GPtrArray *path,
                  gboolean direct,
                  gpointer data)
{
  static const char *const maps[] = {
    "properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions",
    NULL
  };
  static const char *const subschemas[] = { "allOf",
                                            "anyOf",
                                            "oneOf",
                                            "not",
                                            "if",
                                            "then",
                                            "else",
                                            "items",
                                            "prefixItems",
                                            "additionalItems",
                                            "unevaluatedItems",
                                            "contains",
                                            "propertyNames",
                                            "additionalProperties",
                                            "unevaluatedProperties",
                                            "contentSchema",
                                            NULL };
  JsonObject *schema = mcp_json_node_get_object (node);
  gboolean more = TRUE;

  if (node != NULL && JSON_NODE_HOLDS_ARRAY (node))
    {
      JsonArray *array = json_node_get_array (node);

      for (guint i = 0; more && i < json_array_get_length (array); i++)
        more = visit_subschemas (json_array_get_element (array, i), visitor, path, FALSE, data);
    }

  if (schema == NULL)
    return more;

  more = visitor (schema, path, direct, data);

  for (gsize i = 0; more && subschemas[i] != NULL; i++)
    more =
        visit_subschemas (mcp_json_object_get (schema, subschemas[i]), visitor, path, FALSE, data);

  for (gsize i = 0; more && maps[i] != NULL; i++)
    {
      JsonObject *map = mcp_json_object_get_object (schema, maps[i]);
      JsonObjectIter iter;
      const char *name;
      JsonNode *child;

      if (map == NULL)
        continue;

      json_object_iter_init_ordered (&iter, map);
      while (more && json_object_iter_next_ordered (&iter, &name, &child))
        {
          g_ptr_array_add (path, (gpointer) name);
          more = visit_subschemas (child, visitor, path,
                                   direct && g_str_equal (maps[i], "properties"), data);
          g_ptr_array_remove_index (path, path->len - 1);
        }
    }

  return more;
}

gboolean
mcp_tool_schemas_visit (JsonNode *schema, McpSchemaVisitor visitor, gpointer data)
{
  g_autoptr (GPtrArray) path = g_ptr_array_new_null_terminated (8, NULL, TRUE);

  return visit_subschemas (schema, visitor, path, TRUE, data);
}

static gboolean
has_no_ref (JsonObject *schema, GPtrArray *path, gboolean direct, gpointer data)
{
  return !json_object_has_member (schema, "$ref");
}

static gboolean
lint_array (JsonObject *schema, GPtrArray *path, gboolean direct, gpointer warnings)
{
  if (has_type (schema, "array") && !json_object_has_member (schema, "items"))
    {
      g_autofree char *name = g_strjoinv (".", (GStrv) path->pdata);

      g_ptr_array_add (
          warnings,
          g_strdup_printf (_ ("Some hosts refuse an array without “items”, as in “%s”"), name));
    }

  return TRUE;
}

void
mcp_tool_schemas_lint (JsonNode *input_schema, GPtrArray *warnings)
{
  const char *combinator = find_combinator (mcp_json_node_get_object (input_schema));

  if (combinator != NULL)
    g_ptr_array_add (
        warnings,
        g_strdup_printf (_ ("Some hosts refuse “%s” at the root of the input schema"), combinator));

  if (!mcp_tool_schemas_visit (input_schema, has_no_ref, NULL))
    g_ptr_array_add (warnings, g_strdup (_ ("Some hosts refuse “$ref” in the input schema")));

  mcp_tool_schemas_visit (input_schema, lint_array, warnings);
}
