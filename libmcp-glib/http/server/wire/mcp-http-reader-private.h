/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <libsoup/soup.h>

#include "runtime/mcp-buffer-private.h"

G_BEGIN_DECLS

typedef enum
{
  MCP_HTTP_PART_HEAD,
  MCP_HTTP_PART_BODY,
  MCP_HTTP_PART_CHUNK_SIZE,
  MCP_HTTP_PART_CHUNK,
  MCP_HTTP_PART_CHUNK_END,
  MCP_HTTP_PART_TRAILER,
} McpHttpPart;

/* Takes one HTTP/1 request from bytes as they come. It refuses every form whose end a proxy could
 * see elsewhere. All zeroes is a new reader. */
typedef struct
{
  /* From MCP_HTTP_READ_HEAD on. */
  char *method;
  char *path;
  SoupHTTPVersion version;
  SoupMessageHeaders *headers;
  McpBuffer body;

  /* After MCP_HTTP_READ_ERROR. */
  SoupStatus status;
  char *problem;

  McpHttpPart part;
  gsize checked; /* bytes of the head that were found to be good lines */
  guint n_lines;
  guint64 remaining; /* of the body or the chunk */
} McpHttpReader;

typedef enum
{
  MCP_HTTP_READ_MORE,
  MCP_HTTP_READ_HEAD, /* call again for the body */
  MCP_HTTP_READ_DONE,
  MCP_HTTP_READ_ERROR,
} McpHttpRead;

/* Consumes from @input, never past the end of the request. */
McpHttpRead mcp_http_reader_read (McpHttpReader *self, McpBuffer *input, gsize max_body);
/* Right after MCP_HTTP_READ_HEAD: whether a body follows. */
gboolean mcp_http_reader_expects_body (McpHttpReader *self);
/* All values of a header, joined by commas, so that a repeated one cannot pass for a single. */
const char *mcp_http_reader_get_header (McpHttpReader *self, const char *name);
void mcp_http_reader_clear (McpHttpReader *self);

G_END_DECLS
