/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http/upstream/mcp-upstream-call.h"

G_BEGIN_DECLS

#define MCP_TYPE_UPSTREAM (mcp_upstream_get_type ())

MCP_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (McpUpstream, mcp_upstream, MCP, UPSTREAM, GObject)

MCP_AVAILABLE_IN_ALL
McpUpstream *mcp_upstream_new (void);
MCP_AVAILABLE_IN_ALL
gboolean mcp_upstream_set_allowed_hosts (McpUpstream *self,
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
