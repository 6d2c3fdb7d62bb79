/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

/* Questions and tasks. */

#include "fixture.h"

#define FORM                                                                  \
  "{'message': 'Who?', 'requestedSchema': {'type': 'object', 'properties': {" \
  "'name': {'type': 'string'}, 'age': {'type': 'integer', 'default': 30}}}}"
#define QUESTION "{'method': 'elicitation/create', 'params': " FORM "}"
#define TASK "'taskId': 't1', 'createdAt': '2026-01-01T00:00:00Z', 'ttlMs': null"
#define DONE "'status': 'completed', 'result': {'content': [{'type': 'text', 'text': 'done'}]}"

typedef struct
{
  Fixture *f;
  McpCall *call;
  GPtrArray *inquiries;
  GCancellable *cancellable;
  GAsyncResult *result;
  JsonNode *request;
  gint64 question_id;
} Asking;

static Asking
asking_start (const char *revision, double timeout)
{
  Asking self = {
    .f = fixture_new_open (revision),
    .call = g_object_new (MCP_TYPE_CALL, "timeout", timeout, NULL),
    .inquiries = g_ptr_array_new_with_free_func (g_object_unref),
    .cancellable = g_cancellable_new (),
  };

  mcp_client_accept_questions (self.f->client, MCP_QUESTION_KIND_FORM);
  g_signal_connect (self.call, "question", G_CALLBACK (fixture_keep_inquiry), self.inquiries);
  return self;
}

static void
asking_clear (Asking *self)
{
  g_clear_object (&self->result);
  g_object_unref (self->cancellable);
  g_object_unref (self->call);
  fixture_free (self->f);
  g_ptr_array_unref (self->inquiries);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Asking, asking_clear)

static void
start_call (Asking *a)
{
  a->request = fixture_call (a->f, a->call, a->cancellable, &a->result);
}

static McpInquiry *
wait_inquiry (Asking *a, guint index)
{
  MCP_TEST_WAIT_UNTIL (a->inquiries->len > index);
  return a->inquiries->pdata[index];
}

static McpInquiry *
call_and_ask (Asking *a)
{
  start_call (a);
  if (a->f->stateless)
    mcp_test_peer_respond (a->f->server, a->request,
                           "{'resultType': 'input_required', 'requestState': 's\\u0001é', "
                           "'inputRequests': {'who': " QUESTION "}}");
  else
    a->question_id = mcp_test_peer_send_request (a->f->server, "elicitation/create", FORM);
  return wait_inquiry (a, 0);
}

static void
test_clock_stops (const char *revision)
{
  g_auto (Asking) a = asking_start (revision, 2);
  g_autoptr (JsonNode) content = mcp_test_json_parse ("{'name': 'Ada'}");
  const char *answer = "{'action': 'accept', 'content': {'name': 'Ada', 'age': 30}}";
  McpInquiry *inquiry = call_and_ask (&a);

  g_assert_cmpstr (mcp_question_get_message (mcp_inquiry_get_question (inquiry)), ==, "Who?");
  mcp_test_run_for (2.1);
  mcp_inquiry_accept (inquiry, content);
  mcp_inquiry_decline (inquiry);

  if (a.f->stateless)
    {
      a.request = mcp_test_peer_wait_method (a.f->server, "tools/call");
      mcp_assert_json (a.request, "params.inputResponses.who", answer);
      mcp_assert_json (a.request,
                       "params._meta[io.modelcontextprotocol/clientCapabilities].elicitation",
                       "{'form': {}}");
      mcp_assert_contains (mcp_test_peer_get_source (a.f->server, a.request), "\"s\\u0001é\"");
    }
  else
    mcp_assert_json (mcp_test_peer_wait_response (a.f->server, a.question_id), "result", answer);

  fixture_reply_text (a.f, a.request, "done");
  fixture_assert_text (a.f, &a.result, "done");
  g_assert_false (g_cancellable_is_cancelled (mcp_inquiry_get_cancellable (inquiry)));
}

static void
test_input_timeout (const char *revision)
{
  g_auto (Asking) a = asking_start (revision, 0);
  McpInquiry *inquiry;

  g_object_set (a.f->client, "input-timeout", 1.0, NULL);
  inquiry = call_and_ask (&a);
  fixture_assert_error (a.f, &a.result, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_UNANSWERED);
  g_assert_cmpfloat (mcp_call_get_limit (a.call), ==, 1.0);
  g_assert_true (g_cancellable_is_cancelled (mcp_inquiry_get_cancellable (inquiry)));
  mcp_inquiry_accept (inquiry, NULL);
  fixture_assert_usable (a.f);
}

static void
test_cancel_withdraws (const char *revision)
{
  g_auto (Asking) a = asking_start (revision, 0);
  McpInquiry *inquiry = call_and_ask (&a);

  g_cancellable_cancel (a.cancellable);
  fixture_assert_error (a.f, &a.result, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_true (g_cancellable_is_cancelled (mcp_inquiry_get_cancellable (inquiry)));
  if (!a.f->stateless)
    mcp_assert_json (mcp_test_peer_wait_response (a.f->server, a.question_id), "error.code", "-1");
}

static void
test_undeclared_mode (const char *revision)
{
  static const char *const questions[][2] = {
    { "elicitation/create",
      "{'mode': 'url', 'message': 'Go', 'url': 'https://a.example/', 'elicitationId': 'e'}" },
    { "sampling/createMessage", "{'messages': [], 'maxTokens': 1, 'tools': []}" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (questions); i++)
    {
      g_auto (Asking) a = asking_start (revision, 0);

      mcp_client_accept_questions (a.f->client, MCP_QUESTION_KIND_SAMPLING);
      start_call (&a);
      if (a.f->stateless)
        {
          mcp_test_peer_respond (a.f->server, a.request,
                                 "{'resultType': 'input_required', "
                                 "'inputRequests': {'q': {'method': '%s', 'params': %s}}}",
                                 questions[i][0], questions[i][1]);
          fixture_assert_error (a.f, &a.result, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_INVALID_REPLY);
        }
      else
        {
          mcp_assert_json (
              mcp_test_peer_request (a.f->server, questions[i][0], "%s", questions[i][1]),
              "error.code", "-32602");
          fixture_reply_text (a.f, a.request, "done");
          fixture_assert_text (a.f, &a.result, "done");
        }
      g_assert_cmpuint (a.inquiries->len, ==, 0);
    }
}

static void
test_server_withdraws (void)
{
  g_auto (Asking) a = asking_start (MCP_TEST_HANDSHAKE, 0);
  McpInquiry *inquiry = call_and_ask (&a);

  mcp_test_peer_cancel (a.f->server, a.question_id);
  MCP_TEST_WAIT_UNTIL (g_cancellable_is_cancelled (mcp_inquiry_get_cancellable (inquiry)));
  fixture_reply_text (a.f, a.request, "done");
  fixture_assert_text (a.f, &a.result, "done");
}

static void
test_ambiguous_question_goes_to_client (void)
{
  g_autoptr (GPtrArray) for_client = g_ptr_array_new_with_free_func (g_object_unref);
  g_auto (Asking) a = asking_start (MCP_TEST_HANDSHAKE, 0);
  g_autoptr (GAsyncResult) other = NULL;

  g_signal_connect (a.f->client, "question", G_CALLBACK (fixture_keep_inquiry), for_client);
  fixture_call (a.f, NULL, NULL, &other);
  start_call (&a);
  mcp_test_peer_send_request (a.f->server, "elicitation/create", FORM);
  MCP_TEST_WAIT_UNTIL (for_client->len == 1);
  g_assert_cmpuint (a.inquiries->len, ==, 0);

  mcp_client_close (a.f->client, NULL, NULL);
  g_assert_true (g_cancellable_is_cancelled (mcp_inquiry_get_cancellable (for_client->pdata[0])));
}

/* Each question is asked before the last is withdrawn, so that one is always open. */
static void
test_endless_questions_stop_no_clock (void)
{
  g_auto (Asking) a = asking_start (MCP_TEST_HANDSHAKE, 3);
  g_autoptr (GAsyncResult) other = NULL;

  g_signal_connect (a.f->client, "question", G_CALLBACK (fixture_keep_inquiry), a.inquiries);
  fixture_call (a.f, NULL, NULL, &other);
  call_and_ask (&a);

  for (guint i = 0; i < 2 * 256; i++)
    {
      gint64 last = a.question_id;

      a.question_id = mcp_test_peer_send_request (a.f->server, "elicitation/create", FORM);
      mcp_test_peer_cancel (a.f->server, last);
    }

  fixture_assert_error (a.f, &a.result, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_TIMEOUT);
  mcp_client_close (a.f->client, NULL, NULL);
}

static void
test_rounds (void)
{
  g_auto (Asking) a = asking_start (MCP_TEST_STATELESS, 0);
  g_autoptr (JsonNode) roots = mcp_test_json_parse ("{'roots': []}");

  start_call (&a);
  mcp_test_peer_respond (a.f->server, a.request,
                         "{'resultType': 'input_required', 'requestState': 'wait'}");
  a.request = mcp_test_peer_wait_method (a.f->server, "tools/call");
  mcp_assert_json_string (a.request, "params.requestState", "wait");

  mcp_test_peer_respond (a.f->server, a.request,
                         "{'resultType': 'input_required', 'inputRequests': {'who': " QUESTION
                         ", 'where': {'method': 'roots/list'}}}");
  g_assert_cmpstr (mcp_inquiry_get_key (wait_inquiry (&a, 1)), ==, "where");
  mcp_inquiry_answer (wait_inquiry (&a, 1), roots);
  mcp_inquiry_decline (wait_inquiry (&a, 0));

  a.request = mcp_test_peer_wait_method (a.f->server, "tools/call");
  mcp_assert_json (a.request, "params.inputResponses",
                   "{'who': {'action': 'decline'}, 'where': {'roots': []}}");
  mcp_assert_json_absent (a.request, "params.requestState");
  fixture_reply_text (a.f, a.request, "done");
  fixture_assert_text (a.f, &a.result, "done");
}

static gboolean
decline (McpClient *client, McpInquiry *inquiry, gpointer user_data)
{
  mcp_inquiry_decline (inquiry);
  return TRUE;
}

static void
test_unanswered_and_endless (void)
{
  g_autoptr (Fixture) f = fixture_new_open (MCP_TEST_STATELESS);
  g_autoptr (GAsyncResult) result = NULL;
  JsonNode *request = fixture_call (f, NULL, NULL, &result);

  mcp_test_peer_respond (f->server, request,
                         "{'resultType': 'input_required', 'inputRequests': {'who': " QUESTION
                         "}}");
  mcp_assert_contains (
      fixture_assert_error (f, &result, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_UNANSWERED),
      "no handler");

  g_signal_connect (f->client, "question", G_CALLBACK (decline), NULL);
  for (request = fixture_call (f, NULL, NULL, &result); request != NULL;)
    {
      mcp_test_peer_respond (f->server, request,
                             "{'resultType': 'input_required', 'inputRequests': {'who': " QUESTION
                             "}}");
      MCP_TEST_WAIT_UNTIL ((request = mcp_test_peer_take_method (f->server, "tools/call")) !=
                               NULL ||
                           result != NULL);
    }
  mcp_assert_contains (
      fixture_assert_error (f, &result, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_INVALID_REPLY),
      "100 rounds");
}

/* Tasks */

static void
start_task (Asking *a, int poll_ms)
{
  start_call (a);
  mcp_assert_json (a->request,
                   "params._meta[io.modelcontextprotocol/clientCapabilities].extensions",
                   "{'io.modelcontextprotocol/tasks': {}}");
  mcp_test_peer_respond (
      a->f->server, a->request,
      "{'resultType': 'task', " TASK ", 'status': 'working', 'pollIntervalMs': %d}", poll_ms);
}

static void
answer_poll (Fixture *f, const char *members)
{
  JsonNode *request = mcp_test_peer_wait_method (f->server, "tasks/get");

  mcp_assert_json_string (request, "params.taskId", "t1");
  mcp_test_peer_respond (f->server, request, "{'resultType': 'complete', " TASK ", %s}", members);
}

static void
record_task (McpCall *call, const char *id, const char *status, const char *message, GString *log)
{
  g_string_append_printf (log, "%s %s;", id, status);
}

static void
test_task_with_input (void)
{
  g_auto (Asking) a = asking_start (MCP_TEST_STATELESS, 0);
  g_autoptr (GString) log = g_string_new (NULL);
  JsonNode *update;

  g_signal_connect (a.call, "task-changed", G_CALLBACK (record_task), log);
  start_task (&a, 1);
  answer_poll (a.f, "'status': 'working'");
  for (guint i = 0; i < 3; i++)
    answer_poll (a.f, "'status': 'input_required', 'inputRequests': {'who': " QUESTION "}");

  mcp_inquiry_decline (wait_inquiry (&a, 0));
  update = mcp_test_peer_wait_method (a.f->server, "tasks/update");
  mcp_assert_json_includes (update, "params",
                            "{'taskId': 't1', 'inputResponses': {'who': {'action': 'decline'}}}");
  fixture_reply (a.f, update, "");
  answer_poll (a.f, DONE);

  fixture_assert_text (a.f, &a.result, "done");
  g_assert_cmpuint (a.inquiries->len, ==, 1);
  g_assert_cmpstr (log->str, ==, "t1 working;t1 input_required;t1 completed;");
}

static void
test_task_notification (void)
{
  g_auto (Asking) a = asking_start (MCP_TEST_STATELESS, 0);
  JsonNode *listen;

  start_task (&a, 200000);
  answer_poll (a.f, "'status': 'working'");
  listen = mcp_test_peer_wait_method (a.f->server, "subscriptions/listen");
  mcp_assert_json (listen, "params.notifications", "{'taskIds': ['t1']}");
  mcp_test_peer_notify (a.f->server, "notifications/tasks",
                        "{'_meta': {'io.modelcontextprotocol/subscriptionId': %" G_GINT64_FORMAT
                        "}, " TASK ", " DONE "}",
                        mcp_test_json_int (listen, "id"));

  fixture_assert_text (a.f, &a.result, "done");
  fixture_assert_cancelled (a.f, listen);
  g_assert_null (mcp_test_peer_take_method (a.f->server, "tasks/cancel"));
}

static void
test_task_cancel (void)
{
  g_auto (Asking) a = asking_start (MCP_TEST_STATELESS, 0);

  start_task (&a, 200000);
  answer_poll (a.f, "'status': 'working'");
  g_cancellable_cancel (a.cancellable);
  fixture_assert_error (a.f, &a.result, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  mcp_assert_json_string (mcp_test_peer_wait_method (a.f->server, "tasks/cancel"), "params.taskId",
                          "t1");
}

static void
test_task_endings (void)
{
  g_auto (Asking) a = asking_start (MCP_TEST_STATELESS, 0);
  g_autoptr (McpResult) result = NULL;

  start_task (&a, 1);
  answer_poll (a.f, "'status': 'failed', 'error': {'code': -32603, 'message': 'Bad', 'data': 1}");
  fixture_assert_error (a.f, &a.result, MCP_PROTOCOL_ERROR, MCP_PROTOCOL_ERROR_INTERNAL);
  mcp_assert_json (mcp_call_get_error_data (a.call), "", "1");

  start_task (&a, 1);
  answer_poll (a.f, "'status': 'cancelled'");
  fixture_assert_error (a.f, &a.result, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_TASK_CANCELLED);

  mcp_client_wait_task_async (a.f->client, "t1", NULL, NULL, mcp_test_store_result, &a.result);
  answer_poll (a.f, DONE);
  result = mcp_client_wait_task_finish (a.f->client, mcp_test_wait_result (&a.result), NULL);
  g_assert_cmpuint (mcp_result_get_contents (result)->len, ==, 1);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  mcp_test_add_eras ("/client/input/clock-stops", test_clock_stops);
  mcp_test_add_eras ("/client/input/timeout", test_input_timeout);
  mcp_test_add_eras ("/client/input/cancel-withdraws", test_cancel_withdraws);
  mcp_test_add_eras ("/client/input/undeclared-mode", test_undeclared_mode);
  g_test_add_func ("/client/input/server-withdraws", test_server_withdraws);
  g_test_add_func ("/client/input/ambiguous-goes-to-client",
                   test_ambiguous_question_goes_to_client);
  g_test_add_func ("/client/input/endless-questions-stop-no-clock",
                   test_endless_questions_stop_no_clock);
  g_test_add_func ("/client/input/rounds", test_rounds);
  g_test_add_func ("/client/input/unanswered-and-endless", test_unanswered_and_endless);
  g_test_add_func ("/client/task/with-input", test_task_with_input);
  g_test_add_func ("/client/task/notification", test_task_notification);
  g_test_add_func ("/client/task/cancel", test_task_cancel);
  g_test_add_func ("/client/task/endings", test_task_endings);

  return g_test_run ();
}
