/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "mcp-test.h"
#include "runtime/mcp-pipe-reader-private.h"

#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <unistd.h>

static void
collect (const char *line, gsize length, gpointer lines)
{
  g_assert_true (g_utf8_validate_len (line, length, NULL));
  g_string_append_printf (lines, "<%s>", line);
}

static char *
read_as_lines (const char *text)
{
  g_autoptr (GInputStream) stream = NULL;
  GString *lines = g_string_new (NULL);
  McpPipeReader *reader;
  int ends[2];

  g_assert_no_errno (pipe2 (ends, O_NONBLOCK));
  g_assert_cmpint (write (ends[1], text, strlen (text)), ==, strlen (text));

  stream = g_unix_input_stream_new (ends[0], TRUE);
  reader = mcp_pipe_reader_new_for_lines (stream, collect, lines);
  mcp_pipe_reader_flush (reader);
  mcp_pipe_reader_free (reader);

  close (ends[1]);
  return g_string_free (lines, FALSE);
}

static void
test_lines (void)
{
  g_autofree char *lines = read_as_lines ("one\r\n\n  two \n\xff\nunfinished");

  g_assert_cmpstr (lines, ==, "<one><  two><\xef\xbf\xbd><unfinished>");
}

static void
test_long_line_is_cut_between_characters (void)
{
  g_autofree char *filler = g_strnfill (4095, 'x');
  g_autofree char *text = g_strconcat (filler, "€y\n", NULL);
  g_autofree char *expected = g_strconcat ("<", filler, "><€y>", NULL);
  g_autofree char *lines = read_as_lines (text);

  g_assert_cmpstr (lines, ==, expected);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/pipe-reader/lines", test_lines);
  g_test_add_func ("/pipe-reader/long-line-is-cut-between-characters",
                   test_long_line_is_cut_between_characters);

  return g_test_run ();
}
