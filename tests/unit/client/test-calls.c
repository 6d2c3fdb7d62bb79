/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "fixture.h"

static void
send_progress (Fixture *f, JsonNode *request, double progress)
{
  mcp_test_peer_notify (f->server, "notifications/progress",
                        "{'progressToken': %" G_GINT64_FORMAT ", 'progress': %g, 'total': 9}",
                        mcp_test_json_int (request, "params._meta.progressToken"), progress);
}

static void
record_progress (McpCall *call, double progress, double total, const char *message, GString *log)
{
  g_string_append_printf (log, "%g/%g ", progress, total);
}

static void
test_first_call_opens (const char *revision)
{
  g_autoptr (Fixture) f = fixture_new (revision);
  g_autoptr (JsonNode) arguments = mcp_test_json_parse ("{'text': 'a\\nb'}");
  g_autoptr (GAsyncResult) result = NULL;
  JsonNode *request;

  mcp_client_call_tool_async (f->client, "echo", arguments, NULL, NULL, mcp_test_store_result,
                              &result);
  fixture_greet (f, NULL);
  request = mcp_test_peer_wait_method (f->server, "tools/call");
  mcp_assert_json_includes (request, "params", "{'name': 'echo', 'arguments': {'text': 'a\\nb'}}");
  fixture_reply_text (f, request, "done");
  fixture_assert_text (f, &result, "done");

  g_assert_cmpstr (mcp_client_get_protocol_version (f->client), ==, revision);
  g_assert_cmpstr (mcp_client_get_instructions (f->client), ==, "Be kind");
  mcp_assert_json_string (mcp_client_get_server_info (f->client), "name", "scripted");
  mcp_assert_json (mcp_client_get_server_capabilities (f->client), "", "{'tools': {}}");
}

static void
test_replies_in_any_order (const char *revision)
{
  g_autoptr (Fixture) f = fixture_new_open (revision);
  GAsyncResult *results[2] = { NULL };
  JsonNode *first = fixture_call (f, NULL, NULL, &results[0]);
  JsonNode *second = fixture_call (f, NULL, NULL, &results[1]);

  fixture_reply_text (f, second, "two");
  fixture_assert_text (f, &results[1], "two");
  g_assert_null (results[0]);
  fixture_reply_text (f, first, "one");
  fixture_assert_text (f, &results[0], "one");
}

static void
test_peer_error (const char *revision)
{
  g_autoptr (Fixture) f = fixture_new_open (revision);
  g_autoptr (McpCall) call = mcp_call_new ();
  g_autoptr (GAsyncResult) result = NULL;
  JsonNode *request = fixture_call (f, call, NULL, &result);

  mcp_test_peer_send_line (
      f->server,
      "{'jsonrpc': '2.0', 'id': %" G_GINT64_FORMAT
      ", 'error': {'code': -32001, 'message': 'Request timed out', 'data': [7]}}",
      mcp_test_json_int (request, "id"));
  g_assert_cmpstr (fixture_assert_error (f, &result, MCP_PROTOCOL_ERROR, -32001), ==,
                   "Request timed out");
  mcp_assert_json (mcp_call_get_error_data (call), "", "[7]");
  g_assert_cmpfloat (mcp_call_get_limit (call), ==, 0);
}

static void
assert_times_out (Fixture *f, McpCall *call, double limit)
{
  g_autoptr (GAsyncResult) result = NULL;
  g_autofree char *phrase = g_strdup_printf ("(limit %g s)", limit);
  JsonNode *request = fixture_call (f, call, NULL, &result);

  mcp_assert_contains (
      fixture_assert_error (f, &result, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_TIMEOUT), phrase);
  g_assert_cmpfloat (mcp_call_get_limit (call), ==, limit);
  g_assert_cmpfloat (mcp_call_get_elapsed (call), >=, limit - 0.001);
  fixture_assert_cancelled (f, request);
  fixture_reply_text (f, request, "late");
}

static void
test_timeouts (const char *revision)
{
  g_autoptr (Fixture) f = fixture_new_open (revision);
  g_autoptr (McpCall) call = mcp_call_new ();

  mcp_client_set_timeout (f->client, 0.02);
  assert_times_out (f, call, 0.02);
  mcp_client_set_tool_timeout (f->client, "work", 0.04);
  assert_times_out (f, call, 0.04);
  mcp_call_set_timeout (call, 0.03);
  assert_times_out (f, call, 0.03);

  mcp_client_set_timeout (f->client, 0);
  fixture_assert_usable (f);
}

static void
test_stall (const char *revision)
{
  g_autoptr (Fixture) f = fixture_new_open (revision);
  g_autoptr (McpCall) call = mcp_call_new ();
  g_autoptr (GAsyncResult) result = NULL;
  JsonNode *request;

  mcp_call_set_stall_timeout (call, 0.05);
  request = fixture_call (f, call, NULL, &result);
  mcp_assert_contains (
      fixture_assert_error (f, &result, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_STALLED), "0.05 s");
  g_assert_cmpfloat (mcp_call_get_limit (call), ==, 0.05);
  fixture_assert_cancelled (f, request);
  fixture_assert_usable (f);
}

static void
test_progress_resets_stall_but_not_deadline (void)
{
  g_autoptr (Fixture) f = fixture_new_open (MCP_TEST_STATELESS);
  g_autoptr (McpCall) call =
      g_object_new (MCP_TYPE_CALL, "timeout", 3.0, "stall-timeout", 2.0, NULL);
  g_autoptr (GAsyncResult) result = NULL;
  JsonNode *request = fixture_call (f, call, NULL, &result);

  for (guint i = 0; i < 1000 && result == NULL; i++)
    {
      send_progress (f, request, i);
      mcp_test_run_for (0.05);
    }
  fixture_assert_error (f, &result, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_TIMEOUT);
}

static void
test_stray_progress (const char *revision)
{
  g_autoptr (Fixture) f = fixture_new_open (revision);
  g_autoptr (McpCall) call = mcp_call_new ();
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GString) log = g_string_new (NULL);
  JsonNode *request;

  g_signal_connect (call, "progress", G_CALLBACK (record_progress), log);
  request = fixture_call (f, call, NULL, &result);
  send_progress (f, request, 0);
  send_progress (f, request, 2);
  send_progress (f, request, 1);
  mcp_test_peer_notify (f->server, "notifications/progress",
                        "{'progressToken': 'x', 'progress': 3}");
  mcp_test_peer_notify (f->server, "notifications/progress", NULL);
  fixture_reply_text (f, request, "done");
  send_progress (f, request, 4);

  fixture_assert_text (f, &result, "done");
  fixture_assert_usable (f);
  g_assert_cmpstr (log->str, ==, "0/9 2/9 ");
}

static void
test_cancel (const char *revision)
{
  g_autoptr (Fixture) f = fixture_new_open (revision);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GAsyncResult) result = NULL;
  JsonNode *request = fixture_call (f, NULL, cancellable, &result);

  g_cancellable_cancel (cancellable);
  fixture_assert_error (f, &result, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  fixture_assert_cancelled (f, request);

  /* One that is cancelled beforehand is never sent. */
  mcp_client_call_tool_async (f->client, "work", NULL, NULL, cancellable, mcp_test_store_result,
                              &result);
  fixture_assert_error (f, &result, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  fixture_assert_usable (f);
  mcp_test_peer_assert_quiet (f->server);
}

static void
test_meta (const char *revision)
{
  g_autoptr (Fixture) f = fixture_new_open (revision);
  g_autoptr (McpCall) call = mcp_call_new ();
  g_autoptr (JsonNode) meta =
      mcp_test_json_parse ("{'traceparent': 'x', 'progressToken': 'theirs', "
                           "'io.modelcontextprotocol/protocolVersion': '1999'}");
  g_autoptr (GAsyncResult) result = NULL;
  JsonNode *request;

  mcp_call_set_meta (call, meta);
  request = fixture_call (f, call, NULL, &result);
  mcp_assert_json_string (request, "params._meta.traceparent", "x");
  mcp_assert_json_absent (request, "params._meta.progressToken");
  g_assert_null (strstr (mcp_test_peer_get_source (f->server, request), "1999"));
  fixture_reply_text (f, request, "done");
  fixture_assert_text (f, &result, "done");
}

static void
test_bad_replies (void)
{
  static const char *const endings[] = {
    "'result': 3}",
    "'result': {'content': 3}}",
    "'result': {'resultType': 'novel'}}",
    "'result': {'resultType': 'input_required'}}",
    "'result': {'resultType': 'input_required', 'inputRequests': {'a': 1}}}",
    "'result': {'resultType': 'task'}}",
    "'nothing': 1}",
    "'result': {'content': [NaN]}}",
  };
  g_autoptr (Fixture) f = fixture_new_open (MCP_TEST_STATELESS);
  g_autoptr (GAsyncResult) result = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (endings); i++)
    {
      JsonNode *request = fixture_call (f, NULL, NULL, &result);

      mcp_test_peer_send_line (f->server, "{'jsonrpc': '2.0', 'id': %" G_GINT64_FORMAT ", %s",
                               mcp_test_json_int (request, "id"), endings[i]);
      fixture_assert_error (f, &result, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_INVALID_REPLY);
    }
  fixture_assert_usable (f);
}

static void
test_oversize_reply (void)
{
  g_autoptr (Fixture) f = fixture_new (MCP_TEST_HANDSHAKE);
  g_autoptr (GAsyncResult) result = NULL;
  g_autofree char *filler = g_strnfill (100000, 'x');
  JsonNode *request;

  g_object_set (f->client, "max-message-size", 4096, NULL);
  mcp_client_call_tool_async (f->client, "work", NULL, NULL, NULL, mcp_test_store_result, &result);
  fixture_greet (f, NULL);
  request = mcp_test_peer_wait_method (f->server, "tools/call");

  /* With the id last, as the TypeScript SDK writes it. */
  mcp_test_peer_send_line (f->server,
                           "{'result':{'x':'%s'},'jsonrpc':'2.0','id':%" G_GINT64_FORMAT "}",
                           filler, mcp_test_json_int (request, "id"));
  mcp_assert_contains (
      fixture_assert_error (f, &result, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_INVALID_REPLY), "4096");
  fixture_assert_usable (f);
}

static void
store_close_error (McpClient *client, const GError *error, GError **location)
{
  g_assert_null (*location);
  *location = g_error_copy (error);
}

static void
test_stream_closes (const char *revision)
{
  g_autoptr (Fixture) f = fixture_new_open (revision);
  g_autoptr (GError) error = NULL;
  GAsyncResult *results[2] = { NULL };
  JsonNode *first = fixture_call (f, NULL, NULL, &results[0]);

  g_signal_connect (f->client, "closed", G_CALLBACK (store_close_error), &error);
  fixture_call (f, NULL, NULL, &results[1]);
  fixture_reply_text (f, first, "last words");
  MCP_TEST_WAIT_UNTIL (mcp_test_peer_get_unsent (f->server) == 0);
  g_clear_pointer (&f->server, mcp_test_peer_free);

  fixture_assert_text (f, &results[0], "last words");
  fixture_assert_error (f, &results[1], MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_DISCONNECTED);
  g_assert_true (mcp_client_close (f->client, NULL, NULL));
  g_assert_error (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_DISCONNECTED);
}

static void
test_close_cancels (const char *revision)
{
  g_autoptr (Fixture) f = fixture_new_open (revision);
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;
  JsonNode *request = fixture_call (f, NULL, NULL, &result);

  g_assert_true (mcp_client_close (f->client, NULL, NULL));
  fixture_assert_error (f, &result, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_CLOSED);
  fixture_assert_cancelled (f, request);
  mcp_test_peer_wait_output_end (f->server);

  g_assert_false (mcp_client_ping (f->client, NULL, NULL, &error));
  g_assert_error (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_CLOSED);
  g_assert_true (mcp_client_close (f->client, NULL, NULL));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  mcp_test_add_revisions ("/client/calls/first-call-opens", test_first_call_opens);
  mcp_test_add_eras ("/client/calls/replies-in-any-order", test_replies_in_any_order);
  mcp_test_add_eras ("/client/calls/peer-error", test_peer_error);
  mcp_test_add_eras ("/client/calls/timeouts", test_timeouts);
  mcp_test_add_eras ("/client/calls/stall", test_stall);
  g_test_add_func ("/client/calls/progress-resets-stall-but-not-deadline",
                   test_progress_resets_stall_but_not_deadline);
  mcp_test_add_eras ("/client/calls/stray-progress", test_stray_progress);
  mcp_test_add_eras ("/client/calls/cancel", test_cancel);
  mcp_test_add_eras ("/client/calls/meta", test_meta);
  g_test_add_func ("/client/calls/bad-replies", test_bad_replies);
  g_test_add_func ("/client/calls/oversize-reply", test_oversize_reply);
  mcp_test_add_eras ("/client/calls/stream-closes", test_stream_closes);
  mcp_test_add_eras ("/client/calls/close-cancels", test_close_cancels);

  return g_test_run ();
}
