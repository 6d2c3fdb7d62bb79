/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "plugin/mcp-manifest-private.h"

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
mcp_manifest_would_loop (McpManifest *self)
{
  const char *flags[][2] = {
    { "--plugin", self->file->path },
    { "--plugin-dir", self->file->directory },
  };
  const char *cwd = mcp_json_get_string (self->settings, "cwd") ?: ".";
  g_autofree char *base = g_canonicalize_filename (cwd, self->file->directory);

  if (self->file->path == NULL || mcp_json_get (self->root, "command") == NULL)
    return FALSE;

  MCP_JSON_FOREACH (argument, mcp_json_get (self->settings, "args"))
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
mcp_manifest_mark_child (McpManifest *self)
{
  McpManifestFile *file = self->file;
  McpJson mark = { .kind = MCP_JSON_STRING };
  g_autofree char *digest = NULL;
  McpJson *env;
  char *marks;

  if (file->path == NULL || mcp_json_get (self->root, "command") == NULL)
    return;

  digest = digest_path (file->path);
  marks = g_strjoin (":", digest, g_getenv (MARK_VARIABLE), NULL);
  g_ptr_array_add (file->allocations, marks);
  mark.string = marks;
  mark.length = strlen (marks);

  env = mcp_json_get (self->settings, "env") ?: mcp_manifest_file_new_object (file, self->root);
  if (!mcp_json_is (env, MCP_JSON_OBJECT))
    return;

  mcp_manifest_file_set (file, env, MARK_VARIABLE, &mark);
  mcp_manifest_file_set (file, self->settings, "env", env);
}

gboolean
mcp_manifest_is_loaded_above (const char *path)
{
  const char *marks = g_getenv (MARK_VARIABLE);
  g_autofree char *digest = marks != NULL ? digest_path (path) : NULL;

  return digest != NULL && strstr (marks, digest) != NULL;
}
