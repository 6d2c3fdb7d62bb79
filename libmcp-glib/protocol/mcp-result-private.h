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

struct _McpResult
{
  GObject parent_instance;

  GPtrArray *contents;
  char *description;
  JsonObject *meta;
  double ttl; /* negative without a cache hint */
  gboolean shared;
  gboolean is_error;
  McpResultShape shape;

  /* A document, unlike a JsonNode, is safe to share between threads and keeps numbers exact. */
  McpJsonDocument *structured_document;
  McpJson *structured;
  JsonNode *structured_node; /* built on demand */

  /* What came from the peer, until something is changed. */
  McpJsonDocument *source_document;
  const McpJson *source;
};

/* Like mcp_result_new_from_json(), for a value in @document, to which it keeps a reference. */
MCP_PRIVATE_API
McpResult *mcp_result_new_from_value (McpJsonDocument *document,
                                      const McpJson *result,
                                      GError **error);

/* The structured content and the document that holds it, for mcp_schema_check(); or NULL. */
static inline McpJson *
mcp_result_peek_structured (McpResult *self, McpJsonDocument **document)
{
  *document = self->structured_document;
  return self->structured;
}

/* Appends the members of the result as @revision has them: at least one, with no braces,
 * resultType, _meta or cache hints. @uri and @mime_type are the defaults for a resource. */
MCP_PRIVATE_API
void mcp_result_write (McpResult *self,
                       McpResultShape shape,
                       McpRevision revision,
                       const char *uri,
                       const char *mime_type,
                       GString *out);

/* The root of @document (nullable) becomes the structured value. */
void mcp_result_take_structured (McpResult *self, McpJsonDocument *document);

G_END_DECLS
