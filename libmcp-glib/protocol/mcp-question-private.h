/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "protocol/mcp-question.h"
#include "protocol/mcp-revision-private.h"
#include "json/mcp-json-private.h"

G_BEGIN_DECLS

/* Like mcp_question_new_from_json(). @params may be NULL. The error is METHOD_NOT_FOUND or
 * INVALID_PARAMS in MCP_PROTOCOL_ERROR, fit to be sent to the peer. */
McpQuestion *mcp_question_new_from_value (const char *method,
                                          const McpJson *params,
                                          GError **error);

/* Whether the question can be asked: the schema given to mcp_question_new_form() may be broken. */
gboolean mcp_question_check (McpQuestion *self, GError **error);

const char *mcp_question_get_method (McpQuestion *self);
/* MCP_REVISION_NONE for a question of our own. */
McpRevision mcp_question_get_origin (McpQuestion *self);

/* Appends an object. */
void mcp_question_write_params (McpQuestion *self, McpRevision revision, GString *out);

/* NULL if the client can answer; otherwise the JSON text for "requiredCapabilities". */
const char *mcp_question_get_missing_capability (McpQuestion *self,
                                                 McpRevision revision,
                                                 const McpJson *client_capabilities);

/* Checks the shape of @answer, and an accepted form against its schema. Fails with
 * MCP_PROTOCOL_ERROR_INVALID_PARAMS. */
gboolean mcp_question_check_answer (McpQuestion *self, JsonNode *answer, GError **error);

/* For a client: fails if @capabilities, which may be NULL, has elicitation or sampling, but not the
 * mode or the tools that the question uses. */
gboolean mcp_question_check_mode (McpQuestion *self, JsonNode *capabilities, GError **error);

G_END_DECLS
