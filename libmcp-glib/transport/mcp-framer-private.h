/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "runtime/mcp-buffer-private.h"

G_BEGIN_DECLS

typedef enum
{
  MCP_FRAMER_AT_START, /* a BOM may come */
  MCP_FRAMER_IN_LINE,
  MCP_FRAMER_SKIPPING, /* the rest of a line that was too long */
} McpFramerState;

/* Cuts the bytes that its owner adds to the buffer into lines. How the bytes were split never
 * shows in the result. All zeroes and a limit is a new framer. */
typedef struct
{
  McpBuffer buffer;
  gsize max_line;
  gsize searched;  /* bytes known to hold no newline */
  gsize previewed; /* bytes that mcp_framer_preview() has passed */
  McpFramerState state;
} McpFramer;

typedef enum
{
  MCP_FRAME_NONE,
  MCP_FRAME_LINE,
  MCP_FRAME_OVERSIZE,
} McpFrame;

/* @text is NUL-terminated, and valid until the buffer is next changed. */
McpFrame mcp_framer_next (McpFramer *self, const char **text, gsize *length);
/* Gives, once each, the whole lines that mcp_framer_next() has yet to reach and that are no longer
 * than @max_length. They are not terminated. One that is overwritten with spaces will be skipped.
 */
char *mcp_framer_preview (McpFramer *self, gsize max_length, gsize *length);

G_END_DECLS
