/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "runtime/mcp-context-queue-private.h"
#include "runtime/mcp-watchdog-private.h"
#include "server/mcp-catalog-private.h"
#include "server/mcp-interceptors-private.h"
#include "server/mcp-peers-private.h"
#include "server/mcp-server-private.h"
#include "server/mcp-stats-private.h"
#include "server/mcp-store-queue-private.h"
#include "server/mcp-subscriptions-private.h"
#include "server/mcp-task-private.h"

G_BEGIN_DECLS

/* Shared by the files of this folder only. Other threads may read the context, the context queue
 * and the policy; the rest belongs to the context. */
struct _McpServer
{
  GObject parent_instance;

  GMainContext *context;
  GThread *creator; /* only to compare with */
  McpTimerQueue *timers;
  McpContextQueue *context_queue;
  McpServerPolicy policy;

  char *name;
  char *version;
  char *title;
  char *instructions;
  GString *icons; /* JSON objects, with commas between them */
  GString *info;  /* the serverInfo object */
  GBytes *signing_key;
  gboolean is_delegate;

  McpBulkhead *bulkhead; /* of the features that belong to no plugin */
  McpCatalog catalog;
  McpInterceptors *interceptors;
  guint last_interceptor_id;
  McpSubscriptions subscriptions;
  McpTasks tasks;
  McpStoreQueue *store;
  GHashTable *claims; /* store key → McpClaim of the call that runs under an idempotency key */

  McpStats stats;
  McpWatchdog *watchdog;
  GTree *allowances; /* caller → its place under the rate limit */
  int n_allowances_kept;

  GQueue sessions;
  McpPeers *peers;
  JsonObject *extensions; /* those that are declared */
  GString *spare_buffer;
};

/* An empty buffer for one outgoing message. Reuse spares most messages an allocation. */
GString *mcp_server_take_buffer (McpServer *self);
void mcp_server_return_buffer (McpServer *self, GString *buffer);

/* Drops a reference from any thread. If it is the last, the server is still freed on its own. */
void mcp_server_release (McpServer *self);

void mcp_server_install_properties (GObjectClass *klass);
void mcp_server_update_info (McpServer *self);
GBytes *mcp_server_get_signing_key (McpServer *self);
void mcp_server_add_session (McpServer *self, McpSession *session);
void mcp_server_remove_session (McpServer *self, McpSession *session);
void mcp_server_emit_notification (McpServer *self,
                                   McpPeer *peer,
                                   McpJsonDocument *document,
                                   const McpMessage *message);
void mcp_server_emit_subscription_changed (McpServer *self, const char *uri, gboolean subscribed);

/* Whether ::call-finished has a handler. */
gboolean mcp_server_is_observed (McpServer *self);
void mcp_server_emit_call_finished (McpServer *self,
                                    McpRequest *request,
                                    const char *outcome,
                                    gint64 start,
                                    double duration,
                                    double limit);
void mcp_server_emit_timeout_alarm (McpServer *self,
                                    const char *tool,
                                    gboolean raised,
                                    double share);

G_END_DECLS
