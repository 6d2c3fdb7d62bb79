/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "proxy-module.h"

G_BEGIN_DECLS

/* The request's deadline ends a call, by way of its cancellable. */
#define NO_TIMEOUT (365 * 24 * 3600.0)

/* The upstream's side of one feature. Reference counted. */
typedef struct
{
  Proxy *proxy;
  McpListKind kind;
  char *key; /* its name or URI template there */
} Route;

Route *route_new (Proxy *proxy, McpListKind kind, const char *key);
Route *route_ref (Route *self);
void route_unref (gpointer self);

/* One call to the upstream. It can outlive the request that began it: in the stateless era each
 * round of questions brings a new one. Reference counted; its queue holds one reference. */
typedef struct
{
  GList link;
  GQueue *queue; /* NULL once it has ended */
  Route *route;

  McpRequest *request;
  gulong cancelled_handler;
  double limit;    /* for an upstream with its own deadlines, the one that it should have; else 0 */
  gint64 due_time; /* when that passes */

  McpCall *call;
  GCancellable *cancellable;
  gint64 sent_time;

  char *id; /* names it in the state of a round */
  gint64 parked_time;
  GPtrArray *questions;
  GHashTable *keys;

  /* The outcome, if it came while the relay was parked. */
  McpResult *result;
  GError *error;
} Relay;

/* The McpHandler of every feature and completer, with a Route. */
gboolean relay_serve (McpRequest *request, gpointer route, GError **error);

void relay_send_waiting (Proxy *proxy);
void relay_fail_waiting (Proxy *proxy);
/* A pending call for a message that names none; NULL if there is none, or callers differ. */
Relay *relay_guess (Proxy *proxy);

/* Between the relay's own files. */

Relay *relay_ref (Relay *self);
void relay_unref (gpointer self);
void relay_move (Relay *self, GQueue *queue);
void relay_adopt (Relay *self, McpRequest *request);
/* Answers the request with the outcome, and ends. */
void relay_conclude (Relay *self);
/* Cancels the call upstream, and ends. */
void relay_abandon (Relay *self);

void relay_watch_deadline (Relay *self);
/* For the log of calls, which shows the deadline. */
void relay_restore_deadline (Relay *self);

void relay_return_failure (Relay *self);
/* Says in the failure of @request that the upstream never saw it. */
void relay_mark_unsent (McpRequest *request);

gboolean relay_take_question (Relay *self, McpInquiry *inquiry);
/* Whether @request answers the questions of an earlier round. */
gboolean relay_is_later_round (McpRequest *request);
gboolean relay_resume (Proxy *proxy, McpRequest *request, GError **error);
void relay_drop_parked (Proxy *proxy);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Relay, relay_unref)

G_END_DECLS
