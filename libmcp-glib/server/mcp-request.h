/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "protocol/mcp-feature.h"
#include "protocol/mcp-log-level.h"
#include "protocol/mcp-question.h"
#include "protocol/mcp-result.h"
#include "server/mcp-peer.h"
#include "server/mcp-session.h"
#include "server/mcp-task.h"

G_BEGIN_DECLS

typedef struct _McpServer McpServer;

#define MCP_TYPE_REQUEST (mcp_request_get_type ())

MCP_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (McpRequest, mcp_request, MCP, REQUEST, GObject)

/**
 * McpHandler:
 * @request: the call
 * @user_data: (closure): the data that was given with the handler
 * @error: return location for the failure
 *
 * Serves a tool call, a resource read, a prompt or a completion.
 *
 * Answer with one of the `return` methods of @request, at once or later and from any thread. To
 * answer later, keep a reference. If no answer comes, the deadline gives one.
 *
 * Returns: `FALSE` to fail the request at once with @error
 */
typedef gboolean (*McpHandler) (McpRequest *request, gpointer user_data, GError **error);

MCP_AVAILABLE_IN_ALL
const char *mcp_request_get_name (McpRequest *self);
MCP_AVAILABLE_IN_1_2
const char *mcp_request_get_method (McpRequest *self);
MCP_AVAILABLE_IN_1_2
McpFeature *mcp_request_get_feature (McpRequest *self);
MCP_AVAILABLE_IN_1_2
McpSession *mcp_request_dup_session (McpRequest *self);
MCP_AVAILABLE_IN_1_2
const char *mcp_request_get_protocol_version (McpRequest *self);
MCP_AVAILABLE_IN_1_2
const char *mcp_request_get_client_name (McpRequest *self);
MCP_AVAILABLE_IN_1_2
const char *mcp_request_get_client_version (McpRequest *self);
MCP_AVAILABLE_IN_ALL
const char *mcp_request_get_caller (McpRequest *self);
MCP_AVAILABLE_IN_1_2
McpPeer *mcp_request_get_peer (McpRequest *self);
MCP_AVAILABLE_IN_ALL
const char *mcp_request_get_idempotency_key (McpRequest *self);
MCP_AVAILABLE_IN_ALL
JsonNode *mcp_request_dup_meta (McpRequest *self);
MCP_AVAILABLE_IN_1_2
JsonNode *mcp_request_dup_progress_token (McpRequest *self);
MCP_AVAILABLE_IN_ALL
JsonNode *mcp_request_dup_client_capabilities (McpRequest *self);

MCP_AVAILABLE_IN_ALL
JsonNode *mcp_request_get_arguments (McpRequest *self);
MCP_AVAILABLE_IN_ALL
char *mcp_request_dup_arguments_text (McpRequest *self);
MCP_AVAILABLE_IN_1_2
char *mcp_request_dup_params_text (McpRequest *self,
                                   const char *protocol_version,
                                   JsonObject *changes);
MCP_AVAILABLE_IN_ALL
gboolean mcp_request_has_argument (McpRequest *self, const char *name);
MCP_AVAILABLE_IN_ALL
const char *mcp_request_get_string (McpRequest *self, const char *name);
MCP_AVAILABLE_IN_ALL
gint64 mcp_request_get_int (McpRequest *self, const char *name, gint64 fallback);
MCP_AVAILABLE_IN_ALL
double mcp_request_get_double (McpRequest *self, const char *name, double fallback);
MCP_AVAILABLE_IN_ALL
gboolean mcp_request_get_boolean (McpRequest *self, const char *name, gboolean fallback);
MCP_AVAILABLE_IN_ALL
const char *mcp_request_get_completion_argument (McpRequest *self, const char **out_typed);

MCP_AVAILABLE_IN_ALL
GCancellable *mcp_request_get_cancellable (McpRequest *self);
MCP_AVAILABLE_IN_ALL
double mcp_request_get_time_left (McpRequest *self);
MCP_AVAILABLE_IN_ALL
void mcp_request_set_timeout (McpRequest *self, double seconds);
MCP_AVAILABLE_IN_ALL
void mcp_request_call_later (McpRequest *self,
                             double seconds,
                             McpHandler handler,
                             gpointer user_data,
                             GDestroyNotify destroy);

MCP_AVAILABLE_IN_ALL
void mcp_request_report_progress (McpRequest *self,
                                  double progress,
                                  double total,
                                  const char *message);
MCP_AVAILABLE_IN_ALL
void mcp_request_heartbeat (McpRequest *self, const char *message);
MCP_AVAILABLE_IN_ALL
McpLogLevel mcp_request_get_log_level (McpRequest *self);
MCP_AVAILABLE_IN_ALL
void mcp_request_log (McpRequest *self, McpLogLevel level, const char *logger, JsonNode *data);
MCP_AVAILABLE_IN_1_2
void mcp_request_send_notification (McpRequest *self, const char *method, const char *params);
MCP_AVAILABLE_IN_1_2
void mcp_request_send_request_async (McpRequest *self,
                                     const char *method,
                                     const char *params,
                                     GCancellable *cancellable,
                                     GAsyncReadyCallback callback,
                                     gpointer user_data);
MCP_AVAILABLE_IN_1_2
char *mcp_request_send_request_finish (McpRequest *self,
                                       GAsyncResult *result,
                                       char **out_error_object,
                                       GError **error);

MCP_AVAILABLE_IN_ALL
gboolean mcp_request_can_ask (McpRequest *self, McpQuestion *question);
MCP_AVAILABLE_IN_ALL
JsonNode *mcp_request_ask (McpRequest *self,
                           const char *key,
                           McpQuestion *question,
                           GError **error);
MCP_AVAILABLE_IN_ALL
void mcp_request_save (McpRequest *self, const char *key, JsonNode *value);
MCP_AVAILABLE_IN_ALL
JsonNode *mcp_request_dup_saved (McpRequest *self, const char *key);

MCP_AVAILABLE_IN_ALL
McpTask *mcp_request_start_task (McpRequest *self, GError **error);

MCP_AVAILABLE_IN_1_2
void mcp_request_proceed (McpRequest *self);
MCP_AVAILABLE_IN_1_2
void mcp_request_proceed_async (McpRequest *self,
                                JsonNode *arguments,
                                GCancellable *cancellable,
                                GAsyncReadyCallback callback,
                                gpointer user_data);
MCP_AVAILABLE_IN_1_2
McpResult *mcp_request_proceed_finish (McpRequest *self, GAsyncResult *result, GError **error);

MCP_AVAILABLE_IN_1_2
void mcp_request_call_tool_async (McpRequest *self,
                                  McpServer *server,
                                  const char *name,
                                  JsonNode *arguments,
                                  GCancellable *cancellable,
                                  GAsyncReadyCallback callback,
                                  gpointer user_data);
MCP_AVAILABLE_IN_1_2
McpResult *mcp_request_call_tool_finish (McpRequest *self, GAsyncResult *result, GError **error);
MCP_AVAILABLE_IN_1_2
void mcp_request_read_resource_async (McpRequest *self,
                                      McpServer *server,
                                      const char *uri,
                                      GCancellable *cancellable,
                                      GAsyncReadyCallback callback,
                                      gpointer user_data);
MCP_AVAILABLE_IN_1_2
McpResult *mcp_request_read_resource_finish (McpRequest *self,
                                             GAsyncResult *result,
                                             GError **error);
MCP_AVAILABLE_IN_1_2
void mcp_request_get_prompt_async (McpRequest *self,
                                   McpServer *server,
                                   const char *name,
                                   JsonNode *arguments,
                                   GCancellable *cancellable,
                                   GAsyncReadyCallback callback,
                                   gpointer user_data);
MCP_AVAILABLE_IN_1_2
McpResult *mcp_request_get_prompt_finish (McpRequest *self, GAsyncResult *result, GError **error);

MCP_AVAILABLE_IN_ALL
void mcp_request_return_text (McpRequest *self, const char *text);
MCP_AVAILABLE_IN_ALL
void mcp_request_return_structured (McpRequest *self, JsonNode *value);
MCP_AVAILABLE_IN_ALL
void mcp_request_return_structured_text (McpRequest *self, const char *json);
MCP_AVAILABLE_IN_ALL
void mcp_request_return_result (McpRequest *self, McpResult *result);
MCP_AVAILABLE_IN_ALL
void mcp_request_return_completions (McpRequest *self, const char *const *values);
MCP_AVAILABLE_IN_ALL
void mcp_request_return_error (McpRequest *self, const GError *error);
MCP_AVAILABLE_IN_1_2
void mcp_request_return_json (McpRequest *self, const char *result, const char *protocol_version);
MCP_AVAILABLE_IN_1_2
void mcp_request_return_json_error (McpRequest *self,
                                    const char *error_object,
                                    const char *protocol_version);
MCP_AVAILABLE_IN_1_2
gboolean mcp_request_pass_on (McpRequest *self);
MCP_AVAILABLE_IN_ALL
void mcp_request_set_failure_detail (McpRequest *self, const char *key, JsonNode *value);

G_END_DECLS
