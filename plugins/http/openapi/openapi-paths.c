/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Walks the paths of a document, and names its operations. */

#include "config.h"

#include "openapi-paths.h"

#include <glib/gi18n-lib.h>

#include "http-json.h"
#include "http-name.h"
#include "openapi-server.h"

typedef struct
{
  OpenapiDocument *document;
  const HttpSettings *settings;
  GQueue *operations;
  GHashTable *ids;
  GHashTable *names;
} Walker;

/* Takes @error. The operation only says why it is missing. */
static void
add_failure (Walker *self, const char *id, const char *label, GError *error)
{
  g_autofree char *name = http_name_make (id);
  OpenapiOperation *operation = openapi_operation_new (name, label);

  operation->error = error;
  g_queue_push_tail (self->operations, operation);
}

static void
add_operation (Walker *self, const char *path, JsonObject *item, const char *method, JsonNode *node)
{
  GError *error = NULL;
  JsonObject *definition = openapi_document_resolve (self->document, node, &error);
  const char *id =
      openapi_document_get_text (self->document, mcp_json_object_get (definition, "operationId"));
  g_autofree char *upper = g_ascii_strup (method, -1);
  g_autofree char *label = g_strconcat (upper, " ", path, NULL);
  g_autofree char *route = g_strconcat (method, " ", path, NULL);
  g_autofree char *usable_id = http_name_make (id ?: "");
  OpenapiOperation *operation;

  if (id != NULL && !g_hash_table_add (self->ids, (gpointer) id))
    g_set_error_literal (&error, MCP_ERROR, MCP_ERROR_FAILED,
                         _ ("an earlier operation has the same name"));
  if (usable_id[0] == '\0')
    id = route;

  if (error != NULL)
    {
      add_failure (self, id, label, error);
      return;
    }

  operation = openapi_operation_new (http_name_make_unique (id, self->names), label);
  openapi_operation_map (
      operation, &(OpenapiOperationSource){ self->document, path, item, method, definition },
      self->settings);
  g_queue_push_tail (self->operations, operation);
}

static void
add_path (Walker *self, const char *path, JsonNode *node)
{
  static const char *const methods[] = { "get",    "head",    "post",  "put",  "patch",
                                         "delete", "options", "trace", "query" };
  GError *error = NULL;
  JsonObject *own = mcp_json_node_get_object (node);
  JsonObject *item = openapi_document_resolve (self->document, node, &error);

  if (item == NULL)
    add_failure (self, path, path, error);

  /* An item can have operations beside its "$ref". */
  for (gsize i = 0; i < G_N_ELEMENTS (methods); i++)
    {
      JsonNode *operation =
          mcp_json_object_get (own, methods[i]) ?: mcp_json_object_get (item, methods[i]);

      if (operation != NULL)
        add_operation (self, path, mcp_json_object_get (own, "parameters") != NULL ? own : item,
                       methods[i], operation);
    }
}

static gboolean
has_version (OpenapiDocument *document, const char *key, char major)
{
  const char *version = openapi_document_get_text (
      document, mcp_json_object_get (openapi_document_get_root (document), key));

  return version != NULL && version[0] == major;
}

static gboolean
take_base_url (OpenapiDocument *document, HttpSettings *settings, GError **error)
{
  g_autofree char *url = openapi_server_dup_main (document);

  if (url != NULL)
    return http_settings_set_base_url (settings, url, error);

  g_set_error_literal (
      error, MCP_ERROR, MCP_ERROR_FAILED,
      _ ("the document has no absolute server URL, so the setting “base_url” is needed"));
  return FALSE;
}

gboolean
openapi_paths_read (const char *path, HttpSettings *settings, GQueue *operations, GError **error)
{
  g_autoptr (OpenapiDocument) document = openapi_document_read (path, error);
  g_autoptr (GHashTable) ids = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GList) paths = NULL;
  Walker walker = { document, settings, operations, ids, names };
  JsonNode *node;
  JsonObject *items;

  if (document == NULL)
    return FALSE;

  if (!has_version (document, "openapi", '3') && !has_version (document, "swagger", '2'))
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED,
                   _ ("%s is neither an OpenAPI 3 nor a Swagger 2 document"), path);
      return FALSE;
    }
  if (settings->base_url == NULL && !take_base_url (document, settings, error))
    return FALSE;

  node = json_object_get_member (openapi_document_get_root (document), "paths");
  items = mcp_json_node_get_object (node);
  if (items != NULL && (items = openapi_document_resolve (document, node, error)) == NULL)
    return FALSE;

  paths = http_json_list_keys (items);
  for (GList *l = paths; l != NULL; l = l->next)
    if (!g_str_has_prefix (l->data, "x-"))
      add_path (&walker, l->data, json_object_get_member (items, l->data));

  if (g_queue_is_empty (operations))
    g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED, _ ("%s has no operation under “paths”"), path);
  return !g_queue_is_empty (operations);
}
