/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "postgres-query.h"

#include "postgres-values.h"
#include "sql-rows.h"

/* The starts of the tags of statements that are only of use to later ones. */
static const char *const session_commands[] = {
  "BEGIN", "COMMIT",   "DECLARE",   "LISTEN", "LOCK",  "PREPARE",
  "RESET", "ROLLBACK", "SAVEPOINT", "SET",    "START",
};

/* Of the parameters, and then of the columns. */
static GArray *
look_up_types (PostgresCall *call, const PGresult *description, GError **error)
{
  g_autoptr (GArray) types = g_array_new (FALSE, FALSE, sizeof (PostgresType));
  g_autoptr (GString) oids = g_string_new ("{0");
  g_autoptr (PGresult) arrays = NULL;
  int n_params = PQnparams (description);

  for (int i = 0; i < n_params + PQnfields (description); i++)
    {
      PostgresType type = { i < n_params ? PQparamtype (description, i)
                                         : PQftype (description, i - n_params) };

      g_array_append_val (types, type);
      g_string_append_printf (oids, ",%u", type.type);
    }

  arrays = postgres_call_run (
      call,
      "SELECT a.oid, coalesce(nullif(item.typbasetype, 0), item.oid)"
      " FROM pg_catalog.pg_type a JOIN pg_catalog.pg_type item ON item.typarray = a.oid"
      " WHERE a.oid = ANY($1::oid[]) AND item.typdelim = ','",
      g_string_append_c (oids, '}')->str, error);
  if (arrays == NULL)
    return NULL;

  for (guint i = 0; i < types->len; i++)
    {
      PostgresType *type = &g_array_index (types, PostgresType, i);

      for (int row = 0; row < PQntuples (arrays) && !type->is_array; row++)
        if (g_ascii_strtoull (PQgetvalue (arrays, row, 0), NULL, 10) == type->type)
          *type = (PostgresType){ (Oid) g_ascii_strtoull (PQgetvalue (arrays, row, 1), NULL, 10),
                                  TRUE };
    }

  return g_steal_pointer (&types);
}

static gboolean
start (PostgresCall *call,
       JsonArray *params,
       const PostgresType *types,
       guint count,
       GError **error)
{
  g_autoptr (GPtrArray) values = g_ptr_array_new_with_free_func (g_free);
  guint given = params != NULL ? json_array_get_length (params) : 0;

  if (given != count)
    {
      g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                   "The statement has %u parameters, but 'params' has %u values.", count, given);
      return FALSE;
    }

  for (guint i = 0; i < count; i++)
    {
      JsonNode *value = json_array_get_element (params, i);
      g_autoptr (GString) text = g_string_new (NULL);

      if (!postgres_value_append (text, value, types[i], error))
        {
          g_prefix_error (error, "$%u: ", i + 1);
          return FALSE;
        }

      g_ptr_array_add (values, JSON_NODE_HOLDS_NULL (value) ? NULL : g_strdup (text->str));
    }

  return postgres_call_start (call, values, error);
}

/* Returns why the row was left out, if it was. */
static char *
add_row (const PostgresDatabase *database,
         JsonArray *rows,
         const PGresult *result,
         const PostgresType *types,
         gsize *size)
{
  g_autoptr (JsonArray) values = json_array_new ();
  g_autoptr (JsonNode) row = json_node_init_array (json_node_alloc (), values);
  g_autofree char *json = NULL;

  if (json_array_get_length (rows) == database->max_rows)
    return sql_notice_for_rows (database->max_rows);

  for (int i = 0; i < PQnfields (result); i++)
    {
      /* No text shrinks to less than this as JSON, so it need not be converted to tell. */
      if ((gsize) PQgetlength (result, 0, i) / 4 > database->max_bytes)
        return sql_notice_for_bytes (database->max_bytes);

      json_array_add_element (values,
                              PQgetisnull (result, 0, i)
                                  ? json_node_new (JSON_NODE_NULL)
                                  : postgres_value_parse (PQgetvalue (result, 0, i), types[i]));
    }

  json = mcp_json_to_string (row, FALSE);
  *size += strlen (json) + 1;
  if (*size > database->max_bytes)
    return sql_notice_for_bytes (database->max_bytes);

  json_array_add_element (rows, g_steal_pointer (&row));
  return NULL;
}

static gboolean
check_lasts (PostgresCall *call, const char *tag, gboolean writable, GError **error)
{
  g_autoptr (PGresult) temporary = NULL;
  gboolean lasts = TRUE;

  for (gsize i = 0; i < G_N_ELEMENTS (session_commands); i++)
    lasts &= !g_str_has_prefix (tag, session_commands[i]);

  if (lasts && writable)
    {
      temporary = postgres_call_run (call,
                                     "SELECT FROM pg_catalog.pg_depend WHERE refobjid ="
                                     " nullif(pg_my_temp_schema(), 0) AND refclassid ="
                                     " 'pg_namespace'::regclass LIMIT 1",
                                     NULL, error);
      if (temporary == NULL)
        return FALSE;
      lasts = PQntuples (temporary) == 0;
    }

  if (!lasts)
    g_set_error_literal (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                         "Each call is a transaction and a session of its own, so this would be "
                         "gone by the next one.");
  return lasts;
}

static JsonArray *
list_columns (const PGresult *description)
{
  JsonArray *columns = json_array_new ();

  for (int i = 0; i < PQnfields (description); i++)
    json_array_add_string_element (columns, PQfname (description, i));
  return columns;
}

static PostgresCall *
begin (PostgresDatabase *database, McpRequest *request, GError **error)
{
  return postgres_call_begin (database, mcp_request_get_time_left (request),
                              mcp_request_get_cancellable (request), error);
}

gboolean
postgres_query_answer (PostgresDatabase *database,
                       McpRequest *request,
                       const char *sql,
                       JsonArray *params,
                       GError **error)
{
  g_autoptr (PostgresCall) call = begin (database, request, error);
  g_autoptr (PGresult) description = call ? postgres_call_prepare (call, sql, error) : NULL;
  g_autoptr (GArray) types = description ? look_up_types (call, description, error) : NULL;
  g_autoptr (PGresult) last = NULL;
  g_autoptr (JsonArray) rows = json_array_new ();
  g_autoptr (JsonObject) object = json_object_new ();
  g_autoptr (JsonNode) result = json_node_init_object (json_node_alloc (), object);
  g_autofree char *notice = NULL;
  guint n_params = (guint) PQnparams (description);
  gsize size = 0;

  if (types == NULL || !start (call, params, (PostgresType *) types->data, n_params, error))
    return FALSE;

  /* What may be a change has to run to its end, or it would be undone. */
  while ((last = postgres_call_next_row (call, error)) != NULL &&
         PQresultStatus (last) == PGRES_SINGLE_TUPLE)
    {
      notice = notice
                   ?: add_row (database, rows, last, &g_array_index (types, PostgresType, n_params),
                               &size);
      if (notice != NULL && !database->writable)
        break;
      PQclear (last);
    }

  if (last == NULL || !check_lasts (call, PQcmdStatus (last), database->writable, error) ||
      (database->writable && !postgres_call_commit (call, error)))
    return FALSE;

  /* Before the rows, since hosts cut long results at the end. */
  json_object_set_int_member (object, "row_count", json_array_get_length (rows));
  json_object_set_boolean_member (object, "truncated", notice != NULL);
  if (notice != NULL)
    json_object_set_string_member (object, "notice", notice);
  if (*PQcmdTuples (last) != '\0' && !g_str_has_prefix (PQcmdStatus (last), "SELECT"))
    json_object_set_int_member (object, "changes", g_ascii_strtoll (PQcmdTuples (last), NULL, 10));
  json_object_set_array_member (object, "columns", list_columns (description));
  json_object_set_array_member (object, "rows", g_steal_pointer (&rows));

  /* The caller may act on the answer at once, so the locks go first. */
  g_clear_pointer (&call, postgres_call_end);
  mcp_request_return_structured (request, result);
  return TRUE;
}

/* PL/pgSQL runs any number of statements, but none that would end the transaction. */
gboolean
postgres_script_answer (PostgresDatabase *database,
                        McpRequest *request,
                        const char *sql,
                        GError **error)
{
  g_autoptr (PostgresCall) call = begin (database, request, error);
  g_autoptr (PGresult) stored = NULL;
  g_autoptr (PGresult) done = NULL;

  if (call != NULL)
    stored =
        postgres_call_run (call, "SELECT set_config('mcp.script', $1, true) IS NULL", sql, error);
  if (stored != NULL)
    done = postgres_call_run (call, "DO $$BEGIN EXECUTE current_setting('mcp.script'); END$$", NULL,
                              error);
  if (done == NULL || !postgres_call_commit (call, error))
    return FALSE;

  g_clear_pointer (&call, postgres_call_end);
  mcp_request_return_structured_text (request, "{\"committed\": true}");
  return TRUE;
}
