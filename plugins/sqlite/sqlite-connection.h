/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>
#include <sqlite3.h>

G_BEGIN_DECLS

/* The settings of one manifest. They never change, so any thread may read them. */
typedef struct
{
  char *path;
  gboolean writable;
  guint max_rows;
  gsize max_bytes;
  double busy_timeout;
} SqlDatabase;

/* A restricted connection for one call, on a worker thread. Nothing that one call does to its
 * connection can reach the next. */
typedef struct _SqlConnection SqlConnection;

/* @cancellable interrupts whatever the connection does. Locks are waited for within @time_left. */
SqlConnection *sql_connection_open (const SqlDatabase *database,
                                    GCancellable *cancellable,
                                    double time_left,
                                    GError **error);
void sql_connection_close (SqlConnection *self);

/* Fails unless @sql is exactly one statement, and one that the settings permit. */
sqlite3_stmt *sql_connection_prepare (SqlConnection *self, const char *sql, GError **error);

/* The same for the first statement at *@sql, which moves past it. There may be none. */
gboolean sql_connection_prepare_next (SqlConnection *self,
                                      const char **sql,
                                      sqlite3_stmt **out_statement,
                                      GError **error);

/* Runs statements of our own, which may begin and end transactions. */
gboolean sql_connection_execute (SqlConnection *self, const char *sql, GError **error);
void sql_connection_allow_temporary (SqlConnection *self);
/* Whether any statement that was prepared is DROP TABLE. */
gboolean sql_connection_drops_table (SqlConnection *self);
sqlite3 *sql_connection_get_handle (SqlConnection *self);

/* Sets @error from the last call that failed, and returns FALSE. */
gboolean sql_connection_fail (SqlConnection *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SqlConnection, sql_connection_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (sqlite3_stmt, sqlite3_finalize)

G_END_DECLS
