/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "openapi-yaml.h"

#include <glib/gi18n-lib.h>
#include <yaml.h>

#include "http-json.h"

#define MAX_DEPTH 128
#define MAX_KEYS_OF_ONE_HASH 64

/* Aliases let a few lines stand for gigabytes. A value weighs this much, plus its text. */
#define NODE_WEIGHT 16
#define MAX_WEIGHT (128 << 20)

typedef struct
{
  JsonNode *node;
  gsize weight;
} Anchor;

typedef struct
{
  yaml_parser_t parser;
  yaml_event_t event;
  GTree *anchors;
  GHashTable *texts;
  gsize weight;
} Reader;

static JsonNode *read_node (Reader *self, guint depth, GError **error);

static void
anchor_free (gpointer data)
{
  json_node_unref (((Anchor *) data)->node);
  g_free (data);
}

static int
compare_names (gconstpointer a, gconstpointer b, gpointer user_data)
{
  return strcmp (a, b);
}

static gpointer
fail_at (const yaml_mark_t *mark, const char *cause, GError **error)
{
  g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED, "%" G_GSIZE_FORMAT ":%" G_GSIZE_FORMAT ": %s",
               mark->line + 1, mark->column + 1, cause);
  return NULL;
}

static gboolean
advance (Reader *self, GError **error)
{
  yaml_event_delete (&self->event);
  if (yaml_parser_parse (&self->parser, &self->event))
    return TRUE;

  fail_at (&self->parser.problem_mark, self->parser.problem, error);
  return FALSE;
}

static gboolean
is_one_of (const char *text, const char *lower, const char *title, const char *upper)
{
  return g_str_equal (text, lower) || g_str_equal (text, title) || g_str_equal (text, upper);
}

/* The number that YAML reads in @text, with all its digits, or NULL. JSON has no +1, 007 or .5. */
static JsonNode *
read_number (const char *text)
{
  const char *digits = text + (text[0] == '+' || text[0] == '-');
  g_autoptr (GString) json = NULL;
  const char *rest;
  guint64 integer;

  if (text[0] == '0' && (text[1] == 'x' || text[1] == 'o') &&
      g_ascii_string_to_unsigned (text + 2, text[1] == 'x' ? 16 : 8, 0, G_MAXINT64, &integer, NULL))
    return json_node_init_int (json_node_alloc (), (gint64) integer);
  if (!g_ascii_isdigit (digits[digits[0] == '.']) ||
      digits[strspn (digits, G_CSET_DIGITS ".eE+-")] != '\0')
    return NULL;

  digits += strspn (digits, "0");
  rest = digits + strspn (digits, G_CSET_DIGITS);

  json = g_string_new (text[0] == '-' ? "-" : "");
  g_string_append_len (json, rest > digits ? digits : "0", MAX (rest - digits, 1));
  g_string_append (json, rest + (rest[0] == '.' && strchr ("eE", rest[1]) != NULL));
  return mcp_json_parse_full (json->str, json->len, MCP_JSON_FLAGS_EXACT, NULL);
}

static gboolean
may_be_other_than_text (const yaml_event_t *event)
{
  static const char *const tags[] = { YAML_NULL_TAG, YAML_BOOL_TAG, YAML_INT_TAG, YAML_FLOAT_TAG,
                                      NULL };
  const char *tag = (const char *) event->data.scalar.tag;

  return tag != NULL ? g_strv_contains (tags, tag) : event->data.scalar.plain_implicit;
}

static JsonNode *
read_scalar (Reader *self)
{
  const char *text = (const char *) self->event.data.scalar.value;
  JsonNode *node;

  if (!may_be_other_than_text (&self->event))
    return json_node_init_string (json_node_alloc (), text);
  if (text[0] == '\0' || g_str_equal (text, "~") || is_one_of (text, "null", "Null", "NULL"))
    return json_node_init_null (json_node_alloc ());

  if (is_one_of (text, "true", "True", "TRUE") || is_one_of (text, "false", "False", "FALSE"))
    node = json_node_init_boolean (json_node_alloc (), g_ascii_tolower (text[0]) == 't');
  else if ((node = read_number (text)) == NULL)
    return json_node_init_string (json_node_alloc (), text);

  g_hash_table_insert (self->texts, json_node_ref (node), g_strdup (text));
  return node;
}

static JsonNode *
read_sequence (Reader *self, guint depth, GError **error)
{
  g_autoptr (JsonArray) array = json_array_new ();

  while (advance (self, error))
    {
      JsonNode *item;

      if (self->event.type == YAML_SEQUENCE_END_EVENT)
        return json_node_init_array (json_node_alloc (), array);
      if ((item = read_node (self, depth + 1, error)) == NULL)
        break;
      json_array_add_element (array, item);
    }

  return NULL;
}

static void
merge (JsonObject *object, JsonNode *source)
{
  JsonArray *several = mcp_json_node_get_array (source);
  JsonObject *members = mcp_json_node_get_object (source);
  g_autoptr (GList) keys = http_json_list_keys (members);

  for (guint i = 0; i < mcp_json_array_get_length (several); i++)
    merge (object, json_array_get_element (several, i));

  for (GList *l = keys; l != NULL; l = l->next)
    if (!json_object_has_member (object, l->data))
      json_object_set_member (object, l->data,
                              json_node_ref (mcp_json_object_get (members, l->data)));
}

/* A JsonObject compares a key with all others of its hash. @counts has how many each hash has. */
static gboolean
count_key (GHashTable *counts, const char *name)
{
  gpointer hash = GUINT_TO_POINTER (g_str_hash (name));
  guint count = GPOINTER_TO_UINT (g_hash_table_lookup (counts, hash)) + 1;

  g_hash_table_insert (counts, hash, GUINT_TO_POINTER (count));
  return count <= MAX_KEYS_OF_ONE_HASH;
}

static JsonNode *
read_mapping (Reader *self, guint depth, GError **error)
{
  g_autoptr (JsonObject) object = json_object_new ();
  g_autoptr (GHashTable) counts = g_hash_table_new (NULL, NULL);

  while (advance (self, error))
    {
      g_autoptr (JsonNode) key = NULL;
      g_autoptr (JsonNode) value = NULL;
      g_autofree char *name = NULL;

      if (self->event.type == YAML_MAPPING_END_EVENT)
        return json_node_init_object (json_node_alloc (), object);

      if (self->event.type == YAML_SCALAR_EVENT)
        name = g_strdup ((const char *) self->event.data.scalar.value);
      if ((key = read_node (self, depth + 1, error)) == NULL || !advance (self, error) ||
          (value = read_node (self, depth + 1, error)) == NULL)
        break;
      if (name == NULL)
        name = mcp_json_node_dup_text (key);

      if (g_str_equal (name, "<<"))
        merge (object, value);
      else if (count_key (counts, name))
        json_object_set_member (object, name, g_steal_pointer (&value));
      else
        return fail_at (&self->event.start_mark, _ ("too many keys have the same hash"), error);
    }

  return NULL;
}

static JsonNode *
read_alias (Reader *self, GError **error)
{
  const Anchor *anchor = g_tree_lookup (self->anchors, self->event.data.alias.anchor);

  if (anchor == NULL)
    return fail_at (&self->event.start_mark, _ ("the alias is unknown, or refers to itself"),
                    error);

  self->weight += anchor->weight;
  if (self->weight > MAX_WEIGHT)
    return fail_at (&self->event.start_mark, _ ("the aliases expand to too much"), error);

  return json_node_ref (anchor->node);
}

/* Reads the value that starts with the current event, up to its last event. */
static JsonNode *
read_node (Reader *self, guint depth, GError **error)
{
  const yaml_event_t *event = &self->event;
  gsize weight_before = self->weight;
  g_autofree char *anchor_name = NULL;
  JsonNode *node;

  if (depth > MAX_DEPTH)
    return fail_at (&event->start_mark, _ ("the values are nested too deeply"), error);

  self->weight += NODE_WEIGHT;
  switch (event->type)
    {
    case YAML_ALIAS_EVENT:
      return read_alias (self, error);
    case YAML_SCALAR_EVENT:
      anchor_name = g_strdup ((const char *) event->data.scalar.anchor);
      self->weight += event->data.scalar.length;
      node = read_scalar (self);
      break;
    case YAML_SEQUENCE_START_EVENT:
      anchor_name = g_strdup ((const char *) event->data.sequence_start.anchor);
      node = read_sequence (self, depth, error);
      break;
    case YAML_MAPPING_START_EVENT:
      anchor_name = g_strdup ((const char *) event->data.mapping_start.anchor);
      node = read_mapping (self, depth, error);
      break;
    default:
      return fail_at (&event->start_mark, _ ("the document is empty"), error);
    }

  if (node != NULL && anchor_name != NULL)
    {
      Anchor anchor = { json_node_ref (node), self->weight - weight_before };

      g_tree_insert (self->anchors, g_steal_pointer (&anchor_name),
                     g_memdup2 (&anchor, sizeof anchor));
    }

  return node;
}

JsonNode *
openapi_yaml_parse (const char *text, GHashTable *texts, gsize *weight, GError **error)
{
  g_autoptr (GTree) anchors = g_tree_new_full (compare_names, NULL, g_free, anchor_free);
  Reader self = { .anchors = anchors, .texts = texts, .weight = *weight };
  JsonNode *root = NULL;

  yaml_parser_initialize (&self.parser);
  yaml_parser_set_input_string (&self.parser, (const guchar *) text, strlen (text));

  while (advance (&self, error))
    if (self.event.type != YAML_STREAM_START_EVENT && self.event.type != YAML_DOCUMENT_START_EVENT)
      {
        root = read_node (&self, 0, error);
        break;
      }

  *weight = self.weight;
  yaml_event_delete (&self.event);
  yaml_parser_delete (&self.parser);
  return root;
}
