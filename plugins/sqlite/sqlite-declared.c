/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "sqlite-declared.h"

#include "sql-text.h"
#include "sqlite-query.h"
#include "sqlite-values.h"

struct _SqlDeclared
{
  const SqlDatabase *database;
  GStrv parts;      /* literal, name, literal, ... */
  GStrv properties; /* of the input schema */
};

static GStrv
list_properties (McpTool *tool)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  JsonObject *schema = json_node_get_object (mcp_tool_get_input_schema (tool));
  JsonNode *properties = json_object_get_member (schema, "properties");

  if (properties != NULL && JSON_NODE_HOLDS_OBJECT (properties))
    {
      g_autoptr (GList) members = json_object_get_members (json_node_get_object (properties));

      for (GList *member = members; member != NULL; member = member->next)
        g_strv_builder_add (names, member->data);
    }

  return g_strv_builder_end (names);
}

SqlDeclared *
sql_declared_new (McpPlugin *plugin, McpTool *tool, const SqlDatabase *database, GError **error)
{
  g_autoptr (SqlDeclared) self = g_new0 (SqlDeclared, 1);

  self->database = database;
  self->parts = sql_text_split_declared (plugin, tool, "'\"`]", error);
  self->properties = list_properties (tool);
  return self->parts != NULL ? g_steal_pointer (&self) : NULL;
}

void
sql_declared_free (SqlDeclared *self)
{
  g_strfreev (self->parts);
  g_strfreev (self->properties);
  g_free (self);
}

static void
append_parameter (GString *sql, JsonObject *params, JsonNode *value)
{
  g_autofree char *name = g_strdup_printf (":_%u", json_object_get_size (params));

  g_string_append (sql, name);
  json_object_set_member (params, name, json_node_copy (value));
}

/* An array becomes a list, for IN ({ids}). */
static void
append_placeholder (GString *sql, JsonObject *params, JsonNode *value)
{
  if (!JSON_NODE_HOLDS_ARRAY (value))
    {
      append_parameter (sql, params, value);
      return;
    }

  for (guint i = 0; i < json_array_get_length (json_node_get_array (value)); i++)
    {
      g_string_append (sql, i > 0 ? "," : "");
      append_parameter (sql, params, json_array_get_element (json_node_get_array (value), i));
    }
}

/* No value ever becomes part of the text. One that is absent from @arguments is NULL. */
static char *
build_statement (SqlDeclared *self, JsonObject *arguments, JsonNode **out_params)
{
  g_autoptr (JsonObject) params = json_object_new ();
  GString *sql = g_string_new (self->parts[0]);

  for (guint i = 0; self->properties[i] != NULL; i++)
    {
      JsonNode *value = arguments ? json_object_get_member (arguments, self->properties[i]) : NULL;

      json_object_set_member (params, self->properties[i],
                              value ? json_node_copy (value) : json_node_new (JSON_NODE_NULL));
    }

  for (guint i = 1; self->parts[i] != NULL; i += 2)
    {
      append_placeholder (sql, params, json_object_get_member (params, self->parts[i]));
      g_string_append_printf (sql, " %s", self->parts[i + 1]);
    }

  *out_params = json_node_init_object (json_node_alloc (), params);
  return g_string_free (sql, FALSE);
}

gboolean
sql_declared_check (SqlDeclared *self, SqlConnection *connection, GError **error)
{
  g_autoptr (JsonNode) params = NULL;
  g_autofree char *sql = build_statement (self, NULL, &params);
  g_autoptr (sqlite3_stmt) statement = sql_connection_prepare (connection, sql, error);

  return statement != NULL && sql_values_bind (statement, params, error);
}

gboolean
sql_declared_run (McpRequest *request, gpointer user_data, GError **error)
{
  SqlDeclared *self = user_data;
  JsonObject *arguments = json_node_get_object (mcp_request_get_arguments (request));
  g_autoptr (JsonNode) params = NULL;
  g_autofree char *sql = build_statement (self, arguments, &params);

  return sql_query_answer (self->database, request, sql, params, error);
}
