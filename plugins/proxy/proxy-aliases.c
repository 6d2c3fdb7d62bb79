/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "proxy-aliases.h"

#include "proxy-util.h"

#define OWNER_KEY "proxy-owner"

struct _ProxyAliases
{
  McpServer *server;
  McpPeer *peer;
  char *prefix;
  GTree *aliased; /* a set of the server's URIs and templates */
};

/* It becomes part of a scheme, which begins with a letter and which clients may put in lower case.
 */
static char *
make_prefix (const char *name)
{
  g_autofree char *lower = g_ascii_strdown (name, -1);

  g_strcanon (lower, G_CSET_a_2_z G_CSET_DIGITS, '-');
  return g_strconcat (g_ascii_isalpha (lower[0]) ? "" : "x", lower, "+", NULL);
}

ProxyAliases *
proxy_aliases_new (McpPlugin *plugin, McpPeer *peer)
{
  ProxyAliases *self = g_rc_box_new0 (ProxyAliases);

  self->server = g_object_ref (mcp_plugin_get_server (plugin));
  g_set_object (&self->peer, peer);
  self->prefix = make_prefix (mcp_plugin_get_name (plugin));
  self->aliased = proxy_table_new (NULL);
  return self;
}

static void
aliases_clear (gpointer data)
{
  ProxyAliases *self = data;

  g_tree_unref (self->aliased);
  g_free (self->prefix);
  g_clear_object (&self->peer);
  g_object_unref (self->server);
}

ProxyAliases *
proxy_aliases_ref (ProxyAliases *self)
{
  return g_rc_box_acquire (self);
}

void
proxy_aliases_unref (ProxyAliases *self)
{
  g_rc_box_release_full (self, aliases_clear);
}

void
proxy_aliases_claim (ProxyAliases *self, McpResource *resource)
{
  g_object_set_data (G_OBJECT (resource), OWNER_KEY, self);
}

static gboolean
is_own (ProxyAliases *self, McpResource *resource)
{
  return resource != NULL && g_object_get_data (G_OBJECT (resource), OWNER_KEY) == self;
}

static gboolean
is_taken_for (ProxyAliases *self, const char *uri, McpPeer *peer)
{
  McpResource *found = mcp_server_find_resource (self->server, uri, peer);

  return found != NULL && !is_own (self, found) && g_str_equal (mcp_resource_get_uri (found), uri);
}

static gboolean
is_taken (ProxyAliases *self, const char *uri)
{
  g_autoptr (GPtrArray) peers = self->peer == NULL ? mcp_server_list_peers (self->server) : NULL;

  for (guint i = 0; peers != NULL && i < peers->len; i++)
    if (is_taken_for (self, uri, peers->pdata[i]))
      return TRUE;

  return is_taken_for (self, uri, self->peer);
}

char *
proxy_aliases_choose (ProxyAliases *self, const char *uri)
{
  if (g_tree_lookup_node (self->aliased, uri) == NULL && !is_taken (self, uri))
    return g_strdup (uri);

  g_tree_insert (self->aliased, g_strdup (uri), NULL);
  return g_strconcat (self->prefix, uri, NULL);
}

gboolean
proxy_aliases_may_have (ProxyAliases *self, const char *uri)
{
  McpResource *found = mcp_server_find_resource (self->server, uri, self->peer);

  return found == NULL || is_own (self, found);
}

const char *
proxy_aliases_import (ProxyAliases *self, const char *uri)
{
  if (g_tree_nnodes (self->aliased) > 0 && g_str_has_prefix (uri, self->prefix))
    return uri + strlen (self->prefix);
  return uri;
}

char *
proxy_aliases_export (ProxyAliases *self, const char *uri)
{
  g_autofree char *alias = g_strconcat (self->prefix, uri, NULL);

  if (g_tree_nnodes (self->aliased) > 0 &&
      is_own (self, mcp_server_find_resource (self->server, alias, self->peer)))
    return g_steal_pointer (&alias);
  return g_strdup (uri);
}

/* Returns whether anything changed. */
static gboolean
export_member (ProxyAliases *self, JsonObject *object, const char *key)
{
  const char *uri = mcp_json_object_get_string (object, key);
  g_autofree char *exported = uri != NULL ? proxy_aliases_export (self, uri) : NULL;

  if (g_strcmp0 (uri, exported) == 0)
    return FALSE;

  json_object_set_string_member (object, key, exported);
  return TRUE;
}

/* Only where the protocol and MCP Apps put the URI of a resource, and never in a tool's own data.
 */
static gboolean
export_object (ProxyAliases *self, JsonObject *object)
{
  static const char *const uris[] = { "uri", "resourceUri", "ui/resourceUri" };
  static const char *const holders[] = { "content",  "contents", "messages",
                                         "resource", "_meta",    "ui" };
  gboolean changed = FALSE;

  if (object == NULL)
    return FALSE;

  for (gsize i = 0; i < G_N_ELEMENTS (uris); i++)
    changed |= export_member (self, object, uris[i]);

  for (gsize i = 0; i < G_N_ELEMENTS (holders); i++)
    {
      JsonArray *items = mcp_json_object_get_array (object, holders[i]);

      changed |= export_object (self, mcp_json_object_get_object (object, holders[i]));
      for (guint j = 0; j < mcp_json_array_get_length (items); j++)
        changed |=
            export_object (self, mcp_json_node_get_object (json_array_get_element (items, j)));
    }

  return changed;
}

char *
proxy_aliases_export_text (ProxyAliases *self, const char *text)
{
  g_autoptr (JsonObject) object = NULL;

  if (g_tree_nnodes (self->aliased) == 0)
    return NULL;

  object = proxy_object_parse (text);
  return export_object (self, object) ? proxy_object_to_string (object) : NULL;
}
