/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "sql-tools.h"
#include "sqlite-declared.h"
#include "sqlite-query.h"
#include "sqlite-schemas.h"
#include "sqlite-script.h"

/* Queries use the processor and writers exclude each other, so more threads gain nothing. */
#define MAX_CONCURRENCY 8

/* The state of one manifest. It belongs to the plugin. */
typedef struct
{
  SqlDatabase database;
  GPtrArray *declared; /* SqlDeclared, in the order of the plugin's declared tools */
  GError **problems;   /* what the check at load found for each of them */
} Module;

static const char query_schema[] =
    "{ \"type\": \"object\", \"required\": [\"sql\"], \"additionalProperties\": false,"
    "  \"properties\": {"
    "    \"sql\": { \"type\": \"string\", \"description\": \"One SQLite statement\" },"
    "    \"params\": { \"type\": [\"array\", \"object\"], \"items\": {}, \"description\":"
    "      \"Values to bind: an array for ?, or an object for :name\" } } }";

static void
module_free (gpointer data)
{
  Module *module = data;

  for (guint i = 0; i < module->declared->len; i++)
    g_clear_error (&module->problems[i]);
  g_free (module->problems);
  g_ptr_array_unref (module->declared);
  g_free (module->database.path);
  g_free (module);
}

static gboolean
sql_query (McpRequest *request, gpointer user_data, GError **error)
{
  JsonObject *arguments = json_node_get_object (mcp_request_get_arguments (request));

  return sql_query_answer (user_data, request, mcp_request_get_string (request, "sql"),
                           json_object_get_member (arguments, "params"), error);
}

static gboolean
sql_script (McpRequest *request, gpointer user_data, GError **error)
{
  return sql_script_answer (user_data, request, mcp_request_get_string (request, "sql"), error);
}

static gboolean
sql_schema (McpRequest *request, gpointer user_data, GError **error)
{
  SqlDatabase database = *(const SqlDatabase *) user_data;
  g_autoptr (JsonArray) values = json_array_new ();
  g_autoptr (JsonNode) params = json_node_init_array (json_node_alloc (), values);

  database.max_rows = G_MAXUINT;
  json_array_add_string_element (values, mcp_request_get_string (request, "table"));

  return sql_query_answer (&database, request,
                           "SELECT type, name, sql FROM sqlite_master"
                           " WHERE sql IS NOT NULL AND name NOT GLOB 'sqlite_*'"
                           " AND (?1 IS NULL OR tbl_name = ?1 COLLATE NOCASE)"
                           " ORDER BY type NOT IN ('table', 'view'), name",
                           params, error);
}

static gboolean
add_tools (McpPlugin *plugin, Module *module, GError **error)
{
  SqlDatabase *database = &module->database;
  GPtrArray *tools = mcp_plugin_get_declared_tools (plugin);
  g_autofree char *name = g_filename_display_basename (database->path);
  g_autofree char *query_text = g_strdup_printf (
      "Runs one SQL statement on the %s SQLite database %s, and returns up to %u rows. A blob is "
      "{\"base64\": \"...\"}, in rows and in params.",
      database->writable ? "writable" : "read-only", name, database->max_rows);
  g_autofree char *schema_text = g_strdup_printf (
      "Lists the tables, views, indexes and triggers of %s, with their CREATE statements.", name);
  g_autoptr (McpTool) query = mcp_tool_new ("sql_query", query_text, query_schema);
  g_autofree char *script_text = g_strdup_printf (
      "Runs several SQL statements on %s in one transaction, all or none, and returns no rows. "
      "Leave out BEGIN and COMMIT. To rebuild a table, create the new one, copy the rows, drop the "
      "old one and rename the new one here: rows that refer to it are kept.",
      name);
  /* Whoever hides sql_query wants no way to run just any statement. */
  gboolean has_script = database->writable && mcp_plugin_wants_tool (plugin, "sql_query");
  g_autoptr (McpTool) script = mcp_tool_new ("sql_script", script_text, SQL_SCRIPT_SCHEMA);
  g_autoptr (McpTool) schema = mcp_tool_new ("sql_schema", schema_text, SQL_TABLE_SCHEMA);

  if (!sql_add_tool (plugin, query, !database->writable, sql_query, database, error) ||
      (has_script && !sql_add_tool (plugin, script, FALSE, sql_script, database, error)) ||
      !sql_add_tool (plugin, schema, TRUE, sql_schema, database, error))
    return FALSE;

  for (guint i = 0; i < tools->len; i++)
    if (!sql_add_tool (plugin, tools->pdata[i], !database->writable, sql_declared_run,
                       module->declared->pdata[i], error))
      return FALSE;

  return TRUE;
}

/* A database that is only locked just now is given the benefit of the doubt. */
static void
forgive_lock (GError **error)
{
  if (g_error_matches (*error, MCP_ERROR, MCP_ERROR_OVERLOADED))
    g_clear_error (error);
}

static gpointer
check_in_thread (gpointer data)
{
  g_autoptr (GTask) task = data;
  Module *module = g_task_get_task_data (task);
  GError *error = NULL;
  SqlConnection *connection = sql_connection_open (&module->database, NULL, 0, &error);

  if (connection != NULL)
    {
      sqlite3_finalize (sql_connection_prepare (connection, "SELECT 1 FROM sqlite_master", &error));
      forgive_lock (&error);

      for (guint i = 0; i < module->declared->len; i++)
        if (!sql_declared_check (module->declared->pdata[i], connection, &module->problems[i]))
          forgive_lock (&module->problems[i]);

      sql_connection_close (connection);
    }

  if (error != NULL)
    g_task_return_error (task, error);
  else
    g_task_return_boolean (task, TRUE);
  return NULL;
}

/* A statement that does not compile is still served: its table may be about to be created. */
static void
on_checked (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (McpPlugin) plugin = user_data;
  g_autoptr (GError) error = NULL;
  Module *module = g_task_get_task_data (G_TASK (result));
  GPtrArray *tools = mcp_plugin_get_declared_tools (plugin);

  if (!g_task_propagate_boolean (G_TASK (result), &error))
    mcp_plugin_locate_error (plugin, NULL, "path", &error);

  for (guint i = 0; error == NULL && i < tools->len; i++)
    if (module->problems[i] != NULL)
      {
        mcp_plugin_locate_error (plugin, tools->pdata[i], "sql", &module->problems[i]);
        mcp_plugin_report_problem (plugin, module->problems[i]->message);
      }

  mcp_plugin_finish_load (plugin, error);
}

/* Even opening a file can block, and loading must not. */
static void
start_check (McpPlugin *plugin, Module *module)
{
  GTask *task = g_task_new (NULL, NULL, on_checked, g_object_ref (plugin));

  g_task_set_task_data (task, module, NULL);
  mcp_plugin_defer_load (plugin);
  g_thread_unref (g_thread_new ("sqlite-check", check_in_thread, task));
}

static gboolean
load (McpPlugin *plugin, GError **error)
{
  JsonObject *settings = mcp_plugin_get_settings (plugin);
  GPtrArray *tools = mcp_plugin_get_declared_tools (plugin);
  Module *module = g_new0 (Module, 1);

  module->database = (SqlDatabase){
    .path = mcp_plugin_resolve_path (plugin, json_object_get_string_member (settings, "path")),
    .writable = json_object_get_boolean_member (settings, "writable"),
    .max_rows = (guint) json_object_get_int_member (settings, "max_rows"),
    .max_bytes = (gsize) json_object_get_int_member (settings, "max_bytes"),
    .busy_timeout = json_object_get_double_member (settings, "busy_timeout"),
  };
  module->declared = g_ptr_array_new_with_free_func ((GDestroyNotify) sql_declared_free);
  module->problems = g_new0 (GError *, tools->len);
  g_object_set_data_full (G_OBJECT (plugin), "sqlite", module, module_free);

  for (guint i = 0; i < tools->len; i++)
    {
      SqlDeclared *declared = sql_declared_new (plugin, tools->pdata[i], &module->database, error);

      if (declared == NULL)
        return FALSE;
      g_ptr_array_add (module->declared, declared);
    }

  mcp_plugin_set_max_concurrency (plugin, MAX_CONCURRENCY);
  if (!add_tools (plugin, module, error))
    return FALSE;

  start_check (plugin, module);
  return TRUE;
}

MCP_DEFINE_MODULE (load, SETTINGS_SCHEMA, TOOL_SCHEMA)
