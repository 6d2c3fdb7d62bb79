/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "openapi-document.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <stdlib.h>

#include "http-json.h"
#include "openapi-yaml.h"
#include "text-encoding.h"

#define MAX_MIB 64
#define MAX_REFERENCE_CHAIN 32

typedef struct
{
  char *path;
  JsonNode *root; /* NULL if it could not be read */
  GError *error;
} File;

struct _HttpDocument
{
  File *main;
  char *folder;        /* without symbolic links, and with a last slash */
  gsize size;          /* of all files */
  gsize alias_weight;  /* likewise */
  GHashTable *files;   /* path → File */
  GHashTable *origins; /* JsonObject with a "$ref" → its File, unless that is the main one */
  GHashTable *targets; /* JsonObject with a "$ref" → the JsonObject that it leads to */
  GHashTable *texts;   /* JsonNode, with a reference → how it was written */
};

static void
file_free (gpointer data)
{
  File *file = data;

  g_clear_pointer (&file->root, json_node_unref);
  g_clear_error (&file->error);
  g_free (file->path);
  g_free (file);
}

/* A file that does not exist keeps its path, for the error that reading it gives. */
static char *
find_real_path (const char *path)
{
  return realpath (path, NULL) ?: g_strdup (path);
}

static JsonNode *
parse_file (OpenapiDocument *self, const char *path, GError **error)
{
  g_autofree char *bytes = NULL;
  g_autofree char *text = NULL;
  GStatBuf info;
  JsonNode *root;
  gsize size;

  if (g_stat (path, &info) == 0 &&
      (!S_ISREG (info.st_mode) || self->size + info.st_size > MAX_MIB << 20))
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED,
                   _ ("%s is not a regular file, or makes the document larger than %d MiB"), path,
                   MAX_MIB);
      return NULL;
    }
  if (!g_file_get_contents (path, &bytes, &size, error))
    return NULL;

  self->size += size;
  text = text_decode (bytes, size, NULL);

  /* YAML can begin with a brace too. */
  if (g_str_has_suffix (path, ".json") ||
      (text[strspn (text, " \t\r\n")] == '{' && !g_str_has_suffix (path, "ml")))
    root = mcp_json_parse_full (
        text, -1, MCP_JSON_FLAGS_EXACT | MCP_JSON_FLAGS_RELAXED | MCP_JSON_FLAGS_TRUSTED, error);
  else
    root = openapi_yaml_parse (text, self->texts, &self->alias_weight, error);

  if (root == NULL)
    g_prefix_error (error, "%s: ", path);
  return root;
}

static void
note_origins (OpenapiDocument *self, File *file, JsonNode *node)
{
  JsonObject *object = mcp_json_node_get_object (node);
  JsonArray *array = mcp_json_node_get_array (node);
  g_autoptr (GList) keys = http_json_list_keys (object);

  if (mcp_json_object_get_string (object, "$ref") != NULL)
    g_hash_table_insert (self->origins, object, file);

  for (GList *l = keys; l != NULL; l = l->next)
    note_origins (self, file, json_object_get_member (object, l->data));
  for (guint i = 0; i < mcp_json_array_get_length (array); i++)
    note_origins (self, file, json_array_get_element (array, i));
}

static File *
get_file (OpenapiDocument *self, const char *path, GError **error)
{
  File *file = g_hash_table_lookup (self->files, path);

  if (file == NULL)
    {
      file = g_new0 (File, 1);
      file->path = g_strdup (path);
      file->root = parse_file (self, path, &file->error);
      g_hash_table_insert (self->files, file->path, file);
      if (self->main != NULL)
        note_origins (self, file, file->root);
    }

  if (file->error != NULL)
    g_propagate_error (error, g_error_copy (file->error));
  return file->error == NULL ? file : NULL;
}

OpenapiDocument *
openapi_document_read (const char *path, GError **error)
{
  g_autoptr (OpenapiDocument) self = g_new0 (OpenapiDocument, 1);
  g_autofree char *real = find_real_path (path);
  g_autofree char *folder = g_path_get_dirname (real);

  self->folder = g_build_filename (folder, G_DIR_SEPARATOR_S, NULL);
  self->files = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, file_free);
  self->origins = g_hash_table_new (NULL, NULL);
  self->targets = g_hash_table_new (NULL, NULL);
  self->texts = g_hash_table_new_full (NULL, NULL, (GDestroyNotify) json_node_unref, g_free);
  self->main = get_file (self, real, error);

  return self->main != NULL ? g_steal_pointer (&self) : NULL;
}

void
openapi_document_free (OpenapiDocument *self)
{
  g_hash_table_unref (self->texts);
  g_hash_table_unref (self->targets);
  g_hash_table_unref (self->origins);
  g_hash_table_unref (self->files);
  g_free (self->folder);
  g_free (self);
}

JsonObject *
openapi_document_get_root (OpenapiDocument *self)
{
  return mcp_json_node_get_object (self->main->root);
}

/* A document is often someone else's, so it can neither fetch a URL nor read the user's files. */
static File *
find_file (OpenapiDocument *self, File *from, const char *reference, GError **error)
{
  const char *end = reference + strcspn (reference, "#");
  g_autofree char *name = g_uri_unescape_segment (reference, end, NULL);
  g_autofree char *folder = NULL;
  g_autofree char *path = NULL;
  g_autofree char *real = NULL;

  if (end == reference)
    return from;

  if (name != NULL && g_uri_peek_scheme (reference) == NULL)
    {
      folder = g_path_get_dirname (from->path);
      path = g_canonicalize_filename (name, folder);
      real = g_str_has_prefix (path, self->folder) ? find_real_path (path) : NULL;
    }

  if (real == NULL || !g_str_has_prefix (real, self->folder))
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED,
                   _ ("the reference “%s” leads out of the document’s folder"), reference);
      return NULL;
    }

  from = get_file (self, real, error);
  if (from == NULL)
    /* Translators: the reason follows. */
    g_prefix_error (error, _ ("the reference “%s” cannot be read: "), reference);
  return from;
}

static JsonNode *
get_child (JsonNode *node, const char *token)
{
  g_autoptr (GString) key = g_string_new (token);
  JsonArray *array = mcp_json_node_get_array (node);
  guint length = mcp_json_array_get_length (array);
  guint64 index;

  if (length > 0 && g_ascii_string_to_unsigned (token, 10, 0, length - 1, &index, NULL))
    return json_array_get_element (array, index);

  g_string_replace (key, "~1", "/", 0);
  g_string_replace (key, "~0", "~", 0);
  return mcp_json_object_get (mcp_json_node_get_object (node), key->str);
}

static JsonNode *
follow_pointer (JsonNode *node, const char *reference)
{
  const char *fragment = strchr (reference, '#');
  g_autofree char *pointer = g_uri_unescape_string (fragment != NULL ? fragment + 1 : "", NULL);
  g_auto (GStrv) tokens = NULL;

  if (pointer == NULL || (pointer[0] != '\0' && pointer[0] != '/'))
    return NULL;

  tokens = g_strsplit (pointer + (pointer[0] == '/'), "/", -1);
  for (char **token = tokens; *token != NULL; token++)
    node = get_child (node, *token);

  return node;
}

static JsonObject *
fail_to_follow (const char *reference, GError **error)
{
  g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED, _ ("the reference “%s” leads nowhere"),
               reference);
  return NULL;
}

JsonObject *
openapi_document_follow (OpenapiDocument *self, JsonObject *object, GError **error)
{
  const char *reference = mcp_json_object_get_string (object, "$ref");
  JsonObject *target = g_hash_table_lookup (self->targets, object);
  File *file;

  if (target != NULL)
    return target;

  file =
      find_file (self, g_hash_table_lookup (self->origins, object) ?: self->main, reference, error);
  if (file == NULL)
    return NULL;

  target = mcp_json_node_get_object (follow_pointer (file->root, reference));
  if (target == NULL)
    return fail_to_follow (reference, error);

  g_hash_table_insert (self->targets, object, target);
  return target;
}

JsonObject *
openapi_document_resolve (OpenapiDocument *self, JsonNode *node, GError **error)
{
  JsonObject *object = mcp_json_node_get_object (node);
  const char *reference;

  if (object == NULL)
    g_set_error_literal (error, MCP_ERROR, MCP_ERROR_FAILED, _ ("a part of it is not an object"));

  for (guint i = 0; (reference = mcp_json_object_get_string (object, "$ref")) != NULL; i++)
    object = i < MAX_REFERENCE_CHAIN ? openapi_document_follow (self, object, error)
                                     : fail_to_follow (reference, error);

  return object;
}

const char *
openapi_document_get_text (OpenapiDocument *self, JsonNode *node)
{
  char *text;

  if (!http_json_is_scalar (node) || mcp_json_node_get_string (node) != NULL)
    return mcp_json_node_get_string (node);

  text = g_hash_table_lookup (self->texts, node);
  if (text == NULL)
    {
      text = mcp_json_to_string (node, FALSE);
      g_hash_table_insert (self->texts, json_node_ref (node), text);
    }

  return text;
}
