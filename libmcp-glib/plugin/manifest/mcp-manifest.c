/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "plugin/manifest/mcp-manifest-private.h"

#include <glib/gi18n-lib.h>

#include "plugin/manifest/mcp-env-file-private.h"
#include "plugin/manifest/mcp-manifest-schema-private.h"
#include "protocol/mcp-custom-method.h"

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
  g_free (self->directory);
  mcp_variables_free (self->variables);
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

/* Expands every string in @value, which may be NULL. */
static gboolean
expand (McpManifest *self,
        McpJson *value,
        McpBareNames bare_names,
        const char *const *left_to_child,
        GError **error)
{
  g_autofree char *expanded = NULL;

  MCP_JSON_FOREACH (child, value)
    if (!expand (self, child, bare_names, left_to_child, error))
      return FALSE;

  if (!mcp_json_is (value, MCP_JSON_STRING))
    return TRUE;

  expanded =
      mcp_variables_expand (self->variables, value->string, bare_names, left_to_child, error);
  if (expanded != NULL)
    mcp_manifest_file_set_text (self->file, value, expanded);
  else
    mcp_manifest_file_locate (self->file, value, error);
  return expanded != NULL;
}

/* A child gets text, which is to have the digits that were written: 1.10 is not 1.1. */
static void
spell_numbers (McpManifest *self, const McpJson *container)
{
  MCP_JSON_FOREACH (value, container)
    if (mcp_json_is_number (value))
      {
        g_autoptr (GString) text = g_string_new (NULL);

        mcp_json_document_write_source (mcp_manifest_file_get_document (self->file), value, text);
        mcp_manifest_file_set_text (self->file, value, text->str);
      }
}

static gboolean
expand_settings (McpManifest *self, McpBareNames bare_names, GError **error)
{
  gboolean is_command = mcp_json_get (self->root, "command") != NULL;
  g_autoptr (GPtrArray) env_names = g_ptr_array_new ();

  MCP_JSON_FOREACH (variable, mcp_json_get (self->settings, "env"))
    g_ptr_array_add (env_names, (char *) variable->key);
  g_ptr_array_add (env_names, NULL);

  MCP_JSON_FOREACH (setting, self->settings)
    {
      /* Programs such as mcp-remote expand these themselves, so that no secret shows in ps. */
      gboolean child_expands = is_command && g_str_equal (setting->key, "args");
      gboolean has_bare_names =
          bare_names == MCP_BARE_NAMES_ANYWHERE || g_str_equal (setting->key, "env");

      if (!expand (self, setting, has_bare_names ? bare_names : MCP_BARE_NAMES_TEXT,
                   child_expands ? (const char *const *) env_names->pdata : NULL, error))
        return FALSE;
    }

  return TRUE;
}

/* The module expands the keys of its tools later, on the main context, where nothing may block. */
static void
read_secrets_ahead (McpManifest *self, const McpJson *value)
{
  MCP_JSON_FOREACH (child, value)
    read_secrets_ahead (self, child);

  if (mcp_json_is (value, MCP_JSON_STRING) && strstr (value->string, "${") != NULL)
    g_free (mcp_variables_expand (self->variables, value->string, MCP_BARE_NAMES_TEXT, NULL, NULL));
}

void
mcp_manifest_set_env (McpManifest *self, const char *name, const char *value)
{
  /* The members are shared with the file's own object, whose length would not follow. */
  McpJson *env = mcp_manifest_file_copy (self->file, mcp_json_get (self->settings, "env"))
                     ?: mcp_manifest_file_new_object (self->file, self->root);

  if (!mcp_json_is (env, MCP_JSON_OBJECT))
    return;

  mcp_manifest_file_set_string (self->file, env, name, value);
  mcp_manifest_file_set (self->file, self->settings, "env", env);
}

/* The entry's own "env" goes before the file. */
static gboolean
apply_env_file (McpManifest *self, const McpManifestOrigin *origin, GError **error)
{
  McpJson *name = mcp_manifest_file_copy (self->file, origin->env_file);
  g_autofree char *path = NULL;
  g_auto (GStrv) pairs = NULL;

  if (mcp_json_as_string (name) == NULL)
    return mcp_manifest_file_fail (self->file, name, error, _ ("“envFile” must be a path"));
  if (!expand (self, name, origin->bare_names, NULL, error))
    return FALSE;

  path = g_canonicalize_filename (name->string, self->directory);
  mcp_file_stamps_add (origin->stamps, path);
  pairs = mcp_env_file_read (path, error);
  if (pairs == NULL)
    {
      mcp_manifest_file_locate (self->file, name, error);
      return FALSE;
    }

  /* Backwards, so that of two lines with one name the last counts. */
  for (guint i = g_strv_length (pairs); i > 0; i -= 2)
    if (mcp_json_get (mcp_json_get (self->settings, "env"), pairs[i - 2]) == NULL)
      mcp_manifest_set_env (self, pairs[i - 2], pairs[i - 1]);

  return TRUE;
}

McpManifest *
mcp_manifest_new (McpManifestFile *file,
                  const char *name,
                  McpJson *root,
                  const McpManifestOrigin *origin,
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
  self->path = mcp_manifest_file_get_path (file);
  self->directory = g_strdup (origin->directory);
  self->variables = mcp_variables_new (origin->directory, origin->workspace, origin->stamps);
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
  if (self->path != NULL && (!expand (self, module, MCP_BARE_NAMES_TEXT, NULL, error) ||
                             !expand_settings (self, origin->bare_names, error)))
    return NULL;
  if (origin->env_file != NULL && !apply_env_file (self, origin, error))
    return NULL;

  if (module == NULL || g_str_equal (module->string, "proxy") ||
      g_str_equal (module->string, "exec"))
    {
      spell_numbers (self, mcp_json_get (self->settings, "args"));
      spell_numbers (self, mcp_json_get (self->settings, "env"));
    }

  read_secrets_ahead (self, mcp_json_get (root, "tools"));
  mcp_variables_seal (self->variables);

  self->module = module != NULL ? module->string : "proxy";
  self->prefix = g_strdup (mcp_json_get_string (root, "prefix") ?: "");
  self->isolate = module != NULL && mcp_json_get_boolean (root, "isolate");
  mcp_json_as_double (mcp_json_get (root, "timeout"), &self->timeout);
  mcp_json_as_integer (mcp_json_get (root, "max_concurrency"), &max_concurrency);
  self->max_concurrency = max_concurrency;

  return g_steal_pointer (&self);
}

void
mcp_manifest_attribute_error (McpManifest *self, GError **error)
{
  if (self->path != NULL && error != NULL && !g_str_has_prefix ((*error)->message, self->path))
    g_prefix_error (error, "%s: ", self->path);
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
mcp_manifest_wants_tool (McpManifest *self, const char *name, gboolean is_included)
{
  g_autofree char *exposed_name = g_strconcat (self->prefix, name, NULL);
  const McpJson *include = mcp_json_get (self->root, "include");

  return (is_included || include == NULL || matches_any (include, name, exposed_name)) &&
         !matches_any (mcp_json_get (self->root, "exclude"), name, exposed_name);
}

gboolean
mcp_manifest_names_tool (McpManifest *self, const char *key, const char *exposed_name)
{
  gsize length = g_str_has_prefix (exposed_name, self->prefix) ? strlen (self->prefix) : 0;

  return matches_any (mcp_json_get (self->root, key), exposed_name + length, exposed_name);
}

void
mcp_manifest_apply_scopes (McpManifest *self, McpFeature *feature, const char *exposed_name)
{
  const McpJson *rules = mcp_json_get (self->root, "scopes");
  const char *name = exposed_name;
  const char *own = mcp_feature_get_scopes (feature);
  g_autoptr (GString) scopes = NULL;
  gboolean reads_anything;

  if (rules == NULL)
    return;

  if (g_str_has_prefix (name, self->prefix))
    name += strlen (self->prefix);
  /* A method that stands in for reading could read any of the resources that have a rule. */
  reads_anything =
      MCP_IS_CUSTOM_METHOD (feature) && g_pattern_match_simple (exposed_name, "resources/read");

  scopes = g_string_new (NULL);
  g_string_printf (scopes, " %s%s", own ?: "", own != NULL ? " " : "");

  MCP_JSON_FOREACH (rule, rules)
    {
      if (!reads_anything && !g_pattern_match_simple (rule->key, name) &&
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
    mcp_feature_set_scopes (feature, g_strstrip (scopes->str));
}
