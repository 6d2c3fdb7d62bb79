/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "json/mcp-schema-node-private.h"

G_BEGIN_DECLS

typedef struct
{
  McpSchemaGraph *schema;
  const McpJson *definition;
  GHashTable *compiled; /* McpJson → McpSchemaNode */
  GArray *references;   /* McpSchemaReference */
  gint64 work_left;
  GError **error;
} McpSchemaCompiler;

/* A $ref or $dynamicRef, which is resolved once every $id and anchor is known. */
typedef struct
{
  McpSchemaNode *node;
  const McpJson *keyword;
  gboolean dynamic;
} McpSchemaReference;

/* mcp-schema-compiler.c. The keywords of a new node are compiled later. */
McpSchemaNode *mcp_schema_ensure_node (McpSchemaCompiler *compiler,
                                       const McpJson *definition,
                                       const McpSchemaNode *parent);
/* Sets the error, which starts with the path of @culprit, and returns FALSE. */
gboolean mcp_schema_refuse (McpSchemaCompiler *compiler,
                            McpSchemaError code,
                            const McpJson *culprit,
                            const char *format,
                            ...) G_GNUC_PRINTF (4, 5);
gboolean mcp_schema_compiler_spend (McpSchemaCompiler *compiler, gsize steps);

/* mcp-schema-keywords.c */
gboolean mcp_schema_compile_keywords (McpSchemaCompiler *compiler, McpSchemaNode *node);

/* mcp-schema-references.c */
gboolean mcp_schema_identify (McpSchemaCompiler *compiler, McpSchemaNode *node);
gboolean mcp_schema_add_anchor (McpSchemaCompiler *compiler,
                                McpSchemaNode *node,
                                const McpJson *keyword,
                                const char *name,
                                gboolean dynamic);
gboolean mcp_schema_resolve (McpSchemaCompiler *compiler, McpSchemaReference reference);
void mcp_schema_resource_free (McpSchemaResource *resource);

/* Whether draft-07's rule applies that a $ref hides the keywords beside it. */
static inline gboolean
mcp_schema_is_bare_reference (const McpSchemaNode *node)
{
  return node->dialect == MCP_SCHEMA_DRAFT_07 && mcp_json_get (node->definition, "$ref") != NULL;
}

G_END_DECLS
