/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Duplicate and colliding keys. JsonObject (json-glib 1.6) takes quadratic time over both. */

#include "config.h"

#include "json/mcp-json-document-private.h"
#include "json/mcp-json-scan-private.h"

/* Up to here, comparing all pairs is cheaper than hashing. */
#define FEW_MEMBERS 16
/* Keys that nobody chose to collide stay well below this average. */
#define MAX_COLLISIONS_PER_KEY 64

/* GHashTable puts a key at (hash * 11) % prime, where the prime follows the size of the table. */
static const guint primes[] = {
  61, 127, 251, 509, 1021, 2039, 4093, 8191, 16381, 32749, 65521, 131071, 262139, 524287, 1048573,
};

typedef struct _Entry
{
  McpJson *member;
  struct _Entry *next;
  guint32 hash;
} Entry;

static inline gboolean
same_key (const McpJson *a, const McpJson *b)
{
  return a->key_length == b->key_length && memcmp (a->key, b->key, a->key_length) == 0;
}

/* What g_str_hash() gives for the key once it is in a JsonObject, times 11. */
static guint32
hash_key (const McpJson *member)
{
  guint32 hash = 5381;

  for (guint32 i = 0; i < member->key_length; i++)
    {
      if (member->key[i] != '\0')
        hash = hash * 33 + (guint32) (gint8) member->key[i];
      else
        for (const char *p = MCP_JSON_REPLACEMENT; *p != '\0'; p++)
          hash = hash * 33 + (guint32) (gint8) *p;
    }

  return hash * 11;
}

/* Moves the value of the member at @link to @first, and takes the member out of @object. */
static void
merge (McpJson *object, McpJson *first, McpJson **link)
{
  McpJson *duplicate = *link;

  *link = duplicate->next;
  object->length--;
  mcp_json_replace (first, duplicate);
  first->is_repeated = TRUE;
}

static void
merge_by_pairs (McpJson *object)
{
  McpJson **link = &object->children;

  while (*link != NULL)
    {
      McpJson *first = object->children;

      while (first != *link && !same_key (first, *link))
        first = first->next;

      if (first != *link)
        merge (object, first, link);
      else
        link = &first->next;
    }
}

/* Whether the keys collide in one of the smaller tables that a GHashTable grows through. */
static gboolean
collide_while_growing (const Entry *entries, guint n_entries, guint64 budget)
{
  for (guint i = 0; i < G_N_ELEMENTS (primes) && primes[i] < 2 * n_entries; i++)
    {
      g_autofree guint *counts = g_new0 (guint, primes[i]);
      guint64 collisions = 0;

      for (guint j = 0; j < MIN (n_entries, primes[i]); j++)
        collisions += counts[entries[j].hash % primes[i]]++;

      if (collisions > budget)
        return TRUE;
    }

  return FALSE;
}

static gboolean
merge_by_hash (McpJson *object, guint64 budget)
{
  guint n_buckets = g_spaced_primes_closest (object->length);
  g_autofree Entry **buckets = g_new0 (Entry *, n_buckets);
  g_autofree Entry *entries = g_new (Entry, object->length);
  McpJson **link = &object->children;
  guint64 collisions = 0;
  guint n_entries = 0;

  while (*link != NULL)
    {
      guint32 hash = hash_key (*link);
      Entry **bucket = &buckets[hash % n_buckets];
      Entry *entry = *bucket;

      for (; entry != NULL && (entry->hash != hash || !same_key (entry->member, *link));
           entry = entry->next)
        if (++collisions > budget)
          return FALSE;

      if (entry != NULL)
        {
          merge (object, entry->member, link);
          continue;
        }

      entries[n_entries] = (Entry){ *link, *bucket, hash };
      *bucket = &entries[n_entries++];
      link = &(*link)->next;
    }

  return n_entries <= 2 * MAX_COLLISIONS_PER_KEY ||
         !collide_while_growing (entries, n_entries, budget);
}

gboolean
mcp_json_merge_duplicates (McpJson *object, gboolean limit_work)
{
  if (object->length > FEW_MEMBERS)
    return merge_by_hash (object, limit_work ? (guint64) object->length * MAX_COLLISIONS_PER_KEY
                                             : G_MAXUINT64);

  merge_by_pairs (object);
  return TRUE;
}
