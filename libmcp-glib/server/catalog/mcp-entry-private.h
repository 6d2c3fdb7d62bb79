/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server/mcp-callback-private.h"
#include "server/mcp-server-private.h"
#include "server/stats/mcp-stats-private.h"

G_BEGIN_DECLS

typedef enum
{
  MCP_FEATURE_KIND_TOOL,
  MCP_FEATURE_KIND_RESOURCE,
  MCP_FEATURE_KIND_TEMPLATE,
  MCP_FEATURE_KIND_PROMPT,
  MCP_FEATURE_KIND_METHOD,
  MCP_N_FEATURE_KINDS,
} McpFeatureKind;

/* A feature as a server offers it. Each call holds a reference, so removing it disturbs none. */
typedef struct _McpEntry McpEntry;

struct _McpEntry
{
  McpFeature *feature;
  McpPeer *peer;      /* the only one that it is offered to, or NULL */
  McpEntry *namesake; /* the next with this key, which is another peer's */
  char *key;          /* the exposed name, URI or template */
  McpFeatureKind kind;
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
McpToolStats *mcp_entry_get_stats (McpEntry *self, McpStats *all);

G_END_DECLS
