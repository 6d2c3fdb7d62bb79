/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Compiles a schema in three passes: subschemas, references, and what follows from both. */

#include "config.h"

#include "json/mcp-schema-compiler-private.h"

#define MAX_NODES 50000
#define MAX_WORK 20000000

typedef enum
{
  UNVISITED,
  VISITING,
  VISITED,
} Progress;

static gboolean
find_path (const McpJson *container, const McpJson *target, GString *path)
{
  gsize length = path->len;
  guint index = 0;

  MCP_JSON_FOREACH (child, container)
    {
      mcp_json_append_path (path, child, index++);
      if (child == target || find_path (child, target, path))
        return TRUE;
      g_string_truncate (path, length);
    }

  return FALSE;
}

gboolean
mcp_schema_refuse (McpSchemaCompiler *compiler,
                   McpSchemaError code,
                   const McpJson *culprit,
                   const char *format,
                   ...)
{
  g_autoptr (GString) message = g_string_new (NULL);
  va_list args;

  if (culprit != compiler->definition && find_path (compiler->definition, culprit, message))
    g_string_append (g_string_prepend_c (message, '\''), "' in the schema ");
  else
    g_string_append (message, "the schema ");

  va_start (args, format);
  g_string_append_vprintf (message, format, args);
  va_end (args);

  g_set_error_literal (compiler->error, MCP_SCHEMA_ERROR, code, message->str);
  return FALSE;
}

gboolean
mcp_schema_compiler_spend (McpSchemaCompiler *compiler, gsize steps)
{
  compiler->work_left -= (gint64) steps;

  return compiler->work_left >= 0 ||
         mcp_schema_refuse (
             compiler, MCP_SCHEMA_ERROR_TOO_COMPLEX, compiler->definition,
             "has too many references or patterns: compiling it passed the work limit");
}

void
mcp_schema_node_free (McpSchemaNode *node)
{
  GPtrArray *lists[] = {
    node->prefix_items,
    node->properties,
    node->sorted_properties,
    node->pattern_properties,
    node->all_of,
    node->any_of,
    node->one_of,
    node->dependent_schemas,
  };

  for (guint i = 0; i < G_N_ELEMENTS (lists); i++)
    g_clear_pointer (&lists[i], g_ptr_array_unref);
  g_free (node->hashed_choices);
  g_free (node);
}

McpSchemaNode *
mcp_schema_compile_node (McpSchemaCompiler *compiler,
                         const McpJson *definition,
                         const McpSchemaNode *parent)
{
  McpSchemaNode *node = g_hash_table_lookup (compiler->compiled, definition);

  if (node != NULL)
    return node;

  if (!mcp_json_is (definition, MCP_JSON_OBJECT) && !mcp_json_is (definition, MCP_JSON_BOOLEAN))
    {
      mcp_schema_refuse (compiler, MCP_SCHEMA_ERROR_INVALID_SCHEMA, definition,
                         "must be an object or a boolean");
      return NULL;
    }

  if (compiler->schema->nodes->len == MAX_NODES)
    {
      mcp_schema_refuse (compiler, MCP_SCHEMA_ERROR_TOO_COMPLEX, compiler->definition,
                         "has more than the limit of %u subschemas", MAX_NODES);
      return NULL;
    }

  node = g_new0 (McpSchemaNode, 1);
  node->definition = definition;
  node->dialect = parent != NULL ? parent->dialect : MCP_SCHEMA_2020_12;
  node->resource = parent != NULL ? parent->resource : NULL;
  node->types =
      definition->kind == MCP_JSON_BOOLEAN && !definition->boolean ? 0 : MCP_SCHEMA_TYPE_ANY;
  node->max_length = node->max_items = node->max_contains = node->max_properties = G_MAXUINT;
  node->min_contains = 1;

  g_ptr_array_add (compiler->schema->nodes, node);
  g_hash_table_insert (compiler->compiled, (gpointer) definition, node);

  return mcp_schema_identify (compiler, node) && mcp_schema_compile_keywords (compiler, node)
             ? node
             : NULL;
}

static guint
type_of (const McpJson *value)
{
  if (mcp_schema_types_allow (MCP_SCHEMA_TYPE (MCP_JSON_INTEGER), value))
    return MCP_SCHEMA_TYPE (MCP_JSON_INTEGER);

  return value->kind == MCP_JSON_DOUBLE ? MCP_SCHEMA_TYPE_NUMBER : MCP_SCHEMA_TYPE (value->kind);
}

static guint
unite_types (const GPtrArray *branches)
{
  guint types = branches != NULL ? 0 : MCP_SCHEMA_TYPE_ANY;

  for (guint i = 0; i < mcp_schema_count (branches); i++)
    types |= ((McpSchemaNode *) branches->pdata[i])->possible_types;

  return types;
}

static void
inherit (McpSchemaNode *node, const McpSchemaNode *base)
{
  node->possible_types &= base->possible_types;
  if (node->default_value == NULL)
    node->default_value = base->default_value;
}

/* Works out what @node owes to the subschemas that apply to the same value. */
static void
summarize (McpSchemaNode *node)
{
  guint chosen = node->choices != NULL ? 0 : MCP_SCHEMA_TYPE_ANY;

  MCP_JSON_FOREACH (choice, node->choices)
    chosen |= type_of (choice);
  if (node->constant != NULL)
    chosen &= type_of (node->constant);

  node->possible_types =
      node->types & chosen & unite_types (node->any_of) & unite_types (node->one_of);

  if (node->ref != NULL)
    inherit (node, node->ref);
  for (guint i = 0; i < mcp_schema_count (node->all_of); i++)
    inherit (node, node->all_of->pdata[i]);
}

/* Follows the keywords that apply a subschema to the same value. A cycle of those never ends. */
static gboolean
analyze (McpSchemaCompiler *compiler, GHashTable *progress, McpSchemaNode *node, guint depth)
{
  McpSchemaNode *singles[] = {
    node->ref,
    node->dynamic_anchor == NULL ? node->dynamic_ref : NULL,
    node->negated,
    node->condition,
    node->condition != NULL ? node->then : NULL,
    node->condition != NULL ? node->otherwise : NULL,
  };
  GPtrArray *lists[] = { node->all_of, node->any_of, node->one_of, node->dependent_schemas };
  Progress state = GPOINTER_TO_UINT (g_hash_table_lookup (progress, node));

  if (state == VISITED)
    return TRUE;
  if (state == VISITING)
    return mcp_schema_refuse (
        compiler, MCP_SCHEMA_ERROR_INVALID_SCHEMA, node->definition,
        "refers back to itself without entering a property or an item, a cycle that never ends");
  if (depth > MCP_SCHEMA_MAX_DEPTH)
    return mcp_schema_refuse (compiler, MCP_SCHEMA_ERROR_TOO_COMPLEX, node->definition,
                              "ends a chain of references longer than the limit of %u",
                              MCP_SCHEMA_MAX_DEPTH);

  g_hash_table_insert (progress, node, GUINT_TO_POINTER (VISITING));

  for (guint i = 0; i < G_N_ELEMENTS (singles); i++)
    if (singles[i] != NULL && !analyze (compiler, progress, singles[i], depth + 1))
      return FALSE;

  for (guint i = 0; i < G_N_ELEMENTS (lists); i++)
    for (guint j = 0; j < mcp_schema_count (lists[i]); j++)
      if (!analyze (compiler, progress, lists[i]->pdata[j], depth + 1))
        return FALSE;

  g_hash_table_insert (progress, node, GUINT_TO_POINTER (VISITED));
  summarize (node);
  return TRUE;
}

gboolean
mcp_schema_build (McpSchema *schema, const McpJson *definition, GError **error)
{
  g_autoptr (GHashTable) compiled = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) progress = g_hash_table_new (NULL, NULL);
  g_autoptr (GArray) references = g_array_new (FALSE, FALSE, sizeof (McpSchemaReference));
  McpSchemaCompiler compiler = { schema, definition, compiled, references, MAX_WORK, error };

  schema->root = mcp_schema_compile_node (&compiler, definition, NULL);
  if (schema->root == NULL || !mcp_schema_resolve_references (&compiler))
    return FALSE;

  for (guint i = 0; i < schema->nodes->len; i++)
    {
      McpSchemaNode *node = schema->nodes->pdata[i];

      if (!analyze (&compiler, progress, node, 1))
        return FALSE;
      schema->has_defaults |= node->default_value != NULL;
    }

  return TRUE;
}
