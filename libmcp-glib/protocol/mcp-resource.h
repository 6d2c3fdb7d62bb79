/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "protocol/mcp-feature.h"

G_BEGIN_DECLS

#define MCP_TYPE_RESOURCE (mcp_resource_get_type ())

MCP_AVAILABLE_IN_ALL
_MCP_DECLARE_OPAQUE_TYPE (McpResource, mcp_resource, RESOURCE)

MCP_AVAILABLE_IN_ALL
McpResource *mcp_resource_new (const char *uri, const char *name, const char *mime_type);
MCP_AVAILABLE_IN_ALL
McpResource *mcp_resource_new_template (const char *uri_template,
                                        const char *name,
                                        const char *mime_type);
MCP_AVAILABLE_IN_ALL
McpResource *mcp_resource_new_from_json (JsonNode *definition, GError **error);
MCP_AVAILABLE_IN_ALL
const char *mcp_resource_get_uri (McpResource *self);
MCP_AVAILABLE_IN_ALL
const char *mcp_resource_get_mime_type (McpResource *self);
MCP_AVAILABLE_IN_ALL
gboolean mcp_resource_is_template (McpResource *self);

G_END_DECLS
