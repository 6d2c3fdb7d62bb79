/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "fixture.h"

static void
assert_requests (Fixture *f, guint count)
{
  g_assert_cmpuint (mcp_test_upstream_count_requests (f->server), ==, count);
}

static void
test_recovers (Fixture *f, gconstpointer data)
{
  g_autoptr (GBytes) body = g_bytes_new_static ("data", 4);

  g_object_set (f->upstream, "retries", 2, NULL);
  mcp_test_upstream_add_reply (f->server, 503, "", "busy", -1);
  mcp_test_upstream_add_raw (f->server, "", MCP_TEST_THEN_CLOSE);
  mcp_test_upstream_add_reply (f->server, 200, "", "fine", -1);

  fixture_prepare (f, "PUT", "/");
  mcp_upstream_call_set_body (f->call, body);
  fixture_send (f);
  fixture_assert_body (f, "fine");
  g_assert_cmpstr (mcp_test_upstream_get_request (f->server, 2), ==,
                   mcp_test_upstream_get_request (f->server, 0));
}

static void
test_only_where_safe (Fixture *f, gconstpointer data)
{
  g_object_set (f->upstream, "retries", 1, NULL);
  mcp_test_upstream_add_reply (f->server, 503, "", "busy", -1);

  fixture_call (f, "POST", "/");
  fixture_assert_failure (f, MCP_ERROR_UPSTREAM_ERROR,
                          "{'status': 503, 'attempts': 1, 'retryable': false}");
  assert_requests (f, 1);

  fixture_prepare (f, "POST", "/");
  mcp_upstream_call_set_idempotent (f->call, TRUE);
  fixture_send (f);
  fixture_assert_failure (f, MCP_ERROR_UPSTREAM_ERROR,
                          "{'status': 503, 'attempts': 2, 'retryable': true}");
  assert_requests (f, 3);
}

static void
test_not_for_a_lasting_fault (Fixture *f, gconstpointer data)
{
  g_object_set (f->upstream, "retries", 2, NULL);
  mcp_test_upstream_add_reply (f->server, 404, "", "gone", -1);

  fixture_call (f, "GET", "/");
  fixture_assert_failure (f, MCP_ERROR_UPSTREAM_ERROR,
                          "{'status': 404, 'attempts': 1, 'retryable': false}");
  fixture_call (f, "GET", "http://unknown.test/");
  fixture_assert_failure (f, MCP_ERROR_UPSTREAM_ERROR,
                          "{'phase': 'connect', 'attempts': 1, 'retryable': false}");
}

static void
test_an_unsent_post_is_safe (Fixture *f, gconstpointer data)
{
  const char *url;
  g_autoptr (GSocket) refusing = fixture_bind (&url);

  g_object_set (f->upstream, "retries", 1, NULL);
  fixture_call (f, "POST", url);
  fixture_assert_failure (f, MCP_ERROR_UPSTREAM_ERROR,
                          "{'phase': 'connect', 'attempts': 2, 'retryable': true}");
}

static void
test_retry_after (Fixture *f, gconstpointer data)
{
  gint64 start = g_get_monotonic_time ();

  g_object_set (f->upstream, "retries", 5, NULL);
  mcp_test_upstream_add_reply (f->server, 429, "Retry-After: 1\r\n", "", -1);
  mcp_test_upstream_add_reply (f->server, 429, "Retry-After: 3600\r\n", "", -1);

  fixture_call (f, "GET", "/");
  fixture_assert_failure (f, MCP_ERROR_UPSTREAM_ERROR,
                          "{'status': 429, 'attempts': 2, 'retry_after_seconds': 3600}");
  g_assert_cmpint (g_get_monotonic_time () - start, >=, G_USEC_PER_SEC);
}

static void
test_only_if_there_is_time (Fixture *f, gconstpointer data)
{
  g_object_set (f->upstream, "retries", 2, "read-timeout", 1.0, NULL);
  mcp_test_upstream_add_raw (f->server, "", MCP_TEST_THEN_STALL);

  fixture_prepare (f, "GET", "/");
  mcp_upstream_call_set_timeout (f->call, 2);
  fixture_send (f);
  fixture_assert_failure (f, MCP_ERROR_TIMEOUT, "{'phase': 'read', 'attempts': 1}");
}

static void
test_nothing_is_resent_silently (Fixture *f, gconstpointer method)
{
  mcp_test_upstream_add_reply (f->server, 200, "", "", -1);
  mcp_test_upstream_add_raw (f->server, "", MCP_TEST_THEN_CLOSE);
  mcp_test_upstream_add_reply (f->server, 421, "", "elsewhere", -1);
  fixture_call (f, "GET", "/");

  fixture_call (f, method, "/");
  fixture_assert_failure (f, MCP_ERROR_UPSTREAM_ERROR, "{'phase': 'read'}");
  fixture_call (f, method, "/");
  fixture_assert_failure (f, MCP_ERROR_UPSTREAM_ERROR, "{'status': 421}");

  mcp_test_run_for (0.1);
  assert_requests (f, 3);
}

static void
test_a_closed_idle_connection_is_replaced (Fixture *f, gconstpointer data)
{
  mcp_test_upstream_add_raw (f->server, "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok",
                             MCP_TEST_THEN_CLOSE);

  for (guint i = 0; i < 3; i++)
    {
      fixture_call (f, "POST", "/");
      fixture_assert_body (f, "ok");
      MCP_TEST_WAIT_UNTIL (mcp_test_upstream_count_open (f->server) == 0);
    }
}

static void
test_breaker_fails_fast (Fixture *f, gconstpointer data)
{
  g_autoptr (McpTestUpstream) other = mcp_test_upstream_new ();

  g_object_set (f->upstream, "failure-threshold", 2, "recovery-time", 3600.0, NULL);
  mcp_test_upstream_add_reply (f->server, 500, "", "", -1);
  mcp_test_upstream_add_reply (f->server, 404, "", "", -1);
  mcp_test_upstream_add_reply (f->server, 500, "", "", -1);
  mcp_test_upstream_add_reply (other, 200, "", "fine", -1);

  for (guint i = 0; i < 10; i++)
    fixture_call (f, "POST", "/");
  fixture_assert_failure (f, MCP_ERROR_UPSTREAM_ERROR, "{'retryable': true}");
  mcp_assert_contains (f->error->message, "circuit breaker");
  assert_requests (f, 4);

  fixture_call (f, "GET", mcp_test_upstream_get_url (other, "/"));
  fixture_assert_body (f, "fine");
}

static gboolean
call_succeeds (Fixture *f)
{
  fixture_call (f, "GET", "/");
  return f->error == NULL;
}

static void
test_breaker_probes (Fixture *f, gconstpointer data)
{
  g_object_set (f->upstream, "failure-threshold", 1, "recovery-time", 0.1, NULL);
  mcp_test_upstream_add_reply (f->server, 500, "", "", -1);
  mcp_test_upstream_add_reply (f->server, 500, "", "", -1);
  mcp_test_upstream_add_reply (f->server, 200, "", "", -1);

  MCP_TEST_WAIT_UNTIL (call_succeeds (f));
  g_assert_true (call_succeeds (f));
  assert_requests (f, 4);
}

int
main (int argc, char **argv)
{
  fixture_init (&argc, &argv);

  fixture_add ("/upstream/retry/recovers", test_recovers, NULL);
  fixture_add ("/upstream/retry/only-where-safe", test_only_where_safe, NULL);
  fixture_add ("/upstream/retry/not-for-a-lasting-fault", test_not_for_a_lasting_fault, NULL);
  fixture_add ("/upstream/retry/an-unsent-post-is-safe", test_an_unsent_post_is_safe, NULL);
  fixture_add ("/upstream/retry/retry-after", test_retry_after, NULL);
  fixture_add ("/upstream/retry/only-if-there-is-time", test_only_if_there_is_time, NULL);
  fixture_add ("/upstream/retry/no-silent-delete", test_nothing_is_resent_silently, "DELETE");
  fixture_add ("/upstream/retry/no-silent-post", test_nothing_is_resent_silently, "POST");
  fixture_add ("/upstream/retry/a-closed-idle-connection-is-replaced",
               test_a_closed_idle_connection_is_replaced, NULL);
  fixture_add ("/upstream/breaker/fails-fast", test_breaker_fails_fast, NULL);
  fixture_add ("/upstream/breaker/probes", test_breaker_probes, NULL);

  return g_test_run ();
}
