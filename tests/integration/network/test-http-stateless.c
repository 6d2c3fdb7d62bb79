/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "site.h"

#include "server/mcp-server-private.h"

#define LISTEN                                                     \
  "{'jsonrpc': '2.0', 'id': 1, 'method': 'subscriptions/listen', " \
  "'params': {'notifications': {'toolsListChanged': true}, " RAW_META "}}"
#define LISTEN_HEADERS RAW_VERSION "Mcp-Method: subscriptions/listen\r\n"

static void
test_json (Site *site)
{
  for (int id = 1; id <= 3; id++)
    {
      JsonNode *reply;

      raw_call (site->client, "", id, "echo", "{'text': 'hi'}");
      reply = raw_wait_json (site->client, 200);
      mcp_test_assert_message (MCP_TEST_STATELESS, "tools/call", reply);
      g_assert_cmpint (mcp_test_json_int (reply, "id"), ==, id);
      g_assert_null (raw_get_header (site->client, "Mcp-Session-Id"));
    }
}

static void
test_events (Site *site)
{
  McpRequest *request;

  raw_call (site->client, "", 1, "hold", "{}");
  request = site_wait_held (site);
  mcp_request_report_progress (request, 1, 2, NULL);
  g_assert_cmpuint (raw_wait_status (site->client), ==, 200);
  g_assert_cmpstr (raw_get_header (site->client, "X-Accel-Buffering"), ==, "no");
  mcp_assert_json (raw_wait_event (site->client), "params.progress", "1");

  mcp_request_return_text (request, "done");
  mcp_assert_json_string (raw_wait_event (site->client), "result.content[0].text", "done");
  raw_wait_end (site->client);
  g_assert_null (strstr (raw_get_body (site->client), "id: "));

  raw_call (site->client, "", 1, "echo", "{}");
  raw_wait_json (site->client, 200);
}

static void
test_keep_alive (Site *site)
{
  g_object_set (site->http, "keep-alive-interval", 0.01, NULL);
  raw_call (site->client, "", 1, "hold", "{}");
  g_assert_cmpuint (raw_wait_status (site->client), ==, 200);
  MCP_TEST_WAIT_UNTIL (strstr (raw_get_body (site->client), ":\n\n:\n\n:\n\n") != NULL);
}

static void
test_json_only (Site *site)
{
  McpRequest *request;

  raw_call (site->client, "Accept: application/json, text/*;q=0\r\n", 1, "hold", "{}");
  request = site_wait_held (site);
  mcp_request_report_progress (request, 1, 2, NULL);
  mcp_request_return_text (request, "done");
  mcp_assert_json_string (raw_wait_json (site->client, 200), "result.content[0].text", "done");

  raw_request (site->client, "POST", LISTEN_HEADERS "Accept: application/json\r\n", LISTEN);
  raw_wait_json (site->client, 406);

  raw_call (site->client, "Accept: text/event-stream\r\n", 1, "echo", "{'text': 'hi'}");
  g_assert_cmpuint (raw_wait_status (site->client), ==, 200);
  mcp_assert_json_string (raw_wait_event (site->client), "result.content[0].text", "hi");
}

static void
test_disconnect (Site *site)
{
  for (int streaming = 0; streaming <= 1; streaming++)
    {
      RawClient *client = raw_connect (site->port);
      McpRequest *request;

      raw_call (client, "", 1, "hold", "{}");
      request = site_wait_held (site);
      if (streaming)
        {
          mcp_request_report_progress (request, 1, 2, NULL);
          raw_wait_status (client);
        }

      raw_free (client);
      MCP_TEST_WAIT_UNTIL (is_cancelled (request));
      mcp_request_return_text (request, "too late");
    }
  site_assert_serves (site);
}

static void
test_same_id (Site *site)
{
  g_autoptr (RawClient) other = raw_connect (site->port);
  McpRequest *request;

  raw_call (site->client, "", 7, "hold", "{}");
  request = site_wait_held (site);
  raw_call (other, "", 7, "echo", "{'text': 'mine'}");
  mcp_assert_json_string (raw_wait_json (other, 200), "result.content[0].text", "mine");

  raw_request (
      other, "POST", RAW_VERSION,
      "{'jsonrpc': '2.0', 'method': 'notifications/cancelled', 'params': {'requestId': 7}}");
  g_assert_cmpuint (raw_wait_status (other), ==, 202);
  g_assert_false (is_cancelled (request));
}

static void
test_mirrored_arguments (Site *site)
{
  static const struct
  {
    const char *headers;
    const char *arguments;
    guint status;
  } cases[] = {
    { "", "{}", 200 },
    { "mcp-param-region:  eu \r\n", "{'region': 'eu'}", 200 },
    { "Mcp-Param-Region:\r\n", "{'region': ''}", 200 },
    { "Mcp-Param-Region: =?base64?w6k=?=\r\n", "{'region': 'é'}", 200 },
    { "Mcp-Param-Count: 42.0\r\nMcp-Param-Dry: false\r\n", "{'count': 42, 'dry': false}", 200 },
    { "", "{'region': 'eu'}", 400 },
    { "Mcp-Param-Region: eu\r\n", "{}", 400 },
    { "Mcp-Param-Region: EU\r\n", "{'region': 'eu'}", 400 },
    { "Mcp-Param-Region: us\r\nMcp-Param-Region: eu\r\n", "{'region': 'eu'}", 400 },
    { "Mcp-Param-Region: é\r\n", "{'region': 'é'}", 400 },
    { "Mcp-Param-Region: =?base64?w6k?=\r\n", "{'region': 'é'}", 400 },
    { "Mcp-Param-Count: 43\r\n", "{'count': 42}", 400 },
    { "Mcp-Param-Dry: True\r\n", "{'dry': true}", 400 },
    { "Mcp-Name: echo\r\n", "{}", 400 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      JsonNode *reply;

      g_test_message ("%s", cases[i].arguments);
      raw_call (site->client, cases[i].headers, 5, "mirror", cases[i].arguments);
      reply = raw_wait_json (site->client, cases[i].status);
      mcp_assert_json_includes (reply, "",
                                cases[i].status == 200 ? "{'id': 5, 'result': {}}"
                                                       : "{'id': 5, 'error': {'code': -32020}}");
    }
}

static gboolean
must_not_run (McpRequest *request, gpointer data, GError **error)
{
  g_assert_not_reached ();
}

static void
test_mirrored_while_loading (Site *site)
{
  g_autoptr (McpTool) tool = g_object_ref (mcp_server_lookup_tool (site->server, "mirror"));

  mcp_server_remove (site->server, MCP_FEATURE (tool));
  mcp_server_begin_loading (site->server);
  raw_call (site->client, "Accept: application/json\r\nMcp-Param-Region: us\r\n", 1, "mirror",
            "{'region': 'eu'}");
  MCP_TEST_WAIT_UNTIL (mcp_server_get_n_sessions (site->server) == 1);

  mcp_server_add_tool (site->server, tool, must_not_run, NULL, NULL, NULL);
  mcp_server_end_loading (site->server);
  mcp_assert_json (raw_wait_json (site->client, 400), "error.code", "-32020");
}

static void
test_bad_messages (Site *site)
{
  static const struct
  {
    const char *headers;
    const char *json;
    guint status;
    const char *reply;
  } cases[] = {
    { RAW_VERSION, "", 400, "{'error': {'code': -32700}}" },
    { RAW_VERSION, "{'id': 3, 'method'", 400, "{'id': 3, 'error': {'code': -32700}}" },
    { RAW_VERSION, "{'id': 3, 'method': 'x'}", 400, "{'id': 3, 'error': {'code': -32600}}" },
    { RAW_VERSION, "[]", 400, "{'error': {'code': -32600}}" },
    { RAW_VERSION, "{'jsonrpc': '2.0', 'id': 3, 'result': {}}", 400,
      "{'error': {'code': -32600}}" },
    { RAW_VERSION, "{'jsonrpc': '2.0', 'id': 3, 'method': 'tools/list'}", 400,
      "{'id': 3, 'error': {'code': -32602}}" },
    { "MCP-Protocol-Version: 1999\r\n", "{'jsonrpc': '2.0', 'id': 3, 'method': 'tools/list'}", 400,
      "{'error': {'code': -32022, 'data': {'requested': '1999'}}}" },
    { "", LISTEN, 400, "{'error': {'code': -32020}}" },
    { RAW_VERSION "Mcp-Method: x\r\n",
      "{'jsonrpc': '2.0', 'id': 3, 'method': 'x', 'params': {" RAW_META "}}", 404,
      "{'id': 3, 'error': {'code': -32601}}" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      raw_request (site->client, "POST", cases[i].headers, cases[i].json);
      mcp_assert_json_includes (raw_wait_json (site->client, cases[i].status), "", cases[i].reply);
    }
}

static void
test_drain (Site *site)
{
  g_autoptr (RawClient) listening = raw_connect (site->port);
  g_autoptr (RawClient) late = NULL;
  McpRequest *request;

  g_object_set (site->http, "keep-alive-interval", 60.0, NULL);
  raw_request (listening, "POST", LISTEN_HEADERS, LISTEN);
  raw_wait_status (listening);
  mcp_assert_json_string (raw_wait_event (listening), "method",
                          "notifications/subscriptions/acknowledged");
  raw_call (site->client, "Accept: application/json\r\n", 1, "hold", "{}");
  request = site_wait_held (site);

  /* It has connected, but the server has not seen it yet. */
  late = raw_connect (site->port);
  raw_call (late, "", 1, "echo", "{'text': 'just in time'}");
  mcp_http_server_drain (site->http);
  mcp_assert_json_string (raw_wait_json (late, 200), "result.content[0].text", "just in time");
  g_assert_cmpstr (raw_get_header (late, "Connection"), ==, "close");

  mcp_assert_json_includes (raw_wait_event (listening), "", "{'id': 1, 'result': {}}");
  MCP_TEST_WAIT_UNTIL (raw_is_closed (listening));
  g_assert_false (site->closed);

  mcp_request_return_text (request, "finished");
  mcp_assert_json_string (raw_wait_json (site->client, 200), "result.content[0].text", "finished");
  MCP_TEST_WAIT_UNTIL (site->closed);
}

static void
test_drain_limit (Site *site)
{
  g_autoptr (RawClient) slow = raw_connect (site->port);

  g_object_set (site->server, "drain-timeout", 0.05, NULL);
  raw_send (slow, RAW_POST);
  raw_call (site->client, "Accept: application/json\r\n", 1, "hold", "{}");
  site_wait_held (site);

  mcp_http_server_drain (site->http);
  mcp_assert_failure (raw_wait_json (site->client, 200), "shutdown");
  MCP_TEST_WAIT_UNTIL (site->closed && raw_is_closed (slow));
}

static gboolean
drop_http_server (McpRequest *request, gpointer data, GError **error)
{
  g_clear_object (&((Site *) data)->http);
  return TRUE;
}

static void
test_dropped_by_handler (Site *site)
{
  g_autoptr (McpTool) tool = mcp_tool_new ("drop", "Drops the HTTP server", NULL);
  g_autoptr (RawClient) other = raw_connect (site->port);
  McpRequest *request;

  mcp_server_add_tool (site->server, tool, drop_http_server, site, NULL, NULL);
  raw_call (other, raw_initialize (other, MCP_TEST_HANDSHAKE), 1, "hold", "{}");
  request = site_wait_held (site);

  raw_call (site->client, "", 1, "drop", "{}");
  MCP_TEST_WAIT_UNTIL (raw_is_closed (site->client) && raw_is_closed (other));
  g_assert_true (is_cancelled (request));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  site_add_test ("/http/stateless/quick-answer-is-json", test_json);
  site_add_test ("/http/stateless/progress-opens-a-stream", test_events);
  site_add_test ("/http/stateless/quiet-call-gets-keep-alives", test_keep_alive);
  site_add_test ("/http/stateless/accept-is-honoured", test_json_only);
  site_add_test ("/http/stateless/disconnect-cancels", test_disconnect);
  site_add_test ("/http/stateless/ids-of-clients-do-not-meet", test_same_id);
  site_add_test ("/http/stateless/mirrored-arguments", test_mirrored_arguments);
  site_add_test ("/http/stateless/mirrored-arguments-of-a-late-tool", test_mirrored_while_loading);
  site_add_test ("/http/stateless/bad-messages", test_bad_messages);
  site_add_test ("/http/stateless/drain-finishes-calls", test_drain);
  site_add_test ("/http/stateless/drain-has-a-limit", test_drain_limit);
  site_add_test ("/http/stateless/handler-may-drop-the-server", test_dropped_by_handler);

  return g_test_run ();
}
