/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "fixture.h"

static void
get (Fixture *f, const char *host, guint16 port, const char *path)
{
  g_autofree char *url = g_strdup_printf ("https://%s:%u%s", host, port, path);

  fixture_call (f, "GET", url);
}

/* More at once than may begin their handshakes together. */
static void
get_many (Fixture *f, guint16 port)
{
  g_autofree char *url = g_strdup_printf ("https://127.0.0.1:%u/count", port);
  GAsyncResult *results[20] = { NULL };

  g_object_set (f->upstream, "max-connections", (guint) G_N_ELEMENTS (results), NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (results); i++)
    {
      fixture_prepare (f, "GET", url);
      mcp_upstream_send_async (f->upstream, f->call, NULL, mcp_test_store_result, &results[i]);
    }
  for (gsize i = 0; i < G_N_ELEMENTS (results); i++)
    {
      g_assert_true (
          mcp_upstream_send_finish (f->upstream, mcp_test_wait_result (&results[i]), NULL));
      g_object_unref (results[i]);
    }
}

static void
test_tls (Fixture *f, gconstpointer data)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_autoptr (McpTestNginx) nginx = NULL;
  g_autoptr (GTlsDatabase) authorities = NULL;
  g_autofree char *config = NULL;
  g_autofree char *text = g_strnfill (200000, 'a');
  guint16 port = mcp_test_find_free_port ();

  if (!mcp_test_dir_write_certificate (dir))
    return;

  mcp_test_dir_write (dir, "big.txt", text);
  config = g_strdup_printf ("listen 127.0.0.1:%u ssl http2; root %s;"
                            "ssl_certificate %s/cert.pem; ssl_certificate_key %s/key.pem;"
                            "gzip on; gzip_types *;"
                            "location /count { return 200 $connection_requests; }"
                            "location /plain { return 302 %s; }"
                            "location /proxy { proxy_pass %s; proxy_buffering off; gzip off; }",
                            port, dir, dir, dir, mcp_test_upstream_get_url (f->server, "/"),
                            mcp_test_upstream_get_url (f->server, ""));
  nginx = mcp_test_nginx_start (NULL, config);
  if (nginx == NULL)
    return;

  get (f, "127.0.0.1", port, "/count");
  fixture_assert_failure (f, MCP_ERROR_UPSTREAM_ERROR, "{'phase': 'connect', 'retryable': false}");

  authorities = g_tls_file_database_new (mcp_test_dir_path (dir, "cert.pem"), NULL);
  g_object_set (f->upstream, "tls-database", authorities, NULL);

  /* The certificate is not for that name. */
  get (f, "loopback.test", port, "/count");
  fixture_assert_failure (f, MCP_ERROR_UPSTREAM_ERROR, "{'phase': 'connect', 'retryable': false}");

  get (f, "127.0.0.1", port, "/big.txt");
  fixture_assert_body (f, text);
  g_assert_cmpstr (soup_message_headers_get_one (mcp_upstream_call_get_response_headers (f->call),
                                                 "Content-Encoding"),
                   ==, "gzip");
  get (f, "127.0.0.1", port, "/count");
  fixture_assert_body (f, "2");
  get_many (f, port);

  get (f, "127.0.0.1", port, "/plain");
  mcp_assert_contains (f->error->message, "from https to http");

  mcp_test_upstream_add_raw (f->server,
                             "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n5\r\nhello\r\n",
                             MCP_TEST_THEN_CLOSE);
  get (f, "127.0.0.1", port, "/proxy");
  fixture_assert_failure (f, MCP_ERROR_UPSTREAM_ERROR, "{'phase': 'read'}");

  mcp_test_upstream_add_raw (f->server, "HTTP/1.1 200 OK\r\n\r\nhello", MCP_TEST_THEN_STALL);
  g_object_set (f->upstream, "read-timeout", 0.3, NULL);
  get (f, "127.0.0.1", port, "/proxy");
  fixture_assert_failure (f, MCP_ERROR_TIMEOUT, "{'phase': 'read'}");
  MCP_TEST_WAIT_UNTIL (mcp_test_upstream_count_open (f->server) == 0);
}

int
main (int argc, char **argv)
{
  fixture_init (&argc, &argv);

  fixture_add ("/upstream/nginx/tls", test_tls, NULL);

  return g_test_run ();
}
