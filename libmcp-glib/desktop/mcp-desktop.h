/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "client/mcp-client.h"
#include "server/mcp-server.h"

G_BEGIN_DECLS

/**
 * MCP_PROTECTED_MARK:
 *
 * Two invisible characters that keep agents out. While any control of an application has them in
 * its accessible description, the `desktop` module neither shows nor operates that application.
 *
 * Since: 1.2
 */
#define MCP_PROTECTED_MARK "\342\201\243\342\201\243"

MCP_AVAILABLE_IN_ALL
void mcp_server_add_action (McpServer *self,
                            GActionGroup *group,
                            const char *action_name,
                            const char *tool_name,
                            const char *description,
                            McpToolHints hints);
MCP_AVAILABLE_IN_ALL
void mcp_server_export (McpServer *self, GApplication *application);
MCP_AVAILABLE_IN_1_2
gboolean mcp_server_export_on_connection (McpServer *self,
                                          GDBusConnection *connection,
                                          const char *object_path,
                                          GError **error);
MCP_AVAILABLE_IN_1_2
void mcp_server_unexport (McpServer *self);

MCP_AVAILABLE_IN_1_2
GList *mcp_list_applications (void);
MCP_AVAILABLE_IN_1_2
McpClient *mcp_client_new_for_application (const char *application_id);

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
