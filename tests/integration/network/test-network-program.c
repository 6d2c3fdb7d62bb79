/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* mcp-glib-server with --http and --socket. */

#include <gio/gunixsocketaddress.h>
#include <libsoup/soup.h>
#include <sys/resource.h>

#include "program.h"

#define MIB (1024 * 1024)
#define JSON_ONLY "Accept: application/json\r\n"

static void
assert_echoes (RawClient *client, const char *headers)
{
  raw_call (client, headers, 1, "echo", "{'text': 'hi'}");
  mcp_assert_json_string (raw_wait_json (client, 200), "result.content[0].text", "hi");
}

static void
assert_serves (Server *self)
{
  g_autoptr (RawClient) client = raw_connect (self->port);

  assert_echoes (client, "");
}

static void
limit_descriptors (Server *self, rlim_t limit)
{
  struct rlimit limits;

  g_assert_no_errno (prlimit (self->pid, RLIMIT_NOFILE, NULL, &limits));
  limits.rlim_cur = limit;
  g_assert_no_errno (prlimit (self->pid, RLIMIT_NOFILE, &limits, NULL));
}

static void
test_many_in_turn (void)
{
  g_auto (Server) server = server_start (NULL);
  gsize memory = 0;
  guint n_fds;

  limit_descriptors (&server, 256);
  assert_serves (&server);
  n_fds = mcp_test_count_fds (server.pid);

  for (guint i = 0; i < 20000; i++)
    {
      RawClient *client = raw_connect (server.port);

      assert_echoes (client, "");
      if (i % 5 == 1)
        raw_send (client, RAW_POST);
      if (i % 5 == 2)
        raw_call (client, "", 2, "sleep", "{'ms': 40000}");
      (i % 2 ? raw_free : raw_abort) (client);

      if (i == 1000)
        memory = mcp_test_get_peak_memory (server.pid);
    }

  mcp_test_assert_fds_at_most (server.pid, n_fds);
  if (mcp_test_can_measure_memory ())
    g_assert_cmpuint (mcp_test_get_peak_memory (server.pid), <, memory + MIB);
  server_stop (&server);
}

static void
test_many_at_once (void)
{
  g_auto (Server) server = server_start (NULL);
  g_autoptr (GPtrArray) clients = g_ptr_array_new_with_free_func ((GDestroyNotify) raw_free);
  g_autoptr (RawClient) refused = NULL;
  guint n_fds = mcp_test_count_fds (server.pid);

  limit_descriptors (&server, 64);
  for (guint i = 0; i < 100; i++)
    {
      g_ptr_array_add (clients, raw_connect (server.port));
      raw_call (clients->pdata[i], "", 1, "sleep", "{'ms': 40000}");
    }

  refused = raw_connect (server.port);
  mcp_assert_json_contains (raw_wait_json (refused, 503), "error.message", "limit of");
  g_assert_cmpuint (mcp_test_count_fds (server.pid), <, 56);

  g_ptr_array_set_size (clients, 0);
  mcp_test_assert_fds_at_most (server.pid, n_fds);
  assert_serves (&server);
  server_stop (&server);
}

static void
test_no_descriptors (void)
{
  g_auto (Server) server = server_start (NULL);
  g_autoptr (RawClient) client = NULL;

  limit_descriptors (&server, 8);
  client = raw_connect (server.port);
  mcp_test_peer_wait_stderr (server.process, "Too many open files");
  limit_descriptors (&server, 256);
  assert_echoes (client, "");
  server_stop (&server);
}

static void
test_huge_body (void)
{
  g_auto (Server) server = server_start (NULL);
  g_autofree char *block = g_strnfill (MIB, ' ');
  gsize memory = mcp_test_get_peak_memory (server.pid);

  for (int chunked = 0; chunked <= 1; chunked++)
    {
      g_autoptr (RawClient) client = raw_connect (server.port);

      raw_send (client, chunked ? RAW_POST "Transfer-Encoding: chunked\r\n\r\n"
                                : RAW_POST "Content-Length: 209715200\r\n\r\n");
      for (guint i = 0; i < 200; i++)
        {
          raw_send (client, chunked ? "100000\r\n" : "");
          raw_send (client, block);
          raw_send (client, chunked ? "\r\n" : "");
        }

      raw_wait_json (client, 413);
      if (mcp_test_can_measure_memory ())
        g_assert_cmpuint (mcp_test_get_peak_memory (server.pid), <,
                          memory + (chunked ? 40 : 2) * MIB);
    }

  assert_serves (&server);
  server_stop (&server);
}

static void
test_nginx (void)
{
  g_auto (Server) server = server_start (NULL);
  g_autofree char *config = g_strdup_printf (
      "location / { proxy_pass http://127.0.0.1:%u; proxy_read_timeout 5s; }", server.port);
  g_autoptr (McpTestNginx) nginx = mcp_test_nginx_start (NULL, config);
  RawClient *clients[2];

  if (nginx == NULL)
    return;

  for (guint i = 0; i < G_N_ELEMENTS (clients); i++)
    {
      clients[i] = raw_connect (mcp_test_nginx_get_port (nginx));
      raw_call (clients[i], i == 0 ? "" : raw_initialize (clients[i], MCP_TEST_HANDSHAKE), 1,
                "sleep", "{'ms': 15000}");
    }

  for (guint i = 0; i < G_N_ELEMENTS (clients); i++)
    {
      JsonNode *message;

      g_assert_cmpuint (raw_wait_status (clients[i]), ==, 200);
      do
        message = raw_wait_event (clients[i]);
      while (mcp_test_json_find (message, "id") == NULL);

      mcp_assert_json_absent (message, "result.isError");
      mcp_assert_json_absent (message, "error");
      mcp_assert_contains (raw_get_body (clients[i]), ":\n\n:\n\n:\n\n");
      raw_free (clients[i]);
    }
  server_stop (&server);
}

static McpTestPeer *
connect_socket (const char *revision, const char *path)
{
  g_autoptr (GSocketAddress) address = g_unix_socket_address_new (path);
  g_autoptr (GSocketClient) client = g_socket_client_new ();
  g_autoptr (GSocketConnection) connection =
      g_socket_client_connect (client, G_SOCKET_CONNECTABLE (address), NULL, NULL);
  McpTestPeer *peer = mcp_test_peer_new (revision, G_IO_STREAM (connection));

  mcp_test_peer_handshake (peer);
  return peer;
}

static void
test_signals (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  const char *path = mcp_test_dir_path (dir, "socket");
  g_auto (Server) server = server_start (MCP_TEST_STRV ("--socket", path));
  g_autoptr (McpTestPeer) peer = connect_socket (MCP_TEST_HANDSHAKE, path);
  g_autoptr (RawClient) quick = raw_connect (server.port);
  g_autoptr (RawClient) slow = raw_connect (server.port);
  gint64 quick_id = mcp_test_peer_send_call (peer, "sleep", "{'ms': 700}");
  gint64 slow_id = mcp_test_peer_send_call (peer, "sleep", "{'ms': 40000}");

  raw_call (quick, JSON_ONLY, 1, "sleep", "{'ms': 700}");
  raw_call (slow, JSON_ONLY, 1, "sleep", "{'ms': 40000}");
  mcp_test_peer_ping (peer);

  mcp_test_peer_signal (server.process, SIGTERM);
  mcp_test_peer_wait_stderr (server.process, "second signal");
  g_assert_false (g_file_test (path, G_FILE_TEST_EXISTS));
  mcp_assert_json_absent (raw_wait_json (quick, 200), "result.isError");
  mcp_assert_json_absent (mcp_test_peer_wait_response (peer, quick_id), "result.isError");

  mcp_test_peer_signal (server.process, SIGINT);
  mcp_assert_failure (raw_wait_json (slow, 200), "shutdown");
  mcp_assert_failure (mcp_test_peer_wait_response (peer, slow_id), "shutdown");
  g_assert_cmpint (mcp_test_peer_wait_exit (server.process), ==, 0);
}

static void
test_socket (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  const char *path = mcp_test_dir_path (dir, "socket");

  /* The first server is killed, and leaves its file for the second to replace. */
  for (guint round = 0; round < 2; round++)
    {
      g_autoptr (McpTestPeer) process = mcp_test_peer_spawn (MCP_TEST_STATELESS, SERVER, "--plugin",
                                                             "diagnostics", "--socket", path, NULL);
      McpTestPeer *peers[20];
      guint n_fds;

      mcp_test_peer_wait_stderr (process, "Listening on");
      n_fds = mcp_test_count_fds (mcp_test_peer_get_pid (process));
      for (guint i = 0; i < G_N_ELEMENTS (peers); i++)
        peers[i] = connect_socket (i % 2 ? MCP_TEST_HANDSHAKE : MCP_TEST_STATELESS, path);

      for (guint i = 0; i < G_N_ELEMENTS (peers); i++)
        {
          gint64 id = mcp_test_peer_send_call (peers[i], "sleep", "{'ms': 1}");

          mcp_test_peer_close_input (peers[i]);
          mcp_assert_json_absent (mcp_test_peer_wait_response (peers[i], id), "result.isError");
          mcp_test_peer_wait_output_end (peers[i]);
          mcp_test_peer_free (peers[i]);
        }

      mcp_test_assert_fds_at_most (mcp_test_peer_get_pid (process), n_fds);
      mcp_test_peer_signal (process, round == 0 ? SIGKILL : SIGTERM);
      g_assert_cmpint (mcp_test_peer_wait_exit (process), ==, round == 0 ? -SIGKILL : 0);
      g_assert_cmpint (g_file_test (path, G_FILE_TEST_EXISTS), ==, round == 0);
    }
}

/* Each of these reaches the library by the name of a property, which no compiler checks. */
static void
test_flags_take_effect (void)
{
  g_auto (Server) server = server_start (MCP_TEST_STRV (
      "--http-host", "mcp.example", "--http-origin", "https://app.example", "--max-connections",
      "10", "--max-sessions", "10", "--idle-timeout", "3", "--io-timeout", "20",
      "--session-timeout", "60", "--keep-alive-interval", "0.01"));
  g_autoptr (RawClient) client = raw_connect (server.port);
  g_autoptr (RawClient) stranger = NULL;

  raw_call (client, "Host: mcp.example\r\nOrigin: https://app.example\r\n", 1, "sleep",
            "{'ms': 1500}");
  g_assert_cmpuint (raw_wait_status (client), ==, 200);
  raw_wait_end (client);
  g_assert_true (g_regex_match_simple ("^:.*^:.*^:", raw_get_body (client),
                                       G_REGEX_MULTILINE | G_REGEX_DOTALL, 0));
  MCP_TEST_WAIT_UNTIL (raw_is_closed (client));

  stranger = raw_connect (server.port);
  raw_call (stranger, "Host: other.example\r\n", 1, "echo", "{}");
  g_assert_cmpuint (raw_wait_status (stranger), ==, 403);
  server_stop (&server);
}

static void
test_token_file (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  g_auto (Server) server = server_start (MCP_TEST_STRV (
      "--token-file", mcp_test_dir_write (dir, "token", "s3cret\r\n"), "--allow-command", "true"));
  g_autoptr (RawClient) client = raw_connect (server.port);

  assert_echoes (client, "Authorization: Bearer s3cret\r\n");
  raw_call (client, "", 1, "echo", "{}");
  raw_wait_json (client, 401);
  server_stop (&server);
  g_assert_null (strstr (mcp_test_peer_get_stderr (server.process), "s3cret"));
}

static void
test_bad_flags (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  const char *empty = mcp_test_dir_write (dir, "empty", "\n");
  const struct
  {
    const char *flags[6];
    int status;
    const char *message;
  } cases[] = {
    { { "--http", "0", "--allow-command", "true" }, 1, "--token-file" },
    { { "--http", "0.0.0.0:0" }, 1, "needs a token" },
    { { "--http", "web" }, 1, "HOST:PORT" },
    { { "--http", "0", "--token-file", empty }, 1, "one token" },
    { { "--http", "0", "--token-file", mcp_test_dir_path (dir, "absent") }, 1, "No such file" },
    { { "--http", "0", "--tls-certificate", empty }, 1, "Cannot use the certificate" },
    { { "--socket", empty }, 1, "not a socket" },
    { { "--http", "0", "--token-file", empty, "--no-auth" }, 2, "contradict" },
    { { "--http", "0", "--max-sessions", "1.5" }, 2, "whole number" },
    { { "--http", "0", "--oauth-audience", "api://tools" }, 2, "--oauth-issuer" },
    { { "--http", "0", "--oauth-issuer=https://as.example",
        "--oauth-introspection=http://as.example" },
      1,
      "https" },
    { { "--token-file", empty }, 2, "without --http" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      const char *argv[9] = { SERVER, "--plugin", "diagnostics" };
      g_autofree char *err = NULL;

      memcpy (argv + 3, cases[i].flags, sizeof cases[i].flags);
      g_assert_cmpint (mcp_test_run (argv, NULL, "", NULL, &err), ==, cases[i].status);
      mcp_assert_contains (err, cases[i].message);
    }
}

static char *
post_with_soup (SoupSession *session, const char *url, const char *text)
{
  g_autoptr (SoupMessage) message = soup_message_new ("POST", url);
  SoupMessageHeaders *headers = soup_message_get_request_headers (message);
  g_autofree char *json =
      g_strdup_printf ("{'jsonrpc': '2.0', 'id': 1, 'method': 'tools/call', "
                       "'params': {'name': 'echo', 'arguments': {'text': '%s'}, " RAW_META "}}",
                       text);
  g_autofree char *body = mcp_test_json_requote (json);
  g_autoptr (GBytes) bytes = g_bytes_new (body, strlen (body));
  g_autoptr (GBytes) reply = NULL;
  g_autoptr (GError) error = NULL;

  soup_message_headers_append (headers, "MCP-Protocol-Version", MCP_TEST_STATELESS);
  soup_message_headers_append (headers, "Mcp-Method", "tools/call");
  soup_message_headers_append (headers, "Mcp-Name", "echo");
  soup_message_set_request_body_from_bytes (message, "application/json", bytes);
  soup_message_add_flags (message, SOUP_MESSAGE_IDEMPOTENT);

  reply = soup_session_send_and_read (session, message, NULL, &error);
  g_assert_no_error (error);
  return g_strndup (g_bytes_get_data (reply, NULL), g_bytes_get_size (reply));
}

#define N_STALLED 50

static void
test_tls (void)
{
  g_autoptr (McpTestDir) dir = mcp_test_dir_new ();
  const char *certificate = mcp_test_dir_path (dir, "cert.pem");
  const char *key = mcp_test_dir_path (dir, "key.pem");

  if (!mcp_test_dir_write_certificate (dir))
    return;

  g_auto (Server) server =
      server_start (MCP_TEST_STRV ("--tls-certificate", certificate, "--tls-key", key));
  g_autoptr (GTlsDatabase) database = g_tls_file_database_new (certificate, NULL);
  g_autoptr (SoupSession) session =
      soup_session_new_with_options ("tls-database", database, "proxy-resolver", NULL, NULL);
  g_autoptr (RawClient) plain = raw_connect (server.port);
  g_autoptr (GPtrArray) stalled = g_ptr_array_new_with_free_func ((GDestroyNotify) raw_free);
  guint n_threads = mcp_test_count_threads (server.pid);
  guint n_fds;

  g_assert_true (g_str_has_prefix (server.url, "https://"));
  for (guint i = 0; i < N_STALLED; i++)
    {
      g_ptr_array_add (stalled, raw_connect (server.port));
      raw_send (stalled->pdata[i], "\x16\x03");
    }
  raw_call (plain, "", 1, "echo", "{}");
  MCP_TEST_WAIT_UNTIL (raw_is_closed (plain));

  for (gsize size = 1; size <= 8 * MIB; size *= 200)
    {
      g_autofree char *text = g_strnfill (size, 'x');
      g_autofree char *reply = post_with_soup (session, server.url, text);
      g_autoptr (JsonNode) node = mcp_test_json_parse (reply);

      g_assert_cmpuint (strlen (mcp_test_json_string (node, "result.content[0].text")), ==, size);
    }

  n_fds = mcp_test_count_fds (server.pid);
  for (guint i = 0; i < 50; i++)
    {
      soup_session_abort (session);
      g_free (post_with_soup (session, server.url, "again"));
    }

  /* A client that stalls in its handshake holds a descriptor, and no thread. */
  g_assert_cmpuint (mcp_test_count_threads (server.pid), <, n_threads + 5);
  g_ptr_array_set_size (stalled, 0);
  mcp_test_assert_fds_at_most (server.pid, n_fds - N_STALLED);
  server_stop (&server);
}

static void
test_stdio_has_no_soup (void)
{
  g_autoptr (McpTestPeer) peer =
      mcp_test_peer_spawn (MCP_TEST_STATELESS, SERVER, "--plugin", "diagnostics", NULL);
  g_autofree char *path = g_strdup_printf ("/proc/%d/maps", mcp_test_peer_get_pid (peer));
  g_autofree char *maps = NULL;

  mcp_test_peer_call (peer, "echo", "{'text': 'hi'}");
  g_assert_true (g_file_get_contents (path, &maps, NULL, NULL));
  mcp_assert_contains (maps, "libgio");
  g_assert_null (strstr (maps, "libsoup"));
  mcp_test_peer_finish (peer);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/network/stdio-loads-no-libsoup", test_stdio_has_no_soup);
  g_test_add_func ("/network/bad-flags-are-explained", test_bad_flags);
  g_test_add_func ("/network/flags-take-effect", test_flags_take_effect);
  g_test_add_func ("/network/token-file", test_token_file);
  g_test_add_func ("/network/socket-serves-many", test_socket);
  g_test_add_func ("/network/first-signal-drains-second-cancels", test_signals);
  g_test_add_func ("/network/tls", test_tls);
  g_test_add_func ("/network/20000-connections-leak-nothing", test_many_in_turn);
  g_test_add_func ("/network/connections-stay-below-the-file-limit", test_many_at_once);
  g_test_add_func ("/network/recovers-from-lack-of-descriptors", test_no_descriptors);
  g_test_add_func ("/network/huge-body-is-not-held", test_huge_body);
  g_test_add_func ("/network/quiet-call-survives-nginx", test_nginx);

  return g_test_run ();
}
