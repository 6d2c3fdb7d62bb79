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
  MCP_SHELF_METHODS,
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
typedef struct _McpEntry McpEntry;

struct _McpEntry
{
  McpFeature *feature;
  McpPeer *peer;      /* the only one that it is offered to, or NULL */
  McpEntry *namesake; /* the next with this key, which is another peer's */
  char *key;          /* the exposed name, URI or template */
  McpShelfKind shelf;
  guint64 serial;
  McpBulkhead *bulkhead;
  McpCallback serve;
  McpCallback complete;
  McpToolStats *stats; /* from a tool's first call on */
};

static inline gboolean
mcp_entry_is_for (const McpEntry *self, McpPeer *peer)
{
  return self->peer == NULL || self->peer == peer;
}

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
/* Among what is offered to @peer, which may be NULL. */
McpEntry *mcp_catalog_lookup (McpCatalog *self, McpPeer *peer, McpShelfKind shelf, const char *key);
/* Whether anybody is offered something with that key. */
gboolean mcp_catalog_has (McpCatalog *self, McpShelfKind shelf, const char *key);
/* The resource at @uri, or else the first template that matches it, which sets @variables. */
McpEntry *mcp_catalog_find_resource (McpCatalog *self,
                                     McpPeer *peer,
                                     const char *uri,
                                     JsonObject **variables);
void mcp_catalog_remove_peer (McpCatalog *self, McpPeer *peer);

/* The position of the first entry that was added after @serial. */
guint mcp_shelf_find_after (const McpShelf *self, guint64 serial);

typedef enum
{
  MCP_WAIT_INTRODUCTION,
  MCP_WAIT_LIST,
  MCP_WAIT_FEATURE,
} McpWait;

/* Whether more features are on their way for @peer, which may be NULL. */
gboolean mcp_catalog_is_loading (McpCatalog *self, McpPeer *peer);
/* Returns whether @request now waits, to be served again when more has loaded. */
gboolean mcp_catalog_wait (McpCatalog *self, McpRequest *request, McpWait what);
/* Serves the waiting requests again, from the main loop. */
void mcp_catalog_wake (McpServer *server);

G_END_DECLS
