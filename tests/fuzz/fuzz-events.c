/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "fuzz.h"
#include "http/client/mcp-event-reader-private.h"

static gboolean
on_event (const char *type, const char *data, gsize length, gpointer transcript)
{
  g_string_append_printf (transcript, "\n%s %zu ", type != NULL ? type : "", length);
  g_string_append_len (transcript, data, (gssize) length);
  return TRUE;
}

static void
parse (const char *data, gsize size, gsize step, GString *transcript)
{
  McpEventReader reader;
  gboolean fits = TRUE;

  mcp_event_reader_init (&reader, 200);
  for (gsize at = 0; at < size && fits; at += step)
    fits = mcp_event_reader_feed (&reader, data + at, MIN (step, size - at), on_event, transcript);

  g_string_append_printf (transcript, "\n%d %s %g", fits,
                          reader.last_id != NULL ? reader.last_id : "", reader.retry_seconds);
  mcp_event_reader_clear (&reader);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  fuzz_stream (data, size, parse);
  return 0;
}
