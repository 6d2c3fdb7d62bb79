/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "fixture.h"

#define SHORT 0.2

static void
start (Fixture *f, const char *url, GCancellable *cancellable, GAsyncResult **result)
{
  fixture_prepare (f, "GET", url);
  mcp_upstream_send_async (f->upstream, f->call, cancellable, mcp_test_store_result, result);
}

static void
assert_cancelled (Fixture *f, GAsyncResult **result)
{
  g_autoptr (GError) error = NULL;

  mcp_upstream_send_finish (f->upstream, mcp_test_wait_result (result), &error);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_clear_object (result);
}

static void
test_pool (Fixture *f, gconstpointer data)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  GAsyncResult *holder = NULL;

  g_object_set (f->upstream, "max-connections", 1, "pool-timeout", SHORT, NULL);
  mcp_test_upstream_add_raw (f->server, "", MCP_TEST_THEN_STALL);
  start (f, "/", cancellable, &holder);

  fixture_call (f, "POST", "/");
  fixture_assert_failure (f, MCP_ERROR_TIMEOUT,
                          "{'phase': 'pool', 'timeout_seconds': 0.2, 'retryable': true}");
  g_assert_cmpuint (mcp_test_upstream_count_connections (f->server), <=, 1);

  g_cancellable_cancel (cancellable);
  assert_cancelled (f, &holder);
}

static void
assert_connect_timeout (Fixture *f, const char *url)
{
  g_object_set (f->upstream, "connect-timeout", SHORT, NULL);
  fixture_call (f, "POST", url);
  fixture_assert_failure (f, MCP_ERROR_TIMEOUT,
                          "{'phase': 'connect', 'timeout_seconds': 0.2, 'retryable': true}");
}

static void
test_look_up (Fixture *f, gconstpointer data)
{
  assert_connect_timeout (f, "http://stalled.test/");
}

static void
test_connect (Fixture *f, gconstpointer data)
{
  const char *url;
  g_autoptr (GSocket) listener = fixture_bind (&url);
  g_autoptr (GSocketAddress) address = g_socket_get_local_address (listener, NULL);
  g_autoptr (GSocket) filler =
      g_socket_new (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, NULL);

  /* With its backlog full, a listener ignores further connections. */
  g_socket_set_listen_backlog (listener, 0);
  g_assert_true (g_socket_listen (listener, NULL));
  g_assert_true (g_socket_connect (filler, address, NULL, NULL));
  g_assert_true (g_socket_condition_wait (listener, G_IO_IN, NULL, NULL));

  assert_connect_timeout (f, url);
}

static void
test_tls_handshake (Fixture *f, gconstpointer data)
{
  g_autofree char *url =
      g_strdup_printf ("https://127.0.0.1:%u/", mcp_test_upstream_get_port (f->server));

  mcp_test_upstream_stop_reading (f->server);
  assert_connect_timeout (f, url);
}

static void
test_stalled_handshakes (Fixture *f, gconstpointer data)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autofree char *url =
      g_strdup_printf ("https://127.0.0.1:%u/", mcp_test_upstream_get_port (f->server));
  GAsyncResult *results[50] = { NULL };

  g_object_set (f->upstream, "max-connections", 100, "connect-timeout", 60.0, NULL);
  mcp_test_upstream_stop_reading (f->server);
  for (gsize i = 0; i < G_N_ELEMENTS (results); i++)
    start (f, url, cancellable, &results[i]);
  MCP_TEST_WAIT_UNTIL (mcp_test_upstream_count_connections (f->server) >= 1);

  /* Waiting behind it is part of connecting. Each would hold one of GIO's ten threads. */
  assert_connect_timeout (f, url);
  g_assert_cmpuint (mcp_test_upstream_count_connections (f->server), ==, 1);

  g_cancellable_cancel (cancellable);
  for (gsize i = 0; i < G_N_ELEMENTS (results); i++)
    assert_cancelled (f, &results[i]);
}

static void
test_write (Fixture *f, gconstpointer data)
{
  const gsize size = 32 << 20;
  g_autoptr (GBytes) body = g_bytes_new_take (g_malloc0 (size), size);

  g_object_set (f->upstream, "write-timeout", SHORT, NULL);
  mcp_test_upstream_stop_reading (f->server);

  fixture_prepare (f, "POST", "/");
  mcp_upstream_call_set_body (f->call, body);
  fixture_send (f);
  fixture_assert_failure (f, MCP_ERROR_TIMEOUT, "{'phase': 'write', 'retryable': false}");
}

static void
test_read (Fixture *f, gconstpointer reply)
{
  g_object_set (f->upstream, "read-timeout", SHORT, NULL);
  mcp_test_upstream_add_raw (f->server, reply, MCP_TEST_THEN_STALL);

  fixture_call (f, "GET", "/?key=secret");
  fixture_assert_failure (f, MCP_ERROR_TIMEOUT,
                          "{'phase': 'read', 'timeout_seconds': 0.2, 'retryable': true}");
  g_assert_null (strstr (f->error->message, "secret"));
  g_assert_null (mcp_upstream_call_get_response_body (f->call));
  MCP_TEST_WAIT_UNTIL (mcp_test_upstream_count_open (f->server) == 0);
}

static void
test_drip_ends_at_the_deadline (Fixture *f, gconstpointer data)
{
  g_object_set (f->upstream, "read-timeout", 1.5, NULL);
  mcp_test_upstream_add_raw (f->server, "HTTP/1.1 200 OK\r\n\r\n", MCP_TEST_THEN_DRIP);

  fixture_prepare (f, "GET", "/");
  mcp_upstream_call_set_timeout (f->call, 2);
  fixture_send (f);
  fixture_assert_failure (f, MCP_ERROR_TIMEOUT, "{'phase': 'read', 'timeout_seconds': 2}");
  mcp_assert_contains (f->error->message, "deadline");
  MCP_TEST_WAIT_UNTIL (mcp_test_upstream_count_open (f->server) == 0);
}

static gpointer
cancel_in_thread (gpointer cancellable)
{
  g_cancellable_cancel (cancellable);
  return NULL;
}

static void
test_cancel (Fixture *f, gconstpointer data)
{
  g_autoptr (GCancellable) cancel_reader = g_cancellable_new ();
  g_autoptr (GCancellable) cancel_waiter = g_cancellable_new ();
  GAsyncResult *reader = NULL;
  GAsyncResult *waiter = NULL;

  g_object_set (f->upstream, "max-connections", 1, NULL);
  mcp_test_upstream_add_raw (f->server, "HTTP/1.1 200 OK\r\n\r\n", MCP_TEST_THEN_DRIP);
  mcp_test_upstream_add_reply (f->server, 200, "", "next", -1);
  start (f, "/", cancel_reader, &reader);
  start (f, "/", cancel_waiter, &waiter);
  MCP_TEST_WAIT_UNTIL (mcp_test_upstream_count_requests (f->server) == 1);

  g_cancellable_cancel (cancel_waiter);
  assert_cancelled (f, &waiter);
  start (f, "/", cancel_waiter, &waiter);
  assert_cancelled (f, &waiter);
  g_assert_null (reader);

  g_thread_join (g_thread_new ("cancel", cancel_in_thread, cancel_reader));
  assert_cancelled (f, &reader);
  MCP_TEST_WAIT_UNTIL (mcp_test_upstream_count_open (f->server) == 0);

  fixture_call (f, "GET", "/");
  fixture_assert_body (f, "next");
}

static void
test_no_limit_but_ours (Fixture *f, gconstpointer data)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  GAsyncResult *results[30] = { NULL };

  g_object_set (f->upstream, "max-connections", 20, NULL);
  mcp_test_upstream_add_raw (f->server, "", MCP_TEST_THEN_STALL);
  for (gsize i = 0; i < G_N_ELEMENTS (results); i++)
    start (f, "/", cancellable, &results[i]);

  MCP_TEST_WAIT_UNTIL (mcp_test_upstream_count_requests (f->server) >= 20);
  mcp_test_run_for (0.1);
  g_assert_cmpuint (mcp_test_upstream_count_connections (f->server), ==, 20);

  /* The slots that come free must not go to calls that are cancelled too. */
  g_cancellable_cancel (cancellable);
  for (gsize i = 0; i < G_N_ELEMENTS (results); i++)
    assert_cancelled (f, &results[i]);
  MCP_TEST_WAIT_UNTIL (mcp_test_upstream_count_open (f->server) == 0);
  g_assert_cmpuint (mcp_test_upstream_count_requests (f->server), ==, 20);
}

static void
test_many_stalled_calls_leak_nothing (Fixture *f, gconstpointer data)
{
  guint fds = mcp_test_count_fds (0);
  GAsyncResult *results[500] = { NULL };

  g_object_set (f->upstream, "read-timeout", SHORT, NULL);
  mcp_test_upstream_add_raw (f->server, "", MCP_TEST_THEN_STALL);
  for (gsize i = 0; i < G_N_ELEMENTS (results); i++)
    start (f, "/", NULL, &results[i]);

  for (gsize i = 0; i < G_N_ELEMENTS (results); i++)
    {
      g_assert_false (
          mcp_upstream_send_finish (f->upstream, mcp_test_wait_result (&results[i]), NULL));
      g_clear_object (&results[i]);
    }

  /* The circuit breaker answered the queue. */
  g_assert_cmpuint (mcp_test_upstream_count_requests (f->server), <, 50);
  mcp_test_assert_fds_at_most (0, fds);
}

int
main (int argc, char **argv)
{
  fixture_init (&argc, &argv);

  fixture_add ("/upstream/timeout/pool", test_pool, NULL);
  fixture_add ("/upstream/timeout/look-up", test_look_up, NULL);
  fixture_add ("/upstream/timeout/connect", test_connect, NULL);
  fixture_add ("/upstream/timeout/tls-handshake", test_tls_handshake, NULL);
  fixture_add ("/upstream/timeout/write", test_write, NULL);
  fixture_add ("/upstream/timeout/read-status", test_read, "");
  fixture_add ("/upstream/timeout/read-headers", test_read, "HTTP/1.1 200 OK\r\nServer: ");
  fixture_add ("/upstream/timeout/read-body", test_read,
               "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf");
  fixture_add ("/upstream/timeout/drip-ends-at-the-deadline", test_drip_ends_at_the_deadline, NULL);
  fixture_add ("/upstream/queue/cancel", test_cancel, NULL);
  fixture_add ("/upstream/queue/stalled-handshakes-are-few", test_stalled_handshakes, NULL);
  fixture_add ("/upstream/queue/no-limit-but-ours", test_no_limit_but_ours, NULL);
  fixture_add ("/upstream/queue/many-stalled-calls-leak-nothing",
               test_many_stalled_calls_leak_nothing, NULL);

  return g_test_run ();
}
