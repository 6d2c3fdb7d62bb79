/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Names a place inside a value, in the notation of JavaScript, which models and people know. */

#include "config.h"

#include "json/mcp-json-document-private.h"
#include "json/mcp-json-number-private.h"

#define MAX_BARE_KEY 60

static gboolean
has_bare_key (const McpJson *member)
{
  if (member->key_length == 0 || member->key_length > MAX_BARE_KEY)
    return FALSE;

  for (guint32 i = 0; i < member->key_length; i++)
    if (!g_ascii_isalnum (member->key[i]) && member->key[i] != '_' && member->key[i] != '-' &&
        member->key[i] != '$')
      return FALSE;

  return TRUE;
}

void
mcp_json_append_path (GString *path, const McpJson *child, guint index)
{
  if (child->key == NULL)
    {
      g_string_append_printf (path, "[%u]", index);
    }
  else if (has_bare_key (child))
    {
      if (path->len > 0)
        g_string_append_c (path, '.');
      g_string_append (path, child->key);
    }
  else
    {
      g_string_append_c (path, '[');
      mcp_json_write_excerpt (path, child->key, child->key_length);
      g_string_append_c (path, ']');
    }
}

static McpJsonFlaws
get_number_flaws (const McpJson *number)
{
  if (!isfinite (number->number) || (number->number == 0 && !number->is_whole))
    return MCP_JSON_FLAW_BEYOND_DOUBLE;

  /* JavaScript writes the double 1e20 as plain digits, and that is no loss to read as one. */
  if (number->must_be_whole ||
      (mcp_json_number_is_plain (number) && !mcp_json_number_fits_double (number)))
    return MCP_JSON_FLAW_BEYOND_INTEGER;

  return 0;
}

static McpJsonFlaws
get_flaws (const McpJson *value)
{
  return (value->has_nul ? MCP_JSON_FLAW_NUL : 0) |
         (value->has_half_pair ? MCP_JSON_FLAW_HALF_PAIR : 0) |
         (value->is_repeated ? MCP_JSON_FLAW_REPEATED_KEY : 0) |
         (value->kind == MCP_JSON_DOUBLE ? get_number_flaws (value) : 0);
}

/* Those of @flaws that the first flawed place in @value has. @path leads there. */
static McpJsonFlaws
find_flaws (const McpJson *value, McpJsonFlaws flaws, GString *path)
{
  McpJsonFlaws found = get_flaws (value) & flaws;
  gsize length = path->len;
  guint index = 0;

  for (const McpJson *child = mcp_json_first (value); child != NULL && found == 0;
       child = child->next, index++)
    if (mcp_json_first (child) != NULL || (get_flaws (child) & flaws) != 0)
      {
        mcp_json_append_path (g_string_truncate (path, length), child, index);
        found = find_flaws (child, flaws, path);
      }

  return found;
}

char *
mcp_json_find_nul (const McpJson *value)
{
  GString *path = g_string_new (NULL);
  gboolean found = value != NULL && find_flaws (value, MCP_JSON_FLAW_NUL, path) != 0;

  return g_string_free (path, !found);
}

gboolean
mcp_json_refuse_flaws (McpJsonDocument *document,
                       const McpJson *value,
                       McpJsonFlaws flaws,
                       GError **error)
{
  /* In the order of the bits. */
  static const struct
  {
    McpJsonError code;
    const char *cause;
  } refusals[] = {
    { MCP_JSON_ERROR_NUL, "holds the character U+0000, which is not supported" },
    { MCP_JSON_ERROR_INEXACT, "holds half of a surrogate pair, which is not a character" },
    { MCP_JSON_ERROR_INEXACT, "is given twice" },
    { MCP_JSON_ERROR_SYNTAX, "is beyond the range of a double" },
    { MCP_JSON_ERROR_INEXACT, "needs more than 64 bits, and would be rounded" },
  };
  g_autoptr (GString) path = NULL;
  int bit;

  if (G_LIKELY ((document->flaws & flaws) == 0))
    return TRUE;

  path = g_string_new (NULL);
  bit = g_bit_nth_lsf (find_flaws (value, flaws, path), -1);
  if (bit < 0)
    return TRUE;

  g_set_error (error, MCP_JSON_ERROR, (int) refusals[bit].code, "%.300s %s",
               path->len > 0 ? path->str : "the value", refusals[bit].cause);
  return FALSE;
}
