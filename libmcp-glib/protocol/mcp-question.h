/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/**
 * McpQuestionKind:
 * @MCP_QUESTION_KIND_FORM: the user fills in a form
 * @MCP_QUESTION_KIND_URL: the user visits a page, for what the client must not see
 * @MCP_QUESTION_KIND_SAMPLING: the client's model writes a message
 * @MCP_QUESTION_KIND_ROOTS: the client lists the folders that it works in
 *
 * What a [class@Question] asks for.
 */
typedef enum
{
  MCP_QUESTION_KIND_FORM,
  MCP_QUESTION_KIND_URL,
  MCP_QUESTION_KIND_SAMPLING,
  MCP_QUESTION_KIND_ROOTS,
} McpQuestionKind;

#define MCP_TYPE_QUESTION_KIND (mcp_question_kind_get_type ())
#define MCP_TYPE_QUESTION (mcp_question_get_type ())

MCP_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (McpQuestion, mcp_question, MCP, QUESTION, GObject)

MCP_AVAILABLE_IN_ALL
GType mcp_question_kind_get_type (void);
MCP_AVAILABLE_IN_ALL
McpQuestion *mcp_question_new_form (const char *message, const char *schema);
MCP_AVAILABLE_IN_ALL
McpQuestion *mcp_question_new_url (const char *message, const char *url);
MCP_AVAILABLE_IN_ALL
McpQuestion *mcp_question_new_sampling (const char *prompt, guint max_tokens);
MCP_AVAILABLE_IN_ALL
McpQuestion *mcp_question_new_roots (void);
MCP_AVAILABLE_IN_ALL
McpQuestion *mcp_question_new_from_json (const char *method, JsonNode *params, GError **error);
MCP_AVAILABLE_IN_ALL
McpQuestionKind mcp_question_get_kind (McpQuestion *self);
MCP_AVAILABLE_IN_ALL
const char *mcp_question_get_message (McpQuestion *self);
MCP_AVAILABLE_IN_ALL
JsonNode *mcp_question_get_params (McpQuestion *self);
MCP_AVAILABLE_IN_1_2
void mcp_question_set_origin (McpQuestion *self, const char *protocol_version);

G_END_DECLS
