/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "plugin/loader/mcp-isolation-private.h"

#include "server/mcp-server-private.h"
#include "json/mcp-json-writer-private.h"

/* Carries the text, so that a restart after a broken edit still has the version that worked. */
#define TEXT_VARIABLE "MCP_GLIB_ISOLATED_MANIFEST"
/* Linux takes 128 KiB for one variable. A longer manifest is read from its file again. */
#define MAX_TEXT 100000
#define PATHS_VARIABLE "MCP_GLIB_PRIVATE_PATHS"

/* The child applies the prefix and the filters. */
static void
write_wrapper (GString *out, McpManifest *manifest, McpPluginEnvironment *environment)
{
  g_autofree char *paths = mcp_path_set_to_string (environment->private_paths);
  const char *text = mcp_manifest_file_get_text (manifest->file);

  mcp_json_begin_object (out, NULL);
  mcp_json_add_string (out, "command", environment->isolation_command[0]);
  mcp_json_begin_array (out, "args");
  for (char **argument = environment->isolation_command + 1; *argument != NULL; argument++)
    mcp_json_add_string (out, NULL, *argument);
  mcp_json_add_string (out, NULL, "--isolated");
  mcp_json_add_string (out, NULL, manifest->path);
  mcp_json_end_array (out);

  mcp_json_begin_object (out, "env");
  mcp_json_add_key (out, TEXT_VARIABLE);
  mcp_json_add_string (out, NULL, strlen (text) <= MAX_TEXT ? text : NULL);
  mcp_json_add_string (out, PATHS_VARIABLE, paths);
  mcp_json_end_object (out);

  mcp_json_begin_object (out, "settings");
  mcp_json_add_boolean (out, "inherit_env", TRUE);
  mcp_json_end_object (out);
  mcp_json_end_object (out);
}

McpPluginConfig *
mcp_isolation_wrap (McpManifest *manifest, McpPluginEnvironment *environment, GError **error)
{
  g_autoptr (McpFileStamps) stamps = mcp_file_stamps_new ();
  const McpManifestOrigin origin = { environment->working_directory, stamps };
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (McpManifestFile) file = NULL;
  g_autoptr (McpManifest) wrapper = NULL;
  g_autofree char *module_path = NULL;

  write_wrapper (text, manifest, environment);
  file = mcp_manifest_file_parse (NULL, text->str, error);
  if (file != NULL)
    wrapper =
        mcp_manifest_new (file, manifest->name, mcp_manifest_file_get_root (file), &origin, error);
  if (wrapper == NULL)
    return NULL;

  /* The child has the limit too, but during a reload there are two children. */
  wrapper->max_concurrency = manifest->max_concurrency ?: MCP_BULKHEAD_UNLIMITED;
  wrapper->timeout = manifest->timeout;

  module_path = mcp_module_find (wrapper, environment->module_directory, error);
  return module_path != NULL ? mcp_plugin_config_new (wrapper, module_path, error) : NULL;
}

void
mcp_isolation_enter (McpPluginEnvironment *environment)
{
  environment->is_isolated = TRUE;
  mcp_path_set_add_from_string (environment->private_paths, g_getenv (PATHS_VARIABLE) ?: "");
}

McpManifestFile *
mcp_isolation_read (const char *path, GError **error)
{
  const char *text = g_getenv (TEXT_VARIABLE);

  return text != NULL ? mcp_manifest_file_parse (path, text, error)
                      : mcp_manifest_file_read (path, error);
}
