/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Where a request ends must not depend on how its bytes arrive. */

#include "fuzz.h"
#include "http/server/wire/mcp-http-reader-private.h"

#define MAX_BODY 100

static void
parse (const char *data, gsize size, gsize step, GString *transcript)
{
  McpHttpRead outcome = MCP_HTTP_READ_MORE;
  McpHttpReader reader = { NULL };
  McpBuffer input = { NULL };

  for (gsize at = 0; at < size && outcome != MCP_HTTP_READ_ERROR; at += step)
    {
      mcp_buffer_append (&input, data + at, MIN (step, size - at));
      while ((outcome = mcp_http_reader_read (&reader, &input, MAX_BODY)) == MCP_HTTP_READ_HEAD ||
             outcome == MCP_HTTP_READ_DONE)
        if (outcome == MCP_HTTP_READ_DONE)
          {
            g_assert_cmpuint (reader.body.length, <=, MAX_BODY);
            g_string_append_printf (transcript, "\n%s %s ", reader.method, reader.path);
            if (reader.body.length > 0)
              g_string_append_len (transcript, mcp_buffer_peek (&reader.body),
                                   (gssize) reader.body.length);
            mcp_http_reader_clear (&reader);
          }
    }

  mcp_http_reader_clear (&reader);
  mcp_buffer_clear (&input);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  fuzz_stream (data, size, parse);
  return 0;
}
