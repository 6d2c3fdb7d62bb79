/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/* Gathers a response body, undoing its Content-Encoding, up to a limit on the decoded size. */
typedef struct _McpBodyReader McpBodyReader;

McpBodyReader *mcp_body_reader_new (const char *content_encoding, gsize max_bytes);
void mcp_body_reader_free (McpBodyReader *self);

gboolean mcp_body_reader_feed (McpBodyReader *self, const guint8 *data, gsize size, GError **error);

/* Whether the body may end here: FALSE in the middle of compressed data. */
gboolean mcp_body_reader_is_complete (McpBodyReader *self);

/* What was decoded so far. Nothing may be fed afterwards. */
GBytes *mcp_body_reader_steal_bytes (McpBodyReader *self);

G_END_DECLS
