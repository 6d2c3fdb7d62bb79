/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "plugin/mcp-manifest-private.h"

#include <glib/gi18n-lib.h>

#include "plugin/mcp-manifest-schema-private.h"

/* Keys that mean something only beside another. */
static const struct
{
  const char *key;
  const char *needs;
} dependent_keys[] = {
  { "args", "command" }, { "env", "command" },  { "cwd", "command" },
  { "headers", "url" },  { "tools", "module" },
};

/* Short for the settings of the proxy module. */
static const char *const server_keys[] = { "command", "args", "env", "cwd", "url", "headers" };

static void
clear_manifest (gpointer data)
{
  McpManifest *self = data;

  mcp_manifest_file_unref (self->file);
  g_free (self->name);
  g_free (self->prefix);
  g_clear_pointer (&self->isolated, mcp_manifest_unref);
  g_free (self->fingerprint);
}

McpManifest *
mcp_manifest_ref (McpManifest *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
mcp_manifest_unref (McpManifest *self)
{
  g_atomic_rc_box_release_full (self, clear_manifest);
}

static gboolean
check_kind (McpManifestFile *file, const McpJson *root, GError **error)
{
  static const char *const kinds[] = { "module", "command", "url" };
  const McpJson *kind = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    {
      const McpJson *found = mcp_json_get (root, kinds[i]);

      if (found != NULL && kind != NULL)
        return mcp_manifest_file_fail (file, found, error, _ ("“%s” and “%s” exclude each other"),
                                       kind->key, found->key);
      if (found != NULL)
        kind = found;
    }

  if (kind == NULL)
    return mcp_manifest_file_fail (
        file, root, error, _ ("One of “module”, “command”, “url” and “mcpServers” is needed"));

  for (gsize i = 0; i < G_N_ELEMENTS (dependent_keys); i++)
    {
      const McpJson *found = mcp_json_get (root, dependent_keys[i].key);

      if (found != NULL && !g_str_equal (kind->key, dependent_keys[i].needs))
        return mcp_manifest_file_fail (
            file, found, error,
            _ ("“%s” goes with “%s”, not with “%s”; a module’s own keys go in “settings”"),
            found->key, dependent_keys[i].needs, kind->key);
    }

  return TRUE;
}

/* Generators write null for what is not set. */
static void
drop_nulls (McpJson *object)
{
  for (McpJson **link = &object->children; *link != NULL;)
    {
      if ((*link)->kind != MCP_JSON_NULL)
        {
          link = &(*link)->next;
          continue;
        }

      *link = (*link)->next;
      object->length--;
    }
}

McpManifest *
mcp_manifest_new (McpManifestFile *file,
                  const char *name,
                  McpJson *root,
                  const char *workspace,
                  GError **error)
{
  g_autofree char *nul = mcp_json_find_nul (root);
  g_autoptr (McpManifest) self = NULL;
  const McpJson *enabled;
  gint64 max_concurrency = 0;
  McpJson *module;

  if (nul != NULL)
    {
      mcp_manifest_file_fail (file, root, error, _ ("“%s” holds the character U+0000"), nul);
      return NULL;
    }

  drop_nulls (root);
  if (!mcp_manifest_schema_check (mcp_manifest_schema_get_default (), file, root, NULL, error))
    return NULL;

  enabled = mcp_json_get (root, "enabled");
  if ((enabled != NULL && !enabled->boolean) || !check_kind (file, root, error))
    return NULL;

  self = g_atomic_rc_box_new0 (McpManifest);
  self->file = mcp_manifest_file_ref (file);
  self->name = g_strdup (name);
  self->root = root;

  self->settings = mcp_json_get (root, "settings");
  if (self->settings == NULL)
    self->settings = mcp_manifest_file_new_object (file, root);
  for (gsize i = 0; i < G_N_ELEMENTS (server_keys); i++)
    mcp_manifest_file_set (file, self->settings, server_keys[i],
                           mcp_json_get (root, server_keys[i]));

  /* What comes from flags has been through a shell already. */
  module = mcp_json_get (root, "module");
  if (file->path != NULL && (!mcp_manifest_file_expand (file, module, workspace, error) ||
                             !mcp_manifest_file_expand (file, self->settings, workspace, error)))
    return NULL;

  self->module = module != NULL ? module->string : "proxy";
  self->prefix = g_strdup (mcp_json_get_string (root, "prefix") ?: "");
  self->isolate = module != NULL && mcp_json_get_boolean (root, "isolate");
  mcp_json_as_double (mcp_json_get (root, "timeout"), &self->timeout);
  mcp_json_as_integer (mcp_json_get (root, "max_concurrency"), &max_concurrency);
  self->max_concurrency = max_concurrency;

  return g_steal_pointer (&self);
}

static gboolean
matches_any (const McpJson *patterns, const char *name, const char *exposed_name)
{
  MCP_JSON_FOREACH (pattern, patterns)
    if (g_pattern_match_simple (pattern->string, name) ||
        g_pattern_match_simple (pattern->string, exposed_name))
      return TRUE;

  return FALSE;
}

gboolean
mcp_manifest_wants_tool (McpManifest *self, const char *name)
{
  g_autofree char *exposed_name = g_strconcat (self->prefix, name, NULL);
  const McpJson *include = mcp_json_get (self->root, "include");

  return (include == NULL || matches_any (include, name, exposed_name)) &&
         !matches_any (mcp_json_get (self->root, "exclude"), name, exposed_name);
}

void
mcp_manifest_apply_scopes (McpManifest *self, McpFeature *feature, const char *exposed_name)
{
  /* Only the parent of an isolated plugin knows the caller's scopes. */
  McpManifest *manifest = self->isolated ?: self;
  const McpJson *rules = mcp_json_get (manifest->root, "scopes");
  const char *name = exposed_name;
  g_autofree char *own = NULL;
  g_autoptr (GString) scopes = NULL;

  if (rules == NULL)
    return;

  if (g_str_has_prefix (name, manifest->prefix))
    name += strlen (manifest->prefix);
  g_object_get (feature, "scopes", &own, NULL);
  scopes = g_string_new (NULL);
  g_string_printf (scopes, " %s%s", own ?: "", own != NULL ? " " : "");

  MCP_JSON_FOREACH (rule, rules)
    {
      if (!g_pattern_match_simple (rule->key, name) &&
          !g_pattern_match_simple (rule->key, exposed_name))
        continue;

      MCP_JSON_FOREACH (scope, rule)
        {
          g_autofree char *word = g_strconcat (" ", scope->string, " ", NULL);

          if (strstr (scopes->str, word) == NULL)
            g_string_append (scopes, word + 1);
        }
    }

  if (scopes->len > 1)
    g_object_set (feature, "scopes", g_strstrip (scopes->str), NULL);
}
