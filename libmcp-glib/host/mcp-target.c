/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "host/mcp-target-private.h"

#include <glib/gi18n-lib.h>

#include "desktop/mcp-desktop.h"
#include "protocol/mcp-node-private.h"
#include "runtime/mcp-environ.h"
#include "runtime/mcp-error.h"

/* The text of a string, or else the JSON, which is kept in @scratch. */
static const char *
get_word (const McpJson *value, GString *scratch)
{
  if (value->kind == MCP_JSON_STRING)
    return value->string;

  mcp_json_write (g_string_truncate (scratch, 0), value);
  return scratch->str;
}

static void
read_sandbox (McpTarget *self, McpManifest *manifest)
{
  const McpJson *value = mcp_json_get (manifest->settings, "sandbox");
  g_autoptr (JsonNode) setting = NULL;

  if (value == NULL)
    return;

  if (value->kind != MCP_JSON_BOOLEAN && value->kind != MCP_JSON_OBJECT)
    mcp_manifest_file_fail (manifest->file, value, &self->error,
                            _ ("“sandbox” must be true, false or an object"));

  setting = mcp_json_to_node (value);
  self->sandbox = mcp_sandbox_new (setting, manifest->directory, self->cwd);
}

static void
read_command (McpTarget *self, McpManifest *manifest)
{
  const McpJson *settings = manifest->settings;
  const char *command = mcp_json_get_string (settings, "command");
  g_autofree char *program = strchr (command, '/') != NULL
                                 ? g_canonicalize_filename (command, manifest->directory)
                                 : g_strdup (command);
  g_autoptr (GStrvBuilder) argv = g_strv_builder_new ();
  g_autoptr (GString) scratch = g_string_new (NULL);

  g_strv_builder_add (argv, program);
  MCP_JSON_FOREACH (argument, mcp_json_get (settings, "args"))
    g_strv_builder_add (argv, get_word (argument, scratch));

  self->argv = g_strv_builder_end (argv);
  self->cwd =
      g_canonicalize_filename (mcp_json_get_string (settings, "cwd") ?: ".", manifest->directory);
  self->envp = mcp_json_get_boolean (settings, "inherit_env") ? g_get_environ ()
                                                              : mcp_environ_new_for_session ();

  MCP_JSON_FOREACH (variable, mcp_json_get (settings, "env"))
    {
      if (*variable->key == '\0' || strchr (variable->key, '=') != NULL)
        {
          mcp_manifest_file_fail (manifest->file, variable, &self->error,
                                  _ ("The name of a variable cannot be empty or hold “=”"));
          return;
        }

      if (variable->kind == MCP_JSON_NULL)
        self->envp = g_environ_unsetenv (self->envp, variable->key);
      else
        self->envp =
            g_environ_setenv (self->envp, variable->key, get_word (variable, scratch), TRUE);
    }

  read_sandbox (self, manifest);
}

McpTarget *
mcp_target_new_for_manifest (McpManifest *manifest)
{
  McpTarget *self = g_new0 (McpTarget, 1);
  const McpJson *headers = mcp_json_get (manifest->settings, "headers");

  self->manifest = mcp_manifest_ref (manifest);
  self->url = g_strdup (mcp_json_get_string (manifest->settings, "url"));
  self->headers =
      mcp_json_is (headers, MCP_JSON_OBJECT) ? mcp_object_new_from_value (headers) : NULL;

  if ((self->url != NULL) == (mcp_json_get_string (manifest->settings, "command") != NULL))
    mcp_manifest_file_fail (manifest->file, manifest->root, &self->error,
                            _ ("A server needs either a “command” or a “url”"));
  else if (self->url == NULL)
    read_command (self, manifest);

  return self;
}

void
mcp_target_free (McpTarget *self)
{
  g_strfreev (self->argv);
  g_strfreev (self->envp);
  g_free (self->cwd);
  g_clear_pointer (&self->sandbox, mcp_sandbox_unref);
  g_free (self->url);
  g_clear_pointer (&self->headers, json_object_unref);
  g_free (self->application);
  g_clear_error (&self->error);
  g_clear_pointer (&self->manifest, mcp_manifest_unref);
  g_free (self);
}

char *
mcp_target_dup_identity (const McpTarget *self)
{
  g_autoptr (GChecksum) digest = g_checksum_new (G_CHECKSUM_SHA256);
  const char *place = self->url ?: self->application ?: self->cwd ?: "";

  g_checksum_update (digest, (const guchar *) place, (gssize) strlen (place) + 1);
  for (char **word = self->argv; word != NULL && *word != NULL; word++)
    g_checksum_update (digest, (const guchar *) *word, (gssize) strlen (*word) + 1);

  return g_strdup (g_checksum_get_string (digest));
}

char *
mcp_target_dup_details (const McpTarget *self)
{
  static const char *const keys[] = { "env", "protocol_version" };
  g_autoptr (GString) text = g_string_new (NULL);

  if (self->headers != NULL)
    mcp_object_write (self->headers, text);

  for (gsize i = 0; self->manifest != NULL && i < G_N_ELEMENTS (keys); i++)
    if (mcp_json_get (self->manifest->settings, keys[i]) != NULL)
      mcp_json_write_canonical (text, mcp_json_get (self->manifest->settings, keys[i]));

  return g_compute_checksum_for_string (G_CHECKSUM_SHA256, text->str, (gssize) text->len);
}

double
mcp_target_get_seconds (const McpTarget *self, const char *key, double fallback)
{
  double seconds;

  if (self->manifest != NULL &&
      mcp_json_as_double (mcp_json_get (self->manifest->settings, key), &seconds) && seconds > 0)
    return seconds;
  return fallback;
}

gboolean
mcp_target_equal (const McpTarget *self, const McpTarget *other)
{
  return self->manifest != NULL && other->manifest != NULL &&
         g_str_equal (self->manifest->fingerprint, other->manifest->fingerprint);
}

McpClient *
mcp_target_create_client (const McpTarget *self, const char *const *argv, GError **error)
{
  McpClient *client = NULL;

  if (self->error != NULL)
    g_propagate_error (error, g_error_copy (self->error));
  else if (self->url != NULL)
    client = mcp_client_new_for_url (self->url, self->headers, error);
  else if (self->application != NULL)
    client = mcp_client_new_for_application (self->application);
  else
    client = mcp_client_new_for_command (argv ?: (const char *const *) self->argv,
                                         (const char *const *) self->envp, self->cwd);

  if (client != NULL && self->manifest != NULL)
    {
      mcp_client_set_protocol_version (
          client, mcp_json_get_string (self->manifest->settings, "protocol_version"));
      if (self->manifest->timeout > 0)
        mcp_client_set_timeout (client, self->manifest->timeout);
    }

  return client;
}
