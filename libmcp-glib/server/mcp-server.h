/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "protocol/mcp-custom-method.h"
#include "protocol/mcp-prompt.h"
#include "protocol/mcp-resource.h"
#include "protocol/mcp-tool.h"
#include "server/mcp-request.h"
#include "server/mcp-session.h"
#include "server/mcp-store.h"

G_BEGIN_DECLS

#define MCP_TYPE_SERVER (mcp_server_get_type ())

MCP_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (McpServer, mcp_server, MCP, SERVER, GObject)

MCP_AVAILABLE_IN_ALL
McpServer *mcp_server_new (const char *name, const char *version);
MCP_AVAILABLE_IN_ALL
void mcp_server_add_icon (McpServer *self,
                          const char *uri,
                          const char *mime_type,
                          const char *size);

MCP_AVAILABLE_IN_ALL
gboolean mcp_server_add_tool (McpServer *self,
                              McpTool *tool,
                              McpHandler handler,
                              gpointer user_data,
                              GDestroyNotify destroy,
                              GError **error);
MCP_AVAILABLE_IN_ALL
gboolean mcp_server_add_resource (McpServer *self,
                                  McpResource *resource,
                                  McpHandler handler,
                                  gpointer user_data,
                                  GDestroyNotify destroy,
                                  GError **error);
MCP_AVAILABLE_IN_ALL
gboolean mcp_server_add_prompt (McpServer *self,
                                McpPrompt *prompt,
                                McpHandler handler,
                                gpointer user_data,
                                GDestroyNotify destroy,
                                GError **error);
MCP_AVAILABLE_IN_1_2
gboolean mcp_server_add_feature (McpServer *self,
                                 McpFeature *feature,
                                 McpPeer *peer,
                                 McpHandler handler,
                                 gpointer user_data,
                                 GDestroyNotify destroy,
                                 GError **error);
MCP_AVAILABLE_IN_ALL
void mcp_server_set_completer (McpServer *self,
                               McpFeature *feature,
                               McpHandler handler,
                               gpointer user_data,
                               GDestroyNotify destroy);
MCP_AVAILABLE_IN_1_2
gboolean mcp_server_mount (McpServer *self, McpServer *other, const char *prefix, GError **error);
MCP_AVAILABLE_IN_ALL
gboolean mcp_server_remove (McpServer *self, McpFeature *feature);
MCP_AVAILABLE_IN_ALL
McpTool *mcp_server_lookup_tool (McpServer *self, const char *name);
MCP_AVAILABLE_IN_1_2
McpResource *mcp_server_find_resource (McpServer *self, const char *uri, McpPeer *peer);
MCP_AVAILABLE_IN_1_2
GPtrArray *mcp_server_list_features (McpServer *self, GType type, McpRequest *request);
MCP_AVAILABLE_IN_1_2
const char *mcp_server_get_feature_name (McpServer *self, McpFeature *feature);
MCP_AVAILABLE_IN_1_2
void mcp_server_declare_extension (McpServer *self, const char *id, JsonNode *settings);
MCP_AVAILABLE_IN_1_2
void mcp_server_notify_peer_resource_updated (McpServer *self, McpPeer *peer, const char *uri);
MCP_AVAILABLE_IN_ALL
void mcp_server_notify_resource_updated (McpServer *self, const char *uri);
MCP_AVAILABLE_IN_ALL
char **mcp_server_dup_subscribed_uris (McpServer *self);

MCP_AVAILABLE_IN_1_2
guint mcp_server_add_interceptor (McpServer *self,
                                  McpHandler interceptor,
                                  gpointer user_data,
                                  GDestroyNotify destroy);
MCP_AVAILABLE_IN_1_2
void mcp_server_remove_interceptor (McpServer *self, guint id);

MCP_AVAILABLE_IN_1_2
McpStore *mcp_server_get_store (McpServer *self);
MCP_AVAILABLE_IN_1_2
void mcp_server_set_store (McpServer *self, McpStore *store);

MCP_AVAILABLE_IN_ALL
JsonNode *mcp_server_dup_stats (McpServer *self);

MCP_AVAILABLE_IN_1_2
GPtrArray *mcp_server_list_peers (McpServer *self);
MCP_AVAILABLE_IN_1_2
guint mcp_server_get_n_sessions (McpServer *self);

MCP_AVAILABLE_IN_ALL
McpSession *mcp_server_serve (McpServer *self, GIOStream *stream);
MCP_AVAILABLE_IN_ALL
gboolean mcp_server_run_stdio (McpServer *self, GError **error);
MCP_AVAILABLE_IN_ALL
void mcp_server_close (McpServer *self);

/* Properties */

MCP_AVAILABLE_IN_1_2
const char *mcp_server_get_name (McpServer *self);
MCP_AVAILABLE_IN_1_2
const char *mcp_server_get_version (McpServer *self);
MCP_AVAILABLE_IN_1_2
const char *mcp_server_get_title (McpServer *self);
MCP_AVAILABLE_IN_1_2
const char *mcp_server_get_instructions (McpServer *self);
MCP_AVAILABLE_IN_1_2
void mcp_server_set_title (McpServer *self, const char *value);
MCP_AVAILABLE_IN_1_2
void mcp_server_set_instructions (McpServer *self, const char *value);
MCP_AVAILABLE_IN_1_2
void mcp_server_set_signing_key (McpServer *self, GBytes *value);
MCP_AVAILABLE_IN_1_2
double mcp_server_get_timeout (McpServer *self);
MCP_AVAILABLE_IN_1_2
void mcp_server_set_timeout (McpServer *self, double value);
MCP_AVAILABLE_IN_1_2
double mcp_server_get_drain_timeout (McpServer *self);
MCP_AVAILABLE_IN_1_2
void mcp_server_set_drain_timeout (McpServer *self, double value);
MCP_AVAILABLE_IN_1_2
double mcp_server_get_input_timeout (McpServer *self);
MCP_AVAILABLE_IN_1_2
void mcp_server_set_input_timeout (McpServer *self, double value);
MCP_AVAILABLE_IN_1_2
double mcp_server_get_task_timeout (McpServer *self);
MCP_AVAILABLE_IN_1_2
void mcp_server_set_task_timeout (McpServer *self, double value);
MCP_AVAILABLE_IN_1_2
double mcp_server_get_retention (McpServer *self);
MCP_AVAILABLE_IN_1_2
void mcp_server_set_retention (McpServer *self, double value);
MCP_AVAILABLE_IN_1_2
double mcp_server_get_cache_ttl (McpServer *self);
MCP_AVAILABLE_IN_1_2
void mcp_server_set_cache_ttl (McpServer *self, double value);
MCP_AVAILABLE_IN_1_2
guint mcp_server_get_max_message_size (McpServer *self);
MCP_AVAILABLE_IN_1_2
void mcp_server_set_max_message_size (McpServer *self, guint value);
MCP_AVAILABLE_IN_1_2
guint mcp_server_get_max_depth (McpServer *self);
MCP_AVAILABLE_IN_1_2
void mcp_server_set_max_depth (McpServer *self, guint value);
MCP_AVAILABLE_IN_1_2
guint mcp_server_get_max_concurrency (McpServer *self);
MCP_AVAILABLE_IN_1_2
void mcp_server_set_max_concurrency (McpServer *self, guint value);
MCP_AVAILABLE_IN_1_2
guint mcp_server_get_max_queued (McpServer *self);
MCP_AVAILABLE_IN_1_2
void mcp_server_set_max_queued (McpServer *self, guint value);
MCP_AVAILABLE_IN_1_2
guint mcp_server_get_max_pending (McpServer *self);
MCP_AVAILABLE_IN_1_2
void mcp_server_set_max_pending (McpServer *self, guint value);
MCP_AVAILABLE_IN_1_2
guint mcp_server_get_max_backlog (McpServer *self);
MCP_AVAILABLE_IN_1_2
void mcp_server_set_max_backlog (McpServer *self, guint value);
MCP_AVAILABLE_IN_1_2
guint mcp_server_get_max_input_rounds (McpServer *self);
MCP_AVAILABLE_IN_1_2
void mcp_server_set_max_input_rounds (McpServer *self, guint value);
MCP_AVAILABLE_IN_1_2
guint mcp_server_get_max_subscriptions (McpServer *self);
MCP_AVAILABLE_IN_1_2
void mcp_server_set_max_subscriptions (McpServer *self, guint value);
MCP_AVAILABLE_IN_1_2
guint mcp_server_get_max_tasks (McpServer *self);
MCP_AVAILABLE_IN_1_2
void mcp_server_set_max_tasks (McpServer *self, guint value);
MCP_AVAILABLE_IN_1_2
guint mcp_server_get_page_size (McpServer *self);
MCP_AVAILABLE_IN_1_2
void mcp_server_set_page_size (McpServer *self, guint value);
MCP_AVAILABLE_IN_1_2
guint mcp_server_get_rate_burst (McpServer *self);
MCP_AVAILABLE_IN_1_2
void mcp_server_set_rate_burst (McpServer *self, guint value);
MCP_AVAILABLE_IN_1_2
guint mcp_server_get_alarm_minimum (McpServer *self);
MCP_AVAILABLE_IN_1_2
void mcp_server_set_alarm_minimum (McpServer *self, guint value);
MCP_AVAILABLE_IN_1_2
double mcp_server_get_watchdog_timeout (McpServer *self);
MCP_AVAILABLE_IN_1_2
void mcp_server_set_watchdog_timeout (McpServer *self, double value);
MCP_AVAILABLE_IN_1_2
double mcp_server_get_rate_limit (McpServer *self);
MCP_AVAILABLE_IN_1_2
void mcp_server_set_rate_limit (McpServer *self, double value);
MCP_AVAILABLE_IN_1_2
double mcp_server_get_alarm_threshold (McpServer *self);
MCP_AVAILABLE_IN_1_2
void mcp_server_set_alarm_threshold (McpServer *self, double value);
MCP_AVAILABLE_IN_1_2
gboolean mcp_server_get_coerce_arguments (McpServer *self);
MCP_AVAILABLE_IN_1_2
void mcp_server_set_coerce_arguments (McpServer *self, gboolean value);

G_END_DECLS
