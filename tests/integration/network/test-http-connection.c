/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "site.h"

#define MIB (1024 * 1024)
#define NOTE "{\"jsonrpc\":\"2.0\",\"method\":\"x\"}"

static void
test_access (Site *site)
{
  static const struct
  {
    const char *headers;
    guint status;
  } cases[] = {
    { "Host: 127.0.0.1:1\r\n", 200 },
    { "Host: [::1]:1\r\n", 200 },
    { "Host: MCP.example\r\n", 200 },
    { "Host: rebound.example\r\n", 403 },
    { "Host: localhost.example\r\n", 403 },
    { "Host: a.example@localhost\r\n", 400 },
    { "Host: localhost\r\nHost: a.example\r\n", 400 },
    { "Host:\r\n", 400 },
    { "Origin: http://localhost:3000\r\n", 200 },
    { "Origin: https://app.example\r\n", 200 },
    { "Origin: http://app.example\r\n", 403 },
    { "Origin: http://127.0.0.1.example\r\n", 403 },
    { "Origin: null\r\n", 403 },
    { "Content-Type: Application/JSON; charset=utf-8\r\n", 200 },
    { "Content-Type: text/plain\r\n", 415 },
    { "Content-Encoding: gzip\r\n", 415 },
    { "Accept: text/html\r\n", 406 },
  };

  g_object_set (site->http, "allowed-hosts", MCP_TEST_STRV ("mcp.example"), "allowed-origins",
                MCP_TEST_STRV ("https://app.example"), NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (RawClient) client = raw_connect (site->port);

      raw_call (client, cases[i].headers, 1, "echo", "{}");
      raw_wait_json (client, cases[i].status);
      g_assert_cmpstr (raw_get_header (client, "Access-Control-Allow-Origin"), ==,
                       strstr (cases[i].headers, "https://app") ? "https://app.example" : NULL);
    }

  raw_request (site->client, "GET", "", NULL);
  raw_wait_json (site->client, 405);
  raw_send (site->client, "GET /other HTTP/1.1\r\nHost: localhost\r\n\r\n");
  raw_wait_json (site->client, 404);
}

static void
test_token (Site *site)
{
  static const char *const wrong[] = {
    "",
    "Authorization: Bearer\r\n",
    "Authorization: Bearer s3cre\r\n",
    "Authorization: Bearer s3crets\r\n",
    "Authorization: Basic s3cret\r\n",
  };

  g_object_set (site->http, "token", "s3cret", NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (wrong); i++)
    {
      g_autoptr (RawClient) client = raw_connect (site->port);

      raw_call (client, wrong[i], 1, "hold", "{}");
      raw_wait_json (client, 401);
      mcp_assert_contains (raw_get_header (client, "WWW-Authenticate"), "Bearer");
      g_assert_null (strstr (raw_get_body (client), "s3cre"));
    }
  g_assert_cmpuint (site->held->len, ==, 0);

  raw_request (site->client, "OPTIONS", "Access-Control-Request-Headers: mcp-name\r\n", NULL);
  g_assert_cmpuint (raw_wait_status (site->client), ==, 204);
  g_assert_cmpstr (raw_get_header (site->client, "Access-Control-Allow-Headers"), ==, "mcp-name");

  raw_call (site->client, "Authorization: bearer s3cret\r\n", 1, "hold", "{}");
  g_assert_cmpstr (mcp_request_get_caller (site_wait_held (site)), ==, "token");
  mcp_request_return_text (site->held->pdata[0], "in");
  raw_wait_status (site->client);

  /* It is the request that is authenticated, not the connection. */
  raw_call (site->client, "", 1, "echo", "{}");
  raw_wait_json (site->client, 401);
}

static void
test_addresses (Site *site)
{
  g_autoptr (McpHttpServer) http = mcp_http_server_new (site->server);
  g_autofree char *taken = g_strdup_printf ("localhost:%u", site->port);
  const struct
  {
    const char *address;
    GIOErrorEnum code;
  } cases[] = {
    { "", G_IO_ERROR_INVALID_ARGUMENT },           { "65536", G_IO_ERROR_INVALID_ARGUMENT },
    { ":80", G_IO_ERROR_INVALID_ARGUMENT },        { "::1:80", G_IO_ERROR_INVALID_ARGUMENT },
    { "0.0.0.0:0", G_IO_ERROR_PERMISSION_DENIED }, { taken, G_IO_ERROR_ADDRESS_IN_USE },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_false (mcp_http_server_listen (http, cases[i].address, &error));
      g_assert_error (error, G_IO_ERROR, (int) cases[i].code);
    }
  g_assert_null (mcp_http_server_get_url (http));
}

static void
test_pipelining (Site *site)
{
  raw_call (site->client, "Accept: application/json\r\n", 0, "hold", "{}");
  for (int id = 1; id < 500; id++)
    raw_call (site->client, "", id, "echo", "{}");
  mcp_request_return_text (site_wait_held (site), "first");

  for (int id = 0; id < 500; id++)
    g_assert_cmpint (mcp_test_json_int (raw_wait_json (site->client, 200), "id"), ==, id);

  raw_call (site->client, "", 1, "echo", "{}");
  raw_end_input (site->client);
  raw_wait_json (site->client, 200);
  MCP_TEST_WAIT_UNTIL (raw_is_closed (site->client));
}

static void
test_continue (Site *site)
{
  raw_send (site->client,
            RAW_POST RAW_VERSION "Expect: 100-continue\r\nTransfer-Encoding: chunked\r\n\r\n");
  g_assert_cmpuint (raw_wait_status (site->client), ==, 100);
  raw_send (site->client, "1e\r\n" NOTE "\r\n0\r\n\r\n");
  g_assert_cmpuint (raw_wait_status (site->client), ==, 202);

  raw_send (site->client, RAW_POST "Expect: 100-continue\r\nContent-Length: 200000000\r\n\r\n");
  mcp_assert_json_contains (raw_wait_json (site->client, 413), "error.message", "16777216");
}

static void
test_unread_body (Site *site)
{
  raw_request (site->client, "POST", "Content-Type: text/plain\r\n",
               "GET /other HTTP/1.1\r\nHost: localhost\r\n\r\n");
  raw_wait_json (site->client, 415);
  g_assert_cmpstr (raw_get_header (site->client, "Connection"), ==, "close");
  MCP_TEST_WAIT_UNTIL (raw_is_closed (site->client));
}

static void
test_bodies_together (Site *site)
{
  g_autoptr (GPtrArray) clients = g_ptr_array_new_with_free_func ((GDestroyNotify) raw_free);
  g_autofree char *most = g_strnfill (MIB - 1, ' ');
  guint n_refused = 0;

  g_object_set (site->server, "max-message-size", MIB, NULL);
  for (guint i = 0; i < 20; i++)
    {
      g_ptr_array_add (clients, raw_connect (site->port));
      raw_send (clients->pdata[i], RAW_POST "Content-Length: 1048576\r\n\r\n");
      raw_send (clients->pdata[i], most);
    }

  for (gint64 deadline = mcp_test_get_deadline (); n_refused < 4;)
    {
      g_assert_true (mcp_test_iterate (deadline));
      n_refused = 0;
      for (guint i = 0; i < clients->len; i++)
        n_refused += raw_is_closed (clients->pdata[i]);
    }
  site_assert_serves (site);
}

static void
test_idle_and_slow (Site *site)
{
  g_autoptr (RawClient) slow_head = NULL;
  g_autoptr (RawClient) slow_body = NULL;

  site_restart (site, "idle-timeout", 0.05, NULL);
  MCP_TEST_WAIT_UNTIL (raw_is_closed (site->client));

  g_object_set (site->http, "idle-timeout", 60.0, "io-timeout", 0.1, NULL);
  slow_head = raw_connect (site->port);
  slow_body = raw_connect (site->port);
  raw_send (slow_head, RAW_POST "Padding: ");
  raw_send (slow_body, RAW_POST "Content-Length: 1000000\r\n\r\n");

  /* A trickle does not earn more time. */
  MCP_TEST_WAIT_UNTIL ((mcp_test_run_for (0.01), raw_send (slow_head, "x"),
                        raw_send (slow_body, " "),
                        raw_is_closed (slow_head) && raw_is_closed (slow_body)));
  raw_wait_json (slow_head, 408);
  raw_wait_json (slow_body, 408);
}

static void
test_long_call (Site *site)
{
  McpRequest *request;

  raw_call (site->client, "Accept: application/json\r\n", 1, "hold", "{}");
  g_object_set (site->http, "idle-timeout", 0.02, "io-timeout", 0.02, NULL);
  request = site_wait_held (site);
  mcp_test_run_for (0.2);
  mcp_request_return_text (request, "patient");
  raw_wait_json (site->client, 200);
}

static void
report_much (McpRequest *request, guint n_reports)
{
  static double progress;
  g_autofree char *message = g_strnfill (10000, 'x');

  for (guint i = 0; i < n_reports; i++)
    {
      mcp_request_report_progress (request, ++progress, 0, message);
      g_main_context_iteration (NULL, FALSE);
    }
}

static void
test_client_stops_reading (Site *site)
{
  gsize before = mcp_test_get_peak_memory (0);
  McpRequest *request;

  raw_set_reading (site->client, FALSE);
  raw_call (site->client, "", 1, "hold", "{}");
  request = site_wait_held (site);
  report_much (request, 10000);
  if (mcp_test_can_measure_memory ())
    g_assert_cmpuint (mcp_test_get_peak_memory (0), <, before + 10 * MIB);
  site_assert_serves (site);

  mcp_request_return_text (request, "still delivered");
  raw_set_reading (site->client, TRUE);
  raw_wait_status (site->client);
  raw_wait_end (site->client);
  g_assert_cmpuint (strlen (raw_get_body (site->client)), <, 50 * MIB);
  g_assert_nonnull (strstr (raw_get_body (site->client), "still delivered"));
}

static void
test_client_never_reads (Site *site)
{
  McpRequest *request;

  g_object_set (site->http, "io-timeout", 0.1, NULL);
  raw_set_reading (site->client, FALSE);
  raw_call (site->client, "", 1, "hold", "{}");
  request = site_wait_held (site);
  MCP_TEST_WAIT_UNTIL ((report_much (request, 20), is_cancelled (request)));
}

static void
test_limit (Site *site)
{
  g_autoptr (RawClient) second = NULL;
  g_autoptr (RawClient) third = NULL;

  site_restart (site, "max-connections", 1, NULL);
  raw_call (site->client, "", 1, "echo", "{}");
  raw_wait_json (site->client, 200);

  second = raw_connect (site->port);
  raw_call (second, "", 1, "hold", "{}");
  site_wait_held (site);
  MCP_TEST_WAIT_UNTIL (raw_is_closed (site->client));

  third = raw_connect (site->port);
  mcp_assert_json_contains (raw_wait_json (third, 503), "error.message", "1 connections");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  site_add_test ("/http/connection/client-stops-reading", test_client_stops_reading);
  site_add_test ("/http/connection/client-never-reads", test_client_never_reads);
  site_add_test ("/http/connection/pipelined-requests-keep-order", test_pipelining);
  site_add_test ("/http/connection/expect-continue", test_continue);
  site_add_test ("/http/connection/unread-body-is-no-request", test_unread_body);
  site_add_test ("/http/connection/bodies-are-bounded-together", test_bodies_together);
  site_add_test ("/http/connection/idle-and-slow-are-closed", test_idle_and_slow);
  site_add_test ("/http/connection/long-call-is-not-idle", test_long_call);
  site_add_test ("/http/connection/limit-evicts-then-refuses", test_limit);
  site_add_test ("/http/access/headers", test_access);
  site_add_test ("/http/access/token", test_token);
  site_add_test ("/http/access/addresses", test_addresses);

  return g_test_run ();
}
