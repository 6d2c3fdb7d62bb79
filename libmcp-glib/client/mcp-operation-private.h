/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "client/mcp-call-private.h"
#include "client/mcp-client-transport-private.h"
#include "json/mcp-json-writer-private.h"

G_BEGIN_DECLS

/* One thing that a client does, under one deadline: a call by the application, or the client's
 * own housekeeping. It makes any number of requests, one at a time, and ends exactly once. */
typedef struct _McpOperation McpOperation;

typedef struct _McpRound McpRound;
typedef struct _McpFollowedTask McpFollowedTask;

typedef void (*McpOperationFunc) (McpOperation *self);
/* @result is an object in @document. */
typedef void (*McpResultFunc) (McpOperation *self,
                               McpJsonDocument *document,
                               const McpJson *result);
/* Returns TRUE if the operation goes on despite the failure of its request. */
typedef gboolean (*McpRecoverFunc) (McpOperation *self, const GError *error, const McpJson *data);
/* For subscriptions/listen: its acknowledgement, and news of tasks. */
typedef void (*McpNotifiedFunc) (McpOperation *self,
                                 McpJsonDocument *document,
                                 const McpMessage *message);
/* @error is NULL after a success. */
typedef void (*McpEndedFunc) (McpOperation *self, const GError *error);

typedef enum
{
  MCP_OPERATION_NEW,
  MCP_OPERATION_WAITING, /* for the client to be open */
  MCP_OPERATION_RUNNING,
  MCP_OPERATION_ENDED,
} McpOperationState;

typedef struct
{
  McpTimer timer;
  gint64 start;
  double timeout; /* 0 for none */
  double stall_timeout;
  gboolean timeout_is_default;
  gint64 last_progress; /* 0 before the first request */
  guint holds;
  gint64 held_since;
  gint64 held_span;
  double exceeded; /* the limit that ended the operation */
} McpOperationClock;

struct _McpOperation
{
  McpClient *client; /* valid until the end */
  GList link;
  McpOperationState state;
  McpOperationClock clock;

  /* What it does. By default, begin() makes the request below. */
  char *method;
  char *name;
  GString *params; /* members */
  McpResultFunc on_result;
  McpOperationFunc begin;
  McpRecoverFunc recover;
  McpEndedFunc ended;
  McpNotifiedFunc notified;
  gpointer data;
  GDestroyNotify data_destroy;
  gboolean runs_early; /* it does not wait for the client to be open */
  gboolean is_handshake;
  gboolean unattended; /* no call waits for it */
  char *verbatim;  /* all its params as text; questions in a result are then for its caller too */
  gboolean is_raw; /* a task is a result like any other */

  /* For whom. */
  GTask *task;
  gulong cancelled_id;
  McpCall *call;
  GString *meta; /* members */
  JsonNode *capabilities;
  McpLogLevel log_level;
  gboolean allow_task;
  gboolean wants_progress;

  /* The request of the moment. */
  struct
  {
    gint64 id; /* 0 unless a reply is due */
    const char *method;
    char *name;
    char *params;
    McpResultFunc on_result;
    McpRecoverFunc recover;
    double progress;
    gboolean returned;
  } request;

  /* A step that is put off. */
  McpTimer delay;
  McpOperationFunc next;

  guint open_questions; /* in the handshake era */
  double all_questions; /* one that may be about any of n calls counts as 1/n for each */
  guint rounds;
  guint retries;
  McpRound *round;
  McpFollowedTask *followed;

  gpointer value;
  GDestroyNotify value_destroy;
  GError *error;
  JsonNode *error_data;
  char *error_object; /* as the server wrote it, if it is verbatim */
};

/* mcp-operation.c */

/* Housekeeping, with the client's timeout. */
McpOperation *mcp_operation_new (McpClient *client, const char *method, McpResultFunc on_result);
/* For the application. May be called on any thread, like all up to mcp_operation_submit(). */
McpOperation *mcp_operation_new_for_task (McpClient *client,
                                          const char *method,
                                          McpResultFunc on_result,
                                          McpCall *call,
                                          GTask *task);
McpOperation *mcp_operation_ref (McpOperation *self);
void mcp_operation_unref (McpOperation *self);

/* Adds the parameter that says what the operation is about. */
void mcp_operation_set_name (McpOperation *self, const char *key, const char *name);
void mcp_operation_add_node (McpOperation *self, const char *key, JsonNode *value);
void mcp_operation_add_meta (McpOperation *self, JsonNode *meta);

/* Both take over @self. The second is for the client's own context, and may end it at once. */
void mcp_operation_submit (McpOperation *self);
void mcp_operation_start (McpOperation *self);
/* Lets a waiting operation go on. */
void mcp_operation_resume (McpOperation *self);
void mcp_operation_delay (McpOperation *self, double seconds, McpOperationFunc next);

/* These do nothing after the end. A request that is still out is cancelled. */
void mcp_operation_succeed (McpOperation *self, gpointer value, GDestroyNotify destroy);
void mcp_operation_fail (McpOperation *self, const GError *error, const McpJson *data);
void mcp_operation_fail_new (McpOperation *self, McpClientError code, const char *format, ...)
    G_GNUC_PRINTF (3, 4);
/* Ends and releases the housekeeping at @location, if any, without calling its ended(). */
void mcp_operation_dismiss (McpOperation **location);
/* An McpResultFunc for a result that holds nothing. */
void mcp_operation_accept (McpOperation *self, McpJsonDocument *document, const McpJson *result);

/* Its requests */

/* Makes the operation's own request, with the members in @extra (nullable) beside its params. */
void mcp_operation_send (McpOperation *self, const char *extra);
/* Makes another request on its behalf. @method is static. */
void mcp_operation_send_other (McpOperation *self,
                               const char *method,
                               const char *name,
                               const char *params,
                               McpResultFunc on_result,
                               McpRecoverFunc recover);
/* Makes the last request once more. */
void mcp_operation_resend (McpOperation *self);
/* Stops waiting for the reply, and tells the server so if there is a @reason. */
void mcp_operation_drop_request (McpOperation *self, const char *reason);
void mcp_operation_receive_result (McpOperation *self,
                                   McpJsonDocument *document,
                                   const McpJson *result);
void mcp_operation_receive_error (McpOperation *self, const GError *error, const McpJson *data);
/* Whether the server may ask questions for it. */
gboolean mcp_operation_can_ask (McpOperation *self);
/* Keeps the "error" of a response for the caller of a verbatim operation. */
void mcp_operation_keep_error (McpOperation *self, McpJsonDocument *document, const McpJson *error);

/* The GError for the "error" of a response. */
GError *mcp_error_new_from_peer (const McpJson *error);

/* Its clock */

void mcp_operation_start_clock (McpOperation *self);
void mcp_operation_set_timeout (McpOperation *self, double seconds);
void mcp_operation_note_progress (McpOperation *self);
/* Stops the clock until the matching release. */
void mcp_operation_hold (McpOperation *self);
void mcp_operation_release (McpOperation *self);
double mcp_operation_get_elapsed (McpOperation *self);

/* mcp-operation-input.c */

/* Handles an input_required result. */
void mcp_operation_ask (McpOperation *self, const McpJson *result);
/* Adds a question to the open round. When all are answered, @done gets the member "inputResponses".
 */
void mcp_operation_add_question (McpOperation *self,
                                 const McpJson *request,
                                 void (*done) (McpOperation *self, const char *members));
void mcp_operation_end_round (McpOperation *self);

/* mcp-operation-task.c */

/* Follows a task to its end, and gives its result to on_result(). @seed may be NULL. */
void mcp_operation_follow_task (McpOperation *self, const char *task_id, const McpJson *seed);
/* Cancels the task unless it has ended. */
void mcp_operation_leave_task (McpOperation *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpOperation, mcp_operation_unref)

G_END_DECLS
