/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "fixture.h"

#define OK "HTTP/1.1 200 OK\r\n"
#define CHUNKED OK "Transfer-Encoding: chunked\r\n\r\n"
#define GZIP "Content-Encoding: gzip\r\n"

static GBytes *
gzip (const char *text)
{
  g_autoptr (GZlibCompressor) compressor =
      g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP, -1);
  g_autoptr (GOutputStream) memory = g_memory_output_stream_new_resizable ();
  g_autoptr (GOutputStream) stream =
      g_converter_output_stream_new (memory, G_CONVERTER (compressor));

  g_assert_true (g_output_stream_write_all (stream, text, strlen (text), NULL, NULL, NULL));
  g_assert_true (g_output_stream_close (stream, NULL, NULL));
  return g_memory_output_stream_steal_as_bytes (G_MEMORY_OUTPUT_STREAM (memory));
}

static void
test_whole (Fixture *f, gconstpointer reply)
{
  mcp_test_upstream_add_raw (f->server, reply, MCP_TEST_THEN_CLOSE);
  fixture_call (f, "GET", "/");
  fixture_assert_body (f, "hello");
  g_assert_cmpuint (mcp_upstream_call_get_status (f->call), ==, 200);
}

static void
test_cut (Fixture *f, gconstpointer reply)
{
  mcp_test_upstream_add_raw (f->server, reply, MCP_TEST_THEN_CLOSE);
  fixture_call (f, "GET", "/");
  fixture_assert_failure (f, MCP_ERROR_UPSTREAM_ERROR, "{'phase': 'read', 'retryable': true}");
  g_assert_null (mcp_upstream_call_get_response_body (f->call));
}

static void
test_head_has_no_body (Fixture *f, gconstpointer data)
{
  mcp_test_upstream_add_raw (f->server, OK GZIP "Content-Length: 9\r\n\r\n",
                             MCP_TEST_THEN_KEEP_ALIVE);
  fixture_call (f, "HEAD", "/");
  fixture_assert_body (f, "");
}

static void
test_limit_applies_after_decompression (Fixture *f, gconstpointer data)
{
  g_autofree char *text = g_strnfill (1 << 20, 'a');
  g_autoptr (GBytes) packed = gzip (text);

  mcp_test_upstream_add_reply (f->server, 200, GZIP, g_bytes_get_data (packed, NULL),
                               g_bytes_get_size (packed));

  g_object_set (f->upstream, "max-bytes", 1 << 20, NULL);
  fixture_call (f, "GET", "/");
  fixture_assert_body (f, text);

  g_object_set (f->upstream, "max-bytes", (1 << 20) - 1, NULL);
  fixture_call (f, "GET", "/");
  fixture_assert_failure (f, MCP_ERROR_TOO_LARGE, "{'retryable': false}");
}

static void
test_bad_compression (Fixture *f, gconstpointer data)
{
  g_autoptr (GBytes) packed = gzip ("hello, hello");

  mcp_test_upstream_add_reply (f->server, 200, GZIP, g_bytes_get_data (packed, NULL),
                               g_bytes_get_size (packed) - 9);
  mcp_test_upstream_add_reply (f->server, 200, GZIP, "not gzip", -1);
  mcp_test_upstream_add_reply (f->server, 200, "Content-Encoding: br\r\n", "?", -1);

  for (guint i = 0; i < 3; i++)
    {
      fixture_call (f, "GET", "/");
      g_assert_error (f->error, MCP_ERROR, MCP_ERROR_UPSTREAM_ERROR);
    }
}

static void
test_endless_body (Fixture *f, gconstpointer data)
{
  g_object_set (f->upstream, "max-bytes", 10000, NULL);
  mcp_test_upstream_add_raw (f->server, OK "\r\n", MCP_TEST_THEN_FLOOD);
  mcp_test_upstream_add_raw (
      f->server, "HTTP/1.1 401 No\r\nWWW-Authenticate: Basic realm=x\r\n\r\n", MCP_TEST_THEN_FLOOD);

  fixture_call (f, "GET", "/");
  fixture_assert_failure (f, MCP_ERROR_TOO_LARGE, "{}");

  fixture_call (f, "GET", "/");
  fixture_assert_failure (f, MCP_ERROR_UPSTREAM_ERROR, "{'status': 401, 'retryable': false}");
  g_assert_cmpuint (g_bytes_get_size (mcp_upstream_call_get_response_body (f->call)), ==, 10000);
  MCP_TEST_WAIT_UNTIL (mcp_test_upstream_count_open (f->server) == 0);
}

static void
test_endless_head (Fixture *f, gconstpointer reply)
{
  mcp_test_upstream_add_raw (f->server, reply, MCP_TEST_THEN_FLOOD);
  fixture_call (f, "GET", "/");
  g_assert_error (f->error, MCP_ERROR, MCP_ERROR_UPSTREAM_ERROR);
}

static void
test_request_stays_one_request (Fixture *f, gconstpointer data)
{
  static const char *const headers[][2] = {
    { "X-A", "a\r\nX-B: b" },
    { "X-A: a\r\nX-B", "b" },
    { "content-length", "0" },
  };

  g_assert_null (
      mcp_upstream_call_new ("GET /x", mcp_test_upstream_get_url (f->server, "/"), NULL));

  mcp_test_upstream_add_reply (f->server, 200, "", "", -1);
  fixture_prepare (f, "patch", "/a b\r\nX-B: b/%2F?q=é%26");
  for (gsize i = 0; i < G_N_ELEMENTS (headers); i++)
    g_assert_false (mcp_upstream_call_set_header (f->call, headers[i][0], headers[i][1], NULL));
  fixture_send (f);

  mcp_assert_contains (mcp_test_upstream_get_request (f->server, 0),
                       "PATCH /a%20b%0D%0AX-B:%20b/%2F?q=%C3%A9%26 HTTP/1.1\r\n");
}

static void
test_posts_share_a_connection (Fixture *f, gconstpointer data)
{
  g_autoptr (GBytes) body = g_bytes_new_static ("data", 4);

  mcp_test_upstream_add_raw (f->server, CHUNKED "2\r\nok\r\n0\r\n\r\n", MCP_TEST_THEN_KEEP_ALIVE);
  for (guint i = 0; i < 5; i++)
    {
      fixture_prepare (f, "POST", "/");
      mcp_upstream_call_set_body (f->call, body);
      fixture_send (f);
      fixture_assert_body (f, "ok");
      mcp_assert_contains (mcp_test_upstream_get_request (f->server, i), "\r\n\r\ndata");
    }

  g_assert_cmpuint (mcp_test_upstream_count_connections (f->server), ==, 1);
}

int
main (int argc, char **argv)
{
  fixture_init (&argc, &argv);

  fixture_add ("/upstream/whole/length", test_whole, OK "Content-Length: 5\r\n\r\nhello");
  fixture_add ("/upstream/whole/chunked", test_whole, CHUNKED "2\r\nhe\r\n3\r\nllo\r\n0\r\n\r\n");
  fixture_add ("/upstream/whole/until-close", test_whole, OK "\r\nhello");
  fixture_add ("/upstream/whole/after-early-hints", test_whole,
               "HTTP/1.1 103 Hints\r\n\r\n" OK "\r\nhello");
  fixture_add ("/upstream/whole/head-has-no-body", test_head_has_no_body, NULL);
  fixture_add ("/upstream/cut/nothing", test_cut, "");
  fixture_add ("/upstream/cut/length", test_cut, OK "Content-Length: 9\r\n\r\nhello");
  fixture_add ("/upstream/cut/length-without-keep-alive", test_cut,
               OK "Connection: close\r\nContent-Length: 9\r\n\r\nhello");
  fixture_add ("/upstream/cut/before-the-first-chunk", test_cut, CHUNKED);
  fixture_add ("/upstream/cut/inside-a-chunk", test_cut, CHUNKED "9\r\nhello");
  fixture_add ("/upstream/cut/at-the-end-of-a-chunk", test_cut, CHUNKED "5\r\nhello");
  fixture_add ("/upstream/cut/between-chunks", test_cut, CHUNKED "5\r\nhello\r\n");
  fixture_add ("/upstream/cut/bad-compression", test_bad_compression, NULL);
  fixture_add ("/upstream/limit/applies-after-decompression",
               test_limit_applies_after_decompression, NULL);
  fixture_add ("/upstream/limit/endless-body", test_endless_body, NULL);
  fixture_add ("/upstream/limit/endless-headers", test_endless_head,
               OK "X-Filler: more and more\r\n");
  fixture_add ("/upstream/limit/endless-interim-responses", test_endless_head,
               "HTTP/1.1 102 Wait\r\n\r\n");
  fixture_add ("/upstream/request/stays-one-request", test_request_stays_one_request, NULL);
  fixture_add ("/upstream/request/posts-share-a-connection", test_posts_share_a_connection, NULL);

  return g_test_run ();
}
