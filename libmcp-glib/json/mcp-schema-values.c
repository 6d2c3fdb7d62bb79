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

static double
to_double (const McpJson *number)
{
  return number->kind == MCP_JSON_INTEGER ? (double) number->integer : number->number;
}

int
mcp_schema_compare_numbers (const McpJson *a, const McpJson *b)
{
  gint64 left, right;

  if (mcp_json_as_integer (a, &left) && mcp_json_as_integer (b, &right))
    return COMPARE (left, right);

  /* Converting may round an integer up to 2^63, though it is smaller. */
  if (to_double (a) == 0x1p63 && to_double (b) == 0x1p63)
    return COMPARE (a->kind == MCP_JSON_DOUBLE, b->kind == MCP_JSON_DOUBLE);

  return COMPARE (to_double (a), to_double (b));
}

gboolean
mcp_schema_is_multiple (McpSchemaRun *run, const McpJson *value, const McpJson *divisor)
{
  double quotient = to_double (value) / to_double (divisor);
  gint64 left, right;

  if (mcp_json_as_integer (value, &left) && mcp_json_as_integer (divisor, &right))
    return left % right == 0;

  /* fmod() takes time for each bit of the quotient. */
  if (!mcp_schema_spend (run, fabs (quotient) < 0x1p64 ? 4 : 256))
    return FALSE;
  if (fmod (to_double (value), to_double (divisor)) == 0)
    return TRUE;
  if (to_double (divisor) == floor (to_double (divisor)))
    return FALSE;

  /* 19.99 is a multiple of 0.01, although neither is exact in binary. */
  return isnormal (quotient) &&
         fabs (quotient - round (quotient)) <= 2 * DBL_EPSILON * fabs (quotient);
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
             mcp_schema_compare_numbers (a, b) == 0;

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

static guint64
hash_value (McpSchemaRun *run, const McpJson *value)
{
  guint64 hash = G_GUINT64_CONSTANT (0xcbf29ce484222325);
  gint64 integer;

  if (value->kind == MCP_JSON_DOUBLE && value->number == -0x1p63)
    return hash_bytes (run, hash, &(gint64){ G_MININT64 }, sizeof (gint64));
  if (mcp_json_as_integer (value, &integer))
    return hash_bytes (run, hash, &integer, sizeof integer);

  hash += value->kind;
  if (value->kind == MCP_JSON_DOUBLE)
    return hash_bytes (run, hash, &value->number, sizeof value->number);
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
