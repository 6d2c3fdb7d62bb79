/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Interceptors, and calls that a handler makes from inside. */

#include "harness.h"

#include "protocol/mcp-feature-private.h"
#include "server/mcp-session-private.h"

#define FORMS "{'elicitation': {'form': {}}}"
#define ECHO_SCHEMA                                                            \
  "{\"type\": \"object\", \"properties\": {\"text\": {\"type\": \"string\"}}," \
  " \"required\": [\"text\"]}"

typedef struct
{
  McpServer *server;
  McpTestPeer *peer;
  GString *trace;
  GPtrArray *held;
} Fixture;

static gboolean
echo (McpRequest *request, gpointer trace, GError **error)
{
  g_string_append (trace, "echo ");
  mcp_request_return_text (request, mcp_request_get_string (request, "text"));
  mcp_request_return_text (request, "a second answer");
  return TRUE;
}

static gboolean
refuse_with_detail (McpRequest *request, gpointer user_data, GError **error)
{
  g_autoptr (JsonNode) status = json_node_init_int (json_node_alloc (), 502);

  mcp_request_set_failure_detail (request, "status", status);
  g_set_error_literal (error, MCP_ERROR, MCP_ERROR_UPSTREAM_ERROR, "Bad gateway");
  return FALSE;
}

static gboolean
ask (McpRequest *request, const char *message, GError **error)
{
  g_autoptr (McpQuestion) question = mcp_question_new_form (message, NULL);
  g_autoptr (JsonNode) answer = mcp_request_ask (request, "sure", question, error);

  return answer != NULL;
}

static gboolean
ask_then_answer (McpRequest *request, gpointer user_data, GError **error)
{
  return ask (request, "The handler asks", error) && harness_answer (request, NULL, error);
}

static void
on_called (GObject *source, GAsyncResult *async, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (McpResult) result = mcp_request_call_tool_finish (MCP_REQUEST (source), async, &error);

  if (result != NULL)
    mcp_request_return_result (MCP_REQUEST (source), result);
  else
    mcp_request_return_error (MCP_REQUEST (source), error);
}

/* Calls the tool that its argument names, with its own arguments. */
static gboolean
relay (McpRequest *request, gpointer other, GError **error)
{
  mcp_request_call_tool_async (request, other, mcp_request_get_string (request, "tool"),
                               mcp_request_get_arguments (request), NULL, on_called, NULL);
  return TRUE;
}

static void
add_tool (Fixture *f, McpTool *tool, McpHandler handler, gpointer data)
{
  g_assert_true (mcp_server_add_tool (f->server, tool, handler, data, NULL, NULL));
  g_object_unref (tool);
}

static Fixture *
fixture_new (const char *revision)
{
  Fixture *f = g_new0 (Fixture, 1);
  g_autoptr (GIOStream) stream = NULL;

  f->server = mcp_server_new ("test", "1");
  f->trace = g_string_new (NULL);
  f->held = g_ptr_array_new_with_free_func (g_object_unref);
  add_tool (f, mcp_tool_new ("echo", NULL, ECHO_SCHEMA), echo, f->trace);
  harness_add_tool (f->server, "hold", harness_hold, f->held);
  harness_add_tool (f->server, "fail", refuse_with_detail, NULL);
  harness_add_tool (f->server, "ask", ask_then_answer, NULL);
  harness_add_tool (f->server, "relay", relay, NULL);

  f->peer = mcp_test_peer_new_pair (revision, &stream);
  g_object_unref (mcp_server_serve (f->server, stream));
  mcp_test_peer_set_capabilities (f->peer, FORMS);
  mcp_test_peer_handshake (f->peer);
  return f;
}

static void
fixture_free (Fixture *f)
{
  mcp_test_peer_ping (f->peer);
  mcp_test_peer_finish (f->peer);
  mcp_test_peer_free (f->peer);
  g_ptr_array_unref (f->held);
  g_object_add_weak_pointer (G_OBJECT (f->server), (gpointer *) &f->server);
  g_object_unref (f->server);
  MCP_TEST_WAIT_UNTIL (f->server == NULL);
  g_string_free (f->trace, TRUE);
  g_free (f);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Fixture, fixture_free)

static void
intercept (Fixture *f, McpHandler interceptor, gconstpointer data)
{
  mcp_server_add_interceptor (f->server, interceptor, (gpointer) data, NULL);
}

static gboolean
pass (McpRequest *request, gpointer user_data, GError **error)
{
  mcp_request_proceed (request);
  return TRUE;
}

static void
on_proceeded (GObject *source, GAsyncResult *async, gpointer suffix)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (McpResult) result = mcp_request_proceed_finish (MCP_REQUEST (source), async, &error);

  if (result == NULL)
    {
      mcp_request_return_error (MCP_REQUEST (source), error);
      return;
    }

  if (suffix != NULL)
    mcp_result_add_text (result, suffix);
  mcp_request_return_result (MCP_REQUEST (source), result);
}

static gboolean
append (McpRequest *request, gpointer suffix, GError **error)
{
  mcp_request_proceed_async (request, NULL, NULL, on_proceeded, suffix);
  return TRUE;
}

static gboolean
replace_arguments (McpRequest *request, gpointer json, GError **error)
{
  g_autoptr (JsonNode) arguments = json_from_string (json, NULL);

  mcp_request_proceed_async (request, arguments, NULL, on_proceeded, NULL);
  return TRUE;
}

static gboolean
deny (McpRequest *request, gpointer user_data, GError **error)
{
  g_set_error (error, MCP_ERROR, MCP_ERROR_DENIED, "No %s", mcp_request_get_method (request));
  return FALSE;
}

static gboolean
is_cancelled (McpRequest *request)
{
  return g_cancellable_is_cancelled (mcp_request_get_cancellable (request));
}

static void
test_order (const char *revision)
{
  g_autoptr (Fixture) f = fixture_new (revision);
  JsonNode *reply;

  intercept (f, append, "outer");
  intercept (f, pass, NULL);
  intercept (f, append, "inner");

  reply = mcp_test_peer_call (f->peer, "echo", "{'text': 'hi'}");
  mcp_assert_json_string (reply, TEXT, "hi");
  mcp_assert_json_string (reply, "result.content[1].text", "inner");
  mcp_assert_json_string (reply, "result.content[2].text", "outer");
  g_assert_cmpstr (f->trace->str, ==, "echo ");
}

static void
note_freed (gpointer trace)
{
  g_string_append (trace, "freed ");
}

static void
test_refuse_and_remove (const char *revision)
{
  g_autoptr (Fixture) f = fixture_new (revision);
  guint id = mcp_server_add_interceptor (f->server, deny, f->trace, note_freed);
  JsonNode *reply = mcp_test_peer_call (f->peer, "echo", "{'text': 'hi'}");

  mcp_assert_failure (reply, "denied");
  mcp_assert_json_string (reply, "result.structuredContent.message", "No tools/call");

  mcp_server_remove_interceptor (f->server, id);
  mcp_assert_json_string (mcp_test_peer_call (f->peer, "echo", "{'text': 'hi'}"), TEXT, "hi");
  g_assert_cmpstr (f->trace->str, ==, "freed echo ");
}

static void
test_changed_arguments (const char *revision)
{
  g_autoptr (Fixture) f = fixture_new (revision);

  intercept (f, replace_arguments, "{\"text\": \"changed\"}");
  intercept (f, pass, NULL);
  mcp_assert_json_string (mcp_test_peer_call (f->peer, "echo", "{'text': 'hi'}"), TEXT, "changed");

  intercept (f, replace_arguments, "{}");
  mcp_assert_failure (mcp_test_peer_call (f->peer, "echo", "{'text': 'hi'}"), "invalid_arguments");
  g_assert_cmpstr (f->trace->str, ==, "echo ");
}

static void
test_failure_keeps_details (const char *revision)
{
  g_autoptr (Fixture) f = fixture_new (revision);
  JsonNode *reply;

  intercept (f, append, "never");
  intercept (f, pass, NULL);
  reply = mcp_test_peer_call (f->peer, "relay", "{'tool': 'fail'}");
  mcp_assert_failure (reply, "upstream_error");
  g_assert_cmpint (mcp_test_json_int (reply, "result.structuredContent.status"), ==, 502);
}

static void
test_silent_interceptor_times_out (const char *revision)
{
  g_autoptr (Fixture) f = fixture_new (revision);
  JsonNode *reply;

  g_object_set (f->server, "timeout", 0.05, NULL);
  intercept (f, harness_hold, f->held);
  reply = mcp_test_peer_call (f->peer, "echo", "{'text': 'hi'}");
  mcp_assert_failure (reply, "timeout");
  mcp_assert_contains (mcp_test_json_string (reply, TEXT), "\"started\":false");

  mcp_request_proceed (f->held->pdata[0]);
  mcp_test_peer_ping (f->peer);
  g_assert_cmpstr (f->trace->str, ==, "");
}

static void
test_deadline_reaches_handler (const char *revision)
{
  g_autoptr (Fixture) f = fixture_new (revision);
  gint64 id;
  JsonNode *reply;

  intercept (f, append, "never");
  id = mcp_test_peer_send_call (f->peer, "hold", NULL);
  MCP_TEST_WAIT_UNTIL (f->held->len == 1);
  mcp_request_set_timeout (f->held->pdata[0], 0.01);

  reply = mcp_test_peer_wait_response (f->peer, id);
  mcp_assert_failure (reply, "timeout");
  mcp_assert_json_string (reply, "result.structuredContent.phase", "handler");
  g_assert_true (is_cancelled (f->held->pdata[0]));
}

static gboolean
do_everything (McpRequest *request, gpointer user_data, GError **error)
{
  mcp_request_proceed (request);
  mcp_request_proceed (request);
  mcp_request_return_text (request, "first");
  mcp_request_return_text (request, "second");
  mcp_request_proceed (request);
  return FALSE;
}

static void
test_one_answer (const char *revision)
{
  g_autoptr (Fixture) f = fixture_new (revision);

  intercept (f, do_everything, NULL);
  mcp_assert_json_string (mcp_test_peer_call (f->peer, "hold", NULL), TEXT, "first");
  g_assert_cmpuint (f->held->len, ==, 1);
  g_assert_true (is_cancelled (f->held->pdata[0]));
  mcp_request_return_text (f->held->pdata[0], "late");
}

static void
test_cancel (const char *revision)
{
  g_autoptr (Fixture) f = fixture_new (revision);
  gint64 id;

  intercept (f, append, "never");
  id = mcp_test_peer_send_call (f->peer, "relay", "{'tool': 'hold'}");
  MCP_TEST_WAIT_UNTIL (f->held->len == 1);
  mcp_test_peer_cancel (f->peer, id);
  MCP_TEST_WAIT_UNTIL (is_cancelled (f->held->pdata[0]));
}

static gboolean
ask_first (McpRequest *request, gpointer user_data, GError **error)
{
  if (!g_str_equal (mcp_request_get_name (request), "relay") &&
      !ask (request, "The interceptor asks", error))
    return FALSE;
  return append (request, NULL, error);
}

/* Both use the same key, and neither gets the other's answer. */
static void
test_questions (const char *revision)
{
  static const char *const calls[] = {
    "'name': 'ask'",
    "'name': 'relay', 'arguments': {'tool': 'ask'}",
  };
  g_autoptr (Fixture) f = fixture_new (revision);

  intercept (f, ask_first, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (calls); i++)
    {
      g_autoptr (GString) asked = g_string_new (NULL);

      mcp_assert_json_string (harness_accept_all (f->peer, calls[i], asked), TEXT, "here");
      g_assert_cmpstr (asked->str, ==, "The interceptor asks\nThe handler asks\n");
    }
}

static gboolean
report_and_answer (McpRequest *request, gpointer user_data, GError **error)
{
  mcp_request_report_progress (request, 1, 2, NULL);
  mcp_request_return_structured_text (request, "{\"n\": 1}");
  return TRUE;
}

static void
test_worker_and_old_revision (void)
{
  g_autoptr (Fixture) f = fixture_new ("2024-11-05");
  McpTool *tool = mcp_tool_new ("work", NULL, NULL);
  JsonNode *reply;

  mcp_tool_set_output_schema (tool, "{\"type\": \"object\"}");
  mcp_feature_set_blocking (MCP_FEATURE (tool), TRUE);
  add_tool (f, tool, report_and_answer, NULL);
  mcp_test_peer_wait_method (f->peer, "notifications/tools/list_changed");
  intercept (f, append, NULL);

  reply = mcp_test_peer_request (f->peer, "tools/call",
                                 "{'name': 'work', '_meta': {'progressToken': 7}}");
  mcp_assert_json_string (reply, TEXT, "{\"n\":1}");
  g_assert_nonnull (mcp_test_peer_take_method (f->peer, "notifications/progress"));
}

static void
test_repeats_pass_interceptors (const char *revision)
{
  g_autoptr (Fixture) f = fixture_new (revision);

  intercept (f, append, "seen");
  for (guint i = 0; i < 2; i++)
    {
      JsonNode *reply = mcp_test_peer_request (f->peer, "tools/call",
                                               "{'name': 'echo', 'arguments': {'text': 'hi'},"
                                               " '_meta': {'mcp-glib/idempotencyKey': 'k'}}");

      mcp_assert_json_string (reply, "result.content[1].text", "seen");
      g_assert_null (mcp_test_json_find (reply, "result.content[2]"));
    }
  g_assert_cmpstr (f->trace->str, ==, "echo ");
}

static gboolean
complete (McpRequest *request, gpointer user_data, GError **error)
{
  mcp_request_return_completions (request, MCP_TEST_STRV ("one"));
  return TRUE;
}

static void
on_fetched (GObject *source, GAsyncResult *async, gpointer is_prompt)
{
  McpRequest *request = MCP_REQUEST (source);
  g_autoptr (McpResult) result = is_prompt
                                     ? mcp_request_get_prompt_finish (request, async, NULL)
                                     : mcp_request_read_resource_finish (request, async, NULL);
  g_autofree char *text = mcp_result_dup_text (result);

  mcp_request_return_text (request, text);
}

static gboolean
fetch (McpRequest *request, gpointer user_data, GError **error)
{
  if (mcp_request_has_argument (request, "prompt"))
    mcp_request_get_prompt_async (request, NULL, "p", NULL, NULL, on_fetched, request);
  else
    mcp_request_read_resource_async (request, NULL, "test://r", NULL, on_fetched, NULL);
  return TRUE;
}

static void
test_other_features (void)
{
  g_autoptr (Fixture) f = fixture_new (MCP_TEST_STATELESS);
  g_autoptr (McpResource) resource = mcp_resource_new ("test://r", "r", NULL);
  g_autoptr (McpPrompt) prompt = mcp_prompt_new ("p", NULL);

  mcp_server_add_resource (f->server, resource, harness_answer, NULL, NULL, NULL);
  mcp_server_add_prompt (f->server, prompt, harness_answer, NULL, NULL, NULL);
  mcp_server_set_completer (f->server, MCP_FEATURE (prompt), complete, NULL, NULL);
  harness_add_tool (f->server, "fetch", fetch, NULL);
  intercept (f, append, NULL);

  mcp_assert_json_string (mcp_test_peer_request (f->peer, "resources/read", "{'uri': 'test://r'}"),
                          "result.contents[0].text", "here");
  mcp_assert_json_string (mcp_test_peer_request (f->peer, "prompts/get", "{'name': 'p'}"),
                          "result.messages[0].content.text", "here");
  mcp_assert_json_string (mcp_test_peer_request (f->peer, "completion/complete",
                                                 "{'ref': {'type': 'ref/prompt', 'name': 'p'},"
                                                 " 'argument': {'name': 'a', 'value': ''}}"),
                          "result.completion.values[0]", "one");
  mcp_assert_json_string (mcp_test_peer_call (f->peer, "fetch", NULL), TEXT, "here");
  mcp_assert_json_string (mcp_test_peer_call (f->peer, "fetch", "{'prompt': 1}"), TEXT, "here");
}

static void
test_inner_call_has_policies (const char *revision)
{
  g_autoptr (Fixture) f = fixture_new (revision);
  g_autoptr (JsonNode) stats = NULL;
  JsonNode *reply;

  mcp_assert_json_string (mcp_test_peer_call (f->peer, "relay", "{'tool': 'echo', 'text': 'hi'}"),
                          TEXT, "hi");
  mcp_assert_failure (mcp_test_peer_call (f->peer, "relay", "{'tool': 'echo'}"),
                      "invalid_arguments");
  assert_rpc_error (mcp_test_peer_call (f->peer, "relay", "{'tool': 'absent'}"), INVALID_PARAMS);

  stats = mcp_server_dup_stats (f->server);
  mcp_assert_json_string (stats, "tools[0].name", "echo");
  g_assert_cmpint (mcp_test_json_int (stats, "tools[0].calls"), ==, 2);
  g_assert_cmpint (mcp_test_json_int (stats, "tools[0].errors"), ==, 1);

  mcp_assert_failure (mcp_test_peer_call (f->peer, "relay", "{'tool': 'relay'}"), "too_large");

  mcp_feature_set_timeout (MCP_FEATURE (mcp_server_lookup_tool (f->server, "hold")), 0.02);
  reply = mcp_test_peer_call (f->peer, "relay", "{'tool': 'hold'}");
  mcp_assert_failure (reply, "timeout");
  mcp_assert_contains (mcp_test_json_string (reply, TEXT), "\"timeout_seconds\":0.02");
}

static void
test_other_server (void)
{
  g_autoptr (McpServer) other = mcp_server_new ("other", "1");
  g_autoptr (Fixture) f = fixture_new (MCP_TEST_STATELESS);

  harness_add_tool (other, "there", harness_answer, NULL);
  mcp_server_add_interceptor (other, append, (gpointer) "mounted", NULL);
  harness_add_tool (f->server, "across", relay, other);
  mcp_assert_json_string (mcp_test_peer_call (f->peer, "across", "{'tool': 'there'}"),
                          "result.content[1].text", "mounted");
}

typedef struct
{
  McpReplySink sink;
  char *reply;
} Caller;

static void
caller_send (McpReplySink *sink, McpMessageKind kind, int code, const char *json, gsize length)
{
  ((Caller *) sink)->reply = g_strndup (json, length);
}

static void
caller_finished (McpReplySink *sink)
{
}

static char *
relay_as (McpServer *server, const char *scopes)
{
  static const McpReplySinkFuncs funcs = { .send = caller_send, .finished = caller_finished };
  static const char call[] =
      "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/call\",\"params\":{\"name\":\"relay\","
      "\"arguments\":{\"tool\":\"who\"},\"_meta\":{\"" MCP_META_PROTOCOL_VERSION
      "\":\"2026-07-28\",\"" MCP_META_CLIENT_CAPABILITIES "\":{}}}}";
  Caller caller = { { .funcs = &funcs, .holds = 1, .caller = "ada", .scopes = scopes } };
  g_autoptr (McpSession) session = mcp_server_open_session (server, NULL);

  mcp_session_receive_text (session, call, strlen (call), &caller.sink);
  MCP_TEST_WAIT_UNTIL (caller.reply != NULL);
  mcp_session_abort (session);
  return caller.reply;
}

static gboolean
tell_caller (McpRequest *request, gpointer user_data, GError **error)
{
  mcp_request_return_text (request, mcp_request_get_caller (request));
  return TRUE;
}

static void
test_inner_call_has_identity (void)
{
  g_autoptr (Fixture) f = fixture_new (MCP_TEST_STATELESS);
  McpTool *tool = mcp_tool_new ("who", NULL, NULL);
  g_autofree char *allowed = NULL;
  g_autofree char *refused = NULL;

  MCP_FEATURE (tool)->scopes = g_strdup ("admin");
  add_tool (f, tool, tell_caller, NULL);
  allowed = relay_as (f->server, "read admin");
  refused = relay_as (f->server, "read");
  mcp_assert_contains (allowed, "\"text\":\"ada\"");
  mcp_assert_contains (refused, "\"error\":\"denied\"");
}

static void
test_request_knows_its_client (const char *revision)
{
  g_autoptr (GPtrArray) held = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (McpServer) server = mcp_server_new ("test", "1");
  g_autoptr (McpSession) session = NULL;
  g_autoptr (McpTestPeer) peer = NULL;
  g_autoptr (McpSession) own = NULL;
  McpRequest *request;

  harness_add_tool (server, "hold", harness_hold, held);
  mcp_server_add_interceptor (server, pass, NULL, NULL);
  peer = harness_connect_peer (server, revision, &session);
  mcp_test_peer_send_request (peer, "tools/call", "{'name': 'hold', '_meta': {%s}}",
                              g_str_equal (revision, MCP_TEST_STATELESS)
                                  ? "'" MCP_META_CLIENT_INFO
                                    "': {'name': 'test-peer', 'version': '1'}"
                                  : "");
  MCP_TEST_WAIT_UNTIL (held->len == 1);

  request = held->pdata[0];
  own = mcp_request_dup_session (request);
  g_assert_true (own == session);
  g_assert_true (mcp_request_get_feature (request) ==
                 MCP_FEATURE (mcp_server_lookup_tool (server, "hold")));
  g_assert_cmpstr (mcp_request_get_protocol_version (request), ==, revision);
  g_assert_cmpstr (mcp_request_get_client_name (request), ==, "test-peer");
  g_assert_cmpstr (mcp_request_get_client_version (request), ==, "1");
  mcp_server_close (server);
  MCP_TEST_WAIT_UNTIL (mcp_session_is_closed (session));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  mcp_test_add_eras ("/server/interceptors/order", test_order);
  mcp_test_add_eras ("/server/interceptors/refuse-and-remove", test_refuse_and_remove);
  mcp_test_add_eras ("/server/interceptors/changed-arguments", test_changed_arguments);
  mcp_test_add_eras ("/server/interceptors/failure-keeps-details", test_failure_keeps_details);
  mcp_test_add_eras ("/server/interceptors/silent", test_silent_interceptor_times_out);
  mcp_test_add_eras ("/server/interceptors/deadline", test_deadline_reaches_handler);
  mcp_test_add_eras ("/server/interceptors/one-answer", test_one_answer);
  mcp_test_add_eras ("/server/interceptors/cancel", test_cancel);
  mcp_test_add_eras ("/server/interceptors/questions", test_questions);
  mcp_test_add_eras ("/server/interceptors/repeats", test_repeats_pass_interceptors);
  g_test_add_func ("/server/interceptors/worker-and-old-revision", test_worker_and_old_revision);
  g_test_add_func ("/server/interceptors/other-features", test_other_features);
  mcp_test_add_eras ("/server/inner-call/policies", test_inner_call_has_policies);
  g_test_add_func ("/server/inner-call/identity", test_inner_call_has_identity);
  g_test_add_func ("/server/inner-call/other-server", test_other_server);
  mcp_test_add_eras ("/server/request/knows-its-client", test_request_knows_its_client);

  return g_test_run ();
}
