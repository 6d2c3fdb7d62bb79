/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

/* list, call, read, prompt and chain, as a script sees them. */

#include "cli-test.h"

#define HOSTILE "a\033[31m\302\233b\342\200\256c\rd"
#define HOSTILE_ESCAPED "a\\x1b[31m\\u009bb\\u202ec\\x0dd"

#define run_fixture(status, ...) cli_run (status, __VA_ARGS__, "--", FIXTURE)

static JsonNode *
parse_output (const CliOutput *output)
{
  return mcp_test_json_parse (output->out);
}

static void
test_list (const char *revision)
{
  const char *out = run_fixture (0, "list", "--protocol-version", revision)->out;
  g_autoptr (JsonNode) all = NULL;
  g_autoptr (JsonNode) prompts = NULL;

  mcp_assert_contains (out, "[text=string] [count=integer]");
  mcp_assert_contains (out, "test://images/{id}");
  mcp_assert_contains (out, "greet   who=string  Says hello\n");

  all = parse_output (run_fixture (0, "list", "--json", "--protocol-version", revision));
  g_assert_cmpuint (mcp_test_json_length (all, "tools"), ==, 7);
  mcp_assert_json_string (all, "resources[0].uri", "test://text");

  prompts = parse_output (run_fixture (0, "list", "prompts", "--json"));
  g_assert_cmpuint (mcp_test_json_length (prompts, ""), ==, 1);
  mcp_assert_json_string (prompts, "prompts[0].name", "greet");
}

static void
test_typed_arguments (void)
{
  g_autoptr (JsonNode) typed = parse_output (
      run_fixture (0, "call", "show", "text=007", "count=-7", "ratio=1.5", "flag=true",
                   "maybe=null", "tags=1", "tags=a=b", "options={\"k\":1}", "extra=5", "word=é"));
  g_autoptr (JsonNode) json =
      parse_output (run_fixture (0, "call", "show", "text=\"5\"", "maybe:=null", "tags=[]"));
  g_autoptr (JsonNode) merged = parse_output (
      cli_run_full (0, MCP_TEST_STRV ("LC_ALL=C"), "{\"count\": 1}",
                    MCP_TEST_STRV ("call", "show", "--arguments", "-", "text=é", "--", FIXTURE)));

  mcp_assert_json (typed, "",
                   "{'text': '007', 'count': -7, 'ratio': 1.5, 'flag': true, 'maybe': 'null', "
                   "'tags': ['1', 'a=b'], 'options': {'k': 1}, 'extra': 5, 'word': 'é'}");
  mcp_assert_json (json, "", "{'text': \"\\\"5\\\"\", 'maybe': null, 'tags': []}");
  mcp_assert_json (merged, "", "{'count': 1, 'text': 'é'}");
}

static void
test_usage (void)
{
  mcp_assert_contains (cli_run (0, "--help")->out, "chain");
  mcp_assert_contains (cli_run (0, "call", "--help")->out, "--stall-timeout");
  mcp_assert_contains (cli_run (0, "help", "call")->out, "--stall-timeout");
  mcp_assert_contains (cli_run (2, "frobnicate")->err, "frobnicate");
  mcp_assert_contains (cli_run (2, "list")->err, "Name a server");
  mcp_assert_contains (run_fixture (2, "list", "--socket", "x")->err, "only one");
  mcp_assert_contains (run_fixture (2, "list", "--nope")->err, "--nope");
  mcp_assert_contains (run_fixture (2, "list", "things")->err, "things");
  mcp_assert_contains (run_fixture (2, "list", "--timeout", "0")->err, "--timeout");
  mcp_assert_contains (run_fixture (2, "list", "--timeout", "nan")->err, "--timeout");
  mcp_assert_contains (run_fixture (2, "list", "--protocol-version", "1999")->err, "1999");
  mcp_assert_contains (run_fixture (2, "call")->err, "missing");
  mcp_assert_contains (run_fixture (2, "call", "show", "text")->err, "KEY=VALUE");
  mcp_assert_contains (run_fixture (2, "call", "show", "text=\xff")->err, "UTF-8");
  mcp_assert_contains (run_fixture (2, "call", "show", "text:={")->err, "text:={");
  mcp_assert_contains (run_fixture (2, "call", "show", "count=5x")->err, "count: Expected integer");
  mcp_assert_contains (run_fixture (2, "call", "show", "flag=true", "flag=false")->err, "twice");
  mcp_assert_contains (run_fixture (2, "call", "show", "--arguments", "/dev/zero")->err,
                       "larger than 16");
  mcp_assert_contains (run_fixture (2, "chain", "/nonexistent.json")->err, "nonexistent");
}

static void
test_reported_errors (void)
{
  g_autoptr (JsonNode) result = parse_output (run_fixture (1, "call", "refuse", "--json"));

  mcp_assert_json (result, "isError", "true");
  mcp_assert_contains (run_fixture (1, "call", "refuse")->out, "Not today");
  mcp_assert_contains (run_fixture (1, "call", "absent", "a=1")->err, "-32602");
  mcp_assert_contains (run_fixture (1, "read", "test://absent")->err, "test://absent");
  mcp_assert_contains (run_fixture (1, "prompt", "greet")->err, "who");
}

static void
test_dead_server (void)
{
  const char *err = run_fixture (3, "call", "die")->err;

  mcp_assert_contains (err, "SIGKILL");
  mcp_assert_contains (err, "last words a\\x1b");
  mcp_assert_contains (cli_run (3, "list", "--", "no-such-program")->err, "no-such-program");
  mcp_assert_contains (cli_run (3, "list", "--", "false")->err, "status 1");
  mcp_assert_contains (cli_run (3, "list", "--socket", "/nonexistent/socket")->err, "/nonexistent");
}

static void
test_timeouts (void)
{
  mcp_assert_contains (run_fixture (4, "call", "hang", "--timeout", "0.3")->err, "limit 0.3 s");
  mcp_assert_contains (run_fixture (4, "call", "hang", "--stall-timeout", "0.3")->err, "stalled");
}

static void
test_escapes (void)
{
  g_autoptr (JsonNode) json = NULL;
  const CliOutput *output;

  g_assert_cmpstr (run_fixture (0, "call", "hostile")->out, ==, HOSTILE_ESCAPED "\n");
  g_assert_cmpstr (run_fixture (0, "read", "test://text")->out, ==, HOSTILE_ESCAPED "\n");
  mcp_assert_contains (run_fixture (0, "list")->out, HOSTILE_ESCAPED);
  g_assert_cmpstr (run_fixture (0, "call", "hostile", "--raw")->out, ==, HOSTILE);

  output = run_fixture (0, "call", "hostile", "--json");
  g_assert_true (g_str_is_ascii (output->out));
  json = parse_output (output);
  mcp_assert_json_string (json, "content[0].text", HOSTILE);
}

static void
test_data (void)
{
  g_assert_cmpstr (run_fixture (0, "read", "test://images/1")->out, ==, "\211PNG\033");
  g_assert_cmpstr (run_fixture (0, "call", "image", "--raw")->out, ==, "\211PNG\033");
  mcp_assert_contains (run_fixture (0, "call", "image")->out, "[image: image/png, 5");
}

static void
test_full_disk (void)
{
  g_autofree char *err = NULL;

  g_assert_cmpint (
      mcp_test_run (MCP_TEST_STRV ("sh", "-c", "\"$0\" list -- \"$1\" >/dev/full", CLI, FIXTURE),
                    NULL, NULL, NULL, &err),
      ==, 1);
  mcp_assert_contains (err, "No space left");
}

static void
test_signal_while_output_waits (void)
{
  g_autofree char *text = g_strnfill (100000, 'x');
  g_autofree char *pair = g_strconcat ("text=", text, NULL);
  g_autoptr (GSubprocess) process =
      g_subprocess_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL, CLI, "call", "show", pair, "--json",
                        "--", FIXTURE, NULL);
  GPollableInputStream *output = G_POLLABLE_INPUT_STREAM (g_subprocess_get_stdout_pipe (process));

  MCP_TEST_WAIT_UNTIL (g_pollable_input_stream_is_readable (output));
  g_subprocess_send_signal (process, SIGTERM);
  MCP_TEST_WAIT_UNTIL (g_subprocess_get_identifier (process) == NULL);
  g_assert_cmpint (g_subprocess_get_term_sig (process), ==, SIGTERM);
}

static void
test_official_server (void)
{
  const char *server = mcp_test_find_tool ("server-everything");

  if (server != NULL)
    mcp_assert_contains (cli_run (0, "call", "get-sum", "a=1", "b=2.5", "--", server, "stdio")->out,
                         "3.5");
}

static void
test_prompt (void)
{
  g_assert_cmpstr (run_fixture (0, "prompt", "greet", "who=5")->out, ==,
                   "user:\n5\n\nassistant:\nHello\n");
}

static void
test_questions_without_terminal (const char *revision)
{
  const CliOutput *output = run_fixture (0, "call", "ask", "method=roots/list", "--root", "/a b",
                                         "--protocol-version", revision);

  mcp_assert_contains (output->out, "file:///a%20b");

  output = run_fixture (1, "call", "ask", "method=elicitation/create",
                        "params={\"message\": \"?\", \"requestedSchema\": {}}");
  mcp_assert_contains (output->err, "only at a terminal");
}

static void
test_chain (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  const char *good = mcp_test_dir_write_json (
      dir, "good.json",
      "{'steps': [{'id': 'a', 'tool': 'show', 'arguments': {'count': 3}},"
      "{'tool': 'show', 'arguments': {'ratio': '${a.structuredContent.count}'}}]}");
  const char *slow = mcp_test_dir_write_json (
      dir, "slow.json",
      "{'steps': [{'tool': 'show', 'compensate': {'tool': 'hostile'}},"
      "{'tool': 'hang', 'timeout': 0.2}, {'tool': 'show'}, {'tool': 'show'}]}");
  const char *failing =
      mcp_test_dir_write_json (dir, "failing.json", "{'steps': [{'tool': 'refuse'}]}");
  const char *dying = mcp_test_dir_write_json (dir, "dying.json", "{'steps': [{'tool': 'die'}]}");
  const char *endless = mcp_test_dir_write_json (dir, "endless.json",
                                                 "{'budget': 1000, 'steps': [{'tool': 'hang'}]}");
  g_autoptr (JsonNode) report = parse_output (run_fixture (0, "chain", good, "--json"));
  const char *out;

  mcp_assert_json (report, "steps[1].result.structuredContent", "{'ratio': 3}");

  out = run_fixture (4, "chain", slow)->out;
  mcp_assert_contains (out, "step 2 of 4 timed out; steps 3 to 4 were not run");
  mcp_assert_contains (out, "undo 1  hostile  ok");
  mcp_assert_contains (out, HOSTILE_ESCAPED);

  run_fixture (1, "chain", failing);
  run_fixture (3, "chain", dying);
  run_fixture (4, "chain", endless, "--budget", "0.2");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  mcp_test_add_eras ("/cli/list", test_list);
  g_test_add_func ("/cli/typed-arguments", test_typed_arguments);
  g_test_add_func ("/cli/usage", test_usage);
  g_test_add_func ("/cli/reported-errors", test_reported_errors);
  g_test_add_func ("/cli/dead-server", test_dead_server);
  g_test_add_func ("/cli/timeouts", test_timeouts);
  g_test_add_func ("/cli/escapes", test_escapes);
  g_test_add_func ("/cli/data", test_data);
  g_test_add_func ("/cli/full-disk", test_full_disk);
  g_test_add_func ("/cli/signal-while-output-waits", test_signal_while_output_waits);
  g_test_add_func ("/cli/official-server", test_official_server);
  g_test_add_func ("/cli/prompt", test_prompt);
  mcp_test_add_eras ("/cli/questions-without-terminal", test_questions_without_terminal);
  g_test_add_func ("/cli/chain", test_chain);

  return g_test_run ();
}
