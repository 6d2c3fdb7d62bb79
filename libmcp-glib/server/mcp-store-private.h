/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server/mcp-server.h"

G_BEGIN_DECLS

/* Where the state lives that outlasts a request: tasks and idempotency keys. It is a map with
 * compare-and-swap, which any database can offer. Its methods may block, and are all called from
 * one thread that is not the server's. */

/* The process that does the work that a record stands for. */
typedef enum
{
  MCP_HOLDER_NOBODY,
  MCP_HOLDER_SELF,
  MCP_HOLDER_OTHER,
  MCP_HOLDER_DEAD,
} McpHolder;

typedef struct
{
  char *value;    /* NULL if there is no record, or it has expired */
  gint64 expires; /* in real time; but no record expires while its holder lives */
  McpHolder holder;
  gint64 version; /* what swap() compares; 0 if there is no record */
} McpRecord;

#define MCP_TYPE_STORE (mcp_store_get_type ())

MCP_PRIVATE_API
G_DECLARE_DERIVABLE_TYPE (McpStore, mcp_store, MCP, STORE, GObject)

struct _McpStoreClass
{
  GObjectClass parent_class;

  /* Whether other processes change it too. */
  gboolean shared;

  gboolean (*get) (McpStore *self, const char *key, McpRecord *record, GError **error);
  /* Writes @record, or with no value deletes it, if the key still has its version. A holder other
   * than NOBODY and SELF stays as it is. */
  gboolean (*swap) (McpStore *self,
                    const char *key,
                    const McpRecord *record,
                    gboolean *swapped,
                    GError **error);
};

/* The store of a server that was given no other. */
McpStore *mcp_memory_store_new (void);

/* To be called before the first request. With no @store, the server keeps state in memory. */
MCP_PRIVATE_API
void mcp_server_set_store (McpServer *self, McpStore *store);

G_END_DECLS
