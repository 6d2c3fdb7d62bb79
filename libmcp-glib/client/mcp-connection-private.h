/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "client/mcp-client-settings-private.h"
#include "client/mcp-client-transport-private.h"
#include "runtime/mcp-context-queue-private.h"

G_BEGIN_DECLS

/* What all the operations of a client share: the way to the server, what was agreed with it, the
 * table of requests that await a reply, and the way back to the application.
 *
 * It belongs to the client's context, except for its settings and its queue. */
typedef struct _McpConnection McpConnection;

typedef struct _McpOperation McpOperation;

typedef enum
{
  MCP_CONNECTION_IDLE,
  MCP_CONNECTION_OPENING,
  MCP_CONNECTION_OPEN,
  MCP_CONNECTION_CLOSING,
  MCP_CONNECTION_CLOSED,
} McpConnectionState;

typedef enum
{
  MCP_CLIENT_SIGNAL_LIST_CHANGED,
  MCP_CLIENT_SIGNAL_RESOURCE_UPDATED,
  MCP_CLIENT_SIGNAL_LOG_MESSAGE,
  MCP_CLIENT_SIGNAL_NOTIFICATION,
  MCP_CLIENT_SIGNAL_STDERR_LINE,
  MCP_CLIENT_SIGNAL_QUESTION,
  MCP_CLIENT_SIGNAL_CLOSED,
  MCP_CLIENT_SIGNAL_JSON_NOTIFICATION,
  MCP_CLIENT_SIGNAL_JSON_REQUEST,
  MCP_CLIENT_N_SIGNALS,
} McpClientSignal;

typedef struct
{
  /* An operation waits for a connection that is idle. */
  void (*wanted) (gpointer user_data);
  void (*operation_failed) (gpointer user_data);
  /* An operation has ended while it waited for the connection to open. */
  void (*waiter_left) (gpointer user_data);
} McpConnectionEvents;

/* @signals are those of @emitter, by McpClientSignal. Neither they nor @settings are copied. */
McpConnection *mcp_connection_new (GObject *emitter,
                                   const guint *signals,
                                   const McpClientSettings *settings);
void mcp_connection_free (McpConnection *self);
/* Takes over @transport, which reports to @user_data too. */
void mcp_connection_attach (McpConnection *self,
                            McpClientTransport *transport,
                            const McpTransportEvents *transport_events,
                            const McpConnectionEvents *events,
                            gpointer user_data);

const McpClientSettings *mcp_connection_get_settings (McpConnection *self);
McpContextQueue *mcp_connection_get_queue (McpConnection *self);
McpTimerQueue *mcp_connection_get_timers (McpConnection *self);
McpClientTransport *mcp_connection_get_transport (McpConnection *self);
gboolean mcp_connection_is_connectionless (McpConnection *self);
void mcp_connection_start_timer (McpConnection *self,
                                 McpTimer *timer,
                                 double seconds,
                                 McpTimerFunc func,
                                 gpointer user_data);

/* Its life */

McpConnectionState mcp_connection_get_state (McpConnection *self);
void mcp_connection_set_state (McpConnection *self, McpConnectionState state);
/* Has it opened, if it is idle. */
void mcp_connection_want (McpConnection *self);
/* Makes it MCP_CONNECTION_CLOSING. @error is NULL if the application asked for that. */
void mcp_connection_begin_closing (McpConnection *self, const GError *error);
/* NULL until it begins to close. */
const GError *mcp_connection_get_close_error (McpConnection *self);
/* Whether the transport waits for a person. */
gboolean mcp_connection_is_held (McpConnection *self);
void mcp_connection_set_held (McpConnection *self, gboolean held);

/* The server */

/* That of the requests; final once there is a server. */
McpRevision mcp_connection_get_revision (McpConnection *self);
void mcp_connection_set_revision (McpConnection *self, McpRevision revision);
gboolean mcp_connection_is_stateless (McpConnection *self);
/* The result of initialize or server/discover, or NULL. Setting it begins a session. */
JsonNode *mcp_connection_get_server (McpConnection *self);
void mcp_connection_set_server (McpConnection *self, const McpJson *result);
/* Whether the server declared @capability, with @flag (nullable) set. */
gboolean mcp_connection_server_has (McpConnection *self, const char *capability, const char *flag);
/* In the handshake era the log level is the session's, so it only ever gets more verbose. */
gboolean mcp_connection_lacks_log_level (McpConnection *self, McpLogLevel level);
void mcp_connection_note_log_level (McpConnection *self, McpLogLevel level);
/* Keeps @definition (nullable) for the arguments that its calls mirror in headers. */
void mcp_connection_set_header_tool (McpConnection *self,
                                     const char *name,
                                     const McpJson *definition);
/* Those of the last list of tools, unless that has changed since. */
GHashTable *mcp_connection_get_outputs (McpConnection *self);
void mcp_connection_set_outputs (McpConnection *self, GHashTable *outputs);

/* Operations, and their requests */

void mcp_connection_add_operation (McpConnection *self, GList *link);
void mcp_connection_remove_operation (McpConnection *self, GList *link);
/* Passes on the McpConnectionEvents of the same names. */
void mcp_connection_operation_failed (McpConnection *self);
void mcp_connection_waiter_left (McpConnection *self);
/* The operations that have started and not ended, oldest first. */
const GList *mcp_connection_get_operations (McpConnection *self);

gint64 mcp_connection_next_id (McpConnection *self);
/* Fails only if nothing was sent. @id is that of @message, and lives as long as the request. */
gboolean mcp_connection_send_request (McpConnection *self,
                                      McpOutgoing *message,
                                      gint64 *id,
                                      McpOperation *operation,
                                      GError **error);
McpOperation *mcp_connection_find_request (McpConnection *self, gint64 id);
/* Stops waiting for the reply, and tells the server so if there is a @reason. */
void mcp_connection_drop_request (McpConnection *self,
                                  gint64 id,
                                  gboolean must_arrive,
                                  const char *reason);

void mcp_connection_write_info (McpConnection *self, GString *out);
/* Sends a notification or, without @method, a response. */
void mcp_connection_send_text (McpConnection *self, const char *method, const GString *text);
/* @params is JSON text, or NULL. */
void mcp_connection_send_notification (McpConnection *self, const char *method, const char *params);

/* The application */

GObject *mcp_connection_get_emitter (McpConnection *self);
guint mcp_connection_get_signal (McpConnection *self, McpClientSignal signal);
gboolean mcp_connection_has_handler (McpConnection *self, McpClientSignal signal);
/* A list has changed, or may have. */
void mcp_connection_announce_list (McpConnection *self, McpListKind kind);

#define mcp_connection_emit(self, signal, ...)                      \
  mcp_context_queue_post_signal (mcp_connection_get_queue (self),   \
                                 mcp_connection_get_emitter (self), \
                                 mcp_connection_get_signal (self, signal), __VA_ARGS__)

G_END_DECLS
