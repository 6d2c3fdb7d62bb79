/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "postgres-declared.h"

#include "postgres-query.h"
#include "sql-text.h"

struct _PostgresDeclared
{
  PostgresDatabase *database;
  GString *sql;
  GPtrArray *names; /* of the argument for each parameter */
};

static gboolean
is_array (McpTool *tool, const char *name)
{
  JsonObject *schema = json_node_get_object (mcp_tool_get_input_schema (tool));
  JsonObject *property =
      mcp_json_object_get_object (mcp_json_object_get_object (schema, "properties"), name);

  return g_strcmp0 (mcp_json_object_get_string (property, "type"), "array") == 0;
}

/* An array is one value, which IN does not take. */
static void
compare_with_array (GString *sql)
{
  g_autoptr (GRegex) in = g_regex_new ("\\b(NOT\\s+)?IN\\s*\\(\\s*$", G_REGEX_CASELESS, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  int start;

  if (g_regex_match (in, sql->str, 0, &match) && g_match_info_fetch_pos (match, 0, &start, NULL))
    {
      const char *comparison = g_ascii_toupper (sql->str[start]) == 'N' ? "<> ALL(" : "= ANY(";

      g_string_append (g_string_truncate (sql, (gsize) start), comparison);
    }
}

PostgresDeclared *
postgres_declared_new (McpPlugin *plugin, McpTool *tool, PostgresDatabase *database, GError **error)
{
  g_auto (GStrv) parts = sql_text_split_declared (plugin, tool, "'\"", error);
  PostgresDeclared *self;

  if (parts == NULL)
    return NULL;

  self = g_new0 (PostgresDeclared, 1);
  self->database = database;
  self->sql = g_string_new (parts[0]);
  self->names = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 1; parts[i] != NULL; i += 2)
    {
      guint position = self->names->len;

      if (!g_ptr_array_find_with_equal_func (self->names, parts[i], g_str_equal, &position))
        g_ptr_array_add (self->names, g_strdup (parts[i]));
      if (is_array (tool, parts[i]))
        compare_with_array (self->sql);
      g_string_append_printf (self->sql, " $%u %s", position + 1, parts[i + 1]);
    }

  return self;
}

void
postgres_declared_free (PostgresDeclared *self)
{
  g_string_free (self->sql, TRUE);
  g_ptr_array_unref (self->names);
  g_free (self);
}

const char *
postgres_declared_get_sql (PostgresDeclared *self)
{
  return self->sql->str;
}

gboolean
postgres_declared_run (McpRequest *request, gpointer user_data, GError **error)
{
  PostgresDeclared *self = user_data;
  JsonObject *arguments = json_node_get_object (mcp_request_get_arguments (request));
  g_autoptr (JsonArray) params = json_array_new ();

  for (guint i = 0; i < self->names->len; i++)
    {
      JsonNode *value = mcp_json_object_get (arguments, self->names->pdata[i]);

      json_array_add_element (params,
                              value ? json_node_copy (value) : json_node_new (JSON_NODE_NULL));
    }

  return postgres_query_answer (self->database, request, self->sql->str, params, error);
}
