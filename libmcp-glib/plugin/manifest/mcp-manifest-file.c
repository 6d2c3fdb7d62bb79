/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "plugin/manifest/mcp-manifest-file-private.h"

#include <glib/gi18n-lib.h>

#include "plugin/manifest/mcp-trust-private.h"
#include "runtime/mcp-error.h"
#include "runtime/mcp-text-file-private.h"

#define MAX_FILE_SIZE (32 << 20)

struct _McpManifestFile
{
  char *path;
  char *text;
  McpJsonDocument *document;
  GPtrArray *allocations; /* what was added to the document's values */
};

static void
clear_file (gpointer data)
{
  McpManifestFile *self = data;

  g_free (self->path);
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

McpManifestFile *
mcp_manifest_file_read (const char *path, GError **error)
{
  g_autofree char *text = NULL;

  if (!mcp_trust_file (path, error))
    return NULL;

  text = mcp_text_file_read (path, MAX_FILE_SIZE, error);
  return text != NULL ? mcp_manifest_file_parse (path, text, error) : NULL;
}

const char *
mcp_manifest_file_get_path (McpManifestFile *self)
{
  return self->path;
}

const char *
mcp_manifest_file_get_text (McpManifestFile *self)
{
  return self->text;
}

McpJsonDocument *
mcp_manifest_file_get_document (McpManifestFile *self)
{
  return self->document;
}

McpJson *
mcp_manifest_file_get_root (McpManifestFile *self)
{
  return mcp_json_document_get_root (self->document);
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

static gpointer
keep (McpManifestFile *self, gpointer allocation)
{
  g_ptr_array_add (self->allocations, allocation);
  return allocation;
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

  copy = keep (self, g_memdup2 (value, sizeof *value));
  copy->key = key;
  copy->key_length = strlen (key);
  copy->next = *link != NULL ? (*link)->next : NULL;
  if (*link == NULL)
    object->length++;
  *link = copy;
}

void
mcp_manifest_file_set_text (McpManifestFile *self, McpJson *value, const char *text)
{
  value->kind = MCP_JSON_STRING;
  value->string = keep (self, g_strdup (text));
  value->length = strlen (text);
  value->source = NULL;
}

void
mcp_manifest_file_set_string (McpManifestFile *self,
                              McpJson *object,
                              const char *key,
                              const char *text)
{
  McpJson value = { .offset = object->offset };

  mcp_manifest_file_set_text (self, &value, text);
  mcp_manifest_file_set (self, object, keep (self, g_strdup (key)), &value);
}

McpJson *
mcp_manifest_file_copy (McpManifestFile *self, const McpJson *value)
{
  McpJson *copy;
  McpJson **link;

  if (value == NULL)
    return NULL;

  copy = keep (self, g_memdup2 (value, sizeof *value));
  copy->next = NULL;
  link = &copy->children;
  MCP_JSON_FOREACH (child, value)
    {
      *link = mcp_manifest_file_copy (self, child);
      link = &(*link)->next;
    }

  return copy;
}
