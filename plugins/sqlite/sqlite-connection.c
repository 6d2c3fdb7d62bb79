/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "sqlite-connection.h"

#include "sql-text.h"

#define MAX_VALUE_BYTES (64 << 20)
#define MAX_HEAP_BYTES (512 << 20)
#define STEPS_BETWEEN_CHECKS 1000
#define BUSY_POLL (10 * G_TIME_SPAN_MILLISECOND)

/* The wait for a lock ends before the call's deadline, so that the error can name the lock. */
#define BUSY_SHARE 0.8

#define READ_ONLY_MESSAGE "The database is read-only here, and this statement would change it."

struct _SqlConnection
{
  const SqlDatabase *database;
  sqlite3 *handle;
  GCancellable *cancellable;
  gulong cancelled_id;
  gint64 last_chance; /* no wait for a lock goes on past this */
  gint64 busy_deadline;
  gboolean is_trusted; /* the statement is our own */
  gboolean in_script;
  gboolean drops_table;
  const char *refusal; /* why the authorizer said no */
};

/* Other pragmas with a value change the connection or, like temp_store_directory, the process. */
static gboolean
may_take_value (const char *pragma)
{
  static const char *const names[] = {
    "application_id", "foreign_key_check", "foreign_key_list", "index_info",  "index_list",
    "index_xinfo",    "integrity_check",   "journal_mode",     "quick_check", "table_info",
    "table_list",     "table_xinfo",       "user_version",     NULL,
  };
  g_autofree char *name = g_ascii_strdown (pragma, -1);

  return g_strv_contains (names, name);
}

static const char *
find_refusal (int action, const char *first, const char *second)
{
  switch (action)
    {
    case SQLITE_ATTACH:
    case SQLITE_DETACH:
      return "ATTACH, DETACH and VACUUM are not allowed: they open other files.";
    case SQLITE_TRANSACTION:
    case SQLITE_SAVEPOINT:
      return "A transaction cannot span calls. Each statement is committed by itself, and "
             "sql_script runs several in one transaction.";
    case SQLITE_PRAGMA:
      return second == NULL || may_take_value (first) ? NULL : "This PRAGMA may not be set.";
    case SQLITE_FUNCTION:
      return g_ascii_strcasecmp (second, "load_extension") == 0 ||
                     g_ascii_strcasecmp (second, "fts3_tokenizer") == 0
                 ? "Extensions may not be loaded."
                 : NULL;
    default:
      return NULL;
    }
}

static gboolean
makes_temporary (int action, const char *schema)
{
  return action == SQLITE_CREATE_TEMP_TABLE || action == SQLITE_CREATE_TEMP_VIEW ||
         action == SQLITE_CREATE_TEMP_TRIGGER ||
         (g_strcmp0 (schema, "temp") == 0 &&
          (action == SQLITE_CREATE_TABLE || action == SQLITE_CREATE_VIEW ||
           action == SQLITE_CREATE_VTABLE));
}

static int
authorize (void *user_data,
           int action,
           const char *first,
           const char *second,
           const char *schema,
           const char *trigger)
{
  SqlConnection *self = user_data;
  const char *refusal = self->is_trusted ? NULL : find_refusal (action, first, second);

  self->drops_table |= action == SQLITE_DROP_TABLE;
  if (self->database->writable && !self->in_script && makes_temporary (action, schema))
    refusal = "A temporary object would be gone at the next call, which has a new connection. Use "
              "an ordinary one, or use it within one sql_script.";

  if (refusal == NULL)
    return SQLITE_OK;

  self->refusal = refusal;
  return SQLITE_DENY;
}

/* This runs on the thread that cancels. It also stops one long step, such as a count(*). */
static void
on_cancelled (GCancellable *cancellable, gpointer handle)
{
  sqlite3_interrupt (handle);
}

/* SQLite forgets an interrupt that comes between two statements. */
static int
on_progress (void *user_data)
{
  return g_cancellable_is_cancelled (user_data);
}

/* sqlite3_busy_timeout() would sleep through a cancellation. */
static int
on_busy (void *user_data, int attempts)
{
  SqlConnection *self = user_data;
  gint64 now = g_get_monotonic_time ();

  if (attempts == 0)
    self->busy_deadline = now + (gint64) (self->database->busy_timeout * G_USEC_PER_SEC);
  if (now >= MIN (self->busy_deadline, self->last_chance) ||
      g_cancellable_is_cancelled (self->cancellable))
    return FALSE;

  g_usleep (BUSY_POLL);
  return TRUE;
}

SqlConnection *
sql_connection_open (const SqlDatabase *database,
                     GCancellable *cancellable,
                     double time_left,
                     GError **error)
{
  g_autoptr (SqlConnection) self = g_new0 (SqlConnection, 1);
  int flags =
      database->writable ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY;

  self->database = database;
  self->cancellable = cancellable;
  self->last_chance =
      g_get_monotonic_time () + (gint64) (MIN (time_left, G_MAXINT) * BUSY_SHARE * G_USEC_PER_SEC);

  /* SQLite can only limit the whole process. A limit that somebody else has set stays. */
  if (sqlite3_hard_heap_limit64 (-1) == 0)
    sqlite3_hard_heap_limit64 (MAX_HEAP_BYTES);

  if (sqlite3_open_v2 (database->path, &self->handle, flags, NULL) != SQLITE_OK)
    {
      sql_connection_fail (self, error);
      return NULL;
    }

  sqlite3_db_config (self->handle, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
  sqlite3_db_config (self->handle, SQLITE_DBCONFIG_ENABLE_FKEY, 1, NULL);
  sqlite3_db_config (self->handle, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, NULL);
  sqlite3_db_config (self->handle, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, NULL);
  sqlite3_limit (self->handle, SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES);
  sqlite3_set_authorizer (self->handle, authorize, self);
  sqlite3_busy_handler (self->handle, on_busy, self);

  if (cancellable != NULL)
    {
      sqlite3_progress_handler (self->handle, STEPS_BETWEEN_CHECKS, on_progress, cancellable);
      self->cancelled_id =
          g_cancellable_connect (cancellable, G_CALLBACK (on_cancelled), self->handle, NULL);
    }

  return g_steal_pointer (&self);
}

void
sql_connection_close (SqlConnection *self)
{
  /* This waits for a handler that is running, so the handle outlives the interrupt. */
  g_cancellable_disconnect (self->cancellable, self->cancelled_id);
  sqlite3_close (self->handle);
  g_free (self);
}

static gboolean
is_only_comments (SqlConnection *self, const char *sql)
{
  g_autoptr (sqlite3_stmt) statement = NULL;

  return sqlite3_prepare_v2 (self->handle, sql, -1, &statement, NULL) == SQLITE_OK &&
         statement == NULL;
}

/* SQLite reads a "name" that it does not know as a string, so a misspelt column matches every row.
 * Turning that off would break the views and triggers of databases that rely on it. So only the
 * statement itself is compiled once more, with quotes that always mean a name. */
static gboolean
check_names (SqlConnection *self, const char *sql, gsize length, GError **error)
{
  g_autoptr (sqlite3_stmt) statement = NULL;
  g_autofree char *strict = NULL;

  if (memchr (sql, '"', length) == NULL)
    return TRUE;

  strict = sql_text_quote_strictly (sql, length);

  return sqlite3_prepare_v2 (self->handle, strict, -1, &statement, NULL) == SQLITE_OK ||
         sql_connection_fail (self, error);
}

gboolean
sql_connection_prepare_next (SqlConnection *self,
                             const char **sql,
                             sqlite3_stmt **out_statement,
                             GError **error)
{
  g_autoptr (sqlite3_stmt) statement = NULL;
  const char *start = *sql;

  self->refusal = NULL;
  if (sqlite3_prepare_v2 (self->handle, start, -1, &statement, sql) != SQLITE_OK)
    return sql_connection_fail (self, error);
  if (!check_names (self, start, *sql - start, error))
    return FALSE;

  if (!self->database->writable && !sqlite3_stmt_readonly (statement) &&
      sqlite3_column_count (statement) == 0)
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_DENIED, READ_ONLY_MESSAGE);
      return FALSE;
    }

  *out_statement = g_steal_pointer (&statement);

  return TRUE;
}

sqlite3_stmt *
sql_connection_prepare (SqlConnection *self, const char *sql, GError **error)
{
  g_autoptr (sqlite3_stmt) statement = NULL;

  if (!sql_connection_prepare_next (self, &sql, &statement, error))
    return NULL;
  if (statement != NULL && is_only_comments (self, sql))
    return g_steal_pointer (&statement);

  g_set_error_literal (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS,
                       "'sql' must hold exactly one statement. Nothing was run.");

  return NULL;
}

gboolean
sql_connection_execute (SqlConnection *self, const char *sql, GError **error)
{
  int status;

  self->refusal = NULL;
  self->is_trusted = TRUE;
  status = sqlite3_exec (self->handle, sql, NULL, NULL, NULL);
  self->is_trusted = FALSE;

  return status == SQLITE_OK || sql_connection_fail (self, error);
}

void
sql_connection_allow_temporary (SqlConnection *self)
{
  self->in_script = TRUE;
}

gboolean
sql_connection_drops_table (SqlConnection *self)
{
  return self->drops_table;
}

sqlite3 *
sql_connection_get_handle (SqlConnection *self)
{
  return self->handle;
}

/* For when it is not the statement that wants to write. */
static const char *
explain_read_only (SqlConnection *self)
{
  switch (sqlite3_extended_errcode (self->handle))
    {
    case SQLITE_READONLY_ROLLBACK:
    case SQLITE_READONLY_RECOVERY:
      return "A program was interrupted while it changed the database, and left a journal. The "
             "database cannot be read until a program that may write to it has opened it once.";
    case SQLITE_READONLY_DBMOVED:
      return "The database file was moved or deleted while it was open.";
    default:
      return "SQLite needs to write a journal beside the database, and its folder does not allow "
             "that.";
    }
}

gboolean
sql_connection_fail (SqlConnection *self, GError **error)
{
  const char *message = sqlite3_errmsg (self->handle);

  if (g_cancellable_set_error_if_cancelled (self->cancellable, error))
    return FALSE;

  if (self->refusal != NULL)
    {
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_DENIED, self->refusal);
      return FALSE;
    }

  switch (sqlite3_errcode (self->handle))
    {
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
      g_set_error_literal (error, MCP_ERROR, MCP_ERROR_OVERLOADED,
                           "The database is locked by another connection. Nothing was changed.");
      break;
    case SQLITE_READONLY:
      if (sqlite3_extended_errcode (self->handle) != SQLITE_READONLY)
        g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED, "%s", explain_read_only (self));
      else
        g_set_error (error, MCP_ERROR, MCP_ERROR_DENIED, "%s",
                     self->database->writable ? message : READ_ONLY_MESSAGE);
      break;
    case SQLITE_TOOBIG:
    case SQLITE_NOMEM:
      g_set_error (error, MCP_ERROR, MCP_ERROR_TOO_LARGE,
                   "The statement needs a value over %d MiB, or over %d MiB of memory.",
                   MAX_VALUE_BYTES >> 20, MAX_HEAP_BYTES >> 20);
      break;
    case SQLITE_ERROR:
    case SQLITE_CONSTRAINT:
    case SQLITE_MISMATCH:
      g_set_error (error, MCP_ERROR, MCP_ERROR_INVALID_ARGUMENTS, "SQL error: %s", message);
      break;
    default:
      g_set_error (error, MCP_ERROR, MCP_ERROR_FAILED, "%s: %s", self->database->path, message);
      break;
    }

  return FALSE;
}
