/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "host/mcp-host-server.h"
#include "host/mcp-target-private.h"

G_BEGIN_DECLS

/* Takes @target. */
McpHostServer *mcp_host_server_new_for_target (const char *name, McpTarget *target);

const McpTarget *mcp_host_server_get_target (McpHostServer *self);
const char *mcp_host_server_get_identity (McpHostServer *self);
gboolean mcp_host_server_has_client (McpHostServer *self, McpClient *client);

/* It runs only while it is attached to a host. @state_directory may be NULL. */
void mcp_host_server_attach (McpHostServer *self, const char *state_directory);
/* With @drain, its calls may end first. */
void mcp_host_server_detach (McpHostServer *self, gboolean drain);
/* Takes @task, which returns TRUE once nothing is left of a detached server. */
void mcp_host_server_await_end (McpHostServer *self, GTask *task);
gboolean mcp_host_server_is_attached (McpHostServer *self);

/* Starts it if it is idle, and waits until it is ready or has failed. */
void mcp_host_server_wait_async (McpHostServer *self,
                                 GCancellable *cancellable,
                                 GAsyncReadyCallback callback,
                                 gpointer user_data);
gboolean mcp_host_server_wait_finish (McpHostServer *self, GAsyncResult *result, GError **error);

G_END_DECLS
