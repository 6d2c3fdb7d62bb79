/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "mcp-test.h"
#include "runtime/mcp-child-private.h"
#include "runtime/mcp-error.h"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

/* A plain descendant, one in a process group of its own, an orphan in a session of its own, and
 * one that ignores SIGTERM. */
#define FAMILY                                            \
  "(setsid sh -c 'echo; exec sleep 300' &) | read -r _; " \
  "sleep 300 & timeout 300 sh -c 'echo; sleep 300' "      \
  "| { read -r _; trap '' TERM; echo ready; sleep 300; }"

static McpChild *
spawn_script (const char *script, const char *marker)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *variable = g_strconcat ("MARKER=", marker, NULL);
  McpChild *child = mcp_child_spawn (
      &(McpChildOptions){
          .argv = MCP_TEST_STRV ("sh", "-c", script),
          .environment = MCP_TEST_STRV (variable),
          .kill_timeout = 0.2,
      },
      &error);

  g_assert_no_error (error);
  return child;
}

static void
assert_line (GInputStream *pipe, const char *expected)
{
  g_autoptr (GDataInputStream) lines = g_data_input_stream_new (pipe);
  g_autoptr (GAsyncResult) result = NULL;
  g_autofree char *line = NULL;

  g_filter_input_stream_set_close_base_stream (G_FILTER_INPUT_STREAM (lines), FALSE);
  g_data_input_stream_read_line_async (lines, 0, NULL, mcp_test_store_result, &result);
  line = g_data_input_stream_read_line_finish (lines, mcp_test_wait_result (&result), NULL, NULL);
  g_assert_cmpstr (line, ==, expected);
}

static void
assert_status (McpChild *child, const char *expected)
{
  g_autofree char *status = mcp_child_describe_status (child);

  g_assert_cmpstr (status, ==, expected);
}

static void
note_exited (GString *events)
{
  g_string_append (events, "exited ");
}

static void
note_ended (GString *events)
{
  g_string_append (events, "ended");
}

static void
test_pipes_and_status (void)
{
  g_autoptr (McpChild) child = spawn_script ("read -r x; echo $x; echo $MARKER >&2; exit 3", "m");
  g_autoptr (GString) events = g_string_new (NULL);

  g_signal_connect_swapped (child, "exited", G_CALLBACK (note_exited), events);
  g_signal_connect_swapped (child, "ended", G_CALLBACK (note_ended), events);
  assert_status (child, "is still running");

  g_assert_true (
      g_output_stream_write_all (mcp_child_get_stdin (child), "hi\n", 3, NULL, NULL, NULL));
  MCP_TEST_WAIT_UNTIL (mcp_child_has_ended (child));

  g_assert_cmpstr (events->str, ==, "exited ended");
  assert_line (mcp_child_get_stdout (child), "hi");
  assert_line (mcp_child_get_stderr (child), "m");
  assert_status (child, "exited with status 3");
  g_assert_cmpint (g_output_stream_write (mcp_child_get_stdin (child), "x", 1, NULL, NULL), <, 0);
}

static void
test_patience (void)
{
  g_autoptr (McpChild) polite = spawn_script ("cat", "");
  g_autoptr (McpChild) deaf = spawn_script ("exec sleep 300", "");

  mcp_child_terminate (polite, 300);
  mcp_child_terminate (deaf, 300);
  mcp_child_terminate (deaf, 0.05);
  MCP_TEST_WAIT_UNTIL (mcp_child_has_ended (deaf));
  assert_status (deaf, "was killed by signal 15 (SIGTERM)");

  g_output_stream_close (mcp_child_get_stdin (polite), NULL, NULL);
  MCP_TEST_WAIT_UNTIL (mcp_child_has_ended (polite));
  assert_status (polite, "exited with status 0");
}

static void
test_terminate_ends_the_session (void)
{
  g_autofree char *marker = g_uuid_string_random ();
  g_autoptr (McpChild) child = spawn_script (FAMILY, marker);

  assert_line (mcp_child_get_stdout (child), "ready");
  g_assert_cmpuint (mcp_test_count_processes (marker), >=, 5);

  mcp_child_terminate (child, 0);
  MCP_TEST_WAIT_UNTIL (mcp_child_has_ended (child));
  g_assert_cmpuint (mcp_test_count_processes (marker), ==, 0);
  mcp_test_assert_no_children (0);
}

static void
test_dropping_ends_the_session (void)
{
  g_autofree char *marker = g_uuid_string_random ();
  McpChild *child = spawn_script (FAMILY, marker);

  assert_line (mcp_child_get_stdout (child), "ready");
  g_object_unref (child);

  mcp_test_assert_no_processes (marker);
  mcp_test_assert_no_children (0);
}

static GPid
read_pid (McpChild *child)
{
  char text[32] = "";

  MCP_TEST_WAIT_UNTIL (g_pollable_input_stream_read_nonblocking (
                           G_POLLABLE_INPUT_STREAM (mcp_child_get_stdout (child)), text,
                           sizeof text - 1, NULL, NULL) > 0);
  return (GPid) g_ascii_strtoll (text, NULL, 10);
}

static void
test_guard_is_killed (void)
{
  g_autofree char *marker = g_uuid_string_random ();
  g_autoptr (McpChild) child = spawn_script ("sleep 300 & echo $PPID; wait", marker);
  GPid guard = read_pid (child);

  g_assert_cmpint (guard, >, 1);
  g_assert_cmpint (guard, !=, getpid ());
  g_assert_no_errno (kill (guard, SIGKILL));

  MCP_TEST_WAIT_UNTIL (mcp_child_has_ended (child));
  assert_status (child, "was killed by signal 9 (SIGKILL)");
  mcp_test_assert_no_processes (marker);
}

static void
test_inherits_the_present_directory (void)
{
  g_autofree char *before = g_get_current_dir ();

  for (const char *const *cwd = MCP_TEST_STRV ("/", "/usr"); *cwd != NULL; cwd++)
    {
      g_autoptr (McpChild) child = NULL;

      g_assert_no_errno (chdir (*cwd));
      child = spawn_script ("pwd -P", "");
      MCP_TEST_WAIT_UNTIL (mcp_child_has_ended (child));
      assert_line (mcp_child_get_stdout (child), *cwd);
    }

  g_assert_no_errno (chdir (before));
}

/* More than the socket to the guard holds. */
static void
test_long_arguments (void)
{
  g_autofree char *word = g_strnfill (100000, 'x');
  g_autoptr (McpChild) child = mcp_child_spawn (
      &(McpChildOptions){ .argv = MCP_TEST_STRV ("sh", "-c", "printf %s \"$@\" | wc -c", "", word,
                                                 word, "", word, word, word) },
      NULL);

  assert_line (mcp_child_get_stdout (child), "500000");
}

static void
drop (McpChild **child)
{
  g_clear_object (child);
}

static void
test_dropped_by_its_handler (void)
{
  McpChild *child = spawn_script ("sleep 300 &", "");

  g_signal_connect_swapped (child, "exited", G_CALLBACK (drop), &child);
  MCP_TEST_WAIT_UNTIL (child == NULL);
  mcp_test_assert_no_children (0);
}

static void
test_signals_start_clean (void)
{
  g_autoptr (McpChild) child = NULL;
  sigset_t blocked, before;

  sigemptyset (&blocked);
  sigaddset (&blocked, SIGTERM);
  pthread_sigmask (SIG_BLOCK, &blocked, &before);
  child = mcp_child_spawn (
      &(McpChildOptions){
          /* The low bits only: the C library reserves some of the real-time signals. */
          .argv = MCP_TEST_STRV ("grep", "-cE", "^Sig(Blk|Ign):.*0{7}$", "/proc/self/status"),
      },
      NULL);
  pthread_sigmask (SIG_SETMASK, &before, NULL);

  assert_line (mcp_child_get_stdout (child), "2");
}

static void
test_reaps_adopted_orphans (void)
{
  g_autoptr (McpChild) child = NULL;

  prctl (PR_SET_CHILD_SUBREAPER, 1);
  child = spawn_script ("sleep 300 & sleep 300 &", "");
  MCP_TEST_WAIT_UNTIL (mcp_child_has_ended (child));
  prctl (PR_SET_CHILD_SUBREAPER, 0);

  mcp_test_assert_no_children (0);
}

static void
assert_spawn_fails (const char *program, const char *cwd, McpError code, const char *message)
{
  g_autoptr (GError) error = NULL;
  McpChildOptions options = {
    .argv = MCP_TEST_STRV (program),
    .environment = MCP_TEST_STRV ("PATH=/first:/second"),
    .cwd = cwd,
  };
  g_autoptr (McpChild) child = mcp_child_spawn (&options, &error);

  if (child != NULL)
    {
      MCP_TEST_WAIT_UNTIL (mcp_child_has_ended (child));
      g_assert_false (mcp_child_wait_for_start (child, 0, &error));
    }

  g_assert_error (error, MCP_ERROR, (int) code);
  mcp_assert_contains (error->message, message);
}

static void
test_failures_name_the_cause (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();

  assert_spawn_fails ("sh", NULL, MCP_ERROR_NOT_FOUND, "PATH (/first:/second)");
  assert_spawn_fails ("", NULL, MCP_ERROR_NOT_FOUND, "empty");
  assert_spawn_fails ("/bin/sh", "/nowhere", MCP_ERROR_NOT_FOUND, "directory '/nowhere'");
  assert_spawn_fails (mcp_test_dir_write (dir, "text", ""), NULL, MCP_ERROR_DENIED, "executable");
  assert_spawn_fails (mcp_test_dir_write_script (dir, "script", "#!/nowhere\n"), NULL,
                      MCP_ERROR_NOT_FOUND, "interpreter");
  mcp_test_assert_no_children (0);
}

static void
test_out_of_descriptors (void)
{
  g_autoptr (McpChild) child = spawn_script ("", "");
  struct rlimit before;
  guint fds;

  MCP_TEST_WAIT_UNTIL (mcp_child_has_ended (child));
  g_clear_object (&child);
  mcp_test_assert_no_children (0);
  fds = mcp_test_count_fds (0);
  getrlimit (RLIMIT_NOFILE, &before);

  /* Each step of the spawn gets its turn to fail. */
  for (rlim_t limit = fds; child == NULL; limit++)
    {
      g_autoptr (GError) error = NULL;

      setrlimit (RLIMIT_NOFILE, &(struct rlimit){ limit, before.rlim_max });
      child = mcp_child_spawn (&(McpChildOptions){ .argv = MCP_TEST_STRV ("true") }, &error);
      setrlimit (RLIMIT_NOFILE, &before);

      if (child == NULL)
        g_assert_error (error, MCP_ERROR, MCP_ERROR_OVERLOADED);
    }

  MCP_TEST_WAIT_UNTIL (mcp_child_has_ended (child));
  g_clear_object (&child);
  mcp_test_assert_fds_at_most (0, fds);
  mcp_test_assert_no_children (0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/child/pipes-and-status", test_pipes_and_status);
  g_test_add_func ("/child/patience", test_patience);
  g_test_add_func ("/child/terminate-ends-the-session", test_terminate_ends_the_session);
  g_test_add_func ("/child/dropping-ends-the-session", test_dropping_ends_the_session);
  g_test_add_func ("/child/guard-is-killed", test_guard_is_killed);
  g_test_add_func ("/child/inherits-the-present-directory", test_inherits_the_present_directory);
  g_test_add_func ("/child/long-arguments", test_long_arguments);
  g_test_add_func ("/child/dropped-by-its-handler", test_dropped_by_its_handler);
  g_test_add_func ("/child/signals-start-clean", test_signals_start_clean);
  g_test_add_func ("/child/reaps-adopted-orphans", test_reaps_adopted_orphans);
  g_test_add_func ("/child/failures-name-the-cause", test_failures_name_the_cause);
  g_test_add_func ("/child/out-of-descriptors", test_out_of_descriptors);

  return g_test_run ();
}
