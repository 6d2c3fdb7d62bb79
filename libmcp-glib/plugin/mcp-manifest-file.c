/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "plugin/mcp-manifest-file-private.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

#include "plugin/mcp-expand-private.h"
#include "plugin/mcp-trust-private.h"
#include "runtime/mcp-error.h"

#define MAX_FILE_MIB 32

static void
clear_file (gpointer data)
{
  McpManifestFile *self = data;

  g_free (self->path);
  g_free (self->directory);
  g_free (self->text);
  g_clear_pointer (&self->document, mcp_json_document_unref);
  g_ptr_array_unref (self->allocations);
}

McpManifestFile *
mcp_manifest_file_ref (McpManifestFile *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
mcp_manifest_file_unref (McpManifestFile *self)
{
  g_atomic_rc_box_release_full (self, clear_file);
}

/* Moves the position in the reader's message to where editors and terminals look for it. */
static void
locate_syntax_error (const char *path, const GError *cause, GError **error)
{
  g_autoptr (GRegex) regex = g_regex_new ("^line (\\d+), column (\\d+): (.*)$", 0, 0, NULL);
  g_auto (GStrv) parts = g_regex_split (regex, cause->message, 0);

  if (g_strv_length (parts) > 3)
    g_set_error (error, cause->domain, cause->code, "%s:%s:%s: %s", path, parts[1], parts[2],
                 parts[3]);
  else
    g_set_error (error, cause->domain, cause->code, "%s: %s", path, cause->message);
}

McpManifestFile *
mcp_manifest_file_parse (const char *path, const char *text, GError **error)
{
  g_autoptr (McpManifestFile) self = g_atomic_rc_box_new0 (McpManifestFile);
  g_autoptr (GError) cause = NULL;
  McpJson *root;

  self->path = g_strdup (path);
  self->directory = path != NULL ? g_path_get_dirname (path) : g_get_current_dir ();
  self->text = g_strdup (text);
  self->allocations = g_ptr_array_new_with_free_func (g_free);
  self->document = mcp_json_document_parse (text, strlen (text), MCP_JSON_FLAGS_RELAXED, 0, &cause);
  if (self->document == NULL)
    {
      locate_syntax_error (path != NULL ? path : "settings", cause, error);
      return NULL;
    }

  root = mcp_json_document_get_root (self->document);
  if (!mcp_json_is (root, MCP_JSON_OBJECT))
    {
      mcp_manifest_file_fail (self, root, error, _ ("A manifest must be a JSON object"));
      return NULL;
    }

  return g_steal_pointer (&self);
}

/* Notepad and PowerShell can save UTF-16, which they mark with a BOM. */
static char *
decode (const char *bytes, gsize length, GError **error)
{
  g_autofree char *converted = NULL;

  if (g_str_has_prefix (bytes, "\xff\xfe") || g_str_has_prefix (bytes, "\xfe\xff"))
    {
      bytes = converted = g_convert (bytes, length, "UTF-8", "UTF-16", NULL, &length, error);
      if (converted == NULL)
        return NULL;
    }

  if (strlen (bytes) != length)
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_FAILED,
                           _ ("The file holds NUL bytes; save it as UTF-8"));
      return NULL;
    }

  return g_strdup (bytes);
}

McpManifestFile *
mcp_manifest_file_read (const char *path, GError **error)
{
  g_autofree char *bytes = NULL;
  g_autofree char *text = NULL;
  GStatBuf status;
  gsize length;

  if (!mcp_trust_file (path, error))
    return NULL;

  if (g_stat (path, &status) == 0 && status.st_size > MAX_FILE_MIB << 20)
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_TOO_LARGE, _ ("%s: The file is larger than %d MiB"),
                   path, MAX_FILE_MIB);
      return NULL;
    }

  if (!g_file_get_contents (path, &bytes, &length, error))
    return NULL;

  text = decode (bytes, length, error);
  if (text == NULL)
    {
      g_prefix_error (error, "%s: ", path);
      return NULL;
    }

  return mcp_manifest_file_parse (path, text, error);
}

void
mcp_manifest_file_locate (McpManifestFile *self, const McpJson *value, GError **error)
{
  guint line;
  guint column;

  if (self->path == NULL)
    return;

  mcp_json_document_locate (self->document, value, &line, &column);
  g_prefix_error (error, "%s:%u:%u: ", self->path, line, column);
}

gboolean
mcp_manifest_file_fail (McpManifestFile *self,
                        const McpJson *value,
                        GError **error,
                        const char *format,
                        ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error, g_error_new_valist (MCP_ERROR, MCP_ERROR_FAILED, format, arguments));
  va_end (arguments);

  mcp_manifest_file_locate (self, value, error);
  return FALSE;
}

McpJson *
mcp_manifest_file_new_object (McpManifestFile *self, const McpJson *origin)
{
  McpJson *object = mcp_json_document_new_object (self->document);

  object->offset = origin->offset;
  return object;
}

void
mcp_manifest_file_set (McpManifestFile *self,
                       McpJson *object,
                       const char *key,
                       const McpJson *value)
{
  McpJson **link = &object->children;
  McpJson *copy;

  if (value == NULL)
    return;

  while (*link != NULL && !g_str_equal ((*link)->key, key))
    link = &(*link)->next;

  copy = g_memdup2 (value, sizeof *value);
  g_ptr_array_add (self->allocations, copy);
  copy->key = key;
  copy->key_length = strlen (key);
  copy->next = *link != NULL ? (*link)->next : NULL;
  if (*link == NULL)
    object->length++;
  *link = copy;
}

gboolean
mcp_manifest_file_expand (McpManifestFile *self,
                          McpJson *value,
                          const char *workspace,
                          GError **error)
{
  char *expanded;

  MCP_JSON_FOREACH (child, value)
    if (!mcp_manifest_file_expand (self, child, workspace, error))
      return FALSE;

  if (!mcp_json_is (value, MCP_JSON_STRING))
    return TRUE;

  expanded = mcp_expand (value->string, workspace, error);
  if (expanded == NULL)
    {
      mcp_manifest_file_locate (self, value, error);
      return FALSE;
    }

  g_ptr_array_add (self->allocations, expanded);
  value->string = expanded;
  value->length = strlen (expanded);
  value->source = NULL;
  return TRUE;
}
