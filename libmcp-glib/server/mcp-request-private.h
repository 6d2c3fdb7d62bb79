/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "runtime/mcp-error.h"
#include "server/mcp-reply-sink-private.h"
#include "server/mcp-server-state-private.h"

G_BEGIN_DECLS

typedef struct _McpRounds McpRounds;
typedef struct _McpClaim McpClaim;
typedef struct _McpHeldAnswer McpHeldAnswer;

/* What a handler's answer has to look like. */
typedef enum
{
  MCP_REQUEST_KIND_OTHER, /* the library serves it */
  MCP_REQUEST_KIND_TOOL,
  MCP_REQUEST_KIND_RESOURCE,
  MCP_REQUEST_KIND_PROMPT,
  MCP_REQUEST_KIND_COMPLETION,
  MCP_REQUEST_KIND_CUSTOM, /* its name is the method */
} McpRequestKind;

typedef struct
{
  const char *name;
  /* Answers, or arranges for an answer. */
  gboolean (*serve) (McpRequest *request, GError **error);
  McpRevisionTrait revisions;
  McpRequestKind kind;
  const char *subject; /* the string parameter that names what it is about, or NULL */
  gboolean immediate;  /* never pending, so it is served at any load */
} McpMethod;

typedef enum
{
  MCP_REQUEST_WAITING,  /* for a plugin to load, the store or a slot */
  MCP_REQUEST_RUNNING,  /* the only state in which a handler's answer counts */
  MCP_REQUEST_ANSWERED, /* the answer is on its way to the server's context */
  MCP_REQUEST_ASKING,   /* for the client's input */
  MCP_REQUEST_DONE,
} McpRequestState;

/* An answer: an error, or a response that is written up to the last member of its result. */
typedef struct
{
  GError *error;
  GString *text;
  gsize result_offset;     /* of the result's opening brace in the text */
  char *meta;              /* members for its _meta, or NULL */
  const char *result_type; /* NULL for "complete" */
  gboolean is_error;
} McpReply;

struct _McpRequest
{
  GObject parent_instance;

  /* Fixed by the time a handler runs. */
  McpServer *server;
  McpJsonDocument *document;
  const McpMethod *method;
  McpRevision revision;
  McpJson *id;
  McpJson *params;
  McpJson *meta;
  McpJson *progress_token;
  const char *name;
  char *caller;
  McpPeer *peer; /* NULL if the client has not said what it speaks */
  McpFeature *feature;
  McpJson *arguments;
  McpJsonDocument *arguments_document; /* if that is not the message */
  McpJson *capabilities;
  McpJsonDocument *capabilities_document; /* likewise */
  char *idempotency_key;
  McpLogLevel log_level;
  gint64 received;
  gsize size; /* its share of the message, in bytes */
  const McpJson *client_info;
  char *scopes;

  /* Likewise: its place among the requests that one message causes. */
  McpRequest *parent; /* NULL for the client's own */
  McpRequest *root;   /* the client's own */
  McpRequest *call;   /* the one that its first interceptor got, which has the deadline */
  guint position;     /* among the interceptors */
  guint depth;
  gboolean intercepted;
  char *key_scope;
  McpRevision reply_revision;

  /* Shared with the handler's threads. Only the server's context leaves ANSWERED. */
  GMutex lock;
  McpRequestState state;
  gboolean started; /* a handler has run, so the call may have had effects */
  gboolean interrupted;
  gint64 epoch;   /* when the clock started, moved on by the time spent asking */
  double timeout; /* seconds from the epoch; a notification stream ignores it */
  McpReply reply;
  GCancellable *cancellable;
  JsonNode *arguments_node;
  GTree *details; /* members of a failure */
  const char *missing_capability;
  double progress;
  gint64 last_heartbeat;
  guint n_posted_notes;
  McpRounds *rounds;
  McpTask *task;
  McpSession *origin; /* of a root, until it is done */

  /* The server's context only. */
  McpSession *session; /* NULL once the request has become a task */
  McpReplySink *sink;
  GList session_link;
  gboolean indexed; /* in the session's table of ids */
  GQueue *queue;    /* the one that it waits in */
  GList queue_link;
  McpEntry *entry;
  const char
      *outcome; /* once it is done: "ok", "error", "cancelled", a kind of failure, and so on */
  gboolean has_waited; /* for something to load, so that it is being served again */
  gboolean has_slot;
  gboolean has_worker;
  McpTimer deadline;
  McpTimer retry; /* of a wait, or of mcp_request_call_later() */
  McpCallback later;
  McpListener *listener;
  McpClaim *claim;
  McpHeldAnswer *held; /* while the store takes the outcome */
  McpInterceptors *interceptors;
  GQueue children; /* by their session_link */
  guint n_calls_made;
  GTask *waiter; /* NULL if the answer goes straight to the parent */
  gulong cancelled_id;
  GError *error;
  GError *inner_error;
  GTree *inner_details;
};

const McpMethod *mcp_method_find (const char *name);

/* Interceptors and calls from inside, in mcp-request-inner.c, on the server's context. */

/* Runs a valid request: its interceptors, then idempotency, admission and its handler. */
void mcp_request_run (McpRequest *self);
/* Holds arguments that an interceptor has changed against the request's feature. */
gboolean mcp_request_check_arguments (McpRequest *self, GError **error);
/* @reply is NULL if the request was cancelled or has an error. */
void mcp_request_report_to_parent (McpRequest *self, McpReply *reply);
void mcp_request_end_children (McpRequest *self, const GError *why);
/* If @error is that of an inner request, its details become those of @self. */
void mcp_request_adopt_details (McpRequest *self, const GError *error);
/* The name under which the root knows a question or saved value of @self. From any thread. */
char *mcp_request_dup_scoped_key (McpRequest *self, const char *key);

/* An answer that an interceptor or a handler will read loses nothing to an old revision. */
static inline McpRevision
mcp_request_reply_revision (McpRequest *self)
{
  return self->parent != NULL ? self->reply_revision : self->revision;
}

/* Only tools, resources and prompts have rounds of questions. */
static inline gboolean
mcp_request_has_rounds (McpRequest *self)
{
  return self->method->kind != MCP_REQUEST_KIND_COMPLETION &&
         self->method->kind != MCP_REQUEST_KIND_CUSTOM;
}

/* Counts as a use of @peer, which may be NULL, until the request is done. */
void mcp_request_set_peer (McpRequest *self, McpPeer *peer);

/* Life cycle, on the server's context. A request holds a reference to itself until it is done. */

McpRequest *mcp_request_new (McpSession *session,
                             McpJsonDocument *document,
                             const McpMessage *message,
                             McpReplySink *sink);
/* Runs the method, and fails the request if that fails. */
void mcp_request_serve (McpRequest *self);
/* Arms the deadline. Most requests are answered before they need it. */
void mcp_request_watch_deadline (McpRequest *self);
/* Takes the request from its handler and cancels the work. With no @why, nothing is sent. */
void mcp_request_interrupt (McpRequest *self, const GError *why);
/* Each of these ends the request, unless it is done already. */
void mcp_request_succeed (McpRequest *self, McpReply *reply);
void mcp_request_succeed_with (McpRequest *self, const char *members);
void mcp_request_fail (McpRequest *self, const GError *error);
/* Sends the answer that waited for the store, if it still waits. */
void mcp_request_release_answer (McpRequest *self);

void mcp_request_join_queue (McpRequest *self, GQueue *queue);
void mcp_request_leave_queue (McpRequest *self);
void mcp_request_set_state (McpRequest *self, McpRequestState state);
McpRequestState mcp_request_get_state (McpRequest *self);
/* Sends a message of @kind on the request's sink. */
void mcp_request_send (McpRequest *self,
                       McpMessageKind kind,
                       const char *id,
                       const char *method,
                       const char *params);

/* From any thread. */

/* Calls @callback, and turns its failure into the answer. */
void mcp_request_invoke (McpRequest *self, const McpCallback *callback, gboolean on_worker);
/* Takes a handler's answer, unless another came first. */
void mcp_request_offer (McpRequest *self, McpReply *reply);
/* Runs @func with @self on the server's context, in the order of posting. */
void mcp_request_post (McpRequest *self, McpContextQueueFunc func);

static inline gboolean
mcp_request_in_context (McpRequest *self)
{
  return g_main_context_is_owner (self->server->context);
}

/* Replies. @buffer is empty, and is taken. */

/* With a buffer that suits the thread. */
void mcp_request_begin_reply (McpRequest *self, McpReply *reply);
void mcp_reply_begin (McpReply *self, McpRequest *request, GString *buffer);
void mcp_reply_add_cache_hints (McpReply *self, McpRequest *request, double ttl, gboolean shared);
/* Adds resultType and _meta, and closes the result but not the response. */
void mcp_reply_end_result (McpReply *self, McpRequest *request);
void mcp_reply_set_result (McpReply *self, McpRequest *request, McpResult *result);
void mcp_reply_clear (McpReply *self);

/* In mcp-rate-limit.c, for a server that has a limit. */
gboolean mcp_request_check_rate (McpRequest *self, GError **error);

/* Admission, in mcp-bulkhead.c. */

/* Runs the handler of the request's entry now or when it has a slot, or refuses the request. */
void mcp_request_admit (McpRequest *self);
/* Runs the handler of a request that has its slot. */
void mcp_request_start (McpRequest *self);
/* Puts a stalled request back at the head of its queue. */
void mcp_request_requeue (McpRequest *self);
/* Gives the slot back, unless a worker still has it. */
void mcp_request_release_slot (McpRequest *self);
double mcp_bulkhead_get_timeout (McpBulkhead *self);

G_END_DECLS
