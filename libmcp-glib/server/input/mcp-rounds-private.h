/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server/mcp-invocation-private.h"

G_BEGIN_DECLS

/* Asking by replay: what a request has asked, been told and saved. A round lasts from when the
 * handler fails with its questions until they are answered. Any thread may use it. */
typedef struct _McpRounds McpRounds;

typedef struct
{
  char *key;
  McpQuestion *question;
  guint id; /* of the request that carries it in the handshake era, or 0 */
} McpOpenQuestion;

McpRounds *mcp_rounds_new (void);
void mcp_rounds_free (McpRounds *self);

/* The handler's side. Answers and values are JSON text. Nothing is added during a round. */

/* An answer that is known stands. Otherwise @offered, if there is one, becomes it. */
char *mcp_rounds_dup_answer (McpRounds *self, const char *key, const McpJson *offered);
void mcp_rounds_add_question (McpRounds *self, const char *key, McpQuestion *question);
void mcp_rounds_save (McpRounds *self, const char *key, const char *value);
char *mcp_rounds_dup_saved (McpRounds *self, const char *key);

/* The server's side. All but the first and the last are for use during a round. */

/* Returns how many rounds there have been, with this one. */
guint mcp_rounds_begin (McpRounds *self);
/* Of McpOpenQuestion, in the order of asking. */
GArray *mcp_rounds_get_open (McpRounds *self);
/* The same as inputRequests. */
char *mcp_rounds_dup_input_requests (McpRounds *self, McpRevision revision);
/* Takes the answer if @key is that of an open question. */
void mcp_rounds_answer (McpRounds *self, const char *key, const McpJson *answer);
/* Returns how long the round took. */
gint64 mcp_rounds_end (McpRounds *self);

/* As requestState, for the stateless era. */
char *mcp_rounds_seal (McpRounds *self, const McpInvocation *call);
gboolean mcp_rounds_unseal (McpRounds *self,
                            const McpInvocation *call,
                            const char *state,
                            GError **error);

G_END_DECLS
