/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reads a host's configuration by rewriting each server in it as an ordinary manifest. */

#include "config.h"

#include "plugin/mcp-manifest-private.h"

#include <glib/gi18n-lib.h>

/* At the top of the file these hold for every server. */
static const char *const shared_keys[] = {
  "include", "exclude", "timeout", "max_concurrency", "enabled", "scopes",
};

/* In an entry, a host's key and ours for it. Its "timeout" is left out: hosts differ in the unit.
 */
static const char *const server_keys[][2] = {
  { "url", "url" },
  { "httpUrl", "url" },
  { "serverUrl", "url" },
  { "command", "command" },
  { "prefix", "prefix" },
  { "include", "include" },
  { "includeTools", "include" },
  { "max_concurrency", "max_concurrency" },
  { "enabled", "enabled" },
};

static const char *const exclusion_keys[] = { "exclude", "excludeTools", "disabledTools" };
static const char *const command_keys[] = { "args", "env", "cwd" };

const McpJson *
mcp_manifest_get_servers (McpManifestFile *file)
{
  const McpJson *root = mcp_json_document_get_root (file->document);

  return mcp_json_get (root, "mcpServers") ?: mcp_json_get (root, "servers");
}

/* Hosts write null for what is not set. */
static const McpJson *
get_member (const McpJson *object, const char *key)
{
  const McpJson *member = mcp_json_get (object, key);

  return mcp_json_is (member, MCP_JSON_NULL) ? NULL : member;
}

/* An entry's exclusions add to those of the file. */
static void
add_exclusions (McpManifestFile *file, McpJson *root, const McpJson *more)
{
  McpJson *exclude = mcp_json_get (root, "exclude");

  if (!mcp_json_is (exclude, MCP_JSON_ARRAY) || !mcp_json_is (more, MCP_JSON_ARRAY))
    {
      mcp_manifest_file_set (file, root, "exclude", more);
      return;
    }

  MCP_JSON_FOREACH (pattern, more)
    {
      McpJson *copy = g_memdup2 (pattern, sizeof *pattern);

      g_ptr_array_add (file->allocations, copy);
      copy->next = exclude->children;
      exclude->children = copy;
      exclude->length++;
    }
}

static McpJson *
rewrite (McpManifestFile *file, const McpJson *top, const McpJson *server)
{
  McpJson *root = mcp_manifest_file_new_object (file, server);

  for (gsize i = 0; i < G_N_ELEMENTS (shared_keys); i++)
    mcp_manifest_file_set (file, root, shared_keys[i], get_member (top, shared_keys[i]));

  for (gsize i = 0; i < G_N_ELEMENTS (server_keys); i++)
    mcp_manifest_file_set (file, root, server_keys[i][1], get_member (server, server_keys[i][0]));

  for (gsize i = 0; i < G_N_ELEMENTS (exclusion_keys); i++)
    add_exclusions (file, root, get_member (server, exclusion_keys[i]));

  if (mcp_json_get (root, "command") == NULL)
    mcp_manifest_file_set (file, root, "headers", get_member (server, "headers"));
  else
    for (gsize i = 0; i < G_N_ELEMENTS (command_keys); i++)
      mcp_manifest_file_set (file, root, command_keys[i], get_member (server, command_keys[i]));

  return root;
}

/* Editors keep the file in a hidden folder of the project, such as .vscode. */
static char *
find_workspace (const char *directory)
{
  g_autofree char *name = g_path_get_basename (directory);

  return name[0] == '.' ? g_path_get_dirname (directory) : g_strdup (directory);
}

static char *
choose_prefix (const McpJson *top, const McpJson *servers, const McpJson *server)
{
  const char *own = mcp_json_get_string (server, "prefix");
  g_autofree char *by_name = NULL;

  if (own == NULL && servers->length > 1)
    {
      by_name = g_strconcat (server->key, "_", NULL);
      own = g_strcanon (by_name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-", '_');
    }

  return g_strconcat (mcp_json_get_string (top, "prefix") ?: "", own, NULL);
}

static gboolean
is_false (const McpJson *value)
{
  return mcp_json_is (value, MCP_JSON_BOOLEAN) && !value->boolean;
}

McpManifest *
mcp_manifest_new_for_server (McpManifestFile *file, const McpJson *server, GError **error)
{
  const McpJson *top = mcp_json_document_get_root (file->document);
  g_autofree char *workspace = find_workspace (file->directory);
  GString *fingerprint;
  McpManifest *self;
  McpJson *root;

  if (mcp_json_get_boolean (server, "disabled") || is_false (mcp_json_get (server, "enabled")) ||
      is_false (mcp_json_get (top, "enabled")))
    return NULL;

  root = rewrite (file, top, server);
  if (mcp_json_get (root, "command") == NULL && mcp_json_get (root, "url") == NULL)
    {
      mcp_manifest_file_fail (file, server, error,
                              _ ("The server “%s” needs a “command” or a “url”"), server->key);
      return NULL;
    }

  self = mcp_manifest_new (file, server->key, root, workspace, error);
  if (self == NULL)
    return NULL;

  g_free (self->prefix);
  self->prefix = choose_prefix (top, mcp_manifest_get_servers (file), server);

  fingerprint = g_string_new (self->prefix);
  mcp_json_write_canonical (fingerprint, root);
  self->fingerprint = g_string_free (fingerprint, FALSE);

  return self;
}
