/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Each fault of a server, against both users of the HTTP exchange: an upstream and an MCP client.
 */

#include "fixture.h"

#define LIMIT 10000
#define OK "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n"
#define CHUNKED OK "Transfer-Encoding: chunked\r\n\r\n"
/* 0x2a bytes, and a whole reply to the client's second request. */
#define REPLY "{\"jsonrpc\":\"2.0\",\"id\":2,\"result\":{}}      "

typedef struct
{
  const char *name;
  const char *reply;
  McpTestThen then;
  McpError upstream_error;
  McpClientError client_error;
  const char *cause; /* in both messages */
} Fault;

static const Fault faults[] = {
  { "no-reply", "", MCP_TEST_THEN_CLOSE, MCP_ERROR_UPSTREAM_ERROR, MCP_CLIENT_ERROR_DISCONNECTED,
    "Connection" },
  { "endless-interim-responses", "HTTP/1.1 102 Processing\r\n\r\n", MCP_TEST_THEN_FLOOD,
    MCP_ERROR_UPSTREAM_ERROR, MCP_CLIENT_ERROR_INVALID_REPLY, "interim responses" },
  { "endless-headers", OK "X-Filler: more and more\r\n", MCP_TEST_THEN_FLOOD,
    MCP_ERROR_UPSTREAM_ERROR, MCP_CLIENT_ERROR_DISCONNECTED, "too big" },
  { "endless-body", OK "\r\n", MCP_TEST_THEN_FLOOD, MCP_ERROR_TOO_LARGE,
    MCP_CLIENT_ERROR_INVALID_REPLY, "10000 bytes" },
  { "misdirected-with-a-huge-body", "HTTP/1.1 421 Misdirected\r\nContent-Length: 400000000\r\n\r\n",
    MCP_TEST_THEN_FLOOD, MCP_ERROR_UPSTREAM_ERROR, MCP_CLIENT_ERROR_REFUSED, " 421" },
  { "moved", "HTTP/1.1 301 Moved\r\nLocation: /v2/new?key=secret\r\n\r\n", MCP_TEST_THEN_FLOOD,
    MCP_ERROR_UPSTREAM_ERROR, MCP_CLIENT_ERROR_REFUSED, "/v2/new" },
  { "found", "HTTP/1.1 302 Found\r\nLocation: /login\r\nContent-Length: 0\r\n\r\n",
    MCP_TEST_THEN_STALL, MCP_ERROR_UPSTREAM_ERROR, MCP_CLIENT_ERROR_REFUSED, "/login" },
  { "short-of-its-length", OK "Content-Length: 99\r\n\r\n" REPLY, MCP_TEST_THEN_CLOSE,
    MCP_ERROR_UPSTREAM_ERROR, MCP_CLIENT_ERROR_DISCONNECTED, "terminated" },
  { "short-without-keep-alive", OK "Connection: close\r\nContent-Length: 99\r\n\r\n" REPLY,
    MCP_TEST_THEN_CLOSE, MCP_ERROR_UPSTREAM_ERROR, MCP_CLIENT_ERROR_DISCONNECTED, "terminated" },
  { "cut-inside-a-chunk", CHUNKED "99\r\n" REPLY, MCP_TEST_THEN_CLOSE, MCP_ERROR_UPSTREAM_ERROR,
    MCP_CLIENT_ERROR_DISCONNECTED, "terminated" },
  { "cut-between-chunks", CHUNKED "2a\r\n" REPLY "\r\n", MCP_TEST_THEN_CLOSE,
    MCP_ERROR_UPSTREAM_ERROR, MCP_CLIENT_ERROR_DISCONNECTED, "terminated" },
  { "not-gzip", OK "Content-Encoding: gzip\r\n\r\n" REPLY, MCP_TEST_THEN_STALL,
    MCP_ERROR_UPSTREAM_ERROR, MCP_CLIENT_ERROR_INVALID_REPLY, "decompressed" },
  { "unknown-encoding", OK "Content-Encoding: br\r\n\r\n" REPLY, MCP_TEST_THEN_STALL,
    MCP_ERROR_UPSTREAM_ERROR, MCP_CLIENT_ERROR_INVALID_REPLY, "Content-Encoding" },
};

/* The first request succeeds, so that the fault meets a connection that is used again. That is
 * when libsoup is most ready to repeat a request. */
static void
script (Fixture *f, const Fault *fault)
{
  g_autofree char *discovery =
      mcp_test_json_requote ("{'jsonrpc': '2.0', 'id': 1, 'result': {'supportedVersions': "
                             "['2026-07-28'], 'capabilities': {}}}");

  mcp_test_upstream_add_reply (f->server, 200, "Content-Type: application/json\r\n", discovery, -1);
  mcp_test_upstream_add_raw (f->server, fault->reply, fault->then);
}

static void
assert_aftermath (Fixture *f, const Fault *fault)
{
  mcp_assert_contains (f->error->message, fault->cause);
  g_assert_null (strstr (f->error->message, "secret"));

  MCP_TEST_WAIT_UNTIL (mcp_test_upstream_count_open (f->server) == 0);
  g_assert_cmpuint (mcp_test_upstream_count_requests (f->server), ==, 2);
  g_assert_cmpuint (mcp_test_upstream_count_connections (f->server), ==, 1);
}

static void
test_upstream (Fixture *f, gconstpointer data)
{
  const Fault *fault = data;

  script (f, fault);
  mcp_upstream_set_max_bytes (f->upstream, LIMIT);
  mcp_upstream_set_retries (f->upstream, 3);
  fixture_call (f, "POST", "/?key=secret");
  g_assert_no_error (f->error);

  fixture_call (f, "POST", "/?key=secret");
  fixture_assert_failure (f, fault->upstream_error, "{'retryable': false}");
  assert_aftermath (f, fault);
}

static void
test_client (Fixture *f, gconstpointer data)
{
  const Fault *fault = data;
  g_autoptr (McpHttpEndpoint) endpoint =
      mcp_http_endpoint_new (mcp_test_upstream_get_url (f->server, "/?key=secret"), NULL);
  g_autoptr (McpClient) client = mcp_http_endpoint_create_client (endpoint);

  script (f, fault);
  g_object_set (client, "probe-timeout", 60.0, "max-message-size", LIMIT, NULL);

  g_assert_null (mcp_client_call_tool (client, "work", NULL, NULL, NULL, &f->error));
  g_assert_error (f->error, MCP_CLIENT_ERROR, (int) fault->client_error);
  assert_aftermath (f, fault);
}

int
main (int argc, char **argv)
{
  fixture_init (&argc, &argv);

  for (gsize i = 0; i < G_N_ELEMENTS (faults); i++)
    {
      g_autofree char *upstream = g_strconcat ("/faults/upstream/", faults[i].name, NULL);
      g_autofree char *client = g_strconcat ("/faults/client/", faults[i].name, NULL);

      fixture_add (upstream, test_upstream, &faults[i]);
      fixture_add (client, test_client, &faults[i]);
    }

  return g_test_run ();
}
