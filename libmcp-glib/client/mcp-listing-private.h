/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "client/mcp-operation-private.h"

G_BEGIN_DECLS

/* Operations that list, across pages, the McpListKind given to mcp_listing_attach(). Their value is
 * a GPtrArray of McpFeature. */
void mcp_listing_attach (McpOperation *operation, McpListKind kind);
void mcp_listing_begin (McpOperation *operation);

const char *mcp_list_kind_get_method (McpListKind kind);

/* The McpRecoverFunc of a tool call, for a tool that mirrors arguments in headers. */
gboolean mcp_listing_learn_headers (McpOperation *operation,
                                    const GError *error,
                                    const McpJson *data);

G_END_DECLS
