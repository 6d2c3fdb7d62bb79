/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <mcp-glib.h>

G_BEGIN_DECLS

/* The questions of a stateless server, which ends the call with them and wants it made again with
 * the answers. Our client is asked by replay, and all that the next call needs is saved with the
 * request. So nothing waits here, and the answers may come after a reload or to another replica. */

/* The question in @request, an object with "method" and "params", from a server of that revision.
 */
McpQuestion *proxy_question_new (JsonObject *request, const char *protocol_version, GError **error);
/* A key for the question @wanted that is not in @used, and is added to it. Replay would answer a
 * key that comes again with what was said the first time. */
char *proxy_question_choose_key (JsonObject *used, const char *wanted);

/* Puts the questions of an input_required @result to the client, which ends this run of @request.
 */
void proxy_rounds_ask (McpRequest *request, JsonObject *result, const char *protocol_version);
/* If @request comes back from that, adds the answers and the server's state to @changes. Fails if
 * answers are still missing. */
gboolean proxy_rounds_resume (McpRequest *request, JsonObject *changes, GError **error);

G_END_DECLS
