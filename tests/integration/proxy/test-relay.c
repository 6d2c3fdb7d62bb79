/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What passes through the proxy, for clients of both eras. The upstream is old_server.py for the
 * handshake era, and mcp-glib-server with the fixture module for the stateless one. */

#include "program-helpers.h"

#define CAN_ANSWER "{'elicitation': {'form': {}}}"
#define CAN_POLL \
  "{'elicitation': {'form': {}}, 'extensions': {'io.modelcontextprotocol/tasks': {}}}"
#define ANN "{'action': 'accept', 'content': {'name': 'Ann'}}"

typedef struct
{
  McpTestDir *dir;
  McpTestPeer *peer;
} Setup;

static void
setup_clear (Setup *setup)
{
  mcp_test_peer_finish (setup->peer);
  mcp_test_peer_free (setup->peer);
  mcp_test_dir_free (setup->dir);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Setup, setup_clear)

static Setup
start (const char *revision, const char *capabilities, const char *manifest)
{
  Setup setup = { mcp_test_dir_new () };
  const char *path = mcp_test_dir_write_json (setup.dir, "up.json", "%s", manifest);
  g_autofree char *state = g_strconcat ("XDG_STATE_HOME=", setup.dir, NULL);

  setup.peer = mcp_test_peer_spawn_full (
      revision, &(McpTestSpawn){ .argv = MCP_TEST_STRV (SERVER, "--plugin", path),
                                 .env = MCP_TEST_STRV (state) });
  mcp_test_peer_set_capabilities (setup.peer, capabilities);
  mcp_test_peer_handshake (setup.peer);
  mcp_test_peer_listen (setup.peer, "{'toolsListChanged': true}");
  list_tools (setup.peer);
  return setup;
}

#define OLD "{'command': '" OLD_SERVER "'}"
#define NEW "{'command': '" SERVER "', 'args': ['--plugin', '" FIXTURE_MODULE "'], 'prefix': 'up_'}"

static void
test_launch (const char *revision)
{
  g_auto (Setup) s = start (revision, "{}",
                            "{'command': '" OLD_SERVER "', 'args': ['./a b', 8, '${NO:-x}'],"
                            "'env': {'WORD': 7}}");
  g_autofree char *maps = NULL;
  g_autofree char *path = g_strdup_printf ("/proc/%d", mcp_test_peer_get_pid (s.peer));
  JsonNode *reply = mcp_test_peer_request (
      s.peer, "tools/call",
      "{'name': 'info', 'arguments': {'n': 1.5}, '_meta': {'traceparent': 't'}}");

  mcp_assert_json_includes (reply, "result.structuredContent.value",
                            "{'args': ['./a b', '8', 'x'], 'word': '7', 'params': {'name': 'info',"
                            "'arguments': {'n': 1.5}}}");
  mcp_assert_json (reply, "result.structuredContent.value.params._meta", "{'traceparent': 't'}");
  mcp_assert_json_string (reply, "result.structuredContent.value.cwd", s.dir);

  maps = mcp_test_dir_read (path, "maps");
  mcp_assert_contains (maps, "proxy.so");
  g_assert_null (strstr (maps, "libsoup"));
}

static void
test_environment (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestPeer) peer = NULL;

  mcp_test_dir_write_json (dir, "a.json",
                           "{'command': '" OLD_SERVER
                           "', 'prefix': 'all_', 'settings': {'inherit_env': true}}");
  mcp_test_dir_write_json (dir, "b.json", "{'command': '" OLD_SERVER "', 'prefix': 'small_'}");
  mcp_test_dir_write_json (dir, "c.json",
                           "{'command': '" OLD_SERVER "', 'prefix': 'named_',"
                           "'settings': {'inherit_env': false}, 'env': {'WORD': '${WORD}'}}");
  peer = mcp_test_peer_spawn_full (
      MCP_TEST_STATELESS, &(McpTestSpawn){ .argv = MCP_TEST_STRV (SERVER, "--plugin-dir", dir),
                                           .env = MCP_TEST_STRV ("WORD=secret") });

  mcp_assert_json (mcp_test_peer_call (peer, "all_info", "{}"),
                   "result.structuredContent.value.word", "'secret'");
  mcp_assert_json (mcp_test_peer_call (peer, "small_info", "{}"),
                   "result.structuredContent.value.word", "null");
  mcp_assert_json (mcp_test_peer_call (peer, "named_info", "{}"),
                   "result.structuredContent.value.word", "'secret'");
  mcp_test_peer_finish (peer);
}

static void
test_url_is_required (const char *revision)
{
  g_auto (Setup) s = start (revision, "{}", OLD);
  JsonNode *reply = mcp_test_peer_call (s.peer, "sign_in", "{}");

  mcp_assert_json (reply, "error.code", g_str_equal (revision, "2025-11-25") ? "-32042" : "-32603");
  mcp_assert_json_string (reply, "error.data.elicitations[0].url", "https://login.example/");
}

static void
test_faults_of_the_upstream (const char *revision)
{
  g_auto (Setup) s = start (revision, "{}", OLD);

  mcp_assert_json_string (mcp_test_peer_call (s.peer, "noisy", "{}"),
                          "result.structuredContent.value", "heard");
  mcp_assert_json (mcp_test_peer_call (s.peer, "refuse", "{}"), "error",
                   "{'code': 4711, 'message': 'No', 'data': {'why': 'because'}}");
  mcp_assert_json_absent (mcp_test_peer_call (s.peer, "dangling", "{'a': 1}"), "result.isError");
  mcp_assert_json_absent (mcp_test_peer_call (s.peer, "cyclic", "{'a': 1}"), "result.isError");
}

static void
test_cancellation (const char *revision)
{
  g_auto (Setup) s = start (revision, "{}", "{'command': '" OLD_SERVER "', 'timeout': 1}");
  gint64 id;

  /* So that our ids and the upstream's differ. */
  for (guint i = 0; i < 10; i++)
    mcp_test_peer_ping (s.peer);

  id = mcp_test_peer_send_call (s.peer, "hang", "{}");
  mcp_test_peer_wait_stderr (s.peer, "called hang");
  mcp_test_peer_cancel (s.peer, id);
  mcp_test_peer_wait_stderr (s.peer, "cancelled its own call");

  mcp_assert_failure (mcp_test_peer_call (s.peer, "hang", "{}"), "timeout");
  mcp_test_peer_wait_stderr (s.peer, "cancelled its own call");
  g_assert_null (mcp_test_peer_take_response (s.peer, id));
}

static void
test_list_changes (const char *revision)
{
  g_auto (Setup) old =
      start (revision, "{}", "{'command': '" OLD_SERVER "', 'include': ['gr*', 'cyclic']}");
  g_auto (Setup) new = start (revision, "{}", NEW);

  g_assert_cmpstr (list_tools (old.peer), ==, "grow cyclic");
  mcp_test_peer_call (old.peer, "grow", "{}");
  wait_for_tools (old.peer, "grow grown");

  call_text (new.peer, "up_grow");
  while (strstr (list_tools (new.peer), "up_grown") == NULL)
    mcp_test_peer_wait_method (new.peer, "notifications/tools/list_changed");
}

static void
test_progress_and_log (const char *revision)
{
  g_auto (Setup) s = start (revision, "{}", NEW);
  JsonNode *reply;

  if (!g_str_equal (revision, MCP_TEST_STATELESS))
    mcp_test_peer_request (s.peer, "logging/setLevel", "{'level': 'info'}");

  reply = mcp_test_peer_request (s.peer, "tools/call",
                                 "{'name': 'up_report', '_meta': {'progressToken': 'mine',"
                                 "'io.modelcontextprotocol/logLevel': 'info'}}");
  mcp_assert_json_string (reply, "result.content[0].text", "plain");
  mcp_assert_json (mcp_test_peer_take_method (s.peer, "notifications/progress"), "params",
                   "{'progressToken': 'mine', 'progress': 1, 'total': 2, 'message': 'half'}");
  mcp_assert_json (mcp_test_peer_take_method (s.peer, "notifications/message"), "params",
                   "{'level': 'warning', 'logger': 'fixture', 'data': 'working'}");
  g_assert_null (mcp_test_peer_take_method (s.peer, "notifications/message"));
}

static void
test_resources_and_prompts (const char *revision)
{
  g_auto (Setup) s = start (revision, "{}", NEW);
  JsonNode *reply;

  reply = mcp_test_peer_request (s.peer, "resources/list", "{}");
  mcp_assert_json_string (reply, "result.resources[0].uri", "test://fixture/label");
  reply = mcp_test_peer_request (s.peer, "resources/read", "{'uri': 'test://fixture/label'}");
  mcp_assert_json_string (reply, "result.contents[0].text", "plain");
  reply = mcp_test_peer_request (s.peer, "resources/read", "{'uri': 'test://fixture/people/Ann'}");
  mcp_assert_json_string (reply, "result.contents[0].text", "Hello, Ann");
  reply =
      mcp_test_peer_request (s.peer, "resources/read", "{'uri': 'test://fixture/people/nobody'}");
  mcp_assert_json (reply, "error.code",
                   g_str_equal (revision, MCP_TEST_STATELESS) ? "-32602" : "-32002");

  reply = mcp_test_peer_request (s.peer, "prompts/get",
                                 "{'name': 'up_greet', 'arguments': {'name': 'Bo'}}");
  mcp_assert_json_string (reply, "result.messages[0].content.text", "Hello, Bo");

  reply = mcp_test_peer_request (s.peer, "completion/complete",
                                 "{'ref': {'type': 'ref/prompt', 'name': 'up_greet'},"
                                 "'argument': {'name': 'name', 'value': 'A'}}");
  mcp_assert_json (reply, "result.completion.values", "['A-name']");
  reply = mcp_test_peer_request (
      s.peer, "completion/complete",
      "{'ref': {'type': 'ref/resource', 'uri': 'test://fixture/people/{name}'},"
      "'argument': {'name': 'name', 'value': 'B'}}");
  mcp_assert_json (reply, "result.completion.values", "['B-name']");
}

static void
test_subscription (const char *revision)
{
  const char *uri = "test://fixture/people/Ann";
  g_auto (Setup) s = start (revision, "{}", NEW);
  gint64 stream = subscribe (s.peer, revision, uri);

  mcp_test_peer_wait_stderr (s.peer, "watches test://fixture/people/Ann");
  mcp_test_peer_call (s.peer, "up_touch", "{'uri': '%s'}", uri);
  mcp_assert_json_string (mcp_test_peer_wait_method (s.peer, "notifications/resources/updated"),
                          "params.uri", uri);

  mcp_assert_failure (mcp_test_peer_call (s.peer, "up_crash", "{}"), "plugin_crashed");
  call_text (s.peer, "up_label");
  while (mcp_test_peer_take_method (s.peer, "notifications/resources/updated") != NULL)
    ;
  mcp_test_peer_call (s.peer, "up_touch", "{'uri': '%s'}", uri);
  mcp_test_peer_wait_method (s.peer, "notifications/resources/updated");

  if (stream != 0)
    mcp_test_peer_cancel (s.peer, stream);
  else
    mcp_test_peer_request (s.peer, "resources/unsubscribe", "{'uri': '%s'}", uri);
  mcp_test_peer_wait_stderr (s.peer, "forgets test://fixture/people/Ann");
}

/* The one key of the object at @path. */
static const char *
get_only_key (JsonNode *root, const char *path)
{
  g_autoptr (GList) keys =
      json_object_get_members (json_node_get_object (mcp_test_json_find (root, path)));

  g_assert_cmpuint (g_list_length (keys), ==, 1);
  return keys->data;
}

static JsonNode *
answer_round (McpTestPeer *peer, const char *tool, JsonNode *round)
{
  return mcp_test_peer_request (
      peer, "tools/call", "{'name': '%s', 'requestState': '%s', 'inputResponses': {'%s': " ANN "}}",
      tool, mcp_test_json_string (round, "result.requestState"),
      get_only_key (round, "result.inputRequests"));
}

static JsonNode *
call_and_answer (McpTestPeer *peer, const char *revision, const char *tool)
{
  gint64 id = mcp_test_peer_send_request (peer, "tools/call", "{'name': '%s'}", tool);
  JsonNode *question;

  if (g_str_equal (revision, MCP_TEST_STATELESS))
    return answer_round (peer, tool, mcp_test_peer_wait_response (peer, id));

  question = mcp_test_peer_wait_method (peer, "elicitation/create");
  mcp_assert_json_string (question, "params.message", "Who?");
  mcp_test_peer_respond (peer, question, ANN);
  return mcp_test_peer_wait_response (peer, id);
}

static void
test_questions (const char *revision)
{
  g_auto (Setup) old = start (revision, CAN_ANSWER, OLD);
  g_auto (Setup) new = start (revision, CAN_ANSWER, NEW);
  const char *log;

  mcp_assert_json (call_and_answer (new.peer, revision, "up_ask"), "result.structuredContent", ANN);
  mcp_assert_json (call_and_answer (old.peer, revision, "ask"), "result.structuredContent.value",
                   ANN);

  /* The handler ran twice, the upstream's tool once. */
  mcp_test_peer_call (old.peer, "info", "{}");
  mcp_test_peer_wait_stderr (old.peer, "called info");
  log = mcp_test_peer_get_stderr (old.peer);
  g_assert_true (strstr (log, "called ask") == g_strrstr (log, "called ask"));
}

static void
test_client_cannot_answer (const char *revision)
{
  g_auto (Setup) old = start (revision, "{}", OLD);
  g_auto (Setup) new = start (revision, "{}", NEW);

  mcp_assert_json_string (mcp_test_peer_call (old.peer, "ask", "{}"),
                          "result.structuredContent.value", "unanswered");
  mcp_assert_json_contains (mcp_test_peer_call (new.peer, "up_ask", "{}"), "error.message",
                            "elicitation");
}

static void
test_round_is_not_run_again (void)
{
  g_auto (Setup) s = start (MCP_TEST_STATELESS, CAN_ANSWER, OLD);
  JsonNode *round = mcp_test_peer_request (s.peer, "tools/call", "{'name': 'ask'}");

  mcp_assert_json_absent (answer_round (s.peer, "ask", round), "result.isError");
  mcp_assert_json_contains (mcp_assert_failure (answer_round (s.peer, "ask", round), "failed"),
                            "message", "not run again");

  /* A death between two rounds is told in the next. One round is left open for the exit. */
  round = mcp_test_peer_request (s.peer, "tools/call", "{'name': 'ask'}");
  mcp_assert_failure (mcp_test_peer_call (s.peer, "die", "{}"), "plugin_crashed");
  mcp_assert_failure (answer_round (s.peer, "ask", round), "plugin_crashed");
  mcp_assert_json_string (mcp_test_peer_call (s.peer, "ask", "{}"), "result.resultType",
                          "input_required");
}

/* Only in the handshake era does the call stay pending, and keep the old version serving. */
static void
test_reload_during_question (const char *revision)
{
  g_auto (Setup) s = start (revision, CAN_ANSWER, OLD);
  gboolean stateless = mcp_test_is_stateless (revision);
  gint64 id = mcp_test_peer_send_request (s.peer, "tools/call", "{'name': 'ask'}");
  JsonNode *question = stateless ? mcp_test_peer_wait_response (s.peer, id)
                                 : mcp_test_peer_wait_method (s.peer, "elicitation/create");

  mcp_test_dir_write_json (s.dir, "up.json", "{'command': '" OLD_SERVER "', 'include': ['ask']}");
  wait_for_tools (s.peer, "ask");

  if (stateless)
    {
      mcp_assert_json_contains (
          mcp_assert_failure (answer_round (s.peer, "ask", question), "failed"), "message",
          "not run again");
      return;
    }

  mcp_test_peer_respond (s.peer, question, ANN);
  mcp_assert_json (mcp_test_peer_wait_response (s.peer, id), "result.structuredContent.value", ANN);
}

static JsonNode *
poll_task (McpTestPeer *peer, const char *id, const char *key, const char *wanted)
{
  gint64 deadline = mcp_test_get_deadline ();

  for (;;)
    {
      JsonNode *reply = mcp_test_peer_request (peer, "tasks/get", "{'taskId': '%s'}", id);
      JsonNode *value = mcp_test_json_find (reply, key);

      if (value != NULL && g_str_equal (json_node_get_string (value), wanted))
        return reply;

      g_assert_cmpint (g_get_monotonic_time (), <, deadline);
      mcp_test_run_for (0.02);
    }
}

static void
test_task (void)
{
  g_auto (Setup) s = start (MCP_TEST_STATELESS, CAN_POLL, NEW);
  const char *id =
      mcp_test_json_string (mcp_test_peer_call (s.peer, "up_task", "{}"), "result.taskId");
  JsonNode *reply;

  poll_task (s.peer, id, "result.statusMessage", "on hold");
  call_text (s.peer, "up_release");
  reply = poll_task (s.peer, id, "result.status", "completed");
  mcp_assert_json_string (reply, "result.result.content[0].text", "plain");

  id = mcp_test_json_string (mcp_test_peer_call (s.peer, "up_ask", "{'task': true}"),
                             "result.taskId");
  reply = poll_task (s.peer, id, "result.status", "input_required");
  mcp_test_peer_request (s.peer, "tasks/update",
                         "{'taskId': '%s', 'inputResponses': {'%s': " ANN "}}", id,
                         get_only_key (reply, "result.inputRequests"));
  mcp_assert_json (poll_task (s.peer, id, "result.status", "completed"),
                   "result.result.structuredContent", ANN);
}

static void
test_task_is_cancelled (void)
{
  g_auto (Setup) s = start (MCP_TEST_STATELESS, CAN_POLL, NEW);
  const char *id =
      mcp_test_json_string (mcp_test_peer_call (s.peer, "up_task", "{}"), "result.taskId");

  poll_task (s.peer, id, "result.statusMessage", "on hold");
  mcp_test_peer_request (s.peer, "tasks/cancel", "{'taskId': '%s'}", id);
  poll_task (s.peer, id, "result.status", "cancelled");

  /* From the upstream's log, where the tool has no prefix. */
  mcp_test_peer_wait_stderr (s.peer, "tool=task outcome=cancelled");
}

static void
test_task_stays_inline (const char *revision)
{
  g_auto (Setup) s = start (revision, "{}", NEW);
  gint64 id = mcp_test_peer_send_call (s.peer, "up_task", "{}");

  g_assert_cmpstr (call_text (s.peer, "up_release"), ==, "1");
  mcp_assert_json_string (mcp_test_peer_wait_response (s.peer, id), "result.content[0].text",
                          "plain");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  mcp_test_add_eras ("/relay/launch", test_launch);
  g_test_add_func ("/relay/environment", test_environment);
  mcp_test_add_revisions ("/relay/url-is-required", test_url_is_required);
  mcp_test_add_eras ("/relay/faults-of-the-upstream", test_faults_of_the_upstream);
  mcp_test_add_eras ("/relay/cancellation", test_cancellation);
  mcp_test_add_eras ("/relay/list-changes", test_list_changes);
  mcp_test_add_eras ("/relay/progress-and-log", test_progress_and_log);
  mcp_test_add_revisions ("/relay/resources-and-prompts", test_resources_and_prompts);
  mcp_test_add_eras ("/relay/subscription-outlives-restart", test_subscription);
  mcp_test_add_eras ("/relay/questions", test_questions);
  mcp_test_add_eras ("/relay/client-cannot-answer", test_client_cannot_answer);
  g_test_add_func ("/relay/round-is-not-run-again", test_round_is_not_run_again);
  mcp_test_add_eras ("/relay/reload-during-question", test_reload_during_question);
  g_test_add_func ("/relay/task", test_task);
  g_test_add_func ("/relay/task-is-cancelled", test_task_is_cancelled);
  mcp_test_add_eras ("/relay/task-stays-inline", test_task_stays_inline);

  return g_test_run ();
}
