/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <libsoup/soup.h>

#include "server/mcp-request.h"

G_BEGIN_DECLS

#define MCP_TYPE_UPSTREAM_CALL (mcp_upstream_call_get_type ())

MCP_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (McpUpstreamCall, mcp_upstream_call, MCP, UPSTREAM_CALL, GObject)

MCP_AVAILABLE_IN_ALL
McpUpstreamCall *mcp_upstream_call_new (const char *method, const char *url, GError **error);
MCP_AVAILABLE_IN_ALL
gboolean mcp_upstream_call_set_header (McpUpstreamCall *self,
                                       const char *name,
                                       const char *value,
                                       GError **error);
MCP_AVAILABLE_IN_ALL
void mcp_upstream_call_set_body (McpUpstreamCall *self, GBytes *body);
MCP_AVAILABLE_IN_ALL
void mcp_upstream_call_set_timeout (McpUpstreamCall *self, double seconds);
MCP_AVAILABLE_IN_ALL
void mcp_upstream_call_set_idempotent (McpUpstreamCall *self, gboolean idempotent);
MCP_AVAILABLE_IN_ALL
void mcp_upstream_call_set_request (McpUpstreamCall *self, McpRequest *request);

MCP_AVAILABLE_IN_ALL
guint mcp_upstream_call_get_status (McpUpstreamCall *self);
MCP_AVAILABLE_IN_1_2
GUri *mcp_upstream_call_get_url (McpUpstreamCall *self);
MCP_AVAILABLE_IN_1_2
SoupMessageHeaders *mcp_upstream_call_get_request_headers (McpUpstreamCall *self);
MCP_AVAILABLE_IN_ALL
SoupMessageHeaders *mcp_upstream_call_get_response_headers (McpUpstreamCall *self);
MCP_AVAILABLE_IN_ALL
GBytes *mcp_upstream_call_get_response_body (McpUpstreamCall *self);
MCP_AVAILABLE_IN_ALL
JsonNode *mcp_upstream_call_get_failure_details (McpUpstreamCall *self);

G_END_DECLS
