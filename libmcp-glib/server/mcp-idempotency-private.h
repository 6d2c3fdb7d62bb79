/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server/mcp-failure-private.h"

G_BEGIN_DECLS

/* Runs a tool call at most once for each caller, tool and key. */

gboolean mcp_idempotency_read_key (McpRequest *request, GError **error);
/* Admits the request if its key is new. Otherwise it gets the first call's result. */
void mcp_idempotency_claim (McpRequest *request);
/* For a request that has its slot. If its key has to be recorded first, this returns FALSE, and
 * calls mcp_request_start() afterwards. */
gboolean mcp_idempotency_may_start (McpRequest *request);
/* Records how the call that holds a claim ended. @reply may have no text. Returns whether there is
 * something to store, after which it calls mcp_request_release_answer(). */
gboolean mcp_idempotency_settle (McpRequest *request, McpEffect effect, const McpReply *reply);

G_END_DECLS
