/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Between text and JsonNode. JsonParser and JsonGenerator (json-glib 1.6) will not do: the one
 * accepts what is not JSON, changes values silently and overflows the stack, and the other
 * writes invalid JSON. */

#include "config.h"

#include "json/mcp-json.h"

#include "json/mcp-json-document-private.h"
#include "json/mcp-json-number-private.h"
#include "json/mcp-json-scan-private.h"

/* A JsonNode has no room for more than a gint64 or a double, and nothing can be attached to one
 * that json_node_copy() would take along. So an exact number is an object with its digits under
 * this key, which is not UTF-8 and so cannot come from any JSON text. */
#define DIGITS_KEY \
  "\xff"           \
  "digits"

G_DEFINE_FLAGS_TYPE (McpJsonFlags,
                     mcp_json_flags,
                     G_DEFINE_ENUM_VALUE (MCP_JSON_FLAGS_NONE, "none"),
                     G_DEFINE_ENUM_VALUE (MCP_JSON_FLAGS_RELAXED, "relaxed"),
                     G_DEFINE_ENUM_VALUE (MCP_JSON_FLAGS_TRUSTED, "trusted"),
                     G_DEFINE_ENUM_VALUE (MCP_JSON_FLAGS_EXACT, "exact"))

/* An array or object that is being written. */
typedef struct _Level
{
  const struct _Level *outer;
  gconstpointer container;
  guint depth;
  gboolean pretty;
} Level;

static void write_node (GString *out, JsonNode *node, const Level *level);

static char *
replace_nul (const char *text, gsize length)
{
  GString *result = g_string_sized_new (length);

  for (gsize i = 0; i < length; i++)
    {
      if (text[i] == '\0')
        MCP_JSON_APPEND (result, MCP_JSON_REPLACEMENT);
      else
        mcp_json_append (result, &text[i], 1);
    }

  return g_string_free (result, FALSE);
}

const char *
mcp_json_node_get_digits (JsonNode *node)
{
  JsonObject *object =
      node != NULL && JSON_NODE_HOLDS_OBJECT (node) ? json_node_get_object (node) : NULL;
  JsonNode *digits;

  if (object == NULL || json_object_get_size (object) != 1)
    return NULL;

  digits = json_object_get_member (object, DIGITS_KEY);
  return digits != NULL && JSON_NODE_HOLDS_VALUE (digits) ? json_node_get_string (digits) : NULL;
}

/* A program can put any bytes in a key, so the digits are checked like any other text. */
static void
write_digits (GString *out, const char *digits)
{
  g_autoptr (McpJsonDocument) document =
      mcp_json_document_parse (digits, strlen (digits), MCP_JSON_FLAGS_NONE, 1, NULL);

  mcp_json_write (out, document != NULL && mcp_json_is_number (&document->root) ? &document->root
                                                                                : NULL);
}

static gboolean
needs_digits (const McpJson *number, McpJsonKeep keep)
{
  g_autoptr (GString) text = NULL;

  if (keep == MCP_JSON_KEEP_NOTHING)
    return FALSE;
  if (keep == MCP_JSON_KEEP_VALUE)
    return mcp_json_number_is_plain (number) || !mcp_json_number_fits_double (number);

  text = g_string_new (NULL);
  mcp_json_write_fraction (text, number->number);
  return text->len != number->length || memcmp (text->str, number->source, text->len) != 0;
}

static JsonNode *
digits_to_node (const McpJson *number)
{
  g_autoptr (JsonObject) object = json_object_new ();
  g_autofree char *digits = g_strndup (number->source, number->length);

  json_object_set_string_member (object, DIGITS_KEY, digits);
  return json_node_init_object (json_node_alloc (), object);
}

static JsonNode *
array_to_node (const McpJson *value, McpJsonKeep keep)
{
  g_autoptr (JsonArray) array = json_array_sized_new (value->length);

  MCP_JSON_FOREACH (item, value)
    json_array_add_element (array, mcp_json_to_node_full (item, keep));

  return json_node_init_array (json_node_alloc (), array);
}

static JsonNode *
object_to_node (const McpJson *value, McpJsonKeep keep)
{
  g_autoptr (JsonObject) object = json_object_new ();
  gboolean keys_changed = FALSE;

  MCP_JSON_FOREACH (member, value)
    {
      g_autofree char *changed =
          member->has_nul ? replace_nul (member->key, member->key_length) : NULL;
      const char *key = changed != NULL ? changed : member->key;

      /* A changed key can equal another, and replacing a member takes linear time. */
      keys_changed |= changed != NULL;
      if (!keys_changed || !json_object_has_member (object, key))
        json_object_set_member (object, key, mcp_json_to_node_full (member, keep));
    }

  return json_node_init_object (json_node_alloc (), object);
}

JsonNode *
mcp_json_to_node_full (const McpJson *value, McpJsonKeep keep)
{
  g_autofree char *changed = NULL;

  switch (value != NULL ? value->kind : MCP_JSON_NULL)
    {
    case MCP_JSON_BOOLEAN:
      return json_node_init_boolean (json_node_alloc (), value->boolean);

    case MCP_JSON_INTEGER:
      return json_node_init_int (json_node_alloc (), value->integer);

    case MCP_JSON_DOUBLE:
      if (needs_digits (value, keep))
        return digits_to_node (value);
      return json_node_init_double (json_node_alloc (), value->number);

    case MCP_JSON_STRING:
      if (value->has_nul)
        changed = replace_nul (value->string, value->length);
      return json_node_init_string (json_node_alloc (), changed != NULL ? changed : value->string);

    case MCP_JSON_ARRAY:
      return array_to_node (value, keep);

    case MCP_JSON_OBJECT:
      return object_to_node (value, keep);

    case MCP_JSON_NULL:
    default:
      return json_node_init_null (json_node_alloc ());
    }
}

static void
break_line (GString *out, const Level *level)
{
  if (!level->pretty)
    return;

  MCP_JSON_APPEND (out, "\n");
  for (guint i = 0; i < level->depth; i++)
    MCP_JSON_APPEND (out, "  ");
}

static void
write_array (GString *out, JsonArray *array, const Level *level)
{
  guint length = json_array_get_length (array);

  MCP_JSON_APPEND (out, "[");
  for (guint i = 0; i < length; i++)
    {
      if (i > 0)
        MCP_JSON_APPEND (out, ",");
      break_line (out, level);
      write_node (out, json_array_get_element (array, i), level);
    }
  if (length > 0)
    break_line (out, level->outer);
  MCP_JSON_APPEND (out, "]");
}

static void
write_object (GString *out, JsonObject *object, const Level *level)
{
  gboolean empty = TRUE;
  JsonObjectIter iter;
  const char *key;
  JsonNode *member;

  MCP_JSON_APPEND (out, "{");
  json_object_iter_init_ordered (&iter, object);
  while (json_object_iter_next_ordered (&iter, &key, &member))
    {
      if (!empty)
        MCP_JSON_APPEND (out, ",");
      empty = FALSE;

      break_line (out, level);
      mcp_json_write_string (out, key, -1);
      mcp_json_append (out, ": ", level->pretty ? 2 : 1);
      write_node (out, member, level);
    }
  if (!empty)
    break_line (out, level->outer);
  MCP_JSON_APPEND (out, "}");
}

static gboolean
enter (Level *level, gconstpointer container)
{
  level->container = container;

  for (const Level *outer = level->outer; outer != NULL; outer = outer->outer)
    if (outer->container == container)
      return FALSE;

  return container != NULL && level->depth <= MCP_JSON_MAX_DEPTH;
}

static void
write_node (GString *out, JsonNode *node, const Level *level)
{
  GType type = node != NULL ? json_node_get_value_type (node) : G_TYPE_INVALID;
  Level inner = { level, NULL, level->depth + 1, level->pretty };
  const char *digits = type == JSON_TYPE_OBJECT ? mcp_json_node_get_digits (node) : NULL;

  if (type == G_TYPE_STRING)
    mcp_json_write_string (out, json_node_get_string (node), -1);
  else if (type == G_TYPE_INT64)
    mcp_json_write_integer (out, json_node_get_int (node));
  else if (type == G_TYPE_DOUBLE)
    mcp_json_write_fraction (out, json_node_get_double (node));
  else if (digits != NULL)
    write_digits (out, digits);
  else if (type == G_TYPE_BOOLEAN)
    g_string_append (out, json_node_get_boolean (node) ? "true" : "false");
  else if (type == JSON_TYPE_OBJECT && enter (&inner, json_node_get_object (node)))
    write_object (out, json_node_get_object (node), &inner);
  else if (type == JSON_TYPE_ARRAY && enter (&inner, json_node_get_array (node)))
    write_array (out, json_node_get_array (node), &inner);
  else
    MCP_JSON_APPEND (out, "null");
}

void
mcp_json_write_node (GString *out, JsonNode *node)
{
  write_node (out, node, &(Level){ .pretty = FALSE });
}

McpJsonDocument *
mcp_json_document_new_from_node (JsonNode *node)
{
  g_autoptr (GString) text = g_string_sized_new (256);
  McpJsonDocument *document;

  mcp_json_write_node (text, node);
  document = mcp_json_document_parse (text->str, text->len, MCP_JSON_FLAGS_TRUSTED,
                                      MCP_JSON_MAX_DEPTH, NULL);

  /* Only text past 2 GiB is refused; like what lies too deep, it becomes null. */
  return document != NULL ? document : mcp_json_document_new ("null", 4);
}

/**
 * mcp_json_parse:
 * @text: JSON text
 * @length: the length of @text in bytes, or -1 if it ends in NUL
 * @error: return location for an error in [error@JsonError]
 *
 * Reads exactly one JSON value, as RFC 8259 defines it. Unlike [class@Json.Parser], this is safe
 * for text from anyone: it refuses more than 128 levels or 500,000 values, and takes linear time.
 *
 * This suits text that the program itself will use: a number that is no 64-bit integer becomes the
 * nearest double, of duplicate keys the last wins, and half a surrogate pair becomes U+FFFD. To
 * pass a value on, use [func@json_parse_full] with [flags@McpGLib.JsonFlags.EXACT].
 *
 * Returns: (transfer full): the value, or %NULL on error
 */
JsonNode *
mcp_json_parse (const char *text, gssize length, GError **error)
{
  return mcp_json_parse_full (text, length, MCP_JSON_FLAGS_NONE, error);
}

/**
 * mcp_json_parse_full:
 * @text: JSON text
 * @length: the length of @text in bytes, or -1 if it ends in NUL
 * @flags: how to read it
 * @error: return location for an error in [error@JsonError]
 *
 * Is [func@json_parse] with @flags.
 *
 * Returns: (transfer full): the value, or %NULL on error
 *
 * Since: 1.2
 */
JsonNode *
mcp_json_parse_full (const char *text, gssize length, McpJsonFlags flags, GError **error)
{
  g_autoptr (McpJsonDocument) document = NULL;
  gboolean exact = (flags & MCP_JSON_FLAGS_EXACT) != 0;
  McpJsonFlaws flaws = MCP_JSON_FLAW_NUL;

  g_return_val_if_fail (text != NULL || length == 0, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  if (!exact)
    flaws |= MCP_JSON_FLAW_BEYOND_DOUBLE;
  else if (!(flags & MCP_JSON_FLAGS_RELAXED))
    flaws = MCP_JSON_FLAWS_OF_TEXT;

  document =
      mcp_json_document_parse (text, length < 0 ? strlen (text) : (gsize) length, flags, 0, error);
  if (document == NULL || !mcp_json_refuse_flaws (document, &document->root, flaws, error))
    return NULL;

  return mcp_json_to_node_full (&document->root,
                                exact ? MCP_JSON_KEEP_SPELLING : MCP_JSON_KEEP_NOTHING);
}

/**
 * mcp_json_to_string:
 * @node: (nullable): a value
 * @pretty: whether to indent the text, rather than keep it on one line
 *
 * Writes @node as JSON. Unlike that of [class@Json.Generator], the text is always valid: bytes
 * that are not UTF-8 become U+FFFD, while NaN, infinity, a container inside itself and whatever
 * lies deeper than 1,024 levels become `null`.
 *
 * Returns: (transfer full): the text
 */
char *
mcp_json_to_string (JsonNode *node, gboolean pretty)
{
  GString *out = g_string_new (NULL);

  write_node (out, node, &(Level){ .pretty = pretty });
  return g_string_free (out, FALSE);
}
