/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

/* Real children, and the blocking calls. */

#include "mcp-test.h"

#include <mcp-glib.h>
#include <signal.h>

static char *marker;

static McpClient *
spawn (const char *quirk)
{
  McpClient *client =
      mcp_client_new_for_command (MCP_TEST_STRV (QUIRKY_SERVER, quirk, marker), NULL, NULL);

  g_object_set (client, "probe-timeout", 60.0, NULL);
  return client;
}

static void
assert_call (McpClient *client, const char *tool)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (McpResult) result = mcp_client_call_tool (client, tool, NULL, NULL, NULL, &error);
  g_autofree char *text = NULL;

  g_assert_no_error (error);
  text = mcp_result_dup_text (result);
  g_assert_cmpstr (text, ==, tool);
}

static void
assert_closes (McpClient *client)
{
  g_assert_true (mcp_client_close (client, NULL, NULL));
  g_assert_cmpuint (mcp_test_count_processes (marker), ==, 0);
}

static void
assert_exit (McpClient *client, int expected_code, int expected_signal)
{
  int code, signal_number;

  g_assert_true (mcp_client_get_exit (client, &code, &signal_number));
  g_assert_cmpint (code, ==, expected_code);
  g_assert_cmpint (signal_number, ==, expected_signal);
}

static void
count_line (McpClient *client, const char *line, guint *count)
{
  g_assert_true (g_utf8_validate (line, -1, NULL));
  (*count)++;
}

typedef struct
{
  const char *quirk;
  const char *revision; /* NULL if there is none in common */
  gboolean needs_timeout;
} Era;

static void
test_era (gconstpointer data)
{
  const Era *era = data;
  g_autoptr (McpClient) client = spawn (era->quirk);
  g_autoptr (GError) error = NULL;

  if (era->needs_timeout)
    g_object_set (client, "probe-timeout", 0.7, NULL);

  mcp_client_open (client, NULL, NULL, &error);
  if (era->revision != NULL)
    {
      g_assert_no_error (error);
      assert_call (client, "hello");
    }
  else
    g_assert_error (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_UNSUPPORTED);

  g_assert_cmpstr (mcp_client_get_protocol_version (client), ==, era->revision);
  mcp_client_close (client, NULL, NULL);
  mcp_test_assert_no_processes (marker);
}

static void
test_slow_start_is_not_restarted (void)
{
  const char *script = "echo starting >&2; sleep 2.5; exec \"$0\" old";
  g_autoptr (McpClient) client =
      mcp_client_new_for_command (MCP_TEST_STRV ("sh", "-c", script, QUIRKY_SERVER), NULL, NULL);
  guint starts = 0;

  g_object_set (client, "probe-timeout", 0.5, NULL);
  g_signal_connect (client, "stderr-line", G_CALLBACK (count_line), &starts);
  assert_call (client, "hello");
  g_assert_cmpuint (starts, ==, 1);
  assert_closes (client);
}

static void
test_cannot_start (void)
{
  g_autoptr (McpClient) absent =
      mcp_client_new_for_command (MCP_TEST_STRV ("no-such-server"), NULL, NULL);
  g_autoptr (McpClient) broken = mcp_client_new_for_command (
      MCP_TEST_STRV ("sh", "-c", "echo no config >&2; exit 2"), NULL, NULL);
  g_autoptr (GError) error = NULL;

  g_assert_false (mcp_client_open (absent, NULL, NULL, &error));
  g_assert_error (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_UNREACHABLE);
  mcp_assert_contains (error->message, "no-such-server");
  g_clear_error (&error);

  g_assert_false (mcp_client_open (broken, NULL, NULL, &error));
  g_assert_error (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_DISCONNECTED);
  mcp_assert_contains (error->message, "status 2");
  mcp_assert_contains (error->message, "no config");
}

static void
test_mute (void)
{
  g_autoptr (McpClient) client =
      mcp_client_new_for_command (MCP_TEST_STRV ("sleep", "300"), NULL, NULL);
  g_autoptr (GError) error = NULL;

  mcp_client_set_timeout (client, 0.1);
  g_assert_null (mcp_client_call_tool (client, "any", NULL, NULL, NULL, &error));
  g_assert_error (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_TIMEOUT);
  mcp_assert_contains (error->message, "handshake");

  mcp_client_abort (client);
  g_assert_true (mcp_client_close (client, NULL, NULL));
  assert_exit (client, -1, SIGTERM);
}

/* The reply to @tool is written just before the end, and still arrives. */
static void
assert_death (McpClient *client, const char *tool, const char *cause, const char *tail)
{
  g_autoptr (GAsyncResult) pending = NULL;
  g_autoptr (GError) error = NULL;

  mcp_client_call_tool_async (client, "hang", NULL, NULL, NULL, mcp_test_store_result, &pending);
  assert_call (client, tool);
  g_assert_null (mcp_client_call_tool_finish (client, mcp_test_wait_result (&pending), &error));
  g_assert_error (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_DISCONNECTED);
  mcp_assert_contains (error->message, cause);
  mcp_assert_contains (error->message, tail);
  assert_closes (client);
}

static void
test_exit (void)
{
  g_autoptr (McpClient) client = spawn ("old");
  g_autofree char *tail = NULL;

  assert_death (client, "exit", "status 3", "first\nlast words");
  assert_exit (client, 3, 0);
  tail = mcp_client_dup_stderr_tail (client);
  g_assert_cmpstr (tail, ==, "first\nlast words");
}

static void
test_killed_while_grandchild_holds_pipe (void)
{
  g_autoptr (McpClient) client = spawn ("stateless");

  assert_call (client, "fork");
  assert_death (client, "kill", "SIGKILL", "last words");
  assert_exit (client, -1, SIGKILL);
}

static void
test_closes_stdout (void)
{
  g_autoptr (McpClient) client = spawn ("old");

  assert_death (client, "close-stdout", "closed its output", "");
}

static void
test_noise (void)
{
  g_autoptr (McpClient) client = spawn ("old");
  g_autofree char *tail = NULL;
  guint lines = 0;

  g_signal_connect (client, "stderr-line", G_CALLBACK (count_line), &lines);
  assert_call (client, "flood");
  assert_call (client, "noise");
  assert_closes (client);
  assert_exit (client, 0, 0);

  g_assert_cmpuint (lines, ==, 20000);
  tail = mcp_client_dup_stderr_tail (client);
  mcp_assert_contains (tail, "19999");
  g_assert_cmpuint (strlen (tail), <, 1000);
}

static void
test_close_escalates (void)
{
  g_autoptr (McpClient) deaf = spawn ("old");
  g_autoptr (McpClient) stubborn = spawn ("old");
  g_autoptr (GAsyncResult) closed = NULL;

  assert_call (deaf, "ignore-input");
  assert_call (stubborn, "ignore-term");
  mcp_client_close_async (deaf, NULL, mcp_test_store_result, &closed);
  assert_closes (stubborn);
  g_assert_true (mcp_client_close_finish (deaf, mcp_test_wait_result (&closed), NULL));
  assert_exit (deaf, -1, SIGTERM);
  assert_exit (stubborn, -1, SIGKILL);
}

static void
test_unref_leaves_nothing (void)
{
  guint fds = 0;

  /* The first round starts GLib's own threads and descriptors. */
  for (guint i = 0; i < 4; i++)
    {
      McpClient *client = spawn ("old");

      assert_call (client, "fork");
      g_assert_finalize_object (client);
      mcp_test_assert_no_processes (marker);
      if (i == 0)
        fds = mcp_test_count_fds (0);
    }

  mcp_test_assert_fds_at_most (0, fds);
}

static void
call_from_callback (GObject *client, GAsyncResult *result, gpointer done)
{
  assert_call (MCP_CLIENT (client), "nested");
  *(gboolean *) done = TRUE;
}

static void
test_blocking_in_callback (void)
{
  g_autoptr (McpClient) client = spawn ("old");
  gboolean done = FALSE;

  mcp_client_open_async (client, NULL, NULL, call_from_callback, &done);
  MCP_TEST_WAIT_UNTIL (done);
  assert_closes (client);
}

static int threads_done;

static gpointer
call_from_thread (gpointer client)
{
  for (guint i = 0; i < 25; i++)
    {
      g_autofree char *tool = g_strdup_printf ("%p-%u", g_thread_self (), i);

      assert_call (client, tool);
    }

  g_atomic_int_inc (&threads_done);
  return NULL;
}

static void
test_blocking_in_threads (gconstpointer with_loop)
{
  g_autoptr (McpClient) client = spawn ("old");
  GThread *threads[4];

  threads_done = 0;
  if (with_loop)
    g_assert_true (g_main_context_acquire (NULL));
  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    threads[i] = g_thread_new ("caller", call_from_thread, client);

  if (with_loop)
    {
      MCP_TEST_WAIT_UNTIL (g_atomic_int_get (&threads_done) == G_N_ELEMENTS (threads));
      g_main_context_release (NULL);
    }
  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    g_thread_join (threads[i]);
  assert_closes (client);
}

static void
test_private_context (void)
{
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (McpClient) client = NULL;

  g_main_context_push_thread_default (context);
  client = spawn ("exits");
  g_main_context_pop_thread_default (context);

  assert_call (client, "hello");
  assert_closes (client);
}

int
main (int argc, char **argv)
{
  static const Era eras[] = {
    { "stateless", "2026-07-28" },    { "slow-stateless", "2026-07-28", TRUE },
    { "old", "2024-11-05" },          { "names-old", "2024-11-05" },
    { "empty", "2024-11-05" },        { "null-id", "2024-11-05" },
    { "exits", "2024-11-05" },        { "silent", "2024-11-05", TRUE },
    { "wedges", "2024-11-05", TRUE }, { "future", NULL },
    { "unknown-revision", NULL },
  };

  g_test_init (&argc, &argv, NULL);
  marker = g_uuid_string_random ();

  for (gsize i = 0; i < G_N_ELEMENTS (eras); i++)
    {
      g_autofree char *path = g_strconcat ("/client/era/", eras[i].quirk, NULL);

      g_test_add_data_func (path, &eras[i], test_era);
    }

  g_test_add_func ("/client/child/slow-start-is-not-restarted", test_slow_start_is_not_restarted);
  g_test_add_func ("/client/child/cannot-start", test_cannot_start);
  g_test_add_func ("/client/child/mute", test_mute);
  g_test_add_func ("/client/child/exit", test_exit);
  g_test_add_func ("/client/child/killed-while-grandchild-holds-pipe",
                   test_killed_while_grandchild_holds_pipe);
  g_test_add_func ("/client/child/closes-stdout", test_closes_stdout);
  g_test_add_func ("/client/child/noise", test_noise);
  g_test_add_func ("/client/child/close-escalates", test_close_escalates);
  g_test_add_func ("/client/child/unref-leaves-nothing", test_unref_leaves_nothing);
  g_test_add_func ("/client/blocking/in-callback", test_blocking_in_callback);
  g_test_add_data_func ("/client/blocking/in-threads-with-loop", "yes", test_blocking_in_threads);
  g_test_add_data_func ("/client/blocking/in-threads-alone", NULL, test_blocking_in_threads);
  g_test_add_func ("/client/blocking/private-context", test_private_context);

  return g_test_run ();
}
