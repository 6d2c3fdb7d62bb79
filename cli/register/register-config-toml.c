/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "register/register-config.h"
#include "json/mcp-json-private.h"

/* Enough of TOML to tell where each table and each value starts and ends. */

#define BARE_KEY G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-"

/* A [header], or key = value. */
typedef struct
{
  GStrv path;        /* from the root */
  guint table_depth; /* how much of that is the table that it is in, or starts */
  gboolean is_header;
  gsize value_start;
  gsize value_end;
  gsize line_end;
} Statement;

static void
statement_clear (gpointer data)
{
  g_strfreev (((Statement *) data)->path);
}

static const char *
skip_spaces (const char *p)
{
  return p + strspn (p, " \t");
}

/* NULL if it never ends. */
static const char *
skip_string (const char *p)
{
  char quote = *p;
  const char *triple = quote == '"' ? "\"\"\"" : "'''";
  gboolean multiline = g_str_has_prefix (p, triple);

  for (p += multiline ? 3 : 1; *p != '\0' && (multiline || *p != '\n'); p++)
    {
      if (*p == '\\' && quote == '"' && p[1] != '\0')
        p++;
      else if (multiline ? g_str_has_prefix (p, triple) : *p == quote)
        return p + (multiline ? strspn (p, triple) : 1);
    }

  return NULL;
}

static const char *
skip_value (const char *p)
{
  const char *end = NULL;
  int depth = 0;

  while (p != NULL && *p != '\0' && (depth > 0 || strchr ("#\r\n", *p) == NULL))
    {
      depth += (*p == '[' || *p == '{') - (*p == ']' || *p == '}');

      if (*p == '#')
        p += strcspn (p, "\n");
      else if (g_ascii_isspace (*p))
        p++;
      else
        end = p = *p == '"' || *p == '\'' ? skip_string (p) : p + 1;
    }

  return depth == 0 ? end : NULL;
}

static char *
unquote (const char *start, const char *end)
{
  g_autoptr (JsonNode) string = *start == '"' ? mcp_json_parse (start, end - start, NULL) : NULL;

  return string != NULL ? json_node_dup_string (string) : g_strndup (start + 1, end - start - 2);
}

/* Reads a.b."c" onto the end of @path. */
static const char *
read_key (const char *p, GPtrArray *path)
{
  for (;; p++)
    {
      const char *start = skip_spaces (p);
      gboolean quoted = *start == '"' || *start == '\'';

      p = quoted ? skip_string (start) : start + strspn (start, BARE_KEY);
      if (p == NULL || p == start)
        return NULL;

      g_ptr_array_add (path, quoted ? unquote (start, p) : g_strndup (start, p - start));
      p = skip_spaces (p);
      if (*p != '.')
        return p;
    }
}

/* @path holds the current table before, and the statement's path afterwards. */
static const char *
read_statement (const char *text, const char *p, GPtrArray *path, Statement *statement)
{
  gsize brackets = strspn (p, "[");

  statement->is_header = brackets > 0;
  if (statement->is_header)
    g_ptr_array_set_size (path, 0);

  statement->table_depth = path->len;
  p = read_key (p + brackets, path);

  if (p != NULL && statement->is_header && strspn (p, "]") == brackets)
    {
      statement->table_depth = path->len;
      p += brackets;
    }
  else if (p != NULL && !statement->is_header && *p == '=')
    {
      statement->value_start = skip_spaces (p + 1) - text;
      p = skip_value (text + statement->value_start);
    }
  else
    {
      return NULL;
    }

  if (p == NULL)
    return NULL;

  statement->value_end = p - text;
  p += strcspn (p, "\r\n");
  statement->line_end = p - text;
  return p;
}

static GArray *
parse (const GString *text, GError **error)
{
  g_autoptr (GArray) statements = g_array_new (FALSE, FALSE, sizeof (Statement));
  g_autoptr (GPtrArray) path = g_ptr_array_new_null_terminated (4, g_free, TRUE);
  const char *p = text->str + (g_str_has_prefix (text->str, "\xef\xbb\xbf") ? 3 : 0);

  g_array_set_clear_func (statements, statement_clear);

  while (*(p += strspn (p, " \t\r\n")) != '\0')
    {
      Statement statement = { 0 };
      const char *start = p;

      p = *p == '#' ? p + strcspn (p, "\n") : read_statement (text->str, p, path, &statement);
      if (p == NULL)
        {
          guint line = 1;

          for (p = text->str; p < start; p++)
            line += *p == '\n';
          g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, _ ("Line %u is not valid TOML"),
                       line);
          return NULL;
        }

      if (*start != '#')
        {
          statement.path = g_strdupv ((GStrv) path->pdata);
          g_array_append_val (statements, statement);
          g_ptr_array_set_size (path, (int) statement.table_depth);
        }
    }

  return g_steal_pointer (&statements);
}

static guint
count_common_keys (const Statement *statement, const char *const *path)
{
  guint n = 0;

  while (path[n] != NULL && g_strcmp0 (path[n], statement->path[n]) == 0)
    n++;

  return n;
}

static gboolean
toml_has (const GString *text, const char *const *path)
{
  g_autoptr (GArray) statements = parse (text, NULL);

  for (guint i = 0; statements != NULL && i < statements->len; i++)
    if (path[count_common_keys (&g_array_index (statements, Statement, i), path)] == NULL)
      return TRUE;

  return FALSE;
}

static void
append_key (GString *out, const char *key)
{
  if (key[0] != '\0' && key[strspn (key, BARE_KEY)] == '\0')
    g_string_append (out, key);
  else
    mcp_json_write_string (out, key, -1);
}

/* Returns where the header's line ends. */
static gsize
append_table (GString *text, const char *const *path, guint depth)
{
  const char *line_end = mcp_config_get_line_end (text);

  if (text->len > 0)
    g_string_append_printf (text, "%s%s", g_str_has_suffix (text->str, "\n") ? "" : line_end,
                            line_end);

  for (guint i = 0; i < depth; i++)
    {
      g_string_append_c (text, i == 0 ? '[' : '.');
      append_key (text, path[i]);
    }

  g_string_append_printf (text, "]%s", line_end);
  return text->len - strlen (line_end);
}

static gboolean
toml_set (GString *text, const char *const *path, const char *value, GError **error)
{
  g_autoptr (GArray) statements = parse (text, error);
  g_autoptr (GString) line = g_string_new (mcp_config_get_line_end (text));
  guint depth = g_strv_length ((GStrv) path) - 1; /* of the table */
  gsize table_end = 0;

  if (statements == NULL)
    return FALSE;

  for (guint i = 0; i < statements->len; i++)
    {
      const Statement *statement = &g_array_index (statements, Statement, i);
      guint common = count_common_keys (statement, path);

      if (!statement->is_header && path[common] == NULL && statement->path[common] == NULL)
        {
          mcp_config_replace (text, statement->value_start, statement->value_end, value);
          return TRUE;
        }

      if (common >= depth && statement->table_depth == depth)
        {
          table_end = statement->line_end;
        }
      else if (!statement->is_header && statement->table_depth < depth &&
               (common >= depth || statement->path[common] == NULL))
        {
          g_autofree char *name = g_strjoinv (".", statement->path);

          g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                       _ ("“%s” is written inline; make it a [table] or edit the file by hand"),
                       name);
          return FALSE;
        }
    }

  if (table_end == 0)
    table_end = append_table (text, path, depth);

  append_key (line, path[depth]);
  g_string_append_printf (line, " = %s", value);
  mcp_config_replace (text, table_end, table_end, line->str);
  return TRUE;
}

static JsonObject *
toml_list_commands (const GString *text, const char *servers, GError **error)
{
  g_autoptr (GArray) statements = parse (text, error);
  JsonObject *commands = statements != NULL ? json_object_new () : NULL;

  for (guint i = 0; statements != NULL && i < statements->len; i++)
    {
      const Statement *statement = &g_array_index (statements, Statement, i);
      const char *value = text->str + statement->value_start;
      g_autofree char *command = NULL;

      if (statement->is_header || g_strv_length (statement->path) != 3 ||
          !g_str_equal (statement->path[0], servers) ||
          !g_str_equal (statement->path[2], "command") || (*value != '"' && *value != '\''))
        continue;

      command = unquote (value, text->str + statement->value_end);
      json_object_set_string_member (commands, statement->path[1], command);
    }

  return commands;
}

const McpConfigFormat mcp_config_toml = { toml_has, toml_set, toml_list_commands };
