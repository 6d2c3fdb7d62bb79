/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "server/mcp-invocation-private.h"

G_BEGIN_DECLS

/* What a handler gave: an error, or a response that is written up to the last member of its result.
 */
typedef struct
{
  GError *error;
  GString *text;
  gsize result_offset;     /* of the result's opening brace in the text */
  char *meta;              /* members for its _meta, or NULL */
  const char *result_type; /* NULL for "complete" */
  gboolean is_error;
} McpReply;

/* From any thread. */
void mcp_reply_begin (McpReply *self, const McpInvocation *call);
void mcp_reply_add_text (McpReply *self, const char *text);
void mcp_reply_add_cache_hints (McpReply *self,
                                const McpInvocation *call,
                                double ttl,
                                gboolean shared);
/* @was_asked says that the client's answers to questions went into @result. */
void mcp_reply_set_result (McpReply *self,
                           const McpInvocation *call,
                           McpResult *result,
                           gboolean was_asked);
/* Adds resultType and _meta, and closes the result but not the response. */
void mcp_reply_end_result (McpReply *self, const McpInvocation *call);
/* The result alone, with neither resultType nor the server's name. */
char *mcp_reply_dup_result (const McpReply *self);
void mcp_reply_clear (McpReply *self);

G_END_DECLS
