/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Order, equality and hashing as JSON Schema sees values: 1 is 1.0, and keys have no order. */

#include "config.h"

#include "json/mcp-schema-run-private.h"

#include <float.h>
#include <stdlib.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

guint
mcp_schema_count_characters (const McpJson *string)
{
  guint count = 0;

  for (guint32 i = 0; i < string->length; i++)
    count += (string->string[i] & 0xc0) != 0x80;

  return count;
}

int
mcp_schema_compare_numbers (McpSchemaRun *run, const McpJson *a, const McpJson *b)
{
  return mcp_schema_spend (run, ((gsize) a->length + b->length) / 16)
             ? mcp_json_number_compare (a, b)
             : 0;
}

gboolean
mcp_schema_is_multiple (McpSchemaRun *run, const McpJson *value, const McpJson *divisor)
{
  double quotient = mcp_json_nearest_double (value) / mcp_json_nearest_double (divisor);
  gboolean divides;

  if (value->kind == MCP_JSON_INTEGER && divisor->kind == MCP_JSON_INTEGER)
    return value->integer % divisor->integer == 0;

  if (!mcp_schema_spend (run, 16 + ((gsize) value->length + divisor->length) / 4))
    return FALSE;
  if (!mcp_json_number_divides (divisor, value, &divides))
    return mcp_schema_give_up (run, "\"multipleOf\" has more than the limit of 18 digits");
  if (divides || mcp_json_number_is_whole (divisor))
    return divides;

  /* The sender means a multiple of 0.1 by 0.30000000000000004, which is 3 * 0.1 in doubles. */
  return isnormal (quotient) && fabs (quotient) < 0x1p40 &&
         fabs (quotient - round (quotient)) <= 2 * DBL_EPSILON * fabs (quotient) &&
         mcp_schema_spend (run, 32) && mcp_json_number_fits_double (value);
}

static gboolean
children_equal (McpSchemaRun *run, const McpJson *a, const McpJson *b)
{
  const McpJson *peer = b->children;

  MCP_JSON_FOREACH (child, a)
    {
      const McpJson *match = peer;

      if (child->key != NULL && mcp_schema_spend (run, child->key_length / 64) &&
          mcp_schema_compare_keys (child, peer) != 0)
        match = mcp_schema_find_member (run, b, child->key, child->key_length);
      if (match == NULL || !mcp_schema_equal (run, child, match))
        return FALSE;

      peer = peer->next;
    }

  return TRUE;
}

gboolean
mcp_schema_equal (McpSchemaRun *run, const McpJson *a, const McpJson *b)
{
  if (!mcp_schema_spend (run, 1))
    return FALSE;

  switch (a->kind)
    {
    case MCP_JSON_INTEGER:
    case MCP_JSON_DOUBLE:
      return mcp_schema_types_allow (MCP_SCHEMA_TYPE_NUMBER, b) &&
             mcp_schema_compare_numbers (run, a, b) == 0;

    case MCP_JSON_BOOLEAN:
      return b->kind == a->kind && a->boolean == b->boolean;

    case MCP_JSON_STRING:
      return b->kind == a->kind && a->length == b->length &&
             mcp_schema_spend (run, a->length / 64) &&
             memcmp (a->string, b->string, a->length) == 0;

    case MCP_JSON_ARRAY:
    case MCP_JSON_OBJECT:
      return b->kind == a->kind && a->length == b->length && children_equal (run, a, b);

    case MCP_JSON_NULL:
    default:
      return b->kind == a->kind;
    }
}

/* FNV-1a. Chosen collisions only use up the work limit. */
static guint64
hash_bytes (McpSchemaRun *run, guint64 hash, gconstpointer data, gsize length)
{
  if (mcp_schema_spend (run, 1 + length / 16))
    for (gsize i = 0; i < length; i++)
      hash = (hash ^ ((const guint8 *) data)[i]) * G_GUINT64_CONSTANT (0x100000001b3);

  return hash ^ hash >> 32;
}

/* Consecutive ids beyond 64 bits share their nearest double, so the digits count. */
static guint64
hash_double (McpSchemaRun *run, guint64 hash, const McpJson *number)
{
  return hash_bytes (run, hash, &(guint64){ mcp_json_number_hash (number) }, sizeof (guint64));
}

static guint64
hash_value (McpSchemaRun *run, const McpJson *value)
{
  guint64 hash = G_GUINT64_CONSTANT (0xcbf29ce484222325);
  gint64 integer;

  if (value->kind == MCP_JSON_DOUBLE && !mcp_schema_spend (run, value->length / 16))
    return hash;
  if (mcp_json_as_integer (value, &integer))
    return hash_bytes (run, hash, &integer, sizeof integer);

  hash += value->kind;
  if (value->kind == MCP_JSON_DOUBLE)
    return hash_double (run, hash, value);
  if (value->kind == MCP_JSON_STRING)
    return hash_bytes (run, hash, value->string, value->length);
  if (value->kind == MCP_JSON_BOOLEAN)
    return hash_bytes (run, hash, &value->boolean, sizeof value->boolean);

  MCP_JSON_FOREACH (child, value)
    {
      guint64 part = hash_value (run, child);

      if (child->key != NULL)
        hash += hash_bytes (run, part, child->key, child->key_length);
      else
        hash = hash_bytes (run, hash, &part, sizeof part);
    }

  return hash_bytes (run, hash, "", 1);
}

static int
compare_items (const void *left, const void *right)
{
  const McpSchemaItem *a = left;
  const McpSchemaItem *b = right;

  return a->hash != b->hash ? COMPARE (a->hash, b->hash) : COMPARE (a->index, b->index);
}

/* @array must not be empty. */
McpSchemaItem *
mcp_schema_hash_items (McpSchemaRun *run, const McpJson *array)
{
  McpSchemaItem *items = g_new (McpSchemaItem, array->length);
  guint index = 0;

  MCP_JSON_FOREACH (item, array)
    {
      items[index] = (McpSchemaItem){ hash_value (run, item), item, index };
      index++;
    }

  qsort (items, index, sizeof *items, compare_items);
  return items;
}

gboolean
mcp_schema_is_choice (McpSchemaRun *run, const McpSchemaNode *node, const McpJson *value)
{
  const McpSchemaItem *items = node->hashed_choices;
  guint low = 0;
  guint64 hash;

  if (node->constant != NULL && !mcp_schema_equal (run, node->constant, value))
    return FALSE;

  if (items == NULL)
    {
      MCP_JSON_FOREACH (choice, node->choices)
        if (mcp_schema_equal (run, choice, value))
          return TRUE;

      return node->choices == NULL;
    }

  hash = hash_value (run, value);
  for (guint high = node->choices->length; low < high;)
    {
      guint middle = low + (high - low) / 2;

      if (items[middle].hash < hash)
        low = middle + 1;
      else
        high = middle;
    }

  for (; low < node->choices->length && items[low].hash == hash; low++)
    if (mcp_schema_equal (run, items[low].value, value))
      return TRUE;

  return FALSE;
}

gboolean
mcp_schema_find_duplicate (McpSchemaRun *run, const McpJson *array, McpSchemaItem *duplicate)
{
  g_autofree McpSchemaItem *items = NULL;

  if (array->length < 2 || !mcp_schema_spend (run, (gsize) array->length * 6))
    return FALSE;

  items = mcp_schema_hash_items (run, array);

  for (guint i = 1; i < array->length; i++)
    for (guint j = i; j > 0 && items[j - 1].hash == items[i].hash && run->limit == NULL; j--)
      if (mcp_schema_equal (run, items[j - 1].value, items[i].value))
        {
          *duplicate = items[i];
          return TRUE;
        }

  return FALSE;
}
