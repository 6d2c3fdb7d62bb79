/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Compiles a schema in three passes: subschemas, references, and what follows from both. */

#include "config.h"

#include "json/mcp-schema-compile-private.h"

#include "json/mcp-schema-compiler-private.h"

#define MAX_WORK 20000000

typedef enum
{
  UNVISITED,
  VISITING,
  VISITED,
} Progress;

static void
node_free (McpSchemaNode *node)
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

/* A keyword adds subschemas and references, and resolving a reference can add a subschema. */
static gboolean
compile_all (McpSchemaCompiler *compiler)
{
  GPtrArray *nodes = compiler->schema->nodes;
  guint n_resolved = 0;

  for (guint i = 0; i < nodes->len; i++)
    {
      if (!mcp_schema_identify (compiler, nodes->pdata[i]) ||
          !mcp_schema_compile_keywords (compiler, nodes->pdata[i]))
        return FALSE;

      while (i == nodes->len - 1 && n_resolved < compiler->references->len)
        if (!mcp_schema_resolve (
                compiler, g_array_index (compiler->references, McpSchemaReference, n_resolved++)))
          return FALSE;
    }

  return TRUE;
}

static McpSchemaGraph *
graph_new (void)
{
  McpSchemaGraph *self = g_new0 (McpSchemaGraph, 1);

  self->nodes = g_ptr_array_new_with_free_func ((GDestroyNotify) node_free);
  self->resources = g_hash_table_new_full (g_str_hash, g_str_equal, NULL,
                                           (GDestroyNotify) mcp_schema_resource_free);
  self->patterns =
      g_hash_table_new_full (g_bytes_hash, g_bytes_equal, (GDestroyNotify) g_bytes_unref,
                             (GDestroyNotify) mcp_schema_pattern_free);

  return self;
}

void
mcp_schema_graph_free (McpSchemaGraph *self)
{
  g_ptr_array_unref (self->nodes);
  g_hash_table_unref (self->resources);
  g_hash_table_unref (self->patterns);
  g_free (self);
}

McpSchemaGraph *
mcp_schema_build (const McpJson *definition, GError **error)
{
  g_autoptr (McpSchemaGraph) schema = graph_new ();
  g_autoptr (GHashTable) compiled = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) progress = g_hash_table_new (NULL, NULL);
  g_autoptr (GArray) references = g_array_new (FALSE, FALSE, sizeof (McpSchemaReference));
  McpSchemaCompiler compiler = { schema, definition, compiled, references, MAX_WORK, error };

  schema->root = mcp_schema_ensure_node (&compiler, definition, NULL);
  if (schema->root == NULL || !compile_all (&compiler))
    return NULL;

  for (guint i = 0; i < schema->nodes->len; i++)
    {
      McpSchemaNode *node = schema->nodes->pdata[i];

      if (!analyze (&compiler, progress, node, 1))
        return NULL;
      schema->has_defaults |= node->default_value != NULL;
    }

  return g_steal_pointer (&schema);
}
