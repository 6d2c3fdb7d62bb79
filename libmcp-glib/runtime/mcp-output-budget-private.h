/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/* One limit on the output that waits for slow readers, for all connections of the process.
 *
 * Each connection has an account. When a message does not fit, the connections whose readers have
 * taken nothing for a second are closed, the stalest first. If it still does not fit, the message
 * is refused. An account is used from the thread that runs its context. */
typedef struct _McpOutputAccount McpOutputAccount;

#define MCP_OUTPUT_BUDGET_DEFAULT ((gsize) 128 * 1024 * 1024)

/* Closes the connection and drops its output. It is never called from within these functions. */
typedef void (*McpOutputEvictFunc) (gpointer user_data);

MCP_PRIVATE_API
void mcp_output_budget_set_limit (gsize bytes);

/* @context is NULL for the global default one. */
MCP_PRIVATE_API
McpOutputAccount *mcp_output_account_new (GMainContext *context,
                                          McpOutputEvictFunc evict,
                                          gpointer user_data);
MCP_PRIVATE_API
void mcp_output_account_free (McpOutputAccount *self);

/* Before a message is queued. A short one, such as the refusal itself, is always let through, and
 * so is any message while nothing waits. Fails with MCP_ERROR_OVERLOADED, naming the limit. */
MCP_PRIVATE_API
gboolean mcp_output_account_reserve (McpOutputAccount *self, gsize length, GError **error);
/* After each attempt to write: how many bytes still wait. It is cheap if that has not changed. */
MCP_PRIVATE_API
void mcp_output_account_update (McpOutputAccount *self, gsize unsent);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpOutputAccount, mcp_output_account_free)

G_END_DECLS
