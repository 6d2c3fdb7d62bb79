/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* References are written out, because many hosts refuse a tool that has them. A schema that would
 * be too much for a model to read is written again with less detail, until it fits: first shorter
 * descriptions, then fewer levels. What is left out, the API itself checks. */

#include "config.h"

#include "openapi-input.h"

#include "http-json.h"
#include "http-name.h"
#include "openapi-keywords.h"

#define MAX_NESTING 32
/* The least that a schema takes in JSON, with the name before it. */
#define BYTES_OF_A_SCHEMA 6
/* The last level of detail may pass the limit, since arguments cannot be left out. */
#define LAST_RESORT_FACTOR 8

#define FILE_SCHEMA                                                                         \
  "{\"type\": \"object\", \"required\": [\"filename\"], \"additionalProperties\": false,"   \
  "\"properties\": {\"filename\": {\"type\": \"string\"}, \"content_type\": {\"type\": "    \
  "\"string\"}, \"text\": {\"type\": \"string\", \"description\": \"The content, if it is " \
  "text\"}, \"base64\": {\"type\": \"string\", \"description\": \"Or the content in Base64\"}}}"

typedef struct
{
  guint levels;      /* of members; a required one takes half a level */
  guint near_chars;  /* for the description of an argument or one of its members */
  guint far_chars;   /* for deeper ones */
  guint max_choices; /* in an enum */
} Detail;

static const Detail details[] = {
  { 12, 1000, 1000, 500 }, { 12, 400, 120, 100 }, { 12, 200, 0, 30 }, { 6, 200, 0, 30 },
  { 5, 200, 0, 30 },       { 4, 200, 0, 30 },     { 4, 100, 0, 30 },  { 3, 100, 0, 30 },
  { 2, 100, 0, 30 },       { 1, 100, 0, 10 },     { 1, 0, 0, 10 },
};

typedef struct
{
  const char *name;
  const char *description;
  gboolean required;
  guint first_alternative;
  guint n_alternatives;
} Argument;

typedef struct
{
  JsonNode *schema;
  OpenapiInputFlags flags;
  JsonNode *written;
} Alternative;

struct _HttpInput
{
  OpenapiDocument *document;
  GHashTable *names;
  GArray *arguments;
  GArray *alternatives;
};

/* One attempt at one level of detail. */
typedef struct
{
  const Detail *detail;
  OpenapiInputFlags flags;
  gssize room;
  gboolean is_partial;
  guint nesting;
  GPtrArray *ancestors; /* the parts of the schemas that are being written */
} Writer;

/* Where a schema stands. */
typedef struct _Place
{
  guint depth;       /* 0 for an argument, 1 for its members */
  guint half_levels; /* how far it is from the argument, if a required member counts half */
  gboolean nullable;
  const OpenapiSchema *schema; /* set while its branches are written */
  const struct _Place *fork;   /* the place whose anyOf or oneOf this is a branch of */
} Place;

static JsonObject *write_schema (Writer *self,
                                 const OpenapiSchema *schema,
                                 Place place,
                                 GError **error);

static void
alternative_clear (gpointer data)
{
  Alternative *alternative = data;

  g_clear_pointer (&alternative->schema, json_node_unref);
  g_clear_pointer (&alternative->written, json_node_unref);
}

OpenapiInput *
openapi_input_new (OpenapiDocument *document)
{
  OpenapiInput *self = g_new0 (OpenapiInput, 1);

  self->document = document;
  self->names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->arguments = g_array_new (FALSE, FALSE, sizeof (Argument));
  self->alternatives = g_array_new (FALSE, FALSE, sizeof (Alternative));
  g_array_set_clear_func (self->alternatives, alternative_clear);
  return self;
}

void
openapi_input_free (OpenapiInput *self)
{
  g_array_unref (self->alternatives);
  g_array_unref (self->arguments);
  g_hash_table_unref (self->names);
  g_free (self);
}

const char *
openapi_input_add_argument (OpenapiInput *self,
                            const char *wanted,
                            const char *description,
                            gboolean required)
{
  Argument argument = { http_name_make_unique (wanted, self->names), description, required,
                        self->alternatives->len };

  g_array_append_val (self->arguments, argument);
  return argument.name;
}

guint
openapi_input_add_alternative (OpenapiInput *self, JsonNode *schema, OpenapiInputFlags flags)
{
  Alternative alternative = { schema != NULL ? json_node_ref (schema) : NULL, flags };

  g_array_index (self->arguments, Argument, self->arguments->len - 1).n_alternatives++;
  g_array_append_val (self->alternatives, alternative);
  return self->alternatives->len - 1;
}

JsonNode *
openapi_input_get_written (OpenapiInput *self, guint alternative)
{
  return g_array_index (self->alternatives, Alternative, alternative).written;
}

static gsize
measure (JsonNode *node)
{
  g_autofree char *text = mcp_json_to_string (node, FALSE);

  return strlen (text);
}

static JsonNode *
take_object (JsonObject *object)
{
  JsonNode *node = json_node_init_object (json_node_alloc (), object);

  json_object_unref (object);
  return node;
}

/* Only @description is shortened. It and @remarks are nullable. */
static void
describe (Writer *self, guint depth, const char *description, const char *remarks, JsonObject *out)
{
  guint limit = depth <= 1 ? self->detail->near_chars : self->detail->far_chars;
  g_autofree char *shortened = http_description_shorten (description ?: "", limit);
  g_autofree char *text = g_strstrip (g_strjoin (" ", shortened, remarks, NULL));

  if (text[0] != '\0')
    json_object_set_string_member (out, "description", text);
  self->room -= strlen (text);
}

static gboolean
is_ancestor (Writer *self, JsonObject *part)
{
  return g_ptr_array_find (self->ancestors, part, NULL);
}

/* Whether all that it has to say about members is being written already. */
static gboolean
is_recursive (Writer *self, const OpenapiSchema *schema)
{
  gboolean has_members = FALSE;

  for (guint i = 0; i < schema->parts->len; i++)
    {
      JsonObject *part = schema->parts->pdata[i];

      if (!json_object_has_member (part, "properties") && !json_object_has_member (part, "items") &&
          !json_object_has_member (part, "additionalProperties") &&
          openapi_schema_part_get_branches (part) == NULL)
        continue;
      if (!is_ancestor (self, part))
        return FALSE;
      has_members = TRUE;
    }

  return has_members;
}

static gboolean
has_branches (const OpenapiSchema *schema)
{
  for (guint i = 0; i < schema->parts->len; i++)
    if (openapi_schema_part_get_branches (schema->parts->pdata[i]) != NULL)
      return TRUE;

  return FALSE;
}

static gboolean
says_read_only (const OpenapiSchema *schema, const char *name)
{
  g_autoptr (OpenapiSchema) property = openapi_schema_new_property (schema, name, NULL);

  return property != NULL && openapi_schema_has_flag (property, "readOnly");
}

/* What only the server writes has no place in a request. One part or branch may require a property
 * that another defines. */
static gboolean
is_read_only (const Place *place, const char *name, gboolean ask_branches)
{
  const OpenapiSchema *schema = place->schema;

  for (; place != NULL; place = place->fork)
    if (says_read_only (place->schema, name))
      return TRUE;

  for (guint i = 0; ask_branches && i < schema->parts->len; i++)
    {
      JsonArray *branches = openapi_schema_part_get_branches (schema->parts->pdata[i]);

      for (guint k = 0; k < mcp_json_array_get_length (branches); k++)
        {
          g_autoptr (OpenapiSchema) branch =
              openapi_schema_new (schema->document, json_array_get_element (branches, k), NULL);

          if (branch != NULL && says_read_only (branch, name))
            return TRUE;
        }
    }

  return FALSE;
}

static void
write_required (const Place *place, GPtrArray *names, JsonObject *out)
{
  g_autoptr (JsonArray) required = json_array_new ();

  for (guint i = 0; i < names->len; i++)
    if (!is_read_only (place, names->pdata[i], TRUE))
      json_array_add_string_element (required, names->pdata[i]);

  if (json_array_get_length (required) > 0)
    json_object_set_array_member (out, "required", g_steal_pointer (&required));
}

/* Takes @schema, which is NULL after an error. */
static gboolean
write_member (Writer *self,
              OpenapiSchema *schema,
              Place place,
              JsonObject *out,
              const char *key,
              GError **error)
{
  g_autoptr (OpenapiSchema) member = schema;
  JsonObject *written = member != NULL ? write_schema (self, member, place, error) : NULL;

  if (written != NULL)
    json_object_set_object_member (out, key, written);
  return written != NULL;
}

static gboolean
write_properties (Writer *self, const Place *place, JsonObject *out, GError **error)
{
  const OpenapiSchema *schema = place->schema;
  const Place inner = { place->depth + 1, place->half_levels + 2,
                        (self->flags & OPENAPI_INPUT_FLAGS_MERGE_PATCH) != 0 };
  g_autoptr (GPtrArray) required = openapi_schema_list_required (schema);
  g_autoptr (GPtrArray) names = openapi_schema_list_properties (schema);
  g_autoptr (JsonObject) properties = json_object_new ();
  JsonNode *others = openapi_schema_get (schema, "additionalProperties");
  guint i;

  if (inner.half_levels > 2 * self->detail->levels)
    {
      self->is_partial |= names->len > 0;
      return TRUE;
    }

  for (i = 0; i < names->len && self->room >= 0; i++)
    {
      const char *name = names->pdata[i];
      Place own = inner;

      own.half_levels -= g_ptr_array_find_with_equal_func (required, name, g_str_equal, NULL);
      if (!is_read_only (place, name, FALSE) &&
          !write_member (self, openapi_schema_new_property (schema, name, error), own, properties,
                         name, error))
        return FALSE;
    }

  self->is_partial |= i < names->len;
  if (!inner.nullable)
    write_required (place, required, out);
  if (json_object_get_size (properties) > 0)
    json_object_set_object_member (out, "properties", json_object_ref (properties));

  /* What was left out must not count as additional. */
  if (json_object_get_size (properties) < names->len ||
      openapi_schema_get (schema, "patternProperties") != NULL || has_branches (schema))
    return TRUE;

  if (mcp_json_node_get_object (others) != NULL)
    return write_member (self, openapi_schema_new (schema->document, others, error), inner, out,
                         "additionalProperties", error);

  if (!mcp_json_node_get_boolean (others, TRUE))
    json_object_set_boolean_member (out, "additionalProperties", FALSE);
  return TRUE;
}

static gboolean
write_items (Writer *self, const Place *place, JsonObject *out, GError **error)
{
  OpenapiInputFlags flags = self->flags;
  gboolean written;

  if (openapi_schema_get (place->schema, "items") == NULL ||
      openapi_schema_get (place->schema, "prefixItems") != NULL)
    return TRUE;

  /* A merge patch replaces an array whole. */
  self->flags &= ~OPENAPI_INPUT_FLAGS_MERGE_PATCH;
  written = write_member (self, openapi_schema_new_child (place->schema, "items", error),
                          (Place){ place->depth, place->half_levels }, out, "items", error);
  self->flags = flags;
  return written;
}

/* oneOf becomes anyOf, since branches that were told apart by what is left out now overlap. */
static gboolean
write_branches (Writer *self,
                JsonArray *branches,
                const Place *place,
                JsonObject *out,
                GError **error)
{
  const Place inner = { place->depth, place->half_levels, .fork = place };
  g_autoptr (JsonArray) list = json_array_new ();
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < mcp_json_array_get_length (branches); i++)
    {
      g_autoptr (OpenapiSchema) branch =
          openapi_schema_new (place->schema->document, json_array_get_element (branches, i), error);
      gssize room = self->room;
      g_autoptr (JsonNode) node = NULL;
      JsonObject *written;

      if (branch == NULL || (written = write_schema (self, branch, inner, error)) == NULL)
        return FALSE;

      /* With some of the branches, values of the others would be refused. */
      node = take_object (written);
      if (room < 0)
        {
          self->is_partial = TRUE;
          return TRUE;
        }
      if (g_hash_table_add (seen, mcp_json_to_string (node, FALSE)))
        json_array_add_element (list, g_steal_pointer (&node));
    }

  if (json_array_get_length (list) == 0)
    return TRUE;

  if (place->nullable && g_hash_table_add (seen, g_strdup ("{\"type\":\"null\"}")))
    json_array_add_element (list, mcp_json_parse ("{\"type\":\"null\"}", -1, NULL));
  json_object_set_array_member (out, "anyOf", g_steal_pointer (&list));
  return TRUE;
}

static gboolean
write_members (Writer *self, const Place *place, JsonObject *out, GError **error)
{
  GPtrArray *parts = place->schema->parts;
  guint n_ancestors = self->ancestors->len;
  JsonArray *branches = NULL;
  gboolean written;

  /* A branch may inherit from the schema that lists it. */
  for (guint i = 0; branches == NULL && i < parts->len; i++)
    if (!is_ancestor (self, parts->pdata[i]))
      branches = openapi_schema_part_get_branches (parts->pdata[i]);

  g_ptr_array_extend (self->ancestors, parts, NULL, NULL);
  self->nesting++;
  written = write_properties (self, place, out, error) && write_items (self, place, out, error) &&
            write_branches (self, branches, place, out, error);
  self->nesting--;
  g_ptr_array_set_size (self->ancestors, (int) n_ancestors);

  return written;
}

static JsonObject *
write_schema (Writer *self, const OpenapiSchema *schema, Place place, GError **error)
{
  const char *description = openapi_schema_get_text (schema, "description");
  g_autoptr (GString) remarks = g_string_new (NULL);
  g_autoptr (JsonObject) out = NULL;

  self->room -= BYTES_OF_A_SCHEMA;
  place.schema = schema;
  place.nullable |= openapi_schema_allows_null (schema);

  if ((self->flags & OPENAPI_INPUT_FLAGS_FILES) && openapi_schema_is_binary (schema))
    {
      g_autoptr (JsonNode) file = mcp_json_parse (FILE_SCHEMA, -1, NULL);

      out = json_node_dup_object (file);
      describe (self, place.depth, description, NULL, out);
      return g_steal_pointer (&out);
    }

  out = json_object_new ();
  openapi_keywords_convert (schema, place.nullable, self->detail->max_choices, out, remarks);
  describe (self, place.depth, description, remarks->str, out);
  self->room -= 12 * json_object_get_size (out) +
                3 * mcp_json_array_get_length (mcp_json_object_get_array (out, "enum"));

  if (self->room < 0 || self->nesting >= MAX_NESTING)
    self->is_partial = TRUE;
  else if (!is_recursive (self, schema) && !write_members (self, &place, out, error))
    return NULL;

  /* Some hosts refuse an array without them. */
  if (openapi_schema_has_type (schema, "array") && !json_object_has_member (out, "items"))
    json_object_set_object_member (out, "items", json_object_new ());

  return g_steal_pointer (&out);
}

static gboolean
write_alternative (OpenapiInput *self, Writer *writer, Alternative *alternative, GError **error)
{
  g_autoptr (OpenapiSchema) schema =
      openapi_schema_new (self->document, alternative->schema, error);
  JsonObject *written;

  writer->flags = alternative->flags;
  if (schema == NULL || (written = write_schema (writer, schema, (Place){ 0 }, error)) == NULL)
    return FALSE;

  g_clear_pointer (&alternative->written, json_node_unref);
  alternative->written = take_object (written);
  return TRUE;
}

/* Alternatives that come out the same are listed once. */
static JsonNode *
write_argument (OpenapiInput *self, Writer *writer, const Argument *argument, GError **error)
{
  Alternative *first =
      &g_array_index (self->alternatives, Alternative, argument->first_alternative);
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (JsonArray) list = json_array_new ();
  g_autofree char *own = NULL;
  g_autofree char *start = NULL;
  JsonObject *out;

  for (guint i = 0; i < argument->n_alternatives; i++)
    {
      gssize room = writer->room;

      if (!write_alternative (self, writer, &first[i], error))
        return NULL;
      if (argument->n_alternatives == 1 ||
          g_hash_table_add (seen, mcp_json_to_string (first[i].written, FALSE)))
        json_array_add_element (list, json_node_ref (first[i].written));
      else
        writer->room = room;
    }

  if (json_array_get_length (list) == 1)
    out = json_node_dup_object (first->written);
  else
    json_object_set_array_member (out = json_object_new (), "anyOf", g_steal_pointer (&list));

  /* A parameter and its schema often say the same. */
  own = g_strdup (mcp_json_object_get_string (out, "description"));
  start = http_description_shorten (argument->description ?: "", writer->detail->near_chars);
  if (own == NULL || !g_str_has_prefix (own, start))
    {
      writer->room += strlen (own ?: "");
      describe (writer, 0, start, own, out);
    }

  return take_object (out);
}

static JsonObject *
write_root (OpenapiInput *self, Writer *writer, GError **error)
{
  g_autoptr (JsonObject) properties = json_object_new ();
  g_autoptr (JsonArray) required = json_array_new ();
  JsonObject *root;

  for (guint i = 0; i < self->arguments->len; i++)
    {
      const Argument *argument = &g_array_index (self->arguments, Argument, i);
      JsonNode *written = write_argument (self, writer, argument, error);

      if (written == NULL)
        return NULL;

      json_object_set_member (properties, argument->name, written);
      if (argument->required)
        json_array_add_string_element (required, argument->name);
    }

  root = json_object_new ();
  json_object_set_string_member (root, "type", "object");
  json_object_set_object_member (root, "properties", g_steal_pointer (&properties));
  if (json_array_get_length (required) > 0)
    json_object_set_array_member (root, "required", g_steal_pointer (&required));
  return root;
}

JsonObject *
openapi_input_write_schema (OpenapiInput *self,
                            gsize max_bytes,
                            gboolean *is_partial,
                            GError **error)
{
  g_autoptr (GPtrArray) ancestors = g_ptr_array_new ();

  for (const Detail *detail = details;; detail++)
    {
      gboolean is_last = detail == &details[G_N_ELEMENTS (details) - 1];
      Writer writer = { .detail = detail,
                        .room = (gssize) max_bytes * (is_last ? LAST_RESORT_FACTOR : 1),
                        .ancestors = ancestors };
      JsonObject *root = write_root (self, &writer, error);
      g_autoptr (JsonNode) node = NULL;

      if (root == NULL)
        return NULL;

      node = take_object (root);
      *is_partial = writer.is_partial;
      if (is_last || (writer.room >= 0 && measure (node) <= max_bytes))
        return json_node_dup_object (node);
    }
}
