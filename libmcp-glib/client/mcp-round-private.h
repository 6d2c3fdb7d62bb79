/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "client/mcp-inquiry-private.h"

G_BEGIN_DECLS

/* Questions of a stateless server whose answers go back together. */
typedef struct _McpRound McpRound;

/* Called once, and may free the round. @text is the members that carry all the answers, or why one
 * is missing. */
typedef void (*McpRoundFunc) (McpInquiryOutcome outcome, const char *text, gpointer user_data);

/* @call may be NULL. */
McpRound *mcp_round_new (McpConnection *connection,
                         McpCall *call,
                         McpRoundFunc func,
                         gpointer user_data);
/* Withdraws the questions that are still open. */
void mcp_round_free (McpRound *self);

guint mcp_round_get_n_questions (McpRound *self);
void mcp_round_ask (McpRound *self, const char *key, McpQuestion *question);
/* @members, which may be NULL, follow the answers. */
void mcp_round_set_state (McpRound *self, const char *members);

G_END_DECLS
