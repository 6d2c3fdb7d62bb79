/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "client/mcp-call-private.h"
#include "client/mcp-connection-private.h"
#include "json/mcp-json-writer-private.h"

G_BEGIN_DECLS

/* An McpOperation is one thing that a client does, under one deadline: a call by the application,
 * or the client's own housekeeping. It makes any number of requests, one at a time, and ends
 * exactly once. */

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

/* What operations of one kind do. Any member may be left out. */
typedef struct
{
  McpOperationFunc begin;  /* by default, it makes its own request */
  McpResultFunc on_result; /* by default, it succeeds with no value */
  McpRecoverFunc recover;
  McpNotifiedFunc notified;
  McpEndedFunc ended;

  gboolean runs_early;   /* it does not wait for the connection to be open */
  gboolean is_handshake; /* the server is never told that it was cancelled */
  gboolean allows_task;  /* for housekeeping; a call has its own setting */
  gboolean is_raw;       /* a task is a result like any other */
} McpOperationKind;

/* Housekeeping, with the client's timeout. @kind is static, or NULL for all the defaults. */
McpOperation *mcp_operation_new (McpConnection *connection,
                                 const char *method,
                                 const McpOperationKind *kind,
                                 gpointer data);
/* For the application. Takes over @task. May be called on any thread, like all up to
 * mcp_operation_submit(). */
McpOperation *mcp_operation_new_for_task (McpConnection *connection,
                                          const char *method,
                                          const McpOperationKind *kind,
                                          McpCall *call,
                                          GTask *task);
/* Housekeeping with the _meta of @other. */
McpOperation *mcp_operation_new_beside (McpOperation *other,
                                        const char *method,
                                        const McpOperationKind *kind,
                                        gpointer data);
McpOperation *mcp_operation_ref (McpOperation *self);
void mcp_operation_unref (McpOperation *self);
/* References to those of @connection, for a loop that may end some of them. */
GPtrArray *mcp_operation_dup_all (McpConnection *connection);

McpConnection *mcp_operation_get_connection (McpOperation *self);
const char *mcp_operation_get_method (McpOperation *self);
/* These three may be NULL. */
const char *mcp_operation_get_name (McpOperation *self);
McpCall *mcp_operation_get_call (McpOperation *self);
gpointer mcp_operation_get_data (McpOperation *self);
/* The members of its own request's params, to add to. */
GString *mcp_operation_get_params (McpOperation *self);

void mcp_operation_set_data (McpOperation *self, gpointer data, GDestroyNotify destroy);
/* Says what the operation is about, in the parameter @key unless that is NULL. */
void mcp_operation_set_name (McpOperation *self, const char *key, const char *name);
void mcp_operation_add_node (McpOperation *self, const char *key, JsonNode *value);
void mcp_operation_add_meta (McpOperation *self, JsonNode *meta);
/* Takes over the text of all its params. Questions in a result are then for its caller too. */
void mcp_operation_take_verbatim (McpOperation *self, char *params);
/* No call waits for it, so it is no reason to ask the user to log in. */
void mcp_operation_set_unattended (McpOperation *self, gboolean unattended);
void mcp_operation_set_timeout (McpOperation *self, double seconds);

/* Both take over @self. The second is for the client's own context, and may end it at once. */
void mcp_operation_submit (McpOperation *self);
void mcp_operation_start (McpOperation *self);

/* Its life */

/* Whether it waits for the connection to be open. */
gboolean mcp_operation_is_waiting (McpOperation *self);
gboolean mcp_operation_has_failed (McpOperation *self);
/* Lets a waiting operation go on. */
void mcp_operation_resume (McpOperation *self);
void mcp_operation_delay (McpOperation *self, double seconds, McpOperationFunc next);

/* These do nothing after the end. A request that is still out is cancelled. */
void mcp_operation_succeed (McpOperation *self, gpointer value, GDestroyNotify destroy);
void mcp_operation_fail (McpOperation *self, const GError *error, const McpJson *data);
void mcp_operation_fail_new (McpOperation *self, McpClientError code, const char *format, ...)
    G_GNUC_PRINTF (3, 4);
void mcp_operation_fail_unanswered (McpOperation *self, gboolean expired, const char *reason);
/* An McpOperationFunc and an McpResultFunc that succeed with no value. */
void mcp_operation_finish (McpOperation *self);
void mcp_operation_accept (McpOperation *self, McpJsonDocument *document, const McpJson *result);
/* Releases the housekeeping at @location, if any, whose ended() is then never called and whose data
 * is NULL. The first lets it run out, and the second ends it. */
void mcp_operation_detach (McpOperation **location);
void mcp_operation_dismiss (McpOperation **location);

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
gboolean mcp_operation_awaits_reply (McpOperation *self);
/* Whether its request is answered by notifications. */
gboolean mcp_operation_is_stream (McpOperation *self);
/* Whether the server may ask questions for it. */
gboolean mcp_operation_can_ask (McpOperation *self);

void mcp_operation_receive_result (McpOperation *self,
                                   McpJsonDocument *document,
                                   const McpJson *result);
/* Gives the result of its task to the on_result() of its kind. */
void mcp_operation_receive_task_result (McpOperation *self,
                                        McpJsonDocument *document,
                                        const McpJson *result);
void mcp_operation_receive_error (McpOperation *self, const GError *error, const McpJson *data);
void mcp_operation_receive_progress (McpOperation *self, const McpJson *params);
void mcp_operation_receive_log (McpOperation *self,
                                McpLogLevel level,
                                const char *logger,
                                JsonNode *data);
/* These two are for a stream: a notification on it, and its cancellation by the server. */
void mcp_operation_receive_news (McpOperation *self,
                                 McpJsonDocument *document,
                                 const McpMessage *message);
void mcp_operation_receive_end (McpOperation *self);
/* The server turned its request away unread, because the session was an old one. */
void mcp_operation_take_back (McpOperation *self);
/* Keeps the "error" of a response for the caller of a verbatim operation. */
void mcp_operation_keep_error (McpOperation *self, McpJsonDocument *document, const McpJson *error);

/* The GError for the "error" of a response. */
GError *mcp_error_new_from_peer (const McpJson *error);

/* Its clock */

void mcp_operation_note_progress (McpOperation *self);
/* Stops the clock until the matching release. */
void mcp_operation_hold (McpOperation *self);
void mcp_operation_release (McpOperation *self);
/* Holds it for a question that may be about any of @n_calls, unless that has happened too often. */
gboolean mcp_operation_hold_for_question (McpOperation *self, guint n_calls);

/* Questions and tasks */

/* Adds a question to the open round. When all are answered, @done gets the member "inputResponses".
 */
void mcp_operation_add_question (McpOperation *self,
                                 const McpJson *request,
                                 void (*done) (McpOperation *self, const char *members));
/* Follows a task to its end, and gives its result to on_result(). @seed may be NULL. */
void mcp_operation_follow_task (McpOperation *self, const char *task_id, const McpJson *seed);
/* NULL before that, and after the end. */
McpFollowedTask *mcp_operation_get_followed_task (McpOperation *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpOperation, mcp_operation_unref)

G_END_DECLS
