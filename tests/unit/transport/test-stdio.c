/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Claiming stdio and installing a log writer cannot be undone, so each test runs this program again
 * as a child that plays one part. */

#include "config.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "mcp-test.h"
#include "runtime/mcp-log-private.h"
#include "transport/mcp-stdio.h"

#define FLOOD_LINES 30000

static const char *program;

static void
say (GIOStream *stream, const char *text)
{
  g_assert_true (g_output_stream_write_all (g_io_stream_get_output_stream (stream), text,
                                            strlen (text), NULL, NULL, NULL));
}

static void
play_noisy (GIOStream *stream)
{
  g_autoptr (GIOStream) again = mcp_stdio_claim (NULL);
  char input[16] = "";

  g_assert_true (again == stream);
  g_assert_cmpint (getchar (), ==, EOF);
  g_assert_cmpint (fileno (stderr), ==, STDERR_FILENO);
  g_input_stream_read (g_io_stream_get_input_stream (stream), input, sizeof input - 1, NULL, NULL);

  printf ("by printf\n");
  g_assert_cmpint (write (STDOUT_FILENO, "by write\n", 9), ==, 9);
  g_debug ("by g_debug");
  fprintf (stderr, "by fprintf\n");
  g_assert_true (g_spawn_command_line_sync ("echo by a child", NULL, NULL, NULL, NULL));
  printf ("unfinished");
  say (stream, input);
}

static void
play_flood (GIOStream *stream)
{
  char byte;

  for (guint i = 0; i < FLOOD_LINES; i += 3)
    {
      g_message ("flood %0100u", i);
      printf ("flood %0100u\n", i);
      fprintf (stderr, "flood %0100u\n", i);
    }

  say (stream, "survived");
  g_input_stream_read (g_io_stream_get_input_stream (stream), &byte, 1, NULL, NULL);
  mcp_log_flush (MCP_TEST_HUNG_SECONDS);
}

static void
play_fields (GIOStream *stream)
{
  const McpLogField fields[] = { { "tool", "a \"b\"" }, { "seconds", NULL, 0.25 } };

  g_log_structured ("Test", G_LOG_LEVEL_MESSAGE, "PEER", "x\ny", "MESSAGE", "%s",
                    "é\n\x1b[2J\xc2\x9b\xff");
  g_info ("hidden unless asked for");
  mcp_log_record (G_LOG_LEVEL_INFO, "Test", "call", fields, G_N_ELEMENTS (fields));
  printf ("\"printed\"\n");
}

static void
play_batch (GIOStream *stream)
{
  char byte;

  mcp_log_record (G_LOG_LEVEL_INFO, NULL, "batched", NULL, 0);
  g_input_stream_read (g_io_stream_get_input_stream (stream), &byte, 1, NULL, NULL);
}

static void
play_fatal (GIOStream *stream)
{
  mcp_log_record (G_LOG_LEVEL_INFO, NULL, "just before", NULL, 0);
  g_critical ("last words");
}

static void
play_crash (GIOStream *stream)
{
  g_message ("just before");
  g_assert_cmpstr ("last words", ==, NULL);
}

static int
play (const char *part, const char *format)
{
  static const struct
  {
    const char *name;
    void (*func) (GIOStream *stream);
  } parts[] = {
    { "noisy", play_noisy }, { "flood", play_flood }, { "fields", play_fields },
    { "batch", play_batch }, { "fatal", play_fatal }, { "crash", play_crash },
  };
  static const char *const formats[] = { "text", "json", "journal" };
  g_autoptr (GIOStream) stream = NULL;

  setrlimit (RLIMIT_CORE, &(struct rlimit){ 0, 0 });
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    if (g_str_equal (format, formats[i]))
      mcp_log_install (i);

  stream = mcp_stdio_claim (NULL);
  for (guint i = 0; i < G_N_ELEMENTS (parts); i++)
    if (g_str_equal (part, parts[i].name))
      parts[i].func (stream);
  return 0;
}

static void
test_protocol_only (gconstpointer format)
{
  g_autofree char *out = NULL;
  g_autofree char *err = NULL;

  g_assert_cmpint (mcp_test_run (MCP_TEST_STRV (program, "--play", "noisy", format),
                                 MCP_TEST_STRV ("G_MESSAGES_DEBUG=all"), "protocol", &out, &err),
                   ==, 0);
  g_assert_cmpstr (out, ==, "protocol");
  for (const char *const *noise = MCP_TEST_STRV ("by printf", "by write", "by g_debug",
                                                 "by fprintf", "by a child", "unfinished");
       *noise != NULL; noise++)
    mcp_assert_contains (err, *noise);
}

static char *
run_fields (const char *format)
{
  char *err = NULL;

  g_assert_cmpint (mcp_test_run (MCP_TEST_STRV (program, "--play", "fields", format),
                                 MCP_TEST_STRV ("G_MESSAGES_DEBUG"), "", NULL, &err),
                   ==, 0);
  return err;
}

static void
test_text (void)
{
  g_autofree char *text = run_fields ("text");
  g_autofree char *journal = run_fields ("journal");

  g_assert_true (g_regex_match_simple ("^\\d{4}-\\d\\d-\\d\\dT[\\d:]{8}\\.\\d{3}Z message Test: é",
                                       text, 0, 0));
  g_assert_cmpstr (journal, ==,
                   "<5>Test: é\\n\\u001b[2J\\u009b\xef\xbf\xbd peer=\"x\\ny\"\n"
                   "<6>Test: call tool=\"a \\\"b\\\"\" seconds=0.25\n"
                   "\"printed\"\n");
}

static void
test_json (void)
{
  static const char *const expected[] = {
    "{'level': 'message', 'domain': 'Test', 'peer': 'x\\ny'}",
    "{'level': 'info', 'message': 'call', 'tool': \"a \\\"b\\\"\", 'seconds': 0.25}",
    "{'domain': 'stdout', 'message': \"\\\"printed\\\"\"}",
  };
  g_autofree char *text = run_fields ("json");
  g_auto (GStrv) lines = g_strsplit (g_strchomp (text), "\n", -1);

  g_assert_cmpuint (g_strv_length (lines), ==, G_N_ELEMENTS (expected));
  for (guint i = 0; lines[i] != NULL; i++)
    {
      g_autoptr (JsonNode) record = mcp_test_json_parse (lines[i]);

      mcp_assert_json_includes (record, "", expected[i]);
    }
}

static void
test_last_words (gconstpointer part)
{
  g_autofree char *err = NULL;

  g_assert_cmpint (mcp_test_run (MCP_TEST_STRV (program, "--play", part, "text"),
                                 MCP_TEST_STRV ("G_DEBUG=fatal-criticals"), "", NULL, &err),
                   ==, -SIGABRT);
  mcp_assert_contains (err, "just before");
  mcp_assert_contains (err, "last words");
}

typedef struct
{
  GSubprocess *process;
  int stderr_fd;
} Child;

static Child
spawn (const char *part, const char *format, gboolean on_socket)
{
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE);
  int fds[2];

  g_assert_no_errno (on_socket ? socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds)
                               : pipe2 (fds, O_CLOEXEC));
  fcntl (fds[0], F_SETFL, O_NONBLOCK);
  g_subprocess_launcher_take_stderr_fd (launcher, fds[1]);
  return (Child){
    g_subprocess_launcher_spawn (launcher, NULL, program, "--play", part, format, NULL), fds[0]
  };
}

/* TRUE at end of file. */
static gboolean
read_stderr (Child *child, GString *text)
{
  char buffer[65536];
  gssize count;

  while ((count = read (child->stderr_fd, buffer, sizeof buffer)) > 0)
    g_string_append_len (text, buffer, count);
  return count == 0;
}

static void
finish (Child *child, GString *text)
{
  g_output_stream_close (g_subprocess_get_stdin_pipe (child->process), NULL, NULL);
  MCP_TEST_WAIT_UNTIL (read_stderr (child, text));
  g_assert_true (g_subprocess_wait_check (child->process, NULL, NULL));
  g_object_unref (child->process);
  close (child->stderr_fd);
}

static void
flood (const char *format, gboolean on_socket, GString *text)
{
  Child child = spawn ("flood", format, on_socket);
  GPollableInputStream *out = (gpointer) g_subprocess_get_stdout_pipe (child.process);

  MCP_TEST_WAIT_UNTIL (g_pollable_input_stream_is_readable (out));
  finish (&child, text);
  g_assert_cmpuint (text->len, <, 2 * 1024 * 1024);
}

static void
test_full_stderr (gconstpointer on_socket)
{
  g_autoptr (GString) text = g_string_new (NULL);
  guint64 n_lines = 0;

  flood ("text", GPOINTER_TO_INT (on_socket), text);
  mcp_assert_contains (text->str, "dropped=");

  /* Every line is either there or counted. */
  for (char *line = strtok (text->str, "\n"); line != NULL; line = strtok (NULL, "\n"))
    {
      const char *count = strstr (line, "dropped=");

      n_lines += count != NULL ? g_ascii_strtoull (count + strlen ("dropped="), NULL, 10) : 1;
    }
  g_assert_cmpuint (n_lines, ==, FLOOD_LINES);
}

static void
test_full_stderr_default_writer (void)
{
  g_autoptr (GString) text = g_string_new (NULL);

  flood ("default", FALSE, text);
  mcp_assert_contains (text->str, "dropped=");
}

static void
test_batch (void)
{
  g_autoptr (GString) text = g_string_new (NULL);
  Child child = spawn ("batch", "text", FALSE);

  MCP_TEST_WAIT_UNTIL ((read_stderr (&child, text), strstr (text->str, "batched\n") != NULL));
  finish (&child, text);
}

int
main (int argc, char **argv)
{
  if (argc == 4 && g_str_equal (argv[1], "--play"))
    return play (argv[2], argv[3]);

  program = argv[0];
  g_test_init (&argc, &argv, NULL);

  g_test_add_data_func ("/stdio/protocol-only/default-writer", "default", test_protocol_only);
  g_test_add_data_func ("/stdio/protocol-only/own-writer", "text", test_protocol_only);
  g_test_add_func ("/log/text-is-escaped", test_text);
  g_test_add_func ("/log/json-has-fields", test_json);
  g_test_add_func ("/log/batch-is-written-unprompted", test_batch);
  g_test_add_data_func ("/log/fatal-message-gets-out", "fatal", test_last_words);
  g_test_add_data_func ("/log/failed-assertion-gets-out", "crash", test_last_words);
  g_test_add_data_func ("/log/full-stderr/pipe", GINT_TO_POINTER (FALSE), test_full_stderr);
  g_test_add_data_func ("/log/full-stderr/socket", GINT_TO_POINTER (TRUE), test_full_stderr);
  g_test_add_func ("/log/full-stderr/default-writer", test_full_stderr_default_writer);

  return g_test_run ();
}
