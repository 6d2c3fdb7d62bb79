/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "json/mcp-json-private.h"

G_BEGIN_DECLS

/* An x-mcp-header annotation: an argument that is mirrored in the header Mcp-Param-@name. */
typedef struct
{
  char *name;
  GStrv path; /* the keys that lead to the argument */
} McpToolHeader;

/* The McpToolHeaders of @input_schema, which may be NULL; or NULL if one is invalid. */
GArray *mcp_tool_headers_scan (JsonNode *input_schema, GError **error);

/* The argument that @header mirrors, or NULL if it is absent. */
static inline const McpJson *
mcp_tool_header_find (const McpToolHeader *header, const McpJson *arguments)
{
  const McpJson *value = arguments;

  for (gsize i = 0; header->path[i] != NULL; i++)
    value = mcp_json_get (value, header->path[i]);

  return value;
}

G_END_DECLS
