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

/* Appends a content block. What @revision lacks becomes something that it has. */
void mcp_content_write (McpContent *self, McpRevision revision, GString *out);
/* Appends an item of the result of resources/read. Both defaults may be NULL. */
void mcp_content_write_as_resource (McpContent *self,
                                    const char *default_uri,
                                    const char *default_mime_type,
                                    GString *out);

G_END_DECLS
