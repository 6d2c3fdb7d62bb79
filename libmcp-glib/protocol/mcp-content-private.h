/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "protocol/mcp-content.h"
#include "protocol/mcp-revision-private.h"
#include "json/mcp-json-private.h"

G_BEGIN_DECLS

struct _McpContent
{
  GObject parent_instance;

  McpContentKind kind;
  McpRole role;
  char *text;        /* bare text, by far the commonest content, needs no JsonObject */
  JsonObject *block; /* anything else, as on the wire */
};

McpContent *mcp_content_new_from_value (const McpJson *block, GError **error);
/* From an item of the result of resources/read. */
McpContent *mcp_content_new_from_resource_value (const McpJson *contents, GError **error);

G_END_DECLS
