/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server/mcp-server.h"

G_BEGIN_DECLS

MCP_AVAILABLE_IN_ALL
void mcp_server_add_action (McpServer *self,
                            GActionGroup *group,
                            const char *action_name,
                            const char *tool_name,
                            const char *description,
                            McpToolHints hints);
MCP_AVAILABLE_IN_ALL
void mcp_server_export (McpServer *self, GApplication *application);

MCP_AVAILABLE_IN_ALL
void mcp_connect_to_application_async (const char *application_id,
                                       double timeout,
                                       GCancellable *cancellable,
                                       GAsyncReadyCallback callback,
                                       gpointer user_data);
MCP_AVAILABLE_IN_ALL
GIOStream *mcp_connect_to_application_finish (GAsyncResult *result, GError **error);
MCP_AVAILABLE_IN_ALL
GIOStream *mcp_connect_to_application (const char *application_id,
                                       double timeout,
                                       GCancellable *cancellable,
                                       GError **error);

MCP_AVAILABLE_IN_ALL
char *mcp_find_session_bus (GError **error);

G_END_DECLS
