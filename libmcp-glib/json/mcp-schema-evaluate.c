/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Applies a subschema to a value: the keywords for scalars, and those that combine subschemas.
 * Nothing here changes the value. */

#include "config.h"

#include "json/mcp-schema-run-private.h"

static gboolean evaluate (McpSchemaRun *run,
                          const McpSchemaNode *node,
                          const McpSchemaPlace *place,
                          guint8 *seen);

static gboolean
evaluate_number (McpSchemaRun *run, const McpSchemaNode *node, const McpSchemaPlace *place)
{
  const McpJson *value = place->value;

  if (node->minimum != NULL && mcp_schema_compare_numbers (run, value, node->minimum) < 0)
    return mcp_schema_fail (run, MCP_SCHEMA_FAULT_MINIMUM, node, place);
  if (node->maximum != NULL && mcp_schema_compare_numbers (run, value, node->maximum) > 0)
    return mcp_schema_fail (run, MCP_SCHEMA_FAULT_MAXIMUM, node, place);
  if (node->exclusive_minimum != NULL &&
      mcp_schema_compare_numbers (run, value, node->exclusive_minimum) <= 0)
    return mcp_schema_fail (run, MCP_SCHEMA_FAULT_EXCLUSIVE_MINIMUM, node, place);
  if (node->exclusive_maximum != NULL &&
      mcp_schema_compare_numbers (run, value, node->exclusive_maximum) >= 0)
    return mcp_schema_fail (run, MCP_SCHEMA_FAULT_EXCLUSIVE_MAXIMUM, node, place);
  if (node->multiple_of != NULL && !mcp_schema_is_multiple (run, value, node->multiple_of))
    return mcp_schema_fail (run, MCP_SCHEMA_FAULT_MULTIPLE, node, place);

  return TRUE;
}

static gboolean
evaluate_string (McpSchemaRun *run, const McpSchemaNode *node, const McpSchemaPlace *place)
{
  const McpJson *value = place->value;

  /* A character has one to four bytes, which mostly settles it without counting. */
  if (value->length > node->max_length || (value->length + 3) / 4 < node->min_length)
    {
      guint length;

      if (!mcp_schema_spend (run, value->length / 16))
        return FALSE;

      length = mcp_schema_count_characters (value);
      if (length < node->min_length || length > node->max_length)
        return mcp_schema_fail (run, MCP_SCHEMA_FAULT_LENGTH, node, place);
    }

  if (node->pattern != NULL &&
      !mcp_schema_pattern_match (node->pattern, run, value->string, value->length))
    return mcp_schema_fail (run, MCP_SCHEMA_FAULT_PATTERN, node, place);

  return TRUE;
}

/* Evaluates a subschema that is allowed to fail. If it does, it leaves no trace. */
static gboolean
try_branch (McpSchemaRun *run, const McpSchemaNode *node, const McpSchemaPlace *place, guint8 *seen)
{
  guint n_children = seen != NULL ? place->value->length : 0;
  McpSchemaReport *report = g_steal_pointer (&run->report);
  g_autofree guint8 *seen_here = n_children > 0 ? g_malloc0 (n_children) : NULL;
  gboolean valid =
      mcp_schema_spend (run, n_children / 16) && evaluate (run, node, place, seen_here);

  for (guint i = 0; valid && i < n_children; i++)
    seen[i] |= seen_here[i];

  run->report = report;
  return valid;
}

/* Counts the matching branches, up to @enough. */
static guint
count_matches (McpSchemaRun *run,
               const GPtrArray *branches,
               const McpSchemaPlace *place,
               guint8 *seen,
               guint enough)
{
  guint matches = 0;

  for (guint i = 0; i < branches->len && matches < enough && run->limit == NULL; i++)
    matches += (guint) try_branch (run, branches->pdata[i], place, seen);

  return matches;
}

const McpSchemaNode *
mcp_schema_follow_dynamic_ref (McpSchemaRun *run, const McpSchemaNode *node)
{
  const McpSchemaNode *target = node->dynamic_ref;

  if (node->dynamic_anchor == NULL ||
      !mcp_schema_spend (run, run->scope->depth * (1 + strlen (node->dynamic_anchor) / 16)))
    return target;

  for (const McpSchemaScope *scope = run->scope; scope != NULL; scope = scope->outer)
    {
      const McpSchemaNode *anchor =
          g_hash_table_lookup (scope->node->resource->dynamic_anchors, node->dynamic_anchor);

      if (anchor != NULL)
        target = anchor;
    }

  return target;
}

/* The subschemas that all have to hold. */
static gboolean
evaluate_conjunction (McpSchemaRun *run,
                      const McpSchemaNode *node,
                      const McpSchemaPlace *place,
                      guint8 *seen)
{
  gboolean valid = node->ref == NULL || evaluate (run, node->ref, place, seen);

  if (node->dynamic_ref != NULL && mcp_schema_goes_on (run, valid))
    valid &= evaluate (run, mcp_schema_follow_dynamic_ref (run, node), place, seen);

  for (guint i = 0; i < mcp_schema_count (node->all_of) && mcp_schema_goes_on (run, valid); i++)
    valid &= evaluate (run, node->all_of->pdata[i], place, seen);

  if (place->value->kind != MCP_JSON_OBJECT)
    return valid;

  for (guint i = 0;
       i < mcp_schema_count (node->dependent_schemas) && mcp_schema_goes_on (run, valid); i++)
    {
      const McpSchemaNode *dependent = node->dependent_schemas->pdata[i];

      if (mcp_schema_find_member (run, place->value, dependent->definition->key,
                                  dependent->definition->key_length) != NULL)
        valid &= evaluate (run, dependent, place, seen);
    }

  return valid;
}

static gboolean
evaluate_logic (McpSchemaRun *run,
                const McpSchemaNode *node,
                const McpSchemaPlace *place,
                guint8 *seen)
{
  const McpSchemaNode *consequence;
  guint matches;

  if (!evaluate_conjunction (run, node, place, seen))
    return FALSE;

  /* Every matching branch counts toward what was evaluated. */
  if (node->any_of != NULL &&
      count_matches (run, node->any_of, place, seen, seen != NULL ? G_MAXUINT : 1) == 0)
    return mcp_schema_fail (run, MCP_SCHEMA_FAULT_ANY_OF, node, place);

  if (node->one_of != NULL && (matches = count_matches (run, node->one_of, place, seen, 2)) != 1)
    return mcp_schema_fail (
        run, matches == 0 ? MCP_SCHEMA_FAULT_ONE_OF : MCP_SCHEMA_FAULT_AMBIGUOUS, node, place);

  if (node->negated != NULL && mcp_schema_test (run, node->negated, place))
    return mcp_schema_fail (run, MCP_SCHEMA_FAULT_NEGATED, node, place);

  if (node->condition == NULL)
    return TRUE;

  consequence = try_branch (run, node->condition, place, seen) ? node->then : node->otherwise;
  return consequence == NULL || evaluate (run, consequence, place, seen);
}

gboolean
mcp_schema_evaluate_keywords (McpSchemaRun *run,
                              const McpSchemaNode *node,
                              const McpSchemaPlace *place,
                              guint8 *seen)
{
  const McpJson *value = place->value;
  gboolean valid = TRUE;

  if ((node->uses & MCP_SCHEMA_USES_CHOICES) && !mcp_schema_is_choice (run, node, value))
    return mcp_schema_fail (run, MCP_SCHEMA_FAULT_CHOICE, node, place);
  if (!mcp_schema_types_allow (node->types, value))
    return mcp_schema_fail (run, MCP_SCHEMA_FAULT_TYPE, node, place);

  if ((node->uses & MCP_SCHEMA_USES_OBJECT) && value->kind == MCP_JSON_OBJECT)
    valid = mcp_schema_evaluate_object (run, node, place, seen);
  else if ((node->uses & MCP_SCHEMA_USES_ARRAY) && value->kind == MCP_JSON_ARRAY)
    valid = mcp_schema_evaluate_array (run, node, place, seen);
  else if ((node->uses & MCP_SCHEMA_USES_STRING) && value->kind == MCP_JSON_STRING)
    valid = evaluate_string (run, node, place);
  else if ((node->uses & MCP_SCHEMA_USES_NUMBER) &&
           mcp_schema_types_allow (MCP_SCHEMA_TYPE_NUMBER, value))
    valid = evaluate_number (run, node, place);

  if ((node->uses & MCP_SCHEMA_USES_LOGIC) && mcp_schema_goes_on (run, valid))
    valid &= evaluate_logic (run, node, place, seen);

  return valid;
}

/* Evaluates @node, and then @rest on the children that nothing in it evaluated. */
static gboolean
evaluate_with_rest (McpSchemaRun *run,
                    const McpSchemaNode *node,
                    const McpSchemaPlace *place,
                    const McpSchemaNode *rest,
                    guint8 *seen)
{
  g_autofree guint8 *seen_here = g_malloc0 (place->value->length);
  McpSchemaPlace inner = { place };
  gboolean valid = TRUE;

  if (!mcp_schema_spend (run, place->value->length / 4) ||
      !mcp_schema_evaluate_keywords (run, node, place, seen_here))
    return FALSE;

  for (inner.value = place->value->children; inner.value != NULL && mcp_schema_goes_on (run, valid);
       inner.value = inner.value->next, inner.index++)
    if (!seen_here[inner.index])
      valid &= mcp_schema_evaluate (run, rest, &inner);

  if (seen != NULL)
    memset (seen, TRUE, place->value->length);
  return valid;
}

static gboolean
evaluate (McpSchemaRun *run, const McpSchemaNode *node, const McpSchemaPlace *place, guint8 *seen)
{
  const McpSchemaNode *rest;
  McpSchemaScope scope;
  gboolean valid;

  /* Most properties have nothing but a type. */
  if (node->uses == MCP_SCHEMA_USES_NOTHING && mcp_schema_types_allow (node->types, place->value))
    return mcp_schema_spend (run, 1);

  if (!mcp_schema_enter (run, &scope, node))
    return FALSE;

  rest = mcp_schema_get_unevaluated (node, place->value);
  if (rest != NULL && place->value->length > 0)
    valid = evaluate_with_rest (run, node, place, rest, seen);
  else
    valid = mcp_schema_evaluate_keywords (run, node, place, seen);

  run->scope = scope.outer;
  return valid;
}

gboolean
mcp_schema_evaluate (McpSchemaRun *run, const McpSchemaNode *node, const McpSchemaPlace *place)
{
  return evaluate (run, node, place, NULL);
}

gboolean
mcp_schema_test (McpSchemaRun *run, const McpSchemaNode *node, const McpSchemaPlace *place)
{
  return try_branch (run, node, place, NULL);
}
