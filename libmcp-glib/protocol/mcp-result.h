/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "protocol/mcp-content.h"

G_BEGIN_DECLS

#define MCP_TYPE_RESULT (mcp_result_get_type ())

MCP_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (McpResult, mcp_result, MCP, RESULT, GObject)

MCP_AVAILABLE_IN_ALL
McpResult *mcp_result_new (void);
MCP_AVAILABLE_IN_ALL
McpResult *mcp_result_new_from_json (JsonNode *result, GError **error);
MCP_AVAILABLE_IN_1_2
McpResult *mcp_result_new_from_json_text (const char *json, GError **error);
MCP_AVAILABLE_IN_ALL
void mcp_result_add (McpResult *self, McpContent *content);
MCP_AVAILABLE_IN_ALL
void mcp_result_add_text (McpResult *self, const char *text);
MCP_AVAILABLE_IN_ALL
GPtrArray *mcp_result_get_contents (McpResult *self);
MCP_AVAILABLE_IN_ALL
char *mcp_result_dup_text (McpResult *self);
MCP_AVAILABLE_IN_ALL
JsonNode *mcp_result_get_structured (McpResult *self);
MCP_AVAILABLE_IN_1_2
char *mcp_result_dup_structured_text (McpResult *self);
MCP_AVAILABLE_IN_ALL
void mcp_result_set_structured (McpResult *self, JsonNode *structured);
MCP_AVAILABLE_IN_ALL
gboolean mcp_result_get_is_error (McpResult *self);
MCP_AVAILABLE_IN_ALL
void mcp_result_set_is_error (McpResult *self, gboolean is_error);
MCP_AVAILABLE_IN_ALL
const char *mcp_result_get_description (McpResult *self);
MCP_AVAILABLE_IN_ALL
void mcp_result_set_description (McpResult *self, const char *description);
MCP_AVAILABLE_IN_ALL
JsonObject *mcp_result_get_meta (McpResult *self);
MCP_AVAILABLE_IN_ALL
void mcp_result_set_meta_member (McpResult *self, const char *key, JsonNode *value);
MCP_AVAILABLE_IN_ALL
gboolean mcp_result_get_cache (McpResult *self, double *ttl, gboolean *shared);
MCP_AVAILABLE_IN_ALL
void mcp_result_set_cache (McpResult *self, double ttl, gboolean shared);
MCP_AVAILABLE_IN_ALL
JsonNode *mcp_result_to_json (McpResult *self);
MCP_AVAILABLE_IN_1_2
char *mcp_result_dup_json_text (McpResult *self);

G_END_DECLS
