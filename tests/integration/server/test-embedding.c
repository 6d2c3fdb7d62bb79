/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A server inside an application, on streams that the application gives it. */

#include "harness.h"

#include "server/mcp-server-private.h"
#include "server/mcp-session-private.h"

#include <glib-unix.h>

static gboolean
is_cancelled (GPtrArray *held, guint index)
{
  return g_cancellable_is_cancelled (mcp_request_get_cancellable (held->pdata[index]));
}

static void
test_bad_tools_are_refused (void)
{
  static const char *const schemas[] = {
    "{",
    "{\"type\": \"object\", \"properties\": {\"a\": {\"$ref\": \"other.json\"}}}",
    "{\"type\": \"object\", \"$schema\": \"urn:example:dialect\"}",
  };
  g_autoptr (McpServer) server = mcp_server_new ("test", "1");
  g_autoptr (McpTool) twin = mcp_tool_new ("taken", NULL, NULL);
  g_autoptr (GError) error = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (schemas); i++)
    {
      g_autoptr (McpTool) tool = mcp_tool_new ("bad", NULL, schemas[i]);

      g_assert_false (
          mcp_server_add_tool (server, tool, harness_answer, g_strdup ("freed"), g_free, &error));
      mcp_assert_contains (error->message, "bad");
      g_clear_error (&error);
    }
  g_assert_null (mcp_server_lookup_tool (server, "bad"));

  harness_add_tool (server, "taken", harness_answer, NULL);
  g_assert_false (mcp_server_add_tool (server, twin, harness_answer, NULL, NULL, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_EXISTS);
}

static void
test_sessions_are_apart (void)
{
  g_autoptr (GPtrArray) held = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (McpServer) server = mcp_server_new ("test", "1");
  g_autoptr (McpSession) session = NULL;
  g_autoptr (McpTestPeer) old = NULL;
  g_autoptr (McpTestPeer) modern = NULL;

  harness_add_tool (server, "hold", harness_hold, held);
  old = harness_connect_peer (server, "2024-11-05", NULL);
  modern = harness_connect_peer (server, MCP_TEST_STATELESS, &session);

  g_assert_cmpint (mcp_test_peer_send_call (old, "hold", NULL), ==, 2);
  MCP_TEST_WAIT_UNTIL (held->len == 1);
  g_assert_cmpint (mcp_test_peer_send_call (modern, "hold", NULL), ==, 2);
  MCP_TEST_WAIT_UNTIL (held->len == 2);

  /* A peer that is gone cancels its calls now, and no others. */
  g_clear_pointer (&modern, mcp_test_peer_free);
  MCP_TEST_WAIT_UNTIL (mcp_session_is_closed (session));
  g_assert_true (is_cancelled (held, 1));
  g_assert_false (is_cancelled (held, 0));

  mcp_request_return_text (held->pdata[1], "to nobody");
  mcp_request_return_text (held->pdata[0], "to the old one");
  mcp_assert_json_string (mcp_test_peer_wait_response (old, 2), TEXT, "to the old one");
  mcp_test_peer_finish (old);
}

static void
test_drain_and_close (const char *revision)
{
  g_autoptr (GPtrArray) held = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (McpServer) server = mcp_server_new ("test", "1");
  g_autoptr (McpSession) session = NULL;
  g_autoptr (McpTestPeer) peer = NULL;

  harness_add_tool (server, "hold", harness_hold, held);
  peer = harness_connect_peer (server, revision, &session);
  mcp_test_peer_send_call (peer, "hold", NULL);
  mcp_test_peer_send_call (peer, "hold", NULL);
  MCP_TEST_WAIT_UNTIL (held->len == 2);

  mcp_session_drain (session);
  mcp_request_return_text (held->pdata[0], "in time");
  mcp_assert_json_string (mcp_test_peer_wait_response (peer, 2), TEXT, "in time");
  g_assert_false (mcp_session_is_closed (session));

  mcp_session_close (session);
  mcp_assert_failure (mcp_test_peer_wait_response (peer, 3), "shutdown");
  mcp_test_peer_wait_output_end (peer);
  g_assert_true (is_cancelled (held, 1));
  g_assert_true (mcp_session_is_closed (session));
}

static void
test_own_context_and_nothing_left (const char *revision)
{
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (GPtrArray) held = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (McpTool) tool = mcp_tool_new ("work", NULL, NULL);
  McpServer *server;
  McpTestPeer *peer;
  guint fds;
  int priority;
  int timeout;

  /* GLib makes its own contexts, which have descriptors, on first use. */
  g_main_context_default ();
  g_source_unref (g_unix_signal_source_new (SIGUSR1));
  fds = mcp_test_count_fds (0);

  g_main_context_push_thread_default (context);
  server = mcp_server_new ("test", "1");
  g_object_add_weak_pointer (G_OBJECT (server), (gpointer *) &server);
  mcp_feature_set_blocking (MCP_FEATURE (tool), TRUE);
  mcp_server_add_tool (server, tool, harness_answer, NULL, NULL, NULL);
  harness_add_tool (server, "hold", harness_hold, held);

  peer = harness_connect_peer (server, revision, NULL);
  mcp_test_peer_send_call (peer, "hold", NULL);
  mcp_assert_json_string (mcp_test_peer_call (peer, "work", NULL), TEXT, "here");
  mcp_test_peer_free (peer);
  MCP_TEST_WAIT_UNTIL (is_cancelled (held, 0));

  g_ptr_array_set_size (held, 0);
  g_object_unref (server);
  MCP_TEST_WAIT_UNTIL (server == NULL);
  mcp_test_assert_fds_at_most (0, fds);

  /* No timer is left, and the context polls nothing but its own wake-up. */
  while (g_main_context_iteration (context, FALSE))
    continue;
  g_main_context_prepare (context, &priority);
  g_assert_cmpint (g_main_context_query (context, G_MAXINT, &timeout, NULL, 0), ==, 1);
  g_assert_cmpint (timeout, ==, -1);
  g_main_context_pop_thread_default (context);
}

static void
test_memory_streams (void)
{
  g_autoptr (McpServer) server = mcp_server_new ("test", "1");
  g_autofree char *line = harness_echo_line (MCP_TEST_STATELESS, "7", "x");
  g_autoptr (GInputStream) input = g_memory_input_stream_new_from_data (line, -1, NULL);
  g_autoptr (GOutputStream) output = g_memory_output_stream_new_resizable ();
  g_autoptr (GIOStream) stream = g_simple_io_stream_new (input, output);
  GMemoryOutputStream *memory = G_MEMORY_OUTPUT_STREAM (output);
  g_autoptr (McpSession) session = NULL;
  g_autoptr (JsonNode) reply = NULL;

  harness_add_tool (server, "echo", harness_answer, NULL);
  session = mcp_server_serve (server, stream);
  MCP_TEST_WAIT_UNTIL (mcp_session_is_closed (session));

  reply = mcp_json_parse (g_memory_output_stream_get_data (memory),
                          (gssize) g_memory_output_stream_get_data_size (memory), NULL);
  mcp_assert_json_string (reply, TEXT, "here");
}

static gboolean
block (McpRequest *request, gpointer gate, GError **error)
{
  g_async_queue_pop (gate);

  return harness_answer (request, NULL, error);
}

static void
do_nothing (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  g_task_return_boolean (task, TRUE);
}

static void
test_bulkheads (const char *revision)
{
  g_autoptr (McpServer) server = mcp_server_new ("test", "1");
  g_autoptr (McpBulkhead) bulkhead = mcp_bulkhead_new ("stuck");
  g_autoptr (McpTool) stuck = mcp_tool_new ("stuck", NULL, NULL);
  g_autoptr (McpTool) other = mcp_tool_new ("other", NULL, NULL);
  g_autoptr (GAsyncQueue) gate = g_async_queue_new ();
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GTask) task = g_task_new (NULL, NULL, mcp_test_store_result, &result);
  g_autoptr (McpTestPeer) peer = NULL;

  mcp_feature_set_blocking (MCP_FEATURE (stuck), TRUE);
  mcp_feature_set_blocking (MCP_FEATURE (other), TRUE);
  mcp_bulkhead_set_max_concurrency (bulkhead, 200);
  mcp_server_add_full (server, MCP_FEATURE (stuck), NULL, NULL, bulkhead, block, gate, NULL, NULL);
  mcp_server_add_tool (server, other, harness_answer, NULL, NULL, NULL);
  peer = harness_connect_peer (server, revision, NULL);

  for (int i = 0; i < 210; i++)
    mcp_test_peer_send_call (peer, "stuck", NULL);
  MCP_TEST_WAIT_UNTIL (g_async_queue_length (gate) == -200);

  /* Neither another bulkhead nor GIO's shared pool is held up. */
  mcp_assert_json_string (mcp_test_peer_call (peer, "other", NULL), TEXT, "here");
  g_task_run_in_thread (task, do_nothing);
  g_assert_true (g_task_propagate_boolean (G_TASK (mcp_test_wait_result (&result)), NULL));
  g_assert_cmpint (g_async_queue_length (gate), ==, -200);

  for (int i = 0; i < 210; i++)
    g_async_queue_push (gate, gate);
  for (int i = 0; i < 210; i++)
    mcp_assert_json_string (mcp_test_peer_wait_response (peer, i + 2), TEXT, "here");
  mcp_test_peer_finish (peer);
}

static void
test_listing_waits_for_loading (const char *revision)
{
  g_autoptr (McpServer) server = mcp_server_new ("test", "1");
  g_autoptr (McpTestPeer) peer = NULL;
  gint64 listing;
  gint64 late;
  gint64 never;

  harness_add_tool (server, "early", harness_answer, NULL);
  mcp_server_begin_loading (server);
  peer = harness_connect_peer (server, revision, NULL);

  listing = mcp_test_peer_send_request (peer, "tools/list", NULL);
  late = mcp_test_peer_send_call (peer, "late", NULL);
  never = mcp_test_peer_send_call (peer, "never", NULL);
  mcp_test_peer_cancel (peer, mcp_test_peer_send_call (peer, "late", NULL));
  mcp_assert_json_string (mcp_test_peer_call (peer, "early", NULL), TEXT, "here");
  mcp_test_peer_assert_quiet (peer);

  harness_add_tool (server, "late", harness_answer, NULL);
  mcp_server_end_loading (server);
  mcp_assert_json_includes (mcp_test_peer_wait_response (peer, listing), "result.tools",
                            "[{'name': 'early'}, {'name': 'late'}]");
  mcp_assert_json_string (mcp_test_peer_wait_response (peer, late), TEXT, "here");
  assert_rpc_error (mcp_test_peer_wait_response (peer, never), INVALID_PARAMS);

  mcp_test_peer_finish (peer);
  mcp_test_peer_take_method (peer, "notifications/tools/list_changed");
  mcp_test_peer_assert_quiet (peer);
}

static void
test_subscription_waits_for_loading (void)
{
  g_autoptr (McpServer) server = mcp_server_new ("test", "1");
  g_autoptr (McpTestPeer) peer = harness_connect_peer (server, MCP_TEST_HANDSHAKE, NULL);
  gint64 id;

  mcp_server_begin_loading (server);
  id = mcp_test_peer_send_request (peer, "resources/subscribe", "{'uri': 'a:1'}");
  mcp_test_peer_request (peer, "ping", NULL);
  mcp_test_peer_assert_quiet (peer);

  mcp_server_end_loading (server);
  mcp_assert_json (mcp_test_peer_wait_response (peer, id), "result", "{}");
  mcp_test_peer_finish (peer);
}

static void
test_loading_is_not_waited_for_long (void)
{
  g_autoptr (McpServer) server = mcp_server_new ("test", "1");
  g_autoptr (McpTestPeer) peer = harness_connect_peer (server, MCP_TEST_STATELESS, NULL);
  gint64 call;

  harness_add_tool (server, "early", harness_answer, NULL);
  mcp_server_begin_loading (server);
  call = mcp_test_peer_send_call (peer, "late", NULL);
  mcp_assert_json_includes (mcp_test_peer_request (peer, "tools/list", NULL), "result",
                            "{'tools': [{'name': 'early'}], 'ttlMs': 0}");
  mcp_assert_json_contains (mcp_test_peer_wait_response (peer, call), "error.message", "starting");
  mcp_test_peer_finish (peer);
}

static void
note_subscription (McpServer *server, const char *uri, gboolean subscribed, GString *log)
{
  g_string_append_printf (log, "%c%s ", subscribed ? '+' : '-', uri);
}

static void
test_application_hears_of_subscribers (void)
{
  g_autoptr (GString) log = g_string_new (NULL);
  g_autoptr (McpServer) server = mcp_server_new ("test", "1");
  g_autoptr (McpTestPeer) old = harness_connect_peer (server, MCP_TEST_HANDSHAKE, NULL);
  g_autoptr (McpTestPeer) modern = harness_connect_peer (server, MCP_TEST_STATELESS, NULL);

  g_signal_connect (server, "subscription-changed", G_CALLBACK (note_subscription), log);
  mcp_test_peer_request (old, "resources/subscribe", "{'uri': 'a:1'}");
  mcp_test_peer_listen (modern, "{'resourceSubscriptions': ['a:1', 'a:2']}");

  /* However often it changes before the loop runs, each hears once. */
  for (int i = 0; i < 1000; i++)
    mcp_server_notify_resource_updated (server, "a:1");
  mcp_test_peer_wait_method (old, "notifications/resources/updated");
  mcp_test_peer_wait_method (modern, "notifications/resources/updated");

  mcp_test_peer_finish (modern);
  g_assert_cmpstr (log->str, ==, "+a:1 +a:2 -a:2 ");
  mcp_test_peer_finish (old);
  mcp_test_peer_assert_quiet (old);
  g_assert_cmpstr (log->str, ==, "+a:1 +a:2 -a:2 -a:1 ");
}

typedef struct
{
  McpReplySink sink;
  JsonNode *reply;
} Exchange;

static void
keep_reply (McpReplySink *sink, McpMessageKind kind, int code, const char *json, gsize length)
{
  ((Exchange *) sink)->reply = mcp_json_parse (json, (gssize) length, NULL);
}

static void
ignore_end (McpReplySink *sink)
{
}

/* As a transport with authentication would. */
static JsonNode *
call_as (McpServer *server, const char *caller, const char *more_params)
{
  static const McpReplySinkFuncs funcs = { .send = keep_reply, .finished = ignore_end };
  Exchange exchange = { .sink = { &funcs, 1, caller } };
  g_autoptr (McpSession) session = mcp_server_open_session (server, NULL);
  g_autofree char *text = g_strdup_printf (
      "{'jsonrpc': '2.0', 'id': 1, 'method': 'tools/call', 'params': {'name': 'ask', %s '_meta': {"
      "'io.modelcontextprotocol/protocolVersion': '" MCP_TEST_STATELESS "',"
      "'io.modelcontextprotocol/clientCapabilities': {'roots': {}}}}}",
      more_params);
  g_autofree char *json = mcp_test_json_requote (text);

  mcp_session_receive_text (session, json, strlen (json), &exchange.sink);
  MCP_TEST_WAIT_UNTIL (exchange.sink.holds == 1);
  mcp_session_close (session);

  return exchange.reply;
}

static gboolean
ask_then_name_caller (McpRequest *request, gpointer user_data, GError **error)
{
  g_autoptr (McpQuestion) question = mcp_question_new_roots ();
  g_autoptr (JsonNode) roots = mcp_request_ask (request, "roots", question, error);

  if (roots != NULL)
    mcp_request_return_text (request, mcp_request_get_caller (request));

  return roots != NULL;
}

static void
test_state_is_bound_to_its_caller (void)
{
  g_autoptr (McpServer) server = mcp_server_new ("test", "1");
  g_autoptr (JsonNode) first = NULL;
  g_autoptr (JsonNode) stolen = NULL;
  g_autoptr (JsonNode) anonymous = NULL;
  g_autoptr (JsonNode) own = NULL;
  g_autofree char *answered = NULL;

  harness_add_tool (server, "ask", ask_then_name_caller, NULL);
  first = call_as (server, "one", "");
  answered = g_strdup_printf ("'inputResponses': {'roots': {'roots': []}}, 'requestState': '%s',",
                              mcp_test_json_string (first, "result.requestState"));

  stolen = call_as (server, "another", answered);
  anonymous = call_as (server, NULL, answered);
  own = call_as (server, "one", answered);
  assert_rpc_error (stolen, INVALID_PARAMS);
  assert_rpc_error (anonymous, INVALID_PARAMS);
  mcp_assert_json_string (own, TEXT, "one");
}

static gboolean
block_then_start_task (McpRequest *request, gpointer gate, GError **error)
{
  g_async_queue_pop (gate);
  mcp_request_start_task (request, NULL);

  return harness_answer (request, NULL, error);
}

static void
test_no_task_from_a_worker_while_draining (void)
{
  g_autoptr (McpServer) server = mcp_server_new ("test", "1");
  g_autoptr (McpTool) tool = mcp_tool_new ("work", NULL, NULL);
  g_autoptr (GAsyncQueue) gate = g_async_queue_new ();
  g_autoptr (McpSession) session = NULL;
  g_autoptr (McpTestPeer) peer = NULL;
  gint64 call;

  mcp_feature_set_blocking (MCP_FEATURE (tool), TRUE);
  mcp_server_add_tool (server, tool, block_then_start_task, gate, NULL, NULL);
  peer = harness_connect_peer (server, MCP_TEST_STATELESS, &session);
  mcp_test_peer_set_capabilities (peer, "{'extensions': {'io.modelcontextprotocol/tasks': {}}}");
  call = mcp_test_peer_send_call (peer, "work", NULL);
  MCP_TEST_WAIT_UNTIL (g_async_queue_length (gate) == -1);

  mcp_session_drain (session);
  g_async_queue_push (gate, gate);
  mcp_assert_json_string (mcp_test_peer_wait_response (peer, call), TEXT, "here");
  mcp_test_peer_wait_output_end (peer);
}

static gboolean
start_task_and_answer (McpRequest *request, gpointer user_data, GError **error)
{
  mcp_request_start_task (request, NULL);

  return harness_answer (request, NULL, error);
}

/* Over HTTP the client could come back for the result, but the server will be gone. */
static void
test_no_task_on_a_draining_exchange (void)
{
  static const McpReplySinkFuncs funcs = { .send = keep_reply, .finished = ignore_end };
  Exchange exchange = { .sink = { &funcs, 1 } };
  g_autoptr (GPtrArray) held = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (McpServer) server = mcp_server_new ("test", "1");
  g_autoptr (McpSession) session = mcp_server_open_session (server, NULL);
  g_autofree char *json = mcp_test_json_requote (
      "{'jsonrpc': '2.0', 'id': 1, 'method': 'tools/call', 'params': {'name': 'hold', '_meta': {"
      "'io.modelcontextprotocol/protocolVersion': '" MCP_TEST_STATELESS "',"
      "'io.modelcontextprotocol/clientCapabilities':"
      "{'extensions': {'io.modelcontextprotocol/tasks': {}}}}}}");

  harness_add_tool (server, "hold", harness_hold, held);
  mcp_session_receive_text (session, json, strlen (json), &exchange.sink);
  mcp_server_drain (server);
  mcp_request_call_later (held->pdata[0], 0, start_task_and_answer, NULL, NULL);

  MCP_TEST_WAIT_UNTIL (mcp_session_is_closed (session));
  mcp_assert_json_string (exchange.reply, TEXT, "here");
  json_node_unref (exchange.reply);
}

static gboolean
start_long_task (McpRequest *request, gpointer user_data, GError **error)
{
  if (mcp_request_start_task (request, error) == NULL)
    return FALSE;

  mcp_request_set_timeout (request, 600);
  return TRUE;
}

static void
test_running_task_does_not_expire (void)
{
  g_autoptr (McpServer) server = mcp_server_new ("test", "1");
  g_autoptr (McpTestPeer) peer = NULL;
  JsonNode *reply;

  g_object_set (server, "task-timeout", 0.01, "input-timeout", 0.01, "retention", 0.01, NULL);
  harness_add_tool (server, "long", start_long_task, NULL);
  peer = harness_connect_peer (server, MCP_TEST_STATELESS, NULL);
  mcp_test_peer_set_capabilities (peer, "{'extensions': {'io.modelcontextprotocol/tasks': {}}}");
  reply = mcp_test_peer_call (peer, "long", NULL);

  g_usleep ((mcp_test_json_int (reply, "result.ttlMs") + 1) * G_TIME_SPAN_MILLISECOND);
  mcp_assert_json_string (mcp_test_peer_request (peer, "tasks/get", "{'taskId': '%s'}",
                                                 mcp_test_json_string (reply, "result.taskId")),
                          "result.status", "working");

  mcp_server_close (server);
  mcp_test_peer_wait_output_end (peer);
}

static void
test_close_when_a_subscriber_comes (void)
{
  g_autoptr (McpServer) server = mcp_server_new ("test", "1");
  g_autoptr (McpTestPeer) peer = harness_connect_peer (server, MCP_TEST_STATELESS, NULL);

  g_signal_connect (server, "subscription-changed", G_CALLBACK (mcp_server_close), NULL);
  mcp_assert_json_string (
      mcp_test_peer_request (peer, "subscriptions/listen",
                             "{'notifications': {'resourceSubscriptions': ['a:1', 'a:2']}}"),
      "result.resultType", "complete");
  mcp_test_peer_wait_output_end (peer);
  mcp_test_peer_assert_quiet (peer);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/server/embedding/bad-tools-are-refused", test_bad_tools_are_refused);
  g_test_add_func ("/server/embedding/sessions-are-apart", test_sessions_are_apart);
  mcp_test_add_eras ("/server/embedding/drain-and-close", test_drain_and_close);
  mcp_test_add_eras ("/server/embedding/own-context-and-nothing-left",
                     test_own_context_and_nothing_left);
  g_test_add_func ("/server/embedding/memory-streams", test_memory_streams);
  mcp_test_add_eras ("/server/embedding/bulkheads", test_bulkheads);
  mcp_test_add_eras ("/server/embedding/listing-waits-for-loading", test_listing_waits_for_loading);
  g_test_add_func ("/server/embedding/state-is-bound-to-its-caller",
                   test_state_is_bound_to_its_caller);
  g_test_add_func ("/server/embedding/loading-is-not-waited-for-long",
                   test_loading_is_not_waited_for_long);
  g_test_add_func ("/server/embedding/subscription-waits", test_subscription_waits_for_loading);
  g_test_add_func ("/server/embedding/application-hears-of-subscribers",
                   test_application_hears_of_subscribers);
  g_test_add_func ("/server/embedding/no-task-from-a-worker-while-draining",
                   test_no_task_from_a_worker_while_draining);
  g_test_add_func ("/server/embedding/no-task-on-a-draining-exchange",
                   test_no_task_on_a_draining_exchange);
  g_test_add_func ("/server/embedding/running-task-does-not-expire",
                   test_running_task_does_not_expire);
  g_test_add_func ("/server/embedding/close-when-a-subscriber-comes",
                   test_close_when_a_subscriber_comes);

  return g_test_run ();
}
