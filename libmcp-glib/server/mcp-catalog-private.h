/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server/mcp-stats-private.h"

G_BEGIN_DECLS

typedef enum
{
  MCP_SHELF_TOOLS,
  MCP_SHELF_RESOURCES,
  MCP_SHELF_TEMPLATES,
  MCP_SHELF_PROMPTS,
  MCP_N_SHELVES,
} McpShelfKind;

typedef struct
{
  McpHandler handler;
  gpointer user_data;
  GDestroyNotify destroy;
} McpCallback;

void mcp_callback_clear (McpCallback *self);

/* A feature as a server offers it. Each call holds a reference, so removing it disturbs none. */
typedef struct
{
  McpFeature *feature;
  char *key; /* the exposed name, URI or template */
  McpShelfKind shelf;
  guint64 serial;
  McpBulkhead *bulkhead;
  McpCallback serve;
  McpCallback complete;
  McpToolStats *stats; /* from a tool's first call on */
} McpEntry;

McpEntry *mcp_entry_ref (McpEntry *self);
void mcp_entry_unref (McpEntry *self);

typedef struct
{
  GHashTable *by_key;
  GPtrArray *entries; /* by serial */
} McpShelf;

typedef struct
{
  McpShelf shelves[MCP_N_SHELVES];
  GHashTable *by_feature;
  guint64 last_serial;
  guint n_loading;
  GQueue waiting; /* requests that wait for the loading to end */
  McpTimer wake_up;
} McpCatalog;

void mcp_catalog_init (McpCatalog *self);
void mcp_catalog_empty (McpCatalog *self);
void mcp_catalog_clear (McpCatalog *self);
McpEntry *mcp_catalog_lookup (McpCatalog *self, McpShelfKind shelf, const char *key);

/* The position of the first entry that was added after @serial. */
guint mcp_shelf_find_after (const McpShelf *self, guint64 serial);

/* Returns whether @request now waits, to be served again when more has loaded. */
gboolean mcp_catalog_wait (McpCatalog *self, McpRequest *request);

G_END_DECLS
