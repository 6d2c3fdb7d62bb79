/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "runtime/mcp-error.h"
#include "server/catalog/mcp-subscriptions-private.h"
#include "server/input/mcp-rounds-private.h"
#include "server/mcp-failure-private.h"

G_BEGIN_DECLS

typedef enum
{
  MCP_REQUEST_WAITING,  /* for a plugin to load, the store or a slot */
  MCP_REQUEST_RUNNING,  /* the only state in which a handler's answer counts */
  MCP_REQUEST_ANSWERED, /* the answer is on its way to the server's context */
  MCP_REQUEST_ASKING,   /* for the client's input */
  MCP_REQUEST_DONE,
} McpRequestState;

/* How a request ended. A tool's failure has both parts, and any other failure no reply text. */
typedef struct
{
  McpReply reply;
  McpFailure failure; /* has no cause if the request succeeded */
} McpAnswer;

/* Whoever waits for a request: its session, its task, or the request that made it. */
typedef struct
{
  /* At most once. It may take the text of the reply. */
  void (*answer) (gpointer owner, McpRequest *request, McpAnswer *answer);
  /* Once, last of all, with or without an answer. */
  void (*ended) (gpointer owner, McpRequest *request);

  /* The rest is only for the client's own requests. */

  /* Puts the open questions of a round to the client. */
  gboolean (*ask) (gpointer owner, McpRequest *request, GError **error);
  /* They no longer matter. Optional. */
  void (*withdraw) (gpointer owner, McpRequest *request);
  /* Its turn has come. Returns whether the owner keeps it, for mcp_request_requeue(). Optional. */
  gboolean (*stall) (gpointer owner, McpRequest *request);
} McpRequestOwner;

typedef gboolean (*McpServeFunc) (McpRequest *request, GError **error);
typedef void (*McpRequestFunc) (McpRequest *request);

/* Making one. A request holds a reference to itself until it is done. */

/* The client's own. It holds @session and @sink until then too. */
McpRequest *mcp_request_new (McpServices *services,
                             McpSession *session,
                             McpJsonDocument *document,
                             const McpMessage *message,
                             McpReplySink *sink);
/* What gives the client the id of the task that @request has become. */
McpRequest *mcp_request_new_receipt (McpRequest *request);
/* From any thread: what follows the interceptor that has @parent. */
McpRequest *mcp_request_new_step (McpRequest *parent);
/* From any thread: a call from inside. Takes @params. */
McpRequest *mcp_request_new_inner (McpRequest *parent,
                                   McpServices *services,
                                   const McpMethod *method,
                                   McpJsonDocument *params);
/* On the context, before either of those two is served. */
void mcp_request_join_parent (McpRequest *self);

void mcp_request_set_owner (McpRequest *self, const McpRequestOwner *funcs, gpointer owner);
/* Counts as a use of @peer until the request is done. */
void mcp_request_set_peer (McpRequest *self, McpPeer *peer);

/* From any thread. */

McpInvocation *mcp_request_get_invocation (McpRequest *self);
McpRequestState mcp_request_get_state (McpRequest *self);
double mcp_request_get_timeout (McpRequest *self);
/* NULL for the client's own. */
McpRequest *mcp_request_get_parent (McpRequest *self);
McpRequest *mcp_request_get_root (McpRequest *self);
/* Whether it is an interceptor that has the request. */
gboolean mcp_request_is_intercepted (McpRequest *self);

/* Takes a handler's answer, unless another came first. */
void mcp_request_offer (McpRequest *self, McpReply *reply);
/* Runs @func on the context, in the order of posting. */
void mcp_request_post (McpRequest *self, McpRequestFunc func);

/* Both are for the failure, should there be one. @json is taken. */
void mcp_request_take_detail (McpRequest *self, const char *key, char *json);
void mcp_request_set_missing_capability (McpRequest *self, const char *capability);

/* The rounds of the client's own request, which are made on demand. */
McpRounds *mcp_request_get_rounds (McpRequest *self);
gboolean mcp_request_has_rounds (McpRequest *self);
/* The name under which those know a question or saved value of @self. */
char *mcp_request_dup_scoped_key (McpRequest *self, const char *key);

/* Makes @task that of a running request, unless it has one, and returns the one that it then has.
 * @describe gets the messages of its progress, and @launch is posted ahead of any answer. */
McpTask *mcp_request_adopt_task (McpRequest *self,
                                 McpTask *task,
                                 void (*describe) (McpTask *task, const char *message),
                                 McpRequestFunc launch);
McpTask *mcp_request_get_task (McpRequest *self);

/* The rest is for the server's context. */

/* For the owner's list. */
GList *mcp_request_get_link (McpRequest *self);
/* That of the client's own request, until it is done. */
McpSession *mcp_request_get_session (McpRequest *self);
McpEntry *mcp_request_get_entry (McpRequest *self);
/* Whether a step of @self runs whose answer will be its own. */
gboolean mcp_request_is_passing_on (McpRequest *self);
void mcp_request_set_passing_on (McpRequest *self, gboolean passing_on);

/* Counts the request against its caller's rate limit. */
gboolean mcp_request_check_rate (McpRequest *self, GError **error);
/* Runs the method, and fails the request if that fails. */
void mcp_request_serve (McpRequest *self);
/* Makes @entry the one that serves the request, if the client may use it. */
gboolean mcp_request_bind (McpRequest *self, McpEntry *entry, GError **error);
/* Runs a valid request: its interceptors, then idempotency, admission and its handler. */
void mcp_request_run (McpRequest *self);
/* Takes it from its handler, and admits it to that of @entry. */
void mcp_request_move (McpRequest *self, McpEntry *entry);
void mcp_request_requeue (McpRequest *self);

/* Arms the deadline. Most requests are answered before they need it. */
void mcp_request_watch_deadline (McpRequest *self);
/* For a wait that has a limit of its own. mcp_request_bind() starts the clock anew. */
void mcp_request_stop_clock (McpRequest *self);
gboolean mcp_request_has_waited (McpRequest *self);
/* The request leaves @queue, and @func is not called, once it ends or stops waiting. */
void mcp_request_wait_in (McpRequest *self, GQueue *queue);
void mcp_request_wait_until (McpRequest *self, gint64 time, McpRequestFunc func);
void mcp_request_stop_waiting (McpRequest *self);

/* Makes it a stream of notifications, which has no deadline. Takes @listener. */
void mcp_request_set_listener (McpRequest *self, McpListener *listener);
McpListener *mcp_request_get_listener (McpRequest *self);

/* Takes the answer to an open question, and runs the handler again after the last. */
void mcp_request_answer_question (McpRequest *self, const char *key, const McpJson *answer);

/* Each of these ends the request, unless it is done already. */
void mcp_request_succeed (McpRequest *self, McpReply *reply);
void mcp_request_succeed_with (McpRequest *self, const char *members);
void mcp_request_fail (McpRequest *self, const GError *error);
/* Takes the request from its handler and cancels the work. With no @why, nothing is sent. */
void mcp_request_interrupt (McpRequest *self, const GError *why);

G_END_DECLS
