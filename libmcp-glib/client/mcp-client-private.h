/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "client/mcp-operation-private.h"
#include "client/mcp-waiter-private.h"

G_BEGIN_DECLS

#define MCP_CLIENT_DEFAULT_TIMEOUT 60.0
#define MCP_CLIENT_DEFAULT_TASK_TIMEOUT 3600.0

typedef enum
{
  MCP_CLIENT_IDLE,
  MCP_CLIENT_OPENING,
  MCP_CLIENT_OPEN,
  MCP_CLIENT_CLOSING,
  MCP_CLIENT_CLOSED,
} McpClientState;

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

typedef struct _McpSubscription McpSubscription;

/* The state of finding out which revision the server speaks. */
typedef struct
{
  McpOperation *operation;
  McpTimer timer;
  guint probes;
  gboolean probe_unanswered;
  gboolean restarted;
  GError *refusal; /* of initialize, while the probe is tried again */
} McpOpening;

/* Beyond the settings, all of this belongs to the client's context. */
struct _McpClient
{
  GObject parent_instance;

  char *name;
  char *version;
  double timeout;
  gboolean timeout_is_set;
  double stall_timeout;
  double input_timeout;
  double probe_timeout;
  GHashTable *tool_timeouts; /* name → double */
  McpLogLevel log_level;
  JsonNode *capabilities;
  guint max_message_size;
  gboolean validate_results;
  char *wanted_version;
  McpRevision wanted_revision;
  McpRevision preferred_revision;

  /* How its parts call back. */
  const guint *signals;
  void (*open) (McpClient *self);
  void (*operation_failed) (McpClient *self);
  void (*waiter_left) (McpClient *self); /* an operation has ended that waited for the opening */

  McpClientTransport *transport;
  McpContextQueue *queue;
  McpTimerQueue *timers;
  McpClientState state;
  McpOpening opening;
  GError *close_error;
  GPtrArray *close_tasks;

  McpRevision revision; /* that of the requests; final once there is a server */
  JsonNode *server;     /* the result of initialize or server/discover */
  guint sessions;
  McpLogLevel session_log_level;
  GHashTable *header_tools; /* name → McpTool */
  GHashTable *outputs;      /* of the last list of tools, unless that has changed since */

  GQueue operations;
  GHashTable *requests; /* id → McpOperation */
  gint64 last_id;
  gboolean held;
  GHashTable *server_requests; /* id as JSON → the open question */
  McpSubscription *list_subscription;
  GHashTable *subscriptions; /* URI → McpSubscription */
};

static inline gboolean
mcp_client_is_stateless (McpClient *self)
{
  return mcp_revision_has (self->revision, MCP_HAS_STATELESS);
}

static inline gboolean
mcp_client_is_connectionless (McpClient *self)
{
  return MCP_CLIENT_TRANSPORT_GET_CLASS (self->transport)->connectionless;
}

static inline gboolean
mcp_client_has_handler (McpClient *self, McpClientSignal signal)
{
  return g_signal_has_handler_pending (self, self->signals[signal], 0, TRUE);
}

#define mcp_client_emit(self, signal, ...) \
  mcp_context_queue_post_signal ((self)->queue, self, (self)->signals[signal], __VA_ARGS__)

/* mcp-client-base.c */

/* Whether the server declared @capability, with @flag (nullable) set. */
gboolean mcp_client_server_has (McpClient *self, const char *capability, const char *flag);

/* References to the operations, for a loop that may end some of them. */
GPtrArray *mcp_client_dup_operations (McpClient *self);
void mcp_client_write_info (McpClient *self, GString *out);
/* Sends a notification or, without @method, a response. */
void mcp_client_send_text (McpClient *self, const char *method, const GString *text);
/* @params is JSON text, or NULL. */
void mcp_client_send_notice (McpClient *self, const char *method, const char *params);
/* mcp-client-connection.c */

/* An operation that does nothing but wait until the client is open. */
void mcp_client_await_opening (McpOperation *operation);
/* @error is NULL if the application asked for it. */
void mcp_client_shut_down (McpClient *self, const GError *error, gboolean now);
void mcp_client_on_closed (gpointer client);

void mcp_client_begin_opening (McpClient *self);
void mcp_client_finish_opening (McpClient *self);
/* Call when a waiting operation has ended. */
void mcp_client_reconsider_opening (McpClient *self);
/* Tries a fresh server without the probe, if that may have been what harmed this one. */
gboolean mcp_client_retry_opening (McpClient *self);
void mcp_client_stop_opening (McpClient *self);

/* mcp-client-events.c */

extern const McpTransportEvents mcp_client_transport_events;

/* mcp-client-requests.c */

/* The calls that a message of the server may be about, oldest first; @id is nonzero if the
 * transport knows. */
GPtrArray *mcp_client_dup_related (McpClient *self, gint64 id);

void mcp_client_serve_request (McpClient *self,
                               McpJsonDocument *document,
                               const McpMessage *request,
                               gint64 related_id);
void mcp_client_cancel_request (McpClient *self, McpJsonDocument *document, const McpJson *id);
/* Withdraws the questions whose calls have all failed, or all questions. */
void mcp_client_withdraw_requests (McpClient *self, gboolean all);

/* mcp-client-subscriptions.c */

/* Asks for the notifications that the application has handlers for. Returns TRUE if that has yet
 * to be acknowledged, upon which mcp_client_finish_opening() is called. */
gboolean mcp_client_watch (McpClient *self);
/* A list has changed, or may have. */
void mcp_client_announce_list (McpClient *self, McpListKind kind);
/* What the operations of the public functions do. */
void mcp_client_prepare_subscribing (McpOperation *operation);
void mcp_client_prepare_unsubscribing (McpOperation *operation);
/* After a new handshake. */
void mcp_client_renew_subscriptions (McpClient *self);
void mcp_client_drop_subscriptions (McpClient *self);

/* mcp-client-list.c */

/* The McpRecoverFunc of a tool call, for a tool that mirrors arguments in headers. */
gboolean mcp_client_learn_headers (McpOperation *operation,
                                   const GError *error,
                                   const McpJson *data);

/* mcp-client-outputs.c */

GHashTable *mcp_outputs_new (void);
/* @tool is a valid definition. */
void mcp_outputs_add (GHashTable *outputs, const McpJson *tool);
gboolean mcp_outputs_check (GHashTable *outputs,
                            const char *tool,
                            McpResult *result,
                            GError **error);

/* For the _async and _finish functions. */
#define mcp_client_new_task(self, cancellable, callback, user_data, tag) \
  mcp_client_new_task_full (self, cancellable, callback, user_data, tag, #tag)

static inline GTask *
mcp_client_new_task_full (gpointer self,
                          GCancellable *cancellable,
                          GAsyncReadyCallback callback,
                          gpointer user_data,
                          gpointer tag,
                          const char *name)
{
  GTask *task = g_task_new (self, cancellable, callback, user_data);

  (g_task_set_source_tag) (task, tag);
  g_task_set_name (task, name);
  /* A result that did arrive is not hidden by a late cancellation. */
  g_task_set_check_cancellable (task, FALSE);
  return task;
}

G_END_DECLS
