/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "sqlite-query.h"

#include "sql-rows.h"
#include "sqlite-script.h"
#include "sqlite-values.h"

static JsonArray *
list_columns (sqlite3_stmt *statement)
{
  JsonArray *columns = json_array_new ();

  for (int column = 0; column < sqlite3_column_count (statement); column++)
    {
      const char *raw = sqlite3_column_name (statement, column);
      g_autofree char *name = g_utf8_make_valid (raw != NULL ? raw : "", -1);

      json_array_add_string_element (columns, name);
    }

  return columns;
}

/* Returns the last status of sqlite3_step(). *@notice says why rows were left out, if any were. */
static int
collect_rows (const SqlDatabase *database, sqlite3_stmt *statement, JsonArray *rows, char **notice)
{
  gsize room = database->max_bytes;
  int status;

  while (*notice == NULL && (status = sqlite3_step (statement)) == SQLITE_ROW)
    {
      JsonNode *row;

      if (json_array_get_length (rows) == database->max_rows)
        *notice = sql_notice_for_rows (database->max_rows);
      else if ((row = sql_values_read_row (statement, &room)) == NULL)
        *notice = sql_notice_for_bytes (database->max_bytes);
      else
        json_array_add_element (rows, row);
    }

  /* A change with RETURNING is only known to be committed once it has run to its end. */
  while (status == SQLITE_ROW && !sqlite3_stmt_readonly (statement))
    status = sqlite3_step (statement);

  return status;
}

gboolean
sql_query_answer (const SqlDatabase *database,
                  McpRequest *request,
                  const char *sql,
                  JsonNode *params,
                  GError **error)
{
  g_autoptr (SqlConnection) connection = NULL;
  g_autoptr (sqlite3_stmt) statement = NULL;
  g_autoptr (JsonArray) rows = json_array_new ();
  g_autoptr (JsonObject) object = json_object_new ();
  g_autoptr (JsonNode) result = json_node_init_object (json_node_alloc (), object);
  g_autofree char *notice = NULL;
  sqlite3 *handle;
  int status;

  connection = sql_connection_open (database, mcp_request_get_cancellable (request),
                                    mcp_request_get_time_left (request), error);
  if (connection == NULL)
    return FALSE;

  statement = sql_connection_prepare (connection, sql, error);
  if (statement == NULL || !sql_values_bind (statement, params, error))
    return FALSE;

  if (sql_connection_drops_table (connection) && !sqlite3_stmt_isexplain (statement))
    return sql_script_answer (database, request, sql, error);

  status = collect_rows (database, statement, rows, &notice);
  if (status != SQLITE_ROW && status != SQLITE_DONE)
    return sql_connection_fail (connection, error);

  /* Before the rows, since hosts cut long results at the end. */
  json_object_set_int_member (object, "row_count", json_array_get_length (rows));
  json_object_set_boolean_member (object, "truncated", notice != NULL);
  if (notice != NULL)
    json_object_set_string_member (object, "notice", notice);

  handle = sqlite3_db_handle (statement);
  if (!sqlite3_stmt_readonly (statement))
    json_object_set_int_member (object, "changes", sqlite3_changes (handle));
  if (sqlite3_last_insert_rowid (handle) != 0)
    json_object_set_int_member (object, "last_insert_rowid", sqlite3_last_insert_rowid (handle));

  json_object_set_array_member (object, "columns", list_columns (statement));
  json_object_set_array_member (object, "rows", g_steal_pointer (&rows));

  /* The caller may act on the answer at once, so the locks go first. */
  g_clear_pointer (&statement, sqlite3_finalize);
  g_clear_pointer (&connection, sql_connection_close);

  mcp_request_return_structured (request, result);
  return TRUE;
}
