/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/mcp-text-map-private.h"

#include "json/mcp-json-writer-private.h"

int
mcp_compare_keys (gconstpointer a, gconstpointer b, gpointer user_data)
{
  return strcmp (a, b);
}

GTree *
mcp_text_map_new (void)
{
  return g_tree_new_full (mcp_compare_keys, NULL, g_free, g_free);
}

void
mcp_text_map_add (GTree *self, const char *key, const McpJson *value)
{
  GString *text = g_string_new (NULL);

  mcp_json_write (text, value);
  g_tree_replace (self, g_strdup (key), g_string_free (text, FALSE));
}

void
mcp_text_map_add_all (GTree *self, const McpJson *object)
{
  if (mcp_json_is (object, MCP_JSON_OBJECT))
    MCP_JSON_FOREACH (member, object)
      mcp_text_map_add (self, member->key, member);
}

void
mcp_text_map_write_members (GTree *self, GString *out)
{
  MCP_TREE_FOREACH (node, self)
  mcp_json_add_raw (out, g_tree_node_key (node), g_tree_node_value (node));
}

void
mcp_text_map_write (GTree *self, GString *out, const char *key)
{
  mcp_json_begin_object (out, key);
  mcp_text_map_write_members (self, out);
  mcp_json_end_object (out);
}

void
mcp_text_map_set (GTree *self, const char *key, const char *json)
{
  if (json != NULL)
    g_tree_replace (self, g_strdup (key), g_strdup (json));
  else
    g_tree_remove (self, key);
}

void
mcp_text_map_set_object (GTree *self, const char *key, GTree *members)
{
  GString *text = g_string_new (NULL);

  mcp_text_map_write (members, text, NULL);
  g_tree_replace (self, g_strdup (key), g_string_free (text, FALSE));
}

McpJsonDocument *
mcp_json_document_parse_own (const char *text)
{
  return mcp_json_document_parse (text, strlen (text), MCP_JSON_FLAGS_TRUSTED, MCP_JSON_MAX_DEPTH,
                                  NULL);
}

void
mcp_text_map_add_text (GTree *self, const char *object)
{
  g_autoptr (McpJsonDocument) document =
      object != NULL ? mcp_json_document_parse_own (object) : NULL;

  if (document != NULL)
    mcp_text_map_add_all (self, mcp_json_document_get_root (document));
}
