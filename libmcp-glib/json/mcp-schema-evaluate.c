/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Applies a subschema to a value. Nothing here changes the value. */

#include "config.h"

#include "json/mcp-schema-run-private.h"

static gboolean evaluate (McpSchemaRun *run,
                          const McpSchemaNode *node,
                          const McpSchemaPlace *place,
                          guint8 *seen);

const McpSchemaNode *
mcp_schema_find_property (const McpSchemaNode *node, const McpJson *member)
{
  guint low = 0;
  guint high = mcp_schema_count (node->sorted_properties);

  while (low < high)
    {
      guint middle = low + (high - low) / 2;
      const McpSchemaNode *property = node->sorted_properties->pdata[middle];
      int order = mcp_schema_compare_keys (member, property->definition);

      if (order == 0)
        return property;
      if (order > 0)
        low = middle + 1;
      else
        high = middle;
    }

  return NULL;
}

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

  if (node->pattern != NULL && (!run->is_lenient || g_str_is_ascii (value->string)) &&
      !mcp_schema_pattern_match (node->pattern, run, value->string, value->length))
    return mcp_schema_fail (run, MCP_SCHEMA_FAULT_PATTERN, node, place);

  return TRUE;
}

static inline gboolean
visit_item (McpSchemaRun *run,
            const McpSchemaNode *node,
            const McpSchemaPlace *place,
            guint8 *seen,
            McpSchemaVisit visit)
{
  const McpSchemaNode *schema = node->items;

  if (place->index < mcp_schema_count (node->prefix_items))
    schema = node->prefix_items->pdata[place->index];
  if (schema == NULL)
    return mcp_schema_spend (run, 1);

  if (seen != NULL)
    seen[place->index] = TRUE;
  return visit (run, schema, place);
}

static inline gboolean
visit_member (McpSchemaRun *run,
              const McpSchemaNode *node,
              const McpSchemaPlace *place,
              guint8 *seen,
              McpSchemaVisit visit)
{
  const McpJson *member = place->value;
  const McpSchemaNode *property = mcp_schema_find_property (node, member);
  gboolean known = property != NULL;
  gboolean valid = mcp_schema_spend (run, 1 + member->key_length / 64) &&
                   (!known || visit (run, property, place));

  for (guint i = 0;
       i < mcp_schema_count (node->pattern_properties) && mcp_schema_goes_on (run, valid); i++)
    {
      property = node->pattern_properties->pdata[i];
      if (mcp_schema_pattern_match (property->key_pattern, run, member->key, member->key_length))
        {
          known = TRUE;
          valid &= visit (run, property, place);
        }
    }

  if (!known && node->additional_properties != NULL)
    {
      known = TRUE;
      valid &= visit (run, node->additional_properties, place);
    }

  if (known && seen != NULL)
    seen[place->index] = TRUE;
  return valid;
}

gboolean
mcp_schema_visit_children (McpSchemaRun *run,
                           const McpSchemaNode *node,
                           const McpSchemaPlace *place,
                           guint8 *seen,
                           McpSchemaVisit visit)
{
  McpSchemaPlace inner = { place, mcp_json_first (place->value) };
  gboolean valid = TRUE;

  for (; inner.value != NULL && mcp_schema_goes_on (run, valid);
       inner.value = inner.value->next, inner.index++)
    {
      if (place->value->kind == MCP_JSON_OBJECT)
        valid &= visit_member (run, node, &inner, seen, visit);
      else
        valid &= visit_item (run, node, &inner, seen, visit);
    }

  return valid;
}

static gboolean
evaluate_contains (McpSchemaRun *run,
                   const McpSchemaNode *node,
                   const McpSchemaPlace *place,
                   guint8 *seen)
{
  McpSchemaPlace inner = { place, place->value->children };
  gboolean needs_all = seen != NULL || node->max_contains != G_MAXUINT;
  guint matches = 0;

  for (; inner.value != NULL && (needs_all || matches < node->min_contains) && run->limit == NULL;
       inner.value = inner.value->next, inner.index++)
    if (mcp_schema_test (run, node->contains, &inner))
      {
        matches++;
        if (seen != NULL)
          seen[inner.index] = TRUE;
      }

  return (matches >= node->min_contains && matches <= node->max_contains) ||
         mcp_schema_fail (run, MCP_SCHEMA_FAULT_CONTAINS, node, place);
}

static gboolean
evaluate_array (McpSchemaRun *run,
                const McpSchemaNode *node,
                const McpSchemaPlace *place,
                guint8 *seen)
{
  const McpJson *array = place->value;
  McpSchemaItem duplicate;
  gboolean valid = TRUE;

  if (array->length < node->min_items || array->length > node->max_items)
    valid = mcp_schema_fail (run, MCP_SCHEMA_FAULT_ITEM_COUNT, node, place);

  if (mcp_schema_goes_on (run, valid))
    valid &= mcp_schema_visit_children (run, node, place, seen, mcp_schema_evaluate);

  if (node->contains != NULL && mcp_schema_goes_on (run, valid))
    valid &= evaluate_contains (run, node, place, seen);

  if (node->unique_items && mcp_schema_goes_on (run, valid) &&
      mcp_schema_find_duplicate (run, array, &duplicate))
    {
      McpSchemaPlace inner = { place, (McpJson *) duplicate.value, duplicate.index };

      valid = mcp_schema_fail (run, MCP_SCHEMA_FAULT_DUPLICATE, node, &inner);
    }

  return valid;
}

/* @names is the value of required, or a member of dependentRequired. */
static gboolean
evaluate_required (McpSchemaRun *run,
                   const McpSchemaNode *node,
                   const McpSchemaPlace *place,
                   const McpJson *names)
{
  gboolean valid = TRUE;

  for (const McpJson *name = names->children; name != NULL && mcp_schema_goes_on (run, valid);
       name = name->next)
    if (mcp_schema_find_member (run, place->value, name->string, name->length) == NULL)
      {
        valid = FALSE;
        if (run->report != NULL)
          run->report->missing (run, node, place, name, names != node->required ? names : NULL);
      }

  return valid;
}

static gboolean
evaluate_names (McpSchemaRun *run, const McpSchemaNode *node, const McpSchemaPlace *place)
{
  MCP_JSON_FOREACH (member, place->value)
    {
      McpJson name = { .kind = MCP_JSON_STRING,
                       .length = member->key_length,
                       .string = member->key };

      if (!mcp_schema_test (run, node->property_names, &(McpSchemaPlace){ place, &name }))
        return mcp_schema_fail (run, MCP_SCHEMA_FAULT_NAME, node,
                                &(McpSchemaPlace){ place, member });
    }

  return TRUE;
}

static gboolean
evaluate_object (McpSchemaRun *run,
                 const McpSchemaNode *node,
                 const McpSchemaPlace *place,
                 guint8 *seen)
{
  const McpJson *object = place->value;
  gboolean valid = mcp_schema_visit_children (run, node, place, seen, mcp_schema_evaluate);

  /* After the members, since a misspelt key is the better explanation of a missing one. */
  if (node->required != NULL)
    valid = mcp_schema_goes_on (run, valid) &&
            (evaluate_required (run, node, place, node->required) & valid);

  MCP_JSON_FOREACH (names, node->dependent_required)
    {
      if (!mcp_schema_goes_on (run, valid))
        return FALSE;
      if (mcp_schema_find_member (run, object, names->key, names->key_length) != NULL &&
          names->kind == MCP_JSON_ARRAY)
        valid &= evaluate_required (run, node, place, names);
    }

  if (object->length < node->min_properties || object->length > node->max_properties)
    valid = mcp_schema_fail (run, MCP_SCHEMA_FAULT_PROPERTY_COUNT, node, place);

  if (node->property_names != NULL && mcp_schema_goes_on (run, valid))
    valid &= evaluate_names (run, node, place);

  return valid;
}

/* Evaluates a subschema that is allowed to fail. If it does, it leaves no trace. */
static gboolean
try_branch (McpSchemaRun *run, const McpSchemaNode *node, const McpSchemaPlace *place, guint8 *seen)
{
  guint n_children = seen != NULL ? place->value->length : 0;
  McpSchemaReporter *report = g_steal_pointer (&run->report);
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
    valid = evaluate_object (run, node, place, seen);
  else if ((node->uses & MCP_SCHEMA_USES_ARRAY) && value->kind == MCP_JSON_ARRAY)
    valid = evaluate_array (run, node, place, seen);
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
