/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http-style.h"

#include "http-json.h"

/* The reserved characters that cannot end a pair or change its meaning. */
#define HARMLESS_RESERVED ":/?@!$'()*,"

static const struct
{
  const char *name;
  char delimiter;
} kinds[] = {
  [HTTP_STYLE_SIMPLE] = { "simple", ',' },
  [HTTP_STYLE_LABEL] = { "label", ',' },
  [HTTP_STYLE_MATRIX] = { "matrix", ',' },
  [HTTP_STYLE_FORM] = { "form", ',' },
  [HTTP_STYLE_SPACE_DELIMITED] = { "spaceDelimited", ' ' },
  [HTTP_STYLE_PIPE_DELIMITED] = { "pipeDelimited", '|' },
  [HTTP_STYLE_TAB_DELIMITED] = { "tabDelimited", '\t' },
  [HTTP_STYLE_DEEP_OBJECT] = { "deepObject", ',' },
  [HTTP_STYLE_JSON] = { "json", ',' },
};

/* One value on its way out. */
typedef struct
{
  const HttpStyle *style;
  const char *name;
  GString *out;
  gboolean escape; /* a header has no escapes */
} Writer;

gboolean
http_style_init (HttpStyle *self, JsonObject *definition, HttpStyleKind fallback)
{
  const char *name = mcp_json_object_get_string (definition, "style") ?: kinds[fallback].name;

  for (HttpStyleKind kind = 0; kind < G_N_ELEMENTS (kinds); kind++)
    if (g_str_equal (kinds[kind].name, name))
      {
        self->kind = kind;
        self->explode =
            mcp_json_object_get_boolean (definition, "explode", kind == HTTP_STYLE_FORM);
        self->allow_reserved = mcp_json_object_get_boolean (definition, "allowReserved", FALSE);
        return TRUE;
      }

  return FALSE;
}

static void
append_text (const Writer *self, const char *text)
{
  if (self->escape)
    g_string_append_uri_escaped (self->out, text,
                                 self->style->allow_reserved ? HARMLESS_RESERVED : NULL, FALSE);
  else
    g_string_append (self->out, text);
}

static void
append_value (const Writer *self, JsonNode *value)
{
  g_autofree char *text = self->style->kind == HTTP_STYLE_JSON ? mcp_json_to_string (value, FALSE)
                                                               : mcp_json_node_dup_text (value);

  append_text (self, text);
}

static gboolean
refuse_null (const Writer *self, GError **error)
{
  g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
               "The list for \"%s\" has a null, which cannot be written in a URL, header or form.",
               self->name);
  return FALSE;
}

/* Appends a key or an item of a list. Only a comma has an escape that differs from the delimiter.
 */
static gboolean
append_listed (const Writer *self, const char *text, char delimiter, GError **error)
{
  gboolean has_escape =
      self->escape && (delimiter == ';' || (delimiter == ',' && !self->style->allow_reserved));

  if (!has_escape && strchr (text, delimiter) != NULL)
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                   "The items of \"%s\" are sent with \"%c\" between them, so none can contain it.",
                   self->name, delimiter);
      return FALSE;
    }

  append_text (self, text);
  return TRUE;
}

static void
append_delimiter (const Writer *self, char delimiter)
{
  if (self->escape && g_ascii_isspace (delimiter))
    g_string_append_printf (self->out, "%%%02X", (guint) delimiter);
  else
    g_string_append_c (self->out, delimiter);
}

/* The items of an array, each after @lead. */
static gboolean
append_items (const Writer *self,
              JsonArray *array,
              char delimiter,
              const char *lead,
              GError **error)
{
  for (guint i = 0; i < json_array_get_length (array); i++)
    {
      JsonNode *item = json_array_get_element (array, i);
      g_autofree char *text = mcp_json_node_dup_text (item);

      if (JSON_NODE_HOLDS_NULL (item))
        return refuse_null (self, error);

      if (i > 0)
        append_delimiter (self, delimiter);
      g_string_append (self->out, lead);
      if (!append_listed (self, text, delimiter, error))
        return FALSE;
    }

  return TRUE;
}

/* The keys and values of an object. A member that is null counts as absent. */
static gboolean
append_members (const Writer *self, JsonObject *object, char delimiter, GError **error)
{
  g_autoptr (GList) keys = json_object_get_members (object);
  gsize start = self->out->len;

  for (GList *l = keys; l != NULL; l = l->next)
    {
      JsonNode *member = json_object_get_member (object, l->data);
      g_autofree char *text = mcp_json_node_dup_text (member);

      if (JSON_NODE_HOLDS_NULL (member))
        continue;

      if (self->out->len > start)
        append_delimiter (self, delimiter);
      if (!append_listed (self, l->data, delimiter, error))
        return FALSE;
      append_delimiter (self, self->style->explode ? '=' : delimiter);
      if (!append_listed (self, text, delimiter, error))
        return FALSE;
    }

  return TRUE;
}

static gboolean
append_joined (const Writer *self,
               JsonNode *value,
               char delimiter,
               const char *lead,
               GError **error)
{
  if (self->style->kind == HTTP_STYLE_JSON || http_json_is_scalar (value))
    {
      g_string_append (self->out, lead);
      append_value (self, value);
      return TRUE;
    }

  return JSON_NODE_HOLDS_ARRAY (value)
             ? append_items (self, json_node_get_array (value), delimiter, lead, error)
             : append_members (self, json_node_get_object (value), delimiter, error);
}

gboolean
http_style_append_to_path (const HttpStyle *self,
                           GString *path,
                           const char *name,
                           JsonNode *value,
                           GError **error)
{
  /* With its reserved characters, a value could lead to another resource. */
  const HttpStyle style = { self->kind, self->explode, FALSE };
  const Writer writer = { &style, name, path, TRUE };
  g_autofree char *escaped = NULL;
  g_autofree char *lead = NULL;

  if (self->kind == HTTP_STYLE_LABEL)
    {
      g_string_append_c (path, '.');
      return append_joined (&writer, value, self->explode ? '.' : ',', "", error);
    }
  if (self->kind != HTTP_STYLE_MATRIX)
    return append_joined (&writer, value, kinds[self->kind].delimiter, "", error);

  escaped = g_uri_escape_string (name, NULL, FALSE);
  lead = g_strconcat (escaped, "=", NULL);
  g_string_append_printf (path, ";%s", self->explode ? "" : lead);
  return append_joined (&writer, value, self->explode ? ';' : ',', self->explode ? lead : "",
                        error);
}

static void
begin_pair (GString *query, const char *name)
{
  if (query->len > 0)
    g_string_append_c (query, '&');
  g_string_append_uri_escaped (query, name, NULL, FALSE);
  g_string_append_c (query, '=');
}

/* A pair for each item, and name[key] for each member. Without a @name, just the key. */
static gboolean
append_exploded (const Writer *self, const char *name, JsonNode *value, GError **error)
{
  JsonArray *array = mcp_json_node_get_array (value);
  JsonObject *object = mcp_json_node_get_object (value);
  g_autoptr (GList) keys = http_json_list_keys (object);

  if (http_json_is_scalar (value))
    {
      begin_pair (self->out, name);
      append_value (self, value);
    }

  for (guint i = 0; i < mcp_json_array_get_length (array); i++)
    {
      JsonNode *item = json_array_get_element (array, i);
      g_autofree char *indexed = g_strdup_printf ("%s[%u]", name, i);

      if (JSON_NODE_HOLDS_NULL (item))
        return refuse_null (self, error);
      if (!append_exploded (self, http_json_is_scalar (item) ? name : indexed, item, error))
        return FALSE;
    }

  for (GList *l = keys; l != NULL; l = l->next)
    {
      const char *key = l->data;
      g_autofree char *nested =
          name != NULL ? g_strdup_printf ("%s[%s]", name, key) : g_strdup (key);

      if (!append_exploded (self, nested, mcp_json_object_get (object, key), error))
        return FALSE;
    }

  return TRUE;
}

gboolean
http_style_append_to_query (const HttpStyle *self,
                            GString *query,
                            const char *name,
                            JsonNode *value,
                            GError **error)
{
  const Writer writer = { self, name, query, TRUE };

  if (self->kind == HTTP_STYLE_DEEP_OBJECT)
    return append_exploded (&writer, name, value, error);
  if (self->explode && self->kind != HTTP_STYLE_JSON)
    return append_exploded (&writer, mcp_json_node_get_object (value) != NULL ? NULL : name, value,
                            error);

  begin_pair (query, name);
  return append_joined (&writer, value, kinds[self->kind].delimiter, "", error);
}

char *
http_style_write_header (const HttpStyle *self, const char *name, JsonNode *value, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);
  const Writer writer = { self, name, text, FALSE };

  if (!append_joined (&writer, value, kinds[self->kind].delimiter, "", error))
    return NULL;

  return g_string_free (g_steal_pointer (&text), FALSE);
}

void
http_query_append (GString *query, const char *name, const char *value)
{
  begin_pair (query, name);
  g_string_append_uri_escaped (query, value, NULL, FALSE);
}

/* GUriParamsIter stops at a name without a value, as in "?verbose". */
GStrv
http_query_split (const char *query)
{
  g_autoptr (GStrvBuilder) parts = g_strv_builder_new ();
  g_auto (GStrv) pairs = g_strsplit (query ?: "", "&", -1);

  for (char **pair = pairs; *pair != NULL; pair++)
    {
      g_auto (GStrv) halves = g_strsplit (g_strdelimit (*pair, "+", ' '), "=", 2);

      for (gsize i = 0; halves[0] != NULL && i < 2; i++)
        {
          g_autofree char *decoded = g_uri_unescape_string (halves[i] ?: "", NULL);

          g_strv_builder_add (parts, decoded ?: halves[i]);
        }
    }

  return g_strv_builder_end (parts);
}
