/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "fuzz.h"
#include "transport/mcp-framer-private.h"

#define MAX_LINE 40

static void
parse (const char *data, gsize size, gsize step, GString *transcript)
{
  McpFramer framer = { .max_line = MAX_LINE };
  const char *text;
  McpFrame frame;
  gsize length;

  for (gsize at = 0; at < size; at += step)
    {
      mcp_buffer_append (&framer.buffer, data + at, MIN (step, size - at));
      while ((frame = mcp_framer_next (&framer, &text, &length)) != MCP_FRAME_NONE)
        {
          g_assert_true (frame == MCP_FRAME_OVERSIZE || length <= MAX_LINE);
          g_string_append_printf (transcript, "\n%d", frame);
          if (frame == MCP_FRAME_LINE)
            g_string_append_len (transcript, text, (gssize) length);
        }
    }

  mcp_buffer_clear (&framer.buffer);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  fuzz_stream (data, size, parse);
  return 0;
}
