/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "client/mcp-client.h"
#include "plugin/mcp-plugin.h"

G_BEGIN_DECLS

/**
 * McpHostServerState:
 * @MCP_HOST_SERVER_STATE_IDLE: it does not run: it is lazy, or in no host
 * @MCP_HOST_SERVER_STATE_STARTING: it is being started, or asked for its tools
 * @MCP_HOST_SERVER_STATE_READY: it can be called
 * @MCP_HOST_SERVER_STATE_FAILED: it could not be started, or was lost; it is tried again if that
 * can help
 * @MCP_HOST_SERVER_STATE_NEEDS_LOGIN: it wants [method@HostServer.log_in_async]
 * @MCP_HOST_SERVER_STATE_DISABLED: [property@HostServer:enabled] is off
 *
 * Where one of a host's servers stands.
 *
 * Since: 1.2
 */
typedef enum
{
  MCP_HOST_SERVER_STATE_IDLE,
  MCP_HOST_SERVER_STATE_STARTING,
  MCP_HOST_SERVER_STATE_READY,
  MCP_HOST_SERVER_STATE_FAILED,
  MCP_HOST_SERVER_STATE_NEEDS_LOGIN,
  MCP_HOST_SERVER_STATE_DISABLED,
} McpHostServerState;

#define MCP_TYPE_HOST_SERVER_STATE (mcp_host_server_state_get_type ())

MCP_AVAILABLE_IN_1_2
GType mcp_host_server_state_get_type (void);

#define MCP_TYPE_HOST_SERVER (mcp_host_server_get_type ())

MCP_AVAILABLE_IN_1_2
G_DECLARE_FINAL_TYPE (McpHostServer, mcp_host_server, MCP, HOST_SERVER, GObject)

MCP_AVAILABLE_IN_1_2
McpHostServer *mcp_host_server_new_for_command (const char *name,
                                                const char *const *argv,
                                                const char *const *envp,
                                                const char *cwd);
MCP_AVAILABLE_IN_1_2
McpHostServer *mcp_host_server_new_for_url (const char *name, const char *url, JsonObject *headers);
MCP_AVAILABLE_IN_1_2
McpHostServer *mcp_host_server_new_for_application (const char *name, const char *application_id);
MCP_AVAILABLE_IN_1_2
const char *mcp_host_server_get_name (McpHostServer *self);
MCP_AVAILABLE_IN_1_2
McpHostServerState mcp_host_server_get_state (McpHostServer *self);
MCP_AVAILABLE_IN_1_2
const char *mcp_host_server_get_error (McpHostServer *self);
MCP_AVAILABLE_IN_1_2
const char *mcp_host_server_get_instructions (McpHostServer *self);
MCP_AVAILABLE_IN_1_2
gboolean mcp_host_server_get_enabled (McpHostServer *self);
MCP_AVAILABLE_IN_1_2
gboolean mcp_host_server_get_lazy (McpHostServer *self);
MCP_AVAILABLE_IN_1_2
McpClient *mcp_host_server_get_client (McpHostServer *self);
MCP_AVAILABLE_IN_1_2
char *mcp_host_server_dup_stderr_tail (McpHostServer *self);
MCP_AVAILABLE_IN_1_2
void mcp_host_server_set_enabled (McpHostServer *self, gboolean enabled);
MCP_AVAILABLE_IN_1_2
void mcp_host_server_set_lazy (McpHostServer *self, gboolean lazy);
MCP_AVAILABLE_IN_1_2
void mcp_host_server_restart (McpHostServer *self);
MCP_AVAILABLE_IN_1_2
void mcp_host_server_log_in_async (McpHostServer *self,
                                   GCancellable *cancellable,
                                   GAsyncReadyCallback callback,
                                   gpointer user_data);
MCP_AVAILABLE_IN_1_2
gboolean mcp_host_server_log_in_finish (McpHostServer *self, GAsyncResult *result, GError **error);

/* For programs that pass calls on by themselves */

MCP_AVAILABLE_IN_1_2
McpHostServer *mcp_host_server_new_for_plugin (McpPlugin *plugin, GError **error);
MCP_AVAILABLE_IN_1_2
void mcp_host_server_set_audiences (McpHostServer *self, const char *const *audiences);
MCP_AVAILABLE_IN_1_2
void mcp_host_server_set_idle_timeout (McpHostServer *self, double seconds);
MCP_AVAILABLE_IN_1_2
gboolean mcp_host_server_get_listing (McpHostServer *self);
MCP_AVAILABLE_IN_1_2
const char *mcp_host_server_get_protocol_version (McpHostServer *self);
MCP_AVAILABLE_IN_1_2
JsonNode *mcp_host_server_get_capabilities (McpHostServer *self);
MCP_AVAILABLE_IN_1_2
GPtrArray *mcp_host_server_get_features (McpHostServer *self, McpListKind kind);
MCP_AVAILABLE_IN_1_2
gboolean mcp_host_server_wake (McpHostServer *self, GError **error);
MCP_AVAILABLE_IN_1_2
void mcp_host_server_rest (McpHostServer *self);
MCP_AVAILABLE_IN_1_2
gint64 mcp_host_server_begin_call (McpHostServer *self);
MCP_AVAILABLE_IN_1_2
void mcp_host_server_end_call (McpHostServer *self, gint64 sent_time, const GError *error);
MCP_AVAILABLE_IN_1_2
gboolean mcp_host_server_suspect (McpHostServer *self, gint64 sent_time, gint64 due_time);

G_END_DECLS
