/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "fixture.h"

typedef struct
{
  Fixture *f;
  McpChain *chain;
  GCancellable *cancellable;
  GAsyncResult *result;
  McpChainReport *report;
  JsonNode *json;
} Run;

static void
run_start (Run *run, const char *definition)
{
  g_autoptr (JsonNode) node = mcp_test_json_parse (definition);
  g_autoptr (GError) error = NULL;

  run->f = fixture_new_open (MCP_TEST_STATELESS);
  run->chain = mcp_chain_new_from_json (node, &error);
  g_assert_no_error (error);
  run->cancellable = g_cancellable_new ();
  mcp_chain_run_async (run->chain, run->f->client, run->cancellable, mcp_test_store_result,
                       &run->result);
}

static JsonNode *
expect (Run *run, const char *tool)
{
  JsonNode *request = mcp_test_peer_wait_method (run->f->server, "tools/call");

  mcp_assert_json_string (request, "params.name", tool);
  return request;
}

static void
run_finish (Run *run, const char *summary)
{
  run->report = mcp_chain_run_finish (run->chain, mcp_test_wait_result (&run->result));
  run->json = mcp_chain_report_to_json (run->report);
  mcp_assert_json_string (run->json, "summary", summary);
  fixture_assert_usable (run->f);
  g_assert_null (mcp_test_peer_take_method (run->f->server, "tools/call"));
}

static void
run_clear (Run *run)
{
  g_clear_object (&run->result);
  g_clear_object (&run->report);
  g_clear_object (&run->chain);
  g_clear_object (&run->cancellable);
  g_clear_pointer (&run->json, json_node_unref);
  g_clear_pointer (&run->f, fixture_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Run, run_clear)

static void
test_references (void)
{
  g_auto (Run) run = { NULL };
  JsonNode *request;

  run_start (&run, "{'steps': [{'id': 'a', 'tool': 'one', 'compensate': {'tool': 'undo'}},"
                   " {'tool': 'two', 'arguments': {'typed': ['${a.structuredContent.n[1]}'],"
                   " 'text': '<${1.text}> ${a.structuredContent.n} $${x} $5 ${'}}]}");
  fixture_reply (
      run.f, expect (&run, "one"),
      "'content': [{'type': 'text', 'text': '${a}'}], 'structuredContent': {'n': [1, 2]}");
  request = expect (&run, "two");
  mcp_assert_json (request, "params.arguments",
                   "{'typed': [2], 'text': '<${a}> [1,2] ${x} $5 ${'}");
  fixture_reply_text (run.f, request, "done");

  run_finish (&run, "2 of 2 steps succeeded");
  g_assert_true (mcp_chain_report_check (run.report, NULL));
  g_assert_nonnull (mcp_chain_report_get_result (run.report, 2));
  g_assert_null (mcp_chain_report_get_result (run.report, 3));
  mcp_assert_json_includes (run.json, "", "{'ok': true, 'compensations': []}");
}

static void
test_budget (void)
{
  g_auto (Run) run = { NULL };
  g_autoptr (GError) error = NULL;
  g_autofree char *text = NULL;
  JsonNode *request;

  run_start (&run,
             "{'budget': 2, 'steps': [{'tool': 'one', 'compensate': {'tool': 'undo',"
             " 'arguments': {'id': '${1.text}'}}}, {'tool': 'two', 'timeout': 500,"
             " 'compensate': {'tool': 'never'}}, {'tool': 'x'}, {'tool': 'x'}, {'tool': 'x'}]}");
  request = expect (&run, "one");
  mcp_test_run_for (0.1);
  fixture_reply_text (run.f, request, "seven");
  fixture_assert_cancelled (run.f, expect (&run, "two"));
  request = expect (&run, "undo");
  mcp_assert_json_string (request, "params.arguments.id", "seven");
  fixture_reply_text (run.f, request, "undone");

  run_finish (&run, "step 2 of 5 timed out; steps 3 to 5 were not run");
  g_assert_cmpfloat (mcp_test_json_double (run.json, "steps[1].timeout_seconds"), <=, 1.91);
  mcp_assert_json_includes (run.json, "", "{'ok': false, 'failed_step': 2}");
  mcp_assert_json_string (run.json, "steps[4].status", "not_run");
  mcp_assert_json_includes (run.json, "compensations", "[{'step': 1, 'status': 'ok'}]");
  g_assert_false (mcp_chain_report_check (run.report, &error));
  g_assert_error (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_TIMEOUT);
  text = mcp_chain_report_to_string (run.report);
  mcp_assert_contains (text, "\ncompensation of step 1 (undo) succeeded");
}

static void
test_compensations_in_reverse (void)
{
  g_auto (Run) run = { NULL };

  run_start (&run,
             "{'compensation_budget': 2, 'steps': ["
             "{'tool': 'do', 'compensate': {'tool': 'undo1'}},"
             "{'tool': 'do', 'compensate': {'tool': 'undo2'}}, {'tool': 'do'},"
             "{'tool': 'do', 'compensate': {'tool': 'undo4'}}, {'tool': 'fail'}, {'tool': 'x'}]}");
  for (guint i = 0; i < 4; i++)
    fixture_reply_text (run.f, expect (&run, "do"), "done");
  fixture_reply (run.f, expect (&run, "fail"),
                 "'isError': true, 'content': [{'type': 'text', 'text': 'No tea'}]");
  mcp_test_peer_respond_error (run.f->server, expect (&run, "undo4"), -32602, "Unknown tool");
  expect (&run, "undo2");

  run_finish (&run, "step 5 of 6 failed; step 6 was not run");
  mcp_assert_json_string (run.json, "steps[4].message", "No tea");
  mcp_assert_json_includes (run.json, "compensations",
                            "[{'step': 4, 'status': 'failed'}, {'step': 2, 'status': 'timeout'}, "
                            "{'step': 1, 'status': 'not_run'}]");
}

static void
test_cancel_compensates (void)
{
  g_auto (Run) run = { NULL };

  run_start (&run, "{'steps': [{'tool': 'one', 'compensate': {'tool': 'undo'}}, {'tool': 'two'}]}");
  fixture_reply_text (run.f, expect (&run, "one"), "done");
  expect (&run, "two");
  g_cancellable_cancel (run.cancellable);
  fixture_reply_text (run.f, expect (&run, "undo"), "undone");
  run_finish (&run, "step 2 of 2 was cancelled");
}

static void
test_missing_value (void)
{
  g_auto (Run) run = { NULL };

  run_start (&run,
             "{'steps': [{'tool': 'one'}, {'tool': 'two', 'arguments': {'a': '${1.nope}'}}]}");
  fixture_reply_text (run.f, expect (&run, "one"), "done");
  run_finish (&run, "step 2 of 2 failed");
  mcp_assert_json_contains (run.json, "steps[1].message", "${1.nope}");
}

static void
test_bad_reference_runs_nothing (void)
{
  g_autoptr (Fixture) f = fixture_new_open (MCP_TEST_STATELESS);
  g_autoptr (McpChain) chain = mcp_chain_new (5);
  g_autoptr (JsonNode) arguments = mcp_test_json_parse ("{'a': '${typo.text}'}");
  g_autoptr (McpChainReport) report = NULL;
  g_autoptr (GError) error = NULL;

  mcp_chain_add_step (chain, "first", "one", NULL, 0);
  mcp_chain_add_compensation (chain, "undo", NULL);
  mcp_chain_add_step (chain, NULL, "two", arguments, 0);
  report = mcp_chain_run (chain, f->client, NULL);

  g_assert_false (mcp_chain_report_check (report, &error));
  mcp_assert_contains (error->message, "step 2 of 2 failed; no step was run: ${typo.text}");
  fixture_assert_usable (f);
  mcp_test_peer_assert_quiet (f->server);
}

static void
test_file_errors (void)
{
  static const char *const cases[][2] = {
    { "{", "chain.json: " },
    { "[]", "chain.json:1:1: a chain must be an object" },
    { "{}", "needs \"steps\"" },
    { "// why\n{'steps': [], 'budget': -1,}", "chain.json:2:25: \"budget\" must be a number" },
    { "{'steps': [{'tool': 'a', 'args': {}}]}", "no key \"args\"" },
    { "{'steps': [{'tool': 'a', 'id': 'x'}, {'tool': 'a', 'id': 'x'}]}", "already has the id" },
    { "{'steps': [{'tool': 'a', 'id': 'a.b'}]}", "an id starts with" },
    { "{'steps': [{'tool': 'a', 'arguments': {'b': '${1.text}'}}]}", "names no earlier step" },
    { "{'steps': [{'tool': 'a', 'compensate': {}}]}", "a compensation needs \"tool\"" },
  };
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;
      g_autofree char *text = mcp_test_json_requote (cases[i][0]);

      g_assert_null (
          mcp_chain_new_from_file (mcp_test_dir_write (dir, "chain.json", text), &error));
      mcp_assert_contains (error->message, cases[i][1]);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/chain/references", test_references);
  g_test_add_func ("/chain/budget", test_budget);
  g_test_add_func ("/chain/compensations-in-reverse", test_compensations_in_reverse);
  g_test_add_func ("/chain/cancel-compensates", test_cancel_compensates);
  g_test_add_func ("/chain/missing-value", test_missing_value);
  g_test_add_func ("/chain/bad-reference-runs-nothing", test_bad_reference_runs_nothing);
  g_test_add_func ("/chain/file-errors", test_file_errors);

  return g_test_run ();
}
