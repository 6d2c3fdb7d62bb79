/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

#include "http-json.h"
#include "http-openapi-private.h"
#include "http-yaml.h"

#define MAX_DOCUMENT_MIB 64
#define MAX_REFERENCE_CHAIN 32

static JsonNode *
get_child (JsonNode *node, const char *token)
{
  g_autoptr (GString) key = g_string_new (token);
  JsonArray *array = http_json_as_array (node);
  guint64 index;

  if (http_json_count (array) > 0 &&
      g_ascii_string_to_unsigned (token, 10, 0, http_json_count (array) - 1, &index, NULL))
    return json_array_get_element (array, index);

  g_string_replace (key, "~1", "/", 0);
  g_string_replace (key, "~0", "~", 0);
  return http_json_get (http_json_as_object (node), key->str);
}

static JsonNode *
follow_pointer (const HttpDocument *self, const char *reference)
{
  g_autofree char *pointer = g_uri_unescape_string (reference + strlen ("#/"), NULL);
  g_auto (GStrv) tokens = NULL;
  JsonNode *node;

  if (pointer == NULL || pointer[0] == '\0')
    return NULL;

  tokens = g_strsplit (pointer, "/", -1);
  node = http_json_get (self->root, tokens[0]);
  for (guint i = 1; tokens[i] != NULL; i++)
    node = get_child (node, tokens[i]);

  return node;
}

JsonObject *
http_document_resolve (const HttpDocument *self, JsonNode *node, GError **error)
{
  const char *reference = NULL;

  for (guint i = 0; i < MAX_REFERENCE_CHAIN && http_json_as_object (node) != NULL; i++)
    {
      reference = http_json_get_string (json_node_get_object (node), "$ref");
      if (reference == NULL)
        return json_node_get_object (node);

      if (!g_str_has_prefix (reference, "#/"))
        {
          g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED,
                       _ ("the reference “%s” is not a pointer into this document"), reference);
          return NULL;
        }
      node = follow_pointer (self, reference);
    }

  if (reference != NULL)
    g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED, _ ("the reference “%s” leads nowhere"),
                 reference);
  else
    g_set_error_literal (error, MCP_ERROR, MCP_ERROR_FAILED, _ ("a part of it is not an object"));
  return NULL;
}

static char *
find_server_url (JsonObject *root)
{
  JsonArray *servers = http_json_get_array (root, "servers");
  JsonObject *server = http_json_count (servers) > 0
                           ? http_json_as_object (json_array_get_element (servers, 0))
                           : NULL;
  JsonObject *variables = http_json_get_object (server, "variables");
  g_autoptr (GList) names = http_json_list_keys (variables);
  g_autoptr (GString) url = g_string_new (http_json_get_string (server, "url"));

  for (GList *l = names; l != NULL; l = l->next)
    {
      JsonNode *value = http_json_get (http_json_get_object (variables, l->data), "default");
      g_autofree char *placeholder = g_strconcat ("{", l->data, "}", NULL);
      g_autofree char *text = value != NULL ? http_json_to_text (value) : g_strdup (placeholder);

      g_string_replace (url, placeholder, text, 0);
    }

  if (g_uri_peek_scheme (url->str) == NULL || strchr (url->str, '{') != NULL)
    return NULL;

  return g_string_free (g_steal_pointer (&url), FALSE);
}

static void
add_path (HttpApi *api,
          const HttpDocument *document,
          const char *path,
          JsonNode *node,
          GHashTable *names)
{
  static const char *const methods[] = { "get",   "head",   "post",    "put",
                                         "patch", "delete", "options", "trace" };
  GError *error = NULL;
  JsonObject *item = http_document_resolve (document, node, &error);

  if (item == NULL)
    g_ptr_array_add (api->operations, http_operation_new_failed (path, error));

  for (gsize i = 0; i < G_N_ELEMENTS (methods); i++)
    {
      HttpOperation *operation;

      if (http_json_get_object (item, methods[i]) == NULL)
        continue;

      operation = http_operation_new (document, path, item, methods[i]);
      if (operation->error == NULL && !g_hash_table_add (names, operation->name))
        g_set_error_literal (&operation->error, MCP_ERROR, MCP_ERROR_FAILED,
                             _ ("an earlier operation has the same name"));
      g_ptr_array_add (api->operations, operation);
    }
}

static HttpApi *
map_document (const HttpDocument *document)
{
  JsonObject *items = http_json_get_object (document->root, "paths");
  g_autoptr (GList) paths = http_json_list_keys (items);
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);
  HttpApi *api = g_new0 (HttpApi, 1);

  api->server_url = find_server_url (document->root);
  api->operations = g_ptr_array_new_with_free_func (http_operation_free);

  for (GList *l = paths; l != NULL; l = l->next)
    if (!g_str_has_prefix (l->data, "x-"))
      add_path (api, document, l->data, http_json_get (items, l->data), names);

  return api;
}

static JsonNode *
read_file (const char *path, GError **error)
{
  g_autofree char *text = NULL;
  GStatBuf info;
  JsonNode *root;
  gsize length;

  if (g_stat (path, &info) == 0 &&
      (!S_ISREG (info.st_mode) || info.st_size > MAX_DOCUMENT_MIB << 20))
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED,
                   _ ("%s is not a regular file of at most %d MiB"), path, MAX_DOCUMENT_MIB);
      return NULL;
    }
  if (!g_file_get_contents (path, &text, &length, error))
    return NULL;

  if (text[strspn (text, " \t\r\n")] == '{' && !g_str_has_suffix (path, "ml"))
    root = mcp_json_parse (text, length, error);
  else
    root = http_yaml_parse (text, length, error);

  if (root == NULL)
    g_prefix_error (error, "%s: ", path);
  return root;
}

static HttpApi *
load (HttpDocument *document, GError **error)
{
  g_autoptr (JsonNode) root = read_file (document->path, error);
  g_autofree char *version = NULL;

  if (root == NULL)
    return NULL;

  document->root = http_json_as_object (root);
  if (http_json_get (document->root, "openapi") != NULL)
    version = http_json_to_text (http_json_get (document->root, "openapi"));
  if (version == NULL || version[0] != '3')
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED,
                   _ ("%s is not an OpenAPI 3 document; one in Swagger 2 has to be converted"),
                   document->path);
      return NULL;
    }

  return map_document (document);
}

static gpointer
load_in_thread (gpointer data)
{
  g_autoptr (GTask) task = data;
  GError *error = NULL;
  HttpApi *api = load (g_task_get_task_data (task), &error);

  if (api != NULL)
    g_task_return_pointer (task, api, (GDestroyNotify) http_api_free);
  else
    g_task_return_error (task, error);

  return NULL;
}

static void
document_free (gpointer data)
{
  HttpDocument *document = data;

  g_hash_table_unref (document->fixed_headers);
  g_free (document->path);
  g_free (document);
}

void
http_api_load_async (const char *path,
                     const HttpService *service,
                     GAsyncReadyCallback callback,
                     gpointer user_data)
{
  /* OpenAPI says to ignore parameters for the first three. */
  static const char *const ours[] = { "accept",          "content-type",   "authorization",
                                      "accept-encoding", "content-length", "host" };
  g_autoptr (GList) configured = http_json_list_keys (service->headers);
  HttpDocument *document = g_new0 (HttpDocument, 1);
  GTask *task = g_task_new (NULL, NULL, callback, user_data);

  document->path = g_strdup (path);
  document->has_base_url = service->base_url != NULL;
  document->fixed_headers = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (ours); i++)
    g_hash_table_add (document->fixed_headers, g_strdup (ours[i]));
  for (GList *l = configured; l != NULL; l = l->next)
    g_hash_table_add (document->fixed_headers, g_ascii_strdown (l->data, -1));

  /* Not on GIO's pool, which name look-ups need. */
  g_task_set_source_tag (task, http_api_load_async);
  g_task_set_task_data (task, document, document_free);
  g_thread_unref (g_thread_new ("mcp-openapi", load_in_thread, task));
}

HttpApi *
http_api_load_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

void
http_api_free (HttpApi *self)
{
  g_ptr_array_unref (self->operations);
  g_free (self->server_url);
  g_free (self);
}
