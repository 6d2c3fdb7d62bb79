/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server/mcp-store.h"

G_BEGIN_DECLS

typedef struct
{
  char *value;    /* NULL if there is no record, or it has expired */
  gint64 expires; /* in real time; but no record expires while its holder lives */
  McpHolder holder;
  gint64 version; /* what a swap compares; 0 if there is no record */
} McpRecord;

void mcp_record_free (McpRecord *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpRecord, mcp_record_free)

/* Takes @task. It gets an McpRecord from a read, and a boolean from a swap, which has a @record. */
McpStoreOperation *mcp_store_operation_new (const char *key, const McpRecord *record, GTask *task);

void mcp_store_read_async (McpStore *self,
                           const char *key,
                           GAsyncReadyCallback callback,
                           gpointer user_data);
McpRecord *mcp_store_read_finish (GAsyncResult *result, GError **error);

void mcp_store_swap_async (McpStore *self,
                           const char *key,
                           const McpRecord *record,
                           GAsyncReadyCallback callback,
                           gpointer user_data);
/* FALSE with no error if the record has changed since it was read. */
gboolean mcp_store_swap_finish (GAsyncResult *result, GError **error);

/* The store of a server that was given no other. */
McpStore *mcp_memory_store_new (void);

G_END_DECLS
