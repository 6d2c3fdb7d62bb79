/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server/mcp-catalog-private.h"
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

typedef struct
{
  GQueue listeners;
  GQueue behind; /* those that have yet to hear of a change */
  GTree *uris;   /* URI → the set of its listeners */
  GTree *tasks;  /* store key → likewise */
  McpTimer flush;
} McpSubscriptions;

void mcp_subscriptions_init (McpSubscriptions *self);
void mcp_subscriptions_clear (McpSubscriptions *self);
void mcp_subscriptions_schedule_flush (McpServer *server);
/* For @peer alone, unless that is NULL. */
void mcp_subscriptions_list_changed (McpServer *server, McpPeer *peer, McpShelfKind shelf);
/* @members describe the task, without braces. A task that has ended is watched no more. */
void mcp_subscriptions_task_seen (McpServer *server,
                                  const char *key,
                                  const char *members,
                                  gboolean ended);
/* Adds copies of the store keys of the tasks that are watched to the set @keys. */
void mcp_subscriptions_collect_tasks (McpServer *server, GHashTable *keys);

/* Whoever owns the listener keeps @sink and @request, which may be NULL, alive. */
McpListener *mcp_listener_new (McpServer *server,
                               McpPeer *peer,
                               McpReplySink *sink,
                               McpRequest *request,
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
/* Ends a request's stream gracefully, which frees the listener. */
void mcp_listener_end (McpListener *self);

G_END_DECLS
