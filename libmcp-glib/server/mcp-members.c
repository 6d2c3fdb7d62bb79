/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server/mcp-members-private.h"

int
mcp_compare_keys (gconstpointer a, gconstpointer b, gpointer user_data)
{
  return strcmp (a, b);
}

GTree *
mcp_members_new (void)
{
  return g_tree_new_full (mcp_compare_keys, NULL, g_free, g_free);
}

void
mcp_members_add (GTree *self, const char *key, const McpJson *value)
{
  GString *text = g_string_new (NULL);

  mcp_json_write (text, value);
  g_tree_replace (self, g_strdup (key), g_string_free (text, FALSE));
}

void
mcp_members_add_all (GTree *self, const McpJson *object)
{
  if (mcp_json_is (object, MCP_JSON_OBJECT))
    MCP_JSON_FOREACH (member, object)
      mcp_members_add (self, member->key, member);
}

void
mcp_member_write (GString *out, const char *key, const char *json)
{
  if (out->len > 0 && out->str[out->len - 1] != '{')
    MCP_JSON_APPEND (out, ",");
  mcp_json_write_string (out, key, -1);
  MCP_JSON_APPEND (out, ":");
  g_string_append (out, json);
}

void
mcp_member_write_string (GString *out, const char *key, const char *text)
{
  mcp_member_write (out, key, "");
  mcp_json_write_string (out, text, -1);
}

void
mcp_members_write_inner (GTree *self, GString *out)
{
  MCP_MEMBERS_FOREACH (node, self)
    mcp_member_write (out, g_tree_node_key (node), g_tree_node_value (node));
}

void
mcp_members_write (GTree *self, GString *out)
{
  MCP_JSON_APPEND (out, "{");
  mcp_members_write_inner (self, out);
  MCP_JSON_APPEND (out, "}");
}

void
mcp_members_set (GTree *self, const char *key, const char *json)
{
  if (json != NULL)
    g_tree_replace (self, g_strdup (key), g_strdup (json));
  else
    g_tree_remove (self, key);
}

void
mcp_members_set_object (GTree *self, const char *key, GTree *members)
{
  GString *text = g_string_new (NULL);

  mcp_members_write (members, text);
  g_tree_replace (self, g_strdup (key), g_string_free (text, FALSE));
}

McpJsonDocument *
mcp_json_document_parse_own (const char *text)
{
  return mcp_json_document_parse (text, strlen (text), MCP_JSON_FLAGS_TRUSTED, MCP_JSON_MAX_DEPTH,
                                  NULL);
}

void
mcp_members_add_text (GTree *self, const char *object)
{
  g_autoptr (McpJsonDocument) document =
      object != NULL ? mcp_json_document_parse_own (object) : NULL;

  if (document != NULL)
    mcp_members_add_all (self, mcp_json_document_get_root (document));
}
