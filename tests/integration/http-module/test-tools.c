/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <signal.h>
#include <string.h>

#include "fixture.h"

/* A plugin with the one tool "call", whose arguments a, b and c take any value. */
#define MANIFEST(settings, keys)                                                               \
  "{'module': 'http', 'settings': {'base_url': '${API}/v1/'" settings "}, 'tools': {'call': {" \
  "'description': 'Test', 'inputSchema': {'type': 'object', 'properties': "                    \
  "{'a': {}, 'b': {}, 'c': {}}}, " keys "}}}"

#define AUTHORIZED ", 'headers': {'Authorization': 'Bearer ${TOKEN}', 'Accept': 'application/json'}"

static void
serve (Fixture *f, const char *manifest)
{
  fixture_serve (f, MCP_TEST_STATELESS, manifest);
}

static JsonNode *
call (Fixture *f, const char *arguments)
{
  return mcp_test_peer_call (f->peer, "call", "%s", arguments);
}

static void
test_json_reply (Fixture *f, gconstpointer revision)
{
  mcp_test_upstream_add_reply (f->api, 200, JSON_TYPE, "{\"temperature\": 21.5}", -1);
  mcp_test_upstream_add_reply (f->api, 200, JSON_TYPE, "[18446744073709551615]", -1);
  fixture_serve (f, revision,
                 MANIFEST (AUTHORIZED, "'path': '/current', 'query': {'city': '{a}'}"));

  mcp_assert_json (call (f, "{'a': 'Oslo'}"), "result.structuredContent", "{'temperature': 21.5}");
  mcp_assert_contains (fixture_get_request (f), "GET /v1/current?city=Oslo HTTP/1.1\r\n");
  mcp_assert_contains (fixture_get_request (f), "\r\nAuthorization: Bearer " TOKEN "\r\n");

  mcp_assert_json_string (call (f, "{}"), "result.content[0].text", "[18446744073709551615]");
}

static void
test_other_replies (Fixture *f, gconstpointer data)
{
  JsonNode *reply;

  mcp_test_upstream_add_reply (f->api, 200, "Content-Type: image/png\r\n", "\x89PNG", -1);
  mcp_test_upstream_add_reply (f->api, 200, "Content-Type: text/plain; charset=ISO-8859-1\r\n",
                               "caf\xe9", -1);
  mcp_test_upstream_add_reply (f->api, 200, "Content-Type: text/html\r\n",
                               "<meta charset=koi8-r>\xd1", -1);
  mcp_test_upstream_add_reply (f->api, 200, "Content-Type: text/plain; charset=none\r\n",
                               "a\0\xff"
                               "b",
                               4);
  mcp_test_upstream_add_reply (f->api, 200, "Content-Type: application/pdf\r\n", "\0\xff", 2);
  mcp_test_upstream_add_reply (f->api, 200, JSON_TYPE, "{broken", -1);
  mcp_test_upstream_add_reply (f->api, 201, "Location: /v1/7\r\n", "", -1);
  serve (f, MANIFEST ("", "'path': '/'"));

  mcp_assert_json (call (f, "{}"), "result.content",
                   "[{'type': 'image', 'mimeType': 'image/png', 'data': 'iVBORw=='}]");
  mcp_assert_json_string (call (f, "{}"), "result.content[0].text", "café");
  mcp_assert_json_contains (call (f, "{}"), "result.content[0].text", "я");
  mcp_assert_json_string (call (f, "{}"), "result.content[0].text", "a\uFFFD\uFFFDb");
  mcp_assert_json_includes (call (f, "{}"), "result.content[0].resource",
                            "{'mimeType': 'application/pdf', 'blob': 'AP8='}");

  reply = call (f, "{}");
  mcp_assert_json_string (reply, "result.content[0].text", "{broken");
  mcp_assert_json_absent (reply, "result.structuredContent");

  mcp_assert_json_contains (call (f, "{}"), "result.content[0].text",
                            "201, with no content. Location: /v1/7");
}

static void
test_path_and_query (Fixture *f, gconstpointer data)
{
  mcp_test_upstream_add_reply (f->api, 200, "", "ok", -1);
  serve (f, MANIFEST ("", "'method': 'DELETE', 'path': '/items/{a}', 'query': {'b': '{b}', 'c': "
                          "'is:{c}', 'n': 5}"));

  call (f, "{'a': '../x?y#z %2e', 'b': ['1&b=2', 'é+'], 'c': '{a}'}");
  mcp_assert_contains (
      fixture_get_request (f),
      "DELETE /v1/items/..%2Fx%3Fy%23z%20%252e?b=1%26b%3D2&b=%C3%A9%2B&c=is%3A%7Ba%7D&n=5 ");
  call (f, "{'a': 7}");
  mcp_assert_contains (fixture_get_request (f), "DELETE /v1/items/7?n=5 ");

  mcp_assert_failure (call (f, "{'a': '..'}"), "invalid_arguments");
  mcp_assert_failure (call (f, "{'a': '.'}"), "invalid_arguments");
  mcp_assert_failure (call (f, "{'a': ''}"), "invalid_arguments");
  mcp_assert_failure (call (f, "{}"), "invalid_arguments");
  g_assert_cmpuint (mcp_test_upstream_count_requests (f->api), ==, 2);
}

static void
test_headers_and_body (Fixture *f, gconstpointer data)
{
  mcp_test_upstream_add_reply (f->api, 200, "", "ok", -1);
  serve (f, MANIFEST ("", "'method': 'POST', 'path': '/', 'headers': {'X-Note': '{c}'}, "
                          "'body': {'text': 'Re: {a}', 'items': '{b}', 'note': '{c}'}"));

  call (f, "{'a': \"\\\",\\\"x\\\":1\", 'b': [1, true]}");
  g_assert_cmpstr (fixture_get_body (f), ==,
                   "{\"text\":\"Re: \\\",\\\"x\\\":1\",\"items\":[1,true]}");
  mcp_assert_contains (fixture_get_request (f), JSON_TYPE);
  g_assert_null (strstr (fixture_get_request (f), "X-Note"));

  call (f, "{'c': 'hello'}");
  mcp_assert_contains (fixture_get_request (f), "\r\nX-Note: hello\r\n");

  mcp_assert_failure (call (f, "{'c': 'a\\r\\nX-Other: b'}"), "invalid_arguments");
  g_assert_cmpuint (mcp_test_upstream_count_requests (f->api), ==, 2);
}

static void
test_secrets (Fixture *f, gconstpointer data)
{
  JsonNode *failure;

  mcp_test_upstream_add_reply (f->api, 401, "", "Bad token " TOKEN " for application/json", -1);
  mcp_test_upstream_add_reply (f->api, 200, JSON_TYPE, "{\"sent\": \"Bearer t0ken\\/of+the-user\"}",
                               -1);
  mcp_test_upstream_add_reply (f->api, 200, "", "/?key=t0ken%2Fof%2Bthe-user", -1);
  serve (f, MANIFEST (AUTHORIZED, "'path': '/', 'query': {'key': '${TOKEN}'}"));

  failure = mcp_assert_failure (call (f, "{}"), "upstream_error");
  mcp_assert_json_includes (
      failure, "",
      "{'status': 401, 'retryable': false, 'body': 'Bad token [redacted] for application/json'}");
  mcp_assert_contains (fixture_get_request (f), "/v1/?key=t0ken%2Fof%2Bthe-user ");

  mcp_assert_json_includes (call (f, "{}"), "result",
                            "{'structuredContent': {'sent': '[redacted]'}}");
  mcp_assert_json_string (call (f, "{}"), "result.content[0].text", "/?key=[redacted]");
}

static void
test_form_body (Fixture *f, gconstpointer data)
{
  mcp_test_upstream_add_reply (f->api, 200, "", "ok", -1);
  serve (f, MANIFEST ("", "'method': 'POST', 'path': '/', 'body': {'text': '{a}', 'absent': '{b}'},"
                          "'content_type': 'application/x-www-form-urlencoded'"));

  call (f, "{'a': 'x&y=é'}");
  g_assert_cmpstr (fixture_get_body (f), ==, "text=x%26y%3D%C3%A9");
  mcp_assert_contains (fixture_get_request (f),
                       "Content-Type: application/x-www-form-urlencoded\r\n");
}

static void
test_pool_timeout (Fixture *f, gconstpointer data)
{
  gint64 holder;

  mcp_test_upstream_add_raw (f->api, "", MCP_TEST_THEN_STALL);
  serve (f, MANIFEST (", 'timeouts': {'pool': 0.1}, 'max_connections': 1", "'path': '/'"));

  holder = mcp_test_peer_send_call (f->peer, "call", "{}");
  mcp_assert_json_includes (mcp_assert_failure (call (f, "{}"), "timeout"), "",
                            "{'phase': 'pool', 'timeout_seconds': 0.1}");
  mcp_test_peer_cancel (f->peer, holder);
}

static void
test_circuit_breaker (Fixture *f, gconstpointer data)
{
  JsonNode *failure = NULL;

  mcp_test_upstream_add_reply (f->api, 503, "", "", -1);
  serve (f,
         MANIFEST (", 'retries': 0, 'failure_threshold': 2, 'recovery_time': 1000", "'path': '/'"));

  for (guint i = 0; i < 3; i++)
    failure = mcp_assert_failure (call (f, "{}"), "upstream_error");

  g_assert_cmpuint (mcp_test_upstream_count_requests (f->api), ==, 2);
  g_assert_cmpfloat (mcp_test_json_double (failure, "retry_after_seconds"), >, 900);
}

static void
test_phase_timeout (Fixture *f, gconstpointer data)
{
  JsonNode *failure;

  mcp_test_upstream_add_raw (f->api, "", MCP_TEST_THEN_STALL);
  serve (f, MANIFEST (", 'timeouts': {'read': 0.25}, 'retries': 0", "'path': '/'"));

  failure = mcp_assert_failure (call (f, "{}"), "timeout");
  mcp_assert_json_includes (
      failure, "", "{'tool': 'call', 'phase': 'read', 'timeout_seconds': 0.25, 'retryable': true}");
  mcp_assert_json_contains (failure, "message", "sent nothing for 0.25 s. Safe to retry.");
}

static void
test_deadline_names_the_phase (Fixture *f, gconstpointer data)
{
  mcp_test_upstream_add_raw (f->api, "HTTP/1.1 200 OK\r\n\r\n", MCP_TEST_THEN_DRIP);
  serve (f, MANIFEST ("", "'method': 'POST', 'path': '/', 'timeout': 1.5"));

  mcp_assert_json_includes (mcp_assert_failure (call (f, "{}"), "timeout"), "",
                            "{'phase': 'read', 'retryable': false}");
  MCP_TEST_WAIT_UNTIL (mcp_test_upstream_count_open (f->api) == 0);
}

static void
test_cancel (Fixture *f, gconstpointer data)
{
  gint64 id;

  mcp_test_upstream_add_raw (f->api, "", MCP_TEST_THEN_STALL);
  serve (f, MANIFEST (", 'timeouts': {'read': 600}", "'path': '/', 'timeout': 600"));

  id = mcp_test_peer_send_call (f->peer, "call", "{}");
  MCP_TEST_WAIT_UNTIL (mcp_test_upstream_count_requests (f->api) == 1);
  mcp_test_peer_cancel (f->peer, id);
  MCP_TEST_WAIT_UNTIL (mcp_test_upstream_count_open (f->api) == 0);

  mcp_test_peer_ping (f->peer);
  mcp_test_peer_assert_quiet (f->peer);
}

static void
test_limits (Fixture *f, gconstpointer data)
{
  mcp_test_upstream_add_reply (f->api, 503, "", "", -1);
  mcp_test_upstream_add_reply (f->api, 200, "", "more than ten bytes", -1);
  serve (f, MANIFEST (", 'max_bytes': 10",
                      "'method': 'POST', 'path': '/', 'annotations': {'idempotentHint': true}"));

  mcp_assert_json (mcp_assert_failure (call (f, "{}"), "too_large"), "attempts", "2");
}

static void
test_marked_not_idempotent (Fixture *f, gconstpointer data)
{
  mcp_test_upstream_add_reply (f->api, 503, "", "", -1);
  serve (f, MANIFEST ("", "'path': '/', 'annotations': {'idempotentHint': false}"));

  mcp_assert_json_includes (mcp_assert_failure (call (f, "{}"), "upstream_error"), "",
                            "{'attempts': 1, 'retryable': false}");
}

static void
test_idempotency_key (Fixture *f, gconstpointer data)
{
  mcp_test_upstream_add_reply (f->api, 200, "", "paid", -1);
  serve (f, MANIFEST ("", "'method': 'POST', 'path': '/', 'idempotency': true"));

  call (f, "{}");
  g_assert_null (strstr (fixture_get_request (f), "Idempotency-Key"));
  call (f, "{'idempotency_key': 'order:1'}");
  mcp_assert_contains (fixture_get_request (f), "\r\nIdempotency-Key: order:1\r\n");
  mcp_test_peer_request (f->peer, "tools/call",
                         "{'name': 'call', '_meta': {'mcp-glib/idempotencyKey': 'a\\r\\nb'}}");
  mcp_assert_contains (fixture_get_request (f), "\r\nIdempotency-Key: a%0D%0Ab\r\n");
}

static void
test_fetch (Fixture *f, gconstpointer data)
{
  g_autoptr (McpTestUpstream) other = mcp_test_upstream_new ();
  const char *allowed = mcp_test_upstream_get_url (f->api, "/page");
  const char *unlisted = mcp_test_upstream_get_url (other, "/");

  mcp_test_upstream_add_reply (f->api, 200, "", "a page", -1);
  mcp_test_upstream_add_redirect (f->api, 302, unlisted);
  serve (f, MANIFEST (AUTHORIZED ", 'allow_hosts': ['${API_HOST}']", "'path': '/'"));

  mcp_assert_json_string (mcp_test_peer_call (f->peer, "http_fetch", "{'url': '%s'}", allowed),
                          "result.content[0].text", "a page");
  g_assert_null (strstr (fixture_get_request (f), TOKEN));

  mcp_assert_failure (mcp_test_peer_call (f->peer, "http_fetch", "{'url': '%s'}", allowed),
                      "denied");
  mcp_assert_failure (mcp_test_peer_call (f->peer, "http_fetch", "{'url': '%s'}", unlisted),
                      "denied");
  mcp_assert_failure (
      mcp_test_peer_call (f->peer, "http_fetch", "{'url': 'file://%s/api.json'}", f->dir),
      "invalid_arguments");
  g_assert_cmpuint (mcp_test_upstream_count_connections (other), ==, 0);
}

static void
test_no_fetch_without_hosts (Fixture *f, gconstpointer data)
{
  serve (f, MANIFEST (", 'allow_hosts': []", "'path': '/'"));
  mcp_assert_json (mcp_test_peer_call (f->peer, "http_fetch", "{'url': ''}"), "error.code",
                   "-32602");
}

static void
test_stalled_upstream (Fixture *f, gconstpointer data)
{
  gint64 ids[500];
  guint fds;
  GPid pid;

  mcp_test_upstream_add_reply (f->api, 200, "", "ok", -1);
  mcp_test_upstream_add_raw (f->api, "", MCP_TEST_THEN_STALL);
  serve (f,
         MANIFEST (", 'max_connections': 8, 'retries': 0, 'timeouts': {'read': 3}", "'path': '/'"));
  call (f, "{}");
  pid = mcp_test_peer_get_pid (f->peer);
  fds = mcp_test_count_fds (pid);

  for (gsize i = 0; i < G_N_ELEMENTS (ids); i++)
    ids[i] = mcp_test_peer_send_call (f->peer, "call", "{}");

  /* It was sent last, and is answered first. */
  mcp_test_peer_send_call (f->peer, "echo", "{'text': 'first'}");
  mcp_assert_json_string (mcp_test_peer_wait_next (f->peer), "result.content[0].text", "first");

  for (gsize i = 0; i < G_N_ELEMENTS (ids); i++)
    mcp_assert_json (mcp_test_peer_wait_response (f->peer, ids[i]),
                     "result.structuredContent.retryable", "true");

  g_assert_cmpuint (mcp_test_upstream_count_connections (f->api), <=, 16);
  MCP_TEST_WAIT_UNTIL (mcp_test_upstream_count_open (f->api) == 0);
  mcp_test_assert_fds_at_most (pid, fds);
}

static void
test_bad_manifests (Fixture *f, gconstpointer data)
{
  static const char *const cases[][2] = {
    { "{'module': 'http'}", "nothing to serve" },
    { "{'module': 'http', 'settings': {'base_url': 'ftp://${TOKEN}'}}", "http://" },
    { "{'module': 'http', 'tools': {'t': {'path': '/'}}}", "base_url" },
    { MANIFEST (", 'headers': {'X-Key': '${TOKEN}\\n'}", "'path': '/'"), "X-Key" },
    { MANIFEST (", 'allow_hosts': ['${API}']", "'path': '/'"), "not a host name" },
    { MANIFEST (", 'ca_file': 'absent.pem'", "'path': '/'"), "absent.pem" },
    { MANIFEST ("", "'path': '{a}'"), "must start with" },
    { MANIFEST ("", "'path': '/{typo}'"), "names no argument" },
    { MANIFEST ("", "'path': '/', 'query': {'q': {'argument': 'typo'}}"), "typo" },
    { MANIFEST ("", "'path': '/', 'method': 'GET /'"), "not an HTTP method" },
    { MANIFEST ("", "'path': '/', 'headers': {'X': '${NOT_SET_AT_ALL}'}"), "NOT_SET_AT_ALL" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *output = NULL;

      g_assert_cmpint (fixture_check (f, cases[i][0], &output), ==, 1);
      mcp_assert_contains (output, cases[i][1]);
    }
}

/* --check sends no request. */
static void
test_sample (Fixture *f, gconstpointer name)
{
  g_autofree char *path = g_build_filename (SOURCE_DIR, "../../../data/manifests", name, NULL);
  g_autofree char *output = NULL;

  g_assert_cmpint (mcp_test_run (MCP_TEST_STRV (SERVER, "--check", "--plugin", path),
                                 MCP_TEST_STRV ("WEATHER_TOKEN=" TOKEN), NULL, &output, NULL),
                   ==, 0);
  mcp_assert_contains (output, "Tools: 2,");
}

/* The key is the parent's, so the repeat is answered although the module's process is a new one. */
static void
test_isolated_idempotency_key (Fixture *f, gconstpointer data)
{
  g_autoptr (GArray) children = NULL;

  mcp_test_upstream_add_reply (f->api, 200, "", "paid", -1);
  serve (f,
         "{'module': 'http', 'isolate': true, 'settings': {'base_url': '${API}'}, 'tools':"
         " {'call': {'description': 'Pays', 'method': 'POST', 'path': '/', 'idempotency': true}}}");

  mcp_test_peer_request (f->peer, "tools/call",
                         "{'name': 'call', '_meta': {'mcp-glib/idempotencyKey': 'first'}}");
  mcp_assert_contains (fixture_get_request (f), "\r\nIdempotency-Key: first\r\n");
  call (f, "{'idempotency_key': 'second'}");
  mcp_assert_contains (fixture_get_request (f), "\r\nIdempotency-Key: second\r\n");

  children = mcp_test_list_descendants (mcp_test_peer_get_pid (f->peer));
  for (guint i = 0; i < children->len; i++)
    kill (g_array_index (children, GPid, i), SIGKILL);
  mcp_test_peer_wait_stderr (f->peer, "Restarting");

  mcp_assert_json_string (call (f, "{'idempotency_key': 'second'}"), "result.content[0].text",
                          "paid");
  g_assert_cmpuint (mcp_test_upstream_count_requests (f->api), ==, 2);
}

static void
test_private_authority (Fixture *f, gconstpointer data)
{
  static const char manifest[] =
      "{'module': 'http', 'prefix': '%s_', 'settings': {'base_url': 'https://127.0.0.1:%u'%s},"
      " 'tools': {'call': {'description': 'Greets', 'path': '/'}}}";
  guint16 port = mcp_test_find_free_port ();
  g_autofree char *config =
      g_strdup_printf ("listen 127.0.0.1:%u ssl; return 200 hello; default_type text/plain;"
                       "ssl_certificate %s/cert.pem; ssl_certificate_key %s/key.pem;",
                       port, f->dir, f->dir);
  g_autoptr (McpTestNginx) nginx = NULL;
  g_autofree char *output = NULL;

  if (!mcp_test_dir_write_certificate (f->dir) ||
      (nginx = mcp_test_nginx_start (NULL, config)) == NULL)
    return;

  mcp_test_dir_write_json (f->dir, "system.json", manifest, "system", port, "");
  mcp_test_dir_write_json (f->dir, "own.json", manifest, "own", port, ", 'ca_file': 'cert.pem'");
  f->peer = mcp_test_peer_spawn (MCP_TEST_STATELESS, SERVER, "--plugin-dir", f->dir, NULL);

  mcp_assert_json_string (mcp_test_peer_call (f->peer, "own_call", NULL), "result.content[0].text",
                          "hello");
  mcp_assert_json_contains (
      mcp_assert_failure (mcp_test_peer_call (f->peer, "system_call", NULL), "upstream_error"),
      "message", "certificate");

  g_assert_cmpint (fixture_check (f, MANIFEST (", 'ca_file': 'key.pem'", "'path': '/'"), &output),
                   ==, 1);
  mcp_assert_contains (output, "api.json:1:70: ");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  fixture_add ("/http/reply/json/handshake", test_json_reply, MCP_TEST_HANDSHAKE);
  fixture_add ("/http/reply/json/stateless", test_json_reply, MCP_TEST_STATELESS);
  fixture_add ("/http/reply/other-types", test_other_replies, NULL);
  fixture_add ("/http/reply/hides-secrets", test_secrets, NULL);
  fixture_add ("/http/request/path-and-query", test_path_and_query, NULL);
  fixture_add ("/http/request/headers-and-body", test_headers_and_body, NULL);
  fixture_add ("/http/request/form-body", test_form_body, NULL);
  fixture_add ("/http/request/idempotency-key", test_idempotency_key, NULL);
  fixture_add ("/http/request/isolated-idempotency-key", test_isolated_idempotency_key, NULL);
  fixture_add ("/http/request/private-authority", test_private_authority, NULL);
  fixture_add ("/http/failure/phase-timeout", test_phase_timeout, NULL);
  fixture_add ("/http/failure/pool-timeout", test_pool_timeout, NULL);
  fixture_add ("/http/failure/circuit-breaker", test_circuit_breaker, NULL);
  fixture_add ("/http/failure/deadline-names-the-phase", test_deadline_names_the_phase, NULL);
  fixture_add ("/http/failure/cancel", test_cancel, NULL);
  fixture_add ("/http/failure/limits", test_limits, NULL);
  fixture_add ("/http/failure/marked-not-idempotent", test_marked_not_idempotent, NULL);
  fixture_add ("/http/failure/stalled-upstream", test_stalled_upstream, NULL);
  fixture_add ("/http/fetch/only-allowed-hosts", test_fetch, NULL);
  fixture_add ("/http/fetch/absent-without-hosts", test_no_fetch_without_hosts, NULL);
  fixture_add ("/http/check/bad-manifests", test_bad_manifests, NULL);
  fixture_add ("/http/check/sample-weather", test_sample, "weather.json");
  fixture_add ("/http/check/sample-fetch", test_sample, "fetch.json");

  return g_test_run ();
}
