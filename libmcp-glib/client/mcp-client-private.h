/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "client/mcp-dispatcher-private.h"
#include "client/mcp-waiter-private.h"
#include "runtime/mcp-completion-private.h"

G_BEGIN_DECLS

/* A client is its settings and two parts. The connection has what all its operations share, and the
 * dispatcher drives that connection. */
McpConnection *mcp_client_get_connection (McpClient *self);
McpDispatcher *mcp_client_get_dispatcher (McpClient *self);

/* For the blocking forms of its functions. */
McpWaiter mcp_client_begin_waiting (McpClient *self);

/* The operation of the _async function @tag, for the caller to fill in and submit. */
#define mcp_client_new_operation(self, method, kind, call, cancellable, callback, user_data, tag) \
  mcp_operation_new_for_task (mcp_client_get_connection (self), method, kind, call,               \
                              mcp_call_task_new (self, cancellable, callback, user_data, tag))

G_END_DECLS
