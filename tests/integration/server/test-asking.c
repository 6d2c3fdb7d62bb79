/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Asking the client, by a request of the server's or by an input_required result. */

#include "harness.h"

#define ABLE "{'elicitation': {'form': {}, 'url': {}}, 'sampling': {}, 'roots': {}}"
#define ELICIT "elicitation/create"
#define ADA "{'action': 'accept', 'content': {'name': 'Ada'}}"
#define STATE "result.requestState"

static const char *
choose_answer (JsonNode *question, const char *form_answer)
{
  const char *method = mcp_test_json_string (question, "method");

  if (g_str_equal (method, "roots/list"))
    return "{'roots': [{'uri': 'file:///src'}]}";
  if (g_str_equal (method, "sampling/createMessage"))
    return "{'role': 'assistant', 'model': 'm', 'content': {'type': 'text', 'text': 'hello'}}";

  return mcp_test_json_find (question, "params.url") != NULL ? "{'action': 'accept'}" : form_answer;
}

/* Plays a client of either era until the request has its final response. @members are its params,
 * without braces. */
static JsonNode *
converse (McpTestPeer *peer, const char *method, const char *members, const char *form_answer)
{
  mcp_test_peer_send_request (peer, method, "{%s}", members);

  for (;;)
    {
      JsonNode *message = mcp_test_peer_wait_next (peer);
      JsonNode *questions = mcp_test_json_find (message, "result.inputRequests");
      g_autoptr (GString) answers = g_string_new (NULL);
      JsonObjectIter iter;
      const char *key;
      JsonNode *question;

      if (mcp_test_json_find (message, "method") != NULL)
        {
          if (!g_str_has_suffix (mcp_test_json_string (message, "method"), "/list_changed"))
            mcp_test_peer_respond (peer, message, "%s", choose_answer (message, form_answer));
          continue;
        }
      if (questions == NULL)
        return message;

      json_object_iter_init (&iter, json_node_get_object (questions));
      while (json_object_iter_next (&iter, &key, &question))
        g_string_append_printf (answers, "%s'%s': %s", answers->len > 0 ? ", " : "", key,
                                choose_answer (question, form_answer));
      mcp_test_peer_send_request (peer, method,
                                  "{%s, 'inputResponses': {%s}, 'requestState': '%s'}", members,
                                  answers->str, mcp_test_json_string (message, STATE));
    }
}

static void
test_every_kind_of_handler (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START_ABLE (revision, ABLE);

  mcp_assert_json_string (converse (peer, "tools/call", "'name': 'ask'", ADA), TEXT, "Ada");
  mcp_assert_json_string (converse (peer, "tools/call", "'name': 'ask_blocking'", ADA), TEXT,
                          "Ada");
  mcp_assert_json_string (converse (peer, "tools/call", "'name': 'ask_if_able'", ADA), TEXT, "Ada");
  mcp_assert_json_string (converse (peer, "tools/call", "'name': 'ask'", "{'action': 'decline'}"),
                          TEXT, "decline");
  mcp_assert_json_string (converse (peer, "resources/read", "'uri': 'test://ask'", ADA),
                          "result.contents[0].text", "Ada");
  mcp_assert_json_string (converse (peer, "prompts/get", "'name': 'ask'", ADA),
                          "result.messages[0].content.text", "Ada");

  harness_end (peer);
}

static void
test_every_kind_of_question (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START_ABLE (revision, ABLE);

  mcp_assert_json_includes (converse (peer, "tools/call", "'name': 'ask_all'", ADA),
                            "result.structuredContent",
                            "{'form': " ADA ", 'url': {'action': 'accept'},"
                            " 'sampling': {'model': 'm'}, 'roots': {'roots': [{}]}}");

  harness_end (peer);
}

#ifdef PROXY_SERVER
static void
test_every_kind_through_the_proxy (const char *revision)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  const char *manifest =
      mcp_test_dir_write_json (dir, "up.json", "{'command': '%s'}", FIXTURE_SERVER);
  g_autoptr (McpTestPeer) peer =
      harness_start (revision, ABLE, MCP_TEST_STRV (PROXY_SERVER, "--plugin", manifest));

  MCP_TEST_WAIT_UNTIL (
      mcp_test_json_length (mcp_test_peer_request (peer, "tools/list", NULL), "result.tools") > 0);
  mcp_assert_json_includes (converse (peer, "tools/call", "'name': 'ask_all'", ADA),
                            "result.structuredContent",
                            "{'form': " ADA ", 'url': {'action': 'accept'},"
                            " 'sampling': {'model': 'm'}, 'roots': {'roots': [{}]}}");
  mcp_test_peer_finish (peer);
}
#endif

static void
test_rounds (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START_ABLE (revision, ABLE, "max-input-rounds=3");
  JsonNode *reply;

  reply = converse (peer, "tools/call", "'name': 'ask_in_turn', 'arguments': {'rounds': 3}", ADA);
  mcp_assert_json (reply, "result.structuredContent",
                   "{'runs': 4, 'answers': [" ADA ", " ADA ", " ADA "]}");

  reply = converse (peer, "tools/call", "'name': 'ask_in_turn', 'arguments': {'rounds': 4}", ADA);
  mcp_assert_json_contains (mcp_assert_failure (reply, "failed"), "message", "3");

  harness_end (peer);
}

static void
test_client_that_cannot_answer (const char *revision)
{
  g_autoptr (McpTestPeer) peer = START (revision);
  JsonNode *reply = mcp_test_peer_call (peer, "ask", NULL);

  mcp_assert_json_contains (reply, "error.message", "elicitation");
  if (mcp_test_is_stateless (revision))
    {
      assert_rpc_error (reply, MISSING_CAPABILITY);
      mcp_assert_json_includes (reply, "error.data.requiredCapabilities", "{'elicitation': {}}");
    }
  mcp_assert_json_string (mcp_test_peer_call (peer, "ask_if_able", NULL), TEXT, "stranger");

  harness_end (peer);
}

static void
test_bad_answer_never_reaches_the_handler (const char *revision)
{
  static const char *const answers[] = {
    "{}",
    "{'action': 'accept'}",
    "{'action': 'accept', 'content': {'name': []}}",
  };
  g_autoptr (McpTestPeer) peer = START_ABLE (revision, ABLE);

  for (gsize i = 0; i < G_N_ELEMENTS (answers); i++)
    {
      JsonNode *reply = converse (peer, "tools/call", "'name': 'ask'", answers[i]);

      if (mcp_test_json_find (reply, "error") != NULL)
        assert_rpc_error (reply, INVALID_PARAMS);
      else
        mcp_assert_json (reply, "result.isError", "true");
    }

  harness_end (peer);
}

static void
test_waiting_costs_no_deadline_and_no_slot (void)
{
  g_autoptr (McpTestPeer) peer = START_ABLE (MCP_TEST_HANDSHAKE, ABLE, "max-concurrency=1");
  gint64 id = mcp_test_peer_send_call (peer, "ask_briefly", NULL);
  JsonNode *question = mcp_test_peer_wait_method (peer, ELICIT);

  mcp_assert_json_string (mcp_test_peer_call (peer, "work", NULL), TEXT, "worker");
  mcp_assert_json_string (mcp_test_peer_call (peer, "sleep", "{'ms': 2100}"), TEXT, "awake");
  mcp_test_peer_respond (peer, question, ADA);
  mcp_assert_json_string (mcp_test_peer_wait_response (peer, id), TEXT, "Ada");

  harness_end (peer);
}

static void
assert_withdrawn (McpTestPeer *peer, JsonNode *question)
{
  JsonNode *notice = mcp_test_peer_wait_method (peer, "notifications/cancelled");

  g_assert_true (json_node_equal (mcp_test_json_find (notice, "params.requestId"),
                                  mcp_test_json_find (question, "id")));
  mcp_test_peer_respond (peer, question, ADA);
}

static void
test_waiting_has_a_limit (void)
{
  g_autoptr (McpTestPeer) peer = START_ABLE (MCP_TEST_HANDSHAKE, ABLE, "input-timeout=0.05");

  mcp_assert_json_includes (mcp_assert_failure (mcp_test_peer_call (peer, "ask", NULL), "timeout"),
                            "", "{'phase': 'input', 'timeout_seconds': 0.05}");
  assert_withdrawn (peer, mcp_test_peer_take_method (peer, ELICIT));

  harness_end (peer);
}

static void
test_waiting_ends_early (void)
{
  g_autoptr (McpTestPeer) peer = START_ABLE (MCP_TEST_HANDSHAKE, ABLE);
  gint64 id = mcp_test_peer_send_call (peer, "ask", NULL);
  JsonNode *question = mcp_test_peer_wait_method (peer, ELICIT);

  mcp_test_peer_cancel (peer, id);
  assert_withdrawn (peer, question);

  id = mcp_test_peer_send_call (peer, "ask", NULL);
  mcp_test_peer_respond_error (peer, mcp_test_peer_wait_method (peer, ELICIT), -1, "no thanks");
  mcp_assert_json_contains (mcp_test_peer_wait_response (peer, id), TEXT, "no thanks");

  /* No answer can come after the end of input. */
  id = mcp_test_peer_send_call (peer, "ask", NULL);
  mcp_test_peer_finish (peer);
  mcp_assert_failure (mcp_test_peer_take_response (peer, id), "shutdown");
}

static void
test_answers_without_state (void)
{
  g_autoptr (McpTestPeer) peer = START_ABLE (MCP_TEST_STATELESS, ABLE);
  JsonNode *reply;

  reply = mcp_test_peer_request (
      peer, "tools/call", "{'name': 'ask', 'inputResponses': {'name': " ADA ", 'other': {}}}");
  mcp_assert_json_string (reply, TEXT, "Ada");

  reply = mcp_test_peer_request (peer, "tools/call",
                                 "{'name': 'ask_all', 'inputResponses': {'form': " ADA "}}");
  mcp_assert_json_string (reply, "result.resultType", "input_required");
  mcp_assert_json_absent (reply, "result.inputRequests.form");
  g_assert_cmpuint (mcp_test_json_length (reply, "result.inputRequests"), ==, 3);

  assert_rpc_error (
      mcp_test_peer_request (peer, "tools/call", "{'name': 'ask', 'inputResponses': 3}"),
      INVALID_PARAMS);

  harness_end (peer);
}

static JsonNode *
retry (McpTestPeer *peer, const char *method, const char *members, const char *state)
{
  return mcp_test_peer_request (peer, method,
                                "{%s, 'inputResponses': {'name': " ADA "}, 'requestState': '%s'}",
                                members, state);
}

static void
test_forged_state (void)
{
  g_autoptr (McpTestPeer) peer = START_ABLE (MCP_TEST_STATELESS, ABLE);
  const char *state = mcp_test_json_string (mcp_test_peer_call (peer, "ask", NULL), STATE);
  g_autofree char *longer = g_strconcat (state, "A", NULL);

  for (gsize i = 0; state[i] != '\0'; i++)
    {
      g_autofree char *forged = g_strdup (state);

      forged[i] = state[i] == 'A' ? 'z' : 'A';
      assert_rpc_error (retry (peer, "tools/call", "'name': 'ask'", forged), INVALID_PARAMS);
      forged[i] = '\0';
      assert_rpc_error (retry (peer, "tools/call", "'name': 'ask'", forged), INVALID_PARAMS);
    }
  assert_rpc_error (retry (peer, "tools/call", "'name': 'ask'", longer), INVALID_PARAMS);
  assert_rpc_error (
      mcp_test_peer_request (peer, "tools/call", "{'name': 'ask', 'requestState': 3}"),
      INVALID_PARAMS);
  mcp_assert_json_string (retry (peer, "tools/call", "'name': 'ask'", state), TEXT, "Ada");

  harness_end (peer);
}

static void
test_state_is_bound_to_its_request (void)
{
  static const char *const others[][2] = {
    { "tools/call", "'name': 'ask_blocking', 'arguments': {'a': '1', 'b': '2'}" },
    { "tools/call", "'name': 'ask', 'arguments': {'a': '1', 'b': '3'}" },
    { "tools/call", "'name': 'ask'" },
    { "prompts/get", "'name': 'ask', 'arguments': {'a': '1', 'b': '2'}" },
  };
  g_autoptr (McpTestPeer) peer = START_ABLE (MCP_TEST_STATELESS, ABLE);
  const char *state =
      mcp_test_json_string (mcp_test_peer_call (peer, "ask", "{'a': '1', 'b': '2'}"), STATE);

  for (gsize i = 0; i < G_N_ELEMENTS (others); i++)
    assert_rpc_error (retry (peer, others[i][0], others[i][1], state), INVALID_PARAMS);
  mcp_assert_json_string (
      retry (peer, "tools/call", "'arguments': {'b': '2', 'a': '1'}, 'name': 'ask'", state), TEXT,
      "Ada");

  harness_end (peer);
}

static void
test_state_expires (void)
{
  g_autoptr (McpTestPeer) peer = START_ABLE (MCP_TEST_STATELESS, ABLE, "input-timeout=0.05");
  const char *state = mcp_test_json_string (mcp_test_peer_call (peer, "ask", NULL), STATE);
  JsonNode *reply;

  mcp_test_peer_call (peer, "sleep", "{'ms': 100}");
  reply = retry (peer, "tools/call", "'name': 'ask'", state);
  assert_rpc_error (reply, INVALID_PARAMS);
  mcp_assert_json_contains (reply, "error.message", "expired");

  harness_end (peer);
}

static void
test_replicas_share_a_key (void)
{
  const char *key = "signing-key=0123456789abcdef0123456789abcdef";
  g_autoptr (McpTestPeer) first = START_ABLE (MCP_TEST_STATELESS, ABLE, key);
  g_autoptr (McpTestPeer) second = START_ABLE (MCP_TEST_STATELESS, ABLE, key);
  g_autoptr (McpTestPeer) stranger = START_ABLE (MCP_TEST_STATELESS, ABLE);
  const char *state = mcp_test_json_string (mcp_test_peer_call (first, "ask", NULL), STATE);

  mcp_assert_json_string (retry (second, "tools/call", "'name': 'ask'", state), TEXT, "Ada");
  assert_rpc_error (retry (stranger, "tools/call", "'name': 'ask'", state), INVALID_PARAMS);

  harness_end (first);
  harness_end (second);
  harness_end (stranger);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  mcp_test_add_eras ("/server/asking/every-kind-of-handler", test_every_kind_of_handler);
  g_test_add_data_func ("/server/asking/every-kind-of-handler/2025-06-18", "2025-06-18",
                        (GTestDataFunc) test_every_kind_of_handler);
  mcp_test_add_eras ("/server/asking/every-kind-of-question", test_every_kind_of_question);
  mcp_test_add_eras ("/server/asking/rounds", test_rounds);
  mcp_test_add_revisions ("/server/asking/client-that-cannot-answer",
                          test_client_that_cannot_answer);
  mcp_test_add_eras ("/server/asking/bad-answer-never-reaches-the-handler",
                     test_bad_answer_never_reaches_the_handler);
  g_test_add_func ("/server/asking/waiting-costs-no-deadline-and-no-slot",
                   test_waiting_costs_no_deadline_and_no_slot);
  g_test_add_func ("/server/asking/waiting-has-a-limit", test_waiting_has_a_limit);
  g_test_add_func ("/server/asking/waiting-ends-early", test_waiting_ends_early);
  g_test_add_func ("/server/asking/answers-without-state", test_answers_without_state);
  g_test_add_func ("/server/asking/forged-state", test_forged_state);
  g_test_add_func ("/server/asking/state-is-bound-to-its-request",
                   test_state_is_bound_to_its_request);
  g_test_add_func ("/server/asking/state-expires", test_state_expires);
  g_test_add_func ("/server/asking/replicas-share-a-key", test_replicas_share_a_key);

#ifdef PROXY_SERVER
  mcp_test_add_eras ("/server/asking/every-kind-through-the-proxy",
                     test_every_kind_through_the_proxy);
#endif

  return g_test_run ();
}
