/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "program.h"
#include "site.h"

#define ISSUER "https://as.example"
#define RESOURCE "https://mcp.example/mcp"
#define METADATA "https://mcp.example/.well-known/oauth-protected-resource/mcp"
#define AUDIENCE "'aud': '" RESOURCE "'"
#define JSON_ONLY "Accept: application/json\r\n"
#define BEARER(token) "Authorization: Bearer " token "\r\n"

static const struct
{
  const char *token;
  const char *claims;
  guint status;
} tokens[] = {
  { "ann", "{'sub': 'ann', 'scope': 'use', 'iss': '" ISSUER "', 'exp': 9e9, " AUDIENCE "}", 200 },
  { "admin", "{'sub': 'bob', 'scope': 'write use', 'aud': ['x', '" RESOURCE "/']}", 200 },
  { "machine", "{'client_id': 'ann', 'scope': 'use', " AUDIENCE "}", 200 },
  { "refresh", "{'sub': 'ann', 'scope': 'use', 'token_type': 'Refresh', " AUDIENCE "}", 200 },
  { "bound", "{'sub': 'ann', 'scope': 'use', 'cnf': {'jkt': 'x'}, " AUDIENCE "}", 200 },
  { "narrow", "{'sub': 'ann', 'scope': 'user', " AUDIENCE "}", 403 },
  { "scopeless", "{'sub': 'ann', " AUDIENCE "}", 403 },
  { "foreign", "{'sub': 'ann', 'scope': 'use', 'aud': '" RESOURCE "2'}", 401 },
  { "unaimed", "{'sub': 'ann', 'scope': 'use'}", 401 },
  { "expired", "{'sub': 'ann', 'scope': 'use', 'exp': 1, " AUDIENCE "}", 401 },
  { "timeless", "{'sub': 'ann', 'scope': 'use', 'exp': 'never', " AUDIENCE "}", 401 },
  { "early", "{'sub': 'ann', 'scope': 'use', 'nbf': 9e9, " AUDIENCE "}", 401 },
  { "forged", "{'sub': 'ann', 'scope': 'use', 'iss': 'https://x', " AUDIENCE "}", 401 },
  { "nameless", "{'scope': 'use', " AUDIENCE "}", 401 },
  { "unknown", NULL, 401 },
  { "two words", NULL, 400 },
  { "\xff", NULL, 400 },
};

static McpTokenCheck *slow_check;
static guint n_checks;
static double brief_expiry; /* of the token "brief" */

static JsonNode *
find_claims (const char *token)
{
  if (g_str_equal (token, "brief"))
    {
      JsonNode *claims = find_claims ("ann");

      json_object_set_double_member (json_node_get_object (claims), "exp", brief_expiry);
      return claims;
    }

  for (gsize i = 0; i < G_N_ELEMENTS (tokens); i++)
    if (g_str_equal (token, tokens[i].token) && tokens[i].claims != NULL)
      return mcp_test_json_parse (tokens[i].claims);
  return NULL;
}

static gboolean
verify (McpTokenCheck *check, gpointer user_data, GError **error)
{
  const char *token = mcp_token_check_get_token (check);
  g_autoptr (JsonNode) claims = find_claims (token);

  n_checks++;
  if (g_str_equal (token, "slow"))
    return g_set_object (&slow_check, check);

  if (claims != NULL)
    mcp_token_check_return_claims (check, claims);
  else if (!g_str_equal (token, "throws"))
    g_set_error_literal (error, MCP_ERROR, MCP_ERROR_DENIED, "No such token");
  return claims != NULL;
}

static void
protect (Site *site)
{
  g_autoptr (GError) error = NULL;

  g_clear_pointer (&site->client, raw_free);
  g_object_unref (site->http);
  site->http = g_object_new (MCP_TYPE_HTTP_SERVER, "server", site->server, "issuer", ISSUER,
                             "resource", RESOURCE, "scopes", "use", NULL);
  mcp_http_server_set_verifier (site->http, verify, NULL, NULL);
  mcp_http_server_listen (site->http, "0", &error);
  g_assert_no_error (error);

  site->port = raw_port_of (mcp_http_server_get_url (site->http));
  site->client = raw_connect (site->port);
  g_object_set (mcp_server_lookup_tool (site->server, "hold"), "scopes", "write", NULL);
}

/* Returns the challenge. */
static const char *
assert_call (guint16 port, const char *headers, const char *tool, guint status)
{
  g_autoptr (RawClient) client = raw_connect (port);

  raw_call (client, headers, 1, tool, "{'text': 'hi'}");
  raw_wait_json (client, status);
  return raw_get_header (client, "WWW-Authenticate");
}

static void
test_discovery (Site *site)
{
  protect (site);
  g_assert_cmpstr (assert_call (site->port, "", "echo", 401), ==,
                   "Bearer scope=\"use\", resource_metadata=\"" METADATA "\"");

  raw_send (site->client, "GET " METADATA " HTTP/1.1\r\nHost: mcp.example\r\n\r\n");
  mcp_assert_json (raw_wait_json (site->client, 200), "",
                   "{'resource': '" RESOURCE "', 'authorization_servers': ['" ISSUER "'],"
                   "'scopes_supported': ['use'], 'bearer_methods_supported': ['header']}");
}

static void
test_claims (Site *site)
{
  protect (site);
  for (gsize i = 0; i < G_N_ELEMENTS (tokens); i++)
    {
      g_autofree char *header = g_strdup_printf (BEARER ("%s"), tokens[i].token);
      const char *challenge = assert_call (site->port, header, "echo", tokens[i].status);

      if (tokens[i].status == 400)
        mcp_assert_contains (challenge, "invalid_request");
      else if (tokens[i].status != 200)
        mcp_assert_contains (challenge,
                             tokens[i].status == 401 ? "invalid_token" : "insufficient_scope");
    }

  n_checks = 0;
  assert_call (site->port, BEARER ("ann"), "echo", 200);
  g_assert_cmpuint (n_checks, ==, 0);
  assert_call (site->port, BEARER ("throws"), "echo", 503);
}

static const char *
initialize_as (RawClient *client, const char *bearer)
{
  g_autofree char *header = NULL;

  raw_request (client, "POST", bearer,
               "{'jsonrpc': '2.0', 'id': 0, 'method': 'initialize', 'params': {'protocolVersion': "
               "'2025-03-26', 'capabilities': {}, 'clientInfo': {'name': 'a', 'version': '1'}}}");
  raw_wait_json (client, 200);
  header = g_strdup_printf ("Mcp-Session-Id: %s\r\n", raw_get_header (client, "Mcp-Session-Id"));
  return g_intern_string (header);
}

static void
test_scopes (Site *site)
{
  const char *session;

  protect (site);
  g_assert_cmpstr (assert_call (site->port, BEARER ("ann"), "hold", 403), ==,
                   "Bearer error=\"insufficient_scope\", scope=\"use write\", "
                   "resource_metadata=\"" METADATA "\"");

  session = site_join (initialize_as (site->client, BEARER ("ann")), BEARER ("ann"));
  assert_call (site->port, session, "hold", 403);
  raw_request (site->client, "POST", session,
               "[{'jsonrpc': '2.0', 'id': 1, 'method': 'tools/call', 'params': {'name': 'hold'}}]");
  mcp_assert_json_contains (raw_wait_json (site->client, 200), "[0].error.message", "write");
  g_assert_cmpuint (site->held->len, ==, 0);

  raw_call (site->client, BEARER ("admin"), 1, "hold", "{}");
  g_assert_cmpstr (mcp_request_get_caller (site_wait_held (site)), ==, "sub:bob");
}

#define LISTEN_HEADERS RAW_VERSION "Mcp-Method: subscriptions/listen\r\n"
#define LISTEN(filter)                                                                      \
  "{'jsonrpc': '2.0', 'id': 1, 'method': 'subscriptions/listen', 'params': {" RAW_META ", " \
  "'notifications': {" filter "}}}"

static gboolean
read_diary (McpRequest *request, gpointer user_data, GError **error)
{
  g_autoptr (McpResult) result = mcp_result_new ();

  mcp_result_add_text (result, "Dear diary");
  mcp_result_set_cache (result, 60, TRUE);
  mcp_request_return_result (request, result);
  return TRUE;
}

static void
test_resource_scopes (Site *site)
{
  g_autoptr (McpResource) diary = mcp_resource_new_template ("diary://{day}", "diary", NULL);
  const char *session;

  protect (site);
  g_object_set (diary, "scopes", "write", NULL);
  g_assert_true (mcp_server_add_resource (site->server, diary, read_diary, NULL, NULL, NULL));

  session = site_join (initialize_as (site->client, BEARER ("ann")), BEARER ("ann"));
  raw_request (site->client, "POST", session,
               "{'jsonrpc': '2.0', 'id': 1, 'method': 'resources/subscribe', "
               "'params': {'uri': 'diary://1'}}");
  raw_wait_json (site->client, 403);
  raw_request (site->client, "POST", LISTEN_HEADERS BEARER ("ann"),
               LISTEN ("'resourceSubscriptions': ['diary://1']"));
  raw_wait_json (site->client, 403);
  mcp_assert_contains (raw_get_header (site->client, "WWW-Authenticate"), "use write");

  raw_request (site->client, "POST",
               RAW_VERSION "Mcp-Method: resources/read\r\nMcp-Name: diary://1\r\n" BEARER ("admin"),
               "{'jsonrpc': '2.0', 'id': 1, 'method': 'resources/read', "
               "'params': {'uri': 'diary://1', " RAW_META "}}");
  mcp_assert_json_includes (raw_wait_json (site->client, 200), "result",
                            "{'ttlMs': 60000, 'cacheScope': 'private'}");
  raw_request (site->client, "POST", LISTEN_HEADERS BEARER ("admin"),
               LISTEN ("'resourceSubscriptions': ['diary://1']"));
  g_assert_cmpuint (raw_wait_status (site->client), ==, 200);
}

static RawClient *
listen_in_session (Site *site, const char *bearer)
{
  const char *session = site_join (initialize_as (site->client, bearer), bearer);
  RawClient *client = raw_connect (site->port);

  raw_request (site->client, "POST", session,
               "[{'jsonrpc': '2.0', 'id': 1, 'method': 'resources/subscribe', "
               "'params': {'uri': 'diary://1'}}, "
               "{'jsonrpc': '2.0', 'id': 2, 'method': 'resources/subscribe', "
               "'params': {'uri': 'news://1'}}]");
  raw_wait_json (site->client, 200);
  raw_request (client, "GET", session, NULL);
  return client;
}

static RawClient *
listen_statelessly (Site *site, const char *bearer)
{
  RawClient *client = raw_connect (site->port);

  raw_request (client, "POST", site_join (LISTEN_HEADERS, bearer),
               LISTEN ("'resourceSubscriptions': ['diary://1', 'news://1']"));
  return client;
}

static const char *
wait_update (RawClient *client)
{
  JsonNode *event = NULL;

  while (event == NULL || mcp_test_json_find (event, "params.uri") == NULL)
    event = raw_wait_event (client);
  return mcp_test_json_string (event, "params.uri");
}

static void
test_late_resource_scopes (Site *site)
{
  g_autoptr (McpResource) diary = mcp_resource_new_template ("diary://{day}", "diary", NULL);
  RawClient *clients[4];

  protect (site);
  clients[0] = listen_in_session (site, BEARER ("ann"));
  clients[1] = listen_statelessly (site, BEARER ("ann"));
  clients[2] = listen_in_session (site, BEARER ("admin"));
  clients[3] = listen_statelessly (site, BEARER ("admin"));
  for (gsize i = 0; i < G_N_ELEMENTS (clients); i++)
    g_assert_cmpuint (raw_wait_status (clients[i]), ==, 200);

  g_object_set (diary, "scopes", "write", NULL);
  g_assert_true (mcp_server_add_resource (site->server, diary, read_diary, NULL, NULL, NULL));
  mcp_server_notify_resource_updated (site->server, "diary://1");
  mcp_server_notify_resource_updated (site->server, "news://1");

  for (gsize i = 0; i < G_N_ELEMENTS (clients); i++)
    {
      g_assert_cmpstr (wait_update (clients[i]), ==, i < 2 ? "news://1" : "diary://1");
      raw_free (clients[i]);
    }
}

static void
test_streams_end_with_their_token (Site *site)
{
  g_autoptr (RawClient) listener = NULL;
  g_autoptr (RawClient) getter = NULL;
  const char *session;
  McpRequest *request;

  protect (site);
  g_object_set (mcp_server_lookup_tool (site->server, "hold"), "scopes", NULL, NULL);
  session = initialize_as (site->client, BEARER ("ann"));
  listener = raw_connect (site->port);
  getter = raw_connect (site->port);

  brief_expiry = (double) g_get_real_time () / G_USEC_PER_SEC + 4;
  raw_request (listener, "POST", LISTEN_HEADERS BEARER ("brief"),
               LISTEN ("'toolsListChanged': true"));
  raw_request (getter, "GET", site_join (session, BEARER ("brief")), NULL);
  raw_call (site->client, "Accept: application/json\r\n" BEARER ("brief"), 1, "hold", "{}");
  request = site_wait_held (site);
  g_assert_cmpuint (raw_wait_status (listener), ==, 200);
  g_assert_cmpuint (raw_wait_status (getter), ==, 200);

  raw_wait_end (listener);
  raw_wait_end (getter);
  mcp_assert_contains (raw_get_body (listener), "\"resultType\":\"complete\"");
  assert_call (site->port, BEARER ("brief"), "echo", 401);

  /* The call and the session go on. */
  mcp_request_return_text (request, "late");
  mcp_assert_json_string (raw_wait_json (site->client, 200), "result.content[0].text", "late");
  raw_request (getter, "GET", site_join (session, BEARER ("ann")), NULL);
  g_assert_cmpuint (raw_wait_status (getter), ==, 200);
}

static void
test_session_is_bound (Site *site)
{
  const char *session;

  protect (site);
  session = initialize_as (site->client, BEARER ("ann"));
  assert_call (site->port, site_join (session, BEARER ("ann")), "echo", 200);
  assert_call (site->port, site_join (session, BEARER ("admin")), "echo", 404);
  assert_call (site->port, site_join (session, BEARER ("machine")), "echo", 404);
  assert_call (site->port, session, "echo", 401);
}

static gpointer
answer_slow_check (gpointer claims)
{
  mcp_token_check_return_claims (slow_check, claims);
  return NULL;
}

static void
test_slow_verifier (Site *site)
{
  g_autoptr (JsonNode) claims = find_claims ("ann");
  RawClient *leaver;

  protect (site);
  leaver = raw_connect (site->port);
  raw_call (leaver, BEARER ("slow"), 1, "echo", "{}");
  MCP_TEST_WAIT_UNTIL (slow_check != NULL);
  raw_free (leaver);
  MCP_TEST_WAIT_UNTIL (g_cancellable_is_cancelled (mcp_token_check_get_cancellable (slow_check)));
  mcp_token_check_return_claims (slow_check, claims);
  g_clear_object (&slow_check);

  raw_call (site->client, BEARER ("slow"), 1, "echo", "{}");
  MCP_TEST_WAIT_UNTIL (slow_check != NULL);
  assert_call (site->port, BEARER ("ann"), "echo", 200);
  g_thread_join (g_thread_new ("verifier", answer_slow_check, claims));
  raw_wait_json (site->client, 200);
  g_clear_object (&slow_check);
}

static void
test_mute_verifier (Site *site)
{
  protect (site);
  assert_call (site->port, BEARER ("slow"), "echo", 503);
  g_assert_true (g_cancellable_is_cancelled (mcp_token_check_get_cancellable (slow_check)));
  g_clear_object (&slow_check);
}

static void
serve_introspection (SoupServer *server,
                     SoupServerMessage *message,
                     const char *path,
                     GHashTable *query,
                     gpointer user_data)
{
  g_autoptr (GHashTable) form =
      soup_form_decode (soup_server_message_get_request_body (message)->data);
  const char *token = g_hash_table_lookup (form, "token");
  g_autoptr (JsonNode) claims = find_claims (token);
  g_autofree char *expected = g_base64_encode ((const guchar *) "mcp:s%3Acret", 12);
  g_autofree char *text = NULL;

  mcp_assert_contains (soup_message_headers_get_one (
                           soup_server_message_get_request_headers (message), "Authorization"),
                       expected);

  if (claims != NULL)
    json_object_set_boolean_member (json_node_get_object (claims), "active",
                                    !g_str_equal (token, "machine"));
  text = claims != NULL ? mcp_json_to_string (claims, FALSE) : g_strdup (token);
  soup_message_headers_append (soup_server_message_get_response_headers (message), "Connection",
                               "close");
  soup_server_message_set_response (message, "application/json", SOUP_MEMORY_COPY, text,
                                    strlen (text));
  soup_server_message_set_status (message, g_str_has_prefix (token, "400") ? 400 : 200, NULL);
}

/* The listener of libsoup 3.2 leaks each socket that it accepts. */
static gboolean
on_incoming (GSocketService *service,
             GSocketConnection *connection,
             GObject *source,
             gpointer issuer)
{
  g_autoptr (GSocketAddress) address = g_socket_connection_get_local_address (connection, NULL);

  return soup_server_accept_iostream (issuer, G_IO_STREAM (connection), address, address, NULL);
}

typedef struct
{
  SoupServer *server;
  GSocketService *service;
  char *url;
} Issuer;

static Issuer
issuer_start (void)
{
  Issuer self = { soup_server_new (NULL, NULL), g_socket_service_new () };
  g_autoptr (GSocketAddress) any_port = g_inet_socket_address_new_from_string ("127.0.0.1", 0);
  g_autoptr (GSocketAddress) address = NULL;

  soup_server_add_handler (self.server, NULL, serve_introspection, NULL, NULL);
  g_assert_true (g_socket_listener_add_address (G_SOCKET_LISTENER (self.service), any_port,
                                                G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, NULL,
                                                &address, NULL));
  g_signal_connect (self.service, "incoming", G_CALLBACK (on_incoming), self.server);
  self.url = g_strdup_printf ("http://127.0.0.1:%u/",
                              g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (address)));
  return self;
}

static void
issuer_clear (Issuer *self)
{
  g_socket_service_stop (self->service);
  g_socket_listener_close (G_SOCKET_LISTENER (self->service));
  g_object_unref (self->service);
  g_object_unref (self->server);
  g_free (self->url);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Issuer, issuer_clear)

static Server
start_protected (Issuer *issuer, const char *dir, const char *manifest)
{
  return server_start (
      MCP_TEST_STRV ("--plugin", manifest, "--oauth-issuer", ISSUER, "--oauth-resource", RESOURCE,
                     "--oauth-introspection", issuer->url, "--oauth-client-id", "mcp",
                     "--oauth-client-secret-file", mcp_test_dir_write (dir, "secret", "s:cret\n")));
}

static void
test_program (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_auto (Issuer) issuer = issuer_start ();

  for (int isolate = 0; isolate <= 1; isolate++)
    {
      const char *manifest =
          mcp_test_dir_write_json (dir, "guarded.json",
                                   "{'module': 'diagnostics', 'prefix': 'my_', 'isolate': %s, "
                                   "'scopes': {'ech?': ['write']}}",
                                   isolate ? "true" : "false");
      g_auto (Server) server = start_protected (&issuer, dir, manifest);

      assert_call (server.port, "", "echo", 401);
      assert_call (server.port, BEARER ("ann"), "echo", 200);
      mcp_assert_contains (assert_call (server.port, BEARER ("ann"), "my_echo", 403), "\"write\"");
      assert_call (server.port, BEARER ("admin"), "my_echo", 200);
      assert_call (server.port, BEARER ("foreign"), "echo", 401);
      assert_call (server.port, BEARER ("machine"), "echo", 401);
      assert_call (server.port, BEARER ("refresh"), "echo", 401);
      assert_call (server.port, BEARER ("bound"), "echo", 401);
      assert_call (server.port, BEARER ("400-private"), "echo", 503);
      assert_call (server.port, BEARER ("200-private"), "echo", 503);

      server_stop (&server);
      mcp_assert_contains (mcp_test_peer_get_stderr (server.process), "status 400");
      g_assert_null (strstr (mcp_test_peer_get_stderr (server.process), "-private"));
    }
}

static void
test_program_scopes (void)
{
  g_auto (Issuer) issuer = issuer_start ();
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_auto (Server) server = server_start (
      MCP_TEST_STRV ("--oauth-issuer", ISSUER, "--oauth-resource", RESOURCE,
                     "--oauth-introspection", issuer.url, "--oauth-client-id", "mcp",
                     "--oauth-client-secret-file", mcp_test_dir_write (dir, "secret", "s:cret\n"),
                     "--oauth-scope", "use", "--oauth-scope", "write"));

  mcp_assert_contains (assert_call (server.port, BEARER ("ann"), "echo", 403),
                       "scope=\"use write\"");
  assert_call (server.port, BEARER ("admin"), "echo", 200);
  server_stop (&server);
}

static void
test_job_is_bound (gconstpointer isolate)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_auto (Issuer) issuer = issuer_start ();
  g_auto (Server) server = start_protected (
      &issuer, dir,
      mcp_test_dir_write_json (
          dir, "jobs.json", "{'module': 'exec', 'isolate': %s, 'settings': {'allow': ['sleep']}}",
          (const char *) isolate));
  g_autoptr (RawClient) client = raw_connect (server.port);
  g_autofree char *job = NULL;
  g_autofree char *claim = NULL;

  raw_call (client, JSON_ONLY BEARER ("ann"), 1, "run_command",
            "{'command': 'sleep 300', 'background': true}");
  job = g_strdup_printf (
      "{'job_id': '%s'}",
      mcp_test_json_string (raw_wait_json (client, 200), "result.structuredContent.job_id"));

  raw_call (client, JSON_ONLY BEARER ("admin"), 2, "read_job", job);
  mcp_assert_failure (raw_wait_json (client, 200), "not_found");

  claim = g_strdup_printf (
      "{'jsonrpc': '2.0', 'id': 3, 'method': 'tools/call', 'params': {'name': 'stop_job',"
      " 'arguments': %s, '_meta': {'io.modelcontextprotocol/protocolVersion': '2026-07-28',"
      " 'io.modelcontextprotocol/clientCapabilities': {}, 'mcp-glib/caller': 'sub:ann'}}}",
      job);
  raw_request (client, "POST",
               JSON_ONLY BEARER ("admin") RAW_VERSION
               "Mcp-Method: tools/call\r\nMcp-Name: stop_job\r\n",
               claim);
  mcp_assert_failure (raw_wait_json (client, 200), "not_found");

  raw_call (client, JSON_ONLY BEARER ("ann"), 4, "read_job", job);
  mcp_assert_json_string (raw_wait_json (client, 200), "result.structuredContent.status",
                          "running");
  server_stop (&server);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  site_add_test ("/http/oauth/challenge-leads-to-metadata", test_discovery);
  site_add_test ("/http/oauth/claims-are-checked", test_claims);
  site_add_test ("/http/oauth/tool-needs-its-scopes", test_scopes);
  site_add_test ("/http/oauth/resource-needs-its-scopes", test_resource_scopes);
  site_add_test ("/http/oauth/late-resource-needs-its-scopes", test_late_resource_scopes);
  site_add_test ("/http/oauth/streams-end-with-their-token", test_streams_end_with_their_token);
  site_add_test ("/http/oauth/session-is-bound-to-its-caller", test_session_is_bound);
  site_add_test ("/http/oauth/slow-verifier-holds-up-nobody-else", test_slow_verifier);
  site_add_test ("/http/oauth/mute-verifier-has-a-deadline", test_mute_verifier);
  g_test_add_func ("/http/oauth/program-introspects-and-reads-manifests", test_program);
  g_test_add_func ("/http/oauth/program-requires-every-scope-flag", test_program_scopes);
  g_test_add_data_func ("/http/oauth/job-is-bound-to-its-caller", "false", test_job_is_bound);
  g_test_add_data_func ("/http/oauth/isolated-job-is-bound-to-its-caller", "true",
                        test_job_is_bound);

  return g_test_run ();
}
