/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* One check of a value against a compiled schema. */

#pragma once

#include "json/mcp-schema-node-private.h"

G_BEGIN_DECLS

/* A value and the way to it, kept on the stack. */
typedef struct _McpSchemaPlace
{
  const struct _McpSchemaPlace *outer;
  McpJson *value;
  guint index;
} McpSchemaPlace;

/* The subschemas being applied, innermost first: the dynamic scope of the specification. */
typedef struct _McpSchemaScope
{
  const struct _McpSchemaScope *outer;
  const McpSchemaNode *node;
  guint depth;
} McpSchemaScope;

typedef struct _McpSchemaReporter McpSchemaReporter;

typedef struct
{
  gint64 work_left;
  const char *limit; /* why the run gave up; once this is set, no answer means anything */
  const McpSchemaScope *scope;
  McpSchemaReporter *report; /* NULL when only the answer matters */
  gboolean is_lenient;       /* see MCP_SCHEMA_FLAGS_LENIENT */
} McpSchemaRun;

typedef enum
{
  MCP_SCHEMA_FAULT_TYPE,
  MCP_SCHEMA_FAULT_CHOICE,
  MCP_SCHEMA_FAULT_MINIMUM,
  MCP_SCHEMA_FAULT_MAXIMUM,
  MCP_SCHEMA_FAULT_EXCLUSIVE_MINIMUM,
  MCP_SCHEMA_FAULT_EXCLUSIVE_MAXIMUM,
  MCP_SCHEMA_FAULT_MULTIPLE,
  MCP_SCHEMA_FAULT_LENGTH,
  MCP_SCHEMA_FAULT_PATTERN,
  MCP_SCHEMA_FAULT_ITEM_COUNT,
  MCP_SCHEMA_FAULT_CONTAINS,
  MCP_SCHEMA_FAULT_DUPLICATE,
  MCP_SCHEMA_FAULT_PROPERTY_COUNT,
  MCP_SCHEMA_FAULT_NAME,
  MCP_SCHEMA_FAULT_ANY_OF,
  MCP_SCHEMA_FAULT_ONE_OF,
  MCP_SCHEMA_FAULT_AMBIGUOUS,
  MCP_SCHEMA_FAULT_NEGATED,
} McpSchemaFault;

/* Is told of each mismatch. */
struct _McpSchemaReporter
{
  void (*fault) (McpSchemaRun *run,
                 McpSchemaFault fault,
                 const McpSchemaNode *node,
                 const McpSchemaPlace *place);
  /* @dependency is the member of dependentRequired that asks for @name, or NULL. */
  void (*missing) (McpSchemaRun *run,
                   const McpSchemaNode *node,
                   const McpSchemaPlace *place,
                   const McpJson *name,
                   const McpJson *dependency);
};

typedef gboolean (*McpSchemaVisit) (McpSchemaRun *run,
                                    const McpSchemaNode *node,
                                    const McpSchemaPlace *place);

/* mcp-schema-evaluate.c. @seen, if not NULL, has a byte for each child of the value, which is set
 * once a keyword has evaluated that child. */
gboolean mcp_schema_evaluate (McpSchemaRun *run,
                              const McpSchemaNode *node,
                              const McpSchemaPlace *place);
/* The same, but a mismatch is not reported. */
gboolean mcp_schema_test (McpSchemaRun *run,
                          const McpSchemaNode *node,
                          const McpSchemaPlace *place);
/* Every keyword but unevaluatedItems and unevaluatedProperties. */
gboolean mcp_schema_evaluate_keywords (McpSchemaRun *run,
                                       const McpSchemaNode *node,
                                       const McpSchemaPlace *place,
                                       guint8 *seen);
const McpSchemaNode *mcp_schema_follow_dynamic_ref (McpSchemaRun *run, const McpSchemaNode *node);
/* Visits each child with each subschema that @node has for its index or key. */
gboolean mcp_schema_visit_children (McpSchemaRun *run,
                                    const McpSchemaNode *node,
                                    const McpSchemaPlace *place,
                                    guint8 *seen,
                                    McpSchemaVisit visit);
const McpSchemaNode *mcp_schema_find_property (const McpSchemaNode *node, const McpJson *member);

/* mcp-schema-values.c */
guint mcp_schema_count_characters (const McpJson *string);
int mcp_schema_compare_numbers (McpSchemaRun *run, const McpJson *a, const McpJson *b);
gboolean mcp_schema_is_multiple (McpSchemaRun *run, const McpJson *value, const McpJson *divisor);
gboolean mcp_schema_equal (McpSchemaRun *run, const McpJson *a, const McpJson *b);
McpSchemaItem *mcp_schema_hash_items (McpSchemaRun *run, const McpJson *array);
gboolean mcp_schema_is_choice (McpSchemaRun *run, const McpSchemaNode *node, const McpJson *value);
/* Sets @duplicate to an item that equals an earlier one. */
gboolean mcp_schema_find_duplicate (McpSchemaRun *run,
                                    const McpJson *array,
                                    McpSchemaItem *duplicate);

/* mcp-schema-pattern.c */
gboolean mcp_schema_pattern_match (McpSchemaPattern *self,
                                   McpSchemaRun *run,
                                   const char *text,
                                   gsize length);

/* mcp-schema-report.c */
/* Says why the value fails. With @culprit: one fault only, and no value quoted. */
char *mcp_schema_explain (McpSchemaRun *run,
                          const McpSchemaNode *node,
                          const McpSchemaPlace *place,
                          const McpJson **culprit);
/* The only one of @branches that @value can have been meant for, or NULL. */
const McpSchemaNode *mcp_schema_guess_branch (McpSchemaRun *run,
                                              const GPtrArray *branches,
                                              const McpJson *value);

/* mcp-schema-adapt.c: mcp_schema_check_full() after the value was tested as it came. Returns the
 * faults that remain, or NULL. */
char *mcp_schema_adapt (McpSchemaRun *run,
                        const McpSchemaGraph *schema,
                        McpJsonDocument *document,
                        const McpSchemaPlace *place,
                        McpSchemaFlags flags,
                        gboolean valid,
                        const McpJson **culprit);

static inline gboolean
mcp_schema_give_up (McpSchemaRun *run, const char *limit)
{
  if (run->limit == NULL)
    run->limit = limit;
  run->work_left = -1;
  return FALSE;
}

/* A step is about the cost of applying a simple subschema. */
static inline gboolean
mcp_schema_spend (McpSchemaRun *run, gsize steps)
{
  run->work_left -= (gint64) steps;
  return G_LIKELY (run->work_left >= 0) ||
         mcp_schema_give_up (run, "checking it passed the work limit");
}

/* If this succeeds, restore run->scope to scope->outer afterwards. */
static inline gboolean
mcp_schema_enter (McpSchemaRun *run, McpSchemaScope *scope, const McpSchemaNode *node)
{
  *scope = (McpSchemaScope){ run->scope, node, run->scope != NULL ? run->scope->depth + 1 : 1 };

  if (G_UNLIKELY (scope->depth > MCP_SCHEMA_MAX_DEPTH))
    return mcp_schema_give_up (run, "checking it passed the depth limit");
  if (!mcp_schema_spend (run, 1))
    return FALSE;

  run->scope = scope;
  return TRUE;
}

/* Returns FALSE. */
static inline gboolean
mcp_schema_fail (McpSchemaRun *run,
                 McpSchemaFault fault,
                 const McpSchemaNode *node,
                 const McpSchemaPlace *place)
{
  if (G_UNLIKELY (run->report != NULL))
    run->report->fault (run, fault, node, place);
  return FALSE;
}

/* After a mismatch, only a report with room for more faults is a reason to continue. */
static inline gboolean
mcp_schema_goes_on (const McpSchemaRun *run, gboolean valid)
{
  return (valid || run->report != NULL) && run->limit == NULL;
}

static inline McpJson *
mcp_schema_find_member (McpSchemaRun *run, const McpJson *object, const char *key, gsize length)
{
  if (!mcp_schema_spend (run, 1 + object->length / 4 * (1 + length / 64)))
    return NULL;

  return mcp_json_get_len (object, key, length);
}

static inline const McpSchemaNode *
mcp_schema_get_unevaluated (const McpSchemaNode *node, const McpJson *value)
{
  if (value->kind == MCP_JSON_OBJECT)
    return node->unevaluated_properties;

  return value->kind == MCP_JSON_ARRAY ? node->unevaluated_items : NULL;
}

G_END_DECLS
