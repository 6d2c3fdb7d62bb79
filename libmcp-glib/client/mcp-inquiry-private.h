/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "client/mcp-connection-private.h"

G_BEGIN_DECLS

typedef enum
{
  MCP_INQUIRY_ANSWERED,
  MCP_INQUIRY_FAILED,
  MCP_INQUIRY_UNHANDLED,
  MCP_INQUIRY_EXPIRED,
} McpInquiryOutcome;

/* Called once, unless the inquiry is withdrawn. @text is the answer as JSON, or why there is none.
 */
typedef void (*McpInquiryFunc) (McpInquiry *inquiry,
                                McpInquiryOutcome outcome,
                                const char *text,
                                gpointer user_data);

/* Offers @question to @call (nullable) and then to the client; the other way round if it is only a
 * guess that the question is about @call. */
McpInquiry *mcp_inquiry_start (McpConnection *connection,
                               McpCall *call,
                               gboolean is_guess,
                               McpQuestion *question,
                               const char *key,
                               McpInquiryFunc func,
                               gpointer user_data);
/* Releases an inquiry, and cancels it if it is still open. */
void mcp_inquiry_withdraw (McpInquiry *self);

G_END_DECLS
