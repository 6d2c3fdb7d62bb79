/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "mcp-test.h"

#include <mcp-glib.h>
#include <unistd.h>

#define STDOUT MCP_COMMAND_STREAM_STDOUT
#define STDERR MCP_COMMAND_STREAM_STDERR
#define BAD "\xef\xbf\xbd"
#define TEN_MB 10000000

/* Every process of the commands has this in its environment. */
static const char *marker;

static McpCommand *
script_new (const char *script)
{
  McpCommand *command = mcp_command_new (MCP_TEST_STRV ("sh", "-c", script));

  g_object_set (command, "environment", MCP_TEST_STRV (marker), "kill-timeout", 0.2, NULL);
  return command;
}

static void
set_filler_input (McpCommand *command)
{
  g_autoptr (GBytes) input = g_bytes_new_take (g_strnfill (TEN_MB, 'x'), TEN_MB);

  g_object_set (command, "input", input, NULL);
}

static void
run (McpCommand *command)
{
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;

  mcp_command_run_async (command, NULL, mcp_test_store_result, &result);
  mcp_command_run_finish (command, mcp_test_wait_result (&result), &error);
  g_assert_no_error (error);
}

static gboolean
has_printed (McpCommand *command, const char *expected)
{
  g_autofree char *text = mcp_command_dup_output (command, STDOUT, NULL, NULL);

  return g_str_equal (text, expected);
}

static void
assert_output (McpCommand *command, McpCommandStream stream, const char *expected, guint64 dropped)
{
  guint64 dropped_bytes;
  g_autofree char *text = mcp_command_dup_output (command, stream, &dropped_bytes, NULL);

  g_assert_cmpstr (text, ==, expected);
  g_assert_cmpuint (dropped_bytes, ==, dropped);
}

static void
test_output_and_status (void)
{
  g_autoptr (McpCommand) command = script_new ("cat; pwd; echo oops >&2; exit 7");

  g_object_set (command, "cwd", "/", NULL);
  run (command);

  assert_output (command, STDOUT, "/\n", 0);
  assert_output (command, STDERR, "oops\n", 0);
  g_assert_cmpint (mcp_command_get_exit_code (command), ==, 7);
  g_assert_cmpint (mcp_command_get_signal (command), ==, 0);
}

static void
test_keeps_the_last_lines (void)
{
  g_autoptr (McpCommand) command = script_new ("seq 100000");
  g_autofree char *text = NULL;
  guint64 dropped_lines;

  run (command);
  text = mcp_command_dup_output (command, STDOUT, NULL, &dropped_lines);

  g_assert_true (g_str_has_prefix (text, "98001\n"));
  g_assert_true (g_str_has_suffix (text, "\n100000\n"));
  g_assert_cmpuint (dropped_lines, ==, 98000);
}

static void
test_three_full_pipes (void)
{
  g_autoptr (McpCommand) command = script_new ("tee /dev/stderr");
  g_autofree char *tail = g_strnfill (32768, 'x');

  set_filler_input (command);
  run (command);

  assert_output (command, STDOUT, tail, TEN_MB - 32768);
  assert_output (command, STDERR, tail, TEN_MB - 32768);
}

static void
test_unread_input (void)
{
  g_autoptr (McpCommand) command = script_new ("exec <&-; sleep 0.1; echo kept");

  set_filler_input (command);
  run (command);
  assert_output (command, STDOUT, "kept\n", 0);
}

static void
test_gigabyte_in_bounded_memory (void)
{
  g_autoptr (McpCommand) command = script_new ("head -c 1000000000 /dev/zero");
  gsize before = mcp_test_get_peak_memory (0);

  g_object_set (command, "max-bytes", 7, NULL);
  run (command);

  assert_output (command, STDOUT, BAD BAD, 1000000000 - 2);
  if (mcp_test_can_measure_memory ())
    g_assert_cmpuint (mcp_test_get_peak_memory (0) - before, <, 8 << 20);
}

static void
test_every_byte_value (void)
{
  g_autoptr (McpCommand) command = script_new ("cat; printf 'end\\342\\202'");
  g_autoptr (GString) expected = g_string_new (NULL);
  g_autoptr (GBytes) input = NULL;
  guint8 bytes[256];

  for (guint i = 0; i < 256; i++)
    {
      bytes[i] = i;
      g_string_append_unichar (expected, i > 0 && i < 128 ? i : 0xfffd);
    }
  g_string_append (expected, "end" BAD BAD);

  input = g_bytes_new (bytes, sizeof bytes);
  g_object_set (command, "input", input, NULL);
  run (command);
  assert_output (command, STDOUT, expected->str, 0);
}

static void
collect_text (McpCommand *command, McpCommandStream stream, GBytes *bytes, GString *text)
{
  gsize length;
  const char *data = g_bytes_get_data (bytes, &length);

  g_assert_cmpint (stream, ==, STDERR);
  g_assert_true (g_utf8_validate_len (data, length, NULL));
  g_string_append_len (text, data, (gssize) length);
}

static void
test_reports_whole_characters (void)
{
  g_autoptr (McpCommand) command =
      script_new ("exec >&2; printf 'a\\342'; sleep 0.1; printf '\\202\\254b'");
  g_autoptr (GString) text = g_string_new (NULL);

  g_object_set (command, "max-bytes", 3, NULL);
  g_signal_connect (command, "output", G_CALLBACK (collect_text), text);
  run (command);

  g_assert_cmpstr (text->str, ==, "a€b");
  assert_output (command, STDERR, "b", 4);
}

static void
test_timeout_keeps_output (void)
{
  g_autoptr (McpCommand) command = script_new ("echo hi; sleep 300 | cat");
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;

  g_object_set (command, "timeout", 1.0, NULL);
  mcp_command_run_async (command, NULL, mcp_test_store_result, &result);
  g_assert_false (mcp_command_run_finish (command, mcp_test_wait_result (&result), &error));

  g_assert_error (error, MCP_ERROR, MCP_ERROR_TIMEOUT);
  assert_output (command, STDOUT, "hi\n", 0);
  g_assert_cmpuint (mcp_test_count_processes (marker), ==, 0);
}

static void
assert_cancels (const char *script, const char *output, int exit_code, int signal_number)
{
  g_autoptr (McpCommand) command = script_new (script);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;

  if (signal_number != SIGKILL)
    g_object_set (command, "kill-timeout", 300.0, NULL);
  set_filler_input (command);
  mcp_command_run_async (command, cancellable, mcp_test_store_result, &result);
  MCP_TEST_WAIT_UNTIL (has_printed (command, "ready\n"));
  g_assert_true (mcp_command_is_running (command));

  g_cancellable_cancel (cancellable);
  g_assert_false (mcp_command_run_finish (command, mcp_test_wait_result (&result), &error));

  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  assert_output (command, STDOUT, output, 0);
  g_assert_cmpint (mcp_command_get_exit_code (command), ==, exit_code);
  g_assert_cmpint (mcp_command_get_signal (command), ==, signal_number);
  g_assert_cmpuint (mcp_test_count_processes (marker), ==, 0);
  mcp_test_assert_no_children (0);
}

static void
test_cancel_allows_cleaning_up (void)
{
  assert_cancels ("trap 'echo bye; exit 9' TERM; (echo ready; exec sleep 300) & wait",
                  "ready\nbye\n", 9, 0);
}

static void
test_cancel_kills_the_stubborn (void)
{
  assert_cancels ("trap '' TERM; echo ready; sleep 300", "ready\n", -1, SIGKILL);
}

static void
test_cancel_wakes_the_stopped (void)
{
  assert_cancels ("(until grep -q stopped /proc/$$/status; do :; done; echo ready) & kill -STOP $$",
                  "ready\n", -1, SIGTERM);
}

static void
test_endless_output_does_not_starve (void)
{
  g_autoptr (McpCommand) command = script_new ("yes");
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;

  g_object_set (command, "timeout", 0.2, NULL);
  mcp_command_run_async (command, NULL, mcp_test_store_result, &result);
  mcp_command_run_finish (command, mcp_test_wait_result (&result), &error);
  g_assert_error (error, MCP_ERROR, MCP_ERROR_TIMEOUT);
}

static void
test_descendant_holds_the_pipe (void)
{
  g_autoptr (McpCommand) command = script_new ("trap '' TERM; sleep 300 & echo done");

  run (command);
  assert_output (command, STDOUT, "done\n", 0);
  g_assert_cmpuint (mcp_test_count_processes (marker), ==, 0);
}

static void
test_daemon_holds_the_pipe (void)
{
  g_autoptr (McpCommand) command = script_new (
      "setsid sleep 60 & until [ $(cut -d' ' -f6 /proc/$!/stat) = $! ]; do :; done; echo $!");
  g_autofree char *text = NULL;
  GPid pid;

  run (command);
  text = mcp_command_dup_output (command, STDOUT, NULL, NULL);
  pid = (GPid) g_ascii_strtoll (text, NULL, 10);

  g_assert_cmpint (pid, >, 1);
  g_assert_no_errno (kill (pid, SIGKILL));
  mcp_test_assert_process_ends (pid);
}

static void
test_interactive (void)
{
  g_autoptr (McpCommand) command = script_new ("cat");
  g_autoptr (GBytes) line = g_bytes_new_static ("a\n", 2);
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;

  mcp_command_set_input (command, line);
  mcp_command_set_interactive (command, TRUE);
  mcp_command_run_async (command, NULL, mcp_test_store_result, &result);
  MCP_TEST_WAIT_UNTIL (has_printed (command, "a\n"));

  g_assert_true (mcp_command_write_input (command, line, NULL));
  mcp_command_close_input (command);
  g_assert_false (mcp_command_write_input (command, line, &error));
  g_assert_error (error, MCP_ERROR, MCP_ERROR_FAILED);

  g_assert_true (mcp_command_run_finish (command, mcp_test_wait_result (&result), NULL));
  assert_output (command, STDOUT, "a\na\n", 0);
}

static void
test_unread_input_is_bounded (void)
{
  g_autoptr (McpCommand) command = script_new ("sleep 300");
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;

  set_filler_input (command);
  mcp_command_set_interactive (command, TRUE);
  mcp_command_run_async (command, cancellable, mcp_test_store_result, &result);

  g_assert_false (mcp_command_write_input (command, mcp_command_get_input (command), &error));
  g_assert_error (error, MCP_ERROR, MCP_ERROR_OVERLOADED);
  g_cancellable_cancel (cancellable);
  mcp_test_wait_result (&result);
}

static void
test_cannot_start (void)
{
  g_autoptr (McpCommand) command = mcp_command_new (MCP_TEST_STRV ("no-such-program"));
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;

  mcp_command_run_async (command, NULL, mcp_test_store_result, &result);
  g_assert_false (mcp_command_is_running (command));
  mcp_command_run_finish (command, mcp_test_wait_result (&result), &error);

  g_assert_error (error, MCP_ERROR, MCP_ERROR_NOT_FOUND);
  mcp_assert_contains (error->message, g_getenv ("PATH"));
  assert_output (command, STDOUT, "", 0);
}

static void
count_success (GObject *source, GAsyncResult *result, gpointer count)
{
  g_assert_true (mcp_command_run_finish (MCP_COMMAND (source), result, NULL));
  g_assert_cmpint (mcp_command_get_exit_code (MCP_COMMAND (source)), ==, 0);
  ++*(guint *) count;
}

/* Some of these are gone before the spawn returns. */
static void
test_quick_commands_leave_nothing (void)
{
  guint fds = mcp_test_count_fds (0);
  guint finished = 0;

  for (guint started = 0; started < 300; started++)
    {
      g_autoptr (McpCommand) command = mcp_command_new (MCP_TEST_STRV ("true"));

      mcp_command_run_async (command, NULL, count_success, &finished);
      MCP_TEST_WAIT_UNTIL (started < finished + 20);
    }

  MCP_TEST_WAIT_UNTIL (finished == 300);
  mcp_test_assert_fds_at_most (0, fds);
  mcp_test_assert_no_children (0);
}

/* Stands in for a server that goes away while its command runs. */
static int
run_host (const char *fate)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (McpCommand) command = NULL;

  setsid ();
  command = script_new ("setsid timeout 300 sh -c 'trap \"\" TERM; echo ready; sleep 300' | cat");
  mcp_command_run_async (command, cancellable, NULL, NULL);
  MCP_TEST_WAIT_UNTIL (has_printed (command, "ready\n"));

  if (g_str_equal (fate, "killed"))
    kill (0, SIGKILL);

  g_cancellable_cancel (cancellable);
  return 0;
}

static void
test_host_goes_away (gconstpointer fate)
{
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  int status =
      mcp_test_run (MCP_TEST_STRV (program, "--host", fate, marker), NULL, NULL, NULL, NULL);

  g_assert_cmpint (status, ==, g_str_equal (fate, "killed") ? -SIGKILL : 0);
  mcp_test_assert_no_processes (marker);
}

int
main (int argc, char **argv)
{
  g_autofree char *unique = g_strdup_printf ("MARKER=%d-%u", getpid (), g_random_int ());

  marker = unique;
  if (argc == 4 && g_str_equal (argv[1], "--host"))
    {
      marker = argv[3];
      return run_host (argv[2]);
    }

  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/command/output-and-status", test_output_and_status);
  g_test_add_func ("/command/gigabyte-in-bounded-memory", test_gigabyte_in_bounded_memory);
  g_test_add_func ("/command/keeps-the-last-lines", test_keeps_the_last_lines);
  g_test_add_func ("/command/three-full-pipes", test_three_full_pipes);
  g_test_add_func ("/command/unread-input", test_unread_input);
  g_test_add_func ("/command/every-byte-value", test_every_byte_value);
  g_test_add_func ("/command/reports-whole-characters", test_reports_whole_characters);
  g_test_add_func ("/command/timeout-keeps-output", test_timeout_keeps_output);
  g_test_add_func ("/command/cancel-allows-cleaning-up", test_cancel_allows_cleaning_up);
  g_test_add_func ("/command/cancel-kills-the-stubborn", test_cancel_kills_the_stubborn);
  g_test_add_func ("/command/cancel-wakes-the-stopped", test_cancel_wakes_the_stopped);
  g_test_add_func ("/command/endless-output-does-not-starve", test_endless_output_does_not_starve);
  g_test_add_func ("/command/descendant-holds-the-pipe", test_descendant_holds_the_pipe);
  g_test_add_func ("/command/daemon-holds-the-pipe", test_daemon_holds_the_pipe);
  g_test_add_func ("/command/interactive", test_interactive);
  g_test_add_func ("/command/unread-input-is-bounded", test_unread_input_is_bounded);
  g_test_add_func ("/command/cannot-start", test_cannot_start);
  g_test_add_func ("/command/quick-commands-leave-nothing", test_quick_commands_leave_nothing);
  g_test_add_data_func ("/command/host-is-killed", "killed", test_host_goes_away);
  g_test_add_data_func ("/command/host-exits-after-cancelling", "exits", test_host_goes_away);

  return g_test_run ();
}
