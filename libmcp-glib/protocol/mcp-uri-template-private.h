/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/* An RFC 6570 template, run backwards: from a URI to its variables. Immutable. */
typedef struct _McpUriTemplate McpUriTemplate;

/* A longer URI matches no template. */
#define MCP_URI_TEMPLATE_MAX_URI 65536

McpUriTemplate *mcp_uri_template_new (const char *text, GError **error);
void mcp_uri_template_free (McpUriTemplate *self);

/* The decoded variables, or NULL. Each is a string; an exploded one is an array of strings, or an
 * object if it gathers pairs with other names. Takes time linear in the length of @uri. */
JsonObject *mcp_uri_template_match (const McpUriTemplate *self, const char *uri);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (McpUriTemplate, mcp_uri_template_free)

G_END_DECLS
