/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "client/mcp-operation-private.h"

G_BEGIN_DECLS

/* Operations that list, across pages, the McpListKind given to mcp_listing_attach(). Their value is
 * a GPtrArray of McpFeature. */
void mcp_listing_attach (McpOperation *operation, McpListKind kind);
void mcp_listing_begin (McpOperation *operation);

#define MCP_N_LIST_KINDS (MCP_LIST_KIND_PROMPTS + 1)

const char *mcp_list_kind_get_method (McpListKind kind);
/* The member of a result that has the entries, and their type. */
const char *mcp_list_kind_get_member (McpListKind kind);
GType mcp_list_kind_get_feature_type (McpListKind kind);

/* The McpRecoverFunc of a tool call, for a tool that mirrors arguments in headers. */
gboolean mcp_listing_learn_headers (McpOperation *operation,
                                    const GError *error,
                                    const McpJson *data);

G_END_DECLS
