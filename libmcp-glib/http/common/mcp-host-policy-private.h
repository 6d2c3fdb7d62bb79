/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/* An immutable allow-list; mcp_upstream_set_allowed_hosts() describes the entries. Nothing here
 * touches the network. */
typedef struct _McpHostPolicy McpHostPolicy;

McpHostPolicy *mcp_host_policy_new (const char *const *entries, GError **error);
/* The same, but every public address is allowed as well. */
McpHostPolicy *mcp_host_policy_new_public (const char *const *entries, GError **error);
McpHostPolicy *mcp_host_policy_ref (McpHostPolicy *self);
void mcp_host_policy_unref (McpHostPolicy *self);

/* A proxy hides the address, so a policy that lists every host allows none. */
gboolean mcp_host_policy_allows_proxy (McpHostPolicy *self);

/* For the host of a URL, before it is looked up. */
gboolean mcp_host_policy_check_host (McpHostPolicy *self,
                                     const char *host,
                                     guint16 port,
                                     GError **error);

/* For each address that the look-up gave, before it is connected to. */
gboolean mcp_host_policy_check_address (McpHostPolicy *self,
                                        GInetAddress *address,
                                        guint16 port,
                                        GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpHostPolicy, mcp_host_policy_unref)

G_END_DECLS
