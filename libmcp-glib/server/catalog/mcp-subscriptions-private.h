/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server/catalog/mcp-catalog-private.h"
#include "server/mcp-reply-sink-private.h"

G_BEGIN_DECLS

/* Who hears of changes. Each listener only remembers what has changed until it can be told, so a
 * peer that does not read costs no more than its subscriptions. */

typedef enum
{
  MCP_LISTS_TOOLS = 1 << 0,
  MCP_LISTS_RESOURCES = 1 << 1,
  MCP_LISTS_PROMPTS = 1 << 2,
  MCP_LISTS_ALL = MCP_LISTS_TOOLS | MCP_LISTS_RESOURCES | MCP_LISTS_PROMPTS,
} McpLists;

/* A session of the handshake era, or a subscriptions/listen request. */
typedef struct _McpListener McpListener;

typedef struct _McpSubscriptions McpSubscriptions;

/* @uri has got its first listener, or lost its last. */
typedef void (*McpSubscribedFunc) (const char *uri, gboolean subscribed, gpointer user_data);

McpSubscriptions *mcp_subscriptions_new (McpServices *services,
                                         McpCatalog *catalog,
                                         McpSubscribedFunc func,
                                         gpointer user_data);
void mcp_subscriptions_free (McpSubscriptions *self);
void mcp_subscriptions_schedule_flush (McpSubscriptions *self);
/* Both are for @peer alone, unless that is NULL. What comes at start-up is news only to a client
 * that was given a list without it. */
void mcp_subscriptions_list_changed (McpSubscriptions *self,
                                     McpPeer *peer,
                                     McpFeatureKind kind,
                                     gboolean is_start_up);
void mcp_subscriptions_resource_updated (McpSubscriptions *self, McpPeer *peer, const char *uri);
char **mcp_subscriptions_dup_uris (McpSubscriptions *self);
/* @members describe the task, without braces. A task that has ended is watched no more. */
void mcp_subscriptions_task_seen (McpSubscriptions *self,
                                  const char *key,
                                  const char *members,
                                  gboolean ended);
gboolean mcp_subscriptions_has_task (McpSubscriptions *self, const char *key);
/* Adds copies of the store keys of the tasks that are watched to the set @keys. */
void mcp_subscriptions_collect_tasks (McpSubscriptions *self, GHashTable *keys);

/* Whoever owns the listener keeps @sink alive. @id is the JSON of the id of the request that
 * listens, or NULL for a session. */
McpListener *mcp_listener_new (McpSubscriptions *subscriptions,
                               McpPeer *peer,
                               McpReplySink *sink,
                               const char *id,
                               McpLists lists);
void mcp_listener_free (McpListener *self);
gboolean mcp_listener_has_uri (McpListener *self, const char *uri);
/* @scopes are the subscriber's, as a sink has them. */
gboolean mcp_listener_add_uri (McpListener *self,
                               const char *uri,
                               const char *scopes,
                               GError **error);
void mcp_listener_remove_uri (McpListener *self, const char *uri);
gboolean mcp_listener_add_task (McpListener *self, const char *key, GError **error);
/* Sends a notification with @members, which may be empty, and the id of the subscription. */
void mcp_listener_notify (McpListener *self, const char *method, const char *members);
/* Sends what is waiting, unless the peer is behind with reading. */
void mcp_listener_flush (McpListener *self);

G_END_DECLS
