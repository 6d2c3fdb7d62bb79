/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "http/common/mcp-host-policy-private.h"

G_BEGIN_DECLS

#define MCP_TYPE_RESOLVED_HOST (mcp_resolved_host_get_type ())

/* A host whose addresses are looked up and checked once, before anything connects to it. Until
 * then it behaves as any GNetworkAddress. */
G_DECLARE_FINAL_TYPE (McpResolvedHost, mcp_resolved_host, MCP, RESOLVED_HOST, GNetworkAddress)

McpResolvedHost *mcp_resolved_host_new (GUri *url);

/* Blocks, and may go on doing so after a cancellation. Keeps the addresses that @policy, which may
 * be NULL, allows. Fails in G_RESOLVER_ERROR, or with MCP_ERROR_DENIED if none is left. */
gboolean mcp_resolved_host_look_up (McpResolvedHost *self,
                                    McpHostPolicy *policy,
                                    GCancellable *cancellable,
                                    GError **error);

G_END_DECLS
