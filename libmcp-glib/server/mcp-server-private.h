/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "runtime/mcp-timer-private.h"
#include "server/mcp-policy-private.h"
#include "server/mcp-server.h"

G_BEGIN_DECLS

MCP_PRIVATE_API
const McpServerPolicy *mcp_server_get_policy (McpServer *self);
MCP_PRIVATE_API
GMainContext *mcp_server_get_context (McpServer *self);
MCP_PRIVATE_API
McpTimerQueue *mcp_server_get_timers (McpServer *self);

/* For a server whose only client is another of ours, which has verified the caller and claimed the
 * idempotency key. Handlers get both from the request's _meta. To be called before the first. */
void mcp_server_become_delegate (McpServer *self);

/* Other tools can still be called. */
MCP_PRIVATE_API
void mcp_server_list_only_pinned_tools (McpServer *self);

/* Sends @server, or with NULL its own, any request on behalf of the client of @self. */
MCP_PRIVATE_API
void mcp_request_forward_async (McpRequest *self,
                                McpServer *server,
                                const char *method,
                                JsonNode *params,
                                GAsyncReadyCallback callback,
                                gpointer user_data);
MCP_PRIVATE_API
McpResult *mcp_request_forward_finish (McpRequest *self, GAsyncResult *result, GError **error);

/* Drains every session. ::idle is emitted whenever the last one has closed. */
MCP_PRIVATE_API
void mcp_server_drain (McpServer *self);
/* The tasks that run in this process. They outlive their sessions. */
MCP_PRIVATE_API
guint mcp_server_get_n_tasks (McpServer *self);

typedef enum
{
  MCP_CALL_LOG_NONE,
  MCP_CALL_LOG_PLAIN,
  MCP_CALL_LOG_WITH_ARGUMENTS,
} McpCallLog;

/* Writes what ::call-finished tells to the log of mcp_log_install(), at less than a signal's cost.
 */
MCP_PRIVATE_API
void mcp_server_set_call_log (McpServer *self, McpCallLog log);
/* Appends the statistics in Prometheus's text format. */
MCP_PRIVATE_API
void mcp_server_write_metrics (McpServer *self, GString *out);

/* A concurrency limit with its queue and threads. Reference counted. */
typedef struct _McpBulkhead McpBulkhead;

#define MCP_BULKHEAD_INHERIT 0
#define MCP_BULKHEAD_UNLIMITED G_MAXUINT

/* @name shows in the messages about its limits. */
MCP_PRIVATE_API
McpBulkhead *mcp_bulkhead_new (const char *name);
McpBulkhead *mcp_bulkhead_ref (McpBulkhead *self);
MCP_PRIVATE_API
void mcp_bulkhead_unref (McpBulkhead *self);
/* MCP_BULKHEAD_INHERIT, the default, follows McpServer:max-concurrency. */
MCP_PRIVATE_API
void mcp_bulkhead_set_max_concurrency (McpBulkhead *self, guint max_concurrency);
/* The deadline of features that have none of their own. 0 follows McpServer:timeout. */
MCP_PRIVATE_API
void mcp_bulkhead_set_timeout (McpBulkhead *self, double seconds);

/* Adds any feature, for @peer alone if that is given, under @exposed_name if that is given, in
 * @bulkhead if that is given. Fails with G_IO_ERROR_EXISTS on a name clash. Takes @user_data even
 * on failure; @destroy runs on the server's context once the feature is removed and its last call
 * has ended. Clients hear once of all the changes that one main loop dispatch makes. */
MCP_PRIVATE_API
gboolean mcp_server_add_full (McpServer *self,
                              McpFeature *feature,
                              McpPeer *peer,
                              const char *exposed_name,
                              McpBulkhead *bulkhead,
                              McpHandler handler,
                              gpointer user_data,
                              GDestroyNotify destroy,
                              GError **error);

/* Interceptors with a @rank come after those without, sorted by it. A plugin gives its name, so
 * that a reload leaves the order as it was. */
guint mcp_server_add_ranked_interceptor (McpServer *self,
                                         const char *rank,
                                         McpHandler interceptor,
                                         gpointer user_data,
                                         GDestroyNotify destroy);

/* The feature of @type with that exposed name, URI or URI template that a new one for @peer, or
 * with NULL for everyone, would clash with. */
McpFeature *mcp_server_lookup (McpServer *self, McpPeer *peer, GType type, const char *key);

typedef void (*McpFeatureFunc) (McpFeature *feature, const char *exposed_name, gpointer user_data);

/* Visits tools, resources, templates and prompts, each in the order of listing. */
MCP_PRIVATE_API
void mcp_server_foreach (McpServer *self, McpFeatureFunc func, gpointer user_data);

/* While something is loading, each listing and each request for a feature that is not known yet
 * waits for it, for at most 5 s. Calls nest. */
MCP_PRIVATE_API
void mcp_server_begin_loading (McpServer *self);
MCP_PRIVATE_API
void mcp_server_end_loading (McpServer *self);
/* What the error for an unknown feature adds about its cause, or NULL. */
void mcp_server_set_load_hint (McpServer *self, const char *hint);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpBulkhead, mcp_bulkhead_unref)

G_END_DECLS
