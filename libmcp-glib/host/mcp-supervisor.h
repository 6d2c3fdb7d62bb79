/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "client/mcp-client.h"

G_BEGIN_DECLS

/**
 * McpSupervisorState:
 * @MCP_SUPERVISOR_STATE_STOPPED: it was never started, or was stopped
 * @MCP_SUPERVISOR_STATE_STARTING: the connection is being opened
 * @MCP_SUPERVISOR_STATE_READY: the connection is open
 * @MCP_SUPERVISOR_STATE_FAILED: it waits to start again
 *
 * Where a supervised connection stands.
 *
 * Since: 1.2
 */
typedef enum
{
  MCP_SUPERVISOR_STATE_STOPPED,
  MCP_SUPERVISOR_STATE_STARTING,
  MCP_SUPERVISOR_STATE_READY,
  MCP_SUPERVISOR_STATE_FAILED,
} McpSupervisorState;

#define MCP_TYPE_SUPERVISOR_STATE (mcp_supervisor_state_get_type ())

MCP_AVAILABLE_IN_1_2
GType mcp_supervisor_state_get_type (void);

#define MCP_TYPE_SUPERVISOR (mcp_supervisor_get_type ())

MCP_AVAILABLE_IN_1_2
G_DECLARE_FINAL_TYPE (McpSupervisor, mcp_supervisor, MCP, SUPERVISOR, GObject)

MCP_AVAILABLE_IN_1_2
McpSupervisor *mcp_supervisor_new (const char *name, double ping_timeout);
MCP_AVAILABLE_IN_1_2
McpSupervisorState mcp_supervisor_get_state (McpSupervisor *self);
MCP_AVAILABLE_IN_1_2
gboolean mcp_supervisor_is_running (McpSupervisor *self);
MCP_AVAILABLE_IN_1_2
McpClient *mcp_supervisor_get_client (McpSupervisor *self);
MCP_AVAILABLE_IN_1_2
const GError *mcp_supervisor_get_failure (McpSupervisor *self);
MCP_AVAILABLE_IN_1_2
double mcp_supervisor_get_delay (McpSupervisor *self);
MCP_AVAILABLE_IN_1_2
void mcp_supervisor_note_success (McpSupervisor *self);
MCP_AVAILABLE_IN_1_2
void mcp_supervisor_fail (McpSupervisor *self, const GError *error);
MCP_AVAILABLE_IN_1_2
void mcp_supervisor_start (McpSupervisor *self);
MCP_AVAILABLE_IN_1_2
void mcp_supervisor_stop (McpSupervisor *self);
MCP_AVAILABLE_IN_1_2
void mcp_supervisor_suspect (McpSupervisor *self, gint64 sent_time);
MCP_AVAILABLE_IN_1_2
gboolean mcp_supervisor_is_mute (McpSupervisor *self, gint64 since, double seconds);

G_END_DECLS
