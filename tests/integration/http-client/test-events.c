/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "http/client/mcp-event-reader-private.h"

static gboolean
record (const char *type, const char *data, gsize length, gpointer log)
{
  g_assert_cmpuint (strlen (data), ==, length);
  g_string_append_printf (log, "%s<%s>", type, data);
  return TRUE;
}

static void
test_cut_anywhere (void)
{
  static const char stream[] = "\xef\xbb\xbf"
                               "data: one\r\n\r\n"
                               ": keep-alive\n\n"
                               "id: 1\nretry: 1500\ndata: \n\n"
                               "event: endpoint\rdata:two\rdata:  lines\r\r"
                               "retry: soon\nunknown\nid: 2\ndata: a:b\n\n"
                               "id: 3\ndata: never ended\n";

  for (gsize step = 1; step < sizeof stream; step++)
    {
      g_auto (McpEventReader) reader = { NULL };
      g_autoptr (GString) log = g_string_new (NULL);

      mcp_event_reader_init (&reader, 100);
      for (gsize at = 0; at < sizeof stream - 1; at += step)
        g_assert_true (mcp_event_reader_feed (&reader, stream + at,
                                              MIN (step, sizeof stream - 1 - at), record, log));

      g_assert_cmpstr (log->str, ==, "message<one>endpoint<two\n lines>message<a:b>");
      g_assert_cmpstr (reader.last_id, ==, "2");
      g_assert_cmpfloat (reader.retry_seconds, ==, 1.5);
    }
}

static void
test_limit (gconstpointer piece)
{
  g_auto (McpEventReader) reader = { NULL };
  guint fed = 0;

  mcp_event_reader_init (&reader, 100);
  while (fed < 1000 && mcp_event_reader_feed (&reader, piece, strlen (piece), record, NULL))
    fed++;
  g_assert_cmpuint (fed, <, 120);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/http-client/events/cut-anywhere", test_cut_anywhere);
  g_test_add_data_func ("/http-client/events/limit/one-line", "x", test_limit);
  g_test_add_data_func ("/http-client/events/limit/many-lines", "data\n", test_limit);

  return g_test_run ();
}
