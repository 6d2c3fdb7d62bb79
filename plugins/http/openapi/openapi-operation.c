/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Turns an operation into a tool, and the template that puts each argument in its place. */

#include "config.h"

#include "openapi-operation.h"

#include <glib/gi18n-lib.h>

#include "http-json.h"
#include "http-name.h"
#include "openapi-body.h"
#include "openapi-server.h"
#include "openapi-swagger.h"

#define MAX_DESCRIPTION 1024
#define PARTIAL_NOTE "\n\nThe schema leaves out deeply nested members. They are sent as given."

typedef struct
{
  const OpenapiOperationSource *source;
  const HttpSettings *settings;
  gboolean is_swagger;
  OpenapiInput *input;
  HttpTemplate *template;
  GHashTable *path_arguments; /* a name in the path → its argument, or NULL while it has none */
} Mapper;

OpenapiOperation *
openapi_operation_new (const char *name, const char *label)
{
  OpenapiOperation *self = g_new0 (OpenapiOperation, 1);

  self->name = g_strdup (name);
  self->label = g_strdup (label);
  return self;
}

void
openapi_operation_free (OpenapiOperation *self)
{
  g_clear_pointer (&self->template, http_template_free);
  g_clear_object (&self->tool);
  g_clear_error (&self->error);
  g_free (self->name);
  g_free (self->label);
  g_free (self);
}

static const char *
get_text (Mapper *self, JsonObject *object, const char *key)
{
  return openapi_document_get_text (self->source->document, mcp_json_object_get (object, key));
}

/* Literal text and names in turn. A fragment only tells operations on one path apart. */
static GStrv
split_path (const char *path)
{
  g_autoptr (GStrvBuilder) parts = g_strv_builder_new ();
  g_autofree char *copy =
      g_strdup_printf ("%s%.*s", path[0] == '/' ? "" : "/", (int) strcspn (path, "#"), path);
  char *rest = copy;
  char *open;
  char *close;

  while ((open = strchr (rest, '{')) != NULL && (close = strchr (open, '}')) != NULL)
    {
      *open = *close = '\0';
      g_strv_builder_add_many (parts, rest, open + 1, NULL);
      rest = close + 1;
    }

  g_strv_builder_add (parts, rest);
  return g_strv_builder_end (parts);
}

static const char *
add_text_argument (Mapper *self, const char *name, const char *description)
{
  g_autoptr (JsonNode) schema = mcp_json_parse ("{\"type\": \"string\"}", -1, NULL);
  const char *argument = openapi_input_add_argument (self->input, name, description, TRUE);

  openapi_input_add_alternative (self->input, schema, OPENAPI_INPUT_FLAGS_NONE);
  return argument;
}

/* Whether a model has no say in the parameter. */
static gboolean
is_fixed (Mapper *self, HttpLocation location, const char *name)
{
  /* OpenAPI says to ignore parameters for the first three. The others belong to HTTP itself. */
  static const char *const ours[] = {
    "accept", "content-type", "authorization", "accept-encoding",   "content-length",
    "host",   "connection",   "expect",        "transfer-encoding", "upgrade",
    NULL
  };
  g_autofree char *lower = g_ascii_strdown (name, -1);

  switch (location)
    {
    case HTTP_LOCATION_PATH:
      return !g_hash_table_contains (self->path_arguments, name);
    case HTTP_LOCATION_QUERY:
      return http_template_fixes_query (self->template, self->settings, name);
    case HTTP_LOCATION_HEADER:
      return g_strv_contains (ours, lower) ||
             http_settings_get_header (self->settings, name) != NULL;
    case HTTP_LOCATION_COOKIE:
    default:
      return http_settings_has_cookie (self->settings, name);
    }
}

static gboolean
find_location (const char *name, HttpLocation *location)
{
  static const char *const names[] = {
    [HTTP_LOCATION_PATH] = "path",
    [HTTP_LOCATION_QUERY] = "query",
    [HTTP_LOCATION_HEADER] = "header",
    [HTTP_LOCATION_COOKIE] = "cookie",
  };

  for (*location = 0; *location < G_N_ELEMENTS (names); (*location)++)
    if (g_str_equal (names[*location], name))
      return TRUE;

  return FALSE;
}

/* A parameter has either a schema and a style, or one media type with a schema. */
static JsonNode *
read_content (JsonObject *definition, HttpStyle *style)
{
  JsonObject *content = mcp_json_object_get_object (definition, "content");
  g_autoptr (GList) types = http_json_list_keys (content);

  if (types == NULL)
    return mcp_json_object_get (definition, "schema");

  if (http_media_type_get_syntax (types->data) == HTTP_SYNTAX_JSON)
    style->kind = HTTP_STYLE_JSON;
  return mcp_json_object_get (mcp_json_object_get_object (content, types->data), "schema");
}

static gboolean
map_parameter (Mapper *self, JsonObject *definition, GError **error)
{
  const char *name = get_text (self, definition, "name");
  const char *place = get_text (self, definition, "in");
  HttpParameter *parameter;
  HttpLocation location;
  const char *argument;
  gboolean is_pair;

  if (!find_location (place, &location))
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED,
                   _ ("the parameter “%s” goes in “%s”, which is not supported"), name, place);
      return FALSE;
    }
  if (is_fixed (self, location, name))
    return TRUE;

  is_pair = location == HTTP_LOCATION_QUERY || location == HTTP_LOCATION_COOKIE;
  parameter = http_template_add_parameter (self->template, location, name);
  if (!http_style_init (&parameter->style, definition,
                        is_pair ? HTTP_STYLE_FORM : HTTP_STYLE_SIMPLE))
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED,
                   _ ("the style of the parameter “%s” is not supported"), name);
      return FALSE;
    }

  argument =
      openapi_input_add_argument (self->input, name, get_text (self, definition, "description"),
                                  location == HTTP_LOCATION_PATH ||
                                      mcp_json_object_get_boolean (definition, "required", FALSE));
  openapi_input_add_alternative (self->input, read_content (definition, &parameter->style),
                                 OPENAPI_INPUT_FLAGS_NONE);

  parameter->argument = g_strdup (argument);
  if (location == HTTP_LOCATION_PATH)
    g_hash_table_insert (self->path_arguments, g_strdup (name), (gpointer) argument);
  return TRUE;
}

/* Those of the operation, and then those of its path that it does not replace. */
static GPtrArray *
list_parameters (Mapper *self, GError **error)
{
  JsonObject *const owners[] = { self->source->definition, self->source->item };
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GPtrArray) all = g_ptr_array_new ();

  for (gsize o = 0; o < G_N_ELEMENTS (owners); o++)
    {
      JsonArray *listed = mcp_json_object_get_array (owners[o], "parameters");

      for (guint i = 0; i < mcp_json_array_get_length (listed); i++)
        {
          JsonObject *parameter = openapi_document_resolve (
              self->source->document, json_array_get_element (listed, i), error);
          const char *name = get_text (self, parameter, "name");
          const char *place = get_text (self, parameter, "in");

          if (parameter == NULL)
            return NULL;
          if (name == NULL || place == NULL)
            {
              g_set_error_literal (error, MCP_ERROR, MCP_ERROR_FAILED,
                                   _ ("a parameter lacks “name” or “in”"));
              return NULL;
            }

          if (g_hash_table_add (seen, g_strconcat (place, " ", name, NULL)))
            g_ptr_array_add (all, parameter);
        }
    }

  return g_steal_pointer (&all);
}

static gboolean
map_parameters (Mapper *self, GPtrArray *parameters, GError **error)
{
  char **path = self->template->path;
  gboolean has_path = self->template->destination != HTTP_DESTINATION_WEB;

  for (char **name = path + 1; has_path && *name != NULL; name += 2)
    g_hash_table_insert (self->path_arguments, g_strdup (*name), NULL);

  for (guint i = 0; i < parameters->len; i++)
    {
      g_autoptr (JsonObject) definition =
          self->is_swagger ? openapi_swagger_convert_parameter (parameters->pdata[i])
                           : json_object_ref (parameters->pdata[i]);

      if (definition != NULL && !map_parameter (self, definition, error))
        return FALSE;
    }

  for (char **name = path + 1; has_path && *name != NULL; name += 2)
    {
      const char *argument = g_hash_table_lookup (self->path_arguments, *name);

      /* Some documents forget to declare one. */
      if (argument == NULL)
        {
          argument = add_text_argument (self, *name, NULL);
          http_template_add_parameter (self->template, HTTP_LOCATION_PATH, *name)->argument =
              g_strdup (argument);
          g_hash_table_insert (self->path_arguments, g_strdup (*name), (gpointer) argument);
        }

      g_free (*name);
      *name = g_strdup (argument);
    }

  return TRUE;
}

static gboolean
map_server (Mapper *self, GError **error)
{
  JsonArray *servers = mcp_json_object_get_array (self->source->definition, "servers");

  if (mcp_json_array_get_length (servers) == 0)
    servers = mcp_json_object_get_array (self->source->item, "servers");
  if (mcp_json_array_get_length (servers) == 0)
    return TRUE;

  if (!openapi_server_choose (self->source->document, servers, self->settings, self->template,
                              error))
    return FALSE;

  if (self->template->destination == HTTP_DESTINATION_WEB)
    self->template->url_argument =
        g_strdup (add_text_argument (self, "url", "The whole URL to send to, with its path"));
  return TRUE;
}

static GArray *
map_body (Mapper *self, GPtrArray *parameters, GError **error)
{
  OpenapiDocument *document = self->source->document;
  JsonNode *node = mcp_json_object_get (self->source->definition, "requestBody");
  g_autoptr (JsonObject) converted = NULL;
  JsonObject *body = NULL;

  if (self->is_swagger)
    body = converted =
        openapi_swagger_convert_body (document, self->source->definition, parameters);
  else if (node != NULL && (body = openapi_document_resolve (document, node, error)) == NULL)
    return NULL;

  return openapi_body_map (document, body, self->input, self->template, error);
}

/* Whether it can answer in JSON and in another way. The server might then choose the other. */
static gboolean
offers_json_and_more (Mapper *self)
{
  OpenapiDocument *document = self->source->document;
  JsonObject *definition = self->source->definition;
  JsonArray *produced = openapi_swagger_get_types (document, definition, "produces");
  JsonObject *responses = mcp_json_object_get_object (definition, "responses");
  JsonNode *success =
      mcp_json_object_get (responses, "200") ?: mcp_json_object_get (responses, "201");
  JsonObject *content =
      mcp_json_object_get_object (openapi_document_resolve (document, success, NULL), "content");

  for (guint i = 0; i < mcp_json_array_get_length (produced); i++)
    if (g_strcmp0 (mcp_json_node_get_string (json_array_get_element (produced, i)),
                   "application/json") == 0)
      return json_array_get_length (produced) > 1;

  return mcp_json_object_get (content, "application/json") != NULL &&
         json_object_get_size (content) > 1;
}

static char *
describe (Mapper *self, const char *label, gboolean is_partial)
{
  JsonObject *definition = self->source->definition;
  const char *summary = get_text (self, definition, "summary");
  const char *description = get_text (self, definition, "description");
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree char *shortened = NULL;

  if (summary != NULL && summary[0] != '\0' &&
      (description == NULL || !g_str_has_prefix (description, summary)))
    g_string_append_printf (text, "%s\n\n", summary);
  g_string_append (text, description ?: "");
  if (text->len == 0)
    g_string_append (text, label);
  if (mcp_json_object_get_boolean (definition, "deprecated", FALSE))
    g_string_prepend (text, "Deprecated. ");

  shortened = http_description_shorten (text->str, MAX_DESCRIPTION);
  return g_strconcat (shortened, is_partial ? PARTIAL_NOTE : NULL, NULL);
}

static McpTool *
new_tool (const char *name,
          const char *description,
          JsonObject *schema,
          const char *method,
          GError **error)
{
  static const char *const reading[] = { "GET", "HEAD", "OPTIONS", "TRACE", NULL };
  static const char *const idempotent[] = { "PUT", "DELETE", NULL };
  g_autoptr (JsonObject) tool = json_object_new ();
  g_autoptr (JsonNode) definition = json_node_init_object (json_node_alloc (), tool);
  JsonObject *annotations = json_object_new ();

  json_object_set_boolean_member (annotations, "readOnlyHint", g_strv_contains (reading, method));
  if (g_strv_contains (idempotent, method))
    json_object_set_boolean_member (annotations, "idempotentHint", TRUE);

  json_object_set_string_member (tool, "name", name);
  json_object_set_string_member (tool, "description", description);
  json_object_set_object_member (tool, "inputSchema", json_object_ref (schema));
  json_object_set_object_member (tool, "annotations", annotations);
  return mcp_tool_new_from_json (definition, error);
}

void
openapi_operation_map (OpenapiOperation *self,
                       const OpenapiOperationSource *source,
                       const HttpSettings *settings)
{
  g_autoptr (OpenapiInput) input = openapi_input_new (source->document);
  g_autoptr (GHashTable) in_path = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Mapper mapper = {
    .source = source,
    .settings = settings,
    .is_swagger = json_object_has_member (openapi_document_get_root (source->document), "swagger"),
    .input = input,
    .template = self->template = http_template_new (source->method),
    .path_arguments = in_path,
  };
  GError **error = &self->error;
  g_autoptr (GPtrArray) parameters = NULL;
  g_autoptr (GArray) alternatives = NULL;
  g_autoptr (JsonObject) schema = NULL;
  g_autofree char *description = NULL;
  gboolean is_partial;

  self->template->path = split_path (source->path);
  if (offers_json_and_more (&mapper))
    self->template->accept = "application/json, */*;q=0.8";

  if (!map_server (&mapper, error) || (parameters = list_parameters (&mapper, error)) == NULL ||
      !map_parameters (&mapper, parameters, error) ||
      (alternatives = map_body (&mapper, parameters, error)) == NULL)
    return;

  schema = openapi_input_write_schema (input, settings->max_schema_bytes, &is_partial, error);
  if (schema == NULL || !openapi_body_finish (alternatives, input, self->template, error))
    return;

  description = describe (&mapper, self->label, is_partial);
  self->tool = new_tool (self->name, description, schema, self->template->method, error);
}
