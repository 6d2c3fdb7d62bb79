/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "protocol/mcp-revision-private.h"
#include "json/mcp-json-private.h"

G_BEGIN_DECLS

/* @path holds the names that lead to @schema, and is NULL-terminated; @direct says that each is a
 * key of "properties", with no other keyword on the way. Returns whether to go on. */
typedef gboolean (*McpSchemaVisitor) (JsonObject *schema,
                                      GPtrArray *path,
                                      gboolean direct,
                                      gpointer data);

/* Visits @schema, which may be NULL, and every schema in it. Returns FALSE if @visitor stopped. */
gboolean mcp_tool_schemas_visit (JsonNode *schema, McpSchemaVisitor visitor, gpointer data);
/* Adds what the protocol and hosts demand of an input schema, and any @key_argument. */
gboolean mcp_tool_schemas_complete (JsonObject *input_schema,
                                    const char *key_argument,
                                    GError **error);
/* Rewrites the schemas in a tool's @definition for an old revision. */
void mcp_tool_schemas_degrade (JsonObject *definition, McpRevision revision);
/* Whether that would change nothing for the last revision with a handshake. */
gboolean mcp_tool_schemas_fit_handshake (JsonObject *definition);
/* Adds to @warnings what some hosts refuse in @input_schema. */
void mcp_tool_schemas_lint (JsonNode *input_schema, GPtrArray *warnings);

G_END_DECLS
