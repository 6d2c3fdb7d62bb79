/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http/upstream/mcp-upstream-call.h"

G_BEGIN_DECLS

#define MCP_TYPE_UPSTREAM (mcp_upstream_get_type ())

MCP_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (McpUpstream, mcp_upstream, MCP, UPSTREAM, GObject)

MCP_AVAILABLE_IN_ALL
McpUpstream *mcp_upstream_new (void);

MCP_AVAILABLE_IN_1_2
double mcp_upstream_get_pool_timeout (McpUpstream *self);
MCP_AVAILABLE_IN_1_2
void mcp_upstream_set_pool_timeout (McpUpstream *self, double seconds);
MCP_AVAILABLE_IN_1_2
double mcp_upstream_get_connect_timeout (McpUpstream *self);
MCP_AVAILABLE_IN_1_2
void mcp_upstream_set_connect_timeout (McpUpstream *self, double seconds);
MCP_AVAILABLE_IN_1_2
double mcp_upstream_get_write_timeout (McpUpstream *self);
MCP_AVAILABLE_IN_1_2
void mcp_upstream_set_write_timeout (McpUpstream *self, double seconds);
MCP_AVAILABLE_IN_1_2
double mcp_upstream_get_read_timeout (McpUpstream *self);
MCP_AVAILABLE_IN_1_2
void mcp_upstream_set_read_timeout (McpUpstream *self, double seconds);
MCP_AVAILABLE_IN_1_2
guint mcp_upstream_get_retries (McpUpstream *self);
MCP_AVAILABLE_IN_1_2
void mcp_upstream_set_retries (McpUpstream *self, guint retries);
MCP_AVAILABLE_IN_1_2
guint mcp_upstream_get_max_connections (McpUpstream *self);
MCP_AVAILABLE_IN_1_2
void mcp_upstream_set_max_connections (McpUpstream *self, guint count);
MCP_AVAILABLE_IN_1_2
guint mcp_upstream_get_max_bytes (McpUpstream *self);
MCP_AVAILABLE_IN_1_2
void mcp_upstream_set_max_bytes (McpUpstream *self, guint size);
MCP_AVAILABLE_IN_1_2
guint mcp_upstream_get_failure_threshold (McpUpstream *self);
MCP_AVAILABLE_IN_1_2
void mcp_upstream_set_failure_threshold (McpUpstream *self, guint count);
MCP_AVAILABLE_IN_1_2
double mcp_upstream_get_recovery_time (McpUpstream *self);
MCP_AVAILABLE_IN_1_2
void mcp_upstream_set_recovery_time (McpUpstream *self, double seconds);
MCP_AVAILABLE_IN_1_2
GTlsDatabase *mcp_upstream_get_tls_database (McpUpstream *self);
MCP_AVAILABLE_IN_1_2
void mcp_upstream_set_tls_database (McpUpstream *self, GTlsDatabase *database);

MCP_AVAILABLE_IN_ALL
gboolean mcp_upstream_set_allowed_hosts (McpUpstream *self,
                                         const char *const *hosts,
                                         GError **error);
MCP_AVAILABLE_IN_1_2
gboolean mcp_upstream_set_allowed_redirects (McpUpstream *self,
                                             const char *const *hosts,
                                             GError **error);

MCP_AVAILABLE_IN_ALL
void mcp_upstream_send_async (McpUpstream *self,
                              McpUpstreamCall *call,
                              GCancellable *cancellable,
                              GAsyncReadyCallback callback,
                              gpointer user_data);
MCP_AVAILABLE_IN_ALL
gboolean mcp_upstream_send_finish (McpUpstream *self, GAsyncResult *result, GError **error);

G_END_DECLS
