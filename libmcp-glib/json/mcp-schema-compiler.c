/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What every pass of the compiler uses: its errors, its limits and its list of subschemas. */

#include "config.h"

#include "json/mcp-schema-compiler-private.h"

#define MAX_NODES 50000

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

McpSchemaNode *
mcp_schema_ensure_node (McpSchemaCompiler *compiler,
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

  return node;
}
