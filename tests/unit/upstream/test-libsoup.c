/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The faults of libsoup that we work around, shown on libsoup alone. A test passes while its fault
 * is there. Once it is mended, the test is skipped and names the code that can go when that version
 * is the oldest we support. */

#include "fixture.h"

#define OK "HTTP/1.1 200 OK\r\n"
#define N_INTERIM 200

static void
judge (gboolean has_fault, const char *workaround)
{
  if (!has_fault)
    g_test_skip_printf ("Mended in libsoup %u.%u.%u: see %s", soup_get_major_version (),
                        soup_get_minor_version (), soup_get_micro_version (), workaround);
}

static SoupSession *
new_session (void)
{
  return soup_session_new_with_options ("proxy-resolver", NULL, "max-conns", 1, NULL);
}

static SoupMessage *
new_message (Fixture *f, const char *method)
{
  return soup_message_new (method, mcp_test_upstream_get_url (f->server, "/"));
}

/* Takes @message. Returns whether libsoup calls it a success. */
static gboolean
send (SoupSession *session, SoupMessage *message)
{
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GBytes) body = NULL;

  soup_session_send_and_read_async (session, message, G_PRIORITY_DEFAULT, NULL,
                                    mcp_test_store_result, &result);
  body = soup_session_send_and_read_finish (session, mcp_test_wait_result (&result), NULL);
  g_object_unref (message);
  return body != NULL;
}

static void
test_interim_responses (Fixture *f, gconstpointer data)
{
  g_autoptr (SoupSession) session = new_session ();
  g_autoptr (GString) reply = g_string_new (NULL);

  for (guint i = 0; i < N_INTERIM; i++)
    g_string_append (reply, "HTTP/1.1 102 Processing\r\n\r\n");
  mcp_test_upstream_add_raw (f->server, g_string_append (reply, OK "\r\n")->str,
                             MCP_TEST_THEN_CLOSE);

  judge (send (session, new_message (f, "GET")), "on_got_informational() in mcp-exchange.c");
  g_assert_cmpuint (mcp_test_upstream_count_requests (f->server), ==, 1);
}

static void
test_misdirected (Fixture *f, gconstpointer data)
{
  g_autoptr (SoupSession) session = new_session ();

  mcp_test_upstream_add_reply (f->server, 421, "", "", -1);
  mcp_test_upstream_add_reply (f->server, 200, "", "", -1);

  g_assert_true (send (session, new_message (f, "POST")));
  judge (mcp_test_upstream_count_requests (f->server) > 1, "on_got_headers() in mcp-exchange.c");
}

static void
test_dropped_connection (Fixture *f, gconstpointer data)
{
  g_autoptr (SoupSession) session = new_session ();

  mcp_test_upstream_add_reply (f->server, 200, "", "", -1);
  mcp_test_upstream_add_raw (f->server, "", MCP_TEST_THEN_CLOSE);
  mcp_test_upstream_add_reply (f->server, 200, "", "", -1);

  g_assert_true (send (session, new_message (f, "GET")));
  judge (send (session, new_message (f, "DELETE")), "on_restarted() in mcp-exchange.c");
}

static void
test_cut_body (Fixture *f, gconstpointer reply)
{
  g_autoptr (SoupSession) session = new_session ();

  mcp_test_upstream_add_raw (f->server, reply, MCP_TEST_THEN_CLOSE);
  judge (send (session, new_message (f, "GET")), "body_is_whole() in mcp-exchange.c");
  g_assert_cmpuint (mcp_test_upstream_count_requests (f->server), ==, 1);
}

static void
test_redirected_headers (Fixture *f, gconstpointer data)
{
  g_autoptr (SoupSession) session = new_session ();
  g_autoptr (McpTestUpstream) other = mcp_test_upstream_new ();
  SoupMessage *message = new_message (f, "GET");

  mcp_test_upstream_add_redirect (f->server, 302, mcp_test_upstream_get_url (other, "/"));
  mcp_test_upstream_add_reply (other, 200, "", "", -1);
  soup_message_headers_append (soup_message_get_request_headers (message), "X-Api-Key", "secret");

  g_assert_true (send (session, message));
  judge (strstr (mcp_test_upstream_get_request (other, 0), "secret") != NULL,
         "mcp_upstream_call_build_message()");
}

static void
test_cancelling_a_queued_message (Fixture *f, gconstpointer data)
{
  g_autoptr (SoupSession) session = new_session ();
  GCancellable *cancellables[2];
  GAsyncResult *results[2] = { NULL };

  mcp_test_upstream_add_raw (f->server, "", MCP_TEST_THEN_STALL);
  for (gsize i = 0; i < G_N_ELEMENTS (results); i++)
    {
      g_autoptr (SoupMessage) message = new_message (f, "GET");

      cancellables[i] = g_cancellable_new ();
      soup_session_send_async (session, message, G_PRIORITY_DEFAULT, cancellables[i],
                               mcp_test_store_result, &results[i]);
      MCP_TEST_WAIT_UNTIL (mcp_test_upstream_count_requests (f->server) == 1);
    }

  mcp_test_run_for (0.05);
  g_cancellable_cancel (cancellables[1]);
  mcp_test_run_for (0.05);
  judge (results[1] == NULL, "the session for each connection in mcp-origin-connection.c");

  g_cancellable_cancel (cancellables[0]);
  for (gsize i = 0; i < G_N_ELEMENTS (results); i++)
    {
      g_assert_null (soup_session_send_finish (session, mcp_test_wait_result (&results[i]), NULL));
      g_object_unref (results[i]);
      g_object_unref (cancellables[i]);
    }
}

int
main (int argc, char **argv)
{
  fixture_init (&argc, &argv);

  fixture_add ("/libsoup/reads-interim-responses-without-limit", test_interim_responses, NULL);
  fixture_add ("/libsoup/repeats-a-misdirected-post", test_misdirected, NULL);
  fixture_add ("/libsoup/repeats-a-request-whose-connection-dropped", test_dropped_connection,
               NULL);
  fixture_add ("/libsoup/forgives-a-cut-between-chunks", test_cut_body,
               OK "Transfer-Encoding: chunked\r\n\r\n5\r\nhello\r\n");
  fixture_add ("/libsoup/forgives-a-short-body", test_cut_body,
               OK "Connection: close\r\nContent-Length: 9\r\n\r\nhello");
  fixture_add ("/libsoup/redirects-keys-to-another-origin", test_redirected_headers, NULL);
  fixture_add ("/libsoup/ignores-cancelling-a-queued-message", test_cancelling_a_queued_message,
               NULL);

  return g_test_run ();
}
