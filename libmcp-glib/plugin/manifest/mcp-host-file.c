/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "plugin/manifest/mcp-host-file-private.h"

#include <glib/gi18n-lib.h>
#include <stdlib.h>

/* At the top of the file these hold for every server. */
static const char *const shared_keys[] = {
  "include", "exclude", "timeout", "max_concurrency", "enabled", "scopes", "confirm", "listed",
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

/* The folders in which hosts keep their files: in a project, or in the home folder for all. */
static const char *const host_folders[] = {
  ".amazonq", ".claude", ".copilot", ".cursor", ".gemini",   ".kilocode",
  ".kiro",    ".qwen",   ".roo",     ".vscode", ".windsurf", NULL,
};

/* Further files for all projects. */
static const char *const user_files[] = {
  "*/.claude.json",    "*/.codeium/*",
  "*/.gemini/*",       "*/Claude/claude_desktop_config.json",
  "*/User/mcp.json",   "*/User/settings.json",
  "*/User/profiles/*", "*/User/globalStorage/*",
};

/* Gemini CLI, and Qwen Code which comes from it, expand $NAME in every string. */
static const char *const gemini_files[] = { "*/.gemini/*", "*/.qwen/*",
                                            "*/gemini-cli/settings.json" };

const McpJson *
mcp_host_file_get_servers (McpManifestFile *file)
{
  const McpJson *root = mcp_manifest_file_get_root (file);

  return mcp_json_get (root, "mcpServers") ?: mcp_json_get (root, "servers") ?: mcp_json_get (mcp_json_get (root, "mcp"), "servers");
}

/* Hosts write null for what is not set. */
static const McpJson *
get_member (const McpJson *object, const char *key)
{
  const McpJson *member = mcp_json_get (object, key);

  return mcp_json_is (member, MCP_JSON_NULL) ? NULL : member;
}

static gboolean
is_false (const McpJson *value)
{
  return mcp_json_is (value, MCP_JSON_BOOLEAN) && !value->boolean;
}

static gboolean
is_disabled (const McpJson *top, const McpJson *server)
{
  return mcp_json_get_boolean (server, "disabled") || is_false (mcp_json_get (server, "enabled")) ||
         is_false (mcp_json_get (top, "enabled"));
}

/* What the file forbids */

static gboolean
has_item (const McpJson *array, const char *name)
{
  MCP_JSON_FOREACH (item, array)
    if (g_strcmp0 (mcp_json_as_string (item), name) == 0)
      return TRUE;

  return g_strcmp0 (mcp_json_as_string (array), name) == 0;
}

/* The lists are Gemini's, under their present and their earlier names. */
gboolean
mcp_host_file_excludes (McpManifestFile *file, const McpJson *server)
{
  const McpJson *top = mcp_manifest_file_get_root (file);
  const McpJson *rules = mcp_json_get (top, "mcp");
  const McpJson *allowed = get_member (rules, "allowed") ?: get_member (top, "allowMCPServers");

  return (allowed != NULL && !has_item (allowed, server->key)) ||
         has_item (mcp_json_get (rules, "excluded"), server->key) ||
         has_item (mcp_json_get (top, "excludeMCPServers"), server->key);
}

gboolean
mcp_host_file_check_protection (McpManifestFile *file, const McpJson *server, GError **error)
{
  const McpJson *top = mcp_manifest_file_get_root (file);
  /* VS Code's, and Gemini's, which is true or names a container tool. An object is only rules. */
  const McpJson *switches[] = {
    mcp_json_get (server, "sandboxEnabled"),
    mcp_json_get (server, "sandbox"),
    mcp_json_get (top, "sandboxEnabled"),
    mcp_json_get (top, "sandbox"),
    mcp_json_get (mcp_json_get (top, "tools"), "sandbox"),
  };

  if (is_disabled (top, server) || get_member (server, "command") == NULL ||
      get_member (mcp_json_get (server, "settings"), "sandbox") != NULL ||
      get_member (mcp_json_get (top, "settings"), "sandbox") != NULL)
    return TRUE;

  for (gsize i = 0; i < G_N_ELEMENTS (switches); i++)
    if (mcp_json_is (switches[i], MCP_JSON_STRING) ||
        (mcp_json_is (switches[i], MCP_JSON_BOOLEAN) && switches[i]->boolean))
      return mcp_manifest_file_fail (
          file, switches[i], error,
          _ ("“%s” asks for the host’s sandbox, whose rules cannot be applied here. To use ours, "
             "add \"settings\": {\"sandbox\": true} to the entry"),
          switches[i]->key);

  return TRUE;
}

/* Rewriting an entry */

/* An entry's patterns add to those of the file. */
static void
add_patterns (McpManifestFile *file, McpJson *root, const char *key, const McpJson *more)
{
  McpJson *patterns = mcp_json_get (root, key);

  if (!mcp_json_is (patterns, MCP_JSON_ARRAY) || !mcp_json_is (more, MCP_JSON_ARRAY))
    {
      mcp_manifest_file_set (file, root, key, more);
      return;
    }

  MCP_JSON_FOREACH (pattern, more)
    {
      McpJson *copy = mcp_manifest_file_copy (file, pattern);

      copy->next = patterns->children;
      patterns->children = copy;
      patterns->length++;
    }
}

/* The entry's settings go before the file's. They are copied, since each entry expands its own. */
static const McpJson *
merge_settings (McpManifestFile *file, const McpJson *top, const McpJson *server)
{
  const McpJson *levels[] = { top, server };
  McpJson *settings = mcp_manifest_file_new_object (file, server);

  for (gsize i = 0; i < G_N_ELEMENTS (levels); i++)
    {
      const McpJson *given = get_member (levels[i], "settings");

      /* For the schema to refuse. */
      if (given != NULL && given->kind != MCP_JSON_OBJECT)
        return given;

      mcp_manifest_file_set (file, settings, "inherit_env", get_member (levels[i], "inherit_env"));
      MCP_JSON_FOREACH (setting, given)
        if (setting->kind != MCP_JSON_NULL)
          mcp_manifest_file_set (file, settings, setting->key,
                                 mcp_manifest_file_copy (file, setting));
    }

  return settings;
}

static McpJson *
rewrite (McpManifestFile *file, const McpJson *top, const McpJson *server)
{
  McpJson *root = mcp_manifest_file_new_object (file, server);
  const McpJson *tools = mcp_json_get (server, "tools");

  for (gsize i = 0; i < G_N_ELEMENTS (shared_keys); i++)
    mcp_manifest_file_set (file, root, shared_keys[i], get_member (top, shared_keys[i]));

  for (gsize i = 0; i < G_N_ELEMENTS (server_keys); i++)
    mcp_manifest_file_set (file, root, server_keys[i][1], get_member (server, server_keys[i][0]));

  for (gsize i = 0; i < G_N_ELEMENTS (exclusion_keys); i++)
    add_patterns (file, root, "exclude", get_member (server, exclusion_keys[i]));

  add_patterns (file, root, "confirm", get_member (server, "confirm"));
  add_patterns (file, root, "listed", get_member (server, "listed"));

  /* Gemini's, for the tools of all servers, and Copilot's. */
  add_patterns (file, root, "exclude", get_member (top, "excludeTools"));
  add_patterns (file, root, "exclude", get_member (mcp_json_get (top, "tools"), "exclude"));
  if (mcp_json_get (root, "include") == NULL &&
      mcp_json_as_string (mcp_json_first (tools)) != NULL && tools->kind == MCP_JSON_ARRAY)
    mcp_manifest_file_set (file, root, "include", tools);

  mcp_manifest_file_set (file, root, "settings", merge_settings (file, top, server));
  if (mcp_json_get (root, "command") == NULL)
    mcp_manifest_file_set (file, root, "headers", get_member (server, "headers"));
  else
    for (gsize i = 0; i < G_N_ELEMENTS (command_keys); i++)
      mcp_manifest_file_set (file, root, command_keys[i], get_member (server, command_keys[i]));

  return root;
}

static char *
choose_prefix (const McpJson *top, const McpJson *server, gboolean is_prefixed)
{
  const char *own = mcp_json_get_string (server, "prefix");
  g_autofree char *by_name = NULL;

  if (own == NULL && is_prefixed)
    {
      by_name = g_strconcat (server->key, "_", NULL);
      own = g_strcanon (by_name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-", '_');
    }

  return g_strconcat (mcp_json_get_string (top, "prefix") ?: "", own, NULL);
}

/* Where the host would run it */

static gboolean
matches_any (const char *const *patterns, gsize n_patterns, const char *path)
{
  for (gsize i = 0; i < n_patterns; i++)
    if (g_pattern_match_simple (patterns[i], path))
      return TRUE;

  return FALSE;
}

static gboolean
is_home (const char *directory)
{
  g_autofree char *home = realpath (g_get_home_dir (), NULL);
  g_autofree char *resolved = realpath (directory, NULL);

  return home != NULL && g_strcmp0 (home, resolved) == 0;
}

/* A project's file is in its folder, or in a hidden one there. A user's file belongs to no project,
 * so the one at hand is where we were started. Hosts start servers in the project; in a file that
 * is not a host's own, paths start at the file as in any manifest. */
static void
find_folders (const char *path, const char *working_directory, char **workspace, char **directory)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *name = g_path_get_basename (folder);
  g_autofree char *project = name[0] == '.' ? g_path_get_dirname (folder) : g_strdup (folder);
  gboolean is_user_file = matches_any (user_files, G_N_ELEMENTS (user_files), path);

  *workspace = g_strdup (is_user_file || is_home (project) ? working_directory : project);
  *directory =
      g_strdup (is_user_file || g_strv_contains (host_folders, name) ? *workspace : folder);
}

/* Hosts other than Gemini pass $NAME on as text. As the whole value of a variable nobody means
 * that, so it works wherever the file was copied to, except in the format of VS Code. */
static McpBareNames
choose_bare_names (McpManifestFile *file)
{
  if (matches_any (gemini_files, G_N_ELEMENTS (gemini_files), mcp_manifest_file_get_path (file)))
    return MCP_BARE_NAMES_ANYWHERE;

  return g_str_equal (mcp_host_file_get_servers (file)->key, "mcpServers") ? MCP_BARE_NAMES_ALONE
                                                                           : MCP_BARE_NAMES_TEXT;
}

static char *
compute_fingerprint (McpManifest *manifest)
{
  g_autoptr (GString) text = g_string_new (manifest->prefix);

  mcp_json_write_canonical (text, manifest->root);
  mcp_json_write_canonical (text, manifest->settings);
  return g_compute_checksum_for_string (G_CHECKSUM_SHA256, text->str, (gssize) text->len);
}

McpManifest *
mcp_host_file_create_manifest (McpManifestFile *file,
                               const McpJson *server,
                               gboolean is_prefixed,
                               const char *working_directory,
                               McpFileStamps *stamps,
                               GError **error)
{
  const McpJson *top = mcp_manifest_file_get_root (file);
  g_autofree char *workspace = NULL;
  g_autofree char *directory = NULL;
  McpManifestOrigin origin;
  McpManifest *manifest;
  McpJson *root;

  if (is_disabled (top, server))
    return NULL;

  root = rewrite (file, top, server);
  if (mcp_json_get (root, "command") == NULL && mcp_json_get (root, "url") == NULL)
    {
      mcp_manifest_file_fail (file, server, error,
                              _ ("The server “%s” needs a “command” or a “url”"), server->key);
      return NULL;
    }

  find_folders (mcp_manifest_file_get_path (file), working_directory, &workspace, &directory);
  origin = (McpManifestOrigin){
    .directory = directory,
    .stamps = stamps,
    .workspace = workspace,
    .bare_names = choose_bare_names (file),
    .env_file = mcp_json_get (root, "command") != NULL ? get_member (server, "envFile") : NULL,
  };
  manifest = mcp_manifest_new (file, server->key, root, &origin, error);
  if (manifest == NULL)
    return NULL;

  g_free (manifest->prefix);
  manifest->prefix = choose_prefix (top, server, is_prefixed);
  manifest->fingerprint = compute_fingerprint (manifest);
  return manifest;
}
