/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Checks the value of each keyword and stores it in its node. */

#include "config.h"

#include "json/mcp-schema-compiler-private.h"
#include "json/mcp-schema-run-private.h"

/* Up to here, comparing with each is cheaper than hashing. */
#define FEW_CHOICES 16

/* @field is where the result goes, or NULL for a keyword that is only checked. */
typedef gboolean (*CompileFunc) (McpSchemaCompiler *compiler,
                                 McpSchemaNode *node,
                                 const McpJson *value,
                                 gpointer field);

static gboolean
must_be (McpSchemaCompiler *compiler, const McpJson *value, const char *what)
{
  return mcp_schema_refuse (compiler, MCP_SCHEMA_ERROR_INVALID_SCHEMA, value, "must be %s", what);
}

static gboolean
compile_any (McpSchemaCompiler *compiler, McpSchemaNode *node, const McpJson *value, gpointer field)
{
  if (field != NULL)
    *(const McpJson **) field = value;
  return TRUE;
}

static gboolean
compile_text (McpSchemaCompiler *compiler,
              McpSchemaNode *node,
              const McpJson *value,
              gpointer field)
{
  return value->kind == MCP_JSON_STRING || must_be (compiler, value, "a string");
}

static gboolean
compile_flag (McpSchemaCompiler *compiler,
              McpSchemaNode *node,
              const McpJson *value,
              gpointer field)
{
  if (value->kind != MCP_JSON_BOOLEAN)
    return must_be (compiler, value, "true or false");

  if (field != NULL)
    *(gboolean *) field = value->boolean;
  return TRUE;
}

static gboolean
compile_array (McpSchemaCompiler *compiler,
               McpSchemaNode *node,
               const McpJson *value,
               gpointer field)
{
  if (value->kind != MCP_JSON_ARRAY)
    return must_be (compiler, value, "an array");

  return compile_any (compiler, node, value, field);
}

static gboolean
compile_number (McpSchemaCompiler *compiler,
                McpSchemaNode *node,
                const McpJson *value,
                gpointer field)
{
  if (!mcp_schema_types_allow (MCP_SCHEMA_TYPE_NUMBER, value))
    return must_be (compiler, value, "a number");

  return compile_any (compiler, node, value, field);
}

static gboolean
compile_divisor (McpSchemaCompiler *compiler,
                 McpSchemaNode *node,
                 const McpJson *value,
                 gpointer field)
{
  double number;

  if (!mcp_json_as_double (value, &number) || number <= 0)
    return must_be (compiler, value, "a number greater than 0");

  return compile_any (compiler, node, value, field);
}

static gboolean
compile_count (McpSchemaCompiler *compiler,
               McpSchemaNode *node,
               const McpJson *value,
               gpointer field)
{
  double number;

  if (!mcp_json_as_double (value, &number) || number < 0 || number != floor (number))
    return must_be (compiler, value, "an integer of 0 or more");

  *(guint *) field = (guint) MIN (number, G_MAXUINT);
  return TRUE;
}

static gboolean
add_type (McpSchemaCompiler *compiler, McpSchemaNode *node, const McpJson *name)
{
  static const char *const names[] = {
    [MCP_JSON_NULL] = "null",     [MCP_JSON_BOOLEAN] = "boolean", [MCP_JSON_INTEGER] = "integer",
    [MCP_JSON_DOUBLE] = "number", [MCP_JSON_STRING] = "string",   [MCP_JSON_ARRAY] = "array",
    [MCP_JSON_OBJECT] = "object",
  };

  for (guint kind = 0; kind < G_N_ELEMENTS (names); kind++)
    if (g_strcmp0 (mcp_json_as_string (name), names[kind]) == 0)
      {
        node->types |= kind == MCP_JSON_DOUBLE ? MCP_SCHEMA_TYPE_NUMBER : MCP_SCHEMA_TYPE (kind);
        return TRUE;
      }

  return must_be (
      compiler, name,
      "\"string\", \"integer\", \"number\", \"boolean\", \"array\", \"object\" or \"null\"");
}

static gboolean
compile_type (McpSchemaCompiler *compiler,
              McpSchemaNode *node,
              const McpJson *value,
              gpointer field)
{
  node->types = 0;
  if (value->kind != MCP_JSON_ARRAY || value->length == 0)
    return add_type (compiler, node, value);

  MCP_JSON_FOREACH (name, value)
    if (!add_type (compiler, node, name))
      return FALSE;

  return TRUE;
}

static gboolean
compile_enum (McpSchemaCompiler *compiler,
              McpSchemaNode *node,
              const McpJson *value,
              gpointer field)
{
  McpSchemaRun unlimited = { .work_left = G_MAXINT64 };

  if (!compile_array (compiler, node, value, field))
    return FALSE;

  if (value->length > FEW_CHOICES)
    node->hashed_choices = mcp_schema_hash_items (&unlimited, value);
  return TRUE;
}

static gboolean
compile_names (McpSchemaCompiler *compiler,
               McpSchemaNode *node,
               const McpJson *value,
               gpointer field)
{
  if (value->kind != MCP_JSON_ARRAY)
    return must_be (compiler, value, "an array of property names");

  MCP_JSON_FOREACH (name, value)
    if (!compile_text (compiler, node, name, NULL))
      return FALSE;

  return compile_any (compiler, node, value, field);
}

static gboolean
compile_names_map (McpSchemaCompiler *compiler,
                   McpSchemaNode *node,
                   const McpJson *value,
                   gpointer field)
{
  if (value->kind != MCP_JSON_OBJECT)
    return must_be (compiler, value, "an object");

  MCP_JSON_FOREACH (names, value)
    if (!compile_names (compiler, node, names, NULL))
      return FALSE;

  return compile_any (compiler, node, value, field);
}

static McpSchemaPattern *
get_pattern (McpSchemaCompiler *compiler, const McpJson *owner, const char *source, gsize length)
{
  GHashTable *patterns = compiler->schema->patterns;
  g_autoptr (GBytes) key = g_bytes_new_static (source, length);
  g_autoptr (GError) error = NULL;
  McpSchemaPattern *pattern = g_hash_table_lookup (patterns, key);

  if (pattern != NULL)
    return pattern;
  if (!mcp_schema_compiler_spend (compiler, 10000 + 50 * length))
    return NULL;

  pattern = mcp_schema_pattern_new (source, length, &error);
  if (pattern != NULL)
    g_hash_table_insert (patterns, g_steal_pointer (&key), pattern);
  else
    mcp_schema_refuse (compiler, MCP_SCHEMA_ERROR_INVALID_SCHEMA, owner,
                       "is not a usable regular expression: %s", error->message);

  return pattern;
}

static gboolean
compile_pattern (McpSchemaCompiler *compiler,
                 McpSchemaNode *node,
                 const McpJson *value,
                 gpointer field)
{
  if (!compile_text (compiler, node, value, NULL))
    return FALSE;

  node->pattern = get_pattern (compiler, value, value->string, value->length);
  return node->pattern != NULL;
}

static gboolean
compile_schema (McpSchemaCompiler *compiler,
                McpSchemaNode *node,
                const McpJson *value,
                gpointer field)
{
  McpSchemaNode *child = mcp_schema_ensure_node (compiler, value, node);

  if (field != NULL)
    *(McpSchemaNode **) field = child;
  return child != NULL;
}

static gboolean
append_schema (McpSchemaCompiler *compiler,
               McpSchemaNode *node,
               const McpJson *value,
               GPtrArray **list)
{
  McpSchemaNode *child = mcp_schema_ensure_node (compiler, value, node);

  if (child == NULL || list == NULL)
    return child != NULL;

  if (*list == NULL)
    *list = g_ptr_array_new ();
  g_ptr_array_add (*list, child);
  return TRUE;
}

static gboolean
append_schemas (McpSchemaCompiler *compiler,
                McpSchemaNode *node,
                const McpJson *container,
                GPtrArray **list)
{
  MCP_JSON_FOREACH (child, container)
    if (!append_schema (compiler, node, child, list))
      return FALSE;

  return TRUE;
}

static gboolean
compile_list (McpSchemaCompiler *compiler,
              McpSchemaNode *node,
              const McpJson *value,
              gpointer field)
{
  if (value->kind != MCP_JSON_ARRAY || value->length == 0)
    return must_be (compiler, value, "an array of one or more schemas");

  return append_schemas (compiler, node, value, field);
}

static gboolean
compile_map (McpSchemaCompiler *compiler, McpSchemaNode *node, const McpJson *value, gpointer field)
{
  if (value->kind != MCP_JSON_OBJECT)
    return must_be (compiler, value, "an object");

  return append_schemas (compiler, node, value, field);
}

static int
compare_properties (gconstpointer a, gconstpointer b)
{
  return mcp_schema_compare_keys ((*(McpSchemaNode *const *) a)->definition,
                                  (*(McpSchemaNode *const *) b)->definition);
}

static gboolean
compile_properties (McpSchemaCompiler *compiler,
                    McpSchemaNode *node,
                    const McpJson *value,
                    gpointer field)
{
  if (!compile_map (compiler, node, value, &node->properties))
    return FALSE;

  if (node->properties != NULL)
    {
      node->sorted_properties = g_ptr_array_copy (node->properties, NULL, NULL);
      g_ptr_array_sort (node->sorted_properties, compare_properties);
    }
  return TRUE;
}

static gboolean
compile_pattern_map (McpSchemaCompiler *compiler,
                     McpSchemaNode *node,
                     const McpJson *value,
                     gpointer field)
{
  if (!compile_map (compiler, node, value, &node->pattern_properties))
    return FALSE;

  for (guint i = 0; i < mcp_schema_count (node->pattern_properties); i++)
    {
      McpSchemaNode *child = node->pattern_properties->pdata[i];
      const McpJson *member = child->definition;

      child->key_pattern = get_pattern (compiler, member, member->key, member->key_length);
      if (child->key_pattern == NULL)
        return FALSE;
    }

  return TRUE;
}

/* Draft-07 spells prefixItems and items as items and additionalItems. */
static gboolean
compile_items (McpSchemaCompiler *compiler,
               McpSchemaNode *node,
               const McpJson *value,
               gpointer field)
{
  if (value->kind != MCP_JSON_ARRAY)
    return compile_schema (compiler, node, value, &node->items);
  if (node->dialect != MCP_SCHEMA_DRAFT_07)
    return must_be (compiler, value, "one schema; 2020-12 has prefixItems for an array of them");

  return compile_list (compiler, node, value, &node->prefix_items);
}

static gboolean
compile_more_items (McpSchemaCompiler *compiler,
                    McpSchemaNode *node,
                    const McpJson *value,
                    gpointer field)
{
  gboolean applies = mcp_json_is (mcp_json_get (node->definition, "items"), MCP_JSON_ARRAY);

  return compile_schema (compiler, node, value, applies ? &node->items : NULL);
}

/* Draft-07 mixes dependentRequired and dependentSchemas in one object. */
static gboolean
compile_dependencies (McpSchemaCompiler *compiler,
                      McpSchemaNode *node,
                      const McpJson *value,
                      gpointer field)
{
  if (value->kind != MCP_JSON_OBJECT)
    return must_be (compiler, value, "an object");

  MCP_JSON_FOREACH (member, value)
    if (member->kind == MCP_JSON_ARRAY
            ? !compile_names (compiler, node, member, NULL)
            : !append_schema (compiler, node, member, &node->dependent_schemas))
      return FALSE;

  node->dependent_required = value;
  return TRUE;
}

static gboolean
compile_reference (McpSchemaCompiler *compiler,
                   McpSchemaNode *node,
                   const McpJson *value,
                   gpointer field)
{
  McpSchemaReference reference = { node, value, field == &node->dynamic_ref };

  g_array_append_val (compiler->references, reference);
  return TRUE;
}

static gboolean
compile_anchor (McpSchemaCompiler *compiler,
                McpSchemaNode *node,
                const McpJson *value,
                gpointer field)
{
  const char *name = mcp_json_as_string (value);

  if (name == NULL || (!g_ascii_isalpha (*name) && *name != '_') ||
      name[strspn (name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-_.")] != '\0')
    return must_be (compiler, value, "a name of letters, digits, '-', '_' and '.'");

  return mcp_schema_add_anchor (compiler, node, value, name,
                                strcmp (value->key, "$dynamicAnchor") == 0);
}

#define OLD MCP_SCHEMA_DRAFT_07
#define NEW MCP_SCHEMA_2020_12
#define BOTH (OLD | NEW)
#define USES(family) MCP_SCHEMA_USES_##family
#define FIELD(name) offsetof (McpSchemaNode, name)

static const struct
{
  const char *name;
  McpSchemaDialect dialects;
  CompileFunc compile;
  McpSchemaUses uses;
  gsize offset; /* 0 for none */
} keywords[] = {
  { "type", BOTH, compile_type },
  { "description", BOTH, compile_text },
  { "title", BOTH, compile_text },
  { "format", BOTH, compile_text },
  { "$comment", BOTH, compile_text },
  { "examples", BOTH, compile_array },
  { "readOnly", BOTH, compile_flag },
  { "writeOnly", BOTH, compile_flag },
  { "deprecated", NEW, compile_flag },
  { "contentEncoding", BOTH, compile_text },
  { "contentMediaType", BOTH, compile_text },
  { "contentSchema", NEW, compile_schema },
  { "default", BOTH, compile_any, USES (NOTHING), FIELD (default_value) },

  { "$defs", NEW, compile_map },
  { "definitions", BOTH, compile_map },
  { "$anchor", NEW, compile_anchor },
  { "$dynamicAnchor", NEW, compile_anchor },

  { "const", BOTH, compile_any, USES (CHOICES), FIELD (constant) },
  { "enum", BOTH, compile_enum, USES (CHOICES), FIELD (choices) },

  { "minimum", BOTH, compile_number, USES (NUMBER), FIELD (minimum) },
  { "maximum", BOTH, compile_number, USES (NUMBER), FIELD (maximum) },
  { "exclusiveMinimum", BOTH, compile_number, USES (NUMBER), FIELD (exclusive_minimum) },
  { "exclusiveMaximum", BOTH, compile_number, USES (NUMBER), FIELD (exclusive_maximum) },
  { "multipleOf", BOTH, compile_divisor, USES (NUMBER), FIELD (multiple_of) },

  { "minLength", BOTH, compile_count, USES (STRING), FIELD (min_length) },
  { "maxLength", BOTH, compile_count, USES (STRING), FIELD (max_length) },
  { "pattern", BOTH, compile_pattern, USES (STRING) },

  { "items", BOTH, compile_items, USES (ARRAY) },
  { "prefixItems", NEW, compile_list, USES (ARRAY), FIELD (prefix_items) },
  { "additionalItems", OLD, compile_more_items, USES (ARRAY) },
  { "unevaluatedItems", NEW, compile_schema, USES (ARRAY), FIELD (unevaluated_items) },
  { "minItems", BOTH, compile_count, USES (ARRAY), FIELD (min_items) },
  { "maxItems", BOTH, compile_count, USES (ARRAY), FIELD (max_items) },
  { "uniqueItems", BOTH, compile_flag, USES (ARRAY), FIELD (unique_items) },
  { "contains", BOTH, compile_schema, USES (ARRAY), FIELD (contains) },
  { "minContains", NEW, compile_count, USES (ARRAY), FIELD (min_contains) },
  { "maxContains", NEW, compile_count, USES (ARRAY), FIELD (max_contains) },

  { "properties", BOTH, compile_properties, USES (OBJECT) },
  { "patternProperties", BOTH, compile_pattern_map, USES (OBJECT) },
  { "additionalProperties", BOTH, compile_schema, USES (OBJECT), FIELD (additional_properties) },
  { "unevaluatedProperties", NEW, compile_schema, USES (OBJECT), FIELD (unevaluated_properties) },
  { "propertyNames", BOTH, compile_schema, USES (OBJECT), FIELD (property_names) },
  { "minProperties", BOTH, compile_count, USES (OBJECT), FIELD (min_properties) },
  { "maxProperties", BOTH, compile_count, USES (OBJECT), FIELD (max_properties) },
  { "required", BOTH, compile_names, USES (OBJECT), FIELD (required) },
  { "dependentRequired", NEW, compile_names_map, USES (OBJECT), FIELD (dependent_required) },
  { "dependencies", OLD, compile_dependencies, USES (OBJECT) | USES (LOGIC) },

  { "$ref", BOTH, compile_reference, USES (LOGIC), FIELD (ref) },
  { "$dynamicRef", NEW, compile_reference, USES (LOGIC), FIELD (dynamic_ref) },
  { "allOf", BOTH, compile_list, USES (LOGIC), FIELD (all_of) },
  { "anyOf", BOTH, compile_list, USES (LOGIC), FIELD (any_of) },
  { "oneOf", BOTH, compile_list, USES (LOGIC), FIELD (one_of) },
  { "not", BOTH, compile_schema, USES (LOGIC), FIELD (negated) },
  { "if", BOTH, compile_schema, USES (LOGIC), FIELD (condition) },
  { "then", BOTH, compile_schema, USES (LOGIC), FIELD (then) },
  { "else", BOTH, compile_schema, USES (LOGIC), FIELD (otherwise) },
  { "dependentSchemas", NEW, compile_map, USES (LOGIC), FIELD (dependent_schemas) },
};

gboolean
mcp_schema_compile_keywords (McpSchemaCompiler *compiler, McpSchemaNode *node)
{
  static const char *const beside_reference[] = { "$ref", "definitions", "default", NULL };
  gboolean bare = mcp_schema_is_bare_reference (node);

  MCP_JSON_FOREACH (value, node->definition)
    {
      guint i = 0;

      while (i < G_N_ELEMENTS (keywords) && strcmp (keywords[i].name, value->key) != 0)
        i++;

      /* An unknown keyword is an annotation. */
      if (i == G_N_ELEMENTS (keywords) || !(keywords[i].dialects & node->dialect) ||
          strlen (value->key) != value->key_length ||
          (bare && !g_strv_contains (beside_reference, value->key)))
        continue;

      node->uses |= keywords[i].uses;
      if (!keywords[i].compile (
              compiler, node, value,
              keywords[i].offset != 0 ? G_STRUCT_MEMBER_P (node, keywords[i].offset) : NULL))
        return FALSE;
    }

  return TRUE;
}
