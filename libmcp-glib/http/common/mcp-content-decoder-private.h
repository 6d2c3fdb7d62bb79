/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "mcp-version.h"

G_BEGIN_DECLS

/* Undoes the Content-Encoding of a body, piece by piece. libsoup's own decoder inflates without
 * bound before anybody can refuse the result. */
typedef struct _McpContentDecoder McpContentDecoder;

/* Takes a piece of a body. FALSE, with or without an error, wants no more. */
typedef gboolean (*McpChunkFunc) (const char *data, gsize size, gpointer user_data, GError **error);

/* NULL if @content_encoding, which may be NULL, leaves the body as it is. */
McpContentDecoder *mcp_content_decoder_new (const char *content_encoding);
void mcp_content_decoder_free (McpContentDecoder *self);

gboolean mcp_content_decoder_feed (McpContentDecoder *self,
                                   const char *data,
                                   gsize size,
                                   McpChunkFunc func,
                                   gpointer user_data,
                                   GError **error);

/* Whether the body may end here: FALSE in the middle of compressed data. */
gboolean mcp_content_decoder_is_complete (McpContentDecoder *self);

G_END_DECLS
