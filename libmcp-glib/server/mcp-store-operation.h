/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/**
 * McpHolder:
 * @MCP_HOLDER_NOBODY: the work has ended
 * @MCP_HOLDER_SELF: the server that asks
 * @MCP_HOLDER_OTHER: another server, which still runs
 * @MCP_HOLDER_DEAD: a server that has stopped since
 *
 * Who does the work that a record in a [class@Store] stands for.
 *
 * Since: 1.2
 */
typedef enum
{
  MCP_HOLDER_NOBODY,
  MCP_HOLDER_SELF,
  MCP_HOLDER_OTHER,
  MCP_HOLDER_DEAD,
} McpHolder;

#define MCP_TYPE_HOLDER (mcp_holder_get_type ())
#define MCP_TYPE_STORE_OPERATION (mcp_store_operation_get_type ())

MCP_AVAILABLE_IN_1_2
GType mcp_holder_get_type (void);

MCP_AVAILABLE_IN_1_2
G_DECLARE_FINAL_TYPE (McpStoreOperation, mcp_store_operation, MCP, STORE_OPERATION, GObject)

MCP_AVAILABLE_IN_1_2
const char *mcp_store_operation_get_key (McpStoreOperation *self);
MCP_AVAILABLE_IN_1_2
const char *mcp_store_operation_get_value (McpStoreOperation *self);
MCP_AVAILABLE_IN_1_2
gint64 mcp_store_operation_get_expiry (McpStoreOperation *self);
MCP_AVAILABLE_IN_1_2
McpHolder mcp_store_operation_get_holder (McpStoreOperation *self);
MCP_AVAILABLE_IN_1_2
gint64 mcp_store_operation_get_version (McpStoreOperation *self);

MCP_AVAILABLE_IN_1_2
void mcp_store_operation_return_record (McpStoreOperation *self,
                                        const char *value,
                                        gint64 expiry,
                                        McpHolder holder,
                                        gint64 version);
MCP_AVAILABLE_IN_1_2
void mcp_store_operation_return_absent (McpStoreOperation *self);
MCP_AVAILABLE_IN_1_2
void mcp_store_operation_return_swapped (McpStoreOperation *self, gboolean swapped);
MCP_AVAILABLE_IN_1_2
void mcp_store_operation_return_error (McpStoreOperation *self, const GError *error);

G_END_DECLS
