/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "client/mcp-connection-private.h"

G_BEGIN_DECLS

/* The requests that a server of the handshake era makes of its client. */
typedef struct _McpServerQuestions McpServerQuestions;

McpServerQuestions *mcp_server_questions_new (McpConnection *connection);
/* All must be withdrawn. */
void mcp_server_questions_free (McpServerQuestions *self);

/* @related are the operations that it may be about, oldest first. */
void mcp_server_questions_serve (McpServerQuestions *self,
                                 McpJsonDocument *document,
                                 const McpMessage *request,
                                 GPtrArray *related);
void mcp_server_questions_cancel (McpServerQuestions *self,
                                  McpJsonDocument *document,
                                  const McpJson *id);
/* Withdraws the questions whose calls have all failed, or all questions. */
void mcp_server_questions_withdraw (McpServerQuestions *self, gboolean all);

G_END_DECLS
