/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "protocol/mcp-feature-private.h"
#include "protocol/mcp-tool.h"
#include "json/mcp-schema.h"

G_BEGIN_DECLS

/* The argument that McpTool:idempotency adds. */
#define MCP_TOOL_IDEMPOTENCY_ARGUMENT "idempotency_key"

/* An x-mcp-header annotation: an argument that is mirrored in the header Mcp-Param-@name. */
typedef struct
{
  char *name;
  GStrv path; /* the keys that lead to the argument */
} McpToolHeader;

struct _McpTool
{
  McpFeature parent_instance;

  McpSchema *input_validator;
  McpSchema *output_validator;
  GError *input_error; /* why the text of a schema could not be read */
  GError *output_error;
  GArray *headers; /* of McpToolHeader; NULL if there are none or they are invalid */
  GError *header_error;
  McpToolHints hints;
  gboolean idempotency;
  gboolean validate;
  gboolean exact_numbers;
};

/* Both are NULL until the tool is prepared, and when McpTool:validate is off. */
static inline McpSchema *
mcp_tool_get_input_validator (McpTool *self)
{
  return self->input_validator;
}

static inline McpSchema *
mcp_tool_get_output_validator (McpTool *self)
{
  return self->output_validator;
}

/* How to build nodes for the handler of @feature, which may be NULL. */
McpJsonKeep mcp_feature_get_keep (McpFeature *feature);

/* Makes @arguments, in @document, what the handler is to get, or fails in MCP_ERROR. Any thread
 * may call this for a prepared tool, if no other uses the document meanwhile. */
gboolean mcp_tool_check_arguments (McpTool *self,
                                   McpJsonDocument *document,
                                   McpJson *arguments,
                                   gboolean coerce,
                                   GError **error);

/* The annotations need no mcp_feature_prepare(). A tool that fails the check has no headers. */
MCP_PRIVATE_API
gboolean mcp_tool_check_headers (McpTool *self, GError **error);
MCP_PRIVATE_API
const McpToolHeader *mcp_tool_get_headers (McpTool *self, guint *n_headers);
/* The argument that @header mirrors, or NULL if it is absent. */
MCP_PRIVATE_API
const McpJson *mcp_tool_header_find (const McpToolHeader *header, const McpJson *arguments);

/* Translated sentences on what some hosts refuse in the definition; empty if there is nothing.
 * @exposed_name is the name that clients see, or NULL for the tool's own. */
MCP_PRIVATE_API
GStrv mcp_tool_lint (McpTool *self, const char *exposed_name);

/* Between the files that make up McpTool. */

/* @path holds the names that lead to @schema, and is NULL-terminated; @direct says that each is a
 * key of "properties", with no other keyword on the way. Returns whether to go on. */
typedef gboolean (*McpSchemaVisitor) (JsonObject *schema,
                                      GPtrArray *path,
                                      gboolean direct,
                                      gpointer data);

/* Visits the input schema and every schema in it. Returns FALSE if @visitor stopped that. */
gboolean mcp_tool_visit_input_schema (McpTool *self, McpSchemaVisitor visitor, gpointer data);
gboolean mcp_tool_prepare_schemas (McpFeature *feature, GError **error);
void mcp_tool_degrade (McpFeature *feature, JsonObject *definition, McpRevision revision);
void mcp_tool_scan_headers (McpTool *self);

G_END_DECLS
