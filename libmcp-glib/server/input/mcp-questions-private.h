/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server/mcp-request-private.h"

G_BEGIN_DECLS

/* The questions that a session of the handshake era has sent as requests of its own. */
typedef struct _McpQuestions McpQuestions;

McpQuestions *mcp_questions_new (void);
void mcp_questions_free (McpQuestions *self);

/* Sends the open questions of @request. */
void mcp_questions_send (McpQuestions *self, McpRequest *request);
/* Takes the client's response, if it is to one of them. */
void mcp_questions_receive (McpQuestions *self, const McpMessage *message);
void mcp_questions_withdraw (McpQuestions *self, McpRequest *request, gboolean tell_client);

G_END_DECLS
