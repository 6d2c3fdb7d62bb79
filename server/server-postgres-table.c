/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server-postgres-table.h"

#include "postgres-connection.h"
#include "server-store-number.h"

/* A record's holder is a random number, on which its server's connection keeps an advisory lock.
 * PostgreSQL drops the lock with the connection, so others know that the work was interrupted. */

#define FORMAT "mcp-glib format 1"
#define CHANNEL "mcp_glib_records"
#define ANSWER_TIMEOUT (5 * G_TIME_SPAN_SECOND)
#define NUMBER_SIZE 24

/* The session ends when its peer has been silent for 10 s, and a commit is on the disk. */
#define CONFIGURE                                                                               \
  "SET tcp_keepalives_idle = 4; SET tcp_keepalives_interval = 2; SET tcp_user_timeout = 10000;" \
  "SET default_transaction_isolation = 'read committed'; SET statement_timeout = 5000;"         \
  "SELECT set_config ('synchronous_commit', 'on', false)"                                       \
  "  WHERE current_setting ('synchronous_commit') = 'off';"

/* The lock keeps two servers that start together from both creating it. */
#define CREATE                                                                      \
  "DO $$ BEGIN"                                                                     \
  "  PERFORM pg_advisory_xact_lock (0, hashtext ('mcp_glib_records'));"             \
  "  IF to_regclass ('mcp_glib_records') IS NULL THEN"                              \
  "    CREATE TABLE IF NOT EXISTS mcp_glib_records (key text PRIMARY KEY,"          \
  "      expires bigint NOT NULL, holder bigint NOT NULL, version bigint NOT NULL," \
  "      value bytea NOT NULL);"                                                    \
  "    CREATE INDEX IF NOT EXISTS mcp_glib_records_by_expiry"                       \
  "      ON mcp_glib_records (expires);"                                            \
  "    COMMENT ON TABLE mcp_glib_records IS '" FORMAT "';"                          \
  "  END IF;"                                                                       \
  "END $$;"                                                                         \
  "SELECT obj_description ('mcp_glib_records'::regclass, 'pg_class')"

/* After a partition the database may still keep our last session, and finish its transaction. Once
 * we have its lock, it can do so no more. */
#define TAKE_OVER                                                                           \
  "SELECT pg_terminate_backend (pid) FROM pg_locks WHERE locktype = 'advisory' AND granted" \
  "  AND mode = 'ExclusiveLock' AND objsubid = 1"                                           \
  "  AND (classid::bigint << 32 | objid::bigint) = %s;"                                     \
  "SELECT pg_advisory_lock (%s); LISTEN " CHANNEL

/* Every statement has these parameters: now, our holder, key, old version, expiry, new holder, new
 * version and value. When the database has just started, the others have yet to come back. */
#define PARAMETERS "(bigint, bigint, text, bigint, bigint, bigint, bigint, bytea)"
#define N_PARAMETERS 8
#define IS_ALIVE                                                          \
  "CASE WHEN r.holder = 0 THEN false WHEN r.holder = $2 THEN true"        \
  " WHEN now () < pg_postmaster_start_time () + interval '5 s' THEN true" \
  " ELSE NOT pg_try_advisory_xact_lock_shared (r.holder) END"
#define EXPIRED "(CASE WHEN r.expires <= $1 THEN NOT " IS_ALIVE " ELSE false END)"
#define ANNOUNCE "RETURNING pg_notify ('" CHANNEL "', key)"

#define PREPARE                                                                                 \
  "PREPARE read " PARAMETERS " AS SELECT value, expires, holder, version, " IS_ALIVE            \
  "  FROM mcp_glib_records r WHERE key = $3 AND NOT " EXPIRED ";"                               \
  "PREPARE insert " PARAMETERS " AS INSERT INTO mcp_glib_records AS r"                          \
  "  VALUES ($3, $5, $6, $7, $8) ON CONFLICT (key) DO UPDATE"                                   \
  "  SET expires = $5, holder = $6, version = $7, value = $8 WHERE " EXPIRED " RETURNING true;" \
  "PREPARE update " PARAMETERS " AS UPDATE mcp_glib_records"                                    \
  "  SET expires = $5, holder = coalesce ($6, holder), version = $7, value = $8"                \
  "  WHERE key = $3 AND version = $4 " ANNOUNCE ";"                                             \
  "PREPARE delete " PARAMETERS " AS DELETE FROM mcp_glib_records"                               \
  "  WHERE key = $3 AND version = $4 " ANNOUNCE ";"                                             \
  "PREPARE purge " PARAMETERS " AS DELETE FROM mcp_glib_records WHERE key IN"                   \
  "  (SELECT key FROM mcp_glib_records r WHERE expires <= $1 AND " EXPIRED                      \
  "   LIMIT 10000 FOR UPDATE SKIP LOCKED)"

typedef struct
{
  const char *name;
  const char *key;
  gint64 old_version;
  gint64 expiry;
  McpHolder holder;
  gint64 version;
  const char *value;
} Statement;

/* A new record of which we do not know whether it was committed. */
typedef struct
{
  char *key;
  gint64 version;
} Doubt;

struct _PostgresTable
{
  char *url;
  char holder[NUMBER_SIZE];
  PGconn *connection;
  GArray *doubts;
};

static const char *
format_number (char buffer[NUMBER_SIZE], gint64 number)
{
  g_snprintf (buffer, NUMBER_SIZE, "%" G_GINT64_FORMAT, number);
  return buffer;
}

static void
doubt_clear (gpointer data)
{
  g_free (((Doubt *) data)->key);
}

PostgresTable *
postgres_table_new (const char *url)
{
  PostgresTable *self = g_new0 (PostgresTable, 1);

  self->url = g_strdup (url);
  format_number (self->holder, store_pick_number ());
  self->doubts = g_array_new (FALSE, FALSE, sizeof (Doubt));
  g_array_set_clear_func (self->doubts, doubt_clear);
  return self;
}

void
postgres_table_free (PostgresTable *self)
{
  g_clear_pointer (&self->connection, PQfinish);
  g_array_unref (self->doubts);
  g_free (self->url);
  g_free (self);
}

int
postgres_table_get_fd (PostgresTable *self)
{
  return PQsocket (self->connection);
}

static gboolean
disconnect (PostgresTable *self)
{
  g_clear_pointer (&self->connection, PQfinish);
  return FALSE;
}

static gboolean
lose_connection (PostgresTable *self, GError **error)
{
  g_set_error_literal (error, MCP_ERROR, MCP_ERROR_UPSTREAM_ERROR,
                       "PostgreSQL has closed the connection");
  return disconnect (self);
}

static gboolean
send_statement (PostgresTable *self, const Statement *statement)
{
  char numbers[4][NUMBER_SIZE];
  const char *holder = statement->holder == MCP_HOLDER_SELF     ? self->holder
                       : statement->holder == MCP_HOLDER_NOBODY ? "0"
                                                                : NULL;
  const char *const values[N_PARAMETERS] = {
    format_number (numbers[0], g_get_real_time ()),
    self->holder,
    statement->key,
    format_number (numbers[1], statement->old_version),
    format_number (numbers[2], statement->expiry),
    holder,
    format_number (numbers[3], statement->version),
    statement->value,
  };
  /* The value goes as it is, and results come so too. */
  const int formats[N_PARAMETERS] = { [N_PARAMETERS - 1] = 1 };
  const int lengths[N_PARAMETERS] = {
    [N_PARAMETERS - 1] = statement->value != NULL ? (int) strlen (statement->value) : 0,
  };

  return PQsendQueryPrepared (self->connection, statement->name, N_PARAMETERS, values, lengths,
                              formats, 1);
}

/* Up to the result that tells that the transaction is committed. */
static GPtrArray *
receive_results (PostgresTable *self, GError **error)
{
  g_autoptr (GPtrArray) results = g_ptr_array_new_with_free_func ((GDestroyNotify) PQclear);
  gint64 deadline = g_get_monotonic_time () + ANSWER_TIMEOUT;

  while (PQstatus (self->connection) == CONNECTION_OK)
    {
      g_autoptr (GError) failure = NULL;
      g_autoptr (PGresult) result =
          postgres_next_result (self->connection, deadline, NULL, &failure);

      if (failure != NULL || (result != NULL && !postgres_check_result (result, &failure)))
        {
          g_propagate_error (error, g_steal_pointer (&failure));
          return NULL;
        }

      if (result != NULL && PQresultStatus (result) == PGRES_PIPELINE_SYNC)
        return g_steal_pointer (&results);
      if (result != NULL)
        g_ptr_array_add (results, g_steal_pointer (&result));
    }

  lose_connection (self, error);
  return NULL;
}

/* One round trip, and one transaction. Gives a PGresult for each statement. */
static GPtrArray *
transact (PostgresTable *self, const Statement *statements, guint n_statements, GError **error)
{
  gboolean is_sent = PQenterPipelineMode (self->connection);
  GPtrArray *results;

  for (guint i = 0; is_sent && i < n_statements; i++)
    is_sent = send_statement (self, &statements[i]);

  if (!is_sent || !PQpipelineSync (self->connection))
    {
      lose_connection (self, error);
      return NULL;
    }

  results = receive_results (self, error);
  if (results == NULL)
    disconnect (self);
  return results;
}

/* The calls that these records stand for were refused, so their keys have to be free again. */
static gboolean
resolve_doubts (PostgresTable *self, GError **error)
{
  g_autofree Statement *statements = g_new0 (Statement, self->doubts->len);
  g_autoptr (GPtrArray) results = NULL;

  for (guint i = 0; i < self->doubts->len; i++)
    {
      const Doubt *doubt = &g_array_index (self->doubts, Doubt, i);

      statements[i] = (Statement){ "delete", doubt->key, doubt->version };
    }

  results = transact (self, statements, self->doubts->len, error);
  if (results != NULL)
    g_array_set_size (self->doubts, 0);
  return results != NULL;
}

static gboolean
set_up (PostgresTable *self, GError **error)
{
  gint64 deadline = g_get_monotonic_time () + ANSWER_TIMEOUT;
  g_autofree char *sql = g_strdup_printf (TAKE_OVER ";" PREPARE, self->holder, self->holder);
  g_autoptr (PGresult) format =
      postgres_execute (self->connection, CONFIGURE CREATE, deadline, NULL, error);
  g_autoptr (PGresult) prepared = NULL;

  if (format == NULL)
    return FALSE;

  if (!g_str_equal (PQgetvalue (format, 0, 0), FORMAT))
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_FAILED,
                           "The table mcp_glib_records is from a newer version of mcp-glib, or its "
                           "comment is no longer “" FORMAT "”");
      return FALSE;
    }

  prepared = postgres_execute (self->connection, sql, deadline, NULL, error);
  return prepared != NULL;
}

gboolean
postgres_table_connect (PostgresTable *self, GError **error)
{
  self->connection = postgres_connect (self->url, error);

  if (self->connection == NULL || !set_up (self, error) || !resolve_doubts (self, error))
    return disconnect (self);
  return TRUE;
}

static Statement
describe (const PostgresJob *job)
{
  Statement statement = { "read", mcp_store_operation_get_key (job->operation) };

  if (!job->is_swap)
    return statement;

  statement.old_version = mcp_store_operation_get_version (job->operation);
  statement.expiry = mcp_store_operation_get_expiry (job->operation);
  statement.holder = mcp_store_operation_get_holder (job->operation);
  statement.version = store_pick_number ();
  statement.value = mcp_store_operation_get_value (job->operation);

  if (statement.value == NULL)
    statement.name = "delete";
  else
    statement.name = statement.old_version == 0 ? "insert" : "update";
  return statement;
}

static gint64
get_number (const PGresult *result, int column)
{
  gint64 number;

  memcpy (&number, PQgetvalue (result, 0, column), sizeof number);
  return GINT64_FROM_BE (number);
}

static McpHolder
get_holder (PostgresTable *self, const PGresult *result)
{
  char holder[NUMBER_SIZE];

  if (get_number (result, 2) == 0)
    return MCP_HOLDER_NOBODY;
  if (g_str_equal (format_number (holder, get_number (result, 2)), self->holder))
    return MCP_HOLDER_SELF;
  return *PQgetvalue (result, 0, 4) != 0 ? MCP_HOLDER_OTHER : MCP_HOLDER_DEAD;
}

static void
answer (PostgresTable *self, const PostgresJob *job, const PGresult *result)
{
  if (job->is_swap)
    mcp_store_operation_return_swapped (job->operation, PQntuples (result) > 0);
  else if (PQntuples (result) == 0)
    mcp_store_operation_return_absent (job->operation);
  else
    mcp_store_operation_return_record (job->operation, PQgetvalue (result, 0, 0),
                                       get_number (result, 1), get_holder (self, result),
                                       get_number (result, 3));
}

static int
compare_keys (gconstpointer a, gconstpointer b)
{
  return strcmp (mcp_store_operation_get_key (((const PostgresJob *) a)->operation),
                 mcp_store_operation_get_key (((const PostgresJob *) b)->operation));
}

gboolean
postgres_table_run (PostgresTable *self, GArray *jobs, GError **error)
{
  g_autofree Statement *statements = g_new (Statement, jobs->len);
  g_autoptr (GPtrArray) results = NULL;

  /* Servers that lock their rows in the same order cannot deadlock. */
  g_array_sort (jobs, compare_keys);
  for (guint i = 0; i < jobs->len; i++)
    statements[i] = describe (&g_array_index (jobs, PostgresJob, i));

  results = transact (self, statements, jobs->len, error);

  for (guint i = 0; i < jobs->len; i++)
    {
      if (results != NULL)
        {
          answer (self, &g_array_index (jobs, PostgresJob, i), g_ptr_array_index (results, i));
        }
      else if (g_str_equal (statements[i].name, "insert"))
        {
          Doubt doubt = { g_strdup (statements[i].key), statements[i].version };

          g_array_append_val (self->doubts, doubt);
        }
    }

  return results != NULL;
}

gboolean
postgres_table_purge (PostgresTable *self, GError **error)
{
  g_autoptr (GPtrArray) results = transact (self, &(Statement){ "purge" }, 1, error);

  return results != NULL;
}

gboolean
postgres_table_take_changes (PostgresTable *self, GPtrArray *keys, GError **error)
{
  PGnotify *change;

  if (!PQconsumeInput (self->connection))
    return lose_connection (self, error);

  while ((change = PQnotifies (self->connection)) != NULL)
    {
      if (change->be_pid != PQbackendPID (self->connection))
        g_ptr_array_add (keys, g_strdup (change->extra));
      PQfreemem (change);
    }

  return TRUE;
}
