/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

/* A tool's schemas: completing and compiling them, and what old revisions and hosts make of them.
 */

#include "protocol/mcp-node-private.h"
#include "protocol/mcp-tool-private.h"
#include "runtime/mcp-error.h"
#include "json/mcp-schema-private.h"

#include <glib/gi18n-lib.h>

#define MAX_PORTABLE_NAME 64

static const char *const combinators[] = { "allOf", "anyOf", "oneOf" };

/* The keyword by which @schema combines others, or NULL. */
static const char *
find_combinator (JsonObject *schema)
{
  for (gsize i = 0; i < G_N_ELEMENTS (combinators); i++)
    if (mcp_object_get (schema, combinators[i]) != NULL)
      return combinators[i];

  return NULL;
}

static gboolean
has_type (JsonObject *schema, const char *type)
{
  return g_strcmp0 (mcp_object_get_string (schema, "type"), type) == 0;
}

static void
add_idempotency_argument (JsonObject *schema)
{
  JsonObject *properties = mcp_object_ensure_object (schema, "properties");
  JsonObject *argument;

  if (json_object_has_member (properties, MCP_TOOL_IDEMPOTENCY_ARGUMENT))
    return;

  argument = mcp_object_ensure_object (properties, MCP_TOOL_IDEMPOTENCY_ARGUMENT);
  mcp_object_set_string (argument, "type", "string");
  mcp_object_set_string (argument, "description",
                         "A unique key for this operation. Repeating the call with the same key "
                         "returns the first result and does not run the operation again.");
}

static gboolean
complete_input_schema (McpTool *self, GError **error)
{
  JsonObject *schema = mcp_object_ensure_object (self->parent_instance.definition, "inputSchema");

  if (!json_object_has_member (schema, "type"))
    mcp_object_set_string (schema, "type", "object");
  else if (!has_type (schema, "object"))
    return mcp_set_invalid_data (error, "The \"type\" of inputSchema must be \"object\"");

  if (json_object_has_member (schema, "properties") &&
      mcp_object_get_object (schema, "properties") == NULL)
    return mcp_set_invalid_data (error, "The \"properties\" of inputSchema must be an object");

  /* Some model APIs refuse a schema that has no "properties", even for no arguments. */
  if (find_combinator (schema) == NULL && !json_object_has_member (schema, "$ref"))
    mcp_object_ensure_object (schema, "properties");

  if (self->idempotency)
    add_idempotency_argument (schema);

  return TRUE;
}

static gboolean
compile (McpFeature *feature, const char *member, McpSchema **validator, GError **error)
{
  JsonNode *schema = json_object_get_member (feature->definition, member);

  if (schema == NULL)
    return TRUE;

  *validator = mcp_schema_new (schema, error);
  if (*validator == NULL)
    g_prefix_error (error, "%s: ", member);

  return *validator != NULL;
}

gboolean
mcp_tool_prepare_schemas (McpFeature *feature, GError **error)
{
  McpTool *self = MCP_TOOL (feature);
  const GError *problem = self->input_error != NULL ? self->input_error : self->output_error;
  g_autoptr (McpSchema) input = NULL;
  g_autoptr (McpSchema) output = NULL;

  if (problem != NULL)
    {
      g_propagate_error (error, g_error_copy (problem));
      return FALSE;
    }

  if (!complete_input_schema (self, error))
    return FALSE;

  if (!self->validate)
    return TRUE;

  if (!mcp_tool_check_headers (self, error) || !compile (feature, "inputSchema", &input, error) ||
      !compile (feature, "outputSchema", &output, error))
    return FALSE;

  self->input_validator = g_steal_pointer (&input);
  self->output_validator = g_steal_pointer (&output);
  return TRUE;
}

gboolean
mcp_tool_check_arguments (McpTool *self,
                          McpJsonDocument *document,
                          McpJson *arguments,
                          gboolean coerce,
                          GError **error)
{
  McpSchemaFlags flags = MCP_SCHEMA_FLAGS_FILL_DEFAULTS | MCP_SCHEMA_FLAGS_PLAIN_INTEGERS |
                         (coerce ? MCP_SCHEMA_FLAGS_COERCE : 0);
  McpJsonFlaws roundings =
      self->exact_numbers ? 0 : MCP_JSON_FLAW_BEYOND_DOUBLE | MCP_JSON_FLAW_BEYOND_INTEGER;
  g_autoptr (GError) refusal = NULL;

  if (mcp_json_refuse_flaws (document, arguments, MCP_JSON_FLAWS_OF_TEXT, &refusal) &&
      (self->input_validator == NULL ||
       mcp_schema_check (self->input_validator, document, arguments, flags, &refusal)) &&
      mcp_json_refuse_flaws (document, arguments, roundings, &refusal))
    return TRUE;

  g_set_error_literal (error, MCP_ERROR,
                       g_error_matches (refusal, MCP_SCHEMA_ERROR, MCP_SCHEMA_ERROR_TOO_COMPLEX)
                           ? MCP_ERROR_TOO_LARGE
                           : MCP_ERROR_INVALID_ARGUMENTS,
                       refusal->message);
  return FALSE;
}

/* true is {} and false is {"not": {}}. */
static void
spell_out_boolean_properties (JsonObject *schema)
{
  JsonObject *properties = mcp_object_get_object (schema, "properties");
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

void
mcp_tool_degrade (McpFeature *feature, JsonObject *definition, McpRevision revision)
{
  const char *title = mcp_object_get_string (definition, "title");

  if (!mcp_revision_has (revision, MCP_HAS_STRUCTURED_CONTENT) ||
      (!mcp_revision_has (revision, MCP_HAS_ANY_STRUCTURED_CONTENT) &&
       !has_type (mcp_object_get_object (definition, "outputSchema"), "object")))
    json_object_remove_member (definition, "outputSchema");

  if (!mcp_revision_has (revision, MCP_HAS_BOOLEAN_SCHEMAS))
    {
      spell_out_boolean_properties (mcp_object_get_object (definition, "inputSchema"));
      spell_out_boolean_properties (mcp_object_get_object (definition, "outputSchema"));
    }

  if (!mcp_revision_has (revision, MCP_HAS_TOOL_ANNOTATIONS))
    json_object_remove_member (definition, "annotations");
  else if (!mcp_revision_has (revision, MCP_HAS_TITLES) && title != NULL)
    mcp_object_set_string (mcp_object_ensure_object (definition, "annotations"), "title", title);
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
  JsonObject *schema = mcp_node_get_object (node);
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
    more = visit_subschemas (mcp_object_get (schema, subschemas[i]), visitor, path, FALSE, data);

  for (gsize i = 0; more && maps[i] != NULL; i++)
    {
      JsonObject *map = mcp_object_get_object (schema, maps[i]);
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
mcp_tool_visit_input_schema (McpTool *self, McpSchemaVisitor visitor, gpointer data)
{
  g_autoptr (GPtrArray) path = g_ptr_array_new_null_terminated (8, NULL, TRUE);

  return visit_subschemas (mcp_tool_get_input_schema (self), visitor, path, TRUE, data);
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

GStrv
mcp_tool_lint (McpTool *self, const char *exposed_name)
{
  const char *name = exposed_name != NULL ? exposed_name : self->parent_instance.name;
  const char *combinator = find_combinator (mcp_node_get_object (mcp_tool_get_input_schema (self)));
  GPtrArray *warnings = g_ptr_array_new ();

  if (g_utf8_strlen (name, -1) > MAX_PORTABLE_NAME)
    g_ptr_array_add (warnings,
                     g_strdup_printf (_ ("Some hosts refuse a name of more than %d characters"),
                                      MAX_PORTABLE_NAME));

  if (name[strspn (name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-")] != '\0')
    g_ptr_array_add (
        warnings,
        g_strdup (_ ("Some hosts refuse a name with anything but A–Z, a–z, 0–9, “_” and “-”")));

  if (combinator != NULL)
    g_ptr_array_add (
        warnings,
        g_strdup_printf (_ ("Some hosts refuse “%s” at the root of the input schema"), combinator));

  if (!mcp_tool_visit_input_schema (self, has_no_ref, NULL))
    g_ptr_array_add (warnings, g_strdup (_ ("Some hosts refuse “$ref” in the input schema")));

  mcp_tool_visit_input_schema (self, lint_array, warnings);

  g_ptr_array_add (warnings, NULL);
  return (GStrv) g_ptr_array_free (warnings, FALSE);
}
