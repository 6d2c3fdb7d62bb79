/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "server-sqlite-store.h"

#include "runtime/mcp-error.h"
#include "server-store-number.h"

#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

/* state.db has one table. A record's holder is a random number, and its process keeps a lock on
 * that byte of holders.lock. The kernel drops the lock however the process ends, so others know at
 * once that the work was interrupted.
 *
 * One thread has the database. All the operations that came while it wrote the last transaction go
 * into the next, and none is answered before that is on the disk. */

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

typedef struct
{
  McpStoreOperation *operation; /* NULL to end the thread */
  gboolean is_swap;
  gboolean swapped;
  GError *error;
} Job;

#define SQLITE_TYPE_STORE (sqlite_store_get_type ())

G_DECLARE_FINAL_TYPE (SqliteStore, sqlite_store, SQLITE, STORE, McpStore)

struct _SqliteStore
{
  McpStore parent_instance;

  char *directory;
  GAsyncQueue *jobs;
  GThread *thread;

  /* The thread's own. */
  sqlite3 *database;
  sqlite3_stmt *statements[N_QUERIES];
  int lock_fd;
  gint64 holder;
  gint64 next_purge;
};

G_DEFINE_FINAL_TYPE (SqliteStore, sqlite_store, MCP_TYPE_STORE)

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
read_record (SqliteStore *self, McpStoreOperation *operation, GError **error)
{
  g_autoptr (Cursor) cursor = begin (self, QUERY_GET, mcp_store_operation_get_key (operation));
  int status = sqlite3_step (cursor);

  if (status == SQLITE_ROW)
    mcp_store_operation_return_record (
        operation, (const char *) sqlite3_column_text (cursor, 0), sqlite3_column_int64 (cursor, 1),
        classify_holder (self, sqlite3_column_int64 (cursor, 2)), sqlite3_column_int64 (cursor, 3));
  else if (status == SQLITE_DONE)
    mcp_store_operation_return_absent (operation);
  else
    return fail_in_sqlite (self, error);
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
swap_record (SqliteStore *self, Job *job)
{
  const char *key = mcp_store_operation_get_key (job->operation);
  const char *value = mcp_store_operation_get_value (job->operation);
  gint64 version = mcp_store_operation_get_version (job->operation);
  McpHolder holder = mcp_store_operation_get_holder (job->operation);
  g_autoptr (Cursor) cursor = NULL;

  if (value == NULL)
    cursor = begin (self, QUERY_DELETE, key);
  else
    cursor = begin (self, version == 0 ? QUERY_INSERT : QUERY_UPDATE, key);

  sqlite3_bind_int64 (cursor, PARAMETER_OLD_VERSION, version);
  sqlite3_bind_int64 (cursor, PARAMETER_EXPIRES, mcp_store_operation_get_expiry (job->operation));
  sqlite3_bind_int64 (cursor, PARAMETER_VERSION, store_pick_number ());
  sqlite3_bind_text (cursor, PARAMETER_VALUE, value, -1, SQLITE_STATIC);
  if (holder == MCP_HOLDER_SELF || holder == MCP_HOLDER_NOBODY)
    sqlite3_bind_int64 (cursor, PARAMETER_HOLDER, holder == MCP_HOLDER_SELF ? self->holder : 0);

  if (sqlite3_step (cursor) != SQLITE_DONE)
    return FALSE;

  job->swapped = sqlite3_changes (self->database) > 0;
  return TRUE;
}

static gboolean
execute (SqliteStore *self, const char *sql)
{
  return sqlite3_exec (self->database, sql, NULL, NULL, NULL) == SQLITE_OK;
}

static gboolean
swap_together (SqliteStore *self, GPtrArray *swaps)
{
  for (guint i = 0; i < swaps->len; i++)
    if (!swap_record (self, g_ptr_array_index (swaps, i)))
      return FALSE;

  return execute (self, "COMMIT");
}

/* Fails only if the database takes no change at all. */
static gboolean
swap_all (SqliteStore *self, GPtrArray *swaps, GError **error)
{
  purge (self);
  if (!execute (self, "BEGIN IMMEDIATE"))
    return fail_in_sqlite (self, error);
  if (swap_together (self, swaps))
    return TRUE;

  /* One record that does not fit must not take the others along. */
  execute (self, "ROLLBACK");
  for (guint i = 0; i < swaps->len; i++)
    {
      Job *job = g_ptr_array_index (swaps, i);

      if (!swap_record (self, job))
        fail_in_sqlite (self, &job->error);
    }

  return TRUE;
}

static void
job_free (gpointer data)
{
  Job *job = data;

  g_clear_object (&job->operation);
  g_clear_error (&job->error);
  g_free (job);
}

static void
run_group (SqliteStore *self, GPtrArray *jobs)
{
  g_autoptr (GPtrArray) swaps = g_ptr_array_new ();
  g_autoptr (GError) error = NULL;

  ensure_open (self, &error);

  for (guint i = 0; i < jobs->len; i++)
    {
      Job *job = g_ptr_array_index (jobs, i);

      if (job->is_swap)
        g_ptr_array_add (swaps, job);
      else if (error != NULL || !read_record (self, job->operation, &job->error))
        mcp_store_operation_return_error (job->operation, error != NULL ? error : job->error);
    }

  if (error == NULL && swaps->len > 0)
    swap_all (self, swaps, &error);

  for (guint i = 0; i < swaps->len; i++)
    {
      Job *job = g_ptr_array_index (swaps, i);

      if (error != NULL || job->error != NULL)
        mcp_store_operation_return_error (job->operation, error != NULL ? error : job->error);
      else
        mcp_store_operation_return_swapped (job->operation, job->swapped);
    }
}

static gpointer
work (gpointer data)
{
  SqliteStore *self = data;
  Job *job;

  /* The server waits for each operation, so the end never comes in the middle of a group. */
  while ((job = g_async_queue_pop (self->jobs))->operation != NULL)
    {
      g_autoptr (GPtrArray) jobs = g_ptr_array_new_with_free_func (job_free);

      for (; job != NULL; job = g_async_queue_try_pop (self->jobs))
        g_ptr_array_add (jobs, job);
      run_group (self, jobs);
    }

  job_free (job);
  return NULL;
}

static gboolean
push (SqliteStore *self, McpStoreOperation *operation, gboolean is_swap, GError **error)
{
  Job *job;

  if (self->thread == NULL)
    self->thread = g_thread_try_new ("store", work, self, error);
  if (self->thread == NULL)
    return FALSE;

  job = g_new0 (Job, 1);
  job->operation = g_object_ref (operation);
  job->is_swap = is_swap;
  g_async_queue_push (self->jobs, job);
  return TRUE;
}

static gboolean
sqlite_store_read (McpStore *store, McpStoreOperation *operation, GError **error)
{
  return push (SQLITE_STORE (store), operation, FALSE, error);
}

static gboolean
sqlite_store_swap (McpStore *store, McpStoreOperation *operation, GError **error)
{
  return push (SQLITE_STORE (store), operation, TRUE, error);
}

static void
sqlite_store_finalize (GObject *object)
{
  SqliteStore *self = SQLITE_STORE (object);

  if (self->thread != NULL)
    {
      g_async_queue_push (self->jobs, g_new0 (Job, 1));
      g_thread_join (self->thread);
    }

  g_async_queue_unref (self->jobs);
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
  store_class->read = sqlite_store_read;
  store_class->swap = sqlite_store_swap;
}

static void
sqlite_store_init (SqliteStore *self)
{
  self->jobs = g_async_queue_new ();
  self->lock_fd = -1;
  self->holder = store_pick_number ();
}

McpStore *
sqlite_store_new (const char *directory)
{
  SqliteStore *self = g_object_new (SQLITE_TYPE_STORE, "shared", TRUE, NULL);

  self->directory = g_canonicalize_filename (directory, NULL);
  return MCP_STORE (self);
}
