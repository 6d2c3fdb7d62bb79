/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "postgres-connection.h"

G_BEGIN_DECLS

/* The settings of one manifest, and its connections that are not in use. */
typedef struct
{
  char *url;
  gboolean writable;
  guint max_rows;
  gsize max_bytes;
  double busy_timeout;
  GAsyncQueue *idle;
} PostgresDatabase;

/* One transaction on a connection from the pool. Its functions block. */
typedef struct _PostgresCall PostgresCall;

PostgresCall *postgres_call_begin (PostgresDatabase *database,
                                   double seconds,
                                   GCancellable *cancellable,
                                   GError **error);
/* Undoes what was not committed, and all else that the call has set. */
void postgres_call_end (PostgresCall *self);
gboolean postgres_call_commit (PostgresCall *self, GError **error);

/* Runs a statement of our own. @value is its one parameter, if it has one. */
PGresult *postgres_call_run (PostgresCall *self,
                             const char *sql,
                             const char *value,
                             GError **error);

/* Compiles one statement, and gives the types of its parameters and columns. */
PGresult *postgres_call_prepare (PostgresCall *self, const char *sql, GError **error);
/* Starts it. Each row is then a result of its own, and the last result has none. */
gboolean postgres_call_start (PostgresCall *self, GPtrArray *values, GError **error);
PGresult *postgres_call_next_row (PostgresCall *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PostgresCall, postgres_call_end)

G_END_DECLS
