/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "protocol/mcp-content.h"
#include "protocol/mcp-revision-private.h"
#include "json/mcp-json-private.h"

G_BEGIN_DECLS

/* Both keep a reference to @document, to write the block as it came. */
McpContent *mcp_content_new_from_value (McpJsonDocument *document,
                                        const McpJson *block,
                                        GError **error);
/* From an item of the result of resources/read. */
McpContent *mcp_content_new_from_resource_value (McpJsonDocument *document,
                                                 const McpJson *contents,
                                                 GError **error);

/* Adds a block under @key, or as an item. What @revision lacks becomes something that it has. */
void mcp_content_add_block (McpContent *self, McpRevision revision, const char *key, GString *out);
/* The same as the contents of a resource. Both defaults may be NULL. */
void mcp_content_add_resource (McpContent *self,
                               const char *default_uri,
                               const char *default_mime_type,
                               const char *key,
                               GString *out);

G_END_DECLS
