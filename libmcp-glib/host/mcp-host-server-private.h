/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "host/mcp-host-server.h"
#include "host/mcp-supervisor.h"
#include "host/mcp-target-private.h"

G_BEGIN_DECLS

/* Takes @target. */
McpHostServer *mcp_host_server_new_for_target (const char *name, McpTarget *target);

const McpTarget *mcp_host_server_get_target (McpHostServer *self);
const char *mcp_host_server_get_identity (McpHostServer *self);
/* Of McpTool; NULL if it offers none. */
GPtrArray *mcp_host_server_get_tools (McpHostServer *self);
McpSupervisor *mcp_host_server_get_supervisor (McpHostServer *self);
gboolean mcp_host_server_has_client (McpHostServer *self, McpClient *client);

/* It runs only while it is attached to a host. @state_directory may be NULL. */
void mcp_host_server_attach (McpHostServer *self, const char *state_directory);
void mcp_host_server_detach (McpHostServer *self);
gboolean mcp_host_server_is_attached (McpHostServer *self);

/* Starts it if it is idle, and waits until it is ready or has failed. */
void mcp_host_server_wait_async (McpHostServer *self,
                                 GCancellable *cancellable,
                                 GAsyncReadyCallback callback,
                                 gpointer user_data);
gboolean mcp_host_server_wait_finish (McpHostServer *self, GAsyncResult *result, GError **error);

/* Around each call, so that a busy server is not stopped and one that hangs is. The first gives the
 * @sent_time for the second. */
gint64 mcp_host_server_begin_call (McpHostServer *self);
void mcp_host_server_end_call (McpHostServer *self, gint64 sent_time, const GError *error);

G_END_DECLS
