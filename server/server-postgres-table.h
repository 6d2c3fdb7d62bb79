/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* One server's view of the table of records in PostgreSQL. It blocks, and is for one thread. */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

typedef struct _PostgresTable PostgresTable;

typedef struct
{
  McpStoreOperation *operation;
  gboolean is_swap;
} PostgresJob;

PostgresTable *postgres_table_new (const char *url);
void postgres_table_free (PostgresTable *self);

/* -1 while there is no connection. It gets readable when another server has changed a record. */
int postgres_table_get_fd (PostgresTable *self);

/* Each of these drops the connection if it fails. */

gboolean postgres_table_connect (PostgresTable *self, GError **error);
/* Runs @jobs, of PostgresJob, in one transaction. It answers them all, or fails and answers none.
 */
gboolean postgres_table_run (PostgresTable *self, GArray *jobs, GError **error);
/* Deletes some of the records that have expired, which also shows that the connection works. */
gboolean postgres_table_purge (PostgresTable *self, GError **error);
/* Adds the keys of the records that other servers have changed. */
gboolean postgres_table_take_changes (PostgresTable *self, GPtrArray *keys, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PostgresTable, postgres_table_free)

G_END_DECLS
