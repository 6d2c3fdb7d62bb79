/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server-sqlite-store.h"

#include "runtime/mcp-error.h"
#include "runtime/mcp-random-private.h"

#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

/* state.db has one table. A record's holder is a random number, and its process keeps a lock on
 * that byte of holders.lock. The kernel drops the lock however the process ends, so others know at
 * once that the work was interrupted. */

#define FORMAT_VERSION 1
#define BUSY_TIMEOUT (5 * G_TIME_SPAN_SECOND)
#define PURGE_INTERVAL G_TIME_SPAN_MINUTE

/* 262,144 pages are 1 GiB. */
#define SET_UP                                                                            \
  "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA max_page_count = 262144;" \
  "PRAGMA secure_delete = FAST;"                                                          \
  "BEGIN IMMEDIATE;"                                                                      \
  "CREATE TABLE IF NOT EXISTS records (key TEXT PRIMARY KEY, expires INTEGER NOT NULL,"   \
  "  holder INTEGER NOT NULL, version INTEGER NOT NULL, value TEXT NOT NULL);"            \
  "CREATE INDEX IF NOT EXISTS records_by_expiry ON records (expires);"                    \
  "PRAGMA user_version = " G_STRINGIFY (FORMAT_VERSION) "; COMMIT"

typedef enum
{
  QUERY_GET,
  QUERY_INSERT,
  QUERY_UPDATE,
  QUERY_DELETE,
  QUERY_PURGE,
  N_QUERIES,
} Query;

enum
{
  PARAMETER_NOW = 1,
  PARAMETER_KEY,
  PARAMETER_OLD_VERSION,
  PARAMETER_EXPIRES,
  PARAMETER_HOLDER,
  PARAMETER_VERSION,
  PARAMETER_VALUE,
};

#define EXPIRED "(expires <= ?1 AND NOT is_alive (holder))"

static const char *const queries[N_QUERIES] = {
  [QUERY_GET] =
      "SELECT value, expires, holder, version FROM records WHERE key = ?2 AND NOT " EXPIRED,
  [QUERY_INSERT] = "INSERT INTO records VALUES (?2, ?4, ?5, ?6, ?7) ON CONFLICT (key) DO UPDATE"
                   " SET expires = ?4, holder = ?5, version = ?6, value = ?7 WHERE " EXPIRED,
  [QUERY_UPDATE] = "UPDATE records SET expires = ?4, holder = coalesce (?5, holder), version = ?6,"
                   " value = ?7 WHERE key = ?2 AND version = ?3",
  [QUERY_DELETE] = "DELETE FROM records WHERE key = ?2 AND version = ?3",
  [QUERY_PURGE] = "DELETE FROM records WHERE " EXPIRED,
};

#define SQLITE_TYPE_STORE (sqlite_store_get_type ())

G_DECLARE_FINAL_TYPE (SqliteStore, sqlite_store, SQLITE, STORE, McpStore)

struct _SqliteStore
{
  McpStore parent_instance;

  char *directory;
  sqlite3 *database;
  sqlite3_stmt *statements[N_QUERIES];
  int lock_fd;
  gint64 holder;
  gint64 next_purge;
};

G_DEFINE_FINAL_TYPE (SqliteStore, sqlite_store, MCP_TYPE_STORE)

/* Positive, and small enough for a file offset. */
static gint64
random_number (void)
{
  guint64 bits;

  mcp_random_fill (&bits, sizeof bits);
  return (gint64) (bits >> 2) + 1;
}

static gboolean
fail (SqliteStore *self, McpError code, const char *cause, GError **error)
{
  g_set_error (error, MCP_ERROR, (int) code, "The state in %s (--state-dir) cannot be used: %s",
               self->directory, cause);
  return FALSE;
}

static gboolean
fail_in_sqlite (SqliteStore *self, GError **error)
{
  gboolean is_busy = sqlite3_errcode (self->database) == SQLITE_BUSY;

  return fail (self, is_busy ? MCP_ERROR_OVERLOADED : MCP_ERROR_FAILED,
               sqlite3_errmsg (self->database), error);
}

static int
open_private (SqliteStore *self, const char *name)
{
  g_autofree char *path = g_build_filename (self->directory, name, NULL);

  return open (path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
}

static gboolean
take_lock (SqliteStore *self, GError **error)
{
  struct flock lock = { .l_type = F_WRLCK, .l_start = self->holder, .l_len = 1 };

  if (self->lock_fd < 0 && g_mkdir_with_parents (self->directory, 0700) == 0)
    self->lock_fd = open_private (self, "holders.lock");
  if (self->lock_fd < 0 || fcntl (self->lock_fd, F_OFD_SETLK, &lock) != 0)
    return fail (self, MCP_ERROR_FAILED, g_strerror (errno), error);
  return TRUE;
}

static McpHolder
classify_holder (SqliteStore *self, gint64 holder)
{
  struct flock lock = { .l_type = F_WRLCK, .l_start = holder, .l_len = 1 };

  if (holder == 0)
    return MCP_HOLDER_NOBODY;
  if (holder == self->holder)
    return MCP_HOLDER_SELF;
  if (fcntl (self->lock_fd, F_OFD_GETLK, &lock) == 0 && lock.l_type == F_UNLCK)
    return MCP_HOLDER_DEAD;
  return MCP_HOLDER_OTHER;
}

static void
sql_is_alive (sqlite3_context *context, int n_arguments, sqlite3_value **arguments)
{
  McpHolder holder =
      classify_holder (sqlite3_user_data (context), sqlite3_value_int64 (arguments[0]));

  sqlite3_result_int (context, holder == MCP_HOLDER_SELF || holder == MCP_HOLDER_OTHER);
}

static int
read_version (gpointer data, int n_columns, char **values, char **names)
{
  *(gint64 *) data = g_ascii_strtoll (values[0], NULL, 10);
  return SQLITE_OK;
}

/* A change of journal mode does not wait for another process that makes the same change. */
static int
execute_patiently (SqliteStore *self, const char *sql)
{
  gint64 limit = g_get_monotonic_time () + BUSY_TIMEOUT;
  int status;

  while ((status = sqlite3_exec (self->database, sql, NULL, NULL, NULL)) == SQLITE_BUSY &&
         g_get_monotonic_time () < limit)
    g_usleep (10 * G_TIME_SPAN_MILLISECOND);
  return status;
}

static gboolean
open_database (SqliteStore *self, GError **error)
{
  g_autofree char *path = g_build_filename (self->directory, "state.db", NULL);
  gint64 version = 0;
  int fd = open_private (self, "state.db");

  /* SQLite would make it readable by all. Its other files take this one's mode. */
  if (fd < 0)
    return fail (self, MCP_ERROR_FAILED, g_strerror (errno), error);
  close (fd);

  if (sqlite3_open_v2 (path, &self->database, SQLITE_OPEN_READWRITE, NULL) != SQLITE_OK ||
      sqlite3_busy_timeout (self->database, BUSY_TIMEOUT / G_TIME_SPAN_MILLISECOND) != SQLITE_OK ||
      sqlite3_exec (self->database, "PRAGMA user_version", read_version, &version, NULL) !=
          SQLITE_OK)
    return fail_in_sqlite (self, error);
  if (version > FORMAT_VERSION)
    return fail (self, MCP_ERROR_FAILED, "it was written by a newer version of mcp-glib", error);
  if (execute_patiently (self, SET_UP) != SQLITE_OK ||
      sqlite3_create_function (self->database, "is_alive", 1, SQLITE_UTF8, self, sql_is_alive, NULL,
                               NULL) != SQLITE_OK)
    return fail_in_sqlite (self, error);

  for (guint i = 0; i < N_QUERIES; i++)
    if (sqlite3_prepare_v2 (self->database, queries[i], -1, &self->statements[i], NULL) !=
        SQLITE_OK)
      return fail_in_sqlite (self, error);
  return TRUE;
}

static void
close_database (SqliteStore *self)
{
  for (guint i = 0; i < N_QUERIES; i++)
    g_clear_pointer (&self->statements[i], sqlite3_finalize);
  g_clear_pointer (&self->database, sqlite3_close);
}

/* After a failure the next use tries again, so mending the cause needs no restart. */
static gboolean
ensure_open (SqliteStore *self, GError **error)
{
  if (self->database != NULL || (take_lock (self, error) && open_database (self, error)))
    return TRUE;

  close_database (self);
  return FALSE;
}

/* A statement in use, to be reset and not finalized. */
typedef sqlite3_stmt Cursor;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Cursor, sqlite3_reset)

/* SQLite refuses to bind a parameter that a query does not have, which does no harm. */
static Cursor *
begin (SqliteStore *self, Query query, const char *key)
{
  Cursor *cursor = self->statements[query];

  sqlite3_clear_bindings (cursor);
  sqlite3_bind_int64 (cursor, PARAMETER_NOW, g_get_real_time ());
  sqlite3_bind_text (cursor, PARAMETER_KEY, key, -1, SQLITE_STATIC);
  return cursor;
}

static gboolean
sqlite_store_get (McpStore *store, const char *key, McpRecord *record, GError **error)
{
  SqliteStore *self = SQLITE_STORE (store);
  g_autoptr (Cursor) cursor = NULL;
  int status;

  if (!ensure_open (self, error))
    return FALSE;

  cursor = begin (self, QUERY_GET, key);
  status = sqlite3_step (cursor);
  if (status != SQLITE_ROW && status != SQLITE_DONE)
    return fail_in_sqlite (self, error);

  *record = (McpRecord){ NULL };
  if (status == SQLITE_ROW)
    {
      record->value = g_strdup ((const char *) sqlite3_column_text (cursor, 0));
      record->expires = sqlite3_column_int64 (cursor, 1);
      record->holder = classify_holder (self, sqlite3_column_int64 (cursor, 2));
      record->version = sqlite3_column_int64 (cursor, 3);
    }

  return TRUE;
}

static void
purge (SqliteStore *self)
{
  g_autoptr (Cursor) cursor = NULL;

  if (g_get_monotonic_time () < self->next_purge)
    return;

  self->next_purge = g_get_monotonic_time () + PURGE_INTERVAL;
  cursor = begin (self, QUERY_PURGE, NULL);
  sqlite3_step (cursor);
}

static gboolean
sqlite_store_swap (McpStore *store,
                   const char *key,
                   const McpRecord *record,
                   gboolean *swapped,
                   GError **error)
{
  SqliteStore *self = SQLITE_STORE (store);
  g_autoptr (Cursor) cursor = NULL;

  if (!ensure_open (self, error))
    return FALSE;
  purge (self);

  if (record->value == NULL)
    cursor = begin (self, QUERY_DELETE, key);
  else
    cursor = begin (self, record->version == 0 ? QUERY_INSERT : QUERY_UPDATE, key);

  sqlite3_bind_int64 (cursor, PARAMETER_OLD_VERSION, record->version);
  sqlite3_bind_int64 (cursor, PARAMETER_EXPIRES, record->expires);
  sqlite3_bind_int64 (cursor, PARAMETER_VERSION, random_number ());
  sqlite3_bind_text (cursor, PARAMETER_VALUE, record->value, -1, SQLITE_STATIC);
  if (record->holder == MCP_HOLDER_SELF || record->holder == MCP_HOLDER_NOBODY)
    sqlite3_bind_int64 (cursor, PARAMETER_HOLDER,
                        record->holder == MCP_HOLDER_SELF ? self->holder : 0);

  if (sqlite3_step (cursor) != SQLITE_DONE)
    return fail_in_sqlite (self, error);

  *swapped = sqlite3_changes (self->database) > 0;
  return TRUE;
}

static void
sqlite_store_finalize (GObject *object)
{
  SqliteStore *self = SQLITE_STORE (object);

  close_database (self);
  if (self->lock_fd >= 0)
    close (self->lock_fd);
  g_free (self->directory);

  G_OBJECT_CLASS (sqlite_store_parent_class)->finalize (object);
}

static void
sqlite_store_class_init (SqliteStoreClass *klass)
{
  McpStoreClass *store_class = MCP_STORE_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = sqlite_store_finalize;
  store_class->shared = TRUE;
  store_class->get = sqlite_store_get;
  store_class->swap = sqlite_store_swap;
}

static void
sqlite_store_init (SqliteStore *self)
{
  self->lock_fd = -1;
  self->holder = random_number ();
}

McpStore *
sqlite_store_new (const char *directory)
{
  SqliteStore *self = g_object_new (SQLITE_TYPE_STORE, NULL);

  self->directory = g_canonicalize_filename (directory, NULL);
  return MCP_STORE (self);
}
