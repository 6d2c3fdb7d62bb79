/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Names a place inside a value, in the notation of JavaScript, which models and people know. */

#include "config.h"

#include "json/mcp-json-document-private.h"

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

static gboolean
find_nul (const McpJson *container, GString *path)
{
  gsize length = path->len;
  guint index = 0;

  MCP_JSON_FOREACH (child, container)
    {
      if (child->has_nul || mcp_json_first (child) != NULL)
        {
          mcp_json_append_path (path, child, index);
          if (child->has_nul || find_nul (child, path))
            return TRUE;
          g_string_truncate (path, length);
        }
      index++;
    }

  return FALSE;
}

char *
mcp_json_find_nul (const McpJson *value)
{
  GString *path = g_string_new (NULL);
  gboolean found;

  if (mcp_json_is (value, MCP_JSON_STRING))
    found = strlen (value->string) != value->length;
  else
    found = find_nul (value, path);

  return g_string_free (path, !found);
}
