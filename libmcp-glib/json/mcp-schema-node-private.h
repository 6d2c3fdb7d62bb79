/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The compiled form of a schema. */

#pragma once

#include "json/mcp-json-document-private.h"
#include "json/mcp-json-number-private.h"
#include "json/mcp-schema-pattern-private.h"
#include "json/mcp-schema-private.h"

#include <math.h>

G_BEGIN_DECLS

/* How many subschemas may be applied one inside another. */
#define MCP_SCHEMA_MAX_DEPTH 1024

/* A set of types has one bit for each McpJsonKind. "number" is both numeric bits. */
#define MCP_SCHEMA_TYPE(kind) (1u << (kind))
#define MCP_SCHEMA_TYPE_NUMBER \
  (MCP_SCHEMA_TYPE (MCP_JSON_INTEGER) | MCP_SCHEMA_TYPE (MCP_JSON_DOUBLE))
#define MCP_SCHEMA_TYPE_ANY (MCP_SCHEMA_TYPE (MCP_JSON_OBJECT + 1) - 1)

typedef enum
{
  MCP_SCHEMA_DRAFT_07 = 1 << 0,
  MCP_SCHEMA_2020_12 = 1 << 1,
} McpSchemaDialect;

/* Families of keywords. Validation skips those that a node does not use. */
typedef enum
{
  MCP_SCHEMA_USES_NOTHING = 0,
  MCP_SCHEMA_USES_CHOICES = 1 << 0,
  MCP_SCHEMA_USES_NUMBER = 1 << 1,
  MCP_SCHEMA_USES_STRING = 1 << 2,
  MCP_SCHEMA_USES_ARRAY = 1 << 3,
  MCP_SCHEMA_USES_OBJECT = 1 << 4,
  MCP_SCHEMA_USES_LOGIC = 1 << 5,
} McpSchemaUses;

typedef struct _McpSchemaNode McpSchemaNode;

/* The root, or a subschema with an $id. */
typedef struct
{
  char *uri;
  McpSchemaNode *root;
  GHashTable *anchors;         /* name → McpSchemaNode */
  GHashTable *dynamic_anchors; /* those of them that $dynamicAnchor made */
} McpSchemaResource;

/* An item of an array, in a table sorted by hash. */
typedef struct
{
  guint64 hash;
  const McpJson *value;
  guint index;
} McpSchemaItem;

/* One subschema. Each GPtrArray holds nodes, and is NULL if its keyword is absent. The name of a
 * property, pattern or dependency is the key of its node's definition. */
struct _McpSchemaNode
{
  McpSchemaUses uses;
  guint types;          /* what "type" allows; nothing for the schema false */
  guint possible_types; /* narrowed by enum, const, references and combinations */
  McpSchemaDialect dialect;
  const McpJson *definition;
  McpSchemaResource *resource;
  const McpJson *default_value;

  const McpJson *constant;
  const McpJson *choices;
  McpSchemaItem *hashed_choices; /* only if there are many */

  const McpJson *minimum, *maximum, *exclusive_minimum, *exclusive_maximum, *multiple_of;

  guint min_length, max_length;
  McpSchemaPattern *pattern;

  guint min_items, max_items, min_contains, max_contains;
  gboolean unique_items;
  GPtrArray *prefix_items;
  McpSchemaNode *items, *contains, *unevaluated_items;

  guint min_properties, max_properties;
  const McpJson *required, *dependent_required;
  GPtrArray *properties, *sorted_properties, *pattern_properties;
  McpSchemaNode *additional_properties, *property_names, *unevaluated_properties;
  McpSchemaPattern *key_pattern; /* of a member of patternProperties */

  McpSchemaNode *ref, *dynamic_ref;
  const char *dynamic_anchor; /* set if the target of dynamic_ref depends on the way here */
  GPtrArray *all_of, *any_of, *one_of, *dependent_schemas;
  McpSchemaNode *negated, *condition, *then, *otherwise;
};

/* All the subschemas of one schema. */
typedef struct
{
  McpSchemaNode *root;
  GPtrArray *nodes;
  GHashTable *resources; /* URI → McpSchemaResource */
  GHashTable *patterns;  /* source → McpSchemaPattern */
  gboolean has_defaults;
} McpSchemaGraph;

static inline guint
mcp_schema_count (const GPtrArray *nodes)
{
  return nodes != NULL ? nodes->len : 0;
}

/* 2.0 is an integer. */
static inline gboolean
mcp_schema_types_allow (guint types, const McpJson *value)
{
  return (types & MCP_SCHEMA_TYPE (value->kind)) ||
         (value->kind == MCP_JSON_DOUBLE && (types & MCP_SCHEMA_TYPE (MCP_JSON_INTEGER)) &&
          value->is_whole);
}

/* The order of sorted_properties. */
static inline int
mcp_schema_compare_keys (const McpJson *a, const McpJson *b)
{
  if (a->key_length != b->key_length)
    return a->key_length < b->key_length ? -1 : 1;

  return memcmp (a->key, b->key, a->key_length);
}

G_END_DECLS
