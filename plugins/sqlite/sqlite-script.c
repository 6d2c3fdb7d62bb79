/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

/* With foreign keys enforced, DROP TABLE first deletes the table's rows, and that cascades to other
 * tables. So a script that drops one runs without them, as SQLite's manual says to rebuild a table,
 * and is only committed if it has broken no reference and no view. */

#include "sqlite-script.h"

typedef struct
{
  gint64 orphans;
  gint64 broken_views;
} Damage;

typedef struct
{
  SqlConnection *connection;
  gboolean rebuilds;
  guint n_statements;
} Run;

static gboolean
measure_damage (SqlConnection *connection, Damage *damage, GError **error)
{
  g_autoptr (sqlite3_stmt) check =
      sql_connection_prepare (connection, "PRAGMA foreign_key_check", error);
  g_autoptr (sqlite3_stmt) views = NULL;
  int status;

  if (check == NULL)
    return FALSE;

  while ((status = sqlite3_step (check)) == SQLITE_ROW)
    damage->orphans++;
  if (status != SQLITE_DONE)
    return sql_connection_fail (connection, error);

  views = sql_connection_prepare (
      connection,
      "SELECT printf ('SELECT * FROM \"%w\"', name) FROM sqlite_master WHERE type = 'view'", error);
  while (views != NULL && sqlite3_step (views) == SQLITE_ROW)
    {
      g_autoptr (sqlite3_stmt) view =
          sql_connection_prepare (connection, (const char *) sqlite3_column_text (views, 0), NULL);

      damage->broken_views += view == NULL;
    }

  return views != NULL;
}

static gboolean
check_damage (SqlConnection *connection, const Damage *before, GError **error)
{
  Damage after = { 0 };

  if (!measure_damage (connection, &after, error))
    return FALSE;
  if (after.orphans <= before->orphans && after.broken_views <= before->broken_views)
    return TRUE;

  g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
               "%s. Nothing was changed. To rebuild a table, create the new one, copy the rows, "
               "drop the old one and rename the new one in a single sql_script. To remove one, "
               "first remove what refers to it.",
               after.orphans > before->orphans
                   ? "Rows of another table would be left referring to rows that are gone"
                   : "A view would be left referring to a table that is gone");

  return FALSE;
}

static gboolean
must_start_over (Run *run)
{
  return !run->rebuilds && sql_connection_drops_table (run->connection);
}

static gboolean
run_statement (Run *run, const char **sql, GError **error)
{
  g_autoptr (sqlite3_stmt) statement = NULL;
  int status = SQLITE_ROW;

  if (!sql_connection_prepare_next (run->connection, sql, &statement, error))
    return FALSE;
  if (statement == NULL || must_start_over (run))
    return TRUE;

  if (sqlite3_bind_parameter_count (statement) > 0)
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                           "A script has no values for parameters.");
      return FALSE;
    }

  while (status == SQLITE_ROW)
    status = sqlite3_step (statement);
  if (status != SQLITE_DONE)
    return sql_connection_fail (run->connection, error);

  run->n_statements++;

  return TRUE;
}

/* Closing the connection rolls back what was not committed. */
static gboolean
run_script (Run *run, const char *sql, GError **error)
{
  Damage before = { 0 };

  sql_connection_allow_temporary (run->connection);
  if (!sql_connection_execute (
          run->connection,
          run->rebuilds
              ? "PRAGMA foreign_keys = OFF; PRAGMA legacy_alter_table = ON; BEGIN IMMEDIATE"
              : "BEGIN IMMEDIATE",
          error) ||
      (run->rebuilds && !measure_damage (run->connection, &before, error)))
    return FALSE;

  while (*sql != '\0' && !must_start_over (run))
    if (!run_statement (run, &sql, error))
      {
        g_prefix_error (error, "Nothing was changed, because statement %u failed. ",
                        run->n_statements + 1);
        return FALSE;
      }

  return must_start_over (run) ||
         ((!run->rebuilds || check_damage (run->connection, &before, error)) &&
          sql_connection_execute (run->connection, "COMMIT", error));
}

gboolean
sql_script_answer (const SqlDatabase *database,
                   McpRequest *request,
                   const char *sql,
                   GError **error)
{
  g_autoptr (JsonObject) object = json_object_new ();
  g_autoptr (JsonNode) result = json_node_init_object (json_node_alloc (), object);

  for (Run run = { 0 };; run = (Run){ .rebuilds = TRUE })
    {
      g_autoptr (SqlConnection) connection =
          sql_connection_open (database, mcp_request_get_cancellable (request),
                               mcp_request_get_time_left (request), error);

      run.connection = connection;
      if (connection == NULL || !run_script (&run, sql, error))
        return FALSE;
      if (must_start_over (&run))
        continue;

      json_object_set_int_member (object, "statements", run.n_statements);
      json_object_set_int_member (object, "changes",
                                  sqlite3_total_changes (sql_connection_get_handle (connection)));
      break;
    }

  mcp_request_return_structured (request, result);

  return TRUE;
}
