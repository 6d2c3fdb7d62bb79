/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "plugin/manifest/mcp-recursion-private.h"

#include <stdlib.h>

/* One digest for each manifest that led to this process. */
#define MARK_VARIABLE "MCP_GLIB_PARENT_MANIFESTS"

static gboolean
is_same_file (const char *relative, const char *base, const char *path)
{
  g_autofree char *absolute = g_canonicalize_filename (relative, base);
  g_autofree char *a = realpath (absolute, NULL);
  g_autofree char *b = realpath (path, NULL);

  return a != NULL && g_strcmp0 (a, b) == 0;
}

/* The value of @flag, if @argument is that flag. */
static const char *
get_flag_value (const McpJson *argument, const char *flag)
{
  const char *text = mcp_json_as_string (argument);

  if (text == NULL || !g_str_has_prefix (text, flag))
    return NULL;

  text += strlen (flag);
  if (*text == '=')
    return text + 1;

  return *text == '\0' ? mcp_json_as_string (argument->next) : NULL;
}

gboolean
mcp_recursion_is_evident (McpManifest *manifest)
{
  g_autofree char *folder = g_path_get_dirname (manifest->path ?: ".");
  const char *flags[][2] = {
    { "--plugin", manifest->path },
    { "--plugin-dir", folder },
  };
  const char *cwd = mcp_json_get_string (manifest->settings, "cwd") ?: ".";
  g_autofree char *base = g_canonicalize_filename (cwd, manifest->directory);

  if (manifest->path == NULL || mcp_json_get (manifest->root, "command") == NULL)
    return FALSE;

  MCP_JSON_FOREACH (argument, mcp_json_get (manifest->settings, "args"))
    for (gsize i = 0; i < G_N_ELEMENTS (flags); i++)
      {
        const char *value = get_flag_value (argument, flags[i][0]);

        /* The entry may be the one that started us, in our own working directory. */
        if (value != NULL &&
            (is_same_file (value, base, flags[i][1]) || is_same_file (value, NULL, flags[i][1])))
          return TRUE;
      }

  return FALSE;
}

static char *
digest_path (const char *path)
{
  g_autofree char *target = realpath (path, NULL);

  return g_compute_checksum_for_string (G_CHECKSUM_SHA1, target ?: path, -1);
}

void
mcp_recursion_mark_child (McpManifest *manifest)
{
  g_autofree char *digest = NULL;
  g_autofree char *marks = NULL;

  if (manifest->path == NULL || mcp_json_get (manifest->root, "command") == NULL)
    return;

  digest = digest_path (manifest->path);
  marks = g_strjoin (":", digest, g_getenv (MARK_VARIABLE), NULL);
  mcp_manifest_set_env (manifest, MARK_VARIABLE, marks);
}

gboolean
mcp_recursion_is_marked (const char *path)
{
  const char *marks = g_getenv (MARK_VARIABLE);
  g_autofree char *digest = marks != NULL ? digest_path (path) : NULL;

  return digest != NULL && strstr (marks, digest) != NULL;
}
