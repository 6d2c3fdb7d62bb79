/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "openapi-swagger.h"

#include "http-media-type.h"

static gboolean
has_string (JsonArray *array, const char *text)
{
  for (guint i = 0; i < mcp_json_array_get_length (array); i++)
    if (g_strcmp0 (mcp_json_node_get_string (json_array_get_element (array, i)), text) == 0)
      return TRUE;

  return FALSE;
}

char *
openapi_swagger_dup_server_url (OpenapiDocument *document)
{
  JsonObject *root = openapi_document_get_root (document);
  JsonArray *schemes = mcp_json_object_get_array (root, "schemes");
  const char *host = mcp_json_object_get_string (root, "host");
  const char *path = mcp_json_object_get_string (root, "basePath") ?: "/";
  gboolean is_plain = has_string (schemes, "http") && !has_string (schemes, "https");

  if (host == NULL || host[0] == '\0')
    return g_strdup (path);

  return g_strconcat (is_plain ? "http://" : "https://", host, path[0] == '/' ? "" : "/", path,
                      NULL);
}

JsonArray *
openapi_swagger_get_types (OpenapiDocument *document, JsonObject *operation, const char *key)
{
  return mcp_json_object_get_array (operation, key)
             ?: mcp_json_object_get_array (openapi_document_get_root (document), key);
}

static gboolean
is_in (JsonObject *parameter, const char *location)
{
  return g_strcmp0 (mcp_json_object_get_string (parameter, "in"), location) == 0;
}

static void
share_member (JsonObject *from, JsonObject *to, const char *key)
{
  if (json_object_has_member (from, key))
    json_object_set_member (to, key, json_node_ref (json_object_get_member (from, key)));
}

/* Sets "style" and "explode" for the "collectionFormat" of an array. */
static void
convert_collection_format (JsonObject *parameter, JsonObject *out)
{
  static const char *const styles[][2] = {
    { "ssv", "spaceDelimited" },
    { "tsv", "tabDelimited" },
    { "pipes", "pipeDelimited" },
  };
  const char *format = mcp_json_object_get_string (parameter, "collectionFormat") ?: "csv";

  if (g_strcmp0 (mcp_json_object_get_string (parameter, "type"), "array") != 0)
    return;

  json_object_set_boolean_member (out, "explode", g_str_equal (format, "multi"));
  for (gsize i = 0; i < G_N_ELEMENTS (styles); i++)
    if (g_str_equal (format, styles[i][0]))
      json_object_set_string_member (out, "style", styles[i][1]);
}

/* A parameter has the keywords of a schema itself. */
static JsonNode *
dup_schema (JsonObject *parameter)
{
  JsonNode *schema = json_object_get_member (parameter, "schema");

  return schema != NULL ? json_node_ref (schema)
                        : json_node_init_object (json_node_alloc (), parameter);
}

JsonObject *
openapi_swagger_convert_parameter (JsonObject *parameter)
{
  JsonObject *out;

  if (is_in (parameter, "body") || is_in (parameter, "formData"))
    return NULL;

  out = json_object_new ();
  share_member (parameter, out, "name");
  share_member (parameter, out, "in");
  share_member (parameter, out, "required");
  share_member (parameter, out, "description");
  json_object_set_member (out, "schema", dup_schema (parameter));
  convert_collection_format (parameter, out);
  return out;
}

static JsonObject *
add_object (JsonObject *parent, const char *key)
{
  JsonObject *child = json_object_new ();

  json_object_set_object_member (parent, key, child);
  return child;
}

static JsonObject *
convert_body_parameter (JsonObject *parameter, JsonArray *types)
{
  g_autoptr (JsonObject) media = json_object_new ();
  JsonObject *body = json_object_new ();
  JsonObject *content = add_object (body, "content");

  share_member (parameter, body, "required");
  share_member (parameter, body, "description");
  share_member (parameter, media, "schema");

  for (guint i = 0; i < mcp_json_array_get_length (types); i++)
    {
      const char *type = mcp_json_node_get_string (json_array_get_element (types, i));

      if (type != NULL)
        json_object_set_object_member (content, type, json_object_ref (media));
    }

  if (json_object_get_size (content) == 0)
    json_object_set_object_member (content, "application/json", json_object_ref (media));
  return body;
}

static gboolean
has_syntax (JsonArray *types, HttpSyntax syntax)
{
  for (guint i = 0; i < mcp_json_array_get_length (types); i++)
    if (http_media_type_get_syntax (mcp_json_node_get_string (json_array_get_element (types, i))
                                        ?: "") == syntax)
      return TRUE;

  return FALSE;
}

static JsonObject *
convert_form (OpenapiDocument *document, GPtrArray *fields, JsonArray *types)
{
  g_autoptr (JsonObject) media = json_object_new ();
  g_autoptr (JsonArray) required = json_array_new ();
  JsonObject *schema = add_object (media, "schema");
  JsonObject *encoding = add_object (media, "encoding");
  JsonObject *properties = add_object (schema, "properties");
  JsonObject *body = json_object_new ();
  JsonObject *content = add_object (body, "content");
  gboolean has_file = FALSE;

  for (guint i = 0; i < fields->len; i++)
    {
      JsonObject *field = fields->pdata[i];
      const char *name =
          openapi_document_get_text (document, json_object_get_member (field, "name"));
      JsonObject *typed = mcp_json_object_get_object (field, "items") ?: field;

      json_object_set_member (properties, name, dup_schema (field));
      convert_collection_format (field, add_object (encoding, name));
      has_file |= g_strcmp0 (mcp_json_object_get_string (typed, "type"), "file") == 0;
      if (mcp_json_object_get_boolean (field, "required", FALSE))
        json_array_add_string_element (required, name);
    }

  json_object_set_string_member (schema, "type", "object");
  json_object_set_array_member (schema, "required", json_array_ref (required));
  json_object_set_boolean_member (body, "required", json_array_get_length (required) > 0);

  if (has_file || has_syntax (types, HTTP_SYNTAX_MULTIPART))
    json_object_set_object_member (content, "multipart/form-data", json_object_ref (media));
  if (json_object_get_size (content) == 0 || (!has_file && has_syntax (types, HTTP_SYNTAX_FORM)))
    json_object_set_object_member (content, "application/x-www-form-urlencoded",
                                   json_object_ref (media));
  return body;
}

JsonObject *
openapi_swagger_convert_body (OpenapiDocument *document,
                              JsonObject *operation,
                              GPtrArray *parameters)
{
  JsonArray *types = openapi_swagger_get_types (document, operation, "consumes");
  g_autoptr (GPtrArray) fields = g_ptr_array_new ();

  for (guint i = 0; i < parameters->len; i++)
    if (is_in (parameters->pdata[i], "body"))
      return convert_body_parameter (parameters->pdata[i], types);
    else if (is_in (parameters->pdata[i], "formData"))
      g_ptr_array_add (fields, parameters->pdata[i]);

  return fields->len > 0 ? convert_form (document, fields, types) : NULL;
}
