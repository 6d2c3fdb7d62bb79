/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http-json.h"
#include "http-openapi-private.h"

#define MAX_NAME 64
#define MAX_DESCRIPTION 1024

char *
http_make_name (const char *text)
{
  GString *name = g_string_new (NULL);

  for (; *text != '\0'; text++)
    if (g_ascii_isalnum (*text) || *text == '-' || *text == '_')
      g_string_append_c (name, *text);
    else if (name->len > 0 && name->str[name->len - 1] != '_')
      g_string_append_c (name, '_');

  while (name->len > 0 && name->str[name->len - 1] == '_')
    g_string_truncate (name, name->len - 1);

  /* Long names tend to differ at the end. */
  if (name->len > MAX_NAME)
    {
      g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, name->str, -1);

      g_string_append_printf (g_string_truncate (name, MAX_NAME - 7), "_%.6s", digest);
    }

  return g_string_free (name, FALSE);
}

static char *
describe (JsonObject *operation, const char *label)
{
  const char *summary = http_json_get_string (operation, "summary");
  const char *description = http_json_get_string (operation, "description");
  g_autoptr (GString) text =
      g_string_new (http_json_get_boolean (operation, "deprecated", FALSE) ? "Deprecated. " : "");

  if (summary != NULL && summary[0] != '\0' &&
      (description == NULL || !g_str_has_prefix (description, summary)))
    g_string_append_printf (text, "%s\n\n", summary);
  g_string_append (text, description != NULL ? description : "");
  if (text->len == 0)
    g_string_append (text, label);

  if (g_utf8_strlen (text->str, text->len) > MAX_DESCRIPTION)
    {
      g_string_truncate (text,
                         g_utf8_offset_to_pointer (text->str, MAX_DESCRIPTION - 1) - text->str);
      g_string_append (text, "…");
    }

  return g_strstrip (g_string_free (g_steal_pointer (&text), FALSE));
}

static JsonNode *
define_tool (const char *name, const char *description, JsonObject *schema, const char *method)
{
  static const char *const reading[] = { "get", "head", "options", "trace", NULL };
  static const char *const idempotent[] = { "put", "delete", NULL };
  g_autoptr (JsonObject) tool = json_object_new ();
  JsonObject *annotations = json_object_new ();

  json_object_set_boolean_member (annotations, "readOnlyHint", g_strv_contains (reading, method));
  if (g_strv_contains (idempotent, method))
    json_object_set_boolean_member (annotations, "idempotentHint", TRUE);

  json_object_set_string_member (tool, "name", name);
  json_object_set_string_member (tool, "description", description);
  json_object_set_object_member (tool, "inputSchema", json_object_ref (schema));
  json_object_set_object_member (tool, "annotations", annotations);
  return json_node_init_object (json_node_alloc (), tool);
}

HttpOperation *
http_operation_new (const HttpDocument *document,
                    const char *path,
                    JsonObject *item,
                    const char *method)
{
  JsonObject *operation = http_json_get_object (item, method);
  const char *id = http_json_get_string (operation, "operationId");
  g_autofree char *upper = g_ascii_strup (method, -1);
  g_autofree char *fallback_id = g_strconcat (method, " ", path, NULL);
  g_autofree char *description = NULL;
  g_autoptr (JsonObject) schema = NULL;
  HttpOperation *self = g_new0 (HttpOperation, 1);

  self->name = http_make_name (id != NULL ? id : fallback_id);
  self->label = g_strconcat (upper, " ", path, NULL);
  self->declaration = json_object_new ();
  json_object_set_string_member (self->declaration, "method", upper);

  schema =
      http_document_map_request (document, path, item, operation, self->declaration, &self->error);
  if (schema == NULL)
    return self;

  description = describe (operation, self->label);
  self->tool = define_tool (self->name, description, schema, method);
  return self;
}

HttpOperation *
http_operation_new_failed (const char *path, GError *error)
{
  HttpOperation *self = g_new0 (HttpOperation, 1);

  self->name = http_make_name (path);
  self->label = g_strdup (path);
  self->error = error;
  return self;
}

void
http_operation_free (gpointer data)
{
  HttpOperation *self = data;

  g_clear_pointer (&self->tool, json_node_unref);
  g_clear_pointer (&self->declaration, json_object_unref);
  g_clear_error (&self->error);
  g_free (self->name);
  g_free (self->label);
  g_free (self);
}
