/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Turns the media types of a request body into formats, and the argument that they take. */

#include "config.h"

#include "openapi-body.h"

#include "http-json.h"
#include "openapi-schema.h"

#define MAX_FORMATS 16
#define MAX_XML_SHAPES 1000
#define MAX_XML_DEPTH 64

#define TYPE_DESCRIPTION "The media type of the body. By default, the first that fits it"

#define TEXT_SCHEMA "{\"type\": \"string\"}"
#define OBJECT_SCHEMA "{\"type\": \"object\"}"

#define PARTS_SCHEMA                                                                       \
  "{\"type\": \"object\", \"description\": \"The parts by name. A file is an object with " \
  "filename, and text or base64\"}"

#define BYTES_SCHEMA                                                                   \
  "{\"type\": \"object\", \"minProperties\": 1, \"additionalProperties\": false,"      \
  "\"properties\": {\"content_type\": {\"type\": \"string\"},"                         \
  "\"text\": {\"type\": \"string\", \"description\": \"The content, if it is text\"}," \
  "\"base64\": {\"type\": \"string\", \"description\": \"Or the content in Base64\"}}}"

#define JSON_PATCH_SCHEMA                                                                      \
  "{\"type\": \"array\", \"description\": \"A JSON Patch\", \"items\": {\"type\": \"object\"," \
  "\"required\": [\"op\", \"path\"], \"properties\": {"                                        \
  "\"op\": {\"enum\": [\"add\", \"remove\", \"replace\", \"move\", \"copy\", \"test\"]},"      \
  "\"path\": {\"type\": \"string\"}, \"from\": {\"type\": \"string\"}, \"value\": {}}}}"

/* One media type of the document. */
typedef struct
{
  HttpBodyFormat *format;
  JsonNode *schema; /* of the argument; nullable */
  OpenapiInputFlags flags;
  guint rank;
  gboolean is_last_resort; /* the document does not say enough to write a value in it */
} Offer;

typedef struct
{
  GPtrArray *shapes;
  GHashTable *by_part; /* the first JsonObject of a schema → its HttpXmlShape */
  guint depth;
} ShapeReader;

static void
offer_clear (gpointer data)
{
  Offer *offer = data;

  g_clear_pointer (&offer->format, http_body_format_free);
  g_clear_pointer (&offer->schema, json_node_unref);
}

/* Takes @taken (nullable). The shapes of a recursive schema form a circle. */
static HttpXmlShape *
read_shape (ShapeReader *self, OpenapiSchema *taken)
{
  g_autoptr (OpenapiSchema) schema = taken;
  g_autoptr (GPtrArray) names = NULL;
  HttpXmlShape *shape;
  JsonObject *xml;

  if (schema == NULL || schema->parts->len == 0)
    return NULL;

  shape = g_hash_table_lookup (self->by_part, schema->parts->pdata[0]);
  if (shape != NULL || self->shapes->len >= MAX_XML_SHAPES || self->depth >= MAX_XML_DEPTH)
    return shape;

  shape = http_xml_shape_new ();
  g_ptr_array_add (self->shapes, shape);
  g_hash_table_insert (self->by_part, schema->parts->pdata[0], shape);

  xml = mcp_json_node_get_object (openapi_schema_get (schema, "xml"));
  shape->name = g_strdup (mcp_json_object_get_string (xml, "name"));
  shape->prefix = g_strdup (mcp_json_object_get_string (xml, "prefix"));
  shape->namespace = g_strdup (mcp_json_object_get_string (xml, "namespace"));
  shape->attribute = mcp_json_object_get_boolean (xml, "attribute", FALSE);
  shape->wrapped = mcp_json_object_get_boolean (xml, "wrapped", FALSE);

  self->depth++;
  shape->items = read_shape (self, openapi_schema_new_child (schema, "items", NULL));
  names = openapi_schema_list_properties (schema);
  for (guint i = 0; i < names->len; i++)
    {
      HttpXmlShape *member =
          read_shape (self, openapi_schema_new_property (schema, names->pdata[i], NULL));

      if (member != NULL)
        http_xml_shape_add_member (shape, names->pdata[i], member);
    }
  self->depth--;

  return shape;
}

/* Where no property names an element, the component that defines it does. */
static void
name_after_component (HttpXmlShape *shape, const OpenapiSchema *schema)
{
  const char *reference = shape != NULL ? openapi_schema_get_text (schema, "$ref") : NULL;

  if (reference != NULL && shape->name == NULL && strstr (reference, "#/") != NULL)
    shape->name = g_strdup (strrchr (reference, '/') + 1);
}

static void
read_shapes (HttpBodyFormat *format, const OpenapiSchema *schema, JsonNode *node)
{
  g_autoptr (GHashTable) by_part = g_hash_table_new (NULL, NULL);
  g_autoptr (OpenapiSchema) items = openapi_schema_new_child (schema, "items", NULL);
  ShapeReader reader = { format->xml_shapes, by_part };
  HttpXmlShape *root = read_shape (&reader, openapi_schema_new (schema->document, node, NULL));

  name_after_component (root, schema);
  if (root != NULL)
    name_after_component (root->items, items);
}

static void
read_fields (HttpBodyFormat *format, JsonObject *encoding)
{
  g_autoptr (GList) names = http_json_list_keys (encoding);

  for (GList *l = names; l != NULL; l = l->next)
    {
      JsonObject *definition = mcp_json_object_get_object (encoding, l->data);
      HttpField *field = http_body_format_add_field (format, l->data);

      field->content_type = g_strdup (mcp_json_object_get_string (definition, "contentType"));
      field->has_style = (mcp_json_object_get (definition, "style") != NULL ||
                          mcp_json_object_get (definition, "explode") != NULL ||
                          mcp_json_object_get (definition, "allowReserved") != NULL) &&
                         http_style_init (&field->style, definition, HTTP_STYLE_FORM);
    }
}

/* In place of a schema of the document that does not describe what a model has to give. */
static void
replace_schema (Offer *offer, const char *text)
{
  g_clear_pointer (&offer->schema, json_node_unref);
  offer->schema = mcp_json_parse (text, -1, NULL);
}

/* Kubernetes gives all its kinds of patch the schema of an object, although a JSON Patch is a list.
 * Of the two that take an object, the strategic one is kubectl's: it merges lists that the other
 * would replace. */
static void
adapt_to_json (Offer *offer, const char *essence, const OpenapiSchema *schema, gboolean is_patch)
{
  gboolean is_json_patch = g_str_equal (essence, "application/json-patch+json");

  if (is_json_patch && is_patch && !openapi_schema_has_type (schema, "array"))
    replace_schema (offer, JSON_PATCH_SCHEMA);
  if (g_str_has_suffix (essence, "merge-patch+json"))
    offer->flags = OPENAPI_INPUT_FLAGS_MERGE_PATCH;

  if (is_json_patch)
    offer->rank = is_patch ? 0 : 4;
  else if (g_str_equal (essence, "application/json"))
    offer->rank = 1;
  else
    offer->rank = g_str_equal (essence, "application/strategic-merge-patch+json") ? 2 : 3;
}

static void
adapt_to_syntax (Offer *offer, const OpenapiSchema *schema, JsonObject *media)
{
  HttpBodyFormat *format = offer->format;
  gboolean is_unknown =
      schema->parts->len == 0 || json_object_get_size (schema->parts->pdata[0]) == 0;
  gboolean is_binary = openapi_schema_is_binary (schema);
  gboolean is_text = openapi_schema_has_type (schema, "string") && !is_binary;

  switch (format->syntax)
    {
    case HTTP_SYNTAX_JSON:
    case HTTP_SYNTAX_YAML:
      break;

    case HTTP_SYNTAX_FORM:
    case HTTP_SYNTAX_MULTIPART:
      read_fields (format, mcp_json_object_get_object (media, "encoding"));
      if (format->syntax == HTTP_SYNTAX_MULTIPART)
        offer->flags = OPENAPI_INPUT_FLAGS_FILES;
      if (is_unknown || is_binary)
        replace_schema (offer, format->syntax == HTTP_SYNTAX_FORM ? OBJECT_SCHEMA : PARTS_SCHEMA);
      break;

    case HTTP_SYNTAX_XML:
      offer->is_last_resort = is_unknown;
      if (is_unknown || is_binary)
        replace_schema (offer, TEXT_SCHEMA);
      else
        read_shapes (format, schema, offer->schema);
      break;

    case HTTP_SYNTAX_TEXT:
    case HTTP_SYNTAX_BYTES:
    default:
      offer->is_last_resort = !is_text && !is_binary && !is_unknown;
      if (!is_text)
        replace_schema (offer, format->syntax == HTTP_SYNTAX_TEXT ? TEXT_SCHEMA : BYTES_SCHEMA);
      break;
    }
}

static gboolean
read_offer (Offer *offer,
            OpenapiDocument *document,
            const char *type,
            JsonObject *media,
            const char *method,
            GError **error)
{
  JsonNode *node = mcp_json_object_get (media, "schema");
  g_autoptr (OpenapiSchema) schema = openapi_schema_new (document, node, error);
  g_autofree char *essence = http_media_type_dup_essence (type);

  if (schema == NULL)
    return FALSE;

  offer->schema = node != NULL ? json_node_ref (node) : NULL;
  offer->format = http_body_format_new (
      g_str_equal (essence, "*/*") && !openapi_schema_is_binary (schema) ? "application/json"
                                                                         : type);

  if (offer->format->syntax == HTTP_SYNTAX_JSON)
    adapt_to_json (offer, essence, schema, g_str_equal (method, "PATCH"));
  adapt_to_syntax (offer, schema, media);
  return TRUE;
}

/* The sort is stable, so the order of the document decides the rest. */
static int
compare_offers (gconstpointer a, gconstpointer b)
{
  const Offer *first = a;
  const Offer *second = b;

  if (first->is_last_resort != second->is_last_resort)
    return first->is_last_resort - second->is_last_resort;
  if (first->format->syntax != second->format->syntax)
    return (int) first->format->syntax - (int) second->format->syntax;

  return (int) first->rank - (int) second->rank;
}

static gboolean
has_format (HttpTemplate *template, const char *media_type)
{
  for (guint i = 0; i < template->formats->len; i++)
    if (g_str_equal (((HttpBodyFormat *) template->formats->pdata[i])->media_type, media_type))
      return TRUE;

  return FALSE;
}

static void
add_type_argument (OpenapiInput *input, HttpTemplate *template)
{
  g_autoptr (JsonObject) schema = json_object_new ();
  g_autoptr (JsonNode) node = json_node_init_object (json_node_alloc (), schema);
  JsonArray *types = json_array_new ();

  for (guint i = 0; i < template->formats->len; i++)
    json_array_add_string_element (types,
                                   ((HttpBodyFormat *) template->formats->pdata[i])->media_type);

  json_object_set_string_member (schema, "type", "string");
  json_object_set_array_member (schema, "enum", types);
  template->format_argument =
      g_strdup (openapi_input_add_argument (input, "content_type", TYPE_DESCRIPTION, FALSE));
  openapi_input_add_alternative (input, node, OPENAPI_INPUT_FLAGS_NONE);
}

GArray *
openapi_body_map (OpenapiDocument *document,
                  JsonObject *body,
                  OpenapiInput *input,
                  HttpTemplate *template,
                  GError **error)
{
  JsonObject *content = mcp_json_object_get_object (body, "content");
  g_autoptr (GList) types = http_json_list_keys (content);
  g_autoptr (GArray) offers = g_array_new (FALSE, TRUE, sizeof (Offer));
  g_autoptr (GArray) alternatives = g_array_new (FALSE, FALSE, sizeof (guint));

  if (types == NULL)
    return g_steal_pointer (&alternatives);

  g_array_set_clear_func (offers, offer_clear);
  for (GList *l = types; l != NULL && offers->len < MAX_FORMATS; l = l->next)
    {
      g_array_set_size (offers, offers->len + 1);
      if (!read_offer (&g_array_index (offers, Offer, offers->len - 1), document, l->data,
                       mcp_json_object_get_object (content, l->data), template->method, error))
        return NULL;
    }
  g_array_sort (offers, compare_offers);

  template->body_argument = g_strdup (
      openapi_input_add_argument (input, "body", mcp_json_object_get_string (body, "description"),
                                  mcp_json_object_get_boolean (body, "required", FALSE)));

  for (guint i = 0; i < offers->len; i++)
    {
      Offer *offer = &g_array_index (offers, Offer, i);
      const char *type = offer->format->media_type;
      guint alternative;

      if (i > 0 && (offer->is_last_resort || has_format (template, type) ||
                    (offer->format->syntax == HTTP_SYNTAX_JSON && strchr (type, '*') != NULL)))
        continue;

      alternative = openapi_input_add_alternative (input, offer->schema, offer->flags);
      g_array_append_val (alternatives, alternative);
      g_ptr_array_add (template->formats, g_steal_pointer (&offer->format));
    }

  if (template->formats->len > 1)
    add_type_argument (input, template);
  return g_steal_pointer (&alternatives);
}

gboolean
openapi_body_finish (GArray *alternatives,
                     OpenapiInput *input,
                     HttpTemplate *template,
                     GError **error)
{
  for (guint i = 0; alternatives->len > 1 && i < alternatives->len; i++)
    {
      HttpBodyFormat *format = g_ptr_array_index (template->formats, i);

      format->schema = mcp_schema_new (
          openapi_input_get_written (input, g_array_index (alternatives, guint, i)), error);
      if (format->schema == NULL)
        return FALSE;
    }

  return TRUE;
}
