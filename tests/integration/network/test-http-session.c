/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "site.h"

#define PING "{'jsonrpc': '2.0', 'id': 99, 'method': 'ping'}"

static void
assert_ping (RawClient *client, const char *session, guint status)
{
  raw_request (client, "POST", session, PING);
  raw_wait_json (client, status);
}

static RawClient *
open_stream (Site *site, const char *headers)
{
  RawClient *client = raw_connect (site->port);

  raw_request (client, "GET", headers, NULL);
  g_assert_cmpuint (raw_wait_status (client), ==, 200);
  return client;
}

/* Returns once the server has seen the connection end. */
static void
hang_up (RawClient *client)
{
  raw_end_input (client);
  MCP_TEST_WAIT_UNTIL (raw_is_closed (client));
}

static void
change_tools (Site *site)
{
  g_assert_true (mcp_server_remove (site->server,
                                    MCP_FEATURE (mcp_server_lookup_tool (site->server, "mirror"))));
}

static void
test_life (Site *site)
{
  const char *session = raw_initialize (site->client, MCP_TEST_HANDSHAKE);
  g_autoptr (RawClient) stream = open_stream (site, session);
  g_autoptr (RawClient) caller = raw_connect (site->port);

  g_assert_true (session != raw_initialize (site->client, MCP_TEST_HANDSHAKE));
  assert_ping (site->client, session, 200);
  assert_ping (site->client, "", 400);
  assert_ping (site->client, "Mcp-Session-Id: unknown\r\n", 404);
  assert_ping (site->client, site_join (session, "MCP-Protocol-Version: 1999\r\n"), 400);

  raw_call (caller, site_join (session, "Accept: application/json\r\n"), 1, "hold", "{}");
  site_wait_held (site);
  raw_request (site->client, "DELETE", session, NULL);
  g_assert_cmpuint (raw_wait_status (site->client), ==, 204);
  mcp_assert_failure (raw_wait_json (caller, 200), "shutdown");
  raw_wait_end (stream);
  assert_ping (site->client, session, 404);
}

static void
test_failed_initialize (Site *site)
{
  g_object_set (site->http, "max-sessions", 1, NULL);
  raw_request (site->client, "POST", "", "{'jsonrpc': '2.0', 'id': 1, 'method': 'initialize'}");
  mcp_assert_json (raw_wait_json (site->client, 200), "error.code", "-32602");
  g_assert_null (raw_get_header (site->client, "Mcp-Session-Id"));
}

static void
test_batch (Site *site)
{
  const char *batch = "[" PING ", {'jsonrpc': '2.0', 'id': 2, 'method': 'tools/list'}]";

  raw_request (site->client, "POST", raw_initialize (site->client, "2025-03-26"), batch);
  g_assert_cmpuint (mcp_test_json_length (raw_wait_json (site->client, 200), ""), ==, 2);
  raw_request (site->client, "POST", raw_initialize (site->client, MCP_TEST_HANDSHAKE), batch);
  mcp_assert_json (raw_wait_json (site->client, 400), "error.code", "-32600");
}

static void
test_question (Site *site)
{
  const char *session = raw_initialize (site->client, "2025-06-18");
  g_autoptr (RawClient) caller = raw_connect (site->port);
  g_autofree char *id = NULL;
  g_autofree char *answer = NULL;

  raw_call (caller, session, 1, "roots", "{}");
  raw_wait_status (caller);
  id = mcp_json_to_string (mcp_test_json_find (raw_wait_event (caller), "id"), FALSE);
  answer = g_strdup_printf ("{'jsonrpc': '2.0', 'id': %s, "
                            "'result': {'roots': [{'uri': 'file:///r'}]}}",
                            id);
  raw_request (site->client, "POST", session, answer);
  g_assert_cmpuint (raw_wait_status (site->client), ==, 202);
  mcp_assert_json_string (raw_wait_event (caller), "result.content[0].text", "file:///r");

  /* Clients of this revision take an event without data for a broken message. */
  g_assert_null (strstr (raw_get_body (caller), "data: \n"));
}

static void
test_cancel (Site *site)
{
  const char *session = raw_initialize (site->client, MCP_TEST_HANDSHAKE);
  g_autoptr (RawClient) caller = raw_connect (site->port);
  McpRequest *request;

  raw_call (caller, session, 1, "hold", "{}");
  request = site_wait_held (site);
  raw_request (
      site->client, "POST", session,
      "{'jsonrpc': '2.0', 'method': 'notifications/cancelled', 'params': {'requestId': 1}}");
  g_assert_cmpuint (raw_wait_status (caller), ==, 200);
  raw_wait_end (caller);
  g_assert_true (is_cancelled (request));
  g_assert_null (strstr (raw_get_body (caller), "jsonrpc"));
}

static void
test_half_close (Site *site)
{
  const char *session = raw_initialize (site->client, MCP_TEST_HANDSHAKE);
  McpRequest *request;

  raw_call (site->client, site_join (session, "Accept: application/json\r\n"), 1, "hold", "{}");
  raw_end_input (site->client);
  request = site_wait_held (site);
  site_assert_serves (site);

  mcp_request_return_text (request, "late");
  mcp_assert_json_string (raw_wait_json (site->client, 200), "result.content[0].text", "late");
  MCP_TEST_WAIT_UNTIL (raw_is_closed (site->client));
}

static void
test_resume (Site *site)
{
  const char *session = raw_initialize (site->client, MCP_TEST_HANDSHAKE);
  g_autoptr (RawClient) second = NULL;
  g_autoptr (RawClient) third = NULL;
  McpRequest *request;

  raw_call (site->client, session, 1, "hold", "{}");
  request = site_wait_held (site);
  mcp_request_report_progress (request, 1, 3, NULL);
  raw_wait_status (site->client);
  raw_wait_event (site->client);
  hang_up (site->client);
  g_assert_false (is_cancelled (request));

  mcp_request_report_progress (request, 2, 3, NULL);
  second = open_stream (site, site_join (session, raw_get_last_event (site->client)));
  mcp_assert_json (raw_wait_event (second), "params.progress", "2");
  hang_up (second);

  mcp_request_return_text (request, "kept");
  third = open_stream (site, site_join (session, raw_get_last_event (second)));
  mcp_assert_json_string (raw_wait_event (third), "result.content[0].text", "kept");

  raw_request (third, "GET", site_join (session, raw_get_last_event (third)), NULL);
  g_assert_cmpuint (raw_wait_status (third), ==, 204);
  raw_request (third, "GET", site_join (session, "Last-Event-ID: 77-0\r\n"), NULL);
  raw_wait_json (third, 400);

  /* The ids of one session mean nothing in another. */
  session = raw_initialize (third, MCP_TEST_HANDSHAKE);
  raw_request (third, "GET", site_join (session, raw_get_last_event (second)), NULL);
  raw_wait_json (third, 400);
}

static void
test_take_over (Site *site)
{
  const char *session = raw_initialize (site->client, MCP_TEST_HANDSHAKE);
  g_autoptr (RawClient) second = NULL;

  g_object_set (site->http, "keep-alive-interval", 0.01, NULL);
  raw_call (site->client, session, 1, "hold", "{}");
  raw_wait_status (site->client);
  second = open_stream (site, site_join (session, raw_get_last_event (site->client)));
  raw_wait_end (site->client);

  mcp_request_return_text (site_wait_held (site), "once");
  mcp_assert_json_string (raw_wait_event (second), "result.content[0].text", "once");
  g_assert_null (strstr (raw_get_body (site->client), "once"));
}

static void
test_notifications (Site *site)
{
  const char *session = raw_initialize (site->client, MCP_TEST_HANDSHAKE);
  g_autoptr (RawClient) first = NULL;
  g_autoptr (RawClient) second = NULL;

  change_tools (site);
  assert_ping (site->client, session, 200);
  first = open_stream (site, session);
  mcp_assert_json_string (raw_wait_event (first), "method", "notifications/tools/list_changed");

  second = open_stream (site, session);
  raw_wait_end (first);
  assert_ping (site->client, session, 200);
  g_assert_null (strstr (raw_get_body (second), "list_changed"));
}

static void
test_expiry (Site *site)
{
  const char *idle = raw_initialize (site->client, MCP_TEST_HANDSHAKE);
  const char *listening = raw_initialize (site->client, MCP_TEST_HANDSHAKE);
  const char *calling = raw_initialize (site->client, MCP_TEST_HANDSHAKE);
  g_autoptr (RawClient) stream = open_stream (site, listening);
  g_autoptr (RawClient) caller = raw_connect (site->port);

  raw_call (caller, calling, 1, "hold", "{}");
  site_wait_held (site);
  g_object_set (site->http, "session-timeout", 0.02, NULL);
  assert_ping (site->client, idle, 200);
  assert_ping (site->client, listening, 200);
  assert_ping (site->client, calling, 200);

  mcp_test_run_for (0.2);
  assert_ping (site->client, listening, 200);
  assert_ping (site->client, calling, 200);
  assert_ping (site->client, idle, 404);
}

static void
test_limit (Site *site)
{
  g_autoptr (RawClient) stream = NULL;
  const char *first, *second;

  g_object_set (site->http, "max-sessions", 1, NULL);
  first = raw_initialize (site->client, MCP_TEST_HANDSHAKE);
  second = raw_initialize (site->client, MCP_TEST_HANDSHAKE);
  assert_ping (site->client, first, 404);

  stream = open_stream (site, second);
  raw_request (site->client, "POST", "", "{'jsonrpc': '2.0', 'id': 1, 'method': 'initialize'}");
  mcp_assert_json_contains (raw_wait_json (site->client, 503), "error.message", "1 sessions");
}

static void
test_drain (Site *site)
{
  const char *session = raw_initialize (site->client, MCP_TEST_HANDSHAKE);
  g_autoptr (RawClient) stream = open_stream (site, session);
  McpRequest *request;

  raw_call (site->client, session, 1, "hold", "{}");
  request = site_wait_held (site);
  mcp_request_report_progress (request, 1, 2, NULL);
  raw_wait_status (site->client);
  hang_up (site->client);

  mcp_http_server_drain (site->http);
  raw_wait_end (stream);
  MCP_TEST_WAIT_UNTIL (raw_is_closed (stream));
  g_assert_false (site->closed);
  g_assert_false (is_cancelled (request));

  mcp_request_return_text (request, "unheard");
  MCP_TEST_WAIT_UNTIL (site->closed);
}

static gboolean
flood (McpRequest *request, gpointer n_calls, GError **error)
{
  g_autofree char *text = g_strnfill (8 << 20, 'x');

  mcp_request_report_progress (request, 1, 0, text);
  mcp_request_return_text (request, "done");
  g_atomic_int_inc ((int *) n_calls);
  return TRUE;
}

static void
test_congested_connection_drops (Site *site)
{
  const char *session = raw_initialize (site->client, "2025-03-26");
  g_autoptr (McpTool) tool = mcp_tool_new ("flood", "Floods", NULL);
  RawClient *caller = raw_connect (site->port);
  static int n_calls;

  g_object_set (tool, "blocking", TRUE, NULL);
  g_object_set (site->server, "max-concurrency", 1, NULL);
  g_assert_true (mcp_server_add_tool (site->server, tool, flood, &n_calls, NULL, NULL));

  raw_set_reading (caller, FALSE);
  raw_request (
      caller, "POST", session,
      "[{'jsonrpc': '2.0', 'id': 1, 'method': 'tools/call', 'params': {'name': 'flood', "
      "'_meta': {'progressToken': 1}}},"
      " {'jsonrpc': '2.0', 'id': 2, 'method': 'tools/call', 'params': {'name': 'flood'}}]");
  MCP_TEST_WAIT_UNTIL (g_atomic_int_get (&n_calls) > 0);
  mcp_test_run_for (0.2);
  g_assert_cmpint (g_atomic_int_get (&n_calls), ==, 1);

  raw_abort (caller);
  MCP_TEST_WAIT_UNTIL (g_atomic_int_get (&n_calls) == 2);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  site_add_test ("/http/session/from-initialize-to-delete", test_life);
  site_add_test ("/http/session/failed-initialize-gives-no-id", test_failed_initialize);
  site_add_test ("/http/session/batch-where-allowed", test_batch);
  site_add_test ("/http/session/question-goes-with-its-call", test_question);
  site_add_test ("/http/session/cancel-ends-the-response", test_cancel);
  site_add_test ("/http/session/half-closed-client-is-answered", test_half_close);
  site_add_test ("/http/session/call-is-resumed", test_resume);
  site_add_test ("/http/session/resuming-replaces-a-connection", test_take_over);
  site_add_test ("/http/session/lost-connection-holds-up-no-call", test_congested_connection_drops);
  site_add_test ("/http/session/notifications-wait-for-a-stream", test_notifications);
  site_add_test ("/http/session/only-idle-ones-expire", test_expiry);
  site_add_test ("/http/session/limit", test_limit);
  site_add_test ("/http/session/drain-waits-for-calls", test_drain);

  return g_test_run ();
}
