/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server/mcp-request-private.h"

G_BEGIN_DECLS

/* Asking by replay: what a request has asked, been told and saved. Under the request's lock. */

typedef struct
{
  char *key;
  McpQuestion *question;
  guint id; /* of the request that carries it in the handshake era, or 0 */
} McpOpenQuestion;

struct _McpRounds
{
  GTree *answers;
  GTree *saved;
  GArray *open; /* of McpOpenQuestion, in the order of asking */
  guint round;
  gint64 asked_at;
};

/* With the request's lock held, or before any handler has run. */
McpRounds *mcp_rounds_ensure (McpRequest *request);
void mcp_rounds_free (McpRounds *self);

/* The rest runs on the server's context. */

/* Takes up where the request before left off, in the stateless era. */
gboolean mcp_rounds_restore (McpRequest *request, GError **error);
/* Puts the open questions to the client, in the way of the era. */
void mcp_rounds_begin (McpRequest *request);
/* Records what @answers has for open questions, and runs the handler again after the last. */
void mcp_rounds_take_answers (McpRequest *request, const McpJson *answers);
/* A response to a request of ours. */
void mcp_rounds_receive (McpSession *session, const McpMessage *message);
/* Tells the client that the open questions no longer matter. */
void mcp_rounds_withdraw (McpRequest *request);

/* In mcp-request-state.c: the rounds as an encrypted string that the client carries. */
char *mcp_request_state_seal (McpRequest *request);
gboolean mcp_request_state_open (McpRequest *request, const char *state, GError **error);
/* A digest of who asks, for what, with which arguments. */
char *mcp_request_digest (McpRequest *request);

G_END_DECLS
