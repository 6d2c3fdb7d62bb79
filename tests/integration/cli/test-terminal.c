/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

/* What a person sees and types, through a real pseudo-terminal. */

#include "cli-test.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <sys/ioctl.h>

#define COLUMNS 60
#define CLEAR "\033[H\033[J"

typedef struct
{
  int master;
  GSubprocess *process;
  GString *screen;
  gsize searched;
  gboolean ended;
} Terminal;

static void
take_terminal (gpointer data)
{
  setsid ();
  ioctl (STDIN_FILENO, TIOCSCTTY, 0);
}

static Terminal *
terminal_new (const char *const *argv)
{
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_NONE);
  const struct winsize size = { .ws_row = 24, .ws_col = COLUMNS };
  Terminal *self = g_new0 (Terminal, 1);
  int slave;

  self->master = posix_openpt (O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
  g_assert_no_errno (unlockpt (self->master));
  g_assert_no_errno (ioctl (self->master, TIOCSWINSZ, &size));
  slave = open (ptsname (self->master), O_RDWR | O_NOCTTY | O_CLOEXEC);
  g_assert_no_errno (slave);

  g_subprocess_launcher_take_stdin_fd (launcher, slave);
  g_subprocess_launcher_take_stdout_fd (launcher, dup (slave));
  g_subprocess_launcher_take_stderr_fd (launcher, dup (slave));
  g_subprocess_launcher_set_child_setup (launcher, take_terminal, NULL, NULL);
  g_subprocess_launcher_setenv (launcher, "TERM", "xterm", TRUE);
  g_subprocess_launcher_setenv (launcher, "LC_ALL", "C.UTF-8", TRUE);
  g_subprocess_launcher_unsetenv (launcher, "NO_COLOR");

  self->screen = g_string_new (NULL);
  self->process = g_subprocess_launcher_spawnv (launcher, argv, NULL);
  g_assert_nonnull (self->process);

  return self;
}

#define terminal_run(...) terminal_new (MCP_TEST_STRV (CLI, __VA_ARGS__, "--", FIXTURE))

static void
terminal_free (Terminal *self)
{
  close (self->master);
  g_object_unref (self->process);
  g_string_free (self->screen, TRUE);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Terminal, terminal_free)

/* Returns whether the program has closed the terminal. */
static gboolean
terminal_read (Terminal *self)
{
  char chunk[4096];
  gssize length;

  while ((length = read (self->master, chunk, sizeof chunk)) > 0)
    g_string_append_len (self->screen, chunk, length);

  self->ended = length == 0 || errno == EIO;
  return self->ended;
}

/* Waits for @text, after what the last call found. */
static void
terminal_expect (Terminal *self, const char *text)
{
  MCP_TEST_WAIT_UNTIL (terminal_read (self) ||
                       strstr (self->screen->str + self->searched, text) != NULL);

  mcp_assert_contains (self->screen->str + self->searched, text);
  self->searched =
      strstr (self->screen->str + self->searched, text) + strlen (text) - self->screen->str;
}

static void
terminal_answer (Terminal *self, const char *prompt, const char *keys)
{
  terminal_expect (self, prompt);
  g_assert_cmpint (write (self->master, keys, strlen (keys)), ==, (gssize) strlen (keys));
}

/* The exit status, or minus the signal. */
static int
terminal_finish (Terminal *self)
{
  MCP_TEST_WAIT_UNTIL (terminal_read (self));
  g_subprocess_wait (self->process, NULL, NULL);

  /* The fixture's own sequences are a colour without bold, and an 8-bit introducer. */
  g_assert_null (strstr (self->screen->str, "\033[31m"));
  g_assert_null (strstr (self->screen->str, "\302\233"));

  if (g_subprocess_get_if_signaled (self->process))
    return -g_subprocess_get_term_sig (self->process);
  return g_subprocess_get_exit_status (self->process);
}

static void
test_table_fits (void)
{
  g_autoptr (Terminal) terminal = terminal_run ("list");
  g_autoptr (GRegex) sequences = g_regex_new ("\033\\[[0-9;]*[mK]", 0, 0, NULL);
  g_autofree char *plain = NULL;
  g_auto (GStrv) lines = NULL;

  g_assert_cmpint (terminal_finish (terminal), ==, 0);
  terminal_expect (terminal, "\033[1mshow\033[0m");

  plain = g_regex_replace_literal (sequences, terminal->screen->str, -1, 0, "", 0, NULL);
  lines = g_strsplit_set (plain, "\r\n", -1);
  for (gsize i = 0; lines[i] != NULL; i++)
    g_assert_cmpint (g_utf8_strlen (lines[i], -1), <=, COLUMNS);
}

static void
test_raw_stays_safe (void)
{
  g_autoptr (Terminal) text = terminal_run ("call", "hostile", "--raw");
  g_autoptr (Terminal) image = terminal_run ("read", "test://images/1");
  g_autoptr (Terminal) failure = terminal_run ("call", "refuse");

  g_assert_cmpint (terminal_finish (text), ==, 0);
  terminal_expect (text, "a\\x1b");
  g_assert_cmpint (terminal_finish (image), ==, 0);
  terminal_expect (image, "image/png");
  g_assert_cmpint (terminal_finish (failure), ==, 1);
  terminal_expect (failure, "denied:\033[0m Not today");
}

static void
test_progress_and_interrupt (const char *revision)
{
  g_autoptr (Terminal) terminal =
      terminal_run ("call", "hang", "--verbose", "--protocol-version", revision);

  terminal_expect (terminal, "█████░░░░░░░░░░░░░░░  25%");
  terminal_answer (terminal, "grinding a\\x1b", "\003");
  g_assert_cmpint (terminal_finish (terminal), ==, -SIGINT);
  terminal_expect (terminal, "the call was cancelled");
}

static void
test_stats_are_redrawn (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  const char *path = mcp_test_dir_path (dir, "socket");
  g_autoptr (McpTestPeer) server = mcp_test_peer_spawn (MCP_TEST_STATELESS, SERVER, "--plugin",
                                                        "diagnostics", "--socket", path, NULL);
  g_autoptr (Terminal) terminal = NULL;

  mcp_test_peer_wait_stderr (server, path);
  terminal = terminal_new (MCP_TEST_STRV (CLI, "stats", "--interval", "0.05", "--socket", path));
  terminal_expect (terminal, CLEAR "Uptime");
  terminal_expect (terminal, "No tool has been called yet");

  cli_run (0, "call", "echo", "text=hi", "--socket", path);
  terminal_expect (terminal, "echo");
  terminal_answer (terminal, CLEAR "Uptime", "\003");
  g_assert_cmpint (terminal_finish (terminal), ==, -SIGINT);
}

static void
test_interrupted_chain_compensates (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  const char *path =
      mcp_test_dir_write_json (dir, "chain.json",
                               "{'steps': [{'tool': 'show', 'compensate': {'tool': 'show', "
                               "'arguments': {'text': 'undone'}}}, {'tool': 'hang'}]}");
  g_autoptr (Terminal) terminal = terminal_run ("chain", path, "--json");

  terminal_answer (terminal, "25%", "\003");
  g_assert_cmpint (terminal_finish (terminal), ==, -SIGINT);
  terminal_expect (terminal, "\"text\": \"undone\"");
}

static Terminal *
terminal_ask (const char *revision, const char *method, const char *params)
{
  g_autofree char *json = mcp_test_json_requote (params);
  g_autofree char *method_pair = g_strconcat ("method=", method, NULL);
  g_autofree char *params_pair = g_strconcat ("params=", json, NULL);

  return terminal_run ("call", "ask", method_pair, params_pair, "--protocol-version", revision);
}

static void
assert_answered (Terminal *terminal, const char *answer)
{
  g_autofree char *json = mcp_test_json_requote (answer);

  g_assert_cmpint (terminal_finish (terminal), ==, 0);
  terminal_expect (terminal, json);
}

static void
test_form (const char *revision)
{
  g_autoptr (Terminal) terminal = terminal_ask (
      revision, "elicitation/create",
      "{'message': 'Who \\u001b[31m?', 'requestedSchema': {'type': 'object', 'required': ['name'], "
      "'properties': {"
      "'name': {'type': 'string', 'title': 'Name'}, 'age': {'type': 'integer', 'minimum': 0},"
      "'city': {'type': 'string', 'default': 'Oslo'}, 'note': {'type': 'string'}, 'ok': {'type': "
      "'boolean'},"
      "'size': {'type': 'string', 'oneOf': [{'const': 's', 'title': 'Small'}, {'const': 'l', "
      "'title': 'Large'}]},"
      "'tags': {'type': 'array', 'items': {'type': 'string', 'enum': ['x', 'y', 'z']}}}}}");

  terminal_answer (terminal, "Name: ", "\n");
  terminal_expect (terminal, "required");
  terminal_answer (terminal, "Name: ", "007\n");
  terminal_answer (terminal, "age (integer) [optional]: ", "old\n");
  terminal_answer (terminal, "age (integer) [optional]: ", "-1\n");
  terminal_answer (terminal, "age (integer) [optional]: ", "41\n");
  terminal_answer (terminal, "city [Oslo]: ", "\n");
  terminal_answer (terminal, "note [optional]: ", "\n");
  terminal_answer (terminal, "ok (y/n) [optional]: ", "Y\n");
  terminal_expect (terminal, "2) Large");
  terminal_answer (terminal, "size [optional]: ", "2\n");
  terminal_answer (terminal, "commas) [optional]: ", "3, x\n");
  terminal_answer (terminal, "[Y/n] ", "\n");

  assert_answered (terminal,
                   "{'name':'007','age':41,'city':'Oslo','ok':true,'size':'l','tags':['z','x']}");
}

static void
test_consent (void)
{
  static const char *const cases[][2] = { { "y\n", "'accept'" },
                                          { "\n", "'decline'" },
                                          { "\004", "'cancel'" } };
  const char *params =
      "{'message': 'Delete?', 'requestedSchema': {'type': 'object', 'properties': {}}}";
  g_autoptr (Terminal) interrupted =
      terminal_ask (MCP_TEST_STATELESS, "elicitation/create", params);

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (Terminal) terminal =
          terminal_ask (MCP_TEST_STATELESS, "elicitation/create", params);

      terminal_answer (terminal, "[y/N] ", cases[i][0]);
      assert_answered (terminal, cases[i][1]);
    }

  terminal_answer (interrupted, "[y/N] ", "\003");
  g_assert_cmpint (terminal_finish (interrupted), ==, -SIGINT);
}

static void
test_url (const char *revision)
{
  g_autoptr (Terminal) terminal = terminal_ask (
      revision, "elicitation/create",
      "{'mode': 'url', 'message': 'Sign in', 'url': 'https://bank.example@ex\\u0430mple.org/'}");

  terminal_expect (terminal, "trust xn--");
  terminal_answer (terminal, "[y/N] ", "y\n");
  assert_answered (terminal, "{'action':'accept'}");
}

static void
test_sampling (const char *revision)
{
  g_autoptr (Terminal) terminal = terminal_ask (revision, "sampling/createMessage",
                                                "{'maxTokens': 9, 'messages': [{'role': 'user', "
                                                "'content': {'type': 'text', 'text': 'Ping'}}]}");

  terminal_expect (terminal, "user: Ping");
  terminal_answer (terminal, "declines): ", "Pong\n");
  assert_answered (terminal, "'text':'Pong'");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/terminal/table-fits", test_table_fits);
  g_test_add_func ("/terminal/raw-stays-safe", test_raw_stays_safe);
  mcp_test_add_eras ("/terminal/progress-and-interrupt", test_progress_and_interrupt);
  g_test_add_func ("/terminal/stats-are-redrawn", test_stats_are_redrawn);
  g_test_add_func ("/terminal/interrupted-chain-compensates", test_interrupted_chain_compensates);
  mcp_test_add_eras ("/terminal/form", test_form);
  g_test_add_func ("/terminal/consent", test_consent);
  mcp_test_add_eras ("/terminal/url", test_url);
  mcp_test_add_eras ("/terminal/sampling", test_sampling);

  return g_test_run ();
}
