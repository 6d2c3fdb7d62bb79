/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "protocol/mcp-node-private.h"
#include "protocol/mcp-uri-template-private.h"

/* A template is a row of parts. A table, filled from the end, says from which places in the URI
 * the rest of the row can match; each part then takes its text without ever backtracking. */

#define MAX_PARTS 128

typedef struct
{
  char symbol;
  char first; /* what the expansion starts with, if anything */
  char separator;
  gboolean named;    /* expands to name=value pairs */
  const char *stops; /* what its values cannot hold unescaped */
} Operator;

static const Operator operators[] = {
  { '\0', '\0', ',', FALSE, "/?#" }, { '+', '\0', ',', FALSE, "" },
  { '#', '#', ',', FALSE, "" },      { '.', '.', '.', FALSE, "./?#" },
  { '/', '/', '/', FALSE, "/?#" },   { ';', ';', ';', TRUE, "/?#" },
  { '?', '?', '&', TRUE, "#" },      { '&', '&', '&', TRUE, "#" },
};

typedef struct
{
  char *name;
  guint max_length; /* in characters; 0 for any */
  gboolean explode;
} Variable;

/* Literal text, one unnamed variable, or a run of pairs, which may come in any order. */
typedef struct
{
  char *literal;
  const Operator *op;
  GArray *variables;
  char prefix; /* a part that has one is optional */
  gboolean stops[128];
} Part;

struct _McpUriTemplate
{
  GPtrArray *parts;
};

static void
variable_clear (gpointer data)
{
  g_free (((Variable *) data)->name);
}

static void
part_free (gpointer data)
{
  Part *part = data;

  g_free (part->literal);
  g_clear_pointer (&part->variables, g_array_unref);
  g_free (part);
}

static Part *
add_part (McpUriTemplate *self, const Operator *op, char prefix)
{
  Part *part = g_new0 (Part, 1);

  part->op = op;
  part->prefix = prefix;
  part->variables = g_array_new (FALSE, FALSE, sizeof (Variable));
  g_array_set_clear_func (part->variables, variable_clear);
  for (const char *stop = op->stops; *stop != '\0'; stop++)
    part->stops[(guchar) *stop] = TRUE;

  /* In {+path}{?query} the path ends where the query starts. */
  if (prefix == '?' || prefix == '#')
    for (guint i = 0; i < self->parts->len; i++)
      ((Part *) self->parts->pdata[i])->stops[(guchar) prefix] = TRUE;

  g_ptr_array_add (self->parts, part);
  return part;
}

static gboolean
parse_variable (const char *text, Variable *variable)
{
  gsize length = strspn (text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_.%-");
  const char *modifier = text + length;
  guint64 max_length = 0;

  variable->explode = g_str_equal (modifier, "*");
  if (length == 0 || (modifier[0] != '\0' && !variable->explode &&
                      (modifier[0] != ':' ||
                       !g_ascii_string_to_unsigned (modifier + 1, 10, 1, 9999, &max_length, NULL))))
    return FALSE;

  variable->name = g_strndup (text, length);
  variable->max_length = (guint) max_length;
  return TRUE;
}

static gboolean
parse_expression (McpUriTemplate *self, const char *text)
{
  const Operator *op = &operators[0];
  g_auto (GStrv) specs = NULL;
  Part *part = self->parts->len > 0 ? self->parts->pdata[self->parts->len - 1] : NULL;

  for (gsize i = 1; i < G_N_ELEMENTS (operators); i++)
    if (text[0] == operators[i].symbol)
      op = &operators[i];

  specs = g_strsplit (text + (op->symbol != '\0'), ",", -1);
  if (specs[0] == NULL || g_strv_length (specs) > MAX_PARTS)
    return FALSE;

  /* {?a}{&b} is one run of pairs. */
  if (op->named &&
      (part == NULL || part->op == NULL || !part->op->named || part->op->separator != op->first))
    part = add_part (self, op, op->first);

  for (gsize i = 0; specs[i] != NULL; i++)
    {
      Variable variable;

      if (!parse_variable (specs[i], &variable))
        return FALSE;

      if (!op->named)
        {
          part = add_part (self, op, i == 0 ? op->first : op->separator);
          if (variable.explode || specs[1] != NULL)
            part->stops[(guchar) op->separator] = !variable.explode;
        }

      g_array_append_val (part->variables, variable);
    }

  return TRUE;
}

static gboolean
parse (McpUriTemplate *self, const char *text, GError **error)
{
  while (*text != '\0')
    {
      gsize length = strcspn (text, "{}");
      g_autofree char *expression = NULL;

      if (length > 0)
        {
          Part *part = g_new0 (Part, 1);

          part->literal = g_strndup (text, length);
          g_ptr_array_add (self->parts, part);
          text += length;
          continue;
        }

      length = strcspn (text + 1, "{}");
      if (text[0] != '{' || text[length + 1] != '}')
        return mcp_set_invalid_data (error, "The braces of the URI template do not pair up");

      expression = g_strndup (text + 1, length);
      if (!parse_expression (self, expression))
        return mcp_set_invalid_data (error, "{%s} is not valid in a URI template", expression);
      if (self->parts->len > MAX_PARTS)
        return mcp_set_invalid_data (error, "The URI template has more than %d parts", MAX_PARTS);

      text += length + 2;
    }

  return TRUE;
}

McpUriTemplate *
mcp_uri_template_new (const char *text, GError **error)
{
  g_autoptr (McpUriTemplate) self = g_new0 (McpUriTemplate, 1);

  self->parts = g_ptr_array_new_with_free_func (part_free);

  return parse (self, text, error) ? g_steal_pointer (&self) : NULL;
}

void
mcp_uri_template_free (McpUriTemplate *self)
{
  g_ptr_array_unref (self->parts);
  g_free (self);
}

static gboolean
part_accepts (const Part *part, char c)
{
  return c != '\0' && ((guchar) c >= G_N_ELEMENTS (part->stops) || !part->stops[(guchar) c]);
}

/* Sets here[i] if @part can start at uri[i] and end at a place that is set in @next. */
static void
fill_row (const Part *part, const char *uri, gsize length, const guint8 *next, guint8 *here)
{
  gsize literal_length = part->literal != NULL ? strlen (part->literal) : 0;
  gboolean in_value = FALSE; /* whether a value that is not empty can start at i + 1 */

  for (gsize i = length + 1; i-- > 0;)
    {
      gboolean continues = i < length && (next[i + 1] || in_value);

      in_value = continues && part_accepts (part, uri[i]);

      if (part->literal != NULL)
        here[i] = literal_length <= length - i && next[i + literal_length] &&
                  memcmp (uri + i, part->literal, literal_length) == 0;
      else if (part->prefix != '\0')
        here[i] = next[i] || (uri[i] == part->prefix && continues);
      else
        here[i] = in_value;
    }
}

/* A part takes all that it can, but leaves something to those after it if they can use it: that
 * is how {name}{.extension} splits. */
static gsize
find_end (const Part *part, const char *uri, gsize start, const guint8 *next)
{
  gsize end = start;

  if (part->literal != NULL)
    return start + strlen (part->literal);

  if (part->prefix != '\0' && uri[start] != part->prefix)
    return start;

  for (gsize i = start + 1;; i++)
    {
      if (next[i] && (uri[i] != '\0' || end == start))
        end = i;
      if (!part_accepts (part, uri[i]))
        return end;
    }
}

static char *
decode (const char *text)
{
  g_autofree char *decoded = g_uri_unescape_string (text, NULL);

  return decoded != NULL && g_utf8_validate (decoded, -1, NULL) ? g_steal_pointer (&decoded) : NULL;
}

static gboolean
store (JsonObject *values, const Variable *variable, const char *text)
{
  g_autofree char *value = decode (text);

  if (value == NULL ||
      (variable->max_length > 0 && g_utf8_strlen (value, -1) > variable->max_length))
    return FALSE;

  if (variable->explode)
    json_array_add_string_element (mcp_object_ensure_array (values, variable->name), value);
  else if (variable->max_length == 0 || !json_object_has_member (values, variable->name))
    json_object_set_string_member (values, variable->name, value);

  return TRUE;
}

static gboolean
store_pair (JsonObject *values, const Part *part, char *pair)
{
  char *equals = strchr (pair, '=');
  const char *text = equals != NULL ? equals + 1 : "";
  const Variable *rest = NULL;
  g_autofree char *name = NULL;
  g_autofree char *value = NULL;

  if (equals != NULL)
    *equals = '\0';

  for (guint i = 0; i < part->variables->len; i++)
    {
      const Variable *variable = &g_array_index (part->variables, Variable, i);

      if (g_str_equal (variable->name, pair))
        return store (values, variable, text);
      if (variable->explode)
        rest = variable;
    }

  name = decode (pair);
  value = decode (text);
  if (rest == NULL || name == NULL || value == NULL)
    return FALSE;

  json_object_set_string_member (mcp_object_ensure_object (values, rest->name), name, value);
  return TRUE;
}

static gboolean
store_part (JsonObject *values, const Part *part, const char *start, gsize length)
{
  const Variable *variable = &g_array_index (part->variables, Variable, 0);
  const char separator[] = { part->op->separator, '\0' };
  g_autofree char *text = g_strndup (start, length);
  const char *body = text + (part->prefix != '\0');
  g_auto (GStrv) items = NULL;

  if (!part->op->named && !variable->explode)
    return store (values, variable, body);

  items = g_strsplit (body, separator, -1);
  for (gsize i = 0; items[i] != NULL; i++)
    if (!(part->op->named ? store_pair (values, part, items[i])
                          : store (values, variable, items[i])))
      return FALSE;

  return TRUE;
}

JsonObject *
mcp_uri_template_match (const McpUriTemplate *self, const char *uri)
{
  gsize length = strnlen (uri, MCP_URI_TEMPLATE_MAX_URI + 1);
  gsize width = length + 1;
  guint n_parts = self->parts->len;
  g_autofree guint8 *table = NULL;
  g_autoptr (JsonObject) values = NULL;
  gsize start = 0;

  if (length > MCP_URI_TEMPLATE_MAX_URI)
    return NULL;

  table = g_malloc0_n (n_parts + 1, width);
  table[n_parts * width + length] = TRUE;
  for (guint i = n_parts; i-- > 0;)
    fill_row (self->parts->pdata[i], uri, length, table + (i + 1) * width, table + i * width);

  if (!table[0])
    return NULL;

  values = json_object_new ();
  for (guint i = 0; i < n_parts; i++)
    {
      const Part *part = self->parts->pdata[i];
      gsize end = find_end (part, uri, start, table + (i + 1) * width);

      if (part->literal == NULL && end > start &&
          !store_part (values, part, uri + start, end - start))
        return NULL;

      start = end;
    }

  return g_steal_pointer (&values);
}
