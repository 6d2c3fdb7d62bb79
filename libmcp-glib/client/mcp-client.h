/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gio/gio.h>

#include "client/mcp-call.h"
#include "client/mcp-client-error.h"
#include "client/mcp-inquiry.h"
#include "protocol/mcp-result.h"
#include "server/mcp-server.h"

G_BEGIN_DECLS

/**
 * McpListKind:
 * @MCP_LIST_KIND_TOOLS: tools, as [class@Tool]
 * @MCP_LIST_KIND_RESOURCES: resources, as [class@Resource]
 * @MCP_LIST_KIND_TEMPLATES: resource templates, as [class@Resource]
 * @MCP_LIST_KIND_PROMPTS: prompts, as [class@Prompt]
 *
 * The lists that a server offers.
 */
typedef enum
{
  MCP_LIST_KIND_TOOLS,
  MCP_LIST_KIND_RESOURCES,
  MCP_LIST_KIND_TEMPLATES,
  MCP_LIST_KIND_PROMPTS,
} McpListKind;

#define MCP_TYPE_LIST_KIND (mcp_list_kind_get_type ())
#define MCP_TYPE_CLIENT (mcp_client_get_type ())

MCP_AVAILABLE_IN_ALL
GType mcp_list_kind_get_type (void);

MCP_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (McpClient, mcp_client, MCP, CLIENT, GObject)

MCP_AVAILABLE_IN_ALL
McpClient *mcp_client_new_for_command (const char *const *argv,
                                       const char *const *envp,
                                       const char *cwd);
MCP_AVAILABLE_IN_ALL
McpClient *mcp_client_new_for_stream (GIOStream *stream);
MCP_AVAILABLE_IN_1_2
McpClient *mcp_client_new_for_server (McpServer *server);
MCP_AVAILABLE_IN_1_2
McpClient *mcp_client_new_for_url (const char *url, JsonObject *headers, GError **error);

MCP_AVAILABLE_IN_ALL
void mcp_client_set_timeout (McpClient *self, double seconds);
MCP_AVAILABLE_IN_ALL
void mcp_client_set_tool_timeout (McpClient *self, const char *tool, double seconds);
MCP_AVAILABLE_IN_ALL
void mcp_client_accept_questions (McpClient *self, McpQuestionKind kind);

MCP_AVAILABLE_IN_ALL
const char *mcp_client_get_protocol_version (McpClient *self);
MCP_AVAILABLE_IN_ALL
JsonNode *mcp_client_get_server_info (McpClient *self);
MCP_AVAILABLE_IN_ALL
JsonNode *mcp_client_get_server_capabilities (McpClient *self);
MCP_AVAILABLE_IN_ALL
const char *mcp_client_get_instructions (McpClient *self);
MCP_AVAILABLE_IN_ALL
gboolean mcp_client_get_exit (McpClient *self, int *exit_code, int *signal_number);
MCP_AVAILABLE_IN_ALL
char *mcp_client_dup_stderr_tail (McpClient *self);

MCP_AVAILABLE_IN_ALL
void mcp_client_open_async (McpClient *self,
                            McpCall *call,
                            GCancellable *cancellable,
                            GAsyncReadyCallback callback,
                            gpointer user_data);
MCP_AVAILABLE_IN_ALL
gboolean mcp_client_open_finish (McpClient *self, GAsyncResult *result, GError **error);
MCP_AVAILABLE_IN_ALL
gboolean mcp_client_open (McpClient *self,
                          McpCall *call,
                          GCancellable *cancellable,
                          GError **error);

MCP_AVAILABLE_IN_ALL
void mcp_client_close_async (McpClient *self,
                             GCancellable *cancellable,
                             GAsyncReadyCallback callback,
                             gpointer user_data);
MCP_AVAILABLE_IN_ALL
gboolean mcp_client_close_finish (McpClient *self, GAsyncResult *result, GError **error);
MCP_AVAILABLE_IN_ALL
gboolean mcp_client_close (McpClient *self, GCancellable *cancellable, GError **error);
MCP_AVAILABLE_IN_ALL
void mcp_client_abort (McpClient *self);

MCP_AVAILABLE_IN_ALL
void mcp_client_ping_async (McpClient *self,
                            McpCall *call,
                            GCancellable *cancellable,
                            GAsyncReadyCallback callback,
                            gpointer user_data);
MCP_AVAILABLE_IN_ALL
gboolean mcp_client_ping_finish (McpClient *self, GAsyncResult *result, GError **error);
MCP_AVAILABLE_IN_ALL
gboolean mcp_client_ping (McpClient *self,
                          McpCall *call,
                          GCancellable *cancellable,
                          GError **error);

MCP_AVAILABLE_IN_ALL
void mcp_client_list_async (McpClient *self,
                            McpListKind kind,
                            McpCall *call,
                            GCancellable *cancellable,
                            GAsyncReadyCallback callback,
                            gpointer user_data);
MCP_AVAILABLE_IN_ALL
GPtrArray *mcp_client_list_finish (McpClient *self, GAsyncResult *result, GError **error);
MCP_AVAILABLE_IN_ALL
GPtrArray *mcp_client_list (McpClient *self,
                            McpListKind kind,
                            McpCall *call,
                            GCancellable *cancellable,
                            GError **error);

MCP_AVAILABLE_IN_ALL
void mcp_client_call_tool_async (McpClient *self,
                                 const char *name,
                                 JsonNode *arguments,
                                 McpCall *call,
                                 GCancellable *cancellable,
                                 GAsyncReadyCallback callback,
                                 gpointer user_data);
MCP_AVAILABLE_IN_ALL
McpResult *mcp_client_call_tool_finish (McpClient *self, GAsyncResult *result, GError **error);
MCP_AVAILABLE_IN_ALL
McpResult *mcp_client_call_tool (McpClient *self,
                                 const char *name,
                                 JsonNode *arguments,
                                 McpCall *call,
                                 GCancellable *cancellable,
                                 GError **error);

MCP_AVAILABLE_IN_ALL
void mcp_client_wait_task_async (McpClient *self,
                                 const char *task_id,
                                 McpCall *call,
                                 GCancellable *cancellable,
                                 GAsyncReadyCallback callback,
                                 gpointer user_data);
MCP_AVAILABLE_IN_ALL
McpResult *mcp_client_wait_task_finish (McpClient *self, GAsyncResult *result, GError **error);
MCP_AVAILABLE_IN_ALL
McpResult *mcp_client_wait_task (McpClient *self,
                                 const char *task_id,
                                 McpCall *call,
                                 GCancellable *cancellable,
                                 GError **error);

MCP_AVAILABLE_IN_ALL
void mcp_client_read_resource_async (McpClient *self,
                                     const char *uri,
                                     McpCall *call,
                                     GCancellable *cancellable,
                                     GAsyncReadyCallback callback,
                                     gpointer user_data);
MCP_AVAILABLE_IN_ALL
McpResult *mcp_client_read_resource_finish (McpClient *self, GAsyncResult *result, GError **error);
MCP_AVAILABLE_IN_ALL
McpResult *mcp_client_read_resource (McpClient *self,
                                     const char *uri,
                                     McpCall *call,
                                     GCancellable *cancellable,
                                     GError **error);

MCP_AVAILABLE_IN_ALL
void mcp_client_get_prompt_async (McpClient *self,
                                  const char *name,
                                  JsonNode *arguments,
                                  McpCall *call,
                                  GCancellable *cancellable,
                                  GAsyncReadyCallback callback,
                                  gpointer user_data);
MCP_AVAILABLE_IN_ALL
McpResult *mcp_client_get_prompt_finish (McpClient *self, GAsyncResult *result, GError **error);
MCP_AVAILABLE_IN_ALL
McpResult *mcp_client_get_prompt (McpClient *self,
                                  const char *name,
                                  JsonNode *arguments,
                                  McpCall *call,
                                  GCancellable *cancellable,
                                  GError **error);

MCP_AVAILABLE_IN_ALL
void mcp_client_complete_async (McpClient *self,
                                McpListKind kind,
                                const char *name,
                                const char *argument,
                                const char *value,
                                JsonNode *other_arguments,
                                McpCall *call,
                                GCancellable *cancellable,
                                GAsyncReadyCallback callback,
                                gpointer user_data);
MCP_AVAILABLE_IN_ALL
char **mcp_client_complete_finish (McpClient *self, GAsyncResult *result, GError **error);
MCP_AVAILABLE_IN_ALL
char **mcp_client_complete (McpClient *self,
                            McpListKind kind,
                            const char *name,
                            const char *argument,
                            const char *value,
                            JsonNode *other_arguments,
                            McpCall *call,
                            GCancellable *cancellable,
                            GError **error);

MCP_AVAILABLE_IN_ALL
void mcp_client_subscribe_async (McpClient *self,
                                 const char *uri,
                                 McpCall *call,
                                 GCancellable *cancellable,
                                 GAsyncReadyCallback callback,
                                 gpointer user_data);
MCP_AVAILABLE_IN_ALL
gboolean mcp_client_subscribe_finish (McpClient *self, GAsyncResult *result, GError **error);
MCP_AVAILABLE_IN_ALL
gboolean mcp_client_subscribe (McpClient *self,
                               const char *uri,
                               McpCall *call,
                               GCancellable *cancellable,
                               GError **error);
MCP_AVAILABLE_IN_ALL
void mcp_client_unsubscribe (McpClient *self, const char *uri);

MCP_AVAILABLE_IN_ALL
void mcp_client_request_async (McpClient *self,
                               const char *method,
                               JsonNode *params,
                               McpCall *call,
                               GCancellable *cancellable,
                               GAsyncReadyCallback callback,
                               gpointer user_data);
MCP_AVAILABLE_IN_ALL
JsonNode *mcp_client_request_finish (McpClient *self, GAsyncResult *result, GError **error);
MCP_AVAILABLE_IN_ALL
JsonNode *mcp_client_request (McpClient *self,
                              const char *method,
                              JsonNode *params,
                              McpCall *call,
                              GCancellable *cancellable,
                              GError **error);
MCP_AVAILABLE_IN_ALL
void mcp_client_send_notification (McpClient *self, const char *method, JsonNode *params);

MCP_AVAILABLE_IN_1_2
void mcp_client_request_json_async (McpClient *self,
                                    const char *method,
                                    const char *params,
                                    McpCall *call,
                                    GCancellable *cancellable,
                                    GAsyncReadyCallback callback,
                                    gpointer user_data);
MCP_AVAILABLE_IN_1_2
char *mcp_client_request_json_finish (McpClient *self,
                                      GAsyncResult *result,
                                      char **out_error_object,
                                      GError **error);
MCP_AVAILABLE_IN_1_2
void mcp_client_notify_json (McpClient *self, const char *method, const char *params);
MCP_AVAILABLE_IN_1_2
void mcp_client_respond_json (McpClient *self,
                              const char *id,
                              const char *result,
                              const char *error_object);

/* Properties */

MCP_AVAILABLE_IN_1_2
const char *mcp_client_get_name (McpClient *self);
MCP_AVAILABLE_IN_1_2
void mcp_client_set_name (McpClient *self, const char *value);
MCP_AVAILABLE_IN_1_2
const char *mcp_client_get_version (McpClient *self);
MCP_AVAILABLE_IN_1_2
void mcp_client_set_version (McpClient *self, const char *value);
MCP_AVAILABLE_IN_1_2
double mcp_client_get_stall_timeout (McpClient *self);
MCP_AVAILABLE_IN_1_2
void mcp_client_set_stall_timeout (McpClient *self, double value);
MCP_AVAILABLE_IN_1_2
double mcp_client_get_input_timeout (McpClient *self);
MCP_AVAILABLE_IN_1_2
void mcp_client_set_input_timeout (McpClient *self, double value);
MCP_AVAILABLE_IN_1_2
double mcp_client_get_probe_timeout (McpClient *self);
MCP_AVAILABLE_IN_1_2
void mcp_client_set_probe_timeout (McpClient *self, double value);
MCP_AVAILABLE_IN_1_2
McpLogLevel mcp_client_get_log_level (McpClient *self);
MCP_AVAILABLE_IN_1_2
void mcp_client_set_log_level (McpClient *self, McpLogLevel value);
MCP_AVAILABLE_IN_1_2
guint mcp_client_get_max_message_size (McpClient *self);
MCP_AVAILABLE_IN_1_2
void mcp_client_set_max_message_size (McpClient *self, guint value);
MCP_AVAILABLE_IN_1_2
gboolean mcp_client_get_validate_results (McpClient *self);
MCP_AVAILABLE_IN_1_2
void mcp_client_set_validate_results (McpClient *self, gboolean value);
MCP_AVAILABLE_IN_1_2
void mcp_client_set_capabilities (McpClient *self, JsonNode *value);
MCP_AVAILABLE_IN_1_2
void mcp_client_set_protocol_version (McpClient *self, const char *value);
MCP_AVAILABLE_IN_1_2
void mcp_client_set_preferred_version (McpClient *self, const char *value);

G_END_DECLS
