/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "harness.h"

#include <signal.h>
#include <sqlite3.h>
#include <sys/stat.h>

#define STATELESS MCP_TEST_STATELESS

static const char *
create (McpTestPeer *peer, const char *tool, const char *dir, const char *more)
{
  JsonNode *reply = mcp_test_peer_call (peer, tool, "{'task': 'always', 'trace': '%s', %s}",
                                        trace_path (dir), more);

  mcp_assert_json_includes (reply, "result", "{'resultType': 'task', 'status': 'working'}");
  return g_intern_string (mcp_test_json_string (reply, "result.taskId"));
}

static JsonNode *
get (McpTestPeer *peer, const char *id)
{
  return mcp_test_peer_request (peer, "tasks/get", "{'taskId': '%s'}", id);
}

static gboolean
has_member (JsonNode *reply, const char *path, const char *text)
{
  return mcp_test_json_find (reply, path) != NULL &&
         g_str_equal (mcp_test_json_string (reply, path), text);
}

static JsonNode *
wait_status (McpTestPeer *peer, const char *id, const char *status)
{
  JsonNode *reply = NULL;

  MCP_TEST_WAIT_UNTIL (has_member (reply = get (peer, id), "result.status", status));
  return reply;
}

static void
test_completes (gconstpointer tool)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = START (STATELESS, dir, "--timeout", "0.5");
  JsonNode *reply = wait_status (peer, create (peer, tool, dir, "'ms': 800"), "completed");

  mcp_assert_json_string (reply, "result.result.structuredContent.answers", "");
  mcp_assert_json_absent (reply, "result.statusMessage");
  wait_trace (dir, "s");
  mcp_test_peer_finish (peer);
}

static void
test_is_inline_for_other_clients (const char *revision)
{
  g_autoptr (McpTestPeer) peer =
      mcp_test_peer_spawn (revision, SERVER, "--plugin", WORK_MODULE, NULL);

  mcp_test_peer_handshake (peer);
  mcp_assert_json_string (mcp_test_peer_call (peer, "work", "{'task': 'if able'}"),
                          "result.structuredContent.answers", "");
  mcp_assert_json_includes (mcp_test_peer_call (peer, "work", "{'task': 'always'}"), "error",
                            "{'code': -32021, 'data': {'requiredCapabilities': {'extensions': "
                            "{'io.modelcontextprotocol/tasks': {}}}}}");
  g_assert_cmpint (mcp_test_json_int (get (peer, "x"), "error.code"), ==,
                   mcp_test_is_stateless (revision) ? -32021 : -32601);
  mcp_test_peer_finish (peer);
}

static void
test_failures (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = START (STATELESS, dir, "--task-timeout", "2");

  mcp_assert_json_includes (
      wait_status (peer, create (peer, "work", dir, "'fail': 'denied'"), "completed"),
      "result.result", "{'isError': true, 'structuredContent': {'error': 'denied'}}");
  mcp_assert_json_includes (
      wait_status (peer, create (peer, "work", dir, "'fail': 'protocol'"), "failed"),
      "result.error", "{'code': -32603, 'message': 'As asked'}");
  mcp_assert_json_includes (
      wait_status (peer, create (peer, "work", dir, "'ms': " FOREVER_MS), "completed"),
      "result.result.structuredContent", "{'error': 'timeout', 'timeout_seconds': 2}");
  mcp_assert_json_includes (get (peer, "unheard-of"), "error", "{'code': -32602}");
  mcp_test_peer_finish (peer);
}

/* With @data, the second client speaks to a process of its own. */
static void
test_cancel (gconstpointer elsewhere)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) owner = START (STATELESS, dir);
  g_autoptr (McpTestPeer) replica = START (STATELESS, dir);
  McpTestPeer *peer = elsewhere != NULL ? replica : owner;
  const char *id = create (owner, "work", dir, "'ms': " FOREVER_MS);

  MCP_TEST_WAIT_UNTIL (has_member (get (peer, id), "result.statusMessage", "Under way"));
  for (int i = 0; i < 2; i++)
    mcp_assert_json_string (mcp_test_peer_request (peer, "tasks/cancel", "{'taskId': '%s'}", id),
                            "result.resultType", "complete");

  wait_trace (dir, "sc");
  mcp_assert_json_string (get (owner, id), "result.status", "cancelled");
  mcp_test_peer_finish (owner);
  mcp_test_peer_finish (replica);
}

static void
test_asks (gconstpointer elsewhere)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) owner = START (STATELESS, dir);
  g_autoptr (McpTestPeer) replica = START (STATELESS, dir);
  McpTestPeer *peer = elsewhere != NULL ? replica : owner;
  const char *id = create (owner, "work_on_thread", dir, "'ask': 2");
  JsonNode *reply = wait_status (peer, id, "input_required");

  g_assert_cmpuint (mcp_test_json_length (reply, "result.inputRequests"), ==, 2);

  mcp_test_peer_request (
      peer, "tasks/update",
      "{'taskId': '%s', 'inputResponses': {'q2': {'action': 'decline'}, 'stray': {}}}", id);
  reply = get (peer, id);
  mcp_assert_json_string (reply, "result.inputRequests.q1.method", "elicitation/create");
  mcp_assert_json_absent (reply, "result.inputRequests.q2");
  mcp_assert_json_absent (reply, "result.answers");

  mcp_test_peer_request (peer, "tasks/update",
                         "{'taskId': '%s', 'inputResponses': {'q1': {'action': 'cancel'}, 'q2': "
                         "{'action': 'cancel'}}}",
                         id);
  mcp_assert_json_string (wait_status (peer, id, "completed"),
                          "result.result.structuredContent.answers", "cancel;decline;");
  mcp_test_peer_finish (owner);
  mcp_test_peer_finish (replica);
}

static void
test_notifies (gconstpointer elsewhere)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) owner = START (STATELESS, dir);
  g_autoptr (McpTestPeer) replica = START (STATELESS, dir);
  McpTestPeer *peer = elsewhere != NULL ? replica : owner;
  const char *id = create (owner, "work", dir, "'ask': 1");
  g_autofree char *filter = g_strdup_printf ("{'taskIds': ['%s']}", id);
  gint64 stream = mcp_test_peer_listen (peer, filter);
  JsonNode *note;

  while (!has_member (mcp_test_peer_wait_method (peer, "notifications/tasks"), "params.status",
                      "input_required"))
    continue;
  mcp_test_peer_request (owner, "tasks/update",
                         "{'taskId': '%s', 'inputResponses': {'q1': {'action': 'cancel'}}}", id);
  do
    note = mcp_test_peer_wait_method (peer, "notifications/tasks");
  while (!has_member (note, "params.status", "completed"));

  mcp_assert_json_string (note, "params.result.structuredContent.answers", "cancel;");
  g_assert_cmpint (mcp_test_json_int (note, "params._meta[io.modelcontextprotocol/subscriptionId]"),
                   ==, stream);
  mcp_test_peer_finish (owner);
  mcp_test_peer_finish (replica);
}

static void
test_survives (gconstpointer signal_number)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) first = START (STATELESS, dir);
  g_autoptr (McpTestPeer) second = NULL;
  const char *finished = create (first, "work", dir, "'ms': 0");
  const char *run = mcp_test_json_string (wait_status (first, finished, "completed"),
                                          "result.result.structuredContent.run");
  const char *interrupted = create (first, "work", dir, "'ms': " FOREVER_MS);
  JsonNode *reply;

  mcp_test_peer_signal (first, GPOINTER_TO_INT (signal_number));
  mcp_test_peer_wait_exit (first);

  second = START (STATELESS, dir);
  mcp_assert_json_string (get (second, finished), "result.result.structuredContent.run", run);
  reply = get (second, interrupted);
  mcp_assert_json_string (reply, "result.status", "failed");
  mcp_assert_json_contains (reply, "result.error.message", "stopped while the task was running");
  mcp_test_peer_finish (second);
}

static void
test_expires (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = START (STATELESS, dir, "--retention", "0.2");
  const char *id = create (peer, "work", dir, "'ms': 0");
  JsonNode *reply = NULL;

  MCP_TEST_WAIT_UNTIL (mcp_test_json_find (reply = get (peer, id), "error") != NULL);
  mcp_assert_json_includes (reply, "error", "{'code': -32602}");
  mcp_test_peer_finish (peer);
}

static void
test_is_limited (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = START (STATELESS, dir, "--max-tasks", "1");
  const char *id = create (peer, "work", dir, "'ms': " FOREVER_MS);

  mcp_assert_json_contains (
      mcp_assert_failure (mcp_test_peer_call (peer, "work", "{'task': 'always'}"), "overloaded"),
      "message", "max-tasks");
  mcp_test_peer_request (peer, "tasks/cancel", "{'taskId': '%s'}", id);
  create (peer, "work", dir, "'ms': 0");
  mcp_test_peer_finish (peer);
}

static void
test_opens_state_on_first_use (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = START (STATELESS, dir);
  const char *state = mcp_test_dir_path (dir, "state");
  struct stat info;

  mcp_test_peer_call (peer, "work", NULL);
  g_assert_false (g_file_test (state, G_FILE_TEST_EXISTS));

  /* A failure names the folder, and mending it needs no restart. */
  mcp_test_dir_write (dir, "state", "a file is in the way");
  mcp_assert_json_contains (
      mcp_assert_failure (
          mcp_test_peer_call (peer, "work", "{'task': 'always', 'ms': " FOREVER_MS "}"), "failed"),
      "message", state);
  g_assert_no_errno (unlink (state));
  create (peer, "work", dir, "'ms': 0");

  g_assert_no_errno (stat (mcp_test_dir_path (dir, "state/state.db"), &info));
  g_assert_cmpuint (info.st_mode & 0777, ==, 0600);
  mcp_test_peer_finish (peer);
}

static void
test_fails_if_its_question_is_lost (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = START (STATELESS, dir);

  wait_status (peer, create (peer, "work", dir, "'ms': 0"), "completed");
  alter_state (dir, REFUSE_UPDATES ("new.value LIKE '%inputRequests%'"));

  mcp_assert_json_contains (wait_status (peer, create (peer, "work", dir, "'ask': 1"), "completed"),
                            "result.result.structuredContent.message", "no room");
  mcp_test_peer_finish (peer);
}

static void
test_ends_once_the_store_is_back (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = START (STATELESS, dir);
  const char *id;

  wait_status (peer, create (peer, "work", dir, "'ms': 0"), "completed");
  alter_state (dir, REFUSE_UPDATES ("new.holder = 0"));
  id = create (peer, "work", dir, "'ms': 0");
  MCP_TEST_WAIT_UNTIL (strstr (mcp_test_peer_get_stderr (peer), "no room") != NULL);

  alter_state (dir, ALLOW_UPDATES);
  mcp_assert_json_contains (wait_status (peer, id, "failed"), "result.error.message",
                            "could not be stored");
  mcp_test_peer_finish (peer);
}

static void
test_busy_store_invites_no_retry (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = START (STATELESS, dir);
  JsonNode *failure;
  sqlite3 *database;

  wait_status (peer, create (peer, "work", dir, "'ms': 0"), "completed");
  g_assert_cmpint (sqlite3_open (mcp_test_dir_path (dir, "state/state.db"), &database), ==,
                   SQLITE_OK);
  g_assert_cmpint (sqlite3_exec (database, "BEGIN IMMEDIATE", NULL, NULL, NULL), ==, SQLITE_OK);

  failure =
      mcp_test_peer_call (peer, "work", "{'task': 'always', 'trace': '%s'}", trace_path (dir));
  sqlite3_close (database);

  wait_trace (dir, "ss");
  mcp_assert_json_includes (failure, "result.structuredContent", "{'retryable': false}");
  mcp_assert_json_contains (failure, "result.structuredContent.message", "may have had effects");
  mcp_test_peer_finish (peer);
}

static void
test_is_kept_while_it_runs (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = START (STATELESS, dir);
  const char *id = create (peer, "work", dir, "'limit': 1e6, 'ms': " FOREVER_MS);
  gint64 ttl = mcp_test_json_int (get (peer, id), "result.ttlMs");
  JsonNode *reply;

  alter_state (dir, TWO_DAYS_PASS);
  reply = get (peer, id);
  mcp_assert_json_string (reply, "result.status", "working");
  g_assert_cmpint (mcp_test_json_int (reply, "result.ttlMs"), >, ttl);
  mcp_test_peer_finish (peer);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_data_func ("/tasks/completes", "work", test_completes);
  g_test_add_data_func ("/tasks/completes-on-a-worker", "work_on_thread", test_completes);
  mcp_test_add_eras ("/tasks/is-inline-for-other-clients", test_is_inline_for_other_clients);
  g_test_add_func ("/tasks/failures", test_failures);
  g_test_add_data_func ("/tasks/cancel/here", NULL, test_cancel);
  g_test_add_data_func ("/tasks/cancel/elsewhere", "", test_cancel);
  g_test_add_data_func ("/tasks/asks/here", NULL, test_asks);
  g_test_add_data_func ("/tasks/asks/elsewhere", "", test_asks);
  g_test_add_data_func ("/tasks/notifies/here", NULL, test_notifies);
  g_test_add_data_func ("/tasks/notifies/elsewhere", "", test_notifies);
  g_test_add_data_func ("/tasks/survives/kill", GINT_TO_POINTER (SIGKILL), test_survives);
  g_test_add_data_func ("/tasks/survives/term", GINT_TO_POINTER (SIGTERM), test_survives);
  g_test_add_func ("/tasks/expires", test_expires);
  g_test_add_func ("/tasks/fails-if-its-question-is-lost", test_fails_if_its_question_is_lost);
  g_test_add_func ("/tasks/ends-once-the-store-is-back", test_ends_once_the_store_is_back);
  g_test_add_func ("/tasks/busy-store-invites-no-retry", test_busy_store_invites_no_retry);
  g_test_add_func ("/tasks/is-kept-while-it-runs", test_is_kept_while_it_runs);
  g_test_add_func ("/tasks/is-limited", test_is_limited);
  g_test_add_func ("/tasks/opens-state-on-first-use", test_opens_state_on_first_use);

  return g_test_run ();
}
