/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "postgres-call.h"

#define STATEMENT "call"
#define RESET_SECONDS 2
#define MAX_SECONDS 2e6 /* PostgreSQL counts milliseconds in an int */

struct _PostgresCall
{
  PostgresDatabase *database;
  PGconn *connection;
  gint64 deadline;
  GCancellable *cancellable;
};

/* By SQLSTATE, or its class. */
static const struct
{
  const char *state;
  McpError code;
} failures[] = {
  { "08", MCP_ERROR_UPSTREAM_ERROR },    { "22", MCP_ERROR_INVALID_ARGUMENTS },
  { "25006", MCP_ERROR_DENIED },         { "40001", MCP_ERROR_OVERLOADED },
  { "40P01", MCP_ERROR_OVERLOADED },     { "42501", MCP_ERROR_DENIED },
  { "42", MCP_ERROR_INVALID_ARGUMENTS }, { "55P03", MCP_ERROR_OVERLOADED },
  { "57014", MCP_ERROR_TIMEOUT },        { "57", MCP_ERROR_UPSTREAM_ERROR },
};

static gboolean
check_result (const PGresult *result, GError **error)
{
  const char *state = PQresultErrorField (result, PG_DIAG_SQLSTATE);

  if (postgres_check_result (result, error))
    return TRUE;

  for (gsize i = 0; error != NULL && i < G_N_ELEMENTS (failures); i++)
    if (g_str_has_prefix (state ?: "08", failures[i].state))
      {
        (*error)->code = (int) failures[i].code;
        break;
      }

  return FALSE;
}

static gboolean
check_sent (PostgresCall *self, int is_sent, GError **error)
{
  if (!is_sent)
    g_set_error_literal (error, MCP_ERROR, MCP_ERROR_UPSTREAM_ERROR,
                         "The statement could not be sent to PostgreSQL");
  return is_sent;
}

PGresult *
postgres_call_next_row (PostgresCall *self, GError **error)
{
  g_autoptr (PGresult) result =
      postgres_next_result (self->connection, self->deadline, self->cancellable, error);
  ExecStatusType status = PQresultStatus (result);

  if (result == NULL || status == PGRES_SINGLE_TUPLE)
    return g_steal_pointer (&result);

  if (status == PGRES_COPY_IN || status == PGRES_COPY_OUT || status == PGRES_COPY_BOTH)
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                           "COPY cannot be used here. Use SELECT or INSERT.");
      return NULL;
    }

  /* The connection is ready once the end of the results has been read. */
  PQclear (postgres_next_result (self->connection, self->deadline, self->cancellable, NULL));
  return check_result (result, error) ? g_steal_pointer (&result) : NULL;
}

static PGresult *
await_result (PostgresCall *self, int is_sent, GError **error)
{
  return check_sent (self, is_sent, error) ? postgres_call_next_row (self, error) : NULL;
}

PGresult *
postgres_call_run (PostgresCall *self, const char *sql, const char *value, GError **error)
{
  return await_result (
      self, PQsendQueryParams (self->connection, sql, value != NULL, NULL, &value, NULL, NULL, 0),
      error);
}

/* The server takes only one statement in this way, so nothing can follow a COMMIT. */
PGresult *
postgres_call_prepare (PostgresCall *self, const char *sql, GError **error)
{
  g_autoptr (PGresult) prepared =
      await_result (self, PQsendPrepare (self->connection, STATEMENT, sql, 0, NULL), error);

  if (prepared == NULL)
    return NULL;

  return await_result (self, PQsendDescribePrepared (self->connection, STATEMENT), error);
}

gboolean
postgres_call_start (PostgresCall *self, GPtrArray *values, GError **error)
{
  return check_sent (self,
                     PQsendQueryPrepared (self->connection, STATEMENT, (int) values->len,
                                          (const char *const *) values->pdata, NULL, NULL, 0) &&
                         PQsetSingleRowMode (self->connection),
                     error);
}

gboolean
postgres_call_commit (PostgresCall *self, GError **error)
{
  g_autoptr (PGresult) result = postgres_call_run (self, "COMMIT", NULL, error);

  return result != NULL;
}

/* After its first query, a transaction can no longer be made writable. */
static gboolean
open_transaction (PostgresCall *self, double seconds, GError **error)
{
  g_autofree char *sql = g_strdup_printf (
      "BEGIN %s; SET LOCAL statement_timeout = %d; SET LOCAL lock_timeout = %d;"
      "SET LOCAL DateStyle = ISO; SET LOCAL IntervalStyle = iso_8601; SET LOCAL bytea_output = hex;"
      "SET LOCAL extra_float_digits = 3; SELECT",
      self->database->writable ? "" : "READ ONLY", (int) (seconds * 1000) + 1000,
      (int) (self->database->busy_timeout * 1000) + 1);
  g_autoptr (PGresult) result =
      postgres_execute (self->connection, sql, self->deadline, self->cancellable, error);

  return result != NULL;
}

PostgresCall *
postgres_call_begin (PostgresDatabase *database,
                     double seconds,
                     GCancellable *cancellable,
                     GError **error)
{
  g_autoptr (PostgresCall) self = g_new0 (PostgresCall, 1);

  seconds = CLAMP (seconds, 0, MAX_SECONDS);
  self->database = database;
  self->deadline = g_get_monotonic_time () + (gint64) (seconds * G_TIME_SPAN_SECOND);
  self->cancellable = cancellable;

  /* The server may have closed those that were idle. */
  while ((self->connection = g_async_queue_try_pop (database->idle)) != NULL)
    {
      if (open_transaction (self, seconds, NULL))
        return g_steal_pointer (&self);
      PQfinish (self->connection);
    }

  self->connection = postgres_connect (database->url, error);
  if (self->connection == NULL || !open_transaction (self, seconds, error))
    return NULL;

  return g_steal_pointer (&self);
}

static gboolean
reset (PGconn *connection, const char *sql)
{
  gint64 deadline = g_get_monotonic_time () + RESET_SECONDS * G_TIME_SPAN_SECOND;
  g_autoptr (PGresult) result = postgres_execute (connection, sql, deadline, NULL, NULL);

  return result != NULL;
}

void
postgres_call_end (PostgresCall *self)
{
  PGTransactionStatusType status = PQtransactionStatus (self->connection);

  if (status == PQTRANS_ACTIVE)
    postgres_cancel (self->connection);
  else if (status != PQTRANS_UNKNOWN && reset (self->connection, "ROLLBACK") &&
           reset (self->connection, "DISCARD ALL"))
    g_async_queue_push (self->database->idle, g_steal_pointer (&self->connection));

  PQfinish (self->connection);
  g_free (self);
}
