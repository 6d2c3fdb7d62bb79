/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gio/gio.h>

#include "protocol/mcp-question.h"

G_BEGIN_DECLS

#define MCP_TYPE_INQUIRY (mcp_inquiry_get_type ())

MCP_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (McpInquiry, mcp_inquiry, MCP, INQUIRY, GObject)

MCP_AVAILABLE_IN_ALL
McpQuestion *mcp_inquiry_get_question (McpInquiry *self);
MCP_AVAILABLE_IN_ALL
const char *mcp_inquiry_get_key (McpInquiry *self);
MCP_AVAILABLE_IN_ALL
GCancellable *mcp_inquiry_get_cancellable (McpInquiry *self);

MCP_AVAILABLE_IN_ALL
void mcp_inquiry_answer (McpInquiry *self, JsonNode *answer);
MCP_AVAILABLE_IN_ALL
void mcp_inquiry_accept (McpInquiry *self, JsonNode *content);
MCP_AVAILABLE_IN_ALL
void mcp_inquiry_decline (McpInquiry *self);
MCP_AVAILABLE_IN_ALL
void mcp_inquiry_fail (McpInquiry *self, const char *message);

G_END_DECLS
