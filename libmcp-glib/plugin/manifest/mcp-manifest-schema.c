/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "plugin/manifest/mcp-manifest-schema-private.h"

#include <glib/gi18n-lib.h>

#include "plugin/mcp-manifest-schema-text.h"
#include "json/mcp-schema-private.h"

#define MAX_WORD 64

struct _McpManifestSchema
{
  McpJsonDocument *document;
  McpSchema *validator;
};

McpManifestSchema *
mcp_manifest_schema_new (const char *text, GError **error)
{
  g_autoptr (McpManifestSchema) self = g_new0 (McpManifestSchema, 1);

  self->document = mcp_json_document_parse (text, strlen (text), MCP_JSON_FLAGS_RELAXED, 0, error);
  if (self->document == NULL)
    return NULL;

  self->validator =
      mcp_schema_compile (self->document, mcp_json_document_get_root (self->document), error);

  return self->validator != NULL ? g_steal_pointer (&self) : NULL;
}

void
mcp_manifest_schema_free (McpManifestSchema *self)
{
  g_clear_object (&self->validator);
  g_clear_pointer (&self->document, mcp_json_document_unref);
  g_free (self);
}

McpManifestSchema *
mcp_manifest_schema_get_default (void)
{
  static McpManifestSchema *schema;

  if (g_once_init_enter (&schema))
    g_once_init_leave (&schema, mcp_manifest_schema_new (MANIFEST_SCHEMA, NULL));

  return schema;
}

const McpJson *
mcp_manifest_schema_get_tool_keys (void)
{
  McpJson *root = mcp_json_document_get_root (mcp_manifest_schema_get_default ()->document);
  McpJson *tools = mcp_json_get (mcp_json_get (root, "properties"), "tools");

  return mcp_json_get (mcp_json_get (tools, "additionalProperties"), "properties");
}

/* Drops what naming styles differ in, so that maxRows is max_rows. */
static gsize
fold (const char *word, char folded[MAX_WORD])
{
  gsize length = 0;

  for (; *word != '\0' && length < MAX_WORD; word++)
    if (strchr ("_- ", *word) == NULL)
      folded[length++] = g_ascii_tolower (*word);

  return length;
}

/* Insertions, deletions, substitutions and swaps of neighbours. */
static guint
count_edits (const char *a, gsize a_length, const char *b, gsize b_length)
{
  guint8 edits[MAX_WORD + 1][MAX_WORD + 1];

  for (gsize i = 0; i <= a_length; i++)
    for (gsize j = 0; j <= b_length; j++)
      {
        int best = MAX (i, j);

        if (i > 0 && j > 0)
          best = MIN (MIN (edits[i - 1][j], edits[i][j - 1]) + 1,
                      edits[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
        if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
          best = MIN (best, edits[i - 2][j - 2] + 1);
        edits[i][j] = best;
      }

  return edits[a_length][b_length];
}

gboolean
mcp_is_nearer (const char *word, const char *candidate, guint *best_distance)
{
  char a[MAX_WORD] = "";
  char b[MAX_WORD] = "";
  gsize a_length = fold (word, a);
  gsize b_length = fold (candidate, b);
  gsize shorter = MIN (a_length, b_length);
  guint distance = count_edits (a, a_length, b, b_length);
  gboolean abbreviates = shorter >= 3 && memcmp (a, b, 3) == 0;

  if (distance >= *best_distance || (distance > MAX (a_length, b_length) / 3 + 1 && !abbreviates))
    return FALSE;

  *best_distance = distance;
  return TRUE;
}

/* The reader records where values start. This goes back from there to the key's first quote. */
static McpJson
find_key (McpManifestFile *file, const McpJson *member)
{
  g_autofree char *quoted = g_strconcat ("\"", member->key, "\"", NULL);
  const char *text = mcp_manifest_file_get_text (file);
  const char *found = g_strrstr_len (text, member->offset, quoted);

  return (McpJson){ .offset = found != NULL ? found - text : member->offset };
}

static gboolean
refuse_key (McpManifestFile *file,
            const McpJson *member,
            const McpJson *known,
            const McpJson *more_keys,
            GError **error)
{
  const McpJson *sets[] = { known, more_keys };
  g_autoptr (GString) all = g_string_new (NULL);
  McpJson key = find_key (file, member);
  guint distance = G_MAXUINT;
  const char *nearest = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (sets); i++)
    MCP_JSON_FOREACH (candidate, sets[i])
      {
        g_string_append_printf (all, "%s%s", all->len > 0 ? ", " : "", candidate->key);
        if (mcp_is_nearer (member->key, candidate->key, &distance))
          nearest = candidate->key;
      }

  if (nearest != NULL)
    return mcp_manifest_file_fail (file, &key, error, _ ("Unknown key “%s”; did you mean “%s”?"),
                                   member->key, nearest);
  if (all->len > 0)
    return mcp_manifest_file_fail (file, &key, error, _ ("Unknown key “%s”; the keys here are %s"),
                                   member->key, all->str);

  return mcp_manifest_file_fail (file, &key, error, _ ("Unknown key “%s”; none is expected here"),
                                 member->key);
}

/* Follows only the plain keywords. The validator finds what this misses, without a suggestion. */
static gboolean
check_keys (McpManifestFile *file,
            const McpJson *schema,
            const McpJson *value,
            const McpJson *more_keys,
            GError **error)
{
  const McpJson *known = mcp_json_get (schema, "properties");
  const McpJson *others = mcp_json_get (schema, "additionalProperties");

  if (schema == NULL || mcp_json_get (schema, "patternProperties") != NULL)
    return TRUE;

  MCP_JSON_FOREACH (child, value)
    {
      const McpJson *part =
          child->key != NULL ? mcp_json_get (known, child->key) : mcp_json_get (schema, "items");

      if (part == NULL && child->key != NULL)
        {
          if (mcp_json_is (others, MCP_JSON_BOOLEAN) && !others->boolean)
            return refuse_key (file, child, known, more_keys, error);
          part = others;
        }

      if (!check_keys (file, part, child, NULL, error))
        return FALSE;
    }

  return TRUE;
}

gboolean
mcp_manifest_schema_check (McpManifestSchema *self,
                           McpManifestFile *file,
                           McpJson *value,
                           const McpJson *more_keys,
                           GError **error)
{
  /* Coercion lets "${PORT}" stand for a number. */
  const McpSchemaFlags flags = MCP_SCHEMA_FLAGS_FILL_DEFAULTS | MCP_SCHEMA_FLAGS_COERCE;
  const McpJson *culprit = NULL;

  if (!check_keys (file, mcp_json_document_get_root (self->document), value, more_keys, error))
    return FALSE;

  if (mcp_schema_check_full (self->validator, mcp_manifest_file_get_document (file), value, flags,
                             &culprit, error))
    return TRUE;

  mcp_manifest_file_locate (file, culprit != NULL ? culprit : value, error);
  return FALSE;
}
