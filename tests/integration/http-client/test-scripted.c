/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

/* The HTTP client against a server whose every response is written here. The client counts its
 * request ids from 1. */

#include "http/client/mcp-http-endpoint-private.h"
#include "mcp-test-upstream.h"
#include "mcp-test.h"

#define JSON "Content-Type: application/json\r\n"
#define STREAM "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nConnection: close\r\n\r\n"
#define DONE "{'content': [{'type': 'text', 'text': 'done'}]}"
#define DONE_EVENT(id) "data: {\"jsonrpc\":\"2.0\",\"id\":" #id ",\"result\":{\"content\":[]}}\n\n"

typedef struct
{
  McpTestUpstream *server;
  McpHttpEndpoint *endpoint;
  McpClient *client;
  McpCall *call;
} Fixture;

static void
set_up (Fixture *f, gconstpointer revision)
{
  f->server = mcp_test_upstream_new ();
  f->endpoint =
      mcp_http_endpoint_new (mcp_test_upstream_get_url (f->server, "/mcp?key=secret"), NULL);
  f->client = mcp_http_endpoint_create_client (f->endpoint);
  f->call = mcp_call_new ();
  g_object_set (f->client, "protocol-version", revision, "probe-timeout", 60.0, "max-message-size",
                100000, NULL);
}

static void
tear_down (Fixture *f, gconstpointer revision)
{
  g_object_add_weak_pointer (G_OBJECT (f->client), (gpointer *) &f->client);
  g_object_unref (f->client);
  MCP_TEST_WAIT_UNTIL (f->client == NULL && mcp_test_upstream_count_open (f->server) == 0);
  g_object_unref (f->call);
  g_object_unref (f->endpoint);
  mcp_test_upstream_free (f->server);
}

static void
add_json (Fixture *f, guint status, const char *headers, const char *json)
{
  g_autofree char *body = mcp_test_json_requote (json);

  mcp_test_upstream_add_reply (f->server, status, headers, body, -1);
}

static void
add_result (Fixture *f, guint id, const char *result)
{
  g_autofree char *json =
      g_strdup_printf ("{'jsonrpc': '2.0', 'id': %u, 'result': %s}", id, result);

  add_json (f, 200, JSON, json);
}

static void
add_discovery (Fixture *f, guint id)
{
  add_result (f, id, "{'supportedVersions': ['2026-07-28'], 'capabilities': {'tools': {}}}");
}

static void
add_handshake (Fixture *f, guint id, const char *session)
{
  g_autofree char *headers = g_strdup_printf (JSON "Mcp-Session-Id: %s\r\n", session);
  g_autofree char *json = g_strdup_printf ("{'jsonrpc': '2.0', 'id': %u, 'result': "
                                           "{'protocolVersion': '2025-11-25', 'capabilities': {}}}",
                                           id);

  add_json (f, 200, headers, json);
  add_json (f, 202, "", "");
}

static void
assert_request (Fixture *f, guint index, const char *start, const char *part)
{
  const char *request = mcp_test_upstream_get_request (f->server, index);

  g_assert_true (g_str_has_prefix (request, start));
  mcp_assert_contains (request, part);
}

static void
assert_requests (Fixture *f, guint count)
{
  g_assert_cmpuint (mcp_test_upstream_count_requests (f->server), ==, count);
}

static void
assert_works (Fixture *f, const char *tool, const char *json)
{
  g_autoptr (JsonNode) arguments = mcp_test_json_parse (json);
  g_autoptr (GError) error = NULL;
  g_autoptr (McpResult) result =
      mcp_client_call_tool (f->client, tool, arguments, f->call, NULL, &error);

  g_assert_no_error (error);
  g_assert_nonnull (result);
}

static void
assert_fails (Fixture *f, McpClientError code, const char *part)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (mcp_client_call_tool (f->client, "work", NULL, f->call, NULL, &error));
  g_assert_error (error, MCP_CLIENT_ERROR, (int) code);
  mcp_assert_contains (error->message, part);
  g_assert_null (strstr (error->message, "secret"));
}

static void
test_bad_input (void)
{
  g_autoptr (McpHttpEndpoint) endpoint = mcp_http_endpoint_new ("http://127.0.0.1/", NULL);

  g_assert_null (mcp_http_endpoint_new ("localhost/mcp", NULL));
  g_assert_null (mcp_http_endpoint_new ("file:///mcp", NULL));
  g_assert_false (mcp_http_endpoint_set_header (endpoint, "A", "b\r\nC: d", NULL));
  g_assert_false (mcp_http_endpoint_set_header (endpoint, "A b", "c", NULL));
}

static void
test_headers (Fixture *f, gconstpointer data)
{
  g_assert_true (mcp_http_endpoint_set_header (f->endpoint, "X-Api-Key", "secret", NULL));
  add_discovery (f, 1);
  add_result (f, 2, DONE);
  assert_works (f, "a\r\nb", "{}");

  assert_request (f, 0, "POST /mcp?key=secret ", "Mcp-Method: server/discover\r\n");
  assert_request (f, 1, "POST", "MCP-Protocol-Version: 2026-07-28\r\n");
  assert_request (f, 1, "POST", "Mcp-Name: =?base64?YQ0KYg==?=\r\n");
  assert_request (f, 1, "POST", "X-Api-Key: secret\r\n");
  g_assert_cmpuint (mcp_test_upstream_count_connections (f->server), ==, 1);
}

static void
test_learns_headers (Fixture *f, gconstpointer data)
{
  add_discovery (f, 1);
  add_json (f, 400, JSON,
            "{'jsonrpc': '2.0', 'id': 2, 'error': {'code': -32020, 'message': 'No'}}");
  add_result (f, 3,
              "{'tools': [{'name': 'work', 'inputSchema': {'type': 'object', 'properties': {'n': "
              "{'type': 'integer', 'x-mcp-header': 'N'}}}}]}");
  add_result (f, 4, DONE);

  assert_works (f, "work", "{'n': 7.0}");
  assert_request (f, 3, "POST", "Mcp-Param-N: 7\r\n");
}

static void
test_falls_back_to_handshake (Fixture *f, gconstpointer data)
{
  add_json (f, 400, JSON,
            "{'jsonrpc': '2.0', 'id': null, 'error': {'code': -32000, 'message': 'No'}}");
  add_handshake (f, 2, "s1");
  add_result (f, 3, DONE);
  add_json (f, 405, "", "");

  assert_works (f, "work", "{}");
  g_assert_true (mcp_client_close (f->client, NULL, NULL));
  assert_request (f, 2, "POST", "notifications/initialized");
  assert_request (f, 3, "POST", "Mcp-Session-Id: s1\r\n");
  assert_request (f, 3, "POST", "MCP-Protocol-Version: 2025-11-25\r\n");
  assert_request (f, 4, "DELETE", "Mcp-Session-Id: s1\r\n");
}

static void
test_not_an_endpoint (Fixture *f, gconstpointer data)
{
  add_json (f, 404, "", "<html>");
  assert_fails (f, MCP_CLIENT_ERROR_REFUSED, "HTTP 404");
  mcp_assert_json (mcp_call_get_error_data (f->call), "status", "404");
  assert_requests (f, 3);
}

static void
test_unreachable_then_back (Fixture *f, gconstpointer data)
{
  g_autofree char *url = g_strdup_printf ("http://127.0.0.1:%u/", mcp_test_find_free_port ());
  g_autoptr (McpHttpEndpoint) endpoint = mcp_http_endpoint_new (url, NULL);
  g_autoptr (McpClient) client = mcp_http_endpoint_create_client (endpoint);
  g_autoptr (GError) error = NULL;

  g_assert_false (mcp_client_open (client, NULL, NULL, &error));
  g_assert_error (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_UNREACHABLE);

  add_json (f, 401, "", "");
  add_discovery (f, 2);
  add_result (f, 3, DONE);
  assert_fails (f, MCP_CLIENT_ERROR_UNAUTHORIZED, "401");
  assert_works (f, "work", "{}");
}

static void
test_bad_responses (Fixture *f, gconstpointer data)
{
  add_discovery (f, 1);
  add_json (f, 202, "", "");
  add_json (f, 200, JSON, "{'jsonrpc': ");
  add_json (f, 502, "", "Bad gateway");
  mcp_test_upstream_add_raw (f->server, "", MCP_TEST_THEN_CLOSE);
  mcp_test_upstream_add_raw (f->server, STREAM "id: 1\ndata: \n\n", MCP_TEST_THEN_CLOSE);
  mcp_test_upstream_add_raw (
      f->server,
      "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: "
      "chunked\r\n\r\n3\r\n:\n\n\r\n",
      MCP_TEST_THEN_CLOSE);
  mcp_test_upstream_add_raw (f->server, "HTTP/1.1 401 No\r\nConnection: close\r\n\r\n",
                             MCP_TEST_THEN_FLOOD);
  mcp_test_upstream_add_raw (f->server, STREAM DONE_EVENT (9), MCP_TEST_THEN_STALL);

  assert_fails (f, MCP_CLIENT_ERROR_INVALID_REPLY, "202");
  assert_fails (f, MCP_CLIENT_ERROR_INVALID_REPLY, "no reply");
  assert_fails (f, MCP_CLIENT_ERROR_REFUSED, "502");
  assert_fails (f, MCP_CLIENT_ERROR_DISCONNECTED, "broke");
  assert_fails (f, MCP_CLIENT_ERROR_DISCONNECTED, "ended with no reply");
  assert_fails (f, MCP_CLIENT_ERROR_DISCONNECTED, "ended with no reply");
  assert_fails (f, MCP_CLIENT_ERROR_INVALID_REPLY, "100000 bytes");
  assert_works (f, "work", "{}");

  /* None of them was sent twice, and a stream that stays open after its reply is dropped. */
  assert_requests (f, 9);
  MCP_TEST_WAIT_UNTIL (mcp_test_upstream_count_open (f->server) == 0);
}

static void
test_redirects (Fixture *f, gconstpointer data)
{
  g_autoptr (McpTestUpstream) other = mcp_test_upstream_new ();

  add_discovery (f, 1);
  mcp_test_upstream_add_redirect (f->server, 307, "/mcp/");
  add_result (f, 2, DONE);
  mcp_test_upstream_add_redirect (f->server, 307, mcp_test_upstream_get_url (other, "/"));
  mcp_test_upstream_add_redirect (f->server, 308, "/mcp");

  assert_works (f, "work", "{}");
  assert_request (f, 2, "POST /mcp/ ", "tools/call");
  assert_fails (f, MCP_CLIENT_ERROR_UNREACHABLE, "another origin");
  assert_fails (f, MCP_CLIENT_ERROR_UNREACHABLE, "more than 5");
  g_assert_cmpuint (mcp_test_upstream_count_connections (other), ==, 0);
}

static void
test_resumes (Fixture *f, gconstpointer data)
{
  add_handshake (f, 1, "s1");
  mcp_test_upstream_add_raw (f->server, STREAM "id: a\nretry: 10\ndata: \n\n", MCP_TEST_THEN_CLOSE);
  mcp_test_upstream_add_raw (f->server, STREAM "id: b\ndata: \n\nid: c\ndata: {\"json",
                             MCP_TEST_THEN_CLOSE);
  mcp_test_upstream_add_raw (f->server, STREAM DONE_EVENT (2), MCP_TEST_THEN_CLOSE);

  assert_works (f, "work", "{}");
  assert_request (f, 3, "GET", "Last-Event-ID: a\r\n");
  assert_request (f, 4, "GET", "Last-Event-ID: b\r\n");
}

static void
test_resuming_has_an_end (Fixture *f, gconstpointer data)
{
  add_handshake (f, 1, "s1");
  mcp_test_upstream_add_raw (f->server, STREAM, MCP_TEST_THEN_CLOSE);
  mcp_test_upstream_add_raw (f->server, STREAM "id: a\ndata: \n\n", MCP_TEST_THEN_CLOSE);

  assert_fails (f, MCP_CLIENT_ERROR_DISCONNECTED, "ended with no reply");
  assert_requests (f, 3);
  assert_fails (f, MCP_CLIENT_ERROR_DISCONNECTED, "ended with no reply");
  for (guint i = 4; i < mcp_test_upstream_count_requests (f->server); i++)
    assert_request (f, i, "GET", "Last-Event-ID: a\r\n");
}

static void
test_old_session (Fixture *f, gconstpointer data)
{
  add_handshake (f, 1, "s1");
  add_json (f, 404, "", "");
  add_handshake (f, 3, "s2");
  add_result (f, 4, DONE);
  add_json (f, 404, "", "");
  add_handshake (f, 6, "s3");
  add_json (f, 404, "", "");

  assert_works (f, "work", "{}");
  g_assert_null (strstr (mcp_test_upstream_get_request (f->server, 3), "Mcp-Session-Id"));
  assert_request (f, 5, "POST", "Mcp-Session-Id: s2\r\n");
  assert_fails (f, MCP_CLIENT_ERROR_UNREACHABLE, "session");
  assert_requests (f, 10);
}

static void
test_call_that_may_have_run (Fixture *f, gconstpointer data)
{
  add_handshake (f, 1, "s1");
  mcp_test_upstream_add_raw (f->server, STREAM "id: a\ndata: \n\n", MCP_TEST_THEN_CLOSE);
  add_json (f, 404, "", "");
  add_handshake (f, 3, "s2");
  add_result (f, 4, DONE);

  assert_fails (f, MCP_CLIENT_ERROR_DISCONNECTED, "forgot the session");
  assert_works (f, "other", "{}");
  assert_request (f, 6, "POST", "\"other\"");
  assert_requests (f, 7);
}

static void
test_old_transport_stays_on_origin (Fixture *f, gconstpointer data)
{
  g_autoptr (McpTestUpstream) other = mcp_test_upstream_new ();
  g_autofree char *stream = g_strdup_printf (STREAM "event: endpoint\ndata: %s\n\n",
                                             mcp_test_upstream_get_url (other, "/"));

  add_json (f, 405, "", "");
  mcp_test_upstream_add_raw (f->server, stream, MCP_TEST_THEN_STALL);
  assert_fails (f, MCP_CLIENT_ERROR_UNREACHABLE, "another origin");
  g_assert_cmpuint (mcp_test_upstream_count_connections (other), ==, 0);
}

/* An authorizer whose token is the number of renewals, which the test completes. */

#define TEST_TYPE_AUTHORIZER (test_authorizer_get_type ())
G_DECLARE_FINAL_TYPE (TestAuthorizer, test_authorizer, TEST, AUTHORIZER, GObject)

struct _TestAuthorizer
{
  GObject parent_instance;
  guint renewals;
  GTask *pending;
  gboolean may_ask;
};

static void
sign (McpHttpAuthorizer *self, SoupMessage *message)
{
  g_autofree char *value = g_strdup_printf ("Bearer %u", TEST_AUTHORIZER (self)->renewals);

  soup_message_headers_replace (soup_message_get_request_headers (message), "Authorization", value);
}

static void
renew_async (McpHttpAuthorizer *self,
             SoupMessage *refused,
             gboolean may_ask,
             GCancellable *cancellable,
             GAsyncReadyCallback callback,
             gpointer user_data)
{
  g_assert_cmpstr (soup_message_headers_get_one (soup_message_get_response_headers (refused),
                                                 "WWW-Authenticate"),
                   ==, "Bearer");
  TEST_AUTHORIZER (self)->may_ask = may_ask;
  TEST_AUTHORIZER (self)->pending = g_task_new (self, cancellable, callback, user_data);
}

static gboolean
renew_finish (McpHttpAuthorizer *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}

static void
authorizer_iface_init (McpHttpAuthorizerInterface *iface)
{
  iface->sign = sign;
  iface->renew_async = renew_async;
  iface->renew_finish = renew_finish;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (TestAuthorizer,
                               test_authorizer,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (MCP_TYPE_HTTP_AUTHORIZER,
                                                      authorizer_iface_init))

static void
test_authorizer_class_init (TestAuthorizerClass *klass)
{
}

static void
test_authorizer_init (TestAuthorizer *self)
{
}

static void
grant (TestAuthorizer *self, double after_seconds)
{
  g_autoptr (GTask) task = NULL;

  MCP_TEST_WAIT_UNTIL (self->pending != NULL);
  task = g_steal_pointer (&self->pending);
  mcp_test_run_for (after_seconds);
  self->renewals++;
  g_task_return_boolean (task, TRUE);
}

static void
test_stream_outlasts_a_login (Fixture *f, gconstpointer data)
{
  g_autoptr (TestAuthorizer) authorizer = g_object_new (TEST_TYPE_AUTHORIZER, NULL);

  mcp_http_endpoint_set_authorizer (f->endpoint, MCP_HTTP_AUTHORIZER (authorizer));
  add_handshake (f, 1, "s");
  mcp_test_upstream_add_raw (f->server, STREAM, MCP_TEST_THEN_CLOSE);
  add_json (f, 401, "WWW-Authenticate: Bearer\r\n", "");
  mcp_test_upstream_add_raw (f->server, STREAM, MCP_TEST_THEN_STALL);

  mcp_client_accept_questions (f->client, MCP_QUESTION_KIND_ROOTS);
  g_assert_true (mcp_client_open (f->client, NULL, NULL, NULL));
  MCP_TEST_WAIT_UNTIL (authorizer->pending != NULL);
  g_assert_false (authorizer->may_ask);
  g_task_return_new_error (authorizer->pending, G_IO_ERROR, G_IO_ERROR_FAILED, "Expired");
  g_clear_object (&authorizer->pending);

  MCP_TEST_WAIT_UNTIL (mcp_test_upstream_count_requests (f->server) == 5);
  assert_request (f, 4, "GET", "Mcp-Session-Id: s\r\n");
}

static void
test_authorization (Fixture *f, gconstpointer data)
{
  g_autoptr (TestAuthorizer) authorizer = g_object_new (TEST_TYPE_AUTHORIZER, NULL);
  g_autoptr (GAsyncResult) opened = NULL;
  g_autoptr (GAsyncResult) pinged = NULL;
  g_autoptr (GError) error = NULL;

  mcp_http_endpoint_set_authorizer (f->endpoint, MCP_HTTP_AUTHORIZER (authorizer));
  add_json (f, 401, "WWW-Authenticate: Bearer\r\n", "");
  add_discovery (f, 1);
  add_json (f, 403, "WWW-Authenticate: Bearer\r\n", "");

  mcp_call_set_timeout (f->call, 2);
  mcp_client_open_async (f->client, f->call, NULL, mcp_test_store_result, &opened);
  grant (authorizer, 2.1);
  g_assert_true (mcp_client_open_finish (f->client, mcp_test_wait_result (&opened), NULL));
  assert_request (f, 1, "POST", "Authorization: Bearer 1\r\n");

  mcp_client_ping_async (f->client, NULL, NULL, mcp_test_store_result, &pinged);
  for (guint i = 0; i < 3; i++)
    grant (authorizer, 0);
  g_assert_false (mcp_client_ping_finish (f->client, mcp_test_wait_result (&pinged), &error));
  g_assert_error (error, MCP_CLIENT_ERROR, MCP_CLIENT_ERROR_UNAUTHORIZED);
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *name;
    const char *revision;
    void (*func) (Fixture *f, gconstpointer data);
  } tests[] = {
    { "headers", NULL, test_headers },
    { "learns-headers", NULL, test_learns_headers },
    { "falls-back-to-handshake", NULL, test_falls_back_to_handshake },
    { "not-an-endpoint", NULL, test_not_an_endpoint },
    { "unreachable-then-back", NULL, test_unreachable_then_back },
    { "bad-responses", NULL, test_bad_responses },
    { "redirects", NULL, test_redirects },
    { "authorization", NULL, test_authorization },
    { "stream-outlasts-a-login", MCP_TEST_HANDSHAKE, test_stream_outlasts_a_login },
    { "resumes", MCP_TEST_HANDSHAKE, test_resumes },
    { "resuming-has-an-end", MCP_TEST_HANDSHAKE, test_resuming_has_an_end },
    { "old-session", MCP_TEST_HANDSHAKE, test_old_session },
    { "call-that-may-have-run", MCP_TEST_HANDSHAKE, test_call_that_may_have_run },
    { "old-transport-stays-on-origin", MCP_TEST_HANDSHAKE, test_old_transport_stays_on_origin },
  };

  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/http-client/scripted/bad-input", test_bad_input);

  for (gsize i = 0; i < G_N_ELEMENTS (tests); i++)
    {
      g_autofree char *path = g_strconcat ("/http-client/scripted/", tests[i].name, NULL);

      g_test_add (path, Fixture, tests[i].revision, set_up, tests[i].func, tear_down);
    }

  return g_test_run ();
}
