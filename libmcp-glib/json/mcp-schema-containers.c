/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The keywords for arrays and objects. */

#include "config.h"

#include "json/mcp-schema-run-private.h"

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

gboolean
mcp_schema_evaluate_array (McpSchemaRun *run,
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
          mcp_schema_report_missing (run, node, place, name,
                                     names != node->required ? names : NULL);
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

gboolean
mcp_schema_evaluate_object (McpSchemaRun *run,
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
