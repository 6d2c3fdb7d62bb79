/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "runtime/mcp-context-queue-private.h"
#include "runtime/mcp-timer-private.h"
#include "runtime/mcp-watchdog-private.h"
#include "runtime/mcp-workers-private.h"
#include "server/admission/mcp-interceptors-private.h"
#include "server/mcp-server-private.h"

G_BEGIN_DECLS

typedef struct _McpCatalog McpCatalog;
typedef struct _McpClaims McpClaims;
typedef struct _McpLoading McpLoading;
typedef struct _McpPeers McpPeers;
typedef struct _McpRateLimiter McpRateLimiter;
typedef struct _McpStats McpStats;
typedef struct _McpSubscriptions McpSubscriptions;
typedef struct _McpTasks McpTasks;

/* How a tool call ended. */
typedef struct
{
  const char *outcome; /* "ok", "error", "cancelled", a kind of failure, and so on */
  gint64 duration;
  double limit;
} McpCallEnd;

/* What the parts of a server have in common, so that none has to know the server. Other threads
 * may read the context, the queue and the policy; the rest belongs to the context. */
typedef struct
{
  McpServer *server; /* which embeds this */
  void (*tool_call_ended) (McpServer *server, McpRequest *request, const McpCallEnd *end);

  GMainContext *context;
  GThread *creator; /* only to compare with */
  McpTimerQueue *timers;
  McpContextQueue *queue;
  McpWorkers checkers; /* for schema checks that are too slow for the loop */
  McpWatchdog *watchdog;
  GString *spare_buffer;

  McpServerPolicy policy;
  McpInterceptors *interceptors;
  GString *info; /* the serverInfo object */
  GBytes *secret;
  gboolean is_delegate;
  gboolean lists_only_pinned_tools;
  char *instructions;
  JsonObject *extensions; /* those that are declared */

  /* The parts, which the server makes and frees. */
  McpBulkhead *bulkhead; /* of the features that belong to no plugin */
  McpCatalog *catalog;
  McpClaims *claims;
  McpLoading *loading;
  McpPeers *peers;
  McpRateLimiter *rate_limiter;
  McpStats *stats;
  McpSubscriptions *subscriptions;
  McpTasks *tasks;
} McpServices;

McpServices *mcp_server_get_services (McpServer *self);

/* On the thread-default main context. */
void mcp_services_init (McpServices *self, McpServer *server);
void mcp_services_clear (McpServices *self);

/* Keeps the server alive. */
static inline McpServices *
mcp_services_hold (McpServices *self)
{
  g_object_ref (self->server);
  return self;
}

/* From any thread. If this was the last hold, the server is still freed on its own. */
void mcp_services_release (McpServices *self);

static inline gboolean
mcp_services_in_context (McpServices *self)
{
  return g_main_context_is_owner (self->context);
}

/* An empty buffer for one outgoing message. Reuse spares most messages an allocation. */
GString *mcp_services_take_buffer (McpServices *self);
void mcp_services_return_buffer (McpServices *self, GString *buffer);

/* McpServer:signing-key, or else a random one. */
GBytes *mcp_services_get_secret (McpServices *self);

G_END_DECLS
