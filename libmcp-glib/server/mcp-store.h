/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server/mcp-store-operation.h"

G_BEGIN_DECLS

#define MCP_TYPE_STORE (mcp_store_get_type ())

MCP_AVAILABLE_IN_1_2
G_DECLARE_DERIVABLE_TYPE (McpStore, mcp_store, MCP, STORE, GObject)

struct _McpStoreClass
{
  GObjectClass parent_class;

  /**
   * McpStoreClass::read:
   * @self: a store
   * @operation: has the key
   * @error: return location for an error
   *
   * Looks a record up, and answers @operation with [method@StoreOperation.return_record] or
   * [method@StoreOperation.return_absent].
   *
   * Returns: `TRUE` if @operation is or will be answered, or `FALSE` to fail it with @error
   *
   * Since: 1.2
   */
  gboolean (*read) (McpStore *self, McpStoreOperation *operation, GError **error);

  /**
   * McpStoreClass::swap:
   * @self: a store
   * @operation: has the key, the version to expect and the new record
   * @error: return location for an error
   *
   * Writes or deletes a record if it still has the version that was read, and answers @operation
   * with [method@StoreOperation.return_swapped].
   *
   * Returns: `TRUE` if @operation is or will be answered, or `FALSE` to fail it with @error
   *
   * Since: 1.2
   */
  gboolean (*swap) (McpStore *self, McpStoreOperation *operation, GError **error);

  /*< private >*/
  gpointer padding[8];
};

MCP_AVAILABLE_IN_1_2
gboolean mcp_store_get_shared (McpStore *self);
MCP_AVAILABLE_IN_1_2
void mcp_store_set_shared (McpStore *self, gboolean shared);
MCP_AVAILABLE_IN_1_2
double mcp_store_get_poll_interval (McpStore *self);
MCP_AVAILABLE_IN_1_2
void mcp_store_set_poll_interval (McpStore *self, double seconds);
MCP_AVAILABLE_IN_1_2
gboolean mcp_store_get_available (McpStore *self);
MCP_AVAILABLE_IN_1_2
void mcp_store_set_available (McpStore *self, gboolean available);

MCP_AVAILABLE_IN_1_2
void mcp_store_emit_changed (McpStore *self, const char *key);

G_END_DECLS
