/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <gio/gunixoutputstream.h>
#include <glib-unix.h>
#include <malloc.h>
#include <sys/socket.h>
#include <termios.h>
#include <unistd.h>

#include "mcp-test.h"
#include "runtime/mcp-output-budget-private.h"
#include "runtime/mcp-turn-private.h"
#include "transport/mcp-channel-private.h"

#define MIB (1024 * 1024)

typedef enum
{
  PIPES,
  SOCKET,
  TERMINAL,
  TERMINAL_MASTER,
  POLLABLE,
  UNPOLLABLE,
} Medium;

static const char *const medium_names[] = {
  "pipes", "socket", "terminal", "terminal-master", "pollable", "unpollable",
};

typedef struct _Fixture Fixture;
struct _Fixture
{
  McpChannel *channel;
  int own_output; /* the channel's side */
  int feed;       /* the test's sides */
  int drain;

  GString *seen; /* each line and a bar */
  guint n_lines;
  guint n_flushed;
  gboolean ended;
  gboolean allows_overtaking;
  GError *output_error;
  void (*after_line) (Fixture *fixture);
};

static void
on_line (const char *line, gsize length, gpointer user_data)
{
  Fixture *f = user_data;

  g_assert_cmpuint (strlen (line), ==, length);
  g_assert_false (f->ended);
  f->n_lines++;
  if (f->after_line != NULL)
    f->after_line (f);
  g_string_append_printf (f->seen, "%.100s|", line);
}

static void
on_oversize (const char *head, gsize length, gpointer user_data)
{
  g_string_append_printf (((Fixture *) user_data)->seen, "oversize:%.*s|", (int) length, head);
}

static void
on_input_ended (const GError *error, gpointer user_data)
{
  Fixture *f = user_data;

  g_assert_false (f->ended);
  f->ended = TRUE;
}

static void
on_output_failed (const GError *error, gpointer user_data)
{
  Fixture *f = user_data;

  g_assert_null (f->output_error);
  f->output_error = g_error_copy (error);
}

static void
on_flushed (gpointer user_data)
{
  ((Fixture *) user_data)->n_flushed++;
}

static gboolean
on_overtake (const char *line, gsize length, gpointer user_data)
{
  Fixture *f = user_data;

  if (!f->allows_overtaking || !g_str_equal (line, "ping"))
    return FALSE;

  g_string_append (f->seen, "early ping|");
  return TRUE;
}

static const McpChannelCallbacks callbacks = {
  on_line, on_oversize, on_input_ended, on_output_failed, on_flushed, on_overtake,
};

static void
open_terminal (int *master, int *slave)
{
  struct termios mode;

  *master = posix_openpt (O_RDWR | O_NOCTTY);
  g_assert_no_errno (unlockpt (*master));
  g_assert_no_errno (*slave = open (ptsname (*master), O_RDWR | O_NOCTTY));
  tcgetattr (*slave, &mode);
  cfmakeraw (&mode);
  tcsetattr (*slave, TCSANOW, &mode);
}

static void
wrap (GInputStream **input, GOutputStream **output, Medium medium)
{
  g_autoptr (GInputStream) base_input = *input;
  g_autoptr (GOutputStream) base_output = *output;
  g_autoptr (GCharsetConverter) decoder = g_charset_converter_new ("latin1", "latin1", NULL);

  if (medium == POLLABLE)
    *input = g_converter_input_stream_new (base_input, G_CONVERTER (decoder));
  else
    *input = g_buffered_input_stream_new (base_input);
  *output = g_buffered_output_stream_new (base_output);
}

static void
open_channel (Fixture *f, Medium medium, gsize max_line)
{
  g_autoptr (GInputStream) input = NULL;
  g_autoptr (GOutputStream) output = NULL;
  g_autoptr (GIOStream) stream = NULL;
  int in[2], out[2];

  if (medium == SOCKET || medium == TERMINAL || medium == TERMINAL_MASTER)
    {
      if (medium == SOCKET)
        g_assert_no_errno (socketpair (AF_UNIX, SOCK_STREAM, 0, in));
      else
        open_terminal (&in[medium == TERMINAL], &in[medium != TERMINAL]);
      out[0] = dup (in[1]);
      out[1] = dup (in[0]);
    }
  else
    {
      g_assert_no_errno (pipe (in));
      g_assert_no_errno (pipe (out));
    }

  *f = (Fixture){ .own_output = out[1], .feed = in[1], .drain = out[0] };
  f->seen = g_string_new (NULL);
  g_unix_set_fd_nonblocking (f->feed, TRUE, NULL);
  g_unix_set_fd_nonblocking (f->drain, TRUE, NULL);

  input = g_unix_input_stream_new (in[0], TRUE);
  output = g_unix_output_stream_new (out[1], TRUE);
  if (medium == POLLABLE || medium == UNPOLLABLE)
    wrap (&input, &output, medium);
  stream = g_simple_io_stream_new (input, output);
  f->channel = mcp_channel_new (stream, max_line, &callbacks, f);
}

static void
close_fd (int *fd)
{
  if (*fd >= 0)
    close (*fd);
  *fd = -1;
}

static void
fixture_clear (Fixture *f)
{
  g_clear_pointer (&f->channel, mcp_channel_unref);
  close_fd (&f->feed);
  close_fd (&f->drain);
  g_string_free (f->seen, TRUE);
  g_clear_error (&f->output_error);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Fixture, fixture_clear)

static gboolean
feed_some (Fixture *f, const char **text, const char *end)
{
  gssize count = write (f->feed, *text, end - *text);

  *text += MAX (count, 0);
  return *text == end;
}

static void
feed (Fixture *f, const char *text)
{
  const char *end = text + strlen (text);

  MCP_TEST_WAIT_UNTIL (feed_some (f, &text, end));
}

static void
end_input (Fixture *f)
{
  shutdown (f->feed, SHUT_WR);
  close_fd (&f->feed);
}

/* TRUE at end of file. */
static gboolean
drain_some (Fixture *f, GString *got)
{
  char buffer[65536];
  gssize count;

  while ((count = read (f->drain, buffer, sizeof buffer)) > 0)
    g_string_append_len (got, buffer, count);
  return count == 0;
}

static void
settle (void)
{
  for (guint i = 0; g_main_context_iteration (NULL, FALSE); i++)
    g_assert_cmpuint (i, <, 1000);
}

static void
echo_ok (Fixture *f)
{
  mcp_channel_send (f->channel, "ok", 2);
}

static void
test_round_trip (gconstpointer medium)
{
  g_auto (Fixture) f;
  g_autoptr (GString) got = g_string_new (NULL);

  open_channel (&f, GPOINTER_TO_INT (medium), 100);
  f.after_line = echo_ok;
  feed (&f, "\xef\xbb\xbfone\r\n\n \r\ntwo\n");
  MCP_TEST_WAIT_UNTIL ((drain_some (&f, got), got->len == 6 && f.n_flushed > 0));

  g_assert_cmpstr (f.seen->str, ==, "one|two|");
  g_assert_cmpstr (got->str, ==, "ok\nok\n");
  g_assert_false (mcp_channel_input_is_file (f.channel));
  g_assert_false (fcntl (f.own_output, F_GETFL) & O_NONBLOCK);
}

static void
test_stalled_reader (gconstpointer medium)
{
  g_auto (Fixture) f;
  g_autoptr (GString) sent = g_string_new (NULL);
  g_autoptr (GString) got = g_string_new (NULL);

  open_channel (&f, GPOINTER_TO_INT (medium), 100);
  for (guint i = 0; sent->len < MIB; i++)
    {
      gsize start = sent->len;

      g_string_append_printf (sent, "message %u\n", i);
      mcp_channel_send (f.channel, sent->str + start, sent->len - start - 1);
    }

  /* Input is still served, and the loop neither blocks nor spins. */
  feed (&f, "ping\n");
  MCP_TEST_WAIT_UNTIL (f.n_lines == 1);
  settle ();
  g_assert_cmpuint (mcp_channel_get_backlog (f.channel), >, 0);
  g_assert_cmpuint (f.n_flushed, ==, 0);

  MCP_TEST_WAIT_UNTIL ((drain_some (&f, got), got->len == sent->len && f.n_flushed == 1));
  g_assert_true (g_string_equal (got, sent));
}

static void
test_both_ends (gconstpointer medium)
{
  g_auto (Fixture) f;
  g_autoptr (GString) got = g_string_new (NULL);
  g_autofree char *message = g_strnfill (MIB, 'x');

  open_channel (&f, GPOINTER_TO_INT (medium), 100);
  mcp_channel_send (f.channel, message, MIB);
  mcp_channel_close_output (f.channel);
  mcp_channel_send (f.channel, "late", 4);
  MCP_TEST_WAIT_UNTIL (drain_some (&f, got));
  g_assert_cmpuint (got->len, ==, MIB + 1);

  feed (&f, "first\nno newline");
  end_input (&f);
  MCP_TEST_WAIT_UNTIL (f.ended);
  g_assert_cmpstr (f.seen->str, ==, "first|no newline|");
  g_assert_no_error (f.output_error);
}

static void
test_leaves_no_descriptor (gconstpointer medium)
{
  guint before;
  Fixture f;

  settle ();
  before = mcp_test_count_fds (0);
  open_channel (&f, GPOINTER_TO_INT (medium), 100);
  settle ();
  mcp_channel_close (f.channel);
  fixture_clear (&f);
  mcp_test_assert_fds_at_most (0, before);
}

static void
test_reader_gone (gconstpointer medium)
{
  g_auto (Fixture) f;

  open_channel (&f, GPOINTER_TO_INT (medium), 100);
  feed (&f, "last words\n");
  close_fd (&f.drain);
  if (GPOINTER_TO_INT (medium) == SOCKET)
    close_fd (&f.feed);

  MCP_TEST_WAIT_UNTIL (f.output_error != NULL);
  g_assert_error (f.output_error, G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE);
  g_assert_cmpstr (f.seen->str, ==, "last words|");
  settle ();
}

static void
write_to_nobody (Medium medium)
{
  g_auto (Fixture) f;

  signal (SIGPIPE, SIG_DFL);
  open_channel (&f, medium, 100);
  close_fd (&f.drain);
  close_fd (&f.feed);
  mcp_channel_send (f.channel, "anyone?", 7);
  MCP_TEST_WAIT_UNTIL (f.output_error != NULL);
  g_assert_error (f.output_error, G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE);
  g_assert_cmpuint (mcp_channel_get_backlog (f.channel), ==, 0);
}

/* In a process of its own: here an earlier test's stream may still be flushing on a thread. */
static void
test_no_sigpipe (gconstpointer medium)
{
  if (g_test_subprocess ())
    {
      write_to_nobody (GPOINTER_TO_INT (medium));
      return;
    }

  g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
  g_test_trap_assert_passed ();
}

static void
pause_channel (Fixture *f)
{
  mcp_channel_set_paused (f->channel, TRUE);
}

static void
test_pause (gconstpointer medium)
{
  g_auto (Fixture) f;

  open_channel (&f, GPOINTER_TO_INT (medium), 100);
  f.after_line = pause_channel;
  feed (&f, "a\nb\nc");
  end_input (&f);

  for (guint i = 1; i <= 3; i++)
    {
      MCP_TEST_WAIT_UNTIL (f.n_lines >= i);
      settle ();
      g_assert_cmpuint (f.n_lines, ==, i);
      g_assert_false (f.ended);
      mcp_channel_set_paused (f.channel, FALSE);
    }
  MCP_TEST_WAIT_UNTIL (f.ended);
}

static void
test_stop_input (void)
{
  g_auto (Fixture) f;

  open_channel (&f, PIPES, 100);
  f.after_line = pause_channel;
  feed (&f, "a\nb\nc\npartial");
  MCP_TEST_WAIT_UNTIL (f.n_lines == 1);
  feed (&f, " line\n");
  end_input (&f);

  mcp_channel_stop_input (f.channel);
  g_assert_cmpstr (f.seen->str, ==, "a|b|c|");
  mcp_channel_set_paused (f.channel, FALSE);
  settle ();
  g_assert_cmpuint (f.n_lines, ==, 3);
  g_assert_false (f.ended);
}

static void
read_remaining (Fixture *f)
{
  mcp_channel_read_remaining (f->channel);
}

static void
test_read_remaining (void)
{
  g_auto (Fixture) f;

  open_channel (&f, PIPES, 100);
  f.after_line = read_remaining;
  feed (&f, "a\nb\n");
  mcp_channel_read_remaining (f.channel);
  g_assert_cmpstr (f.seen->str, ==, "a|b|");
  g_assert_false (f.ended);

  feed (&f, "c");
  end_input (&f);
  mcp_channel_read_remaining (f.channel);
  g_assert_cmpstr (f.seen->str, ==, "a|b|c|");
  g_assert_true (f.ended);
}

static void
answer_and_drop (Fixture *f)
{
  echo_ok (f);
  mcp_channel_close (f->channel);
  g_clear_pointer (&f->channel, mcp_channel_unref);
}

static void
test_close_in_callback (void)
{
  g_auto (Fixture) f;
  g_autoptr (GString) got = g_string_new (NULL);

  open_channel (&f, PIPES, 100);
  f.after_line = answer_and_drop;
  feed (&f, "a\nb\n");
  MCP_TEST_WAIT_UNTIL (drain_some (&f, got));
  g_assert_cmpstr (f.seen->str, ==, "a|");
  g_assert_cmpstr (got->str, ==, "ok\n");
  g_assert_cmpuint (f.n_flushed, ==, 0);
}

static void
test_coalescing (void)
{
  g_auto (Fixture) f;
  guint n_turns = 0;

  open_channel (&f, PIPES, 100);
  f.after_line = echo_ok;
  for (guint i = 0; i < 100; i++)
    feed (&f, "a\n");
  while (g_main_context_iteration (NULL, FALSE))
    n_turns++;

  g_assert_cmpuint (f.n_lines, ==, 100);
  g_assert_cmpuint (f.n_flushed, <=, n_turns);
  g_assert_cmpuint (f.n_flushed, <, 50);
}

static void
use_up_the_turn (Fixture *f)
{
  g_usleep (MCP_TURN_BUDGET);
}

static void
test_overtaking (void)
{
  g_auto (Fixture) f;

  open_channel (&f, SOCKET, 100);
  f.after_line = use_up_the_turn;
  f.allows_overtaking = TRUE;
  feed (&f, "a\nb\nc\nping\nd\ne\npi");

  for (guint i = 1; i <= 2; i++)
    {
      g_main_context_iteration (NULL, FALSE);
      g_assert_cmpuint (f.n_lines, ==, i);
    }

  feed (&f, "ng\nf");
  end_input (&f);
  MCP_TEST_WAIT_UNTIL (f.ended);
  g_assert_cmpstr (f.seen->str, ==, "a|b|early ping|c|early ping|d|e|f|");
}

static void
test_stalled_reader_makes_room (void)
{
  g_autofree char *message = g_strnfill (MIB, 'x');
  g_auto (Fixture) stalled;
  g_auto (Fixture) other;

  mcp_output_budget_set_limit (MIB);
  open_channel (&stalled, PIPES, 100);
  open_channel (&other, PIPES, 100);

  g_assert_true (mcp_channel_reserve (stalled.channel, MIB, NULL));
  mcp_channel_send (stalled.channel, message, MIB);
  g_assert_false (mcp_channel_reserve (stalled.channel, MIB, NULL));

  MCP_TEST_WAIT_UNTIL (mcp_channel_reserve (other.channel, MIB, NULL));
  MCP_TEST_WAIT_UNTIL (stalled.output_error != NULL);
  g_assert_cmpuint (mcp_channel_get_backlog (stalled.channel), ==, 0);
  mcp_output_budget_set_limit (MCP_OUTPUT_BUDGET_DEFAULT);
}

static void
test_file (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autofree char *text = g_strnfill (MIB, '\n');
  g_autofree char *written = NULL;
  g_autoptr (GInputStream) input = NULL;
  g_autoptr (GOutputStream) output = NULL;
  g_autoptr (GIOStream) stream = NULL;
  g_auto (Fixture) f = { .feed = -1, .drain = -1, .after_line = echo_ok };

  for (gsize i = 0; i < MIB; i += 32)
    text[i] = 'x';
  input = g_unix_input_stream_new (open (mcp_test_dir_write (dir, "in", text), O_RDONLY), TRUE);
  output = g_unix_output_stream_new (creat (mcp_test_dir_path (dir, "out"), 0600), TRUE);
  stream = g_simple_io_stream_new (input, output);
  f.seen = g_string_new (NULL);
  f.channel = mcp_channel_new (stream, 100, &callbacks, &f);
  g_assert_true (mcp_channel_input_is_file (f.channel));

  /* Endless input leaves other sources their turn. */
  g_main_context_iteration (NULL, FALSE);
  g_assert_cmpuint (f.n_lines, >, 0);
  g_assert_cmpuint (f.n_lines, <, MIB / 32 / 4);

  MCP_TEST_WAIT_UNTIL (f.ended);
  written = mcp_test_dir_read (dir, "out");
  g_assert_cmpuint (strlen (written), ==, MIB / 32 * 3);
}

static gsize
get_allocated (void)
{
  struct mallinfo2 info = mallinfo2 ();

  return info.uordblks + info.hblkhd;
}

static void
test_oversize_is_not_held (void)
{
  g_auto (Fixture) f;
  g_autofree char *block = g_strnfill (MIB, 'x');
  gsize before = get_allocated ();

  open_channel (&f, SOCKET, 4);
  for (guint i = 0; i < 32; i++)
    feed (&f, block);
  g_assert_cmpuint (get_allocated (), <, before + MIB);

  feed (&f, "\nnext\n");
  MCP_TEST_WAIT_UNTIL (f.n_lines == 1);
  g_assert_cmpstr (f.seen->str, ==, "oversize:xxxx|next|");
}

static void
test_long_line_widens_pipes (void)
{
  g_auto (Fixture) f;
  g_autofree char *block = g_strnfill (MIB, 'x');

  open_channel (&f, PIPES, MIB);
  g_assert_no_errno (fcntl (f.feed, F_SETPIPE_SZ, 65536));
  g_assert_no_errno (fcntl (f.drain, F_SETPIPE_SZ, MIB));

  feed (&f, "short\n");
  MCP_TEST_WAIT_UNTIL (f.n_lines == 1);
  g_assert_cmpint (fcntl (f.feed, F_GETPIPE_SZ), ==, 65536);

  feed (&f, block);
  feed (&f, "\n");
  MCP_TEST_WAIT_UNTIL (f.n_lines == 2);
  g_assert_cmpint (fcntl (f.feed, F_GETPIPE_SZ), >, 65536);
  g_assert_cmpint (fcntl (f.drain, F_GETPIPE_SZ), ==, MIB);
}

static void
test_buffers_are_given_back (void)
{
  g_auto (Fixture) f;
  g_autofree char *block = g_strnfill (8 * MIB, 'x');
  g_autoptr (GString) got = g_string_sized_new (9 * MIB);
  gsize before = get_allocated ();

  open_channel (&f, SOCKET, 16 * MIB);
  feed (&f, block);
  feed (&f, "\n");
  mcp_channel_send (f.channel, block, 8 * MIB);
  MCP_TEST_WAIT_UNTIL ((drain_some (&f, got), f.n_flushed == 1 && f.n_lines == 1));
  MCP_TEST_WAIT_UNTIL (get_allocated () < before + MIB);

  feed (&f, "again\n");
  MCP_TEST_WAIT_UNTIL (f.n_lines == 2);
}

/* The whole text at once, in the plainest way. */
static char *
frame_by_the_book (const char *text, gsize max_line)
{
  g_auto (GStrv) lines = g_strsplit (text + 3 * g_str_has_prefix (text, "\xef\xbb\xbf"), "\n", -1);
  GString *seen = g_string_new (NULL);

  for (char **line = lines; *line != NULL; line++)
    {
      if (g_str_has_suffix (*line, "\r"))
        (*line)[strlen (*line) - 1] = '\0';

      if (strlen (*line) > max_line)
        g_string_append_printf (seen, "oversize:%.*s|", (int) max_line, *line);
      else if ((*line)[strspn (*line, " \t\r")] != '\0')
        g_string_append_printf (seen, "%s|", *line);
    }

  return g_string_free (seen, FALSE);
}

static void
test_any_split (void)
{
  static const char *const pieces[] = {
    "\n", "\n", "\r\n", "\r", " ", "{", "a", "bcd", "\xef\xbb\xbf", "\xef", "0123456789",
  };

  for (guint round = 0; round < 2000; round++)
    {
      g_auto (Fixture) f;
      g_autoptr (GString) text = g_string_new (NULL);
      g_autofree char *expected = NULL;
      gsize max_line = g_test_rand_int_range (1, 30);

      for (int n = g_test_rand_int_range (0, 40); n > 0; n--)
        g_string_append (text, pieces[g_test_rand_int_range (0, G_N_ELEMENTS (pieces))]);
      expected = frame_by_the_book (text->str, max_line);

      open_channel (&f, round % 2 ? PIPES : SOCKET, max_line);
      for (gsize at = 0, size; at < text->len; at += size)
        {
          size = g_test_rand_int_range (1, round % 3 ? 4 : 50);
          size = MIN (size, text->len - at);
          g_assert_cmpint (write (f.feed, text->str + at, size), ==, size);
          mcp_channel_set_paused (f.channel, g_test_rand_int_range (0, 5) == 0);
          g_main_context_iteration (NULL, FALSE);
        }

      mcp_channel_set_paused (f.channel, FALSE);
      end_input (&f);
      MCP_TEST_WAIT_UNTIL (f.ended);
      g_assert_cmpstr (f.seen->str, ==, expected);
    }
}

static void
add_for_media (const char *name, GTestDataFunc func, guint media)
{
  for (guint i = 0; i < G_N_ELEMENTS (medium_names); i++)
    {
      g_autofree char *path = g_strdup_printf ("/channel/%s/%s", name, medium_names[i]);

      if (media & (1 << i))
        g_test_add_data_func (path, GINT_TO_POINTER (i), func);
    }
}

int
main (int argc, char **argv)
{
  guint with_end_of_file = ~(1u << TERMINAL | 1u << TERMINAL_MASTER);

  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/channel/stop-input", test_stop_input);
  g_test_add_func ("/channel/read-remaining", test_read_remaining);
  g_test_add_func ("/channel/close-in-callback", test_close_in_callback);
  g_test_add_func ("/channel/replies-to-one-read-share-a-write", test_coalescing);
  g_test_add_func ("/channel/lines-overtake-a-backlog", test_overtaking);
  g_test_add_func ("/channel/stalled-reader-makes-room", test_stalled_reader_makes_room);
  g_test_add_func ("/channel/file", test_file);
  g_test_add_func ("/channel/oversize-line-is-not-held", test_oversize_is_not_held);
  g_test_add_func ("/channel/long-line-widens-pipes", test_long_line_widens_pipes);
  g_test_add_func ("/channel/buffers-are-given-back", test_buffers_are_given_back);
  g_test_add_func ("/channel/any-split-gives-the-same-lines", test_any_split);
  add_for_media ("reader-gone", test_reader_gone, 1 << PIPES | 1 << SOCKET);
  add_for_media ("round-trip", test_round_trip, ~0u);
  add_for_media ("stalled-reader", test_stalled_reader, ~0u);
  add_for_media ("leaves-no-descriptor", test_leaves_no_descriptor, ~0u);
  add_for_media ("both-ends", test_both_ends, with_end_of_file);
  add_for_media ("pause", test_pause, with_end_of_file);
  add_for_media ("no-sigpipe", test_no_sigpipe, with_end_of_file);

  return g_test_run ();
}
