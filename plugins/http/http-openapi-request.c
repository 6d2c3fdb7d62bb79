/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Turns the parameters and the body of an operation into arguments, and their places in a request.
 */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "http-json.h"
#include "http-openapi-private.h"

#define MAX_SUBSCHEMAS 500

typedef struct
{
  const HttpDocument *document;
  int budget;
  GString *path;

  /* Parts of the operation that is being built. */
  JsonObject *properties;
  JsonArray *required;
  JsonObject *declaration;
} Mapper;

typedef gboolean (*PlaceFunc) (Mapper *self,
                               JsonObject *parameter,
                               const char *name,
                               const char *argument);

static char *
make_placeholder (const char *name)
{
  return g_strconcat ("{", name, "}", NULL);
}

/* Adds an argument for the parameter or request body @owner, and returns its name. */
static char *
add_argument (Mapper *self,
              JsonObject *owner,
              const char *wanted,
              JsonNode *schema,
              gboolean required,
              GError **error)
{
  JsonObject *property =
      http_document_convert_schema (self->document, schema, &self->budget, error);
  const char *description = http_json_get_string (owner, "description");
  g_autofree char *stem = http_make_name (wanted);
  char *name;

  if (property == NULL)
    return NULL;

  name = g_strdup (stem);
  for (guint n = 2; name[0] == '\0' || json_object_has_member (self->properties, name); n++)
    {
      g_free (name);
      name = g_strdup_printf ("%s_%u", stem, n);
    }

  if (description != NULL)
    {
      const char *more = http_json_get_string (property, "description");
      g_autofree char *both =
          g_strjoin (" ", description, g_strcmp0 (more, description) != 0 ? more : NULL, NULL);

      json_object_set_string_member (property, "description", both);
    }

  json_object_set_object_member (self->properties, name, property);
  if (required)
    json_array_add_string_element (self->required, name);
  return name;
}

static gboolean
has_simple_style (JsonObject *parameter)
{
  const char *style = http_json_get_string (parameter, "style");

  return style == NULL || g_str_equal (style, "simple");
}

static gboolean
place_in_path (Mapper *self, JsonObject *parameter, const char *name, const char *argument)
{
  g_autofree char *before = make_placeholder (name);
  g_autofree char *after = make_placeholder (argument);

  g_string_replace (self->path, before, after, 0);
  return has_simple_style (parameter) && !json_object_has_member (parameter, "content");
}

static gboolean
place_in_header (Mapper *self, JsonObject *parameter, const char *name, const char *argument)
{
  g_autofree char *pattern = make_placeholder (argument);

  json_object_set_string_member (http_json_get_object (self->declaration, "headers"), name,
                                 pattern);
  return has_simple_style (parameter);
}

static gboolean
place_in_query (Mapper *self, JsonObject *parameter, const char *name, const char *argument)
{
  static const char *const styles[] = { "form", "spaceDelimited", "pipeDelimited", "deepObject",
                                        NULL };
  const char *style = http_json_get_string (parameter, "style");
  JsonObject *pattern = json_object_new ();

  json_object_set_object_member (http_json_get_object (self->declaration, "query"), name, pattern);
  json_object_set_string_member (pattern, "argument", argument);
  if (json_object_has_member (parameter, "explode"))
    json_object_set_member (pattern, "explode", json_object_dup_member (parameter, "explode"));

  if (json_object_has_member (parameter, "content"))
    json_object_set_string_member (pattern, "style", "json");
  else if (style != NULL)
    json_object_set_string_member (pattern, "style", style);

  return style == NULL || g_strv_contains (styles, style);
}

static PlaceFunc
find_place (const char *location)
{
  static const struct
  {
    const char *location;
    PlaceFunc place;
  } places[] = { { "path", place_in_path },
                 { "query", place_in_query },
                 { "header", place_in_header } };

  for (gsize i = 0; i < G_N_ELEMENTS (places); i++)
    if (g_str_equal (places[i].location, location))
      return places[i].place;

  return NULL;
}

static gboolean
map_parameter (Mapper *self, JsonObject *parameter, GError **error)
{
  const char *name = http_json_get_string (parameter, "name");
  const char *location = http_json_get_string (parameter, "in");
  PlaceFunc place = find_place (location);
  gboolean required =
      place == place_in_path || http_json_get_boolean (parameter, "required", FALSE);
  g_autofree char *header =
      g_ascii_strdown (g_str_equal (location, "cookie") ? location : name, -1);
  JsonNode *schema = http_json_get (parameter, "schema");
  g_autofree char *argument = NULL;

  if ((place == place_in_header || place == NULL) &&
      g_hash_table_contains (self->document->fixed_headers, header))
    return TRUE;
  if (place == NULL)
    {
      if (required)
        g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED,
                     _ ("the parameter “%s” goes in “%s”, which is not supported"), name, location);
      return !required;
    }

  if (schema == NULL)
    schema = http_json_get (
        http_json_get_object (http_json_get_object (parameter, "content"), "application/json"),
        "schema");
  if ((argument = add_argument (self, parameter, name, schema, required, error)) == NULL)
    return FALSE;

  if (!place (self, parameter, name, argument))
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED,
                   _ ("the style of the parameter “%s” is not supported"), name);
      return FALSE;
    }

  return TRUE;
}

/* Skips those whose location and name are in @seen, and adds the others to it. */
static gboolean
map_parameters (Mapper *self, JsonObject *owner, GHashTable *seen, GError **error)
{
  JsonArray *parameters = http_json_get_array (owner, "parameters");

  for (guint i = 0; i < http_json_count (parameters); i++)
    {
      JsonObject *parameter =
          http_document_resolve (self->document, json_array_get_element (parameters, i), error);
      const char *name = http_json_get_string (parameter, "name");
      const char *location = http_json_get_string (parameter, "in");

      if (parameter == NULL)
        return FALSE;
      if (name == NULL || location == NULL)
        {
          g_set_error_literal (error, MCP_ERROR, MCP_ERROR_FAILED,
                               _ ("a parameter lacks “name” or “in”"));
          return FALSE;
        }

      if (g_hash_table_add (seen, g_strconcat (location, " ", name, NULL)) &&
          !map_parameter (self, parameter, error))
        return FALSE;
    }

  return TRUE;
}

static gboolean
is_text (const char *type)
{
  return g_str_has_prefix (type, "text/") && strchr (type, '*') == NULL;
}

static gboolean
is_any (const char *type)
{
  return g_str_equal (type, "*/*");
}

static const char *
choose_media_type (GList *types)
{
  static gboolean (*const preferences[]) (
      const char *) = { http_media_type_is_json, http_media_type_is_form, is_text, is_any };

  for (gsize i = 0; i < G_N_ELEMENTS (preferences); i++)
    for (GList *l = types; l != NULL; l = l->next)
      if (preferences[i](l->data))
        return l->data;

  return NULL;
}

static gboolean
map_body (Mapper *self, JsonNode *node, GError **error)
{
  JsonObject *body = http_document_resolve (self->document, node, error);
  JsonObject *content = http_json_get_object (body, "content");
  g_autoptr (GList) types = http_json_list_keys (content);
  const char *type = choose_media_type (types);
  g_autofree char *argument = NULL;
  g_autofree char *pattern = NULL;

  if (types == NULL)
    return body != NULL;
  if (type == NULL)
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED, _ ("a body of the type %s is not supported"),
                   (const char *) types->data);
      return FALSE;
    }

  argument = add_argument (self, body, "body",
                           http_json_get (http_json_get_object (content, type), "schema"),
                           http_json_get_boolean (body, "required", FALSE), error);
  if (argument == NULL)
    return FALSE;

  pattern = make_placeholder (argument);
  json_object_set_string_member (self->declaration, "body", pattern);
  if (strchr (type, '*') == NULL)
    json_object_set_string_member (self->declaration, "content_type", type);
  return TRUE;
}

static gboolean
map_request (Mapper *self, JsonObject *item, JsonObject *operation, GError **error)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  JsonNode *body = http_json_get (operation, "requestBody");

  /* The configured headers are meant for one server. */
  if (!self->document->has_base_url &&
      (http_json_count (http_json_get_array (operation, "servers")) > 0 ||
       http_json_count (http_json_get_array (item, "servers")) > 0))
    {
      g_set_error_literal (
          error, MCP_ERROR, MCP_ERROR_FAILED,
          _ ("it has a server of its own; serve it from a manifest with that “base_url”"));
      return FALSE;
    }

  return map_parameters (self, operation, seen, error) &&
         map_parameters (self, item, seen, error) && (body == NULL || map_body (self, body, error));
}

JsonObject *
http_document_map_request (const HttpDocument *self,
                           const char *path,
                           JsonObject *item,
                           JsonObject *operation,
                           JsonObject *declaration,
                           GError **error)
{
  g_autoptr (GString) pattern = g_string_new (path);
  g_autoptr (JsonObject) properties = json_object_new ();
  g_autoptr (JsonArray) required = json_array_new ();
  Mapper mapper = { self, MAX_SUBSCHEMAS, pattern, properties, required, declaration };
  JsonObject *schema;

  json_object_set_object_member (declaration, "query", json_object_new ());
  json_object_set_object_member (declaration, "headers", json_object_new ());
  if (!map_request (&mapper, item, operation, error))
    return NULL;

  json_object_set_string_member (declaration, "path", pattern->str);

  schema = json_object_new ();
  json_object_set_string_member (schema, "type", "object");
  json_object_set_object_member (schema, "properties", json_object_ref (properties));
  if (http_json_count (required) > 0)
    json_object_set_array_member (schema, "required", json_array_ref (required));

  return schema;
}
