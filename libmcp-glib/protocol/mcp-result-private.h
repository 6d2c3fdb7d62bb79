/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "protocol/mcp-result.h"
#include "protocol/mcp-revision-private.h"
#include "json/mcp-json-private.h"

G_BEGIN_DECLS

typedef enum
{
  MCP_RESULT_SHAPE_TOOL,
  MCP_RESULT_SHAPE_RESOURCE,
  MCP_RESULT_SHAPE_PROMPT,
} McpResultShape;

/* Like mcp_result_new_from_json(), for a value in @document, to which it keeps a reference. */
McpResult *mcp_result_new_from_value (McpJsonDocument *document,
                                      const McpJson *result,
                                      GError **error);

/* The structured content and the document that holds it, for mcp_schema_check(); or NULL. */
McpJson *mcp_result_peek_structured (McpResult *self, McpJsonDocument **document);
/* The JSON that the result was made from, or NULL if there was none or it has changed. */
const McpJson *mcp_result_peek_source (McpResult *self);

/* Adds the members of the result as @revision has them: at least one, with no braces,
 * resultType, _meta or cache hints. @uri and @mime_type are the defaults for a resource. */
void mcp_result_write (McpResult *self,
                       McpResultShape shape,
                       McpRevision revision,
                       const char *uri,
                       const char *mime_type,
                       GString *out);

/* The root of @document (nullable) becomes the structured value. */
void mcp_result_take_structured (McpResult *self, McpJsonDocument *document);

G_END_DECLS
